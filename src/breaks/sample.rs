//! The checked data of a regression along the rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::fit::Fit;
use crate::numeric::scale::unit_factor_of;
use crate::runtime::{Columns, Result, Table, check, ensure, invalid, pass};

/// The least number of rows in a regime.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MinSize {
    /// This many.
    Rows(usize),
    /// This share of the rows, in (0, 0.5], rounded down, but at least one more than the coefficients.
    Share(f64),
}

impl Default for MinSize {
    fn default() -> Self {
        Self::Share(0.15)
    }
}

impl MinSize {
    /// The rows h of a regime with `k` coefficients, of which two must fit in `n`. A given count is at least `least`.
    pub(super) fn rows(self, n: usize, k: usize, least: usize) -> Result<usize> {
        let h = match self {
            Self::Rows(rows) => check::at_least("min_size", rows, least).map(|()| rows)?,
            Self::Share(share) => {
                ensure!(
                    share > 0.0 && share <= 0.5,
                    "min_size must be a count of rows or a share in (0, 0.5], not {share:?}"
                );
                ((share * n as f64) as usize).max(k + 1)
            }
        };
        let needed = h.saturating_mul(2);
        ensure!(n >= needed, "y needs at least {needed} values for two regimes of {h} rows (min_size), but has {n}");
        Ok(h)
    }
}

/// The number of coefficients in a regime.
pub(super) fn coefficient_count(x: Option<Table>) -> usize {
    1 + x.map_or(0, |x| x.columns())
}

/// The regressors and then y, each multiplied by a power of two that brings it near 1.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Sample {
    pub(super) columns: Vec<Vec<f64>>,
    pub(super) factors: Vec<f64>,
    /// A residual sum of squares up to this is rounding.
    pub(super) floor: f64,
}

impl Sample {
    /// The sample, and its fit without a break, which has full rank.
    pub(super) fn new(y: &[f64], x: Option<Table>) -> Result<(Self, Fit)> {
        let (n, k) = (y.len(), coefficient_count(x));
        check::finite("y", y)?;
        ensure!(n <= check::MAX_ROWS, "y can have at most {} values", check::MAX_ROWS);
        let mut columns = Vec::with_capacity(k);
        if let Some(x) = x {
            check::same_length(("y", n), ("x", x.rows()))?;
            check::finite_table("x", x)?;
            columns.extend(Columns::of(x)?.into_owned()?);
        }
        check::min_length("y", n, k)?;
        columns.push(pass::copy(y)?);
        let factors: Vec<f64> = columns.iter().map(|column| unit_factor_of(column)).collect();
        for (column, &factor) in columns.iter_mut().zip(&factors) {
            pass::update(column, move |value| value * factor);
        }
        let mut sample = Self { columns, factors, floor: 0.0 };
        let mut whole = sample.fit(0..n)?;
        if let (Some(x), Some(column)) = (x, (0..k - 1).find(|column| !whole.kept().contains(column))) {
            return Err(invalid!(
                "{} is constant or collinear with earlier columns: leave it out (an intercept is always added)",
                x.describe("x", column)
            ));
        }
        sample.floor = 1e-24 * whole.total_squares() + n as f64 * (1e-15 * whole.largest_target()).powi(2);
        whole.rss = sample.unless_rounding(whole.rss);
        Ok((sample, whole))
    }

    pub(super) fn rows(&self) -> usize {
        self.y().len()
    }

    /// The number of coefficients in a regime, the intercept included.
    pub(super) fn k(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn y(&self) -> &[f64] {
        &self.columns[self.k() - 1]
    }

    pub(super) fn y_factor(&self) -> f64 {
        self.factors[self.k() - 1]
    }

    /// A sum of squares in the user's units.
    pub(super) fn unscaled(&self, rss: f64) -> f64 {
        rss / self.y_factor() / self.y_factor()
    }

    pub(super) fn unless_rounding(&self, rss: f64) -> f64 {
        if rss > self.floor { rss } else { 0.0 }
    }

    /// The rows of a regime as a sample of their own, without the columns that are absent there.
    pub(super) fn part(&self, regime: &Fit) -> Result<Self> {
        let used = || regime.kept().iter().copied().chain([self.k() - 1]);
        let columns = used().map(|j| pass::copy(&self.columns[j][regime.rows.clone()])).collect::<Result<_>>()?;
        Ok(Self { columns, factors: used().map(|j| self.factors[j]).collect(), floor: self.floor })
    }

    /// The rows of each regime between these breaks.
    pub(super) fn regime_rows(&self, breaks: &[usize]) -> Vec<Range<usize>> {
        let starts = [0].into_iter().chain(breaks.iter().copied());
        starts.zip(breaks.iter().copied().chain([self.rows()])).map(|(start, end)| start..end).collect()
    }
}
