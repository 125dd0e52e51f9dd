//! Distribution functions from partial moments. The hazard rate needs a regression, and lives with it.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::degree::{Degree, Side, check_representable};
use super::joint::{self, Orthant};
use super::partial::at_many;
use super::sides::Statistic;
use crate::numeric::sort::sorted;
use crate::runtime::{Columns, NanPolicy, Result, Table, check, ensure, memory, pass};

/// Options of [`cdf`], [`survival`], [`cumulative_hazard`] and the regression family's `hazard`.
#[derive(Debug, Clone, Copy, Default)]
pub struct DistributionOptions<'a> {
    /// 0 counts values. A higher degree weighs them by their distance, which gives a continuous curve.
    pub degree: f64,
    /// The points, a row each. By default they are the sorted values of a sample, or the rows of a table.
    pub at: Option<ArrayView2<'a, f64>>,
    /// What to do with NaN and infinite values. Whole rows are omitted.
    pub nan_policy: NanPolicy,
}

/// A function of a distribution at some points.
#[derive(Debug, Clone, PartialEq)]
pub struct Distribution {
    /// A row for each point.
    pub points: Array2<f64>,
    /// The function at each point.
    pub values: Vec<f64>,
}

/// The distribution function: [`lpm_ratio`](super::lpm_ratio) of one column, and the normalised
/// [`co_lpm_nd`](super::co_lpm_nd) of several.
///
/// It costs O(n log n) for one column at a whole degree and for two at degree 0, and otherwise O(n·p) a point.
pub fn cdf<'a>(x: impl Into<Table<'a>>, options: &DistributionOptions) -> Result<Distribution> {
    evaluate(x.into(), options, |columns, degree, points| tail(Side::Lower, columns, degree, points))
}

/// The survival function: as [`cdf`], for the upper side.
pub fn survival<'a>(x: impl Into<Table<'a>>, options: &DistributionOptions) -> Result<Distribution> {
    evaluate(x.into(), options, |columns, degree, points| tail(Side::Upper, columns, degree, points))
}

/// Minus the logarithm of the [`survival`] function: +∞ where that is 0.
pub fn cumulative_hazard<'a>(x: impl Into<Table<'a>>, options: &DistributionOptions) -> Result<Distribution> {
    let mut distribution = survival(x, options)?;
    pass::update(&mut distribution.values, |value| 0.0 - value.ln());
    Ok(distribution)
}

/// Checks the arguments, settles the points, and gives `function` the complete rows.
pub(crate) fn evaluate(
    x: Table,
    options: &DistributionOptions,
    function: impl FnOnce(&Columns, Degree, ArrayView2<f64>) -> Result<Vec<f64>>,
) -> Result<Distribution> {
    let degree = Degree::new("degree", options.degree)?;
    let rows = check::complete_rows("x", x, options.nan_policy)?;
    check::min_length("x", rows.len(), 1)?;
    let columns = Columns::of(Table { values: rows.view(), names: x.names })?;
    let points = match options.at {
        None if columns.len() == 1 => Array1::from(sorted(&columns[0])?).insert_axis(Axis(1)),
        at => {
            let at = at.map_or(rows.view(), |at| at.reborrow());
            ensure!(at.ncols() == x.columns(), "at has {} columns, but x has {}", at.ncols(), x.columns());
            check::finite_table("at", at.into())?;
            let mut points = memory::matrix(at.nrows(), at.ncols())?;
            points.assign(&at);
            points
        }
    };
    Ok(Distribution { values: function(&columns, degree, points.view())?, points })
}

/// The share of one side at each point.
pub(crate) fn tail(side: Side, columns: &Columns, degree: Degree, points: ArrayView2<f64>) -> Result<Vec<f64>> {
    match points.as_slice().filter(|_| columns.len() == 1) {
        Some(points) => {
            let shares = at_many(Statistic::Ratio(side), degree, points, &columns[0])?;
            check_representable(&shares).map(|()| shares)
        }
        None => joint::at_targets(
            if side == Side::Lower { Orthant::Lower } else { Orthant::Upper },
            degree,
            points,
            columns,
            true,
        ),
    }
}
