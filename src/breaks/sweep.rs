//! Least squares of a growing run of rows, by Givens rotations without square roots (Gentleman).
//!
//! A row costs O(k²), and what is left of its y is its recursive residual.

use super::fit::RANK_TOLERANCE;
use super::sample::Sample;
use crate::runtime::{Result, memory, progress};

/// A smaller pivot counts as 0, so that its reciprocal and products stay in range.
const LEAST_PIVOT: f64 = 1e-200;

/// One column's part of the factor.
#[derive(Clone, Copy)]
struct Column<const L: usize> {
    /// Its first value, which is subtracted, so that a constant column is exactly 0 and a far origin loses nothing.
    origin: [f64; L],
    mean: [f64; L],
    /// Its sum of squares about the mean, and what the earlier columns leave of that.
    squares: [f64; L],
    pivot: [f64; L],
    /// What is left so far of its value in the row that is being added.
    entry: [f64; L],
}

/// `L` runs of as many rows, side by side in vector lanes.
pub(super) struct Sweep<const L: usize> {
    count: usize,
    /// The regressors, then y.
    columns: Vec<Column<L>>,
    /// The unit upper triangle, row by row.
    links: Vec<[f64; L]>,
}

impl<const L: usize> Sweep<L> {
    pub(super) fn new(k: usize) -> Result<Self> {
        let links = memory::collect(std::iter::repeat_n([0.0; L], k * (k - 1) / 2))?;
        let zeros = [0.0; L];
        let column = Column { origin: zeros, mean: zeros, squares: zeros, pivot: zeros, entry: zeros };
        Ok(Self { count: 0, columns: vec![column; k], links })
    }

    /// Adds to each run the row whose values are `row(column)`. Returns its weight and what is left of its y:
    /// the recursive residual is √weight times that. The weight is 0 if the row raises the rank.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "plain counted loops are what the vectoriser unrolls")]
    pub(super) fn add(&mut self, row: impl Fn(usize) -> [f64; L]) -> ([f64; L], [f64; L]) {
        self.count += 1;
        let share = 1.0 / self.count as f64;
        for (j, column) in self.columns.iter_mut().enumerate() {
            let values = row(j);
            if self.count == 1 {
                column.origin = values;
            }
            for i in 0..L {
                let gap = (values[i] - column.origin[i]) - column.mean[i];
                column.mean[i] += gap * share;
                column.squares[i] += (1.0 - share) * gap * gap;
                column.entry[i] = gap;
            }
        }
        let (mut weight, mut links, mut columns) = ([1.0 - share; L], &mut self.links[..], &mut self.columns[..]);
        loop {
            let (column, later) = columns.split_first_mut().expect("y is a column");
            let (mut entry, mut cosine, mut sine) = (column.entry, [0.0; L], [0.0; L]);
            if later.is_empty() {
                for i in 0..L {
                    column.pivot[i] += weight[i] * entry[i] * entry[i];
                }
                return (weight, entry);
            }
            for i in 0..L {
                let (before, weighted) = (column.pivot[i], weight[i] * entry[i]);
                let pivot = before + weighted * entry[i];
                let is_present = pivot > RANK_TOLERANCE * RANK_TOLERANCE * column.squares[i] + LEAST_PIVOT;
                let inverse = 1.0 / pivot;
                cosine[i] = if is_present { before * inverse } else { 1.0 };
                sine[i] = if is_present { weighted * inverse } else { 0.0 };
                entry[i] = if is_present { entry[i] } else { 0.0 };
                column.pivot[i] = if is_present { pivot } else { before };
                weight[i] *= cosine[i];
            }
            let own;
            (own, links) = links.split_at_mut(later.len());
            for (link, other) in own.iter_mut().zip(later.iter_mut()) {
                let (old_link, old_entry) = (*link, other.entry);
                let (mut new_link, mut new_entry) = ([0.0; L], [0.0; L]);
                for i in 0..L {
                    new_entry[i] = old_entry[i] - entry[i] * old_link[i];
                    new_link[i] = cosine[i] * old_link[i] + sine[i] * old_entry[i];
                }
                (*link, other.entry) = (new_link, new_entry);
            }
            columns = later;
        }
    }

    /// The residual sum of squares of each run.
    #[inline(always)]
    pub(super) fn rss(&self) -> [f64; L] {
        self.columns[self.columns.len() - 1].pivot
    }
}

impl Sweep<1> {
    /// ln det XᵀX, which is −∞ if the run is short of rank.
    pub(super) fn log_determinant(&self) -> f64 {
        let (mut logarithm, mut product) = (0.0, self.count as f64);
        for column in &self.columns[..self.columns.len() - 1] {
            if !(1e-100..1e100).contains(&product) {
                (logarithm, product) = (logarithm + product.ln(), 1.0);
            }
            product *= column.pivot[0];
        }
        logarithm + product.ln()
    }
}

impl Sample {
    /// Adds these rows in turn to one run. After each, `visit` gets the row, the run, and the recursive residual
    /// as its weight and its remainder.
    #[inline(always)]
    pub(super) fn sweep(
        &self,
        rows: impl Iterator<Item = usize>,
        mut visit: impl FnMut(usize, &Sweep<1>, (f64, f64)),
    ) -> Result<()> {
        let mut run = Sweep::new(self.k())?;
        for t in rows {
            let ([weight], [remainder]) = run.add(|j| [self.columns[j][t]]);
            visit(t, &run, (weight, remainder));
            if t % 4096 == 4095 {
                progress::checkpoint()?;
            }
        }
        Ok(())
    }

    /// Rough nanoseconds for a row of a [`sweep`](Self::sweep).
    pub(super) fn row_cost(&self) -> usize {
        self.k() * (3 + self.k() / 2)
    }
}
