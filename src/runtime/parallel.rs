//! Parallel loops that keep order, report progress and can be cancelled.
//!
//! Each takes a `cost`: a rough guess of the nanoseconds that one item takes. Cheap loops stay on the calling
//! thread. Loops may nest. Nothing here lets a result depend on the number of threads, as long as scratch
//! space carries nothing from one item to the next. Of several errors, the earliest item's is returned.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Zeroable;

use super::progress::Steps;
use super::{Error, Result, blank, memory, pool};

/// Below this many nanoseconds of work, waking a worker costs more than it saves.
const MIN_PARALLEL_COST: usize = 80_000;
/// Items are counted and checked for cancellation in batches of about this many nanoseconds.
const BATCH_COST: usize = 15_000;
/// A thread takes up to this many nanoseconds of items at once, and up to so many items.
const RUN_COST: usize = 600_000;
const RUN_ITEMS: usize = 1024;

thread_local! {
    /// Whether this thread is one of several that run a loop.
    static IS_LANE: Cell<bool> = const { Cell::new(false) };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many of the items that are `left` a thread takes: fewer towards the end, so that all finish together.
///
/// Long runs keep threads apart in a new array. Two that reach a fresh huge page at once would each clear a copy of it.
fn run_length(left: usize, cost: usize) -> usize {
    if left < 8 { 1 } else { (left / (2 * pool::threads())).min(RUN_COST / cost.max(1)).clamp(1, RUN_ITEMS) }
}

/// Runs `work` on every item, such as the `chunks_mut` of an output. Each thread makes its `scratch` once.
pub(crate) fn for_each_with<I, S>(
    items: I,
    cost: usize,
    scratch: impl Fn() -> Result<S> + Sync,
    work: impl Fn(&mut S, I::Item) -> Result<()> + Sync,
) -> Result<()>
where
    I: ExactSizeIterator + Send,
{
    let count = items.len();
    if count == 0 {
        return Ok(());
    }
    let batch_size = (BATCH_COST / cost.max(1)).clamp(1, count);
    // A single item leaves the counting to the loops inside it.
    let steps = (count > batch_size).then(|| Steps::new(count));
    let queue = Mutex::new(Ok::<_, (usize, Error)>(items.enumerate()));
    let drain = |recruit: &dyn Fn()| {
        let mut scratch = scratch().map_err(|error| (0, error))?;
        let mut run = Vec::with_capacity(batch_size);
        loop {
            if let Ok(items) = &mut *lock(&queue) {
                let length = run_length(items.len(), cost).max(batch_size);
                run.extend(items.take(length));
            }
            let (mut uncounted, Some(&(last, _))) = (0, run.last()) else { return Ok(()) };
            for (position, item) in run.drain(..) {
                work(&mut scratch, item).map_err(|error| (position, error))?;
                uncounted += 1;
                if let Some(steps) = steps.as_ref().filter(|_| uncounted == batch_size || position == last) {
                    if last + 2 * batch_size < count {
                        recruit();
                    }
                    steps.advance(std::mem::take(&mut uncounted)).map_err(|error| (position, error))?;
                }
            }
        }
    };
    run_lanes(count.div_ceil(batch_size), count.saturating_mul(cost), &|recruit| {
        if let Err((position, error)) = drain(recruit) {
            let mut queue = lock(&queue);
            if !matches!(*queue, Err((earlier, _)) if earlier < position) {
                *queue = Err((position, error));
            }
        }
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop).map_err(|(_, error)| error)
}

fn run_lanes(batches: usize, total_cost: usize, lane: &pool::Lane) {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_LANE.set(self.0);
        }
    }
    let useful = batches.min(2 * (total_cost / MIN_PARALLEL_COST));
    if useful <= 1 || pool::threads() == 1 {
        return lane(&|| ());
    }
    pool::fan_out(useful.min(pool::threads()), &|recruit| {
        let _restore = Restore(IS_LANE.replace(true));
        lane(recruit);
    });
}

/// Runs `work` on every item, neither counted nor cancelled. Within another loop it keeps to its thread: the others
/// are busy, and may be waiting for a lock that this one holds.
pub(super) fn briefly<I>(items: I, cost: usize, work: &(dyn Fn(I::Item) + Sync))
where
    I: ExactSizeIterator + Send,
{
    let count = items.len();
    if count <= 1 || IS_LANE.get() {
        return items.for_each(work);
    }
    let queue = Mutex::new(items);
    let next = || {
        let items = &mut *lock(&queue);
        let length = run_length(items.len(), cost);
        Some(Vec::from_iter(items.take(length))).filter(|run| !run.is_empty())
    };
    run_lanes(count, count.saturating_mul(cost), &|_| std::iter::from_fn(next).flatten().for_each(work));
}

