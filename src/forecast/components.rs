//! Forecasts from components: the values one period, two periods, … before a step.

use serde::{Deserialize, Serialize};

use super::check_refits;
use super::history::Units;
use crate::regression::{CurveFitter, Cuts};
use crate::runtime::progress::Steps;
use crate::runtime::{Lazy, Result, ensure, memory, parallel};

/// How the next value of a component is estimated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Its last value, plus the recent slope of its NNS regression on time.
    #[default]
    Nonlinear,
    /// Its least-squares line.
    Linear,
    /// The average of those two.
    Both,
    /// Its mean.
    Mean,
}

/// The sums that give a component's mean and line. Values are taken less the `origin`, so equal ones stay exact.
#[derive(Debug, Clone, Copy)]
struct Sums {
    origin: f64,
    count: f64,
    total: f64,
    /// Σ age·value, where the newest value has age 1.
    by_age: f64,
}

impl Sums {
    #[inline]
    fn push(&mut self, value: f64) {
        self.count += 1.0;
        self.total += value - self.origin;
        self.by_age += self.total;
    }

    fn mean(&self) -> f64 {
        self.origin + self.total / self.count
    }

    /// The line so many values `ahead`, or with `shrink` its average with the mean.
    fn line(&self, ahead: usize, shrink: bool) -> f64 {
        let (k, mean_age) = (self.count, (self.count + 1.0) / 2.0);
        let slope = if k > 1.0 { 12.0 * (mean_age * self.total - self.by_age) / (k * (k * k - 1.0)) } else { 0.0 };
        self.mean() + slope * (mean_age + (ahead - 1) as f64) * if shrink { 0.5 } else { 1.0 }
    }
}

/// The components of one period that the steps of a forecast begin from. Any number of forecasts can share them.
pub(super) struct Components<'a> {
    observed: &'a [f64],
    pub(super) period: usize,
    /// One for each step of the first cycle.
    sums: Vec<Sums>,
    /// The nonlinear estimates of the first cycle, which read no forecast.
    first_cycle: Lazy<Vec<f64>>,
}

/// The component of the step at `time`, oldest first.
fn component(series: &[f64], time: usize, period: usize) -> impl Iterator<Item = f64> {
    series[time % period..].iter().step_by(period).copied()
}

impl<'a> Components<'a> {
    /// For `periods` of at most the number of `observed` values.
    pub(super) fn of_periods(observed: &'a [f64], periods: &[usize], horizon: usize) -> Result<Vec<Self>> {
        // With thousands of periods and steps, their sums and a forecast's copy of them can outgrow the memory.
        memory::ensure_available::<Sums>(&[2, periods.iter().map(|&period| period.min(horizon)).sum()])?;
        parallel::map(periods.len(), observed.len(), |k| Ok(Self::new(observed, periods[k], horizon)))
    }

    fn new(observed: &'a [f64], period: usize, horizon: usize) -> Self {
        let sums_at = |step: usize| {
            let origin = observed[observed.len() + step - period];
            let mut sums = Sums { origin, count: 0.0, total: 0.0, by_age: 0.0 };
            component(observed, observed.len() + step, period).for_each(|value| sums.push(value));
            sums
        };
        Self { observed, period, sums: (0..period.min(horizon)).map(sums_at).collect(), first_cycle: Lazy::default() }
    }

    fn curve_cost(&self) -> usize {
        2000 + 40 * self.observed.len() / self.period
    }

    fn first_cycle(&self) -> Result<&[f64]> {
        let estimate = |curves: &mut Curves, step| curves.next(self.observed, self.observed.len() + step, self.period);
        let all = || parallel::map_with(self.sums.len(), self.curve_cost(), || Ok(Curves::default()), estimate);
        self.first_cycle.get(all).map(Vec::as_slice)
    }
}

/// The memory in which one nonlinear estimate after another is made.
#[derive(Default)]
struct Curves {
    fitter: CurveFitter,
    times: Vec<f64>,
    values: Vec<f64>,
}

