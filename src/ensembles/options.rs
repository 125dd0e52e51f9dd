//! The options of a stack and of a boost.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::splits::{MAX_SPLITS, Validation};
use crate::numeric::encoding::{Categorical, Encoding};
use crate::regression::training::Training;
use crate::regression::{Metric, Order, Reduce, RegressionOptions, Task};
use crate::runtime::{Result, Table, check, ensure};

const LEAST_ROWS: usize = 4;
const MAX_TRIALS: usize = 100_000;

/// A regression in a stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Member {
    /// The grid on all columns.
    Grid,
    /// The curve over a weighted index of the columns.
    Index,
    /// An average of the neighbours along that index.
    IndexGrid,
}

/// Of two classes, the second is predicted when its probability exceeds the cutoff.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cutoff {
    /// This probability, strictly between 0 and 1.
    At(f64),
    /// The best of 0.01, 0.02, …, 0.99 on the validation rows.
    Auto,
}

/// A closure `|actual: &[f64], predicted: &[f64]| -> Result<f64>` of values or labels. Lower is better.
///
/// The actual values come first, as in scikit-learn's metrics. [`forecast::Loss`](crate::forecast::Loss) has the
/// opposite order, by design. It must be `Sync`, but is called on the calling thread, and only while fitting. An error,
/// or a result that is not finite, stops the fit.
#[derive(Clone, Copy)]
pub struct Loss<'a>(pub &'a LossFunction<'a>);

type LossFunction<'a> = dyn Fn(&[f64], &[f64]) -> Result<f64> + Sync + 'a;

impl fmt::Debug for Loss<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Loss").finish_non_exhaustive()
    }
}

/// Options of [`stack`](super::stack).
#[derive(Debug, Clone)]
pub struct StackOptions<'a> {
    /// Whether y holds quantities or class labels.
    pub task: Task,
    /// The regressions to blend. By default, all three.
    pub members: Vec<Member>,
    /// How each column is weighted in the index.
    pub reduce: Reduce,
    /// The candidates for the number of columns in the index. By default, a ladder up to all of them.
    pub keep: Option<Vec<usize>>,
    /// The candidates for a grid's neighbours. By default, a ladder up to √n.
    pub neighbors: Option<Vec<usize>>,
    /// How many times each predictor is cut.
    pub order: Order,
    /// The distance between a row and a grid's points.
    pub metric: Metric,
    /// How categorical columns become numbers.
    pub encoding: Encoding,
    /// The columns of x that hold the positions of levels.
    pub categorical: Vec<Categorical>,
    /// The rows on which candidates are judged. By default, five folds.
    pub validation: Validation,
    /// Treat the classes as if they were equally common.
    pub balance: bool,
    /// By default 0.5. Any other needs exactly two classes.
    pub cutoff: Cutoff,
    /// Replaces the mean squared error, or for classes the Brier score.
    pub loss: Option<Loss<'a>>,
    /// Seeds the splits, and the subsets of a boost. By default 0; `None` asks the operating system.
    pub seed: Option<u64>,
}

impl Default for StackOptions<'_> {
    fn default() -> Self {
        Self {
            task: Task::Auto,
            members: vec![Member::Grid, Member::Index, Member::IndexGrid],
            reduce: Reduce::Correlation,
            keep: None,
            neighbors: None,
            order: Order::Auto,
            metric: Metric::Nns,
            encoding: Encoding::OneHot,
            categorical: Vec::new(),
            validation: Validation::Folds(5),
            balance: false,
            cutoff: Cutoff::At(0.5),
            loss: None,
            seed: Some(0),
        }
    }
}

impl StackOptions<'_> {
    /// The encoded rows, once they and these options are found to suit each other.
    pub(super) fn training(&self, x: Table, y: &[f64]) -> Result<Training> {
        let training = Training::new(x, y, LEAST_ROWS, self.task, &self.categorical, self.encoding)?;
        let (columns, classes) = (training.columns().len(), training.classes().map(<[f64]>::len));
        let of_members =
            RegressionOptions { order: self.order, reduce: Some(self.reduce.clone()), ..Default::default() };
        of_members.check(columns, classes.is_some())?;
        ensure!(classes != Some(1), "y has a single class, but classification needs at least 2");
        ensure!(!self.members.is_empty(), "members must name at least one regression");
        for (name, counts) in [("keep", &self.keep), ("neighbors", &self.neighbors)] {
            ensure!(counts.as_ref().is_none_or(|counts| !counts.is_empty()), "{name} must hold at least one candidate");
            counts.iter().flatten().try_for_each(|&count| check::at_least(name, count, 1))?;
        }
        let most = self.keep.iter().flatten().copied().max().unwrap_or(0);
        ensure!(most <= columns, "keep is {most}, but x has only {columns} columns after encoding");
        ensure!(!self.balance || classes.is_some(), "balance is for classification, but y is a quantity");
        if let Cutoff::At(cutoff) = self.cutoff {
            ensure!(cutoff > 0.0 && cutoff < 1.0, "cutoff must lie strictly between 0 and 1, not {cutoff}");
        }
        ensure!(
            self.cutoff == Cutoff::At(0.5) || classes == Some(2),
            "a cutoff other than 0.5 needs exactly 2 classes"
        );
        Ok(training)
    }
}

/// Options of [`boost`](super::boost).
#[derive(Debug, Clone)]
pub struct BoostOptions<'a> {
    /// How many subsets of the columns are tried. By default 100, and at most 100,000.
    pub trials: usize,
    /// Subsets survive if their loss is within the degree-1 value at risk of the losses at this level. By default 0.2.
    pub quantile: f64,
    /// How many times the survivors meet. By default 10; with 0, each is a winner.
    pub epochs: usize,
    /// Those of the final stack, which also judge the subsets. They may not give `keep` or index weights.
    pub stack: StackOptions<'a>,
}

impl Default for BoostOptions<'_> {
    fn default() -> Self {
        Self { trials: 100, quantile: 0.2, epochs: 10, stack: StackOptions::default() }
    }
}

impl BoostOptions<'_> {
    pub(super) fn check(&self) -> Result<()> {
        let Self { trials, quantile, epochs, ref stack } = *self;
        check::at_least("trials", trials, 1)?;
        ensure!(trials <= MAX_TRIALS, "trials must be at most {MAX_TRIALS}, not {trials}");
        ensure!(epochs <= MAX_SPLITS, "epochs must be at most {MAX_SPLITS}, not {epochs}");
        ensure!(stack.keep.is_none(), "keep does not apply to boost, which chooses the columns itself");
        ensure!(!matches!(stack.reduce, Reduce::Weights(_)), "boost chooses the columns itself: give reduce by name");
        check::probability("quantile", quantile)
    }
}
