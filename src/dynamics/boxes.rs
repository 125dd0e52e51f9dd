//! Cutting a state space into boxes.

use super::series::{Lags, Series};
use crate::numeric::elementary::ln;
use crate::numeric::simd::greater;
use crate::numeric::sort::sort_keys;
use crate::numeric::sum::sums;
use crate::runtime::{Result, check, ensure, memory, pass, progress};

/// The box of each value among `bins` of equal width.
pub(super) fn equal_boxes(series: &Series, bins: usize) -> Result<Vec<u32>> {
    let &Series { low, high, margin, .. } = series;
    let (range, last) = (high - low, bins as u32 - 1);
    let label = move |value: f64| ((bins as f64 * (value - low + margin) / range) as u32).min(last);
    pass::map(&series.values, label)
}

/// The number of bins that was given, else the largest b ≥ 2 with b^`power` ≤ `states`.
pub(super) fn settle_bins(given: Option<usize>, power: usize, states: usize) -> Result<usize> {
    let fits = |bins: &usize| bins.checked_pow(power.min(64) as u32).is_some_and(|cells| cells <= states);
    let near = (states as f64).powf(1.0 / power as f64) as usize;
    let bins = given.unwrap_or_else(|| (2..=near + 1).rev().find(fits).unwrap_or(2));
    ensure!((2..=check::MAX_ROWS).contains(&bins), "bins must lie between 2 and {}, not {bins}", check::MAX_ROWS);
    Ok(bins)
}

/// The box of each of the first `states` states, given those of the values, and a bound on these numbers.
///
/// The bound is of the order of `states`, so a table with an entry for each box is cheap.
pub(super) fn state_boxes(labels: &[u32], bins: usize, lags: Lags, states: usize) -> Result<(Vec<u32>, usize)> {
    let dense_limit = (4 * states).clamp(1024, check::MAX_ROWS);
    let (mut boxes, mut bound) = (memory::zeros::<u32>(states)?, 1_usize);
    for axis in 0..lags.dimension {
        progress::checkpoint()?;
        let labels = &labels[axis * lags.delay..][..states];
        if bound.saturating_mul(bins) <= dense_limit {
            boxes.iter_mut().zip(labels).for_each(|(number, label)| *number = *number * bins as u32 + label);
            bound *= bins;
        } else {
            bound = number_occupied(&mut boxes, labels)?;
        }
    }
    Ok((boxes, bound))
}

/// Splits each box by the labels, numbers the parts that hold a state, and returns how many do.
fn number_occupied(boxes: &mut [u32], labels: &[u32]) -> Result<usize> {
    let mut keys = memory::collect(boxes.iter().zip(0..u32::MAX).map(|(&number, state)| pack(number, state)))?;
    sort_keys(&mut keys);
    let mut occupied = 0;
    for members in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
        members.iter_mut().for_each(|key| *key = pack(labels[*key as u32 as usize], *key as u32));
        sort_keys(members);
        for part in members.chunk_by(|a, b| a >> 32 == b >> 32) {
            part.iter().for_each(|&key| boxes[key as u32 as usize] = occupied);
            occupied += 1;
        }
    }
    Ok(occupied as usize)
}

fn pack(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// How often each label below `bound` occurs.
pub(super) fn tally(labels: &[u32], bound: usize) -> Result<Vec<f64>> {
    let mut counts = memory::zeros::<u32>(bound)?;
    labels.iter().for_each(|&label| counts[label as usize] += 1);
    memory::collect(counts.into_iter().map(f64::from))
}

/// The Shannon entropy of whole counts, in nats.
pub(super) fn entropy_of_counts(counts: &[f64]) -> f64 {
    let [total, weighted] = sums(
        [counts],
        #[inline(always)]
        |[count]| [count, count * ln(greater(count, 1.0))],
    );
    total.ln() - weighted / total
}
