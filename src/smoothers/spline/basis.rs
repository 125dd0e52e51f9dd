//! B-splines, by the recurrence of Cox and de Boor.

use serde::{Deserialize, Serialize};

use super::MAX_DEGREE;
use super::locator::Locator;
use crate::numeric::scale::unit_factor;
use crate::runtime::{Result, check, ensure};

/// The B-splines on some knots. A *span* is an interval between distinct knots, on which degree + 1 are not zero.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Basis {
    pub(crate) degree: usize,
    /// Derivatives are with respect to x times this power of two, which brings the range near 1.
    pub(crate) scale: f64,
    /// The knots, with each bound taken degree + 1 times.
    knots: Vec<f64>,
    /// The first B-spline of each span.
    firsts: Vec<u32>,
}

impl Basis {
    /// Checks a user's degree and knots.
    pub(crate) fn check(interior: &[f64], (low, high): (f64, f64), degree: usize) -> Result<()> {
        ensure!(degree <= MAX_DEGREE, "degree must be at most {MAX_DEGREE}, not {degree}");
        check::finite("knots", interior)?;
        ensure!(interior.is_sorted(), "knots must be in ascending order");
        for run in interior.chunk_by(|a, b| a == b) {
            let (knot, times) = (run[0], run.len());
            ensure!(low < knot && knot < high, "knots must lie strictly between {low} and {high}, but one is {knot}");
            ensure!(times <= degree + 1, "a knot may be taken degree + 1 times at most, but {knot} is taken {times}");
        }
        Ok(())
    }

    pub(crate) fn new(interior: &[f64], (low, high): (f64, f64), degree: usize) -> Self {
        let knots = [&vec![low; degree + 1], interior, &vec![high; degree + 1]].concat();
        let opens_a_span = |&first: &usize| knots[first + degree] < knots[first + degree + 1];
        let firsts = (0..=interior.len()).filter(opens_a_span).map(|first| first as u32).collect();
        Self { degree, scale: unit_factor(high - low), knots, firsts }
    }

    /// The cubic B-splines on distinct knots, of which the outer two are the bounds.
    pub(crate) fn cubic(knots: &[f64]) -> Self {
        let last = knots.len() - 1;
        Self::new(&knots[1..last], (knots[0], knots[last]), 3)
    }

    /// The number of B-splines.
    pub(crate) fn len(&self) -> usize {
        self.knots.len() - self.degree - 1
    }

    pub(crate) fn spans(&self) -> usize {
        self.firsts.len()
    }

    #[inline(always)]
    pub(crate) fn first(&self, span: usize) -> usize {
        self.firsts[span] as usize
    }

    #[inline(always)]
    pub(crate) fn ends(&self, span: usize) -> (f64, f64) {
        let left = self.first(span) + self.degree;
        (self.knots[left], self.knots[left + 1])
    }

    /// Finds spans. The outer ones go on for ever.
    pub(crate) fn locator(&self) -> Locator {
        (1..self.spans()).map(|span| self.ends(span).0).collect::<Vec<_>>().into()
    }

    /// The B-splines of a span at `x`, then zeros.
    #[inline(always)]
    pub(crate) fn values<const W: usize>(&self, span: usize, x: f64) -> [f64; W] {
        self.expand::<W, 1>(span, x)[0]
    }

    /// Row k holds the coefficients of ((x − `origin`)·scale)ᵏ in the B-splines of a span.
    #[inline(always)]
    pub(crate) fn taylor<const W: usize>(&self, span: usize, origin: f64) -> [[f64; W]; W] {
        self.expand(span, origin)
    }

    #[inline(always)]
    fn expand<const W: usize, const POWERS: usize>(&self, span: usize, origin: f64) -> [[f64; W]; POWERS] {
        let knots = &self.knots[self.first(span) + 1..];
        // A degree that is known to the compiler unrolls the recurrence.
        if self.degree == W - 1 {
            recurrence(&knots[..2 * (W - 1)], W - 1, origin, self.scale)
        } else {
            recurrence(&knots[..2 * self.degree], self.degree, origin, self.scale)
        }
    }
}

/// Raises the degree a level at a time, on the leading terms of the polynomials about `origin`.
#[inline(always)]
fn recurrence<const W: usize, const POWERS: usize>(
    knots: &[f64],
    degree: usize,
    origin: f64,
    scale: f64,
) -> [[f64; W]; POWERS] {
    let mut rows = [[0.0; W]; POWERS];
    rows[0][0] = 1.0;
    for level in 1..W.min(degree + 1) {
        let mut carried = [0.0; POWERS];
        for at in 0..level {
            let (left, right) = (knots[degree + at - level], knots[degree + at]);
            let inverse = ((right - left) * scale).recip();
            let (stays, moves, mut lower) = ((right - origin) * scale, (origin - left) * scale, 0.0);
            for (row, carried) in rows.iter_mut().zip(&mut carried) {
                let share = row[at] * inverse;
                (row[at], *carried, lower) = (*carried + (stays * share - lower), moves * share + lower, share);
            }
        }
        rows.iter_mut().zip(carried).for_each(|(row, carried)| row[level] = carried);
    }
    rows
}
