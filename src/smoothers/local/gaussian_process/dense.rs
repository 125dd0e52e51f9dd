//! The route that forms C = K + ratio²·I and factors it.

use super::{Evidence, Shape};
use crate::numeric::large_cholesky::LargeCholesky;
use crate::numeric::simd::update;
use crate::numeric::sum::{dot, min_max, sums};
use crate::runtime::{Columns, Result, memory, parallel};
use crate::smoothers::local::sums::design::{Axis, squared_distances};

/// Variances are solved for so many points at a time, always, so that no point's bits depend on the others.
const BATCH: usize = 48;

#[derive(Debug, Clone)]
pub(super) struct Rows {
    columns: Vec<Vec<f64>>,
    ranges: Vec<(f64, f64)>,
    y: Vec<f64>,
}

impl Rows {
    pub(super) fn new(columns: Vec<Vec<f64>>, y: Vec<f64>) -> Self {
        Self { ranges: columns.iter().map(|column| min_max(column)).collect(), columns, y }
    }

    pub(super) fn len(&self) -> usize {
        self.y.len()
    }

    /// Half of the rows, unless y is constant on them and so says nothing of the parameters.
    pub(super) fn every_second(&self) -> Option<Self> {
        let half = |values: &Vec<f64>| values.iter().step_by(2).copied().collect();
        let half = Self::new(self.columns.iter().map(half).collect(), half(&self.y));
        half.y.iter().any(|&y| y != half.y[0]).then_some(half)
    }

    /// The columns from row `first` on, in length scales.
    fn axes(&self, shape: &Shape, first: usize) -> Vec<Axis<'_>> {
        let axis = |j: usize| Axis::new(&self.columns[j][first..], self.ranges[j], shape.length_scale[j]);
        (0..self.columns.len()).map(axis).collect()
    }

    fn row(&self, row: usize) -> Vec<f64> {
        self.columns.iter().map(|column| column[row]).collect()
    }

    /// Writes the correlations of a point with the rows from `first` on.
    fn correlations(&self, shape: &Shape, point: &[f64], first: usize, out: &mut [f64]) {
        let outside = squared_distances(&self.axes(shape, first), point, out);
        shape.kernel.correlations(out, outside);
    }
}

/// The process given its rows.
#[derive(Debug, Clone)]
pub(super) struct Dense {
    rows: Rows,
    shape: Shape,
    factor: LargeCholesky,
    /// C⁻¹y.
    solved: Vec<f64>,
    quadratic: f64,
}

impl Dense {
    /// It is `None` if rounding has made C singular.
    pub(super) fn new(rows: Rows, shape: &Shape) -> Result<Option<Self>> {
        let fill = |row: usize, column: &mut [f64]| {
            rows.correlations(shape, &rows.row(row), row, column);
            column[0] += shape.ratio * shape.ratio;
        };
        let Some(factor) = LargeCholesky::new(rows.len(), &fill)? else { return Ok(None) };
        let mut solved = rows.y.clone();
        factor.forward(&mut solved)?;
        let quadratic = dot(&solved, &solved);
        factor.backward(&mut solved)?;
        Ok(Some(Self { rows, shape: shape.clone(), factor, solved, quadratic }))
    }

    pub(super) fn evidence(&self) -> Evidence {
        Evidence {
            rows: self.rows.len() as f64,
            quadratic: self.quadratic,
            log_determinant: self.factor.log_determinant(),
        }
    }

    /// The derivatives of the loss, at a fixed signal, in the logarithms of the length scales and of the ratio:
    /// ½·Σ(C⁻¹ − C⁻¹yyᵀC⁻¹/signal²)∘∂C.
    pub(super) fn gradient(&self, signal: f64) -> Result<Vec<f64>> {
        let (rows, shape, count) = (&self.rows, &self.shape, self.rows.columns.len());
        self.factor.total_over_inverse(count + 1, &|row, inverse, totals| {
            let (axes, point, pull) = (rows.axes(shape, row), rows.row(row), self.solved[row] / (signal * signal));
            totals[count] += shape.ratio * shape.ratio * (inverse[0] - pull * self.solved[row]);
            let mut slopes = vec![0.0; inverse.len()];
            squared_distances(&axes, &point, &mut slopes);
            shape.kernel.slopes(&mut slopes);
            update(inverse, [&self.solved[row..], &slopes], move |entry, [solved, slope]| {
                (entry - pull * solved) * slope
            });
            for ((total, axis), at) in totals.iter_mut().zip(axes).zip(point) {
                *total += sums([inverse, axis.values], |[entry, x]| [entry * ((x - at) * axis.scale).powi(2)])[0];
            }
        })
    }

    pub(super) fn edf(&self) -> Result<f64> {
        let trace = self.factor.total_over_inverse(1, &|_, inverse, total| total[0] += inverse[0])?[0];
        Ok((self.rows.len() as f64 - self.shape.ratio.powi(2) * trace).max(0.0))
    }

    fn correlations(&self, points: &Columns, index: usize, out: &mut [f64]) {
        let point: Vec<f64> = points.iter().map(|column| column[index]).collect();
        self.rows.correlations(&self.shape, &point, 0, out);
    }

    pub(super) fn means(&self, points: &Columns) -> Result<Vec<f64>> {
        let n = self.rows.len();
        let mean = |correlations: &mut Vec<f64>, index| {
            self.correlations(points, index, correlations);
            Ok(dot(correlations, &self.solved))
        };
        parallel::map_with(points[0].len(), 3 * n, || memory::zeros(n), mean)
    }

    /// The posterior variances, over signal².
    pub(super) fn variances(&self, points: &Columns) -> Result<Vec<f64>> {
        let (n, mut variances) = (self.rows.len(), memory::zeros(points[0].len())?);
        let batches = variances.chunks_mut(BATCH).enumerate();
        parallel::for_each_with(
            batches,
            n * n,
            || memory::zeros(n * BATCH),
            |block: &mut Vec<f64>, (batch, variances)| {
                block.fill(0.0);
                for (index, column) in (batch * BATCH..).zip(block.chunks_mut(n).take(variances.len())) {
                    self.correlations(points, index, column);
                }
                self.factor.forward(block)?;
                variances
                    .iter_mut()
                    .zip(block.chunks(n))
                    .for_each(|(variance, column)| *variance = 1.0 - dot(column, column));
                Ok(())
            },
        )?;
        Ok(variances)
    }
}
