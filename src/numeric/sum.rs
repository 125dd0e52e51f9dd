//! Accurate sums and means. Their bits depend on the values and their order alone.

use std::ops::{AddAssign, Range};

use serde::{Deserialize, Serialize};

use super::simd::{greater, inlined, lesser, reduce, vectorized};
use crate::runtime::pass;

/// Values summed plainly, in lanes, before the total is compensated.
const BLOCK: usize = 4096;

/// A running sum that keeps what rounding loses (Knuth's two-sum).
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Compensated {
    sum: f64,
    lost: f64,
}

impl Compensated {
    pub(crate) const ZERO: Self = Self { sum: 0.0, lost: 0.0 };

    #[inline(always)]
    pub(crate) fn value(self) -> f64 {
        // After an overflow, what was lost is NaN.
        if self.sum.is_finite() { self.sum + self.lost } else { self.sum }
    }
}

impl AddAssign<f64> for Compensated {
    #[inline(always)]
    fn add_assign(&mut self, term: f64) {
        let sum = self.sum + term;
        let taken = sum - self.sum;
        self.lost += (self.sum - (sum - taken)) + (term - taken);
        self.sum = sum;
    }
}

impl AddAssign for Compensated {
    fn add_assign(&mut self, other: Self) {
        *self += other.sum;
        self.lost += other.lost;
    }
}

/// The totals of `K` series of partial sums, added in order.
#[inline(always)]
pub(crate) fn totals<const K: usize>(parts: impl IntoIterator<Item = [f64; K]>) -> [f64; K] {
    let mut totals = [Compensated::default(); K];
    for part in parts {
        totals.iter_mut().zip(part).for_each(|(total, term)| *total += term);
    }
    totals.map(Compensated::value)
}

/// Adds `terms` to `totals`, place by place.
#[inline(always)]
pub(crate) fn add_each<T: AddAssign + Copy>(totals: &mut [T], terms: &[T]) {
    totals.iter_mut().zip(terms).for_each(|(total, &term)| *total += term);
}

/// The same for vectors of partial sums, in the form that `Iterator::reduce` takes.
pub(crate) fn added<T: AddAssign + Copy>(mut totals: Vec<T>, terms: Vec<T>) -> Vec<T> {
    add_each(&mut totals, &terms);
    totals
}

/// The sums of `K` terms of each row of `N` equally long columns, in one vectorised pass.
///
/// For example `sums([x, y], |[a, b]| [a * b, a.abs()])`. The closure must be free of calls and early exits.
#[inline(always)]
pub(crate) fn sums<const N: usize, const K: usize>(
    columns: [&[f64]; N],
    terms: impl Fn([f64; N]) -> [f64; K] + Sync,
) -> [f64; K] {
    let of_span = inlined(
        #[inline(always)]
        |span: Range<usize>| {
            totals(span.clone().step_by(BLOCK).map(|start| {
                let block = columns.map(|column| &column[start..span.end.min(start + BLOCK)]);
                reduce(block, [0.0; K], &terms, |_, a, b| a + b)
            }))
        },
    );
    pass::summarize(columns[0].len(), of_span, totals)
}

/// Like [`reduce`], but long columns are shared among threads.
#[inline(always)]
pub(crate) fn reduce_long<const N: usize, const K: usize>(
    columns: [&[f64]; N],
    start: [f64; K],
    terms: impl Fn([f64; N]) -> [f64; K] + Sync,
    combine: impl Fn(usize, f64, f64) -> f64 + Sync,
) -> [f64; K] {
    let of_span = |span: Range<usize>| reduce(columns.map(|column| &column[span.clone()]), start, &terms, &combine);
    let join = |a: [f64; K], b: [f64; K]| std::array::from_fn(|k| combine(k, a[k], b[k]));
    pass::summarize(columns[0].len(), of_span, |spans| spans.into_iter().fold(start, join))
}

/// The sum of a long `term` of each row, such as a logarithm, which [`sums`] would not vectorise.
#[inline(always)]
pub(crate) fn sum_of_long_terms<const N: usize>(columns: [&[f64]; N], term: impl Fn([f64; N]) -> f64) -> f64 {
    const BATCH: usize = 256;
    let (length, mut terms) = (columns[0].len(), [0.0; BATCH]);
    let [total] = totals((0..length).step_by(BATCH).map(|start| {
        let terms = &mut terms[..BATCH.min(length - start)];
        vectorized(
            #[inline(always)]
            || {
                let mut batch = columns;
                batch.iter_mut().for_each(|column| *column = &column[start..][..terms.len()]);
                for at in 0..terms.len() {
                    let mut row = [0.0; N];
                    for j in 0..N {
                        row[j] = batch[j][at];
                    }
                    terms[at] = term(row);
                }
            },
        );
        [sum(terms)]
    }));
    total
}

pub(crate) fn sum(x: &[f64]) -> f64 {
    sums([x], |[value]| [value])[0]
}

pub(crate) fn dot(x: &[f64], y: &[f64]) -> f64 {
    sums([x, y], |[a, b]| [a * b])[0]
}

/// The sum divided once by the count: one pass, and exact for whole numbers whose mean is representable.
pub(crate) fn plain_mean(x: &[f64]) -> f64 {
    const SHRINK: f64 = 1.0 / (1_u64 << 62) as f64;
    let count = x.len() as f64;
    let total = sum(x);
    if total.is_finite() { total / count } else { sums([x], |[value]| [value * SHRINK])[0] / count / SHRINK }
}

/// The mean, corrected by a second pass. Equal values give exactly that value.
pub(crate) fn mean(x: &[f64]) -> f64 {
    let rough = plain_mean(x);
    let correction = sums([x], |[value]| [value - rough])[0] / x.len() as f64;
    if correction.is_finite() { rough + correction } else { rough }
}

/// Σ(x − centre)².
pub(crate) fn squares_about(x: &[f64], centre: f64) -> f64 {
    sums([x], |[value]| [(value - centre) * (value - centre)])[0]
}

/// The least and the greatest value, passing over NaN; (∞, −∞) if there is none.
pub(crate) fn min_max(x: &[f64]) -> (f64, f64) {
    let pick = |term, kept, value| if term == 0 { lesser(value, kept) } else { greater(value, kept) };
    reduce_long([x], [f64::INFINITY, f64::NEG_INFINITY], |[value]| [value, value], pick).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_are_exact_where_they_can_be() {
        for n in [1, 3, 50, 4097, 10_001] {
            assert_eq!(mean(&vec![0.1; n]), 0.1);
            let ramp: Vec<f64> = (0..n).map(|i| 1e9 + i as f64).collect();
            assert_eq!(mean(&ramp), 1e9 + (n - 1) as f64 / 2.0);
            assert_eq!(min_max(&ramp), (1e9, ramp[n - 1]));
        }
        assert_eq!(mean(&[1.5e308, 1.5e308]), 1.5e308);
    }
}
