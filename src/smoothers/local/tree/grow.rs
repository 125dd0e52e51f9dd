//! Grows a tree from columns that are sorted once.
//!
//! A node owns one block of memory, with its rows in the order of each column in turn. A split deals each list out,
//! stably, to the blocks of its children in a second buffer, and the two buffers change places at every level.

use std::hint::select_unpredictable;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::nodes::{Node, Split, Tree};
use crate::numeric::holdout::Folds;
use crate::numeric::simd::vectorized;
use crate::numeric::sort::argsort;
use crate::runtime::{Columns, Result, memory, parallel, progress};
use crate::smoothers::Training;

/// Gains that differ by less than this share of a node's error are tied, and a smaller one is none.
const TIED: f64 = 1e-12;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Limits {
    pub(super) min_size: usize,
    pub(super) max_depth: usize,
}

/// A row, and the rank of its value among the distinct ones of a column.
type Entry = [u32; 2];

/// The rows, ready for any number of trees.
pub(super) struct Sample<'a> {
    pub(super) x: Columns<'a>,
    /// Each response, in standard units.
    pub(super) y: Vec<Vec<f64>>,
    columns: Vec<Ranked>,
    /// 1/k.
    reciprocals: Vec<f64>,
}

struct Ranked {
    ascending: Vec<Entry>,
    of_row: Vec<u32>,
}

impl Ranked {
    fn new(column: &[f64]) -> Result<Self> {
        let sorted = argsort(column)?;
        let (mut of_row, mut rank, mut previous) = (memory::zeros(column.len())?, 0, sorted.values[0]);
        let entry = |(&row, &value): (&u32, &f64)| {
            rank += u32::from(value != previous);
            (of_row[row as usize], previous) = (rank, value);
            [row, rank]
        };
        Ok(Self { ascending: memory::collect(sorted.order.iter().zip(&sorted.values).map(entry))?, of_row })
    }
}

/// A node that is yet to be grown.
struct Bud<'a> {
    lists: &'a mut [Entry],
    spare: &'a mut [Entry],
    /// The number of rows in the leaves before it.
    start: usize,
    depth: usize,
}

/// Nodes that follow each other in preorder, after the `start` and `depth` of the first.
type Twig = ((usize, usize), Tree);

