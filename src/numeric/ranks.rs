//! Ranks, with ties at their average.

use std::ops::Range;

use super::sort::{Sorted, argsort};
use crate::runtime::{Result, scatter};

/// Shows `visit` each row with its rank, from 1, for some `places` of the sorted values that split no tie.
#[inline(always)]
fn for_each_rank(sorted: &[f64], order: &[u32], places: Range<usize>, mut visit: impl FnMut(u32, f64)) {
    let mut below = places.start;
    for ties in sorted[places].chunk_by(|a, b| a == b) {
        let rank = below as f64 + (ties.len() + 1) as f64 / 2.0;
        order[below..below + ties.len()].iter().for_each(|&row| visit(row, rank));
        below += ties.len();
    }
}

/// Writes each row's rank, given the values in ascending order and the rows they came from.
pub(crate) fn average_ranks_into(sorted: &[f64], order: &[u32], ranks: &mut [f64]) {
    for_each_rank(sorted, order, 0..sorted.len(), |row, rank| ranks[row as usize] = rank);
}

/// Each value's rank, from 1.
pub(crate) fn average_ranks(x: &[f64]) -> Result<Vec<f64>> {
    let Sorted { values, order } = argsort(x)?;
    let start_of_tie = |at: usize| values.get(at).map_or(at, |tied| values[..at].partition_point(|value| value < tied));
    scatter::build(x.len(), &|span, ranks| {
        for_each_rank(&values, &order, start_of_tie(span.start)..start_of_tie(span.end), |row, rank| {
            ranks.set(row, rank)
        });
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_ties_share_one_rank() {
        let x: Vec<f64> = (0..150_003).map(|row| f64::from(row % 3)).collect();
        let ranks = average_ranks(&x).unwrap();
        assert!(ranks.iter().zip(&x).all(|(rank, value)| *rank == 25_001.0 + 50_001.0 * value));
    }
}
