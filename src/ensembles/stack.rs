//! Tunes each member on the splits, blends them, and fits them to all rows.

use super::blend::{choose_cutoff, choose_weights};
use super::loss::{Judge, Score, best, end_to_end};
use super::members::{
    Balance, CutSample, GridMember, check_work, index_curve, index_weights, predict_curve, strongest,
};
use super::model::{Ensemble, IndexChoice, Predictor, Stack, TunedMember};
use super::options::{Cutoff, Member, StackOptions};
use super::splits::Split;
use crate::numeric::random::Streams;
use crate::regression::sample::{Sample, slices};
use crate::regression::training::Training;
use crate::runtime::{Result, Table, memory, parallel};

/// Held-out errors flatter a model whose choices were tuned on them, by about this many rows' worth.
pub(super) const OPTIMISM: f64 = 3.0;

/// Blends a grid, a curve over an index and a grid along that index, each tuned by cross-validation.
///
/// The weights are non-negative, sum to 1, and minimise the loss on the validation rows. Each split costs about what
/// one grid with √n neighbours does, since one search serves every candidate.
pub fn stack<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &StackOptions) -> Result<Stack> {
    let training = options.training(x.into(), y)?;
    let splits = options.validation.splits(&training.sample(), Streams::new(options.seed)?)?;
    let columns: Vec<_> = (0..training.columns().len()).map(|column| (column, 1.0)).collect();
    stack_on(training, &columns, splits, options, OPTIMISM)
}

/// The stack on these encoded columns, each with the weight of its term in the grid's distance.
pub(super) fn stack_on(
    training: Training,
    columns: &[(usize, f64)],
    splits: Vec<Split>,
    options: &StackOptions,
    optimism: f64,
) -> Result<Stack> {
    let (used, distance_weights): (Vec<usize>, Vec<f64>) = columns.iter().copied().unzip();
    let all = training.columns();
    let mut sample = Sample::new(&Vec::from_iter(used.iter().map(|&at| all[at])), &training.y, training.classes());
    sample.sort_columns()?;
    let judge = Judge::new(&sample, &splits, options)?;
    let tuner = Tuner { sample: &sample, splits: &splits, distance_weights: &distance_weights, options, judge: &judge };
    let (winners, keep) = tuner.tune()?;
    let predictions = Vec::from_iter(winners.iter().map(|winner| &winner.predictions[..]));
    let (weights, cv_fitted, score) = choose_weights(&judge, &predictions)?;
    let cutoff = match (options.cutoff, sample.classes) {
        (Cutoff::At(cutoff), _) => cutoff,
        (Cutoff::Auto, classes) => choose_cutoff(&judge, &cv_fitted, classes.unwrap_or(&[]), options.balance)?,
    };
    let index = keep.map(|keep| index_weights(&sample, options).map(|all| IndexChoice::new(&all, keep))).transpose()?;
    let balance = Balance::new(&sample, options.balance)?;
    let kept = index.as_ref().map_or(&[][..], |index| &index.weights);
    let members = parallel::map(winners.len(), 40 * sample.y.len() * used.len(), |at| {
        let Winner { member, choice, score, .. } = winners[at];
        let predictor = match member {
            Member::Grid => Predictor::Grid(tuner.grid(sample.clone())?, choice),
            Member::Index => Predictor::Curve(index_curve(&sample, kept.to_vec(), options.order)?),
            Member::IndexGrid => Predictor::Grid(GridMember::on_index(&sample, kept, options)?, choice),
        };
        Ok(TunedMember { member, predictor, weight: weights[at], cv_loss: judge.unscaled(score.loss) })
    })?;
    let cv_loss = judge.unscaled(score.loss);
    let ensemble = Ensemble { used, members, index, balance, cutoff, splits, cv_fitted, cv_loss, optimism };
    Ok(Stack::new(training, ensemble))
}

/// A member's best candidate.
struct Winner {
    member: Member,
    /// Its neighbours, or the columns that it keeps.
    choice: usize,
    predictions: Vec<f64>,
    score: Score,
}

/// What one split gives: the predictions of each candidate of the grid and of the index, and the index's weights.
#[derive(Default)]
struct Trial {
    grid: Vec<Vec<f64>>,
    index: Vec<Vec<f64>>,
    weights: Vec<f64>,
}

struct Tuner<'a> {
    sample: &'a Sample<'a>,
    splits: &'a [Split],
    distance_weights: &'a [f64],
    options: &'a StackOptions<'a>,
    judge: &'a Judge<'a>,
}

