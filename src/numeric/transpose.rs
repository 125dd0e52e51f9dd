//! Copying the columns out of a table.

use ndarray::{ArrayView2, Axis, s};

/// The side of the squares in which a row-major table is turned: a cache line.
const SIDE: usize = 8;

/// Writes the columns of `table` one after another into `out`, which has its size.
pub(crate) fn gather_columns(table: ArrayView2<f64>, out: &mut [f64]) {
    let rows = table.nrows();
    if rows == 0 {
        return;
    }
    for (group, out) in table.axis_chunks_iter(Axis(1), SIDE).zip(out.chunks_mut(SIDE * rows)) {
        let done = turn_squares(group, out);
        for (column, out) in group.slice(s![done.., ..]).columns().into_iter().zip(out.chunks_mut(rows)) {
            match column.to_slice() {
                Some(column) => out[done..].copy_from_slice(column),
                None => out[done..].iter_mut().enumerate().for_each(|(row, slot)| *slot = column[row]),
            }
        }
    }
}

/// Turns whole squares of eight row-major columns in registers, and returns the number of rows done.
#[cfg(target_arch = "x86_64")]
fn turn_squares(group: ArrayView2<f64>, out: &mut [f64]) -> usize {
    use pulp::cast;
    let rows = group.nrows();
    let Some(simd) = pulp::x86::V4::try_new().filter(|_| group.ncols() == SIDE && group.strides()[1] == 1) else {
        return 0;
    };
    simd.vectorize(
        #[inline(always)]
        || {
            for first in (0..rows / SIDE).map(|square| square * SIDE) {
                let mut square = [simd.avx512f._mm512_setzero_pd(); SIDE];
                for (i, vector) in square.iter_mut().enumerate() {
                    // SAFETY: the row exists, and its eight values lie side by side.
                    *vector = unsafe {
                        simd.avx512f._mm512_loadu_pd(group.as_ptr().offset((first + i) as isize * group.strides()[0]))
                    };
                }
                // Three perfect shuffles transpose eight vectors.
                for _ in 0..3 {
                    let before = square;
                    for i in 0..SIDE / 2 {
                        let (a, b) = (before[i], before[i + SIDE / 2]);
                        square[2 * i] = simd.avx512f._mm512_permutex2var_pd(a, cast([0_i64, 8, 1, 9, 2, 10, 3, 11]), b);
                        square[2 * i + 1] =
                            simd.avx512f._mm512_permutex2var_pd(a, cast([4_i64, 12, 5, 13, 6, 14, 7, 15]), b);
                    }
                }
                for (j, &vector) in square.iter().enumerate() {
                    out[j * rows + first..][..SIDE].copy_from_slice(&cast::<_, [f64; SIDE]>(vector));
                }
            }
        },
    );
    rows / SIDE * SIDE
}

#[cfg(not(target_arch = "x86_64"))]
fn turn_squares(_group: ArrayView2<f64>, _out: &mut [f64]) -> usize {
    0
}
