//! Reflection coefficients κ₁, κ₂, …, which raise an autoregression one order at a time (Levinson).

use crate::numeric::cholesky::inner;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::sums;
use crate::runtime::{Result, memory, pass, progress};
use crate::series::lag_products::{Centred, lag_products};

/// A variance of at most this share of the series' own counts as 0: the series obeys an exact recurrence.
pub(super) const EXACT: f64 = 1e-14;
/// Below this share, sums got by subtracting from the lag products have lost too many digits.
pub(super) const WELL_CONDITIONED: f64 = 1e-6;

/// The share of the variance that a further order leaves.
pub(super) fn share_left(reflection: f64) -> f64 {
    (1.0 - reflection) * (1.0 + reflection)
}

/// valuesⱼ ← valuesⱼ − κ·valuesₘ₋ⱼ, for j = 0…m at once.
pub(super) fn reflect(values: &mut [f64], reflection: f64) {
    let (front, back) = values.split_at_mut(values.len() / 2);
    for (a, b) in front.iter_mut().zip(back.iter_mut().rev()) {
        (*a, *b) = (*a - reflection * *b, *b - reflection * *a);
    }
    if back.len() > front.len() {
        back[0] *= 1.0 - reflection;
    }
}

/// Turns the coefficients φ of one order into those of the next.
pub(super) fn raise(coefficients: &mut Vec<f64>, reflection: f64) {
    reflect(coefficients, reflection);
    coefficients.push(reflection);
}

/// The reflection coefficients of each order from 1, and the share of the variance left at each order from 0.
pub(in crate::series) struct Reflections {
    pub(in crate::series) values: Vec<f64>,
    pub(super) shares: Vec<f64>,
}

impl Reflections {
    /// Asks `next(order, the previous κ, the share left)` for each κ in turn, until the recurrence is exact.
    fn collect(max_order: usize, mut next: impl FnMut(usize, f64, f64) -> Result<f64>) -> Result<Self> {
        let (mut values, mut shares) = (memory::zeros(max_order)?, memory::zeros(max_order + 1)?);
        let mut reflection = 0.0;
        shares[0] = 1.0;
        for order in 1..=max_order {
            if order % 64 == 0 {
                progress::checkpoint()?;
            }
            reflection = next(order, reflection, shares[order - 1])?.clamp(-1.0, 1.0);
            values[order - 1] = reflection;
            let share = shares[order - 1] * share_left(reflection);
            if share <= EXACT {
                break;
            }
            shares[order] = share;
        }
        Ok(Self { values, shares })
    }

    /// The Yule–Walker solution, from the lag products at 0…P, in O(P²).
    pub(in crate::series) fn yule_walker(products: &[f64]) -> Result<Self> {
        let last = products.len() - 1;
        let reversed = memory::collect(products.iter().rev().copied())?;
        let mut coefficients = memory::with_capacity(last)?;
        Self::collect(last, |order, previous, share| {
            if order > 1 {
                raise(&mut coefficients, previous);
            }
            let [explained] = sums([&coefficients, &reversed[last + 1 - order..last]], |[a, b]| [a * b]);
            Ok((products[order] - explained) / (share * products[0]))
        })
    }

    /// Burg's solution, and the sum of squares of the series.
    pub(super) fn burg(series: Centred, max_order: usize) -> Result<(Self, f64)> {
        let (x, centering) = series;
        if x.len() >= 256 + 16 * max_order {
            let products = lag_products(series, series, max_order)?;
            if let Some(reflections) = Self::burg_from_products(series, &products)? {
                return Ok((reflections, products[0]));
            }
        }
        let mut errors = Lattice::new(centering.deviations(x)?)?;
        let [squares] = sums([&errors.forward], |[value]| [value * value]);
        let reflections = Self::collect(max_order, |order, previous, _| {
            progress::checkpoint()?;
            errors.raise(order - 1, previous);
            let [cross, energy] = errors.sums(order, order, x.len());
            Ok(if energy > 0.0 { 2.0 * cross / energy } else { 0.0 })
        })?;
        Ok((reflections, squares))
    }

    /// Burg's sums over the series padded with zeros follow from the lag products. Taking off the terms at the two
    /// ends leaves the true ones, in O(P²) (after Vos). `None` if that cancels too much.
    fn burg_from_products((x, centering): Centred, products: &[f64]) -> Result<Option<Self>> {
        let edge = products.len() - 1;
        let (mut head, mut tail) = (vec![0.0; 2 * edge], vec![0.0; 2 * edge]);
        centering.write(x, &mut head[edge..]);
        centering.write(&x[x.len() - edge..], &mut tail);
        let mut ends = [Lattice::new(head)?, Lattice::new(tail)?];
        // The error filter (1, −φ₁, −φ₂, …), and its product with the Toeplitz matrix of the lag products.
        let (mut filter, mut image) = (vec![1.0], vec![products[0]]);
        let mut is_accurate = true;
        let reflections = Self::collect(edge, |order, previous, _| {
            let reversed_dot = |a: &[f64], b: &[f64]| a.iter().zip(b.iter().rev()).map(|(a, b)| a * b).sum::<f64>();
            if order > 1 {
                filter.push(0.0);
                reflect(&mut filter, previous);
                reflect(&mut image, previous);
            }
            image.push(reversed_dot(&filter, &products[..=order]));
            let mut cross = reversed_dot(&filter, &image);
            let mut energy = 2.0 * inner(&filter, &image);
            for end in &mut ends {
                end.raise(order - 1, previous);
                let [end_cross, end_energy] = end.sums(order, edge, edge + order);
                (cross, energy) = (cross - end_cross, energy - end_energy);
            }
            is_accurate &= energy > WELL_CONDITIONED * products[0];
            Ok(if is_accurate { 2.0 * cross / energy } else { 1.0 })
        })?;
        Ok((is_accurate && reflections.shares[edge] >= WELL_CONDITIONED).then_some(reflections))
    }
}

/// The forward errors by their time, and the backward errors by the time of the value that they predict.
struct Lattice {
    forward: Vec<f64>,
    backward: Vec<f64>,
}

impl Lattice {
    fn new(series: Vec<f64>) -> Result<Self> {
        Ok(Self { backward: pass::copy(&series)?, forward: series })
    }

    /// Σ fₜ·bₜ₋₁ and Σ (fₜ² + bₜ₋₁²) over the times `start..end`, for the κ of this order.
    fn sums(&self, order: usize, start: usize, end: usize) -> [f64; 2] {
        sums([&self.forward[start..end], &self.backward[start - order..end - order]], |[f, b]| [f * b, f * f + b * b])
    }

    fn raise(&mut self, order: usize, reflection: f64) {
        vectorized(
            #[inline(always)]
            || {
                for (f, b) in self.forward[order..].iter_mut().zip(&mut self.backward) {
                    (*f, *b) = (*f - reflection * *b, *b - reflection * *f);
                }
            },
        );
    }
}
