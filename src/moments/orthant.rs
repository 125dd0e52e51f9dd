//! How many rows lie on one side of each of many targets in every column: joint partial moments of degree 0.
//!
//! Values become ranks, counted from that side, and a target becomes the number of ranks that it takes in.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use ndarray::ArrayView2;

use super::degree::Side;
use crate::numeric::search::advance;
use crate::numeric::simd::vectorized;
use crate::numeric::sort::{argsort, sort_keys};
use crate::runtime::{Result, memory, parallel, pass, progress, scatter};

/// Whether [`shares`] is quicker than a pass for each target, and ends within hours.
pub(super) fn suits(rows: usize, columns: usize, targets: usize) -> bool {
    let (n, k) = (rows as f64, targets as f64);
    // Bit sets are quadratic in the rows, however few the targets are.
    targets >= 32 && (columns <= 2 || (1024.0 * k >= n && n * (n + 2.0 * k) * columns as f64 <= 5e15))
}

/// One column and its targets, in ranks.
struct Ranked {
    /// The rows, from the far end of the side inwards.
    order: Vec<u32>,
    /// For each target, how many of them are on that side of it.
    reach: Vec<u32>,
}

impl Ranked {
    fn new(side: Side, values: &[f64], targets: &[f64]) -> Result<Self> {
        let sorted = argsort(values)?;
        let mut reach = memory::zeros(targets.len())?;
        if targets == values {
            let mut at_most = 0;
            for at in (0..values.len()).rev() {
                at_most = if sorted.values.get(at + 1) == Some(&sorted.values[at]) { at_most } else { at as u32 + 1 };
                reach[sorted.order[at] as usize] = at_most;
            }
        } else {
            // Sorted targets are met in one merge, where a search for each would miss the cache.
            let (targets, mut at_most) = (argsort(targets)?, 0);
            for (&target, &at) in targets.values.iter().zip(&targets.order) {
                at_most = advance(values.len(), at_most, |rank| sorted.values[rank] <= target);
                reach[at as usize] = at_most as u32;
            }
        }
        let mut order = sorted.order;
        if side == Side::Upper {
            order.reverse();
            reach.iter_mut().for_each(|reach| *reach = values.len() as u32 - *reach);
        }
        Ok(Self { order, reach })
    }
}

/// For each row of `targets`, the share of the rows that are on the given side of it in every column.
pub(super) fn shares(sides: &[Side], columns: &[&[f64]], targets: ArrayView2<f64>) -> Result<Vec<f64>> {
    let n = columns[0].len();
    let ranked = parallel::map(columns.len(), 8 * n, |j| {
        Ranked::new(sides[j], columns[j], &memory::collect(targets.column(j).iter().copied())?)
    })?;
    let counts = match &ranked[..] {
        [only] => only.reach.clone(),
        [first, second] => count_in_plane(first, second)?,
        _ => count_by_bit_sets(&ranked)?,
    };
    pass::map(&counts, |count| f64::from(count) / n as f64)
}

/// Sweeps along the first column, marking each row's rank in the second. O((n + k) log n).
fn count_in_plane(first: &Ranked, second: &Ranked) -> Result<Vec<u32>> {
    let n = first.order.len();
    let ranks_in_order = || {
        let second_rank = scatter::to_rows(&second.order, |rank| rank as u32)?;
        pass::map(&first.order, |row| second_rank[row as usize])
    };
    let targets_in_order = || {
        let mut keys =
            memory::collect(first.reach.iter().enumerate().map(|(at, &reach)| u64::from(reach) << 32 | at as u64))?;
        sort_keys(&mut keys);
        Ok(keys)
    };
    let (ranks, by_reach) = parallel::join(4 * n.min(first.reach.len()), ranks_in_order, targets_in_order)?;
    // Fetched apart from the sweep, whose branches would make each miss of the cache wait for the last.
    let mut found = pass::map(&by_reach, |key| second.reach[key as u32 as usize])?;
    let (mut marks, mut marked) = (Marks::new(n)?, 0);
    for (keys, found) in by_reach.chunks(1 << 16).zip(found.chunks_mut(1 << 16)) {
        progress::checkpoint()?;
        vectorized(
            #[inline(always)]
            || {
                for (key, found) in keys.iter().zip(found) {
                    let reach = (key >> 32) as usize;
                    for &rank in &ranks[marked..reach] {
                        marks.mark(rank as usize);
                    }
                    (marked, *found) = (reach, marks.count_below(*found as usize));
                }
            },
        );
    }
    scatter::build(found.len(), &|span, counts| span.for_each(|at| counts.set(by_reach[at] as u32, found[at])))
}

