//! The fitted regression: its predictions, scores and intervals.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::class_curve::leading_class;
use super::fit::{Fit, Shape};
use super::options::{Order, Reduce, RegressionOptions, Task};
use super::sample::{Sample, slices};
use super::{scores, segments};
use crate::numeric::encoding::{Encoder, MAX_LEVELS};
use crate::numeric::holdout::{self, Folds};
use crate::numeric::interval::Interval;
use crate::numeric::sort::sorted;
use crate::numeric::sum::min_max;
use crate::runtime::{Lazy, Result, Stored, Table, check, ensure, memory, parallel};

const FOLDS: usize = 5;

/// Fits y on one predictor by a curve, and on several by a grid or, with `reduce`, by a curve over an index.
///
/// A curve costs one sort. A grid costs one sort a column, and then a search for neighbours for each prediction.
///
/// ```
/// use nns_rs::regression::{Order, RegressionOptions, regression};
///
/// let options = RegressionOptions { order: Order::Max, ..Default::default() };
/// let model = regression(&[0.0, 1.0, 2.0], &[0.0, 1.0, 4.0], &options)?;
/// assert_eq!(model.predict(&[1.5, 3.0])?, [2.5, 7.0]);
/// # Ok::<(), nns_rs::Error>(())
/// ```
pub fn regression<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &RegressionOptions) -> Result<Regression> {
    Regression::new(x.into(), y, options)
}

/// A fitted [`regression`]. It keeps a copy of its rows, and computes fitted values and scores when first asked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Regression {
    options: RegressionOptions,
    encoder: Encoder,
    columns: Vec<Vec<f64>>,
    y: Vec<f64>,
    classes: Option<Vec<f64>>,
    fit: Fit,
    #[serde(skip)]
    fitted: Lazy<Vec<f64>>,
    #[serde(skip)]
    held_out: Lazy<HeldOut>,
}

impl Stored for Regression {
    const KIND: &'static str = "Regression";
}

/// What comes of predicting each row from the folds that lack it.
#[derive(Debug, Clone)]
struct HeldOut {
    r2: f64,
    sorted_errors: Vec<f64>,
}

impl Regression {
    fn new(x: Table, y: &[f64], options: &RegressionOptions) -> Result<Self> {
        check::same_length(("x", x.rows()), ("y", y.len()))?;
        check::min_length("y", y.len(), 2)?;
        let encoder = Encoder::new(x, &options.categorical, options.encoding)?;
        let columns = encoder.encode(x)?;
        check::finite("y", y)?;
        check_range("y", y)?;
        columns.iter().try_for_each(|column| check_range("a column of x", column))?;
        let classes = classes_of(y, options.task)?;
        options.check(y.len(), columns.len(), classes.is_some())?;
        let fit = Fit::new(&Sample::new(&slices(&columns), y, classes.as_deref()), options, None)?;
        let own = |column| if let Cow::Owned(column) = column { Ok(column) } else { memory::copy(&column) };
        Ok(Self {
            // The encoder keeps the levels.
            options: RegressionOptions { categorical: Vec::new(), ..options.clone() },
            encoder,
            columns: columns.into_iter().map(own).collect::<Result<_>>()?,
            y: memory::copy(y)?,
            classes,
            fit,
            fitted: Lazy::default(),
            held_out: Lazy::default(),
        })
    }

    /// The prediction for each row: a quantity, or the most probable of the [`classes`](Self::classes).
    pub fn predict<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>> {
        self.fit.predict(&slices(&self.encoder.encode(x.into())?), self.classes())
    }

