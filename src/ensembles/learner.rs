//! Judges a subset of the columns by how well the grid on them predicts the validation rows.

use std::ops::Range;

use super::loss::{Judge, Score, end_to_end};
use super::members::{Balance, CutSample};
use super::options::StackOptions;
use super::splits::Split;
use super::subsets::Subset;
use crate::regression::Metric;
use crate::regression::sample::Sample;
use crate::runtime::{Result, memory, parallel};

/// Subsets are scored in batches of about this many predictions, to bound the memory.
const PREDICTIONS_AT_ONCE: usize = 1 << 22;

/// Some splits, with all that their subsets share.
pub(super) struct Learners<'a> {
    folds: Vec<Fold<'a>>,
    /// For each column of x, the encoded columns that it becomes.
    spans: &'a [Range<usize>],
    metric: Metric,
    pub(super) judge: Judge<'a>,
    /// The nanoseconds that one subset takes in one split, roughly.
    cost: usize,
}

struct Fold<'a> {
    cut: CutSample<'a>,
    held_out: Vec<Vec<f64>>,
    balance: Balance,
}

impl<'a> Learners<'a> {
    pub(super) fn new(
        sample: &Sample<'a>,
        spans: &'a [Range<usize>],
        splits: &[Split],
        options: &StackOptions<'a>,
    ) -> Result<Self> {
        let (rows, columns) = (sample.y.len(), sample.columns.len());
        // Each split alone might be granted, so ask once for the whole.
        memory::ensure_available::<f64>(&[3, splits.len(), rows, columns])?;
        let folds = parallel::map(splits.len(), 40 * rows * columns, |at| {
            let (training, held_out) = splits[at].apply(sample)?;
            let balance = Balance::new(&training, options.balance)?;
            Ok(Fold { cut: CutSample::new(training, options.order)?, held_out, balance })
        })?;
        let judge = Judge::new(sample, splits, options)?;
        Ok(Self { folds, spans, metric: options.metric, judge, cost: rows * (100 + 3 * columns) })
    }

    pub(super) fn score(&self, subsets: &[Subset]) -> Result<Vec<Score>> {
        let (folds, mut scores) = (self.folds.len(), Vec::with_capacity(subsets.len()));
        for batch in subsets.chunks(PREDICTIONS_AT_ONCE.div_ceil(self.judge.size())) {
            let predict = |task: usize| self.predict(&self.folds[task % folds], &batch[task / folds]);
            for parts in parallel::map(batch.len() * folds, self.cost, predict)?.chunks(folds) {
                scores.push(self.judge.score(&end_to_end(parts.iter())?)?);
            }
        }
        Ok(scores)
    }

    fn predict(&self, fold: &Fold, subset: &Subset) -> Result<Vec<f64>> {
        let columns = || subset.columns.iter().flat_map(|&column| self.spans[column].clone());
        let grid = fold.cut.grid(columns().map(|column| (column, 1.0)), self.metric)?;
        let neighbors = (grid.len() as f64 / (2.0 * (fold.cut.sample.y.len() as f64).sqrt())) as usize;
        let held_out: Vec<&[f64]> = columns().map(|column| &fold.held_out[column][..]).collect();
        Ok(fold.balance.apply(grid.predict(&held_out, &[neighbors.max(1)])?))
    }
}
