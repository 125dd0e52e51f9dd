//! The one shape of every fitted smoother.

use std::borrow::Cow;

use super::Training;
use crate::Interval;
use crate::numeric::distributions::{normal_critical, student_critical};
use crate::numeric::sum::Compensated;
use crate::runtime::{Columns, Result, Table, check, ensure, memory, pass};
use crate::series::Criteria;

/// A fitted curve or surface. Below, n counts the rows of positive weight and RSS = Σw(y − ŷ)².
pub trait Smoother {
    /// The rows that it was fitted on.
    fn training(&self) -> &Training;

    /// [`predict`](Self::predict) on rows that are known to be finite and to have the right columns.
    #[doc(hidden)]
    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>>;

    /// The effective degrees of freedom: tr L, where ŷ = Ly.
    fn edf(&self) -> Result<f64>;

    /// The mean of y at each row of `x`.
    fn predict<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>>
    where
        Self: Sized,
    {
        self.evaluate(&self.training().new_rows(x.into())?)
    }

    /// ŷ, in the order of the training rows.
    fn fitted(&self) -> Result<Cow<'_, [f64]>> {
        self.evaluate(&self.training().x()).map(Cow::Owned)
    }

    /// y − ŷ.
    fn residuals(&self) -> Result<Vec<f64>> {
        pass::zip(&self.training().y, &self.fitted()?, |y, fit| y - fit)
    }

    /// 1 − RSS/Σw(y − ȳ)², in sample; 1 for a constant y.
    fn r2(&self) -> Result<f64> {
        let total = self.training().total;
        Ok(if total == 0.0 { 1.0 } else { 1.0 - standard_rss(self)? / total })
    }

    /// The residual degrees of freedom ν: n − edf for most models.
    fn residual_degrees(&self) -> Result<f64> {
        Ok(self.training().count as f64 - self.edf()?)
    }

    /// The standard deviation of the noise at weight 1: √(RSS/ν) for most models, and 0 for an exact fit.
    fn sigma(&self) -> Result<f64> {
        residual_deviation(self)
    }

    /// For Gaussian noise, −(n/2)(ln(2π·RSS/n) + 1) + ½Σ ln w: infinite for an exact fit.
    fn log_likelihood(&self) -> Result<f64> {
        gaussian_log_likelihood(self)
    }

    /// The K of the information criteria: edf, and 1 more if the noise is estimated.
    fn parameters(&self) -> Result<f64> {
        Ok(self.edf()? + 1.0)
    }

    /// −2 log L + 2K.
    fn aic(&self) -> Result<f64> {
        Ok(criteria(self)?.aic)
    }

    /// AIC + 2K(K + 1)/(n − K − 1): infinite if n ≤ K + 1.
    fn aicc(&self) -> Result<f64> {
        Ok(criteria(self)?.aicc)
    }

    /// −2 log L + K ln n.
    fn bic(&self) -> Result<f64> {
        Ok(criteria(self)?.bic)
    }
}

fn criteria(model: &(impl Smoother + ?Sized)) -> Result<Criteria> {
    Ok(Criteria::new(model.log_likelihood()?, model.parameters()?, model.training().count))
}

/// The log likelihood of residuals that, multiplied by `factor`, have the weighted sum of squares `rss`.
pub(super) fn log_likelihood_of(training: &Training, rss: f64, factor: f64) -> f64 {
    let mut log_weights = Compensated::default();
    training.active_weights().unwrap_or_default().iter().for_each(|weight| log_weights += weight.ln());
    Criteria::of_least_squares(rss, factor, 0.0, training.count).log_likelihood + log_weights.value() / 2.0
}

/// The RSS of a model in standard units, computed once.
pub(crate) fn standard_rss(model: &(impl Smoother + ?Sized)) -> Result<f64> {
    let training = model.training();
    training.rss.get(|| Ok(training.rss_of(&model.fitted()?))).copied()
}

/// The usual [`Smoother::sigma`].
pub(super) fn residual_deviation(model: &(impl Smoother + ?Sized)) -> Result<f64> {
    let (rss, degrees) = (standard_rss(model)?, model.residual_degrees()?);
    Ok(if rss > 0.0 && degrees > 0.0 { (rss / degrees).sqrt() / model.training().units.factor } else { 0.0 })
}

/// The usual [`Smoother::log_likelihood`].
pub(super) fn gaussian_log_likelihood(model: &(impl Smoother + ?Sized)) -> Result<f64> {
    Ok(log_likelihood_of(model.training(), standard_rss(model)?, model.training().units.factor))
}

/// A smoother with pointwise bands. They take the smoothing as known, and ignore bias.
pub trait Bands: Smoother {
    /// The means and their standard errors, on rows that are known to be finite and to have the right columns.
    #[doc(hidden)]
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)>;

    /// The degrees of freedom of the bands' t quantile. Infinity stands for the normal quantile.
    fn band_degrees(&self) -> Result<f64> {
        self.residual_degrees()
    }

    /// The band of the mean at each row of `x`: mean ± t·se.
    fn confidence_interval<'a>(&self, x: impl Into<Table<'a>>, level: f64) -> Result<Interval>
    where
        Self: Sized,
    {
        let critical = critical_value(level, self.band_degrees()?)?;
        let (mean, se) = self.evaluate_with_errors(&self.training().new_rows(x.into())?)?;
        band(mean, se, 0.0, critical, level)
    }

    /// The band of a new observation of weight 1 at each row of `x`: mean ± t·√(se² + sigma²).
    fn predict_interval<'a>(&self, x: impl Into<Table<'a>>, level: f64) -> Result<Interval>
    where
        Self: Sized,
    {
        let critical = critical_value(level, self.band_degrees()?)?;
        let (mean, se) = self.evaluate_with_errors(&self.training().new_rows(x.into())?)?;
        band(mean, se, self.sigma()?, critical, level)
    }
}

/// The half-width of a band, in standard errors.
pub(crate) fn critical_value(level: f64, degrees: f64) -> Result<f64> {
    check::level(level)?;
    ensure!(degrees > 1e-6, "the fit passes through every row, which leaves none to estimate a band from");
    Ok(if degrees.is_finite() { student_critical(level, degrees) } else { normal_critical(level) })
}

/// mean ± `critical`·√(se² + `noise`²).
pub(crate) fn band(mean: Vec<f64>, se: Vec<f64>, noise: f64, critical: f64, level: f64) -> Result<Interval> {
    let spread = |se: f64| if noise == 0.0 { se } else { se.hypot(noise) };
    let mut upper = memory::collect(se.iter().map(|&se| critical * spread(se)))?;
    let lower = memory::collect(mean.iter().zip(&upper).map(|(mean, reach)| mean - reach))?;
    upper.iter_mut().zip(&mean).for_each(|(reach, mean)| *reach += mean);
    Ok(Interval { mean, lower, upper, level, se: Some(se) })
}
