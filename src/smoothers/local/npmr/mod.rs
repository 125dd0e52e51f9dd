//! Nonparametric multiplicative regression (McCune 2006): kernel regression with a search for the predictors.

mod response;
mod search;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use self::response::Response;
use super::LocalModel;
use super::influence::{self, FIT};
use super::kernel::estimator::{Estimator, HeldOut, Rule};
use super::spread::per_column;
use crate::numeric::sum::{min_max, sums, totals};
use crate::runtime::{Columns, Lazy, Result, Stored, Table, check, ensure, memory};
use crate::smoothers::model::gaussian_log_likelihood;
use crate::smoothers::{Smoother, Training};

/// The share of a column's range by which rows are nudged to measure its sensitivity.
const NUDGE: f64 = 0.05;

/// The options of [`npmr`].
#[derive(Debug, Clone)]
pub struct NpmrOptions {
    /// What is fitted around each point.
    pub model: LocalModel,
    /// The Gaussian bandwidths, for each column or for all, in place of a search. Infinity leaves a column out.
    pub tolerances: Option<Vec<f64>>,
    /// The least mean weight of the other rows around a row that the search accepts: by default 5% of the rows.
    pub min_neighborhood: Option<f64>,
    /// The least number of rows for each column used (for a 0/1 response, rows of the rarer class): 10 by default.
    pub min_ratio: f64,
    /// The share of the score by which a further column must raise it: 0.05 by default.
    pub min_improvement: f64,
}

impl Default for NpmrOptions {
    fn default() -> Self {
        Self {
            model: LocalModel::Mean,
            tolerances: None,
            min_neighborhood: None,
            min_ratio: 10.0,
            min_improvement: 0.05,
        }
    }
}

/// Adds predictors one by one, tuning a Gaussian tolerance for each, while the leave-one-out score improves.
///
/// A trial costs O(n²), or O(n) above 2,000 rows, where the search looks at the errors of 2,000 of them.
pub fn npmr<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &NpmrOptions) -> Result<NpmrModel> {
    NpmrModel::fit(x.into(), y, options)
}

/// A fitted NPMR model.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NpmrModel {
    training: Training,
    selected: Vec<usize>,
    /// Its bandwidths are the tolerances of the selected columns.
    rule: Rule,
    response: Response,
    #[serde(skip)]
    estimator: Lazy<Estimator>,
    #[serde(skip)]
    fitted: Lazy<Vec<f64>>,
    #[serde(skip)]
    held_out: Lazy<Vec<HeldOut>>,
    #[serde(skip)]
    edf: Lazy<f64>,
}

impl Stored for NpmrModel {
    const KIND: &'static str = "NpmrModel";
}

/// An estimator on these columns.
fn estimator_on(x: &Columns, training: &Training, response: Response, model: LocalModel) -> Result<Estimator> {
    let y = response.values(training)?;
    if model == LocalModel::Logistic { Estimator::row_by_row(x, y) } else { Estimator::new(x, y) }
}

fn width(column: &[f64]) -> f64 {
    let (low, high) = min_max(column);
    high - low
}

impl NpmrModel {
    fn fit(x: Table, y: &[f64], options: &NpmrOptions) -> Result<Self> {
        options.min_neighborhood.map_or(Ok(()), |least| check::non_negative("min_neighborhood", least))?;
        check::non_negative("min_ratio", options.min_ratio)?;
        check::non_negative("min_improvement", options.min_improvement)?;
        let training = Training::new(x, y, None, 2)?;
        let response = Response::of(&training, options.model)?;
        let varying: Vec<usize> = (0..x.columns()).filter(|&j| width(&training.columns[j]) > 0.0).collect();
        varying.iter().try_for_each(|&j| training.range(x, j).map(drop))?;
        let model = if training.total == 0.0 { LocalModel::Mean } else { options.model };
        let (selected, tolerances): (Vec<usize>, _) = match &options.tolerances {
            Some(given) => {
                ensure!(
                    given.iter().all(|&h| h > 0.0),
                    "tolerances must be above 0, with infinity for an unused column"
                );
                let given = per_column("tolerances", given, x.columns())?;
                varying.iter().map(|&j| (j, given[j])).filter(|(_, tolerance)| tolerance.is_finite()).unzip()
            }
            None => search::select(&training, response, &varying, options)?,
        };
        let rule = match selected.is_empty() {
            true => Rule::gaussian(vec![1.0], LocalModel::Mean),
            false => Rule::gaussian(tolerances, model),
        };
        let (estimator, fitted, held_out, edf) = Default::default();
        Ok(Self { training, selected, rule, response, estimator, fitted, held_out, edf })
    }

    /// The columns used, in their order of entry.
    pub fn selected(&self) -> &[usize] {
        &self.selected
    }

