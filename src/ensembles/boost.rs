//! Finds the columns that matter by trying subsets of them, and stacks on those.

use std::ops::{Deref, Range};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::learner::Learners;
use super::loss::best;
use super::members::check_work;
use super::model::Stack;
use super::options::BoostOptions;
use super::stack::{OPTIMISM, stack_on};
use super::subsets::{Subset, try_subsets};
use crate::moments::lpm_var;
use crate::numeric::random::Streams;
use crate::regression::sample::Sample;
use crate::runtime::{Result, Stored, Table, memory, parallel};

/// A fitted [`boost`]: the search among subsets, and the final [`Stack`], whose methods it has.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Boost {
    /// The stack on the columns that some winner holds. It predicts from all columns of x, and ignores the others.
    pub stack: Stack,
    /// The names of the columns of x, before encoding.
    pub features: Vec<String>,
    /// The subsets tried, as (trials, features), by size and then by their columns.
    pub subsets: Array2<bool>,
    /// The loss of each subset.
    pub trial_losses: Vec<f64>,
    /// The greatest loss that survives.
    pub loss_limit: f64,
    /// The positions of the subsets that survive.
    pub survivors: Vec<usize>,
    /// The position of each epoch's winner.
    pub winners: Vec<usize>,
    /// How many winners hold each feature.
    pub frequency: Vec<usize>,
    /// The frequencies, scaled to sum to 1.
    pub importances: Vec<f64>,
}

impl Stored for Boost {
    const KIND: &'static str = "Boost";
}

impl Deref for Boost {
    type Target = Stack;

    fn deref(&self) -> &Stack {
        &self.stack
    }
}

/// Scores a grid on subsets of the columns, lets the best of them meet on fresh splits, and fits a
/// [`stack`](super::stack) to the columns of the winners. The name is Viole's: nothing is fitted to residuals.
///
/// It costs one grid for each trial and split, and one for each survivor and epoch.
pub fn boost<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &BoostOptions) -> Result<Boost> {
    fit(x.into(), y, options)
}

fn fit(x: Table, y: &[f64], options: &BoostOptions) -> Result<Boost> {
    options.check()?;
    let (training, streams) = (options.stack.training(x, y)?, Streams::new(options.stack.seed)?);
    let (spans, mut sample) = (Vec::from_iter(training.encoder.spans()), training.sample());
    let splits = options.stack.validation.splits(&sample, streams)?;
    sample.sort_columns()?;
    let trials = options.trials.min(2_usize.saturating_pow(spans.len() as u32) - 1);
    let predictions = splits.iter().map(|split| split.validation.len()).sum::<usize>().saturating_mul(trials);
    check_work(&sample, predictions, &[y.len().isqrt() / 2], &options.stack)?;

    let learners = Learners::new(&sample, &spans, &splits, &options.stack)?;
    let stream = &mut streams.branch(0).stream(0);
    let (tried, scores) = try_subsets(spans.len(), options.trials, stream, |batch| learners.score(batch))?;
    let losses: Vec<f64> = scores.iter().map(|score| score.loss).collect();
    let limit = lpm_var(options.quantile, 1.0, &losses)?.max(losses[best(&losses)]);
    let survivors = Vec::from_iter((0..tried.len()).filter(|&trial| losses[trial] <= limit));
    let trial_losses = losses.iter().map(|&loss| learners.judge.unscaled(loss)).collect();
    let loss_limit = learners.judge.unscaled(limit);
    drop(learners);

    let entrants = Vec::from_iter(survivors.iter().map(|&trial| tried[trial].clone()));
    let winners = hold_epochs(&sample, &spans, &entrants, options, streams.branch(1))?;
    let winners = Vec::from_iter(winners.iter().map(|&entrant| survivors[entrant]));
    let mut frequency = vec![0; spans.len()];
    winners.iter().flat_map(|&trial| &tried[trial].columns).for_each(|&column| frequency[column] += 1);

    let total = frequency.iter().sum::<usize>() as f64;
    let importances = frequency.iter().map(|&count| count as f64 / total).collect();
    let (features, subsets) = (training.encoder.variables(), as_table(&tried, spans.len())?);
    let optimism = OPTIMISM + spans.len().min(20) as f64 / 2.0;
    let stack = stack_on(training, &weighted_columns(&spans, &frequency), splits, &options.stack, optimism)?;
    Ok(Boost { stack, features, subsets, trial_losses, loss_limit, survivors, winners, frequency, importances })
}

/// The position of each epoch's winner among the entrants.
fn hold_epochs(
    sample: &Sample,
    spans: &[Range<usize>],
    entrants: &[Subset],
    options: &BoostOptions,
    streams: Streams,
) -> Result<Vec<usize>> {
    if options.epochs == 0 {
        return Ok(Vec::from_iter(0..entrants.len()));
    }
    let splits = options.stack.validation.for_epochs(options.epochs).splits(sample, streams)?;
    if entrants.len() == 1 {
        return Ok(vec![0; splits.len()]);
    }
    let winner =
        |epoch| Ok(best(&Learners::new(sample, spans, &splits[epoch..=epoch], &options.stack)?.score(entrants)?));
    // The caller's loss may only be called on the calling thread.
    match options.stack.loss {
        Some(_) => (0..splits.len()).map(winner).collect(),
        None => parallel::map(splits.len(), 100 * sample.y.len() * entrants.len(), winner),
    }
}

/// The encoded columns that some winner holds, each with its frequency as a share of the greatest.
fn weighted_columns(spans: &[Range<usize>], frequency: &[usize]) -> Vec<(usize, f64)> {
    let most = frequency.iter().copied().max().unwrap_or(1) as f64;
    let held = spans.iter().zip(frequency).filter(|(_, count)| **count > 0);
    held.flat_map(|(span, &count)| span.clone().map(move |column| (column, count as f64 / most))).collect()
}

fn as_table(subsets: &[Subset], columns: usize) -> Result<Array2<bool>> {
    let mut table = memory::matrix(subsets.len(), columns)?;
    for (row, subset) in subsets.iter().enumerate() {
        subset.columns.iter().for_each(|&column| table[(row, column)] = true);
    }
    Ok(table)
}
