//! One pass over the columns of a table in any layout, without copying it, and with the same bits in each.

use ndarray::{ArrayView2, Axis, s};

use crate::numeric::sum::{Compensated, sum, sums};
use crate::numeric::transpose::gather_columns;
use crate::runtime::{NanPolicy, Result, Table, check, invalid, memory, parallel};

/// The values that an accumulator takes at once. They stay in the first-level cache.
pub(super) const BLOCK: usize = 2048;
/// The rows of one parallel task.
pub(super) const SPAN: usize = 32 * BLOCK;
/// The columns of one parallel task: a cache line of a row-major table.
const GROUP: usize = 8;

/// A summary that grows block by block.
pub(super) trait Accumulator: Send {
    /// Takes in a block that is not empty. If a value is not finite, it changes nothing and returns false.
    fn add(&mut self, block: &[f64]) -> bool;
    /// Takes in the summary of later values.
    fn merge(&mut self, other: &Self);
}

impl<A: Accumulator> Accumulator for Vec<A> {
    fn add(&mut self, block: &[f64]) -> bool {
        if self.is_empty() { check::all_finite(block) } else { self.iter_mut().all(|each| each.add(block)) }
    }

    fn merge(&mut self, other: &Self) {
        self.iter_mut().zip(other).for_each(|(each, other)| each.merge(other));
    }
}

/// The argument `x`, less any benchmark, with the policy for its missing values.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) table: Table<'a>,
    pub(super) benchmark: Option<&'a [f64]>,
    pub(super) policy: NanPolicy,
}

impl<'a> Source<'a> {
    pub(super) fn new(table: Table<'a>, policy: NanPolicy) -> Self {
        Self { table, benchmark: None, policy }
    }

    /// Each column's number of values and its summary. `passes` is about how often that reads a block.
    pub(super) fn scan<A: Accumulator>(
        &self,
        passes: usize,
        start: impl Fn(usize) -> A + Sync,
    ) -> Result<Vec<(usize, A)>> {
        let (rows, columns) = self.table.values.dim();
        let (spans, groups) = (rows.div_ceil(SPAN).max(1), columns.div_ceil(GROUP));
        let cost = rows.min(SPAN) * columns.min(GROUP) * (passes + columns.min(2)) / 8;
        let scratch = || Ok((Vec::new(), Vec::new()));
        let tasks = parallel::map_with(spans * groups, cost, scratch, |(tile, kept), task| {
            let (first_row, first) = (task / groups * SPAN, task % groups * GROUP);
            let part =
                self.table.values.slice(s![first_row..rows.min(first_row + SPAN), first..columns.min(first + GROUP)]);
            let mut summaries: Vec<_> = (0..part.ncols()).map(|j| (0, start(first + j))).collect();
            for (index, rows) in part.axis_chunks_iter(Axis(0), BLOCK).enumerate() {
                for (block, (count, summary)) in contiguous(rows, tile).zip(&mut summaries) {
                    *count += self.add(summary, block, first_row + index * BLOCK, kept)?;
                }
            }
            Ok(summaries)
        })?;
        let mut summaries = tasks.into_iter().flatten();
        let mut totals: Vec<_> = summaries.by_ref().take(columns).collect();
        for (column, (count, summary)) in (0..columns).cycle().zip(summaries) {
            totals[column].0 += count;
            totals[column].1.merge(&summary);
        }
        Ok(totals)
    }

    /// Like [`scan`](Self::scan), but refuses a column with fewer than `least` values.
    pub(super) fn scan_at_least<A: Accumulator>(
        &self,
        least: usize,
        passes: usize,
        start: impl Fn(usize) -> A + Sync,
    ) -> Result<Vec<(usize, A)>> {
        let totals = self.scan(passes, start)?;
        for (column, &(count, _)) in totals.iter().enumerate() {
            check::min_length(self.table.describe("x", column), count, least)?;
        }
        Ok(totals)
    }

