//! The joint association of any number of columns, from the signs and sizes of their deviations.

use std::ops::Range;

use ndarray::s;

use super::MIN_ROWS;
use super::deviation::Centre;
use super::mixed::{Mixed, TILE_ROWS};
use crate::numeric::centering::Centering;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{sums, totals};
use crate::numeric::transpose::gather_columns;
use crate::runtime::{NanPolicy, Result, Table, check, ensure, memory, parallel, progress};

/// One job takes this many rows, and the pairs that begin with this many columns.
const SPAN_ROWS: usize = 16 * TILE_ROWS;
const SLAB_COLUMNS: usize = 32;

/// Options of [`copula`].
#[derive(Debug, Clone, Copy)]
pub struct CopulaOptions<'a> {
    /// The point that deviations are taken from: one value for all columns, or one each. `None` is their means.
    pub target: Option<&'a [f64]>,
    /// Use the sizes of the deviations as well as their signs.
    pub continuous: bool,
    /// What to do with rows that have a NaN or an infinite value.
    pub nan_policy: NanPolicy,
}

impl Default for CopulaOptions<'_> {
    fn default() -> Self {
        Self { target: None, continuous: true, nan_policy: NanPolicy::Raise }
    }
}

/// How far the deviations of p columns depart from independence, from 0 to 1. O(p²n), with no copy of the table.
///
/// It is the root of the mean of four terms: the agreement of pairs of columns, and the share of rows whose
/// deviations all have one sign, each by count and by weight. It sees monotone association only.
pub fn copula<'a>(x: impl Into<Table<'a>>, options: &CopulaOptions) -> Result<f64> {
    let x = x.into();
    let p = x.columns();
    ensure!(p >= 2, "x needs at least 2 columns, but has {p}");
    if let Some(target) = options.target {
        check::finite("target", target)?;
        let given = target.len();
        ensure!(given == 1 || given == p, "target must be one value or one for each of {p} columns, but has {given}");
    }
    let complete = check::complete_rows("x", x, options.nan_policy)?;
    check::min_length("x", complete.nrows(), MIN_ROWS)?;
    let read = |rows: Range<usize>, tile: &mut [f64]| gather_columns(complete.slice(s![rows, ..]), tile);
    Tiles { rows: complete.nrows(), columns: p, read: &read }.copula(options)
}

/// The default [`copula`] of finite columns of one length, which is at least 1.
pub(crate) fn copula_of(columns: &[&[f64]]) -> Result<f64> {
    let read = |rows: Range<usize>, tile: &mut [f64]| {
        tile.chunks_mut(rows.len()).zip(columns).for_each(|(to, from)| to.copy_from_slice(&from[rows.clone()]));
    };
    Tiles { rows: columns[0].len(), columns: columns.len(), read: &read }.copula(&CopulaOptions::default())
}

/// Writes some rows of a table, one column after another.
type Reader<'a> = dyn Fn(Range<usize>, &mut [f64]) + Sync + 'a;

/// A table that is read a few rows at a time, so that every pair of columns meets in the cache.
struct Tiles<'a> {
    rows: usize,
    columns: usize,
    read: &'a Reader<'a>,
}

/// A column that is not constant. Its values times `factor` are taken about `centre`.
struct Varying {
    position: usize,
    factor: f64,
    centre: Centre,
}

