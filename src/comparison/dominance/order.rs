//! Whether one sorted sample dominates another, judged at every real target.
//!
//! Curves often touch, and decimals are not exact in binary. So x dominates y when x + δ is at least as good as y
//! and y + δ is not at least as good as x, with δ = 10⁻¹⁵·max|value| + 10⁻¹³·range of the pooled pair.

use super::Form;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::{lesser, vectorized};
use crate::numeric::sum::{Compensated, min_max, sums};
use crate::runtime::{Result, memory, progress};

/// The parts of δ: of the largest |value|, and of the range.
pub(super) const MAGNITUDE_TOLERANCE: f64 = 1e-15;
pub(super) const RANGE_TOLERANCE: f64 = 1e-13;

/// The ends and the mean of a sample, which settle most comparisons.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outline {
    low: f64,
    high: f64,
    /// The mean less `low`, times `factor`, which keeps it from overflow and underflow.
    excess: f64,
    factor: f64,
}

impl Outline {
    pub(super) fn of(values: &[f64]) -> Self {
        Self::between(values, min_max(values))
    }

    fn between(values: &[f64], (low, high): (f64, f64)) -> Self {
        let factor = unit_factor(high.max(-low));
        let [excess] = sums([values], |[value]| [value * factor - low * factor]);
        Self { low, high, excess: excess / values.len() as f64, factor }
    }

    /// The mean, times `factor`, less `pivot`.
    pub(super) fn mean(&self, factor: f64, pivot: f64) -> f64 {
        self.low * factor - pivot + self.excess * (factor / self.factor)
    }

    /// Whether a sample of this outline could dominate one of the other, in whatever order its mean was summed.
    pub(super) fn may_dominate(&self, other: &Self, form: Form) -> bool {
        let scale = Scale::of(self, other);
        Scale { shift: 2.0 * scale.shift, ..scale }.admits(form, self, other)
    }
}

/// A sorted sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample<'a> {
    pub(super) values: &'a [f64],
    pub(super) outline: Outline,
}

impl<'a> Sample<'a> {
    pub(super) fn new(sorted: &'a [f64]) -> Self {
        Self { values: sorted, outline: Outline::between(sorted, (sorted[0], sorted[sorted.len() - 1])) }
    }

    pub(super) fn dominates(&self, other: &Self, form: Form) -> Result<bool> {
        let scale = Scale::of(&self.outline, &other.outline);
        Ok(scale.is_as_good(form, self, other)? && !scale.is_as_good(form, other, self)?)
    }
}

/// The units of a pair, in which its values run from 0 to at most 4.
#[derive(Clone, Copy)]
struct Scale {
    factor: f64,
    pivot: f64,
    /// δ.
    shift: f64,
}

impl Scale {
    fn of(x: &Outline, y: &Outline) -> Self {
        let (low, high) = (x.low.min(y.low), x.high.max(y.high));
        let factor = unit_factor(high.max(-low));
        let (low, high) = (low * factor, high * factor);
        Self { factor, pivot: low, shift: MAGNITUDE_TOLERANCE * high.max(-low) + RANGE_TOLERANCE * (high - low) }
    }

    /// How far a + δ lies above b.
    #[inline(always)]
    fn lead(self, a: f64, b: f64) -> f64 {
        a * self.factor - b * self.factor + self.shift
    }

    fn admits(self, form: Form, x: &Outline, y: &Outline) -> bool {
        self.lead(x.low, y.low) >= 0.0
            && x.mean(self.factor, self.pivot) + self.shift >= y.mean(self.factor, self.pivot)
            && (form.degree() > 1 || self.lead(x.high, y.high) >= 0.0)
    }

