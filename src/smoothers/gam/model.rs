//! A fitted additive model.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::design::{Design, Response};
use super::family::Family;
use super::fit::{Fit, Problem};
use super::term::{Term, TermKind};
use super::{check_offset, padded_size};
use crate::Interval;
use crate::numeric::encoding::check_codes;
use crate::runtime::{Columns, Result, Stored, Table, check, ensure};
use crate::smoothers::model::{band, critical_value, log_likelihood_of};
use crate::smoothers::training::{NEGLIGIBLE_RSS, Units};
use crate::smoothers::{Bands, Smoother, Training};

/// What a fit leaves, in `units`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Estimate {
    units: Units,
    /// Of the features.
    coefficients: Vec<f64>,
    /// H⁻¹, over the features.
    covariance: Vec<f64>,
    term_edf: Vec<f64>,
    deviance: f64,
    null_deviance: f64,
    separated: bool,
}

impl Estimate {
    pub(super) fn new(problem: &Problem, fit: &Fit, units: Units) -> Result<Self> {
        let (Problem { directions, response, .. }, solution) = (problem, &fit.solution);
        let inverse = solution.inverse()?;
        let variance = |j: usize| inverse[j * (directions.len() + 1)];
        // H⁻¹XᵀWX is I − H⁻¹S.
        let edf = |j: usize| 1.0 - variance(j) * solution.penalties[j];
        let term_edf = directions.blocks[1..].iter().map(|block| block.directions.clone().map(edf).sum()).collect();
        let Response { family, y, weights, .. } = *response;
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let constant: f64 = (0..y.len()).map(|row| weight(row) * family.deviance_constant(y[row])).sum();
        let null_deviance = (fit.null_deviance + constant).max(0.0);
        let deviance =
            Some(fit.deviance + constant).filter(|&left| left > NEGLIGIBLE_RSS * null_deviance).unwrap_or(0.0);
        // Either only the ridge holds a coefficient back, or the deviance is less than one wrong class would cost.
        let unbounded = (0..directions.len()).any(|j| solution.penalties[j] == 0.0 && variance(j) * fit.ridge > 1e-4);
        let is_clear = |row: usize| deviance < weight(row) * 4.0_f64.ln() && (y[row] == 0.0 || y[row] == 1.0);
        let separated = unbounded || (family == Family::Binomial && (0..y.len()).all(is_clear));
        let (coefficients, covariance) = (directions.expand(&solution.coefficients)?, directions.expand(&inverse)?);
        Ok(Self { units, coefficients, covariance, term_edf, deviance, null_deviance, separated })
    }
}

/// A fitted [`gam`](super::gam). The methods of [`Smoother`] and [`Bands`] take the offset of new rows as 0.
///
/// For the binomial and Poisson families sigma is 1, the log likelihood is their own, K = edf, and a band is the
/// normal band of the linear predictor, mapped back.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GamModel {
    pub(super) training: Training,
    pub(super) family: Family,
    pub(super) terms: Vec<Term>,
    pub(super) offset: Option<Vec<f64>>,
    pub(super) estimate: Estimate,
}

impl Stored for GamModel {
    const KIND: &'static str = "GamModel";
}

impl GamModel {
    /// The distribution of y.
    pub fn family(&self) -> Family {
        self.family
    }

    /// The constant of the linear predictor.
    pub fn intercept(&self) -> f64 {
        self.estimate.units.restore(self.estimate.coefficients[0])
    }

    /// How each column enters.
    pub fn term_kinds(&self) -> Vec<TermKind> {
        self.terms.iter().map(|term| term.kind).collect()
    }

    /// The effective degrees of freedom of each column. A smooth with 1 is a straight line.
    pub fn term_edf(&self) -> &[f64] {
        &self.estimate.term_edf
    }

    /// The deviance, which for the Gaussian family is the RSS.
    pub fn deviance(&self) -> f64 {
        self.estimate.units.restore_square(self.estimate.deviance)
    }

    /// 1 − the deviance over that of the intercept and offset alone; 1 if they leave none.
    pub fn deviance_explained(&self) -> f64 {
        let Estimate { deviance, null_deviance, .. } = self.estimate;
        let is_constant = self.training.total == 0.0 && self.offset.is_none();
        if null_deviance > 0.0 && !is_constant { 1.0 - deviance / null_deviance } else { 1.0 }
    }

    /// Whether the predictors separate the classes, or the zero counts, perfectly. Some effects then have no finite
    /// estimate: theirs are large, and their bands mean little.
    pub fn separated(&self) -> bool {
        self.estimate.separated
    }

    /// The term of a column at these values, with its band, on the scale of the link.
    pub fn effect(&self, column: usize, values: &[f64], level: f64) -> Result<Interval> {
        let count = self.terms.len();
        ensure!(column < count, "column must be below {count}, not {column}");
        let critical = critical_value(level, self.band_degrees()?)?;
        check::finite("values", values)?;
        let design = Design { terms: &self.terms[column..=column], columns: &[values], size: padded_size(&self.terms) };
        let mut effect = self.sum_of_terms(design)?;
        effect.iter_mut().for_each(|value| *value /= self.estimate.units.factor);
        band(effect, self.errors(design, false)?, 0.0, critical, level)
    }

