//! Counts and weighs the rows whose deviations do not all have one strict sign.

use super::deviation::indicator;
use crate::numeric::scale::{exponent, power_of_two};
use crate::numeric::simd::{greater, lesser, vectorized};
use crate::numeric::sum::sums;

/// The most rows that are weighed at once.
pub(super) const TILE_ROWS: usize = 256;
/// The exponent of no weight at all: below any other, with room to subtract.
const NO_WEIGHT: i32 = i32::MIN / 2;

/// A row's weight is the product of its absolute deviations. Sums of weights are in units of 2^`exponent`.
#[derive(Clone, Copy)]
pub(super) struct Mixed {
    pub(super) rows: f64,
    pub(super) weight: f64,
    /// That of all rows, mixed or not.
    pub(super) total_weight: f64,
    exponent: i32,
}

impl Mixed {
    pub(super) const NONE: Self = Self { rows: 0.0, weight: 0.0, total_weight: 0.0, exponent: NO_WEIGHT };

    /// For `columns` of deviations of size at most about 1, each `height` long.
    pub(super) fn of<'a>(height: usize, columns: impl ExactSizeIterator<Item = &'a [f64]>) -> Self {
        let (mut low, mut high) = ([f64::INFINITY; TILE_ROWS], [f64::NEG_INFINITY; TILE_ROWS]);
        let (mut weights, mut exponents) = ([1.0; TILE_ROWS], [0; TILE_ROWS]);
        let (low, high) = (&mut low[..height], &mut high[..height]);
        let (weights, exponents) = (&mut weights[..height], &mut exponents[..height]);
        let count = columns.len();
        let exponent = vectorized(
            #[inline(always)]
            || {
                for (column, done) in columns.zip(1..) {
                    let rows = low.iter_mut().zip(high.iter_mut()).zip(weights.iter_mut());
                    for (((low, high), weight), &deviation) in rows.zip(column) {
                        (*low, *high) = (lesser(deviation, *low), greater(deviation, *high));
                        *weight *= deviation.abs();
                    }
                    // A product of many deviations would underflow, so its exponent is moved out after every few.
                    if done % 16 == 0 || done == count {
                        for (weight, total) in weights.iter_mut().zip(exponents.iter_mut()) {
                            let moved = exponent(*weight);
                            *total = if *weight > 0.0 { *total + moved } else { NO_WEIGHT };
                            *weight *= power_of_two(-moved);
                        }
                    }
                }
                let largest = exponents.iter().fold(NO_WEIGHT, |largest, &own| largest.max(own));
                weights.iter_mut().zip(&*exponents).for_each(|(weight, own)| *weight *= power_of_two(own - largest));
                largest
            },
        );
        let [rows, weight, total_weight] = sums([low, high, weights], |[low, high, weight]| {
            let mixed = indicator((low <= 0.0) & (high >= 0.0));
            [mixed, mixed * weight, weight]
        });
        Self { rows, weight, total_weight, exponent }
    }

    pub(super) fn join(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let (own, others) = (power_of_two(self.exponent - exponent), power_of_two(other.exponent - exponent));
        Self {
            rows: self.rows + other.rows,
            weight: self.weight * own + other.weight * others,
            total_weight: self.total_weight * own + other.total_weight * others,
            exponent,
        }
    }
}
