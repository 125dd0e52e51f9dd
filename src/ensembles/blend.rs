//! The weights of the members, and the cutoff between two classes.

use super::loss::{Judge, Score, best, decide};
use crate::runtime::{Result, memory, progress};

/// Default losses that differ by less than this share are equal but for rounding, as when two members coincide.
const TIE_TOLERANCE: f64 = 1e-13;

/// Σ weight × member, over at least one member.
pub(super) fn blend<'a>(terms: impl IntoIterator<Item = (f64, &'a [f64])>) -> Result<Vec<f64>> {
    let mut terms = terms.into_iter();
    let (weight, member) = terms.next().expect("a blend has a member");
    let mut sums = memory::collect(member.iter().map(|value| weight * value))?;
    for (weight, member) in terms {
        sums.iter_mut().zip(member).for_each(|(sum, value)| *sum += weight * value);
    }
    Ok(sums)
}

/// The weights that are tried, by falling weight of the first member and then of the second.
fn lattice(members: usize) -> Vec<Vec<f64>> {
    let shares = |parts: &[u8], whole: f64| parts.iter().map(|&part| f64::from(part) / whole).collect();
    match members {
        1 => vec![vec![1.0]],
        2 => (0..=100).rev().map(|a| shares(&[a, 100 - a], 100.0)).collect(),
        _ => (0..=20).rev().flat_map(|a| (0..=20 - a).rev().map(move |b| shares(&[a, b, 20 - a - b], 20.0))).collect(),
    }
}

/// The best weights for the members' predictions, with that blend and its score.
pub(super) fn choose_weights(judge: &Judge, members: &[&[f64]]) -> Result<(Vec<f64>, Vec<f64>, Score)> {
    let mut candidates = lattice(members.len());
    if !judge.has_custom_loss() {
        // Each member alone stays in the running, so that rounding cannot leave the blend behind one of them.
        let least = candidates[least_quadratic(judge, members, &candidates)].clone();
        candidates.retain(|weights| *weights == least || weights.contains(&1.0));
    }
    let blend_by = |weights: &[f64]| blend(weights.iter().copied().zip(members.iter().copied()));
    let scores = candidates.iter().map(|weights| judge.score(&blend_by(weights)?)).collect::<Result<Vec<_>>>()?;
    let winner = best(&scores);
    Ok((candidates[winner].clone(), blend_by(&candidates[winner])?, scores[winner]))
}

/// The default loss is a quadratic form in the weights, so no blend has to be made to find the least.
fn least_quadratic(judge: &Judge, members: &[&[f64]], candidates: &[Vec<f64>]) -> usize {
    let pairs = (0..members.len()).flat_map(|a| (0..members.len()).map(move |b| (a, b)));
    let products: Vec<_> = pairs.map(|(a, b)| (a, b, judge.error_product(members[a], members[b]))).collect();
    let loss = |weights: &Vec<f64>| products.iter().map(|&(a, b, product)| weights[a] * weights[b] * product).sum();
    let losses: Vec<f64> = candidates.iter().map(loss).collect();
    let least = losses[best(&losses)];
    losses.iter().position(|&loss| loss <= least + TIE_TOLERANCE * least.abs()).unwrap_or(0)
}

/// The cutoff of the least loss or, without one, of the fewest misses; of equals the nearest to 0.5, then the lower.
pub(super) fn choose_cutoff(judge: &Judge, probabilities: &[f64], classes: &[f64], balance: bool) -> Result<f64> {
    let seconds = judge.actual.iter().filter(|&&label| label == classes[1]).count();
    // A miss weighs 1/(its class's count). The other class's count is in proportion, and sums exactly.
    let costs = if balance { [seconds, judge.actual.len() - seconds].map(|count| count.max(1)) } else { [1, 1] };
    let loss = |&cutoff: &f64| {
        progress::checkpoint()?;
        if let Some(loss) = judge.custom_loss(probabilities, cutoff)? {
            return Ok(loss);
        }
        let predicted = decide(probabilities, Some(classes), cutoff)?;
        let cost = |(&actual, &predicted): (&f64, &f64)| {
            usize::from(actual != predicted) * costs[usize::from(actual == classes[1])]
        };
        Ok(judge.actual.iter().zip(&*predicted).map(cost).sum::<usize>() as f64)
    };
    let mut hundredths: Vec<u8> = (1..100).collect();
    hundredths.sort_by_key(|hundredth| hundredth.abs_diff(50));
    let cutoffs: Vec<f64> = hundredths.iter().map(|&hundredth| f64::from(hundredth) / 100.0).collect();
    Ok(cutoffs[best(&cutoffs.iter().map(loss).collect::<Result<Vec<_>>>()?)])
}
