//! The slope and the curvature of y in one predictor: the exact derivatives of a fitted curve.

use super::distinct_up_to;
use crate::numeric::sum::mean;
use crate::regression::{RegressionOptions, Task, regression};
use crate::runtime::{NanPolicy, Result, check, ensure, pass};
use crate::smoothers::smoothing_spline;

const FEWEST_SITES: usize = 4;

/// The curve that [`derivative`] differentiates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DerivativeMethod {
    /// The [`smoothing_spline`] at its defaults, whose smoothness follows the noise.
    #[default]
    Spline,
    /// The smooth NNS [`regression`].
    Nns,
}

/// Options of [`derivative`].
#[derive(Debug, Clone, Copy, Default)]
pub struct DerivativeOptions<'a> {
    /// The points of evaluation. By default they are x.
    pub at: Option<&'a [f64]>,
    /// The curve that is differentiated.
    pub method: DerivativeMethod,
}

/// The result of [`derivative`].
#[derive(Debug, Clone, PartialEq)]
pub struct Derivative {
    /// The points of evaluation, as they were given.
    pub points: Vec<f64>,
    /// dy/dx at each point.
    pub first: Vec<f64>,
    /// d²y/dx² at each point.
    pub second: Vec<f64>,
    /// The mean of `first`.
    pub average: f64,
}

/// The first and second derivatives of a curve fitted to the rows, in O(n log n).
///
/// The curve is straight beyond the data, and its curvature fades towards both ends.
pub fn derivative(x: &[f64], y: &[f64], options: &DerivativeOptions) -> Result<Derivative> {
    check::pairs(x, y, NanPolicy::Raise)?;
    let sites = distinct_up_to(x, FEWEST_SITES);
    ensure!(sites == FEWEST_SITES, "x needs at least {FEWEST_SITES} distinct values, but has {sites}");
    let at = options.at.unwrap_or(x);
    check::min_length("at", at.len(), 1)?;
    check::finite("at", at)?;
    let (first, second) = match options.method {
        DerivativeMethod::Spline => {
            let spline = smoothing_spline(x, y, &Default::default())?;
            (spline.derivative(at, 1)?, spline.derivative(at, 2)?)
        }
        DerivativeMethod::Nns => {
            let smooth = RegressionOptions { task: Task::Regression, smooth: true, ..Default::default() };
            regression(x, y, &smooth)?.derivatives(at)?
        }
    };
    check::in_range("x or y", &first)?;
    check::in_range("x or y", &second)?;
    Ok(Derivative { points: pass::copy(at)?, average: mean(&first), first, second })
}
