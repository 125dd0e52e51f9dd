//! Corrects the blend of each column of a panel by what the published surprises of all columns foretell.

use std::fmt::Display;

use super::PanelWeights;
use super::bounds::band;
use super::selection::{self, Prediction};
use super::timeline::Timeline;
use crate::numeric::distributions::normal_critical;
use crate::runtime::{Result, ensure, memory, progress};

pub(super) struct Panel {
    pub(super) timelines: Vec<Timeline>,
    /// The lags of each column, ascending.
    pub(super) lags: Vec<Vec<usize>>,
    pub(super) weights: PanelWeights,
    /// The rows of the panel and of the horizon.
    pub(super) rows: usize,
}

/// A predicted surprise at one future step, counted from 0.
pub(super) struct Correction {
    step: usize,
    surprise: f64,
    /// The share of it that the mean takes.
    weight: f64,
    /// The share of the surprise's variance that this removes.
    removed: f64,
    pub(super) predictors: Vec<(usize, usize)>,
}

/// The surprises of one column between so many rows before the row predicted.
struct Window<'a> {
    column_and_lag: (usize, usize),
    cumulated: &'a [f64],
    from: usize,
    to: usize,
}

impl Window<'_> {
    fn at(&self, row: usize) -> f64 {
        self.cumulated[row.saturating_sub(self.to)] - self.cumulated[row.saturating_sub(self.from)]
    }
}

impl Panel {
    /// Refuses a panel whose corrections would take many hours. Each step that a lag or a later observation reaches
    /// tries every lag of every column on all of the target's surprises.
    pub(super) fn check_work(&self) -> Result<()> {
        const MOST_TERMS: f64 = 1e13;
        let windows: usize = self.lags.iter().map(|lags| lags.len() + 1).sum();
        let longest = self.lags.iter().filter_map(|lags| lags.last().copied()).max().unwrap_or(0);
        let latest = self.timelines.iter().map(Timeline::last).max().unwrap_or(0);
        let terms = |timeline: &Timeline| {
            let steps = timeline.blend.steps.len().min(longest + (latest - timeline.last()).div_ceil(timeline.step));
            steps as f64 * windows as f64 * timeline.blend.surprises.len() as f64
        };
        let terms: f64 = self.timelines.iter().filter(|timeline| timeline.cumulated.is_some()).map(terms).sum();
        ensure!(
            terms <= MOST_TERMS,
            "the steps, lags and rows of this panel make {terms:.1e} terms, and the limit is {MOST_TERMS:e}; use \
             fewer lags or rows, or drop columns that end long before the others"
        );
        Ok(())
    }

    /// What is published of each lag of each column, for the `target` column at `row`.
    fn windows(&self, target: usize, row: usize) -> Vec<Window<'_>> {
        let step = self.timelines[target].step;
        let mut windows = Vec::new();
        for (column, (timeline, lags)) in self.timelines.iter().zip(&self.lags).enumerate() {
            let Some(cumulated) = &timeline.cumulated else { continue };
            for lag in (column != target).then_some(0).into_iter().chain(lags.iter().copied()) {
                let (from, to) = ((lag + 1) * step, (lag * step).max(row.saturating_sub(timeline.last())));
                windows.extend((to < from).then_some(Window { column_and_lag: (column, lag), cumulated, from, to }));
            }
        }
        windows
    }

    /// The steps of a column whose surprise can be foretold.
    pub(super) fn corrections(&self, target: usize) -> Result<Vec<Correction>> {
        let timeline = &self.timelines[target];
        let (surprises, mut corrections) = (&timeline.blend.surprises, Vec::new());
        let first_trained = timeline.last() + timeline.step - surprises.len() * timeline.step;
        for step in 0..timeline.cumulated.as_ref().map_or(0, |_| timeline.blend.steps.len()) {
            let row = timeline.last() + (step + 1) * timeline.step;
            let windows = self.windows(target, row);
            if windows.is_empty() {
                break;
            }
            let candidate = |k: usize| {
                let rows = (0..surprises.len() + 1)
                    .map(|i| if i < surprises.len() { first_trained + i * timeline.step } else { row });
                memory::collect(rows.map(|row| windows[k].at(row)))
            };
            progress::checkpoint()?;
            let Some(Prediction { surprise, unexplained, taken }) =
                selection::predict(surprises, windows.len(), &candidate)?
            else {
                continue;
            };
            let predictors: Vec<_> = taken.iter().map(|&k| windows[k].column_and_lag).collect();
            let weight = match self.weights {
                PanelWeights::Equal => 0.5,
                PanelWeights::Relevance => {
                    predictors.iter().filter(|pair| pair.0 != target).count() as f64 / taken.len() as f64
                }
            };
            let removed = (1.0 - unexplained) * weight * (2.0 - weight);
            corrections.push(Correction { step, surprise, weight, removed, predictors });
        }
        Ok(corrections)
    }

    /// The mean, its bounds, and the univariate and multivariate paths at each row after a column's last observation.
    pub(super) fn paths(
        &self,
        name: &dyn Display,
        column: usize,
        corrections: &[Correction],
        level: f64,
    ) -> Result<[Vec<f64>; 5]> {
        let timeline = &self.timelines[column];
        let (steps, units) = (&timeline.blend.steps, timeline.units);
        let mut all_responses = 0.0;
        let corrected = memory::collect(steps.iter().enumerate().map(|(j, step)| {
            all_responses += step.response * step.response;
            let (mut whole, mut weighted, mut removed) = (0.0, 0.0, 0.0);
            for correction in corrections.iter().take_while(|correction| correction.step <= j) {
                let response = steps[j - correction.step].response;
                whole += response * correction.surprise;
                weighted += response * correction.surprise * correction.weight;
                removed += response * response * correction.removed;
            }
            let [mean, univariate, multivariate] =
                [weighted, 0.0, whole].map(|added| units.clip(step.mean + step.factor * added));
            [mean, univariate, multivariate, step.variance * (1.0 - removed / all_responses).max(0.0)]
        }))?;
        let spread = |field: usize, origin: f64| {
            timeline.spread(origin, corrected.iter().map(|step| step[field]), self.rows - timeline.filled.len())
        };
        let (origin, z) = (timeline.filled[timeline.last()] * units.factor, normal_critical(level));
        let (mean, mut widths) = (spread(0, origin)?, spread(3, 0.0)?);
        widths.iter_mut().for_each(|variance| *variance = z * variance.sqrt());
        let (lower, upper) = band(name, units, &mean, &widths)?;
        let restore = |path| units.restore(name, path);
        Ok([restore(mean)?, lower, upper, restore(spread(1, origin)?)?, restore(spread(2, origin)?)?])
    }
}
