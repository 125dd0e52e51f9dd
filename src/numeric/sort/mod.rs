//! Sorting and selection of floats, which must not be NaN.
//!
//! Floats become integers of the same order, in place, so that one integer sort serves everything.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod bracket;
mod keys;

use std::ops::Range;

pub(crate) use bracket::{adjacent, adjacent_at_ranks};
use bytemuck::{Pod, cast_slice_mut};

use super::simd::vectorized;
use crate::runtime::{Result, check, memory, parallel, pass, scatter};

/// Turns the bits of a float into an integer of the same order, and back.
#[inline(always)]
fn flipped(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

fn flip_all(bits: &mut [i64]) {
    vectorized(
        #[inline(always)]
        || bits.iter_mut().for_each(|bits| *bits = flipped(*bits)),
    );
}

fn as_keys<T>(values: &mut [f64], work: impl FnOnce(&mut [i64]) -> T) -> T {
    let keys = cast_slice_mut(values);
    flip_all(keys);
    let outcome = work(keys);
    flip_all(keys);
    outcome
}

/// Sorts in place on this thread, without allocating.
pub(crate) fn sort(values: &mut [f64]) {
    as_keys(values, keys::sort);
}

/// Sorts whole numbers in place on this thread, without allocating.
pub(crate) fn sort_keys(keys: &mut [u64]) {
    let toggle_sign = |keys: &mut [u64]| keys.iter_mut().for_each(|key| *key ^= 1 << 63);
    toggle_sign(keys);
    keys::sort(cast_slice_mut(keys));
    toggle_sign(keys);
}

/// Sorts in place. Long inputs are shared among threads, and can be cancelled.
pub(crate) fn sort_in_parallel(values: &mut [f64]) -> Result<()> {
    if values.is_sorted() {
        return Ok(());
    }
    if values.len() <= keys::SERIAL {
        sort(values);
        return Ok(());
    }
    let keys = cast_slice_mut(values);
    pass::update(keys, flipped);
    let outcome = keys::sort_in_parallel(keys);
    pass::update(keys, flipped);
    outcome
}

/// A sorted copy. Long inputs are shared among threads, and can be cancelled.
pub(crate) fn sorted(values: &[f64]) -> Result<Vec<f64>> {
    let mut copy = pass::copy(values)?;
    sort_in_parallel(&mut copy)?;
    Ok(copy)
}

/// The value of this `rank`, from 0, which is left in its place with none greater before it and none less after.
pub(crate) fn select(values: &mut [f64], rank: usize) -> f64 {
    as_keys(values, |keys| keys::select(keys, rank));
    values[rank]
}

/// Values in ascending order, with the rows they came from. Equal values keep the order of their rows.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sorted {
    pub(crate) values: Vec<f64>,
    pub(crate) order: Vec<u32>,
}

impl Sorted {
    /// Sorts `x` into the memory that is already held. Long inputs are shared among threads.
    ///
    /// Each row's number replaces the low bits of its key, so a plain sort carries it along. The few runs of
    /// values that differ only in those bits are then put right.
    pub(crate) fn refill(&mut self, x: &[f64]) -> Result<()> {
        const BLOCK: usize = 1 << 14;
        let n = x.len();
        check::rows(n)?;
        if self.values.capacity() < n || self.order.capacity() < n {
            (self.values, self.order) = (memory::zeros(n)?, memory::zeros(n)?);
        }
        self.values.resize(n, 0.0);
        self.order.resize(n, 0);
        if x.is_sorted() {
            self.values.copy_from_slice(x);
            self.order.iter_mut().zip(0..).for_each(|(slot, row)| *slot = row);
            return Ok(());
        }
        let row_mask = n.next_power_of_two() as i64 - 1;
        let keys: &mut [i64] = cast_slice_mut(&mut self.values);
        if n <= BLOCK {
            write_keys(x, 0, row_mask, keys);
            keys::sort(keys);
            fetch(x, row_mask, &mut self.values, &mut self.order);
            return self.repair(x, row_mask, 0..n);
        }
        parallel::for_each(keys.chunks_mut(BLOCK).enumerate(), BLOCK, |(block, keys)| {
            write_keys(x, block * BLOCK, row_mask, keys);
            Ok(())
        })?;
        keys::sort_in_parallel(keys)?;
        let mut first_falls = vec![0; n.div_ceil(BLOCK)];
        let blocks = self.values.chunks_mut(BLOCK).zip(self.order.chunks_mut(BLOCK)).zip(&mut first_falls);
        parallel::for_each(blocks, 2 * BLOCK, |((values, order), fall)| {
            fetch(x, row_mask, values, order);
            *fall = first_fall(values).unwrap_or(values.len() - 1);
            Ok(())
        })?;
        let mut starts = (0..n).step_by(BLOCK).zip(first_falls);
        starts.try_for_each(|(start, fall)| self.repair(x, row_mask, start + fall..n.min(start + BLOCK + 1)))
    }

