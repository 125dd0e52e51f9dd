//! Forecasts of many series in one call.

use ndarray::Array2;

use super::{ArmaOptions, AutoArmaOptions, Model};
use crate::runtime::progress::Steps;
use crate::runtime::{Columns, Error, Result, ensure, invalid, memory, parallel};

/// The model that [`forecast_many`] applies to each series.
#[derive(Debug, Clone)]
pub enum Forecaster<'a> {
    /// [`auto_arma`](super::auto_arma) with these options.
    AutoArma(AutoArmaOptions<'a>),
    /// [`arma`](super::arma()) with these options.
    Arma(ArmaOptions),
}

impl Default for Forecaster<'_> {
    fn default() -> Self {
        Self::AutoArma(AutoArmaOptions::default())
    }
}

/// The result of [`forecast_many`]. Each array has a row a step and a column a series.
#[derive(Debug, Clone, PartialEq)]
pub struct Forecasts {
    /// The expected values.
    pub mean: Array2<f64>,
    /// The lower bounds.
    pub lower: Array2<f64>,
    /// The upper bounds.
    pub upper: Array2<f64>,
    /// The probability with which the bounds cover each step.
    pub level: f64,
    /// What each series was forecast with.
    pub models: Vec<Model>,
}

/// Forecasts series of any lengths in parallel, each to the same bits as on its own. An error names its series.
pub fn forecast_many(series: &Columns, horizon: usize, forecaster: &Forecaster) -> Result<Forecasts> {
    let (level, has_callback) = match forecaster {
        Forecaster::AutoArma(options) => options.check(horizon).map(|()| (options.level, options.loss.is_some()))?,
        Forecaster::Arma(options) => options.check(horizon).map(|()| (options.level, false))?,
    };
    let count = series.len();
    ensure!(count > 0, "series must hold at least 1 series, but has 0");
    let matrix = || memory::matrix::<f64>(count, horizon);
    let (mut mean, mut lower, mut upper) = (matrix()?, matrix()?, matrix()?);
    let mut models = memory::collect((0..count).map(|_| Model::default()))?;
    let rows = mean.outer_iter_mut().zip(lower.outer_iter_mut()).zip(upper.outer_iter_mut());
    let mut slots = rows.map(|((mean, lower), upper)| [mean, lower, upper]).zip(&mut models).enumerate();
    let fill = |(j, (rows, model)): (usize, ([ndarray::ArrayViewMut1<f64>; 3], &mut Model))| {
        let name = series.describe("series", j);
        let forecast = match forecaster {
            Forecaster::AutoArma(options) => options.forecast(&name, &series[j], horizon),
            Forecaster::Arma(options) => options.forecast(&name, &series[j], horizon),
        };
        let forecast = forecast.map_err(|error| match error {
            Error::Invalid(message) if !message.contains(&name.to_string()) => invalid!("for {name}, {message}"),
            other => other,
        })?;
        let (lower, upper) = forecast.bounds.get(&name)?;
        for (mut row, values) in rows.into_iter().zip([&forecast.mean, lower, upper]) {
            row.assign(&ndarray::aview1(values));
        }
        *model = forecast.model;
        Ok(())
    };
    if has_callback {
        let progress = Steps::new(count);
        slots.try_for_each(|slot| fill(slot).and_then(|()| progress.advance(1)))?;
    } else {
        let values: usize = series.iter().map(<[f64]>::len).sum();
        parallel::for_each(slots, 2000 + 60 * (values / count + horizon), fill)?;
    }
    Ok(Forecasts {
        mean: mean.reversed_axes(),
        lower: lower.reversed_axes(),
        upper: upper.reversed_axes(),
        level,
        models,
    })
}
