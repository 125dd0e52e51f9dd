//! Makes replicates: the work that all of them share is done once, and each thread has its own buffers.

use std::borrow::Cow;

use ndarray::Array3;

use super::autoregressive::Autoregressive;
use super::fourier::{Aaft, Fourier};
use super::iaaft::Iaaft;
use super::options::{Method, SurrogateOptions};
use super::pseudoperiodic::Pseudoperiodic;
use super::rearrange::Rearrangement;
use crate::numeric::random::Streams;
use crate::numeric::scale::unit_factor_of;
use crate::numeric::sum::min_max;
use crate::runtime::{Columns, Result, Table, blank, check, ensure, memory, parallel, pass};
use crate::series::detrend::remove_polynomial;

/// Writes the replicate of this number, column after column.
pub(super) type Draw<'a> = Box<dyn FnMut(Streams, usize, &mut [f64]) -> Result<()> + 'a>;

/// One kind of surrogate, made ready for some columns.
pub(super) trait Recipe: Sync {
    /// What one thread draws with.
    fn drawer(&self) -> Result<Draw<'_>>;

    /// The nanoseconds that one value takes, roughly.
    fn cost(&self) -> usize;

    /// How many consecutive replicates a draw can write at once.
    fn batch(&self) -> usize {
        1
    }

    /// Itself, if a replicate is only copied pieces of the data.
    fn as_copies(&self) -> Option<&Rearrangement> {
        None
    }
}

/// Surrogates of a series or of the columns of a table, with the shape (count, rows, columns).
///
/// A replicate costs O(n), or O(n log n) for the Fourier kinds, and that for each round of IAAFT.
pub fn surrogates<'a>(x: impl Into<Table<'a>>, options: &SurrogateOptions) -> Result<Array3<f64>> {
    let columns = checked_columns(x.into())?;
    options.check(columns[0].len(), columns.len())?;
    let shape = [options.count, columns[0].len(), columns.len()];
    memory::ensure_available::<f64>(&shape)?;
    Ok(memory::shaped(shape, Generator::new(columns, options)?.draw(options.first, options.count)?))
}

/// Copies of the [`borrowed_columns`].
pub(super) fn checked_columns(table: Table) -> Result<Vec<Vec<f64>>> {
    check_table(table)?;
    Columns::of(table)?.into_owned()
}

