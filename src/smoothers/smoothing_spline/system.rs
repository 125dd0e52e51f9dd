//! The penalised least-squares problem, reduced once so that each λ costs O(knots).

use std::ops::RangeInclusive;

use super::sites::Sites;
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, ensure, memory, pass, progress};
use crate::smoothers::spline::band::{Row, Window, solve};
use crate::smoothers::spline::basis::Basis;
use crate::smoothers::spline::cubic::Knots;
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
        let at = chosen.as_ref().unwrap_or(&sites.x);
        let (knots, basis) = (Knots::new(at), Basis::cubic(at));
        let (data, rss) = match chosen {
            Some(_) => Reduction::<4>::new(&basis, sites.points())?.band(&basis, &[])?,
            None => {
                let equation = |j| match j < count {
                    true => Row { weight: sites.weights[j], values: knots.values(j), y: sites.y[j] },
                    false => Row::EMPTY,
                };
                (pass::collect(count + 2, |range| range.map(equation))?, 0.0)
            }
        };
        progress::checkpoint()?;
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

    pub(super) fn into_curve(self, spar: f64, units: Units) -> Result<Curve> {
        let coefficients = solve(&self.band(spar)?);
        // With a knot at every row these are most of the memory, which the curve can then reuse.
        drop((self.data, self.penalty));
        progress::checkpoint()?;
        Curve::new::<4>(&self.basis, LAYOUT, &coefficients, units)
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
