//! The regressions of an ensemble, fitted to one sample.

use serde::{Deserialize, Serialize};

use super::loss::class_counts;
use super::options::StackOptions;
use super::splits::Validation;
use crate::dependence::Lag;
use crate::regression::fit::{Fit, edges_of};
use crate::regression::grid::{self, Axis, Intervals, Points, Response};
use crate::regression::index::{self, Index};
use crate::regression::sample::{Sample, class_codes, slices};
use crate::regression::{Center, Cuts, Metric, Order, Reduce, RegressionOptions};
use crate::runtime::{Result, memory, parallel};

/// A sample with each column cut at its edges. Grids on any of its columns share that work.
pub(super) struct CutSample<'a> {
    pub(super) sample: Sample<'a>,
    intervals: Vec<Intervals>,
    codes: Vec<u32>,
}

impl<'a> CutSample<'a> {
    pub(super) fn new(sample: Sample<'a>, order: Order) -> Result<Self> {
        let cuts = Cuts { order, ..Cuts::default() };
        let intervals = parallel::map(sample.columns.len(), 40 * sample.y.len(), |column| {
            Intervals::new(&sample.columns[column], &edges_of(&*sample.sorted(column)?, &sample.y, cuts)?.1)
        })?;
        let codes = sample.classes.map_or(Ok(Vec::new()), |classes| class_codes(&sample.y, classes))?;
        Ok(Self { sample, intervals, codes })
    }

    /// The grid on these columns, each with the weight of its term in a distance.
    pub(super) fn grid(&self, columns: impl Iterator<Item = (usize, f64)>, metric: Metric) -> Result<Points> {
        let Self { sample, intervals, codes } = self;
        let axis = |(at, weight): (usize, f64)| Axis { values: &sample.columns[at], intervals: &intervals[at], weight };
        let mut axes: Vec<Axis> = columns.map(axis).collect();
        // A lone column is taken twice. That doubles its term, exactly, but leaves a share of the columns as it is.
        if axes.len() == 1 && metric != Metric::Hamming {
            axes[0].weight *= 2.0;
        }
        let classes = sample.classes.map(|classes| Response::Classes { codes, count: classes.len() });
        Points::fit(&axes, classes.unwrap_or(Response::Values(&sample.y)), Center::Gravity, metric)
    }
}

/// Refuses at once to make so many predictions, over all splits, as the grid on all columns would take days for.
pub(super) fn check_work(sample: &Sample, predictions: usize, counts: &[usize], options: &StackOptions) -> Result<()> {
    let columns = sample.columns.len();
    let check = |points| grid::check_work(predictions, points, columns, counts);
    // The rows bound the points, and nearly always settle it without a fit.
    check(sample.y.len()).or_else(|_| {
        let cut = CutSample::new(sample.clone(), options.order)?;
        check(cut.grid((0..columns).map(|column| (column, 1.0)), options.metric)?.len())
    })
}

/// The grid on all columns of a sample, each with its weight; or on their index, if there is one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct GridMember {
    index: Option<Index>,
    points: Points,
}

impl GridMember {
    pub(super) fn on_columns(cut: &CutSample, weights: &[f64], metric: Metric) -> Result<Self> {
        Ok(Self { index: None, points: cut.grid(weights.iter().copied().enumerate(), metric)? })
    }

    pub(super) fn on_index(sample: &Sample, weights: &[f64], options: &StackOptions) -> Result<Self> {
        let columns = slices(&sample.columns);
        let index = (columns.len() > 1).then(|| Index::new(&columns, weights.to_vec(), 0.0));
        let projected = index.as_ref().map(|index| index.project(&columns)).transpose()?;
        let line = Sample::new(&[projected.as_deref().unwrap_or(columns[0])], &sample.y, sample.classes);
        Ok(Self { index, ..Self::on_columns(&CutSample::new(line, options.order)?, &[1.0], options.metric)? })
    }

    /// The predictions from each of these ascending numbers of neighbours.
    pub(super) fn predict(&self, columns: &[&[f64]], counts: &[usize]) -> Result<Vec<Vec<f64>>> {
        let interleaved = match &self.index {
            Some(index) => self.points.predict(&[&index.project(columns)?], counts)?,
            None => self.points.predict(columns, counts)?,
        };
        let width = self.points.width();
        let of_count = |count: usize| {
            let mut predictions = memory::with_capacity(interleaved.len() / counts.len())?;
            interleaved.chunks(width).skip(count).step_by(counts.len()).for_each(|row| predictions.extend(row));
            Ok(predictions)
        };
        (0..counts.len()).map(of_count).collect()
    }
}

/// The weight of each column in the index, before any is dropped.
pub(super) fn index_weights(sample: &Sample, options: &StackOptions) -> Result<Vec<f64>> {
    if sample.columns.len() == 1 {
        return Ok(vec![1.0]);
    }
    let lag = if let Validation::Horizon { .. } = options.validation { Lag::Auto } else { Lag::Fixed(0) };
    let weights = index::weights(sample, &options.reduce, lag)?;
    Ok(if weights.iter().all(|&weight| weight == 0.0) { vec![1.0; weights.len()] } else { weights })
}

/// The `keep` weights of the greatest magnitude, the first of equals, with 0 for the others.
pub(super) fn strongest(weights: &[f64], keep: usize) -> Vec<f64> {
    let mut columns: Vec<usize> = (0..weights.len()).collect();
    columns.sort_by(|&a, &b| weights[b].abs().total_cmp(&weights[a].abs()));
    let mut kept = vec![0.0; weights.len()];
    columns[..keep].iter().for_each(|&column| kept[column] = weights[column]);
    kept
}

/// The curve over the index with these weights.
pub(super) fn index_curve(sample: &Sample, weights: Vec<f64>, order: Order) -> Result<Fit> {
    Fit::new(sample, &RegressionOptions { order, reduce: Some(Reduce::Weights(weights)), ..Default::default() }, None)
}

/// A curve's values, or its rows of probabilities.
pub(super) fn predict_curve(curve: &Fit, columns: &[&[f64]], classifies: bool) -> Result<Vec<f64>> {
    if classifies {
        Ok(curve.probabilities(columns)?.into_raw_vec_and_offset().0)
    } else {
        curve.predict(columns, None)
    }
}

/// With `balance`, the count of each class in the training rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Balance(Option<Vec<f64>>);

impl Balance {
    pub(super) fn new(sample: &Sample, balance: bool) -> Result<Self> {
        let count = |classes: &[f64]| Ok(class_counts(&class_codes(&sample.y, classes)?, classes.len()));
        sample.classes.filter(|_| balance).map(count).transpose().map(Self)
    }

    /// The probabilities as they would be if the classes were equally common.
    pub(super) fn apply(&self, mut predictions: Vec<f64>) -> Vec<f64> {
        let Some(counts) = &self.0 else { return predictions };
        for row in predictions.chunks_mut(counts.len()) {
            row.iter_mut().zip(counts).for_each(|(probability, count)| *probability /= count.max(1.0));
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|probability| *probability /= total);
        }
        predictions
    }
}
