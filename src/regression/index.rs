//! Dimension reduction: one weighted index of several predictors.

use serde::{Deserialize, Serialize};

use super::options::Reduce;
use super::sample::Sample;
use super::scores::correlation;
use crate::dependence::{Lag, causal_strength, directed_of_sorted};
use crate::numeric::ranks::{average_ranks, average_ranks_into};
use crate::numeric::simd::{greater, lesser, vectorized};
use crate::numeric::sort::{Sorted, argsort, gather};
use crate::numeric::sum::min_max;
use crate::runtime::{Result, memory, parallel};

/// Indices that differ by at most this share of the greatest weight differ only by rounding.
const TIE_TOLERANCE: f64 = 1e-14;
/// A row is taken to lie at most this many ranges from the data, so that its index stays finite.
const FARTHEST: f64 = 1e190;
const BLOCK: usize = 2048;

/// The weight of each column, from its raw values and y. A statistic of a constant is 0.
pub(crate) fn weights(sample: &Sample, reduce: &Reduce, lag: Lag) -> Result<Vec<f64>> {
    let (y, rows) = (&*sample.y, sample.y.len());
    let y_ranks = if matches!(reduce, Reduce::Correlation | Reduce::All) { average_ranks(y)? } else { Vec::new() };
    let spearman = |x: &Sorted| -> Result<f64> {
        let mut ranks = memory::zeros(rows)?;
        average_ranks_into(&x.values, &x.order, &mut ranks);
        Ok(correlation(&ranks, &y_ranks).unwrap_or(0.0))
    };
    let dependence = |x: &Sorted| directed_of_sorted(&x.values, &gather(y, &x.order)?);
    let causation = |column: usize| causal_strength(&sample.columns[column], y, lag);
    parallel::map(sample.columns.len(), 15 * rows, |column| match reduce {
        Reduce::Correlation => spearman(&*sample.sorted(column)?),
        Reduce::Dependence => dependence(&*sample.sorted(column)?),
        Reduce::Causation => causation(column),
        Reduce::Equal => Ok(1.0),
        Reduce::All => {
            let x = sample.sorted(column)?;
            Ok((spearman(&x)? + dependence(&x)? + causation(column)? + 1.0) / 4.0)
        }
        Reduce::Weights(given) => Ok(given[column]),
    })
}

/// The weighted mean of the columns, each scaled so that its training values run from 0 to 1.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Index {
    pub(crate) weights: Vec<f64>,
    ranges: Vec<(f64, f64)>,
}

impl Index {
    /// Weights below the `threshold` become 0, unless none would be left. If all are 0, they all become 1.
    pub(crate) fn new(columns: &[&[f64]], mut weights: Vec<f64>, threshold: f64) -> Self {
        let greatest = greatest_magnitude(&weights);
        if greatest == 0.0 {
            weights.fill(1.0);
        } else if greatest >= threshold {
            weights.iter_mut().filter(|weight| weight.abs() < threshold).for_each(|weight| *weight = 0.0);
        }
        Self { weights, ranges: columns.iter().map(|column| min_max(column)).collect() }
    }

    /// The index of each row.
    pub(crate) fn project(&self, columns: &[&[f64]]) -> Result<Vec<f64>> {
        let used = || (0..columns.len()).filter(|&column| self.weights[column] != 0.0);
        let count = used().count();
        let mut index: Vec<f64> = memory::zeros(columns[0].len())?;
        parallel::for_each(index.chunks_mut(BLOCK).enumerate(), BLOCK * count / 2, |(block, sums)| {
            used().for_each(|column| self.add_term(column, &columns[column][block * BLOCK..], sums));
            sums.iter_mut().for_each(|sum| *sum /= count as f64);
            Ok(())
        })?;
        Ok(index)
    }

    fn add_term(&self, column: usize, values: &[f64], sums: &mut [f64]) {
        let (weight, (low, high)) = (self.weights[column], self.ranges[column]);
        if low == high {
            return sums.iter_mut().for_each(|sum| *sum += weight * 0.5);
        }
        vectorized(
            #[inline(always)]
            || {
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum += weight * greater(lesser((value - low) / (high - low), FARTHEST), -FARTHEST);
                }
            },
        );
    }

    /// The index of the training rows in order. A run that is equal but for rounding takes its least value.
    pub(crate) fn sorted(&self, columns: &[&[f64]]) -> Result<Sorted> {
        let tolerance = TIE_TOLERANCE * greatest_magnitude(&self.weights);
        let mut sorted = argsort(&self.project(columns)?)?;
        for ties in sorted.values.chunk_by_mut(|before, after| after - before <= tolerance) {
            ties.fill(ties[0]);
        }
        Ok(sorted)
    }
}

fn greatest_magnitude(weights: &[f64]) -> f64 {
    weights.iter().fold(0.0, |greatest, weight| weight.abs().max(greatest))
}
