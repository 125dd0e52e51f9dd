//! How NPMR treats, and scores, the two kinds of response.

use std::f64::consts::LN_10;

use serde::{Deserialize, Serialize};

use crate::numeric::sum::totals;
use crate::runtime::{Result, invalid, pass};
use crate::smoothers::local::kernel::estimator::{HeldOut, row_at};
use crate::smoothers::{LocalModel, Training};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Response {
    Continuous,
    /// Both 0 and 1, and nothing else.
    Binary,
}

/// The log probability of y, which is 0 or 1, where that of a 1 is p.
pub(super) fn bernoulli(y: f64, p: f64) -> f64 {
    (if y == 1.0 { p } else { 1.0 - p }).ln()
}

impl Response {
    pub(super) fn of(training: &Training, model: LocalModel) -> Result<Self> {
        match training.y.iter().position(|&y| y != 0.0 && y != 1.0) {
            Some(at) if model == LocalModel::Logistic => {
                Err(invalid!("the logistic model needs a y of 0 and 1, but y has {} at position {at}", training.y[at]))
            }
            None if training.total > 0.0 => Ok(Self::Binary),
            _ => Ok(Self::Continuous),
        }
    }

    /// The values that are fitted.
    pub(super) fn values(self, training: &Training) -> Result<Vec<f64>> {
        match self {
            Self::Continuous => training.standardized(),
            Self::Binary => pass::copy(&training.y),
        }
    }

    /// A fit of those values as an estimate of y. A probability is kept half a row away from 0 and 1.
    pub(super) fn estimate(self, training: &Training, fit: f64) -> f64 {
        let margin = 0.5 / training.count as f64;
        match self {
            Self::Continuous => training.units.restore(fit),
            Self::Binary => fit.clamp(margin, 1.0 - margin),
        }
    }

    /// The number of rows that limits the number of columns.
    pub(super) fn support(self, training: &Training) -> usize {
        let ones = || training.y.iter().filter(|&&y| y == 1.0).count();
        match self {
            Self::Continuous => training.count,
            Self::Binary => ones().min(training.count - ones()),
        }
    }

    /// How much better than ȳ the fits of these held-out `rows` are: as r², or as log₁₀ of a likelihood ratio.
    pub(super) fn score(self, training: &Training, rows: Option<&[usize]>, held_out: &[HeldOut]) -> f64 {
        let pairs = held_out.iter().enumerate().map(|(index, &[fit, _])| (training.y[row_at(rows, index)], fit));
        match self {
            Self::Continuous => {
                let squares = |(y, fit): (f64, f64)| [y - fit, y].map(|error| error * error);
                let [rss, total] = totals(pairs.map(|(y, fit)| squares((training.units.standardize(y), fit))));
                1.0 - rss / total
            }
            Self::Binary => {
                let mean = training.units.restore(0.0);
                totals(pairs.map(|(y, fit)| [bernoulli(y, self.estimate(training, fit)) - bernoulli(y, mean)]))[0]
                    / LN_10
            }
        }
    }
}
