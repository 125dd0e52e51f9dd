//! The histogram behind gravity and the mode. Only occupied bins exist, so its size never depends on the range.

use crate::numeric::scale::power_of_two;
use crate::numeric::simd::{lesser, vectorized};
use crate::numeric::sort::{adjacent_at_ranks, select, sort};
use crate::numeric::sum::{added, min_max};
use crate::runtime::{Result, parallel, pool};

/// An occupied bin. Its number is a float because a far outlier can put it past any integer type.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Bin {
    pub(super) number: f64,
    pub(super) count: usize,
}

/// The quartiles of at least four values, not all equal, and the bins that follow from them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Binning {
    pub(super) quartiles: [f64; 3],
    pub(super) low: f64,
    pub(super) high: f64,
    width: f64,
    /// Higher bin numbers are replaced by this one.
    cap: f64,
}

impl Binning {
    pub(super) fn of_sorted(sorted: &[f64]) -> Self {
        let n = sorted.len();
        Self::new(n, sorted[0], sorted[n - 1], |rank| sorted[rank])
    }

    /// Finds the quartiles by selection, which reorders the values.
    pub(super) fn by_selection(values: &mut [f64], (low, high): (f64, f64)) -> Self {
        let mut settled = 0;
        Self::new(values.len(), low, high, |rank| {
            let rest = &mut values[settled..];
            if rank == settled {
                return min_max(rest).0;
            }
            let value = select(rest, rank - settled);
            settled = rank + 1;
            value
        })
    }

    /// Finds the quartiles of a long sample without copying it.
    pub(super) fn by_bracketing(values: &[f64], (low, high): (f64, f64)) -> Result<Self> {
        let (n, ranks) = (values.len(), [1, 2, 3].map(|quarters| quarters * values.len() / 4 - 1));
        let adjacent = adjacent_at_ranks(values, ranks)?;
        Ok(Self::new(n, low, high, |rank| {
            let quartile = ranks.partition_point(|&first| first <= rank) - 1;
            adjacent[quartile][rank - ranks[quartile]]
        }))
    }

    /// `at` gives the value of a rank, and is asked in ascending order.
    fn new(n: usize, low: f64, high: f64, mut at: impl FnMut(usize) -> f64) -> Self {
        let quartiles = [1, 2, 3].map(|quarters| {
            let (rank, rest) = (quarters * n / 4, quarters * n % 4);
            let below = at(rank - 1);
            match (n % 2, quarters) {
                (0, _) => below,
                (_, 2) => (below + at(rank)) / 2.0,
                _ => below + rest as f64 / 4.0 * (at(rank) - below),
            }
        });
        let width = (quartiles[2] - quartiles[0]) * (1.0 / (n as f64).sqrt());
        let width = if width > 0.0 { width } else { (high - low) / 128.0 };
        // Keeps bin numbers, and their sums, finite whatever the range.
        let width = width.max((high - low) * power_of_two(-900)).max(f64::from_bits(1));
        Self { quartiles, low, high, width, cap: f64::INFINITY }
    }

    /// The same bins, but at most `count` of them.
    pub(super) fn capped(self, count: usize) -> Self {
        Self { cap: (count - 1) as f64, ..self }
    }

    /// Rounded data fall on bin edges, so this must stay a true division.
    #[inline(always)]
    fn position(&self, value: f64) -> f64 {
        (value - self.low) / self.width
    }

    #[inline(always)]
    fn number(&self, value: f64) -> f64 {
        lesser(self.position(value).floor(), self.cap)
    }

    /// The number of the last bin, which may be empty.
    pub(super) fn last(&self) -> f64 {
        (self.position(self.high) + 1e-12).floor()
    }

    /// The count-weighted mean of the left edges of some bins.
    #[inline(always)]
    pub(super) fn centre(&self, bins: impl IntoIterator<Item = Bin>) -> f64 {
        let (moment, count) = bins
            .into_iter()
            .fold((0.0, 0), |(moment, count), bin| (moment + bin.number * bin.count as f64, count + bin.count));
        self.centre_of(moment, count)
    }

    /// The same, from Σ number·count and Σ count.
    #[inline(always)]
    pub(super) fn centre_of(&self, moment: f64, count: usize) -> f64 {
        self.low + self.width * moment / count as f64
    }

    /// Visits the occupied bins of sorted values in order. A full bin costs the logarithm of its count.
    #[inline(always)]
    pub(super) fn walk_sorted(&self, mut sorted: &[f64], mut visit: impl FnMut(Bin)) {
        // The bins of a short sample hold a few values each, so one vector pass beats a search for each end.
        if (1..=1024).contains(&sorted.len()) {
            let (mut bin, mut numbers) = (Bin { number: self.number(sorted[0]), count: 0 }, [0.0; 64]);
            for chunk in sorted.chunks(numbers.len()) {
                numbers.iter_mut().zip(chunk).for_each(|(number, &value)| *number = self.number(value));
                for &number in &numbers[..chunk.len()] {
                    if number != bin.number {
                        visit(std::mem::replace(&mut bin, Bin { number, count: 0 }));
                    }
                    bin.count += 1;
                }
            }
            return visit(bin);
        }
        while let Some(&first) = sorted.first() {
            let number = self.number(first);
            let inside = |&value: &f64| self.number(value) == number;
            let mut reach = 1;
            while sorted.get(reach).is_some_and(inside) {
                reach *= 2;
            }
            let known = reach / 2 + 1;
            let count = known + sorted[known..reach.min(sorted.len())].partition_point(inside);
            visit(Bin { number, count });
            sorted = &sorted[count..];
        }
    }

