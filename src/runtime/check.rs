//! Checks on arguments, made once at each public function, so that both languages get the same messages.

use std::borrow::Cow;
use std::fmt::Display;

use ndarray::Axis;
use serde::{Deserialize, Serialize};

use super::{Error, Result, Table, ensure, invalid, memory, pass};

/// What to do with NaN and infinite values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum NanPolicy {
    /// Refuse them, naming the first.
    #[default]
    Raise,
    /// Leave them out.
    Omit,
}

/// The most rows that a method which keeps 32-bit row numbers takes.
pub(crate) const MAX_ROWS: usize = u32::MAX as usize;

/// Whether no value is NaN or infinite.
pub(crate) fn all_finite(values: &[f64]) -> bool {
    const MAGNITUDE: u64 = u64::MAX >> 1;
    // One more in the exponent carries into the sign only if all its bits are set.
    let carries = |range| {
        let values: &[f64] = &values[range];
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || values.iter().fold(0, |carries, value| carries | ((value.to_bits() & MAGNITUDE) + (1 << 52))),
        )
    };
    pass::summarize(values.len(), carries, |spans| spans.into_iter().fold(0, u64::max)) <= MAGNITUDE
}

fn not_finite(name: impl Display, position: usize, value: f64) -> Error {
    let what = if value.is_nan() { "a missing value (NaN)" } else { "an infinite value" };
    invalid!("{name} has {what} at position {position}; only finite numbers are accepted")
}

/// Refuses NaN and infinities, naming the first.
pub(crate) fn finite(name: impl Display, values: &[f64]) -> Result<()> {
    if all_finite(values) {
        return Ok(());
    }
    values.iter().position(|value| !value.is_finite()).map_or(Ok(()), |at| Err(not_finite(name, at, values[at])))
}

/// Refuses NaN and infinities in a table, naming the first row that has one, and its column.
pub(crate) fn finite_table(name: &str, table: Table) -> Result<()> {
    if table.values.as_slice_memory_order().is_some_and(all_finite) {
        return Ok(());
    }
    match table.values.indexed_iter().find(|(_, value)| !value.is_finite()) {
        Some(((row, column), &value)) => Err(not_finite(table.describe(name, column), row, value)),
        None => Ok(()),
    }
}

/// The finite values of a sample, as the policy asks. Clean data are borrowed.
pub(crate) fn sample<'a>(name: impl Display, values: &'a [f64], policy: NanPolicy) -> Result<Cow<'a, [f64]>> {
    match finite(name, values) {
        Ok(()) => Ok(Cow::Borrowed(values)),
        Err(error) if policy == NanPolicy::Raise => Err(error),
        Err(_) => {
            let mut kept = memory::with_capacity(values.len())?;
            kept.extend(values.iter().filter(|value| value.is_finite()));
            Ok(Cow::Owned(kept))
        }
    }
}

/// The complete rows of paired samples `x` and `y`, as the policy asks. Clean data are borrowed.
pub(crate) fn pairs<'a>(x: &'a [f64], y: &'a [f64], policy: NanPolicy) -> Result<[Cow<'a, [f64]>; 2]> {
    same_length(("x", x.len()), ("y", y.len()))?;
    match finite("x", x).and_then(|()| finite("y", y)) {
        Ok(()) => Ok([Cow::Borrowed(x), Cow::Borrowed(y)]),
        Err(error) if policy == NanPolicy::Raise => Err(error),
        Err(_) => {
            let mut kept = (memory::with_capacity(x.len())?, memory::with_capacity(x.len())?);
            kept.extend(x.iter().zip(y).filter(|(a, b)| a.is_finite() && b.is_finite()).map(|(&a, &b)| (a, b)));
            Ok([Cow::Owned(kept.0), Cow::Owned(kept.1)])
        }
    }
}

