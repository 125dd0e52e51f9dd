//! The sums of the products of the lower parts A and the upper parts B of every pair of columns.
//!
//! A value has a part on one side only, so half of the terms of [A B]ᵀ[A B] are 0. For each column, the rows on each
//! of its sides are visited apart, which takes half the work of the dense product.

use ndarray::{ArrayView2, Axis, s};

use super::degree::{Degree, Side};
use crate::numeric::simd::vectorized;
use crate::numeric::transpose::gather_columns;
use crate::runtime::{Result, check, memory, parallel, progress};

/// The columns of a panel. Their sums on both sides fill eight vector registers.
const PANEL: usize = 16;
/// The rows of a tile: the bits of a word, and few enough for the first cache.
const TILE: usize = 64;
/// The rows whose parts are held at once.
const CHUNK: usize = 4 * TILE;

type Lanes = [f64; PANEL];
/// The sums of one column against a panel, by the column's side and then the panel's.
type Sums = [[Lanes; 2]; 2];

/// The parts of some rows of one panel.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile {
    /// Lower and upper.
    parts: [[Lanes; TILE]; 2],
    /// For each column, the rows whose lower part is not 0, and those whose upper part is not.
    rows: [[u64; PANEL]; 2],
}

/// How a table turns into [A B]. A missing value has no part.
pub(super) struct Parts<'a> {
    pub(super) table: ArrayView2<'a, f64>,
    /// Lower and upper.
    pub(super) degrees: [Degree; 2],
    pub(super) targets: Vec<f64>,
    /// What each column's gaps from its target are multiplied by.
    pub(super) factors: Vec<f64>,
}

/// The scaled gap from the target, or NaN if the value is not finite.
#[inline(always)]
fn gap(value: f64, target: f64, factor: f64) -> f64 {
    (value - target) * factor + value * 0.0
}

