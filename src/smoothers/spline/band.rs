//! Banded least squares by Givens rotations, in Gentleman's form without square roots.
//!
//! The normal equations are never formed, so rows whose weights differ by many powers of ten stay accurate.

#![expect(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]

use super::lanes::Number;

/// An equation `values`·c = `y` on `W` neighbouring coefficients, with its weight.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Row<T, const W: usize> {
    pub(crate) weight: T,
    pub(crate) values: [T; W],
    pub(crate) y: T,
}

impl<const W: usize> Row<f64, W> {
    pub(crate) const EMPTY: Self = Self { weight: 0.0, values: [0.0; W], y: 0.0 };

    /// The same equation in every trial.
    #[inline(always)]
    pub(crate) fn spread<T: Number>(&self) -> Row<T, W> {
        let mut values = [T::from(0.0); W];
        for k in 0..W {
            values[k] = self.values[k].into();
        }
        Row { weight: self.weight.into(), values, y: self.y.into() }
    }
}

/// The rows of a triangular band that later equations can still change. Its diagonal is 1.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Window<T, const W: usize> {
    pub(crate) rows: [Row<T, W>; W],
}

impl<T: Number, const W: usize> Window<T, W> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        let mut rows = [Row::EMPTY.spread(); W];
        for k in 0..W {
            rows[k].values[k] = 1.0.into();
        }
        Self { rows }
    }

    /// Rotates an equation in, and returns what it adds to the residual sum of squares.
    #[inline(always)]
    pub(crate) fn absorb(&mut self, row: Row<T, W>) -> T {
        self.absorb_leading(row, W)
    }

    #[inline(always)]
    fn absorb_leading(&mut self, mut row: Row<T, W>, columns: usize) -> T {
        for j in 0..columns {
            let (held, pivot) = (&mut self.rows[j], row.values[j]);
            let weighted = row.weight * pivot;
            let weight = held.weight + weighted * pivot;
            let inverse = weight.reciprocal();
            let keep = (held.weight * inverse).zip_with(
                inverse,
                #[inline(always)]
                |keep, inverse| if inverse == 0.0 { 1.0 } else { keep },
            );
            let take = weighted * inverse;
            for k in j + 1..columns {
                (row.values[k], held.values[k]) =
                    (row.values[k] - pivot * held.values[k], keep * held.values[k] + take * row.values[k]);
            }
            (row.y, held.y) = (row.y - pivot * held.y, keep * held.y + take * row.y);
            (row.weight, held.weight) = (row.weight * keep, weight);
        }
        row.weight * row.y * row.y
    }

    /// Moves on by one coefficient, and returns the row of the band that is now final.
    #[inline(always)]
    pub(crate) fn advance(&mut self) -> Row<T, W> {
        let earlier = std::mem::replace(self, Self::new()).rows;
        for j in 1..W {
            (self.rows[j - 1].weight, self.rows[j - 1].y) = (earlier[j].weight, earlier[j].y);
            for k in j + 1..W {
                self.rows[j - 1].values[k - 1] = earlier[j].values[k];
            }
        }
        earlier[0]
    }
}

/// The coefficients that solve a finished band, then zeros for a padded row to read.
pub(crate) fn solve<const W: usize>(band: &[Row<f64, W>]) -> Vec<f64> {
    let mut coefficients = vec![0.0; band.len() + W];
    let mut later = [0.0; W];
    for (coefficient, row) in coefficients.iter_mut().zip(band).rev() {
        later = substitute(row, later);
        *coefficient = later[0];
    }
    coefficients
}

/// The coefficients of a row of the band, from those of the next row.
#[inline(always)]
fn substitute<T: Number, const W: usize>(row: &Row<T, W>, later: [T; W]) -> [T; W] {
    let mut coefficients = [row.y; W];
    for k in (1..W).rev() {
        coefficients[k] = later[k - 1];
        coefficients[0] = coefficients[0] - row.values[k] * later[k - 1];
    }
    coefficients
}

/// `W` neighbouring coefficients and their covariance, moved from the last row of a band to the first.
///
/// The covariance is kept as a triangular factor: its plain recurrence loses all accuracy on long, stiff bands.
#[derive(Clone)]
pub(crate) struct Estimate<T, const W: usize> {
    coefficients: [T; W],
    /// The covariance is Σ weight·values·valuesᵀ over its rows, with the coefficients in reverse.
    factor: Window<T, W>,
}

impl<T: Number, const W: usize> Estimate<T, W> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { coefficients: [0.0.into(); W], factor: Window::new() }
    }

    /// Moves to the coefficients of the row before.
    #[inline(always)]
    pub(crate) fn step_back(&mut self, row: &Row<T, W>) {
        self.coefficients = substitute(row, self.coefficients);
        let mut dropped = self.factor.advance();
        for k in 1..W {
            dropped.values[k - 1] = dropped.values[k];
        }
        self.factor.absorb_leading(dropped, W - 1);
        for j in 0..W - 1 {
            let values = &mut self.factor.rows[j].values;
            let mut newest = T::from(0.0) - row.values[W - 1 - j];
            for k in j + 1..W - 1 {
                newest = newest - values[k] * row.values[W - 1 - k];
            }
            values[W - 1] = newest;
        }
        self.factor.rows[W - 1].weight = row.weight.reciprocal();
    }

    /// The mean of `values`·c, and its variance for noise of variance 1.
    #[inline(always)]
    pub(crate) fn at(&self, values: &[f64; W]) -> (T, T) {
        let (mut mean, mut variance) = (T::from(0.0), T::from(0.0));
        for j in 0..W {
            let row = &self.factor.rows[j];
            let mut loading = T::from(values[W - 1 - j]);
            for k in j + 1..W {
                loading = loading + row.values[k] * values[W - 1 - k].into();
            }
            mean = mean + self.coefficients[j] * values[j].into();
            variance = variance + row.weight * loading * loading;
        }
        (mean, variance)
    }
}

impl<const W: usize> Estimate<f64, W> {
    /// Vectors whose outer products add up to the covariance.
    pub(crate) fn roots(&self) -> [[f64; W]; W] {
        self.factor.rows.map(|row| std::array::from_fn(|k| row.weight.sqrt() * row.values[W - 1 - k]))
    }
}
