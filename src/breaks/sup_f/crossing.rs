//! The p-value of the largest Wald statistic, without tables.
//!
//! Without a break the statistics are close to |Z(u)|², for k independent stationary Ornstein–Uhlenbeck processes Z
//! on a clock u. The chance that |Z| passes a level has a known Laplace transform, which is inverted numerically.

use std::f64::consts::{LN_2, SQRT_2};

use crate::numeric::distributions::{chi_squared_survival, fisher_survival};
use crate::numeric::elementary::ln;
use crate::numeric::simd::{greater, vectorized};
use crate::numeric::sum::sums;
use crate::runtime::{Result, parallel};

/// −ζ(½)/√(2π): how far a random walk overshoots a level, in steps (Siegmund).
const OVERSHOOT: f64 = 0.5826;
/// Twelve times the weights of Stehfest's ten-point rule.
const STEHFEST: [f64; 10] =
    [1.0, -385.0, 15_348.0, -187_484.0, 1_010_930.0, -2_843_490.0, 4_510_940.0, -4_080_860.0, 1_968_750.0, -393_750.0];

/// What the p-value needs to know of the times u of the candidates.
pub(super) struct Clock {
    candidates: usize,
    span: f64,
    /// A process that is seen only in steps crosses less often, as if the level were this much higher.
    widening: f64,
}

impl Clock {
    pub(super) fn of(times: &[f64]) -> Self {
        let [span, weighted] = sums([&times[1..], &times[..times.len() - 1]], |[later, earlier]| {
            let step = greater(later - earlier, 0.0);
            [step, step * step.sqrt()]
        });
        Self { candidates: times.len(), span, widening: OVERSHOOT * SQRT_2 * weighted / span }
    }

    /// The clock u = ½·ln(t/(n − t)) of a mean, at so many t from the `first` on.
    pub(super) fn of_mean(n: usize, first: usize, count: usize) -> Result<Self> {
        const BLOCK: usize = 1 << 13;
        let times = parallel::fill(count, BLOCK, 3 * BLOCK, |block, times: &mut [f64]| {
            vectorized(
                #[inline(always)]
                move || {
                    for (at, time) in times.iter_mut().enumerate() {
                        let t = f64::from((first + block * BLOCK + at) as u32);
                        *time = 0.5 * ln(t / (n as f64 - t));
                    }
                },
            );
            Ok(())
        })?;
        Ok(Self::of(&times))
    }

    /// The chance that the largest Wald statistic passes `wald`, for `n` rows and `k` coefficients.
    pub(super) fn pvalue(&self, wald: f64, n: usize, k: usize) -> f64 {
        let (n, k) = (n as f64, k as f64);
        let single = fisher_survival(wald / k, k, n - 2.0 * k);
        if self.span == 0.0 || wald == 0.0 || wald.is_infinite() {
            return single;
        }
        // Bartlett's correction takes W to the χ² scale.
        let level = (((n - 1.5 * k - 1.0) * (wald / (n - 2.0 * k)).ln_1p()).sqrt() + self.widening).powi(2);
        let (z, shape) = (level / 2.0, k / 2.0);
        let density = 0.5 * ((shape - 1.0) * z.ln() - z - libm::lgamma(shape)).exp();
        // The series below would never end for a level that is not a number.
        if density == 0.0 || density.is_nan() {
            return single;
        }
        let rate = LN_2 / self.span;
        let transform = |(weight, i): (&f64, u8)| {
            let s = f64::from(i) * rate;
            weight / 12.0 * kummer_slope(s / 2.0, shape, z) / (s * s)
        };
        let crossing = 4.0 * density * rate * STEHFEST.iter().zip(1..).map(transform).sum::<f64>();
        (chi_squared_survival(level, k) + crossing).clamp(single, (self.candidates as f64 * single).min(1.0))
    }
}

/// z·M′/M for Kummer's function M(a, b, z): the mean position of the terms of its series.
fn kummer_slope(a: f64, b: f64, z: f64) -> f64 {
    let (mut term, mut total, mut moment, mut j) = (1.0, 1.0, 0.0, 0.0);
    loop {
        let ratio = z * (a + j) / ((b + j) * (j + 1.0));
        (term, j) = (term * ratio, j + 1.0);
        (total, moment) = (total + term, moment + j * term);
        if ratio < 1.0 && j > z - b && term < 1e-17 * total {
            return moment / total;
        }
        if total > 1e200 {
            (term, total, moment) = (term / total, 1.0, moment / total);
        }
    }
}
