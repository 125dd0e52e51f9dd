//! The grid of several predictors. Each column is cut at its edges, the rows that share an interval in every column
//! become one point, and a prediction is a weighted mean of the nearest points.

mod cells;
mod intervals;
mod kernels;
mod points;

use cells::Cells;
pub(crate) use intervals::Intervals;
use ndarray::{Array2, ArrayView2};
pub(crate) use points::{Axis, Points, Response};
use serde::{Deserialize, Serialize};

use super::{Center, Metric};
use crate::runtime::{Result, ensure, memory, parallel};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Grid {
    edges: Vec<Vec<f64>>,
    points: Points,
    rows: usize,
    /// Whether a resolved column has made the cells few and full.
    crowded: bool,
}

impl Grid {
    /// Takes at least one row. Each column's edges ascend from its least value to its greatest.
    pub(crate) fn fit(
        columns: &[&[f64]],
        response: Response,
        edges: Vec<Vec<f64>>,
        center: Center,
        metric: Metric,
    ) -> Result<Self> {
        let (intervals, rows) = (intervals_of(columns, &edges)?, columns[0].len());
        let axes = columns.iter().zip(&intervals).map(|(values, intervals)| Axis { values, intervals, weight: 1.0 });
        let points = Points::fit(&axes.collect::<Vec<_>>(), response, center, metric)?;
        let crowded = intervals.iter().any(|column| column.resolved) && rows >= 2 * points.len();
        Ok(Self { edges, points, rows, crowded })
    }

    /// The number of points.
    pub(crate) fn len(&self) -> usize {
        self.points.len()
    }

    /// (1 − C)√n for the copula dependence C of the columns and y. That counts rows, so where cells are full it is
    /// turned into a count of cells.
    pub(crate) fn default_neighbors(&self, copula: f64) -> usize {
        let rows = ((1.0 - copula) * (self.rows as f64).sqrt()) as usize;
        (if self.crowded { rows * self.len() / self.rows } else { rows }).clamp(1, self.len())
    }

    /// The value at each row, from this many neighbours.
    pub(crate) fn predict(&self, columns: &[&[f64]], neighbors: usize) -> Result<Vec<f64>> {
        self.points.predict(columns, &[neighbors])
    }

    /// The probability of each class at each row.
    pub(crate) fn probabilities(&self, columns: &[&[f64]], neighbors: usize) -> Result<Array2<f64>> {
        let shape = (columns[0].len(), self.points.width());
        Ok(memory::shaped(shape, self.predict(columns, neighbors)?))
    }

    /// As (points, columns).
    pub(crate) fn points(&self) -> ArrayView2<'_, f64> {
        self.points.coordinates()
    }

    /// The response of each point, or the position of its class.
    pub(crate) fn values(&self) -> &[f64] {
        self.points.values()
    }

    pub(crate) fn edges(&self) -> &[Vec<f64>] {
        &self.edges
    }

    /// The point of each row of the training columns.
    pub(crate) fn cells(&self, columns: &[&[f64]]) -> Result<Vec<u32>> {
        let cells = Cells::new(&intervals_of(columns, &self.edges)?.iter().collect::<Vec<_>>())?;
        let mut of_row = memory::zeros(self.rows)?;
        cells.iter().zip(0..).for_each(|(rows, cell)| rows.iter().for_each(|&row| of_row[row as usize] = cell));
        Ok(of_row)
    }
}

/// Refuses to predict so many `rows` from each of these `counts` of neighbours, if that is sure to take days.
pub(crate) fn check_work(rows: usize, points: usize, columns: usize, counts: &[usize]) -> Result<()> {
    /// A term takes about 3 ns.
    const MOST_TERMS: f64 = 1e14;
    /// With more columns a search always reads every point, 32 at a time. With fewer, that depends on the data.
    const SCANNED_ABOVE: usize = 64;
    let counts = || counts.iter().map(|&count| count.min(points));
    let scanned = if columns > SCANNED_ABOVE { points / 32 } else { 0 };
    let terms = (scanned + counts().max().unwrap_or(0)) as f64 * columns as f64 + 8.0 * counts().sum::<usize>() as f64;
    ensure!(
        rows as f64 * terms <= MOST_TERMS,
        "{rows} predictions from a grid of {points} points in {columns} columns take {terms} terms each, and the \
         limit is {MOST_TERMS:e} in all; use fewer rows, columns or neighbors"
    );
    Ok(())
}

fn intervals_of(columns: &[&[f64]], edges: &[Vec<f64>]) -> Result<Vec<Intervals>> {
    parallel::map(columns.len(), 6 * columns[0].len(), |column| Intervals::new(columns[column], &edges[column]))
}