    /// The occupied bins of values in any order, ascending. Those near the quartiles are counted in a table,
    /// and the few values beyond it are sorted.
    pub(super) fn count(&self, values: &[f64]) -> Vec<Bin> {
        let table = self.table(values.len());
        self.bins(table.0, self.tally(table, values))
    }

    /// The same, shared among threads.
    pub(super) fn count_in_parallel(&self, values: &[f64]) -> Result<Vec<Bin>> {
        let table = self.table(values.len());
        let share = values.len().div_ceil(pool::threads()).max(8 * table.1);
        let tallies = parallel::map_blocks(values.len(), share, share, |rows| Ok(self.tally(table, &values[rows])))?;
        let total = tallies.into_iter().reduce(|(counts, mut beyond), more| {
            beyond.extend(more.1);
            (added(counts, more.0), beyond)
        });
        Ok(self.bins(table.0, total.unwrap_or_default()))
    }

    /// The number of the table's first bin, and its size.
    fn table(&self, n: usize) -> (f64, usize) {
        let reach = 32.0 * (n as f64).sqrt().ceil();
        let first = (self.number(self.quartiles[1]) - reach).max(0.0);
        (first, (self.number(self.high) - first + 1.0).min(2.0 * reach) as usize)
    }

    /// The counts of the table's bins, and the values beyond it.
    fn tally(&self, (first, size): (f64, usize), values: &[f64]) -> (Vec<usize>, Vec<f64>) {
        const CHUNK: usize = 256;
        let mut counts = vec![0; size];
        let mut beyond = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                let mut slots = [0; CHUNK];
                for chunk in values.chunks(CHUNK) {
                    for (slot, &value) in slots.iter_mut().zip(chunk) {
                        // The low bits of 2⁵² + k are k, and any other offset gives a slot past the table.
                        *slot = (self.number(value) - first + power_of_two(52))
                            .to_bits()
                            .wrapping_sub(power_of_two(52).to_bits());
                    }
                    for (&slot, &value) in slots.iter().zip(chunk) {
                        match usize::try_from(slot).ok().and_then(|slot| counts.get_mut(slot)) {
                            Some(count) => *count += 1,
                            None => beyond.push(value),
                        }
                    }
                }
            },
        );
        (counts, beyond)
    }

    fn bins(&self, first: f64, (counts, mut beyond): (Vec<usize>, Vec<f64>)) -> Vec<Bin> {
        sort(&mut beyond);
        let (below, above) = beyond.split_at(beyond.partition_point(|&value| self.number(value) < first));
        let mut bins = Vec::new();
        self.walk_sorted(below, |bin| bins.push(bin));
        let table = counts.into_iter().enumerate().map(|(slot, count)| Bin { number: first + slot as f64, count });
        bins.extend(table.filter(|bin| bin.count > 0));
        self.walk_sorted(above, |bin| bins.push(bin));
        bins
    }
}

/// Follows the bins in ascending order, and keeps the fullest with its neighbours.
#[derive(Default)]
pub(super) struct Fullest {
    /// The bin before the fullest, the fullest, and the bin after. A neighbour may be empty.
    around: [Bin; 3],
    tied: bool,
    previous: Bin,
    moment: f64,
    count: usize,
}

impl Fullest {
    #[inline(always)]
    pub(super) fn add(&mut self, bin: Bin) {
        let fullest = self.around[1];
        if bin.count > fullest.count {
            let before = if bin.number - self.previous.number == 1.0 { self.previous } else { Bin::default() };
            (self.around, self.tied) = ([before, bin, Bin::default()], false);
        } else {
            self.tied |= bin.count == fullest.count;
            if bin.number - fullest.number == 1.0 {
                self.around[2] = bin;
            }
        }
        self.previous = bin;
        self.moment += bin.number * bin.count as f64;
        self.count += bin.count;
    }

    /// The centre of the fullest bin and its neighbours, unless several are equally full.
    #[inline(always)]
    pub(super) fn sole_centre(&self, binning: &Binning) -> Option<f64> {
        (!self.tied).then(|| binning.centre(self.around))
    }

    /// The centre of all bins.
    #[inline(always)]
    pub(super) fn overall_centre(&self, binning: &Binning) -> f64 {
        binning.centre_of(self.moment, self.count)
    }

    /// The count of the fullest bin.
    pub(super) fn count(&self) -> usize {
        self.around[1].count
    }
}
