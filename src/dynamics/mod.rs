//! Nonlinear dynamics: delay embedding, measures of determinism and complexity, and four chaotic systems.
//!
//! With dimension m and delay τ, the *states* of a series are z_i = (x_i, x_{i+τ}, …, x_{i+(m−1)τ}). The *time
//! scale* L is the first lag at which the autocorrelation is at most 1 − 1/e. Options left at `None` follow it: the
//! delay is L, the horizon is the delay, and the Theiler window w is min((m − 1)τ + 3L, n/10). States i and j are
//! neighbours only if |i − j| > w. Distances within 2⁻⁴⁹·max|x| of one another count as equal.
//!
//! Coloured noise scores well on most of these measures, so compare them with surrogates.
//!
//! ```
//! use nns_rs::dynamics::{henon, lyapunov_exponent};
//!
//! let x = henon(2000, &Default::default())?.column(0).to_vec();
//! let exponent = lyapunov_exponent(&x, &Default::default())?.exponent;
//! assert!((exponent - 0.419).abs() < 0.03);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod boxes;
mod correlation;
mod delay;
mod delta_epsilon;
mod dimension;
mod dvs;
mod entropy;
mod flow;
mod local_linear;
mod lyapunov;
mod matches;
mod monomials;
mod prediction;
mod redundancy;
mod series;
mod shells;
mod steps;
mod systems;
mod trajectory;
mod volterra;

pub use correlation::{
    CorrelationDimension, CorrelationOptions, CorrelationSum, Norm, correlation_dimension, correlation_sum,
};
pub use delay::{DelayMethod, DelayOptions, EmbeddingDelay, embedding_delay};
pub use delta_epsilon::{DeltaEpsilon, DeltaEpsilonOptions, delta_epsilon};
pub use dimension::{DimensionOptions, EmbeddingDimension, embedding_dimension};
pub use dvs::{Dvs, DvsOptions, dvs};
pub use entropy::{EntropyOptions, approximate_entropy, sample_entropy};
pub use flow::{FlowOptions, LocalFlow, local_flow};
pub use lyapunov::{LyapunovExponent, LyapunovOptions, lyapunov_exponent};
pub use prediction::{PredictionOptions, TranslationOptions, prediction_error, translation_error};
pub use redundancy::{RedundancyMethod, RedundancyOptions, redundancy};
pub use series::each_column;
pub(crate) use series::{Series, search, write_distances};
pub use steps::{SmoothnessOptions, smoothness, time_asymmetry};
pub use systems::{
    HenonOptions, LorenzOptions, MackeyGlassOptions, RosslerOptions, henon, lorenz, mackey_glass, rossler,
};
pub(crate) use trajectory::Trajectory;
pub use trajectory::embed;
pub use volterra::{PolynomialOptions, VolterraOptions, VolterraTest, polynomial_gain, volterra_test};
