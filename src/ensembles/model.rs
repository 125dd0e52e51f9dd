//! The fitted stack: its predictions, choices, scores and intervals.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::blend::blend;
use super::loss::decide;
use super::members::{Balance, GridMember, predict_curve, strongest};
use super::options::Member;
use super::splits::{Split, validation_rows};
use crate::numeric::holdout;
use crate::numeric::interval::Interval;
use crate::numeric::sort::{gather, sorted};
use crate::regression::fit::Fit;
use crate::regression::sample::slices;
use crate::regression::training::Training;
use crate::runtime::{Lazy, Result, Stored, Table, ensure, memory, pass};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Predictor {
    /// With its number of neighbours.
    Grid(GridMember, usize),
    Curve(Fit),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct TunedMember {
    pub(super) member: Member,
    pub(super) predictor: Predictor,
    pub(super) weight: f64,
    pub(super) cv_loss: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct IndexChoice {
    keep: usize,
    pub(super) weights: Vec<f64>,
}

impl IndexChoice {
    pub(super) fn new(weights: &[f64], keep: usize) -> Self {
        Self { keep, weights: strongest(weights, keep) }
    }
}

/// All that tuning chose and fitted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Ensemble {
    /// The encoded columns that the members see.
    pub(super) used: Vec<usize>,
    pub(super) members: Vec<TunedMember>,
    pub(super) index: Option<IndexChoice>,
    pub(super) balance: Balance,
    pub(super) cutoff: f64,
    pub(super) splits: Vec<Split>,
    pub(super) cv_fitted: Vec<f64>,
    pub(super) cv_loss: f64,
    /// The c by which N held-out errors are widened to 1 + c/N times their size.
    pub(super) optimism: f64,
}

/// A fitted [`stack`](super::stack). It keeps a copy of its rows, and computes fitted values when first asked.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stack {
    training: Training,
    ensemble: Ensemble,
    #[serde(skip)]
    fitted: Lazy<Vec<f64>>,
    #[serde(skip)]
    sorted_errors: Lazy<Vec<f64>>,
}

impl Stored for Stack {
    const KIND: &'static str = "Stack";
}

impl Stack {
    pub(super) fn new(training: Training, ensemble: Ensemble) -> Self {
        Self { training, ensemble, fitted: Lazy::default(), sorted_errors: Lazy::default() }
    }

    /// The prediction for each row: a quantity, or one of the [`classes`](Self::classes).
    pub fn predict<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>> {
        self.predict_encoded(&slices(&self.training.encoder.encode(x.into())?))
    }

