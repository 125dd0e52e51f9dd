//! Neighbours in one dimension. In a sorted sample the nearest are a window, which one merge finds for all queries.

use statrs::function::gamma::digamma;

use super::continuous::Rule;
use crate::numeric::elementary::ln;
use crate::numeric::scale::unit_factor;
use crate::numeric::search::advance;
use crate::numeric::simd::{greater, lesser};
use crate::numeric::sort::sort;
use crate::numeric::sum::{sum_of_long_terms, totals};
use crate::runtime::{Result, memory, parallel};

/// The queries that are merged at a time.
const BLOCK: usize = 2048;

/// A sample, scaled and sorted, between −∞ and ∞.
pub(super) struct Line(Vec<f64>);

impl Line {
    pub(super) fn new(sample: &[f64], rule: Rule) -> Result<Self> {
        let factor = unit_factor(rule.magnitude);
        let mut values = memory::with_capacity(sample.len() + 2)?;
        values.push(f64::NEG_INFINITY);
        values.extend(sample.iter().map(|value| value * factor));
        sort(&mut values[1..]);
        values.push(f64::INFINITY);
        Ok(Self(values))
    }

    /// The mean of ln ρ − ψ(k) over the `queries`, with their neighbours in this sample.
    pub(super) fn mean_log_volume(&self, queries: &Self, rule: Rule) -> Result<f64> {
        let queries = &queries.0[1..queries.0.len() - 1];
        let (count, factor) = (rule.neighbors + rule.own, unit_factor(rule.magnitude));
        let (tolerance, untied) = (rule.tolerance * factor, digamma(rule.neighbors as f64));
        let parts = parallel::map_blocks(queries.len(), BLOCK, 8 * BLOCK, |rows| {
            let (queries, mut radii) = (&queries[rows], [0.0; BLOCK]);
            let (mut excess, mut last_tied) = (0.0, (f64::NAN, 0.0, 0.0));
            for ((&query, start), radius) in queries.iter().zip(self.window_starts(queries, count)).zip(&mut radii) {
                let window = &self.0[start - 1..=start + count];
                let (left, right) = (query - window[1], window[count] - query);
                let inner = greater(lesser(left, right), greater(query - window[2], window[count - 1] - query));
                let outer = lesser(query - window[0], window[count + 1] - query);
                *radius = greater(left, right);
                if lesser(*radius - greater(inner, 0.0), outer - *radius) <= tolerance {
                    if query != last_tied.0 {
                        let (radius, rank_term) = self.tied(query, *radius, Rule { tolerance, ..rule })?;
                        last_tied = (query, radius, rank_term - untied);
                    }
                    *radius = last_tied.1;
                    excess += last_tied.2;
                }
            }
            let logs = sum_of_long_terms(
                [&radii[..queries.len()]],
                #[inline(always)]
                |[radius]| ln(radius),
            );
            Ok([logs - excess])
        })?;
        Ok(totals(parts)[0] / queries.len() as f64 - untied - factor.ln())
    }

    /// Where the `count` nearest values of each sorted query begin. The merge has no branch to mispredict.
    fn window_starts(&self, queries: &[f64], count: usize) -> [usize; BLOCK] {
        let values = &self.0;
        let is_behind = |start: usize, query: f64| query - values[start] > values[start + count] - query;
        let mut start = advance(values.len() - 1 - count, 1, |start| is_behind(start, queries[0]));
        let (mut starts, mut at) = ([0; BLOCK], 0);
        while let Some(&query) = queries.get(at) {
            starts[at] = start;
            let step = usize::from(is_behind(start, query));
            (start, at) = (start + step, at + 1 - step);
        }
        starts
    }

    /// The radius and ψ of the rank, for a query whose neighbours tie.
    fn tied(&self, query: f64, mut radius: f64, rule: Rule) -> Result<(f64, f64)> {
        let (values, tolerance) = (&self.0, rule.tolerance);
        let span = |is_inside: &dyn Fn(f64) -> bool| {
            values.partition_point(|&value| value < query && !is_inside(query - value))
                ..values.partition_point(|&value| value < query || is_inside(value - query))
        };
        if radius <= tolerance {
            let equal = span(&|distance| distance <= tolerance);
            radius = lesser(query - values[equal.start - 1], values[equal.end] - query);
            if radius.is_infinite() {
                return Err(rule.no_spread());
            }
        }
        let nearer = span(&|distance| distance < radius - tolerance || distance <= tolerance);
        Ok((radius, rule.tied_digamma(nearer.len(), span(&|distance| distance <= radius + tolerance).len())))
    }
}
