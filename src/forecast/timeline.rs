//! One column of a panel on its own grid of rows: its blend, and the running sum of its surprises.

use std::fmt::Display;

use super::blend::Blend;
use super::history::{History, Units};
use super::magnitude;
use crate::numeric::quantile::interpolate;
use crate::numeric::sum::mean;
use crate::runtime::{Result, check, invalid, memory, pass};

/// Surprises within this share of the largest value are rounding.
const SILENT_WITHIN: f64 = 1e-12;

pub(super) struct Timeline {
    /// The column up to its last observation: NaN before its first, and linear across its gaps.
    pub(super) filled: Vec<f64>,
    /// The usual number of rows between observations.
    pub(super) step: usize,
    pub(super) units: Units,
    /// The forecast of the grid, far enough to reach the last row. Its surprises are centred.
    pub(super) blend: Blend,
    /// The running sum of the surprises at each row of `filled`; `None` if they are all rounding.
    pub(super) cumulated: Option<Vec<f64>>,
}

impl Timeline {
    /// `column` has NaN where nothing is published, and the forecast must reach `rows` rows.
    pub(super) fn new(
        name: &dyn Display,
        column: &[f64],
        rows: usize,
        period: Option<usize>,
        nonnegative: Option<bool>,
    ) -> Result<Self> {
        if let Some(row) = column.iter().position(|value| value.is_infinite()) {
            return Err(invalid!("{name} has an infinite value at position {row}; mark what is unknown with NaN"));
        }
        let observed: Vec<usize> = (0..column.len()).filter(|&row| !column[row].is_nan()).collect();
        check::min_length(name, observed.len(), 2)?;
        let (first, last) = (observed[0], observed[observed.len() - 1]);
        let mut filled = pass::copy(&column[..=last])?;
        observed.windows(2).for_each(|ends| join(&mut filled[ends[0]..=ends[1]]));
        let mut gaps: Vec<usize> = observed.windows(2).map(|ends| ends[1] - ends[0]).collect();
        let step = *gaps.select_nth_unstable((observed.len() - 2) / 2).1;
        let start = first + (last - first) % step;

        // Values off the grid count towards the units and the clipping.
        let History { values, units } = History::new(name, &filled[first..], nonnegative)?;
        let grid = memory::collect(values[start - first..].iter().step_by(step).copied())?;
        let mut blend = Blend::new(&grid, (rows - 1 - last).div_ceil(step), period)?;
        let centre = mean(&blend.surprises);
        blend.surprises.iter_mut().for_each(|surprise| *surprise -= centre);
        let mut cumulated = None;
        if magnitude(&blend.surprises) > SILENT_WITHIN * magnitude(&grid) {
            let sums = cumulated.insert(memory::zeros(last + 1)?);
            for (row, surprise) in (start..).step_by(step).zip(&blend.surprises) {
                sums[row + step] = sums[row] + surprise;
                join(&mut sums[row..=row + step]);
            }
        }
        Ok(Self { filled, step, units, blend, cumulated })
    }

    /// The row of the last observation.
    pub(super) fn last(&self) -> usize {
        self.filled.len() - 1
    }

    /// A future `path`, one value a step, at each of the next `rows` rows. It sets out from `origin`.
    pub(super) fn spread(&self, origin: f64, path: impl Iterator<Item = f64>, rows: usize) -> Result<Vec<f64>> {
        let (mut values, mut from) = (memory::with_capacity(rows)?, origin);
        for to in path {
            let shares = (1..=self.step.min(rows - values.len())).map(|offset| offset as f64 / self.step as f64);
            values.extend(shares.map(|share| interpolate(from, to, share)));
            from = to;
        }
        Ok(values)
    }
}

/// Draws a straight line between the first and the last value.
fn join(values: &mut [f64]) {
    let length = values.len() - 1;
    for offset in 1..length {
        values[offset] = interpolate(values[0], values[length], offset as f64 / length as f64);
    }
}
