//! The built-in statistics of a surrogate test.

use crate::dynamics::{
    CorrelationOptions, DeltaEpsilonOptions, DvsOptions, EntropyOptions, FlowOptions, PolynomialOptions,
    PredictionOptions, RedundancyOptions, Series, SmoothnessOptions, Trajectory, TranslationOptions, VolterraOptions,
    approximate_entropy, polynomial_gain, sample_entropy, time_asymmetry, volterra_test,
};
use crate::numeric::monte_carlo::Alternative;
use crate::runtime::{Result, ensure};
use crate::series::lag_products::autocorrelation;

/// A number that tells a series from its surrogates. Each is described in [`dynamics`](crate::dynamics).
#[derive(Debug, Clone, PartialEq)]
pub enum Statistic {
    /// The gain of a polynomial autoregression over a linear one. It is the default because it is nearly pivotal:
    /// both are fitted to the same series, so a surrogate's slightly wrong spectrum cancels.
    Polynomial(PolynomialOptions),
    /// The `gain` of the Volterra test.
    Volterra(VolterraOptions),
    /// The skewness of the differences.
    TimeAsymmetry {
        /// The steps that a difference spans.
        delay: usize,
    },
    /// The error of forecasts from neighbours.
    PredictionError(PredictionOptions),
    /// The spread of neighbours' displacements.
    TranslationError(TranslationOptions),
    /// The `determinism` of the local flow.
    LocalFlow(FlowOptions),
    /// The `closest` of the δ–ε test.
    DeltaEpsilon(DeltaEpsilonOptions),
    /// The central tendency measure.
    Smoothness(SmoothnessOptions),
    /// The information that a state's coordinates share.
    Redundancy(RedundancyOptions),
    /// Approximate entropy.
    ApproximateEntropy(EntropyOptions),
    /// Sample entropy.
    SampleEntropy(EntropyOptions),
    /// The `nonlinearity` of the deterministic-versus-stochastic curve.
    Dvs(DvsOptions),
    /// The correlation dimension.
    CorrelationDimension(CorrelationOptions),
    /// The autocorrelation, for shuffles and blocks. The Fourier kinds keep it.
    Autocorrelation {
        /// Its lag.
        delay: usize,
    },
}

impl Default for Statistic {
    fn default() -> Self {
        Self::Polynomial(PolynomialOptions::default())
    }
}

pub(super) type Measure<'a> = Box<dyn Fn(&[f64]) -> Result<f64> + Sync + 'a>;

impl Statistic {
    /// The side on which the statistic of a nonlinear series lies.
    pub fn alternative(&self) -> Alternative {
        match self {
            Self::Polynomial(_) | Self::Volterra(_) | Self::LocalFlow(_) | Self::Dvs(_) | Self::Redundancy(_) => {
                Alternative::Greater
            }
            Self::TimeAsymmetry { .. } | Self::Autocorrelation { .. } => Alternative::TwoSided,
            _ => Alternative::Less,
        }
    }

    /// The statistic as a function, with the defaults that depend on the dynamics settled once, on `data`.
    pub(super) fn settled(&self, data: &[f64]) -> Result<Measure<'_>> {
        /// Applies options that have `lags` and `measure`, and reads one field of the result if it has any.
        macro_rules! embedded {
            ($options:ident $(. $field:ident)?) => {{
                let lags = $options.lags(&Series::varying(data)?)?;
                Box::new(move |x| $options.measure(&Series::varying(x)?, lags)$(.map(|result| result.$field))?)
            }};
        }
        Ok(match self {
            Self::Polynomial(options) => Box::new(|x| polynomial_gain(x, options)),
            Self::Volterra(options) => Box::new(|x| Ok(volterra_test(x, options)?.gain)),
            &Self::TimeAsymmetry { delay } => Box::new(move |x| time_asymmetry(x, delay)),
            Self::PredictionError(options) => embedded!(options),
            Self::TranslationError(options) => embedded!(options),
            Self::LocalFlow(options) => embedded!(options.determinism),
            Self::DeltaEpsilon(options) => {
                let lags = options.lags(&Series::varying(data)?)?;
                Box::new(move |x| DeltaEpsilonOptions::closest(&Series::varying(x)?, lags))
            }
            Self::Smoothness(options) => embedded!(options),
            Self::Redundancy(options) => embedded!(options),
            Self::ApproximateEntropy(options) => Box::new(|x| approximate_entropy(x, options)),
            Self::SampleEntropy(options) => Box::new(|x| sample_entropy(x, options)),
            Self::Dvs(options) => embedded!(options.nonlinearity),
            Self::CorrelationDimension(options) => {
                let lags = options.lags(&Trajectory::new(data.into())?)?;
                Box::new(move |x| Ok(options.fit(&Trajectory::new(x.into())?, lags)?.dimension))
            }
            &Self::Autocorrelation { delay } => {
                ensure!((1..data.len()).contains(&delay), "delay must lie in 1…{}, not {delay}", data.len() - 1);
                Box::new(move |x| Ok(autocorrelation(x, delay)?[delay]))
            }
        })
    }
}
