//! Draws from an autoregression that are stationary from the first value, with no burn-in.

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::reflections::{raise, reflect, share_left};
use crate::numeric::random::Streams;
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, memory, parallel, pool, progress};

/// The replicates that advance side by side, which hides the latency of the recurrence.
const LANES: usize = 8;
/// The steps between two writes to the output.
const BLOCK: usize = 256;

/// A stationary autoregression, held as its reflection coefficients.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Process {
    pub(super) mean: f64,
    /// The standard deviation of a value.
    pub(super) deviation: f64,
    pub(super) reflections: Vec<f64>,
}

impl Process {
    /// Steps down from the coefficients and the deviation of the innovations. `None` if they are not stationary.
    pub(super) fn of_coefficients(mean: f64, coefficients: &[f64], mut deviation: f64) -> Result<Option<Self>> {
        let mut reflections = coefficients.to_vec();
        for order in (0..coefficients.len()).rev() {
            let reflection = reflections[order];
            if reflection.abs() >= 1.0 {
                return Ok(None);
            }
            progress::checkpoint()?;
            let (lower, share) = (&mut reflections[..order], share_left(reflection));
            reflect(lower, -reflection);
            lower.iter_mut().for_each(|coefficient| *coefficient /= share);
            deviation /= share.sqrt();
        }
        Ok(Some(Self { mean, deviation, reflections }))
    }

    /// Fills `out` with the replicates `first`, `first` + 1, …, each of `n` ≥ 1 values.
    ///
    /// Innovations are drawn from a standardised `pool`, or else are normal.
    pub(crate) fn draw(
        &self,
        streams: Streams,
        first: usize,
        n: usize,
        pool: Option<&[f64]>,
        out: &mut [f64],
    ) -> Result<()> {
        let lanes = (out.len() / n).div_ceil(pool::threads()).clamp(1, LANES);
        let (order, group) = (self.reflections.len(), n * lanes);
        let scratch = || memory::zeros::<[f64; LANES]>(order + BLOCK);
        parallel::for_each_with(
            out.chunks_mut(group).enumerate(),
            n * (3 * lanes + order),
            scratch,
            |window, (index, out)| {
                let mut streams: [_; LANES] = std::array::from_fn(|lane| streams.stream(first + index * lanes + lane));
                let mut model = (Vec::with_capacity(order), self.deviation);
                for start in (0..n).step_by(BLOCK) {
                    let steps = BLOCK.min(n - start);
                    for (lane, stream) in streams.iter_mut().enumerate().take(out.len() / n) {
                        let shocks = window[order..order + steps].iter_mut().map(|row| &mut row[lane]);
                        match pool {
                            Some(pool) => shocks.for_each(|shock| *shock = pool[stream.random_range(0..pool.len())]),
                            None => shocks.for_each(|shock| *shock = stream.sample(StandardNormal)),
                        }
                    }
                    window[order..].iter_mut().for_each(|row| row[out.len() / n..].fill(0.0));
                    self.advance(&mut model, &mut window[..order + steps]);
                    for (lane, replicate) in out.chunks_mut(n).enumerate() {
                        let values = replicate[start..start + steps].iter_mut().zip(&window[order..]);
                        values.for_each(|(value, row)| *value = self.mean + row[lane]);
                    }
                    window.copy_within(steps..steps + order, 0);
                    if start > 0 {
                        progress::checkpoint()?;
                    }
                }
                Ok(())
            },
        )
    }

    /// Turns the shocks that follow the first `order` rows into values. Value t comes from the model of order
    /// min(t, order), whose coefficients and deviation are carried along.
    fn advance(&self, (coefficients, deviation): &mut (Vec<f64>, f64), window: &mut [[f64; LANES]]) {
        vectorized(
            #[inline(always)]
            || {
                for t in self.reflections.len()..window.len() {
                    let mut value = window[t].map(|shock| shock * *deviation);
                    // The latest value comes last, so that the next step need not wait for the whole sum.
                    for (coefficient, past) in coefficients.iter().rev().zip(&window[t - coefficients.len()..t]) {
                        for lane in 0..LANES {
                            value[lane] = coefficient.mul_add(past[lane], value[lane]);
                        }
                    }
                    window[t] = value;
                    if let Some(&reflection) = self.reflections.get(coefficients.len()) {
                        raise(coefficients, reflection);
                        *deviation *= share_left(reflection).sqrt();
                    }
                }
            },
        );
    }
}
