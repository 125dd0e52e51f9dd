//! A term of the model as a few local features: B-splines, the column itself, or the indicators of its levels.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::numeric::quantile::of_sorted;
use crate::numeric::scale::unit_factor;
use crate::runtime::{Result, ensure};
use crate::smoothers::spline::basis::Basis;
use crate::smoothers::spline::curve::Layout;
use crate::smoothers::spline::locator::Locator;

/// The most features of a term that are not zero at one value.
pub(super) const WIDTH: usize = 4;
/// Knots nearer than this share of their range would leave the penalty no digits.
const LEAST_GAP: f64 = 1e-15;

/// How a column enters a [`gam`](super::gam).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TermKind {
    /// A penalised natural cubic spline.
    Smooth,
    /// One slope.
    Linear,
    /// One effect a level.
    Categorical,
}

/// Four neighbouring features as cubics in (x − origin)·scale.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Piece {
    taylor: [[f64; WIDTH]; WIDTH],
    origin: f64,
    first: usize,
}

impl Piece {
    fn power(power: usize, origin: f64, first: usize) -> Self {
        let mut taylor = [[0.0; WIDTH]; WIDTH];
        taylor[power][0] = 1.0;
        Self { taylor, origin, first }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Term {
    pub(super) kind: TermKind,
    /// The position of its first feature among those of all terms.
    pub(super) start: usize,
    pub(super) features: usize,
    /// The distinct knots of a smooth, its bounds included.
    pub(super) knots: Vec<f64>,
    locator: Locator,
    pieces: Vec<Piece>,
    scale: f64,
}

impl Term {
    /// A spline with up to `count` knots, at evenly spaced quantiles of these distinct, ascending values.
    pub(super) fn smooth(name: impl Display, distinct: &[f64], count: usize) -> Result<Self> {
        let count = count.min(distinct.len());
        let knots: Vec<f64> = (0..count).map(|j| of_sorted(distinct, j as f64 / (count - 1) as f64)).collect();
        let least_gap = LEAST_GAP * (knots[count - 1] - knots[0]);
        ensure!(
            knots.is_sorted_by(|a, b| b - a > least_gap),
            "the gaps in {name} differ too much in size for a spline: transform it, or drop its outliers"
        );
        let basis = Basis::cubic(&knots);
        let (mut cuts, mut pieces) = (Vec::new(), Vec::new());
        Layout { straight_ends: true, halves: true }.for_each_piece(
            &basis,
            0..basis.spans(),
            |start, span, origin, taylor| {
                cuts.extend(start);
                pieces.push(Piece { taylor, origin, first: span });
            },
        );
        let (kind, features) = (TermKind::Smooth, basis.len());
        Ok(Self { kind, start: 0, features, knots, locator: cuts.into(), pieces, scale: basis.scale })
    }

    pub(super) fn linear(mean: f64, (low, high): (f64, f64)) -> Self {
        let (kind, pieces, scale) = (TermKind::Linear, vec![Piece::power(1, mean, 0)], unit_factor(high - low));
        Self { kind, start: 0, features: 1, knots: Vec::new(), locator: Vec::new().into(), pieces, scale }
    }

    pub(super) fn categorical(levels: usize) -> Self {
        let locator = (1..levels).map(|level| level as f64).collect::<Vec<_>>().into();
        let pieces = (0..levels).map(|level| Piece::power(0, 0.0, level)).collect();
        Self { kind: TermKind::Categorical, start: 0, features: levels, knots: Vec::new(), locator, pieces, scale: 1.0 }
    }

    /// The position among all features of the first that is not zero at `x`, and four values from there on.
    /// Call it inside `vectorized`.
    #[inline(always)]
    pub(super) fn at(&self, x: f64) -> (usize, [f64; WIDTH]) {
        let piece = &self.pieces[self.locator.locate(x)];
        let t = (x - piece.origin) * self.scale;
        let mut values = piece.taylor[WIDTH - 1];
        for power in (0..WIDTH - 1).rev() {
            for (value, &term) in values.iter_mut().zip(&piece.taylor[power]) {
                *value = value.mul_add(t, term);
            }
        }
        (self.start + piece.first, values)
    }
}
