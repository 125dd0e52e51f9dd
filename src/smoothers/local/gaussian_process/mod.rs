//! Exact Gaussian process regression (kriging), with its parameters chosen by marginal likelihood.
//!
//! Inside, the covariance of y is signal²·(K + ratio²·I), where K holds correlations and ratio = noise/signal.

mod covariance;
mod dense;
mod kalman;
mod search;
mod state_space;

use std::borrow::Cow;
use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

pub use self::covariance::Covariance;
use self::dense::Dense;
use self::kalman::{Chain, Smoothed};
use self::search::Evidence;
use super::spread::{check_varying, positive_per_column};
use crate::runtime::{Columns, Lazy, Result, Stored, Table, check, ensure, invalid, memory};
use crate::smoothers::{Bands, Smoother, Training};

/// The most rows whose covariance matrix is formed. Its triangle then takes 400 MB.
const MAX_DENSE_ROWS: usize = 10_000;

/// The options of [`gaussian_process`]. A parameter that is not given is estimated.
#[derive(Debug, Clone, Default)]
pub struct GpOptions {
    /// How correlation falls with distance.
    pub kernel: Covariance,
    /// The unit of distance, for each column or for all.
    pub length_scale: Option<Vec<f64>>,
    /// The standard deviation of the curve.
    pub signal: Option<f64>,
    /// The standard deviation of the noise. It is never taken as less than 1e-5 of the signal.
    pub noise: Option<f64>,
}

/// Takes y − ȳ as a Gaussian process with noise, and gives its posterior mean.
///
/// One column with a Matérn kernel costs O(n) a trial, by a Kalman filter. Anything else costs O(n³) time and O(n²)
/// memory, and takes at most 10,000 rows.
pub fn gaussian_process<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &GpOptions) -> Result<GpModel> {
    GpModel::fit(x.into(), y, options)
}

/// What, but for the signal, fixes the covariance.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Shape {
    kernel: Covariance,
    length_scale: Vec<f64>,
    ratio: f64,
}

/// A fitted Gaussian process.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GpModel {
    training: Training,
    shape: Shape,
    signal: f64,
    noise: f64,
    log_marginal_likelihood: f64,
    #[serde(skip)]
    posterior: Lazy<Posterior>,
    #[serde(skip)]
    fitted: Lazy<Vec<f64>>,
    #[serde(skip)]
    edf: Lazy<f64>,
}

impl Stored for GpModel {
    const KIND: &'static str = "GpModel";
}

/// The rows, laid out for the route that their kernel and columns allow.
enum Rows {
    Chain(Chain),
    Dense(dense::Rows),
}

#[derive(Debug, Clone)]
enum Posterior {
    Chain(Smoothed),
    Dense(Dense),
}

impl Rows {
    fn new(training: &Training, kernel: Covariance) -> Result<Self> {
        let (n, y) = (training.count, training.standardized()?);
        if training.columns.len() == 1 && kernel != Covariance::Rbf {
            return Chain::new(&training.columns[0], &y).map(Self::Chain);
        }
        ensure!(
            n <= MAX_DENSE_ROWS,
            "gaussian_process takes at most {MAX_DENSE_ROWS} rows with several columns or the 'rbf' kernel, but x has \
             {n}: use gam or kernel_regression"
        );
        Ok(Self::Dense(dense::Rows::new(training.columns.clone(), y)))
    }

    fn condition(self, shape: &Shape) -> Result<(Posterior, Evidence)> {
        Ok(match self {
            Self::Chain(chain) => {
                let (smoothed, evidence) = chain.smooth(shape)?;
                (Posterior::Chain(smoothed), evidence)
            }
            Self::Dense(rows) => {
                let singular = || invalid!("the covariance of the rows is singular in float64: give a larger noise");
                let dense = Dense::new(rows, shape)?.ok_or_else(singular)?;
                let evidence = dense.evidence();
                (Posterior::Dense(dense), evidence)
            }
        })
    }
}

