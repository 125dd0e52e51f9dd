//! Draws from an autoregression that are stationary from the first value, with no burn-in.

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::reflections::{raise, reflect, share_left};
use crate::numeric::random::Streams;
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, memory, parallel, progress};

/// The replicates that advance side by side, in one vector.
const LANES: usize = 4;
/// The parts that a value's sum is taken in, so that its terms do not wait on each other.
const CHAINS: usize = 4;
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

#[inline(always)]
fn add_multiple(sums: &mut [f64; LANES], factor: f64, values: &[f64; LANES]) {
    for lane in 0..LANES {
        sums[lane] = factor.mul_add(values[lane], sums[lane]);
    }
}

impl Process {
    /// How many replicates are best drawn at once.
    pub(crate) const BATCH: usize = LANES;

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
        let (order, group) = (self.reflections.len(), n.saturating_mul(LANES));
        let scratch = || memory::zeros::<[f64; LANES]>(order + BLOCK);
        parallel::for_each_with(
            out.chunks_mut(group).enumerate(),
            n * (12 + order / 2),
            scratch,
            |window, (index, out)| {
                let mut streams: [_; LANES] = std::array::from_fn(|lane| streams.stream(first + index * LANES + lane));
                let (mut model, lanes) = ((Vec::with_capacity(order), self.deviation), out.len() / n);
                for start in (0..n).step_by(BLOCK) {
                    let steps = BLOCK.min(n - start);
                    // The streams take turns, so that a draw need not wait for the last.
                    for row in &mut window[order..order + steps] {
                        for (shock, stream) in row.iter_mut().zip(&mut streams[..lanes]) {
                            *shock = match pool {
                                Some(pool) => pool[stream.random_range(0..pool.len())],
                                None => stream.sample(StandardNormal),
                            };
                        }
                    }
                    window[order..].iter_mut().for_each(|row| row[lanes..].fill(0.0));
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
                    let past = &window[t - coefficients.len()..t];
                    let ((latest, older), (oldest, _)) =
                        (coefficients.as_rchunks::<CHAINS>(), past.as_chunks::<CHAINS>());
                    let mut sums = [[0.0; LANES]; CHAINS];
                    for (coefficients, past) in older.iter().rev().zip(oldest) {
                        for chain in 0..CHAINS {
                            add_multiple(&mut sums[chain], coefficients[CHAINS - 1 - chain], &past[chain]);
                        }
                    }
                    // The latest values come last, so that the next step need not wait for the whole sum.
                    let mut value = sums[0];
                    add_multiple(&mut value, *deviation, &window[t]);
                    for sums in &sums[1..] {
                        add_multiple(&mut value, 1.0, sums);
                    }
                    for (&coefficient, past) in latest.iter().rev().zip(&past[past.len() - latest.len()..]) {
                        add_multiple(&mut value, coefficient, past);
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
