//! Chow's test of breaks at given positions.

use super::fit::{Fit, total_rss};
use super::sample::Sample;
use crate::numeric::distributions::fisher_survival;
use crate::runtime::{Result, Table, ensure};

/// The result of [`chow_test`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChowTest {
    /// F, which is ∞ if only the split model fits exactly.
    pub statistic: f64,
    /// The chance of so large an F without a break, for positions chosen before seeing the data.
    pub pvalue: f64,
    /// (r − k, n − r), where r adds up the ranks of the regimes.
    pub df: (usize, usize),
}

/// Tests whether the coefficients change at the rows `at`: F = ((RSS₀ − RSS₁)/(r − k))/(RSS₁/(n − r)), in O(n·k²).
///
/// A regime shorter than k fits exactly, which gives Chow's predictive test.
pub fn chow_test(y: &[f64], x: Option<Table>, at: &[usize]) -> Result<ChowTest> {
    let (sample, whole) = Sample::new(y, x)?;
    let n = y.len();
    let is_valid = !at.is_empty() && sample.regime_rows(at).iter().all(|rows| !rows.is_empty());
    ensure!(is_valid, "at must be one or more increasing positions from 1 to {}, not {at:?}", n - 1);
    let (statistic, df) = chow_statistic(&whole, &sample.fit_regimes(at)?);
    ensure!(df.0 > 0, "at leaves no degree of freedom: x already allows for all that could change there");
    ensure!(df.1 > 0, "at leaves no degree of freedom: each regime fits exactly, so y needs more values");
    Ok(ChowTest { statistic, pvalue: fisher_survival(statistic, df.0 as f64, df.1 as f64), df })
}

/// F and its degrees of freedom.
pub(super) fn chow_statistic(whole: &Fit, regimes: &[Fit]) -> (f64, (usize, usize)) {
    let rank: usize = regimes.iter().map(Fit::rank).sum();
    let (added, left) = (rank.saturating_sub(whole.rank()), whole.rows.len() - rank);
    let gain = if added == 0 { 0.0 } else { relative_gain(whole.rss, total_rss(regimes)) };
    (if gain.is_normal() { gain * left as f64 / added as f64 } else { gain }, (added, left))
}

/// (RSS₀ − RSS₁)/RSS₁: 0 if there is nothing to gain, and ∞ if only the split model fits exactly.
pub(super) fn relative_gain(whole: f64, split: f64) -> f64 {
    if whole > split { (whole - split) / split } else { 0.0 }
}
