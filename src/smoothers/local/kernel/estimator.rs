//! Rows laid out for kernel fits at any bandwidth. Kernel regression and NPMR share it.

use serde::{Deserialize, Serialize};

use super::line::Line;
use super::space::Space;
use super::{Kernel, LocalModel};
use crate::numeric::bounded_search::Slope;
use crate::numeric::sort::argsort;
use crate::numeric::sum::totals;
use crate::runtime::{Columns, Result, memory};

/// Added to the diagonal of a local covariance, in bandwidths squared: a line with no spread falls back to the mean.
pub(super) const RIDGE: f64 = 1e-10;
/// Where no row is in reach, rows whose distances differ by less than this share are all the nearest.
pub(super) const EQUALLY_FAR: f64 = 1e-9;
/// A search that costs O(n) a row looks at no more rows than this.
const SEARCHED_ROWS: usize = 2000;

/// How rows are weighed and fitted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub(crate) bandwidth: Vec<f64>,
    pub(crate) kernel: Kernel,
    pub(crate) model: LocalModel,
}

impl Rule {
    pub(crate) fn gaussian(bandwidth: Vec<f64>, model: LocalModel) -> Self {
        Self { bandwidth, kernel: Kernel::Gaussian, model }
    }
}

/// A row's fit from the other rows, and the sum of their weights, where one at the same place weighs 1.
pub(crate) type HeldOut = [f64; 2];

#[derive(Debug, Clone)]
pub(crate) struct Estimator {
    y: Vec<f64>,
    layout: Layout,
}

#[derive(Debug, Clone)]
enum Layout {
    Line(Line),
    Space(Space),
}

impl Estimator {
    /// For means and lines, on the fast route if there is one column.
    pub(crate) fn new(x: &Columns, y: Vec<f64>) -> Result<Self> {
        match x.len() {
            1 => Ok(Self { layout: Layout::Line(Line::new(&x[0], &y)?), y }),
            _ => Self::row_by_row(x, y),
        }
    }

    /// For any model, at O(n) a point.
    pub(crate) fn row_by_row(x: &Columns, y: Vec<f64>) -> Result<Self> {
        Ok(Self { layout: Layout::Space(Space::new(x)?), y })
    }

    /// The findings at the `points`, or else at the rows.
    pub(crate) fn find<const K: usize>(&self, rule: &Rule, points: Option<&Columns>) -> Result<Vec<[f64; K]>> {
        match &self.layout {
            Layout::Line(line) => line.find(rule, points.map(|points| &points[0])),
            Layout::Space(space) => space.find(&self.y, rule, points),
        }
    }

    /// Leaves each of the `rows`, by default all, out of its own fit.
    pub(crate) fn hold_out(&self, rule: &Rule, rows: Option<&[usize]>) -> Result<Vec<HeldOut>> {
        match (&self.layout, rows) {
            (Layout::Line(line), None) => line.hold_out(&self.y, rule),
            (Layout::Line(line), Some(rows)) => {
                let all = line.hold_out(&self.y, rule)?;
                memory::collect(rows.iter().map(|&row| all[row]))
            }
            (Layout::Space(space), rows) => space.hold_out(&self.y, rule, rows),
        }
    }

    /// The mean squared error of [`hold_out`](Self::hold_out).
    pub(crate) fn held_out_error(&self, rule: &Rule, rows: Option<&[usize]>) -> Result<f64> {
        let found = self.hold_out(rule, rows)?;
        let square = |(index, [fit, _]): (usize, &HeldOut)| [(self.y[row_at(rows, index)] - fit).powi(2)];
        Ok(totals(found.iter().enumerate().map(square))[0] / found.len() as f64)
    }

    /// That error with its gradient in the logarithms of Gaussian bandwidths. One column has no need of it.
    pub(super) fn held_out_slope(&self, rule: &Rule, rows: Option<&[usize]>) -> Result<Slope> {
        match &self.layout {
            Layout::Space(space) => space.held_out_slope(&self.y, rule, rows),
            Layout::Line(_) => unreachable!("one bandwidth is found without a gradient"),
        }
    }
}

/// One of the `rows`, which by default are all.
pub(crate) fn row_at(rows: Option<&[usize]>, index: usize) -> usize {
    rows.map_or(index, |rows| rows[index])
}

/// The rows at evenly spaced ranks of y, if there are too many for a search to look at all.
pub(crate) fn searched_rows(y: &[f64]) -> Result<Option<Vec<usize>>> {
    if y.len() <= SEARCHED_ROWS {
        return Ok(None);
    }
    let order = argsort(y)?.order;
    Ok(Some((0..SEARCHED_ROWS).map(|i| order[(2 * i + 1) * y.len() / (2 * SEARCHED_ROWS)] as usize).collect()))
}
