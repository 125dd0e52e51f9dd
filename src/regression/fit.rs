//! One fit to one sample: a curve, a curve over an index, or a grid.

use std::borrow::Cow;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::center::Center;
use super::class_curve::{ClassCurve, leading_class};
use super::curve::Curve;
use super::grid::{Grid, Response};
use super::index::{self, Index};
use super::options::{Neighbors, Order, RegressionOptions};
use super::sample::{Sample, class_codes, slices};
use super::sites::{Cuts, Sites, default_order, strength};
use crate::dependence::{Lag, copula_of};
use crate::numeric::sort::{Sorted, gather};
use crate::runtime::{Result, invalid, memory, parallel, progress};
use crate::smoothers;

/// Labels are predicted in blocks of about this many probabilities, to bound the memory.
const PROBABILITIES_AT_ONCE: usize = 1 << 20;

/// What a fit chose from its sample. The fits of its folds keep these.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Choices {
    /// One for a curve, and one a column for a grid.
    pub(crate) orders: Vec<Order>,
    pub(crate) spar: Option<f64>,
    pub(crate) neighbors: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a model holds only one")]
pub(crate) enum Shape {
    Curve(Curve),
    Smooth(Curve, smoothers::Curve),
    ClassCurve(ClassCurve),
    Grid(Grid),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Fit {
    pub(crate) index: Option<Index>,
    pub(crate) shape: Shape,
    pub(crate) choices: Choices,
}

impl Fit {
    /// Fits a sample with checked options, making its own choices unless some are `kept`.
    pub(crate) fn new(sample: &Sample, options: &RegressionOptions, kept: Option<&Choices>) -> Result<Self> {
        let columns = slices(&sample.columns);
        match &options.reduce {
            _ if columns.len() == 1 => Self::curve(&*sample.sorted(0)?, sample, options, kept),
            Some(reduce) => {
                let lag = if kept.is_some() { options.lag.min(sample.y.len().saturating_sub(2)) } else { options.lag };
                let index = Index::new(&columns, index::weights(sample, reduce, Lag::Fixed(lag))?, options.threshold);
                let fit = Self::curve(&index.sorted(&columns)?, sample, options, kept)?;
                Ok(Self { index: Some(index), ..fit })
            }
            None => Self::grid(sample, options, kept),
        }
    }

    fn curve(x: &Sorted, sample: &Sample, options: &RegressionOptions, kept: Option<&Choices>) -> Result<Self> {
        let (y, x) = (gather(&sample.y, &x.order)?, &x.values);
        let choices = kept.cloned().map_or_else(|| choose_for_curve(x, &y, options), Ok)?;
        let order = choices.orders[0];
        let shape = match sample.classes {
            Some(classes) => Shape::ClassCurve(ClassCurve::fit(x, &class_codes(&y, classes)?, classes.len(), order)?),
            None => {
                let curve = Curve::fit(x, &y, Cuts { order, center: options.center, round_integers: true })?;
                let smooth = |spar| smoothers::smooth_curve(&curve.abscissae, &curve.values, spar);
                match choices.spar.map_or(Ok(None), smooth)? {
                    Some(spline) => Shape::Smooth(curve, spline),
                    None => Shape::Curve(curve),
                }
            }
        };
        Ok(Self { index: None, shape, choices })
    }

    fn grid(sample: &Sample, options: &RegressionOptions, kept: Option<&Choices>) -> Result<Self> {
        let (columns, y) = (slices(&sample.columns), &*sample.y);
        let center = if sample.classes.is_some() { Center::Gravity } else { options.center };
        let edges = parallel::map(columns.len(), 40 * y.len(), |column| {
            let order = kept.map_or(options.order, |kept| kept.orders[column]);
            edges_of(&*sample.sorted(column)?, y, Cuts { order, center, round_integers: true })
        })?;
        let (orders, edges) = edges.into_iter().unzip();
        let codes;
        let response = match sample.classes {
            Some(classes) => {
                codes = class_codes(y, classes)?;
                Response::Classes { codes: &codes, count: classes.len() }
            }
            None => Response::Values(y),
        };
        let grid = Grid::fit(&columns, response, edges, options.center, options.metric)?;
        let neighbors = match kept.and_then(|kept| kept.neighbors).map_or(options.neighbors, Neighbors::Count) {
            Neighbors::Auto if options.order == Order::Max => 1,
            Neighbors::Auto => grid.default_neighbors(copula_of(&[&columns[..], &[y]].concat())?),
            Neighbors::Count(count) => count.min(grid.len()),
            Neighbors::All => grid.len(),
        };
        let choices = Choices { orders, spar: None, neighbors: Some(neighbors) };
        Ok(Self { index: None, shape: Shape::Grid(grid), choices })
    }

