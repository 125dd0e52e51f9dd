//! A checked series, in units in which its squares stay in range.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::numeric::scale::unit_factor;
use crate::numeric::sum::min_max;
use crate::runtime::{Result, check, ensure, pass};

/// The way between a series' own units and those in which it is forecast.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Units {
    /// The power of two that takes the largest |value| to about 1.
    pub(super) factor: f64,
    /// Whether negative forecasts are raised to 0.
    nonnegative: bool,
}

impl Units {
    #[inline]
    pub(super) fn clip(self, value: f64) -> f64 {
        if self.nonnegative && value < 0.0 { 0.0 } else { value }
    }

    /// Takes values back to the series' own units.
    pub(super) fn restore(self, name: &dyn Display, mut values: Vec<f64>) -> Result<Vec<f64>> {
        let unit = 1.0 / self.factor;
        values.iter_mut().for_each(|value| *value *= unit);
        ensure!(check::all_finite(&values), "the forecast of {name} is too large for float64; use larger units");
        Ok(values)
    }
}

/// At least two finite values, times the factor of their units.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct History {
    pub(super) values: Vec<f64>,
    pub(super) units: Units,
}

impl History {
    /// `nonnegative` defaults to whether the series is.
    pub(super) fn new(name: &dyn Display, x: &[f64], nonnegative: Option<bool>) -> Result<Self> {
        check::finite(name, x)?;
        check::min_length(name, x.len(), 2)?;
        let (low, high) = min_max(x);
        ensure!(low >= 0.0 || nonnegative != Some(true), "nonnegative is set, but {name} has the value {low}");
        let units = Units { factor: unit_factor(high.max(-low)), nonnegative: nonnegative.unwrap_or(low >= 0.0) };
        Ok(Self { values: pass::map(x, |value| value * units.factor)?, units })
    }
}
