//! Takes a sample to deviations from its mean, in units whose squares and products stay in range.

use std::fmt::Display;

use super::scale::unit_factor;
use super::simd::{greater, lesser, vectorized};
use super::sum::{reduce_long, sums};
use crate::runtime::{Result, check, pass};

/// The map from a value to `factor`·(value − mean). The factor is a power of two, and deviations are under 4.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Centering {
    pub(crate) factor: f64,
    /// The scaled mean in two parts, since far from 0 its rounding would show in the deviations.
    rough: f64,
    rest: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Centering {
    /// For finite values, at least one. Equal values become exactly 0.
    pub(crate) fn of(x: &[f64]) -> Self {
        Self::with_total(x).0
    }

    /// The same for values that are not checked yet, without a further pass over them.
    pub(crate) fn checked(name: impl Display, x: &[f64]) -> Result<Self> {
        let (centering, total) = Self::with_total(x);
        if total.is_finite() { Ok(centering) } else { check::finite(name, x).map(|()| centering) }
    }

    fn with_total(x: &[f64]) -> (Self, f64) {
        let combine = |term, kept, value| match term {
            0 => lesser(value, kept),
            1 => greater(value, kept),
            _ => kept + value,
        };
        let [low, high, total] =
            reduce_long([x], [f64::INFINITY, f64::NEG_INFINITY, 0.0], |[value]| [value; 3], combine);
        let (factor, count) = (unit_factor(high.max(-low)), x.len() as f64);
        let rough = if total.is_finite() { (total * factor / count).clamp(low * factor, high * factor) } else { 0.0 };
        let is_near_zero = total.is_finite() && rough.abs() < high * factor - low * factor;
        let rest = if is_near_zero { 0.0 } else { sums([x], |[value]| [value * factor - rough])[0] / count };
        let (rough, rest) = if low == high { (low * factor, 0.0) } else { (rough, rest) };
        (Self { factor, rough, rest, low, high }, total)
    }

    /// The same scaling, with nothing subtracted.
    pub(crate) fn about_zero(self) -> Self {
        Self { rough: 0.0, rest: 0.0, ..self }
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.low == self.high
    }

    /// What is subtracted from the scaled values.
    pub(crate) fn scaled_mean(&self) -> f64 {
        self.rough + self.rest
    }

    /// What is subtracted, in the units of the sample.
    pub(crate) fn mean(&self) -> f64 {
        self.scaled_mean() / self.factor
    }

    #[inline(always)]
    pub(crate) fn apply(&self, value: f64) -> f64 {
        (value * self.factor - self.rough) - self.rest
    }

    /// Writes the deviations of `x` to the front of `out`.
    pub(crate) fn write(self, x: &[f64], out: &mut [f64]) {
        vectorized(
            #[inline(always)]
            || out.iter_mut().zip(x).for_each(|(out, &value)| *out = self.apply(value)),
        );
    }

    /// The sum of the squared deviations of `x`.
    pub(crate) fn squares(self, x: &[f64]) -> f64 {
        sums([x], |[value]| [self.apply(value) * self.apply(value)])[0]
    }

    pub(crate) fn deviations(self, x: &[f64]) -> Result<Vec<f64>> {
        pass::map(x, move |value| self.apply(value))
    }
}