    /// Whether x + δ is at least as good as y.
    fn is_as_good(self, form: Form, x: &Sample, y: &Sample) -> Result<bool> {
        if !self.admits(form, &x.outline, &y.outline) {
            return Ok(false);
        }
        let (x, y) = (x.values, y.values);
        let paired = x.len() == y.len();
        match form {
            Form::First => Ok(self.quantiles_lead(x, y)),
            Form::Second if paired => Ok(self.running_sums_lead(x, y)),
            Form::Second => self.pool(x, y)?.first_moments_lead(),
            Form::Third if paired && self.running_sums_lead(x, y) => Ok(true),
            Form::Third => self.pool(x, y)?.second_moments_lead(),
            Form::Continuous if self.quantiles_lead(x, y) => Ok(true),
            Form::Continuous => self.pool(x, y)?.ratios_lead(),
        }
    }

    /// Degree 1: no quantile of x lies below that of y.
    fn quantiles_lead(self, x: &[f64], y: &[f64]) -> bool {
        const CHUNK: usize = 32;
        let (n, m) = (x.len(), y.len());
        if n == m {
            return vectorized(
                #[inline(always)]
                || {
                    for (x, y) in x.chunks(CHUNK).zip(y.chunks(CHUNK)) {
                        if x.iter().zip(y).fold(false, |trails, (&a, &b)| trails | (self.lead(a, b) < 0.0)) {
                            return false;
                        }
                    }
                    true
                },
            );
        }
        // The i-th value of x must reach the ⌈i·m/n⌉-th of y.
        let (whole, part) = (m / n, m % n);
        let (mut rank, mut remainder) = (0, n - 1);
        x.iter().all(|&value| {
            let carry = usize::from(remainder + part >= n);
            (rank, remainder) = (rank + whole + carry, remainder + part - carry * n);
            self.lead(value, y[rank - 1]) >= 0.0
        })
    }

    /// Degree 2 for equal lengths: no running sum of x lies below that of y.
    fn running_sums_lead(self, x: &[f64], y: &[f64]) -> bool {
        const CHUNK: usize = 64;
        let mut total = Compensated::default();
        x.chunks(CHUNK).zip(y.chunks(CHUNK)).all(|(x, y)| {
            let [net, losses] = sums([x, y], |[a, b]| [self.lead(a, b), lesser(self.lead(a, b), 0.0)]);
            let mut running = total.value();
            total += net;
            // Only a chunk whose losses could use up the lead is read value by value.
            running + losses >= 0.0
                || x.iter().zip(y).all(|(&a, &b)| {
                    running += self.lead(a, b);
                    running >= 0.0
                })
        })
    }

    fn pool(self, x: &[f64], y: &[f64]) -> Result<Pool> {
        const BEYOND: f64 = 8.0;
        let place = |values: &[f64], shift: f64| {
            let mut placed = memory::with_capacity(values.len() + 1)?;
            placed.extend(values.iter().map(|value| value * self.factor - self.pivot + shift).chain([BEYOND]));
            Ok(placed)
        };
        Ok(Pool { x: place(x, self.shift)?, y: place(y, 0.0)?, n: x.len() as f64, m: y.len() as f64 })
    }
}

/// x + δ and y on their scale, each closed by a value beyond all others. Moments are kept as sums, not means.
struct Pool {
    x: Vec<f64>,
    y: Vec<f64>,
    n: f64,
    m: f64,
}

/// The stretch between two neighbouring pooled values, and how many values of x and y lie before it.
struct Stretch {
    start: f64,
    width: f64,
    i: usize,
    j: usize,
}

/// A sum that is read at every stretch. Only now and then are its latest terms added with compensation.
#[derive(Default)]
struct Running {
    settled: Compensated,
    base: f64,
    latest: f64,
}

impl Running {
    #[inline(always)]
    fn value(&self) -> f64 {
        self.base + self.latest
    }

    /// Adds the integral of a `rate` over a stretch.
    #[inline(always)]
    fn grow(&mut self, rate: f64, stretch: &Stretch) {
        const SETTLE_EVERY: usize = 128;
        self.latest += rate * stretch.width;
        if (stretch.i + stretch.j).is_multiple_of(SETTLE_EVERY) {
            self.settled += std::mem::take(&mut self.latest);
            self.base = self.settled.value();
        }
    }
}

