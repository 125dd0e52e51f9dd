//! Partial moments of a whole degree at many targets, from one sweep over the sorted values.
//!
//! The sweep keeps S_k, the sum of the k-th powers of the distances to the values it has passed, for k up to
//! the degree. Moving on by δ turns S_k into Σ C(k, j)·δ^(k−j)·S_j. All terms are positive, so nothing cancels.

use super::degree::{Degree, Side};
use super::sides::{Statistic, share};
use crate::numeric::scale::unit_factor;
use crate::numeric::sort::{argsort, sorted};
use crate::runtime::{Result, memory, parallel, pass, scatter};

/// Above this degree, powers of the distances within a sample could leave the range of a float.
const MAX_DEGREE: usize = 16;

pub(super) fn handles(degree: Degree) -> bool {
    degree.value() <= MAX_DEGREE as f64 && degree.value().fract() == 0.0
}

#[inline(always)]
fn move_on(sums: &mut [f64], step: f64) {
    for lowest in 1..sums.len() {
        for k in (lowest..sums.len()).rev() {
            sums[k] += step * sums[k - 1];
        }
    }
}

#[inline(always)]
fn pass(sums: &mut [f64], distance: f64) {
    let mut power = 1.0;
    for sum in sums {
        *sum += power;
        power *= distance;
    }
}

/// Sweeps ascending values from one `side`, and shows `visit` the sums at each of the ascending targets.
#[inline(always)]
fn sweep(side: Side, sums: &mut [f64], x: &[f64], targets: &[f64], mut visit: impl FnMut(usize, &[f64])) {
    let (mut passed, mut previous) = (0, 0.0);
    for step in 0..targets.len() {
        let at = if side == Side::Lower { step } else { targets.len() - 1 - step };
        let target = targets[at];
        move_on(sums, if passed == 0 { 0.0 } else { f64::abs(target - previous) });
        while passed < x.len() {
            let value = x[if side == Side::Lower { passed } else { x.len() - 1 - passed }];
            if (value <= target) != (side == Side::Lower) {
                break;
            }
            pass(sums, (target - value).abs());
            passed += 1;
        }
        visit(at, sums);
        previous = target;
    }
}

/// The sum of the parts on one side of each target. Values and targets ascend.
fn part_sums(side: Side, degree: usize, x: &[f64], targets: &[f64]) -> Result<Vec<f64>> {
    let mut results = memory::zeros(targets.len())?;
    let keep = |at: usize, sums: &[f64]| results[at] = sums[sums.len() - 1];
    // Sums of a fixed length stay in registers.
    match degree {
        0 => sweep(side, &mut [0.0; 1], x, targets, keep),
        1 => sweep(side, &mut [0.0; 2], x, targets, keep),
        2 => sweep(side, &mut [0.0; 3], x, targets, keep),
        3 => sweep(side, &mut [0.0; 4], x, targets, keep),
        _ => sweep(side, &mut [0.0; MAX_DEGREE + 1][..=degree], x, targets, keep),
    }
    Ok(results)
}

/// A statistic of a finite sample at each target.
pub(super) fn at_targets(statistic: Statistic, degree: Degree, targets: &[f64], x: &[f64]) -> Result<Vec<f64>> {
    let (n, degree) = (x.len(), degree.value() as usize);
    let (mut x, mut targets) = parallel::join(4 * n.min(targets.len()), || sorted(x), || argsort(targets))?;
    match statistic {
        Statistic::Ratio(side) if degree > 0 && x[0] < x[n - 1] => {
            // Beyond the data a ratio is as at their ends, and the scale does not matter to it.
            let (low, high) = (x[0], x[n - 1]);
            let factor = unit_factor(high.max(-low));
            pass::update(&mut x, move |value| value * factor);
            pass::update(&mut targets.values, move |target| target.clamp(low, high) * factor);
            let sums = |side| part_sums(side, degree, &x, &targets.values);
            let (lower, upper) = parallel::join(2 * n, || sums(Side::Lower), || sums(Side::Upper))?;
            scatter::to_rows(&targets.order, |at| share(side, lower[at], upper[at]))
        }
        Statistic::Moment(side) | Statistic::Ratio(side) => {
            // The ratio of degree 0, or of a constant sample, is the share of the values on that side.
            let degree = if statistic == Statistic::Ratio(side) { 0 } else { degree };
            let sums = part_sums(side, degree, &x, &targets.values)?;
            scatter::to_rows(&targets.order, |at| sums[at] / n as f64)
        }
    }
}

/// The sums of a sweep from each side, kept at every few values, so that any target is a short way from one.
pub(super) struct Waypoints<'a> {
    sorted: &'a [f64],
    width: usize,
    places: Vec<f64>,
    lower: Vec<f64>,
    upper: Vec<f64>,
}

impl<'a> Waypoints<'a> {
    const SPACING: usize = 16;

    pub(super) fn new(degree: Degree, sorted: &'a [f64]) -> Result<Self> {
        let width = degree.value() as usize + 1;
        let places: Vec<f64> = sorted.iter().step_by(Self::SPACING).chain(sorted.last()).copied().collect();
        let record = |side| {
            let mut kept = memory::zeros(places.len() * width)?;
            let keep = |at: usize, sums: &[f64]| kept[at * width..][..width].copy_from_slice(sums);
            sweep(side, &mut [0.0; MAX_DEGREE + 1][..width], sorted, &places, keep);
            Ok(kept)
        };
        let (lower, upper) = parallel::join(3 * sorted.len(), || record(Side::Lower), || record(Side::Upper))?;
        Ok(Self { sorted, width, places, lower, upper })
    }

    /// The sums of the lower and the upper parts about a target within the range of the values.
    pub(super) fn sums(&self, target: f64) -> [f64; 2] {
        let above = self.places.partition_point(|&place| place <= target).clamp(1, self.places.len() - 1);
        let (from, to) = (self.places[above - 1], self.places[above]);
        let moved = |kept: &[f64], at: usize, step: f64| {
            let mut sums = [0.0; MAX_DEGREE + 1];
            sums[..self.width].copy_from_slice(&kept[at * self.width..][..self.width]);
            move_on(&mut sums[..self.width], step);
            sums[self.width - 1]
        };
        let part = |distance: f64| distance.powi(self.width as i32 - 1);
        let (mut lower, mut upper) =
            (moved(&self.lower, above - 1, target - from), moved(&self.upper, above, to - target));
        let between = &self.sorted[self.sorted.partition_point(|&value| value <= from)..];
        let inside = between.partition_point(|&value| value < to);
        for &value in &between[..inside] {
            *(if value <= target { &mut lower } else { &mut upper }) += part((value - target).abs());
        }
        let on_waypoint = between[inside..].partition_point(|&value| value <= to);
        [lower, upper + on_waypoint as f64 * part(to - target)]
    }
}
