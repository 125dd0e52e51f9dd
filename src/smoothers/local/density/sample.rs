//! The checked rows of a density.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::numeric::quantile::of_unsorted;
use crate::numeric::scale::unit_factor_of;
use crate::numeric::sum::{Compensated, dot, min_max, sum};
use crate::runtime::{Result, Table, check, memory, pass};
use crate::smoothers::training::{count_positive, owned_columns};

/// The rows of positive weight.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Sample {
    pub(super) columns: Vec<Vec<f64>>,
    pub(super) ranges: Vec<(f64, f64)>,
    /// Scaled to a mean of 1.
    pub(super) weights: Option<Vec<f64>>,
}

impl Sample {
    pub(super) fn new(x: Table, weights: Option<&[f64]>) -> Result<Self> {
        let mut columns = owned_columns(x)?;
        check::min_length("x", x.rows(), 1)?;
        let weights = weights.map(|given| -> Result<Vec<f64>> {
            count_positive(given, x.rows(), 1)?;
            let unit = unit_factor_of(given);
            let counts = |weight: &f64| (weight * unit).is_normal();
            let mut kept = Cow::Borrowed(given);
            if !given.iter().fold(true, |all, weight| all & counts(weight)) {
                for column in &mut columns {
                    let mut weights = given.iter();
                    column.retain(|_| weights.next().is_some_and(counts));
                }
                kept.to_mut().retain(counts);
            }
            let mean = sum(given) * unit / kept.len() as f64;
            pass::map(&kept, move |weight| weight * unit / mean)
        });
        let weights = weights.transpose()?;
        Ok(Self { ranges: columns.iter().map(|column| min_max(column)).collect(), columns, weights })
    }

    /// The first column less some rows, given in ascending order. The others keep their weights.
    pub(super) fn without(&self, rows: impl DoubleEndedIterator<Item = usize>) -> Result<Self> {
        let (mut x, mut weights) =
            (pass::copy(&self.columns[0])?, self.weights.as_deref().map(pass::copy).transpose()?);
        for row in rows.rev() {
            x.swap_remove(row);
            weights.iter_mut().for_each(|weights| _ = weights.swap_remove(row));
        }
        Ok(Self { ranges: vec![min_max(&x)], columns: vec![x], weights })
    }

    /// The distinct values of the first column with their total weights, if it is long and they are few.
    pub(super) fn merged(&self) -> Option<Self> {
        const BITS: u32 = 13;
        const MOST: usize = 1 << (BITS - 2);
        if self.len() < 8 * MOST {
            return None;
        }
        // A hash table, in which a weight of 0 marks a free slot.
        let (mut slots, mut count) = (vec![(0.0, 0.0); 1 << BITS], 0);
        for (row, &value) in self.columns[0].iter().enumerate() {
            let hash =
                ((value.to_bits() ^ value.to_bits() >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BITS)) as usize;
            let mut near = (hash..hash + 32).map(|slot| slot % (1 << BITS));
            let slot = near.find(|&slot| slots[slot].0 == value || slots[slot].1 == 0.0)?;
            count += usize::from(slots[slot].1 == 0.0);
            if count > MOST {
                return None;
            }
            slots[slot] = (value, slots[slot].1 + self.weight(row));
        }
        let (x, weights) = slots.into_iter().filter(|slot| slot.1 > 0.0).unzip();
        Some(Self { columns: vec![x], ranges: self.ranges.clone(), weights: Some(weights) })
    }

    /// The number of rows, which is also the sum of their weights.
    pub(super) fn len(&self) -> usize {
        self.columns[0].len()
    }

    #[inline(always)]
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// (Σw)²/Σw².
    pub(super) fn effective_size(&self) -> f64 {
        let n = self.len() as f64;
        self.weights.as_ref().map_or(n, |weights| n * n / dot(weights, weights))
    }

    /// That of the first column, without regard to the weights.
    pub(super) fn interquartile_range(&self) -> Result<f64> {
        Ok(of_unsorted(&self.columns[0], 0.75)? - of_unsorted(&self.columns[0], 0.25)?)
    }
}

/// The sum of the weights before each, and last of all.
pub(super) fn running_totals(weights: &[f64]) -> Result<Vec<f64>> {
    let mut total = Compensated::default();
    memory::collect((0..weights.len() + 1).map(|index| {
        let before = total.value();
        total += weights.get(index).copied().unwrap_or_default();
        before
    }))
}
