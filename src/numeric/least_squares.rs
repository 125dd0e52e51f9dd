//! Least squares from a triangular factor of the table [terms, target].
//!
//! One factor gives the fit on every leading set of terms. Scale the columns so that their squares stay in range.

use std::ops::Range;

use super::simd::vectorized;
use super::sum::dot;
use crate::runtime::{Result, memory, parallel, progress};

/// The rows reflected into a factor at a time, few enough to stay in cache.
const BLOCK: usize = 256;
/// The rows of a part that one thread factors, for each column.
const PART: usize = 1024;

/// Given a column and some rows, writes those entries of a table.
type Fill<'a> = dyn Fn(usize, Range<usize>, &mut [f64]) + Sync + 'a;

/// The upper triangle R with RᵀR = AᵀA, for a table A whose last column is the target.
#[derive(Debug, Clone)]
pub(crate) struct Triangle {
    size: usize,
    /// Row-major and square.
    entries: Vec<f64>,
}

impl Triangle {
    fn zeros(size: usize) -> Result<Self> {
        Ok(Self { size, entries: memory::zeros(memory::elements::<f64>(&[size, size])?)? })
    }

    /// Factors a table that is never held whole, by Householder reflections, in O(rows·columns²).
    ///
    /// Long tables are shared among threads.
    pub(crate) fn of_table(rows: usize, columns: usize, fill: &Fill) -> Result<Self> {
        let part = PART * columns;
        let parts = parallel::map_blocks(rows, part, part.min(rows) * columns * (4 + columns / 6), |part| {
            let mut triangle = Self::zeros(columns)?;
            let mut block = memory::zeros(BLOCK.min(part.len()) * columns)?;
            for start in part.clone().step_by(BLOCK) {
                let rows = start..part.end.min(start + BLOCK);
                let block = &mut block[..rows.len() * columns];
                block.chunks_mut(rows.len()).enumerate().for_each(|(column, out)| fill(column, rows.clone(), out));
                triangle.absorb(block)?;
            }
            Ok(triangle)
        })?;
        let mut parts = parts.into_iter();
        let mut whole = parts.next().map_or_else(|| Self::zeros(columns), Ok)?;
        for part in parts {
            whole
                .absorb(&mut memory::collect((0..columns * columns).map(|at| part.at(at % columns, at / columns)))?)?;
        }
        Ok(whole)
    }

    /// The Cholesky factor of AᵀA, whose entries `gram(i, j)` are asked for with i ≤ j.
    ///
    /// `None` if a pivot is at most `least_share` of its diagonal entry: factor the rows instead.
    pub(crate) fn of_gram(size: usize, least_share: f64, gram: &dyn Fn(usize, usize) -> f64) -> Result<Option<Self>> {
        let mut triangle = Self::zeros(size)?;
        for i in 0..size {
            if i % 64 == 63 {
                progress::checkpoint()?;
            }
            let (above, row) = triangle.entries.split_at_mut(i * size);
            let row = &mut row[i..size];
            row.iter_mut().zip(i..).for_each(|(entry, j)| *entry = gram(i, j));
            let floor = least_share * row[0];
            vectorized(
                #[inline(always)]
                || {
                    for earlier in above.chunks_exact(size) {
                        subtract_multiple(row, earlier[i], &earlier[i..]);
                    }
                },
            );
            if row[0] <= floor.max(0.0) {
                return Ok(None);
            }
            let shrink = 1.0 / row[0].sqrt();
            row.iter_mut().for_each(|entry| *entry *= shrink);
        }
        Ok(Some(triangle))
    }

    /// The factor of some of the table's columns.
    pub(crate) fn of_columns(&self, chosen: &[usize]) -> Result<Self> {
        let mut block = memory::with_capacity(chosen.len() * self.size)?;
        block.extend(chosen.iter().flat_map(|&column| (0..self.size).map(move |row| self.at(row, column))));
        let mut triangle = Self::zeros(chosen.len())?;
        triangle.absorb(&mut block).map(|()| triangle)
    }

    fn at(&self, row: usize, column: usize) -> f64 {
        self.entries[row * self.size + column]
    }

    /// Takes in further rows, which `block` holds column by column, and spoils them.
    fn absorb(&mut self, block: &mut [f64]) -> Result<()> {
        let rows = block.len() / self.size;
        for (j, row) in self.entries.chunks_exact_mut(self.size).enumerate() {
            if j % 64 == 0 {
                progress::checkpoint()?;
            }
            let (column, later) = block[j * rows..].split_at_mut(rows);
            let squares = dot(column, column);
            if squares < f64::MIN_POSITIVE {
                continue;
            }
            let pivot = -row[j].mul_add(row[j], squares).sqrt().copysign(row[j]);
            let head = row[j] - pivot;
            row[j] = pivot;
            for (entry, other) in row[j + 1..].iter_mut().zip(later.chunks_exact_mut(rows)) {
                let share = (head * *entry + dot(column, other)) / (-pivot * head);
                *entry -= share * head;
                vectorized(
                    #[inline(always)]
                    || subtract_multiple(other, share, column),
                );
            }
        }
        Ok(())
    }

