//! The sums of the products of the lower parts A and the upper parts B of every pair of columns.
//!
//! A value has a part on one side only, so half of the terms of [A B]ᵀ[A B] are 0. For each column, the rows on each
//! of its sides are visited apart, which takes half the work of the dense product.

use bytemuck::{cast_slice, cast_slice_mut};
use ndarray::{ArrayView2, Axis, aview2, s};

use super::degree::Degree;
use crate::numeric::simd::{update, vectorized};
use crate::numeric::sum::add_each;
use crate::numeric::transpose::gather_columns;
use crate::runtime::{Result, check, memory, parallel, progress};

/// The rows of a tile: the bits of a word, and few enough for the first cache.
const TILE: usize = 64;
/// The rows whose parts are held at once.
const CHUNK: usize = 4 * TILE;
/// The columns that the later ones of their own panel pass over. With more, additions would wait on each other.
const SKIPPED: usize = 8;

/// The sums of one column against a panel, by the column's side and then the panel's.
type Sums<const W: usize> = [[[f64; W]; 2]; 2];

/// The parts of some rows of one panel.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Tile<const W: usize> {
    /// Lower and upper.
    parts: [[[f64; W]; TILE]; 2],
    /// For each column, the rows on its lower side, and those on its upper.
    rows: [[u64; W]; 2],
}

/// A tile's parts on either side, column by column. Where tiles outgrow the cache, this half as large copy is read
/// in sequence.
type Sizes<const W: usize> = [[f64; TILE]; W];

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
pub(super) fn gap(value: f64, target: f64, factor: f64) -> f64 {
    (value - target) * factor + value * 0.0
}

impl Parts<'_> {
    /// The lower triangle of [A B]ᵀ[A B], stored by columns, and whether no value was missing.
    pub(super) fn products(&self) -> Result<(Vec<f64>, bool)> {
        match self.targets.len() {
            _ if self.degrees.iter().all(|degree| degree.value() == 0.0) => self.counted_products(),
            ..=4 => Panels::<4>(self).products(),
            5..=12 => Panels::<12>(self).products(),
            _ => Panels::<20>(self).products(),
        }
    }
}

/// The table in panels of `W` columns. At 20, a column's sums against both sides of a panel fill ten registers.
struct Panels<'a, 'b, const W: usize>(&'a Parts<'b>);

impl<const W: usize> Panels<'_, '_, W> {
    fn products(&self) -> Result<(Vec<f64>, bool)> {
        let (n, p) = self.0.table.dim();
        // Each span of rows has sums of its own, so a wide table has few spans and shares out panels.
        let spans = (n / (8 * p).max(1024)).clamp(1, 64).next_multiple_of(2).min(n.div_ceil(2 * p));
        let span = n.div_ceil(spans).next_multiple_of(TILE);
        let mut spans = parallel::map_blocks(n, span, span.saturating_mul(p * (p + 60)) / 20, |rows| {
            self.sum_span(self.0.table.slice(s![rows, ..]))
        })?;
        let (mut total, mut complete) = spans.remove(0);
        for (sums, is_complete) in spans {
            add_each::<f64>(cast_slice_mut(&mut total), cast_slice(&sums));
            complete &= is_complete;
        }
        Ok((self.triangle(&self.by_panel(&mut total))?, complete))
    }

    /// The columns of a panel. The first is the short one, since it meets the fewest columns.
    fn panel(&self, panel: usize) -> std::ops::Range<usize> {
        let end = (self.0.targets.len() - 1) % W + 1 + panel * W;
        end.saturating_sub(W)..end
    }

