//! The distributions of y, each with its canonical link.

use serde::{Deserialize, Serialize};

use crate::numeric::elementary::{exp, ln};
use crate::numeric::simd::{greater, lesser, vectorized};
use crate::runtime::{Result, invalid};

/// The distribution of y in a [`gam`](super::gam).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    /// Any numbers, with the identity link.
    #[default]
    Gaussian,
    /// 0 or 1, or proportions whose weights are the trials, with the logit link.
    Binomial,
    /// Counts, with the log link.
    Poisson,
}

/// A log mean is held below this, so that predictions and their squares stay finite.
const MAX_LOG_MEAN: f64 = 300.0;

/// What each row of a block gives at its linear predictor, all times its weight.
pub(super) struct Working<const N: usize> {
    /// The variance of y, which is its weight in the next least-squares step.
    pub(super) variance: [f64; N],
    /// The derivative of that variance by the linear predictor.
    pub(super) drift: [f64; N],
    pub(super) residual: [f64; N],
    pub(super) deviance: [f64; N],
}

/// y·ln y, which is 0 at 0.
#[inline(always)]
fn entropy_term(y: f64) -> f64 {
    y * ln(greater(y, f64::MIN_POSITIVE))
}

/// P(0) and P(1) at these log odds, each to full precision, and the larger of the two.
#[inline(always)]
fn probabilities(eta: f64) -> (f64, f64, f64) {
    let odds = exp(-eta.abs());
    let likelier = (1.0 + odds).recip();
    if eta > 0.0 { (odds * likelier, likelier, likelier) } else { (likelier, odds * likelier, likelier) }
}

impl Family {
    pub(super) fn check(self, y: &[f64]) -> Result<()> {
        let (accepted, range) = match self {
            Self::Gaussian => return Ok(()),
            Self::Binomial => ("0, 1 or a proportion for the binomial family", 0.0..=1.0),
            Self::Poisson => ("a count from 0 to 1e100 for the Poisson family", 0.0..=1e100),
        };
        let stray = y.iter().position(|y| !range.contains(y));
        stray.map_or(Ok(()), |at| Err(invalid!("y must be {accepted}, but at position {at} it is {}", y[at])))
    }

    pub(super) fn link(self, mean: f64) -> f64 {
        match self {
            Self::Gaussian => mean,
            Self::Binomial => (mean / (1.0 - mean)).ln(),
            Self::Poisson => mean.ln(),
        }
    }

    /// Turns linear predictors into means.
    pub(super) fn invert(self, values: &mut [f64]) {
        vectorized(
            #[inline(always)]
            || match self {
                Self::Gaussian => {}
                Self::Binomial => values.iter_mut().for_each(|eta| *eta = probabilities(*eta).1),
                Self::Poisson => values.iter_mut().for_each(|eta| *eta = exp(lesser(*eta, MAX_LOG_MEAN))),
            },
        );
    }

    /// The variance of y at this mean, which is also the slope of the mean in the linear predictor.
    pub(super) fn variance(self, mean: f64) -> f64 {
        match self {
            Self::Gaussian => 1.0,
            Self::Binomial => mean * (1.0 - mean),
            Self::Poisson => mean,
        }
    }

    /// The binomial deviance lacks [`Self::deviance_constant`].
    #[inline(always)]
    pub(super) fn working<const N: usize>(self, eta: &[f64; N], y: &[f64; N], weights: &[f64; N]) -> Working<N> {
        match self {
            Self::Gaussian => rows(
                [eta, y, weights],
                #[inline(always)]
                |eta, y| [1.0, 0.0, y - eta, (y - eta) * (y - eta)],
            ),
            Self::Binomial => rows(
                [eta, y, weights],
                #[inline(always)]
                |eta, y| {
                    let (no, yes, likelier) = probabilities(eta);
                    let surprise = (1.0 - y) * greater(eta, 0.0) + y * greater(-eta, 0.0) - ln(likelier);
                    [no * yes, no * yes * (no - yes), y * no - (1.0 - y) * yes, 2.0 * surprise]
                },
            ),
            Self::Poisson => rows(
                [eta, y, weights],
                #[inline(always)]
                |eta, y| {
                    let mean = exp(eta);
                    [mean, mean, y - mean, 2.0 * (entropy_term(y) - y * eta - (y - mean))]
                },
            ),
        }
    }

    /// The part of a row's deviance that no fit changes, where it is too dear to take on every pass.
    pub(super) fn deviance_constant(self, y: f64) -> f64 {
        let is_proportion = self == Self::Binomial && y > 0.0 && y < 1.0;
        if is_proportion { 2.0 * (y * y.ln() + (1.0 - y) * (-y).ln_1p()) } else { 0.0 }
    }

    /// The log likelihood of a binomial or Poisson row whose mean is y itself.
    pub(super) fn saturated_log_likelihood(self, y: f64, weight: f64) -> f64 {
        let log_factorial = |count: f64| libm::lgamma(count + 1.0);
        match self {
            Self::Poisson if y > 0.0 => weight * (y * y.ln() - y - log_factorial(y)),
            Self::Binomial if y > 0.0 && y < 1.0 => {
                let ways = log_factorial(weight) - log_factorial(weight * y) - log_factorial(weight * (1.0 - y));
                ways + weight * self.deviance_constant(y) / 2.0
            }
            _ => 0.0,
        }
    }
}

#[inline(always)]
fn rows<const N: usize>([eta, y, weights]: [&[f64; N]; 3], terms: impl Fn(f64, f64) -> [f64; 4]) -> Working<N> {
    let mut working = Working { variance: [0.0; N], drift: [0.0; N], residual: [0.0; N], deviance: [0.0; N] };
    for row in 0..N {
        let ([variance, drift, residual, deviance], weight) = (terms(eta[row], y[row]), weights[row]);
        (working.variance[row], working.drift[row]) = (weight * variance, weight * drift);
        (working.residual[row], working.deviance[row]) = (weight * residual, weight * deviance);
    }
    working
}
