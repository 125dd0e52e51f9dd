//! Quantiles by linear interpolation at position (n − 1)·p, counted from 0, as in NumPy.

use super::sort::{adjacent, adjacent_at_ranks};
use crate::runtime::Result;

/// The point a `share` of the way from `a` to `b`: exact at both ends, and safe from overflow.
#[inline(always)]
pub(crate) fn interpolate(a: f64, b: f64, share: f64) -> f64 {
    let gap = b - a;
    if !gap.is_finite() {
        return a * (1.0 - share) + b * share;
    }
    // Start from the nearer end. A branch on that could not be predicted.
    let (end, passed) = [(a, 0.0), (b, 1.0)][usize::from(share >= 0.5)];
    end + gap * (share - passed)
}

/// The rank at or below a quantile of `count` values, and the share of the way to the next rank.
#[inline(always)]
pub(crate) fn position(count: usize, probability: f64) -> (usize, f64) {
    let position = (count - 1) as f64 * probability;
    let rank = position as usize;
    (rank, position - rank as f64)
}

/// A quantile of sorted values.
#[inline]
pub(crate) fn of_sorted(sorted: &[f64], probability: f64) -> f64 {
    let (rank, share) = position(sorted.len(), probability);
    if share == 0.0 { sorted[rank] } else { interpolate(sorted[rank], sorted[rank + 1], share) }
}

/// A quantile in O(n). It reorders the values.
pub(crate) fn by_selection(values: &mut [f64], probability: f64) -> f64 {
    let (rank, share) = position(values.len(), probability);
    between(adjacent(values, rank), share)
}

/// A quantile in O(n), shared among threads. A long sample is not copied.
pub(crate) fn of_unsorted(values: &[f64], probability: f64) -> Result<f64> {
    let (rank, share) = position(values.len(), probability);
    Ok(between(adjacent_at_ranks(values, [rank])?[0], share))
}

fn between([below, above]: [f64; 2], share: f64) -> f64 {
    if share == 0.0 { below } else { interpolate(below, above, share) }
}
