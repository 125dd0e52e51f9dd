//! Dense matrix products on the calling thread. Callers share fixed tiles out among threads.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};

/// Adds `left`·`right` to `total`.
pub(crate) fn add_product(total: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    matmul(total, Accum::Add, left, right, 1.0, Par::Seq);
}

/// Adds the lower triangle of `rows`ᵀ·`rows`, diagonal included, to that of `total`.
pub(crate) fn add_lower_gram(total: MatMut<f64>, rows: MatRef<f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(total, lower, Accum::Add, rows.transpose(), full, rows, full, 1.0, Par::Seq);
}
