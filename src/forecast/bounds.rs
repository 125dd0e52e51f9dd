//! The bounds of a forecast. A method with no error model of its own borrows that of the blend.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::history::{History, Units};
use crate::numeric::distributions::{normal_cdf, normal_critical, normal_quantile};
use crate::numeric::scalar_search::find_root;
use crate::runtime::{Lazy, Result, Stored, memory, parallel};

/// The lower and the upper bounds.
pub(super) type Band = (Vec<f64>, Vec<f64>);

/// `mean` ± `widths`, clipped and in the series' own units.
pub(super) fn band(name: &dyn Display, units: Units, mean: &[f64], widths: &[f64]) -> Result<Band> {
    let side =
        |sign: f64| memory::collect(mean.iter().zip(widths).map(|(mean, width)| units.clip(mean + sign * width)));
    Ok((units.restore(name, side(-1.0)?)?, units.restore(name, side(1.0)?)?))
}

#[derive(Debug, Clone)]
pub(crate) enum Bounds {
    Known(Band),
    Borrowed(BorrowedBounds),
}

impl Bounds {
    /// `name` is how an error refers to the series.
    pub(super) fn get(&self, name: &dyn Display) -> Result<&Band> {
        match self {
            Self::Known(band) => Ok(band),
            Self::Borrowed(borrowed) => borrowed.get(name),
        }
    }
}

/// Bounds about a forecast that hold `level` of the blend's distribution. They cost more than most forecasts do, so
/// they are computed at first use.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct BorrowedBounds {
    history: History,
    /// In the units of the history.
    mean: Vec<f64>,
    level: f64,
    #[serde(skip)]
    band: Lazy<Band>,
}

impl Stored for BorrowedBounds {
    const KIND: &'static str = "BorrowedBounds";
}

impl BorrowedBounds {
    pub(super) fn new(history: History, mean: Vec<f64>, level: f64) -> Self {
        Self { history, mean, level, band: Lazy::default() }
    }

    pub(crate) fn get(&self, name: &dyn Display) -> Result<&Band> {
        self.band.get(|| {
            let steps = Blend::new(&self.history.values, self.mean.len(), None)?.steps;
            let bracket = (normal_quantile(self.level), normal_critical(self.level));
            let widths = parallel::map(steps.len(), 300, |j| {
                let (distance, spread) = ((self.mean[j] - steps[j].mean).abs(), steps[j].variance.sqrt());
                let beyond = if spread > 0.0 { margin(distance / spread, self.level, bracket)? } else { 0.0 };
                Ok((distance + spread * beyond).max(0.0))
            })?;
            band(name, self.history.units, &self.mean, &widths)
        })
    }
}

/// The u for which `distance` ± (`distance` + u) holds `level` of a standard normal. It lies between the one-sided
/// and the two-sided critical value.
fn margin(distance: f64, level: f64, (one_sided, two_sided): (f64, f64)) -> Result<f64> {
    let excess = |u: f64| normal_cdf(-u) + normal_cdf(-u - 2.0 * distance) - (1.0 - level);
    match (excess(one_sided), excess(two_sided)) {
        (at_low, _) if at_low <= 0.0 => Ok(one_sided),
        (_, at_high) if at_high >= 0.0 => Ok(two_sided),
        (at_low, at_high) => find_root(|u| Ok(excess(u)), (one_sided, at_low), (two_sided, at_high), f64::EPSILON),
    }
}
