//! Passes over the rows. The design matrix is never stored: its features are made again, a block at a time.
//!
//! Feature 0 is the constant. Vectors and matrices over the features are padded, so that four values can always be
//! read or written from a term's first.

#![expect(clippy::needless_range_loop, reason = "plain counted loops are what the vectoriser unrolls")]

use std::ops::Range;

use super::family::{Family, Working};
use super::term::{Term, WIDTH};
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{Compensated, added, sum};
use crate::runtime::{Result, memory, parallel, progress};

const BLOCK: usize = 128;

/// Some terms, with the values of their columns.
#[derive(Clone, Copy)]
pub(super) struct Design<'a> {
    pub(super) terms: &'a [Term],
    pub(super) columns: &'a [&'a [f64]],
    /// The number of features of the whole model, with the padding.
    pub(super) size: usize,
}

/// The response on the rows of a design.
#[derive(Clone, Copy)]
pub(super) struct Response<'a> {
    pub(super) family: Family,
    pub(super) y: &'a [f64],
    pub(super) weights: Option<&'a [f64]>,
    pub(super) offset: Option<&'a [f64]>,
}

/// The deviance at some coefficients, with Xᵀw(y − μ) and XᵀWX there.
pub(super) struct Sums {
    pub(super) deviance: f64,
    pub(super) score: Vec<f64>,
    /// Square, and symmetric.
    pub(super) gram: Vec<f64>,
}

/// The features of a block of rows, a term after another.
struct Block {
    rows: Range<usize>,
    firsts: Vec<[usize; BLOCK]>,
    values: Vec<[[f64; WIDTH]; BLOCK]>,
}

#[inline(always)]
fn four(values: &[f64], at: usize) -> &[f64; WIDTH] {
    values[at..at + WIDTH].try_into().expect("the length is right")
}

#[inline(always)]
fn add_multiple(totals: &mut [f64], at: usize, multiple: f64, values: &[f64; WIDTH]) {
    let mut sums = *four(totals, at);
    for k in 0..WIDTH {
        sums[k] = values[k].mul_add(multiple, sums[k]);
    }
    totals[at..at + WIDTH].copy_from_slice(&sums);
}

#[inline(always)]
fn add_products(totals: &mut [f64; WIDTH], a: &[f64; WIDTH], b: &[f64; WIDTH]) {
    for k in 0..WIDTH {
        totals[k] = a[k].mul_add(b[k], totals[k]);
    }
}

#[inline(always)]
fn fold(lanes: &[[f64; WIDTH]; BLOCK]) -> [f64; BLOCK] {
    let mut totals = [0.0; BLOCK];
    for row in 0..BLOCK {
        totals[row] = (lanes[row][0] + lanes[row][1]) + (lanes[row][2] + lanes[row][3]);
    }
    totals
}

impl Block {
    /// The sum of the terms with these coefficients, without the constant.
    #[inline(always)]
    fn combine(&self, coefficients: &[f64]) -> [f64; BLOCK] {
        let mut lanes = [[0.0; WIDTH]; BLOCK];
        for (firsts, values) in self.firsts.iter().zip(&self.values) {
            for row in 0..self.rows.len().min(BLOCK) {
                add_products(&mut lanes[row], &values[row], four(coefficients, firsts[row]));
            }
        }
        fold(&lanes)
    }

    /// xᵀAx of each row, where x has `constant` as its feature 0.
    #[inline(always)]
    fn quadratic_forms(&self, matrix: &[f64], size: usize, constant: f64) -> [f64; BLOCK] {
        let mut lanes = [[0.0; WIDTH]; BLOCK];
        for row in 0..self.rows.len().min(BLOCK) {
            lanes[row][0] = constant * matrix[0];
            for term in 0..self.firsts.len() {
                let first = self.firsts[term][row];
                let mut product = four(matrix, first).map(|entry| 2.0 * constant * entry);
                for other in 0..=term {
                    let (top, times) = (self.firsts[other][row] * size + first, if other == term { 1.0 } else { 2.0 });
                    let mut part = [0.0; WIDTH];
                    for k in 0..WIDTH {
                        add_products(&mut part, &[self.values[other][row][k]; WIDTH], four(matrix, top + k * size));
                    }
                    add_products(&mut product, &[times; WIDTH], &part);
                }
                add_products(&mut lanes[row], &product, &self.values[term][row]);
            }
        }
        fold(&lanes)
    }

    /// Adds Xᵀ·`multiples` to `totals`.
    #[inline(always)]
    fn add_rows(&self, totals: &mut [f64], multiples: &[f64; BLOCK]) {
        totals[0] += sum(multiples);
        for row in 0..self.rows.len().min(BLOCK) {
            for (firsts, values) in self.firsts.iter().zip(&self.values) {
                add_multiple(totals, firsts[row], multiples[row], &values[row]);
            }
        }
    }

    /// Adds the upper triangle of XᵀWX.
    #[inline(always)]
    fn add_gram(&self, gram: &mut [f64], size: usize, weights: &[f64; BLOCK]) {
        self.add_rows(gram, weights);
        for term in 0..self.firsts.len() {
            for row in 0..self.rows.len().min(BLOCK) {
                let weighted = self.values[term][row].map(|value| value * weights[row]);
                let top = self.firsts[term][row] * size;
                for (firsts, values) in self.firsts[term..].iter().zip(&self.values[term..]) {
                    let (first, values) = (firsts[row], values[row]);
                    for k in 0..WIDTH {
                        add_multiple(gram, top + k * size + first, weighted[k], &values);
                    }
                }
            }
        }
    }

