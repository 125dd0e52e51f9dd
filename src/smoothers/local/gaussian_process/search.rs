//! The parameters with the greatest marginal likelihood. A point of the search holds the logarithm of each length
//! scale over its unit, and last that of noise/signal.

use super::dense::{self, Dense};
use super::{Covariance, Rows, Shape};
use crate::numeric::bounded_search::{Position, minimize};
use crate::numeric::search::first_least;
use crate::runtime::{Result, parallel};
use crate::smoothers::Training;
use crate::smoothers::local::spread::deviation;

/// The bounds of noise/signal.
pub(super) const RATIOS: (f64, f64) = (1e-5, 1e5);
/// The bounds of a length scale, in standard deviations of its column.
const LENGTHS: (f64, f64) = (1e-3, 1e3);
/// The starts, the smoothest first.
const LENGTH_GRID: [f64; 5] = [3.0, 1.0, 0.3, 0.1, 0.03];
const RATIO_GRID: [f64; 3] = [1.0, 0.3, 0.03];
/// With more rows, the dense search starts from its result on every second row.
const GRID_ROWS: usize = 500;
/// The step of the central differences on the Kalman route, where the extra trials ride in spare lanes.
const DIFFERENCE: f64 = 3e-5;

/// What the likelihood needs of C = K + ratio²·I.
#[derive(Debug, Clone, Copy)]
pub(super) struct Evidence {
    pub(super) rows: f64,
    /// yᵀC⁻¹y.
    pub(super) quadratic: f64,
    pub(super) log_determinant: f64,
}

/// How the signal follows from the other parameters.
#[derive(Debug, Clone, Copy)]
pub(super) enum Signal {
    Given(f64),
    /// The most likely that is not below this.
    AtLeast(f64),
    /// This noise over the ratio.
    FromNoise(f64),
}

impl Signal {
    pub(super) fn value(self, evidence: Evidence, ratio: f64) -> f64 {
        match self {
            Self::Given(signal) => signal,
            Self::AtLeast(least) => (evidence.quadratic / evidence.rows).sqrt().max(least),
            Self::FromNoise(noise) => noise / ratio,
        }
    }

    /// Minus the log marginal likelihood, without its constant.
    pub(super) fn loss(self, evidence: Evidence, ratio: f64) -> f64 {
        let signal = self.value(evidence, ratio);
        let misfit = if evidence.quadratic > 0.0 { evidence.quadratic / (signal * signal) } else { 0.0 };
        0.5 * (misfit + evidence.log_determinant) + evidence.rows * signal.ln()
    }
}

struct Search {
    kernel: Covariance,
    units: Vec<f64>,
    /// A parameter that is given has equal bounds.
    bounds: Vec<(f64, f64)>,
    signal: Signal,
    starts: Vec<Vec<f64>>,
}

/// The shape that is given or most likely, and the rule for its signal. `signal` and `noise` are in standard units.
pub(super) fn best_shape(
    training: &Training,
    rows: &Rows,
    kernel: Covariance,
    length_scale: Option<Vec<f64>>,
    signal: Option<f64>,
    noise: Option<f64>,
) -> Result<(Shape, Signal)> {
    let (spread, columns) = ((training.total / training.count as f64).sqrt(), training.columns.len());
    let on_floor = |noise: f64| (Signal::AtLeast(noise / RATIOS.0), Some(RATIOS.0));
    let (rule, ratio) = match (signal, noise) {
        (Some(signal), noise) => (Signal::Given(signal), noise.map(|noise| (noise / signal).clamp(RATIOS.0, 1e15))),
        (None, None) => (Signal::AtLeast(0.0), None),
        (None, Some(noise)) if noise <= RATIOS.0 * spread => on_floor(noise),
        (None, Some(noise)) => (Signal::FromNoise(noise), None),
    };
    let (lengths, length_bounds) =
        if length_scale.is_some() { (&[1.0][..], (1.0, 1.0)) } else { (&LENGTH_GRID[..], LENGTHS) };
    let (ratios, ratio_bounds) = match (rule, ratio) {
        (_, Some(ratio)) => (vec![ratio], (ratio, ratio)),
        (Signal::FromNoise(noise), _) => (vec![(noise / spread).min(RATIOS.1)], RATIOS),
        _ => (RATIO_GRID.to_vec(), RATIOS),
    };
    let point = |length: f64, ratio: f64| std::iter::repeat_n(length, columns).chain([ratio]).map(f64::ln);
    let mut search = Search {
        kernel,
        units: length_scale.unwrap_or_else(|| training.columns.iter().map(|column| deviation(column)).collect()),
        bounds: point(length_bounds.0, ratio_bounds.0).zip(point(length_bounds.1, ratio_bounds.1)).collect(),
        signal: rule,
        starts: lengths
            .iter()
            .flat_map(|&length| ratios.iter().map(move |&ratio| point(length, ratio).collect()))
            .collect(),
    };
    let mut found = search.run(rows)?;
    let floor = RATIOS.0.ln();
    // A noise that is too small for the signal that the data ask for is raised, as 0 is.
    if let (Signal::FromNoise(noise), true) = (rule, found[columns] == floor) {
        (search.signal, search.bounds[columns], search.starts) = (on_floor(noise).0, (floor, floor), vec![found]);
        found = search.run(rows)?;
    }
    let mut shape = search.shape(&found);
    shape.ratio = ratio.unwrap_or(if found[columns] == floor { RATIOS.0 } else { shape.ratio });
    Ok((shape, search.signal))
}

