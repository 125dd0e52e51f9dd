//! Counts the states that lie within one Chebyshev radius of each other, in m and in m + 1 dimensions at once.
//!
//! The values within the radius of any value are a range of ranks, so each test compares whole numbers. States are
//! cut into strips along their second coordinate and ordered by their first, so only a band of a few strips is read.

use std::ops::Range;

use super::series::Lags;
use crate::numeric::elementary::ln;
use crate::numeric::simd::{greater, vectorized};
use crate::numeric::sort::argsort;
use crate::numeric::sum::{sums, totals};
use crate::runtime::{Result, ensure, memory, parallel, pass};

const LANES: usize = 16;
/// The queries in one piece of parallel work.
const BLOCK: usize = 256;
/// The rank of padding, and of a coordinate past the end of the series. No range holds it.
const ABSENT: u32 = u32::MAX;

/// The most coordinates that may be compared: a few hours on one core.
const MOST_TESTS: f64 = 4e14;

type Chunk = [u32; LANES];

/// A range of ranks, shifted so that one signed comparison tests both of its ends.
#[derive(Clone, Copy)]
struct Test {
    base: i32,
    limit: i32,
}

impl Test {
    fn new([low, end]: [u32; 2]) -> Self {
        Self { base: (low as i32).wrapping_add(i32::MIN), limit: ((end - low) as i32).wrapping_add(i32::MIN) }
    }

    /// All ones where the rank is in the range, else 0.
    #[inline(always)]
    fn mask(self, rank: u32) -> i32 {
        -i32::from((rank as i32).wrapping_sub(self.base) < self.limit)
    }
}

/// The states of a series, arranged for counting.
pub(super) struct Matches<'a> {
    x: &'a [f64],
    reach: f64,
    lags: Lags,
    states: usize,
    /// For each value, the ranks within reach of it.
    ranges: Vec<[u32; 2]>,
    /// The coordinate that the strips cut, and the ranks in each.
    strip_axis: usize,
    strip_size: usize,
    /// Each strip's first chunk.
    starts: Vec<usize>,
    /// The state in each place.
    times: Vec<u32>,
    /// For each of the m + 1 coordinates, the rank in each place.
    ranks: Vec<Vec<Chunk>>,
}

impl<'a> Matches<'a> {
    /// Refuses a count that would take hours, or more memory than there is.
    pub(super) fn check_size(x: &[f64], reach: f64, lags: Lags, states: usize) -> Result<()> {
        const PROBES: usize = 64;
        memory::ensure_available::<u32>(&[lags.dimension + 1, states])?;
        // A pair within the Theiler window is taken off again, by slower code.
        let is_small =
            |near: f64| states as f64 * (near + 8.0 * lags.theiler as f64) * lags.dimension as f64 <= MOST_TESTS;
        if is_small(states as f64) {
            return Ok(());
        }
        // The pairs that are read are those that match on the first two coordinates.
        let axes = [&x[..states], &x[lags.span().min(lags.delay)..][..states]];
        let near = |state: usize| {
            let [first, second] = axes.map(|axis| axis[state]);
            sums(axes, |[a, b]| [if greater((a - first).abs(), (b - second).abs()) <= reach { 1.0 } else { 0.0 }])
        };
        let [total] = totals((0..PROBES).map(|probe| near(probe * states / PROBES)));
        ensure!(
            is_small(total / PROBES as f64),
            "so many states of x match that counting them would pass the limit of {MOST_TESTS:e} comparisons; \
             use fewer values, or a smaller tolerance, radius or theiler"
        );
        Ok(())
    }

