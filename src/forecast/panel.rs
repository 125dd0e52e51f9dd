//! Forecasts of a panel of series, which may have gaps, ragged ends and mixed frequencies.

use ndarray::{Array2, ArrayViewMut1, Axis};

use super::corrections::Panel;
use super::timeline::Timeline;
use super::{ascending_and_distinct, check_horizon, check_positive};
use crate::runtime::{Columns, Result, Table, check, ensure, memory, parallel};

/// The longest lag.
const MAX_LAG: usize = 10_000;

/// An option that is the same for all columns, or given for each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PerColumn<T> {
    /// The same for all.
    All(T),
    /// One for each, in order.
    Each(Vec<T>),
}

impl<T: Clone> PerColumn<T> {
    fn expand(&self, name: &str, columns: usize) -> Result<Vec<T>> {
        let each = match self {
            Self::All(value) => vec![value.clone(); columns],
            Self::Each(values) => values.clone(),
        };
        ensure!(each.len() == columns, "{name} needs one entry for each of {columns} columns, but has {}", each.len());
        Ok(each)
    }
}

/// The lags at which a column may predict, in the steps of the column predicted. None may pass 10,000.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lags {
    /// From 1 to this.
    UpTo(usize),
    /// Just these.
    Exactly(Vec<usize>),
}

impl Lags {
    fn checked(&self) -> Result<Vec<usize>> {
        let (lags, longest) = match self {
            Self::UpTo(longest) => ((1..=MAX_LAG.min(*longest)).collect(), *longest),
            Self::Exactly(lags) => (ascending_and_distinct(lags.clone()), lags.iter().copied().max().unwrap_or(0)),
        };
        ensure!(longest <= MAX_LAG, "lags must be at most {MAX_LAG}, not {longest}");
        check_positive("lags", &lags).map(|()| lags)
    }
}

/// How far the mean goes from the univariate forecast towards the multivariate one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PanelWeights {
    /// Half the way.
    Equal,
    /// By the share of the predictors taken that are other columns.
    Relevance,
}

/// Options of [`var_forecast`] and [`nowcast`].
#[derive(Debug, Clone)]
pub struct PanelOptions {
    /// The lags of each column. Other columns always offer lag 0 as well.
    pub lags: PerColumn<Lags>,
    /// `None` is equal for [`var_forecast`], and by relevance for [`nowcast`].
    pub weights: Option<PanelWeights>,
    /// The season of each column, in its own steps. `None` finds it.
    pub period: PerColumn<Option<usize>>,
    /// Raise negative forecasts and bounds to 0. `None` does so for each column that has no negative value.
    pub nonnegative: Option<bool>,
    /// The coverage of the bounds.
    pub level: f64,
}

impl Default for PanelOptions {
    fn default() -> Self {
        let (lags, period) = (PerColumn::All(Lags::UpTo(1)), PerColumn::All(None));
        Self { lags, weights: None, period, nonnegative: None, level: 0.95 }
    }
}

/// The result of [`var_forecast`] and [`nowcast`]. Each array has the columns of the panel.
#[derive(Debug, Clone, PartialEq)]
pub struct PanelForecast {
    /// The expected values.
    pub mean: Array2<f64>,
    /// The lower bounds.
    pub lower: Array2<f64>,
    /// The upper bounds.
    pub upper: Array2<f64>,
    /// The forecast of each column alone.
    pub univariate: Array2<f64>,
    /// That forecast with all of the predicted surprises added.
    pub multivariate: Array2<f64>,
    /// The probability with which the bounds cover each step.
    pub level: f64,
    /// The usual number of rows between each column's observations.
    pub steps: Vec<usize>,
    /// For each column, the pairs (column, lag) that predicted it, ascending.
    pub relevant: Vec<Vec<(usize, usize)>>,
}

/// The next `horizon` rows of a complete panel of p columns. O(np²·lags²), besides each column's blend.
pub fn var_forecast<'a>(x: impl Into<Table<'a>>, horizon: usize, options: &PanelOptions) -> Result<PanelForecast> {
    let x = x.into();
    check_horizon(horizon, 1)?;
    check::finite_table("x", x)?;
    forecast(x, x.rows(), horizon, options.weights.unwrap_or(PanelWeights::Equal), options)
}

/// The rows of a panel, with NaN where nothing is published, filled in, and `horizon` rows more.
///
/// Observed values come back as they are. Earlier gaps are filled linearly, and have NaN for bounds. Rows before a
/// column's first observation stay NaN.
pub fn nowcast<'a>(x: impl Into<Table<'a>>, horizon: usize, options: &PanelOptions) -> Result<PanelForecast> {
    check_horizon(horizon, 0)?;
    forecast(x.into(), 0, horizon, options.weights.unwrap_or(PanelWeights::Relevance), options)
}

/// The result from row `first` on.
fn forecast(
    x: Table,
    first: usize,
    horizon: usize,
    weights: PanelWeights,
    options: &PanelOptions,
) -> Result<PanelForecast> {
    let (p, rows) = (x.columns(), x.rows() + horizon);
    ensure!(p >= 2, "x needs at least 2 columns, but has {p}; use auto_arma for one series");
    check::level(options.level)?;
    let lags = options.lags.expand("lags", p)?.iter().map(Lags::checked).collect::<Result<_>>()?;
    let periods = options.period.expand("period", p)?;
    periods.iter().try_for_each(|period| check_positive("period", period.as_slice()))?;
    let matrix = || memory::matrix::<f64>(p, rows - first).map(Array2::reversed_axes);
    let mut arrays = [matrix()?, matrix()?, matrix()?, matrix()?, matrix()?];
    let columns = Columns::of(x)?;
    let timeline = |j| Timeline::new(&x.describe("x", j), &columns[j], rows, periods[j], options.nonnegative);
    let panel = Panel { timelines: parallel::map(p, 100 * rows, timeline)?, lags, weights, rows };
    panel.check_work()?;

    let mut relevant = vec![Vec::new(); p];
    let mut by_column = arrays.each_mut().map(|array| array.axis_iter_mut(Axis(1)));
    let slots = relevant.iter_mut().enumerate().map(|(j, relevant)| {
        (j, relevant, by_column.each_mut().map(|columns| columns.next().expect("each array has p columns")))
    });
    parallel::for_each(slots, 30 * rows * p, |(j, relevant, outputs)| {
        let corrections = panel.corrections(j)?;
        *relevant = corrections.iter().flat_map(|correction| correction.predictors.clone()).collect();
        relevant.sort_unstable();
        relevant.dedup();
        let [mean, lower, upper, univariate, multivariate] =
            panel.paths(&x.describe("x", j), j, &corrections, options.level)?;
        let (filled, observed) = (&panel.timelines[j].filled[..], &columns[j]);
        let parts =
            [(filled, mean), (observed, lower), (observed, upper), (filled, univariate), (filled, multivariate)];
        for (output, (past, future)) in outputs.into_iter().zip(parts) {
            write(output, past[first..filled.len()].iter().chain(&future));
        }
        Ok(())
    })?;
    let [mean, lower, upper, univariate, multivariate] = arrays;
    let steps = panel.timelines.iter().map(|timeline| timeline.step).collect();
    Ok(PanelForecast { mean, lower, upper, univariate, multivariate, level: options.level, steps, relevant })
}

fn write<'a>(mut output: ArrayViewMut1<f64>, values: impl Iterator<Item = &'a f64>) {
    output.iter_mut().zip(values).for_each(|(slot, value)| *slot = *value);
}