impl<'a> Sample<'a> {
    pub(super) fn new(training: &'a Training) -> Result<Self> {
        let (x, n) = (training.x(), training.columns[0].len());
        let responses = training.y.len() / n;
        let cells = |first: usize| training.y[first..].iter().step_by(responses);
        let response = |first| memory::collect(cells(first).map(|&y| training.units.standardize(y)));
        Ok(Self {
            y: (0..responses).map(response).collect::<Result<_>>()?,
            columns: parallel::map(x.len(), 15 * n, |column| Ranked::new(&x[column]))?,
            reciprocals: memory::collect((0..n + 1).map(|count| (count as f64).recip()))?,
            x,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.y[0].len()
    }

    /// The tree of all rows, or of those outside a fold. It leaves out branches that `alpha` is sure to prune.
    pub(super) fn grow(&self, limits: Limits, alpha: f64, without: Option<(&Folds, u32)>) -> Result<Tree> {
        let mut lists = memory::with_capacity(self.columns.len() * self.rows())?;
        for Ranked { ascending, .. } in &self.columns {
            match without {
                Some((folds, fold)) => {
                    lists.extend(ascending.iter().filter(|[row, _]| folds.of_row[*row as usize] != fold))
                }
                None => lists.extend_from_slice(ascending),
            }
        }
        let (mut spare, n) = (memory::zeros(lists.len())?, lists.len() / self.columns.len());
        let grower = || Ok(Grower::new(self, limits, alpha, n));

        // Large nodes are split one by one, until there are enough branches to share out evenly.
        let is_large = |bud: &Bud| bud.lists.len() > (self.columns.len() * n / 12).max(4096) && bud.depth < 30;
        let (mut buds, twigs) =
            (vec![Bud { lists: &mut lists, spare: &mut spare, start: 0, depth: 0 }], Mutex::new(Vec::new()));
        while !buds.is_empty() {
            let (large, small): (Vec<_>, Vec<_>) = buds.into_iter().partition(is_large);
            let (round, mut later) = if large.is_empty() { (small, Vec::new()) } else { (large, small) };
            let (cost, next) = (10 * round[0].lists.len() + n, Mutex::new(&mut later));
            parallel::for_each_with(round.into_iter(), cost, grower, |grower, bud| {
                let mut twig: Twig = ((bud.start, bud.depth), Tree::default());
                if is_large(&bud) {
                    let children = grower.open(bud, &mut twig.1)?;
                    next.lock().expect("no holder panics").extend(children.into_iter().flatten());
                } else {
                    let mut pending = vec![bud];
                    while let Some(bud) = pending.pop() {
                        pending.extend(grower.open(bud, &mut twig.1)?.into_iter().flatten().rev());
                    }
                }
                twigs.lock().expect("no holder panics").push(twig);
                Ok(())
            })?;
            buds = later;
        }
        let (mut twigs, mut tree) = (twigs.into_inner().expect("no holder panics"), Tree::default());
        twigs.sort_by_key(|(place, _)| *place);
        for (_, twig) in twigs {
            tree.nodes.extend(twig.nodes);
            tree.means.extend(twig.means);
        }
        Ok(tree.linked())
    }
}

/// One thread's room for finding splits.
struct Grower<'a> {
    sample: &'a Sample<'a>,
    limits: Limits,
    alpha: f64,
    /// Turns a sum of squares into its part of the tree's mean squared error.
    per_cell: f64,
    /// Each response's mean in the node, as one of its values and the rest, so that equal values leave exactly 0.
    centres: Vec<[f64; 2]>,
    /// For each cut that leaves enough rows on both sides: 1/left + 1/right, and its gain in this column and the best.
    shares: Vec<f64>,
    gains: Vec<f64>,
    best_gains: Vec<f64>,
}

impl<'a> Grower<'a> {
    fn new(sample: &'a Sample<'a>, limits: Limits, alpha: f64, rows: usize) -> Self {
        let per_cell = ((rows * sample.y.len()) as f64).recip();
        let (centres, shares, gains, best_gains) = Default::default();
        Self { sample, limits, alpha, per_cell, centres, shares, gains, best_gains }
    }

    /// Adds a bud to the tree, and returns its children if it is split.
    fn open<'b>(&mut self, bud: Bud<'b>, tree: &mut Tree) -> Result<Option<[Bud<'b>; 2]>> {
        let (sample, Bud { lists, spare, start, depth }) = (self.sample, bud);
        let rows = lists.len() / sample.columns.len();
        if lists.len() > 4096 {
            progress::checkpoint()?;
        }
        let error = self.centre(&lists[..rows]);
        tree.means.extend(self.centres.iter().map(|[first, rest]| first + rest));
        let Limits { min_size, max_depth } = self.limits;
        let may_split = |rows: usize, depth: usize| rows / 2 >= min_size && depth < max_depth;
        let is_open = may_split(rows, depth) && error * self.per_cell > self.alpha;
        let Some((column, left, gain)) = is_open.then(|| self.best_cut(lists, rows, error)).flatten() else {
            tree.nodes.push(Node { rows, split: None });
            return Ok(None);
        };
        let [[last, rank], [next, _]] = [left - 1, left].map(|place| lists[column * rows + place]);
        let (below, above) = (sample.x[column][last as usize], sample.x[column][next as usize]);
        let threshold = if below.midpoint(above) < above { below.midpoint(above) } else { below };
        tree.nodes.push(Node { rows, split: Some(Split { column, threshold, gain: gain * self.per_cell, right: 0 }) });

        let (border, ranks) = (left * sample.columns.len(), &sample.columns[column].of_row);
        let mut places = [0, border];
        // Leaves need only their first list, for their means.
        let needed = if may_split(left.max(rows - left), depth + 1) { usize::MAX } else { 1 };
        for (index, list) in lists.chunks_exact(rows).enumerate().take(needed) {
            if index == column {
                spare[places[0]..][..left].copy_from_slice(&list[..left]);
                spare[places[1]..][..rows - left].copy_from_slice(&list[left..]);
            } else {
                deal(list, ranks, rank, places, spare);
            }
            places = [places[0] + left, places[1] + rows - left];
        }
        let ((low, high), (low_spare, high_spare)) = (spare.split_at_mut(border), lists.split_at_mut(border));
        let child = |lists, spare, start| Bud { lists, spare, start, depth: depth + 1 };
        Ok(Some([child(low, low_spare, start), child(high, high_spare, start + left)]))
    }

