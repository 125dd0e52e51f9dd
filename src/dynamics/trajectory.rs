//! One series or several as a path through a state space.

use ndarray::Array2;

use super::dimension;
use super::series::{Lags, Series, check_varying};
use crate::numeric::centering::Centering;
use crate::numeric::scale::unit_factor;
use crate::runtime::{Columns, Result, Table, blank, check, memory, parallel};

/// The delay embedding: row i is (x_i, x_{i+τ}, …, x_{i+(m−1)τ}). The columns of a table give a block each.
pub fn embed<'a>(x: impl Into<Table<'a>>, dimension: usize, delay: usize) -> Result<Array2<f64>> {
    const PIECE: usize = 1 << 14;
    let table = x.into();
    let columns = finite_columns(table)?;
    check::at_least("dimension", dimension, 1)?;
    check::at_least("delay", delay, 1)?;
    let count = Lags { dimension, delay, horizon: 0, theiler: 0 }.count(table.rows(), 1)?;
    check_varying(columns.iter().any(|column| column.iter().any(|&value| value != column[0])))?;
    let coordinates: Vec<&[f64]> =
        columns.iter().flat_map(|column| (0..dimension).map(move |axis| &column[axis * delay..][..count])).collect();
    // Stored by columns, each coordinate is one plain copy.
    let cells = blank::build(memory::elements::<f64>(&[coordinates.len(), count])?, |mut blank| {
        let pieces = coordinates.iter().flat_map(|coordinate| coordinate.chunks(PIECE));
        let pieces: Vec<_> = pieces.map(|piece| (blank.split_off(piece.len()), piece)).collect();
        parallel::for_each(pieces.into_iter(), count.min(PIECE) / 2, |(blank, piece)| Ok(_ = blank.copy(piece)))
    })?;
    Ok(memory::shaped([coordinates.len(), count], cells).reversed_axes())
}

fn finite_columns(table: Table) -> Result<Columns> {
    check::has_columns("x", table)?;
    check::finite_table("x", table)?;
    check::min_length("x", table.rows(), 2)?;
    Columns::of(table)
}

/// Columns in common units, of which at least one varies.
pub(crate) struct Trajectory {
    pub(super) columns: Vec<Series>,
}

impl Trajectory {
    pub(crate) fn new(table: Table) -> Result<Self> {
        let columns = finite_columns(table)?;
        let centerings: Vec<_> = columns.iter().map(Centering::of).collect();
        let factor = unit_factor(centerings.iter().fold(0.0, |largest, own| own.high.max(-own.low).max(largest)));
        let scaled = columns.iter().zip(centerings).map(|(column, own)| Series::scaled(column, own, factor));
        let mut columns = scaled.collect::<Result<Vec<_>>>()?;
        check_varying(columns.iter().any(|column| !column.is_constant()))?;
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
