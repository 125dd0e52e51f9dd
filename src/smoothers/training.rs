//! The checked rows that a model was fitted on, which it keeps.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::spline::reduction::Points;
use crate::numeric::scale::unit_factor;
use crate::numeric::sum::{min_max, sum, sums};
use crate::runtime::{Columns, Lazy, Result, Table, check, ensure, invalid, memory, pass};

/// A residual sum of squares under this share of the total is rounding, and counts as 0.
pub(crate) const NEGLIGIBLE_RSS: f64 = 1e-24;
const LEAST_FACTOR: f64 = 1e-305;

/// The *standard units* of y, in which it is centred and its squares neither overflow nor vanish.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Units {
    /// The power of two that y is multiplied by.
    pub(crate) factor: f64,
    /// The weighted mean of that product.
    pub(crate) centre: f64,
}

impl Units {
    /// The units that change nothing.
    pub(crate) const PLAIN: Self = Self { factor: 1.0, centre: 0.0 };

    /// The standard units of an unweighted sample.
    pub(crate) fn of(y: &[f64]) -> Self {
        centre_and_total(y, None).0
    }

    /// A square in standard units as a square of y.
    pub(crate) fn restore_square(self, square: f64) -> f64 {
        square / self.factor / self.factor
    }

    /// A derivative of this `order` by x·`scale`, in standard units, as one of y by x.
    pub(crate) fn restore_derivative(self, value: f64, scale: f64, order: usize) -> f64 {
        (1..order).fold(value * (scale / self.factor), |value, _| value * scale)
    }

    /// A value of y in standard units. A constant y gives exact zeros.
    #[inline(always)]
    pub(crate) fn standardize(self, y: f64) -> f64 {
        y * self.factor - self.centre
    }

    /// A value in standard units as a value of y.
    #[inline(always)]
    pub(crate) fn restore(self, value: f64) -> f64 {
        (value + self.centre) * self.factor.recip()
    }
}

/// The rows that a [`Smoother`](super::Smoother) was fitted on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Training {
    pub(crate) columns: Vec<Vec<f64>>,
    /// Row after row, if there are several responses.
    pub(crate) y: Vec<f64>,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) units: Units,
    /// The number of values of y with positive weight: n.
    pub(crate) count: usize,
    /// Σw(y − ȳ)² in standard units: exactly 0 for a constant y.
    pub(crate) total: f64,
    #[serde(skip)]
    pub(super) rss: Lazy<f64>,
}

impl Training {
    /// Checks and copies the data, which must have `least` rows of positive weight, and one at any rate.
    pub(crate) fn new(x: Table, y: &[f64], weights: Option<&[f64]>, least: usize) -> Result<Self> {
        check::same_length(("x", x.rows()), ("y", y.len()))?;
        let columns = owned_columns(x)?;
        check::finite("y", y)?;
        check::min_length("x", y.len(), least.max(1))?;
        let count = weights.map_or(Ok(y.len()), |weights| count_positive(weights, y.len(), least.max(1)))?;
        let (units, total) = centre_and_total(&kept(y, weights), weights.map(|w| kept(w, weights)).as_deref());
        ensure!(units.factor > LEAST_FACTOR, "y is so large that its residuals could overflow float64: rescale it");
        let weights = weights.map(pass::copy).transpose()?;
        Ok(Self { columns, y: pass::copy(y)?, weights, units, count, total, rss: Lazy::default() })
    }

    /// The same for a table of responses. They share their units, and `total` is about each one's own mean.
    pub(crate) fn with_responses(x: Table, y: Table, least: usize) -> Result<Self> {
        check::same_length(("x", x.rows()), ("y", y.rows()))?;
        let columns = owned_columns(x)?;
        check::has_columns("y", y)?;
        check::finite_table("y", y)?;
        check::min_length("x", y.rows(), least.max(1))?;
        let cells = memory::collect(y.values.iter().copied())?;
        let units = Units::of(&cells);
        let total_of = |response| {
            let (own, total) = centre_and_total(response, None);
            if total == 0.0 { 0.0 } else { total * (units.factor / own.factor).powi(2) }
        };
        let total = Columns::of(y)?.iter().map(total_of).sum();
        Ok(Self { columns, count: cells.len(), y: cells, weights: None, units, total, rss: Lazy::default() })
    }

    /// The data of a model of one predictor, which must vary, and its range.
    pub(crate) fn of_curve(x: Table, y: &[f64], weights: Option<&[f64]>, least: usize) -> Result<(Self, (f64, f64))> {
        let columns = x.columns();
        ensure!(columns == 1, "x must be one predictor, but has {columns} columns: gam and loess take several");
        let training = Self::new(x, y, weights, least)?;
        let range = training.range(x, 0)?;
        Ok((training, range))
    }

    /// Rescales the positive weights to a mean of 1.
    pub(crate) fn normalize_weights(&mut self) {
        if let Some(weights) = &mut self.weights {
            let mean = sum(weights) / self.count as f64;
            weights.iter_mut().for_each(|weight| *weight /= mean);
            self.total /= mean;
        }
    }

