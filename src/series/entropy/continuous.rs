//! Entropy and divergence of densities, from the distances to nearest neighbours.
//!
//! Both come from the mean of d·ln ρ − ψ(k) over the rows of p, with ρ the distance to the k-th nearest row of a
//! sample. Ties need no jitter: a ρ of 0 becomes the least positive distance, and k the average rank at ρ.

use std::f64::consts::PI;

use statrs::function::gamma::digamma;

use super::line::Line;
use crate::numeric::neighbors::{Distance, Query, Search, Searcher};
use crate::numeric::sum::{min_max, plain_mean};
use crate::runtime::{Columns, Error, Result, check, invalid, parallel};

/// Which neighbour is measured to, and how ties are told.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub(super) neighbors: usize,
    /// 1 if the rows are among their own neighbours, and otherwise 0.
    pub(super) own: usize,
    pub(super) magnitude: f64,
    /// Distances within this count as equal.
    pub(super) tolerance: f64,
}

impl Rule {
    fn new(neighbors: usize, samples: &[&Columns]) -> Self {
        let ranges = samples.iter().flat_map(|sample| sample.iter()).map(min_max);
        let magnitude = ranges.map(|(low, high)| high.max(-low)).fold(0.0, f64::max);
        Self { neighbors, own: 1, magnitude, tolerance: 1e-15 * (samples[0].len() as f64).sqrt() * magnitude }
    }

    /// ψ of the average rank of the rows at ρ, from the counts of the rows nearer and of those no farther.
    pub(super) fn tied_digamma(self, nearer: usize, within: usize) -> f64 {
        digamma((nearer + within + 1 - 2 * self.own) as f64 / 2.0)
    }

    pub(super) fn no_spread(self) -> Error {
        invalid!("the rows of {} differ only by rounding, so they have no density", ["q", "p"][self.own])
    }
}

pub(super) fn entropy(p: &Columns, neighbors: usize) -> Result<f64> {
    let (n, half) = (p[0].len(), p.len() as f64 / 2.0);
    check::min_length("p", n, neighbors.saturating_add(1))?;
    let rule = Rule::new(neighbors, &[p]);
    let volume = match p.len() {
        1 => Line::new(&p[0], rule).and_then(|p| p.mean_log_volume(&p, rule))?,
        _ => mean_log_volume(p, p, rule)?,
    };
    Ok(digamma(n as f64) + half * PI.ln() - libm::lgamma(half + 1.0) + volume)
}

pub(super) fn divergence(p: &Columns, q: &Columns, neighbors: usize) -> Result<f64> {
    let (n, m) = (p[0].len(), q[0].len());
    check::min_length("p", n, neighbors.saturating_add(1))?;
    check::min_length("q", m, neighbors)?;
    let own = Rule::new(neighbors, &[p, q]);
    let other = Rule { own: 0, ..own };
    let (within_p, within_q) = if p.len() == 1 {
        let (p, q) = parallel::join(5 * n.min(m), || Line::new(&p[0], own), || Line::new(&q[0], own))?;
        parallel::join(5 * n, || p.mean_log_volume(&p, own), || q.mean_log_volume(&p, other))?
    } else {
        (mean_log_volume(p, p, own)?, mean_log_volume(q, p, other)?)
    };
    Ok((m as f64 / (n - 1) as f64).ln() + within_q - within_p)
}

/// The mean of d·ln ρ − ψ(k) over the rows of `queries`, with their neighbours in `sample`.
fn mean_log_volume(sample: &Columns, queries: &Columns, rule: Rule) -> Result<f64> {
    let (count, dimension, tolerance) = (rule.neighbors + rule.own, sample.len(), rule.tolerance);
    let columns: Vec<_> = sample.iter().collect();
    let search = Search::new(&columns, Distance::euclidean(dimension, rule.magnitude), count + 1)?;
    search.check_queries(queries[0].len())?;
    let untied = digamma(rule.neighbors as f64);
    let answer = |searcher: &mut Searcher, (): &mut (), _, out: &mut [f64]| {
        let found = searcher.nearest(&Query::of(count + 1));
        let mut radius = found[count - 1].distance;
        let inner = if count > 1 { found[count - 2].distance } else { 0.0 };
        let is_untied =
            radius - inner > tolerance && found.get(count).is_none_or(|outer| outer.distance - radius > tolerance);
        if radius <= tolerance {
            let apart = searcher.nearest(&Query { beyond: Some(tolerance), ..Query::of(1) });
            radius = apart.first().ok_or_else(|| rule.no_spread())?.distance;
        }
        let rank_term = if is_untied {
            untied
        } else {
            let (mut nearer, mut within) = (0, 0);
            searcher.within(radius + tolerance, |distance, rows| {
                nearer += if distance < radius - tolerance || distance <= tolerance { rows.len() } else { 0 };
                within += rows.len();
            });
            rule.tied_digamma(nearer, within)
        };
        out[0] = dimension as f64 * radius.ln() - rank_term;
        Ok(())
    };
    let terms = match rule.own {
        0 => search.for_rows(&queries.iter().collect::<Vec<_>>(), 1, answer)?,
        _ => search.for_points(1, answer)?,
    };
    Ok(plain_mean(&terms))
}
