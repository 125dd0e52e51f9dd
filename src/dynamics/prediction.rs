//! Do near states have near futures? The translation error (Wayland and others) and the prediction error.

use super::series::{Lags, Series, search};
use crate::numeric::sort::select;
use crate::numeric::sum::{mean, min_max, squares_about, sum};
use crate::runtime::{Result, check, ensure};

/// Options of [`translation_error`].
#[derive(Debug, Clone, PartialEq)]
pub struct TranslationOptions {
    /// The number of coordinates of a state: 3.
    pub dimension: usize,
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// The steps over which a displacement is taken.
    pub horizon: Option<usize>,
    /// The neighbours of each state: 4.
    pub neighbors: usize,
    /// States at most this far apart in time are not neighbours.
    pub theiler: Option<usize>,
}

impl Default for TranslationOptions {
    fn default() -> Self {
        Self { dimension: 3, delay: None, horizon: None, neighbors: 4, theiler: None }
    }
}

/// Options of [`prediction_error`].
#[derive(Debug, Clone, PartialEq)]
pub struct PredictionOptions {
    /// The number of coordinates of a state: 3.
    pub dimension: usize,
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// How far past a state's last coordinate its target lies.
    pub horizon: Option<usize>,
    /// The neighbours whose targets are averaged: 5.
    pub neighbors: usize,
    /// States at most this far apart in time are not neighbours.
    pub theiler: Option<usize>,
}

impl Default for PredictionOptions {
    fn default() -> Self {
        Self { dimension: 3, delay: None, horizon: None, neighbors: 5, theiler: None }
    }
}

/// The median over states of mean|v − v̄|²/|v̄|², for the displacements v of a state and its neighbours.
///
/// It is near 0 where the dynamics are deterministic. The cost is about O(n log n).
pub fn translation_error(x: &[f64], options: &TranslationOptions) -> Result<f64> {
    let series = Series::varying(x)?;
    options.measure(&series, options.lags(&series)?)
}

/// The error of forecasting each state's target by the mean of its neighbours', over the targets' spread.
///
/// It is near 0 where the dynamics are deterministic, and √(1 + 1/k) for white noise. The cost is about O(n log n).
pub fn prediction_error(x: &[f64], options: &PredictionOptions) -> Result<f64> {
    let series = Series::varying(x)?;
    options.measure(&series, options.lags(&series)?)
}

fn states_with_neighbors(series: &Series, lags: Lags, neighbors: usize) -> Result<Vec<&[f64]>> {
    check::at_least("neighbors", neighbors, 1)?;
    series.states(lags, lags.states_for_neighbors(neighbors))
}

impl TranslationOptions {
    pub(crate) fn lags(&self, series: &Series) -> Result<Lags> {
        series.lags(self.dimension, self.delay, self.theiler)?.ahead(self.horizon)
    }

    pub(crate) fn measure(&self, series: &Series, lags: Lags) -> Result<f64> {
        let states = states_with_neighbors(series, lags, self.neighbors)?;
        let (group, negligible) = ((self.neighbors + 1) as f64, series.margin * series.margin);
        let displacement = |time: usize| series.values[time + lags.horizon] - series.values[time];
        let mut errors = search(&states, self.neighbors)?.for_points(1, |searcher, (), state, out| {
            let neighbors = searcher.nearest(&series.nearest(lags, state, self.neighbors));
            let (mut spread, mut drift) = (0.0, 0.0);
            for offset in (0..lags.dimension).map(|axis| axis * lags.delay) {
                // Taken about the state's own displacement, equal ones leave exactly nothing.
                let own = displacement(state + offset);
                let gaps = neighbors.iter().map(|neighbor| displacement(neighbor.index as usize + offset) - own);
                let (total, squares) =
                    gaps.fold((0.0, 0.0), |(total, squares), gap| (total + gap, squares + gap * gap));
                spread += (squares - total * total / group) / group;
                drift += (own + total / group).powi(2);
            }
            out[0] = match (spread <= negligible, drift <= negligible) {
                (true, _) => 0.0,
                (false, true) => f64::INFINITY,
                (false, false) => spread / drift,
            };
            Ok(())
        })?;
        let (count, middle) = (errors.len(), errors.len() / 2);
        let upper = select(&mut errors, middle);
        Ok(if count % 2 == 1 { upper } else { upper.midpoint(min_max(&errors[..middle]).1) })
    }
}

impl PredictionOptions {
    pub(crate) fn lags(&self, series: &Series) -> Result<Lags> {
        series.lags(self.dimension, self.delay, self.theiler)?.ahead(self.horizon)
    }

    pub(crate) fn measure(&self, series: &Series, lags: Lags) -> Result<f64> {
        let states = states_with_neighbors(series, lags, self.neighbors)?;
        let targets = &series.values[lags.span() + lags.horizon..];
        let spread = squares_about(targets, mean(targets));
        ensure!(spread > 0.0, "the values of x that would be forecast are constant");
        let squares = search(&states, self.neighbors)?.for_points(1, |searcher, (), state, out| {
            let neighbors = searcher.nearest(&series.nearest(lags, state, self.neighbors));
            let miss: f64 = neighbors.iter().map(|neighbor| targets[neighbor.index as usize] - targets[state]).sum();
            out[0] = miss * miss;
            Ok(())
        })?;
        Ok((sum(&squares) / spread).sqrt() / self.neighbors as f64)
    }
}
