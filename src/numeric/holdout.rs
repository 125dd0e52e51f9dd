//! Folds that need no seed, and prediction intervals from the errors on held-out rows.

use super::distributions::student_critical;
use super::interval::Interval;
use super::quantile::interpolate;
use super::scale::unit_factor_of;
use super::sort::Sorted;
use super::sum::{mean, squares_about};
use crate::runtime::{Result, memory, progress};

/// The rows in the order of the first column, ties in that of the next, and so on; last in their own order.
pub(crate) fn lexical_order(columns: &[&[f64]]) -> Result<Vec<u32>> {
    let Some((first, rest)) = columns.split_first() else { return Ok(Vec::new()) };
    let mut sorted = Sorted::default();
    sorted.refill(first)?;
    let mut ties = Vec::new();
    push_ties(&sorted.values, 0, &mut ties);
    let mut order = std::mem::take(&mut sorted.order);
    let (mut keys, mut rows) = (Vec::new(), Vec::new());
    for column in rest {
        for (count, run) in std::mem::take(&mut ties).into_iter().enumerate() {
            if count % 64 == 0 {
                progress::checkpoint()?;
            }
            rows.clear();
            rows.extend_from_slice(&order[run.clone()]);
            keys.clear();
            keys.extend(rows.iter().map(|&row| column[row as usize]));
            sorted.refill(&keys)?;
            push_ties(&sorted.values, run.start, &mut ties);
            order[run].iter_mut().zip(&sorted.order).for_each(|(row, &place)| *row = rows[place as usize]);
        }
    }
    Ok(order)
}

/// Adds the runs of equal values, as positions counted from `start`.
fn push_ties(sorted: &[f64], mut start: usize, ties: &mut Vec<std::ops::Range<usize>>) {
    for run in sorted.chunk_by(|a, b| a == b) {
        if run.len() > 1 {
            ties.push(start..start + run.len());
        }
        start += run.len();
    }
}

/// Rows dealt out to folds in turn.
#[derive(Debug, Clone)]
pub(crate) struct Folds {
    /// The fold of each row.
    pub(crate) of_row: Vec<u32>,
    pub(crate) count: usize,
}

impl Folds {
    /// Gives position i of the `line`, which holds every row once, to fold i mod `count`, cut to the rows.
    pub(crate) fn deal(line: &[u32], count: usize) -> Result<Self> {
        let count = count.min(line.len());
        let mut of_row = memory::zeros(line.len())?;
        line.iter().zip((0..count as u32).cycle()).for_each(|(&row, fold)| of_row[row as usize] = fold);
        Ok(Self { of_row, count })
    }

    /// The values of the rows outside a fold, and of those in it, each in their own order.
    pub(crate) fn split(&self, fold: usize, column: &[f64]) -> Result<(Vec<f64>, Vec<f64>)> {
        let mut parts = [memory::with_capacity(column.len())?, memory::with_capacity(column.len() / self.count + 1)?];
        column.iter().zip(&self.of_row).for_each(|(&value, &own)| parts[usize::from(own as usize == fold)].push(value));
        Ok(parts.into())
    }

    /// Puts values for the rows of each fold back in the order of all rows.
    pub(crate) fn merge(&self, by_fold: &[Vec<f64>]) -> Result<Vec<f64>> {
        let mut taken = vec![0; self.count];
        memory::collect(self.of_row.iter().map(|&fold| {
            taken[fold as usize] += 1;
            by_fold[fold as usize][taken[fold as usize] - 1]
        }))
    }
}

/// What to add to a prediction for its lower and its upper bound, from at least two held-out errors, ascending.
///
/// They are the errors at positions t = (1 − `level`)(n + 1)/2 and n + 1 − t, counted from 1. A sample too small for
/// that (t < 1) gets the normal-theory interval, widened to hold every error.
pub(crate) fn offsets(errors: &[f64], level: f64) -> (f64, f64) {
    let n = errors.len();
    // 1 − 0.9 rounds below 0.1, which must not make 19 errors too few.
    let position = (1.0 - level) / 2.0 * (n + 1) as f64;
    if position >= 1.0 - 1e-12 {
        let position = position.max(1.0);
        let rank = (position as usize).min(n - 1);
        let share = position - rank as f64;
        return (
            interpolate(errors[rank - 1], errors[rank], share),
            interpolate(errors[n - rank], errors[n - rank - 1], share),
        );
    }
    let unit = unit_factor_of(errors);
    let scaled: Vec<f64> = errors.iter().map(|error| error * unit).collect();
    let (centre, count) = (mean(&scaled), n as f64);
    let variance = squares_about(&scaled, centre) / (count - 1.0);
    let reach = student_critical(level, count - 1.0) * (variance * (1.0 + 1.0 / count)).sqrt();
    (((centre - reach) / unit).min(errors[0]), ((centre + reach) / unit).max(errors[n - 1]))
}

/// The predictions with the [`offsets`] of these held-out errors added.
pub(crate) fn interval(mean: Vec<f64>, errors: &[f64], level: f64) -> Result<Interval> {
    let (below, above) = offsets(errors, level);
    let shifted = |offset: f64| memory::collect(mean.iter().map(|value| value + offset));
    Ok(Interval { lower: shifted(below)?, upper: shifted(above)?, mean, level, se: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_fall_to_later_columns_and_then_to_the_rows() {
        let order = lexical_order(&[&[1.0, 0.0, 1.0, 1.0, 0.0], &[5.0, 2.0, 3.0, 5.0, 1.0]]);
        assert_eq!(order, Ok(vec![4, 1, 2, 0, 3]));
    }

    #[test]
    fn nineteen_errors_are_enough_for_ninety_percent() {
        let errors: Vec<f64> = (1..=19).map(f64::from).collect();
        assert_eq!(offsets(&errors, 0.9), (1.0, 19.0));
        assert_eq!(offsets(&errors, 0.75), (2.5, 17.5));
    }
}