impl Parts<'_> {
    /// The lower triangle of [A B]ᵀ[A B], stored by columns, and whether no value was missing.
    pub(super) fn products(&self) -> Result<(Vec<f64>, bool)> {
        if self.degrees.iter().all(|degree| degree.value() == 0.0) {
            let (mut sets, complete) = self.bit_sets(|gap| gap <= 0.0)?;
            sets.extend(self.bit_sets(|gap| gap > 0.0)?.0);
            return Ok((shared_bits(&sets, 2 * self.targets.len())?, complete));
        }
        let (n, p) = self.table.dim();
        // Each span of rows has sums of its own, so a wide table has few spans and shares out panels.
        let spans = (n / (8 * p).max(1024)).clamp(1, 64).next_multiple_of(2).min(n.div_ceil(2 * p));
        let span = n.div_ceil(spans).next_multiple_of(TILE);
        let mut spans = parallel::map_blocks(n, span, span.saturating_mul(p * (p + 60)) / 20, |rows| {
            self.sum_span(self.table.slice(s![rows, ..]))
        })?;
        let (mut total, mut complete) = spans.remove(0);
        for (sums, is_complete) in spans {
            for (total, sums) in total.iter_mut().zip(&sums) {
                let terms: &[f64] = bytemuck::cast_slice(sums);
                bytemuck::cast_slice_mut::<_, f64>(total).iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
            complete &= is_complete;
        }
        Ok((self.triangle(&total)?, complete))
    }

    /// For each pair of columns, the rows where both are present, laid out as the products are.
    pub(super) fn counts(&self) -> Result<Vec<f64>> {
        shared_bits(&self.bit_sets(|gap| !gap.is_nan())?.0, self.targets.len())
    }

    /// The columns of a panel. The first is the short one, since it meets the fewest columns.
    fn panel(&self, panel: usize) -> std::ops::Range<usize> {
        let end = (self.targets.len() - 1) % PANEL + 1 + panel * PANEL;
        end.saturating_sub(PANEL)..end
    }

    /// For each panel, its sums against every column up to its last; and whether no value was missing.
    fn sum_span(&self, rows: ArrayView2<f64>) -> Result<(Vec<Vec<Sums>>, bool)> {
        let (p, panels) = (rows.ncols(), rows.ncols().div_ceil(PANEL));
        let mut sums = (0..panels).map(|panel| memory::zeros(self.panel(panel).end)).collect::<Result<Vec<_>>>()?;
        let empty = Tile { parts: [[[0.0; PANEL]; TILE]; 2], rows: [[0; PANEL]; 2] };
        // Sums that do not fit the cache are fetched once for several tiles.
        let chunk = if p > 8 * PANEL { CHUNK } else { TILE };
        let mut tiles = memory::collect(std::iter::repeat_n(empty, panels * rows.nrows().min(chunk).div_ceil(TILE)))?;
        let mut complete = true;
        for chunk in rows.axis_chunks_iter(Axis(0), chunk) {
            progress::checkpoint()?;
            let tiles = &mut tiles[..panels * chunk.nrows().div_ceil(TILE)];
            for (rows, tiles) in chunk.axis_chunks_iter(Axis(0), TILE).zip(tiles.chunks_mut(panels)) {
                tiles.iter_mut().enumerate().for_each(|(panel, tile)| complete &= self.fill(tile, rows, panel));
            }
            let longest_first = sums.iter_mut().enumerate().rev();
            parallel::for_each(longest_first, chunk.nrows() * p * 3 / 4, |(panel, sums)| {
                for tiles in tiles.chunks(panels) {
                    for (own, tile) in tiles[..=panel].iter().enumerate() {
                        add_products(&mut sums[self.panel(own)], tile, &tiles[panel]);
                    }
                }
                Ok(())
            })?;
        }
        Ok((sums, complete))
    }

    /// Puts the parts of a panel of these rows into a tile, and returns whether no value was missing.
    fn fill(&self, tile: &mut Tile, rows: ArrayView2<f64>, panel: usize) -> bool {
        let (columns, mut gaps) = (self.panel(panel), [[0.0; PANEL]; TILE]);
        let (rows, gaps) = (rows.slice(s![.., columns.clone()]), &mut gaps[..rows.nrows()]);
        let (mut targets, mut factors) = ([0.0; PANEL], [0.0; PANEL]);
        targets[..columns.len()].copy_from_slice(&self.targets[columns.clone()]);
        factors[..columns.len()].copy_from_slice(&self.factors[columns.clone()]);
        if columns.len() == PANEL && rows.strides()[1] == 1 {
            let lanes = rows.outer_iter().filter_map(|row| row.to_slice()?.first_chunk());
            gaps.iter_mut().zip(lanes).for_each(|(gaps, row)| *gaps = *row);
        } else {
            for (lane, column) in rows.columns().into_iter().enumerate() {
                gaps.iter_mut().enumerate().for_each(|(row, gaps)| gaps[lane % PANEL] = column[row]);
            }
        }
        let complete = check::all_finite(gaps.as_flattened());
        vectorized(
            #[inline(always)]
            || {
                for row in gaps.iter_mut() {
                    for lane in 0..PANEL {
                        row[lane] = gap(row[lane], targets[lane], factors[lane]);
                    }
                }
            },
        );
        for (side, kind) in [Side::Lower, Side::Upper].into_iter().enumerate() {
            self.degrees[side].parts(kind, 0.0, gaps.as_flattened(), tile.parts[side].as_flattened_mut());
            tile.rows[side] = rows_with_parts(&tile.parts[side][..gaps.len()]);
        }
        complete
    }

    fn triangle(&self, sums: &[Vec<Sums>]) -> Result<Vec<f64>> {
        let p = self.targets.len();
        let mut products = memory::zeros(4 * p * p)?;
        for (panel, sums) in sums.iter().enumerate() {
            progress::checkpoint()?;
            for (i, [[lower, rising], [falling, upper]]) in sums.iter().enumerate() {
                for (lane, j) in self.panel(panel).enumerate().filter(|&(_, j)| j >= i) {
                    products[i * 2 * p + j] = lower[lane];
                    products[i * 2 * p + p + j] = rising[lane];
                    products[j * 2 * p + p + i] = falling[lane];
                    products[(p + i) * 2 * p + p + j] = upper[lane];
                }
            }
        }
        Ok(products)
    }

    /// For each column in turn, the set of the rows whose gap passes a test; and whether no value was missing.
    fn bit_sets(&self, test: impl Fn(f64) -> bool + Sync) -> Result<(Vec<u64>, bool)> {
        const GROUP: usize = 8;
        let (n, p) = self.table.dim();
        let groups = parallel::map_blocks(p, GROUP, n * GROUP / 2, |columns| {
            let (mut sets, mut complete) = (memory::matrix::<u64>(columns.len(), n.div_ceil(64))?, true);
            let (table, mut values) = (self.table.slice(s![.., columns.clone()]), [0.0; CHUNK * GROUP]);
            let chunks = table.axis_chunks_iter(Axis(0), CHUNK).zip(sets.axis_chunks_iter_mut(Axis(1), CHUNK / 64));
            for (rows, mut sets) in chunks {
                let values = &mut values[..rows.len()];
                gather_columns(rows, values);
                complete &= check::all_finite(values);
                vectorized(
                    #[inline(always)]
                    || {
                        for ((set, values), j) in
                            sets.outer_iter_mut().zip(values.chunks(rows.nrows())).zip(columns.clone())
                        {
                            let passes = |value: f64| u64::from(test(gap(value, self.targets[j], self.factors[j])));
                            for (word, values) in set.into_iter().zip(values.chunks(64)) {
                                *word = values.iter().enumerate().fold(0, |word, (bit, &v)| word | passes(v) << bit);
                            }
                        }
                    },
                );
            }
            Ok((sets, complete))
        })?;
        let complete = groups.iter().all(|group| group.1);
        Ok((groups.into_iter().flat_map(|group| group.0).collect(), complete))
    }
}

