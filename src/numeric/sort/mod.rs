//! Sorting and selection of floats, which must not be NaN.

use crate::runtime::{Result, check, ensure, memory};

/// Sorts in place on this thread, without allocating.
pub(crate) fn sort(values: &mut [f64]) {
    values.sort_unstable_by(f64::total_cmp);
}

/// Sorts whole numbers in place on this thread, without allocating.
pub(crate) fn sort_keys(keys: &mut [u64]) {
    keys.sort_unstable();
}

/// A sorted copy. Long inputs are shared among threads, and can be cancelled.
pub(crate) fn sorted(values: &[f64]) -> Result<Vec<f64>> {
    let mut copy = memory::copy(values)?;
    sort(&mut copy);
    Ok(copy)
}

/// The value of this `rank`, from 0, which is left in its place with none greater before it and none less after.
pub(crate) fn select(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// Values in ascending order, with the rows they came from. Equal values keep the order of their rows.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sorted {
    pub(crate) values: Vec<f64>,
    pub(crate) order: Vec<u32>,
}

impl Sorted {
    /// Sorts `x` into the memory that is already held. Long inputs are shared among threads.
    pub(crate) fn refill(&mut self, x: &[f64]) -> Result<()> {
        ensure!(x.len() <= check::MAX_ROWS, "this method takes at most {} rows", check::MAX_ROWS);
        self.order.clear();
        self.order.extend(0..x.len() as u32);
        self.order.sort_by(|&a, &b| (x[a as usize] + 0.0).total_cmp(&(x[b as usize] + 0.0)));
        self.values.clear();
        self.values.extend(self.order.iter().map(|&row| x[row as usize]));
        Ok(())
    }
}

/// The values in ascending order, with the rows they came from.
pub(crate) fn argsort(x: &[f64]) -> Result<Sorted> {
    let mut sorted = Sorted::default();
    sorted.refill(x)?;
    Ok(sorted)
}
