//! Expectiles: the targets at which the lower parts of degree 1 hold a given share.

use super::degree::Side;
use super::scan::SPAN;
use super::sides::share;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::greater;
use crate::numeric::sum::{sums, totals};
use crate::runtime::parallel;

/// The sums of the parts of degree 1 about each value of a sorted sample. Between values they are linear,
/// so an expectile or a ratio costs one binary search.
#[derive(Debug, Clone, Default)]
pub(crate) struct Expectiles {
    points: Vec<Point>,
    /// The power of two that the values were multiplied by.
    factor: f64,
}

#[derive(Debug, Clone, Copy)]
struct Point {
    value: f64,
    lower: f64,
    upper: f64,
}

impl Expectiles {
    /// Takes a sorted sample of at least one value, reusing the memory that is already held. O(n).
    pub(crate) fn refill(&mut self, sorted: &[f64]) {
        let (low, high) = (sorted[0], sorted[sorted.len() - 1]);
        let factor = unit_factor(high.max(-low));
        self.factor = factor;
        let (mut previous, mut lower) = (low * factor, 0.0);
        self.points.clear();
        self.points.extend(sorted.iter().enumerate().map(|(passed, value)| {
            let value = value * factor;
            lower += passed as f64 * (value - previous);
            previous = value;
            Point { value, lower, upper: 0.0 }
        }));
        let mut upper = 0.0;
        for (passed, point) in self.points.iter_mut().rev().enumerate() {
            upper += passed as f64 * (previous - point.value);
            (point.upper, previous) = (upper, point.value);
        }
    }

    /// The target whose [`ratio`](Self::ratio) is `probability`.
    pub(crate) fn expectile(&self, probability: f64) -> f64 {
        let shortfall = |point: &Point| probability * point.upper - (1.0 - probability) * point.lower;
        let (n, below) = (self.points.len(), self.points.partition_point(|point| shortfall(point) > 0.0));
        if below == 0 || probability == 1.0 {
            return self.points[below.min(n - 1)].value / self.factor;
        }
        let (from, to) = (self.points[below - 1], self.points[below.min(n - 1)]);
        let slope = (1.0 - probability) * below as f64 + probability * (n - below) as f64;
        (from.value + shortfall(&from) / slope).min(to.value) / self.factor
    }

    /// The lower parts' share of all parts about a target.
    pub(crate) fn ratio(&self, target: f64) -> f64 {
        let target = target * self.factor;
        let (n, below) = (self.points.len(), self.points.partition_point(|point| point.value <= target));
        if below == 0 || below == n {
            return below as f64 / n as f64;
        }
        let (from, to) = (self.points[below - 1], self.points[below]);
        let lower = from.lower + below as f64 * (target - from.value);
        share(Side::Lower, lower, to.upper + (n - below) as f64 * (to.value - target))
    }
}

/// The expectile of unsorted values for a probability in (0, 1), by Newton's method from `start`.
///
/// The equation is linear between values, so this ends on the root, after two or three passes from a near start.
/// It gives `None` if the sums overflow or the root proves slow to reach.
pub(super) fn expectile_from(start: f64, probability: f64, x: &[f64]) -> Option<f64> {
    let (n, mut target, mut below_before) = (x.len() as f64, start, f64::NAN);
    for _ in 0..50 {
        let pass = |x: &[f64]| {
            sums(
                [x],
                #[inline(always)]
                |[value]| {
                    [
                        greater(target - value, 0.0),
                        greater(value - target, 0.0),
                        if value <= target { 1.0 } else { 0.0 },
                    ]
                },
            )
        };
        let [lower, upper, below] = match x.len() {
            ..=SPAN => pass(x),
            n => totals(parallel::map_blocks(n, SPAN, SPAN / 4, |rows| Ok(pass(&x[rows]))).ok()?),
        };
        let slope = (1.0 - probability) * below + probability * (n - below);
        let step = (probability * upper - (1.0 - probability) * lower) / slope;
        if !step.is_finite() {
            return None;
        }
        target += step;
        // A step below the noise of the two sums, or of the target, only confirms the root.
        let noise = 8.0 * (probability * upper + (1.0 - probability) * lower) / slope + target.abs();
        // So does one after a step that passed no value, and therefore solved the right line.
        if step.abs() <= f64::EPSILON * noise || below == below_before {
            return Some(target);
        }
        below_before = below;
    }
    None
}
