//! The weighted fit of the terms to the rows near one point.

use std::ops::Range;

use super::design::{Design, UNDETERMINED};
use super::neighborhood::{Locator, Neighborhood};
use super::terms::Polynomial;
use crate::numeric::least_squares::Triangle;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{dot, sum};
use crate::runtime::{Result, progress};

/// Rows beyond this share of the radius tie with it but for rounding, and get no weight.
const MARGIN: f64 = 0.999_999;
/// The rows whose terms are held at a time.
const BLOCK: usize = 128;
const LANES: usize = 8;
/// The sums that share one pass over a weighted term.
const TOGETHER: usize = 4;

/// The next size of neighbourhood: ⌈1.5·size⌉.
pub(super) fn grown(size: usize) -> usize {
    size + size.div_ceil(2)
}

/// One thread's memory for local fits.
pub(super) struct LocalFitter<'a> {
    design: &'a Design,
    near: Neighborhood<'a>,
    left_out: Option<u32>,
    weights: Vec<f64>,
    /// Each term, and then y, for a block of rows.
    block: Vec<[f64; BLOCK]>,
    moments: Vec<f64>,
}

impl<'a> LocalFitter<'a> {
    pub(super) fn new(locator: &'a Locator<'a>) -> Self {
        let design = locator.design;
        let (block, moments) = (vec![[1.0; BLOCK]; design.terms.list.len() + 1], vec![0.0; design.terms.moments]);
        Self { design, near: Neighborhood::new(locator), left_out: None, weights: Vec::new(), block, moments }
    }

    /// Moves to a standardised point. A row that is `left_out` of the fits must lie there.
    pub(super) fn aim(&mut self, point: &[f64], left_out: Option<u32>) {
        self.near.aim(point);
        self.left_out = left_out;
    }

    /// Finds the neighbours for all sizes up to this one at once.
    pub(super) fn expect(&mut self, size: usize) -> Result<()> {
        self.near.list(self.rank_of_radius(size))
    }

    /// The fit of the first size, from this one on, that determines every term, with that size. None if that is the
    /// global fit.
    pub(super) fn fit(&mut self, mut size: usize) -> Result<Option<(Polynomial, usize)>> {
        while !self.design.is_global(size) {
            if let Some(polynomial) = self.try_size(size)? {
                return Ok(Some((polynomial, size)));
            }
            progress::checkpoint()?;
            size = grown(size);
        }
        Ok(None)
    }

    fn rank_of_radius(&self, size: usize) -> usize {
        size + usize::from(self.left_out.is_some())
    }

    fn try_size(&mut self, size: usize) -> Result<Option<Polynomial>> {
        let (terms, count) = (&self.design.terms, self.design.terms.list.len());
        if size < count || self.weigh(size)? < count {
            return Ok(None);
        }
        let (length, total) = (self.weights.len(), sum(&self.weights));
        let weighted_mean = |column: &Vec<f64>| dot(&self.weights, &column[..length]) / total;
        let mut centre: Vec<f64> = self.near.gathered.iter().map(weighted_mean).collect();
        self.moments.fill(0.0);
        for start in (0..length).step_by(BLOCK) {
            if start / BLOCK % 32 == 31 {
                progress::checkpoint()?;
            }
            vectorized(
                #[inline(always)]
                || self.add_moments(start..length.min(start + BLOCK), &centre),
            );
        }
        // The squares of y would only give the residual, so any bound on them does. It keeps an exact fit from failing.
        let gram = |a: usize, b: usize| if a == count { 32.0 * total } else { self.moments[terms.moment_of(a, b)] };
        Ok(Triangle::of_gram(count + 1, UNDETERMINED, &gram)?.map(|triangle| {
            let mut coefficients = triangle.solve(0.0).coefficients(count);
            coefficients[0] += centre.pop().expect("y has a centre too");
            Polynomial { centre, coefficients }
        }))
    }

    /// Gives the rows their tricube weights, and counts those that have any.
    fn weigh(&mut self, size: usize) -> Result<usize> {
        let (radius, length) = self.near.reach(self.rank_of_radius(size))?;
        let (distances, weights) = (&self.near.distances[..length], &mut self.weights);
        weights.resize(length, 0.0);
        let (limit, per_radius) = (MARGIN * radius, 1.0 / radius);
        Ok(vectorized(
            #[inline(always)]
            || {
                let cube = |value: f64| value * value * value;
                for (weight, &distance) in weights.iter_mut().zip(distances) {
                    *weight = if distance < limit { cube(1.0 - cube(distance * per_radius)) } else { 0.0 };
                }
                if let Some(own) =
                    self.left_out.and_then(|own| self.near.rows[..length].iter().position(|&row| row == own))
                {
                    weights[own] = 0.0;
                }
                weights.iter().filter(|&&weight| weight > 0.0).count()
            },
        ))
    }

    #[inline(always)]
    fn add_moments(&mut self, rows: Range<usize>, centre: &[f64]) {
        let (terms, block, columns) = (&self.design.terms, &mut self.block, self.design.columns.len());
        for (column, (values, centre)) in self.near.gathered.iter().zip(centre).enumerate() {
            let term = if column < columns { column + 1 } else { terms.list.len() };
            block[term].iter_mut().zip(&values[rows.clone()]).for_each(|(out, value)| *out = value - centre);
        }
        // The rows that fill up the last lanes hold earlier values, and no weight.
        let padded = rows.len().next_multiple_of(LANES);
        let (factors, products) = block.split_at_mut(columns + 1);
        for (product, &[i, j]) in products.iter_mut().zip(&terms.list[columns + 1..]) {
            product[..padded].iter_mut().zip(&factors[i]).zip(&factors[j]).for_each(|((out, a), b)| *out = a * b);
        }
        let (mut weighted, mut moments) = ([0.0; BLOCK], self.moments.iter_mut());
        for (term, partners) in block.iter().zip(&terms.partners) {
            weighted.iter_mut().zip(term).zip(&self.weights[rows.clone()]).for_each(|((out, a), w)| *out = a * w);
            for group in partners.chunks(TOGETHER) {
                let others = std::array::from_fn(|member| &block[group[member.min(group.len() - 1)]]);
                let sums = dots(&weighted, others, padded);
                sums[..group.len()].iter().zip(&mut moments).for_each(|(sum, moment)| *moment += sum);
            }
        }
    }
}

/// The dot products of one vector with several, over a `length` that is a multiple of the lanes.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "plain counted loops are what the vectoriser unrolls")]
fn dots(vector: &[f64; BLOCK], others: [&[f64; BLOCK]; TOGETHER], length: usize) -> [f64; TOGETHER] {
    let mut lanes = [[0.0; LANES]; TOGETHER];
    for chunk in 0..length.min(BLOCK) / LANES {
        for other in 0..TOGETHER {
            for lane in 0..LANES {
                let at = chunk * LANES + lane;
                lanes[other][lane] = vector[at].mul_add(others[other][at], lanes[other][lane]);
            }
        }
    }
    // Left in view, the fold tempts the compiler to vectorise across the products and not across lanes.
    let lanes = std::hint::black_box(lanes);
    let mut sums = [0.0; TOGETHER];
    for other in 0..TOGETHER {
        let [a, b, c, d, e, f, g, h] = lanes[other];
        sums[other] = ((a + e) + (c + g)) + ((b + f) + (d + h));
    }
    sums
}
