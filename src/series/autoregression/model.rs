//! A fitted autoregression: its predictions, forecasts and simulations.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::process::Process;
use crate::numeric::centering::Centering;
use crate::numeric::distributions::normal_critical;
use crate::numeric::random::Streams;
use crate::numeric::sum::{dot, sums};
use crate::runtime::{Result, Stored, check, ensure, invalid, memory, progress};
use crate::series::Forecast;
use crate::series::convolution::convolve;

/// Where the shocks of a simulation come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Innovations {
    /// The normal distribution.
    #[default]
    Gaussian,
    /// The residuals, standardised and drawn with replacement.
    Residuals,
}

/// Options of [`Autoregression::simulate`].
#[derive(Debug, Clone, Copy)]
pub struct SimulateOptions {
    /// The length of a replicate, by default that of the fitted series.
    pub n: Option<usize>,
    /// The number of replicates, by default 1.
    pub count: usize,
    /// Where the shocks come from.
    pub innovations: Innovations,
    /// `None` asks the operating system.
    pub seed: Option<u64>,
}

impl Default for SimulateOptions {
    fn default() -> Self {
        Self { n: None, count: 1, innovations: Innovations::Gaussian, seed: None }
    }
}

/// The model xₜ = intercept + Σ φⱼ·xₜ₋ⱼ + eₜ, from [`autoregression`](super::autoregression).
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Autoregression {
    pub(super) series: Vec<f64>,
    pub(super) coefficients: Vec<f64>,
    /// The recurrence runs on deviations from this, and `offset` is its intercept there.
    pub(super) centre: f64,
    pub(super) offset: f64,
    pub(super) deviation: f64,
    pub(super) scores: Option<Vec<f64>>,
    /// `None` if least squares gave a model that is not stationary. An exact recurrence by Burg has one.
    pub(crate) process: Option<Process>,
}

impl Stored for Autoregression {
    const KIND: &'static str = "Autoregression";
}

impl Autoregression {
    /// The number of lags, p.
    pub fn order(&self) -> usize {
        self.coefficients.len()
    }

    /// φ₁…φₚ.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The constant of the recurrence.
    pub fn intercept(&self) -> f64 {
        self.offset + self.centre * (1.0 - self.coefficients.iter().sum::<f64>())
    }

    /// The variance of the innovations.
    pub fn variance(&self) -> f64 {
        self.deviation * self.deviation
    }

    /// The criterion of each order from 0, unless the order was given.
    pub fn scores(&self) -> Option<&[f64]> {
        self.scores.as_deref()
    }

    /// The series that was fitted.
    pub fn series(&self) -> &[f64] {
        &self.series
    }

    /// The one-step predictions of `x[p..]`, less the centre.
    fn centred_predictions(&self, x: &[f64]) -> Result<Vec<f64>> {
        let mut predictions = memory::zeros(x.len() - self.order())?;
        if self.order() > 0 {
            let past = memory::collect(x[..x.len() - 1].iter().map(|value| value - self.centre))?;
            convolve(&past, &self.coefficients, &mut predictions)?;
        }
        predictions.iter_mut().for_each(|prediction| *prediction += self.offset);
        Ok(predictions)
    }

    /// The one-step predictions of `x[p..]`, for any series longer than p.
    pub fn predict(&self, x: &[f64]) -> Result<Vec<f64>> {
        check::finite("x", x)?;
        check::min_length("x", x.len(), self.order() + 1)?;
        let mut predictions = self.centred_predictions(x)?;
        predictions.iter_mut().for_each(|prediction| *prediction += self.centre);
        Ok(predictions)
    }

    /// The one-step predictions of the fitted series from row p on.
    pub fn fitted(&self) -> Result<Vec<f64>> {
        self.predict(&self.series)
    }

    /// The fitted series from row p on, less its one-step predictions.
    pub fn residuals(&self) -> Result<Vec<f64>> {
        let mut residuals = self.centred_predictions(&self.series)?;
        let targets = &self.series[self.order()..];
        residuals.iter_mut().zip(targets).for_each(|(residual, value)| *residual = (value - self.centre) - *residual);
        Ok(residuals)
    }

    /// 1 − RSS/TSS from row p on, in sample. If those rows are equal, it is 1 for an exact fit and otherwise 0.
    pub fn r2(&self) -> Result<f64> {
        let targets = &self.series[self.order()..];
        let centering = Centering::of(targets);
        let [rss, total] = sums([&self.residuals()?, targets], |[residual, value]| {
            [(residual * centering.factor).powi(2), centering.apply(value).powi(2)]
        });
        Ok(if total > 0.0 { 1.0 - rss / total } else { f64::from(self.deviation == 0.0) })
    }

    /// Runs the recurrence on from the end of the series. The bounds take the coefficients as known.
    pub fn forecast(&self, horizon: usize, level: f64) -> Result<Forecast> {
        check::at_least("horizon", horizon, 1)?;
        check::level(level)?;
        let order = self.order();
        let oldest_first: Vec<f64> = self.coefficients.iter().rev().copied().collect();
        let mut path = memory::with_capacity(horizon.saturating_add(order))?;
        path.extend(self.series[self.series.len() - order..].iter().map(|value| value - self.centre));
        // The response to a shock at the first step.
        let mut response = memory::zeros(order + horizon + 1)?;
        response[order] = 1.0;
        let (mut lower, mut upper) = (memory::with_capacity(horizon)?, memory::with_capacity(horizon)?);
        let (unit_width, mut spread) = (normal_critical(level) * self.deviation, 0.0_f64);
        for step in 0..horizon {
            if step % 1024 == 1023 {
                progress::checkpoint()?;
            }
            let next = self.offset + dot(&oldest_first, &path[step..]);
            path.push(next);
            spread = spread.hypot(response[order + step]);
            response[order + step + 1] = dot(&oldest_first, &response[step + 1..][..order]);
            let (mean, width) = (self.centre + next, unit_width * spread);
            ensure!(
                (mean.abs() + width).is_finite(),
                "the forecast overflows at step {}: use a shorter horizon",
                step + 1
            );
            lower.push(mean - width);
            upper.push(mean + width);
        }
        let mean = memory::collect(path[order..].iter().map(|value| self.centre + value))?;
        Ok(Forecast { mean, lower, upper, level })
    }

    /// Series drawn from the model, a row each. They are stationary from their first value.
    pub fn simulate(&self, options: &SimulateOptions) -> Result<Array2<f64>> {
        let n = options.n.unwrap_or(self.series.len());
        check::at_least("n", n, 1)?;
        check::at_least("count", options.count, 1)?;
        let process = self.process.as_ref().filter(|_| self.deviation > 0.0).ok_or_else(|| {
            invalid!("the model is not stationary (it has a unit root or no noise), so it cannot be simulated")
        })?;
        let pool =
            (options.innovations == Innovations::Residuals).then(|| self.standardised_residuals()).transpose()?;
        let mut replicates = memory::matrix(options.count, n)?;
        let out = replicates.as_slice_mut().expect("a new matrix is contiguous");
        process.draw(Streams::new(options.seed)?, 0, n, pool.as_deref(), out)?;
        Ok(replicates)
    }

    fn standardised_residuals(&self) -> Result<Vec<f64>> {
        let residuals = self.residuals()?;
        let centering = Centering::of(&residuals);
        ensure!(!centering.is_constant(), "the residuals are all equal: use innovations='gaussian'");
        let mut pool = centering.deviations(&residuals)?;
        let shrink = (pool.len() as f64 / dot(&pool, &pool)).sqrt();
        pool.iter_mut().for_each(|value| *value *= shrink);
        Ok(pool)
    }
}
