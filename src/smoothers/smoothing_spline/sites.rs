//! The distinct values of x, into which rows that are all but tied merge.

use crate::numeric::quantile::of_sorted;
use crate::numeric::simd::vectorized;
use crate::numeric::sort::argsort;
use crate::numeric::sum::mean;
use crate::runtime::{Result, pass};
use crate::smoothers::spline::locator::Locator;
use crate::smoothers::spline::reduction::Points;
use crate::smoothers::training::Units;

/// Values of x merge on a grid of this many cells to their interquartile range.
const CELLS: f64 = 1e6;

/// Ascending sites, each with the summed weight of its rows and their mean y in standard units.
pub(super) struct Sites {
    pub(super) x: Vec<f64>,
    pub(super) y: Vec<f64>,
    pub(super) weights: Vec<f64>,
    /// The weighted sum of squares of y about the means of its sites.
    pub(super) within: f64,
}

impl Sites {
    /// Merges rows of positive weight, whose y is not yet in standard units.
    pub(super) fn new(rows: Points, units: Units) -> Result<Self> {
        let sorted = argsort(rows.x)?;
        let (mut x, count) = (sorted.values, rows.x.len());
        let quartiles = of_sorted(&x, 0.75) - of_sorted(&x, 0.25);
        let (centre, spread) = (mean(&x), if quartiles.is_normal() { quartiles } else { x[count - 1] - x[0] });
        let mut y = pass::map(&sorted.order, |row| units.standardize(rows.y[row as usize]))?;
        let mut weights = pass::map(&sorted.order, |row| rows.weight(row as usize))?;
        let (mut sites, mut within) = (0, 0.0);
        vectorized(
            #[inline(always)]
            || {
                let (inverse, mut previous) = (spread.recip(), f64::NAN);
                for row in 0..count {
                    let cell = ((x[row] - centre) * inverse * CELLS).round_ties_even();
                    if cell == previous {
                        let (site, weight) = (sites - 1, weights[row]);
                        let (gap, share) = (y[row] - y[site], weight / (weights[site] + weight));
                        within += weights[site] * share * gap * gap;
                        y[site] += share * gap;
                        weights[site] += weight;
                    } else {
                        (x[sites], y[sites], weights[sites]) = (x[row], y[row], weights[row]);
                        (sites, previous) = (sites + 1, cell);
                    }
                }
            },
        );
        [&mut x, &mut y, &mut weights].into_iter().for_each(|values| values.truncate(sites));
        Ok(Self { x, y, weights, within })
    }

    pub(super) fn points(&self) -> Points<'_> {
        Points { x: &self.x, y: &self.y, weights: Some(&self.weights) }
    }

    /// The site of each of these values, or the first site for a value below it.
    pub(super) fn of(&self, x: &[f64]) -> Result<Vec<f64>> {
        let locator = Locator::from(self.x[1..].to_vec());
        pass::map(x, |x| self.x[locator.locate(x)])
    }

    /// The default number of knots: all sites up to 50, and then ever fewer of them, as in R.
    pub(super) fn default_knots(&self) -> usize {
        const CORNERS: [(f64, f64); 4] = [(50.0, 50.0), (200.0, 100.0), (800.0, 140.0), (3200.0, 200.0)];
        let sites = self.x.len() as f64;
        let knots = match CORNERS.partition_point(|corner| corner.0 <= sites) {
            0 => sites,
            4 => 200.0 + (sites - 3200.0).powf(0.2),
            next => {
                let ((from, fewest), (to, most)) = (CORNERS[next - 1], CORNERS[next]);
                fewest * (most / fewest).powf((sites - from) / (to - from))
            }
        };
        (knots + 1e-9) as usize
    }
}
