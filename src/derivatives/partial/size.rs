//! Chooses the size of the neighbourhoods by predicting rows from fits that leave them out.

use super::local::{LocalFitter, grown};
use super::neighborhood::Locator;
use super::points::evenly;
use crate::numeric::holdout::lexical_order;
use crate::numeric::sum::{mean, squares_about};
use crate::runtime::progress::Steps;
use crate::runtime::{Result, parallel};

const MOST_TRIALS: usize = 400;
/// A row of more leverage is the only witness of some term.
const MOST_LEVERAGE: f64 = 1.0 - 1e-8;
/// Mean squared errors within this share of the variance of y are equal.
const TIE: f64 = 1e-20;
/// The large sizes meet the trial rows in this many rounds.
const ROUNDS: usize = 8;

/// A row to predict, and the error of the global fit without it.
#[derive(Clone, Copy)]
struct Trial {
    row: u32,
    global_error: f64,
}

/// A size, and its sum of squared errors so far.
#[derive(Clone, Copy)]
struct Candidate {
    size: usize,
    loss: f64,
}

/// The largest size whose errors are least. `table` is the data as they were given, which settle the trial rows.
pub(super) fn choose(locator: &Locator, table: &[&[f64]]) -> Result<usize> {
    let (design, n) = (locator.design, locator.design.rows());
    let sizes = std::iter::successors(Some(2 * design.terms.list.len()), |&size| Some(grown(size)));
    let (mut small, mut large): (Vec<_>, Vec<_>) = sizes
        .take_while(|&size| !design.is_global(size))
        .map(|size| Candidate { size, loss: 0.0 })
        .partition(|candidate| locator.is_small(candidate.size + 1));
    let trials = trials(locator, table)?;
    let tie = TIE * trials.len() as f64 * squares_about(&design.y, mean(&design.y)) / (n - 1) as f64;
    let global = Candidate { size: n, loss: trials.iter().map(|trial| trial.global_error.powi(2)).sum() };
    if global.loss <= tie {
        return Ok(n);
    }
    let steps = Steps::new(ROUNDS + 1);
    add_losses(locator, &trials, &mut small)?;
    // Nearly all the cost is in the large sizes, and one that is already behind a finished candidate cannot win.
    let to_beat = small.iter().map(|candidate| candidate.loss).fold(global.loss, f64::min) + tie;
    for round in 0..ROUNDS {
        steps.advance(1)?;
        add_losses(locator, &trials.iter().copied().skip(round).step_by(ROUNDS).collect::<Vec<_>>(), &mut large)?;
        large.retain(|candidate| candidate.loss <= to_beat);
    }
    steps.advance(1)?;
    let finished = [small, large, vec![global]].concat();
    let least = finished.iter().map(|candidate| candidate.loss).fold(f64::INFINITY, f64::min);
    Ok(finished.iter().rfind(|candidate| candidate.loss <= least + tie).map_or(n, |candidate| candidate.size))
}

fn trials(locator: &Locator, table: &[&[f64]]) -> Result<Vec<Trial>> {
    let (design, leverages) = (locator.design, locator.design.leverages()?);
    let mut rows = lexical_order(table)?;
    rows.retain(|&row| leverages[row as usize] < MOST_LEVERAGE);
    let trial = |row: u32| {
        let residual = design.y[row as usize] - design.terms.value(&design.global, &design.row(row as usize));
        Trial { row, global_error: residual / (1.0 - leverages[row as usize]) }
    };
    Ok(evenly(&rows, MOST_TRIALS).map(trial).collect())
}

/// Adds the squared errors of these trials to each candidate. The sizes ascend.
fn add_losses(locator: &Locator, trials: &[Trial], candidates: &mut [Candidate]) -> Result<()> {
    let (design, Some(&Candidate { size: largest, .. })) = (locator.design, candidates.last()) else { return Ok(()) };
    locator.prepare(largest + 1)?;
    let errors_of = |fitter: &mut LocalFitter, trial: usize| {
        let Trial { row, global_error } = trials[trial];
        let point = design.row(row as usize);
        fitter.aim(&point, Some(row));
        fitter.expect(largest)?;
        let (mut error, mut reached) = (0.0, 0);
        let error_at = |candidate: &Candidate| {
            // A fit that had to grow has answered for the sizes that it passed.
            if candidate.size > reached {
                (error, reached) = match fitter.fit(candidate.size)? {
                    Some((polynomial, size)) => {
                        (design.y[row as usize] - design.terms.value(&polynomial, &point), size)
                    }
                    None => (global_error, usize::MAX),
                };
            }
            Ok(error)
        };
        candidates.iter().map(error_at).collect::<Result<Vec<f64>>>()
    };
    let cost = 3 * design.cost_of_fit(largest);
    for errors in parallel::map_with(trials.len(), cost, || Ok(LocalFitter::new(locator)), errors_of)? {
        candidates.iter_mut().zip(errors).for_each(|(candidate, error)| candidate.loss += error * error);
    }
    Ok(())
}
