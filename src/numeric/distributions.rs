//! Tail probabilities and quantiles of the standard distributions.

use std::f64::consts::{PI, SQRT_2};

use statrs::function::beta::checked_beta_reg;
use statrs::function::erf::erfc_inv;
use statrs::function::gamma::gamma_ur;

use super::scalar_search::find_root;

/// Above this many degrees of freedom the incomplete beta function loses digits, and expansions take over.
const MANY_DEGREES: f64 = 1e4;

/// P(Z ≤ z) for a standard normal Z.
pub(crate) fn normal_cdf(z: f64) -> f64 {
    // The erfc of statrs keeps only ten digits.
    0.5 * libm::erfc(-z / SQRT_2)
}

/// The z with P(Z ≤ z) = `probability`.
pub(crate) fn normal_quantile(probability: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * probability)
}

/// The z for which a normal value lies within ±z with probability `level`.
pub(crate) fn normal_critical(level: f64) -> f64 {
    -normal_quantile((1.0 - level) / 2.0)
}

/// P(T > t) for Student's T.
pub(crate) fn student_survival(t: f64, degrees: f64) -> f64 {
    if degrees > MANY_DEGREES && t.is_finite() {
        // Hill's normalising transformation.
        let a = degrees - 0.5;
        let w = (a * (t * t / degrees).ln_1p()).sqrt();
        return normal_cdf(-(w + (w * w + 3.0) * w / (48.0 * a * a)).copysign(t));
    }
    let beta = |a, b, x| checked_beta_reg(a, b, x).unwrap_or(f64::NAN);
    let tail = if t * t < 1.0 {
        0.5 - 0.5 * beta(0.5, degrees / 2.0, t * t / (degrees + t * t))
    } else {
        0.5 * beta(degrees / 2.0, 0.5, degrees / (degrees + t * t))
    };
    if t > 0.0 { tail } else { 1.0 - tail }
}

/// The t with P(|T| ≤ t) = `level` for Student's T: the half-width of an interval, in standard errors.
pub(crate) fn student_critical(level: f64, degrees: f64) -> f64 {
    let tail = (1.0 - level) / 2.0;
    let excess = |t: f64| tail - student_survival(t, degrees);
    // The normal and the Cauchy quantile bracket it from one degree on.
    let low = -0.999 * normal_quantile(tail);
    let mut high = 1.001 / (PI * tail).tan();
    while excess(high) < 0.0 && high < 1e150 {
        high *= high.max(2.0);
    }
    find_root(|t| Ok(excess(t)), (low, excess(low)), (high, excess(high)), 0.0).unwrap_or(f64::NAN)
}

/// P(X > x) for a chi-squared X, accurate far into the tail.
pub(crate) fn chi_squared_survival(x: f64, degrees: f64) -> f64 {
    if x > 1e-300 && x < f64::INFINITY { gamma_ur(degrees / 2.0, x / 2.0) } else { f64::from(x < 1.0) }
}

/// P(F > f) for Fisher's F, accurate far into the tail.
pub(crate) fn fisher_survival(f: f64, numerator: f64, denominator: f64) -> f64 {
    let (a, b, odds) = (denominator / 2.0, numerator / 2.0, f.max(0.0) * numerator / denominator);
    if odds * (a + 1.0) > b + 1.0 { beta_tail(a, b, odds) } else { 1.0 - beta_tail(b, a, 1.0 / odds) }
}

/// The regularised incomplete beta function at 1/(1 + `odds`), which lies below the mean, by its continued
/// fraction. That of statrs stops at 140 terms, too few when both shapes are large.
fn beta_tail(a: f64, b: f64, odds: f64) -> f64 {
    let x = 1.0 / (1.0 + odds);
    let log_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    let (mut upper, mut lower) = (1.0, 1.0 / (1.0 - (a + b) * x / (a + 1.0)));
    let mut fraction = lower;
    for m in (1..100_000).map(f64::from) {
        let (before, top) = (fraction, a + 2.0 * m);
        for term in [m * (b - m) * x / ((top - 1.0) * top), -(a + m) * (a + b + m) * x / (top * (top + 1.0))] {
            (upper, lower) = (1.0 + term / upper, 1.0 / (1.0 + term * lower));
            fraction *= upper * lower;
        }
        if (fraction / before - 1.0).abs() < 1e-15 {
            break;
        }
    }
    (-a * odds.ln_1p() - b * odds.recip().ln_1p() - log_beta).exp() * fraction / a
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn student_quantiles_match_tables() {
        let table = [(1.0, 12.706_204_736_2), (4.0, 2.776_445_105_2), (2e4, 1.960_082_605_2), (1e9, 1.959_963_986_9)];
        for (degrees, quantile) in table {
            assert!((student_critical(0.95, degrees) - quantile).abs() < 1e-9, "{degrees}");
        }
        assert!((normal_cdf(-1.0) - 0.158_655_253_931_457_05).abs() < 1e-15);
    }
}