    /// Sets the centres of these rows, and returns their squared error.
    fn centre(&mut self, list: &[Entry]) -> f64 {
        self.centres.clear();
        let mut error = 0.0;
        for y in &self.sample.y {
            let first = y[list[0][0] as usize];
            let deviations = list.iter().map(|&[row, _]| y[row as usize] - first);
            let (sum, squares) = deviations.fold((0.0, 0.0), |(sum, squares), d| (sum + d, squares + d * d));
            let rest = sum / list.len() as f64;
            self.centres.push([first, rest]);
            error += squares - sum * rest;
        }
        error
    }

    /// The column, the number of rows that go left, and the fall in squared error.
    fn best_cut(&mut self, lists: &[Entry], rows: usize, error: f64) -> Option<(usize, usize, f64)> {
        let (least, tolerance) = (self.limits.min_size, TIED * error);
        let cuts = rows - 2 * least + 1;
        // Cutting after k rows whose deviations sum to s gains s²·(1/k + 1/(n − k)).
        let reciprocals = &self.sample.reciprocals[least..][..cuts];
        self.shares.clear();
        self.shares.extend(reciprocals.iter().zip(reciprocals.iter().rev()).map(|(left, right)| left + right));
        if self.gains.len() < cuts {
            (self.gains, self.best_gains) = (vec![0.0; cuts], vec![0.0; cuts]);
        }
        let (mut best, mut top) = (None, 0.0);
        for (column, list) in lists.chunks_exact(rows).enumerate() {
            let (head, list) = (&list[..least - 1], &list[least - 1..][..cuts + 1]);
            if list[0][1] == list[cuts][1] {
                continue;
            }
            let gains = &mut self.gains[..cuts];
            for (index, (y, &[first, rest])) in self.sample.y.iter().zip(&self.centres).enumerate() {
                let deviation = |&[row, _]: &Entry| (y[row as usize] - first) - rest;
                let squares = list.iter().scan(head.iter().map(deviation).sum(), |sum: &mut f64, entry| {
                    *sum += deviation(entry);
                    Some(*sum * *sum)
                });
                match index {
                    0 => gains.iter_mut().zip(squares).for_each(|(gain, square)| *gain = square),
                    _ => gains.iter_mut().zip(squares).for_each(|(gain, square)| *gain += square),
                }
            }
            let greatest = weigh_cuts(gains, &self.shares, list);
            if greatest > top + tolerance {
                (best, top) = (Some(column), greatest);
                std::mem::swap(&mut self.gains, &mut self.best_gains);
            }
        }
        let column = best?;
        let place = self.best_gains.iter().position(|&gain| gain >= top - tolerance)?;
        Some((column, place + least, self.best_gains[place]))
    }
}

/// Multiplies each cut's gain by its share, or by 0 if it parts equal values, and returns the greatest.
fn weigh_cuts(gains: &mut [f64], shares: &[f64], list: &[Entry]) -> f64 {
    vectorized(
        #[inline(always)]
        move || {
            let (shares, below, above) = (&shares[..gains.len()], &list[..gains.len()], &list[1..][..gains.len()]);
            // Gains are ordered as their bits are, and whole numbers can be compared in any order.
            let mut greatest = 0;
            for k in 0..gains.len() {
                gains[k] *= select_unpredictable(below[k][1] == above[k][1], 0.0, shares[k]);
                greatest = greatest.max(gains[k].to_bits() as i64);
            }
            f64::from_bits(greatest as u64)
        },
    )
}

/// Writes the entries whose rows have `ranks` up to `last` from the first of the `places` on, and the others from
/// the second.
#[inline(never)]
fn deal(list: &[Entry], ranks: &[u32], last: u32, [mut left, mut right]: [usize; 2], out: &mut [Entry]) {
    for &entry in list {
        let goes_left = ranks[entry[0] as usize] <= last;
        out[select_unpredictable(goes_left, left, right)] = entry;
        left += usize::from(goes_left);
        right += usize::from(!goes_left);
    }
}
