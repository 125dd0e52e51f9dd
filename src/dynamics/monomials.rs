//! Regressions of a series on the monomials in its own past, in memory that does not grow with its length.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::series::Series;
use crate::numeric::least_squares::Triangle;
use crate::numeric::matrix_product::add_lower_gram;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::min_max;
use crate::runtime::{Lazy, Result, check, ensure, memory, parallel, pass, progress};

/// The most terms in a model.
const MAX_TERMS: usize = 2000;
/// The rows whose monomials are held at once.
const BLOCK: usize = 256;
/// With a pivot below this share of its diagonal entry, the normal equations have lost too many digits.
const LEAST_PIVOT: f64 = 1e-6;
/// A term explains nothing if the earlier ones leave at most this share of its length.
const DEPENDENT: f64 = 1e-7;
/// Below this, a share of the variance is rounding.
const LEAST_ERROR: f64 = 1e-14;

/// An earlier term times one lagged value. The first term is 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Term {
    parent: usize,
    /// The longest lag among its factors, in delays.
    pub(super) lag: usize,
    pub(super) degree: usize,
}

/// The monomials in `memory` lags up to a degree, by degree and then lexicographically.
pub(super) fn terms(memory: usize, degree: usize) -> Result<Vec<Term>> {
    check::at_least("memory", memory, 1)?;
    let (mut terms, mut parent) = (vec![Term { parent: 0, lag: 0, degree: 0 }], 0);
    while terms[parent].degree < degree {
        let factor = terms[parent];
        let lags = (factor.lag.max(1)..=memory).take(MAX_TERMS);
        terms.extend(lags.map(|lag| Term { parent, lag, degree: factor.degree + 1 }));
        ensure!(terms.len() <= MAX_TERMS, "this memory and degree give over {MAX_TERMS} terms; lower one of them");
        parent += 1;
    }
    Ok(terms)
}

/// The series about its mean, and at most 1 in size, so that no power overflows.
pub(super) fn centred(series: &Series) -> Result<Vec<f64>> {
    let factor = unit_factor((series.high - series.mean).max(series.mean - series.low)) / 2.0;
    pass::map(&series.values, |value| (value - series.mean) * factor)
}

/// The table of terms and target for the rows t ≥ `first`.
pub(super) struct Design<'a> {
    x: &'a [f64],
    first: usize,
    delay: usize,
    terms: &'a [Term],
    /// The lower triangle of its Gram matrix.
    gram: Mat<f64>,
    /// Its factor from the rows themselves, for fits that the Gram matrix cannot serve.
    factor: Lazy<Triangle>,
}

impl<'a> Design<'a> {
    pub(super) fn new(x: &'a [f64], first: usize, delay: usize, terms: &'a [Term]) -> Result<Self> {
        let (low, high) = min_max(&x[first..]);
        ensure!(low < high, "the values of x that would be fitted are constant");
        let (rows, columns) = (x.len() - first, terms.len() + 1);
        let design = Self { x, first, delay, terms, gram: Mat::new(), factor: Lazy::default() };
        let size = (columns * columns).max(8 * BLOCK);
        let parts = parallel::map_blocks(rows, size, size.min(rows) * columns * (8 + columns) / 16, |part| {
            let (mut gram, mut block) = (Mat::zeros(columns, columns), memory::zeros(BLOCK * columns)?);
            for start in part.clone().step_by(BLOCK) {
                let rows = start..part.end.min(start + BLOCK);
                let block = &mut block[..rows.len() * columns];
                vectorized(
                    #[inline(always)]
                    || design.fill_block(&rows, block),
                );
                add_lower_gram(gram.as_mut(), MatRef::from_column_major_slice(block, rows.len(), columns));
                progress::checkpoint()?;
            }
            Ok(gram)
        })?;
        Ok(Self { gram: parts.into_iter().reduce(|total, part| total + part).expect("there are rows"), ..design })
    }

    #[inline(always)]
    fn lagged(&self, lag: usize, rows: &Range<usize>) -> &[f64] {
        &self.x[self.first - lag * self.delay..][rows.clone()]
    }

    #[inline(always)]
    fn fill_block(&self, rows: &Range<usize>, block: &mut [f64]) {
        let length = rows.len();
        block[..length].fill(1.0);
        for (index, term) in self.terms.iter().enumerate().skip(1) {
            let (earlier, column) = block.split_at_mut(index * length);
            let factors = earlier[term.parent * length..].iter().zip(self.lagged(term.lag, rows));
            column.iter_mut().zip(factors).for_each(|(cell, (parent, value))| *cell = parent * value);
        }
        block[self.terms.len() * length..].copy_from_slice(self.lagged(0, rows));
    }

    fn fill_column(&self, mut term: usize, rows: &Range<usize>, out: &mut [f64]) {
        if term == self.terms.len() {
            return out.copy_from_slice(self.lagged(0, rows));
        }
        out.fill(1.0);
        while term > 0 {
            out.iter_mut().zip(self.lagged(self.terms[term].lag, rows)).for_each(|(cell, value)| *cell *= value);
            term = self.terms[term].parent;
        }
    }

    fn factor_rows(&self) -> Result<Triangle> {
        let fill = |column, rows, out: &mut [f64]| self.fill_column(column, &rows, out);
        Triangle::of_table(self.x.len() - self.first, self.terms.len() + 1, &fill)
    }

    /// RSS/TSS of the fits on the first 1, 2, … of the terms whose lags are all at most `memory`.
    pub(super) fn errors(&self, memory: usize) -> Result<Vec<f64>> {
        let target = self.terms.len();
        let chosen: Vec<usize> = (0..=target).filter(|&at| at == target || self.terms[at].lag <= memory).collect();
        let triangle = match Triangle::of_gram(chosen.len(), LEAST_PIVOT, &|i, j| self.gram[(chosen[j], chosen[i])])? {
            Some(triangle) => triangle,
            None => self.factor.get(|| self.factor_rows())?.of_columns(&chosen)?,
        };
        let fits = triangle.solve(DEPENDENT);
        let total = fits.rss(1);
        Ok((1..chosen.len()).map(|terms| (fits.rss(terms) / total).max(LEAST_ERROR)).collect())
    }
}
