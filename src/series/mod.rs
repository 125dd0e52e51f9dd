//! Time-series basics: correlograms, filters, the periodogram, autoregression, entropy and information criteria.
//!
//! ```
//! use nns_rs::series::{AutoregressionOptions, autoregression};
//!
//! let x = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0, 5.0, 8.0, 9.0, 12.0];
//! let model = autoregression(&x, &AutoregressionOptions { order: Some(2), ..Default::default() })?;
//! assert!((model.forecast(1, 0.95)?.mean[0] - 8.162577769).abs() < 1e-9);
//! # Ok::<(), nns_rs::Error>(())
//! ```

pub(crate) mod autoregression;
mod convolution;
mod correlogram;
mod criteria;
pub(crate) mod detrend;
mod entropy;
mod forecast;
pub(crate) mod lag_products;
mod moving_average;
mod periodogram;
pub(crate) mod periods;
mod split_transform;

pub use autoregression::{
    Autoregression, AutoregressionMethod, AutoregressionOptions, Criterion, Innovations, SimulateOptions,
    autoregression,
};
pub use correlogram::{Correlogram, CorrelogramKind, CorrelogramOptions, acf, acf_columns, ccf};
pub use criteria::{Criteria, information_criteria, information_criteria_of_residuals};
pub use entropy::{EntropyOptions, Reading, cross_entropy, entropy, kl_divergence};
pub use forecast::Forecast;
pub use moving_average::{MovingAverageOptions, Window, moving_average, moving_average_columns};
pub use periodogram::{PeriodogramOptions, Spectrum, periodogram, periodogram_columns};

/// ⌊10·log₁₀ n⌋, the usual number of lags to look at.
pub(crate) fn default_lags(n: f64) -> usize {
    (10.0 * n.log10()) as usize
}