impl GpModel {
    fn fit(x: Table, y: &[f64], options: &GpOptions) -> Result<Self> {
        options.signal.map_or(Ok(()), |signal| check::positive("signal", signal))?;
        options.noise.map_or(Ok(()), |noise| check::non_negative("noise", noise))?;
        let training = Training::new(x, y, None, 2)?;
        check_varying(&training, x)?;
        let given = options.length_scale.as_ref().map(|given| positive_per_column("length_scale", given, x.columns()));
        let (n, factor) = (training.count as f64, training.units.factor);
        let (signal, noise) = (options.signal.map(|signal| signal * factor), options.noise.map(|noise| noise * factor));
        ensure!(signal.is_none_or(|signal| (1e-100..1e100).contains(&signal)), "signal is out of all proportion to y");
        ensure!(noise.is_none_or(|noise| noise < 1e100), "noise is out of all proportion to y");

        let rows = Rows::new(&training, options.kernel)?;
        let (shape, rule) = search::best_shape(&training, &rows, options.kernel, given.transpose()?, signal, noise)?;
        let (posterior, evidence) = rows.condition(&shape)?;
        let log_marginal_likelihood = n * (factor.ln() - TAU.ln() / 2.0) - rule.loss(evidence, shape.ratio);
        let signal = rule.value(evidence, shape.ratio) / factor;
        let noise = options.noise.filter(|_| shape.ratio > search::RATIOS.0).unwrap_or(shape.ratio * signal);
        ensure!(signal.is_finite() && noise.is_finite(), "y is too large for float64 to hold its signal: rescale it");
        let (fitted, edf) = Default::default();
        Ok(Self { training, shape, signal, noise, log_marginal_likelihood, posterior: posterior.into(), fitted, edf })
    }

    /// The length scale of each column.
    pub fn length_scale(&self) -> &[f64] {
        &self.shape.length_scale
    }

    /// The standard deviation of the curve.
    pub fn signal(&self) -> f64 {
        self.signal
    }

    /// The standard deviation of the noise.
    pub fn noise(&self) -> f64 {
        self.noise
    }

    /// The log density of y − ȳ under the process: infinite for a constant y.
    pub fn log_marginal_likelihood(&self) -> f64 {
        self.log_marginal_likelihood
    }

    fn posterior(&self) -> Result<&Posterior> {
        self.posterior.get(|| Ok(Rows::new(&self.training, self.shape.kernel)?.condition(&self.shape)?.0))
    }

    fn restored(&self, means: impl ExactSizeIterator<Item = f64>) -> Result<Vec<f64>> {
        memory::collect(means.map(|mean| self.training.units.restore(mean)))
    }
}

impl Smoother for GpModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        match self.posterior()? {
            Posterior::Chain(smoothed) => self.restored(smoothed.at(&x[0])?.iter().map(|&[mean, _]| mean)),
            Posterior::Dense(dense) => self.restored(dense.means(x)?.into_iter()),
        }
    }

    fn fitted(&self) -> Result<Cow<'_, [f64]>> {
        let fitted = self.fitted.get(|| match self.posterior()? {
            Posterior::Chain(smoothed) => self.restored(smoothed.at_rows()?.into_iter()),
            Posterior::Dense(_) => self.evaluate(&self.training.x()),
        });
        Ok(fitted?.into())
    }

    fn edf(&self) -> Result<f64> {
        match self.posterior()? {
            Posterior::Chain(smoothed) => Ok(smoothed.edf()),
            Posterior::Dense(dense) => self.edf.get(|| dense.edf()).copied(),
        }
    }

    fn sigma(&self) -> Result<f64> {
        Ok(self.noise)
    }
}

impl Bands for GpModel {
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)> {
        let (means, mut variances): (Vec<f64>, Vec<f64>) = match self.posterior()? {
            Posterior::Chain(smoothed) => smoothed.at(&x[0])?.iter().map(|&[mean, variance]| (mean, variance)).unzip(),
            Posterior::Dense(dense) => (dense.means(x)?, dense.variances(x)?),
        };
        variances.iter_mut().for_each(|variance| *variance = self.signal * variance.clamp(0.0, 1.0).sqrt());
        Ok((self.restored(means.into_iter())?, variances))
    }

    fn band_degrees(&self) -> Result<f64> {
        Ok(f64::INFINITY)
    }
}
