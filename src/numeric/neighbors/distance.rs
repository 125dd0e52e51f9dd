//! The distances: each is a sum over the columns of a term that grows with the gap in that column.

use serde::{Deserialize, Serialize};

use super::lanes::Lanes;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::{greater, lesser};

/// A point is taken to lie at most this many ranges from the origin, so that the square of a distance stays finite.
const FARTHEST: f64 = 1e60;

/// The distance between two rows, with z the gap in a column as a share of that column's range.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Metric {
    /// Σ(|z| + z²).
    #[default]
    Nns,
    /// Σ|z|.
    Manhattan,
    /// √Σz².
    Euclidean,
    /// The share of the columns that differ.
    Hamming,
}

/// One column's part in a distance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    /// The power of two by which coordinates are multiplied on their way in.
    unit: f64,
    pub(super) range: f64,
    weight: f64,
    /// But for rounding, the term of a gap g is `linear`·g + `quadratic`·g².
    pub(super) linear: f64,
    pub(super) quadratic: f64,
}

/// A metric, with the scale and the weight of each column.
#[derive(Debug, Clone)]
pub(crate) struct Distance {
    pub(super) metric: Metric,
    pub(super) axes: Vec<Axis>,
    /// What a sum of terms, or its root, is divided by.
    pub(super) divisor: f64,
}

impl Distance {
    /// The plain Euclidean distance, between points and queries with no coordinate beyond ±`magnitude`.
    pub(crate) fn euclidean(columns: usize, magnitude: f64) -> Self {
        let unit = unit_factor(magnitude);
        let axis = Axis { unit, range: 1.0, weight: 1.0, linear: 0.0, quadratic: 1.0 };
        Self { metric: Metric::Euclidean, axes: vec![axis; columns], divisor: unit }
    }

    /// The distance with each column's gap divided by its range, and its term multiplied by its weight (0 to 2).
    /// Only the Hamming distance sees a column of range 0.
    pub(crate) fn scaled(metric: Metric, ranges: &[f64], weights: &[f64]) -> Self {
        let axis = |(&range, &weight): (&f64, &f64)| {
            let unit = unit_factor(range);
            let (range, seen) = if range > 0.0 { (range * unit, weight) } else { (1.0, 0.0) };
            let (linear, quadratic) = (seen / range, seen / (range * range));
            match metric {
                Metric::Nns => Axis { unit, range, weight: seen, linear, quadratic },
                Metric::Manhattan => Axis { unit, range, weight: seen, linear, quadratic: 0.0 },
                Metric::Euclidean => Axis { unit, range, weight: seen, linear: 0.0, quadratic },
                Metric::Hamming => Axis { unit: 1.0, range: 1.0, weight, linear: weight, quadratic: 0.0 },
            }
        };
        let divisor = if metric == Metric::Hamming { ranges.len() as f64 } else { 1.0 };
        Self { metric, axes: ranges.iter().zip(weights).map(axis).collect(), divisor }
    }

    /// A value of this column as the search holds it.
    #[inline(always)]
    pub(super) fn coordinate(&self, column: usize, value: f64) -> f64 {
        let limit = if self.metric == Metric::Hamming { f64::MAX } else { FARTHEST };
        greater(lesser(value * self.axes[column].unit, limit), -limit)
    }

    /// Adds one column's terms to some sums, quickly and to within a few roundings.
    #[inline(always)]
    pub(super) fn add_rough<L: Lanes>(&self, lanes: L, axis: &Axis, gaps: L::Floats, sums: L::Floats) -> L::Floats {
        let linear = lanes.splat(axis.linear);
        if self.metric == Metric::Hamming {
            return lanes.multiply_add(lanes.is_positive(gaps), linear, sums);
        }
        lanes.multiply_add(gaps, lanes.multiply_add(gaps, lanes.splat(axis.quadratic), linear), sums)
    }

    /// The distances from a query to some points. Measured data are full of distances that tie but for rounding, so
    /// the arithmetic is fixed: subtract, divide, form the term, and add from the first column on, with nothing fused.
    #[inline(always)]
    pub(super) fn exact<const N: usize>(&self, query: &[f64], points: [&[f64]; N]) -> [f64; N] {
        match self.metric {
            Metric::Nns => self.sums(query, points, |z| z.abs() + z * z, |sum| sum),
            Metric::Manhattan => self.sums(query, points, f64::abs, |sum| sum),
            Metric::Euclidean => self.sums(query, points, |z| z * z, |sum| sum.sqrt() / self.divisor),
            Metric::Hamming => self.sums(query, points, |z| f64::from(z != 0.0), |sum| sum / self.divisor),
        }
    }

    #[inline(always)]
    fn sums<const N: usize>(
        &self,
        query: &[f64],
        points: [&[f64]; N],
        term: impl Fn(f64) -> f64,
        finish: impl Fn(f64) -> f64,
    ) -> [f64; N] {
        let mut sums = [0.0; N];
        for (column, (axis, from)) in self.axes.iter().zip(query).enumerate() {
            for (sum, point) in sums.iter_mut().zip(points) {
                *sum += axis.weight * term((from - point[column]) / axis.range);
            }
        }
        for sum in &mut sums {
            *sum = finish(*sum);
        }
        sums
    }
}
