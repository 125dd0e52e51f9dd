//! Sorting and selection of integers: with AVX2 where there is any, and otherwise by the standard library.

use std::ops::Range;

#[cfg(target_arch = "x86_64")]
use super::avx2::Avx2;
use crate::runtime::{Result, parallel, pool, progress};

/// Lopsided splits beyond this depth mean hostile input, which the standard library sorts in O(n log n).
pub(super) const MAX_DEPTH: u32 = 80;

/// Up to this many keys are sorted on one thread.
pub(super) const SERIAL: usize = 1 << 15;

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

/// The same on all threads: each divides a stretch about one pivot, and then the misplaced keys change places.
fn split_in_parallel(keys: &mut [i64]) -> Result<Range<usize>> {
    #[cfg(target_arch = "x86_64")]
    if let (Some(simd), stretches @ 2..) = (Avx2::detect(), pool::threads().min(keys.len() / SERIAL)) {
        let (pivot, size) = (simd.pivot(keys), keys.len().div_ceil(stretches));
        let mut lows = vec![0; stretches];
        parallel::for_each(keys.chunks_mut(size).zip(&mut lows), 2 * size, |(stretch, lows)| {
            *lows = simd.partition(stretch, pivot);
            Ok(())
        })?;
        let below = lows.iter().sum();
        if below > 0 {
            return exchange(keys.chunks_mut(size).zip(lows), below).map(|()| below..below);
        }
    }
    Ok(split(keys))
}

/// Swaps the high keys among the first `below` with the low ones after them. Each stretch starts with so many lows.
#[cfg(target_arch = "x86_64")]
fn exchange<'a>(stretches: impl Iterator<Item = (&'a mut [i64], usize)>, mut below: usize) -> Result<()> {
    let (mut highs, mut lows, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
    for (stretch, count) in stretches {
        let border = below.min(stretch.len());
        below -= border;
        if count < border { &mut highs } else { &mut lows }.push(&mut stretch[count.min(border)..count.max(border)]);
    }
    lows.retain(|low| !low.is_empty());
    while let (Some(high), Some(low)) = (highs.last_mut(), lows.last_mut()) {
        let size = high.len().min(low.len()).min(SERIAL);
        pairs.extend(high.split_off_mut(..size).zip(low.split_off_mut(..size)));
        _ = (highs.pop_if(|high| high.is_empty()), lows.pop_if(|low| low.is_empty()));
    }
    parallel::for_each(pairs.into_iter(), SERIAL / 2, |(high, low)| {
        high.swap_with_slice(low);
        Ok(())
    })
}

pub(super) fn sort_in_parallel(keys: &mut [i64]) -> Result<()> {
    const LARGEST_PIECE: usize = 1 << 21;
    if keys.len() <= SERIAL {
        sort(keys);
        return Ok(());
    }
    let piece = (keys.len() / (16 * pool::threads())).clamp(SERIAL / 2, LARGEST_PIECE);
    let placed = split_in_parallel(keys)?;
    sort_sides(keys, placed, piece, MAX_DEPTH)
}

fn sort_pieces(keys: &mut [i64], piece: usize, depth: u32) -> Result<()> {
    progress::checkpoint()?;
    if keys.len() <= piece || depth == 0 {
        sort(keys);
        return Ok(());
    }
    let placed = split(keys);
    sort_sides(keys, placed, piece, depth)
}

fn sort_sides(keys: &mut [i64], placed: Range<usize>, piece: usize, depth: u32) -> Result<()> {
    let cost = 3 * keys.len();
    let (lower, upper) = keys.split_at_mut(placed.end);
    let lower = &mut lower[..placed.start];
    parallel::join(cost, || sort_pieces(lower, piece, depth - 1), || sort_pieces(upper, piece, depth - 1)).map(drop)
}
