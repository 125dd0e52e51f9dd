//! The exponentials of a column, in place.

use crate::numeric::elementary::{exp_near_zero, in_twos};
use crate::numeric::simd::{greater, vectorized};

/// Smaller exponentials are taken as 0. They change no sum, and their products would be slow subnormal numbers.
const NEGLIGIBLE_EXPONENT: f64 = -150.0;

/// Replaces each value v by `rule`(v, e^`exponent`(v)). No exponent may pass 700.
///
/// The steps of one exponential wait on each other, so two short passes are nearly twice as fast as one long one.
#[inline(always)]
pub(crate) fn update_with_exp(values: &mut [f64], exponent: impl Fn(f64) -> f64, rule: impl Fn(f64, f64) -> f64) {
    const BLOCK: usize = 128;
    vectorized(
        #[inline(always)]
        move || {
            let (mut powers, mut rests) = ([0.0; BLOCK], [0.0; BLOCK]);
            for block in values.chunks_mut(BLOCK) {
                for ((&value, power), rest) in block.iter().zip(&mut powers).zip(&mut rests) {
                    let exponent = exponent(value);
                    let (twos, left) = in_twos(greater(exponent, NEGLIGIBLE_EXPONENT));
                    let scale = f64::from_bits(twos.wrapping_add(1023) << 52);
                    (*power, *rest) = (if exponent > NEGLIGIBLE_EXPONENT { scale } else { 0.0 }, left);
                }
                for ((value, power), &rest) in block.iter_mut().zip(&powers).zip(&rests) {
                    *value = rule(*value, power * exp_near_zero(rest));
                }
            }
        },
    );
}
