//! A Matérn process as a Markov chain (Hartikainen and Särkkä 2010).
//!
//! The state is the curve and its first `P` − 1 derivatives in a, the distance times the kernel's rate.

use crate::numeric::elementary::{exp, polynomial};
use crate::numeric::simd::lesser;
use crate::smoothers::spline::lanes::Number;

type Matrix<T, const P: usize> = [[T; P]; P];

/// Across a longer gap nothing is remembered, to far below rounding.
pub(super) const FORGOTTEN: f64 = 80.0;

/// For orders 1, 2 and 3: N = F + I, with F the companion matrix of (z + 1)^order.
const NILPOTENT: [Matrix<f64, 3>; 3] = [
    [[0.0; 3]; 3],
    [[1.0, 1.0, 0.0], [-1.0, -1.0, 0.0], [0.0; 3]],
    [[1.0, 1.0, 0.0], [0.0, 1.0, 1.0], [-1.0, -3.0, -2.0]],
];
/// N²/2, which is 0 below order 3.
const HALF_SQUARE: Matrix<f64, 3> = [[0.5, 1.0, 0.5], [-0.5, -1.0, -0.5], [0.5, 1.0, 0.5]];

/// A mean and a symmetric matrix: a state's covariance, or on the way back its information.
#[derive(Debug, Clone, Copy)]
pub(super) struct State<T, const P: usize> {
    pub(super) mean: [T; P],
    pub(super) matrix: Matrix<T, P>,
}

/// What a gap does: the state is multiplied by `transition`, and gains independent `noise`.
pub(super) struct Gap<T, const P: usize> {
    transition: Matrix<T, P>,
    noise: Matrix<T, P>,
}

#[inline(always)]
fn map<T: Number>(value: T, operation: impl Fn(f64) -> f64) -> T {
    value.zip_with(
        value,
        #[inline(always)]
        |value, _| operation(value),
    )
}

#[inline(always)]
pub(super) fn inner<T: Number, const P: usize>(a: &[T; P], b: &[T; P]) -> T {
    let mut total = a[0] * b[0];
    for k in 1..P {
        total = total + a[k] * b[k];
    }
    total
}

/// The chances that a Poisson count of mean z passes 0, 1, …, 2·`P` − 2, each to full relative accuracy.
#[inline(always)]
fn poisson_tails<T: Number, const P: usize>(z: T, none: T) -> [T; 5] {
    let last = 2 * P - 2;
    let mut chances = [none; 6];
    let mut rest = T::from(1.0) - none;
    for k in 1..=last + 1 {
        chances[k] = chances[k - 1] * z * T::from(1.0 / k as f64);
        if k <= last {
            rest = rest - chances[k];
        }
    }
    let series = const {
        let (mut series, mut k) = ([1.0; 14], 1);
        while k < series.len() {
            series[k] = series[k - 1] / (2 * P - 1 + k) as f64;
            k += 1;
        }
        series
    };
    let summed = chances[last + 1]
        * map(
            z,
            #[inline(always)]
            |z| polynomial(z, &series),
        );
    let is_small = map(z, |z| f64::from(z < 0.6));
    let mut tails = [is_small * summed + (T::from(1.0) - is_small) * rest; 5];
    for k in (0..last).rev() {
        tails[k] = tails[k + 1] + chances[k + 1];
    }
    tails
}

