//! The certainty score of groups that are already sorted.

use std::borrow::Borrow;

use ndarray::Array2;

use super::{Center, Compare};
use crate::comparison::samples::magnitude;
use crate::moments::Expectiles;
use crate::numeric::quantile;
use crate::numeric::simd::lesser;
use crate::numeric::sum::{plain_mean, totals};
use crate::runtime::{Result, parallel, progress};

const TARGETS: usize = 5;
/// The nominal share at each target: the centre, then four expectiles.
const NOMINAL: [f64; TARGETS] = [0.5, 0.25, 0.75, 0.125, 0.875];

/// A sorted group, measured from its own middle value so that no other group's size costs it digits.
#[derive(Default)]
pub(super) struct Group {
    pub(super) origin: f64,
    pub(super) values: Vec<f64>,
    magnitude: f64,
    landmarks: [f64; TARGETS],
    expectiles: Expectiles,
}

impl Group {
    /// Takes sorted values times a power of two that all groups share, reusing the memory that is already held.
    pub(super) fn refill(&mut self, sorted: &[f64], factor: f64, scorer: Scorer) {
        let origin = sorted[sorted.len() / 2] * factor;
        (self.origin, self.magnitude) = (origin, magnitude(sorted) * factor);
        self.values.clear();
        self.values.extend(sorted.iter().map(|value| value * factor - origin));
        self.expectiles.refill(&self.values);
        self.landmarks[0] = match scorer.center {
            Center::Mean => plain_mean(&self.values),
            Center::Median => quantile::of_sorted(&self.values, 0.5),
        };
        for (landmark, share) in self.landmarks.iter_mut().zip(NOMINAL).take(scorer.weights().len()).skip(1) {
            *landmark = self.expectiles.expectile(share);
        }
    }

    /// The centre, measured from the origin.
    pub(super) fn center(&self) -> f64 {
        self.landmarks[0]
    }

    fn size(&self) -> f64 {
        self.values.len() as f64
    }
}

/// The points at which groups are compared, measured from an origin.
struct Targets {
    origin: f64,
    points: [f64; TARGETS],
    /// Values this near a target count as lying on it.
    tolerance: f64,
}

impl Targets {
    fn of(groups: &[impl Borrow<Group>]) -> Self {
        let (origin, count) = (groups[0].borrow().origin, groups.len() as f64);
        let landmarks = |group: &Group| group.landmarks.map(|landmark| group.origin - origin + landmark);
        let mut points = totals(groups.iter().map(|group| landmarks(group.borrow()))).map(|total| total / count);
        if let [first, second] = groups {
            let (first, second): (&Group, &Group) = (first.borrow(), second.borrow());
            let weight = second.size() / (first.size() + second.size());
            points[0] = quantile::interpolate(landmarks(first)[0], landmarks(second)[0], weight);
        }
        let magnitude = groups.iter().map(|group| group.borrow().magnitude).fold(0.0, f64::max);
        Self { origin, points, tolerance: 1e-15 * magnitude }
    }
}

/// The options that define the score.
#[derive(Clone, Copy)]
pub(super) struct Scorer {
    pub(super) compare: Compare,
    pub(super) center: Center,
}

impl Scorer {
    fn weights(self) -> &'static [f64] {
        match self.compare {
            Compare::Distributions => &[0.4, 0.2, 0.2, 0.1, 0.1],
            Compare::Centers => &[1.0],
        }
    }

    fn share(self, group: &Group, targets: &Targets, target: usize) -> f64 {
        let (values, tolerance) = (&group.values, targets.tolerance);
        let point = targets.points[target] - (group.origin - targets.origin);
        if target == 0 && self.center == Center::Median {
            let below = values.partition_point(|&value| value < point - tolerance);
            let not_above = values.partition_point(|&value| value <= point + tolerance);
            0.5_f64.clamp(below as f64 / group.size(), not_above as f64 / group.size())
        } else if magnitude(values) == 0.0 && point.abs() <= tolerance {
            NOMINAL[target]
        } else {
            group.expectiles.ratio(point)
        }
    }

    /// The terms w·(1 − d)² of a group. Of two groups, the one that deviates more has the smaller term.
    fn terms(self, group: &Group, targets: &Targets) -> Terms {
        let mut terms = [0.0; TARGETS];
        for (target, (weight, nominal)) in self.weights().iter().zip(NOMINAL).enumerate() {
            let deviation = (self.share(group, targets, target) - nominal).abs() / nominal.min(1.0 - nominal);
            terms[target] = weight * (1.0 - deviation.min(1.0)).powi(2);
        }
        Terms { terms, size: group.size() }
    }

    /// The mean certainty of all pairs, at the targets of all the groups together.
    pub(super) fn certainty(self, groups: &[Group]) -> Result<f64> {
        const CHECK_EVERY: usize = 256;
        let targets = Targets::of(groups);
        let terms: Vec<Terms> = groups.iter().map(|group| self.terms(group, &targets)).collect();
        let mut total = 0.0;
        for (count, group) in terms.iter().enumerate().skip(1) {
            total += terms[..count].iter().map(|other| group.certainty(other)).sum::<f64>();
            if count % CHECK_EVERY == 0 {
                progress::checkpoint()?;
            }
        }
        Ok(total / (groups.len() * (groups.len() - 1) / 2) as f64)
    }

    /// The grand centre, and each group's share there.
    pub(super) fn shares_at_grand(self, groups: &[Group]) -> (f64, Vec<f64>) {
        let targets = Targets::of(groups);
        (targets.origin + targets.points[0], groups.iter().map(|group| self.share(group, &targets, 0)).collect())
    }

    /// Writes the certainty of each two groups at their own targets.
    pub(super) fn fill_pairwise(self, groups: &[Group], matrix: &mut Array2<f64>) -> Result<()> {
        parallel::for_each(matrix.outer_iter_mut().enumerate(), 100 * groups.len(), |(i, mut row)| {
            row[i] = 1.0;
            for j in i + 1..groups.len() {
                let targets = Targets::of(&[&groups[i], &groups[j]]);
                row[j] = self.terms(&groups[i], &targets).certainty(&self.terms(&groups[j], &targets));
            }
            Ok(())
        })?;
        for i in 1..groups.len() {
            (0..i).for_each(|j| matrix[[i, j]] = matrix[[j, i]]);
            progress::checkpoint()?;
        }
        Ok(())
    }
}

struct Terms {
    terms: [f64; TARGETS],
    size: f64,
}

impl Terms {
    fn certainty(&self, other: &Self) -> f64 {
        let agreement: f64 = self.terms.iter().zip(other.terms).map(|(&ours, theirs)| lesser(ours, theirs)).sum();
        (1.0 - 2.0 / (self.size + other.size)).powi(2) * agreement
    }
}
