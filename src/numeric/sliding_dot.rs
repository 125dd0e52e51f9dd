//! Dot products of fixed weights with every window of a longer run: outⱼ = Σₜ weightsₜ·valuesₜ₊ⱼ.
//!
//! Filters have few weights and many windows. Correlograms have many weights and few windows.

use super::fft::{Complex, RealFft};
use super::simd::vectorized;
use crate::runtime::{Result, memory};

/// The windows whose sums stay in registers together.
pub(crate) const WINDOWS: usize = 32;
/// Weights this far apart meet the same vectors of values, which are then loaded once.
const STRIDE: usize = 4;

/// The direct sums. `values` holds at least `weights.len() + out.len() − 1` values.
pub(crate) fn sliding_dot(weights: &[f64], values: &[f64], out: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || match out.len().checked_sub(WINDOWS) {
            Some(last) => {
                for start in (0..last).step_by(WINDOWS).chain([last]) {
                    out[start..start + WINDOWS].copy_from_slice(&sums_of_windows::<WINDOWS>(weights, &values[start..]));
                }
            }
            None => {
                for (start, sum) in out.iter_mut().enumerate() {
                    [*sum] = sums_of_windows(weights, &values[start..]);
                }
            }
        },
    );
}

#[inline(always)]
fn sums_of_windows<const W: usize>(weights: &[f64], values: &[f64]) -> [f64; W] {
    let (mut sums, paired) = ([0.0; W], weights.len() / (2 * STRIDE) * STRIDE);
    // One flat loop: an inner one would be unrolled, and run out of registers.
    for t in (0..paired).map(|pair| pair + pair / STRIDE * STRIDE) {
        let (first, second, values) = (weights[t], weights[t + STRIDE], &values[t..t + STRIDE + W]);
        for j in 0..W {
            sums[j] = second.mul_add(values[STRIDE + j], first.mul_add(values[j], sums[j]));
        }
    }
    for (weight, window) in weights[2 * paired..].iter().zip(values[2 * paired..].windows(W)) {
        for j in 0..W {
            sums[j] = weight.mul_add(window[j], sums[j]);
        }
    }
    sums
}

/// The same sums through the FFT, for runs of up to a fixed number of values.
#[derive(Clone)]
pub(crate) struct FourierDot {
    fft: RealFft,
    series: Vec<f64>,
    spectrum: Vec<Complex>,
    weights: Vec<Complex>,
}

impl FourierDot {
    pub(crate) fn new(length: usize) -> Result<Self> {
        let fft = RealFft::new(length)?;
        Ok(Self { series: memory::zeros(length)?, spectrum: fft.spectrum()?, weights: fft.spectrum()?, fft })
    }

    fn transform(&mut self, values: &[f64]) {
        let (used, padding) = self.series.split_at_mut(values.len());
        used.copy_from_slice(values);
        padding.fill(0.0);
        self.fft.forward(&mut self.series, &mut self.spectrum);
    }

    pub(crate) fn set_weights(&mut self, weights: &[f64]) {
        self.transform(weights);
        let share = 1.0 / self.series.len() as f64;
        self.weights.iter_mut().zip(&self.spectrum).for_each(|(weight, bin)| *weight = bin.conj() * share);
    }

    pub(crate) fn apply(&mut self, values: &[f64], out: &mut [f64]) {
        self.transform(values);
        vectorized(
            #[inline(always)]
            || self.spectrum.iter_mut().zip(&self.weights).for_each(|(bin, weight)| *bin *= weight),
        );
        self.fft.inverse(&mut self.spectrum, &mut self.series);
        out.copy_from_slice(&self.series[..out.len()]);
    }
}
