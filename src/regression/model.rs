//! The fitted regression: its predictions, scores and intervals.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::class_curve::leading_class;
use super::fit::{Fit, Shape};
use super::options::{Order, Reduce, RegressionOptions};
use super::sample::{Sample, slices};
use super::training::Training;
use super::{scores, segments};
use crate::numeric::holdout::{self, Folds};
use crate::numeric::interval::Interval;
use crate::numeric::sort::sorted;
use crate::runtime::{Lazy, Result, Stored, Table, check, ensure, invalid, memory, parallel, pass};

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
    training: Training,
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
        let training = Training::new(x, y, 2, options.task, &options.categorical, options.encoding)?;
        options.check(training.columns().len(), training.classes().is_some())?;
        let fit = Fit::new(&training.sample(), options, None)?;
        // The encoder keeps the levels.
        let options = RegressionOptions { categorical: Vec::new(), ..options.clone() };
        Ok(Self { options, training, fit, fitted: Lazy::default(), held_out: Lazy::default() })
    }

    /// The prediction for each row: a quantity, or the most probable of the [`classes`](Self::classes).
    pub fn predict<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>> {
        self.fit.predict(&slices(&self.training.encoder.encode(x.into())?), self.classes())
    }

    /// A classifier's probability of each class, as (rows, classes).
    pub fn predict_proba<'a>(&self, x: impl Into<Table<'a>>) -> Result<Array2<f64>> {
        self.training.check_probabilities()?;
        self.fit.probabilities(&slices(&self.training.encoder.encode(x.into())?))
    }

    /// Bounds for a new observation at each row, from the errors of five-fold cross-validation.
    ///
    /// The width is the same at every row, and the coverage is an average over rows like the training rows.
    pub fn predict_interval<'a>(&self, x: impl Into<Table<'a>>, level: f64) -> Result<Interval> {
        self.training.check_interval(level)?;
        holdout::interval(self.predict(x)?, &self.held_out()?.sorted_errors, level)
    }

    /// The curve's abscissa for each row: the index, or the one predictor.
    pub fn project<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>> {
        ensure!(self.edges().is_none(), "project does not apply to a grid: fit with reduce to get an index");
        Ok(self.fit.project(&slices(&self.training.encoder.encode(x.into())?))?.into_owned())
    }

    /// The predictions at the training rows.
    pub fn fitted(&self) -> Result<&[f64]> {
        self.fitted.get(|| self.fit.predict(&self.columns(), self.classes())).map(Vec::as_slice)
    }

    /// y − fitted; for a classifier, 1 for a miss and else 0.
    pub fn residuals(&self) -> Result<Vec<f64>> {
        self.training.residuals(self.fitted()?)
    }

    /// 1 − RSS/TSS, or a classifier's accuracy. It is in-sample, and so flatters: see [`cv_r2`](Self::cv_r2).
    pub fn r2(&self) -> Result<f64> {
        Ok(self.training.r2(self.fitted()?))
    }

    /// The squared correlation of y and the fitted values, or a classifier's accuracy.
    pub fn squared_correlation(&self) -> Result<f64> {
        self.accuracy()?.map_or_else(|| Ok(scores::squared_correlation(&self.training.y, self.fitted()?)), Ok)
    }

    /// 1 − RSS/TSS of five-fold cross-validation. None for a classifier.
    pub fn cv_r2(&self) -> Result<Option<f64>> {
        self.classes().is_none().then(|| Ok(self.held_out()?.r2)).transpose()
    }

    /// The root of the mean squared residual.
    pub fn rmse(&self) -> Result<f64> {
        self.training.rmse(self.fitted()?)
    }

    /// The share of the training rows that a classifier gets right.
    pub fn accuracy(&self) -> Result<Option<f64>> {
        self.classes().map(|_| self.r2()).transpose()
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
        let label = |code: f64| self.classes().map_or(code, |classes| classes[code as usize]);
        match &self.fit.shape {
            Shape::Curve(curve) | Shape::Smooth(curve, _) => pass::copy(&curve.values),
            Shape::ClassCurve(curve) => memory::collect(curve.shares().map(|at| label(leading_class(at) as f64))),
            Shape::Grid(grid) => memory::collect(grid.values().iter().copied().map(label)),
        }
    }

    /// For each training row, its segment of a curve or its point in a grid.
    pub fn cell(&self) -> Result<Vec<u32>> {
        let columns = self.training.columns();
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
        let slopes = curve.slopes()?;
        check::in_range("x or y", &slopes).map(|()| Some(slopes))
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
        self.training.encoder.names()
    }

    /// A classifier's labels, ascending.
    pub fn classes(&self) -> Option<&[f64]> {
        self.training.classes()
    }

    /// The encoded columns of the training rows.
    pub fn columns(&self) -> Vec<&[f64]> {
        self.training.columns()
    }

    /// The response of the training rows.
    pub fn y(&self) -> &[f64] {
        &self.training.y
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

    /// The first and second derivatives of a curve of quantities, at finite values of its abscissa.
    pub(crate) fn derivatives(&self, at: &[f64]) -> Result<(Vec<f64>, Vec<f64>)> {
        match &self.fit.shape {
            Shape::Smooth(_, spline) => Ok((spline.values(at, 1)?, spline.values(at, 2)?)),
            Shape::Curve(curve) => {
                let slopes = curve.slopes()?;
                Ok((segments::map(&curve.abscissae, at, |_, segment| slopes[segment])?, memory::zeros(at.len())?))
            }
            Shape::ClassCurve(_) | Shape::Grid(_) => Err(invalid!("only a curve of quantities has derivatives")),
        }
    }

    fn held_out(&self) -> Result<&HeldOut> {
        self.held_out.get(|| {
            let mut errors = self.cross_validate()?;
            let r2 = scores::r2(&self.training.y, &errors);
            errors.iter_mut().zip(&self.training.y).for_each(|(predicted, y)| *predicted = y - *predicted);
            Ok(HeldOut { r2, sorted_errors: sorted(&errors)? })
        })
    }

    /// Predicts each row from the other folds. Dealing the rows out in sorted order needs no seed, and spreads
    /// every fold over the data.
    fn cross_validate(&self) -> Result<Vec<f64>> {
        let columns = self.training.columns();
        let folds = Folds::deal(&holdout::lexical_order(&[&columns[..], &[&self.training.y]].concat())?, FOLDS)?;
        let mut sample = Sample::new(&columns, &self.training.y, None);
        let unranked = matches!(self.options.reduce, Some(Reduce::Causation | Reduce::Equal | Reduce::Weights(_)));
        if columns.len() == 1 || !unranked {
            sample.sort_columns()?;
        }
        let predictions = parallel::map(folds.count, 50 * self.training.y.len() * columns.len(), |fold| {
            let (training, held_out) = sample.split(&folds, fold)?;
            Fit::new(&training, &self.options, Some(&self.fit.choices))?.predict(&slices(&held_out), None)
        })?;
        folds.merge(&predictions)
    }
}
