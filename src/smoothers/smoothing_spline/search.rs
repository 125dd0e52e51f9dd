//! The choice of spar: by cross-validation, or to reach given degrees of freedom.

use super::Criterion;
use super::sites::Sites;
use super::system::{Equation, SPARS, System};
use crate::numeric::scalar_search::{find_minimum, find_root};
use crate::numeric::simd::vectorized;
use crate::numeric::sort::{Sorted, argsort};
use crate::runtime::{Result, memory, parallel, pass, progress};
use crate::smoothers::Training;
use crate::smoothers::spline::band::{Estimate, Row};
use crate::smoothers::spline::lanes::{Lanes, Number, TRIALS};
use crate::smoothers::spline::reduction::Points;

const FIRST_SPAR: f64 = -1.5;
const STEP: f64 = 0.1;
/// The scan ends once the fit is this near a straight line.
const LAST_EDF: f64 = 2.001;
const TOLERANCE: f64 = 1e-6;
/// The rows whose leave-one-out errors one thread sums at a time.
const BLOCK: usize = 4096;
/// Up to this many rows in a span are not worth sharing.
const FEW_ROWS: usize = 64;

/// What one λ gives. `squares` is the RSS, or that of the leave-one-out errors.
#[derive(Clone, Copy)]
struct Trial<T> {
    edf: T,
    squares: T,
}

pub(super) struct Search<'a> {
    system: &'a System,
    /// For leave-one-out errors: every row in ascending order of x, with its first B-spline.
    rows: Option<Vec<(usize, Equation)>>,
    band: Vec<Equation>,
    bands: Vec<Row<Lanes, 4>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(system: &'a System) -> Result<Self> {
        let size = system.data.len();
        Ok(Self { system, rows: None, band: memory::with_capacity(size)?, bands: memory::with_capacity(size)? })
    }

    fn one(&mut self, spar: f64) -> Result<Trial<f64>> {
        progress::checkpoint()?;
        try_lambda(self.system, self.rows.as_deref(), self.system.lambda(spar), &mut self.band)
    }

    fn several(&mut self, spars: [f64; TRIALS]) -> Result<[(f64, Trial<f64>); TRIALS]> {
        progress::checkpoint()?;
        let lambdas = Lanes(spars.map(|spar| self.system.lambda(spar)));
        let Trial { edf, squares } = try_lambda(self.system, self.rows.as_deref(), lambdas, &mut self.bands)?;
        Ok(std::array::from_fn(|lane| (spars[lane], Trial { edf: edf.0[lane], squares: squares.0[lane] })))
    }

    /// The spar at which tr L = `df`, with that trace.
    pub(super) fn by_degrees(mut self, df: f64) -> Result<(f64, f64)> {
        // The logarithm is nearly linear in spar.
        let excess = |edf: f64| if (edf - df).abs() < 1e-9 { 0.0 } else { (edf / df).ln() };
        let scan = self.several([*SPARS.start(), -1.0, 0.0, 0.6, 1.2, 2.0, 3.5, *SPARS.end()])?;
        let scan = scan.map(|(spar, trial)| (spar, excess(trial.edf)));
        let spar = match scan.iter().position(|point| point.1 <= 0.0) {
            Some(0) => scan[0].0,
            Some(next) => find_root(|spar| Ok(excess(self.one(spar)?.edf)), scan[next - 1], scan[next], 1e-13)?,
            None => scan[TRIALS - 1].0,
        };
        Ok((spar, self.one(spar)?.edf))
    }

    /// The spar with the least criterion, with its edf.
    pub(super) fn by_criterion(
        mut self,
        criterion: Criterion,
        training: &Training,
        rows: Points,
        sites: &Sites,
    ) -> Result<(f64, f64)> {
        if criterion == Criterion::Loocv {
            self.rows = Some(self.equations(training, rows, sites)?);
        }
        let n = training.count as f64;
        let score = |Trial { edf, squares }: Trial<f64>| match criterion {
            // Near interpolation both criteria have false minima.
            _ if edf > (n / 2.0).max(4.0) || edf >= n => f64::INFINITY,
            Criterion::Gcv => training.significant(squares) / (1.0 - edf / n).powi(2),
            Criterion::Loocv => training.significant(squares),
        };
        let (mut best, mut last) = ((FIRST_SPAR, f64::INFINITY), FIRST_SPAR);
        'scan: for batch in 0.. {
            let spars = std::array::from_fn(|lane| FIRST_SPAR + STEP * (batch * TRIALS + lane) as f64);
            for (spar, trial) in self.several(spars)? {
                last = spar;
                if score(trial) <= best.1 {
                    best = (spar, score(trial));
                }
                if trial.edf < LAST_EDF || spar + STEP > *SPARS.end() {
                    break 'scan;
                }
            }
        }
        if best.1 > 0.0 && best.1.is_finite() {
            let bracket = ((best.0 - STEP).max(FIRST_SPAR), (best.0 + STEP).min(last));
            best = find_minimum(|spar| self.one(spar).map(score), bracket, best, TOLERANCE)?;
        }
        Ok((best.0, self.one(best.0)?.edf))
    }

    fn equations(&self, training: &Training, rows: Points, sites: &Sites) -> Result<Vec<(usize, Equation)>> {
        let (basis, Sorted { values, order }) = (&self.system.basis, argsort(rows.x)?);
        let locator = basis.locator();
        pass::zip(&sites.of(&values)?, &order, |site, row| {
            let (span, y) = (locator.locate(site), training.units.standardize(rows.y[row as usize]));
            (span, Row { weight: rows.weight(row as usize), values: basis.values(span, site), y })
        })
    }
}

