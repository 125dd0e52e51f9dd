//! The sums of [`sliding_dot`](super::sliding_dot) where both the weights and the windows are many.
//!
//! One transform of everything would leave the cache and keep to one thread. So weights, values and windows are cut into
//! blocks of one size. Block k of the windows is the sum over p of weights p against values p + k and p + k + 1.

use super::fft::{Complex, RealFft, complex_zeros, fast_length};
use super::simd::vectorized;
use crate::runtime::{Result, memory, parallel};

/// Blocks of about this size transform fastest.
const BEST_SIZE: usize = 1 << 14;
/// The products grow with the number of blocks of the weights or the windows, whichever are fewer.
const MOST_BLOCKS: usize = 4;
/// The bins that one thread multiplies at a time. It is even.
const BINS: usize = 1024;

/// A run of values, and what copies a block of them, scaled, to the front of a buffer.
pub(crate) type Run<'a> = (&'a [f64], &'a (dyn Fn(&[f64], &mut [f64]) + Sync));

/// Writes the sums of the windows from the first on. Past their end the values count as 0, and if there are none they
/// are the weights themselves.
pub(crate) fn blocked_dot(weights: Run, values: Option<Run>, out: &mut [f64]) -> Result<()> {
    let fewer = weights.0.len().min(out.len());
    let size = fast_length(2 * fewer.div_ceil(fewer.div_ceil(BEST_SIZE).min(MOST_BLOCKS))) / 2;
    let fft = RealFft::new(2 * size)?;
    let scratch = || Ok((fft.clone(), memory::zeros::<f64>(2 * size)?));
    // A spectrum has size + 1 bins, and one more makes them pairs.
    let (bins, cost) = (size + 2, 7 * size);
    let spectra = |(run, write): Run| -> Result<Vec<Complex>> {
        let mut spectra = complex_zeros(run.len().div_ceil(size) * bins)?;
        parallel::for_each_with(
            run.chunks(size).zip(spectra.chunks_mut(bins)),
            cost,
            scratch,
            |(fft, series), (block, spectrum)| {
                write(block, series);
                series[block.len()..].fill(0.0);
                fft.forward(series, &mut spectrum[..=size]);
                Ok(())
            },
        )?;
        Ok(spectra)
    };
    let (of_weights, of_values) = (spectra(weights)?, values.map(spectra).transpose()?);
    let of_values = of_values.as_ref().unwrap_or(&of_weights);
    let mut sums = complex_zeros(out.len().div_ceil(size) * bins)?;
    let pieces = sums
        .chunks_mut(bins)
        .enumerate()
        .flat_map(|(k, sums)| sums.chunks_mut(BINS).enumerate().map(move |(piece, sums)| (k, piece * BINS, sums)));
    parallel::for_each(
        Vec::from_iter(pieces).into_iter(),
        bins.min(BINS) * (of_weights.len() / bins),
        |(k, first, sums)| {
            static NOTHING: [Complex; BINS] = [Complex::ZERO; BINS];
            let values = |block: usize| {
                of_values.get(block * bins + first..).filter(|rest| !rest.is_empty()).unwrap_or(&NOTHING)
            };
            for (p, weights) in of_weights.chunks(bins).enumerate() {
                add_products(sums, &weights[first..], values(p + k), values(p + k + 1));
            }
            Ok(())
        },
    )?;
    parallel::for_each_with(
        out.chunks_mut(size).zip(sums.chunks_mut(bins)),
        cost,
        scratch,
        |(fft, series), (out, sums)| {
            fft.inverse(&mut sums[..=size], series);
            let share = 1.0 / series.len() as f64;
            out.iter_mut().zip(&*series).for_each(|(out, sum)| *out = sum * share);
            Ok(())
        },
    )
}

/// Adds the products of the weights' bins with those of two blocks of values. A delay of one block flips the odd bins.
fn add_products(sums: &mut [Complex], weights: &[Complex], values: &[Complex], later: &[Complex]) {
    let [weights, values, later] = [weights, values, later].map(|bins| bins.as_chunks::<2>().0);
    let places = sums.as_chunks_mut::<2>().0.iter_mut().zip(weights).zip(values.iter().zip(later));
    vectorized(
        #[inline(always)]
        move || {
            for ((sums, weights), (values, later)) in places {
                sums[0] += weights[0].conj() * (values[0] + later[0]);
                sums[1] += weights[1].conj() * (values[1] - later[1]);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_blocks_gives_the_direct_sums() {
        let x: Vec<f64> = (0..150_000_u64).map(|t| (t * t % 1009) as f64 - 504.0).collect();
        let copy = |block: &[f64], out: &mut [f64]| out[..block.len()].copy_from_slice(block);
        for (weights, values, windows) in
            [(1, 9, 9), (5, 7, 7), (300, 5000, 4701), (70_001, 150_000, 80_000), (150_000, 150_000, 17_000)]
        {
            let mut out = vec![0.0; windows];
            blocked_dot((&x[..weights], &copy), (values > weights).then_some((&x[..values], &copy)), &mut out).unwrap();
            for j in (0..windows).step_by(windows / 37 + 1).chain([windows - 1]) {
                let direct: f64 = x[..weights].iter().zip(&x[j..values]).map(|(a, b)| a * b).sum();
                assert!((out[j] - direct).abs() < 1e-8 * weights as f64, "{weights}, {j}");
            }
        }
    }
}
