//! Local flow (Kaplan and Glass): do the passes through a box point the same way?

use std::collections::BTreeMap;
use std::ops::Range;

use super::boxes::{equal_boxes, settle_bins, state_boxes};
use super::series::{Lags, Series};
use crate::runtime::{Result, ensure, memory, parallel, pool, progress};

/// Fewer states are visited on one thread.
const SHARED_FROM: usize = 1 << 14;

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

        // Each thread takes a range of the boxes, so the sums of a box do not depend on the threads.
        let share = bound.div_ceil(if states < SHARED_FROM { 1 } else { pool::threads() });
        let crossed = parallel::map_blocks(bound, share, 4 * states, |own| crossings(series, lags, &boxes, own))?;

        let half = m as f64 / 2.0;
        let walk = (libm::lgamma(half + 0.5) - libm::lgamma(half)).exp() / half.sqrt();
        let (mut excess, mut weight, mut by_passes) = (0.0, 0.0, BTreeMap::new());
        for (count, square) in crossed.into_iter().flatten() {
            let p = count as f64;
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

/// For each of some boxes that has at least two passes, their number and the squared length of their mean direction.
fn crossings(series: &Series, lags: Lags, boxes: &[u32], own: Range<usize>) -> Result<Vec<(usize, f64)>> {
    const BLOCK: usize = 256;
    let m = lags.dimension;
    // Each box that is entered gets a row of `totals`: its passes, then their directions. `rows` has its number plus 1.
    let (mut rows, mut used) = (memory::zeros::<u32>(own.len())?, 0);
    let mut totals = memory::zeros::<f64>(memory::elements::<f64>(&[own.len().min(boxes.len()), m + 1])?)?;
    let (mut entries, mut step) = ([(0, 0); BLOCK + 1], vec![0.0; m]);
    for start in (0..boxes.len()).step_by(BLOCK) {
        progress::checkpoint()?;
        // Short loops without branches let the misses of the cache overlap.
        let mut count = 0;
        for state in start..boxes.len().min(start + BLOCK) {
            let place = (boxes[state] as usize).wrapping_sub(own.start);
            entries[count] = (state, place);
            count += usize::from((place < own.len()) & (state == 0 || boxes[state] != boxes[state - 1]));
        }
        for (_, place) in &mut entries[..count] {
            let row = &mut rows[*place];
            used += u32::from(*row == 0);
            *row = std::hint::select_unpredictable(*row == 0, used, *row);
            *place = (*row as usize - 1) * (m + 1);
        }
        for &(state, place) in &entries[..count] {
            let value = |axis: usize, ahead: usize| series.values[state + axis * lags.delay + ahead];
            step.iter_mut().enumerate().for_each(|(axis, part)| *part = value(axis, lags.horizon) - value(axis, 0));
            let size = step.iter().map(|part| part * part).sum::<f64>().sqrt();
            if size > series.margin {
                let inverse = size.recip();
                totals[place] += 1.0;
                totals[place + 1..].iter_mut().zip(&step).for_each(|(total, part)| *total += part * inverse);
            }
        }
    }
    let entered = rows.iter().filter(|&&row| row > 0).map(|&row| &totals[(row as usize - 1) * (m + 1)..][..=m]);
    let square = |row: &[f64]| (row[1..].iter().map(|part| part * part).sum::<f64>() / (row[0] * row[0])).min(1.0);
    Ok(entered.filter(|row| row[0] >= 2.0).map(|row| (row[0] as usize, square(row))).collect())
}
