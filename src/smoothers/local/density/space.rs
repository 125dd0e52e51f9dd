//! The density of several columns: O(n) a point.

use std::f64::consts::TAU;

use super::Density;
use crate::numeric::cholesky;
use crate::numeric::sum::{dot, min_max, sum};
use crate::runtime::{Columns, Result, memory, parallel};
use crate::smoothers::local::sums::design::{Axis, check_pairs, gaussian_weights, squared_distances};

/// The rows in coordinates in which the kernel is the standard normal.
#[derive(Debug, Clone)]
pub(super) struct Space {
    columns: Vec<Vec<f64>>,
    ranges: Vec<(f64, f64)>,
}

/// A row of `x` in those coordinates.
fn whitened(density: &Density, x: &Columns, row: usize) -> Vec<f64> {
    let offset = |j: usize| {
        let range = density.sample.ranges[j];
        Axis::new(&x[j], range, density.bandwidth[j]).offset(range.0.midpoint(range.1), x[j][row])
    };
    let mut point: Vec<f64> = (0..x.len()).map(offset).collect();
    density.correlation.iter().for_each(|factor| cholesky::forward(factor, x.len(), &mut point));
    point
}

impl Space {
    pub(super) fn new(density: &Density) -> Result<Self> {
        let (x, n) = (density.data(), density.sample.len());
        let mut columns = x.iter().map(|_| memory::with_capacity(n)).collect::<Result<Vec<_>>>()?;
        for row in 0..n {
            columns.iter_mut().zip(whitened(density, &x, row)).for_each(|(column, value)| column.push(value));
        }
        Ok(Self { ranges: columns.iter().map(|column| min_max(column)).collect(), columns })
    }

    pub(super) fn log_density(&self, density: &Density, points: &Columns) -> Result<Vec<f64>> {
        let (n, count) = (density.sample.len(), self.columns.len());
        check_pairs(n, points[0].len(), count)?;
        let axes: Vec<Axis> =
            self.columns.iter().zip(&self.ranges).map(|(values, &range)| Axis { values, range, scale: 1.0 }).collect();
        let shrink = |j: usize| density.correlation.as_ref().map_or(0.0, |factor| factor[j * (count + 1)].ln());
        let log_volume: f64 = (0..count).map(|j| density.bandwidth[j].ln() + shrink(j) + TAU.ln() / 2.0).sum();
        let at = |kernels: &mut Vec<f64>, row| {
            let outside = squared_distances(&axes, &whitened(density, points, row), kernels);
            let nearest = gaussian_weights(kernels) + outside;
            let total = density.sample.weights.as_ref().map_or_else(|| sum(kernels), |weights| dot(kernels, weights));
            Ok((total / n as f64).ln() - 0.5 * nearest - log_volume)
        };
        parallel::map_with(points[0].len(), 2 * n, || memory::zeros(n), at)
    }
}
