//! What a local fit finds at a point, and the degrees of freedom and standard errors that follow.
//!
//! A fit is ŷ(v) = Σ l_j(v)·y_j. Its findings are the first `K` of: ŷ(v); the l that a row of weight 1 at v has; and
//! Σ l_j²/w_j. Each costs more than the last, so a caller names with `K` how many it needs.

use crate::numeric::sum::totals;
use crate::runtime::{Result, memory, pass};
use crate::smoothers::Training;

/// The fit alone.
pub(super) const FIT: usize = 1;
/// The fit and the leverage.
pub(super) const LEVERAGE: usize = 2;
/// The fit, the leverage and the variance.
pub(super) const VARIANCE: usize = 3;

/// The first `K` findings. The others are not computed.
#[inline(always)]
pub(super) fn findings<const K: usize>(fit: f64, leverage: f64, variance: impl FnOnce() -> f64) -> [f64; K] {
    let all = [fit, leverage, if K == VARIANCE { variance() } else { 0.0 }];
    std::array::from_fn(|k| all[k])
}

/// Fits in standard units as values of y.
pub(super) fn restored(training: &Training, fits: Vec<[f64; FIT]>) -> Vec<f64> {
    let (mut fits, units) = (fits.into_flattened(), training.units);
    pass::update(&mut fits, move |fit| units.restore(fit));
    fits
}

/// The means and their standard errors.
pub(super) fn with_errors(training: &Training, found: &[[f64; VARIANCE]], sigma: f64) -> Result<(Vec<f64>, Vec<f64>)> {
    Ok((
        memory::collect(found.iter().map(|&[fit, ..]| training.units.restore(fit)))?,
        memory::collect(found.iter().map(|&[.., variance]| sigma * variance.max(0.0).sqrt()))?,
    ))
}

/// tr L, from the findings at the rows and the weight of each in the fit.
pub(super) fn trace(found: &[[f64; LEVERAGE]], weight: impl Fn(usize) -> f64) -> f64 {
    totals(found.iter().enumerate().map(|(row, &[_, leverage])| [weight(row) * leverage]))[0]
}

/// ν = n − 2·tr L + Σ L_ij²·w_i/w_j, from the findings at the rows and their weights w.
pub(super) fn residual_degrees(found: &[[f64; VARIANCE]], weight: impl Fn(usize) -> f64, trace: f64) -> f64 {
    let [squares] = totals(found.iter().enumerate().map(|(row, &[.., variance])| [weight(row) * variance]));
    (found.len() as f64 - 2.0 * trace + squares).max(0.0)
}
