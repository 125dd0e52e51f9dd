//! Linear filters with any weights.

use crate::numeric::blocked_dot::blocked_dot;
use crate::numeric::fft::fast_length;
use crate::numeric::scale::unit_factor_of;
use crate::numeric::simd::update;
use crate::numeric::sliding_dot::{FourierDot, sliding_dot};
use crate::runtime::{Result, check, memory, parallel, pass};

/// Up to this many weights direct sums are faster than the FFT, and a result depends on its own window alone.
const MOST_DIRECT_WEIGHTS: usize = 192;
/// More weights are cut into blocks too, unless the series has enough blocks for the threads.
const MOST_WHOLE_WEIGHTS: usize = 1 << 13;
const DIRECT_BLOCK: usize = 8192;

/// Writes Σⱼ weightsⱼ·xₜ₋ⱼ for each t = m − 1…n − 1, where the m ≥ 1 weights lie wholly inside the series.
pub(super) fn convolve(x: &[f64], weights: &[f64], out: &mut [f64]) -> Result<()> {
    let (mut reversed, m) = (memory::collect(weights.iter().rev().copied())?, weights.len());
    if m <= MOST_DIRECT_WEIGHTS {
        let cost = DIRECT_BLOCK.min(out.len()) * (1 + m / 32);
        return parallel::for_each(out.chunks_mut(DIRECT_BLOCK).enumerate(), cost, |(index, out)| {
            sliding_dot(&reversed, &x[index * DIRECT_BLOCK..], out);
            check::in_range("x", out)
        });
    }
    // A transform adds up a whole block, which could overflow where no window does.
    let weight_factor = unit_factor_of(weights);
    reversed.iter_mut().for_each(|weight| *weight *= weight_factor);
    if m > MOST_WHOLE_WEIGHTS && x.len() < 32 * m {
        let factor = unit_factor_of(x);
        let copy = |block: &[f64], out: &mut [f64]| out[..block.len()].copy_from_slice(block);
        let scale = |block: &[f64], out: &mut [f64]| update(&mut out[..block.len()], [block], |_, [x]| x * factor);
        blocked_dot((&reversed, &copy), Some((x, &scale)), out)?;
        return restore(out, factor, weight_factor);
    }
    let reach = fast_length((8 * m).min(x.len()));
    let block = reach + 1 - m;
    let mut fourier = FourierDot::new(reach)?;
    fourier.set_weights(&reversed);
    let scratch = || Ok((fourier.clone(), memory::with_capacity(reach)?));
    parallel::for_each_with(out.chunks_mut(block).enumerate(), 6 * reach, scratch, |(fourier, scaled), (index, out)| {
        let values = &x[index * block..][..out.len() + m - 1];
        let factor = unit_factor_of(values);
        scaled.clear();
        scaled.extend(values.iter().map(|value| value * factor));
        fourier.apply(scaled, out);
        restore(out, factor, weight_factor)
    })
}

/// Undoes the factors on the values and on the weights.
fn restore(sums: &mut [f64], factor: f64, weight_factor: f64) -> Result<()> {
    let (unit, weight_unit) = (1.0 / factor, 1.0 / weight_factor);
    pass::update(sums, move |sum| sum * weight_unit * unit);
    check::in_range("x", sums)
}
