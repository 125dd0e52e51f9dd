//! Where a curve has its points: the centres of the cells of a sorted predictor, and its two ends.

use std::ops::Range;

use super::center::{Center, Rule, all_integers};
use super::options::Order;
use crate::dependence::{copula_of, directed_of_sorted};
use crate::moments::round_half_up;
use crate::numeric::sum::min_max;
use crate::runtime::{Result, parallel, progress};

/// Cells of at least this many rows are cut on several threads, and check for cancellation.
const LARGE_CELL: usize = 1 << 15;

/// How strongly y depends on an ascending x, from 0 to 1: the mean of their dependence and their copula.
pub(crate) fn strength(x: &[f64], y: &[f64]) -> Result<f64> {
    let (low, high) = min_max(y);
    if x[0] == x[x.len() - 1] || low == high {
        return Ok(0.1);
    }
    let (dependence, copula) = parallel::join(2 * x.len(), || directed_of_sorted(x, y), || copula_of(&[x, x, y]))?;
    Ok(dependence.midpoint(copula).clamp(0.0, 1.0))
}

/// Ten times the strength, and half of that for under 100 rows.
pub(crate) fn default_order(strength: f64, rows: usize) -> Order {
    let rounds = (10.0 * strength + 0.5) as usize;
    Order::Rounds(if rows < 100 { rounds / 2 } else { rounds }.max(1))
}

/// How a predictor is cut.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cuts {
    pub(crate) order: Order,
    pub(crate) center: Center,
    /// Whether the centres of a predictor of whole numbers are rounded.
    pub(crate) round_integers: bool,
}

impl Default for Cuts {
    /// Those of a regression at its defaults.
    fn default() -> Self {
        Self { order: Order::Auto, center: Center::Gravity, round_integers: true }
    }
}

/// A run of the sorted rows, and the abscissa that stands for it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Site {
    pub(super) x: f64,
    start: u32,
    end: u32,
}

impl Site {
    fn new(x: f64, rows: Range<usize>) -> Self {
        Self { x, start: rows.start as u32, end: rows.end as u32 }
    }

    pub(super) fn rows(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Sites in ascending order. An end may share its abscissa with the cell next to it; the two then make one point.
#[derive(Debug, Clone, Default)]
pub(super) struct Sites(Vec<Site>);

impl Sites {
    /// The sites of at least one value, ascending.
    pub(super) fn of(x: &[f64], cuts: Cuts) -> Result<Self> {
        let mut sites = Self::default();
        sites.refill(x, cuts)?;
        Ok(sites)
    }

    /// The same, in the memory that is already held.
    pub(super) fn refill(&mut self, x: &[f64], cuts: Cuts) -> Result<()> {
        let (n, sites) = (x.len(), &mut self.0);
        sites.clear();
        if cuts.order == Order::Max {
            let mut start = 0;
            for ties in x.chunk_by(|a, b| a == b) {
                sites.push(Site::new(ties[0], start..start + ties.len()));
                start += ties.len();
            }
            return Ok(());
        }
        let (low, high) = (x[0], x[n - 1]);
        sites.push(Site::new(low, 0..x.partition_point(|&value| value == low)));
        // The points of a partition lie one level above its final cells, so its last round is never needed.
        push_cells(x, 0..n, cuts.order.rounds(n).saturating_sub(1), cuts.center.in_partition(x), sites)?;
        sites.push(Site::new(high, x.partition_point(|&value| value < high)..n));
        if cuts.round_integers && all_integers(x) {
            sites.iter_mut().for_each(|site| site.x = round_half_up(site.x));
        }
        Ok(())
    }

    pub(super) fn all(&self) -> &[Site] {
        &self.0
    }

    /// For each point of the curve, the one to three sites that make it.
    pub(super) fn points(&self) -> impl Iterator<Item = &[Site]> {
        self.0.chunk_by(|a, b| a.x == b.x)
    }

    /// The distinct abscissae.
    pub(super) fn abscissae(&self) -> impl Iterator<Item = f64> {
        self.points().map(|sites| sites[0].x)
    }
}

/// Cuts a cell at its centre `rounds` times over, and adds the cells that result.
fn push_cells(x: &[f64], rows: Range<usize>, rounds: usize, rule: Rule, sites: &mut Vec<Site>) -> Result<()> {
    let cell = &x[rows.clone()];
    let center = rule.of_sorted(cell);
    let cut = if rounds == 0 { rows.end } else { rows.start + cell.partition_point(|&value| value <= center) };
    if cut == rows.end {
        sites.push(Site::new(center, rows));
        return Ok(());
    }
    let half = |rows, sites: &mut Vec<Site>| push_cells(x, rows, rounds - 1, rule, sites);
    if cell.len() < LARGE_CELL {
        half(rows.start..cut, sites)?;
        return half(cut..rows.end, sites);
    }
    progress::checkpoint()?;
    let mut upper = Vec::new();
    parallel::join(cell.len() * rounds / 4, || half(rows.start..cut, sites), || half(cut..rows.end, &mut upper))?;
    sites.append(&mut upper);
    Ok(())
}