fn try_lambda<T: Number>(
    system: &System,
    rows: Option<&[(usize, Equation)]>,
    lambda: T,
    band: &mut Vec<Row<T, 4>>,
) -> Result<Trial<T>> {
    let (mut remaining, mut deferred) = (rows.unwrap_or_default(), Vec::new());
    let (edf, rss, errors) = vectorized(
        #[inline(always)]
        || {
            system.factor(lambda, band);
            let mut estimate = Estimate::new();
            let (mut edf, mut rss, mut errors) = (T::from(0.0), T::from(system.rss), T::from(0.0));
            for (first, (row, data)) in band.iter().zip(&system.data).enumerate().rev() {
                estimate.step_back(row);
                let (mean, variance) = estimate.at(&data.values);
                let residual = mean - data.y.into();
                edf = edf + variance * data.weight.into();
                rss = rss + residual * residual * data.weight.into();
                if remaining.len() > FEW_ROWS && remaining[remaining.len() - 1 - FEW_ROWS].0 == first {
                    let (earlier, own) = remaining.split_at(remaining.partition_point(|row| row.0 < first));
                    let estimate = estimate.clone();
                    deferred.extend(own.chunks(BLOCK).map(move |block| (block, estimate.clone())));
                    remaining = earlier;
                }
                while let [earlier @ .., (own, row)] = remaining
                    && *own == first
                {
                    (errors, remaining) = (errors + left_out(row, &estimate), earlier);
                }
            }
            (edf, rss, errors)
        },
    );
    let Some(rows) = rows else { return Ok(Trial { edf, squares: rss }) };
    let cost = rows.len() / deferred.len().max(1) * (4 + size_of::<T>() / 8);
    let parts = parallel::map(deferred.len(), cost, |block| {
        let (rows, estimate) = &deferred[block];
        Ok(vectorized(
            #[inline(always)]
            || {
                let mut total = T::from(0.0);
                for (_, row) in *rows {
                    total = total + left_out(row, estimate);
                }
                total
            },
        ))
    })?;
    Ok(Trial { edf, squares: parts.into_iter().fold(errors, T::add) })
}

/// A row's weighted squared error when it is left out of the fit.
#[inline(always)]
fn left_out<T: Number>(row: &Equation, estimate: &Estimate<T, 4>) -> T {
    let (mean, variance) = estimate.at(&row.values);
    let error = (mean - row.y.into()).zip_with(
        variance,
        #[inline(always)]
        |residual, variance| residual / (1.0 - row.weight * variance),
    );
    error * error * row.weight.into()
}
