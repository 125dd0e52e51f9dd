//! The rows that one fit learns from.

use std::borrow::Cow;

use crate::numeric::holdout::Folds;
use crate::numeric::sort::{Sorted, argsort, gather};
use crate::runtime::{Result, memory, parallel, pass};

/// Encoded columns and their response, all finite and of one length, at least 1.
#[derive(Clone)]
pub(crate) struct Sample<'a> {
    pub(crate) columns: Vec<Cow<'a, [f64]>>,
    pub(crate) y: Cow<'a, [f64]>,
    /// The values that y may take, ascending, if they are labels.
    pub(crate) classes: Option<&'a [f64]>,
    /// Each column in order, or nothing until `sort_columns`.
    sorted: Vec<Sorted>,
}

impl<'a> Sample<'a> {
    pub(crate) fn new(columns: &[&'a [f64]], y: &'a [f64], classes: Option<&'a [f64]>) -> Self {
        Self { columns: columns.iter().copied().map(Cow::from).collect(), y: y.into(), classes, sorted: Vec::new() }
    }

    /// Sorts every column now, so that no subset has to.
    pub(crate) fn sort_columns(&mut self) -> Result<()> {
        self.sorted = parallel::map(self.columns.len(), 10 * self.y.len(), |j| argsort(&self.columns[j]))?;
        Ok(())
    }

    /// A column in order.
    pub(crate) fn sorted(&self, column: usize) -> Result<Cow<'_, Sorted>> {
        self.sorted
            .get(column)
            .map_or_else(|| Ok(Cow::Owned(argsort(&self.columns[column])?)), |kept| Ok(Cow::Borrowed(kept)))
    }

    /// The rows outside a fold, and the columns of those in it.
    pub(crate) fn split(&self, folds: &Folds, fold: usize) -> Result<(Self, Vec<Vec<f64>>)> {
        let parts = parallel::map(self.columns.len(), self.y.len(), |j| folds.split(fold, &self.columns[j]))?;
        let (columns, held_out) = parts.into_iter().map(|(training, held_out)| (training.into(), held_out)).unzip();
        let y = folds.split(fold, &self.y)?.0;
        let sorted = self.sorted_among(|row| folds.of_row[row] as usize != fold)?;
        Ok((Self { columns, y: y.into(), classes: self.classes, sorted }, held_out))
    }

    /// The same rows, without the orders of the columns.
    pub(crate) fn unsorted(&self) -> Sample<'_> {
        Sample::new(&slices(&self.columns), &self.y, self.classes)
    }

    /// The sample of some rows, ascending.
    pub(crate) fn subset(&self, rows: &[u32]) -> Result<Self> {
        let columns = self.columns.iter().map(|column| Ok(gather(column, rows)?.into())).collect::<Result<_>>()?;
        let mut is_kept: Vec<bool> = memory::zeros(self.y.len())?;
        rows.iter().for_each(|&row| is_kept[row as usize] = true);
        let sorted = self.sorted_among(|row| is_kept[row])?;
        Ok(Self { columns, y: gather(&self.y, rows)?.into(), classes: self.classes, sorted })
    }

    /// The orders of the columns among the rows that are kept, with those rows numbered anew.
    fn sorted_among(&self, is_kept: impl Fn(usize) -> bool) -> Result<Vec<Sorted>> {
        const DROPPED: u32 = u32::MAX;
        if self.sorted.is_empty() {
            return Ok(Vec::new());
        }
        let mut kept = 0;
        let new_rows = memory::collect((0..self.y.len()).map(|row| {
            kept += u32::from(is_kept(row));
            if is_kept(row) { kept - 1 } else { DROPPED }
        }))?;
        parallel::map(self.sorted.len(), 2 * self.y.len(), |j| {
            let (mut values, mut order) =
                (memory::with_capacity(kept as usize)?, memory::with_capacity(kept as usize)?);
            for (&value, &row) in self.sorted[j].values.iter().zip(&self.sorted[j].order) {
                if new_rows[row as usize] != DROPPED {
                    values.push(value);
                    order.push(new_rows[row as usize]);
                }
            }
            Ok(Sorted { values, order })
        })
    }
}

/// The position of each label among the ascending `classes`.
pub(crate) fn class_codes(labels: &[f64], classes: &[f64]) -> Result<Vec<u32>> {
    pass::map(labels, |label| classes.partition_point(|&class| class < label) as u32)
}

/// Columns, however they are held, as slices.
pub(crate) fn slices(columns: &[impl AsRef<[f64]>]) -> Vec<&[f64]> {
    columns.iter().map(AsRef::as_ref).collect()
}
