//! Partial moments and value at risk over a sliding window.

use ndarray::Array2;

use super::degree::{Degree, Side, check_representable, with_power};
use super::rolling_quantile::SlidingQuantile;
use super::scan::Source;
use super::target::Target;
use super::value_at_risk::{check_roots, lower_probability, root_from};
use crate::numeric::sum::min_max;
use crate::numeric::window::window_sums_with;
use crate::runtime::{NanPolicy, Result, Table, check, ensure, memory, parallel, progress};

/// Options of the rolling statistics.
#[derive(Debug, Clone, Copy, Default)]
pub struct RollingOptions {
    /// A window with fewer values gives NaN. By default it must be full.
    pub min_periods: Option<usize>,
    /// What to do with NaN and infinite values. Omitted ones keep their place in time.
    pub nan_policy: NanPolicy,
}

/// The partial moment on one side of a fixed target, over the `window` rows that end at each row. O(n).
///
/// Each entry is as accurate as a direct sum of its own window.
pub fn rolling_moment<'a>(
    side: Side,
    degree: f64,
    target: Target,
    x: impl Into<Table<'a>>,
    window: usize,
    options: &RollingOptions,
) -> Result<Array2<f64>> {
    let (table, degree) = (x.into(), Degree::new("degree", degree)?);
    ensure!(!matches!(target, Target::Mean), "target must be fixed numbers: the mean of all rows would look ahead");
    let targets = target.resolve_one(&Source::new(table, options.nan_policy))?;
    roll(table, window, options, 2, |column, x, least, out| {
        let (target, least) = (targets[column], least as f64);
        let complete = with_power!(degree, |power| window_sums_with(
            x,
            window,
            out,
            #[inline(always)]
            |value| {
                let on_side = if side == Side::Lower { value <= target } else { value > target };
                let part = power((value - target).abs());
                if on_side & value.is_finite() { part } else { 0.0 }
            },
            |sum, rows| if rows < least { f64::NAN } else { sum / rows },
        ))?;
        if !complete {
            if options.nan_policy == NanPolicy::Raise {
                check::finite_table("x", table)?;
            }
            let mut corrections = memory::zeros(x.len())?;
            let correction = |present, rows| if present < least { f64::NAN } else { rows / present };
            window_sums_with(x, window, &mut corrections, |value| f64::from(value.is_finite()), correction)?;
            out.iter_mut().zip(corrections).for_each(|(mean, correction)| *mean *= correction);
        }
        check_representable(&[min_max(out).1.max(0.0)])
    })
}

/// The value at risk of one side, over the `window` rows that end at each row.
///
/// The cost is O(n log window) at degree 0, and otherwise O(n·window).
pub fn rolling_value_at_risk<'a>(
    side: Side,
    probability: f64,
    degree: f64,
    x: impl Into<Table<'a>>,
    window: usize,
    options: &RollingOptions,
) -> Result<Array2<f64>> {
    let (table, degree) = (x.into(), Degree::new("degree", degree)?);
    let probability = lower_probability(side, probability)?;
    if options.nan_policy == NanPolicy::Raise {
        check::finite_table("x", table)?;
    }
    let reach = window.min(table.rows());
    let (span, cost) = if degree.value() == 0.0 { (3 * reach.max(128), 30) } else { (256, 100 + reach / 4) };
    roll(table, window, options, cost, |_, x, least, out| {
        if degree.value() > 0.0 {
            check_roots(x.len().saturating_sub(least - 1), reach, degree)?;
        }
        let scratch = || Ok(SlidingQuantile::default());
        parallel::for_each_with(out.chunks_mut(span).enumerate(), span * cost, scratch, |sliding, (index, out)| {
            let (first, lead) = (index * span, (index * span).min(reach));
            let x = &x[first - lead..first + out.len()];
            // Without its gaps the series is shorter, and each window is still one stretch of it.
            let present = check::sample("x", x, NanPolicy::Omit)?;
            let mut stretch = 0..x[..lead].iter().filter(|value| value.is_finite()).count();
            if degree.value() == 0.0 {
                sliding.restart(&present)?;
            }
            let mut root = present.first().copied().unwrap_or_default();
            for (row, out) in (lead..).zip(out) {
                stretch.start += usize::from(row >= window && x[row - window].is_finite());
                stretch.end += usize::from(x[row].is_finite());
                *out = if stretch.len() < least {
                    f64::NAN
                } else if degree.value() == 0.0 {
                    sliding.quantile(stretch.clone(), probability)
                } else {
                    if reach > 1 << 14 {
                        progress::checkpoint()?;
                    }
                    root = root_from(root, probability, degree, &present[stretch.clone()])?;
                    root
                };
            }
            Ok(())
        })
    })
}

/// Checks the window, and has `fill(column, values, least values in a window, out)` make each column's results.
fn roll(
    table: Table,
    window: usize,
    options: &RollingOptions,
    cost_per_row: usize,
    fill: impl Fn(usize, &[f64], usize, &mut [f64]) -> Result<()> + Sync,
) -> Result<Array2<f64>> {
    let least = options.min_periods.unwrap_or(window);
    check::at_least("window", window, 1)?;
    ensure!((1..=window).contains(&least), "min_periods must lie between 1 and the window, {window}, not {least}");
    check::min_length("x", table.rows(), 1)?;
    table.each_column(table.rows(), cost_per_row, &|j, column, out| fill(j, column, least, out))
}
