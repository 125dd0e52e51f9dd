//! Scenarios over a grid of correlations.

use super::meboot::resample;
use super::{Bootstrap, MebootOptions, Rho};
use crate::runtime::{Result, Table, check, ensure, memory};

/// The targets of [`monte_carlo`].
#[derive(Debug, Clone, Copy)]
pub struct Grid {
    /// The first and the last point. By default they are the ends of the metric's range.
    pub rho_range: Option<(f64, f64)>,
    /// The distance between points.
    pub step: f64,
    /// A positive point g becomes g^(1/exponent), and any other −|g|^exponent. Above 1 it favours high correlation.
    pub exponent: f64,
}

impl Default for Grid {
    fn default() -> Self {
        Self { rho_range: None, step: 0.01, exponent: 1.0 }
    }
}

/// [`meboot`](super::meboot) on a grid of targets, from the highest to the lowest, with `options.count` replicates
/// of each.
///
/// Set that count: the default options ask for 999 at each of the default grid's 201 targets, where Python's
/// `monte_carlo` asks for 30.
pub fn monte_carlo<'a>(x: impl Into<Table<'a>>, grid: &Grid, options: &MebootOptions) -> Result<Bootstrap> {
    let (x, lowest, Grid { step, exponent, .. }) = (x.into(), options.metric.lowest(), *grid);
    let (lower, upper) = grid.rho_range.unwrap_or((lowest, 1.0));
    ensure!(
        lowest <= lower && lower <= upper && upper <= 1.0,
        "rho_range must satisfy {lowest} <= lower <= upper <= 1, but is ({lower}, {upper})"
    );
    check::positive("step", step)?;
    check::positive("exponent", exponent)?;
    options.check(Rho::Free)?;
    let points = ((upper - lower) / step + 1e-9 + 1.0) as usize;
    // An oversized request must be refused before the targets are written out.
    memory::ensure_available::<f64>(&[points, options.count, x.values.len().max(1)])?;
    let mut targets = memory::with_capacity(points * options.count)?;
    for point in (0..points).rev() {
        let point = (((lower + point as f64 * step) * 1e12).round() / 1e12).min(upper);
        let target = if point > 0.0 { point.powf(1.0 / exponent) } else { 0.0 - point.abs().powf(exponent) };
        targets.extend(std::iter::repeat_n(target, options.count));
    }
    resample(x, Rho::Each(&targets), &MebootOptions { count: targets.len(), ..*options })
}