    /// Adds a block, and returns how many of its values counted.
    fn add(
        &self,
        summary: &mut impl Accumulator,
        block: &[f64],
        first_row: usize,
        kept: &mut Vec<f64>,
    ) -> Result<usize> {
        if self.benchmark.is_none() && summary.add(block) {
            return Ok(block.len());
        }
        self.keep(block, first_row, kept)?;
        if kept.is_empty() || summary.add(kept) { Ok(kept.len()) } else { Err(overflow()) }
    }

    /// Sets `kept` to the values that count, less the benchmark.
    fn keep(&self, values: &[f64], first_row: usize, kept: &mut Vec<f64>) -> Result<()> {
        let benchmark = self.benchmark.map(|benchmark| &benchmark[first_row..][..values.len()]);
        let clean = check::all_finite(values) && benchmark.is_none_or(check::all_finite);
        if !clean && self.policy == NanPolicy::Raise {
            check::finite_table("x", self.table)?;
            check::finite("benchmark", self.benchmark.unwrap_or_default())?;
        }
        kept.clear();
        match benchmark {
            Some(benchmark) if clean => kept.extend(values.iter().zip(benchmark).map(|(value, base)| value - base)),
            Some(benchmark) => {
                let rows = values.iter().zip(benchmark).filter(|(value, base)| value.is_finite() && base.is_finite());
                kept.extend(rows.map(|(value, base)| value - base));
            }
            None if clean => kept.extend(values),
            None => kept.extend(values.iter().filter(|value| value.is_finite())),
        }
        Ok(())
    }

    /// A copy of the values of a column that count. There is at least one.
    pub(super) fn column(&self, column: usize) -> Result<Vec<f64>> {
        let mut kept = memory::with_capacity(self.table.rows())?;
        let values = self.table.values.column(column);
        match values.to_slice() {
            Some(values) => self.keep(values, 0, &mut kept)?,
            None => self.keep(&memory::collect(values.iter().copied())?, 0, &mut kept)?,
        }
        check::min_length(self.table.describe("x", column), kept.len(), 1)?;
        if self.benchmark.is_none() || check::all_finite(&kept) { Ok(kept) } else { Err(overflow()) }
    }

    /// Each column's mean, or 0 if it has no values. Equal values give exactly that value.
    pub(super) fn means(&self) -> Result<Vec<f64>> {
        let totals = self.scan(2, |_| Total::default())?;
        let means: Vec<f64> = totals.into_iter().map(|(count, total)| total.mean(count.max(1) as f64)).collect();
        if check::all_finite(&means) { Ok(means) } else { Err(overflow()) }
    }
}

fn overflow() -> crate::Error {
    invalid!("x is too large to be summed in float64: rescale it")
}

/// The columns of a few rows as slices, copied into `tile` if they are not contiguous.
fn contiguous<'a>(rows: ArrayView2<'a, f64>, tile: &'a mut Vec<f64>) -> impl Iterator<Item = &'a [f64]> {
    let (length, width) = rows.dim();
    if rows.column(0).to_slice().is_none() {
        tile.resize(tile.len().max(length * width), 0.0);
        gather_columns(rows, &mut tile[..length * width]);
    }
    let tile = &*tile;
    (0..width)
        .map(move |j| rows.index_axis_move(Axis(1), j).to_slice().unwrap_or_else(|| &tile[j * length..][..length]))
}

/// A sum to about twice the precision of a float.
#[derive(Default)]
struct Total(Compensated);

impl Total {
    fn add_product(&mut self, a: f64, b: f64) {
        self.0 += a * b;
        self.0 += a.mul_add(b, -(a * b));
    }

    fn mean(mut self, count: f64) -> f64 {
        let rough = self.0.value() / count;
        self.add_product(-rough, count);
        rough + self.0.value() / count
    }
}

impl Accumulator for Total {
    fn add(&mut self, block: &[f64]) -> bool {
        let rough = sum(block) / block.len() as f64;
        if !rough.is_finite() {
            return false;
        }
        self.add_product(rough, block.len() as f64);
        self.0 += sums([block], |[value]| [value - rough])[0];
        true
    }

    fn merge(&mut self, other: &Self) {
        self.0 += other.0;
    }
}
