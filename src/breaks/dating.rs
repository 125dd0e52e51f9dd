//! Confidence intervals for the position of a break (Bai, 1997).

use std::f64::consts::{PI, TAU};

use ndarray::{Array1, Array2};

use super::fit::Fit;
use super::sample::Sample;
use crate::numeric::distributions::normal_cdf;
use crate::numeric::scalar_search::find_root;
use crate::runtime::Result;

/// A regime beside the break, with the long-run covariance of its scores if errors may be autocorrelated.
pub(super) type Side<'a> = (&'a Fit, Option<&'a Array2<f64>>);

/// The first and the last position of the interval for the break between two regimes.
pub(super) fn interval(sample: &Sample, earlier: Side, later: Side, level: f64) -> Result<[usize; 2]> {
    let (at, last) = (later.0.rows.start, sample.rows() - 1);
    let (before, after) = (Contrast::of(sample, earlier, later.0)?, Contrast::of(sample, later, earlier.0)?);
    if before.signal == 0.0 || after.signal == 0.0 {
        return Ok([1, last]);
    }
    let tail = (1.0 - level) / 2.0;
    Ok([at.saturating_sub(after.reach(before, tail)?).max(1), at.saturating_add(before.reach(after, tail)?).min(last)])
}

/// How plainly a row of a regime tells its coefficients from those across the break, which differ by δ.
#[derive(Clone, Copy)]
struct Contrast {
    /// The mean of (xᵀδ)².
    signal: f64,
    /// The variance of the errors, as seen along xᵀδ.
    noise: f64,
}

impl Contrast {
    fn of(sample: &Sample, (own, long_run): Side, other: &Fit) -> Result<Self> {
        let rows = own.rows.len() as f64;
        let change = Array1::from(other.residuals_on(sample, own.rows.clone())?) - Array1::from(own.residuals(sample)?);
        let squares = change.dot(&change);
        let noise = match long_run {
            Some(covariance) if own.rss > 0.0 => {
                let along = own.basis(sample)?.dot(&change);
                along.dot(&covariance.dot(&along)).max(0.0) / squares
            }
            _ => own.rss / rows,
        };
        Ok(Self { signal: sample.unless_rounding(squares) / rows, noise })
    }

    /// The rows by which the estimate falls inside this regime with probability `tail` at most.
    fn reach(self, other: Self, tail: f64) -> Result<usize> {
        let excess = |v: f64| overshoot(v, self.noise / other.noise) - tail;
        if self.noise == 0.0 || 1.0 / (1.0 + other.noise / self.noise) <= tail {
            return Ok(0);
        }
        // Even the least tail that a level can ask for is passed by 400.
        let v = find_root(|v| Ok(excess(v)), (0.0, excess(0.0).max(0.0)), (400.0, excess(400.0)), 1e-12)?;
        Ok((v * self.noise / self.signal).ceil() as usize)
    }
}

/// The chance that the limiting estimate passes `v` on a side whose noise is `r` times the other's, which may be ∞.
fn overshoot(v: f64, r: f64) -> f64 {
    let beyond = (1.0 / r + 1.0 / (1.0 + r)) * 0.5 * scaled_erfc((r + 0.5) * (v / 2.0).sqrt().max(f64::MIN_POSITIVE));
    (v / 2.0 + 2.0 + 1.0 / (r + r * r)) * normal_cdf(-0.5 * v.sqrt()) - ((v / TAU).sqrt() + beyond) * (-v / 8.0).exp()
}

/// e^(x²)·erfc(x) for x ≥ 0.
fn scaled_erfc(x: f64) -> f64 {
    if x < 20.0 {
        return (x * x).exp() * libm::erfc(x);
    }
    (1..=6).rev().fold(1.0, |rest, j| 1.0 - rest * (f64::from(j) - 0.5) / (x * x)) / (x * PI.sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limiting_law_has_its_known_points() {
        assert!((overshoot(11.033_292, 1.0) - 0.025).abs() < 1e-8);
        assert!((overshoot(0.0, 3.0) - 0.75).abs() < 1e-14 && overshoot(0.0, f64::INFINITY) == 1.0);
        assert!((overshoot(5.0, 1e9) - overshoot(5.0, f64::INFINITY)).abs() < 1e-12);
        assert!((scaled_erfc(20.0) / scaled_erfc(20.0 - 1e-13) - 1.0).abs() < 1e-12);
    }
}
