//! Allocation that fails with an error. A failed `Vec` allocation would abort the process.
//!
//! Use these wherever a size comes from an option or is a product of sizes.

use bytemuck::Zeroable;
use ndarray::{Array, Array2, Dim, IntoDimension};

use super::{Error, Result, pass};

/// No single array may pass this size (1 TiB), even where the system would promise the memory.
const MAX_BYTES: u128 = 1 << 40;

/// About the largest block that glibc keeps for reuse.
pub(super) const KEPT_BYTES: usize = 30 << 20;

fn too_large(bytes: f64) -> Error {
    let (unit, name) = if bytes < f64::from(1 << 30) { (1 << 20, "MiB") } else { (1 << 30, "GiB") };
    let size = bytes / f64::from(unit);
    Error::TooLarge(format!("this request needs {size:.1} {name} of memory, which is not there; ask for less"))
}

/// The number of elements of an array of `T` of this shape, unless that passes the limit.
pub(crate) fn elements<T>(shape: &[usize]) -> Result<usize> {
    let count = shape.iter().fold(1_u128, |product, &side| product.saturating_mul(side as u128));
    let bytes = count.saturating_mul(size_of::<T>() as u128);
    usize::try_from(count).ok().filter(|_| bytes <= MAX_BYTES).ok_or_else(|| too_large(bytes as f64))
}

/// Refuses at once a job whose arrays, together of this shape, could each be allocated but not all be filled.
pub(crate) fn ensure_available<T>(shape: &[usize]) -> Result<()> {
    const ALWAYS_THERE: usize = 1 << 26;
    let count = elements::<T>(shape)?;
    if count * size_of::<T>() > ALWAYS_THERE {
        // The memory is asked for and given back untouched.
        drop(std::hint::black_box(with_capacity::<T>(count)?));
    }
    Ok(())
}

/// An empty vector with room for `capacity` elements.
pub(crate) fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(elements::<T>(&[capacity])?).map_err(|_| too_large((capacity * size_of::<T>()) as f64))?;
    prefer_huge_pages(&mut vector);
    Ok(vector)
}

/// A vector of zeros.
pub(crate) fn zeros<T: Zeroable + Copy + Send>(length: usize) -> Result<Vec<T>> {
    // Allocators reuse blocks of these sizes, and would clear one on this thread alone. A larger one comes cleared.
    if (1 << 20..KEPT_BYTES).contains(&length.saturating_mul(size_of::<T>())) {
        return pass::collect(length, |range| std::iter::repeat_n(T::zeroed(), range.len()));
    }
    let mut vector = bytemuck::try_zeroed_vec(elements::<T>(&[length])?)
        .map_err(|()| too_large((length * size_of::<T>()) as f64))?;
    prefer_huge_pages(&mut vector);
    Ok(vector)
}

/// The items of an iterator of known length.
pub(crate) fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut vector = with_capacity(items.len())?;
    vector.extend(items);
    Ok(vector)
}

/// A row-major matrix of zeros.
pub(crate) fn matrix<T: Zeroable + Copy + Send>(rows: usize, columns: usize) -> Result<Array2<T>> {
    array([rows, columns])
}

/// A row-major array of zeros.
pub(crate) fn array<T: Zeroable + Copy + Send, const N: usize>(shape: [usize; N]) -> Result<Array<T, Dim<[usize; N]>>>
where
    [usize; N]: IntoDimension<Dim = Dim<[usize; N]>>,
{
    elements::<T>(&shape.map(|side| side.max(1)))?;
    Ok(shaped(shape, zeros(shape.iter().product())?))
}

/// The row-major array of values that were made for this shape.
pub(crate) fn shaped<T, S: IntoDimension>(shape: S, values: Vec<T>) -> Array<T, S::Dim> {
    Array::from_shape_vec(shape.into_dimension(), values).expect("the values were made for this shape")
}

/// Has glibc keep up to 60 MiB of freed memory for the next call, as it does in any process that has freed a large
/// array. Until then it hands each array back to the system, and faulting it in again can double the time of a call.
#[cfg(feature = "python")]
pub(crate) fn keep_freed_memory() {
    let mut block = Vec::<u8>::new();
    _ = block.try_reserve_exact(KEPT_BYTES);
    drop(std::hint::black_box(block));
}

/// Faulting a large array in by 4 KiB pages costs more than most passes over it.
#[cfg(target_os = "linux")]
fn prefer_huge_pages<T>(vector: &mut Vec<T>) {
    const PAGE: usize = 4096;
    let bytes = vector.capacity() * size_of::<T>();
    if bytes >= 4 << 20 {
        let start = vector.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(PAGE);
        // SAFETY: the range lies inside the vector's allocation, and the advice changes no contents.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes - skipped, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_vector: &mut Vec<T>) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oversized_requests_are_errors() {
        assert!(matches!(zeros::<f64>(usize::MAX), Err(Error::TooLarge(_))));
        assert!(matches!(matrix::<f64>(1 << 33, 1 << 33), Err(Error::TooLarge(_))));
        assert!(matches!(with_capacity::<f64>(1 << 40), Err(Error::TooLarge(_))));
    }
}
