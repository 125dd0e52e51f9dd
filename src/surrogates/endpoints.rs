//! Cutting a series so that its ends meet.
//!
//! The Fourier transform treats a series as periodic, so a jump between its ends would become noise in every surrogate.

use std::ops::Range;

use ndarray::Array2;

use super::generator::borrowed_columns;
use crate::dynamics::Series;
use crate::numeric::simd::{lesser, reduce, update};
use crate::numeric::sum::min_max;
use crate::runtime::{Result, Table, ensure, invalid, memory, parallel, pass};

/// Lengths with no other prime factors transform fastest.
const PRIMES: [usize; 5] = [2, 3, 5, 7, 11];
const BLOCK: usize = 1024;

/// The result of [`match_endpoints`].
#[derive(Debug, Clone, PartialEq)]
pub struct Segment {
    /// The rows from `start` up to `stop`.
    pub values: Array2<f64>,
    /// The first row.
    pub start: usize,
    /// The row after the last.
    pub stop: usize,
    /// The jump and the slip in slope where it wraps round, in standard deviations.
    pub mismatch: f64,
}

/// The segment that wraps round best, among those that lose at most the share `trim` of the rows.
///
/// With Δ_j = (x_{stop+j} − x_{start+j})/s, it minimises √(Δ_0² + (Δ_1 − Δ_0)²) over the lengths with no prime factor
/// above 11. Of equals it takes the longest, then the earliest. The cost is O(trim·n) for each such length.
pub fn match_endpoints<'a>(x: impl Into<Table<'a>>, trim: f64) -> Result<Segment> {
    let columns = borrowed_columns(x.into())?;
    ensure!(trim > 0.0 && trim <= 0.5, "trim must be above 0 and at most 0.5, not {trim}");
    let (rows, mismatch) = best_segment(&columns, trim)?.ok_or_else(|| {
        invalid!("no length within trim of the {} values of x qualifies; raise trim or give more", columns[0].len())
    })?;
    Ok(Segment { values: rows_of(&columns, rows.clone())?, start: rows.start, stop: rows.end, mismatch })
}

/// Some rows of the columns, as a table.
pub(super) fn rows_of(columns: &[impl AsRef<[f64]>], rows: Range<usize>) -> Result<Array2<f64>> {
    if let [column] = columns {
        return Ok(memory::shaped([rows.len(), 1], pass::copy(&column.as_ref()[rows])?));
    }
    const BLOCK: usize = 4096;
    let (width, columns) = (columns.len(), Vec::from_iter(columns.iter().map(|column| &column.as_ref()[rows.clone()])));
    let cells = parallel::fill(rows.len() * width, BLOCK * width, BLOCK * width, |block, cells: &mut [f64]| {
        for (j, column) in columns.iter().enumerate() {
            cells.chunks_exact_mut(width).zip(&column[block * BLOCK..]).for_each(|(row, &value)| row[j] = value);
        }
        Ok(())
    })?;
    Ok(memory::shaped([rows.len(), width], cells))
}

/// The rows of the best segment and its mismatch, if any length qualifies.
pub(super) fn best_segment(columns: &[impl AsRef<[f64]>], trim: f64) -> Result<Option<(Range<usize>, f64)>> {
    let mut varying = columns.iter().map(|column| Series::new(column.as_ref())).collect::<Result<Vec<_>>>()?;
    varying.retain(|series| !series.is_constant());
    let (n, margin) =
        (columns[0].as_ref().len(), varying.iter().map(|series| series.margin / series.deviation).sum::<f64>());
    let spare = (trim * n as f64) as usize;
    let lengths = smooth_lengths(n - spare, n - 2);
    // The starts go by in blocks that stay in the first cache.
    let blocks = |length: usize| (0..n - 1 - length).step_by(BLOCK).map(move |at| at..(n - 1 - length).min(at + BLOCK));
    let least_in = |length: usize, starts: Range<usize>| match &varying[..] {
        [series] => {
            reduce(ends(series, length, starts), [f64::INFINITY], |ends| [mismatch(ends)], |_, a, b| lesser(a, b))[0]
                * series.deviation.powi(-2)
        }
        _ => min_max(&squared_mismatches(&varying, length, starts)).0,
    };
    let least = parallel::map(lengths.len(), spare * columns.len() / 4, |at| {
        Ok(blocks(lengths[at]).fold(f64::INFINITY, |least, starts| least.min(least_in(lengths[at], starts))))
    })?;
    let limit = min_max(&least).0.sqrt() + margin;
    let is_best = |square: &f64| square.sqrt() <= limit;
    let Some(length) = least.iter().rposition(is_best).map(|at| lengths[at]) else { return Ok(None) };
    let block = blocks(length).find(|starts| is_best(&least_in(length, starts.clone()))).unwrap_or_default();
    let found = block.clone().zip(squared_mismatches(&varying, length, block)).find(|(_, square)| is_best(square));
    Ok(found.map(|(start, square)| (start..start + length, square.sqrt())))
}

/// For segments of one length: their first two values, and the two after their last.
fn ends(series: &Series, length: usize, starts: Range<usize>) -> [&[f64]; 4] {
    [0, 1, length, length + 1].map(|offset| &series.values[offset..][starts.clone()])
}

/// The squared jump and slip.
#[inline(always)]
fn mismatch([first, second, after, next]: [f64; 4]) -> f64 {
    let jump = after - first;
    let slip = next - second - jump;
    jump * jump + slip * slip
}

/// The squared mismatches of the segments of one length, for some of their starts.
fn squared_mismatches(columns: &[Series], length: usize, starts: Range<usize>) -> Vec<f64> {
    let mut squares = vec![0.0; starts.len()];
    for series in columns {
        let inverse = series.deviation.powi(-2);
        update(&mut squares, ends(series, length, starts.clone()), |square, ends| square + mismatch(ends) * inverse);
    }
    squares
}

/// The products of [`PRIMES`] from `least` to `most`, ascending.
fn smooth_lengths(least: usize, most: usize) -> Vec<usize> {
    let multiples = |lengths: Vec<usize>, prime: usize| {
        let powers = |length| std::iter::successors(Some(length), move |length: &usize| length.checked_mul(prime));
        lengths.into_iter().flat_map(|length| powers(length).take_while(|&length| length <= most)).collect()
    };
    let mut lengths = PRIMES.into_iter().fold(vec![1], multiples);
    lengths.retain(|&length| length >= least);
    lengths.sort_unstable();
    lengths
}
