//! The Cholesky factor of a large matrix, kept as panels of columns from the diagonal down.
//!
//! The panels take half the memory of the square, and are the fixed tiles that threads share out.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use crate::runtime::{Result, memory, parallel, progress};

/// Columns `first..first + width` of a matrix, from row `first` down.
#[derive(Debug, Clone)]
struct Panel {
    first: usize,
    width: usize,
    values: Vec<f64>,
}

impl Panel {
    fn height(&self) -> usize {
        self.values.len() / self.width
    }

    fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.values, self.height(), self.width)
    }

    fn view_mut(&mut self) -> MatMut<'_, f64> {
        let height = self.height();
        MatMut::from_column_major_slice_mut(&mut self.values, height, self.width)
    }

    /// Each column's number, with its entries from the diagonal down.
    fn columns(&mut self) -> impl Iterator<Item = (usize, &mut [f64])> {
        let (first, height) = (self.first, self.height());
        self.values.chunks_exact_mut(height).enumerate().map(move |(j, column)| (first + j, &mut column[j..]))
    }

    /// Factors a panel from which all earlier ones have been taken. False if a pivot is not positive.
    fn factor(&mut self) -> bool {
        let width = self.width;
        let (mut diagonal, below) = self.view_mut().split_at_row_mut(width);
        let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(width, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut scratch);
        let outcome = cholesky_in_place(diagonal.rb_mut(), Default::default(), Par::Seq, stack, Default::default());
        solve_lower_triangular_in_place(diagonal.rb(), below.transpose_mut(), Par::Seq);
        outcome.is_ok()
    }
}

fn subtract_product(total: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    matmul(total, Accum::Add, left, right, -1.0, Par::Seq);
}

/// L, where a symmetric positive definite matrix is L·Lᵀ.
#[derive(Debug, Clone)]
pub(crate) struct LargeCholesky {
    size: usize,
    panels: Vec<Panel>,
}

impl LargeCholesky {
    /// Factors the matrix whose column j, from the diagonal down, `fill(j, entries)` writes.
    /// It is `None` if the matrix is not positive definite. The cost is size³/3.
    pub(crate) fn new(size: usize, fill: &(dyn Fn(usize, &mut [f64]) + Sync)) -> Result<Option<Self>> {
        let width = if size > 2000 { 192 } else { 48 };
        let mut panels = parallel::map(size.div_ceil(width), size * width, |index| {
            let (first, height) = (index * width, size - index * width);
            let width = width.min(height);
            let mut panel = Panel { first, width, values: memory::zeros(height * width)? };
            panel.columns().for_each(|(j, column)| fill(j, column));
            Ok(panel)
        })?;
        for done in 0..panels.len() {
            let (panel, later) = panels[done..].split_first_mut().expect("the range is not empty");
            if !panel.factor() {
                return Ok(None);
            }
            parallel::for_each(later.iter_mut(), panel.values.len() * width / 50, |other| {
                let rows = panel.view().subrows(other.first - panel.first, other.height());
                let across = rows.subrows(0, other.width).transpose();
                subtract_product(other.view_mut(), rows, across);
                Ok(())
            })?;
        }
        Ok(Some(Self { size, panels }))
    }

    /// The logarithm of the matrix's determinant.
    pub(crate) fn log_determinant(&self) -> f64 {
        let of_panel = |panel: &Panel| (0..panel.width).map(|j| panel.view()[(j, j)].ln()).sum::<f64>();
        2.0 * self.panels.iter().map(of_panel).sum::<f64>()
    }

    /// Multiplies by L⁻¹ each of the vectors that lie end to end in `columns`.
    pub(crate) fn forward(&self, columns: &mut [f64]) -> Result<()> {
        forward(&self.panels, self.as_matrix(columns))
    }

    /// Multiplies by L⁻ᵀ each of the vectors that lie end to end in `columns`.
    pub(crate) fn backward(&self, columns: &mut [f64]) -> Result<()> {
        backward(&self.panels, self.as_matrix(columns))
    }

    fn as_matrix<'a>(&self, columns: &'a mut [f64]) -> MatMut<'a, f64> {
        let count = columns.len() / self.size;
        MatMut::from_column_major_slice_mut(columns, self.size, count)
    }

    /// `count` totals over the matrix's inverse, which is never held whole. `add(j, entries, totals)` gets column j
    /// from the diagonal down, and may overwrite it. The cost is 2·size³/3.
    pub(crate) fn total_over_inverse(&self, count: usize, add: &AddColumn) -> Result<Vec<f64>> {
        let cost = self.panels[0].values.len() * self.size / 50;
        let parts = parallel::map(self.panels.len(), cost, |index| {
            // The trailing block of the inverse depends on the trailing block of L alone.
            let trailing = &self.panels[index..];
            let Panel { first, width, ref values } = trailing[0];
            let mut inverse = Panel { first, width, values: memory::zeros(values.len())? };
            inverse.columns().for_each(|(_, column)| column[0] = 1.0);
            forward(trailing, inverse.view_mut())?;
            backward(trailing, inverse.view_mut())?;
            let mut totals = vec![0.0; count];
            inverse.columns().for_each(|(j, column)| add(j, column, &mut totals));
            Ok(totals)
        })?;
        Ok((0..count).map(|k| parts.iter().map(|part| part[k]).sum()).collect())
    }
}

type AddColumn<'a> = dyn Fn(usize, &mut [f64], &mut [f64]) + Sync + 'a;

fn forward(panels: &[Panel], mut columns: MatMut<f64>) -> Result<()> {
    for panel in panels {
        progress::checkpoint()?;
        let (diagonal, below) = panel.view().split_at_row(panel.width);
        let (mut solved, mut rest) = columns.split_at_row_mut(panel.width);
        solve_lower_triangular_in_place(diagonal, solved.rb_mut(), Par::Seq);
        subtract_product(rest.rb_mut(), below, solved.rb());
        columns = rest;
    }
    Ok(())
}

fn backward(panels: &[Panel], mut columns: MatMut<f64>) -> Result<()> {
    for panel in panels.iter().rev() {
        progress::checkpoint()?;
        let (diagonal, below) = panel.view().split_at_row(panel.width);
        let rows = columns.rb_mut().subrows_mut(panel.first - panels[0].first, panel.height());
        let (mut next, solved) = rows.split_at_row_mut(panel.width);
        subtract_product(next.rb_mut(), below.transpose(), solved.rb());
        solve_upper_triangular_in_place(diagonal.transpose(), next, Par::Seq);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The correlations ρ^|i − j| have a known determinant and a tridiagonal inverse.
    #[test]
    fn it_inverts_an_autoregressive_correlation_matrix() {
        let fill = |_, column: &mut [f64]| (0..).zip(column).for_each(|(lag, entry)| *entry = 0.5_f64.powi(lag));
        let factor = LargeCholesky::new(101, &fill).unwrap().unwrap();
        assert!((factor.log_determinant() - 100.0 * 0.75_f64.ln()).abs() < 1e-12);
        let add = |_, column: &mut [f64], totals: &mut [f64]| totals.iter_mut().zip(column).for_each(|(t, c)| *t += *c);
        let bands = factor.total_over_inverse(3, &add).unwrap();
        let expected = [(2.0 + 99.0 * 1.25) / 0.75, -50.0 / 0.75, 0.0];
        assert!(bands.iter().zip(expected).all(|(ours, exact)| (ours - exact).abs() < 1e-11), "{bands:?}");
        assert!(LargeCholesky::new(60, &|_, column| column.fill(1.0)).unwrap().is_none());
    }
}