impl Tuner<'_> {
    /// The winner of each member in order, and how many columns the index keeps if it is used.
    fn tune(&self) -> Result<(Vec<Winner>, Option<usize>)> {
        let Self { sample, splits, options, .. } = *self;
        let has = |member| options.members.contains(&member);
        let counts = candidates(&options.neighbors, sample.y.len().isqrt());
        let indexed = has(Member::Index) || has(Member::IndexGrid);
        let keeps = if indexed { candidates(&options.keep, sample.columns.len()) } else { Vec::new() };
        if has(Member::Grid) {
            check_work(sample, self.judge.actual.len(), &counts, options)?;
        }
        // The predictions come in many pieces, each of which might be granted: ask once for the whole.
        memory::ensure_available::<f64>(&[self.judge.size(), counts.len() + keeps.len()])?;
        let cost = 100 * sample.y.len() * (sample.columns.len() + 3);
        let grid_counts = has(Member::Grid).then_some(&counts[..]);
        let trials = parallel::map(splits.len(), cost, |at| self.try_split(&splits[at], grid_counts, &keeps))?;
        let mut winners = Vec::new();
        if has(Member::Grid) {
            winners.push(self.winner(
                Member::Grid,
                &counts,
                &Vec::from_iter(trials.iter().map(|trial| &trial.grid)),
            )?);
        }
        if !indexed {
            return Ok((winners, None));
        }
        let index = self.winner(Member::Index, &keeps, &Vec::from_iter(trials.iter().map(|trial| &trial.index)))?;
        let keep = index.choice;
        winners.extend(has(Member::Index).then_some(index));
        if has(Member::IndexGrid) {
            let along = |at: usize| self.try_index_grid(&splits[at], &strongest(&trials[at].weights, keep), &counts);
            let trials = parallel::map(splits.len(), 300 * sample.y.len(), along)?;
            winners.push(self.winner(Member::IndexGrid, &counts, &Vec::from_iter(&trials))?);
        }
        Ok((winners, Some(keep)))
    }

    fn grid(&self, sample: Sample) -> Result<GridMember> {
        GridMember::on_columns(&CutSample::new(sample, self.options.order)?, self.distance_weights, self.options.metric)
    }

    fn try_split(&self, split: &Split, counts: Option<&[usize]>, keeps: &[usize]) -> Result<Trial> {
        let (sample, held_out) = split.apply(self.sample)?;
        let (held_out, balance) = (slices(&held_out), Balance::new(&sample, self.options.balance)?);
        let mut trial = Trial::default();
        if !keeps.is_empty() {
            trial.weights = index_weights(&sample, self.options)?;
            trial.index = parallel::map(keeps.len(), 60 * sample.y.len(), |at| {
                let curve = index_curve(&sample, strongest(&trial.weights, keeps[at]), self.options.order)?;
                Ok(balance.apply(predict_curve(&curve, &held_out, sample.classes.is_some())?))
            })?;
        }
        if let Some(counts) = counts {
            trial.grid = self.grid(sample)?.predict(&held_out, counts)?.into_iter().map(|p| balance.apply(p)).collect();
        }
        Ok(trial)
    }

    fn try_index_grid(&self, split: &Split, weights: &[f64], counts: &[usize]) -> Result<Vec<Vec<f64>>> {
        let (sample, held_out) = split.apply(&self.sample.unsorted())?;
        let (grid, balance) =
            (GridMember::on_index(&sample, weights, self.options)?, Balance::new(&sample, self.options.balance)?);
        Ok(grid.predict(&slices(&held_out), counts)?.into_iter().map(|p| balance.apply(p)).collect())
    }

    /// The best of the `choices`, given each one's predictions in each split.
    fn winner(&self, member: Member, choices: &[usize], splits: &[&Vec<Vec<f64>>]) -> Result<Winner> {
        let candidate = |at: usize| end_to_end(splits.iter().map(move |split| &split[at]));
        let scores = (0..choices.len()).map(|at| self.judge.score(&candidate(at)?)).collect::<Result<Vec<_>>>()?;
        let at = best(&scores);
        Ok(Winner { member, choice: choices[at], predictions: candidate(at)?, score: scores[at] })
    }
}

/// The given candidates, ascending, or else the ladder 1…8, 10, 12, 15, 18, 22, … up to `top`.
fn candidates(given: &Option<Vec<usize>>, top: usize) -> Vec<usize> {
    let ladder = || std::iter::successors(Some(1), |&k| (k < top).then(|| top.min(k + (k / 4).max(1)))).collect();
    let mut candidates = given.clone().unwrap_or_else(ladder);
    candidates.sort_unstable();
    candidates.dedup();
    candidates
}