/// The complete rows of a table, as the policy asks. Clean data are borrowed.
pub(crate) fn complete_rows<'a>(
    name: &str,
    table: Table<'a>,
    policy: NanPolicy,
) -> Result<ndarray::CowArray<'a, f64, ndarray::Ix2>> {
    match finite_table(name, table) {
        Ok(()) => Ok(table.values.into()),
        Err(error) if policy == NanPolicy::Raise => Err(error),
        Err(_) => {
            let complete = || table.values.axis_iter(Axis(0)).filter(|row| row.iter().all(|v| v.is_finite()));
            let mut kept = memory::matrix(complete().count(), table.columns())?;
            kept.axis_iter_mut(Axis(0)).zip(complete()).for_each(|(mut to, from)| to.assign(&from));
            Ok(kept.into())
        }
    }
}

/// Refuses results that overflowed, although the data called `name` were finite.
pub(crate) fn in_range(name: impl Display, results: &[f64]) -> Result<()> {
    ensure!(all_finite(results), "the result is too large for float64: rescale {name}");
    Ok(())
}

/// The terms that take about an hour of one core.
const MOST_TERMS: f64 = 1e13;

/// Refuses a value of the option `name` that asks for the product of these counts of terms, if that would take hours.
pub(crate) fn terms(name: &str, counts: &[usize]) -> Result<()> {
    let terms: f64 = counts.iter().map(|&count| count as f64).product();
    ensure!(terms <= MOST_TERMS, "this {name} takes {terms:.1e} terms, and the limit is {MOST_TERMS:e}; lower it");
    Ok(())
}

/// Refuses a pass over so many `values` for each of so many `points`, if that would take hours.
pub(crate) fn passes(points: usize, values: usize) -> Result<()> {
    ensure!(
        points as f64 * values as f64 <= MOST_TERMS,
        "each of the {points} points or targets takes a pass over {values} values here, and the limit is \
         {MOST_TERMS:e} in all; ask for fewer"
    );
    Ok(())
}

/// Refuses a sample of fewer than `least` values.
pub(crate) fn min_length(name: impl Display, length: usize, least: usize) -> Result<()> {
    let values = if least == 1 { "value" } else { "values" };
    ensure!(length >= least, "{name} needs at least {least} {values}, but has {length}");
    Ok(())
}

/// Refuses more rows than 32 bits can number.
pub(crate) fn rows(count: usize) -> Result<()> {
    ensure!(count <= MAX_ROWS, "this method takes at most {MAX_ROWS} rows");
    Ok(())
}

/// Refuses a table without columns.
pub(crate) fn has_columns(name: &str, table: Table) -> Result<()> {
    ensure!(table.columns() > 0, "{name} needs at least 1 column, but has 0");
    Ok(())
}

/// Refuses paired inputs of different lengths.
pub(crate) fn same_length(first: (&str, usize), second: (&str, usize)) -> Result<()> {
    let ((a, m), (b, n)) = (first, second);
    ensure!(m == n, "{a} and {b} must have the same length, but have {m} and {n}");
    Ok(())
}

/// Refuses a count below `least`.
pub(crate) fn at_least(name: &str, value: usize, least: usize) -> Result<()> {
    ensure!(value >= least, "{name} must be at least {least}, not {value}");
    Ok(())
}

/// Refuses an option that is NaN or infinite.
pub(crate) fn number(name: &str, value: f64) -> Result<()> {
    ensure!(value.is_finite(), "{name} must be a finite number, not {value}");
    Ok(())
}

/// Refuses an option that is not finite and above 0.
pub(crate) fn positive(name: &str, value: f64) -> Result<()> {
    ensure!(value.is_finite() && value > 0.0, "{name} must be a finite number above 0, not {value}");
    Ok(())
}

/// Refuses an option that is not finite and at least 0.
pub(crate) fn non_negative(name: &str, value: f64) -> Result<()> {
    ensure!(value.is_finite() && value >= 0.0, "{name} must be a finite number of at least 0, not {value}");
    Ok(())
}

/// Refuses a value outside [0, 1].
pub(crate) fn probability(name: &str, value: f64) -> Result<()> {
    ensure!((0.0..=1.0).contains(&value), "{name} must lie between 0 and 1, not {value}");
    Ok(())
}

/// Refuses a coverage level outside (0, 1).
pub(crate) fn level(level: f64) -> Result<()> {
    ensure!(level > 0.0 && level < 1.0, "level must lie strictly between 0 and 1, such as 0.95, not {level}");
    Ok(())
}
