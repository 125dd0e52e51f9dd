//! NPMR's forward search for columns and their tolerances.

use std::collections::HashMap;

use super::{NpmrOptions, Response, estimator_on, neighborhood, width};
use crate::runtime::{Columns, Result, parallel};
use crate::smoothers::local::kernel::estimator::{Rule, searched_rows};
use crate::smoothers::{LocalModel, Training};

/// A tolerance is 1 to `STEPS` times `STEP` of its column's range.
const STEP: f64 = 0.05;
const STEPS: u8 = 16;
/// Scores this close are tied. Rounding differs from route to route, and must not decide.
const TIED: f64 = 1e-12;

struct Search<'a> {
    training: &'a Training,
    response: Response,
    model: LocalModel,
    min_neighborhood: f64,
    rows: Option<Vec<usize>>,
}

/// The columns in their order of entry, and their tolerances.
pub(super) fn select(
    training: &Training,
    response: Response,
    varying: &[usize],
    options: &NpmrOptions,
) -> Result<(Vec<usize>, Vec<f64>)> {
    let (n, model) = (training.count, options.model);
    let row_by_row = training.columns.len() > 1 || model == LocalModel::Logistic;
    let rows = if row_by_row { searched_rows(&training.y)? } else { None };
    let min_neighborhood = options.min_neighborhood.unwrap_or(0.05 * n as f64);
    let search = Search { training, response, model, min_neighborhood, rows };
    let support = response.support(training) as f64;

    let (mut selected, mut tolerances, mut score) = (Vec::new(), Vec::new(), 0.0);
    let mut unused = varying.to_vec();
    while training.total > 0.0 && !unused.is_empty() && support >= options.min_ratio * (selected.len() + 1) as f64 {
        let mut tuned =
            parallel::map(unused.len(), 5000 * n, |i| search.tune(&[&selected[..], &[unused[i]]].concat()))?;
        let best = (0..tuned.len()).fold(0, |best, i| if tuned[i].0 > tuned[best].0 + TIED { i } else { best });
        if tuned[best].0 - score <= options.min_improvement * score + TIED {
            break;
        }
        (score, tolerances) = tuned.swap_remove(best);
        selected.push(unused.remove(best));
    }
    Ok((selected, tolerances))
}

impl Search<'_> {
    /// The best score of these columns, with its tolerances. It is −∞ if none leave enough neighbours.
    fn tune(&self, columns: &[usize]) -> Result<(f64, Vec<f64>)> {
        let x = Columns::new(columns.iter().map(|&column| &self.training.columns[column][..]));
        let estimator = estimator_on(&x, self.training, self.response, self.model)?;
        let widths: Vec<f64> = x.iter().map(width).collect();
        let tolerances =
            |steps: &[u8]| steps.iter().zip(&widths).map(|(&k, width)| f64::from(k) * STEP * width).collect();
        let mut scores = HashMap::new();
        let mut score = |steps: &[u8]| -> Result<f64> {
            if !scores.contains_key(steps) {
                let rows = self.rows.as_deref();
                let held_out = estimator.hold_out(&Rule::gaussian(tolerances(steps), self.model), rows)?;
                let allowed = neighborhood(&held_out) >= self.min_neighborhood;
                let score =
                    if allowed { self.response.score(self.training, rows, &held_out) } else { f64::NEG_INFINITY };
                scores.insert(steps.to_vec(), score);
            }
            Ok(scores[steps])
        };
        // The best of the tolerances that `set` makes, from the widest down to the first with too few neighbours.
        let mut best_along = |from: &[u8], set: &dyn Fn(&mut [u8], u8)| -> Result<(f64, Vec<u8>)> {
            let (mut best, mut trial) = ((f64::NEG_INFINITY, from.to_vec()), from.to_vec());
            for step in (1..=STEPS).rev() {
                set(&mut trial, step);
                match score(&trial)? {
                    f64::NEG_INFINITY => break,
                    score if score > best.0 + TIED => best = (score, trial.clone()),
                    _ => {}
                }
            }
            Ok(best)
        };
        let mut best = best_along(&vec![STEPS; columns.len()], &|steps, step| steps.fill(step))?;
        let mut visited = Vec::new();
        while !visited.contains(&best.1) {
            visited.push(best.1.clone());
            for column in 0..columns.len() {
                best = best_along(&best.1, &|steps, step| steps[column] = step)?;
            }
        }
        Ok((best.0, tolerances(&best.1)))
    }
}
