//! The largest Lyapunov exponent (Rosenstein, Collins and De Luca).

use std::ops::Range;

use super::correlation::slope_and_r2;
use super::series::search;
use super::trajectory::Trajectory;
use crate::numeric::elementary::ln;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{min_max, totals};
use crate::runtime::{Result, Table, check, ensure, memory, parallel, progress};

/// Squared distances lie between 2⁻⁹⁸ and 2⁴⁰, so this many can share one logarithm.
const FACTORS: usize = 10;
/// The steps that are followed together.
const STRETCH: usize = 32;
/// The most parts that the pairs are cut into. Each has its own curve.
const PARTS: usize = 64;
/// Following more coordinates, over all states and steps, would take many hours.
const MOST_GAPS: f64 = 1e14;

/// Options of [`lyapunov_exponent`].
#[derive(Debug, Clone, PartialEq)]
pub struct LyapunovOptions {
    /// The coordinates from each column: by default 1 for several columns, and estimated for one.
    pub dimension: Option<usize>,
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// States at most this far apart in time are not neighbours.
    pub theiler: Option<usize>,
    /// How long neighbours are followed: by default 50 time scales, and at most a quarter of the states.
    pub steps: Option<usize>,
    /// The steps that are fitted: by default those from 30% to 70% of the rise.
    pub fit: Option<Range<usize>>,
    /// The time between samples: 1.
    pub dt: f64,
}

impl Default for LyapunovOptions {
    fn default() -> Self {
        Self { dimension: None, delay: None, theiler: None, steps: None, fit: None, dt: 1.0 }
    }
}

/// The result of [`lyapunov_exponent`].
#[derive(Debug, Clone, PartialEq)]
pub struct LyapunovExponent {
    /// The slope of `divergence` over `fit`, for each unit of time.
    pub exponent: f64,
    /// The r² of that line.
    pub r2: f64,
    /// The steps that were fitted.
    pub fit: Range<usize>,
    /// The embedding dimension used.
    pub embedding: usize,
    /// The mean log distance between neighbours after 0, 1, … steps.
    pub divergence: Vec<f64>,
}

/// The rate at which nearest neighbours move apart, in O(n·steps) after the neighbour search.
///
/// A table is one trajectory. Noise also gives a positive slope, but over one or two steps only.
pub fn lyapunov_exponent<'a>(x: impl Into<Table<'a>>, options: &LyapunovOptions) -> Result<LyapunovExponent> {
    let trajectory = Trajectory::new(x.into())?;
    check::positive("dt", options.dt)?;
    let (series, lags) = (trajectory.slowest()?, trajectory.lags(options.dimension, options.delay, options.theiler)?);
    let steps = match options.steps {
        Some(steps) => check::at_least("steps", steps, 2).map(|()| steps)?,
        None => (50 * series.time_scale()?).min(lags.count(series.len(), 8)? / 4),
    };
    if let Some(Range { start, end }) = options.fit {
        let is_usable = end <= steps && end.saturating_sub(start) >= 2;
        ensure!(is_usable, "fit must span at least 2 of the {steps} steps, which ({start}, {end}) does not");
    }
    let states = trajectory.states(lags, lags.states_for_neighbors(1).saturating_add(steps - 1))?;
    let starts: Vec<&[f64]> = states.iter().map(|axis| &axis[..axis.len() - steps + 1]).collect();
    ensure!(
        starts[0].len() as f64 * starts.len() as f64 * steps as f64 <= MOST_GAPS,
        "following these states for {steps} steps would pass the limit of {MOST_GAPS:e} coordinates; lower steps"
    );
    let neighbors = search(&starts, 1)?.for_points(1, |searcher, (), state, out| {
        // A state without a neighbour follows itself, at a distance of zero, which is left out.
        let found = searcher.nearest(&series.nearest_apart(lags, state)).first();
        out[0] = found.map_or(state as f64, |neighbor| f64::from(neighbor.index));
        Ok(())
    })?;
    let mut divergence = mean_log_distances(&states, &neighbors, steps, series.margin)?;
    divergence.iter_mut().for_each(|value| *value -= series.factor.ln());

    let fit = options.fit.clone().unwrap_or_else(|| straight_part(&divergence));
    let (slope, r2) = slope_and_r2(&fit.clone().map(|step| step as f64).collect::<Vec<_>>(), &divergence[fit.clone()]);
    Ok(LyapunovExponent { exponent: slope / options.dt, r2, fit, embedding: lags.dimension, divergence })
}

