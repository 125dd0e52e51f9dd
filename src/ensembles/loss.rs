//! How candidates are judged. A candidate is its values, or its rows of probabilities, at the validation rows.

use std::borrow::Cow;

use super::options::{Cutoff, Loss, StackOptions};
use super::splits::{Split, validation_rows};
use crate::numeric::scale::unit_factor;
use crate::numeric::sort::gather;
use crate::numeric::sum::{min_max, sums};
use crate::regression::class_curve::leading_class;
use crate::regression::sample::{Sample, class_codes};
use crate::runtime::{Result, ensure, memory, pass, progress};

/// A candidate's loss, and the default loss that settles equal ones. Both may be scaled: see [`Judge::unscaled`].
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Score {
    pub(super) loss: f64,
    default: f64,
}

/// The position of the least, the first of equals.
pub(super) fn best<T: PartialOrd>(scores: &[T]) -> usize {
    (1..scores.len()).fold(0, |best, at| if scores[at] < scores[best] { at } else { best })
}

pub(super) struct Judge<'a> {
    pub(super) actual: Vec<f64>,
    classes: Option<&'a [f64]>,
    /// What a perfect candidate would be.
    perfect: Vec<f64>,
    /// What each error is multiplied by before it is squared: the root of its row's weight, times `unit`.
    factors: Vec<f64>,
    total_weight: f64,
    /// A power of two that keeps the squared errors of very large or very small values in range.
    unit: f64,
    cutoff: f64,
    custom: Option<Loss<'a>>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(sample: &Sample<'a>, splits: &[Split], options: &StackOptions<'a>) -> Result<Self> {
        let actual = gather(&sample.y, &validation_rows(splits)?)?;
        let (mut unit, mut total_weight) = (1.0, actual.len() as f64);
        let (perfect, factors) = if let Some(classes) = sample.classes {
            let (codes, width) = (class_codes(&actual, classes)?, classes.len());
            let (counts, size) = (class_counts(&codes, width), memory::elements::<f64>(&[codes.len(), width])?);
            let (mut perfect, mut factors) = (memory::zeros(size)?, memory::zeros(size)?);
            for ((row, factors), &code) in perfect.chunks_mut(width).zip(factors.chunks_mut(width)).zip(&codes) {
                row[code as usize] = 1.0;
                factors.fill(if options.balance { counts[code as usize].sqrt().recip() } else { 1.0 });
            }
            if options.balance {
                total_weight = counts.iter().filter(|&&count| count > 0.0).count() as f64;
            }
            (perfect, factors)
        } else {
            let (low, high) = min_max(&sample.y);
            unit = unit_factor(high - low);
            (pass::copy(&actual)?, memory::collect(actual.iter().map(|_| unit))?)
        };
        let cutoff = if let Cutoff::At(cutoff) = options.cutoff { cutoff } else { 0.5 };
        Ok(Self { actual, classes: sample.classes, perfect, factors, total_weight, unit, cutoff, custom: options.loss })
    }

    /// The numbers in a candidate.
    pub(super) fn size(&self) -> usize {
        self.perfect.len()
    }

    /// The mean product of two candidates' errors. The default loss is that of a candidate with itself.
    pub(super) fn error_product(&self, first: &[f64], second: &[f64]) -> f64 {
        let columns = [first, second, &self.perfect, &self.factors];
        sums(columns, |[a, b, perfect, factor]| [((a - perfect) * factor) * ((b - perfect) * factor)])[0]
            / self.total_weight
    }

    pub(super) fn has_custom_loss(&self) -> bool {
        self.custom.is_some()
    }

    /// The caller's loss of a candidate at this cutoff, if the caller has one.
    pub(super) fn custom_loss(&self, candidate: &[f64], cutoff: f64) -> Result<Option<f64>> {
        let Some(Loss(function)) = self.custom else { return Ok(None) };
        let loss = function(&self.actual, &decide(candidate, self.classes, cutoff)?)?;
        ensure!(loss.is_finite(), "loss must return a finite number, but returned {loss}");
        Ok(Some(loss))
    }

    pub(super) fn score(&self, candidate: &[f64]) -> Result<Score> {
        progress::checkpoint()?;
        let default = self.error_product(candidate, candidate);
        Ok(Score { loss: self.custom_loss(candidate, self.cutoff)?.unwrap_or(default), default })
    }

    /// The loss of a [`Score`] in the units of y.
    pub(super) fn unscaled(&self, loss: f64) -> f64 {
        if self.has_custom_loss() { loss } else { loss / self.unit / self.unit }
    }
}

/// A candidate, from its predictions in each split.
pub(super) fn end_to_end<'a>(parts: impl Iterator<Item = &'a Vec<f64>> + Clone) -> Result<Vec<f64>> {
    let mut whole = memory::with_capacity(parts.clone().map(Vec::len).sum())?;
    parts.for_each(|part| whole.extend(part));
    Ok(whole)
}

/// What a model predicts: values as they are, or a label for each row of probabilities.
pub(super) fn decide<'a>(blend: &'a [f64], classes: Option<&[f64]>, cutoff: f64) -> Result<Cow<'a, [f64]>> {
    let Some(classes) = classes else { return Ok(blend.into()) };
    // Probabilities sum to 1 only to rounding, so at one half they are compared with each other.
    let class = |row: &[f64]| if cutoff == 0.5 { leading_class(row) } else { usize::from(row[1] > cutoff) };
    memory::collect(blend.chunks(classes.len()).map(|row| classes[class(row)])).map(Cow::Owned)
}

pub(super) fn class_counts(codes: &[u32], classes: usize) -> Vec<f64> {
    let mut counts = vec![0.0; classes];
    codes.iter().for_each(|&code| counts[code as usize] += 1.0);
    counts
}
