//! Least-squares trends in time t = 0…n − 1.

use crate::numeric::centering::Centering;
use crate::numeric::least_squares::subtract_multiple;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{dot, sums, totals};
use crate::runtime::{Result, check, memory, progress};

/// The times 0, 1, 2, … of one block, as a table that vector code can load.
const TIMES: [f64; 1024] = {
    let (mut times, mut t) = ([0.0; 1024], 0);
    while t < times.len() {
        times[t] = t as f64;
        t += 1;
    }
    times
};

/// A least-squares line through a series, or its mean alone.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    pub(crate) centering: Centering,
    /// In the units of the centering.
    scaled_slope: f64,
    middle: f64,
}

impl Line {
    /// The line of slope 0 at what the centering subtracts.
    pub(crate) fn level(centering: Centering) -> Self {
        Self { centering, scaled_slope: 0.0, middle: 0.0 }
    }

    /// The least-squares line of a series that is not empty.
    pub(crate) fn fit(x: &[f64]) -> Self {
        let (centering, n) = (Centering::of(x), x.len() as f64);
        let middle = (n - 1.0) / 2.0;
        let [moment] = totals(x.chunks(TIMES.len()).enumerate().map(|(index, block)| {
            let start = (index * TIMES.len()) as f64 - middle;
            sums([block, &TIMES[..block.len()]], |[value, t]| [centering.apply(value) * (start + t)])
        }));
        Self { centering, scaled_slope: if x.len() > 1 { 12.0 * moment / (n * (n * n - 1.0)) } else { 0.0 }, middle }
    }

    pub(crate) fn slope(&self) -> f64 {
        self.scaled_slope / self.centering.factor
    }

    /// What the line leaves of the value at time `t`, times the factor of the centering.
    #[inline(always)]
    pub(crate) fn scaled_residual(&self, t: f64, value: f64) -> f64 {
        self.centering.apply(value) - self.scaled_slope * (t - self.middle)
    }

    /// Subtracts the line from a series.
    pub(crate) fn remove(self, x: &mut [f64]) {
        let unit = 1.0 / self.centering.factor;
        vectorized(
            #[inline(always)]
            || {
                for (index, block) in x.chunks_mut(TIMES.len()).enumerate() {
                    let start = (index * TIMES.len()) as f64;
                    for (value, t) in block.iter_mut().zip(&TIMES) {
                        *value = self.scaled_residual(start + t, *value) * unit;
                    }
                }
            },
        );
    }
}

/// Subtracts the least-squares polynomial of a degree below n, mean included, in O(n·degree).
pub(crate) fn remove_polynomial(x: &mut [f64], degree: usize) -> Result<()> {
    if degree < 2 {
        if degree == 0 { Line::level(Centering::of(x)) } else { Line::fit(x) }.remove(x);
        return Ok(());
    }
    let (n, centering) = (x.len(), Centering::of(x));
    // The three-term recurrence stays orthogonal only up to a degree of about 2√n. Past it, use all earlier columns.
    let remembered = if degree.saturating_mul(degree) <= 4 * n { 2 } else { degree };
    check::terms("detrend", &[n, degree, remembered])?;
    memory::ensure_available::<f64>(&[n, remembered])?;
    x.iter_mut().for_each(|value| *value = centering.apply(*value));
    let middle = (n - 1) as f64 / 2.0;
    let mut basis = vec![memory::collect(std::iter::repeat_n(1.0 / (n as f64).sqrt(), n))?];
    let project_out = |values: &mut [f64], unit: &[f64]| {
        let share = dot(values, unit);
        vectorized(
            #[inline(always)]
            || subtract_multiple(values, share, unit),
        );
    };
    for _ in 0..degree {
        progress::checkpoint()?;
        let mut next =
            memory::collect(basis[basis.len() - 1].iter().enumerate().map(|(t, q)| (t as f64 - middle) * q))?;
        basis.iter().rev().for_each(|unit| project_out(&mut next, unit));
        let shrink = 1.0 / dot(&next, &next).sqrt();
        next.iter_mut().for_each(|value| *value *= shrink);
        project_out(x, &next);
        if basis.len() == remembered {
            basis.remove(0);
        }
        basis.push(next);
    }
    x.iter_mut().for_each(|value| *value /= centering.factor);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_polynomial_leaves_nothing() {
        for (n, degree) in [(3000, 1), (3000, 3), (3000, 100), (200, 198)] {
            let chebyshev = |t: i32| (degree as f64 * (2.0 * f64::from(t) / f64::from(n - 1) - 1.0).acos()).cos();
            let mut x: Vec<f64> = (0..n).map(|t| 5.0 + chebyshev(t)).collect();
            remove_polynomial(&mut x, degree).unwrap();
            assert!(x.iter().all(|value| value.abs() < 1e-11), "{n}, {degree}");
        }
    }
}
