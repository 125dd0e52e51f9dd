//! The blend: sixteen damped exponential smoothers of a seasonally adjusted series, weighted by their fit.

use std::array::from_fn;

use super::adjustment::Adjustment;
use super::recent_mean_square;
use super::season::find_season;
use crate::numeric::simd::{greater, vectorized};
use crate::runtime::{Result, memory, progress};
use crate::series::detrend::Line;

const MEMBERS: usize = 16;
/// A number for each member. They run side by side in vector lanes.
type Lanes = [f64; MEMBERS];

/// Every combination of α, β and γ: the gains of the level and of the local slope, and the share of the drift kept.
const LEVEL_GAINS: Lanes = combined(&[0.05, 0.2, 0.5, 1.0], 4);
const SLOPE_GAINS: Lanes = combined(&[0.0, 0.2], 2);
const DRIFT_SHARES: Lanes = combined(&[0.5, 1.0], 1);
/// What is left of the local slope after a step.
const DAMPING: f64 = 0.9;

const fn combined(values: &[f64], repeats: usize) -> Lanes {
    let (mut lanes, mut member) = ([0.0; MEMBERS], 0);
    while member < MEMBERS {
        lanes[member] = values[member / repeats % values.len()];
        member += 1;
    }
    lanes
}

#[inline(always)]
fn weighted(weights: &Lanes, values: Lanes) -> f64 {
    let quarter: [f64; 4] = from_fn(|k| {
        let term = |at: usize| weights[k + at] * values[k + at];
        (term(0) + term(4)) + (term(8) + term(12))
    });
    (quarter[0] + quarter[2]) + (quarter[1] + quarter[3])
}

/// The members' state after a series.
struct Members {
    levels: Lanes,
    slopes: Lanes,
}

impl Members {
    /// Runs through `y`, less its first value, and shows `visit` the errors at each later time.
    #[inline(always)]
    fn run(y: &[f64], drift: f64, mut visit: impl FnMut(usize, Lanes)) -> Self {
        vectorized(
            #[inline(always)]
            || {
                let (mut levels, mut slopes) = ([0.0; MEMBERS], [0.0; MEMBERS]);
                for (step, value) in y[1..].iter().enumerate() {
                    // Until its own gain is the larger, a member's level is the running mean.
                    let (value, least_gain) = (value - y[0], 1.0 / (step + 2) as f64);
                    let mut errors = [0.0; MEMBERS];
                    for k in 0..MEMBERS {
                        let damped = DAMPING * slopes[k];
                        let predicted = levels[k] + DRIFT_SHARES[k] * drift + damped;
                        errors[k] = value - predicted;
                        levels[k] = predicted + greater(LEVEL_GAINS[k], least_gain) * errors[k];
                        slopes[k] = damped + LEVEL_GAINS[k] * SLOPE_GAINS[k] * errors[k];
                    }
                    visit(step, errors);
                }
                Self { levels, slopes }
            },
        )
    }
}

/// The blend's forecast of a series, in the units of that series.
pub(super) struct Blend {
    pub(super) season: usize,
    /// The one-step errors of the adjusted series, from its second value on.
    pub(super) surprises: Vec<f64>,
    pub(super) steps: Vec<Step>,
}

/// One step ahead.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) mean: f64,
    pub(super) variance: f64,
    /// The seasonal factor K.
    pub(super) factor: f64,
    /// ψ: what a surprise of 1 at the first step adds to this one.
    pub(super) response: f64,
}

impl Blend {
    /// Forecasts at least two values of size about 1, with a `period` that is given or else found.
    pub(super) fn new(x: &[f64], horizon: usize, period: Option<usize>) -> Result<Self> {
        let n = x.len();
        let is_constant = x.iter().all(|&value| value == x[0]);
        let season = period.map_or_else(|| find_season(x), Ok)?;
        let season = if is_constant || n <= season.saturating_mul(2) { 1 } else { season };
        let adjustment = Adjustment::fit(x, season)?;
        let y = adjustment.remove(x)?;
        let drift = Line::fit(&y).slope();
        progress::checkpoint()?;

        let mut squares = [0.0; MEMBERS];
        let members = Members::run(
            &y,
            drift,
            #[inline(always)]
            |_, errors| (0..MEMBERS).for_each(|k| squares[k] += errors[k] * errors[k]),
        );
        let weights = weights_of(squares);
        let mut surprises = memory::zeros(n - 1)?;
        Members::run(
            &y,
            drift,
            #[inline(always)]
            |step, errors| surprises[step] = weighted(&weights, errors),
        );

        let noise = if n == 2 { drift * drift } else { recent_mean_square(&surprises) };
        let noise = noise * (1.0 + (9 + season) as f64 / n as f64);
        let level_gain = weighted(&weights, LEVEL_GAINS);
        let slope_gain = weighted(&weights, from_fn(|k| LEVEL_GAINS[k] * SLOPE_GAINS[k]));
        let (mut reach, mut responses) = (0.0, 0.0);
        let mut steps = memory::with_capacity(horizon)?;
        for (before, (shift, factor)) in adjustment.from(n).take(horizon).enumerate() {
            let response = if before == 0 { 1.0 } else { level_gain + slope_gain * reach };
            let before = before as f64;
            (reach, responses) = (DAMPING * (1.0 + reach), responses + response * response);
            let paths: Lanes =
                from_fn(|k| members.levels[k] + (before + 1.0) * DRIFT_SHARES[k] * drift + reach * members.slopes[k]);
            let path = weighted(&weights, paths);
            let variance = noise * responses * (1.0 + 2.0 * before / n as f64)
                + before * before * noise.min(drift * drift)
                + weighted(&weights, paths.map(|own| (own - path) * (own - path)));
            steps.push(Step {
                mean: (y[0] + path) * factor + shift,
                variance: factor * factor * variance,
                factor,
                response,
            });
        }
        Ok(Self { season, surprises, steps })
    }
}

/// (least error/own error)⁸, scaled to sum to 1. Members without any error share equally.
fn weights_of(squares: Lanes) -> Lanes {
    let least = squares.into_iter().fold(f64::INFINITY, f64::min);
    let weights = squares.map(|own| if own == least { 1.0 } else { (least / own).powi(8) });
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}
