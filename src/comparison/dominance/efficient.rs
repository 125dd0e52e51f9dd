//! The samples that no other dominates.

use super::layers::layers;
use super::{DominanceOptions, Form};
use crate::comparison::samples::{Samples, SortedSamples};
use crate::runtime::Result;

/// The samples that no other dominates.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EfficientSet {
    /// Their positions, by increasing lower partial moment of the same degree about the table's largest value.
    pub indices: Vec<usize>,
    /// For each sample, whether it is efficient.
    pub mask: Vec<bool>,
}

/// The samples that no other [`dominates`](super::dominates). Copies stay or go together.
///
/// For k samples of n values it takes O(kn) memory, and O(kn log n) time plus a nanosecond or so for each pair of
/// a sample and an efficient one.
pub fn efficient_set<'a>(table: impl Into<Samples<'a>>, options: &DominanceOptions) -> Result<EfficientSet> {
    let form = Form::of(options)?;
    let samples = SortedSamples::new("table", &table.into(), options.nan_policy, 1)?;
    let indices = layers(&samples, form, 1)?.swap_remove(0);
    let mut mask = vec![false; samples.len()];
    indices.iter().for_each(|&sample| mask[sample] = true);
    Ok(EfficientSet { indices, mask })
}
