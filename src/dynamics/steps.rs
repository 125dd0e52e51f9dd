//! Statistics of a series' steps: how evenly it turns, and whether it rises as it falls.

use super::series::{Lags, Series, require};
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::{greater, reduce, vectorized};
use crate::numeric::sum::{sum, sums};
use crate::runtime::{Result, check, ensure, memory, parallel};

/// Options of [`smoothness`].
#[derive(Debug, Clone, PartialEq)]
pub struct SmoothnessOptions {
    /// The number of coordinates of a state: 3.
    pub dimension: usize,
    /// The steps between coordinates.
    pub delay: Option<usize>,
}

impl Default for SmoothnessOptions {
    fn default() -> Self {
        Self { dimension: 3, delay: None }
    }
}

/// The central tendency measure, in O(nm). Lower is smoother; it suits finely sampled flows, not maps.
///
/// With c_t the cosine between one step z_{i+1} − z_i and the next, zero steps dropped, it is the mean of
/// √((c_{t+2} − c_{t+1})² + (c_{t+1} − c_t)²).
pub fn smoothness(x: &[f64], options: &SmoothnessOptions) -> Result<f64> {
    let series = Series::varying(x)?;
    options.measure(&series, options.lags(&series)?)
}

impl SmoothnessOptions {
    pub(crate) fn lags(&self, series: &Series) -> Result<Lags> {
        series.lags(self.dimension, self.delay, Some(0))
    }

    pub(crate) fn measure(&self, series: &Series, lags: Lags) -> Result<f64> {
        const BLOCK: usize = 2048;
        let (x, steps) = (&series.values, lags.count(series.len(), 5)? - 1);
        let step = |state: usize, axis: usize| x[state + axis * lags.delay + 1] - x[state + axis * lags.delay];
        let mut sizes = memory::zeros::<f64>(steps)?;
        parallel::for_each(sizes.chunks_mut(BLOCK).enumerate(), BLOCK * lags.dimension, |(block, sizes)| {
            vectorized(
                #[inline(always)]
                || {
                    for axis in series.coordinates(lags, block * BLOCK, sizes.len() + 1) {
                        let rises = axis[1..].iter().zip(axis).map(|(next, value)| next - value);
                        sizes.iter_mut().zip(rises).for_each(|(size, rise)| *size += rise * rise);
                    }
                    sizes.iter_mut().for_each(|size| *size = size.sqrt());
                },
            );
            Ok(())
        })?;
        let mut moving = memory::with_capacity(steps)?;
        moving.extend((0..steps as u32).filter(|&state| sizes[state as usize] > series.margin));
        ensure!(moving.len() >= 4, "x needs at least 4 steps that are not zero, but has {}", moving.len());
        let turns = moving.len() - 3;
        let parts = parallel::map_blocks(turns, BLOCK, 2 * BLOCK * lags.dimension, |block| {
            let cosine = |pair: &[u32]| {
                let (a, b) = (pair[0] as usize, pair[1] as usize);
                (0..lags.dimension).map(|axis| step(a, axis) * step(b, axis)).sum::<f64>() / (sizes[a] * sizes[b])
            };
            let c: Vec<f64> = moving[block.start..block.end + 3].windows(2).map(cosine).collect();
            let triples = [&c[..block.len()], &c[1..=block.len()], &c[2..]];
            Ok(sums(triples, |[a, b, c]| [((c - b) * (c - b) + (b - a) * (b - a)).sqrt()])[0])
        })?;
        Ok(sum(&parts) / turns as f64)
    }
}

/// mean(d³)/mean(d²)^{3/2} of the differences d_t = x_{t+delay} − x_t, or 0 if all are 0. The cost is O(n).
///
/// Its expectation is 0 for any process that looks the same backwards, as a transformed Gaussian one does.
pub fn time_asymmetry(x: &[f64], delay: usize) -> Result<f64> {
    check::finite("x", x)?;
    check::at_least("delay", delay, 1)?;
    require(x.len(), delay.saturating_add(1))?;
    let pairs = [&x[delay..], &x[..x.len() - delay]];
    // Halves, since a difference of finite values can overflow.
    let [largest] = reduce(pairs, [0.0], |[a, b]| [(0.5 * a - 0.5 * b).abs()], |_, a, b| greater(a, b));
    if largest == 0.0 {
        return Ok(0.0);
    }
    let factor = unit_factor(largest);
    let [squares, cubes] = sums(pairs, |[a, b]| {
        let rise = (0.5 * a - 0.5 * b) * factor;
        [rise * rise, rise * rise * rise]
    });
    Ok(cubes / squares * (pairs[0].len() as f64 / squares).sqrt())
}
