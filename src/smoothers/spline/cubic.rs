//! Cubic B-splines at their knots, and the integral of their squared second derivative.

use super::band::Row;
use crate::runtime::{Result, memory};

/// Distinct knots, measured so that their range is 1. Three cubic B-splines are not zero at each.
pub(crate) struct Knots<'a> {
    at: &'a [f64],
    inverse_range: f64,
}

impl<'a> Knots<'a> {
    pub(crate) fn new(at: &'a [f64]) -> Self {
        Self { at, inverse_range: (at[at.len() - 1] - at[0]).recip() }
    }

    /// The distance from `before` knots below knot j to `after` knots above it. The ends repeat.
    #[inline(always)]
    fn gap(&self, j: usize, before: usize, after: usize) -> f64 {
        (self.at[(j + after).min(self.at.len() - 1)] - self.at[j.saturating_sub(before)]) * self.inverse_range
    }

    /// A sixth of the second derivatives of the outer two B-splines at knot j.
    #[inline(always)]
    fn bends(&self, j: usize) -> (f64, f64) {
        let near = self.gap(j, 1, 1);
        ((near * self.gap(j, 2, 1)).recip(), (near * self.gap(j, 1, 2)).recip())
    }

    #[inline(always)]
    pub(crate) fn values(&self, j: usize) -> [f64; 4] {
        let bends = self.bends(j);
        let (first, last) = (bends.0 * self.gap(j, 0, 1).powi(2), bends.1 * self.gap(j, 1, 0).powi(2));
        [first, 1.0 - first - last, last, 0.0]
    }

    /// ∫g″² as one equation a knot. g″ is linear between knots, so the integral is a tridiagonal form in its values
    /// there, and the equations are the rows of that form's triangular factor. Two coefficients are then left free
    /// whatever the rounding, and no λ is too large.
    pub(crate) fn penalty(&self) -> Result<Vec<Row<f64, 4>>> {
        let count = self.at.len();
        let mut equations = memory::with_capacity(count + 2)?;
        let (mut here, mut eliminated) = (self.bends(0), 0.0);
        for j in 0..count {
            let next = self.bends((j + 1).min(count - 1));
            let (pivot, coupling) = (self.gap(j, 1, 1) / 3.0 - eliminated, self.gap(j, 0, 1) / 6.0);
            let share = coupling / pivot;
            let (first, last) = (share * next.0, share * next.1);
            let values = [here.0, first - (here.0 + here.1), here.1 - (first + last), last];
            equations.push(Row { weight: 36.0 * pivot, values, y: 0.0 });
            (here, eliminated) = (next, share * coupling);
        }
        equations.extend([Row::EMPTY; 2]);
        Ok(equations)
    }
}
