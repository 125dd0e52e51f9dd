//! Exact rescaling, which keeps squares and products of very large or very small data in range.

use super::sum::min_max;

/// 2 to the power `exponent`, which is clamped to the normal range.
#[inline(always)]
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52)
}

/// ⌊log₂|value|⌋ of a normal number; −1023 for zero and subnormals, and 1024 for infinities.
#[inline(always)]
pub(crate) fn exponent(value: f64) -> i32 {
    ((value.to_bits() >> 52) & 0x7ff) as i32 - 1023
}

/// The power of two that takes `magnitude` into [1, 2), or as near as it can; 1 for 0.
/// It and its reciprocal are finite, and multiplying by either rounds nothing.
#[inline(always)]
pub(crate) fn unit_factor(magnitude: f64) -> f64 {
    if magnitude == 0.0 { 1.0 } else { power_of_two((-exponent(magnitude)).min(1022)) }
}

/// The [`unit_factor`] of the largest |value|.
pub(crate) fn unit_factor_of(values: &[f64]) -> f64 {
    let (low, high) = min_max(values);
    unit_factor(high.max(-low))
}
