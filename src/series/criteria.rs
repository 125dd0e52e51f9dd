//! Information criteria, by which models of the same data are compared. Less is better.

use std::f64::consts::TAU;

use crate::numeric::scale::unit_factor_of;
use crate::numeric::sum::sums;
use crate::runtime::{Result, check};

/// A log likelihood ℓ of n observations, and its penalised forms for K parameters.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Criteria {
    /// ℓ.
    pub log_likelihood: f64,
    /// −2ℓ + 2K.
    pub aic: f64,
    /// AIC + 2K(K + 1)/(n − K − 1), or ∞ if n ≤ K + 1.
    pub aicc: f64,
    /// −2ℓ + K·ln n.
    pub bic: f64,
}

impl Criteria {
    pub(crate) fn new(log_likelihood: f64, parameters: f64, n: usize) -> Self {
        let (aic, spare) = (2.0 * (parameters - log_likelihood), n as f64 - parameters - 1.0);
        let aicc = if spare > 0.0 { aic + 2.0 * parameters * (parameters + 1.0) / spare } else { f64::INFINITY };
        Self { log_likelihood, aic, aicc, bic: parameters * (n as f64).ln() - 2.0 * log_likelihood }
    }

    /// For a least-squares fit whose residuals, multiplied by `factor`, have the sum of squares `rss`.
    /// The variance counts as one more parameter.
    pub(crate) fn of_least_squares(rss: f64, factor: f64, coefficients: f64, n: usize) -> Self {
        let log_variance = (TAU * rss / n as f64).ln() - 2.0 * factor.ln();
        Self::new(-0.5 * n as f64 * (log_variance + 1.0), coefficients + 1.0, n)
    }
}

/// The criteria of a model with this log likelihood of `n` observations. `parameters` may be fractional.
pub fn information_criteria(log_likelihood: f64, parameters: f64, n: usize) -> Result<Criteria> {
    check::number("fit", log_likelihood)?;
    check::non_negative("parameters", parameters)?;
    check::at_least("n", n, 1)?;
    Ok(Criteria::new(log_likelihood, parameters, n))
}

/// The criteria of a least-squares fit with this many coefficients: ℓ = −(n/2)(ln(2π·RSS/n) + 1), and
/// K = `parameters` + 1, for the variance. Residuals that are all 0 give ℓ = ∞.
pub fn information_criteria_of_residuals(residuals: &[f64], parameters: f64) -> Result<Criteria> {
    check::min_length("fit", residuals.len(), 1)?;
    check::non_negative("parameters", parameters)?;
    let squares = |factor: f64| sums([residuals], |[residual]| [(residual * factor) * (residual * factor)])[0];
    let (mut rss, mut factor) = (squares(1.0), 1.0);
    if !(1e-200..1e200).contains(&rss) {
        check::finite("fit", residuals)?;
        factor = unit_factor_of(residuals);
        rss = squares(factor);
    }
    Ok(Criteria::of_least_squares(rss, factor, parameters, residuals.len()))
}
