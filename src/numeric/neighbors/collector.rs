//! What a walk over the points hands to a query: rough distances, as whole numbers that vector code compares quickly.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::distance::{Distance, Metric};
use super::lanes::{LANES, Lanes};

/// The points whose keys are computed together.
pub(super) const BLOCK: usize = 32;

pub(super) type Keys = [[Key; LANES]; BLOCK / LANES];

/// The upper half of the bits of a rough sum of terms. Keys have the order of their sums, to 1 part in 2²⁰.
pub(super) type Key = i32;

/// The key of an infinite sum, which every point is within.
pub(super) const UNBOUNDED: Key = 0x7ff0_0000;
/// The key of a lane that holds nothing.
pub(super) const ABSENT: Key = Key::MAX;

#[inline(always)]
pub(super) fn key_of(sum: f64) -> Key {
    (sum.to_bits() >> 32) as Key
}

/// How far a rough distance may lie from the exact one, before the divisor.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slack {
    pub(super) absolute: f64,
    pub(super) relative: f64,
}

impl Slack {
    /// The greatest key of a point within this exact distance.
    #[inline(always)]
    pub(super) fn bound(self, distance: &Distance, within: f64) -> Key {
        self.widened(distance, within * distance.divisor)
    }

    /// The greatest key of a point at most `extra` farther than a point with this key.
    #[inline(always)]
    pub(super) fn bound_past(self, distance: &Distance, key: Key, extra: f64) -> Key {
        let sum = f64::from_bits(((key.min(UNBOUNDED - 1) + 1) as u64) << 32);
        let rough = if distance.metric == Metric::Euclidean { sum.sqrt() } else { sum };
        self.widened(distance, (rough + self.absolute) * (1.0 + self.relative) + extra * distance.divisor)
    }

    #[inline(always)]
    fn widened(self, distance: &Distance, exact: f64) -> Key {
        let rough = (exact + self.absolute) * (1.0 + self.relative);
        key_of(if distance.metric == Metric::Euclidean { rough * rough } else { rough })
    }
}

/// A kind of query. Points are known by their places in the order of the search.
pub(super) trait Collector {
    /// Points with a greater key are of no use. It never rises.
    fn bound(&self) -> Key;

    /// Whether every point with an index from the first of these to the last is of no use.
    fn excludes(&self, indices: [u32; 2]) -> bool;

    /// Takes the points at the places from `start` on. Lanes past the last hold [`ABSENT`].
    fn block(&mut self, lanes: impl Lanes, start: usize, keys: &Keys);

    /// Takes identical points, whose indices ascend.
    fn pile(&mut self, lanes: impl Lanes, places: Range<usize>, key: Key);
}

/// A key that `count` of these do not exceed, and few more than that unless they tie; or else `ceiling`.
/// Counting is so cheap in vector code that bisection beats selection.
#[inline(always)]
pub(super) fn threshold(lanes: impl Lanes, keys: &[[Key; LANES]], count: usize, ceiling: Key) -> Key {
    if count == 1 {
        let mut least = ceiling;
        for &(mut chunk) in keys {
            least = least.min(lanes.take_least(&mut chunk));
        }
        return least;
    }
    let (mut low, mut high, mut enough) = (0, ceiling, ceiling);
    if ceiling >= UNBOUNDED {
        // ABSENT wraps around to the least of all.
        high = keys.as_flattened().iter().fold(0, |greatest, key| key.wrapping_add(1).max(greatest));
    }
    // The answer is seldom many doublings below the greatest key, so gallop down from there.
    let mut stride: Key = 1 << 20;
    while low <= high {
        let (middle, mut within) = ((low + (high - low) / 2).max(high - stride), 0);
        for chunk in keys {
            within += lanes.within(chunk, middle).count_ones() as usize;
        }
        if within.wrapping_sub(count) <= 1 + count / 8 {
            return middle;
        }
        let few = within < count;
        low = select_unpredictable(few, middle + 1, low);
        high = select_unpredictable(few, high, middle - 1);
        enough = select_unpredictable(few, enough, middle);
        stride = stride.saturating_mul(2);
    }
    enough
}
