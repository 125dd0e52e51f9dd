//! Deterministic versus stochastic (Casdagli): local linear forecasts from ever more neighbours.

use std::ops::Range;

use super::local_linear::{Forecaster, Library};
use super::series::{Lags, Series, require};
use crate::numeric::search::first_least;
use crate::numeric::sum::{mean, squares_about, totals};
use crate::runtime::{Result, ensure, parallel};

/// The sizes of neighbourhood that are tried by default.
const SIZES: u32 = 20;
/// A signal-to-noise ratio above this is rounding.
const MAX_DECIBELS: f64 = 140.0;
/// More pairs of a query and a library state would take hours.
const MAX_PAIRS: usize = 1_000_000_000_000;
const MAX_DIMENSION: usize = 200;

/// Options of [`dvs`].
#[derive(Debug, Clone, PartialEq)]
pub struct DvsOptions {
    /// The number of coordinates of a state, at most 200: 3.
    pub dimension: usize,
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// How far past a state's last coordinate its target lies.
    pub horizon: Option<usize>,
    /// Increasing numbers of neighbours. By default up to 20, from 2(m + 1) to the whole library.
    pub neighbors: Option<Vec<usize>>,
    /// The share at the end of the series that is forecast from the rest: 0.25. With 0, each state is forecast from
    /// all others outside its Theiler window.
    pub holdout: f64,
    /// The Theiler window, for a `holdout` of 0.
    pub theiler: Option<usize>,
}

impl Default for DvsOptions {
    fn default() -> Self {
        Self { dimension: 3, delay: None, horizon: None, neighbors: None, holdout: 0.25, theiler: None }
    }
}

/// The result of [`dvs`].
#[derive(Debug, Clone, PartialEq)]
pub struct Dvs {
    /// The number of neighbours with the least error.
    pub best_neighbors: usize,
    /// The largest `snr` less the last, in decibels.
    pub nonlinearity: f64,
    /// The numbers of neighbours tried.
    pub neighbors: Vec<usize>,
    /// For each, the mean absolute error in standard deviations.
    pub error: Vec<f64>,
    /// For each, 10·log₁₀ of the targets' variance over the errors', at most 140.
    pub snr: Vec<f64>,
}

/// The errors of least-squares forecasts from the k nearest states, for many k, in O(n²m²).
///
/// A best k that is small means low-dimensional determinism, one in between a nonlinear stochastic process, and the
/// largest a linear one.
pub fn dvs(x: &[f64], options: &DvsOptions) -> Result<Dvs> {
    let series = Series::varying(x)?;
    options.measure(&series, options.lags(&series)?)
}

impl DvsOptions {
    pub(crate) fn lags(&self, series: &Series) -> Result<Lags> {
        ensure!((0.0..1.0).contains(&self.holdout), "holdout must be at least 0 and below 1, not {}", self.holdout);
        ensure!(self.dimension <= MAX_DIMENSION, "dimension can be at most {MAX_DIMENSION}, not {}", self.dimension);
        let theiler = if self.holdout > 0.0 { Some(0) } else { self.theiler };
        series.lags(self.dimension, self.delay, theiler)?.ahead(self.horizon)
    }

    pub(crate) fn measure(&self, series: &Series, lags: Lags) -> Result<Dvs> {
        let (library, queries, largest) = self.split(series.len(), lags)?;
        ensure!(library * queries.len() <= MAX_PAIRS, "dvs visits all pairs, so it takes at most 10^12 of them");
        let neighbors = self.sizes(lags.dimension, largest)?;
        let targets = &series.values[lags.span() + lags.horizon..][queries.clone()];
        let spread = squares_about(targets, mean(targets));
        ensure!(spread > 0.0, "the values of x that would be forecast are constant");

        let library = Library::new(series, lags, library)?;
        let cost = library.len() * (4 + lags.dimension * lags.dimension / 4) + 200 * neighbors.len();
        let (size, scratch) = (queries.len().div_ceil(256).max(8), || Forecaster::new(&library));
        let parts = parallel::map_with(queries.len().div_ceil(size), size * cost, scratch, |forecaster, part| {
            let mut sums = vec![[0.0; 3]; neighbors.len()];
            for query in queries.clone().skip(part * size).take(size) {
                forecaster.residuals(query, &neighbors, |at, miss| {
                    let [absolute, total, squares] = sums[at];
                    sums[at] = [absolute + miss.abs(), total + miss, squares + miss * miss];
                })?;
            }
            Ok(sums)
        })?;
        let count = queries.len() as f64;
        let (error, snr): (Vec<f64>, Vec<f64>) = (0..neighbors.len())
            .map(|at| totals(parts.iter().map(|sums| sums[at])))
            .map(|[absolute, total, squares]| {
                let decibels = 10.0 * (spread / (squares - total * total / count).max(0.0)).log10();
                (absolute / count / series.deviation, decibels.min(MAX_DECIBELS))
            })
            .unzip();
        let nonlinearity = snr.iter().copied().fold(f64::MIN, f64::max) - snr[snr.len() - 1];
        Ok(Dvs { best_neighbors: neighbors[first_least(&error)], nonlinearity, neighbors, error, snr })
    }

    /// The number of library states, the queries, and the most neighbours that every query has.
    fn split(&self, n: usize, lags: Lags) -> Result<(usize, Range<usize>, usize)> {
        let fewest = self.neighbors.as_ref().map_or(2, |_| 1) * (lags.dimension + 1);
        if self.holdout == 0.0 {
            let states = lags.count(n, lags.states_for_neighbors(fewest))?;
            return Ok((states, 0..states, states - lags.states_for_neighbors(0)));
        }
        let held = |n: usize| (self.holdout * n as f64) as usize;
        let (least_held, least_kept) =
            (lags.horizon as f64 + 2.0, lags.span() as f64 + (fewest as f64) + lags.horizon as f64);
        if (held(n) as f64) < least_held || ((n - held(n)) as f64) < least_kept {
            let needed =
                (least_held / self.holdout).ceil().max(((least_kept - 1.0) / (1.0 - self.holdout)).floor() + 1.0);
            require(n, (needed as usize).max(n + 1))?;
        }
        let first_query = n - held(n) - lags.span();
        Ok((first_query - lags.horizon, first_query..lags.count(n, 1)?, first_query - lags.horizon))
    }

    fn sizes(&self, dimension: usize, largest: usize) -> Result<Vec<usize>> {
        if let Some(given) = &self.neighbors {
            let allowed = dimension + 1..=largest;
            let is_usable = given.is_sorted_by(|a, b| a < b) && given.iter().all(|size| allowed.contains(size));
            ensure!(is_usable && !given.is_empty(), "neighbors must increase within {}…{largest}", dimension + 1);
            return Ok(given.clone());
        }
        let smallest = 2.0 * (dimension + 1) as f64;
        let size = |j| smallest * (largest as f64 / smallest).powf(f64::from(j) / f64::from(SIZES - 1)) + 0.5;
        let mut sizes: Vec<usize> = (0..SIZES).map(|j| size(j) as usize).collect();
        sizes.dedup();
        Ok(sizes)
    }
}
