//! Finds the segment of a curve that each row falls on.

use bytemuck::Pod;

use crate::numeric::sort::{Sorted, argsort, scatter};
use crate::runtime::{Result, parallel};

/// Searches that run side by side, so that none waits for its own loads.
const LANES: usize = 8;
const BLOCK: usize = 4096;
/// With this many abscissae and rows, sorting the rows costs less than missing the cache in every search.
const SORT_FROM: usize = 1 << 17;

/// Calls `visit` with the position and the segment of each x. Segment i runs from `abscissae[i]` up to the next
/// abscissa; the first and the last also hold all that lies beyond them.
#[inline(always)]
pub(super) fn for_each(abscissae: &[f64], x: &[f64], mut visit: impl FnMut(usize, usize)) {
    let starts = &abscissae[..abscissae.len().max(2) - 1];
    for (chunk, values) in x.chunks(LANES).enumerate() {
        let lanes: [f64; LANES] = std::array::from_fn(|lane| values[lane.min(values.len() - 1)]);
        let mut found = [0; LANES];
        let mut size = starts.len();
        while size > 1 {
            let half = size / 2;
            for (first, value) in found.iter_mut().zip(lanes) {
                *first = std::hint::select_unpredictable(starts[*first + half] <= value, *first + half, *first);
            }
            size -= half;
        }
        found[..values.len()].iter().enumerate().for_each(|(lane, &segment)| visit(chunk * LANES + lane, segment));
    }
}

/// The result of `at(x, segment)` for each x, in parallel.
pub(super) fn map<T: Pod + Send + Sync>(
    abscissae: &[f64],
    x: &[f64],
    at: impl Fn(f64, usize) -> T + Sync,
) -> Result<Vec<T>> {
    let sorted = (abscissae.len().min(x.len()) >= SORT_FROM && !x.is_sorted()).then(|| argsort(x)).transpose()?;
    let x = sorted.as_ref().map_or(x, |sorted| &sorted.values);
    let cost = BLOCK * (2 + abscissae.len().ilog2() as usize / 2);
    let results = parallel::fill(x.len(), BLOCK, cost, |block, results| {
        let x = &x[block * BLOCK..][..results.len()];
        for_each(abscissae, x, |row, segment| results[row] = at(x[row], segment));
        Ok(())
    })?;
    if let Some(Sorted { order, .. }) = sorted { scatter(&results, &order) } else { Ok(results) }
}