/// The steps after the turn onto the unstable direction and before saturation; all, if nothing diverges.
fn straight_part(divergence: &[f64]) -> Range<usize> {
    let rise = min_max(divergence).1 - divergence[0];
    if rise < 1.0 {
        return 0..divergence.len();
    }
    let reaching = |share: f64| divergence.iter().take_while(|&&value| value < divergence[0] + share * rise).count();
    let last = reaching(0.7);
    reaching(0.3).min(last - 1)..last + 1
}

fn mean_log_distances(states: &[&[f64]], neighbors: &[f64], steps: usize, margin: f64) -> Result<Vec<f64>> {
    let size = neighbors.len().div_ceil(PARTS).next_multiple_of(FACTORS);
    let parts = parallel::map_blocks(neighbors.len(), size, size * steps * states.len() / 3, |part| {
        // For each step, the sum of the logarithms of the squared distances that are not zero, and their number.
        let mut sums = memory::zeros::<[[f64; STRETCH]; 2]>(steps.div_ceil(STRETCH))?;
        for (neighbors, first) in neighbors[part.clone()].chunks(FACTORS).zip(part.step_by(FACTORS)) {
            progress::checkpoint()?;
            vectorized(
                #[inline(always)]
                || {
                    for (sums, step) in sums.iter_mut().zip((0..).step_by(STRETCH)) {
                        follow(states, first, neighbors, step, margin * margin, sums);
                    }
                },
            );
        }
        Ok(sums)
    })?;
    let mean = |step: usize| {
        let [logs, count] =
            totals(parts.iter().map(|sums| [0, 1].map(|sum| sums[step / STRETCH][sum][step % STRETCH])));
        ensure!(count > 0.0, "after {step} steps, no state of x is apart from its neighbour, so nothing diverges");
        Ok(logs / count / 2.0)
    };
    (0..steps).map(mean).collect()
}

/// Adds one stretch of steps of the states from `first` on to the sums.
#[inline(always)]
fn follow(states: &[&[f64]], first: usize, neighbors: &[f64], step: usize, zero: f64, sums: &mut [[f64; STRETCH]; 2]) {
    let (mut products, [logs, counts]) = ([1.0; STRETCH], sums);
    for (own, &other) in (first..).zip(neighbors) {
        let mut squares = [0.0; STRETCH];
        for axis in states {
            let (own, other) = (&axis[own + step..], &axis[other as usize + step..]);
            if let (Some(own), Some(other)) = (own.first_chunk::<STRETCH>(), other.first_chunk::<STRETCH>()) {
                (0..STRETCH).for_each(|at| squares[at] += (own[at] - other[at]) * (own[at] - other[at]));
            } else {
                let mut gaps = [0.0; STRETCH];
                gaps.iter_mut().zip(own.iter().zip(other)).for_each(|(gap, (own, other))| *gap = own - other);
                (0..STRETCH).for_each(|at| squares[at] += gaps[at] * gaps[at]);
            }
        }
        for at in 0..STRETCH {
            products[at] *= if squares[at] > zero { squares[at] } else { 1.0 };
            counts[at] += if squares[at] > zero { 1.0 } else { 0.0 };
        }
    }
    for at in 0..STRETCH {
        logs[at] += ln(products[at]);
    }
}