    fn by_panel<'a>(&self, mut sums: &'a mut [Sums<W>]) -> Vec<&'a mut [Sums<W>]> {
        let panels = 0..self.0.targets.len().div_ceil(W);
        panels.map(|panel| sums.split_off_mut(..self.panel(panel).end).unwrap_or_default()).collect()
    }

    /// For each panel in turn, its sums against every column up to its last; and whether no value was missing.
    fn sum_span(&self, rows: ArrayView2<f64>) -> Result<(Vec<Sums<W>>, bool)> {
        let (p, panels) = (rows.ncols(), rows.ncols().div_ceil(W));
        let mut all = memory::zeros((0..panels).map(|panel| self.panel(panel).end).sum())?;
        let mut sums = self.by_panel(&mut all);
        let empty = Tile { parts: [[[0.0; W]; TILE]; 2], rows: [[0; W]; 2] };
        // Several tiles share the cost of fetching sums that do not fit the cache, or of a turn of this loop.
        let is_wide = panels > 8;
        let chunk = if is_wide || panels == 1 { CHUNK } else { TILE };
        let mut tiles = memory::collect(std::iter::repeat_n(empty, panels * rows.nrows().min(chunk).div_ceil(TILE)))?;
        let mut sizes = memory::collect(std::iter::repeat_n([[0.0; TILE]; W], if is_wide { tiles.len() } else { 0 }))?;
        let (mut gaps, mut complete) = ([[0.0; W]; TILE], true);
        for chunk in rows.axis_chunks_iter(Axis(0), chunk) {
            progress::checkpoint()?;
            let tiles = &mut tiles[..panels * chunk.nrows().div_ceil(TILE)];
            for (rows, tiles) in chunk.axis_chunks_iter(Axis(0), TILE).zip(tiles.chunks_mut(panels)) {
                tiles
                    .iter_mut()
                    .enumerate()
                    .for_each(|(panel, tile)| complete &= self.fill(tile, rows, panel, &mut gaps));
            }
            sizes.iter_mut().zip(&*tiles).for_each(|(sizes, tile)| tile.write_sizes(sizes, &mut gaps));
            let longest_first = sums.iter_mut().enumerate().rev();
            parallel::for_each(longest_first, chunk.nrows() * p * 3 / 4, |(panel, sums)| {
                for (first, tiles) in (0..).step_by(panels).zip(tiles.chunks(panels)) {
                    for (own, tile) in tiles[..=panel].iter().enumerate() {
                        let (sums, other) = (&mut sums[self.panel(own)], &tiles[panel]);
                        match sizes.get(first + own) {
                            Some(sizes) => add_products(sums, tile, other, |_, row, column| sizes[column][row]),
                            None => add_products(sums, tile, other, |side, row, column| tile.parts[side][row][column]),
                        }
                    }
                }
                Ok(())
            })?;
        }
        Ok((all, complete))
    }

    /// Puts the parts of a panel of these rows into a tile, and returns whether no value was missing.
    fn fill(&self, tile: &mut Tile<W>, rows: ArrayView2<f64>, panel: usize, gaps: &mut [[f64; W]; TILE]) -> bool {
        let columns = self.panel(panel);
        let (rows, gaps) = (rows.slice(s![.., columns.clone()]), &mut gaps[..rows.nrows()]);
        let (mut targets, mut factors) = ([0.0; W], [0.0; W]);
        targets[..columns.len()].copy_from_slice(&self.0.targets[columns.clone()]);
        factors[..columns.len()].copy_from_slice(&self.0.factors[columns.clone()]);
        if columns.len() < W {
            gaps.fill([0.0; W]);
        }
        if columns.len() > W / 2 && rows.strides()[1] == 1 {
            // Two copies of a fixed length, which overlap, are quicker than one of any length.
            for (gaps, row) in gaps.iter_mut().zip(rows.outer_iter().filter_map(|row| row.to_slice())) {
                gaps[..W / 2].copy_from_slice(&row[..W / 2]);
                gaps[row.len() - W / 2..][..W / 2].copy_from_slice(&row[row.len() - W / 2..][..W / 2]);
            }
        } else {
            for (lane, column) in rows.columns().into_iter().enumerate() {
                gaps.iter_mut().enumerate().for_each(|(row, gaps)| gaps[lane % W] = column[row]);
            }
        }
        let complete = check::all_finite(gaps.as_flattened());
        tile.rows = find_sides(gaps, &targets, &factors);
        let [lower, upper] = &mut tile.parts;
        Degree::both_parts(self.0.degrees, gaps.as_flattened(), [lower.as_flattened_mut(), upper.as_flattened_mut()]);
        complete
    }

    fn triangle(&self, sums: &[&mut [Sums<W>]]) -> Result<Vec<f64>> {
        let p = self.0.targets.len();
        let mut products = memory::zeros(4 * p * p)?;
        let (mut lowers, mut uppers) = products.split_at_mut(2 * p * p);
        let mut columns_of = |own| {
            let size = self.panel(own).len() * 2 * p;
            (own, lowers.split_off_mut(..size).unwrap_or_default(), uppers.split_off_mut(..size).unwrap_or_default())
        };
        let panels: Vec<_> = (0..sums.len()).map(&mut columns_of).collect();
        parallel::for_each(panels.into_iter(), 2 * W * p, |(own, lowers, uppers)| {
            let mut columns: Vec<_> =
                self.panel(own).zip(lowers.chunks_mut(2 * p).zip(uppers.chunks_mut(2 * p))).collect();
            for (later, sums) in sums.iter().enumerate().skip(own) {
                for (i, (of_lower, of_upper)) in &mut columns {
                    let [[lower, rising], [_, upper]] = &sums[*i];
                    for (lane, j) in self.panel(later).enumerate().filter(|&(_, j)| j >= *i) {
                        (of_lower[j], of_lower[p + j], of_upper[p + j]) = (lower[lane], rising[lane], upper[lane]);
                    }
                }
            }
            for (j, [_, [falling, _]]) in sums[own].iter().enumerate() {
                for ((_, (of_lower, _)), falling) in columns.iter_mut().zip(falling).filter(|((i, _), _)| j < *i) {
                    of_lower[p + j] = *falling;
                }
            }
            Ok(())
        })?;
        Ok(products)
    }
}

