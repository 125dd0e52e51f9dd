//! Vector code chosen at run time.
//!
//! Kernels are plain loops over fixed-size arrays, which the compiler vectorises once for each instruction
//! set. They must be inlined all the way into [`vectorized`], so mark closures and helpers `#[inline(always)]`.

/// The number of independent accumulators in a reduction: enough to hide the latency of an addition.
pub(crate) const LANES: usize = 32;

/// Runs `kernel` compiled for the best instruction set that this processor has.
#[inline(always)]
pub(crate) fn vectorized<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}

/// Runs a kernel of AVX2 intrinsics. Given to pulp directly, a closure is called through a shim that is not inlined.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn with_avx2<T>(simd: pulp::x86::V3, kernel: impl FnOnce() -> T) -> T {
    simd.vectorize(kernel)
}

/// The smaller of two numbers, as one instruction. It is `b` if either is NaN.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The larger of two numbers, as one instruction. It is `b` if either is NaN.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Reduces `K` terms of each row of `N` equally long columns, in one vectorised pass.
///
/// `combine(k, a, b)` joins two values of term k, and `start[k]` must be neutral for it.
#[inline(always)]
pub(crate) fn reduce<const N: usize, const K: usize>(
    columns: [&[f64]; N],
    start: [f64; K],
    terms: impl Fn([f64; N]) -> [f64; K],
    combine: impl Fn(usize, f64, f64) -> f64,
) -> [f64; K] {
    fold::<N, K, 0, _>(
        columns,
        start,
        terms,
        #[inline(always)]
        |k, total, terms: &[f64; K]| combine(k, total, terms[k]),
        &combine,
    )
}

/// `K` sums over a block of a long array, at the speed of memory: what follows is fetched ahead of its turn.
///
/// `step(k, sum, terms)` takes a value's terms into sum k, and so can fuse a product with its addition.
#[inline(always)]
pub(crate) fn stream<const K: usize, T>(
    block: &[f64],
    terms: impl Fn(f64) -> T,
    step: impl Fn(usize, f64, &T) -> f64,
) -> [f64; K] {
    fold::<1, K, 160, T>(
        [block],
        [0.0; K],
        #[inline(always)]
        |[value]| terms(value),
        step,
        |_, a, b| a + b,
    )
}

/// Asks for the cache line at an address, whether or not it exists.
#[inline(always)]
pub(super) fn prefetch(_address: *const f64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it faults on no address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

#[inline(always)]
fn fold<const N: usize, const K: usize, const AHEAD: usize, T>(
    columns: [&[f64]; N],
    start: [f64; K],
    terms: impl Fn([f64; N]) -> T,
    step: impl Fn(usize, f64, &T) -> f64,
    combine: impl Fn(usize, f64, f64) -> f64,
) -> [f64; K] {
    vectorized(
        #[inline(always)]
        || {
            // Many terms would not fit in the registers at full width, and need no more to hide latency.
            match K {
                1 => fold_lanes::<N, K, LANES, AHEAD, T>(columns, start, &terms, &step, &combine),
                2 => fold_lanes::<N, K, 16, AHEAD, T>(columns, start, &terms, &step, &combine),
                _ => fold_lanes::<N, K, 8, AHEAD, T>(columns, start, &terms, &step, &combine),
            }
        },
    )
}

#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "plain counted loops are what the vectoriser unrolls")]
fn fold_lanes<const N: usize, const K: usize, const L: usize, const AHEAD: usize, T>(
    columns: [&[f64]; N],
    start: [f64; K],
    terms: &impl Fn([f64; N]) -> T,
    step: &impl Fn(usize, f64, &T) -> f64,
    combine: &impl Fn(usize, f64, f64) -> f64,
) -> [f64; K] {
    let length = columns[0].len();
    let mut totals = start;
    if length >= L {
        let mut chunks: [&[[f64; L]]; N] = [&[]; N];
        let mut lanes = [[0.0; L]; K];
        for j in 0..N {
            chunks[j] = &columns[j].as_chunks().0[..length / L];
        }
        for k in 0..K {
            lanes[k] = [start[k]; L];
        }
        for chunk in 0..length / L {
            for line in 0..if AHEAD > 0 { L / 8 } else { 0 } {
                prefetch(chunks[0][chunk].as_ptr().wrapping_add(AHEAD + 8 * line));
            }
            for lane in 0..L {
                let mut row = [0.0; N];
                for j in 0..N {
                    row[j] = chunks[j][chunk][lane];
                }
                let terms = terms(row);
                for k in 0..K {
                    lanes[k][lane] = step(k, lanes[k][lane], &terms);
                }
            }
        }
        // Left in view, the fold below tempts the compiler to vectorise across terms and not across lanes.
        let mut lanes = std::hint::black_box(lanes);
        for k in 0..K {
            let mut width = L / 2;
            while width > 0 {
                for lane in 0..width {
                    lanes[k][lane] = combine(k, lanes[k][lane], lanes[k][lane + width]);
                }
                width /= 2;
            }
            totals[k] = lanes[k][0];
        }
    }
    for at in length / L * L..length {
        let mut row = [0.0; N];
        for j in 0..N {
            row[j] = columns[j][at];
        }
        let terms = terms(row);
        for k in 0..K {
            totals[k] = step(k, totals[k], &terms);
        }
    }
    totals
}

/// Sets each of `out` from its old value and the same row of `N` columns, in one vectorised pass.
#[inline(always)]
pub(crate) fn update<const N: usize>(out: &mut [f64], columns: [&[f64]; N], rule: impl Fn(f64, [f64; N]) -> f64) {
    #[inline(always)]
    fn pass<const N: usize>(out: &mut [f64], mut columns: [&[f64]; N], rule: impl Fn(f64, [f64; N]) -> f64) {
        for column in &mut columns {
            *column = &column[..out.len()];
        }
        for i in 0..out.len() {
            let mut row = [0.0; N];
            for j in 0..N {
                row[j] = columns[j][i];
            }
            out[i] = rule(out[i], row);
        }
    }
    vectorized(
        #[inline(always)]
        || pass(out, columns, rule),
    );
}

/// Returns its closure. Only an argument may carry `#[inline(always)]`, so this marks one that is kept in a variable.
#[inline(always)]
pub(crate) fn inlined<F>(closure: F) -> F {
    closure
}
