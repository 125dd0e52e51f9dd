//! Resamples and random deals of sorted groups. None needs a further sort.

use rand::{Rng, RngExt};
use rand_distr::{Beta, Binomial};

use super::Center;
use super::certainty::{Group, Scorer};
use crate::comparison::samples::SortedSamples;
use crate::numeric::random::{Stream, Streams, shuffle};
use crate::numeric::sort::sort_in_parallel;
use crate::runtime::{Result, memory, parallel, pass};

/// Draws are made within blocks of this many values, which stay in the nearest cache.
const BLOCK: usize = 1 << 12;
/// One random word holds this many positions in a block.
const PER_WORD: usize = 5;

/// Shares n draws out among the blocks of n values, and passes on each block's start, length and draws.
fn each_block(stream: &mut Stream, n: usize, mut visit: impl FnMut(&mut Stream, usize, usize, usize)) {
    let mut left = n;
    for start in (0..n).step_by(BLOCK) {
        let length = BLOCK.min(n - start);
        let share = Binomial::new(left as u64, length as f64 / (n - start) as f64).expect("a share is a probability");
        let draws = stream.sample(share) as usize;
        visit(stream, start, length, draws);
        left -= draws;
    }
}

/// Draws `count` uniform positions below `length`, a few at a time (Lemire's method, batched).
#[inline(always)]
fn draw_positions(stream: &mut Stream, length: usize, count: usize, mut visit: impl FnMut(&[usize])) {
    let outcomes = (length as u64).pow(PER_WORD as u32);
    let biased = outcomes.wrapping_neg() % outcomes;
    // A copy of the generator stays in registers.
    let mut generator = stream.clone();
    let mut draw = || loop {
        let mut word = generator.next_u64();
        let positions: [usize; PER_WORD] = std::array::from_fn(|_| {
            let product = u128::from(word) * length as u128;
            word = product as u64;
            (product >> 64) as usize
        });
        if word >= biased {
            return positions;
        }
    };
    (0..count / PER_WORD).for_each(|_| visit(&draw()));
    visit(&draw()[..count % PER_WORD]);
    *stream = generator;
}

fn resampled_mean(stream: &mut Stream, values: &[f64]) -> f64 {
    let mut total = 0.0;
    each_block(stream, values.len(), |stream, start, length, draws| {
        let (block, mut sum) = (&values[start..start + length], 0.0);
        draw_positions(stream, length, draws, |positions| sum += positions.iter().map(|&at| block[at]).sum::<f64>());
        total += sum;
    });
    total / values.len() as f64
}

/// The j-th smallest of n uniform numbers is Beta(j, n + 1 − j), and the next is the least of n − j above it.
fn resampled_median(stream: &mut Stream, sorted: &[f64]) -> f64 {
    let (n, j) = (sorted.len(), sorted.len().div_ceil(2));
    let value = |uniform: f64| sorted[((uniform * n as f64) as usize).min(n - 1)];
    let middle = stream.sample(Beta::new(j as f64, (n + 1 - j) as f64).expect("both shapes are positive"));
    if n % 2 == 1 {
        return value(middle);
    }
    let next = 1.0 - (1.0 - middle) * stream.random::<f64>().powf(1.0 / (n - j) as f64);
    value(middle).midpoint(value(next))
}

/// The centres of `count` resamples of each of two groups, measured from the groups' origins.
pub(super) fn centers(groups: [&Group; 2], center: Center, count: usize, streams: Streams) -> Result<[Vec<f64>; 2]> {
    let (resampled, cost): (fn(&mut Stream, &[f64]) -> f64, _) = match center {
        Center::Mean => (resampled_mean, 50 + groups[0].values.len() + groups[1].values.len()),
        Center::Median => (resampled_median, 200),
    };
    let [mut firsts, mut seconds] = [memory::zeros(count)?, memory::zeros(count)?];
    parallel::for_each(firsts.iter_mut().zip(&mut seconds).enumerate(), cost, |(index, (first, second))| {
        let mut stream = streams.stream(index);
        [*first, *second] = groups.map(|group| resampled(&mut stream, &group.values));
        Ok(())
    })?;
    Ok([firsts, seconds])
}

