//! Seasonality, and forecasts of one series, of many, and of a panel with gaps and mixed frequencies.
//!
//! [`arma`] is Viole's forecast from the values one period apart. [`auto_arma`] searches for its periods, or by
//! default uses a blend of exponential smoothers, which also gives every interval and underlies [`nowcast`].
//!
//! ```
//! use nns_rs::forecast::auto_arma;
//!
//! let x = [12., 20., 15., 9., 14., 23., 17., 10., 15., 27., 19., 13., 18., 29., 22., 14.];
//! let forecast = auto_arma(&x, 3, &Default::default())?;
//! assert_eq!(forecast.model.periods, [4]);
//! assert!((forecast.mean[1] - 30.6725173454).abs() < 1e-9 && forecast.upper()?[1] > 33.0);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod adjustment;
mod arma;
mod auto;
mod blend;
mod bounds;
mod components;
mod corrections;
mod history;
mod loss;
mod many;
mod outcome;
mod panel;
mod search;
mod season;
mod seasonality;
mod selection;
mod timeline;

pub use arma::{ArmaOptions, Weights, arma};
pub use auto::{AutoArmaOptions, auto_arma};
#[cfg(feature = "python")]
pub(crate) use bounds::{BorrowedBounds, Bounds};
pub use components::Method;
pub use loss::Loss;
pub use many::{Forecaster, Forecasts, forecast_many};
pub use outcome::{Model, SeasonalForecast};
pub use panel::{Lags, PanelForecast, PanelOptions, PanelWeights, PerColumn, nowcast, var_forecast};
pub use search::Search;
pub use seasonality::{Seasonality, SeasonalityOptions, seasonality};

use crate::numeric::sum::min_max;
use crate::runtime::{Result, check, ensure};

/// The most steps that a forecast may have.
pub const MAX_HORIZON: usize = 1_000_000;

fn check_horizon(horizon: usize, least: usize) -> Result<()> {
    check::at_least("horizon", horizon, least)?;
    ensure!(horizon <= MAX_HORIZON, "horizon must be at most {MAX_HORIZON}, not {horizon}");
    Ok(())
}

/// Refuses `steps` that each refit so many `values`, if that would take many hours.
fn check_refits(steps: usize, values: usize) -> Result<()> {
    const MOST_VALUES: f64 = 1e12;
    ensure!(
        steps as f64 * values as f64 <= MOST_VALUES,
        "each of {steps} steps of the horizon or validation refits about {values} values, and the limit is \
         {MOST_VALUES:e} in all; use fewer steps or a shorter series"
    );
    Ok(())
}

/// Refuses a list of periods or lags that holds a 0.
fn check_positive(name: &str, values: &[usize]) -> Result<()> {
    values.iter().try_for_each(|&value| check::at_least(name, value, 1))
}

fn ascending_and_distinct(values: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut values: Vec<usize> = values.into_iter().collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// The largest |value|.
fn magnitude(values: &[f64]) -> f64 {
    let (low, high) = min_max(values);
    high.max(-low)
}

/// The mean of the squares, each weighted by 0.95 to the power of its age.
fn recent_mean_square(values: &[f64]) -> f64 {
    const FADE: f64 = 0.95;
    let (total, weight) =
        values.iter().fold((0.0, 0.0), |(total, weight), value| (FADE * total + value * value, FADE * weight + 1.0));
    total / weight
}
