//! Tiers of samples, from peeling off one efficient set after another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ndarray::Array2;

use super::layers::layers;
use super::{DominanceOptions, Form};
use crate::comparison::samples::{Samples, SortedSamples};
use crate::runtime::{Result, check};

/// Tiers of k samples.
#[derive(Debug, Clone, PartialEq)]
pub struct DominanceClusters {
    /// The positions of each cluster's samples. Clusters, and the samples in them, come best first.
    pub clusters: Vec<Vec<usize>>,
    /// Each sample's cluster; 0 is the best.
    pub labels: Vec<usize>,
    /// A dendrogram in SciPy's form, as (k − 1, 4). Cutting it at height k/2 gives the clusters.
    pub linkage: Array2<f64>,
}

/// Peels off one [`efficient_set`](super::efficient_set) after another, and joins these layers in order until a
/// cluster holds `min_size` samples. A short remainder joins the last cluster. It costs little more than one set.
pub fn dominance_clusters<'a>(
    table: impl Into<Samples<'a>>,
    min_size: usize,
    options: &DominanceOptions,
) -> Result<DominanceClusters> {
    let form = Form::of(options)?;
    check::at_least("min_size", min_size, 1)?;
    let samples = SortedSamples::new("table", &table.into(), options.nan_policy, 1)?;
    let clusters = join(layers(&samples, form, usize::MAX)?, min_size);
    let mut labels = vec![0; samples.len()];
    for (label, cluster) in clusters.iter().enumerate() {
        cluster.iter().for_each(|&sample| labels[sample] = label);
    }
    Ok(DominanceClusters { linkage: linkage(&clusters.concat(), &labels), clusters, labels })
}

fn join(layers: Vec<Vec<usize>>, min_size: usize) -> Vec<Vec<usize>> {
    let mut left: usize = layers.iter().map(Vec::len).sum();
    let mut clusters: Vec<Vec<usize>> = Vec::new();
    for layer in layers {
        let size = layer.len();
        match clusters.last_mut() {
            Some(last) if last.len() < min_size || left < min_size => last.extend(layer),
            _ => clusters.push(layer),
        }
        left -= size;
    }
    clusters
}

/// Complete linkage of points on a line, the i-th of the `listed` samples standing at k·label + i/1000. O(k log k).
fn linkage(listed: &[usize], labels: &[usize]) -> Array2<f64> {
    /// Neighbouring positions that have been merged. It is stored at both of its ends.
    #[derive(Clone, Copy)]
    struct Run {
        first: usize,
        last: usize,
        id: usize,
    }
    let k = listed.len();
    let thousandths = |at: usize| 1000 * k as u64 * labels[listed[at]] as u64 + at as u64;
    // A merge is its span, where it starts, where its right run starts, and where it ends.
    let merge = |first, seam, last| Reverse((thousandths(last) - thousandths(first), first, seam, last));
    let mut runs: Vec<Run> = listed.iter().enumerate().map(|(at, &id)| Run { first: at, last: at, id }).collect();
    let mut merges: BinaryHeap<_> = (1..k).map(|seam| merge(seam - 1, seam, seam)).collect();
    let mut rows = Vec::with_capacity(k);
    while let Some(Reverse((span, first, seam, last))) = merges.pop() {
        // Spans only grow, so a seam's stale merges all come up before its current one.
        let (left, right) = (runs[seam - 1], runs[seam]);
        if (left.first, right.last) != (first, last) {
            continue;
        }
        let joined = Run { first, last, id: k + rows.len() };
        rows.push([left.id as f64, right.id as f64, span as f64 / 1000.0, (last - first + 1) as f64]);
        (runs[first], runs[last]) = (joined, joined);
        if first > 0 {
            merges.push(merge(runs[first - 1].first, first, last));
        }
        if last + 1 < k {
            merges.push(merge(first, last + 1, runs[last + 1].last));
        }
    }
    rows.into()
}