impl<const W: usize> Tile<W> {
    fn write_sizes(&self, sizes: &mut Sizes<W>, space: &mut [[f64; W]; TILE]) {
        let [lower, upper] = self.parts.each_ref().map(|parts| parts.as_flattened());
        update(space.as_flattened_mut(), [lower, upper], |_, [lower, upper]| lower + upper);
        gather_columns(aview2(space), sizes.as_flattened_mut());
    }
}

/// Turns values into gaps, and returns for each column the rows on the lower side and those on the upper.
fn find_sides<const W: usize>(values: &mut [[f64; W]], targets: &[f64; W], factors: &[f64; W]) -> [[u64; W]; 2] {
    vectorized(
        #[inline(always)]
        || {
            let [mut lower, mut upper] = [[0; W]; 2];
            for row in values.iter_mut().rev() {
                let mut gaps = *row;
                for lane in 0..W {
                    gaps[lane] = gap(gaps[lane], targets[lane], factors[lane]);
                    lower[lane] = lower[lane] << 1 | u64::from(gaps[lane] <= 0.0);
                    upper[lane] = upper[lane] << 1 | u64::from(gaps[lane] > 0.0);
                }
                *row = gaps;
            }
            [lower, upper]
        },
    )
}

/// Adds to the sums of each column of `own` its products with the columns of `other`. `part` gives those of `own`, by
/// side, row and column.
#[inline(never)]
fn add_products<const W: usize>(
    sums: &mut [Sums<W>],
    own: &Tile<W>,
    other: &Tile<W>,
    part: impl Fn(usize, usize, usize) -> f64,
) {
    vectorized(
        #[inline(always)]
        || {
            for (column, sums) in sums.iter_mut().enumerate().take(W) {
                for (side, sums) in sums.iter_mut().enumerate() {
                    let (rows, part) = (own.rows[side][column], |row| part(side, row, column));
                    // Within a panel, a column needs no products with those before it.
                    if column >= SKIPPED && std::ptr::eq(own, other) {
                        add_rows::<W, SKIPPED>(sums, rows, other, part);
                    } else {
                        add_rows::<W, 0>(sums, rows, other, part);
                    }
                }
            }
        },
    );
}

/// Adds these rows of `other`, each times its `part`, in the columns from `FIRST` on.
#[inline(always)]
fn add_rows<const W: usize, const FIRST: usize>(
    sums: &mut [[f64; W]; 2],
    mut rows: u64,
    other: &Tile<W>,
    part: impl Fn(usize) -> f64,
) {
    let [mut lower, mut upper] = *sums;
    while rows != 0 {
        let row = rows.trailing_zeros() as usize;
        let part = part(row);
        for lane in FIRST..W {
            lower[lane] = part.mul_add(other.parts[0][row][lane], lower[lane]);
            upper[lane] = part.mul_add(other.parts[1][row][lane], upper[lane]);
        }
        rows &= rows - 1;
    }
    *sums = [lower, upper];
}
