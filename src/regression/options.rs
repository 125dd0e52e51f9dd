//! The options of a regression.

use serde::{Deserialize, Serialize};

use super::Center;
use crate::numeric::encoding::{Categorical, Encoding};
use crate::numeric::neighbors::Metric;
use crate::runtime::{Result, check, ensure};

/// Larger weights could make an index overflow.
const MAX_WEIGHT: f64 = 1e100;

/// Whether y holds quantities or class labels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    /// Classification if y has exactly the values 0 and 1, and otherwise regression.
    #[default]
    Auto,
    /// y is a quantity.
    Regression,
    /// Each distinct value of y is a class.
    Classification,
}

/// How many times the data are cut.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// A regression chooses from the strength of the dependence, and a partition cuts as often as it can.
    #[default]
    Auto,
    /// At most this many rounds, and at least 1.
    Rounds(usize),
    /// Every distinct value is its own point.
    Max,
}

impl Order {
    pub(super) fn check(self) -> Result<()> {
        if let Self::Rounds(rounds) = self { check::at_least("order", rounds, 1) } else { Ok(()) }
    }

    /// The most rounds that n ≥ 1 rows get: never more than ⌊log₂ n⌋.
    pub(super) fn rounds(self, n: usize) -> usize {
        let most = n.ilog2() as usize;
        if let Self::Rounds(rounds) = self { rounds.min(most) } else { most }
    }
}

/// How many of a grid's points make a prediction.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Neighbors {
    /// (1 − C)√n, where C is the copula dependence of the predictors and y; 1 with [`Order::Max`].
    #[default]
    Auto,
    /// This many, and at least 1. It is cut to the number of points.
    Count(usize),
    /// Every point.
    All,
}

/// How each predictor is weighted in an index.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reduce {
    /// By Spearman's correlation with y.
    Correlation,
    /// By the asymmetric dependence of y on it.
    Dependence,
    /// By the strength of its causation of y.
    Causation,
    /// By 1.
    Equal,
    /// By the mean of those four.
    All,
    /// By these numbers, one for each encoded column.
    Weights(Vec<f64>),
}

/// Options of [`regression`](super::regression).
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RegressionOptions {
    /// Whether y holds quantities or class labels.
    pub task: Task,
    /// How many times each predictor is cut.
    pub order: Order,
    /// The summary that turns a cell into a point.
    pub center: Center,
    /// Pass a smoothing spline through a curve's points.
    pub smooth: bool,
    /// How many of a grid's points make a prediction.
    pub neighbors: Neighbors,
    /// The distance between a row and a grid's points.
    pub metric: Metric,
    /// Fit a curve over a weighted index of several predictors, and not a grid.
    pub reduce: Option<Reduce>,
    /// Index weights of a smaller magnitude become 0, unless none would be left.
    pub threshold: f64,
    /// The lag of causation weights.
    pub lag: usize,
    /// How categorical columns become numbers.
    pub encoding: Encoding,
    /// The columns of x that hold the positions of levels.
    pub categorical: Vec<Categorical>,
}

impl RegressionOptions {
    /// Refuses what does not suit a model of this many encoded `columns`. Causation checks the lag itself.
    pub(crate) fn check(&self, columns: usize, classifies: bool) -> Result<()> {
        self.order.check()?;
        check::non_negative("threshold", self.threshold)?;
        if let Neighbors::Count(count) = self.neighbors {
            check::at_least("neighbors", count, 1)?;
        }
        if let Some(Reduce::Weights(weights)) = &self.reduce {
            let given = weights.len();
            ensure!(given == columns, "reduce has {given} weights, but x has {columns} columns after encoding");
            check::finite("reduce", weights)?;
            let moderate = weights.iter().all(|weight| weight.abs() <= MAX_WEIGHT);
            ensure!(moderate, "the weights in reduce must lie between -{MAX_WEIGHT:e} and {MAX_WEIGHT:e}");
        }
        ensure!(!(self.smooth && classifies), "smooth does not apply to classification");
        ensure!(
            !self.smooth || columns == 1 || self.reduce.is_some(),
            "smooth needs a curve, but x has {columns} columns after encoding: give reduce to make one index of them"
        );
        Ok(())
    }
}
