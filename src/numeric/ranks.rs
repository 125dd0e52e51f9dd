//! Ranks, with ties at their average.

use super::sort::argsort;
use crate::runtime::{Result, memory};

/// Writes each row's rank, from 1, given the values in ascending order and the rows they came from.
pub(crate) fn average_ranks_into(sorted: &[f64], order: &[u32], ranks: &mut [f64]) {
    let mut below = 0;
    for ties in sorted.chunk_by(|a, b| a == b) {
        let rank = below as f64 + (ties.len() + 1) as f64 / 2.0;
        order[below..below + ties.len()].iter().for_each(|&row| ranks[row as usize] = rank);
        below += ties.len();
    }
}

/// Each value's rank, from 1.
pub(crate) fn average_ranks(x: &[f64]) -> Result<Vec<f64>> {
    let sorted = argsort(x)?;
    let mut ranks = memory::zeros(x.len())?;
    average_ranks_into(&sorted.values, &sorted.order, &mut ranks);
    Ok(ranks)
}
