//! Local flow (Kaplan and Glass): do the passes through a box point the same way?

use std::collections::BTreeMap;

use super::boxes::{equal_boxes, settle_bins, state_boxes};
use super::series::{Lags, Series};
use crate::runtime::{Result, ensure, memory, progress};

/// Options of [`local_flow`].
#[derive(Debug, Clone, PartialEq)]
pub struct FlowOptions {
    /// The number of coordinates of a state: 3.
    pub dimension: usize,
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// The steps over which a direction is taken.
    pub horizon: Option<usize>,
    /// The boxes along each axis. By default there are about as many boxes in all as states.
    pub bins: Option<usize>,
}

impl Default for FlowOptions {
    fn default() -> Self {
        Self { dimension: 3, delay: None, horizon: None, bins: None }
    }
}

/// The result of [`local_flow`].
#[derive(Debug, Clone, PartialEq)]
pub struct LocalFlow {
    /// Near 1 for a deterministic flow, and near 0 for a random walk.
    pub determinism: f64,
    /// The distinct numbers of passes through a box, from 2 on.
    pub passes: Vec<usize>,
    /// For each, the mean length of those boxes' mean direction.
    pub length: Vec<f64>,
    /// For each, the length that a random walk would give.
    pub random_length: Vec<f64>,
}

/// How well the unit directions of the passes through each box agree, in O(nm).
///
/// A box with p passes has a mean direction of length V, against R = c/√p for a random walk. `determinism` is the
/// mean of (V² − R²)/(1 − R²), weighted by p.
pub fn local_flow(x: &[f64], options: &FlowOptions) -> Result<LocalFlow> {
    let series = Series::varying(x)?;
    options.measure(&series, options.lags(&series)?)
}

impl FlowOptions {
    pub(crate) fn lags(&self, series: &Series) -> Result<Lags> {
        series.lags(self.dimension, self.delay, Some(0))?.ahead(self.horizon)
    }

    pub(crate) fn measure(&self, series: &Series, lags: Lags) -> Result<LocalFlow> {
        let (m, states) = (lags.dimension, lags.count(series.len(), 3)?);
        let bins = settle_bins(self.bins, m, states)?;
        let (boxes, bound) = state_boxes(&equal_boxes(series, bins)?, bins, lags, states)?;

        // Each box that is entered gets a row of `totals`; `rows` holds its number plus 1.
        let mut rows = memory::zeros::<u32>(bound)?;
        let mut totals = memory::with_capacity::<f64>(memory::elements::<f64>(&[bound.min(states), m])?)?;
        let (mut passes, mut step) = (Vec::new(), vec![0.0; m]);
        for state in (0..states).filter(|&state| state == 0 || boxes[state] != boxes[state - 1]) {
            let value = |axis: usize, ahead: usize| series.values[state + axis * lags.delay + ahead];
            step.iter_mut().enumerate().for_each(|(axis, part)| *part = value(axis, lags.horizon) - value(axis, 0));
            let size = step.iter().map(|part| part * part).sum::<f64>().sqrt();
            if size <= series.margin {
                continue;
            }
            let row = &mut rows[boxes[state] as usize];
            if *row == 0 {
                passes.push(0_usize);
                totals.resize(passes.len() * m, 0.0);
                *row = passes.len() as u32;
            }
            let (row, inverse) = (*row as usize - 1, size.recip());
            passes[row] += 1;
            totals[row * m..].iter_mut().zip(&step).for_each(|(total, part)| *total += part * inverse);
            if state.is_multiple_of(4096) {
                progress::checkpoint()?;
            }
        }

        let half = m as f64 / 2.0;
        let walk = (libm::lgamma(half + 0.5) - libm::lgamma(half)).exp() / half.sqrt();
        let (mut excess, mut weight, mut by_passes) = (0.0, 0.0, BTreeMap::new());
        for (&count, total) in passes.iter().zip(totals.chunks(m)).filter(|&(&count, _)| count >= 2) {
            let p = count as f64;
            let square = (total.iter().map(|part| part * part).sum::<f64>() / (p * p)).min(1.0);
            let random = walk * walk / p;
            (excess, weight) = (excess + p * ((square - random) / (1.0 - random)), weight + p);
            let (lengths, boxes) = by_passes.entry(count).or_insert((0.0, 0.0));
            (*lengths, *boxes) = (*lengths + square.sqrt(), *boxes + 1.0);
        }
        ensure!(weight > 0.0, "x passes through no box twice; use fewer bins, a lower dimension or more values");
        Ok(LocalFlow {
            determinism: excess / weight,
            length: by_passes.values().map(|(lengths, boxes)| lengths / boxes).collect(),
            random_length: by_passes.keys().map(|&count| walk / (count as f64).sqrt()).collect(),
            passes: by_passes.into_keys().collect(),
        })
    }
}
