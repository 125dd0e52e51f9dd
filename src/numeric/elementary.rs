//! The exponential and the logarithm without branches or calls, so that a loop inside
//! [`vectorized`](super::simd::vectorized) stays vectorised. Each is good to about 2 ulp.
//! Outside such a loop, use the standard library's.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::simd::{greater, lesser};

/// ln 2 in two parts, the first with enough trailing zeros to be multiplied exactly by any exponent.
const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Adding this rounds to a whole number, which then stands in the low bits.
const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;

/// The polynomial with these coefficients (of 1, x, x², …, at least four) at `x`.
///
/// The even and odd terms of its tail are summed side by side, which halves the steps that wait on each other.
#[inline(always)]
pub(crate) fn polynomial<const N: usize>(x: f64, coefficients: &[f64; N]) -> f64 {
    let (mut last, mut second_last) = (coefficients[N - 1], coefficients[N - 2]);
    for k in 2..N / 2 {
        last = last.mul_add(x * x, coefficients[N + 1 - 2 * k]);
        second_last = second_last.mul_add(x * x, coefficients[N - 2 * k]);
    }
    let (mut value, head) = (last.mul_add(x, second_last), 2 + N % 2);
    for k in 0..head {
        value = value.mul_add(x, coefficients[head - 1 - k]);
    }
    value
}

/// eˣ, with gradual underflow to 0 and overflow to ∞.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    let (twos, rest) = in_twos(lesser(710.0, greater(-746.0, x)));
    // Two factors, since 2^twos itself may lie outside the normal range.
    let biased = twos.wrapping_add(2 * 1023);
    let half = biased >> 1;
    exp_near_zero(rest) * f64::from_bits(half << 52) * f64::from_bits((biased - half) << 52)
}

/// x as twos·ln 2 + rest, with twos a whole number in two's complement.
#[inline(always)]
pub(crate) fn in_twos(x: f64) -> (u64, f64) {
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let twos = shifted - ROUNDER;
    (shifted.to_bits().wrapping_sub(ROUNDER.to_bits()), twos.mul_add(-LN_2_LOW, twos.mul_add(-LN_2_HIGH, x)))
}

/// eˣ for |x| ≤ ln 2/2.
#[inline(always)]
pub(crate) fn exp_near_zero(x: f64) -> f64 {
    const INVERSE_FACTORIALS: [f64; 14] = {
        let (mut series, mut k) = ([1.0; 14], 2);
        while k < series.len() {
            series[k] = series[k - 1] / k as f64;
            k += 1;
        }
        series
    };
    polynomial(x, &INVERSE_FACTORIALS)
}

/// ln x for x ≥ 0, subnormals, 0 and ∞ included.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    const ATANH_TAIL: [f64; 10] = {
        let (mut series, mut k) = ([0.0; 10], 0);
        while k < series.len() {
            series[k] = 2.0 / (2 * k + 3) as f64;
            k += 1;
        }
        series
    };
    let subnormal = x < f64::MIN_POSITIVE;
    let bits = (if subnormal { x * (1_u64 << 54) as f64 } else { x }).to_bits();
    // x = 2^twos · m with m in [1/√2, √2), and ln m = 2·atanh(s).
    let biased = bits.wrapping_add(1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let m = f64::from_bits(bits.wrapping_sub(biased.wrapping_sub(1023) << 52));
    let twos = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + if subnormal { 1077.0 } else { 1023.0 });
    let s = (m - 1.0) / (m + 1.0);
    let tail = (s * s * s).mul_add(polynomial(s * s, &ATANH_TAIL), twos * LN_2_LOW);
    let logarithm = twos.mul_add(LN_2_HIGH, s.mul_add(2.0, tail));
    let at_an_end = if x == 0.0 { f64::NEG_INFINITY } else { x };
    if x > 0.0 && x < f64::INFINITY { logarithm } else { at_an_end }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn close(ours: f64, exact: f64) -> bool {
        ours == exact || (ours - exact).abs() <= 5e-16 * exact.abs() + 5e-324
    }

    #[test]
    fn they_match_the_standard_library() {
        for x in (-80_000..80_000).map(|i| f64::from(i) * 0.009_731) {
            assert!(close(exp(x), x.exp()), "exp({x})");
            assert!(close(ln(x.exp()), x.exp().ln()), "ln(exp({x}))");
            assert!(close(ln(1.0 + x * 1e-3), (1.0 + x * 1e-3).ln()), "ln(1 + {x}/1000)");
        }
        assert_eq!((exp(f64::NEG_INFINITY), exp(0.0), ln(1.0)), (0.0, 1.0, 0.0));
        assert!(exp(f64::NAN).is_nan() && ln(f64::NAN).is_nan());
    }
}
