//! Kernel regression: the local mean of Nadaraya and Watson, and the local line.

pub(super) mod estimator;
mod line;
mod logistic;
mod search;
mod space;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use self::estimator::{Estimator, Rule};
use super::influence::{self, VARIANCE};
use super::spread::{check_varying, positive_per_column};
use crate::runtime::{Columns, Lazy, Result, Stored, Table, ensure};
use crate::smoothers::{Bands, Smoother, Training};

/// The shape of the weights. Each has a standard deviation of one bandwidth. Below, t is a distance in bandwidths.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kernel {
    /// e^(−t²/2).
    #[default]
    Gaussian,
    /// 1 − t²/5 where t² < 5.
    Epanechnikov,
    /// 1 where t² < 3.
    Uniform,
}

impl Kernel {
    /// The t beyond which the weight is 0.
    pub(super) fn reach(self) -> f64 {
        match self {
            Self::Gaussian => f64::INFINITY,
            Self::Epanechnikov => 5.0_f64.sqrt(),
            Self::Uniform => 3.0_f64.sqrt(),
        }
    }
}

/// What is fitted to the rows around a point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LocalModel {
    /// Their weighted mean.
    #[default]
    Mean,
    /// A weighted linear regression.
    Linear,
    /// A weighted logistic regression, for a response of 0 and 1.
    Logistic,
}

/// The options of [`kernel_regression`].
#[derive(Debug, Clone)]
pub struct KernelOptions {
    /// The kernel's standard deviation in the units of x, for each column or for all. By default, those with the
    /// least leave-one-out error under the Gaussian kernel.
    pub bandwidth: Option<Vec<f64>>,
    /// 0 for local means, or 1 (the default) for local lines.
    pub degree: usize,
    /// The shape of the weights.
    pub kernel: Kernel,
}

impl Default for KernelOptions {
    fn default() -> Self {
        Self { bandwidth: None, degree: 1, kernel: Kernel::Gaussian }
    }
}

/// Fits, at each point, a mean or a line to all rows, weighted by a kernel of their distance.
///
/// With one column a bandwidth costs O(n) after a sort. With several a fit costs O(n²), and above 2,000 rows the
/// search for the bandwidths looks at the errors of 2,000 of them.
pub fn kernel_regression<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &KernelOptions) -> Result<KernelModel> {
    KernelModel::fit(x.into(), y, options)
}

/// A fitted kernel regression.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KernelModel {
    training: Training,
    rule: Rule,
    #[serde(skip)]
    estimator: Lazy<Estimator>,
    #[serde(skip)]
    fitted: Lazy<Vec<f64>>,
    #[serde(skip)]
    edf: Lazy<f64>,
    #[serde(skip)]
    residual_degrees: Lazy<f64>,
}

impl Stored for KernelModel {
    const KIND: &'static str = "KernelModel";
}

fn estimator_of(training: &Training) -> Result<Estimator> {
    Estimator::new(&training.x(), training.standardized()?)
}

impl KernelModel {
    fn fit(x: Table, y: &[f64], options: &KernelOptions) -> Result<Self> {
        ensure!(options.degree <= 1, "degree must be 0 or 1, not {}", options.degree);
        let model = if options.degree == 0 { LocalModel::Mean } else { LocalModel::Linear };
        let training = Training::new(x, y, None, 2)?;
        check_varying(&training, x)?;
        let estimator = estimator_of(&training)?;
        let bandwidth = match &options.bandwidth {
            Some(given) => positive_per_column("bandwidth", given, x.columns())?,
            None => search::best_bandwidth(&training, &estimator, model)?,
        };
        let rule = Rule { bandwidth, kernel: options.kernel, model };
        let (fitted, edf, residual_degrees) = Default::default();
        Ok(Self { training, rule, estimator: estimator.into(), fitted, edf, residual_degrees })
    }

    /// The bandwidth of each column, given or chosen.
    pub fn bandwidth(&self) -> &[f64] {
        &self.rule.bandwidth
    }

    /// The mean squared error when each row is left out of its own fit.
    pub fn loocv(&self) -> Result<f64> {
        let factor = self.training.units.factor;
        Ok(self.estimator()?.held_out_error(&self.rule, None)? / factor / factor)
    }

    fn estimator(&self) -> Result<&Estimator> {
        self.estimator.get(|| estimator_of(&self.training))
    }

    fn find<const K: usize>(&self, points: Option<&Columns>) -> Result<Vec<[f64; K]>> {
        self.estimator()?.find(&self.rule, points)
    }
}

impl Smoother for KernelModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        Ok(influence::restored(&self.training, self.find(Some(x))?))
    }

    fn fitted(&self) -> Result<Cow<'_, [f64]>> {
        Ok(self.fitted.get(|| Ok(influence::restored(&self.training, self.find(None)?)))?.into())
    }

    fn edf(&self) -> Result<f64> {
        self.edf.get(|| Ok(influence::trace(&self.find(None)?, |_| 1.0))).copied()
    }

    fn residual_degrees(&self) -> Result<f64> {
        self.residual_degrees.get(|| Ok(influence::residual_degrees(&self.find(None)?, |_| 1.0, self.edf()?))).copied()
    }
}

impl Bands for KernelModel {
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)> {
        influence::with_errors(&self.training, &self.find::<VARIANCE>(Some(x))?, self.sigma()?)
    }
}
