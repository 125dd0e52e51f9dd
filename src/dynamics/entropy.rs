//! Approximate entropy (Pincus) and sample entropy (Richman and Moorman).

use super::matches::Matches;
use super::series::{Lags, Series};
use crate::runtime::{Result, check, ensure};

/// Options of [`approximate_entropy`] and [`sample_entropy`].
#[derive(Debug, Clone, PartialEq)]
pub struct EntropyOptions {
    /// The length m of the shorter patterns: 2.
    pub dimension: usize,
    /// The steps between a pattern's values: 1.
    pub delay: usize,
    /// The Chebyshev distance within which patterns match: 0.2 standard deviations by default.
    pub tolerance: Option<f64>,
    /// For sample entropy only: pairs at most this far apart in time are left out.
    pub theiler: usize,
}

impl Default for EntropyOptions {
    fn default() -> Self {
        Self { dimension: 2, delay: 1, tolerance: None, theiler: 0 }
    }
}

impl EntropyOptions {
    /// The series, its lags with the further coordinate as the horizon, and the distance within which values match.
    fn settle(&self, x: &[f64]) -> Result<(Series, Lags, f64)> {
        let series = Series::new(x)?;
        let lags = series.lags(self.dimension, Some(self.delay), Some(self.theiler))?.ahead(None)?;
        let reach = match self.tolerance {
            Some(tolerance) => check::non_negative("tolerance", tolerance).map(|()| series.reach(tolerance))?,
            None => 0.2 * series.deviation + series.margin,
        };
        Ok((series, lags, reach))
    }
}

/// Φ(m) − Φ(m + 1), where Φ(m) is the mean over the m-dimensional states of ln(the share that match it).
///
/// A state matches itself. Memory is linear, and time grows with the number of matching pairs.
pub fn approximate_entropy(x: &[f64], options: &EntropyOptions) -> Result<f64> {
    ensure!(options.theiler == 0, "approximate entropy has no Theiler window; leave theiler at 0");
    let (series, lags, reach) = options.settle(x)?;
    let longer = lags.count(x.len(), 1)?;
    if series.is_constant() {
        return Ok(0.0);
    }
    let shorter = longer + lags.delay;
    Matches::check_size(&series.values, reach, lags, shorter)?;
    let logs = Matches::new(&series.values, reach, lags, shorter)?.log_counts()?;
    let phi = |log_sum: f64, states: usize| log_sum / states as f64 - (states as f64).ln();
    Ok(phi(logs[0], shorter) - phi(logs[1], longer))
}

/// ln(B/A), where A pairs of states match in m + 1 dimensions and B on the first m of them; ∞ if A is 0.
///
/// Memory is linear, and time grows with B.
pub fn sample_entropy(x: &[f64], options: &EntropyOptions) -> Result<f64> {
    let (series, lags, reach) = options.settle(x)?;
    let states = lags.count(x.len(), lags.states_for_a_pair())?;
    if series.is_constant() {
        return Ok(0.0);
    }
    Matches::check_size(&series.values, reach, lags, states)?;
    let [shorter, longer] = Matches::new(&series.values, reach, lags, states)?.pairs()?;
    ensure!(shorter > 0, "no two patterns of x match; use a larger tolerance or more values");
    Ok((shorter as f64 / longer as f64).ln())
}
