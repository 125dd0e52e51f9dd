//! Puts continuous values in order, again and again: the inner loop of the amplitude-adjusted surrogates.
//!
//! Such values spread evenly enough for a radix sort on their place in the range to tell nearly all apart.

use crate::numeric::simd::vectorized;
use crate::numeric::sum::min_max;
use crate::runtime::{Result, memory};

/// The most bits in a digit, whose counts then stay in the first cache.
const DIGIT_BITS: u32 = 12;
/// Keys have this many bits more than it takes to number the values.
const SPARE_BITS: u32 = 7;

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

    /// The rows of the values in ascending order.
    pub(super) fn order(&mut self, values: &[f64]) -> impl Iterator<Item = usize> + use<'_> {
        self.write_keys(values);
        let (bits, mask) = (self.bits, ((1 << self.bits) - 1) & ((1 << DIGIT_BITS) - 1));
        for (counts, shift) in self.counts.iter_mut().zip((32..).step_by(bits as usize)) {
            let (digit, sorted) = (|item: u64| (item >> shift) as usize & mask, self.spare.as_mut_slice());
            counts[..=mask].fill(0);
            self.items.iter().for_each(|&item| counts[digit(item)] += 1);
            counts[..=mask].iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
            for &item in &self.items {
                let place = &mut counts[digit(item)];
                sorted[*place as usize] = item;
                *place += 1;
            }
            std::mem::swap(&mut self.items, &mut self.spare);
        }
        self.settle_equal_keys(values);
        self.items.iter().map(|&item| item as u32 as usize)
    }

    fn write_keys(&mut self, values: &[f64]) {
        // Adding this leaves a whole number in the low bits.
        const ROUNDER: f64 = (1_u64 << 52) as f64;
        let (low, high) = min_max(values);
        let top = ((1_u64 << (self.bits * self.counts.len() as u32)) - 1) as f64;
        let scale = if high - low > 1e-200 { top / (high - low) } else { 0.0 };
        vectorized(
            #[inline(always)]
            || {
                for ((item, value), row) in self.items.iter_mut().zip(values).zip(0..u64::MAX) {
                    *item = ((value - low) * scale + ROUNDER).to_bits() << 32 | row;
                }
            },
        );
    }

    fn settle_equal_keys(&mut self, values: &[f64]) {
        let mut rest = self.items.as_mut_slice();
        while let Some(start) = rest.windows(2).position(|pair| (pair[0] ^ pair[1]) >> 32 == 0) {
            let length = rest[start..].iter().take_while(|&&item| (item ^ rest[start]) >> 32 == 0).count();
            let run;
            (run, rest) = rest[start..].split_at_mut(length);
            run.sort_unstable_by(|&a, &b| {
                values[a as u32 as usize].total_cmp(&values[b as u32 as usize]).then(a.cmp(&b))
            });
        }
    }

    /// Writes `sorted` to `out` in the rank order of `values`.
    pub(super) fn remap(&mut self, values: &[f64], sorted: &[f64], out: &mut [f64]) {
        self.order(values).zip(sorted).for_each(|(row, &value)| out[row] = value);
    }
}