impl Search {
    fn shape(&self, point: &[f64]) -> Shape {
        let length_scale = self.units.iter().zip(point).map(|(unit, log)| (unit * log.exp()).min(f64::MAX)).collect();
        Shape { kernel: self.kernel, length_scale, ratio: point[self.units.len()].exp() }
    }

    fn run(&self, rows: &Rows) -> Result<Vec<f64>> {
        if self.bounds.iter().all(|(low, high)| low == high) {
            return Ok(self.starts[0].clone());
        }
        let chain = match rows {
            Rows::Dense(rows) => return Ok(self.run_dense(rows)?.point),
            Rows::Chain(chain) => chain,
        };
        let losses = |points: &[Vec<f64>]| -> Result<Vec<f64>> {
            let shapes: Vec<Shape> = points.iter().map(|point| self.shape(point)).collect();
            Ok(chain
                .evidence(&shapes)?
                .into_iter()
                .zip(shapes)
                .map(|(e, shape)| self.signal.loss(e, shape.ratio))
                .collect())
        };
        let slope = |point: &[f64]| {
            let moved = |[a, b]: [f64; 2]| vec![point[0] + a * DIFFERENCE, point[1] + b * DIFFERENCE];
            let at = losses(&[[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]].map(moved))?;
            Ok((at[0], [at[1] - at[2], at[3] - at[4]].map(|rise| rise / (2.0 * DIFFERENCE)).to_vec()))
        };
        let start = self.starts[first_least(&losses(&self.starts)?)].clone();
        Ok(minimize(&slope, start.into(), &self.bounds, tolerance(chain.rows()))?.point)
    }

    fn run_dense(&self, rows: &dense::Rows) -> Result<Position> {
        let start = if let Some(half) = rows.every_second().filter(|_| rows.len() > GRID_ROWS) {
            let mut start = self.run_dense(&half)?;
            // The information on the length scales grows more slowly than the rows do.
            start.curvature.iter_mut().flatten().for_each(|entry| *entry *= 1.7);
            start
        } else {
            let losses = parallel::map(self.starts.len(), rows.len().pow(2) * 10, |index| {
                let shape = self.shape(&self.starts[index]);
                let loss = |dense: Dense| self.signal.loss(dense.evidence(), shape.ratio);
                Ok(Dense::new(rows.clone(), &shape)?.map_or(f64::INFINITY, loss))
            })?;
            self.starts[first_least(&losses)].clone().into()
        };
        let slope = |point: &[f64]| {
            let shape = self.shape(point);
            let Some(dense) = Dense::new(rows.clone(), &shape)? else {
                return Ok((f64::INFINITY, vec![0.0; point.len()]));
            };
            let (evidence, signal) = (dense.evidence(), self.signal.value(dense.evidence(), shape.ratio));
            let mut gradient = dense.gradient(signal)?;
            if matches!(self.signal, Signal::FromNoise(_)) {
                gradient[self.units.len()] += evidence.quadratic / (signal * signal) - evidence.rows;
            }
            Ok((self.signal.loss(evidence, shape.ratio), gradient))
        };
        minimize(&slope, start, &self.bounds, tolerance(rows.len()))
    }
}

/// A slope this small leaves a gain far below the likelihood's own sampling error.
fn tolerance(rows: usize) -> f64 {
    1e-4 * (rows as f64).sqrt()
}
