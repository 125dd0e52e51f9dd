//! New arrays that are written piece by piece. Zeroing one first would take a pass of its own, on one thread.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;

use super::{Result, memory};

/// A piece of a new array, which must be written once.
pub(crate) struct Blank<'a, T> {
    slots: &'a mut [MaybeUninit<T>],
    /// How much of the whole array is written.
    written: &'a AtomicUsize,
    /// Whether the slots hold zeros already.
    is_cleared: bool,
}

/// An array that is allocated, and not yet written.
pub(crate) struct Fresh<T> {
    values: Vec<T>,
    length: usize,
    written: AtomicUsize,
}

impl<T: Copy> Fresh<T> {
    pub(crate) fn new(length: usize) -> Result<Self> {
        Ok(Self { values: memory::with_capacity(length)?, length, written: AtomicUsize::new(0) })
    }

    /// All of it, to be written.
    pub(crate) fn blank(&mut self) -> Blank<'_, T> {
        *self.written.get_mut() = 0;
        Blank { slots: &mut self.values.spare_capacity_mut()[..self.length], written: &self.written, is_cleared: false }
    }

    pub(crate) fn finish(mut self) -> Vec<T> {
        assert_eq!(self.written.into_inner(), self.length, "every piece of a new array is written");
        // SAFETY: the pieces do not overlap, and each is counted only once it is full.
        unsafe { self.values.set_len(self.length) };
        self.values
    }
}

/// The array that `write` fills.
pub(crate) fn build<T: Copy>(length: usize, write: impl FnOnce(Blank<T>) -> Result<()>) -> Result<Vec<T>> {
    let mut fresh = Fresh::new(length)?;
    write(fresh.blank())?;
    Ok(fresh.finish())
}

/// The same for a `write` that starts each piece from [`zeroed`](Blank::zeroed), which then costs a large array nothing.
pub(crate) fn build_on_zeros<T: Zeroable + Copy + Send>(
    length: usize,
    write: impl FnOnce(Blank<T>) -> Result<()>,
) -> Result<Vec<T>> {
    if length.saturating_mul(size_of::<T>()) < memory::KEPT_BYTES {
        return build(length, write);
    }
    let mut values = memory::zeros::<T>(length)?;
    // SAFETY: the two types have one layout, and a blank writes only initialised values.
    let slots = unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), length) };
    write(Blank { slots, written: &AtomicUsize::new(0), is_cleared: true })?;
    Ok(values)
}

impl<'a, T: Copy> Blank<'a, T> {
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Takes a piece off the front.
    pub(crate) fn split_off(&mut self, length: usize) -> Self {
        let slots = self.slots.split_off_mut(..length).expect("the piece lies within the array");
        Self { slots, ..*self }
    }

    /// Pieces of this size, and a shorter last one.
    pub(crate) fn chunks(self, size: usize) -> impl ExactSizeIterator<Item = Self> {
        let Self { written, is_cleared, .. } = self;
        self.slots.chunks_mut(size).map(move |slots| Self { slots, written, is_cleared })
    }

    /// Writes the first items, of which there must be enough.
    #[inline(always)]
    pub(crate) fn collect(self, items: impl IntoIterator<Item = T>) -> &'a mut [T] {
        let mut count = 0;
        for (slot, item) in self.slots.iter_mut().zip(items) {
            slot.write(item);
            count += 1;
        }
        assert_eq!(count, self.slots.len(), "there is an item for every slot");
        self.written.fetch_add(count, Relaxed);
        // SAFETY: every slot was just written.
        unsafe { self.slots.assume_init_mut() }
    }

    pub(crate) fn copy(self, values: &[T]) -> &'a mut [T] {
        let copy = self.slots.write_copy_of_slice(values);
        self.written.fetch_add(copy.len(), Relaxed);
        copy
    }

    /// Writes the slices that `pieces` hands over, end to end. They must fill it.
    #[inline(always)]
    pub(crate) fn concat(self, pieces: impl FnOnce(&mut dyn FnMut(&[T]))) {
        let (length, mut rest) = (self.len(), self.slots);
        pieces(&mut |piece| _ = rest.split_off_mut(..piece.len()).expect("the piece fits").write_copy_of_slice(piece));
        assert!(rest.is_empty(), "there is a value for every slot");
        self.written.fetch_add(length, Relaxed);
    }

    /// Zeros, which are then in the cache of the thread that goes on to use them.
    pub(crate) fn zeroed(self) -> &'a mut [T]
    where
        T: Zeroable,
    {
        if self.is_cleared {
            // SAFETY: the slots were made from initialised values.
            return unsafe { self.slots.assume_init_mut() };
        }
        let zeros = std::iter::repeat_n(T::zeroed(), self.len());
        self.collect(zeros)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_join_up() {
        let built = build(7, |mut blank| {
            blank.split_off(1).copy(&[1]);
            blank.split_off(1).concat(|write| [&[][..], &[2]].into_iter().for_each(write));
            blank.split_off(1).zeroed();
            blank.chunks(3).for_each(|piece| _ = piece.collect(5..));
            Ok(())
        });
        assert_eq!(built, Ok(vec![1, 2, 0, 5, 6, 7, 5]));
    }

    #[test]
    fn large_and_small_arrays_start_from_zeros() {
        for length in [5, memory::KEPT_BYTES / 8 + 1] {
            let mark = |blank: Blank<u64>| blank.chunks(length / 2).for_each(|piece| piece.zeroed()[0] += 1);
            let built = build_on_zeros(length, |blank| {
                mark(blank);
                Ok(())
            });
            assert_eq!(built.unwrap().iter().sum::<u64>(), 3);
        }
    }

    #[test]
    #[should_panic(expected = "every piece")]
    fn a_gap_is_never_read() {
        _ = build::<f64>(3, |mut blank| Ok(_ = blank.split_off(2).zeroed()));
    }
}
