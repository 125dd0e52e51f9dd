//! The checked and encoded rows that a model keeps.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::options::Task;
use super::sample::{Sample, slices};
use super::scores;
use crate::numeric::encoding::{Categorical, Encoder, Encoding, MAX_LEVELS};
use crate::numeric::sort::sorted;
use crate::numeric::sum::min_max;
use crate::runtime::{Result, Table, check, ensure, memory, pass};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Training {
    pub(crate) encoder: Encoder,
    columns: Vec<Vec<f64>>,
    pub(crate) y: Vec<f64>,
    classes: Option<Vec<f64>>,
}

impl Training {
    /// Refuses fewer than `least` rows.
    pub(crate) fn new(
        x: Table,
        y: &[f64],
        least: usize,
        task: Task,
        categorical: &[Categorical],
        encoding: Encoding,
    ) -> Result<Self> {
        check::same_length(("x", x.rows()), ("y", y.len()))?;
        check::min_length("y", y.len(), least)?;
        let encoder = Encoder::new(x, categorical, encoding)?;
        let columns = encoder.encode(x)?;
        check::finite("y", y)?;
        check_range("y", y)?;
        columns.iter().try_for_each(|column| check_range("a column of x", column))?;
        let own = |column| if let Cow::Owned(column) = column { Ok(column) } else { pass::copy(&column) };
        let columns = columns.into_iter().map(own).collect::<Result<_>>()?;
        Ok(Self { encoder, columns, y: pass::copy(y)?, classes: classes_of(y, task)? })
    }

    pub(crate) fn columns(&self) -> Vec<&[f64]> {
        slices(&self.columns)
    }

    /// A classifier's labels, ascending.
    pub(crate) fn classes(&self) -> Option<&[f64]> {
        self.classes.as_deref()
    }

    pub(crate) fn sample(&self) -> Sample<'_> {
        Sample::new(&self.columns(), &self.y, self.classes())
    }

    pub(crate) fn check_probabilities(&self) -> Result<()> {
        ensure!(self.classes.is_some(), "predict_proba is for classification, but this model predicts a quantity");
        Ok(())
    }

    pub(crate) fn check_interval(&self, level: f64) -> Result<()> {
        ensure!(self.classes.is_none(), "predict_interval does not apply to classification: use predict_proba");
        check::level(level)
    }

    /// y − fitted; for a classifier, 1 for a miss and else 0.
    pub(crate) fn residuals(&self, fitted: &[f64]) -> Result<Vec<f64>> {
        let residual =
            |(y, fitted): (&f64, &f64)| if self.classes.is_some() { f64::from(y != fitted) } else { y - fitted };
        memory::collect(self.y.iter().zip(fitted).map(residual))
    }

    /// 1 − RSS/TSS, or a classifier's accuracy.
    pub(crate) fn r2(&self, fitted: &[f64]) -> f64 {
        if self.classes.is_some() { scores::accuracy(&self.y, fitted) } else { scores::r2(&self.y, fitted) }
    }

    /// The root of the mean squared residual.
    pub(crate) fn rmse(&self, fitted: &[f64]) -> Result<f64> {
        Ok(scores::root_mean_square(&self.residuals(fitted)?))
    }
}

/// The distinct labels, ascending, if the task is classification.
pub(crate) fn classes_of(y: &[f64], task: Task) -> Result<Option<Vec<f64>>> {
    let is_binary = || y.iter().all(|&label| label == 0.0 || label == 1.0) && y.contains(&0.0) && y.contains(&1.0);
    match task {
        Task::Auto => Ok(is_binary().then(|| vec![0.0, 1.0])),
        Task::Regression => Ok(None),
        Task::Classification => {
            let classes: Vec<f64> = sorted(y)?.chunk_by(|a, b| a == b).map(|ties| ties[0] + 0.0).collect();
            let count = classes.len();
            ensure!(count <= MAX_LEVELS, "y has {count} distinct labels, but at most {MAX_LEVELS} can be classes");
            Ok(Some(classes))
        }
    }
}

/// Refuses values so far apart that their difference overflows.
fn check_range(name: &str, values: &[f64]) -> Result<()> {
    let (low, high) = min_max(values);
    ensure!((high - low).is_finite(), "{name} runs from {low:e} to {high:e}, too wide a range for float64: rescale it");
    Ok(())
}
