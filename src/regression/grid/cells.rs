//! The rows that share an interval in every column.

use super::intervals::Intervals;
use crate::numeric::sort::sort_keys;
use crate::runtime::{Result, memory, progress};

/// Rows grouped by cell, and the cells in the order of their intervals, first column first.
pub(super) struct Cells {
    rows: Vec<u32>,
    /// Where each cell begins in `rows`, and where the last one ends.
    starts: Vec<u32>,
}

impl Cells {
    /// Sorts by as many columns as fit into one key. Only rows that still tie go on to the next columns.
    pub(super) fn new(mut columns: &[&Intervals]) -> Result<Self> {
        let count = columns[0].ranks.len();
        let row_bits = count.next_power_of_two().ilog2();
        let row_mask = (1 << row_bits) - 1;
        let mut keys = memory::collect((0..count).map(|row| row as u64))?;
        let (mut starts, mut ties) = (vec![0], Vec::new());
        ties.push(0..count);
        while !ties.is_empty() && !columns.is_empty() {
            let mut bits = row_bits;
            let fits = |column: &&&Intervals| {
                bits += column.bits;
                bits <= u64::BITS
            };
            let packed;
            (packed, columns) = columns.split_at(columns.iter().take_while(fits).count());
            progress::checkpoint()?;
            for run in std::mem::take(&mut ties) {
                let (mut start, keys) = (run.start, &mut keys[run.clone()]);
                for key in keys.iter_mut() {
                    let row = *key & row_mask;
                    let pack =
                        |key: u64, column: &&Intervals| key << column.bits | u64::from(column.ranks[row as usize]);
                    *key = packed.iter().fold(0, pack) << row_bits | row;
                }
                sort_keys(keys);
                for cell in keys.chunk_by(|a, b| a >> row_bits == b >> row_bits) {
                    starts.extend((start > run.start).then_some(start as u32));
                    ties.extend((cell.len() > 1).then_some(start..start + cell.len()));
                    start += cell.len();
                }
            }
        }
        starts.push(count as u32);
        starts.sort();
        Ok(Self { rows: memory::collect(keys.iter().map(|key| (key & row_mask) as u32))?, starts })
    }

    /// The rows of each cell.
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.rows[ends[0] as usize..ends[1] as usize])
    }

    /// Writes a summary of each cell's values. Most cells are single rows, and need none.
    pub(super) fn summarise(&self, values: &[f64], summary: impl Fn(&mut [f64]) -> f64, into: &mut [f64]) {
        let mut scratch = Vec::new();
        for (slot, rows) in into.iter_mut().zip(self.iter()) {
            *slot = if let [row] = rows {
                values[*row as usize]
            } else {
                scratch.clear();
                scratch.extend(rows.iter().map(|&row| values[row as usize]));
                summary(&mut scratch)
            };
        }
    }
}
