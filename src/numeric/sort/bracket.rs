//! Order statistics of a long sample without copying it (Floyd and Rivest).
//!
//! A small subsample brackets each rank. One parallel pass counts what lies below and keeps the little between.

use super::{select, sort};
use crate::numeric::simd::vectorized;
use crate::numeric::sum::min_max;
use crate::runtime::{Result, memory, parallel, pass};

/// Up to this many values, selection in a copy is quicker.
const SHORT: usize = 1 << 15;
const SUBSAMPLE: usize = 1 << 12;
const BLOCK: usize = 1 << 15;

/// For each rank, from 0, the value of that rank and the next one up (+∞ if there is none). O(n) a rank.
pub(crate) fn adjacent_at_ranks<const K: usize>(values: &[f64], ranks: [usize; K]) -> Result<[[f64; 2]; K]> {
    let found = if values.len() > SHORT { bracketed(values, ranks)? } else { None };
    found.map_or_else(|| pass::copy(values).map(|mut copy| ranks.map(|rank| adjacent(&mut copy, rank))), Ok)
}

/// The value of a rank and the next one up. It reorders the values.
pub(crate) fn adjacent(values: &mut [f64], rank: usize) -> [f64; 2] {
    [select(values, rank), min_max(&values[rank + 1..]).0]
}

/// `None` if a bracket misses, as about one in 10⁴ does.
fn bracketed<const K: usize>(values: &[f64], ranks: [usize; K]) -> Result<Option<[[f64; 2]; K]>> {
    let n = values.len();
    // Steps of the golden ratio fall in with no period of the data.
    let place = |step: u64| ((u128::from(step.wrapping_mul(0x9E37_79B9_7F4A_7C15)) * n as u128) >> 64) as usize;
    let mut subsample: Vec<f64> = (0..SUBSAMPLE as u64).map(|step| values[place(step)]).collect();
    sort(&mut subsample);
    let brackets = ranks.map(|rank| {
        let share = rank as f64 / n as f64;
        let (middle, reach) = (share * SUBSAMPLE as f64, 4.0 * (share * (1.0 - share) * SUBSAMPLE as f64).sqrt() + 6.0);
        let low = if middle < reach { f64::NEG_INFINITY } else { subsample[(middle - reach) as usize] };
        (low, subsample.get((middle + reach) as usize).copied().unwrap_or(f64::INFINITY))
    });
    let blocks = parallel::map_blocks(n, BLOCK, K * BLOCK / 2, |rows| {
        Ok(brackets.map(|bracket| sift(&values[rows.clone()], bracket)))
    })?;
    let found = parallel::map(K, n / 8, |k| {
        let below: usize = blocks.iter().map(|block| block[k].0).sum();
        let mut between = memory::with_capacity(blocks.iter().map(|block| block[k].1.len()).sum())?;
        blocks.iter().for_each(|block| between.extend(&block[k].1));
        let holds_both = below <= ranks[k] && (ranks[k] + 2).min(n) <= below + between.len();
        Ok(holds_both.then(|| adjacent(&mut between, ranks[k] - below)))
    })?;
    Ok(found.into_iter().collect::<Option<Vec<_>>>().and_then(|found| found.try_into().ok()))
}

/// How many values are below a bracket, and those within it.
fn sift(values: &[f64], (low, high): (f64, f64)) -> (usize, Vec<f64>) {
    vectorized(
        #[inline(always)]
        || {
            let (mut below, mut between) = (0, Vec::with_capacity(values.len() / 12));
            let (chunks, rest) = values.as_chunks::<64>();
            for chunk in chunks {
                let mut inside = 0_u64;
                for (bit, &value) in chunk.iter().enumerate() {
                    below += usize::from(value < low);
                    inside |= u64::from((low <= value) & (value <= high)) << bit;
                }
                while inside != 0 {
                    between.push(chunk[inside.trailing_zeros() as usize]);
                    inside &= inside - 1;
                }
            }
            between.extend(rest.iter().filter(|value| (low..=high).contains(value)));
            (below + rest.iter().filter(|&&value| value < low).count(), between)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_match_a_sort() {
        let n = SHORT + 77;
        for modulus in [2, 1000, n] {
            let values: Vec<f64> = (0..n).map(|i| (i * 7919 % modulus) as f64).collect();
            let mut sorted = [&values[..], &[f64::INFINITY]].concat();
            sorted.sort_by(f64::total_cmp);
            let ranks = [0, 3, n / 2, n - 2, n - 1];
            assert_eq!(bracketed(&values, ranks), Ok(Some(ranks.map(|rank| [sorted[rank], sorted[rank + 1]]))));
        }
    }
}
