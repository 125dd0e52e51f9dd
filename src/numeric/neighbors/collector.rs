//! What a walk over the points hands to a query: rough distances, as whole numbers that vector code compares quickly.

use std::ops::Range;

use super::distance::{Distance, Metric};

/// The points whose keys are computed together.
pub(super) const BLOCK: usize = 32;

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

/// The same for a sum in single precision, without widening it.
#[inline(always)]
pub(super) fn key_of_single(sum: f32) -> Key {
    (sum.to_bits() >> 3) as Key + ((1023 - 127) << 20)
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

    /// Takes the points at the places from `start` on. Lanes past the last hold [`ABSENT`].
    fn block(&mut self, start: usize, keys: &[Key; BLOCK]);

    /// Takes identical points, whose indices ascend.
    fn pile(&mut self, places: Range<usize>, key: Key);
}

/// The lanes whose keys are within a bound.
#[inline(always)]
pub(super) fn lanes_within(keys: &[Key; BLOCK], bound: Key) -> impl Iterator<Item = usize> + use<> {
    let mut mask = 0_u32;
    for (lane, &key) in keys.iter().enumerate() {
        mask |= u32::from(key <= bound) << lane;
    }
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % BLOCK)?;
            mask &= mask - 1;
            Some(lane)
        },
    )
}

/// A key that `count` of these do not exceed, and few more than that unless they tie; [`UNBOUNDED`] if there are not
/// so many. Counting is so cheap in vector code that bisection beats selection.
#[inline(always)]
pub(super) fn threshold(keys: &[[Key; 8]], count: usize) -> Key {
    let (mut least, mut greatest) = ([ABSENT; 8], [0; 8]);
    for chunk in keys {
        for lane in 0..8 {
            least[lane] = least[lane].min(chunk[lane]);
            // ABSENT wraps around to the least of all.
            greatest[lane] = greatest[lane].max(chunk[lane].wrapping_add(1));
        }
    }
    let mut low = least.into_iter().fold(ABSENT, Key::min);
    if count == 1 {
        return low.min(UNBOUNDED);
    }
    let (mut enough, mut high) = (UNBOUNDED, greatest.into_iter().fold(0, Key::max));
    // The least key is often that of a distance of 0, far below the rest, so gallop down from the top.
    let mut stride: Key = 1 << 20;
    while low <= high {
        let middle = (low + (high - low) / 2).max(high - stride);
        let mut counts = [0_u32; 8];
        for chunk in keys {
            for lane in 0..8 {
                counts[lane] += u32::from(chunk[lane] <= middle);
            }
        }
        let within = counts.into_iter().sum::<u32>() as usize;
        if within.wrapping_sub(count) <= 1 + count / 8 {
            return middle;
        }
        (low, high, enough) =
            std::hint::select_unpredictable(within < count, (middle + 1, high, enough), (low, middle - 1, middle));
        stride = stride.saturating_mul(2);
    }
    enough
}