/// At least one column of at least four finite values.
pub(super) fn borrowed_columns(table: Table<'_>) -> Result<Vec<Cow<'_, [f64]>>> {
    check_table(table)?;
    Ok(Columns::of(table)?.into_vec())
}

fn check_table(table: Table) -> Result<()> {
    check::has_columns("x", table)?;
    check::finite_table("x", table)?;
    check::min_length("x", table.rows(), 4)?;
    ensure!(table.rows() < check::MAX_ROWS, "x must have fewer than {} rows", check::MAX_ROWS);
    Ok(())
}

pub(super) fn is_constant(column: &[f64]) -> bool {
    let (low, high) = min_max(column);
    low == high
}

/// Refuses values that have left the range of floats, as those made from data near its end can.
pub(super) fn check_in_range(values: &[f64]) -> Result<()> {
    ensure!(check::all_finite(values), "x is so large that its surrogates overflow; rescale it");
    Ok(())
}

/// The source of all replicates of one table.
pub(super) struct Generator {
    rows: usize,
    columns: usize,
    /// One for all columns, or one for each.
    recipes: Vec<Box<dyn Recipe>>,
    /// What is added back to each column; empty if nothing was removed.
    trends: Vec<Vec<f64>>,
    /// Whether the data are so large that a surrogate could overflow.
    is_huge: bool,
    streams: Streams,
}

impl Generator {
    /// The options have been checked.
    pub(super) fn new(mut columns: Vec<Vec<f64>>, options: &SurrogateOptions) -> Result<Self> {
        let is_huge = columns.iter().any(|column| unit_factor_of(column) < 1e-290);
        let mut trends = Vec::new();
        for column in columns.iter_mut().filter(|_| options.detrend > 0) {
            let mut trend = pass::copy(column)?;
            remove_polynomial(column, options.detrend)?;
            check_in_range(column)?;
            trend.iter_mut().zip(&*column).for_each(|(value, rest)| *value -= rest);
            trends.push(trend);
        }
        let width = if options.joint { columns.len() } else { 1 };
        let recipes = columns.chunks(width).map(|group| recipe(group, options)).collect::<Result<_>>()?;
        let streams = Streams::new(options.seed)?;
        Ok(Self { rows: columns[0].len(), columns: columns.len(), recipes, trends, is_huge, streams })
    }

    /// The number of values in a replicate.
    pub(super) fn size(&self) -> usize {
        self.rows * self.columns
    }

    /// The nanoseconds that a replicate takes, roughly.
    pub(super) fn cost(&self) -> usize {
        100 + self.size() * self.recipes[0].cost()
    }

    /// So many replicates from `first` on, made in parallel.
    pub(super) fn draw(&self, first: usize, count: usize) -> Result<Vec<f64>> {
        let batch = if self.columns == 1 { self.recipes[0].batch() } else { 1 };
        let length = memory::elements::<f64>(&[count, self.size()])?;
        if let (Some(copies), 1, []) = (self.recipes[0].as_copies(), self.columns, &self.trends[..]) {
            // Zeroing the result first would double the time.
            let streams = self.streams.branch(0);
            return blank::build(length, |blank| {
                let replicates = blank.chunks(self.rows).enumerate();
                parallel::for_each_with(
                    replicates,
                    self.cost() / 2,
                    || Ok(Vec::new()),
                    |order, (index, out)| {
                        out.concat(|write| copies.pieces(0, streams.stream(first + index), order, write));
                        Ok(())
                    },
                )
            });
        }
        let draw = |worker: &mut Worker, index: usize, out: &mut [f64]| worker.draw(first + index * batch, out);
        parallel::fill_with(length, batch * self.size(), batch * self.cost(), || self.worker(), draw)
    }

    pub(super) fn worker(&self) -> Result<Worker<'_>> {
        let drawers = self.recipes.iter().map(|recipe| recipe.drawer()).collect::<Result<_>>()?;
        let by_column = memory::zeros(if self.columns == 1 { 0 } else { self.size() })?;
        Ok(Worker { generator: self, drawers, by_column })
    }
}

fn recipe(group: &[Vec<f64>], options: &SurrogateOptions) -> Result<Box<dyn Recipe>> {
    Ok(match options.method {
        Method::Shuffle | Method::Block | Method::Cycle | Method::Shift => {
            Box::new(Rearrangement::new(group, options)?)
        }
        Method::Ar | Method::Pseudoperiodic if is_constant(&group[0]) => Box::new(Rearrangement::shifts(group)),
        Method::Pseudoperiodic => Box::new(Pseudoperiodic::new(&group[0], options)?),
        Method::Ar => Box::new(Autoregressive::new(&group[0], options.order)?),
        Method::Fourier => Box::new(Fourier::new(group, options.keep)?),
        Method::Aaft => Box::new(Aaft::new(group, options.keep)?),
        Method::Iaaft => Box::new(Iaaft::new(group, options)?),
    })
}

/// One thread's buffers.
pub(super) struct Worker<'a> {
    generator: &'a Generator,
    drawers: Vec<Draw<'a>>,
    by_column: Vec<f64>,
}

impl Worker<'_> {
    /// Writes a replicate row by row, or a batch of them if there is one column.
    pub(super) fn draw(&mut self, replicate: usize, out: &mut [f64]) -> Result<()> {
        let &Generator { rows, columns, ref trends, is_huge, streams, .. } = self.generator;
        let drawn = if columns == 1 { &mut *out } else { &mut self.by_column };
        let group_size = drawn.len() / self.drawers.len();
        for (group, (draw, values)) in self.drawers.iter_mut().zip(drawn.chunks_mut(group_size)).enumerate() {
            draw(streams.branch(group), replicate, values)?;
        }
        for (column, trend) in drawn.chunks_mut(rows).zip(trends.iter().cycle()) {
            column.iter_mut().zip(trend).for_each(|(value, trend)| *value += trend);
        }
        for (column, values) in self.by_column.chunks(rows).enumerate() {
            out[column..].iter_mut().step_by(columns).zip(values).for_each(|(cell, &value)| *cell = value);
        }
        if is_huge { check_in_range(out) } else { Ok(()) }
    }
}
