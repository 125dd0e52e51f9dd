//! Lower and upper partial moments of one variable, and their ratios.

use ndarray::{Array2, Axis};

use super::degree::{Degree, Side, check_representable};
use super::scan::{SPAN, Source};
use super::sides::{Sides, Statistic};
use super::sweep;
use super::target::Target;
use crate::runtime::{NanPolicy, Result, Table, check, memory, parallel};

/// Up to this many targets, a pass for each is quicker than a sort.
const FEW_TARGETS: usize = 48;

/// The lower partial moment: the mean of (target − v)^degree over the values v ≤ target, the rest counting as 0. O(n).
///
/// ```
/// assert_eq!(nns_rs::moments::lpm(2.0, 5.0, &[1.0, 2.0, 4.0, 8.0, 16.0]), Ok(5.2));
/// ```
pub fn lpm(degree: f64, target: f64, x: &[f64]) -> Result<f64> {
    partial_moment(Statistic::Moment(Side::Lower), degree, target, x)
}

/// The upper partial moment: the mean of (v − target)^degree over the values v > target, the rest counting as 0. O(n).
pub fn upm(degree: f64, target: f64, x: &[f64]) -> Result<f64> {
    partial_moment(Statistic::Moment(Side::Upper), degree, target, x)
}

/// [`lpm`] over the sum of [`lpm`] and [`upm`]: a distribution function of the target. O(n).
pub fn lpm_ratio(degree: f64, target: f64, x: &[f64]) -> Result<f64> {
    partial_moment(Statistic::Ratio(Side::Lower), degree, target, x)
}

/// [`upm`] over the sum of [`lpm`] and [`upm`]: a survival function of the target. O(n).
pub fn upm_ratio(degree: f64, target: f64, x: &[f64]) -> Result<f64> {
    partial_moment(Statistic::Ratio(Side::Upper), degree, target, x)
}

/// Any of the four statistics, for one sample and one target.
pub fn partial_moment(statistic: Statistic, degree: f64, target: f64, x: &[f64]) -> Result<f64> {
    check::number("target", target)?;
    if (1..=SPAN).contains(&x.len())
        && let Some(sides) = Sides::of(Degree::new("degree", degree)?, target, x)
        && let result = sides.statistic(statistic, x.len())
        && result.is_finite()
    {
        return Ok(result);
    }
    Ok(partial_moments(statistic, degree, target.into(), x, &PartialOptions::default())?[(0, 0)])
}

/// Options of [`partial_moments`].
#[derive(Debug, Clone, Copy, Default)]
pub struct PartialOptions<'a> {
    /// One value a row, such as a risk-free rate, which is first taken from every column.
    pub benchmark: Option<&'a [f64]>,
    /// What to do with NaN and infinite values. They are omitted column by column.
    pub nan_policy: NanPolicy,
}

/// A statistic of each column about each of k targets, as (k, columns).
///
/// A column costs O(n·k), or O((n + k) log (n + k)) for many targets at a whole degree up to 16.
pub fn partial_moments<'a>(
    statistic: Statistic,
    degree: f64,
    target: Target,
    x: impl Into<Table<'a>>,
    options: &PartialOptions<'a>,
) -> Result<Array2<f64>> {
    let degree = Degree::new("degree", degree)?;
    let source = Source { table: x.into(), benchmark: options.benchmark, policy: options.nan_policy };
    if let Some(benchmark) = options.benchmark {
        check::same_length(("x", source.table.rows()), ("benchmark", benchmark.len()))?;
    }
    // Each target is replaced by its result.
    let mut results = target.resolve("target", &source)?;
    let count = results.nrows();
    if count <= FEW_TARGETS {
        let start =
            |column| results.column(column).iter().map(|&target| Sides::new(degree, target)).collect::<Vec<_>>();
        let totals = source.scan_at_least(1, count, start)?;
        for (mut results, (n, sides)) in results.columns_mut().into_iter().zip(totals) {
            results.iter_mut().zip(sides).for_each(|(result, sides)| *result = sides.statistic(statistic, n));
        }
    } else {
        let cost = 10 * (source.table.rows() + count);
        parallel::for_each(results.axis_iter_mut(Axis(1)).enumerate(), cost, |(column, mut results)| {
            let targets = memory::collect(results.iter().copied())?;
            results.assign(&ndarray::aview1(&at_many(statistic, degree, &targets, &source.column(column)?)?));
            Ok(())
        })?;
    }
    check_representable(results.as_slice().unwrap_or_default())?;
    Ok(results)
}

/// A statistic of one finite sample at any number of targets.
pub(crate) fn at_many(statistic: Statistic, degree: Degree, targets: &[f64], x: &[f64]) -> Result<Vec<f64>> {
    if targets.len() > FEW_TARGETS && sweep::handles(degree) {
        return sweep::at_targets(statistic, degree, targets, x);
    }
    check::passes(targets.len(), x.len())?;
    parallel::map(targets.len(), x.len() / 4, |at| {
        Ok(sides_about(degree, targets[at], x)?.statistic(statistic, x.len()))
    })
}

/// The sums of the parts of one finite sample, in parallel if it is long.
pub(super) fn sides_about(degree: Degree, target: f64, x: &[f64]) -> Result<Sides> {
    match (x.len() <= SPAN).then(|| Sides::of(degree, target, x)) {
        Some(Some(sides)) => Ok(sides),
        _ => Ok(Source::new(x.into(), NanPolicy::Raise).scan(1, |_| Sides::new(degree, target))?[0].1),
    }
}
