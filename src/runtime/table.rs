//! The two shapes in which many variables arrive: a table, and samples of any lengths.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::ops::Index;

use ndarray::{Array2, ArrayBase, ArrayView1, ArrayView2, Axis, Data, Ix1, Ix2, s};

use super::blank::Fresh;
use super::{NanPolicy, Result, check, ensure, memory, parallel, pass};

/// Borrowed observations (rows) of variables (columns), in any memory layout.
///
/// Functions take `impl Into<Table>`: pass `&array` or a view. One with one axis, or a slice, is a single column.
#[derive(Debug, Clone, Copy)]
pub struct Table<'a> {
    pub(crate) values: ArrayView2<'a, f64>,
    pub(crate) names: Option<&'a [String]>,
}

type ColumnWork<'a> = dyn Fn(usize, &[f64], &mut [f64]) -> Result<()> + Sync + 'a;

impl<'a> Table<'a> {
    /// A table whose columns have names, which error messages then use.
    pub fn named(values: ArrayView2<'a, f64>, names: &'a [String]) -> Result<Self> {
        let (given, columns) = (names.len(), values.ncols());
        ensure!(given == columns, "there are {given} names for {columns} columns");
        Ok(Self { values, names: Some(names) })
    }

    /// The number of observations.
    pub fn rows(&self) -> usize {
        self.values.nrows()
    }

    /// The number of variables.
    pub fn columns(&self) -> usize {
        self.values.ncols()
    }

    /// A column of `length` ≥ 1 results for each column, which `work` writes over zeros, given the column's number and
    /// values. The `cost` is in nanoseconds a row.
    pub(crate) fn each_column(self, length: usize, cost: usize, work: &ColumnWork) -> Result<Array2<f64>> {
        let (columns, size) = (Columns::of(self)?, memory::elements::<f64>(&[self.columns(), length])?);
        let mut results = memory::zeros(size)?;
        parallel::for_each(results.chunks_mut(length).enumerate(), cost * self.rows(), |(j, out)| {
            work(j, &columns[j], out)
        })?;
        Ok(memory::shaped([self.columns(), length], results).reversed_axes())
    }

    /// How a message refers to a column of the argument `name`.
    pub(crate) fn describe(&self, name: &str, column: usize) -> impl Display {
        describe(name, self.names, self.columns(), column)
    }
}

fn describe(name: &str, names: Option<&[String]>, count: usize, column: usize) -> impl Display {
    fmt::from_fn(move |formatter| match names {
        Some(names) => write!(formatter, "column '{}' of {name}", names[column]),
        None if count == 1 => write!(formatter, "{name}"),
        None => write!(formatter, "column {column} of {name}"),
    })
}

impl<'a> From<ArrayView2<'a, f64>> for Table<'a> {
    fn from(values: ArrayView2<'a, f64>) -> Self {
        Self { values, names: None }
    }
}

impl<'a, S: Data<Elem = f64>> From<&'a ArrayBase<S, Ix2>> for Table<'a> {
    fn from(values: &'a ArrayBase<S, Ix2>) -> Self {
        values.view().into()
    }
}

impl<'a> From<ArrayView1<'a, f64>> for Table<'a> {
    fn from(column: ArrayView1<'a, f64>) -> Self {
        column.insert_axis(Axis(1)).into()
    }
}

impl<'a, S: Data<Elem = f64>> From<&'a ArrayBase<S, Ix1>> for Table<'a> {
    fn from(column: &'a ArrayBase<S, Ix1>) -> Self {
        column.view().into()
    }
}

impl<'a> From<&'a [f64]> for Table<'a> {
    fn from(column: &'a [f64]) -> Self {
        ArrayView1::from(column).into()
    }
}

impl<'a> From<&'a Vec<f64>> for Table<'a> {
    fn from(column: &'a Vec<f64>) -> Self {
        column.as_slice().into()
    }
}

impl<'a, const N: usize> From<&'a [f64; N]> for Table<'a> {
    fn from(column: &'a [f64; N]) -> Self {
        column.as_slice().into()
    }
}

