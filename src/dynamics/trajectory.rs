//! One series or several as a path through a state space.

use ndarray::Array2;

use super::dimension;
use super::series::{Lags, Series};
use crate::numeric::scale::unit_factor;
use crate::numeric::sum::min_max;
use crate::runtime::{Columns, Result, Table, check, ensure, memory, parallel};

/// The delay embedding: row i is (x_i, x_{i+τ}, …, x_{i+(m−1)τ}). The columns of a table give a block each.
pub fn embed<'a>(x: impl Into<Table<'a>>, dimension: usize, delay: usize) -> Result<Array2<f64>> {
    let table = x.into();
    let columns = finite_columns(table)?;
    check::at_least("dimension", dimension, 1)?;
    check::at_least("delay", delay, 1)?;
    let count = Lags { dimension, delay, horizon: 0, theiler: 0 }.count(table.rows(), 1)?;
    check_varying(columns.iter().map(min_max))?;
    let coordinates: Vec<&[f64]> =
        columns.iter().flat_map(|column| (0..dimension).map(move |axis| &column[axis * delay..][..count])).collect();
    // Stored by columns, each coordinate is one plain copy.
    let mut states = memory::matrix(coordinates.len(), count)?;
    let cells = states.as_slice_mut().expect("a new matrix is contiguous");
    parallel::for_each(cells.chunks_mut(count).zip(coordinates), count, |(cells, coordinate)| {
        cells.copy_from_slice(coordinate);
        Ok(())
    })?;
    Ok(states.reversed_axes())
}

fn finite_columns(table: Table) -> Result<Columns> {
    ensure!(table.columns() > 0, "x needs at least 1 column, but has 0");
    check::finite_table("x", table)?;
    check::min_length("x", table.rows(), 2)?;
    Columns::of(table)
}

fn check_varying(mut ranges: impl Iterator<Item = (f64, f64)>) -> Result<()> {
    ensure!(ranges.any(|(low, high)| low < high), "x is constant, so it has no dynamics to measure");
    Ok(())
}

/// Columns in common units, of which at least one varies.
pub(crate) struct Trajectory {
    pub(super) columns: Vec<Series>,
}

impl Trajectory {
    pub(crate) fn new(table: Table) -> Result<Self> {
        let columns = finite_columns(table)?;
        let ranges: Vec<_> = columns.iter().map(min_max).collect();
        let factor = unit_factor(ranges.iter().fold(0.0, |largest, (low, high)| high.max(-low).max(largest)));
        let mut columns = columns.iter().map(|column| Series::scaled(column, factor)).collect::<Result<Vec<_>>>()?;
        check_varying(columns.iter().map(|column| (column.low, column.high)))?;
        let margin = columns.iter().fold(0.0, |largest, column| column.margin.max(largest));
        columns.iter_mut().for_each(|column| column.margin = margin);
        Ok(Self { columns })
    }

    /// The column with the longest time scale, which sets the defaults.
    pub(super) fn slowest(&self) -> Result<&Series> {
        let mut slowest = &self.columns[0];
        for column in &self.columns[1..] {
            if column.time_scale()? > slowest.time_scale()? {
                slowest = column;
            }
        }
        Ok(slowest)
    }

    /// Settles the lags. The dimension defaults to 1 for several columns, and is estimated for one.
    pub(super) fn lags(&self, dimension: Option<usize>, delay: Option<usize>, theiler: Option<usize>) -> Result<Lags> {
        let dimension = match (dimension, self.columns.as_slice()) {
            (Some(given), _) => given,
            (None, [series]) => dimension::estimate(series, delay, theiler)?,
            (None, _) => 1,
        };
        self.slowest()?.lags(dimension, delay, theiler)
    }

    /// The coordinates of the states, column after column, if there are at least `least` states.
    pub(super) fn states(&self, lags: Lags, least: usize) -> Result<Vec<&[f64]>> {
        let count = lags.count(self.columns[0].len(), least)?;
        Ok(self.columns.iter().flat_map(|column| column.coordinates(lags, 0, count)).collect())
    }
}