impl Tiles<'_> {
    fn copula(&self, options: &CopulaOptions) -> Result<f64> {
        let varying = self.varying(options.target)?;
        let (n, p) = (self.rows, varying.len());
        if p < 2 {
            return Ok(0.0);
        }
        let span_cost = |slab: usize| SPAN_ROWS.min(n) * p * (8 + slab) / 8;
        let slabs =
            parallel::map_blocks(p - 1, SLAB_COLUMNS, span_cost(SLAB_COLUMNS) * n.div_ceil(SPAN_ROWS), |slab| {
                let of_span = |rows| self.sum_span(rows, &varying[slab.start..], slab.len(), slab.start == 0);
                let spans = parallel::map_blocks(n, SPAN_ROWS, span_cost(slab.len()), of_span)?;
                let of_pair = |pair: usize| {
                    let [apart, product, size] = totals(spans.iter().map(|span| span.0[pair]));
                    [1.0 - apart / n as f64, share((product + size) / 2.0, size), f64::from(apart % n as f64 == 0.0)]
                };
                let mixed = spans.iter().fold(Mixed::NONE, |all, span| all.join(span.1));
                Ok((totals((0..spans[0].0.len()).map(of_pair)), mixed))
            })?;
        let (pairs, mixed) = ((p * (p - 1) / 2) as f64, slabs[0].1);
        let [same_side, concordant, pure] = totals(slabs.iter().map(|slab| slab.0));
        if pure == pairs {
            return Ok(1.0);
        }
        let expected = 1.0 - 0.5_f64.powi(p as i32 - 1);
        let departure =
            |of_pairs: f64, of_rows: f64| (2.0 * of_pairs / pairs - 1.0).abs() + (of_rows / expected - 1.0).abs();
        let by_count = departure(same_side, mixed.rows / n as f64);
        let by_weight = departure(concordant, share(mixed.weight, mixed.total_weight));
        Ok(if options.continuous { (by_count + by_weight) / 4.0 } else { by_count / 2.0 }.sqrt())
    }

    /// Shows `visit` each tile of some rows, with its height.
    fn for_each(&self, rows: Range<usize>, mut visit: impl FnMut(&mut [f64], usize) -> Result<()>) -> Result<()> {
        let mut tile = memory::zeros(TILE_ROWS.min(rows.len()) * self.columns)?;
        rows.clone().step_by(TILE_ROWS).try_for_each(|start| {
            let height = TILE_ROWS.min(rows.end - start);
            (self.read)(start..start + height, &mut tile[..height * self.columns]);
            visit(&mut tile[..height * self.columns], height)
        })
    }

    fn varying(&self, target: Option<&[f64]>) -> Result<Vec<Varying>> {
        let spans = parallel::map_blocks(self.rows, SPAN_ROWS, SPAN_ROWS.min(self.rows) * self.columns, |rows| {
            let mut parts = Vec::new();
            self.for_each(rows, |tile, height| {
                parts.extend(tile.chunks(height).map(|column| (Centering::of(column), height as f64)));
                Ok(())
            })?;
            Ok(parts)
        })?;
        let of_column = |position: usize| {
            let parts = || spans.iter().flat_map(|span| span[position..].iter().step_by(self.columns));
            let (low, high) =
                parts().fold((f64::MAX, f64::MIN), |(low, high), (part, _)| (part.low.min(low), part.high.max(high)));
            let factor = unit_factor(high.max(-low));
            let origin = spans[0][position].0.mean() * factor;
            let [total] = totals(parts().map(|(part, rows)| [(part.mean() * factor - origin) * rows]));
            let centre = Centre::new(origin + total / self.rows as f64, low * factor, high * factor);
            (!centre.is_flat()).then(|| match target.map(|target| target[position % target.len()]) {
                None => Varying { position, factor, centre },
                Some(target) => {
                    let factor = unit_factor(high.max(-low).max(target.abs()));
                    let centre = Centre { tolerance: 0.0, ..Centre::new(target * factor, low * factor, high * factor) };
                    Varying { position, factor, centre }
                }
            })
        };
        Ok((0..self.columns).filter_map(of_column).collect())
    }

    /// For each pair that begins with one of the first `slab` columns: the rows on opposite sides, Σuv and Σ|uv|.
    /// And the mixed rows, if asked.
    fn sum_span(
        &self,
        rows: Range<usize>,
        columns: &[Varying],
        slab: usize,
        with_mixed: bool,
    ) -> Result<(Vec<[f64; 3]>, Mixed)> {
        let mut pairs = memory::zeros::<[f64; 3]>(slab * columns.len() - slab * (slab + 1) / 2)?;
        let (mut above, mut mixed) = (vec![[0; TILE_ROWS / 64]; columns.len()], Mixed::NONE);
        self.for_each(rows, |tile, height| {
            for (column, above) in columns.iter().zip(&mut above) {
                *above = column.write_deviations(&mut tile[column.position * height..][..height]);
            }
            let deviations = |j: usize| &tile[columns[j].position * height..][..height];
            let each_pair = (0..slab).flat_map(|i| (i + 1..columns.len()).map(move |j| (i, j)));
            for ((i, j), pair) in each_pair.zip(&mut pairs) {
                let apart: u32 = above[i].iter().zip(&above[j]).map(|(a, b)| (a ^ b).count_ones()).sum();
                let [product, size] = sums([deviations(i), deviations(j)], |[u, v]| [u * v, (u * v).abs()]);
                *pair = [pair[0] + f64::from(apart), pair[1] + product, pair[2] + size];
            }
            if with_mixed {
                mixed = mixed.join(Mixed::of(height, (0..columns.len()).map(deviations)));
            }
            progress::checkpoint()
        })?;
        Ok((pairs, mixed))
    }
}

impl Varying {
    /// Replaces values by their deviations, and returns a bit for each that is above 0.
    fn write_deviations(&self, values: &mut [f64]) -> [u64; TILE_ROWS / 64] {
        let (factor, centre) = (self.factor, self.centre);
        vectorized(
            #[inline(always)]
            move || {
                let mut above = [0; TILE_ROWS / 64];
                for (word, values) in above.iter_mut().zip(values.chunks_mut(64)) {
                    let mut bits = 0;
                    for (bit, value) in values.iter_mut().enumerate() {
                        *value = centre.deviation(*value * factor);
                        bits |= u64::from(*value > 0.0) << bit;
                    }
                    *word = bits;
                }
                above
            },
        )
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
