//! Linear filters with any weights.

use crate::numeric::fft::fast_length;
use crate::numeric::scale::unit_factor_of;
use crate::numeric::sliding_dot::{FourierDot, sliding_dot};
use crate::runtime::{Result, check, memory, parallel};

/// Up to this many weights direct sums are faster than the FFT, and a result depends on its own window alone.
const MOST_DIRECT_WEIGHTS: usize = 192;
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
    // Shorter blocks overlap more, but with many weights they alone fit the cache and share the threads.
    let reach = fast_length((8 * m).min((3 * m).max(1 << 17)).min(x.len()));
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
        let (unit, weight_unit) = (1.0 / factor, 1.0 / weight_factor);
        out.iter_mut().for_each(|sum| *sum = *sum * weight_unit * unit);
        check::in_range("x", out)
    })
}