    /// A curve's abscissa for each row: the index, or the one column.
    pub(crate) fn project<'a>(&self, columns: &[&'a [f64]]) -> Result<Cow<'a, [f64]>> {
        self.index.as_ref().map_or(Ok(columns[0].into()), |index| Ok(index.project(columns)?.into()))
    }

    /// For each row a quantity, or the most probable of the sample's `classes`.
    pub(crate) fn predict(&self, columns: &[&[f64]], classes: Option<&[f64]>) -> Result<Vec<f64>> {
        classes.map_or_else(|| self.values(columns), |classes| self.labels(columns, classes))
    }

    fn values(&self, columns: &[&[f64]]) -> Result<Vec<f64>> {
        match &self.shape {
            Shape::Curve(curve) => curve.predict(&self.project(columns)?),
            Shape::Smooth(_, spline) => spline.values(&self.project(columns)?, 0),
            Shape::Grid(grid) => grid.predict(columns, self.choices.neighbors.unwrap_or(1)),
            Shape::ClassCurve(_) => Err(invalid!("a classifier predicts no quantity")),
        }
    }

    /// The probability of each class for each row.
    pub(crate) fn probabilities(&self, columns: &[&[f64]]) -> Result<Array2<f64>> {
        match &self.shape {
            Shape::ClassCurve(curve) => curve.probabilities(&self.project(columns)?),
            Shape::Grid(grid) => grid.probabilities(columns, self.choices.neighbors.unwrap_or(1)),
            Shape::Curve(_) | Shape::Smooth(..) => Err(invalid!("a regression has no classes")),
        }
    }

    fn labels(&self, columns: &[&[f64]], classes: &[f64]) -> Result<Vec<f64>> {
        let (rows, block) = (columns[0].len(), PROBABILITIES_AT_ONCE.div_ceil(classes.len()));
        let mut labels = memory::with_capacity(rows)?;
        for start in (0..rows).step_by(block) {
            progress::checkpoint()?;
            let part: Vec<_> = columns.iter().map(|column| &column[start..rows.min(start + block)]).collect();
            let probabilities = self.probabilities(&part)?;
            let flat = probabilities.as_slice().expect("probabilities are row-major");
            labels.extend(flat.chunks(classes.len()).map(|row| classes[leading_class(row)]));
        }
        Ok(labels)
    }
}

/// The order and the smoothing both follow from the strength of the dependence.
fn choose_for_curve(x: &[f64], y: &[f64], options: &RegressionOptions) -> Result<Choices> {
    let (mut order, mut spar) = (options.order, None);
    if order == Order::Auto || options.smooth {
        let strength = strength(x, y)?;
        spar = options.smooth.then_some((strength + 0.5) / 2.0);
        if order == Order::Auto {
            order = default_order(strength, x.len());
        }
    }
    Ok(Choices { orders: vec![order], spar, neighbors: None })
}

/// The order of a grid's column, and its edges: the abscissae of the curve of y on that column alone.
pub(crate) fn edges_of(x: &Sorted, y: &[f64], mut cuts: Cuts) -> Result<(Order, Vec<f64>)> {
    if cuts.order == Order::Auto {
        cuts.order = default_order(strength(&x.values, &gather(y, &x.order)?)?, y.len());
    }
    Ok((cuts.order, Sites::of(&x.values, cuts)?.abscissae().collect()))
}
