//! NNS ARMA: a forecast from the components of given or detected periods.

use std::fmt::Display;

use super::components::{Components, Method, Recipe};
use super::history::History;
use super::outcome::{Model, SeasonalForecast};
use super::{ascending_and_distinct, check_horizon, check_positive, check_refits};
use crate::runtime::progress::Steps;
use crate::runtime::{Result, check, ensure};
use crate::series::periods::Variation;

/// The weights of the periods. They are scaled to sum to 1.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Weights {
    /// More for periods that are short and vary little.
    #[default]
    ByVariation,
    /// The same for all.
    Equal,
    /// One for each given period.
    Given(Vec<f64>),
}

/// Options of [`arma`].
#[derive(Debug, Clone)]
pub struct ArmaOptions {
    /// The periods. `None` takes the best of [`seasonality`](super::seasonality()).
    pub periods: Option<Vec<usize>>,
    /// How many of those to take at most; `usize::MAX` for all.
    pub best: usize,
    /// As in [`SeasonalityOptions`](super::SeasonalityOptions).
    pub modulo: Vec<usize>,
    /// As in [`SeasonalityOptions`](super::SeasonalityOptions).
    pub modulo_only: bool,
    /// The weights of the periods.
    pub weights: Weights,
    /// How each component is forecast.
    pub method: Method,
    /// Average each line with its component's mean.
    pub shrink: bool,
    /// Find the periods and weights again before each step.
    pub dynamic: bool,
    /// Raise negative forecasts and bounds to 0. `None` does so if the series has no negative value.
    pub nonnegative: Option<bool>,
    /// The coverage of the bounds.
    pub level: f64,
}

impl Default for ArmaOptions {
    fn default() -> Self {
        Self {
            periods: None,
            best: 1,
            modulo: Vec::new(),
            modulo_only: true,
            weights: Weights::ByVariation,
            method: Method::Nonlinear,
            shrink: false,
            dynamic: false,
            nonnegative: None,
            level: 0.95,
        }
    }
}

/// Forecasts each step from the values one, two, … periods before it, as a weighted mean over the periods.
///
/// A linear step costs O(1) a period, and a nonlinear one O((n/period) log n). The method is weak without a
/// well-chosen period: [`auto_arma`](super::auto_arma) needs none.
pub fn arma(x: &[f64], horizon: usize, options: &ArmaOptions) -> Result<SeasonalForecast> {
    options.check(horizon)?;
    options.forecast(&"x", x, horizon)
}

impl ArmaOptions {
    pub(super) fn check(&self, horizon: usize) -> Result<()> {
        check_horizon(horizon, 1)?;
        check::level(self.level)?;
        check::at_least("best", self.best, 1)?;
        check_positive("modulo", &self.modulo)?;
        if let Some(periods) = &self.periods {
            check::min_length("periods", periods.len(), 1)?;
            check_positive("periods", periods)?;
            ensure!(ascending_and_distinct(periods.clone()).len() == periods.len(), "periods must not repeat");
            let detects = self.best != 1 || !self.modulo.is_empty() || self.dynamic;
            ensure!(!detects, "best, modulo and dynamic find periods, so they cannot be used with given periods");
        }
        if let Weights::Given(weights) = &self.weights {
            let count = self.periods.as_ref().map(Vec::len);
            ensure!(count == Some(weights.len()), "numeric weights need given periods, and one weight for each");
            weights.iter().try_for_each(|&weight| check::non_negative("each of the weights", weight))?;
            ensure!(weights.iter().any(|&weight| weight > 0.0), "weights must not all be 0");
        }
        Ok(())
    }

    /// The forecast with these checked options. `name` is how an error refers to the series.
    pub(super) fn forecast(&self, name: &dyn Display, x: &[f64], horizon: usize) -> Result<SeasonalForecast> {
        let (history, n) = (History::new(name, x, self.nonnegative)?, x.len());
        if let Some(longest) = self.periods.iter().flatten().max() {
            ensure!(*longest <= n, "periods must be at most the {n} values of {name}, not {longest}");
        }
        if self.dynamic {
            check_refits(horizon, n + horizon / 2)?;
        }
        let recipe = Recipe { method: self.method, shrink: self.shrink, units: history.units };
        let (periods, weights) = self.choose(&history.values)?;
        let mut mean =
            forecast_with(recipe, &history.values, &periods, &weights, if self.dynamic { 1 } else { horizon })?;
        if self.dynamic {
            let (mut series, progress) = ([&history.values[..], &mean].concat(), Steps::new(horizon - 1));
            for _ in 1..horizon {
                let (periods, weights) = self.choose(&series)?;
                series.extend(forecast_with(recipe, &series, &periods, &weights, 1)?);
                progress.advance(1)?;
            }
            mean = series.split_off(n);
        }
        let model =
            Model { periods, weights, method: Some(self.method), shrink: Some(self.shrink), ..Model::default() };
        SeasonalForecast::borrowing(name, history, mean, self.level, model)
    }

    /// The periods and their weights.
    fn choose(&self, series: &[f64]) -> Result<(Vec<usize>, Vec<f64>)> {
        let (periods, by_variation) = match &self.periods {
            Some(periods) => (periods.clone(), weights_of_given(series, periods)),
            None => {
                let variation = Variation::new(series);
                let mut ranked = variation.rank(&self.modulo, self.modulo_only)?;
                ranked.truncate(self.best);
                let any_better = ranked.iter().any(|entry| entry.score < variation.baseline);
                let merit = |score: f64| if any_better { variation.baseline - score } else { 1.0 };
                ranked.iter().map(|entry| (entry.period, merit(entry.score) / (entry.period as f64).sqrt())).unzip()
            }
        };
        let weights = match &self.weights {
            Weights::ByVariation => by_variation,
            Weights::Equal => vec![1.0; periods.len()],
            Weights::Given(weights) => weights.clone(),
        };
        Ok((periods, shares(weights)))
    }
}

/// The default weights of given periods, before they are scaled.
pub(super) fn weights_of_given(series: &[f64], periods: &[usize]) -> Vec<f64> {
    let variation = Variation::new(series);
    let relative =
        |period| if variation.baseline > 0.0 { variation.of_component(period, 0) / variation.baseline } else { 1.0 };
    periods.iter().map(|&period| 1.0 / ((period as f64).sqrt() * relative(period).max(f64::EPSILON))).collect()
}

/// Weights that are not all 0, scaled to sum to 1.
pub(super) fn shares(mut weights: Vec<f64>) -> Vec<f64> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let total: f64 = weights.iter().map(|weight| weight / largest).sum();
    weights.iter_mut().for_each(|weight| *weight = *weight / largest / total);
    weights
}

pub(super) fn forecast_with(
    recipe: Recipe,
    series: &[f64],
    periods: &[usize],
    weights: &[f64],
    horizon: usize,
) -> Result<Vec<f64>> {
    let components = Components::of_periods(series, periods, horizon)?;
    recipe.forecast(&components.iter().zip(weights.iter().copied()).collect::<Vec<_>>(), horizon)
}