    /// Rows past the end of the data have weight 0.
    #[inline(always)]
    fn working(&self, response: Response, coefficients: &[f64]) -> Working<BLOCK> {
        let count = self.rows.len();
        let padded = |values: Option<&[f64]>, default: f64| {
            let mut block = [0.0; BLOCK];
            match values {
                Some(values) => block[..count].copy_from_slice(&values[self.rows.clone()]),
                None => block[..count].fill(default),
            }
            block
        };
        let mut eta = padded(response.offset, 0.0);
        eta[..count].iter_mut().zip(self.combine(coefficients)).for_each(|(eta, sum)| *eta += coefficients[0] + sum);
        response.family.working(&eta, &padded(Some(response.y), 0.0), &padded(response.weights, 1.0))
    }
}

impl Design<'_> {
    /// Runs `work`, which must be inlined, on the features of each block of these rows.
    #[inline(always)]
    fn visit(&self, rows: Range<usize>, mut work: impl FnMut(&Block)) -> Result<()> {
        let count = self.terms.len();
        let mut block =
            Block { rows: 0..0, firsts: vec![[0; BLOCK]; count], values: vec![[[0.0; WIDTH]; BLOCK]; count] };
        vectorized(
            #[inline(always)]
            || {
                for start in rows.clone().step_by(BLOCK) {
                    progress::checkpoint()?;
                    block.rows = start..rows.end.min(start + BLOCK);
                    for (j, (term, column)) in self.terms.iter().zip(self.columns).enumerate() {
                        let slots = block.firsts[j].iter_mut().zip(&mut block.values[j]);
                        for ((first, values), &x) in slots.zip(&column[block.rows.clone()]) {
                            (*first, *values) = term.at(x);
                        }
                    }
                    work(&block);
                }
                Ok(())
            },
        )
    }

    /// The results of `work` on a few parts of the rows: few, since each may hold a square matrix.
    fn in_parts<T: Send>(&self, rows: usize, work: impl Fn(Range<usize>) -> Result<T> + Sync) -> Result<Vec<T>> {
        let most = ((1 << 24) / self.size.pow(2)).clamp(2, 32);
        let part = rows.div_ceil(most).max(self.size.pow(2) / 2).max(4 * BLOCK).next_multiple_of(BLOCK);
        parallel::map_blocks(rows, part, part.min(rows) * (4 + self.terms.len()).pow(2), work)
    }

    pub(super) fn sums(&self, response: Response, coefficients: &[f64]) -> Result<Sums> {
        let size = self.size;
        let parts = self.in_parts(response.y.len(), |rows| {
            let (mut deviance, mut score, mut gram) =
                (Compensated::default(), vec![0.0; size], memory::zeros(size * size)?);
            self.visit(
                rows,
                #[inline(always)]
                |block| {
                    let working = block.working(response, coefficients);
                    deviance += sum(&working.deviance);
                    block.add_rows(&mut score, &working.residual);
                    block.add_gram(&mut gram, size, &working.variance);
                },
            )?;
            Ok(Sums { deviance: deviance.value(), score, gram })
        })?;
        let add = |a: Sums, b: Sums| Sums {
            deviance: a.deviance + b.deviance,
            score: added(a.score, b.score),
            gram: added(a.gram, b.gram),
        };
        let mut sums = parts.into_iter().reduce(add).expect("there are rows");
        for i in 1..size {
            (0..i).for_each(|j| sums.gram[i * size + j] = sums.gram[j * size + i]);
        }
        Ok(sums)
    }

    /// The gradient of ln|H| in the coefficients, through the weights W. `inverse` is H⁻¹.
    pub(super) fn log_determinant_gradient(
        &self,
        response: Response,
        coefficients: &[f64],
        inverse: &[f64],
    ) -> Result<Vec<f64>> {
        let parts = self.in_parts(response.y.len(), |rows| {
            let mut gradient = vec![0.0; self.size];
            self.visit(
                rows,
                #[inline(always)]
                |block| {
                    let mut multiples = block.quadratic_forms(inverse, self.size, 1.0);
                    let drift = block.working(response, coefficients).drift;
                    multiples.iter_mut().zip(drift).for_each(|(multiple, drift)| *multiple *= drift);
                    block.add_rows(&mut gradient, &multiples);
                },
            )?;
            Ok(gradient)
        })?;
        Ok(parts.into_iter().reduce(added).expect("there are rows"))
    }

    /// The sum of the terms on each row, without the constant.
    pub(super) fn values(&self, coefficients: &[f64]) -> Result<Vec<f64>> {
        self.by_row(
            #[inline(always)]
            |block| block.combine(coefficients),
        )
    }

    /// The variance of that sum, with the constant or without.
    pub(super) fn variances(&self, covariance: &[f64], with_constant: bool) -> Result<Vec<f64>> {
        self.by_row(
            #[inline(always)]
            |block| block.quadratic_forms(covariance, self.size, f64::from(with_constant)),
        )
    }

    fn by_row(&self, work: impl Fn(&Block) -> [f64; BLOCK] + Sync) -> Result<Vec<f64>> {
        const PART: usize = 32 * BLOCK;
        let mut values = memory::zeros(self.columns[0].len())?;
        parallel::for_each(values.chunks_mut(PART).enumerate(), 4 * PART * self.terms.len(), |(part, values)| {
            self.visit(
                part * PART..part * PART + values.len(),
                #[inline(always)]
                |block| {
                    let count = block.rows.len();
                    values[block.rows.start % PART..][..count].copy_from_slice(&work(block)[..count]);
                },
            )
        })?;
        Ok(values)
    }
}
