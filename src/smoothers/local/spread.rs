//! The lengths by which columns are measured: their own spread, or what the user gave.

use crate::numeric::scale::unit_factor;
use crate::numeric::sum::{mean, min_max, sums};
use crate::runtime::{Result, Table, check, ensure};
use crate::smoothers::Training;

/// The standard deviation (divisor n − 1) of at least two values, in any units.
pub(super) fn deviation(values: &[f64]) -> f64 {
    let ((low, high), centre) = (min_max(values), mean(values));
    let unit = unit_factor(high - low);
    let [squares] = sums([values], |[value]| [((value - centre) * unit).powi(2)]);
    (squares / (values.len() - 1) as f64).sqrt() / unit
}

/// Refuses the first constant predictor.
pub(super) fn check_varying(training: &Training, x: Table) -> Result<()> {
    (0..x.columns()).try_for_each(|column| training.range(x, column).map(drop))
}

/// One value for each column, from an option that gives one for each or one for all.
pub(super) fn per_column(name: &str, given: &[f64], columns: usize) -> Result<Vec<f64>> {
    let count = given.len();
    ensure!(
        count == 1 || count == columns,
        "{name} must be one number or one for each of the {columns} columns, not {count}"
    );
    Ok(given.iter().copied().cycle().take(columns).collect())
}

/// The same for an option whose values must be finite and positive.
pub(super) fn positive_per_column(name: &str, given: &[f64], columns: usize) -> Result<Vec<f64>> {
    given.iter().try_for_each(|&value| check::positive(name, value))?;
    per_column(name, given, columns)
}
