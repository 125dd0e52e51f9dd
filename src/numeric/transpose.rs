//! Copying the columns out of a table.

use ndarray::{ArrayView2, Axis, s};

use super::simd::vectorized;

/// The side of the squares in which a row-major table is turned: a vector.
const SIDE: usize = 4;

/// Writes the columns of `table` one after another into `out`, which has its size.
pub(crate) fn gather_columns(table: ArrayView2<f64>, out: &mut [f64]) {
    let rows = table.nrows();
    if rows == 0 {
        return;
    }
    match (table.ncols(), table.as_slice()) {
        (2, Some(values)) => return deal::<2>(values, out),
        (3, Some(values)) => return deal::<3>(values, out),
        _ => {}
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

/// The same for rows of `W` values that follow one another, which shuffles can take apart.
fn deal<const W: usize>(values: &[f64], out: &mut [f64]) {
    #[inline(always)]
    fn pick<const W: usize>(rows: &[[f64; W]], column: usize, out: &mut [f64]) {
        out.iter_mut().zip(rows).for_each(|(slot, row)| *slot = row[column]);
    }
    let rows = values.as_chunks::<W>().0;
    vectorized(
        #[inline(always)]
        || (0..W).for_each(|column| pick(rows, column, &mut out[column * rows.len()..])),
    );
}

/// Turns whole squares of four row-major columns in registers, and returns the number of rows done.
#[cfg(target_arch = "x86_64")]
fn turn_squares(group: ArrayView2<f64>, out: &mut [f64]) -> usize {
    use pulp::cast;

    use super::simd::prefetch;
    const AHEAD: usize = 24;
    let (rows, stride) = (group.nrows(), group.strides()[0]);
    let Some(simd) = pulp::x86::V3::try_new().filter(|_| group.ncols() == SIDE && group.strides()[1] == 1) else {
        return 0;
    };
    super::simd::with_avx2(
        simd,
        #[inline(always)]
        || {
            for first in (0..rows / SIDE).map(|square| square * SIDE) {
                let avx = simd.avx;
                // SAFETY: the rows exist, and the four values of each lie side by side.
                let row = |i| unsafe { avx._mm256_loadu_pd(group.as_ptr().offset((first + i) as isize * stride)) };
                // The processor does not foresee reads that lie so far apart.
                for ahead in AHEAD..AHEAD + SIDE {
                    prefetch(group.as_ptr().wrapping_offset((first + ahead) as isize * stride + 3));
                }
                let (a, b, c, d) = (row(0), row(1), row(2), row(3));
                let even = (avx._mm256_unpacklo_pd(a, b), avx._mm256_unpacklo_pd(c, d));
                let odd = (avx._mm256_unpackhi_pd(a, b), avx._mm256_unpackhi_pd(c, d));
                let square = [
                    avx._mm256_permute2f128_pd::<0x20>(even.0, even.1),
                    avx._mm256_permute2f128_pd::<0x20>(odd.0, odd.1),
                    avx._mm256_permute2f128_pd::<0x31>(even.0, even.1),
                    avx._mm256_permute2f128_pd::<0x31>(odd.0, odd.1),
                ];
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
