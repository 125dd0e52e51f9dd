//! Which subsets of the columns a boost tries: all of them, or random ones and then the neighbours of the best.

use std::collections::BTreeSet;

use rand::RngExt;

use super::loss::{Score, best};
use crate::numeric::random::{Stream, shuffle};
use crate::runtime::{Result, memory, progress};

/// Some columns of x. Subsets are ordered by size, and then by their columns.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Subset {
    size: usize,
    /// Ascending.
    pub(super) columns: Vec<usize>,
}

impl Subset {
    fn of(columns: impl IntoIterator<Item = usize>) -> Self {
        let mut columns = Vec::from_iter(columns);
        columns.sort_unstable();
        Self { size: columns.len(), columns }
    }

    /// With this column added or removed.
    fn toggled(&self, column: usize) -> Self {
        let others = self.columns.iter().copied().filter(|&own| own != column);
        Self::of(others.chain((!self.columns.contains(&column)).then_some(column)))
    }
}

/// The subsets tried, in order, with their scores. `score` judges a batch of them.
pub(super) fn try_subsets(
    columns: usize,
    trials: usize,
    stream: &mut Stream,
    score: impl Fn(&[Subset]) -> Result<Vec<Score>>,
) -> Result<(Vec<Subset>, Vec<Score>)> {
    let exhaustive = columns <= (trials + 1).ilog2() as usize;
    // Each subset is small, and is held several times over: ask once for the whole.
    memory::ensure_available::<usize>(&[3, trials, columns])?;
    let mut tried =
        if exhaustive { all_subsets(columns) } else { random_subsets(columns, trials.div_ceil(2), stream)? };
    let first = Vec::from_iter(tried.iter().cloned());
    let mut scored: Vec<(Score, Subset)> = score(&first)?.into_iter().zip(first).collect();
    let mut open = scored.clone();
    while !exhaustive && tried.len() < trials {
        progress::checkpoint()?;
        let (_, centre) = open.swap_remove(best(&open));
        let neighbours = shuffled(columns, stream).into_iter().map(|column| centre.toggled(column));
        let untried = neighbours.filter(|subset| subset.size > 0 && !tried.contains(subset));
        let mut batch = Vec::from_iter(untried.take(trials - tried.len()));
        batch.sort();
        tried.extend(batch.iter().cloned());
        let batch = Vec::from_iter(score(&batch)?.into_iter().zip(batch));
        open.extend(batch.iter().cloned());
        scored.extend(batch);
    }
    scored.sort_by(|a, b| a.1.cmp(&b.1));
    Ok(scored.into_iter().map(|(score, subset)| (subset, score)).unzip())
}

fn all_subsets(columns: usize) -> BTreeSet<Subset> {
    (1..1_usize << columns).map(|bits| Subset::of((0..columns).filter(|column| bits >> column & 1 == 1))).collect()
}

/// The full subset, and others of a uniform size and then of uniform columns.
fn random_subsets(columns: usize, count: usize, stream: &mut Stream) -> Result<BTreeSet<Subset>> {
    let mut subsets = BTreeSet::from([Subset::of(0..columns)]);
    while subsets.len() < count {
        progress::checkpoint()?;
        let size = stream.random_range(1..=columns);
        subsets.insert(Subset::of(shuffled(columns, stream).into_iter().take(size)));
    }
    Ok(subsets)
}

fn shuffled(columns: usize, stream: &mut Stream) -> Vec<usize> {
    let mut order = Vec::from_iter(0..columns);
    shuffle(stream, &mut order);
    order
}
