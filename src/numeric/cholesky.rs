//! Cholesky's method for the small systems that are solved once for each of many points: in place, without
//! allocation, and stopping at a weak pivot so that the leading block can still be used.

/// Overwrites the lower triangle of a row-major matrix with L, where the matrix is L·Lᵀ, as far as row `size` or
/// the first row j whose pivot is not above `floor(j)`. Returns the number of rows done.
#[inline]
pub(crate) fn factor(matrix: &mut [f64], stride: usize, size: usize, floor: impl Fn(usize) -> f64) -> usize {
    for i in 0..size {
        let (done, row) = matrix.split_at_mut(i * stride);
        forward(done, stride, &mut row[..i]);
        let pivot = row[i] - inner(&row[..i], row);
        match pivot > floor(i) {
            true => row[i] = pivot.sqrt(),
            false => return i,
        }
    }
    size
}

/// Multiplies `vector` by the inverse of the leading block of L of its size.
#[inline]
pub(crate) fn forward(factor: &[f64], stride: usize, vector: &mut [f64]) {
    for i in 0..vector.len() {
        let row = &factor[i * stride..];
        vector[i] = (vector[i] - inner(&vector[..i], row)) / row[i];
    }
}

/// Multiplies `vector` by the inverse of the leading block of L·Lᵀ of its size.
#[inline]
pub(crate) fn solve(factor: &[f64], stride: usize, vector: &mut [f64]) {
    forward(factor, stride, vector);
    for i in (0..vector.len()).rev() {
        let row = &factor[i * stride..];
        let solved = vector[i] / row[i];
        vector[i] = solved;
        vector[..i].iter_mut().zip(row).for_each(|(value, entry)| *value -= entry * solved);
    }
}

/// The inner product of two short vectors, as far as both go.
#[inline]
pub(crate) fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
