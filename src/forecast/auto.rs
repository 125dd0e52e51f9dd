//! A forecast that needs no tuning: the blend, or a search among candidate periods.

use std::fmt::Display;

use super::blend::Blend;
use super::bounds::{Bounds, band};
use super::history::History;
use super::loss::Loss;
use super::outcome::{Model, SeasonalForecast};
use super::search::{Search, search};
use super::{check_horizon, check_positive};
use crate::numeric::distributions::normal_critical;
use crate::runtime::{Result, check, ensure, memory};

/// Options of [`auto_arma`].
#[derive(Debug, Clone)]
pub struct AutoArmaOptions<'a> {
    /// The season of the blend. `None` finds it.
    pub period: Option<usize>,
    /// Periods to search among for [`arma`](super::arma()), in place of the blend.
    pub candidates: Option<Vec<usize>>,
    /// How many last values the search is scored on. `None` is a fifth.
    pub validation: Option<usize>,
    /// How far the search goes. `None` is [`Search::Quick`].
    pub search: Option<Search>,
    /// What the search minimises. `None` is the mean squared error over the co-movement of forecast and truth.
    pub loss: Option<Loss<'a>>,
    /// Raise negative forecasts and bounds to 0. `None` does so if the series has no negative value.
    pub nonnegative: Option<bool>,
    /// The coverage of the bounds.
    pub level: f64,
}

impl Default for AutoArmaOptions<'_> {
    fn default() -> Self {
        Self {
            period: None,
            candidates: None,
            validation: None,
            search: None,
            loss: None,
            nonnegative: None,
            level: 0.95,
        }
    }
}

/// Forecasts with a blend of sixteen exponential smoothers, after finding and removing one season.
///
/// That costs O(n·min(n, 400)), or O(n) with a given period. With `candidates` it instead chooses the periods and
/// the method of [`arma`](super::arma()) by a greedy search on the last values.
pub fn auto_arma(x: &[f64], horizon: usize, options: &AutoArmaOptions) -> Result<SeasonalForecast> {
    options.check(horizon)?;
    options.forecast(&"x", x, horizon)
}

impl AutoArmaOptions<'_> {
    pub(super) fn check(&self, horizon: usize) -> Result<()> {
        check_horizon(horizon, 1)?;
        check::level(self.level)?;
        check_positive("period", self.period.as_slice())?;
        let Some(candidates) = &self.candidates else {
            let searches = self.validation.is_some() || self.search.is_some() || self.loss.is_some();
            ensure!(!searches, "validation, search and loss apply only to a search, which needs candidates");
            return Ok(());
        };
        ensure!(self.period.is_none(), "give period for the blend or candidates for a search, not both");
        check::min_length("candidates", candidates.len(), 1)?;
        check_positive("candidates", candidates)
    }

    /// The forecast with these checked options. `name` is how an error refers to the series.
    pub(super) fn forecast(&self, name: &dyn Display, x: &[f64], horizon: usize) -> Result<SeasonalForecast> {
        let history = History::new(name, x, self.nonnegative)?;
        if let Some(candidates) = &self.candidates {
            let (mean, model) = search(name, &history, horizon, candidates, self)?;
            return SeasonalForecast::borrowing(name, history, mean, self.level, model);
        }
        let (blend, units, z) =
            (Blend::new(&history.values, horizon, self.period)?, history.units, normal_critical(self.level));
        let mean = memory::collect(blend.steps.iter().map(|step| units.clip(step.mean)))?;
        let widths = memory::collect(blend.steps.iter().map(|step| z * step.variance.sqrt()))?;
        Ok(SeasonalForecast {
            bounds: Bounds::Known(band(name, units, &mean, &widths)?),
            mean: units.restore(name, mean)?,
            level: self.level,
            model: Model { periods: vec![blend.season], weights: vec![1.0], ..Model::default() },
        })
    }
}
