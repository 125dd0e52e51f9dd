//! Kernels that are a polynomial on each side of their centre.

use crate::numeric::simd::greater;
use crate::smoothers::Kernel;

/// The kernel (1 − |z|^power)^exponent on |z| < 1. The power is 2 or 3.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    cubic: bool,
    exponent: usize,
}

impl Profile {
    pub(crate) const TRICUBE: Self = Self { cubic: true, exponent: 3 };
    pub(crate) const FLAT: Self = Self { cubic: false, exponent: 0 };

    /// The profile of a kernel that has a finite reach.
    pub(crate) fn of(kernel: Kernel) -> Self {
        Self { cubic: false, exponent: usize::from(kernel == Kernel::Epanechnikov) }
    }

    pub(crate) fn squared(self) -> Self {
        Self { exponent: 2 * self.exponent, ..self }
    }

    #[inline(always)]
    pub(super) fn at(self, z: f64) -> f64 {
        let base = greater(1.0 - z * z * if self.cubic { z.abs() } else { 1.0 }, 0.0);
        (0..self.exponent).fold(1.0, |product, _| product * base)
    }

    /// Whether the kernel is one polynomial on both sides of its centre.
    pub(super) fn is_even(self) -> bool {
        !self.cubic
    }

    /// The kernel as a polynomial in t, on the `side` (−1 or 1) where z = offset + slope·t. As a product of its factors,
    /// it keeps its digits near the edge.
    #[inline(always)]
    pub(super) fn coefficients<const N: usize>(self, offset: f64, slope: f64, side: f64) -> [f64; N] {
        let (a, b) = (side * offset, side * slope);
        let factor = match self.cubic {
            true => [1.0 - a * a * a, -3.0 * a * a * b, -3.0 * a * b * b, -b * b * b],
            false => [1.0 - a * a, -2.0 * a * b, -b * b, 0.0],
        };
        let mut product = [0.0; N];
        product[0] = 1.0;
        for factors in 1..self.exponent + 1 {
            for k in (0..N.min(3 * factors + 1)).rev() {
                let earlier = product[..=k].iter().rev();
                product[k] =
                    factor.iter().zip(earlier).fold(0.0, |sum, (factor, earlier)| factor.mul_add(*earlier, sum));
            }
        }
        product
    }

    /// The kernel's terms in even powers of |z| and in odd ones, as polynomials in t, for `L` windows. Right of the
    /// centre the kernel is their sum, and left of it their difference.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "plain counted loops are what the vectoriser unrolls")]
    pub(super) fn expand<const N: usize, const L: usize>(
        self,
        offsets: &[f64; L],
        slopes: &[f64; L],
        parts: &mut [[[f64; L]; N]; 2],
    ) {
        let power = if self.cubic { 3 } else { 2 };
        let mut factor = 1.0;
        let mut lengths = [0; 2];
        for j in 0..self.exponent + 1 {
            // The term factor·z^degree gives C(degree, k)·offset^(degree − k) to t^k, before the slopes.
            let degree = power * j;
            let (part, length) = (&mut parts[degree % 2], &mut lengths[degree % 2]);
            let mut term = [factor; L];
            for k in (0..degree + 1).rev() {
                let (earlier, choices) = (if k < *length { part[k] } else { [0.0; L] }, BINOMIALS[degree][k]);
                for lane in 0..L {
                    part[k][lane] = choices.mul_add(term[lane], earlier[lane]);
                    term[lane] *= offsets[lane];
                }
            }
            *length = degree + 1;
            factor = -factor * (self.exponent - j) as f64 / (j + 1) as f64;
        }
        let mut scale = *slopes;
        for k in 1..power * self.exponent + 1 {
            for parity in 0..2 {
                if k < lengths[parity] {
                    for lane in 0..L {
                        parts[parity][k][lane] *= scale[lane];
                    }
                }
            }
            for lane in 0..L {
                scale[lane] *= slopes[lane];
            }
        }
    }
}

/// Pascal's triangle, as far as the degree of the squared tricube.
static BINOMIALS: [[f64; 19]; 19] = {
    let (mut rows, mut at) = ([[1.0; 19]; 19], 0);
    while at < 19 * 19 {
        let (n, k) = (at / 19, at % 19);
        if 0 < k && k < n {
            rows[n][k] = rows[n - 1][k - 1] + rows[n - 1][k];
        }
        at += 1;
    }
    rows
};
