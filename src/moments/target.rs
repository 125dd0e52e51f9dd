//! The targets that partial moments are taken about.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::scan::Source;
use crate::runtime::{Result, check, ensure, invalid, memory};

/// One or more targets for each column of a table.
#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    /// Each column's mean.
    Mean,
    /// One number for all columns.
    Value(f64),
    /// A row for each target: of shape (k, 1) to serve all columns, or (k, columns).
    Rows(ArrayView2<'a, f64>),
}

impl From<f64> for Target<'_> {
    fn from(value: f64) -> Self {
        Self::Value(value)
    }
}

impl<'a> Target<'a> {
    /// Several targets, each of which serves all columns.
    pub fn each(values: &'a [f64]) -> Self {
        Self::Rows(ndarray::aview1(values).insert_axis(Axis(1)))
    }

    /// One target, with a value for each column.
    pub fn per_column(values: &'a [f64]) -> Self {
        Self::Rows(ndarray::aview1(values).insert_axis(Axis(0)))
    }

    /// The checked targets as (k, columns).
    pub(super) fn resolve(self, name: &str, source: &Source) -> Result<Array2<f64>> {
        let columns = source.table.columns();
        match self {
            Self::Mean => Ok(Array1::from(source.means()?).insert_axis(Axis(0))),
            Self::Value(value) => check::number(name, value).map(|()| Array2::from_elem((1, columns), value)),
            Self::Rows(rows) => broadcast(name, rows, columns),
        }
    }

    /// The one checked target of each column.
    pub(super) fn resolve_one(self, source: &Source) -> Result<Vec<f64>> {
        let targets = self.resolve("target", source)?;
        ensure!(
            targets.nrows() == 1,
            "target must be one number, or one for each column, not {} targets",
            targets.nrows()
        );
        Ok(targets.row(0).to_vec())
    }
}

/// Finite targets of shape (k, 1) or (k, columns), as (k, columns).
pub(super) fn broadcast(name: &str, rows: ArrayView2<f64>, columns: usize) -> Result<Array2<f64>> {
    check::finite_table(name, rows.into())?;
    let mut targets = memory::matrix(rows.nrows(), columns)?;
    targets.assign(&rows.broadcast((rows.nrows(), columns)).ok_or_else(|| {
        invalid!(
            "{name} has {} values for {columns} columns: give one for all, one for each, or k of them in shape (k, 1)",
            rows.ncols()
        )
    })?);
    Ok(targets)
}