    /// Runs `work` on the first predictor, y and the weights, on the rows of positive weight.
    pub(super) fn with_points<T>(&self, work: impl FnOnce(Points) -> T) -> T {
        let (x, y, weights) = (self.active(&self.columns[0]), self.active(&self.y), self.active_weights());
        work(Points { x: &x, y: &y, weights: weights.as_deref() })
    }

    /// The predictors.
    pub fn x(&self) -> Columns<'_> {
        Columns::new(self.columns.iter().map(Vec::as_slice))
    }

    /// The response: row after row, if it is a table.
    pub fn y(&self) -> &[f64] {
        &self.y
    }

    /// The weights, if any were given.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Of one value a row, those whose rows have positive weight.
    pub(crate) fn active<'a>(&self, values: &'a [f64]) -> Cow<'a, [f64]> {
        if self.count == self.y.len() { values.into() } else { kept(values, self.weights()) }
    }

    /// The positive weights, if any were given.
    pub(crate) fn active_weights(&self) -> Option<Cow<'_, [f64]>> {
        self.weights().map(|weights| self.active(weights))
    }

    /// y in standard units, on the rows of positive weight.
    pub(crate) fn standardized(&self) -> Result<Vec<f64>> {
        let units = self.units;
        pass::map(&self.active(&self.y), move |y| units.standardize(y))
    }

    /// The least and greatest value of a column on the rows of positive weight. A constant column is an error,
    /// which names it as the table `x` does.
    pub(crate) fn range(&self, x: Table, column: usize) -> Result<(f64, f64)> {
        let (low, high) = min_max(&self.active(&self.columns[column]));
        let name = x.describe("x", column);
        ensure!(low < high, "{name} is constant, so y cannot be fitted as a function of it");
        ensure!((high - low).is_normal(), "the range of {name} is too wide or too narrow for float64: rescale it");
        Ok((low, high))
    }

    /// New rows, checked to be finite and to have the training columns.
    pub(crate) fn new_rows<'a>(&self, x: Table<'a>) -> Result<Columns<'a>> {
        checked_rows(x, self.columns.len())
    }

    /// Σw(y − ŷ)² in standard units.
    pub(crate) fn rss_of(&self, fitted: &[f64]) -> f64 {
        let factor = self.units.factor;
        let square = |y: f64, fit: f64| (y * factor - fit * factor) * (y * factor - fit * factor);
        let [rss] = match &self.weights {
            Some(w) => sums([&self.y, fitted, w], |[y, fit, w]| [if w > 0.0 { w * square(y, fit) } else { 0.0 }]),
            None => sums([&self.y, fitted], |[y, fit]| [square(y, fit)]),
        };
        self.significant(rss)
    }

    /// A residual sum of squares in standard units, or 0 if it is only rounding.
    pub(crate) fn significant(&self, rss: f64) -> f64 {
        if rss <= NEGLIGIBLE_RSS * self.total || self.total == 0.0 { 0.0 } else { rss }
    }
}

/// New rows, checked to be finite and to have as many columns as a model was fitted on.
pub(super) fn checked_rows(x: Table<'_>, expected: usize) -> Result<Columns<'_>> {
    let found = x.columns();
    ensure!(found == expected, "the model was fitted on {expected} columns, but x has {found}");
    check::finite_table("x", x)?;
    Columns::of(x)
}

pub(super) fn owned_columns(x: Table) -> Result<Vec<Vec<f64>>> {
    check::has_columns("x", x)?;
    check::finite_table("x", x)?;
    Columns::of(x)?.into_owned()
}

pub(super) fn count_positive(weights: &[f64], rows: usize, least: usize) -> Result<usize> {
    check::same_length(("x", rows), ("weights", weights.len()))?;
    check::finite("weights", weights)?;
    if let Some(at) = weights.iter().position(|&weight| weight < 0.0) {
        return Err(invalid!("weights must not be negative, but the one at position {at} is {}", weights[at]));
    }
    ensure!(sum(weights).is_finite(), "the sum of the weights is too large for float64: rescale them");
    let count = weights.iter().filter(|&&weight| weight > 0.0).count();
    ensure!(count >= least, "weights needs at least {least} above zero, but has {count}");
    Ok(count)
}

fn kept<'a>(values: &'a [f64], weights: Option<&[f64]>) -> Cow<'a, [f64]> {
    match weights.filter(|weights| weights.contains(&0.0)) {
        Some(weights) => values.iter().zip(weights).filter(|(_, w)| **w > 0.0).map(|(&value, _)| value).collect(),
        None => values.into(),
    }
}

fn centre_and_total(y: &[f64], weights: Option<&[f64]>) -> (Units, f64) {
    let (low, high) = min_max(y);
    let factor = unit_factor(high.max(-low));
    let moments_about = |centre: f64| {
        let terms = |y: f64, w: f64| {
            let deviation = y * factor - centre;
            [w, w * deviation, w * deviation * deviation]
        };
        match weights {
            Some(weights) => sums([y, weights], |[y, w]| terms(y, w)),
            None => sums([y], |[y]| terms(y, 1.0)),
        }
    };
    let [mass, shift, _] = moments_about(low * factor);
    let centre = low * factor + shift / mass;
    let [_, shift, squares] = moments_about(centre);
    (Units { factor, centre }, (squares - shift * (shift / mass)).max(0.0))
}
