//! A new array whose places are written in any order, as when sorted results go back to their rows. Each write waits
//! on memory, so threads help.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use bytemuck::{Pod, cast_slice};

use super::{Result, memory, parallel};

const SPAN: usize = 1 << 15;

/// The places of the array, which threads share. `T` is made of 32-bit or 64-bit words.
#[derive(Clone, Copy)]
pub(crate) struct Places<'a, T> {
    start: *mut T,
    length: usize,
    _array: PhantomData<&'a mut [T]>,
}

// SAFETY: the array is only written, and only by atomic stores.
unsafe impl<T: Send> Sync for Places<'_, T> {}

impl<T: Pod> Places<'_, T> {
    #[inline(always)]
    pub(crate) fn set(self, place: u32, value: T) {
        const { assert!(align_of::<T>() >= align_of::<AtomicU32>()) };
        assert!((place as usize) < self.length, "the place lies within the array");
        let (slot, value) = (self.start.wrapping_add(place as usize), [value]);
        if align_of::<T>() >= align_of::<AtomicU64>() {
            for (k, &word) in cast_slice(&value).iter().enumerate() {
                // SAFETY: the word is aligned, lies within the array, and has no access that is not atomic.
                unsafe { AtomicU64::from_ptr(slot.cast::<u64>().add(k)) }.store(word, Relaxed);
            }
        } else {
            for (k, &word) in cast_slice(&value).iter().enumerate() {
                // SAFETY: as above.
                unsafe { AtomicU32::from_ptr(slot.cast::<u32>().add(k)) }.store(word, Relaxed);
            }
        }
    }
}

/// So many zeros, after `write` has set some of their places for each range of `0..length`.
pub(crate) fn build<T: Pod + Send>(length: usize, write: &(dyn Fn(Range<usize>, Places<T>) + Sync)) -> Result<Vec<T>> {
    let mut values = memory::zeros(length)?;
    let places = &Places { start: values.as_mut_ptr(), length, _array: PhantomData };
    parallel::briefly((0..length).step_by(SPAN), SPAN / 2, &|start| write(start..length.min(start + SPAN), *places));
    Ok(values)
}

/// The array that has `value(k)` at place `rows[k]`.
#[inline(always)]
pub(crate) fn to_rows<T: Pod + Send>(rows: &[u32], value: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    build(rows.len(), &|range, places| {
        rows[range.clone()].iter().zip(range).for_each(|(&row, k)| places.set(row, value(k)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_and_wide_values_reach_their_rows() {
        for length in [0, 1, SPAN + 1, 9 * SPAN + 2] {
            let rows: Vec<u32> = (0..length as u32).rev().collect();
            assert_eq!(to_rows(&rows, |k| k as u32).unwrap(), rows);
            let wide = to_rows(&rows, |k| [k as f64, 1.0, -(k as f64)]).unwrap();
            assert!(wide.iter().zip(&rows).all(|(found, &k)| *found == [f64::from(k), 1.0, -f64::from(k)]));
        }
    }
}