    /// Arranges the first `states` states. Two values match if they differ by at most `reach`.
    pub(super) fn new(x: &'a [f64], reach: f64, lags: Lags, states: usize) -> Result<Self> {
        let (n, sorted) = (x.len(), argsort(x)?);
        let (mut rank_of, mut ranges) = (memory::zeros::<u32>(n)?, memory::zeros::<[u32; 2]>(n)?);
        let (mut low, mut end) = (0, 0);
        for (rank, (&value, &time)) in sorted.values.iter().zip(&sorted.order).enumerate() {
            low += sorted.values[low..].iter().take_while(|&&other| value - other > reach).count();
            end += sorted.values[end..].iter().take_while(|&&other| other - value <= reach).count();
            (rank_of[time as usize], ranges[time as usize]) = (rank as u32, [low as u32, end as u32]);
        }

        let (strip_axis, strip_size) = (usize::from(lags.dimension > 1), (8 * n.isqrt()).next_power_of_two());
        let strip_of = |state: usize| (rank_of[state + strip_axis * lags.delay] >> strip_size.ilog2()) as usize;
        let mut starts = vec![0_usize; n.div_ceil(strip_size) + 1];
        (0..states).for_each(|state| starts[strip_of(state) + 1] += 1);
        for strip in 1..starts.len() {
            starts[strip] = starts[strip - 1] + starts[strip].div_ceil(LANES);
        }
        let mut times = memory::collect(std::iter::repeat_n(ABSENT, starts[starts.len() - 1] * LANES))?;
        let mut next: Vec<usize> = starts.iter().map(|start| start * LANES).collect();
        for &state in sorted.order.iter().filter(|&&state| (state as usize) < states) {
            let place = &mut next[strip_of(state as usize)];
            times[*place] = state;
            *place += 1;
        }

        let ranks = parallel::map(lags.dimension + 1, n, |axis| {
            let later = rank_of.get(axis.saturating_mul(lags.delay)..).unwrap_or_default();
            let ranks = |chunk: &Chunk| chunk.map(|state| later.get(state as usize).copied().unwrap_or(ABSENT));
            memory::collect(times.as_chunks().0.iter().map(ranks))
        })?;
        Ok(Self { x, reach, lags, states, ranges, strip_axis, strip_size, starts, times, ranks })
    }

    /// The pairs outside the Theiler window that match on m coordinates, and on m + 1.
    ///
    /// The second count holds only if every state has that further coordinate.
    pub(super) fn pairs(&self) -> Result<[u64; 2]> {
        let add = |a: [u64; 2], b: [u64; 2]| [a[0] + b[0], a[1] + b[1]];
        let blocks = self.map_counts(true, |counts| counts.iter().map(|pair| pair.map(u64::from)).fold([0; 2], add))?;
        let all = blocks.into_iter().fold([0; 2], add);
        let cost = self.states * self.lags.dimension;
        let window =
            parallel::map(self.lags.theiler, cost, |gap| self.pairs_at(gap + 1))?.into_iter().fold([0; 2], add);
        Ok([all[0] - window[0], all[1] - window[1]])
    }

    /// The sum over states of ln(its matches, itself included), on m coordinates and, where it has them, on m + 1.
    pub(super) fn log_counts(&self) -> Result<[f64; 2]> {
        let blocks = self.map_counts(false, |counts| {
            [0, 1].map(|which| {
                let counts: Vec<f64> = counts.iter().map(|pair| f64::from(pair[which])).collect();
                sums(
                    [&counts],
                    #[inline(always)]
                    |[count]| [ln(greater(count, 1.0))],
                )[0]
            })
        })?;
        Ok(totals(blocks))
    }

    /// The matching pairs that are `gap` steps apart.
    fn pairs_at(&self, gap: usize) -> Result<[u64; 2]> {
        let close = memory::collect(self.x[gap..].iter().zip(self.x).map(|(a, b)| (a - b).abs() <= self.reach))?;
        let mut matching = pass::copy(&close[..self.states - gap])?;
        let mut counts = [0; 2];
        for axis in 1..=self.lags.dimension {
            if axis == self.lags.dimension {
                counts[0] = matching.iter().filter(|&&both| both).count() as u64;
            }
            let later = close.get(axis.saturating_mul(self.lags.delay)..).unwrap_or_default();
            matching.truncate(later.len());
            matching.iter_mut().zip(later).for_each(|(both, close)| *both &= close);
        }
        counts[1] = matching.iter().filter(|&&both| both).count() as u64;
        Ok(counts)
    }

