//! What a test does to the data first, so that their surrogates are faithful: detrend, rescale and trim.

use ndarray::Array2;

use super::endpoints::{best_segment, rows_of};
use super::generator::{Generator, check_in_range, checked_columns, is_constant};
use super::options::{Method, SurrogateOptions, TestOptions};
use crate::dynamics::Series;
use crate::numeric::distributions::normal_quantile;
use crate::numeric::least_squares::Triangle;
use crate::numeric::ranks::average_ranks;
use crate::runtime::{Result, Table, ensure, memory};
use crate::series::detrend::remove_polynomial;

/// Shorter series are tested on their own scale.
const FEWEST_TO_RESCALE: usize = 20;
/// The lags of the linear fit that chooses the scale.
const LAGS: usize = 4;
/// The raw values are kept only if their residual sum of squares is at most this share of the scores'.
const CLEARLY_BETTER: f64 = 0.95;

/// The series that a test is made on, and the source of its surrogates.
pub(super) struct Prepared {
    pub(super) data: Array2<f64>,
    pub(super) start: usize,
    pub(super) gaussianized: Vec<bool>,
    pub(super) generator: Generator,
}

impl Prepared {
    pub(super) fn new(x: Table, options: &TestOptions) -> Result<Self> {
        let (mut columns, n) = (checked_columns(x)?, x.rows());
        let &TestOptions { surrogates: SurrogateOptions { method, detrend, count, .. }, trim, .. } = options;
        options.surrogates.check(n, columns.len())?;
        memory::elements::<f64>(&[count])?;
        ensure!((0.0..=0.5).contains(&trim), "trim must lie between 0 and 0.5, not {trim}");
        ensure!(!columns.iter().all(|column| is_constant(column)), "x is constant, so there is nothing to test");
        if detrend > 0 {
            columns.iter_mut().try_for_each(|column| remove_drift(column, detrend))?;
            ensure!(!columns.iter().all(|column| is_constant(column)), "x is constant once it is detrended");
        }
        let rescales = options.gaussianize && matches!(method, Method::Aaft | Method::Iaaft) && n >= FEWEST_TO_RESCALE;
        let gaussianized = columns.iter_mut().map(|column| Ok(rescales && gaussianize(column)?));
        let gaussianized = gaussianized.collect::<Result<_>>()?;
        let segment = if method.is_spectral() { best_segment(&columns, trim)? } else { None };
        // The flat part of a series can wrap best, and be all but a few of its rows.
        let varies = |rows: &std::ops::Range<usize>| columns.iter().any(|column| !is_constant(&column[rows.clone()]));
        let rows = segment.map(|(rows, _)| rows).filter(|rows| rows.len() >= 4 && varies(rows)).unwrap_or(0..n);
        let (data, start) = (rows_of(&columns, rows.clone())?, rows.start);
        for column in &mut columns {
            column.truncate(rows.end);
            column.drain(..start);
        }
        let generator = Generator::new(columns, &SurrogateOptions { detrend: 0, ..options.surrogates.clone() })?;
        Ok(Self { data, start, gaussianized, generator })
    }
}

/// Removes the polynomial but keeps the mean. If only rounding is left, the column becomes constant.
fn remove_drift(column: &mut [f64], degree: usize) -> Result<()> {
    let Series { mean, margin, factor, .. } = Series::new(column)?;
    remove_polynomial(column, degree)?;
    let is_rounding = column.iter().all(|rest| (rest * factor).abs() <= 8.0 * margin);
    column.iter_mut().for_each(|rest| *rest = if is_rounding { mean / factor } else { *rest + mean / factor });
    check_in_range(column)
}

/// Replaces a column by its normal scores, unless a line fits it clearly better as it is. Says whether it did.
///
/// Scores are not always taken, since they roughen a series that is smooth and already Gaussian.
fn gaussianize(column: &mut [f64]) -> Result<bool> {
    let (series, n) = (Series::new(column)?, column.len() as f64);
    if series.is_constant() {
        return Ok(false);
    }
    let mut scores = average_ranks(column)?;
    scores.iter_mut().for_each(|rank| *rank = normal_quantile((*rank - 0.5) / n));
    let scores = Series::new(&scores)?.standardized()?;
    if linear_rss(&series.standardized()?)? <= CLEARLY_BETTER * linear_rss(&scores)? {
        return Ok(false);
    }
    let rescaled = scores.iter().map(|score| (series.mean + series.deviation * score) / series.factor);
    column.iter_mut().zip(rescaled).for_each(|(value, score)| *value = score);
    check_in_range(column).map(|()| true)
}

/// What an intercept and [`LAGS`] lags leave of a series.
fn linear_rss(x: &[f64]) -> Result<f64> {
    let triangle = Triangle::of_table(x.len() - LAGS, LAGS + 2, &|column, rows, out| match column {
        0 => out.fill(1.0),
        _ => out.copy_from_slice(&x[column - 1..][rows]),
    })?;
    Ok(triangle.solve(1e-7).rss(LAGS + 1))
}
