//! A quantile of a stretch that slides along a series.
//!
//! The series is ranked once. The stretch is then a set of ranks, and a cursor in that set follows the quantile,
//! which moves by a place or two a step.

use std::ops::Range;

use crate::numeric::quantile::{interpolate, position};
use crate::numeric::sort::Sorted;
use crate::runtime::Result;

#[derive(Default)]
pub(super) struct SlidingQuantile {
    sorted: Sorted,
    ranks: Vec<u32>,
    members: Vec<u64>,
    stretch: Range<usize>,
    cursor: usize,
    /// The members below the cursor.
    below: usize,
}

impl SlidingQuantile {
    /// Begins on a new series, with an empty stretch at its start.
    pub(super) fn restart(&mut self, x: &[f64]) -> Result<()> {
        self.sorted.refill(x)?;
        self.ranks.resize(x.len(), 0);
        self.sorted.order.iter().zip(0..).for_each(|(&row, rank)| self.ranks[row as usize] = rank);
        self.members.clear();
        self.members.resize(x.len() / 64 + 1, 0);
        (self.stretch, self.cursor, self.below) = (0..0, 0, 0);
        Ok(())
    }

    /// The quantile of a stretch that is not empty, and neither starts nor ends before the last one.
    #[inline]
    pub(super) fn quantile(&mut self, stretch: Range<usize>, probability: f64) -> f64 {
        for row in self.stretch.end..stretch.end {
            self.below += self.toggle(row);
        }
        for row in self.stretch.start..stretch.start {
            self.below -= self.toggle(row);
        }
        let (wanted, share) = position(stretch.len(), probability);
        self.stretch = stretch;
        while self.below > wanted {
            (self.cursor, self.below) = (self.member_before(self.cursor), self.below - 1);
        }
        while self.below < wanted {
            (self.cursor, self.below) = (self.member_from(self.cursor) + 1, self.below + 1);
        }
        self.cursor = self.member_from(self.cursor);
        let value = self.sorted.values[self.cursor];
        if share == 0.0 {
            value
        } else {
            interpolate(value, self.sorted.values[self.member_from(self.cursor + 1)], share)
        }
    }

    /// Lets a row in or out, and returns 1 if it ranks below the cursor.
    #[inline(always)]
    fn toggle(&mut self, row: usize) -> usize {
        let rank = self.ranks[row] as usize;
        self.members[rank / 64] ^= 1 << (rank % 64);
        usize::from(rank < self.cursor)
    }

    #[inline(always)]
    fn member_from(&self, mut rank: usize) -> usize {
        loop {
            match self.members[rank / 64] >> (rank % 64) {
                0 => rank = (rank | 63) + 1,
                rest => return rank + rest.trailing_zeros() as usize,
            }
        }
    }

    #[inline(always)]
    fn member_before(&self, mut rank: usize) -> usize {
        loop {
            let last = rank - 1;
            match self.members[last / 64] << (63 - last % 64) {
                0 => rank = last & !63,
                rest => return last - rest.leading_zeros() as usize,
            }
        }
    }
}