    /// Summarises each block of states' two counts. With `once`, a pair counts for only one of its states.
    fn map_counts<T: Send>(&self, once: bool, summary: impl Fn(&[[u32; 2]]) -> T + Sync) -> Result<Vec<T>> {
        let strips = self.starts.windows(2).map(|strip| strip[0] * LANES..strip[1] * LANES);
        let blocks: Vec<Range<usize>> = strips
            .flat_map(|strip| strip.clone().step_by(BLOCK).map(move |at| at..strip.end.min(at + BLOCK)))
            .collect();
        parallel::map(blocks.len(), BLOCK * (40 + self.states / 500), |block| {
            let counts = vectorized(
                #[inline(always)]
                || self.count_block(blocks[block].clone(), once),
            )?;
            Ok(summary(&counts))
        })
    }

    #[inline(always)]
    fn count_block(&self, places: Range<usize>, once: bool) -> Result<Vec<[u32; 2]>> {
        let width = self.lags.dimension + 1;
        let (mut tests, mut bounds) = (memory::with_capacity(places.len() * width)?, Vec::with_capacity(BLOCK));
        for place in places.filter(|&place| self.times[place] != ABSENT) {
            let range = |axis: usize| {
                let time = (self.times[place] as usize).saturating_add(axis.saturating_mul(self.lags.delay));
                let [low, end] = self.ranges.get(time).copied().unwrap_or_default();
                let halved = once && axis == self.strip_axis;
                [if halved { self.ranks[axis].as_flattened()[place] + 1 } else { low }, end]
            };
            tests.extend((0..width).map(|axis| Test::new(range(axis))));
            bounds.push([range(0), range(self.strip_axis)]);
        }
        let (mut counts, mut inside) = (vec![[0; 2]; bounds.len()], Vec::new());
        let (low, end) = bounds.iter().fold((u32::MAX, 0), |(low, end), [_, b]| (b[0].min(low), b[1].max(end)));
        for strip in low as usize / self.strip_size..(end as usize).div_ceil(self.strip_size) {
            let (chunks, floor) = (self.starts[strip]..self.starts[strip + 1], strip * self.strip_size);
            let leading = &self.ranks[0][..chunks.end];
            // Queries come in the order of their first coordinate, so the band only moves forward.
            let mut from = chunks.start + leading[chunks].partition_point(|chunk| chunk[LANES - 1] < bounds[0][0][0]);
            let mut to = from;
            for (([band, across], tests), counts) in bounds.iter().zip(tests.chunks(width)).zip(&mut counts) {
                if across[1] as usize > floor && (across[0] as usize) < floor + self.strip_size {
                    from += leading[from..].iter().take_while(|chunk| chunk[LANES - 1] < band[0]).count();
                    to = to.max(from);
                    to += leading[to..].iter().take_while(|chunk| chunk[0] < band[1]).count();
                    let found = self.count_band(tests, from..to, &mut inside);
                    *counts = [counts[0] + found[0], counts[1] + found[1]];
                }
            }
        }
        Ok(counts)
    }

    /// The two counts of one query. `inside` is scratch.
    #[inline(always)]
    fn count_band(&self, tests: &[Test], band: Range<usize>, inside: &mut Vec<i32>) -> [u32; 2] {
        let masks = |axis: usize| {
            let test = tests[axis];
            self.ranks[axis][band.clone()].as_flattened().iter().map(move |&rank| test.mask(rank))
        };
        let (leading, last) = (masks(0).zip(masks(self.strip_axis)).map(|(a, b)| a & b), self.lags.dimension);
        if last <= 2 {
            return count_both(leading, masks(last));
        }
        inside.resize(inside.len().max(band.len() * LANES), 0);
        for (inside, mask) in inside.iter_mut().zip(leading) {
            *inside = mask;
        }
        for axis in 2..last {
            for (inside, mask) in inside.iter_mut().zip(masks(axis)) {
                *inside &= mask;
            }
        }
        count_both(inside.iter().copied(), masks(last))
    }
}

/// How many masks are set in the first sequence, and how many in both.
#[inline(always)]
fn count_both(first: impl Iterator<Item = i32>, second: impl Iterator<Item = i32>) -> [u32; 2] {
    let (mut short, mut long) = (0_i32, 0_i32);
    for (inside, further) in first.zip(second) {
        (short, long) = (short.wrapping_sub(inside), long.wrapping_sub(inside & further));
    }
    [short as u32, long as u32]
}
