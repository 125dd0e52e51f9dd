//! The weights of k ≥ 2 neighbours: the mean of four kernels of their ranks and four of their distances.

use std::f64::consts::TAU;

use crate::numeric::elementary::{exp, ln};
use crate::numeric::neighbors::Neighbor;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::{greater, lesser, vectorized};

/// Distances are padded to a multiple of this, so that no loop ends in scalar code.
const LANES: usize = 4;
/// The inverse kernel takes a distance to be at least this.
const NEAREST: f64 = 1e-12;

/// The kernels for one number of neighbours.
pub(super) struct Kernels {
    /// The sum of the uniform, exponential, power and lognormal kernels, each scaled to sum to 1.
    by_rank: Vec<f64>,
}

/// The memory that [`Kernels::weights`] reuses.
#[derive(Default)]
pub(super) struct Terms(Vec<f64>);

impl Kernels {
    pub(super) fn new(count: usize) -> Self {
        let k = count as f64;
        let variance = k * (k + 1.0) / 12.0;
        let lognormal = |r: f64| (r * (variance * TAU).sqrt()).ln() + r.ln().powi(2) / (2.0 * variance);
        let terms = |rank: usize| {
            let r = rank as f64;
            [1.0, (-r / k).exp(), 1.0 / (r * r), lognormal(k + 1.0 - r)]
        };
        let terms: Vec<[f64; 4]> = (1..=count).map(terms).collect();
        let totals = crate::numeric::sum::totals(terms.iter().copied());
        let shares = |terms: &[f64; 4]| terms.iter().zip(totals).map(|(term, total)| term / total).sum();
        Self { by_rank: terms.iter().map(shares).collect() }
    }

    /// The weights of the first k of these neighbours. They sum to 1.
    pub(super) fn weights<'a>(&self, neighbors: &[Neighbor], Terms(terms): &'a mut Terms) -> &'a [f64] {
        let count = self.by_rank.len();
        let padded = count.next_multiple_of(LANES);
        terms.resize(terms.len().max(5 * padded), 0.0);
        let (distances, kernels) = terms[..5 * padded].split_at_mut(padded);
        vectorized(
            #[inline(always)]
            || {
                let (nearest, farthest) = (neighbors[0].distance, neighbors[count - 1].distance);
                distances[padded - LANES..].fill(farthest);
                distances.iter_mut().zip(&neighbors[..count]).for_each(|(slot, neighbor)| *slot = neighbor.distance);
                let variance = if nearest == farthest { 0.0 } else { variance(distances, count) };
                let (by_distance, by_spread) = kernels.split_at_mut(2 * padded);
                fill_student_and_inverse(distances, count as f64, by_distance);
                let used = if variance > 0.0 { 4 } else { 2 };
                if variance > 0.0 {
                    fill_normal_and_radial(distances, variance, by_spread);
                }
                let weights = distances;
                weights[..count].copy_from_slice(&self.by_rank);
                for kernel in kernels.chunks_exact(padded).take(used) {
                    add_shares(kernel, count, weights);
                }
                let share = 1.0 / (4 + used) as f64;
                weights.iter_mut().for_each(|weight| *weight *= share);
            },
        );
        &terms[..count]
    }
}

/// The sum of a term of the first `count` of some padded values.
#[inline(always)]
fn total(values: &[f64], count: usize, term: impl Fn(f64) -> f64) -> f64 {
    let mut sums = [0.0; LANES];
    for (chunk, values) in values.as_chunks::<LANES>().0.iter().enumerate() {
        for lane in 0..LANES {
            sums[lane] += if chunk * LANES + lane < count { term(values[lane]) } else { 0.0 };
        }
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

#[inline(always)]
fn variance(distances: &[f64], count: usize) -> f64 {
    let mean = total(distances, count, |d| d) / count as f64;
    total(distances, count, |d| (d - mean) * (d - mean)) / (count - 1) as f64
}

#[inline(always)]
fn fill_student_and_inverse(distances: &[f64], k: f64, kernels: &mut [f64]) {
    let (student, inverse) = kernels.split_at_mut(distances.len());
    let (power, per_degree) = (-(k + 1.0) / 2.0, 1.0 / k);
    // Two short loops overlap better than one long chain of dependent steps.
    for ((student, inverse), &d) in student.iter_mut().zip(inverse).zip(distances) {
        *student = power * ln((d * d).mul_add(per_degree, 1.0));
        *inverse = 1.0 / greater(d, NEAREST);
    }
    exponentiate(student);
}

/// The exponents are not shifted, and the normal kernel keeps its factor: where a kernel underflows is part of the
/// method.
#[inline(always)]
fn fill_normal_and_radial(distances: &[f64], variance: f64, kernels: &mut [f64]) {
    let (rate, per_deviation) = (lesser(0.5 / variance, f64::MAX), 1.0 / variance.sqrt());
    let (normal, radial) = kernels.split_at_mut(distances.len());
    for ((normal, radial), &d) in normal.iter_mut().zip(radial).zip(distances) {
        *normal = -0.5 * (d * per_deviation) * (d * per_deviation);
        *radial = -d * rate;
    }
    exponentiate(kernels);
    kernels[..distances.len()].iter_mut().for_each(|term| *term = *term * (1.0 / TAU.sqrt()) * per_deviation);
}

#[inline(always)]
fn exponentiate(exponents: &mut [f64]) {
    for exponent in exponents {
        *exponent = exp(*exponent);
    }
}

/// Adds a kernel, scaled to sum to 1, to the weights. One that underflows altogether is uniform.
#[inline(always)]
fn add_shares(kernel: &[f64], count: usize, weights: &mut [f64]) {
    let sum = total(kernel, count, |term| term);
    // The reciprocal of a subnormal sum would overflow.
    let unit = unit_factor(sum);
    let (scale, floor) = if sum > 0.0 { (1.0 / (sum * unit), 0.0) } else { (0.0, 1.0 / count as f64) };
    for (weight, term) in weights.iter_mut().zip(kernel) {
        *weight += (term * unit).mul_add(scale, floor);
    }
}
