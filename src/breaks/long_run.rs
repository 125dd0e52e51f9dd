//! The variance of a sum of autocorrelated, heteroskedastic scores (Newey and West; Andrews and Monahan).

use std::ops::Range;

use ndarray::{Array2, s};

use crate::numeric::eigen::{SymmetricEigen, spectral_radius};
use crate::numeric::scale::unit_factor_of;
use crate::numeric::sum::dot;
use crate::runtime::{Result, progress};

/// Inverses and roots skip the eigenvalues under this share of the largest.
pub(super) const EIGENVALUE_TOLERANCE: f64 = 1e-10;
/// The prewhitening is held this far from a unit root, where undoing it would blow up.
const MOST_PERSISTENCE: f64 = 0.97;

/// Σ a(t)·a(t − lag)ᵀ over these times, for a matrix whose rows are series.
pub(super) fn products(series: &Array2<f64>, times: Range<usize>, lag: usize) -> Array2<f64> {
    let (k, length) = series.dim();
    let values = series.as_slice().expect("the series are rows");
    let of = |row: usize, lag: usize| &values[row * length..][times.start - lag..times.end - lag];
    Array2::from_shape_fn((k, k), |(i, j)| dot(of(i, 0), of(j, lag)))
}

/// The long-run covariance of the rows of an orthonormal `basis` times the `residuals`.
pub(super) fn long_run_covariance(basis: &Array2<f64>, residuals: &[f64]) -> Result<Array2<f64>> {
    let ((k, m), factor) = (basis.dim(), unit_factor_of(residuals));
    let scores = basis * &(&ndarray::aview1(residuals) * factor);
    let transition = prewhitening(&scores);
    let mut whitened = scores.clone();
    for ((i, j), &weight) in transition.indexed_iter() {
        whitened.slice_mut(s![i, 1..]).scaled_add(-weight, &scores.slice(s![j, ..m - 1]));
    }
    let lags = (4.0 * (m as f64 / 100.0).powf(2.0 / 9.0)) as usize;
    let mut covariance = products(&whitened, 1..m, 0);
    for lag in 1..=lags.min(m.saturating_sub(2)) {
        progress::checkpoint()?;
        let lagged = products(&whitened, 1 + lag..m, lag);
        covariance.scaled_add(1.0 - lag as f64 / (lags + 1) as f64, &(&lagged + &lagged.t()));
    }
    // (I − A)⁻¹ = (I + A)(I + A²)(I + A⁴)…, and 0.97 to the power 2¹² is nothing.
    let (mut recolouring, mut power) = (Array2::eye(k), transition);
    for _ in 0..12 {
        recolouring += &recolouring.dot(&power);
        power = power.dot(&power);
    }
    Ok(recolouring.dot(&covariance).dot(&recolouring.t()) / factor / factor)
}

/// The A of vₜ = A·vₜ₋₁ + wₜ by least squares, or 0 if the scores do not determine it.
fn prewhitening(scores: &Array2<f64>) -> Array2<f64> {
    let (k, m) = scores.dim();
    let inverse = SymmetricEigen::of(&products(scores, 0..m - 1, 0)).map(1e-13, f64::recip);
    if m <= 2 * k + 1 || inverse.values.iter().any(|&value| value == 0.0) {
        return Array2::zeros((k, k));
    }
    let transition = products(scores, 1..m, 1).dot(&inverse.matrix());
    // No eigenvalue passes the Frobenius norm.
    let is_safe = transition.pow2().sum().sqrt() <= MOST_PERSISTENCE;
    let radius = if is_safe { 0.0 } else { spectral_radius(&transition) };
    if radius > MOST_PERSISTENCE { transition * (MOST_PERSISTENCE / radius) } else { transition }
}
