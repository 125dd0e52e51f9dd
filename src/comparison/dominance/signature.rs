//! A few numbers for each sample, which rule out nearly all pairs without a look at their values.
//!
//! No feature of a sample lies below that of one it dominates, and a shift by δ moves none by more than δ.

use super::Form;
use super::order::{MAGNITUDE_TOLERANCE, RANGE_TOLERANCE, Sample};
use crate::comparison::samples::{SortedSamples, magnitude};
use crate::moments::Expectiles;
use crate::numeric::scale::unit_factor;
use crate::numeric::sort::select;
use crate::numeric::sum::sums;

/// As 32-bit floats they fill one cache line.
const FEATURES: usize = 16;
/// The features besides the mean and the minimum are taken at shares of this whole.
const WHOLE: usize = 1024;
const BOTH_TAILS: [usize; FEATURES - 2] = [4, 12, 32, 80, 176, 320, 512, 704, 848, 944, 992, 1012, 1020, 1024];
/// Of two samples with one mean, the expectiles cross there, so the shares next to the middle matter.
const ABOUT_THE_MEAN: [usize; FEATURES - 2] = [2, 8, 32, 112, 256, 416, 511, 513, 608, 768, 912, 992, 1016, 1024];
const LOWER_TAIL: [usize; FEATURES - 2] = [4, 10, 20, 40, 80, 128, 200, 300, 420, 550, 680, 800, 900, 980];

/// Features rounded to 32 bits, which keeps their order.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Features([f32; FEATURES]);

impl Features {
    #[inline(always)]
    pub(super) fn reach(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(true, |all, (ours, theirs)| all & (ours >= theirs))
    }
}

/// A sample can dominate another only if its `ceiling` reaches the other's `floor`, and its `most` their `least`.
pub(super) struct Signature {
    pub(super) ceiling: Features,
    pub(super) floor: Features,
    /// Bounds on the sum of the features.
    pub(super) most: f64,
    pub(super) least: f64,
}

/// The units that all signatures of a table share.
pub(super) struct Signer {
    form: Form,
    factor: f64,
    pivot: f64,
    /// Where degree 3 takes its moments.
    targets: [f64; FEATURES - 2],
}

fn quantile(sorted: &[f64], share: usize) -> f64 {
    sorted[(share * sorted.len() / WHOLE).min(sorted.len() - 1)]
}

impl Signer {
    pub(super) fn new(samples: &SortedSamples, form: Form) -> Self {
        const CONSULTED: usize = 32;
        let factor = unit_factor(samples.magnitude());
        let typical = |share| {
            let some = (0..samples.len()).step_by(samples.len().div_ceil(CONSULTED));
            let mut quantiles: Vec<f64> = some.map(|sample| quantile(samples.get(sample), share)).collect();
            let middle = quantiles.len() / 2;
            select(&mut quantiles, middle) * factor
        };
        let pivot = typical(WHOLE / 2);
        Self { form, factor, pivot, targets: BOTH_TAILS.map(|share| typical(share) - pivot) }
    }

    #[inline(always)]
    fn place(&self, value: f64) -> f64 {
        value * self.factor - self.pivot
    }

    pub(super) fn sign(&self, sample: &Sample, expectiles: &mut Expectiles) -> Signature {
        let sorted = sample.values;
        let (low, high) = (self.place(sorted[0]), self.place(sorted[sorted.len() - 1]));
        let mut features = [low; FEATURES];
        features[1] = sample.outline.mean(self.factor, self.pivot);
        features[2..].copy_from_slice(&match self.form {
            Form::First => BOTH_TAILS.map(|share| self.place(quantile(sorted, share))),
            Form::Continuous => {
                expectiles.refill(sorted);
                ABOUT_THE_MEAN.map(|share| self.place(expectiles.expectile(share as f64 / WHOLE as f64)))
            }
            Form::Second => self.tail_means(sorted),
            Form::Third => self.targets.map(|target| -self.semideviation(sorted, target)),
        });
        // Two samples' slacks together cover their δ, and the rounding of their features.
        let extent = features.iter().fold(high.abs(), |extent, feature| extent.max(feature.abs()));
        let slack = 2.0 * MAGNITUDE_TOLERANCE * magnitude(sorted) * self.factor
            + (2.0 * RANGE_TOLERANCE + sorted.len() as f64 * f64::EPSILON) * extent;
        let (ceiling, floor) = (features.map(|feature| feature + slack), features.map(|feature| feature - slack));
        Signature {
            ceiling: Features(ceiling.map(|feature| feature as f32)),
            floor: Features(floor.map(|feature| feature as f32)),
            most: ceiling.iter().sum(),
            least: floor.iter().sum(),
        }
    }

    /// The mean of the lowest values, for each share of them.
    fn tail_means(&self, sorted: &[f64]) -> [f64; FEATURES - 2] {
        let (mut summed, mut total) = (0, 0.0);
        LOWER_TAIL.map(|share| {
            let count = (share * sorted.len()) as f64 / WHOLE as f64;
            total += sums([&sorted[summed..count as usize]], |[value]| [self.place(value)])[0];
            summed = count as usize;
            (total + (count - summed as f64) * self.place(sorted[summed])) / count
        })
    }

    /// √L₂ at a target.
    fn semideviation(&self, sorted: &[f64], target: f64) -> f64 {
        let below = &sorted[..sorted.partition_point(|&value| self.place(value) < target)];
        let Some(&lowest) = below.first() else { return 0.0 };
        // A sample far smaller than the table's largest must not lose its squares to underflow.
        let factor = unit_factor(target - self.place(lowest));
        let [squares] = sums([below], |[value]| [((target - self.place(value)) * factor).powi(2)]);
        (squares / sorted.len() as f64).sqrt() / factor
    }
}