    /// A classifier's probability of each class, as (rows, classes).
    pub fn predict_proba<'a>(&self, x: impl Into<Table<'a>>) -> Result<Array2<f64>> {
        ensure!(self.classes.is_some(), "predict_proba is for classification, but this model predicts a quantity");
        self.fit.probabilities(&slices(&self.encoder.encode(x.into())?))
    }

    /// Bounds for a new observation at each row, from the errors of five-fold cross-validation.
    ///
    /// The width is the same at every row, and the coverage is an average over rows like the training rows.
    pub fn predict_interval<'a>(&self, x: impl Into<Table<'a>>, level: f64) -> Result<Interval> {
        ensure!(self.classes.is_none(), "predict_interval does not apply to classification: use predict_proba");
        check::level(level)?;
        holdout::interval(self.predict(x)?, &self.held_out()?.sorted_errors, level)
    }

    /// The curve's abscissa for each row: the index, or the one predictor.
    pub fn project<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>> {
        ensure!(self.edges().is_none(), "project does not apply to a grid: fit with reduce to get an index");
        Ok(self.fit.project(&slices(&self.encoder.encode(x.into())?))?.into_owned())
    }

    /// The predictions at the training rows.
    pub fn fitted(&self) -> Result<&[f64]> {
        self.fitted.get(|| self.fit.predict(&self.columns(), self.classes())).map(Vec::as_slice)
    }

    /// y − fitted; for a classifier, 1 for a miss and else 0.
    pub fn residuals(&self) -> Result<Vec<f64>> {
        let residual =
            |(y, fitted): (&f64, &f64)| if self.classes.is_some() { f64::from(y != fitted) } else { y - fitted };
        memory::collect(self.y.iter().zip(self.fitted()?).map(residual))
    }

    /// 1 − RSS/TSS, or a classifier's accuracy. It is in-sample, and so flatters: see [`cv_r2`](Self::cv_r2).
    pub fn r2(&self) -> Result<f64> {
        self.accuracy()?.map_or_else(|| Ok(scores::r2(&self.y, self.fitted()?)), Ok)
    }

    /// The squared correlation of y and the fitted values, or a classifier's accuracy.
    pub fn squared_correlation(&self) -> Result<f64> {
        self.accuracy()?.map_or_else(|| Ok(scores::squared_correlation(&self.y, self.fitted()?)), Ok)
    }

    /// 1 − RSS/TSS of five-fold cross-validation. None for a classifier.
    pub fn cv_r2(&self) -> Result<Option<f64>> {
        self.classes.is_none().then(|| Ok(self.held_out()?.r2)).transpose()
    }

    /// The root of the mean squared residual.
    pub fn rmse(&self) -> Result<f64> {
        Ok(scores::root_mean_square(&self.residuals()?))
    }

    /// The share of the training rows that a classifier gets right.
    pub fn accuracy(&self) -> Result<Option<f64>> {
        self.classes.is_some().then(|| Ok(scores::accuracy(&self.y, self.fitted()?))).transpose()
    }

    /// The regression points: (m, 1) for a curve, and (m, columns) for a grid.
    pub fn points(&self) -> ArrayView2<'_, f64> {
        match &self.fit.shape {
            Shape::Curve(curve) | Shape::Smooth(curve, _) => ArrayView1::from(&curve.abscissae).insert_axis(Axis(1)),
            Shape::ClassCurve(curve) => ArrayView1::from(&curve.abscissae).insert_axis(Axis(1)),
            Shape::Grid(grid) => grid.points(),
        }
    }

    /// The response or the leading class at each point.
    pub fn values(&self) -> Result<Vec<f64>> {
        let label = |code: f64| self.classes.as_ref().map_or(code, |classes| classes[code as usize]);
        match &self.fit.shape {
            Shape::Curve(curve) | Shape::Smooth(curve, _) => memory::copy(&curve.values),
            Shape::ClassCurve(curve) => memory::collect(curve.shares().map(|at| label(leading_class(at) as f64))),
            Shape::Grid(grid) => memory::collect(grid.values().iter().copied().map(label)),
        }
    }

    /// For each training row, its segment of a curve or its point in a grid.
    pub fn cell(&self) -> Result<Vec<u32>> {
        let columns = slices(&self.columns);
        let abscissae = match &self.fit.shape {
            Shape::Curve(curve) | Shape::Smooth(curve, _) => &curve.abscissae,
            Shape::ClassCurve(curve) => &curve.abscissae,
            Shape::Grid(grid) => return grid.cells(&columns),
        };
        segments::map(abscissae, &self.fit.project(&columns)?, |_, segment| segment as u32)
    }

    /// The orders asked for or chosen: one for a curve, and one a column for a grid.
    pub fn order(&self) -> &[Order] {
        &self.fit.choices.orders
    }

    /// The slopes between a curve's points, or a single 0 if there is one point. None for a grid or a classifier.
    pub fn slopes(&self) -> Result<Option<Vec<f64>>> {
        let (Shape::Curve(curve) | Shape::Smooth(curve, _)) = &self.fit.shape else { return Ok(None) };
        curve.slopes().map(Some)
    }

    /// The edges of each column of a grid.
    pub fn edges(&self) -> Option<&[Vec<f64>]> {
        if let Shape::Grid(grid) = &self.fit.shape { Some(grid.edges()) } else { None }
    }

    /// The number of neighbours that a grid uses.
    pub fn neighbors(&self) -> Option<usize> {
        self.fit.choices.neighbors
    }

    /// The weight of each encoded column in an index.
    pub fn weights(&self) -> Option<&[f64]> {
        self.fit.index.as_ref().map(|index| index.weights.as_slice())
    }

    /// The names of the encoded columns.
    pub fn names(&self) -> Vec<String> {
        self.encoder.names()
    }

    /// A classifier's labels, ascending.
    pub fn classes(&self) -> Option<&[f64]> {
        self.classes.as_deref()
    }

    /// The encoded columns of the training rows.
    pub fn columns(&self) -> Vec<&[f64]> {
        slices(&self.columns)
    }

    /// The response of the training rows.
    pub fn y(&self) -> &[f64] {
        &self.y
    }

    /// A curve's abscissa for each training row.
    pub fn abscissae(&self) -> Result<Option<Vec<f64>>> {
        self.edges().is_none().then(|| Ok(self.fit.project(&self.columns())?.into_owned())).transpose()
    }

    /// A curve's predictions at values of its abscissa, as for drawing it over an index. None for a grid.
    pub fn along(&self, abscissae: &[f64]) -> Result<Option<Vec<f64>>> {
        check::finite("abscissae", abscissae)?;
        if self.edges().is_some() {
            return Ok(None);
        }
        Fit { index: None, ..self.fit.clone() }.predict(&[abscissae], self.classes()).map(Some)
    }

    fn held_out(&self) -> Result<&HeldOut> {
        self.held_out.get(|| {
            let mut errors = self.cross_validate()?;
            let r2 = scores::r2(&self.y, &errors);
            errors.iter_mut().zip(&self.y).for_each(|(predicted, y)| *predicted = y - *predicted);
            Ok(HeldOut { r2, sorted_errors: sorted(&errors)? })
        })
    }

    /// Predicts each row from the other folds. Dealing the rows out in sorted order needs no seed, and spreads
    /// every fold over the data.
    fn cross_validate(&self) -> Result<Vec<f64>> {
        let columns = slices(&self.columns);
        let folds = Folds::deal(&holdout::lexical_order(&[&columns[..], &[&self.y]].concat())?, FOLDS)?;
        let mut sample = Sample::new(&columns, &self.y, None);
        let unranked = matches!(self.options.reduce, Some(Reduce::Causation | Reduce::Equal | Reduce::Weights(_)));
        if columns.len() == 1 || !unranked {
            sample.sort_columns()?;
        }
        let predictions = parallel::map(folds.count, 50 * self.y.len() * columns.len(), |fold| {
            let (training, held_out) = sample.split(&folds, fold)?;
            Fit::new(&training, &self.options, Some(&self.fit.choices))?.predict(&slices(&held_out), None)
        })?;
        folds.merge(&predictions)
    }
}

/// The distinct labels, ascending, if the task is classification.
fn classes_of(y: &[f64], task: Task) -> Result<Option<Vec<f64>>> {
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