/// A set of ranks that counts its members below any rank. It is a Fenwick tree widened to a vector a node:
/// bits at the bottom, and above them running counts of sixteen children, so that no step branches.
struct Marks {
    bits: Vec<u64>,
    levels: Vec<Vec<[u32; 16]>>,
}

impl Marks {
    fn new(ranks: usize) -> Result<Self> {
        let bits = memory::zeros(ranks / 64 + 1)?;
        let (mut levels, mut children) = (Vec::new(), bits.len());
        while children > 1 {
            children = children.div_ceil(16);
            levels.push(memory::zeros(children)?);
        }
        Ok(Self { bits, levels })
    }

    #[inline(always)]
    fn mark(&mut self, rank: usize) {
        const AFTER: [u32; 32] = {
            let (mut steps, mut at) = ([0; 32], 16);
            while at < 32 {
                steps[at] = 1;
                at += 1;
            }
            steps
        };
        let mut child = rank / 64;
        self.bits[child] |= 1 << (rank % 64);
        for level in &mut self.levels {
            let (mut node, after) = (level[child / 16], &AFTER[15 - child % 16..][..16]);
            (0..16).for_each(|sibling| node[sibling] += after[sibling]);
            level[child / 16] = node;
            child /= 16;
        }
    }

    #[inline(always)]
    fn count_below(&self, rank: usize) -> u32 {
        let mut child = rank / 64;
        let mut count = (self.bits[child] & ((1 << (rank % 64)) - 1)).count_ones();
        for level in &self.levels {
            count += level[child / 16][child % 16];
            child /= 16;
        }
        count
    }
}

/// For each block of rows, intersects the sets of its rows that each target takes in. O(n·(n + k)·p/512).
fn count_by_bit_sets(columns: &[Ranked]) -> Result<Vec<u32>> {
    const ROWS: usize = 512;
    type Set = [u64; ROWS / 64];
    let (n, k) = (columns[0].order.len(), columns[0].reach.len());
    let counts = memory::collect((0..k).map(|_| AtomicU32::new(0)))?;
    let scratch = || Ok((memory::zeros::<Set>(k)?, memory::zeros::<u16>(n + 1)?));
    let cost = (n + 2 * k) * columns.len();
    parallel::for_each_with(0..n.div_ceil(ROWS), cost, scratch, |(inside, met), block| {
        inside.fill([u64::MAX; _]);
        for column in columns {
            // `met[r]` rows of the block are among the first r in rank, and `firsts[m]` is the set of the first m.
            let (mut rows, mut firsts, mut count) = ([0; ROWS + 1], [Set::default(); ROWS + 1], 0);
            for (met, &row) in met[1..].iter_mut().zip(&column.order) {
                rows[count] = row as usize % ROWS;
                count += usize::from(row as usize / ROWS == block);
                *met = count as u16;
            }
            for (m, &row) in rows[..count].iter().enumerate() {
                firsts[m + 1] = firsts[m];
                firsts[m + 1][row / 64] |= 1 << (row % 64);
            }
            for (set, &reach) in inside.iter_mut().zip(&column.reach) {
                set.iter_mut().zip(firsts[usize::from(met[reach as usize])]).for_each(|(word, other)| *word &= other);
            }
        }
        vectorized(
            #[inline(always)]
            || {
                for (count, set) in counts.iter().zip(&*inside) {
                    count.fetch_add(set.iter().map(|word| word.count_ones()).sum(), Relaxed);
                }
            },
        );
        Ok(())
    })?;
    Ok(counts.into_iter().map(AtomicU32::into_inner).collect())
}
