//! The sums of the lower and upper parts about one target: the kernel of every one-variable partial moment.

use serde::{Deserialize, Serialize};

use super::degree::{Degree, Side, with_power};
use super::scan::{Accumulator, BLOCK};
use crate::numeric::elementary::exp;
use crate::numeric::simd::{greater, lesser, stream, update};
use crate::numeric::sum::{Compensated, min_max, sums, totals};
use crate::runtime::check;

/// What is asked of the parts about a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statistic {
    /// The mean part on one side: a partial moment.
    Moment(Side),
    /// One side's share of all parts. If every value is on the target, the lower side has it all.
    Ratio(Side),
}

/// One side's share of two sums.
#[inline(always)]
pub(super) fn share(side: Side, lower: f64, upper: f64) -> f64 {
    let lower = if lower + upper == 0.0 { 1.0 } else { lower };
    (if side == Side::Lower { lower } else { upper }) / (lower + upper)
}

/// The number sum·unit^degree. The unit is 1 unless that would leave the range of a float.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Scaled {
    sum: Compensated,
    unit: f64,
}

impl Scaled {
    fn new(value: f64, unit: f64) -> Self {
        let mut sum = Compensated::default();
        sum += value;
        Self { sum, unit }
    }

    fn in_units_of(self, unit: f64, degree: Degree) -> f64 {
        let sum = self.sum.value();
        if unit == self.unit || sum == 0.0 { sum } else { sum * (self.unit / unit).powf(degree.value()) }
    }

    fn common_unit(self, other: Self) -> f64 {
        let unit = |part: Self| if part.sum.value() == 0.0 { 0.0 } else { part.unit };
        unit(self).max(unit(other))
    }

    fn add(&mut self, other: Self, degree: Degree) {
        if self.unit == other.unit {
            self.sum += other.sum;
        } else if other.sum.value() != 0.0 {
            let unit = self.common_unit(other);
            *self = Self::new(self.in_units_of(unit, degree) + other.in_units_of(unit, degree), unit);
        }
    }
}

/// The running sums of the parts on both sides of a target.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Sides {
    degree: Degree,
    target: f64,
    lower: Scaled,
    upper: Scaled,
}

impl Sides {
    pub(super) fn new(degree: Degree, target: f64) -> Self {
        Self { degree, target, lower: Scaled::new(0.0, 1.0), upper: Scaled::new(0.0, 1.0) }
    }

    /// The sums over a sample, on this thread; `None` if a value is not finite.
    pub(super) fn of(degree: Degree, target: f64, values: &[f64]) -> Option<Self> {
        let mut sides = Self::new(degree, target);
        values.chunks(BLOCK).all(|block| sides.add(block)).then_some(sides)
    }

    /// The statistic, given the number of values.
    pub(super) fn statistic(&self, statistic: Statistic, count: usize) -> f64 {
        match statistic {
            Statistic::Moment(side) => {
                let Scaled { sum, unit } = if side == Side::Lower { self.lower } else { self.upper };
                let root = if unit == 1.0 { 1.0 } else { unit.powf(self.degree.value() / 2.0) };
                sum.value() / count as f64 * root * root
            }
            Statistic::Ratio(side) => {
                let unit = self.lower.common_unit(self.upper);
                share(side, self.lower.in_units_of(unit, self.degree), self.upper.in_units_of(unit, self.degree))
            }
        }
    }

    /// Measures each side in units of its own longest distance.
    #[cold]
    fn add_rescaled(&mut self, block: &[f64]) {
        let (low, high) = min_max(block);
        for (total, reach) in [(&mut self.lower, low.min(self.target)), (&mut self.upper, high.max(self.target))] {
            let reach = reach - self.target;
            if reach != 0.0 {
                let distances: Vec<f64> = block.iter().map(|value| ((value - self.target) / reach).max(0.0)).collect();
                total.add(Scaled::new(plain_sums(self.degree, 0.0, &distances)[1], reach.abs()), self.degree);
            }
        }
    }
}

/// A value that is not finite makes one of the two sums so, which spares a separate check.
fn plain_sums(degree: Degree, target: f64, block: &[f64]) -> [f64; 2] {
    let add = |side: usize, sum: f64, parts: &[f64; 2]| sum + parts[side];
    let split = |value: f64, part: f64| if value <= target { [part, 0.0] } else { [0.0, part] };
    let parts = |value: f64| [lesser(0.0, value - target), greater(0.0, value - target)];
    match degree.value() {
        0.0 => stream(block, |value| split(value, value * 0.0 + 1.0), add),
        1.0 => stream(block, parts, add).map(f64::abs),
        2.0 => stream(block, parts, |side, sum, parts| parts[side].mul_add(parts[side], sum)),
        _ if degree.needs_logarithms() => {
            let mut powers = [0.0; 256];
            totals(block.chunks(powers.len()).map(|values| {
                let powers = &mut powers[..values.len()];
                degree.logarithms(target, values, powers);
                update(
                    powers,
                    [],
                    #[inline(always)]
                    |log, []| exp(log),
                );
                sums([values, powers], |[value, power]| split(value, power))
            }))
        }
        _ => with_power!(degree, |power| stream(
            block,
            #[inline(always)]
            |value| split(value, power((value - target).abs())),
            add
        )),
    }
}

impl Accumulator for Sides {
    fn add(&mut self, block: &[f64]) -> bool {
        let [lower, upper] = plain_sums(self.degree, self.target, block);
        if (1e-250..1e290).contains(&(lower + upper)) {
            self.lower.add(Scaled::new(lower, 1.0), self.degree);
            self.upper.add(Scaled::new(upper, 1.0), self.degree);
        } else if check::all_finite(block) {
            self.add_rescaled(block);
        } else {
            return false;
        }
        true
    }

    fn merge(&mut self, other: &Self) {
        self.lower.add(other.lower, self.degree);
        self.upper.add(other.upper, self.degree);
    }
}
