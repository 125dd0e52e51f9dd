//! Piecewise polynomials: the form in which fitted splines are kept and evaluated.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::band::{Estimate, Row};
use super::basis::Basis;
use super::locator::Locator;
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, memory, parallel};
use crate::smoothers::training::Units;

/// The rows that one thread evaluates at a time, or the spans that it expands.
const BLOCK: usize = 4096;

/// How a spline becomes polynomial pieces.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    /// Whether it goes on as a straight line beyond the bounds, and not as its outer polynomials.
    pub(crate) straight_ends: bool,
    /// Whether each half of a span is expanded about its own knot. Without a penalty a wide span can swing far
    /// beyond the data at its ends, and a single expansion would lose their digits.
    pub(crate) halves: bool,
}

impl Layout {
    /// Visits the pieces of some spans in order. Each comes with its start (but for the first), its span, its origin, and the
    /// [`Basis::taylor`] coefficients there.
    pub(crate) fn for_each_piece<const W: usize>(
        self,
        basis: &Basis,
        spans: Range<usize>,
        mut visit: impl FnMut(Option<f64>, usize, f64, [[f64; W]; W]),
    ) {
        let straight = |span: usize, origin: f64| {
            let mut taylor = basis.taylor::<W>(span, origin);
            taylor[2..].fill([0.0; W]);
            taylor
        };
        let last = basis.spans() - 1;
        let (low, high) = (basis.ends(0).0, basis.ends(last).1);
        if self.straight_ends && spans.start == 0 {
            visit(None, 0, low, straight(0, low));
        }
        for span in spans.clone() {
            let (left, right) = basis.ends(span);
            visit((span > 0 || self.straight_ends).then_some(left), span, left, basis.taylor(span, left));
            if self.halves {
                visit(Some(left.midpoint(right).max(left.next_up())), span, right, basis.taylor(span, right));
            }
        }
        if self.straight_ends && spans.end > last {
            visit(Some(high.next_up()), last, high, straight(last, high));
        }
    }
}

/// A piecewise polynomial.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Curve {
    locator: Locator,
    /// For each piece an origin, then `terms` coefficients of the powers of (x − origin)·`scale`.
    pieces: Vec<f64>,
    terms: usize,
    scale: f64,
    units: Units,
}

impl Curve {
    /// The spline with these coefficients, which are in `units` and padded with zeros.
    pub(crate) fn new<const W: usize>(
        basis: &Basis,
        layout: Layout,
        coefficients: &[f64],
        units: Units,
    ) -> Result<Self> {
        Self::by_spans::<W>(basis, layout, units, &|span| &coefficients[basis.first(span)..])
    }

    fn by_spans<'a, const W: usize>(
        basis: &Basis,
        layout: Layout,
        units: Units,
        coefficients: &(dyn Fn(usize) -> &'a [f64] + Sync),
    ) -> Result<Self> {
        let (terms, spans) = (basis.degree + 1, basis.spans());
        let (each, ends) = (1 + usize::from(layout.halves), usize::from(layout.straight_ends));
        let count = spans * each + 2 * ends;
        let (mut starts, mut pieces) = (memory::zeros(count)?, memory::zeros(count * (terms + 1))?);
        let (mut later_starts, mut later_pieces) = (&mut starts[..], &mut pieces[..]);
        let blocks = (0..spans).step_by(BLOCK).map(|first| {
            let block = first..spans.min(first + BLOCK);
            let count = block.len() * each + ends * (usize::from(first == 0) + usize::from(block.end == spans));
            let pieces = later_pieces.split_off_mut(..count * (terms + 1)).unwrap_or_default();
            (
                block,
                later_starts.split_off_mut(..count).unwrap_or_default().iter_mut().zip(pieces.chunks_mut(terms + 1)),
            )
        });
        parallel::for_each(blocks, 40 * spans.min(BLOCK), |(block, mut slots)| {
            layout.for_each_piece::<W>(basis, block, |start, span, origin, taylor| {
                let local = &coefficients(span)[..W];
                let powers = taylor.map(|row| row.iter().zip(local).map(|(value, weight)| value * weight).sum::<f64>());
                let (cut, piece) = slots.next().expect("every piece has a place");
                (*cut, piece[0]) = (start.unwrap_or_default(), origin);
                piece[1..].copy_from_slice(&powers[..terms]);
            });
            Ok(())
        })?;
        starts.remove(0);
        Ok(Self { locator: starts.into(), pieces, terms, scale: basis.scale, units })
    }

