//! The products of parts that are 0 or 1, as the sizes of intersections of sets of rows.

use ndarray::{Axis, s};

use super::products::{Parts, gap};
use crate::numeric::simd::vectorized;
use crate::numeric::transpose::gather_columns;
use crate::runtime::{Result, check, memory, parallel};

/// The rows that are turned into bits at once.
const CHUNK: usize = 256;

impl Parts<'_> {
    /// The [`products`](Self::products) at degree 0.
    pub(super) fn counted_products(&self) -> Result<(Vec<f64>, bool)> {
        let (mut sets, complete) = self.bit_sets(|gap| gap <= 0.0)?;
        sets.extend(self.bit_sets(|gap| gap > 0.0)?.0);
        Ok((shared_bits(&sets, 2 * self.targets.len())?, complete))
    }

    /// For each pair of columns, the rows where both are present, laid out as the products are.
    pub(super) fn counts(&self) -> Result<Vec<f64>> {
        shared_bits(&self.bit_sets(|gap| !gap.is_nan())?.0, self.targets.len())
    }

    /// For each column in turn, the set of the rows whose gap passes a test; and whether no value was missing.
    fn bit_sets(&self, test: impl Fn(f64) -> bool + Sync) -> Result<(Vec<u64>, bool)> {
        const GROUP: usize = 8;
        let (n, p) = self.table.dim();
        let groups = parallel::map_blocks(p, GROUP, n * GROUP / 2, |columns| {
            let (mut sets, mut complete) = (memory::matrix::<u64>(columns.len(), n.div_ceil(64))?, true);
            let (table, mut values) = (self.table.slice(s![.., columns.clone()]), [0.0; CHUNK * GROUP]);
            let chunks = table.axis_chunks_iter(Axis(0), CHUNK).zip(sets.axis_chunks_iter_mut(Axis(1), CHUNK / 64));
            for (rows, mut sets) in chunks {
                let values = &mut values[..rows.len()];
                gather_columns(rows, values);
                complete &= check::all_finite(values);
                vectorized(
                    #[inline(always)]
                    || {
                        for ((set, values), j) in
                            sets.outer_iter_mut().zip(values.chunks(rows.nrows())).zip(columns.clone())
                        {
                            let passes = |value: f64| u64::from(test(gap(value, self.targets[j], self.factors[j])));
                            for (word, values) in set.into_iter().zip(values.chunks(64)) {
                                *word = values.iter().enumerate().fold(0, |word, (bit, &v)| word | passes(v) << bit);
                            }
                        }
                    },
                );
            }
            Ok((sets, complete))
        })?;
        let complete = groups.iter().all(|group| group.1);
        Ok((groups.into_iter().flat_map(|group| group.0).collect(), complete))
    }
}

/// The lower triangle, stored by columns, of the sizes of the intersections of `count` bit sets.
fn shared_bits(sets: &[u64], count: usize) -> Result<Vec<f64>> {
    let words = sets.len() / count;
    let mut sizes = memory::zeros(count * count)?;
    parallel::for_each(
        sizes.chunks_mut(count).zip(sets.chunks(words)).enumerate(),
        sets.len() / 8,
        |(j, (sizes, set))| {
            vectorized(
                #[inline(always)]
                || {
                    for (size, other) in sizes.iter_mut().zip(sets.chunks(words)).skip(j) {
                        *size = set.iter().zip(other).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as f64;
                    }
                },
            );
            Ok(())
        },
    )?;
    Ok(sizes)
}