impl Curves {
    /// The last value of a component, plus the mean slope from its curve's points to its end, weighted by rank².
    fn next(&mut self, series: &[f64], time: usize, period: usize) -> Result<f64> {
        self.values.clear();
        self.values.extend(component(series, time, period));
        let (count, last) = (self.values.len(), series[time - period]);
        if self.values.iter().all(|&value| value == last) {
            return Ok(last);
        }
        self.times.extend((self.times.len()..count).map(|before| (before + 1) as f64));
        let curve = self.fitter.fit(&self.times[..count], &self.values, Cuts::default())?;
        let to_end = |points: &[f64]| {
            let end = points[points.len() - 1];
            points.iter().zip(1..).map(|(point, rank)| f64::from(rank).powi(2) * (end - point)).sum::<f64>()
        };
        Ok(last + to_end(&curve.values) / to_end(&curve.abscissae))
    }
}

/// How components make a forecast.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    pub(super) method: Method,
    pub(super) shrink: bool,
    pub(super) units: Units,
}

impl Recipe {
    fn is_curved(self) -> bool {
        matches!(self.method, Method::Nonlinear | Method::Both)
    }

    /// Rough nanoseconds for one step from these components.
    pub(super) fn step_cost(self, components: &Components) -> usize {
        if self.is_curved() { components.curve_cost() } else { 8 }
    }

    /// The forecast from components of one series, with weights that sum to 1. Each step joins the series.
    pub(super) fn forecast(self, parts: &[(&Components, f64)], horizon: usize) -> Result<Vec<f64>> {
        if let (Method::Linear, [(only, _)]) = (self.method, parts) {
            let read = |step: usize| only.sums[step % only.period].line(step / only.period + 1, self.shrink);
            return memory::collect((0..horizon).map(|step| self.units.clip(read(step))));
        }
        // Only a curve reads the series itself.
        let observed = if self.is_curved() { parts[0].0.observed } else { &[] };
        if self.is_curved() {
            check_refits(horizon, parts.iter().map(|part| (observed.len() + horizon / 2) / part.0.period).sum())?;
        }
        let mut series = memory::with_capacity(observed.len() + horizon)?;
        series.extend_from_slice(observed);
        let mut running: Vec<Running> = parts.iter().filter(|part| part.1 > 0.0).map(Running::new).collect();
        let mut curves = Curves::default();
        let cost: usize = parts.iter().map(|part| self.step_cost(part.0)).sum();
        let (progress, stride) = (Steps::new(horizon), (20_000 / cost).max(1));
        for step in 0..horizon {
            let value = self.step(&running, &series, step, &mut curves)?;
            // Feedback through curves can grow without bound, and the curves need finite sums.
            ensure!(value.abs() < 1e150, "the forecast diverges at step {}; ask for a shorter horizon", step + 1);
            running.iter_mut().for_each(|part| part.push(value));
            series.push(value);
            if (step + 1).is_multiple_of(stride) {
                progress.advance(stride)?;
            }
        }
        Ok(series.split_off(observed.len()))
    }

    fn step(self, running: &[Running], series: &[f64], step: usize, curves: &mut Curves) -> Result<f64> {
        let clip = |value| self.units.clip(value);
        let lines = || weighted_mean(running, |part| Ok(part.sums[part.phase].line(1, self.shrink))).map(clip);
        let mut curved = || {
            weighted_mean(running, |Running { components, .. }| match step < components.period {
                true => Ok(clip(components.first_cycle()?[step])),
                false => curves.next(series, series.len(), components.period).map(clip),
            })
        };
        match self.method {
            Method::Mean => weighted_mean(running, |part| Ok(part.sums[part.phase].mean())).map(clip),
            Method::Linear => lines(),
            Method::Nonlinear => curved().map(clip),
            Method::Both => Ok(lines()?.midpoint(clip(curved()?))),
        }
    }
}

/// The weighted mean of the parts' estimates, taken about the first, so that equal estimates give exactly that value.
fn weighted_mean(parts: &[Running], mut estimate: impl FnMut(&Running) -> Result<f64>) -> Result<f64> {
    let first = estimate(&parts[0])?;
    parts[1..].iter().try_fold(first, |total, part| Ok(total + part.weight * (estimate(part)? - first)))
}

/// The components of one period, as the forecasts join them.
struct Running<'a> {
    components: &'a Components<'a>,
    weight: f64,
    sums: Vec<Sums>,
    phase: usize,
}

impl<'a> Running<'a> {
    fn new(&(components, weight): &(&'a Components<'a>, f64)) -> Self {
        Self { components, weight, sums: components.sums.clone(), phase: 0 }
    }

    fn push(&mut self, value: f64) {
        self.sums[self.phase].push(value);
        self.phase = if self.phase + 1 == self.components.period { 0 } else { self.phase + 1 };
    }
}
