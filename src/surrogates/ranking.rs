//! Puts continuous values in order, again and again: the inner loop of the amplitude-adjusted surrogates.
//!
//! Such values spread evenly enough for a radix sort on their place in the range to tell nearly all apart. Once an
//! iteration settles, the last order is nearly right, and repairing it is cheaper still.

use crate::numeric::simd::vectorized;
use crate::numeric::sum::min_max;
use crate::runtime::{Result, memory};

/// The most bits in a digit, whose counts then stay in the first cache.
const DIGIT_BITS: u32 = 12;
/// Keys have this many bits more than it takes to number the values.
const SPARE_BITS: u32 = 6;
/// A repair is tried if at most one value in so many is below the one before it.
const DESCENT_SHARE: usize = 4;
/// It is given up after this many moves for each value.
const MOST_MOVES: usize = 4;
/// The items that are checked for order together.
const GROUP: usize = 16;

/// One thread's buffers for series of one length.
pub(super) struct Ranker {
    /// A key above a row number.
    items: Vec<u64>,
    spare: Vec<u64>,
    counts: Vec<[u32; 1 << DIGIT_BITS]>,
    bits: u32,
}

impl Ranker {
    pub(super) fn new(length: usize) -> Result<Self> {
        let wanted = (length.next_power_of_two().ilog2() + SPARE_BITS).min(30);
        let digits = wanted.div_ceil(DIGIT_BITS).max(2);
        let (items, spare) = (memory::zeros(length)?, memory::zeros(length)?);
        Ok(Self { items, spare, counts: vec![[0; _]; digits as usize], bits: wanted.div_ceil(digits) })
    }

    /// The rows of the values last ranked, in ascending order. Equal values keep the order of their rows.
    pub(super) fn rows(&self) -> impl Iterator<Item = usize> {
        self.items.iter().map(|&item| row(item))
    }

    /// Writes `sorted` to `out` in the rank order of the values last ranked.
    pub(super) fn remap(&self, sorted: &[f64], out: &mut [f64]) {
        self.rows().zip(sorted).for_each(|(row, &value)| out[row] = value);
    }

    pub(super) fn rank(&mut self, values: &[f64]) {
        self.write_keys(values);
        self.sort(values);
    }

    /// The same, for values that may be close to those last ranked.
    pub(super) fn rank_again(&mut self, values: &[f64]) {
        self.write_keys(values);
        let (fresh, mut previous, mut descents) = (self.spare.as_slice(), 0, 0);
        let sample = self.items.len().min(256);
        // The middle is densest, and so the last part to settle.
        for &item in &self.items[(self.items.len() - sample) / 2..][..sample] {
            descents += usize::from(fresh[row(item)] < std::mem::replace(&mut previous, fresh[row(item)]));
        }
        if descents <= sample / DESCENT_SHARE && self.repair() {
            self.settle_runs(values, 32)
        } else {
            self.sort(values)
        }
    }

    /// Leaves each row's item in `spare`. A key is 32 bits of the value's place in the range.
    fn write_keys(&mut self, values: &[f64]) {
        // Adding this leaves a whole number in the low bits.
        const ROUNDER: f64 = (1_u64 << 52) as f64;
        let (low, high) = min_max(values);
        let scale = if high - low > 1e-200 { f64::from(u32::MAX) / (high - low) } else { 0.0 };
        let items = &mut self.spare[..values.len()];
        vectorized(
            #[inline(always)]
            || {
                for (row, (item, value)) in items.iter_mut().zip(values).enumerate() {
                    *item = ((value - low) * scale + ROUNDER).to_bits() << 32 | row as u64;
                }
            },
        );
    }

    /// Sorts by insertion, from the last order. Fails if that takes too many moves.
    fn repair(&mut self) -> bool {
        let (items, fresh, mut moves) = (self.items.as_mut_slice(), self.spare.as_slice(), 0);
        let mut largest = 0;
        for next in 0..items.len() {
            let item = fresh[row(items[next])];
            // One step back costs no branch, and most values need no more.
            items[next] = largest.max(item);
            let (lower, mut place) = (largest.min(item), next.saturating_sub(1));
            largest = items[next];
            while place > 0 && items[place - 1] > lower {
                items[place] = items[place - 1];
                (place, moves) = (place - 1, moves + 1);
            }
            items[place] = if next == 0 { item } else { lower };
            if moves > MOST_MOVES * items.len() {
                return false;
            }
        }
        true
    }

    /// Sorts the items in `spare` by the leading bits of their keys, and then the few that those leave tied.
    fn sort(&mut self, values: &[f64]) {
        let (bits, mask) = (self.bits, ((1 << self.bits) - 1) & ((1 << DIGIT_BITS) - 1));
        let unsorted_bits = 64 - bits * self.counts.len() as u32;
        std::mem::swap(&mut self.items, &mut self.spare);
        for (counts, shift) in self.counts.iter_mut().zip((unsorted_bits..).step_by(bits as usize)) {
            let (digit, sorted) = (|item: u64| (item >> shift) as usize & mask, self.spare.as_mut_slice());
            counts[..=mask].fill(0);
            self.items.iter().for_each(|&item| counts[digit(item)] += 1);
            counts[..=mask].iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
            for &item in &self.items {
                let place = counts[digit(item)];
                counts[digit(item)] = place + 1;
                sorted[place as usize] = item;
            }
            std::mem::swap(&mut self.items, &mut self.spare);
        }
        self.settle_runs(values, unsorted_bits);
    }

    /// Sorts by value each run of items that differ only in so many low bits.
    fn settle_runs(&mut self, values: &[f64], low_bits: u32) {
        let (mut rest, limit) = (self.items.as_mut_slice(), 1_i64 << low_bits >> 1);
        let alike = |a: u64, b: u64| (((a ^ b) >> 1) as i64) < limit;
        vectorized(
            #[inline(always)]
            || {
                loop {
                    while let Some(group) = rest.first_chunk::<{ GROUP + 1 }>()
                        && !(0..GROUP).fold(false, |any, at| any | alike(group[at], group[at + 1]))
                    {
                        rest = &mut std::mem::take(&mut rest)[GROUP..];
                    }
                    let Some(start) = rest.windows(2).position(|pair| alike(pair[0], pair[1])) else { return };
                    let length = rest[start..].iter().take_while(|&&item| alike(item, rest[start])).count();
                    let run;
                    (run, rest) = std::mem::take(&mut rest)[start..].split_at_mut(length);
                    run.sort_unstable_by(|&a, &b| values[row(a)].total_cmp(&values[row(b)]).then(a.cmp(&b)));
                }
            },
        );
    }
}

fn row(item: u64) -> usize {
    item as u32 as usize
}
