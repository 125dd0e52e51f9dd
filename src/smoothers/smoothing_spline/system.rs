//! The penalised least-squares problem, reduced once so that each λ costs O(knots).

use std::ops::RangeInclusive;

use super::sites::Sites;
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, ensure, memory, progress};
use crate::smoothers::spline::band::{Row, Window, solve};
use crate::smoothers::spline::basis::Basis;
use crate::smoothers::spline::curve::{Curve, Layout};
use crate::smoothers::spline::lanes::Number;
use crate::smoothers::spline::reduction::Reduction;
use crate::smoothers::training::Units;

pub(super) const LAYOUT: Layout = Layout { straight_ends: true, halves: false };
/// Beyond these values of spar the fit no longer changes, and its weights would soon overflow.
pub(super) const SPARS: RangeInclusive<f64> = -10.0..=20.0;

pub(super) type Equation = Row<f64, 4>;

/// Two equations start at each B-spline: one of the data, and one of the penalty at λ = 1.
pub(super) struct System {
    pub(super) basis: Basis,
    pub(super) data: Vec<Equation>,
    penalty: Vec<Equation>,
    /// The residual sum of squares that no spline on these knots removes.
    pub(super) rss: f64,
    /// The λ at which data and penalty weigh alike.
    balance: f64,
}

impl System {
    pub(super) fn new(sites: &Sites, count: usize) -> Result<Self> {
        let last = sites.x.len() - 1;
        let site = |knot: usize| (knot as u64 * last as u64 / (count as u64 - 1)) as usize;
        let chosen =
            (count <= last).then(|| memory::collect((0..count).map(|knot| sites.x[site(knot)]))).transpose()?;
        let knots = Knots::new(chosen.as_ref().unwrap_or(&sites.x));
        let basis = Basis::new(&knots.at[1..count - 1], (sites.x[0], sites.x[last]), 3);
        let (data, rss) = match chosen {
            Some(_) => Reduction::<4>::new(&basis, sites.points())?.band(&basis, &[])?,
            None => {
                let equation = |j| match j < count {
                    true => Row { weight: sites.weights[j], values: knots.values(j), y: sites.y[j] },
                    false => Row::EMPTY,
                };
                (memory::collect((0..count + 2).map(equation))?, 0.0)
            }
        };
        let penalty = knots.penalty()?;
        let balance = inner_trace(&data) / inner_trace(&penalty);
        ensure!(balance > 1e-120, "the gaps in x differ too much in size for a spline: transform x, or drop outliers");
        Ok(Self { basis, data, penalty, rss: rss + sites.within, balance })
    }

    pub(super) fn lambda(&self, spar: f64) -> f64 {
        self.balance * (8.0 * (3.0 * spar - 1.0)).exp2()
    }

    pub(super) fn spar(&self, lambda: f64) -> f64 {
        ((lambda.log2() - self.balance.log2()) / 8.0 + 1.0) / 3.0
    }

    /// Merges data and penalty into the triangular `band`.
    #[inline(always)]
    pub(super) fn factor<T: Number>(&self, lambda: T, band: &mut Vec<Row<T, 4>>) {
        let mut window = Window::new();
        band.clear();
        for (data, penalty) in self.data.iter().zip(&self.penalty) {
            window.absorb(data.spread());
            window.absorb(Row { weight: lambda * penalty.weight.into(), ..penalty.spread() });
            band.push(window.advance());
        }
    }

    pub(super) fn band(&self, spar: f64) -> Result<Vec<Equation>> {
        progress::checkpoint()?;
        let lambda = self.lambda(spar.clamp(*SPARS.start(), *SPARS.end()));
        let mut band = memory::with_capacity(self.data.len())?;
        vectorized(
            #[inline(always)]
            || self.factor(lambda, &mut band),
        );
        Ok(band)
    }

    pub(super) fn curve(&self, spar: f64, units: Units) -> Result<Curve> {
        Curve::new::<4>(&self.basis, LAYOUT, &solve(&self.band(spar)?), units)
    }
}

/// The trace of the normal equations, but for the first two coefficients and the last three.
fn inner_trace(equations: &[Equation]) -> f64 {
    let inner = 2..equations.len() - 3;
    let trace_of = |(first, row): (usize, &Equation)| {
        let counted = row.values.iter().enumerate().filter(|(k, _)| inner.contains(&(first + k)));
        row.weight * counted.map(|(_, value)| value * value).sum::<f64>()
    };
    equations.iter().enumerate().map(trace_of).sum()
}

/// Distinct knots, measured so that their range is 1. Three cubic B-splines are not zero at each.
struct Knots<'a> {
    at: &'a [f64],
    inverse_range: f64,
}

impl<'a> Knots<'a> {
    fn new(at: &'a [f64]) -> Self {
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
    fn values(&self, j: usize) -> [f64; 4] {
        let bends = self.bends(j);
        let (first, last) = (bends.0 * self.gap(j, 0, 1).powi(2), bends.1 * self.gap(j, 1, 0).powi(2));
        [first, 1.0 - first - last, last, 0.0]
    }

    /// ∫g″² as one equation a knot. g″ is linear between knots, so the integral is a tridiagonal form in its values
    /// there, and the equations are the rows of that form's triangular factor. Two coefficients are then left free
    /// whatever the rounding, and no λ is too large.
    fn penalty(&self) -> Result<Vec<Equation>> {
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
