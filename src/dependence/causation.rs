//! Causation: a descriptive asymmetry between two series, from their ranges and their two dependences.

use ndarray::Array2;

use super::MIN_ROWS;
use super::lagged::Lagged;
use super::matrix::each_pair;
use super::variable::{MEASURE_COST, PREPARE_COST, Pairing};
use crate::numeric::sort::argsort;
use crate::runtime::{Columns, NanPolicy, Result, Table, check, ensure, memory, parallel};
use crate::series::periods::Variation;

/// More values in the earlier windows of a series would take many hours.
const MOST_WINDOW_VALUES: f64 = 1e12;

/// The number of earlier windows that set each series' scale. It does not shift one series against the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lag {
    /// This many, at most n − 2. Nor may lag·(n − lag) pass 10¹².
    Fixed(usize),
    /// For each direction, its source's best seasonal period up to √n, or 0 if it has none.
    Auto,
}

impl Default for Lag {
    fn default() -> Self {
        Self::Fixed(0)
    }
}

impl Lag {
    /// The lag of the direction that leaves from `series`.
    pub(super) fn of(self, series: &[f64]) -> Result<usize> {
        let n = series.len();
        match self {
            Self::Fixed(lag) => {
                let most = n.saturating_sub(2);
                ensure!(lag <= most, "lag must be at most {most} for {n} rows, not {lag}");
                ensure!(
                    lag as f64 * (n - lag) as f64 <= MOST_WINDOW_VALUES,
                    "a lag of {lag} reads as many windows of {} rows, and the limit is {MOST_WINDOW_VALUES:e} values \
                     in all; use a shorter lag",
                    n - lag
                );
                Ok(lag)
            }
            Self::Auto if n < MIN_ROWS => Ok(0),
            Self::Auto => {
                let mut periods = Variation::new(series).rank(&[], false)?.into_iter().map(|entry| entry.period);
                Ok(periods.find(|&period| period <= n.isqrt()).unwrap_or(0))
            }
        }
    }
}

/// Options of [`causation`] and [`causation_matrix`].
#[derive(Debug, Clone, Copy, Default)]
pub struct CausationOptions {
    /// The lag at which each series is rescaled.
    pub lag: Lag,
}

/// The result of [`causation`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Causation {
    /// The strength from x to y, in [0, 1].
    pub x_to_y: f64,
    /// The strength from y to x.
    pub y_to_x: f64,
    /// The logarithm of their ratio: positive when x leads, and about ±35 when one strength is 0.
    pub net: f64,
    /// The lags of x → y and of y → x.
    pub lags: (usize, usize),
}

/// The result of [`causation_matrix`]. Entry [i, j] is from column i to column j, and the diagonals are 0.
#[derive(Debug, Clone, PartialEq)]
pub struct CausationMatrix {
    /// The strengths.
    pub strength: Array2<f64>,
    /// The net causation, which is antisymmetric.
    pub net: Array2<f64>,
}

/// The strength of each direction between two series. O(n log n + lag·n).
///
/// From x to y it is (P·D + max(0, D − D′))/2. D and D′ are the asymmetric dependences there and back, and P is
/// how much of y the range of x covers once both are on a common scale. It is no proof of a cause.
pub fn causation(x: &[f64], y: &[f64], options: &CausationOptions) -> Result<Causation> {
    check::pairs(x, y, NanPolicy::Raise)?;
    check::min_length("x", x.len(), MIN_ROWS)?;
    let lags = [options.lag.of(x)?, options.lag.of(y)?];
    let strength = strengths(&Columns::new([x, y]), &lags)?;
    let (x_to_y, y_to_x) = (strength[[0, 1]], strength[[1, 0]]);
    Ok(Causation { x_to_y, y_to_x, net: net(x_to_y, y_to_x), lags: lags.into() })
}

/// The [`causation`] of every pair of p columns. O(pn log n + p²n).
pub fn causation_matrix<'a>(x: impl Into<Table<'a>>, options: &CausationOptions) -> Result<CausationMatrix> {
    let x = x.into();
    check::finite_table("x", x)?;
    check::min_length("x", x.rows(), MIN_ROWS)?;
    let mut nets = memory::matrix(x.columns(), x.columns())?;
    let columns = Columns::of(x)?;
    let cost = if options.lag == Lag::Auto { PREPARE_COST * x.rows() } else { 1 };
    let strength = strengths(&columns, &parallel::map(columns.len(), cost, |j| options.lag.of(&columns[j]))?)?;
    nets.indexed_iter_mut().for_each(|((i, j), entry)| *entry = net(strength[[i, j]], strength[[j, i]]));
    Ok(CausationMatrix { strength, net: nets })
}

/// The strength from x to y, of at least one finite pair.
pub(crate) fn causal_strength(x: &[f64], y: &[f64], lag: Lag) -> Result<f64> {
    Ok(strengths(&Columns::new([x, y]), &[lag.of(x)?; 2])?[[0, 1]])
}

pub(super) fn net(x_to_y: f64, y_to_x: f64) -> f64 {
    (x_to_y + f64::EPSILON).ln() - (y_to_x + f64::EPSILON).ln()
}

/// The strength from each column, at its own lag, to each other. A column is sorted once, and cut once for each lag.
fn strengths(columns: &Columns, lags: &[usize]) -> Result<Array2<f64>> {
    let (n, p) = (columns.iter().next().map_or(0, <[f64]>::len), columns.len());
    let mut strength = memory::matrix(p, p)?;
    let orders = parallel::map(p, PREPARE_COST * n, |j| Ok(argsort(&columns[j])?.order))?;
    let mut distinct = lags.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    for lag in distinct {
        let cost = (PREPARE_COST * n / 4).saturating_mul(lag + 1);
        let lagged = parallel::map(p, cost, |j| Lagged::new(&columns[j], &orders[j], lag))?;
        let measure = |pairing: &mut Pairing, i: usize, j: usize| {
            let (a, b) = (&lagged[i], &lagged[j]);
            if lags[i] == lag || lags[j] == lag {
                a.strengths(b, pairing.by_row(&a.kept, &b.kept)?)
            } else {
                Ok([0.0; 2])
            }
        };
        each_pair(p, 3 * MEASURE_COST * n, n - lag, measure, |i, j, [there, back]| {
            for (from, to, value) in [(i, j, there), (j, i, back)] {
                if lags[from] == lag {
                    strength[[from, to]] = value;
                }
            }
        })?;
    }
    Ok(strength)
}
