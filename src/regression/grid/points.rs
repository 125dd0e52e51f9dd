//! One point for each cell of a grid, and predictions from the nearest of them.

use ndarray::{ArrayView2, ShapeBuilder};
use serde::{Deserialize, Serialize};

use super::cells::Cells;
use super::check_work;
use super::intervals::Intervals;
use super::kernels::{Kernels, Terms};
use crate::numeric::neighbors::{Distance, Metric, Neighbor, Query, Search, Searcher};
use crate::numeric::sort::sort;
use crate::numeric::sum::min_max;
use crate::regression::Center;
use crate::runtime::{Lazy, Result, memory, parallel, pool};

/// What a grid learns to predict.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Response<'a> {
    Values(&'a [f64]),
    /// The position of each row's class among `count`.
    Classes {
        codes: &'a [u32],
        count: usize,
    },
}

/// A column of a grid.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Axis<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) intervals: &'a Intervals,
    /// What the column's term of a distance is multiplied by, from 0 to 2.
    pub(crate) weight: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Points {
    /// Column after column.
    coordinates: Vec<f64>,
    /// The response of each point, or the position of its class.
    values: Vec<f64>,
    value_range: (f64, f64),
    classes: Option<usize>,
    metric: Metric,
    ranges: Vec<f64>,
    weights: Vec<f64>,
    #[serde(skip)]
    search: Lazy<Search>,
}

#[derive(Default)]
struct Scratch {
    terms: Terms,
    tied: Vec<f64>,
}

impl Points {
    /// Takes at least one column of at least one row.
    pub(crate) fn fit(axes: &[Axis], response: Response, center: Center, metric: Metric) -> Result<Self> {
        let cells = Cells::new(&axes.iter().map(|axis| axis.intervals).collect::<Vec<_>>())?;
        let (count, rows) = (cells.iter().len(), axes[0].values.len());
        let (mut coordinates, mut values) = (memory::zeros(count * axes.len())?, memory::zeros(count)?);
        let codes;
        let (y, classes) = match response {
            Response::Values(y) => (y, None),
            Response::Classes { codes: given, count } => {
                codes = memory::collect(given.iter().map(|&code| f64::from(code)))?;
                (&codes[..], Some(count))
            }
        };
        let mut columns: Vec<_> = coordinates.chunks_mut(count).collect();
        columns.push(&mut values);
        parallel::for_each(columns.into_iter().enumerate(), rows + 30 * (rows - count), |(column, into)| {
            match axes.get(column) {
                None if classes.is_some() => cells.summarise(y, most_frequent, into),
                axis => cells.summarise(axis.map_or(y, |axis| axis.values), |values| center.of(values), into),
            }
            Ok(())
        })?;
        let (ranges, weights) = axes.iter().map(|axis| (axis.intervals.range, axis.weight)).unzip();
        let (value_range, search) = (min_max(&values), Lazy::default());
        Ok(Self { coordinates, values, value_range, classes, metric, ranges, weights, search })
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// As (points, columns).
    pub(crate) fn coordinates(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.len(), self.ranges.len()).f(), &self.coordinates).expect("one for each column")
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    /// The numbers in one prediction: a value, or a probability for each class.
    pub(crate) fn width(&self) -> usize {
        self.classes.unwrap_or(1)
    }

    /// For each row, the prediction from each of these ascending numbers of neighbours, which are cut to the points.
    /// One search serves them all.
    pub(crate) fn predict(&self, columns: &[&[f64]], counts: &[usize]) -> Result<Vec<f64>> {
        check_work(columns[0].len(), self.len(), columns.len(), counts)?;
        let counts: Vec<usize> = counts.iter().map(|&count| count.min(self.len())).collect();
        let (most, width) = (counts[counts.len() - 1], self.width());
        let singles = counts.partition_point(|&count| count == 1);
        let kernels = Kernels::new(&counts[singles..], pool::threads().min(columns[0].len()))?;
        let search = self.search.get(|| {
            let distance = Distance::scaled(self.metric, &self.ranges, &self.weights);
            Search::new(&self.coordinates.chunks(self.len()).collect::<Vec<_>>(), distance, most)
        })?;
        search.check_queries(columns[0].len())?;
        let least_distant = Query { all_ties: true, ..Query::of(1) };
        let query = if most == 1 { least_distant.clone() } else { Query::of(most) };
        let answer = |searcher: &mut Searcher, scratch: &mut Scratch, _, predictions: &mut [f64]| {
            let mut found = searcher.nearest(&query);
            let (of_one, of_several) = predictions.split_at_mut(singles * width);
            for (weights, prediction) in kernels.weights(found, &mut scratch.terms).zip(of_several.chunks_mut(width)) {
                self.blend(found, weights, prediction);
            }
            if singles > 0 && most > 1 && found[most - 1].distance == found[0].distance {
                found = searcher.nearest(&least_distant);
            }
            of_one
                .chunks_mut(width)
                .for_each(|prediction| self.summarise_nearest(found, &mut scratch.tied, prediction));
            Ok(())
        };
        search.for_rows(columns, counts.len() * width, answer)
    }

    fn value_of(&self, neighbor: &Neighbor) -> f64 {
        self.values[neighbor.index as usize]
    }

    fn blend(&self, neighbors: &[Neighbor], weights: &[f64], prediction: &mut [f64]) {
        let terms = neighbors.iter().map(|neighbor| self.value_of(neighbor)).zip(weights);
        if self.classes.is_some() {
            terms.for_each(|(class, weight)| prediction[class as usize] += weight);
            return prediction.iter_mut().for_each(|probability| *probability = probability.min(1.0));
        }
        // Summing about the first value keeps equal values exact, and loses nothing to a far origin.
        let first = self.value_of(&neighbors[0]);
        let shift: f64 = terms.map(|(value, weight)| weight * (value - first)).sum();
        prediction[0] = (first + shift).clamp(self.value_range.0, self.value_range.1);
    }

    /// The gravity, or the class shares, of all the points at the least distance.
    fn summarise_nearest(&self, neighbors: &[Neighbor], tied: &mut Vec<f64>, prediction: &mut [f64]) {
        let nearest = neighbors.iter().take_while(|neighbor| neighbor.distance == neighbors[0].distance);
        tied.clear();
        tied.extend(nearest.map(|neighbor| self.value_of(neighbor)));
        if self.classes.is_none() {
            prediction[0] = Center::Gravity.of(tied);
            return;
        }
        tied.iter().for_each(|&class| prediction[class as usize] += 1.0);
        prediction.iter_mut().for_each(|count| *count /= tied.len() as f64);
    }
}

/// The least of the most frequent values. It reorders them.
fn most_frequent(values: &mut [f64]) -> f64 {
    sort(values);
    values.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map_or(f64::NAN, |run| run[0])
}
