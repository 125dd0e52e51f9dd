//! The rows that candidates learn from, and those that they are judged on.

use serde::{Deserialize, Serialize};

use crate::numeric::random::{Streams, shuffle};
use crate::numeric::sort::gather;
use crate::regression::sample::Sample;
use crate::runtime::{Result, check, ensure, invalid, memory, parallel, pass};

pub(super) const MAX_SPLITS: usize = 10_000;
/// The share of the rows in a holdout that has no share of its own.
const USUAL_HOLDOUT: f64 = 0.25;
/// A block of a series needs this many rows before it.
const LEAST_HISTORY: usize = 3;

/// How the rows are split, at most 10,000 times. Shuffled splits keep the shares of the classes.
#[derive(Debug, Clone, PartialEq)]
pub enum Validation {
    /// The shuffled rows are dealt into this many folds, cut to the rows. A single fold holds out a quarter of them.
    Folds(usize),
    /// A share of the rows is held out, again and again.
    Holdout {
        /// Strictly between 0 and 1.
        share: f64,
        /// How many times.
        repeats: usize,
    },
    /// For a series: each of the last blocks is predicted from the rows before it, if there are at least 3.
    Horizon {
        /// The length of a block.
        rows: usize,
        /// How many blocks.
        blocks: usize,
    },
    /// Pairs of training rows and validation rows.
    Given(Vec<(Vec<usize>, Vec<usize>)>),
}

impl Validation {
    /// The splits on which a boost's survivors meet: fresh ones, where these can be had.
    pub(super) fn for_epochs(&self, epochs: usize) -> Self {
        match *self {
            Self::Folds(_) => Self::Holdout { share: USUAL_HOLDOUT, repeats: epochs },
            Self::Holdout { share, .. } => Self::Holdout { share, repeats: epochs },
            Self::Horizon { rows, .. } => Self::Horizon { rows, blocks: epochs },
            Self::Given(ref pairs) => Self::Given(pairs[..epochs.min(pairs.len())].to_vec()),
        }
    }

    /// The splits of a sample of at least 4 rows.
    pub(super) fn splits(&self, sample: &Sample, streams: Streams) -> Result<Vec<Split>> {
        let n = sample.y.len();
        match *self {
            Self::Folds(1) => Self::Holdout { share: USUAL_HOLDOUT, repeats: 1 }.splits(sample, streams),
            Self::Folds(count) => {
                let (count, line) = (checked_count(count.min(n))?, line(sample, streams, 0)?);
                Ok((0..count).map(|fold| Split::of(line[fold..].iter().step_by(count).copied(), n)).collect())
            }
            Self::Holdout { share, repeats } => {
                ensure!(share > 0.0 && share < 1.0, "holdout must lie strictly between 0 and 1, not {share}");
                let size = ((share * n as f64 + 0.5) as usize).clamp(1, n - 2);
                memory::ensure_available::<u32>(&[checked_count(repeats)?, size])?;
                parallel::map(repeats, 10 * n, |repeat| {
                    let line = line(sample, streams, repeat)?;
                    Ok(Split::of((0..size).map(|i| line[(2 * i + 1) * n / (2 * size)]), n))
                })
            }
            Self::Horizon { rows, blocks } => {
                check::at_least("horizon", rows, 1)?;
                let fitting = (n - LEAST_HISTORY) / rows;
                let needed = rows.saturating_add(LEAST_HISTORY);
                ensure!(fitting > 0, "a horizon of {rows} needs at least {needed} rows, but y has {n}");
                let starts = (1..=checked_count(blocks.min(fitting))?).rev().map(|back| n - back * rows);
                Ok(starts.map(|start| Split::of(start as u32..(start + rows) as u32, start)).collect())
            }
            Self::Given(ref pairs) => {
                ensure!(!pairs.is_empty(), "folds must hold at least one pair of training and validation rows");
                parallel::map(checked_count(pairs.len())?, 2 * n, |number| Split::given(&pairs[number], number, n))
            }
        }
    }
}

fn checked_count(count: usize) -> Result<usize> {
    check::at_least("folds", count, 1)?;
    ensure!(count <= MAX_SPLITS, "folds must make at most {MAX_SPLITS} splits, not {count}");
    Ok(count)
}

/// The rows in a random order, and then by class, so that any even selection from it keeps the classes' shares.
fn line(sample: &Sample, streams: Streams, index: usize) -> Result<Vec<u32>> {
    let mut line = memory::collect(0..sample.y.len() as u32)?;
    shuffle(&mut streams.stream(index), &mut line);
    if sample.classes.is_some() {
        line.sort_by(|&a, &b| (sample.y[a as usize] + 0.0).total_cmp(&(sample.y[b as usize] + 0.0)));
    }
    Ok(line)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Split {
    /// Ascending.
    pub(super) validation: Vec<u32>,
    training: TrainingRows,
}

/// Most splits need not list their training rows, which for many folds would take quadratic memory.
#[derive(Debug, Clone, Serialize, Deserialize)]
enum TrainingRows {
    OthersBelow(u32),
    Listed(Vec<u32>),
}

impl Split {
    fn of(validation: impl Iterator<Item = u32>, end: usize) -> Self {
        let mut validation: Vec<u32> = validation.collect();
        validation.sort_unstable();
        Self { validation, training: TrainingRows::OthersBelow(end as u32) }
    }

    fn given((training, validation): &(Vec<usize>, Vec<usize>), number: usize, n: usize) -> Result<Self> {
        ensure!(
            training.len() >= 2 && !validation.is_empty(),
            "split {number} of folds needs at least 2 training rows and 1 validation row"
        );
        let mut sides: Vec<u8> = memory::zeros(n)?;
        for (rows, side) in [(training, 1), (validation, 2)] {
            for &row in rows {
                let beyond = || invalid!("split {number} of folds has row {row}, but y has only {n} rows");
                let before = std::mem::replace(sides.get_mut(row).ok_or_else(beyond)?, side);
                ensure!(before == 0, "split {number} of folds has row {row} twice");
            }
        }
        let rows_on = |side| (0..n as u32).filter(|&row| sides[row as usize] == side).collect();
        Ok(Self { validation: rows_on(2), training: TrainingRows::Listed(rows_on(1)) })
    }

    /// The training rows, ascending.
    pub(super) fn training(&self) -> Result<Vec<u32>> {
        match self.training {
            TrainingRows::Listed(ref rows) => pass::copy(rows),
            TrainingRows::OthersBelow(end) => {
                let (mut rows, mut held_out) =
                    (memory::with_capacity(end as usize)?, self.validation.iter().peekable());
                rows.extend((0..end).filter(|row| held_out.next_if_eq(&row).is_none()));
                Ok(rows)
            }
        }
    }

    /// The sample of the training rows, and the columns of the validation rows.
    pub(super) fn apply<'a>(&self, sample: &Sample<'a>) -> Result<(Sample<'a>, Vec<Vec<f64>>)> {
        let held_out = sample.columns.iter().map(|column| gather(column, &self.validation));
        Ok((sample.subset(&self.training()?)?, held_out.collect::<Result<_>>()?))
    }
}

/// The validation rows of all splits, end to end.
pub(super) fn validation_rows(splits: &[Split]) -> Result<Vec<u32>> {
    let mut rows = memory::with_capacity(splits.iter().map(|split| split.validation.len()).sum())?;
    splits.iter().for_each(|split| rows.extend(&split.validation));
    Ok(rows)
}