impl<T: Number, const P: usize> Gap<T, P> {
    /// The noise is the integral of the squared impulse response, since P∞ − A·P∞·Aᵀ cancels for a short gap.
    #[inline(always)]
    pub(super) fn new(a: T) -> Self {
        let a = map(a, |a| lesser(a, FORGOTTEN));
        let decay = map(
            a,
            #[inline(always)]
            |a| exp(-a),
        );
        let (first, second) = (decay * a, decay * a * a);
        let mut gap = Self { transition: [[decay; P]; P], noise: [[decay; P]; P] };
        let [g0, g1, g2, g3, g4] = poisson_tails::<T, P>(a + a, decay * decay);
        let (third, times) = (T::from(1.0 / 3.0), |factor: f64, tail: T| T::from(factor) * tail);
        for i in 0..P {
            for j in 0..P {
                let mut entry = times(NILPOTENT[P - 1][i][j], first);
                if P == 3 {
                    entry = entry + times(HALF_SQUARE[i][j], second);
                }
                gap.transition[i][j] = if i == j { entry + decay } else { entry };
                gap.noise[i][j] = match (P, i.min(j), i.max(j)) {
                    (1, ..) => g0,
                    (2, 0, 0) => g2,
                    (2, 0, 1) => g1 - g2,
                    (2, ..) => times(2.0, g0 - g1) + g2,
                    (_, 0, 0) => g4,
                    (_, 0, 1) => g3 - g4,
                    (_, 0, _) => times(2.0 / 3.0, g2) - times(2.0, g3) + g4,
                    (_, 1, 1) => times(4.0 / 3.0, g2) - times(2.0, g3) + g4,
                    (_, 1, _) => third * (times(4.0, g1) - times(10.0, g2)) + times(3.0, g3) - g4,
                    _ => third * (times(8.0, g0) - times(16.0, g1) + times(20.0, g2)) - times(4.0, g3) + g4,
                };
            }
        }
        gap
    }

    /// The state at the end of the gap, from that at its start.
    #[inline(always)]
    pub(super) fn forward(&self, state: &State<T, P>) -> State<T, P> {
        let mut state = state.times(&self.transition);
        for i in 0..P {
            for j in 0..P {
                state.matrix[i][j] = state.matrix[i][j] + self.noise[i][j];
            }
        }
        state
    }

    /// What later rows say of the state at the start of the gap, from what they say of that at its end.
    #[inline(always)]
    pub(super) fn backward(&self, information: &State<T, P>) -> State<T, P> {
        information.times(&std::array::from_fn(|i| std::array::from_fn(|j| self.transition[j][i])))
    }
}

impl<T: Number, const P: usize> State<T, P> {
    #[inline(always)]
    pub(super) fn zero() -> Self {
        Self { mean: [T::from(0.0); P], matrix: [[T::from(0.0); P]; P] }
    }

    /// A·mean and A·matrix·Aᵀ.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "plain counted loops are what the vectoriser unrolls")]
    pub(super) fn times(&self, a: &Matrix<T, P>) -> Self {
        let mut product = *self;
        for i in 0..P {
            product.mean[i] = inner(&a[i], &self.mean);
            let mut row = self.mean;
            for k in 0..P {
                row[k] = inner(&a[i], &self.matrix[k]);
            }
            for j in 0..=i {
                product.matrix[i][j] = inner(&row, &a[j]);
                product.matrix[j][i] = product.matrix[i][j];
            }
        }
        product
    }

    /// Takes in a value of the curve that has noise of this `variance`.
    #[inline(always)]
    pub(super) fn observe(&mut self, value: T, variance: T) -> Innovation<T, P> {
        let (error, covariances) = (value - self.mean[0], self.matrix[0]);
        let precision = map(covariances[0] + variance, f64::recip);
        let (mut gain, kept) = (covariances, variance * precision);
        for i in 0..P {
            gain[i] = covariances[i] * precision;
            self.mean[i] = self.mean[i] + gain[i] * error;
            for j in 0..=i {
                self.matrix[i][j] =
                    if j == 0 { covariances[i] * kept } else { self.matrix[i][j] - gain[i] * covariances[j] };
                self.matrix[j][i] = self.matrix[i][j];
            }
        }
        Innovation { error, precision, gain, kept }
    }
}

/// How far a value was from its forecast, and what that did to the state.
#[derive(Debug, Clone, Copy)]
pub(super) struct Innovation<T, const P: usize> {
    pub(super) error: T,
    /// The reciprocal of the error's variance.
    pub(super) precision: T,
    gain: [T; P],
    /// 1 − the first gain.
    kept: T,
}

impl<const P: usize> Innovation<f64, P> {
    /// What this row and the later ones say of the state, from what the later ones do (Bryson and Frazier).
    #[inline(always)]
    pub(super) fn add_to(&self, later: &State<f64, P>) -> State<f64, P> {
        let mut undo: Matrix<f64, P> = std::array::from_fn(|i| std::array::from_fn(|j| f64::from(i == j)));
        undo[0] = self.gain.map(|gain| -gain);
        undo[0][0] = self.kept;
        let mut information = later.times(&undo);
        information.mean[0] += self.error * self.precision;
        information.matrix[0][0] += self.precision;
        information
    }
}