/// Runs `work` on every item.
pub(crate) fn for_each<I>(items: I, cost: usize, work: impl Fn(I::Item) -> Result<()> + Sync) -> Result<()>
where
    I: ExactSizeIterator + Send,
{
    for_each_with(items, cost, || Ok(()), |(), item| work(item))
}

/// The results of `work` on 0, 1, …, `count − 1`. Each thread makes its `scratch` once.
pub(crate) fn map_with<T: Send, S>(
    count: usize,
    cost: usize,
    scratch: impl Fn() -> Result<S> + Sync,
    work: impl Fn(&mut S, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut slots = memory::collect((0..count).map(|_| None))?;
    for_each_with(slots.iter_mut().enumerate(), cost, scratch, |scratch, (index, slot)| {
        *slot = Some(work(scratch, index)?);
        Ok(())
    })?;
    Ok(slots.into_iter().map(|slot| slot.expect("every item ran")).collect())
}

/// The results of `work` on 0, 1, …, `count − 1`.
pub(crate) fn map<T: Send>(count: usize, cost: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    map_with(count, cost, || Ok(()), |(), index| work(index))
}

/// The results of `work` on the ranges that cut `0..length` into blocks of `size`. The `cost` is a block's.
///
/// Combining them in order gives a reduction whose bits do not depend on the threads.
pub(crate) fn map_blocks<T: Send>(
    length: usize,
    size: usize,
    cost: usize,
    work: impl Fn(Range<usize>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    map(length.div_ceil(size), cost, |block| work(block * size..length.min((block + 1) * size)))
}

/// A new array, whose blocks of `size` are filled by `work`. It gets the scratch, the block's number and its zeros.
pub(crate) fn fill_with<T: Zeroable + Copy + Send, S>(
    length: usize,
    size: usize,
    cost: usize,
    scratch: impl Fn() -> Result<S> + Sync,
    work: impl Fn(&mut S, usize, &mut [T]) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    blank::build_on_zeros(length, |blank| {
        for_each_with(blank.chunks(size).enumerate(), cost, scratch, |scratch, (index, block)| {
            work(scratch, index, block.zeroed())
        })
    })
}

/// The same without scratch.
pub(crate) fn fill<T: Zeroable + Copy + Send>(
    length: usize,
    size: usize,
    cost: usize,
    work: impl Fn(usize, &mut [T]) -> Result<()> + Sync,
) -> Result<Vec<T>> {
    fill_with(length, size, cost, || Ok(()), |(), index, block| work(index, block))
}

/// The results of two jobs, each of about this `cost`, run side by side.
pub(crate) fn join<A: Send, B: Send>(
    cost: usize,
    first: impl FnOnce() -> Result<A> + Send,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    if cost < MIN_PARALLEL_COST / 2 {
        return Ok((first()?, second()?));
    }
    let (mut a, mut b) = (Err(Error::Cancelled), Err(Error::Cancelled));
    let jobs: [Box<dyn FnOnce() + Send>; 2] = [Box::new(|| a = first()), Box::new(|| b = second())];
    let queue = Mutex::new(jobs.into_iter());
    let next = || lock(&queue).next();
    run_lanes(2, cost.saturating_mul(2), &|_| std::iter::from_fn(next).for_each(|job| job()));
    drop(queue);
    Ok((a?, b?))
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;
    use std::time::Duration;

    use super::*;
    use crate::runtime::{invalid, supervise};

    #[test]
    fn nested_loops_keep_order() {
        let sums = map(40, 1_000_000, |i| Ok(map(100, 10_000, |j| Ok(i * j))?.iter().sum::<usize>()));
        assert_eq!(sums, Ok((0..40).map(|i| i * 4950).collect()));
    }

    #[test]
    fn the_earliest_error_wins() {
        let outcome = map(1000, 20_000, |i| if i >= 17 { Err(invalid!("item {i}")) } else { Ok(()) });
        assert_eq!(outcome, Err(invalid!("item 17")));
    }

    #[test]
    fn an_observer_stops_a_loop() {
        let nap = |_| {
            std::thread::sleep(Duration::from_millis(1));
            Ok(())
        };
        let outcome = supervise(|_| ControlFlow::Break(()), || map(100_000, 1_000_000, nap));
        assert_eq!(outcome, Err(Error::Cancelled));
    }
}
