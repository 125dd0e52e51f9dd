//! How a search judges a forecast of the validation values.

use std::fmt::{self, Debug};

use super::history::Units;
use crate::numeric::simd::greater;
use crate::numeric::sum::{mean, min_max, sums};
use crate::runtime::{Result, memory};

/// A closure `|forecast: &[f64], actual: &[f64]| -> Result<f64>`. Lower is better, and NaN counts as +∞.
///
/// The forecast comes first. [`ensembles::Loss`](crate::ensembles::Loss) has the opposite order, by design. It must
/// be `Sync`, but is called on the calling thread. An error stops the search.
#[derive(Clone, Copy)]
pub struct Loss<'a>(pub &'a LossFunction<'a>);

type LossFunction<'a> = dyn Fn(&[f64], &[f64]) -> Result<f64> + Sync + 'a;

impl Debug for Loss<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Loss(..)")
    }
}

/// Scores forecasts of the `actual` values. Both are in the units of the history.
pub(super) struct Judge<'a> {
    pub(super) actual: &'a [f64],
    /// Their mean, unless they are constant.
    centre: Option<f64>,
    pub(super) units: Units,
    custom: Option<Loss<'a>>,
}

fn varies(values: &[f64]) -> bool {
    let (low, high) = min_max(values);
    low < high
}

impl<'a> Judge<'a> {
    pub(super) fn new(actual: &'a [f64], units: Units, custom: Option<Loss<'a>>) -> Self {
        Self { actual, centre: varies(actual).then(|| mean(actual)), units, custom }
    }

    pub(super) fn loss(&self, forecast: &[f64]) -> Result<f64> {
        let restored = |values: &[f64]| memory::collect(values.iter().map(|value| value / self.units.factor));
        let squared_error = || sums([forecast, self.actual], |[f, a]| [(f - a) * (f - a)])[0];
        let loss = match (self.custom, self.centre) {
            (Some(Loss(custom)), _) => custom(&restored(forecast)?, &restored(self.actual)?)?,
            (None, None) => squared_error() / forecast.len() as f64,
            (None, Some(_)) if !varies(forecast) => f64::INFINITY,
            (None, Some(centre)) => {
                // The co-lower and co-upper partial moments together.
                let own = mean(forecast);
                squared_error() / sums([forecast, self.actual], |[f, a]| [greater((f - own) * (a - centre), 0.0)])[0]
            }
        };
        Ok(if loss.is_nan() { f64::INFINITY } else { loss })
    }

    /// A loss as it is reported. Only the plain mean squared error has units.
    pub(super) fn in_own_units(&self, loss: f64) -> f64 {
        if self.custom.is_none() && self.centre.is_none() { loss / self.units.factor / self.units.factor } else { loss }
    }
}
