//! The weights of k ≥ 2 neighbours: the mean of four kernels of their ranks and four of their distances.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::numeric::elementary::{exp, ln};
use crate::numeric::neighbors::Neighbor;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::{greater, lesser, vectorized};
use crate::numeric::sum::totals;
use crate::runtime::{Result, memory};

const LANES: usize = 4;
/// The inverse kernel takes a distance to be at least this.
const NEAREST: f64 = 1e-12;

/// So many numbers are always handled together, so that no loop ends in scalar code.
type Chunk = [f64; LANES];

/// The kernels for several numbers of neighbours. Their terms lie end to end, so that the logarithms and the
/// exponentials of all of them are two long loops.
pub(super) struct Kernels {
    /// Each number of neighbours, with its chunks.
    spans: Vec<(usize, Range<usize>)>,
    /// 1 for a neighbour and 0 for padding.
    present: Vec<Chunk>,
    by_rank: Vec<Chunk>,
}

/// The memory that [`Kernels::weights`] reuses.
#[derive(Default)]
pub(super) struct Terms {
    distances: Vec<Chunk>,
    inverse: Vec<Chunk>,
    /// The Student kernel of every span, then the normal, then the radial.
    exponential: Vec<Chunk>,
    /// For each span 1/s, or 0 if the distances have no spread.
    per_deviation: Vec<f64>,
    weights: Vec<Chunk>,
}

impl Kernels {
    /// The `counts` ascend from at least 2. Each of so many `threads` will hold its own [`Terms`].
    pub(super) fn new(counts: &[usize], threads: usize) -> Result<Self> {
        memory::ensure_available::<f64>(&[2 + 4 * threads, counts.iter().sum()])?;
        let (mut spans, mut present, mut by_rank) = (Vec::new(), Vec::<Chunk>::new(), Vec::<Chunk>::new());
        for &count in counts {
            let chunks = present.len()..present.len() + count.div_ceil(LANES);
            present.resize(chunks.end, [0.0; LANES]);
            by_rank.resize(chunks.end, [0.0; LANES]);
            present[chunks.clone()].as_flattened_mut()[..count].fill(1.0);
            fill_by_rank(&mut by_rank[chunks.clone()].as_flattened_mut()[..count]);
            spans.push((count, chunks));
        }
        Ok(Self { spans, present, by_rank })
    }

    /// For each count, the weights of that many of the nearest neighbours. They sum to 1.
    pub(super) fn weights<'a>(
        &'a self,
        neighbors: &[Neighbor],
        terms: &'a mut Terms,
    ) -> impl Iterator<Item = &'a [f64]> {
        if !self.spans.is_empty() {
            terms.load(self, neighbors);
            vectorized(
                #[inline(always)]
                || {
                    self.evaluate(terms);
                    self.average(terms);
                },
            );
        }
        self.spans.iter().map(|(count, chunks)| &terms.weights[chunks.clone()].as_flattened()[..*count])
    }

    /// The exponents are not shifted, and the normal kernel keeps its factor: where a kernel underflows is part of
    /// the method.
    #[inline(always)]
    fn evaluate(&self, Terms { distances, inverse, exponential, per_deviation, .. }: &mut Terms) {
        let (student, by_spread) = exponential.split_at_mut(self.present.len());
        let (normal, radial) = by_spread.split_at_mut(self.present.len());
        map(inverse, distances, |d| 1.0 / greater(d, NEAREST));
        for ((count, chunks), per_deviation) in self.spans.iter().zip(per_deviation.iter_mut()) {
            let (k, distances) = (*count as f64, &distances[..chunks.len()]);
            let variance = variance(distances, &self.present[chunks.clone()], *count);
            let (per_degree, rate) = (1.0 / k, lesser(0.5 / variance, f64::MAX));
            let scale = if variance > 0.0 { 1.0 / variance.sqrt() } else { 0.0 };
            map(&mut student[chunks.clone()], distances, |d| (d * d).mul_add(per_degree, 1.0));
            map(&mut normal[chunks.clone()], distances, |d| -0.5 * (d * scale) * (d * scale));
            map(&mut radial[chunks.clone()], distances, |d| -d * rate);
            *per_deviation = scale;
        }
        for term in student.as_flattened_mut() {
            *term = ln(*term);
        }
        for (count, chunks) in &self.spans {
            update(&mut student[chunks.clone()], |logarithm| logarithm * (-(*count as f64 + 1.0) / 2.0));
        }
        for term in exponential.as_flattened_mut() {
            *term = exp(*term);
        }
        let normal = &mut exponential[self.present.len()..];
        for ((_, chunks), scale) in self.spans.iter().zip(per_deviation) {
            update(&mut normal[chunks.clone()], |term| term * (1.0 / TAU.sqrt()) * *scale);
        }
    }

    #[inline(always)]
    fn average(&self, Terms { inverse, exponential, per_deviation, weights, .. }: &mut Terms) {
        weights.copy_from_slice(&self.by_rank);
        for ((count, chunks), per_deviation) in self.spans.iter().zip(per_deviation) {
            let (weights, present) = (&mut weights[chunks.clone()], &self.present[chunks.clone()]);
            let kernel = |number: usize| &exponential[number * self.present.len()..][chunks.clone()];
            let uniform = 1.0 / *count as f64;
            add_shares(kernel(0), present, uniform, weights);
            add_shares(inverse, present, uniform, weights);
            if *per_deviation > 0.0 {
                add_shares(kernel(1), present, uniform, weights);
                add_shares(kernel(2), present, uniform, weights);
            }
            let share = if *per_deviation > 0.0 { 1.0 / 8.0 } else { 1.0 / 6.0 };
            update(weights, |weight| weight * share);
        }
    }
}

