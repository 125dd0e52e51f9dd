//! Entropy and divergence over categories.

use std::fmt::Display;

use super::Mismatch;
use crate::numeric::elementary::ln;
use crate::numeric::scale::unit_factor_of;
use crate::numeric::simd::{greater, lesser};
use crate::numeric::sort::sorted;
use crate::numeric::sum::{min_max, sum_of_long_terms, sums, totals};
use crate::runtime::{Result, check, ensure, invalid, memory, parallel};

const BLOCK: usize = 1 << 14;

/// Weights that are not negative and have a positive sum, with the map to their probabilities.
#[derive(Clone, Copy)]
pub(super) struct Weights<'a> {
    values: &'a [f64],
    /// A power of two that keeps the total of huge or tiny weights in range.
    factor: f64,
    total: f64,
}

impl<'a> Weights<'a> {
    pub(super) fn new(name: impl Display, values: &'a [f64]) -> Result<Self> {
        let [total, negative] = sums([values], |[weight]| [weight, lesser(weight, 0.0)]);
        if total.is_normal() && negative == 0.0 {
            return Ok(Self { values, factor: 1.0, total });
        }
        check::finite(&name, values)?;
        if let Some(at) = values.iter().position(|&weight| weight < 0.0) {
            return Err(invalid!(
                "{name} has a negative value at position {at}, so it is not probabilities or counts; \
                 for observations, use kind='labels' or kind='continuous'"
            ));
        }
        ensure!(total > 0.0, "{name} is all 0, so it is not probabilities or counts");
        let factor = unit_factor_of(values);
        Ok(Self { values, factor, total: sums([values], |[weight]| [weight * factor])[0] })
    }

    #[inline(always)]
    fn probability(&self, weight: f64) -> f64 {
        weight * self.factor / self.total
    }
}

/// The sum of a term of each row, with blocks shared among threads.
#[inline(always)]
fn sum_terms<const N: usize>(columns: [&[f64]; N], term: impl Fn([f64; N]) -> f64 + Copy + Sync) -> Result<f64> {
    let parts = parallel::map_blocks(columns[0].len(), BLOCK, 2 * BLOCK, |rows| {
        Ok([sum_of_long_terms(columns.map(|column| &column[rows.clone()]), term)])
    })?;
    Ok(totals(parts)[0])
}

pub(super) fn entropy(p: Weights) -> Result<f64> {
    let total = sum_terms(
        [p.values],
        #[inline(always)]
        move |[weight]| -p.probability(weight) * ln(greater(p.probability(weight), f64::MIN_POSITIVE)),
    )?;
    Ok(total.clamp(0.0, (p.values.len() as f64).ln()))
}

/// Σ p·ln(p/q), or for the cross-entropy Σ p·ln(1/q).
pub(super) fn mismatch(p: Weights, q: Weights, measure: Mismatch) -> Result<f64> {
    let numerator = move |p: f64| if measure == Mismatch::CrossEntropy && p > 0.0 { 1.0 } else { p };
    let total = sum_terms(
        [p.values, q.values],
        #[inline(always)]
        move |[a, b]| p.probability(a) * ln(greater(numerator(p.probability(a)) / q.probability(b), f64::MIN_POSITIVE)),
    )?;
    if total.is_finite() {
        return Ok(total.max(0.0));
    }
    // A ratio can also overflow where q is tiny but not 0.
    let rows = p.values.iter().zip(q.values).map(|(&a, &b)| (p.probability(a), q.probability(b)));
    Ok(rows.filter(|(p, _)| *p > 0.0).map(|(p, q)| p * (numerator(p).ln() - q.ln())).sum())
}

/// The distinct labels, ascending, and how often each occurs.
pub(super) struct Tally {
    labels: Vec<f64>,
    pub(super) counts: Vec<f64>,
}

pub(super) fn tally(labels: &[f64]) -> Result<Tally> {
    let (low, high) = min_max(labels);
    let is_narrow = high - low < labels.len() as f64;
    let (labels, counts) = if is_narrow && sums([labels], |[label]| [label - label.floor()]) == [0.0] {
        let mut counts = memory::zeros::<usize>((high - low) as usize + 1)?;
        labels.iter().for_each(|label| counts[(label - low) as i64 as usize] += 1);
        counts
            .iter()
            .enumerate()
            .filter(|(_, count)| **count > 0)
            .map(|(at, &count)| (low + at as f64, count as f64))
            .unzip()
    } else {
        let labels = sorted(labels)?;
        let distinct = 1 + labels.iter().zip(&labels[1..]).filter(|(a, b)| a != b).count();
        let mut found = (memory::with_capacity(distinct)?, memory::with_capacity(distinct)?);
        found.extend(labels.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)));
        found
    };
    Ok(Tally { labels, counts })
}

pub(super) fn mismatch_of_labels(labels: &[f64], others: &[f64], measure: Mismatch) -> Result<f64> {
    let (own, other) = parallel::join(2 * labels.len().min(others.len()), || tally(labels), || tally(others))?;
    let (mut counts, mut next) = (memory::zeros(other.labels.len())?, 0);
    for (slot, label) in counts.iter_mut().zip(&other.labels) {
        if own.labels.get(next) == Some(label) {
            *slot = own.counts[next];
            next += 1;
        }
    }
    if next < own.labels.len() {
        return Ok(f64::INFINITY);
    }
    mismatch(Weights::new("p", &counts)?, Weights::new("q", &other.counts)?, measure)
}