    /// The derivative of this `order` at each finite `x`; order 0 gives the values.
    pub(crate) fn values(&self, x: &[f64], order: usize) -> Result<Vec<f64>> {
        if order == 0 {
            return map_rows(x, 4, &|x, values| match self.terms {
                4 => self.fill(x, values, 4),
                terms => self.fill(x, values, terms),
            });
        }
        // The derivative of tᵏ is k!/(k − order)! times a lower power.
        let falling = |power: usize| (power + 1 - order..=power).map(|k| k as f64).product::<f64>();
        let factors: Vec<f64> = (order..self.terms).map(falling).collect();
        let derivative = |x: f64| {
            let (t, coefficients) = self.piece(x, self.terms);
            let terms = coefficients.iter().rev().zip(factors.iter().rev());
            let value = terms.fold(0.0, |value, (coefficient, factor)| value * t + coefficient * factor);
            self.units.restore_derivative(value, self.scale, order.min(self.terms))
        };
        map_rows(x, 8, &|x, values| values.iter_mut().zip(x).for_each(|(value, &x)| *value = derivative(x)))
    }

    #[inline(always)]
    fn piece(&self, x: f64, terms: usize) -> (f64, &[f64]) {
        let piece = &self.pieces[self.locator.locate(x) * (terms + 1)..][..terms + 1];
        ((x - piece[0]) * self.scale, &piece[1..])
    }

    #[inline(always)]
    fn fill(&self, x: &[f64], values: &mut [f64], terms: usize) {
        let units = self.units;
        vectorized(
            #[inline(always)]
            || {
                for (value, &x) in values.iter_mut().zip(x) {
                    let (t, coefficients) = self.piece(x, terms);
                    let lower = coefficients[..terms - 1].iter().rev();
                    *value = units.restore(lower.fold(coefficients[terms - 1], |value, term| value * t + term));
                }
            },
        );
    }
}

/// One result for each `x`, filled in a block at a time. The `cost` is a row's.
pub(crate) fn map_rows(x: &[f64], cost: usize, fill: &(dyn Fn(&[f64], &mut [f64]) + Sync)) -> Result<Vec<f64>> {
    let mut values = memory::zeros(x.len())?;
    parallel::for_each(x.chunks(BLOCK).zip(values.chunks_mut(BLOCK)), cost * BLOCK, |(x, values)| {
        fill(x, values);
        Ok(())
    })?;
    Ok(values)
}

/// The variance of a fitted spline for noise of variance 1, as a sum of squared curves.
#[derive(Debug, Clone)]
pub(crate) struct Variance(Vec<Curve>);

impl Variance {
    pub(crate) fn new<const W: usize>(basis: &Basis, layout: Layout, band: &[Row<f64, W>]) -> Result<Self> {
        let mut roots = memory::collect((0..band.len()).map(|_| [[0.0; W]; W]))?;
        let mut estimate = Estimate::new();
        for (root, row) in roots.iter_mut().zip(band).rev() {
            estimate.step_back(row);
            *root = estimate.roots();
        }
        let curve = |k: usize| Curve::by_spans::<W>(basis, layout, Units::PLAIN, &|span| &roots[basis.first(span)][k]);
        parallel::map(W, 40 * basis.spans(), curve).map(Self)
    }

    pub(crate) fn at(&self, x: &[f64]) -> Result<Vec<f64>> {
        let mut variances = memory::zeros(x.len())?;
        for curve in &self.0 {
            variances.iter_mut().zip(curve.values(x, 0)?).for_each(|(variance, root)| *variance += root * root);
        }
        Ok(variances)
    }

    /// The standard errors for noise of this standard deviation.
    pub(crate) fn errors(&self, x: &[f64], sigma: f64) -> Result<Vec<f64>> {
        Ok(self.at(x)?.into_iter().map(|variance| sigma * variance.sqrt()).collect())
    }
}
