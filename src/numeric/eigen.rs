//! Eigenvalues of small matrices, where a library's set-up would cost more than the work.

use ndarray::{Array1, Array2};

/// A symmetric matrix as V·diag(values)·Vᵀ.
pub(crate) struct SymmetricEigen {
    pub(crate) values: Array1<f64>,
    /// Vᵀ: a row for each value.
    pub(crate) vectors: Array2<f64>,
}

impl SymmetricEigen {
    /// By cyclic Jacobi rotations, in O(k³).
    pub(crate) fn of(matrix: &Array2<f64>) -> Self {
        const MOST_SWEEPS: usize = 40;
        let k = matrix.nrows();
        let (mut entries, mut vectors): (Vec<f64>, _) = (matrix.iter().copied().collect(), Array2::eye(k));
        let rows = vectors.as_slice_mut().expect("a new matrix is contiguous");
        let negligible = 1e-16 * entries.iter().fold(0.0, |largest, entry| entry.abs().max(largest));
        for _ in 0..MOST_SWEEPS {
            let mut is_diagonal = true;
            for (p, q) in (1..k).flat_map(|q| (0..q).map(move |p| (p, q))) {
                let (first, second, off) = (entries[p * k + p], entries[q * k + q], entries[p * k + q]);
                if off.abs() <= negligible {
                    continue;
                }
                is_diagonal = false;
                let cotangent = (second - first) / (2.0 * off);
                let tangent = 1.0 / (cotangent + (1.0 + cotangent * cotangent).sqrt().copysign(cotangent));
                let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
                let rotate = |a: f64, b: f64| (cosine * (a - tangent * b), cosine * (b + tangent * a));
                for j in 0..k {
                    (rows[p * k + j], rows[q * k + j]) = rotate(rows[p * k + j], rows[q * k + j]);
                    (entries[p * k + j], entries[q * k + j]) = rotate(entries[p * k + j], entries[q * k + j]);
                }
                (entries[p * k + p], entries[q * k + q]) = (first - tangent * off, second + tangent * off);
                (entries[p * k + q], entries[q * k + p]) = (0.0, 0.0);
                for j in 0..k {
                    (entries[j * k + p], entries[j * k + q]) = (entries[p * k + j], entries[q * k + j]);
                }
            }
            if is_diagonal {
                break;
            }
        }
        Self { values: entries.iter().step_by(k + 1).copied().collect(), vectors }
    }

    /// Applies `function` to the values over `tolerance` times the largest, and makes the others 0.
    pub(crate) fn map(mut self, tolerance: f64, function: impl Fn(f64) -> f64) -> Self {
        let least = tolerance * self.values.fold(0.0, |largest, value| value.max(largest));
        self.values.mapv_inplace(|value| if value > least { function(value) } else { 0.0 });
        self
    }

    pub(crate) fn matrix(&self) -> Array2<f64> {
        let (k, vectors) = (self.values.len(), &self.vectors);
        Array2::from_shape_fn((k, k), |(i, j)| {
            (0..k).map(|at| self.values[at] * vectors[[at, i]] * vectors[[at, j]]).sum()
        })
    }
}

/// The largest modulus of an eigenvalue of any square matrix: the limit of ‖Aᵐ‖^(1/m), by repeated squaring.
pub(crate) fn spectral_radius(matrix: &Array2<f64>) -> f64 {
    let (mut power, mut logarithm) = (matrix.clone(), 0.0);
    for squarings in 0..50 {
        let norm = power.fold(0.0, |largest, entry| entry.abs().max(largest));
        if norm == 0.0 {
            return 0.0;
        }
        logarithm += norm.ln() * 0.5_f64.powi(squarings);
        power /= norm;
        power = power.dot(&power);
    }
    logarithm.exp()
}