    /// A classifier's probability of each class, as (rows, classes).
    pub fn predict_proba<'a>(&self, x: impl Into<Table<'a>>) -> Result<Array2<f64>> {
        self.training.check_probabilities()?;
        Ok(self.as_rows(self.blend(&slices(&self.training.encoder.encode(x.into())?))?))
    }

    /// Each member's values as (rows, 1), or its probabilities as (rows, classes).
    pub fn predict_members<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<(Member, Array2<f64>)>> {
        let columns = self.training.encoder.encode(x.into())?;
        let predict =
            |tuned: &TunedMember| Ok((tuned.member, self.as_rows(self.predict_one(tuned, &slices(&columns))?)));
        self.ensemble.members.iter().map(predict).collect()
    }

    /// Bounds for a new observation at each row, from the errors on the validation rows.
    ///
    /// The width is the same at every row, and the coverage is an average over rows like the training rows.
    pub fn predict_interval<'a>(&self, x: impl Into<Table<'a>>, level: f64) -> Result<Interval> {
        self.training.check_interval(level)?;
        let Ensemble { cv_fitted, optimism, .. } = &self.ensemble;
        ensure!(cv_fitted.len() >= 2, "an interval needs at least 2 validation rows, but the splits have 1");
        let errors = self.sorted_errors.get(|| {
            let (mut errors, widening) = (gather(self.y(), &self.cv_rows()?)?, 1.0 + optimism / cv_fitted.len() as f64);
            errors.iter_mut().zip(cv_fitted).for_each(|(y, fitted)| *y = (*y - fitted) * widening);
            sorted(&errors)
        })?;
        holdout::interval(self.predict(x)?, errors, level)
    }

    /// The predictions at the training rows.
    pub fn fitted(&self) -> Result<&[f64]> {
        self.fitted.get(|| self.predict_encoded(&self.training.columns())).map(Vec::as_slice)
    }

    /// y − fitted; for a classifier, 1 for a miss and else 0.
    pub fn residuals(&self) -> Result<Vec<f64>> {
        self.training.residuals(self.fitted()?)
    }

    /// 1 − RSS/TSS, or a classifier's accuracy. It is in-sample, and so flatters: see [`cv_loss`](Self::cv_loss).
    pub fn r2(&self) -> Result<f64> {
        Ok(self.training.r2(self.fitted()?))
    }

    /// The root of the mean squared residual.
    pub fn rmse(&self) -> Result<f64> {
        self.training.rmse(self.fitted()?)
    }

    /// The share of the training rows that a classifier gets right.
    pub fn accuracy(&self) -> Result<Option<f64>> {
        self.classes().map(|_| self.r2()).transpose()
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

    /// Each member's share of the blend.
    pub fn weights(&self) -> Vec<(Member, f64)> {
        self.ensemble.members.iter().map(|tuned| (tuned.member, tuned.weight)).collect()
    }

    /// The neighbours chosen for each member that is a grid.
    pub fn neighbors(&self) -> Vec<(Member, usize)> {
        let neighbors = |tuned: &TunedMember| match tuned.predictor {
            Predictor::Grid(_, neighbors) => Some((tuned.member, neighbors)),
            Predictor::Curve(_) => None,
        };
        self.ensemble.members.iter().filter_map(neighbors).collect()
    }

    /// How many columns the index keeps, if a member uses it.
    pub fn keep(&self) -> Option<usize> {
        self.ensemble.index.as_ref().map(|index| index.keep)
    }

    /// The weight in the index of each encoded column that the members see.
    pub fn index_weights(&self) -> Option<&[f64]> {
        self.ensemble.index.as_ref().map(|index| index.weights.as_slice())
    }

    /// The least magnitude of a weight that the index keeps, or 0 if it keeps all.
    pub fn threshold(&self) -> Option<f64> {
        let IndexChoice { keep, weights } = self.ensemble.index.as_ref()?;
        let magnitudes: Vec<f64> = weights.iter().filter(|&&weight| weight != 0.0).map(|weight| weight.abs()).collect();
        let binds = *keep < weights.len() && *keep == magnitudes.len();
        Some(if binds { magnitudes.into_iter().fold(f64::INFINITY, f64::min) } else { 0.0 })
    }

    /// Of two classes, the second is predicted when its probability exceeds this.
    pub fn cutoff(&self) -> Option<f64> {
        (self.width() == 2).then_some(self.ensemble.cutoff)
    }

    /// The training rows and the validation rows of each split, ascending.
    pub fn splits(&self) -> Result<Vec<(Vec<u32>, Vec<u32>)>> {
        self.ensemble.splits.iter().map(|split| Ok((split.training()?, pass::copy(&split.validation)?))).collect()
    }

    /// The validation rows of all splits, end to end.
    pub fn cv_rows(&self) -> Result<Vec<u32>> {
        validation_rows(&self.ensemble.splits)
    }

    /// The blend at the [`cv_rows`](Self::cv_rows): values as (rows, 1), or probabilities as (rows, classes).
    pub fn cv_fitted(&self) -> ArrayView2<'_, f64> {
        let (values, width) = (&self.ensemble.cv_fitted, self.width());
        ArrayView2::from_shape((values.len() / width, width), values).expect("the rows are whole")
    }

    /// What [`predict`](Self::predict) would make of [`cv_fitted`](Self::cv_fitted).
    pub fn cv_predicted(&self) -> Result<Vec<f64>> {
        Ok(decide(&self.ensemble.cv_fitted, self.classes(), self.ensemble.cutoff)?.into_owned())
    }

    /// The loss of [`cv_fitted`](Self::cv_fitted), before a cutoff is tuned.
    pub fn cv_loss(&self) -> f64 {
        self.ensemble.cv_loss
    }

    /// Each member's own loss on the validation rows.
    pub fn cv_losses(&self) -> Vec<(Member, f64)> {
        self.ensemble.members.iter().map(|tuned| (tuned.member, tuned.cv_loss)).collect()
    }

    fn width(&self) -> usize {
        self.classes().map_or(1, <[f64]>::len)
    }

    fn as_rows(&self, values: Vec<f64>) -> Array2<f64> {
        memory::shaped([values.len() / self.width(), self.width()], values)
    }

    fn predict_one(&self, tuned: &TunedMember, columns: &[&[f64]]) -> Result<Vec<f64>> {
        let columns: Vec<&[f64]> = self.ensemble.used.iter().map(|&column| columns[column]).collect();
        Ok(self.ensemble.balance.apply(match &tuned.predictor {
            Predictor::Grid(grid, neighbors) => grid.predict(&columns, &[*neighbors])?.swap_remove(0),
            Predictor::Curve(curve) => predict_curve(curve, &columns, self.classes().is_some())?,
        }))
    }

    fn blend(&self, columns: &[&[f64]]) -> Result<Vec<f64>> {
        let weighty = self.ensemble.members.iter().filter(|tuned| tuned.weight > 0.0);
        let terms = weighty.map(|tuned| Ok((tuned.weight, self.predict_one(tuned, columns)?)));
        blend(terms.collect::<Result<Vec<_>>>()?.iter().map(|(weight, values)| (*weight, &values[..])))
    }

    fn predict_encoded(&self, columns: &[&[f64]]) -> Result<Vec<f64>> {
        Ok(decide(&self.blend(columns)?, self.classes(), self.ensemble.cutoff)?.into_owned())
    }
}