    /// Sorts each run whose keys were alike, and which has a fall among these places.
    fn repair(&mut self, x: &[f64], row_mask: i64, places: Range<usize>) -> Result<()> {
        let mut from = places.start;
        while let Some(offset) = self.values.get(from..places.end).and_then(first_fall) {
            let at = from + offset;
            let prefix = key(self.values[at]) & !row_mask;
            let alike = |value: &&f64| key(**value) & !row_mask == prefix;
            let start = at - self.values[..at].iter().rev().take_while(alike).count();
            from = at + self.values[at..].iter().take_while(alike).count();
            let (values, order) = (&mut self.values[start..from], &mut self.order[start..from]);
            for (value, &row) in values.iter_mut().zip(&*order) {
                *value = f64::from_bits(((((key(*value) & row_mask) << 32) | i64::from(row)) ^ i64::MIN) as u64);
            }
            keys::sort_in_parallel(cast_slice_mut(values))?;
            fetch(x, row_mask, values, order);
        }
        Ok(())
    }
}

/// The key of a value, with −0 counted as 0.
#[inline(always)]
fn key(value: f64) -> i64 {
    flipped((value + 0.0).to_bits() as i64)
}

/// Writes the keys of the rows from `first` on, each with its row in the low bits.
fn write_keys(x: &[f64], first: usize, row_mask: i64, keys: &mut [i64]) {
    let (n, x) = (keys.len(), &x[first..][..keys.len()]);
    vectorized(
        #[inline(always)]
        move || (0..n).for_each(|at| keys[..n][at] = key(x[..n][at]) & !row_mask | (first + at) as i64),
    );
}

/// The first value that is greater than the next.
fn first_fall(values: &[f64]) -> Option<usize> {
    const RUN: usize = 64;
    let mut runs = values.chunks(RUN).zip(values.get(1..)?.chunks(RUN));
    let start = RUN * runs.position(|(run, next)| run.iter().zip(next).fold(false, |falls, (a, b)| falls | (a > b)))?;
    values[start..].windows(2).position(|pair| pair[0] > pair[1]).map(|offset| start + offset)
}

/// Replaces sorted keys by the values of their rows.
fn fetch(x: &[f64], row_mask: i64, keys: &mut [f64], order: &mut [u32]) {
    for (slot, row) in keys.iter_mut().zip(order) {
        *row = (slot.to_bits() as i64 & row_mask) as u32;
        *slot = x[*row as usize];
    }
}

/// The values of these rows, in that order.
pub(crate) fn gather(values: &[f64], rows: &[u32]) -> Result<Vec<f64>> {
    pass::map(rows, |row| values[row as usize])
}

/// Undoes a [`gather`] of all rows.
pub(crate) fn scatter<T: Pod + Send + Sync>(values: &[T], rows: &[u32]) -> Result<Vec<T>> {
    scatter::to_rows(rows, |k| values[k])
}

/// The values in ascending order, with the rows they came from.
pub(crate) fn argsort(x: &[f64]) -> Result<Sorted> {
    let mut sorted = Sorted::default();
    sorted.refill(x)?;
    Ok(sorted)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::random::Streams;

    #[test]
    fn every_length_and_pattern_matches_the_standard_sort() {
        let mut stream = Streams::new(Some(3)).unwrap().stream(0);
        let patterns: [fn(usize, f64) -> f64; 5] = [
            |_, u| u - 0.5,
            |_, u| (3.0 * u - 1.5).trunc(),
            |_, u| 1e9 + (u * 200.0).floor() * 1e-7,
            |i, _| -(i as f64),
            |i, u| if i % 50 == 0 { f64::INFINITY } else { u.powi(40) },
        ];
        for n in (1..270).chain([1000, 4099, 70_001, 300_007]) {
            for pattern in patterns {
                let x: Vec<f64> = (0..n).map(|i| pattern(i, stream.random())).collect();
                let mut order: Vec<u32> = (0..n as u32).collect();
                order.sort_by(|&a, &b| x[a as usize].partial_cmp(&x[b as usize]).unwrap());
                let expected: Vec<f64> = order.iter().map(|&row| x[row as usize]).collect();
                let found = argsort(&x).unwrap();
                assert!(found.order == order && found.values == expected && sorted(&x).unwrap() == expected, "{n}");
                let (mut copy, rank) = (x.clone(), stream.random_range(0..n));
                assert_eq!(select(&mut copy, rank), expected[rank]);
                assert!(copy.iter().enumerate().all(|(i, &v)| if i < rank {
                    v <= copy[rank]
                } else {
                    v >= copy[rank]
                }));
            }
        }
    }

    #[test]
    #[cfg(not(feature = "python"))]
    fn any_number_of_threads_shares_the_first_split() {
        let mut stream = Streams::new(Some(4)).unwrap().stream(0);
        let patterns: [fn(usize, f64) -> f64; 4] =
            [|_, u| u, |i, u| u - i as f64, |_, u| f64::from(u > 0.9), |i, u| u + (i / 40_000 % 2) as f64];
        for (pattern, threads) in patterns.into_iter().flat_map(|pattern| [(pattern, 3), (pattern, 7)]) {
            let mut x: Vec<f64> = (0..250_001).map(|i| pattern(i, stream.random())).collect();
            let found = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| sorted(&x));
            x.sort_by(f64::total_cmp);
            assert!(found.unwrap() == x);
        }
    }

    #[test]
    fn the_largest_keys_sort() {
        let mut keys: Vec<u64> = (0..500).map(|i| [u64::MAX, u64::MAX, 0, 1 << 63, u64::MAX][i % 5]).collect();
        sort_keys(&mut keys);
        assert!(keys.is_sorted() && keys[199] == 1 << 63 && keys[200] == u64::MAX);
    }
}
