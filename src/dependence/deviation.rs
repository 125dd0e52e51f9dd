//! Deviations from a mean, whose signs do not depend on rounding, and how those of two variables agree.

use std::borrow::Cow;

use crate::numeric::scale::{exponent, power_of_two, unit_factor, unit_factor_of};
use crate::numeric::simd::{greater, lesser, reduce};
use crate::numeric::sum::{Compensated, mean, sums};
use crate::runtime::{Result, pass};

/// Values of a size at which sums and products stay in range, and the power of two they were multiplied by.
/// Ordinary data are left as they are.
pub(super) fn in_range(values: Cow<'_, [f64]>) -> Result<(Cow<'_, [f64]>, f64)> {
    let factor = unit_factor_of(&values);
    if exponent(factor).abs() <= 200 {
        return Ok((values, 1.0));
    }
    Ok((pass::map(&values, move |value| value * factor)?.into(), factor))
}

/// The distance within which two values of a set with these extremes count as equal.
pub(super) fn tolerance(low: f64, high: f64) -> f64 {
    power_of_two(-50) * high.max(-low) + power_of_two(-40) * (high - low)
}

/// Whether a `total` is no more than what rounding leaves of terms whose absolute values sum to `size`.
pub(super) fn is_negligible(total: f64, size: f64) -> bool {
    total.abs() <= power_of_two(-40) * size
}

#[inline(always)]
pub(super) fn indicator(condition: bool) -> f64 {
    if condition { 1.0 } else { 0.0 }
}

/// The point from which the deviations of a set of values are taken.
#[derive(Debug, Clone, Copy)]
pub(super) struct Centre {
    pub(super) at: f64,
    pub(super) tolerance: f64,
    /// The largest absolute deviation, before small ones are set to 0.
    pub(super) reach: f64,
}

impl Centre {
    /// The mean of at least one value that is [`in_range`].
    pub(super) fn of(values: &[f64]) -> Self {
        // Summing about one of the values leaves an error that is small beside their range.
        let origin = values[0];
        let (mut low, mut high, mut total) = (origin, origin, Compensated::default());
        for block in values.chunks(4096) {
            let combine = |term, kept, value| match term {
                0 => lesser(value, kept),
                1 => greater(value, kept),
                _ => kept + value,
            };
            let found = reduce([block], [low, high, 0.0], move |[value]| [value, value, value - origin], combine);
            (low, high) = (found[0], found[1]);
            total += found[2];
        }
        Self::new(origin + total.value() / values.len() as f64, low, high)
    }

    /// The mean `at` of values with these extremes.
    pub(super) fn new(at: f64, low: f64, high: f64) -> Self {
        Self { at, tolerance: tolerance(low, high), reach: (high - at).max(at - low) }
    }

    #[inline(always)]
    pub(super) fn deviation(&self, value: f64) -> f64 {
        let difference = value - self.at;
        if difference.abs() > self.tolerance { difference } else { 0.0 }
    }

    /// Whether every deviation is 0.
    pub(super) fn is_flat(&self) -> bool {
        self.reach <= self.tolerance
    }
}

/// How the deviations u and v of paired values agree.
#[derive(Debug, Clone, Copy)]
pub(super) struct Agreement {
    /// 2A − 1, where A is the share of pairs with both above 0 or neither.
    pub(super) same_side: f64,
    /// 2B − 1, where B is the share with uv > 0.
    pub(super) same_sign: f64,
    /// Σuv/Σ|uv|, or 0 if rounding could account for Σuv.
    pub(super) balance: f64,
}

impl Agreement {
    pub(super) fn of(x: &[f64], about_x: Centre, y: &[f64], about_y: Centre) -> Self {
        // A cell far smaller than the rest of the data would otherwise underflow.
        let factor = unit_factor(about_x.reach);
        let [same_side, same_sign, product, size] = sums(
            [x, y],
            #[inline(always)]
            move |[x, y]| {
                let (u, v) = (about_x.deviation(x), about_y.deviation(y));
                let product = u * factor * v;
                [indicator((u > 0.0) == (v > 0.0)), indicator(product > 0.0), product, product.abs()]
            },
        );
        let rows = x.len() as f64;
        let slack = |u: f64, v: f64| about_y.tolerance * (u * factor).abs() + about_x.tolerance * factor * v.abs();
        // The bound nearly always settles it, without a pass over the rows.
        let has_sign = product.abs() > rows * slack(about_x.reach, about_y.reach)
            || product.abs() > sums([x, y], |[x, y]| [slack(about_x.deviation(x), about_y.deviation(y))])[0];
        let (excess, balance) = (|count: f64| 2.0 * count / rows - 1.0, if has_sign { product / size } else { 0.0 });
        Self { same_side: excess(same_side), same_sign: excess(same_sign), balance }
    }

    pub(super) fn sign(&self) -> f64 {
        if self.balance == 0.0 { 0.0 } else { self.balance.signum() }
    }
}

/// What Pearson's correlation and a common scale need to know of values that are [`in_range`].
#[derive(Debug, Clone, Copy)]
pub(super) struct Profile {
    pub(super) mean: f64,
    /// Whether the mean is too near 0 to divide by.
    pub(super) is_centred: bool,
    /// √Σ(x − mean)².
    length: f64,
}

impl Profile {
    pub(super) fn of(values: &[f64]) -> Self {
        let mean = mean(values);
        let [size, squares] = sums([values], move |[value]| [value.abs(), (value - mean) * (value - mean)]);
        Self { mean, is_centred: is_negligible(mean * values.len() as f64, size), length: squares.sqrt() }
    }

    pub(super) fn is_constant(&self) -> bool {
        self.length == 0.0
    }

    /// The absolute Pearson correlation of `x`, whose profile this is, and `y`; 0 if either is constant.
    pub(super) fn abs_pearson(&self, x: &[f64], other: &Self, y: &[f64]) -> f64 {
        if self.is_constant() || other.is_constant() {
            return 0.0;
        }
        let [product] = sums([x, y], |[x, y]| [(x - self.mean) * (y - other.mean)]);
        (product.abs() / (self.length * other.length)).min(1.0)
    }
}
