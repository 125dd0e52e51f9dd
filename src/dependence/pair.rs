//! The dependence of one pair of variables.

use super::MIN_ROWS;
use super::cells::{Cells, has_few_values};
use super::deviation::in_range;
use super::variable::{Pairing, Variable};
use crate::numeric::sort::{argsort, gather, sorted};
use crate::runtime::{NanPolicy, Result, check};

/// Options of [`dependence`].
#[derive(Debug, Clone, Copy, Default)]
pub struct DependenceOptions {
    /// Measure from x to y only, and not the larger of the two directions.
    pub asymmetric: bool,
    /// What to do with rows that have a NaN or an infinite value.
    pub nan_policy: NanPolicy,
}

/// The result of [`dependence`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Dependence {
    /// The mean signed size of the cells, in [−1, 1].
    pub correlation: f64,
    /// The mean size of the cells, in [0, 1].
    pub dependence: f64,
}

impl Dependence {
    /// The symmetric result of two directions.
    pub(super) fn larger(self, other: Self) -> Self {
        Self { correlation: self.correlation.max(other.correlation), dependence: self.dependence.max(other.dependence) }
    }
}

/// Nonlinear correlation and dependence. O(n log n).
///
/// x is cut into about a dozen cells. A cell's size, from 0 to 1, says how well the deviations of x and y from
/// their means in that cell agree in sign. Independent data score well above 0: see
/// [`dependence_test`](super::dependence_test).
pub fn dependence(x: &[f64], y: &[f64], options: &DependenceOptions) -> Result<Dependence> {
    let [x, y] = check::pairs(x, y, options.nan_policy)?;
    check::min_length("x", x.len(), MIN_ROWS)?;
    if options.asymmetric {
        return one_way(&x, &y);
    }
    let (x, y) = Variable::pair(&x, &y)?;
    Pairing::new(x.order.len())?.by_row(&x, &y)?.either_way(&x.cells, &y.cells)
}

/// A variable that is prepared once, to be measured against many others.
pub(crate) struct Partner(Variable<'static>);

impl Partner {
    /// Takes at least one finite value.
    pub(crate) fn new(values: Vec<f64>) -> Result<Self> {
        Variable::new(values).map(Self)
    }

    /// The symmetric [`dependence`] with as many finite values.
    pub(crate) fn dependence(&self, x: &[f64]) -> Result<Dependence> {
        let x = Variable::new(x)?;
        Pairing::new(x.order.len())?.by_row(&x, &self.0)?.either_way(&x.cells, &self.0.cells)
    }
}

/// The points, ascending, that lie halfway between the cells into which [`dependence`] cuts `x`.
pub fn cell_edges(x: &[f64]) -> Result<Vec<f64>> {
    check::finite("x", x)?;
    check::min_length("x", x.len(), MIN_ROWS)?;
    let x = Variable::new(x)?;
    Ok(x.cells.edges().map(|edge| edge / x.factor).collect())
}

/// The asymmetric dependence from x to y, of at least one finite pair in ascending order of x.
pub(crate) fn directed_of_sorted(x: &[f64], y: &[f64]) -> Result<f64> {
    Ok(one_way_of_sorted(x, y)?.dependence)
}

fn one_way(x: &[f64], y: &[f64]) -> Result<Dependence> {
    let x = argsort(x)?;
    one_way_of_sorted(&x.values, &gather(y, &x.order)?)
}

fn one_way_of_sorted(x: &[f64], y: &[f64]) -> Result<Dependence> {
    let (cells, (y, _)) = (Cells::new(in_range(x.into())?.0), in_range(y.into())?);
    // Only where x has few values does it matter how many y has.
    Ok(cells.measure(&y, cells.has_few_values && has_few_values(&sorted(&y)?)))
}
