//! The greedy search for the periods and the method of `arma`, scored on the last values of the series.

use std::fmt::Display;

use super::arma::{forecast_with, shares, weights_of_given};
use super::components::{Components, Method, Recipe};
use super::history::History;
use super::loss::Judge;
use super::outcome::Model;
use super::{AutoArmaOptions, ascending_and_distinct};
use crate::moments::Summary;
use crate::runtime::{Result, ensure, memory, parallel, progress};

/// The forecasts of this many trials are held at once.
const TRIALS_AT_ONCE: usize = 64;

/// How far the search goes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Search {
    /// The linear method alone.
    Linear,
    /// Finds periods with the linear method, and tries the others on those.
    #[default]
    Quick,
    /// Finds periods with each method.
    Full,
}

/// A forecast of the validation values from some of the candidates, named by their positions.
#[derive(Clone)]
struct Trial {
    chosen: Vec<usize>,
    method: Method,
    loss: f64,
    forecast: Vec<f64>,
}

/// The forecast that the best trial leads to, in the units of the history, and what was chosen.
pub(super) fn search(
    name: &dyn Display,
    history: &History,
    horizon: usize,
    candidates: &[usize],
    options: &AutoArmaOptions,
) -> Result<(Vec<f64>, Model)> {
    let (x, units) = (&history.values, history.units);
    let (training, actual) = x.split_at(training_length(name, x.len(), options.validation)?);
    let longest = training.len() / if training.len() >= 350 { 4 } else { 3 };
    let periods = ascending_and_distinct(candidates.iter().copied().filter(|&period| period <= longest));
    ensure!(!periods.is_empty(), "{name} is too short for the candidates: one must be at most {longest}");
    let trials = Trials {
        candidates: Components::of_periods(training, &periods, actual.len())?,
        weights: weights_of_given(training, &periods),
        judge: Judge::new(actual, units, options.loss),
    };
    let Trial { chosen, method, loss, forecast } = trials.best(options.search.unwrap_or_default())?;

    let errors = memory::collect(actual.iter().zip(&forecast).map(|(actual, forecast)| actual - forecast))?;
    let bias = -Summary::CappedGravity.of(&mut memory::collect(errors.iter().map(|error| -error))?);
    let shifted = memory::collect(forecast.iter().map(|value| value + bias))?;
    let bias = if trials.judge.loss(&shifted)? < loss { bias } else { 0.0 };
    let shrink = method != Method::Nonlinear && trials.judge.loss(&trials.forecast(&chosen, method, true)?)? < loss;

    let periods: Vec<usize> = chosen.iter().map(|&k| periods[k]).collect();
    let weights = shares(weights_of_given(x, &periods));
    let mut mean = forecast_with(Recipe { method, shrink, units }, x, &periods, &weights, horizon)?;
    mean.iter_mut().for_each(|value| *value = units.clip(*value + bias));
    let model = Model {
        periods,
        weights,
        method: Some(method),
        shrink: Some(shrink),
        loss: Some(trials.judge.in_own_units(loss)),
        bias: Some(units.restore(name, vec![bias])?[0]),
        errors: Some(units.restore(name, errors)?),
    };
    Ok((mean, model))
}

fn training_length(name: &dyn Display, n: usize, validation: Option<usize>) -> Result<usize> {
    let (validation, most) = (validation.unwrap_or(n - 4 * n / 5), (n - 1) / 2);
    ensure!(
        (1..=most).contains(&validation),
        "validation must be at least 1 and under half of the {n} values of {name}, not {validation}"
    );
    Ok(n - validation)
}

/// What all trials share.
struct Trials<'a> {
    candidates: Vec<Components<'a>>,
    weights: Vec<f64>,
    judge: Judge<'a>,
}

impl Trials<'_> {
    fn recipe(&self, method: Method, shrink: bool) -> Recipe {
        Recipe { method, shrink, units: self.judge.units }
    }

    fn forecast(&self, chosen: &[usize], method: Method, shrink: bool) -> Result<Vec<f64>> {
        let weights = shares(chosen.iter().map(|&k| self.weights[k]).collect());
        let parts: Vec<_> = chosen.iter().map(|&k| &self.candidates[k]).zip(weights).collect();
        self.recipe(method, shrink).forecast(&parts, self.judge.actual.len())
    }

    /// The trial of least loss, the first of equals.
    fn best(&self, search: Search) -> Result<Trial> {
        let better = |best: Trial, other: Trial| if other.loss < best.loss { other } else { best };
        let last = |rounds: &[Trial]| rounds[rounds.len() - 1].clone();
        let mut rounds = self.greedy(Method::Linear, &[])?;
        let mut best = last(&rounds);
        match search {
            Search::Linear => {}
            Search::Quick => {
                let curved = self.forecast(&best.chosen, Method::Nonlinear, false)?;
                let loss = self.judge.loss(&curved)?;
                let average = memory::collect(best.forecast.iter().zip(&curved).map(|(&a, &b)| a.midpoint(b)))?;
                let (chosen, average_loss) = (best.chosen.clone(), self.judge.loss(&average)?);
                best = better(best, Trial { chosen, method: Method::Nonlinear, loss, forecast: curved });
                if average_loss < best.loss {
                    let forecast = self.forecast(&best.chosen, Method::Both, false)?;
                    best = Trial { method: Method::Both, loss: average_loss, forecast, ..best };
                }
            }
            Search::Full => {
                for method in [Method::Nonlinear, Method::Both] {
                    rounds = self.greedy(method, &rounds)?;
                    best = better(best, last(&rounds));
                }
            }
        }
        Ok(best)
    }

    /// The winner of each round that was kept. It stops early where it only repeats the `earlier` method, no better.
    fn greedy(&self, method: Method, earlier: &[Trial]) -> Result<Vec<Trial>> {
        let mut rounds: Vec<Trial> = Vec::new();
        while let Some(winner) = self.round(rounds.last().map_or(&[], |last| &last.chosen), method)? {
            if rounds.last().is_some_and(|last| winner.loss > last.loss) {
                break;
            }
            let repeats = earlier.get(rounds.len()).is_some_and(|other| {
                other.loss <= winner.loss && winner.chosen.iter().all(|k| other.chosen.contains(k))
            });
            rounds.push(winner);
            if repeats {
                break;
            }
        }
        Ok(rounds)
    }

    /// The best trial that adds one candidate to those `chosen`, if any is left.
    fn round(&self, chosen: &[usize], method: Method) -> Result<Option<Trial>> {
        let open: Vec<usize> = (0..self.candidates.len()).filter(|k| !chosen.contains(k)).collect();
        let step_cost = self.recipe(method, false).step_cost(&self.candidates[0]);
        let mut winner: Option<Trial> = None;
        for batch in open.chunks(TRIALS_AT_ONCE) {
            let extended = |at: usize| [chosen, &[batch[at]]].concat();
            let cost = step_cost * (chosen.len() + 1) * self.judge.actual.len();
            let forecasts = parallel::map(batch.len(), cost, |at| self.forecast(&extended(at), method, false))?;
            for (at, forecast) in forecasts.into_iter().enumerate() {
                let loss = self.judge.loss(&forecast)?;
                if winner.as_ref().is_none_or(|winner| loss < winner.loss) {
                    winner = Some(Trial { chosen: extended(at), method, loss, forecast });
                }
            }
            progress::checkpoint()?;
        }
        Ok(winner)
    }
}