impl Pool {
    /// Whether every stretch passes, up to the end of x. Beyond it the order of the means decides.
    #[inline(always)]
    fn all(&self, mut passes: impl FnMut(Stretch) -> bool) -> Result<bool> {
        const CHECK_EVERY: usize = 1 << 20;
        let (mut i, mut j, mut start) = (0, 0, 0.0);
        while i + 1 < self.x.len() {
            // No value is negative, so the bits have the same order, and compare sooner.
            let (a, b) = (self.x[i].to_bits(), self.y[j].to_bits());
            let end = f64::from_bits(a.min(b));
            if !passes(Stretch { start, width: end - start, i, j }) {
                return Ok(false);
            }
            (i, j, start) = (i + usize::from(a <= b), j + usize::from(a > b), end);
            if (i + j) % CHECK_EVERY == 0 {
                progress::checkpoint()?;
            }
        }
        Ok(true)
    }

    /// n·m·(F_y − F_x) on a stretch.
    #[inline(always)]
    fn share_gap(&self, stretch: &Stretch) -> f64 {
        stretch.j as i64 as f64 * self.n - stretch.i as i64 as f64 * self.m
    }

    /// Degree 2: L₁ of x never exceeds that of y.
    fn first_moments_lead(&self) -> Result<bool> {
        let mut gap = Running::default();
        self.all(|stretch| {
            gap.grow(self.share_gap(&stretch), &stretch);
            gap.value() >= 0.0
        })
    }

    /// Degree 3: L₂ of x never exceeds that of y.
    fn second_moments_lead(&self) -> Result<bool> {
        let (mut first, mut second) = (Running::default(), Running::default());
        self.all(|stretch| {
            let (shares, before) = (self.share_gap(&stretch), first.value());
            let dips = dips(second.value(), 2.0 * before, shares, stretch.width);
            first.grow(shares, &stretch);
            second.grow(before + first.value(), &stretch);
            !dips && second.value() >= 0.0
        })
    }

    /// The continuous form: H = L₁(y)·U₁(x) − L₁(x)·U₁(y) is never negative.
    fn ratios_lead(&self) -> Result<bool> {
        let (upper_x, upper_y) = (upper_sums(&self.x)?, upper_sums(&self.y)?);
        let (mut lower_x, mut lower_y) = (Running::default(), Running::default());
        self.all(|stretch| {
            let Stretch { start, width, i, j } = stretch;
            let (below_x, below_y) = (i as f64, j as f64);
            let (above_x, above_y) = (self.n - below_x, self.m - below_y);
            let (lx, ux) = (lower_x.value(), upper_x[i] + above_x * (self.x[i] - start));
            let (ly, uy) = (lower_y.value(), upper_y[j] + above_y * (self.y[j] - start));
            lower_x.grow(below_x, &stretch);
            lower_y.grow(below_y, &stretch);
            let (gap, slope) = (ly * ux - lx * uy, below_y * ux - above_x * ly - below_x * uy + above_y * lx);
            gap >= 0.0 && !dips(gap, slope, -self.share_gap(&stretch), width)
        })
    }
}

/// Whether c + b·u + a·u² has a minimum below 0 for u strictly between 0 and `width`.
#[inline(always)]
fn dips(c: f64, b: f64, a: f64, width: f64) -> bool {
    // The tangent seldom falls below 0, so testing it first makes the branch predictable.
    c + b * width < 0.0 && b < 0.0 && -b < 2.0 * a * width && b * b > 4.0 * a * c
}

/// The sum of the upper parts about each of a [`Pool`]'s values, built from the right so that nothing cancels.
fn upper_sums(closed: &[f64]) -> Result<Vec<f64>> {
    let (mut sums, mut sum) = (memory::zeros(closed.len())?, Compensated::default());
    for (above, at) in (0..closed.len() - 1).rev().enumerate() {
        sum += above as f64 * (closed[at + 1] - closed[at]);
        sums[at] = sum.value();
    }
    Ok(sums)
}