/// Samples that each lie in one piece of memory, and may differ in length.
#[derive(Debug, Clone)]
pub struct Columns<'a> {
    columns: Vec<Cow<'a, [f64]>>,
    names: Option<&'a [String]>,
}

impl<'a> Columns<'a> {
    /// Samples of any lengths.
    pub fn new(samples: impl IntoIterator<Item = &'a [f64]>) -> Self {
        Self { columns: samples.into_iter().map(Cow::Borrowed).collect(), names: None }
    }

    /// The columns of a table: borrowed where they are contiguous, and otherwise copied.
    pub fn of(table: impl Into<Table<'a>>) -> Result<Self> {
        let Table { values, names } = table.into();
        let borrowed = (0..values.ncols()).map(|j| values.index_axis_move(Axis(1), j).to_slice().map(Cow::Borrowed));
        let columns = match borrowed.collect() {
            Some(columns) => columns,
            None => transposed(values)?,
        };
        Ok(Self { columns, names })
    }

    /// Gives the samples names, which error messages then use.
    pub fn named(self, names: &'a [String]) -> Result<Self> {
        ensure!(names.len() == self.len(), "there are {} names for {} samples", names.len(), self.len());
        Ok(Self { names: Some(names), ..self })
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The samples in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.columns.iter().map(|column| &**column)
    }

    /// The samples in memory of their own.
    pub(crate) fn into_owned(self) -> Result<Vec<Vec<f64>>> {
        let own = |column| match column {
            Cow::Borrowed(values) => pass::copy(values),
            Cow::Owned(values) => Ok(values),
        };
        self.columns.into_iter().map(own).collect()
    }

    /// The samples themselves, each borrowed or owned as it is.
    pub(crate) fn into_vec(self) -> Vec<Cow<'a, [f64]>> {
        self.columns
    }

    /// How a message refers to a sample of the argument `name`.
    pub(crate) fn describe(&self, name: &str, column: usize) -> impl Display {
        describe(name, self.names, self.len(), column)
    }

    /// The finite values of one sample, as the policy asks, if there are at least `least`.
    pub(crate) fn sample(&self, name: &str, column: usize, policy: NanPolicy, least: usize) -> Result<Cow<'_, [f64]>> {
        let sample = check::sample(self.describe(name, column), &self[column], policy)?;
        check::min_length(self.describe(name, column), sample.len(), least)?;
        Ok(sample)
    }
}

impl Index<usize> for Columns<'_> {
    type Output = [f64];

    fn index(&self, column: usize) -> &[f64] {
        &self.columns[column]
    }
}

/// Copies columns out in tiles, so that each cache line of a row-major table is read once.
fn transposed<'a>(values: ArrayView2<f64>) -> Result<Vec<Cow<'a, [f64]>>> {
    const TILE_COLUMNS: usize = 8;
    const TILE_ROWS: usize = 256;
    const SPAN: usize = 64 * TILE_ROWS;
    let (rows, columns) = values.dim();
    let mut copies = (0..columns).map(|_| Fresh::new(rows)).collect::<Result<Vec<_>>>()?;
    let mut tasks = Vec::new();
    for (group, copies) in values.axis_chunks_iter(Axis(1), TILE_COLUMNS).zip(copies.chunks_mut(TILE_COLUMNS)) {
        let mut blanks: Vec<_> = copies.iter_mut().map(Fresh::blank).collect();
        for span in (0..rows).step_by(SPAN).map(|first| group.slice_move(s![first..rows.min(first + SPAN), ..])) {
            tasks.push((span, Vec::from_iter(blanks.iter_mut().map(|blank| blank.split_off(span.nrows())))));
        }
    }
    parallel::for_each(tasks.into_iter(), rows.min(SPAN) * columns.min(TILE_COLUMNS), |(span, mut blanks)| {
        for tile in span.axis_chunks_iter(Axis(0), TILE_ROWS) {
            for (blank, column) in blanks.iter_mut().zip(tile.columns()) {
                blank.split_off(column.len()).collect((0..column.len()).map(|row| column[row]));
            }
        }
        Ok(())
    })?;
    Ok(copies.into_iter().map(|copy| Cow::Owned(copy.finish())).collect())
}
