//! The least-squares fit of one regime.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis};

use super::sample::Sample;
use crate::numeric::centering::Centering;
use crate::numeric::least_squares::{LeastSquares, Triangle};
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, memory, parallel, pass};

/// A column is absent from a regime if the earlier ones leave less than this share of its centred length.
pub(super) const RANK_TOLERANCE: f64 = 1e-10;

/// A regime's fit. What it returns is in the units of the sample's columns.
#[derive(Debug, Clone)]
pub(super) struct Fit {
    pub(super) rows: Range<usize>,
    /// 0 if it is only rounding.
    pub(super) rss: f64,
    centerings: Vec<Centering>,
    solved: LeastSquares,
}

impl Sample {
    pub(super) fn fit(&self, rows: Range<usize>) -> Result<Fit> {
        let column = |j: usize| &self.columns[j][rows.clone()];
        let centerings: Vec<_> = (0..self.k()).map(|j| Centering::of(column(j))).collect();
        let factor =
            Triangle::of_table(rows.len(), self.k(), &|j, block, out| centerings[j].write(&column(j)[block], out))?;
        let mut fit = Fit { rows, rss: 0.0, centerings, solved: factor.solve(RANK_TOLERANCE) };
        fit.rss = self.unless_rounding(fit.squares_left(self.k() - 1));
        Ok(fit)
    }

    /// The fit of each regime between these breaks.
    pub(super) fn fit_regimes(&self, breaks: &[usize]) -> Result<Vec<Fit>> {
        let regimes = self.regime_rows(breaks);
        let cost = 500 + 3 * self.k() * self.rows() / regimes.len();
        parallel::map(regimes.len(), cost, |regime| self.fit(regimes[regime].clone()))
    }
}

pub(super) fn total_rss(regimes: &[Fit]) -> f64 {
    regimes.iter().map(|regime| regime.rss).sum()
}

impl Fit {
    fn target(&self) -> Centering {
        self.centerings[self.centerings.len() - 1]
    }

    fn squares_left(&self, regressors: usize) -> f64 {
        self.solved.rss(regressors) / self.target().factor / self.target().factor
    }

    /// The regressors that are not absent.
    pub(super) fn kept(&self) -> &[usize] {
        self.solved.kept()
    }

    pub(super) fn rank(&self) -> usize {
        1 + self.kept().len()
    }

    /// Σ(y − ȳ)².
    pub(super) fn total_squares(&self) -> f64 {
        self.squares_left(0)
    }

    pub(super) fn largest_target(&self) -> f64 {
        self.target().high.max(-self.target().low)
    }

    /// The slopes of the scaled deviations.
    fn slopes(&self) -> Vec<f64> {
        self.solved.coefficients(self.centerings.len() - 1)
    }

    /// The intercept and the slopes of the function `level` + Σ slope·(scaled deviation of a regressor).
    fn in_columns(&self, level: f64, slopes: impl Iterator<Item = f64>) -> Array1<f64> {
        let mut coefficients = vec![level];
        for (slope, centering) in slopes.zip(&self.centerings) {
            coefficients.push(slope * centering.factor);
            coefficients[0] -= slope * centering.factor * centering.mean();
        }
        coefficients.into()
    }

    pub(super) fn coefficients(&self) -> Array1<f64> {
        self.in_columns(self.target().mean(), self.slopes().iter().map(|slope| slope / self.target().factor))
    }

    /// Adds `sign` times the fitted function, less the mean of y, at the rows of these regressors.
    fn add_explained<'a>(&self, regressors: impl Iterator<Item = &'a [f64]>, sign: f64, out: &mut [f64]) {
        for ((slope, centering), column) in
            self.slopes().into_iter().zip(self.centerings.iter().copied()).zip(regressors)
        {
            let weight = sign * slope / self.target().factor;
            vectorized(
                #[inline(always)]
                || out.iter_mut().zip(column).for_each(|(sum, &value)| *sum += weight * centering.apply(value)),
            );
        }
    }

    /// The fitted function at `count` rows of regressors.
    pub(super) fn predict<'a>(&self, regressors: impl Iterator<Item = &'a [f64]>, count: usize) -> Result<Vec<f64>> {
        let (mut predictions, mean) = (memory::zeros(count)?, self.target().mean());
        self.add_explained(regressors, 1.0, &mut predictions);
        predictions.iter_mut().for_each(|prediction| *prediction += mean);
        Ok(predictions)
    }

    /// y less the fitted function, on any rows of the sample.
    pub(super) fn residuals_on(&self, sample: &Sample, rows: Range<usize>) -> Result<Vec<f64>> {
        let (target, unit) = (self.target(), 1.0 / self.target().factor);
        let mut residuals = pass::map(&sample.y()[rows.clone()], move |y| target.apply(y) * unit)?;
        self.add_explained(sample.columns.iter().map(|column| &column[rows.clone()]), -1.0, &mut residuals);
        Ok(residuals)
    }

    pub(super) fn residuals(&self, sample: &Sample) -> Result<Vec<f64>> {
        self.residuals_on(sample, self.rows.clone())
    }

    /// Orthonormal columns that span the regime's design, the constant first. Each is a row of the result.
    pub(super) fn basis(&self, sample: &Sample) -> Result<Array2<f64>> {
        const BLOCK: usize = 2048;
        let mut basis = memory::matrix(self.rank(), self.rows.len())?;
        let blocks = basis.axis_chunks_iter_mut(Axis(1), BLOCK).zip(self.rows.clone().step_by(BLOCK));
        parallel::for_each(blocks, self.rows.len().min(BLOCK) * 2 * sample.row_cost(), |(mut block, first)| {
            let mut row = vec![0.0; sample.k() - 1];
            let mut whitened = vec![1.0 / (self.rows.len() as f64).sqrt(); self.rank()];
            for (at, t) in (first..first + block.ncols()).enumerate() {
                row.iter_mut()
                    .enumerate()
                    .for_each(|(j, value)| *value = self.centerings[j].apply(sample.columns[j][t]));
                self.solved.whiten(&row, &mut whitened[1..]);
                whitened.iter().enumerate().for_each(|(j, &value)| block[[j, at]] = value);
            }
            Ok(())
        })?;
        Ok(basis)
    }

    /// Column j holds the intercept and the slopes that make column j of the [`basis`](Self::basis).
    pub(super) fn basis_coefficients(&self) -> Array2<f64> {
        let mut coefficients = Array2::zeros((self.centerings.len(), self.rank()));
        coefficients[[0, 0]] = 1.0 / (self.rows.len() as f64).sqrt();
        for j in 1..self.rank() {
            let unit: Vec<f64> = (1..=j).map(|i| f64::from(i == j)).collect();
            coefficients.column_mut(j).assign(&self.in_columns(0.0, self.solved.unwhiten(&unit).into_iter()));
        }
        coefficients
    }
}
