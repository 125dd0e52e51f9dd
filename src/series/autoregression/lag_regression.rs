//! Least squares of a series on an intercept and its own lags.

use super::reflections::{EXACT, WELL_CONDITIONED};
use crate::numeric::centering::Centering;
use crate::numeric::cholesky::inner;
use crate::numeric::least_squares::{LeastSquares, Triangle};
use crate::numeric::sum::sums;
use crate::runtime::{Result, check, memory};
use crate::series::lag_products::{Centred, lag_products};

/// A lag of which the earlier ones leave less than this share gets the coefficient 0.
const RANK_TOLERANCE: f64 = 1e-10;

/// What the fits of every order up to a limit share. Sums are in the units of the series' centering.
pub(super) struct LagRegression<'a> {
    series: Centred<'a>,
    products: Vec<f64>,
    total: f64,
}

/// The fits of the rows t ≥ P on the first 0…P lags.
pub(super) struct LagFit {
    fit: LeastSquares,
    /// For each lag from 0, its mean over those rows, and the factor that its column was scaled by.
    columns: Vec<(f64, f64)>,
}

impl<'a> LagRegression<'a> {
    pub(super) fn new(series: Centred<'a>, max_order: usize) -> Result<Self> {
        let [total] = sums([series.0], |[value]| [series.1.apply(value)]);
        Ok(Self { series, products: lag_products(series, series, max_order)?, total })
    }

    pub(super) fn fit(&self, order: usize) -> Result<LagFit> {
        self.by_cholesky(order)?.map_or_else(|| self.by_rows(order), Ok)
    }

    /// Neighbouring entries of the cross-product matrix differ by one term at each end, so it costs O(P²).
    fn by_cholesky(&self, order: usize) -> Result<Option<LagFit>> {
        let (x, centering) = self.series;
        let (size, rows) = (order + 1, (x.len() - order) as f64);
        let latest_first =
            |values: &[f64]| values.iter().rev().map(|&value| centering.apply(value)).collect::<Vec<_>>();
        let (head, tail) = (latest_first(&x[..order]), latest_first(&x[x.len() - order..]));
        let mut means = vec![(self.total - head.iter().sum::<f64>()) / rows];
        (0..order).for_each(|lag| means.push(means[lag] + (head[lag] - tail[lag]) / rows));
        let mut gram = memory::matrix::<f64>(size, size)?;
        for gap in 0..size {
            let mut sum = self.products[gap] - inner(&head, &head[gap..]);
            for (i, j) in (gap..size).enumerate() {
                gram[[i, j]] = sum - rows * means[i] * means[j];
                if j < order {
                    sum += head[i] * head[j] - tail[i] * tail[j];
                }
            }
        }
        // A huge value at either end cancels in these differences.
        if gram.diag().iter().any(|&squares| squares < 0.01 * self.products[0]) {
            return Ok(None);
        }
        let entry = |i: usize, j: usize| if j < order { gram[[i + 1, j + 1]] } else { gram[[0, (i + 1) % size]] };
        let columns = means.iter().map(|&mean| (mean, 1.0)).collect();
        Ok(Triangle::of_gram(size, WELL_CONDITIONED, &entry)?.map(|factor| LagFit { fit: factor.solve(0.0), columns }))
    }

    fn by_rows(&self, order: usize) -> Result<LagFit> {
        let (x, whole) = self.series;
        check::terms("order", &[x.len(), order, order])?;
        let lagged = |lag: usize| &x[order - lag..x.len() - lag];
        let centerings: Vec<_> = (0..=order).map(|lag| Centering::of(lagged(lag))).collect();
        let factor = Triangle::of_table(x.len() - order, order + 1, &|column, rows, out| {
            let lag = (column + 1) % (order + 1);
            centerings[lag].write(&lagged(lag)[rows], out);
        })?;
        let describe = |(lag, own): (usize, &Centering)| {
            let (first, ratio) = (lagged(lag)[0], own.factor / whole.factor);
            (whole.apply(first) - own.apply(first) / ratio, ratio)
        };
        Ok(LagFit { fit: factor.solve(RANK_TOLERANCE), columns: centerings.iter().enumerate().map(describe).collect() })
    }
}

impl LagFit {
    /// The residual sum of squares on this many lags.
    pub(super) fn rss(&self, lags: usize) -> f64 {
        let rss = self.fit.rss(lags);
        if rss <= EXACT * self.fit.rss(0) { 0.0 } else { rss / self.columns[0].1 / self.columns[0].1 }
    }

    /// The coefficients of all the lags, and the intercept for the scaled deviations.
    pub(super) fn solution(&self) -> (Vec<f64>, f64) {
        let (mut intercept, target_factor) = self.columns[0];
        let mut coefficients = self.fit.coefficients(self.columns.len() - 1);
        for (coefficient, (mean, factor)) in coefficients.iter_mut().zip(&self.columns[1..]) {
            *coefficient *= factor / target_factor;
            intercept -= *coefficient * mean;
        }
        (coefficients, intercept)
    }
}
