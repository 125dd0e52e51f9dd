//! Finds the one season of a series by a penalised analysis of variance of its phases.

use super::magnitude;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{sum, sums};
use crate::runtime::{Result, parallel, pass};
use crate::series::detrend::Line;

/// The longest season that is looked for.
const LONGEST: usize = 400;
/// Seasons of the calendar, which need less evidence.
const FAMILIAR: [usize; 5] = [4, 7, 12, 24, 52];
/// The shares φ of the previous value that are taken off, since the noise may be white, a random walk or between.
const CARRIED: [f64; 3] = [0.0, 0.5, 1.0];

/// The season of at least two values of moderate size, or 1 if they have none. O(n·min(n, 400)).
pub(super) fn find_season(x: &[f64]) -> Result<usize> {
    let steps = x.len() - 1;
    if steps < 4 {
        return Ok(1);
    }
    let mut residuals = pass::copy(x)?;
    Line::fit(x).remove(&mut residuals);
    if magnitude(&residuals) <= 1e-14 * magnitude(x) {
        return Ok(1);
    }
    let filtered = Filtered::new(&residuals);
    let longest = LONGEST.min(steps / 2);
    // The sums by phase of a period follow from those of twice that period, so only the longer half read the data.
    let chains = parallel::map_with(
        longest.div_ceil(2),
        steps / 8 + longest,
        || Ok([0.0; LONGEST + 1]),
        |totals, offset| Ok(filtered.best_of_chain(longest - offset, totals)),
    )?;
    Ok(chains.into_iter().fold((filtered.cost_of_none(), 1), cheaper).1)
}

/// Of two pairs (cost, period), that of the lower cost, or else of the shorter period.
fn cheaper(a: (f64, usize), b: (f64, usize)) -> (f64, usize) {
    if b < a { b } else { a }
}

/// The three series zₜ = rₜ − φ·rₜ₋₁, for t ≥ 1, by their means and centred sums of squares.
struct Filtered<'a> {
    residuals: &'a [f64],
    means: [f64; 3],
    squares: [f64; 3],
}

impl<'a> Filtered<'a> {
    fn new(residuals: &'a [f64]) -> Self {
        let (previous, current) = (&residuals[..residuals.len() - 1], &residuals[1..]);
        let (before, after) = (sum(previous), sum(current));
        let means = CARRIED.map(|share| (after - share * before) / current.len() as f64);
        Self { residuals, means, squares: squared_sums(previous, current, means) }
    }

    fn steps(&self) -> f64 {
        (self.residuals.len() - 1) as f64
    }

    fn cost_of_none(&self) -> f64 {
        let degrees = self.steps() - 1.0;
        let least = self.squares.into_iter().filter(|&squares| squares > 0.0).fold(f64::INFINITY, f64::min);
        degrees * (least / degrees).ln()
    }

    /// The best of a period and those that repeated halving gives.
    fn best_of_chain(&self, mut period: usize, totals: &mut [f64]) -> (f64, usize) {
        let add = |totals: &mut [f64], row: &[f64]| totals.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        let (first, rest) = self.residuals[..self.residuals.len() - 1].split_at(period);
        totals[..period].copy_from_slice(first);
        vectorized(
            #[inline(always)]
            || rest.chunks(period).for_each(|row| add(totals, row)),
        );
        let mut best = (self.cost(period, totals), period);
        while period.is_multiple_of(2) && period > 2 {
            period /= 2;
            let (low, high) = totals.split_at_mut(period);
            add(low, &high[..period]);
            best = cheaper(best, (self.cost(period, totals), period));
        }
        best
    }

    /// The least cost of a period over φ, from the `totals` of rₜ₋₁ by phase, which have room for one more.
    fn cost(&self, period: usize, totals: &mut [f64]) -> f64 {
        // The totals of rₜ are those of rₜ₋₁ one phase on, less the first value and plus the last.
        let steps = self.residuals.len() - 1;
        totals[period] = totals[0] - self.residuals[0];
        let (last, size) = ((steps - 1) % period, ((steps - 1) / period + 1) as f64);
        let centres = |size: f64| self.means.map(|mean| size * mean);
        let full = squared_sums(&totals[..last], &totals[1..=last], centres(size));
        let short = squared_sums(&totals[last + 1..period], &totals[last + 2..=period], centres(size - 1.0));
        let ending = squares_of(totals[last], totals[last + 1] + self.residuals[steps], centres(size));
        let (degrees_between, degrees_within) = (period as f64 - 1.0, self.steps() - period as f64);
        let mut least = f64::INFINITY;
        for (k, squares) in self.squares.into_iter().enumerate() {
            let explained = (full[k] + ending[k]) / size + short[k] / (size - 1.0);
            let between = explained / degrees_between;
            let within = (squares - explained).max(1e-12 * squares) / degrees_within;
            if squares > 0.0 && between > within {
                least = least.min(degrees_within * within.ln() + degrees_between * between.ln());
            }
        }
        least + 5.0 + if least.is_infinite() || FAMILIAR.contains(&period) { 0.0 } else { 4.0 * (period as f64).ln() }
    }
}

/// (current − φ·previous − centre)² for each φ.
#[inline(always)]
fn squares_of(previous: f64, current: f64, centres: [f64; 3]) -> [f64; 3] {
    let square = |k: usize| (current - CARRIED[k] * previous - centres[k]).powi(2);
    [square(0), square(1), square(2)]
}

fn squared_sums(previous: &[f64], current: &[f64], centres: [f64; 3]) -> [f64; 3] {
    sums([previous, current], |[previous, current]| squares_of(previous, current, centres))
}
