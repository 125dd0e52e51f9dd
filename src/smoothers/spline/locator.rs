//! Finds which interval a value lies in, nearly always without a search.

use serde::{Deserialize, Serialize};

/// Ascending cuts, with a table over equal cells of their range.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Vec<f64>", into = "Vec<f64>")]
pub(crate) struct Locator {
    /// The cuts, then infinities, so that a few steps past the end are safe.
    cuts: Vec<f64>,
    cells_per_unit: f64,
    /// The number of cuts in all earlier cells.
    before: Vec<u32>,
}

const PADDING: usize = 3;

impl Locator {
    pub(crate) fn cuts(&self) -> &[f64] {
        &self.cuts[..self.cuts.len() - PADDING]
    }

    /// It never falls as `x` grows, which is all that exactness needs.
    #[inline(always)]
    fn cell(&self, x: f64) -> usize {
        (((x - self.cuts[0]) * self.cells_per_unit) as u32 as usize).min(self.before.len() - 2)
    }

    /// The number of cuts at or below a finite `x`.
    #[inline(always)]
    pub(crate) fn locate(&self, x: f64) -> usize {
        let cell = self.cell(x);
        let first = self.before[cell] as usize;
        let next = &self.cuts[first..first + PADDING];
        if next[2] <= x {
            return first + self.cuts[first..self.before[cell + 1] as usize].partition_point(|&cut| cut <= x);
        }
        first + usize::from(next[0] <= x) + usize::from(next[1] <= x)
    }
}

impl From<Vec<f64>> for Locator {
    fn from(mut cuts: Vec<f64>) -> Self {
        let count = cuts.len();
        let cells = (8 * count).min(2 * count + 4096).max(1);
        let cells_per_unit = if count > 1 { cells as f64 / (cuts[count - 1] - cuts[0]) } else { 0.0 };
        cuts.extend([f64::INFINITY; PADDING]);
        let mut locator = Self { cuts, cells_per_unit, before: vec![0; cells + 1] };
        for at in 0..count {
            let cell = locator.cell(locator.cuts[at]);
            locator.before[cell + 1] = at as u32 + 1;
        }
        let mut seen = 0;
        for before in &mut locator.before {
            seen = seen.max(*before);
            *before = seen;
        }
        locator
    }
}

impl From<Locator> for Vec<f64> {
    fn from(locator: Locator) -> Self {
        locator.cuts().to_vec()
    }
}