    /// [`Smoother::predict`] with an offset for each row.
    pub fn predict_with_offset<'a>(&self, x: impl Into<Table<'a>>, offset: Option<&[f64]>) -> Result<Vec<f64>> {
        self.means(&self.training.new_rows(x.into())?, offset)
    }

    /// [`Bands::confidence_interval`] with an offset for each row.
    pub fn confidence_interval_with_offset<'a>(
        &self,
        x: impl Into<Table<'a>>,
        offset: Option<&[f64]>,
        level: f64,
    ) -> Result<Interval> {
        self.interval(x.into(), offset, 0.0, level)
    }

    /// [`Bands::predict_interval`] with an offset for each row. Only the Gaussian family has it.
    pub fn predict_interval_with_offset<'a>(
        &self,
        x: impl Into<Table<'a>>,
        offset: Option<&[f64]>,
        level: f64,
    ) -> Result<Interval> {
        ensure!(self.is_gaussian(), "only the Gaussian family has a prediction band: use confidence_interval");
        self.interval(x.into(), offset, self.sigma()?, level)
    }

    fn is_gaussian(&self) -> bool {
        self.family == Family::Gaussian
    }

    fn on_rows<T>(&self, x: &Columns, work: impl FnOnce(Design) -> T) -> T {
        work(Design { terms: &self.terms, columns: &x.iter().collect::<Vec<_>>(), size: padded_size(&self.terms) })
    }

    fn sum_of_terms(&self, design: Design) -> Result<Vec<f64>> {
        for (term, column) in design.terms.iter().zip(design.columns) {
            if term.kind == TermKind::Categorical {
                check_codes("a categorical column", column, term.features)?;
            }
        }
        design.values(&self.estimate.coefficients)
    }

    fn errors(&self, design: Design, with_intercept: bool) -> Result<Vec<f64>> {
        let (sigma, variances) = (self.sigma()?, design.variances(&self.estimate.covariance, with_intercept)?);
        Ok(variances.into_iter().map(|variance| sigma * variance.max(0.0).sqrt()).collect())
    }

    fn linear_predictor(&self, x: &Columns, offset: Option<&[f64]>) -> Result<Vec<f64>> {
        check_offset(offset, x[0].len())?;
        let mut values = self.on_rows(x, |design| self.sum_of_terms(design))?;
        let (units, constant) = (self.estimate.units, self.estimate.coefficients[0]);
        values.iter_mut().for_each(|value| *value = units.restore(*value + constant));
        values.iter_mut().zip(offset.unwrap_or_default()).for_each(|(value, offset)| *value += offset);
        Ok(values)
    }

    fn means(&self, x: &Columns, offset: Option<&[f64]>) -> Result<Vec<f64>> {
        let mut values = self.linear_predictor(x, offset)?;
        self.family.invert(&mut values);
        Ok(values)
    }

    fn interval(&self, x: Table, offset: Option<&[f64]>, noise: f64, level: f64) -> Result<Interval> {
        let critical = critical_value(level, self.band_degrees()?)?;
        self.mapped_band(&self.training.new_rows(x)?, offset, noise, critical, level)
    }

    /// The band of the linear predictor on the scale of y, with its se by the delta method.
    fn mapped_band(
        &self,
        x: &Columns,
        offset: Option<&[f64]>,
        noise: f64,
        critical: f64,
        level: f64,
    ) -> Result<Interval> {
        let link = self.linear_predictor(x, offset)?;
        let mut band = band(link, self.on_rows(x, |design| self.errors(design, true))?, noise, critical, level)?;
        [&mut band.mean, &mut band.lower, &mut band.upper].into_iter().for_each(|values| self.family.invert(values));
        band.se.iter_mut().flatten().zip(&band.mean).for_each(|(se, &mean)| *se *= self.family.variance(mean));
        Ok(band)
    }
}

impl Smoother for GamModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        self.means(x, None)
    }

    fn fitted(&self) -> Result<Cow<'_, [f64]>> {
        self.means(&self.training.x(), self.offset.as_deref()).map(Cow::Owned)
    }

    fn edf(&self) -> Result<f64> {
        Ok(1.0 + self.term_edf().iter().sum::<f64>())
    }

    fn sigma(&self) -> Result<f64> {
        let (Estimate { deviance, units, .. }, degrees) = (&self.estimate, self.residual_degrees()?);
        Ok(match self.family {
            Family::Gaussian if degrees > 0.0 => (deviance / degrees).sqrt() / units.factor,
            Family::Gaussian => 0.0,
            _ => 1.0,
        })
    }

    fn log_likelihood(&self) -> Result<f64> {
        let (training, Estimate { deviance, units, .. }) = (&self.training, &self.estimate);
        if self.is_gaussian() {
            return Ok(log_likelihood_of(training, *deviance, units.factor));
        }
        let weight = |row: usize| training.weights().map_or(1.0, |weights| weights[row]);
        let saturated = |(row, &y): (usize, &f64)| self.family.saturated_log_likelihood(y, weight(row));
        Ok(training.y.iter().enumerate().map(saturated).sum::<f64>() - deviance / 2.0)
    }

    fn parameters(&self) -> Result<f64> {
        Ok(self.edf()? + f64::from(self.is_gaussian()))
    }
}

impl Bands for GamModel {
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)> {
        let Interval { mean, se, .. } = self.mapped_band(x, None, 0.0, 0.0, 0.0)?;
        Ok((mean, se.unwrap_or_default()))
    }

    fn band_degrees(&self) -> Result<f64> {
        if self.is_gaussian() { self.residual_degrees() } else { Ok(f64::INFINITY) }
    }

    fn confidence_interval<'a>(&self, x: impl Into<Table<'a>>, level: f64) -> Result<Interval> {
        self.confidence_interval_with_offset(x, None, level)
    }

    fn predict_interval<'a>(&self, x: impl Into<Table<'a>>, level: f64) -> Result<Interval> {
        self.predict_interval_with_offset(x, None, level)
    }
}