/// A sorted resample, from the number of times that each value is drawn.
fn resample_into(stream: &mut Stream, sorted: &[f64], counts: &mut Vec<u32>, resample: &mut Vec<f64>) {
    /// Few values are drawn more often. Writing this many copies of each saves a branch on its count.
    const USUAL: usize = 4;
    resample.resize(sorted.len() + USUAL, 0.0);
    let mut filled = 0;
    each_block(stream, sorted.len(), |stream, start, length, draws| {
        counts.clear();
        counts.resize(length, 0);
        draw_positions(stream, length, draws, |positions| positions.iter().for_each(|&at| counts[at] += 1));
        for (&value, &count) in sorted[start..].iter().zip(counts.iter()) {
            let count = count as usize;
            resample[filled..filled + USUAL].fill(value);
            if count > USUAL {
                resample[filled..filled + count].fill(value);
            }
            filled += count;
        }
    });
    resample.truncate(filled);
}

/// Scores random variations of the groups.
pub(super) struct Simulation<'a> {
    pub(super) samples: &'a SortedSamples,
    /// The power of two that all groups are multiplied by.
    pub(super) factor: f64,
    pub(super) scorer: Scorer,
}

impl Simulation<'_> {
    /// The certainties of `count` resamples, each group being drawn from its own values.
    pub(super) fn resamples(&self, count: usize, streams: Streams) -> Result<Vec<f64>> {
        let scratch = || Ok((Vec::new(), Vec::new()));
        self.run(count, streams, scratch, |stream, (counts, resample), groups| {
            for (group, sorted) in groups.iter_mut().zip(self.samples.iter()) {
                resample_into(stream, sorted, counts, resample);
                group.refill(resample, self.factor, self.scorer);
            }
        })
    }

    /// The certainties of `count` random deals of the pooled values into groups of the same sizes.
    pub(super) fn deals(&self, count: usize, streams: Streams) -> Result<Vec<f64>> {
        let (mut pool, mut labels, mut starts) = (Vec::new(), Vec::new(), Vec::new());
        for (values, label) in self.samples.iter().zip(0_u32..) {
            starts.push(pool.len());
            pool.extend_from_slice(values);
            labels.resize(pool.len(), label);
        }
        sort_in_parallel(&mut pool)?;
        let scratch = || Ok((pass::copy(&labels)?, starts.clone(), memory::zeros(pool.len())?));
        self.run(count, streams, scratch, |stream, (deal, ends, dealt), groups| {
            deal.copy_from_slice(&labels);
            ends.copy_from_slice(&starts);
            shuffle(stream, deal);
            for (&value, &label) in pool.iter().zip(deal.iter()) {
                let end = &mut ends[label as usize];
                dealt[*end] = value;
                *end += 1;
            }
            for ((group, &start), &end) in groups.iter_mut().zip(&starts).zip(ends.iter()) {
                group.refill(&dealt[start..end], self.factor, self.scorer);
            }
        })
    }

    /// The certainties of `count` sets of groups, which `fill` makes from a stream and a thread's `scratch`.
    fn run<S>(
        &self,
        count: usize,
        streams: Streams,
        scratch: impl Fn() -> Result<S> + Sync,
        fill: impl Fn(&mut Stream, &mut S, &mut [Group]) + Sync,
    ) -> Result<Vec<f64>> {
        let k = self.samples.len();
        let scratch = || Ok((scratch()?, memory::collect((0..k).map(|_| Group::default()))?));
        let cost = k * (5 * self.samples.usual_length() + 200 + k);
        parallel::map_with(count, cost, scratch, |(scratch, groups), index| {
            fill(&mut streams.stream(index), scratch, groups);
            self.scorer.certainty(groups)
        })
    }
}
