//! The forecast of one series, and how it was made.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::Method;
use super::bounds::{BorrowedBounds, Bounds};
use super::history::History;
use crate::runtime::{Result, pass};

/// What a forecast was made with. A field is `None` where it does not apply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The periods: those of the first step if they were dynamic, and the season of the blend.
    pub periods: Vec<usize>,
    /// Their weights, which sum to 1.
    pub weights: Vec<f64>,
    /// How each period was forecast. `None` is the blend.
    pub method: Option<Method>,
    /// Whether each line was averaged with its mean.
    pub shrink: Option<bool>,
    /// The validation loss that a search reached.
    pub loss: Option<f64>,
    /// What a search added to the forecast.
    pub bias: Option<f64>,
    /// The validation values less their forecast.
    pub errors: Option<Vec<f64>>,
}

/// The result of [`arma`](super::arma()) and [`auto_arma`](super::auto_arma).
#[derive(Debug, Clone)]
pub struct SeasonalForecast {
    /// The expected values.
    pub mean: Vec<f64>,
    /// The probability with which the bounds cover each step.
    pub level: f64,
    /// What the forecast was made with.
    pub model: Model,
    pub(crate) bounds: Bounds,
}

impl SeasonalForecast {
    /// A forecast, given in the units of its `history`, whose bounds are borrowed from the blend.
    pub(super) fn borrowing(
        name: &dyn Display,
        history: History,
        mean: Vec<f64>,
        level: f64,
        model: Model,
    ) -> Result<Self> {
        let restored = history.units.restore(name, pass::copy(&mean)?)?;
        Ok(Self { mean: restored, level, model, bounds: Bounds::Borrowed(BorrowedBounds::new(history, mean, level)) })
    }

    /// The lower bounds. Except for the blend, they are computed at first use.
    pub fn lower(&self) -> Result<&[f64]> {
        Ok(&self.bounds.get(&"x")?.0)
    }

    /// The upper bounds.
    pub fn upper(&self) -> Result<&[f64]> {
        Ok(&self.bounds.get(&"x")?.1)
    }
}