    /// The tolerance of each column: infinity for one that is not used.
    pub fn tolerances(&self) -> Vec<f64> {
        let mut tolerances = vec![f64::INFINITY; self.training.columns.len()];
        self.selected.iter().zip(&self.rule.bandwidth).for_each(|(&column, &tolerance)| tolerances[column] = tolerance);
        tolerances
    }

    /// For each column, the mean change of the fit when it is nudged by 5% of its range, over 5% of the range of y.
    pub fn sensitivity(&self) -> Result<Vec<f64>> {
        let (training, fitted) = (&self.training, self.fitted()?);
        let mut sensitivity = vec![0.0; training.columns.len()];
        for &column in self.selected.iter().filter(|_| training.total > 0.0) {
            let nudge = NUDGE * width(&training.columns[column]);
            let (factor, (low, high)) = (training.units.factor, min_max(&training.y));
            for nudge in [-nudge, nudge] {
                let moved = memory::collect(training.columns[column].iter().map(|x| x + nudge))?;
                let x = training.columns.iter().enumerate().map(|(j, x)| if j == column { &moved[..] } else { x });
                let nudged = self.evaluate(&Columns::new(x))?;
                let [change] = sums([&nudged, &fitted], |[a, b]| [(a * factor - b * factor).abs()]);
                sensitivity[column] += change / (2.0 * fitted.len() as f64 * NUDGE * (high * factor - low * factor));
            }
        }
        Ok(sensitivity)
    }

    /// Each row's fit from the other rows.
    pub fn cv_fitted(&self) -> Result<Vec<f64>> {
        memory::collect(self.held_out()?.iter().map(|&[fit, _]| self.response.estimate(&self.training, fit)))
    }

    /// 1 − Σ(y − `cv_fitted`)²/Σ(y − ȳ)²; 1 for a constant y.
    pub fn cv_r2(&self) -> Result<f64> {
        let total = self.training.total;
        Ok(if total == 0.0 { 1.0 } else { 1.0 - self.training.rss_of(&self.cv_fitted()?) / total })
    }

    /// For a 0/1 response, log₁₀ of the likelihood of `cv_fitted` over that of the constant ȳ.
    pub fn log_b(&self) -> Result<Option<f64>> {
        let binary = self.response == Response::Binary;
        binary.then(|| Ok(self.response.score(&self.training, None, self.held_out()?))).transpose()
    }

    /// The mean, over the rows, of the weight of all other rows.
    pub fn neighborhood(&self) -> Result<f64> {
        Ok(neighborhood(self.held_out()?))
    }

    fn held_out(&self) -> Result<&[HeldOut]> {
        Ok(self.held_out.get(|| self.estimator()?.hold_out(&self.rule, None))?)
    }

    fn estimator(&self) -> Result<&Estimator> {
        let build = |x: &Columns| estimator_on(x, &self.training, self.response, self.rule.model);
        self.estimator.get(|| self.on_selected(&self.training.x(), build))
    }

    /// Calls `work` with the selected columns of `x`. If there are none, all rows lie at one place of one column.
    fn on_selected<T>(&self, x: &Columns, work: impl FnOnce(&Columns) -> Result<T>) -> Result<T> {
        match self.selected.is_empty() {
            true => work(&Columns::new([&memory::zeros(x[0].len())?[..]])),
            false => work(&Columns::new(self.selected.iter().map(|&column| &x[column]))),
        }
    }

    fn estimates(&self, points: Option<&Columns>) -> Result<Vec<f64>> {
        let fits = self.estimator()?.find::<FIT>(&self.rule, points)?;
        Ok(fits.into_iter().map(|[fit]| self.response.estimate(&self.training, fit)).collect())
    }
}

fn neighborhood(held_out: &[HeldOut]) -> f64 {
    totals(held_out.iter().map(|&[_, weight]| [weight]))[0] / held_out.len() as f64
}

impl Smoother for NpmrModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        self.on_selected(x, |points| self.estimates(Some(points)))
    }

    fn fitted(&self) -> Result<Cow<'_, [f64]>> {
        Ok(self.fitted.get(|| self.estimates(None))?.into())
    }

    /// For the logistic model, that of the linear one.
    fn edf(&self) -> Result<f64> {
        let model = if self.rule.model == LocalModel::Mean { LocalModel::Mean } else { LocalModel::Linear };
        let rule = Rule { model, ..self.rule.clone() };
        self.edf.get(|| Ok(influence::trace(&self.estimator()?.find(&rule, None)?, |_| 1.0))).copied()
    }

    fn log_likelihood(&self) -> Result<f64> {
        match self.response {
            Response::Binary => {
                let fitted = self.fitted()?;
                Ok(totals(self.training.y.iter().zip(&*fitted).map(|(&y, &p)| [response::bernoulli(y, p)]))[0])
            }
            Response::Continuous => gaussian_log_likelihood(self),
        }
    }

    fn parameters(&self) -> Result<f64> {
        Ok(self.edf()? + f64::from(self.response == Response::Continuous))
    }
}
