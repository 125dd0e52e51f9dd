//! A pass over every point in single precision: the faster way for few points, many columns or many neighbours.

use super::collector::{ABSENT, BLOCK, Collector, Key, Slack, UNBOUNDED, threshold};
use super::distance::Distance;
use super::lanes::Lanes;
use crate::runtime::{Result, memory};

/// Twice the error of rounding to single precision.
const ROUNDING: f64 = f32::EPSILON as f64;
/// From farther out than this, single precision tells no points apart.
const FARTHEST: f64 = 1e5;

#[derive(Debug, Clone)]
pub(super) struct Scan {
    /// A value in the midst of each column. With it as the origin, an outlier costs the other points no digits.
    origins: Vec<f64>,
    /// Block after block, and in each column after column.
    blocks: Vec<[f32; BLOCK]>,
    points: usize,
}

/// What a scan knows of one query.
#[derive(Debug, Default)]
pub(super) struct Pass {
    /// For each column the query's coordinate, and the linear and the quadratic factor of a gap.
    columns: Vec<[f32; 3]>,
    keys: Vec<[Key; BLOCK]>,
    minima: Vec<[Key; BLOCK]>,
}

impl Scan {
    /// The scan of some points, given row after row.
    pub(super) fn new(rows: &[f64], columns: usize) -> Result<Self> {
        let points = rows.len() / columns;
        let origin = |column: usize| {
            let mut sample = [1, 3, 5, 7, 9].map(|tenth| rows[points * tenth / 10 * columns + column]);
            sample.sort_unstable_by(f64::total_cmp);
            sample[2]
        };
        let origins: Vec<f64> = (0..columns).map(origin).collect();
        let mut blocks: Vec<[f32; BLOCK]> = memory::zeros(points.div_ceil(BLOCK) * columns)?;
        for (block, rows) in blocks.chunks_mut(columns).zip(rows.chunks(BLOCK * columns)) {
            for (lane, row) in rows.chunks(columns).enumerate() {
                for ((column, value), origin) in block.iter_mut().zip(row).zip(&origins) {
                    column[lane % BLOCK] = (value - origin) as f32;
                }
            }
        }
        Ok(Self { origins, blocks, points })
    }

    /// Computes the key of every point, and says how far they may be trusted.
    #[inline(always)]
    pub(super) fn measure(&self, lanes: impl Lanes, distance: &Distance, query: &[f64], pass: &mut Pass) -> Slack {
        let mut size = 0.0;
        pass.columns.clear();
        for ((axis, value), origin) in distance.axes.iter().zip(query).zip(&self.origins) {
            let offset = if axis.linear + axis.quadratic > 0.0 { value - origin } else { 0.0 };
            size += offset.abs() / axis.range;
            pass.columns.push([offset.clamp(-FARTHEST, FARTHEST) as f32, axis.linear as f32, axis.quadratic as f32]);
        }
        pass.keys.resize(self.points.div_ceil(BLOCK), [0; BLOCK]);
        for (keys, block) in pass.keys.iter_mut().zip(self.blocks.chunks_exact(query.len())) {
            let mut sums = [0.0_f32; BLOCK];
            for (values, &[from, linear, quadratic]) in block.iter().zip(&pass.columns) {
                for lane in 0..BLOCK {
                    let gap = (from - values[lane]).abs();
                    sums[lane] = gap.mul_add(gap.mul_add(quadratic, linear), sums[lane]);
                }
            }
            for (keys, sums) in keys.as_chunks_mut().0.iter_mut().zip(sums.as_chunks().0) {
                *keys = lanes.keys_of_singles(sums);
            }
        }
        pass.keys.as_flattened_mut()[self.points..].fill(ABSENT);
        // A point lies within its gap of the query, so rounding both moves a gap g by at most ROUNDING·(|query| + g).
        let moved = 4.0 * ROUNDING * size;
        let absolute = if size < FARTHEST { moved + 1e-17 } else { f64::INFINITY };
        Slack { absolute, relative: 2.0 * moved + ROUNDING * (query.len() + 16) as f64 }
    }
}

impl Pass {
    /// A key that at least `count` points do not exceed. With the points dealt into many more groups than that, few
    /// of the nearest share a group, so the groups' minima are nearly as good as all the keys.
    #[inline(always)]
    pub(super) fn threshold(&mut self, lanes: impl Lanes, count: usize) -> Key {
        let groups = count.saturating_mul(3).div_ceil(BLOCK).min(self.keys.len());
        self.minima.clear();
        for first in 0..groups {
            let mut least = [ABSENT; BLOCK];
            for keys in self.keys[first..].iter().step_by(groups) {
                for lane in 0..BLOCK {
                    least[lane] = least[lane].min(keys[lane]);
                }
            }
            self.minima.push(least);
        }
        threshold(lanes, self.minima.as_flattened().as_chunks().0, count, UNBOUNDED)
    }

    /// Hands every block to the collector.
    #[inline(always)]
    pub(super) fn walk(&self, lanes: impl Lanes, collector: &mut impl Collector) {
        for (block, keys) in self.keys.iter().enumerate() {
            collector.block(lanes, block * BLOCK, bytemuck::cast_ref(keys));
        }
    }
}