fn rows_with_parts(parts: &[Lanes]) -> [u64; PANEL] {
    vectorized(
        #[inline(always)]
        || {
            let mut rows = [0; PANEL];
            for parts in parts.iter().rev() {
                for lane in 0..PANEL {
                    rows[lane] = rows[lane] << 1 | u64::from(parts[lane] != 0.0);
                }
            }
            rows
        },
    )
}

/// Adds to the sums of each column of `own` its products with the columns of `other`.
#[inline(never)]
fn add_products(sums: &mut [Sums], own: &Tile, other: &Tile) {
    vectorized(
        #[inline(always)]
        || {
            for (column, sums) in sums.iter_mut().enumerate().take(PANEL) {
                for (side, sums) in sums.iter_mut().enumerate() {
                    let ([mut lower, mut upper], mut rows) = (*sums, own.rows[side][column]);
                    while rows != 0 {
                        let row = rows.trailing_zeros() as usize;
                        let part = own.parts[side][row][column];
                        for lane in 0..PANEL {
                            lower[lane] = part.mul_add(other.parts[0][row][lane], lower[lane]);
                            upper[lane] = part.mul_add(other.parts[1][row][lane], upper[lane]);
                        }
                        rows &= rows - 1;
                    }
                    *sums = [lower, upper];
                }
            }
        },
    );
}

/// The lower triangle, stored by columns, of the sizes of the intersections of `count` bit sets.
fn shared_bits(sets: &[u64], count: usize) -> Result<Vec<f64>> {
    let words = sets.len() / count;
    let mut sizes = memory::zeros(count * count)?;
    parallel::for_each(
        sizes.chunks_mut(count).zip(sets.chunks(words)).enumerate(),
        sets.len() / 8,
        |(j, (sizes, set))| {
            vectorized(
                #[inline(always)]
                || {
                    for (size, other) in sizes.iter_mut().zip(sets.chunks(words)).skip(j) {
                        *size = set.iter().zip(other).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as f64;
                    }
                },
            );
            Ok(())
        },
    )?;
    Ok(sizes)
}
