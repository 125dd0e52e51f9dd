//! The B-spline basis as a matrix.

use ndarray::Array2;

use super::spline::basis::Basis;
use super::spline::with_width;
use crate::numeric::sum::min_max;
use crate::runtime::{Result, check, ensure, memory, parallel};

/// The options of [`bspline_basis`].
#[derive(Debug, Clone, Copy)]
pub struct BasisOptions {
    /// At most 15. The default is 3.
    pub degree: usize,
    /// The ends, each taken degree + 1 times. By default the range of x.
    pub bounds: Option<(f64, f64)>,
    /// The order of the derivative.
    pub derivative: usize,
}

impl Default for BasisOptions {
    fn default() -> Self {
        Self { degree: 3, bounds: None, derivative: 0 }
    }
}

/// The B-splines at each x: a row a value, and knots + degree + 1 columns.
///
/// The interior `knots` ascend, and each may be taken up to degree + 1 times. Intervals are closed on the left, and
/// the last on both sides. Beyond the bounds the outer polynomials go on.
pub fn bspline_basis(x: &[f64], knots: &[f64], options: &BasisOptions) -> Result<Array2<f64>> {
    let BasisOptions { degree, bounds, derivative } = *options;
    check::finite("x", x)?;
    let (low, high) = match bounds {
        Some(bounds) => bounds,
        None => check::min_length("x", x.len(), 2).map(|()| min_max(x))?,
    };
    ensure!(bounds.is_some() || low < high, "x is constant, so bounds must be given");
    ensure!(low < high && (high - low).is_normal(), "bounds must be finite and ascending, not ({low}, {high})");
    Basis::check(knots, (low, high), degree)?;
    let basis = Basis::new(knots, (low, high), degree);
    let mut matrix = memory::matrix(x.len(), basis.len())?;
    if derivative <= degree {
        let cells = matrix.as_slice_mut().expect("a new matrix is contiguous");
        with_width!(degree, W => fill::<W>(&basis, x, derivative, cells))?;
    }
    Ok(matrix)
}

fn fill<const W: usize>(basis: &Basis, x: &[f64], order: usize, cells: &mut [f64]) -> Result<()> {
    const BLOCK: usize = 512;
    let (locator, width) = (basis.locator(), basis.len());
    parallel::for_each(x.chunks(BLOCK).zip(cells.chunks_mut(BLOCK * width)), BLOCK * (W * W + width), |(x, rows)| {
        for (&x, row) in x.iter().zip(rows.chunks_exact_mut(width)) {
            let span = locator.locate(x);
            let values = if order == 0 { basis.values::<W>(span, x) } else { basis.taylor(span, x)[order] };
            for (cell, value) in row[basis.first(span)..].iter_mut().zip(values) {
                *cell = (1..=order).fold(value, |value, power| value * power as f64 * basis.scale);
            }
        }
        Ok(())
    })
}
