//! Sorting and selection of integers: with AVX2 where there is any, and otherwise by the standard library.

use std::ops::Range;

#[cfg(target_arch = "x86_64")]
use super::avx2::Avx2;
use crate::runtime::{Result, parallel, pool, progress};

/// Lopsided splits beyond this depth mean hostile input, which the standard library sorts in O(n log n).
pub(super) const MAX_DEPTH: u32 = 80;

pub(super) fn sort(keys: &mut [i64]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = Avx2::detect() {
        return simd.sort(keys, MAX_DEPTH);
    }
    keys.sort_unstable();
}

pub(super) fn select(keys: &mut [i64], rank: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = Avx2::detect() {
        return simd.select(keys, rank);
    }
    keys.select_nth_unstable(rank);
}

/// Divides the keys into a lower and an upper part, with the returned range, already in place, between them.
fn split(keys: &mut [i64]) -> Range<usize> {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = Avx2::detect() {
        return simd.split(keys);
    }
    let middle = keys.len() / 2;
    keys.select_nth_unstable(middle);
    middle..middle + 1
}

pub(super) fn sort_in_parallel(keys: &mut [i64]) -> Result<()> {
    const SMALLEST_PIECE: usize = 1 << 15;
    const LARGEST_PIECE: usize = 1 << 21;
    if keys.len() <= SMALLEST_PIECE {
        sort(keys);
        return Ok(());
    }
    sort_pieces(keys, (keys.len() / (4 * pool::threads())).clamp(SMALLEST_PIECE, LARGEST_PIECE), MAX_DEPTH)
}

fn sort_pieces(keys: &mut [i64], piece: usize, depth: u32) -> Result<()> {
    progress::checkpoint()?;
    if keys.len() <= piece || depth == 0 {
        sort(keys);
        return Ok(());
    }
    let (placed, cost) = (split(keys), 2 * keys.len());
    let (lower, upper) = keys.split_at_mut(placed.end);
    let lower = &mut lower[..placed.start];
    parallel::join(cost, || sort_pieces(lower, piece, depth - 1), || sort_pieces(upper, piece, depth - 1)).map(drop)
}
