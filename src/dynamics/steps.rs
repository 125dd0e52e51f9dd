//! Statistics of a series' steps: how evenly it turns, and whether it rises as it falls.

use super::series::{Lags, Series, require};
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::{greater, lesser, vectorized};
use crate::numeric::sum::{reduce_long, sums, totals};
use crate::runtime::{Result, blank, check, ensure, parallel, progress};

/// The cosines that are computed together.
const BLOCK: usize = 1024;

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
        let steps = lags.count(series.len(), 5)? - 1;
        let mut parts = vec![[0.0]; (steps - 1).div_ceil(BLOCK)];
        // Each block is summed by the thread that has it in its cache, and the turns across blocks are added after.
        let mut cosines = blank::build_on_zeros(steps - 1, |blank| {
            let blocks = blank.chunks(BLOCK).zip(&mut parts).enumerate();
            parallel::for_each(blocks, BLOCK * (4 + lags.dimension) / 2, |(block, (blank, part))| {
                let out = blank.zeroed();
                write_cosines(&series.coordinates(lags, block * BLOCK, out.len() + 2), series.margin, out);
                *part = sum_of_turns(out);
                Ok(())
            })
        })?;
        let seams = (BLOCK..cosines.len()).step_by(BLOCK).map(|at| &cosines[at - 2..cosines.len().min(at + 2)]);
        let [mut total] = totals(parts.into_iter().chain(seams.map(sum_of_turns)));
        if total.is_nan() {
            bridge_rests(&series.coordinates(lags, 0, steps + 1), series.margin, &mut cosines)?;
            [total] = sum_of_turns(&cosines);
        }
        ensure!(cosines.len() >= 3, "x needs at least 4 steps that are not zero");
        Ok(total / (cosines.len() - 2) as f64)
    }
}

/// The sum of the changes over each three cosines in a row.
fn sum_of_turns(cosines: &[f64]) -> [f64; 1] {
    let Some(turns) = cosines.len().checked_sub(2) else { return [0.0] };
    let triples = [0, 1, 2].map(|offset| &cosines[offset..][..turns]);
    sums(triples, |[a, b, c]| [((c - b) * (c - b) + (b - a) * (b - a)).sqrt()])
}

/// Writes the cosine between each step and the next, or NaN if either is zero. `out` starts as zeros.
fn write_cosines(states: &[&[f64]], margin: f64, out: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || {
            let (mut rises, mut squares) = ([0.0; BLOCK + 1], [0.0; BLOCK + 1]);
            for axis in states {
                for ((rise, square), (value, next)) in
                    rises.iter_mut().zip(&mut squares).zip(axis.iter().zip(&axis[1..]))
                {
                    *rise = next - value;
                    *square += *rise * *rise;
                }
                for (product, (rise, next)) in out.iter_mut().zip(rises.iter().zip(&rises[1..])) {
                    *product += rise * next;
                }
            }
            for (product, (&square, &next)) in out.iter_mut().zip(squares.iter().zip(&squares[1..])) {
                let cosine = *product / (square * next).sqrt();
                *product = if lesser(square, next) > margin * margin { cosine } else { f64::NAN };
            }
        },
    );
}

/// Drops the cosines of zero steps, and puts that between the steps on either side in their place.
fn bridge_rests(states: &[&[f64]], margin: f64, cosines: &mut Vec<f64>) -> Result<()> {
    let product = |a: usize, b: usize| states.iter().map(|x| (x[a + 1] - x[a]) * (x[b + 1] - x[b])).sum::<f64>();
    let (mut kept, mut previous) = (0, None);
    for step in 0..=cosines.len() {
        let known = step.checked_sub(1).map(|before| cosines[before]).filter(|cosine| !cosine.is_nan());
        if (known.is_some() || product(step, step) > margin * margin)
            && let Some(last) = previous.replace(step)
        {
            let across = || product(last, step) / (product(last, last) * product(step, step)).sqrt();
            cosines[kept] = known.unwrap_or_else(across);
            kept += 1;
        }
        if step.is_multiple_of(BLOCK) {
            progress::checkpoint()?;
        }
    }
    cosines.truncate(kept);
    Ok(())
}

/// mean(d³)/mean(d²)^{3/2} of the differences d_t = x_{t+delay} − x_t, or 0 if all are 0. The cost is O(n).
///
/// Its expectation is 0 for any process that looks the same backwards, as a transformed Gaussian one does.
pub fn time_asymmetry(x: &[f64], delay: usize) -> Result<f64> {
    check::at_least("delay", delay, 1)?;
    require(x.len(), delay.saturating_add(1))?;
    let pairs = [&x[delay..], &x[..x.len() - delay]];
    let powers = |rise: f64| [rise * rise, rise * rise * rise];
    let asymmetry = |[squares, cubes]: [f64; 2]| cubes / squares * (pairs[0].len() as f64 / squares).sqrt();
    // Sums that are well in range need no scaling, and show that every value in a pair is finite.
    let plain = sums(pairs, |[a, b]| powers(a - b));
    if (1e-100..1e100).contains(&plain[0]) && 2 * delay <= x.len() {
        return Ok(asymmetry(plain));
    }
    check::finite("x", x)?;
    // Halves, since a difference of finite values can overflow.
    let [largest] = reduce_long(pairs, [0.0], |[a, b]| [(0.5 * a - 0.5 * b).abs()], |_, a, b| greater(a, b));
    let factor = unit_factor(largest);
    Ok(if largest == 0.0 { 0.0 } else { asymmetry(sums(pairs, |[a, b]| powers((0.5 * a - 0.5 * b) * factor))) })
}
