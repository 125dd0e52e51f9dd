//! Entropy and divergence over categories.

use std::fmt::Display;

use crate::numeric::elementary::ln;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::greater;
use crate::numeric::sort::sorted;
use crate::numeric::sum::{min_max, plain_mean, sum_of_long_terms, sums, totals};
use crate::runtime::{Result, ensure, invalid, memory, parallel};

const BLOCK: usize = 1 << 14;

pub(super) fn check_weights(name: &dyn Display, weights: &[f64]) -> Result<()> {
    let (low, high) = min_max(weights);
    if low < 0.0 {
        let at = weights.iter().position(|&weight| weight < 0.0).unwrap_or_default();
        return Err(invalid!(
            "{name} has a negative value at position {at}, so it is not probabilities or counts; \
             for observations, use kind='labels' or kind='continuous'"
        ));
    }
    ensure!(high > 0.0, "{name} is all 0, so it is not probabilities or counts");
    Ok(())
}

/// The map from a weight to its probability, which neither huge nor tiny weights take out of range.
fn normaliser(weights: &[f64]) -> impl Fn(f64) -> f64 + Copy + Sync {
    let factor = unit_factor(plain_mean(weights).max(f64::MIN_POSITIVE));
    let [total] = sums([weights], |[weight]| [weight * factor]);
    #[inline(always)]
    move |weight| weight * factor / total
}

/// The sum of a term of each row, with blocks shared among threads.
#[inline(always)]
fn sum_terms<const N: usize>(columns: [&[f64]; N], term: impl Fn([f64; N]) -> f64 + Copy + Sync) -> Result<f64> {
    let parts = parallel::map_blocks(columns[0].len(), BLOCK, 2 * BLOCK, |rows| {
        Ok([sum_of_long_terms(columns.map(|column| &column[rows.clone()]), term)])
    })?;
    Ok(totals(parts)[0])
}

pub(super) fn entropy(weights: &[f64]) -> Result<f64> {
    let probability = normaliser(weights);
    let total = sum_terms(
        [weights],
        #[inline(always)]
        move |[weight]| -probability(weight) * ln(greater(probability(weight), f64::MIN_POSITIVE)),
    )?;
    Ok(total.clamp(0.0, (weights.len() as f64).ln()))
}

pub(super) fn divergence(weights: &[f64], others: &[f64]) -> Result<f64> {
    let (p, q) = parallel::join(weights.len() / 2, || Ok(normaliser(weights)), || Ok(normaliser(others)))?;
    let total = sum_terms(
        [weights, others],
        #[inline(always)]
        move |[weight, other]| p(weight) * ln(greater(p(weight) / q(other), f64::MIN_POSITIVE)),
    )?;
    if total.is_finite() {
        return Ok(total.max(0.0));
    }
    // A ratio can also overflow where q is tiny but not 0.
    let rows = weights.iter().zip(others).map(|(&weight, &other)| (p(weight), q(other)));
    Ok(rows.filter(|(p, _)| *p > 0.0).map(|(p, q)| p * (p.ln() - q.ln())).sum())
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
        sorted(labels)?.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)).unzip()
    };
    Ok(Tally { labels, counts })
}

pub(super) fn divergence_of_labels(labels: &[f64], others: &[f64]) -> Result<f64> {
    let (own, other) = parallel::join(2 * labels.len().min(others.len()), || tally(labels), || tally(others))?;
    let (mut counts, mut next) = (memory::zeros(other.labels.len())?, 0);
    for (slot, label) in counts.iter_mut().zip(&other.labels) {
        if own.labels.get(next) == Some(label) {
            *slot = own.counts[next];
            next += 1;
        }
    }
    if next < own.labels.len() { Ok(f64::INFINITY) } else { divergence(&counts, &other.counts) }
}
