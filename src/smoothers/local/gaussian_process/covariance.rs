//! How correlation falls with distance.

use serde::{Deserialize, Serialize};

use crate::numeric::simd::{greater, lesser, update};
use crate::smoothers::local::sums::exponential::update_with_exp;

/// The correlation at r length scales, from the roughest curves to the smoothest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Covariance {
    /// e^(−r).
    Matern12,
    /// (1 + a)·e^(−a), with a = √3·r.
    Matern32,
    /// (1 + a + a²/3)·e^(−a), with a = √5·r.
    #[default]
    Matern52,
    /// e^(−r²/2).
    Rbf,
}

impl Covariance {
    /// a²/r².
    pub(super) fn squared_rate(self) -> f64 {
        match self {
            Self::Matern12 | Self::Rbf => 1.0,
            Self::Matern32 => 3.0,
            Self::Matern52 => 5.0,
        }
    }

    /// Turns values of r² − `outside` into correlations.
    pub(super) fn correlations(self, squares: &mut [f64], outside: f64) {
        let (linear, quadratic) = (f64::from(self != Self::Matern12), f64::from(self == Self::Matern52) / 3.0);
        self.apply(squares, outside, move |a| 1.0 + a * (linear + a * quadratic));
    }

    /// Turns values of r² into −2·dκ/d(r²), which times a column's part of r² is the derivative in the logarithm of
    /// its length scale.
    pub(super) fn slopes(self, squares: &mut [f64]) {
        match self {
            Self::Matern12 => self.apply(squares, 0.0, |a| if a > 0.0 { a.recip() } else { 0.0 }),
            Self::Matern52 => self.apply(squares, 0.0, |a| (1.0 + a) * (5.0 / 3.0)),
            _ => self.apply(squares, 0.0, |_| 3.0),
        }
    }

    /// Writes `factor`(a)·e^(−a), or for the RBF kernel, which is its own slope, e^(−r²/2).
    #[inline(always)]
    fn apply(self, squares: &mut [f64], outside: f64, factor: impl Fn(f64) -> f64) {
        let rate = self.squared_rate();
        if self == Self::Rbf {
            update_with_exp(squares, move |square| -0.5 * (square + outside), |_, decay| decay);
        } else {
            update(squares, [], move |square, []| lesser(greater(rate * (square + outside), 0.0).sqrt(), 1e3));
            update_with_exp(squares, |a| -a, move |a, decay| factor(a) * decay);
        }
    }
}
