//! The interval of each row in one column of a grid.

use crate::regression::segments;
use crate::runtime::{Result, memory};

/// A column cut at its edges. It does not depend on the other columns, so grids on different subsets share it.
#[derive(Debug, Clone)]
pub(crate) struct Intervals {
    /// For each row, the place of its interval's number among 1, 10, 11, 2, …: the order that settles equal distances.
    pub(super) ranks: Vec<u32>,
    /// How many bits a rank needs.
    pub(super) bits: u32,
    pub(super) range: f64,
    /// Whether the column varies, and each of its values has an interval to itself.
    pub(super) resolved: bool,
}

impl Intervals {
    /// The `edges` ascend from the least to the greatest value of the column.
    pub(crate) fn new(column: &[f64], edges: &[f64]) -> Result<Self> {
        let (count, greatest) = (edges.len(), edges[edges.len() - 1]);
        let mut seen = memory::collect((0..count).map(|_| f64::NAN))?;
        let mut ranks =
            segments::map(edges, column, |value, at| (if value == greatest { count - 1 } else { at }) as u32)?;
        let resolved = count > 1
            && ranks.iter().zip(column).all(|(&at, &value)| {
                let before = std::mem::replace(&mut seen[at as usize], value);
                before.is_nan() || before == value
            });
        let mut rank_of = decimal_ranks(count)?;
        if count > 1 && !resolved {
            // The greatest value closes the last interval. That would hide a column of two values, which is resolved.
            rank_of[count - 1] = rank_of[count - 2];
        }
        ranks.iter_mut().for_each(|at| *at = rank_of[*at as usize]);
        Ok(Self { ranks, bits: count.next_power_of_two().ilog2(), range: greatest - edges[0], resolved })
    }
}

/// The place of each of 1, …, `count` when they are compared as decimal strings.
fn decimal_ranks(count: usize) -> Result<Vec<u32>> {
    let (mut ranks, mut number) = (memory::zeros(count)?, 1);
    for rank in 0..count as u32 {
        ranks[number - 1] = rank;
        if number * 10 <= count {
            number *= 10;
        } else {
            while number % 10 == 9 || number == count {
                number /= 10;
            }
            number += 1;
        }
    }
    Ok(ranks)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_follow_the_decimal_strings() {
        for count in [1, 9, 10, 19, 20, 99, 100, 514, 1203] {
            let mut numbers: Vec<usize> = (1..=count).collect();
            numbers.sort_by_key(usize::to_string);
            let ranks = decimal_ranks(count).unwrap();
            assert!(numbers.iter().zip(0..).all(|(number, rank)| ranks[number - 1] == rank), "{count}");
        }
    }
}