impl Terms {
    fn load(&mut self, kernels: &Kernels, neighbors: &[Neighbor]) {
        let (chunks, most) = (kernels.present.len(), kernels.spans.last().map_or(0, |(count, _)| *count));
        self.distances.resize(most.div_ceil(LANES), [0.0; LANES]);
        self.inverse.resize(self.distances.len(), [0.0; LANES]);
        self.exponential.resize(3 * chunks, [0.0; LANES]);
        self.per_deviation.resize(kernels.spans.len(), 0.0);
        self.weights.resize(chunks, [0.0; LANES]);
        let slots = self.distances.as_flattened_mut().iter_mut();
        slots.zip(&neighbors[..most]).for_each(|(slot, neighbor)| *slot = neighbor.distance);
    }
}

/// The sum of the uniform, exponential, power and lognormal kernels, each scaled to sum to 1.
fn fill_by_rank(weights: &mut [f64]) {
    let k = weights.len() as f64;
    let variance = k * (k + 1.0) / 12.0;
    let lognormal = |r: f64| (r * (variance * TAU).sqrt()).ln() + r.ln().powi(2) / (2.0 * variance);
    let kernels = |r: f64| [1.0, (-r / k).exp(), 1.0 / (r * r), lognormal(k + 1.0 - r)];
    let terms: Vec<[f64; 4]> = (1..=weights.len()).map(|rank| kernels(rank as f64)).collect();
    let totals = totals(terms.iter().copied());
    for (weight, terms) in weights.iter_mut().zip(terms) {
        *weight = terms.iter().zip(totals).map(|(term, total)| term / total).sum();
    }
}

#[inline(always)]
fn map(results: &mut [Chunk], values: &[Chunk], function: impl Fn(f64) -> f64) {
    for (result, &[a, b, c, d]) in results.iter_mut().zip(values) {
        *result = [function(a), function(b), function(c), function(d)];
        keep_whole(result);
    }
}

#[inline(always)]
fn update(values: &mut [Chunk], function: impl Fn(f64) -> f64) {
    for chunk in values {
        *chunk = [function(chunk[0]), function(chunk[1]), function(chunk[2]), function(chunk[3])];
        keep_whole(chunk);
    }
}

/// Keeps the compiler from vectorising a short loop across its chunks, which costs shuffles and a scalar tail.
#[inline(always)]
fn keep_whole(chunk: &mut Chunk) {
    std::hint::black_box(chunk);
}

/// The sum of a term of the values that are present.
#[inline(always)]
fn total(values: &[Chunk], present: &[Chunk], term: impl Fn(f64) -> f64) -> f64 {
    let mut sums = [0.0; LANES];
    for (values, present) in values.iter().zip(present) {
        for lane in 0..LANES {
            sums[lane] += present[lane] * term(values[lane]);
        }
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// Exactly 0 for equal distances, whose mean could round.
#[inline(always)]
fn variance(distances: &[Chunk], present: &[Chunk], count: usize) -> f64 {
    let first = distances[0][0];
    let mean = total(distances, present, |d| d - first) / count as f64;
    total(distances, present, |d| (d - first - mean) * (d - first - mean)) / (count - 1) as f64
}

/// Adds a kernel, scaled to sum to 1, to the weights. One that underflows altogether is `uniform`.
#[inline(always)]
fn add_shares(kernel: &[Chunk], present: &[Chunk], uniform: f64, weights: &mut [Chunk]) {
    let sum = total(kernel, present, |term| term);
    // The reciprocal of a subnormal sum would overflow.
    let unit = unit_factor(sum);
    let (scale, floor) = if sum > 0.0 { (1.0 / (sum * unit), 0.0) } else { (0.0, uniform) };
    for (weights, &terms) in weights.iter_mut().zip(kernel) {
        for lane in 0..LANES {
            weights[lane] += (terms[lane] * unit).mul_add(scale, floor);
        }
        keep_whole(weights);
    }
}
