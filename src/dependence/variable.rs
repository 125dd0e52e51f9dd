//! A variable that is sorted and cut once, and then paired with any number of others in O(n) each.

use std::borrow::Cow;

use super::Dependence;
use super::cells::Cells;
use super::deviation::in_range;
use crate::numeric::random::{Stream, shuffle};
use crate::numeric::sort::{Sorted, argsort, gather};
use crate::runtime::{Result, memory, parallel};

/// Rough nanoseconds a row: to sort and cut a variable, and to measure one direction.
pub(super) const PREPARE_COST: usize = 20;
pub(super) const MEASURE_COST: usize = 2;

pub(super) struct Variable<'a> {
    /// The values in the order of their rows, times `factor`.
    pub(super) values: Cow<'a, [f64]>,
    pub(super) factor: f64,
    /// The rows in ascending order of their values.
    pub(super) order: Vec<u32>,
    pub(super) cells: Cells<'static>,
}

impl<'a> Variable<'a> {
    /// Prepares at least one finite value.
    pub(super) fn new(values: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        let (values, factor) = in_range(values.into())?;
        let Sorted { values: sorted, order } = argsort(&values)?;
        Ok(Self { values, factor, order, cells: Cells::new(sorted.into()) })
    }

    /// The same, without a sort, where the `order` of the rows is known.
    pub(super) fn in_order(values: impl Into<Cow<'a, [f64]>>, order: Vec<u32>) -> Result<Self> {
        let (values, factor) = in_range(values.into())?;
        let sorted = gather(&values, &order)?;
        Ok(Self { values, factor, order, cells: Cells::new(sorted.into()) })
    }

    /// Two variables of one length, prepared side by side.
    pub(super) fn pair(x: &'a [f64], y: &'a [f64]) -> Result<(Self, Self)> {
        parallel::join(PREPARE_COST * x.len(), || Self::new(x), || Self::new(y))
    }
}

/// The order of a subset of `count` rows. `renumber` gives a row's place in the subset, or any number past its end.
pub(super) fn order_of_subset(order: &[u32], count: usize, renumber: impl Fn(u32) -> u32) -> Result<Vec<u32>> {
    let mut subset = memory::zeros(count + 1)?;
    let mut kept = 0;
    for &row in order {
        let place = renumber(row);
        subset[kept] = place;
        kept += usize::from((place as usize) < count);
    }
    subset.truncate(count);
    Ok(subset)
}

/// A [`gather`] into memory that is already held.
fn gather_into(values: &[f64], order: &[u32], gathered: &mut [f64]) {
    gathered.iter_mut().zip(order).for_each(|(slot, &row)| *slot = values[row as usize]);
}

/// The values of each of two variables, in the ascending order of the other.
pub(super) struct Pairing {
    pub(super) y_along_x: Vec<f64>,
    pub(super) x_along_y: Vec<f64>,
    /// Room for a permutation.
    ranks: Vec<u32>,
}

impl Pairing {
    pub(super) fn new(rows: usize) -> Result<Self> {
        Ok(Self { y_along_x: memory::zeros(rows)?, x_along_y: memory::zeros(rows)?, ranks: Vec::new() })
    }

    /// Pairs the variables row by row.
    pub(super) fn by_row(&mut self, x: &Variable, y: &Variable) -> Result<&mut Self> {
        let sides = [(&y.values, &x.order, &mut self.y_along_x), (&x.values, &y.order, &mut self.x_along_y)];
        parallel::for_each(sides.into_iter(), x.order.len(), |(values, order, gathered)| {
            gathered.resize(order.len(), 0.0);
            gather_into(values, order, gathered);
            Ok(())
        })?;
        Ok(self)
    }

    /// Pairs them uniformly at random.
    pub(super) fn at_random(&mut self, x: &Cells, y: &Cells, stream: &mut Stream) -> &mut Self {
        self.ranks.clear();
        self.ranks.extend(0..x.sorted.len() as u32);
        shuffle(stream, &mut self.ranks);
        gather_into(&y.sorted, &self.ranks, &mut self.y_along_x);
        self.ranks.iter().zip(x.sorted.iter()).for_each(|(&rank, &value)| self.x_along_y[rank as usize] = value);
        self
    }

    /// The dependence from x to y, and from y to x.
    pub(super) fn both_ways(&self, x: &Cells, y: &Cells) -> Result<(Dependence, Dependence)> {
        parallel::join(
            MEASURE_COST * x.sorted.len(),
            || Ok(x.measure(&self.y_along_x, y.has_few_values)),
            || Ok(y.measure(&self.x_along_y, x.has_few_values)),
        )
    }

    /// The symmetric dependence.
    pub(super) fn either_way(&self, x: &Cells, y: &Cells) -> Result<Dependence> {
        self.both_ways(x, y).map(|(forward, backward)| forward.larger(backward))
    }
}
