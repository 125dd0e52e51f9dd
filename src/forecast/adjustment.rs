//! The seasonal pattern of a series: additive or multiplicative, recent cycles first, and shrunk by its noise.

use crate::numeric::sum::{dot, min_max, plain_mean, sum};
use crate::numeric::window::window_sums;
use crate::runtime::{Result, memory, pass};

/// The weight of a cycle beside that of the next.
const CYCLE_FADE: f64 = 0.7;
/// The multiplicative form is used if it leaves less than this share of what the additive one does.
const CLEARLY_BETTER: f64 = 0.9;
/// A value this small beside the largest counts as 0, since the series would be divided by it.
const POSITIVE_FROM: f64 = 1e-100;

/// A value in phase i is its adjusted value times `factors[i]`, plus `shifts[i]`.
pub(super) struct Adjustment {
    shifts: Vec<f64>,
    factors: Vec<f64>,
}

impl Adjustment {
    /// For more than two cycles of values of size about 1, or any number if the `season` is 1.
    pub(super) fn fit(x: &[f64], season: usize) -> Result<Self> {
        let mut adjustment = Self { shifts: vec![0.0; season], factors: vec![1.0; season] };
        if season == 1 {
            return Ok(adjustment);
        }
        let trend = centred_average(x, season)?;
        let with_trend = || x[season / 2..].iter().zip(&trend);
        let additive = Pattern::of(memory::collect(with_trend().map(|(value, trend)| value - trend))?, season);
        let mut multiplicative = None;
        if min_max(x).0 > POSITIVE_FROM {
            let pattern = Pattern::of(memory::collect(with_trend().map(|(value, trend)| value / trend))?, season);
            let left: f64 = pattern.noise.iter().zip(&trend).map(|(noise, trend)| (noise * trend).powi(2)).sum();
            multiplicative = (left < CLEARLY_BETTER * additive.noise_squares).then_some(pattern);
        }
        let Pattern { recent, reliability, .. } = multiplicative.as_ref().unwrap_or(&additive);
        let centre = plain_mean(recent);
        for (offset, level) in recent.iter().enumerate() {
            let phase = (offset + season / 2) % season;
            match multiplicative {
                Some(_) => adjustment.factors[phase] = (1.0 - reliability) + reliability * level / centre,
                None => adjustment.shifts[phase] = reliability * (level - centre),
            }
        }
        Ok(adjustment)
    }

    pub(super) fn season(&self) -> usize {
        self.shifts.len()
    }

    /// The shift and the factor at each time from `start` on.
    pub(super) fn from(&self, start: usize) -> impl Iterator<Item = (f64, f64)> {
        self.shifts.iter().copied().zip(self.factors.iter().copied()).cycle().skip(start % self.season())
    }

    pub(super) fn remove(&self, x: &[f64]) -> Result<Vec<f64>> {
        let mut adjusted = pass::copy(x)?;
        adjusted.iter_mut().zip(self.from(0)).for_each(|(value, (shift, factor))| *value = (*value - shift) / factor);
        Ok(adjusted)
    }
}

/// The centred moving average of one season, from time `season / 2` on, wherever it is complete.
fn centred_average(x: &[f64], season: usize) -> Result<Vec<f64>> {
    let mut totals = memory::zeros(x.len())?;
    window_sums(x, season, &mut totals);
    // An even season has no middle, and averages two neighbouring windows.
    let (earlier, later) = (&totals[season - 1..], &totals[season / 2 * 2..]);
    memory::collect(earlier.iter().zip(later).map(|(a, b)| (a + b) / (2 * season) as f64))
}

/// The phases of detrended values, counted from the first of them.
struct Pattern {
    /// Each phase's mean, weighted towards its last values.
    recent: Vec<f64>,
    /// The values less the plain means of their phases.
    noise: Vec<f64>,
    noise_squares: f64,
    /// The share of the variance between phases that noise does not explain.
    reliability: f64,
}

impl Pattern {
    fn of(mut values: Vec<f64>, season: usize) -> Self {
        let count = values.len();
        let overall = sum(&values) / count as f64;
        // Cycle by cycle, so that memory is read in sequence and the phases do not wait on each other.
        let (mut means, mut recent) = (vec![0.0; season], vec![0.0; season]);
        let mut weights = [0.0; 2];
        for cycle in values.chunks(season) {
            for ((total, weighted), value) in means.iter_mut().zip(&mut recent).zip(cycle) {
                (*total, *weighted) = (*total + value, CYCLE_FADE * *weighted + value);
            }
            weights = [weights[1], CYCLE_FADE * weights[1] + 1.0];
        }
        let mut between = 0.0;
        for (phase, (mean, recent)) in means.iter_mut().zip(&mut recent).enumerate() {
            let is_in_last_cycle = usize::from(phase <= (count - 1) % season);
            let size = ((count - 1) / season + is_in_last_cycle) as f64;
            (*mean, *recent) = (*mean / size, *recent / weights[is_in_last_cycle]);
            between += size * (*mean - overall).powi(2);
        }
        for cycle in values.chunks_mut(season) {
            cycle.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
        }
        let noise_squares = dot(&values, &values);
        let (within, between) = (noise_squares / (count - season) as f64, between / (season - 1) as f64);
        let reliability = if between > within { 1.0 - within / between } else { 0.0 };
        Self { recent, noise: values, noise_squares, reliability }
    }
}
