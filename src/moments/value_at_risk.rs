//! Value at risk: the target at which a partial moment ratio takes a given value.

use ndarray::{Array2, Axis};

use super::degree::{Degree, Side, check_representable};
use super::expectile::{Expectiles, expectile_from};
use super::partial::sides_about;
use super::sides::Statistic;
use super::sweep::{self, Waypoints};
use crate::numeric::quantile;
use crate::numeric::scalar_search::find_root;
use crate::numeric::scale::unit_factor_of;
use crate::numeric::sort::sorted;
use crate::numeric::sum::min_max;
use crate::runtime::{Columns, NanPolicy, Result, Table, check, ensure, memory, parallel, progress};

/// Up to this many probabilities, passes over the unsorted values are quicker than a sort.
const FEW_PROBABILITIES: usize = 3;

/// The target at which [`lpm_ratio`](super::lpm_ratio) is `probability`, to full precision. O(n).
///
/// Degree 0 gives the interpolated quantile, and degree 1 the expectile.
pub fn lpm_var(probability: f64, degree: f64, x: &[f64]) -> Result<f64> {
    Ok(value_at_risk(Side::Lower, &[probability], degree, x, NanPolicy::Raise)?[(0, 0)])
}

/// The target at which [`upm_ratio`](super::upm_ratio) is `probability`: [`lpm_var`] of its complement. O(n).
pub fn upm_var(probability: f64, degree: f64, x: &[f64]) -> Result<f64> {
    Ok(value_at_risk(Side::Upper, &[probability], degree, x, NanPolicy::Raise)?[(0, 0)])
}

/// [`lpm_var`] or [`upm_var`] of each column at each of k probabilities, as (k, columns).
///
/// A column costs O((n + k) log n) at a whole degree up to 16, and O(n·k) otherwise.
pub fn value_at_risk<'a>(
    side: Side,
    probabilities: &[f64],
    degree: f64,
    x: impl Into<Table<'a>>,
    nan_policy: NanPolicy,
) -> Result<Array2<f64>> {
    let (table, degree) = (x.into(), Degree::new("degree", degree)?);
    let probabilities =
        probabilities.iter().map(|&given| lower_probability(side, given)).collect::<Result<Vec<_>>>()?;
    let mut results = memory::matrix(probabilities.len(), table.columns())?;
    let columns = Columns::of(table)?;
    parallel::for_each(results.axis_iter_mut(Axis(1)).enumerate(), 4 * table.rows(), |(column, mut results)| {
        let roots = roots(&probabilities, degree, &columns.sample("x", column, nan_policy, 1)?)?;
        results.assign(&ndarray::aview1(&roots));
        Ok(())
    })?;
    Ok(results)
}

/// The checked probability of the lower side.
pub(super) fn lower_probability(side: Side, probability: f64) -> Result<f64> {
    check::probability("probability", probability)?;
    Ok(if side == Side::Lower { probability } else { 1.0 - probability })
}

fn roots(probabilities: &[f64], degree: Degree, x: &[f64]) -> Result<Vec<f64>> {
    let each = |cost, root: &(dyn Fn(f64) -> Result<f64> + Sync)| {
        parallel::map(probabilities.len(), cost, |at| root(probabilities[at]))
    };
    if degree.value() == 0.0 && probabilities.len() == 1 {
        return Ok(vec![quantile::of_unsorted(x, probabilities[0])?]);
    }
    if degree.value() > 0.0 && (probabilities.len() <= FEW_PROBABILITIES || !sweep::handles(degree)) {
        check_roots(probabilities.len(), x.len(), degree)?;
        let range = min_max(x);
        return each(2 * x.len(), &|probability| Ok(root_from(x[0], probability, degree, x)?.clamp(range.0, range.1)));
    }
    let mut x = sorted(x)?;
    if degree.value() == 0.0 {
        return each(10, &|probability| Ok(quantile::of_sorted(&x, probability)));
    }
    if degree.value() == 1.0 {
        let mut expectiles = Expectiles::default();
        expectiles.refill(&x);
        return each(50, &|probability| Ok(expectiles.expectile(probability)));
    }
    let factor = unit_factor_of(&x);
    x.iter_mut().for_each(|value| *value *= factor);
    let waypoints = Waypoints::new(degree, &x)?;
    each(3000, &|probability| {
        Ok(solve(probability, degree, (x[0], x[x.len() - 1]), |t| Ok(waypoints.sums(t)))? / factor)
    })
}

/// Refuses so many calls of [`root_from`], each on so many `values`, if they would take hours.
pub(super) fn check_roots(roots: usize, values: usize, degree: Degree) -> Result<()> {
    let most = if sweep::handles(degree) { 1e13 } else { 1e12 };
    ensure!(
        roots as f64 * values as f64 <= most,
        "each of the {roots} windows or probabilities takes passes over {values} values, and at this degree the \
         limit is {most:e} in all; ask for fewer, or use degree 0"
    );
    Ok(())
}

/// The root for a degree above 0, from passes over unsorted values. A `start` near it saves some at degree 1.
pub(super) fn root_from(start: f64, probability: f64, degree: Degree, x: &[f64]) -> Result<f64> {
    if degree.value() == 1.0
        && (probability > 0.0 && probability < 1.0)
        && let Some(expectile) = expectile_from(start, probability, x)
    {
        return Ok(expectile);
    }
    solve(probability, degree, min_max(x), |target| {
        progress::checkpoint()?;
        let sides = sides_about(degree, target, x)?;
        let shares = [Side::Lower, Side::Upper].map(|side| sides.statistic(Statistic::Ratio(side), x.len()));
        check_representable(&shares).map(|()| shares)
    })
}

/// The root of (1 − q)·L(t) = q·U(t), given L and U up to a common factor.
fn solve(q: f64, degree: Degree, (low, high): (f64, f64), sums: impl Fn(f64) -> Result<[f64; 2]>) -> Result<f64> {
    if q == 0.0 || q == 1.0 || low == high {
        return Ok(if q == 1.0 { high } else { low });
    }
    // Their roots of the degree are nearly linear in t, which the solver needs few steps for.
    let straighten = |weight: f64| weight.powf(1.0 / degree.value().clamp(1.0, 16.0));
    let balance = |target| {
        let [lower, upper] = sums(target)?;
        let (lower, upper) = (straighten((1.0 - q) * lower), straighten(q * upper));
        Ok((lower - upper) / (lower + upper))
    };
    let tolerance = f64::EPSILON * (high / 16.0 - low / 16.0) * q.min(1.0 - q);
    find_root(balance, (low, -1.0), (high, 1.0), tolerance)
}