    /// The fits of the target. A term is absent, and has the coefficient 0, if the earlier ones leave at most
    /// `tolerance` of its length.
    pub(crate) fn solve(mut self, tolerance: f64) -> LeastSquares {
        let size = self.size;
        let mut kept = Vec::with_capacity(size);
        for j in 0..size - 1 {
            let squares = |rows: Range<usize>| rows.map(|i| self.at(i, j).powi(2)).sum::<f64>();
            let left = squares(kept.len()..j + 1);
            if left > tolerance * tolerance * (left + squares(0..kept.len())) {
                // An absent term leaves its row free, and later terms move up into it.
                (kept.len() + 1..=j).for_each(|row| self.rotate(kept.len(), row, j));
                kept.push(j);
            }
        }
        LeastSquares { triangle: self, kept }
    }

    /// The Givens rotation of two rows that clears the `lower` one's entry in this column.
    fn rotate(&mut self, upper: usize, lower: usize, column: usize) {
        let (a, b) = (self.at(upper, column), self.at(lower, column));
        if b != 0.0 {
            let (cosine, sine) = (a / a.hypot(b), b / a.hypot(b));
            for j in column..self.size {
                let (a, b) = (self.at(upper, j), self.at(lower, j));
                self.entries[upper * self.size + j] = cosine * a + sine * b;
                self.entries[lower * self.size + j] = cosine * b - sine * a;
            }
        }
    }
}

/// `values` −= `multiple`·`other`. Call it inside [`vectorized`].
#[inline(always)]
pub(crate) fn subtract_multiple(values: &mut [f64], multiple: f64, other: &[f64]) {
    values.iter_mut().zip(other).for_each(|(value, other)| *value = other.mul_add(-multiple, *value));
}

/// The fits of a target on the first 0, 1, 2, … terms.
#[derive(Debug, Clone)]
pub(crate) struct LeastSquares {
    /// Row i belongs to the term `kept[i]`.
    triangle: Triangle,
    kept: Vec<usize>,
}

impl LeastSquares {
    /// The terms that are not absent, in order. Their number is the rank.
    pub(crate) fn kept(&self) -> &[usize] {
        &self.kept
    }

    fn terms(&self) -> usize {
        self.triangle.size - 1
    }

    fn rank_of_first(&self, terms: usize) -> usize {
        self.kept.partition_point(|&term| term < terms)
    }

    /// The residual sum of squares on this many leading terms.
    pub(crate) fn rss(&self, terms: usize) -> f64 {
        (self.rank_of_first(terms)..=self.terms()).map(|row| self.triangle.at(row, self.terms()).powi(2)).sum()
    }

    /// The coefficients of the fit on this many leading terms.
    pub(crate) fn coefficients(&self, terms: usize) -> Vec<f64> {
        let target: Vec<f64> = (0..self.rank_of_first(terms)).map(|row| self.triangle.at(row, self.terms())).collect();
        let mut coefficients = self.unwhiten(&target);
        coefficients.truncate(terms);
        coefficients
    }

    /// R⁻¹·`whitened`: the coefficients of the terms that make this combination of the orthonormal columns.
    pub(crate) fn unwhiten(&self, whitened: &[f64]) -> Vec<f64> {
        let mut solution = vec![0.0; self.terms()];
        for (row, &term) in self.kept[..whitened.len()].iter().enumerate().rev() {
            let known: f64 = (term + 1..self.terms()).map(|j| self.triangle.at(row, j) * solution[j]).sum();
            solution[term] = (whitened[row] - known) / self.triangle.at(row, term);
        }
        solution
    }

    /// Writes R⁻ᵀ·`row`, a value for each kept term. For a row of the table that is its row of the orthonormal
    /// columns, and its squared length is the leverage xᵀ(XᵀX)⁻¹x.
    pub(crate) fn whiten(&self, row: &[f64], out: &mut [f64]) {
        for (i, &term) in self.kept.iter().enumerate() {
            let known: f64 = (0..i).map(|earlier| self.triangle.at(earlier, term) * out[earlier]).sum();
            out[i] = (row[term] - known) / self.triangle.at(i, term);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_term_is_absent_and_the_fit_is_still_least() {
        let column = |f: fn(f64) -> f64| (0..9000).map(|t| f(f64::from(t))).collect::<Vec<_>>();
        let (one, wave, twice, saw) =
            (column(|_| 1.0), column(f64::sin), column(|t| 2.0 * t.sin() + 1.0), column(|t| t % 7.0));
        let target = column(|t| 3.0 + t.sin() - 0.5 * (t % 7.0) + (t * t).cos());
        let table = [&one, &wave, &twice, &saw, &target];
        let fit =
            Triangle::of_table(9000, 5, &|j, rows, out| out.copy_from_slice(&table[j][rows])).unwrap().solve(1e-10);
        let independent = [&one, &wave, &saw, &target];
        let normal =
            Triangle::of_gram(4, 1e-6, &|i, j| dot(independent[i], independent[j])).unwrap().unwrap().solve(0.0);
        let (ours, theirs) = (fit.coefficients(4), normal.coefficients(3));
        assert_eq!((fit.kept(), ours[2], fit.rss(3)), (&[0, 1, 3][..], 0.0, fit.rss(2)));
        assert!([0, 1, 3].iter().zip(theirs).all(|(&term, value)| (ours[term] - value).abs() < 1e-12));
        assert!((fit.rss(4) / normal.rss(3) - 1.0).abs() < 1e-12);
    }
}
