//! One round of cuts. Each variable is kept ascending within every cell, so no round sorts.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::numeric::sort::{Sorted, argsort};
use crate::regression::center::Rule;
use crate::runtime::{Result, memory, parallel};

/// The number of a cell's rows that get each digit.
pub(super) type Sizes = [usize; 4];

/// One variable, in the order of the cells and ascending within each.
pub(super) struct Side {
    pub(super) sorted: Sorted,
    rule: Rule,
    /// Where a round moves the rows to.
    spare: Sorted,
}

/// Which rows of some cells lie at or below their cell's centre.
struct Lows {
    /// For each cell.
    counts: Vec<usize>,
    by_row: Vec<bool>,
}

impl Side {
    pub(super) fn new(values: &[f64], rule: Rule) -> Result<Self> {
        Ok(Self { sorted: argsort(values)?, rule, spare: Sorted::default() })
    }

    /// The sizes of a cell's two halves, which are in order already.
    pub(super) fn halves(&self, rows: &Range<usize>) -> Sizes {
        let low = self.count_low(rows);
        [low, rows.len() - low, 0, 0]
    }

    fn count_low(&self, rows: &Range<usize>) -> usize {
        let values = &self.sorted.values[rows.clone()];
        let center = self.rule.of_sorted(values);
        values.partition_point(|&value| value <= center)
    }

    fn lows(&self, cells: &[Range<usize>]) -> Result<Lows> {
        let counts: Vec<usize> = cells.iter().map(|rows| self.count_low(rows)).collect();
        let mut by_row = memory::zeros(self.sorted.order.len())?;
        for (rows, &count) in cells.iter().zip(&counts) {
            self.sorted.order[rows.start..][..count].iter().for_each(|&row| by_row[row as usize] = true);
        }
        Ok(Lows { counts, by_row })
    }

    /// Moves the rows of each cell into the order of their quadrants, stably. `quadrants` are those of this side's
    /// low rows and then of its high rows, each for the other side's high and low.
    fn regroup(
        &mut self,
        cells: &[Range<usize>],
        sizes: &[Sizes],
        quadrants: [[usize; 2]; 2],
        other: &Lows,
    ) -> Result<()> {
        let n = self.sorted.order.len();
        if self.spare.order.is_empty() {
            self.spare = Sorted { values: memory::zeros(n)?, order: memory::zeros(n)? };
        }
        let mut done = 0;
        for (rows, sizes) in cells.iter().zip(sizes) {
            self.keep(done..rows.start);
            done = rows.start;
            let start_of = |quadrant: usize| rows.start + sizes[..quadrant].iter().sum::<usize>();
            for [high, low] in quadrants {
                let half = done..done + sizes[high] + sizes[low];
                done = half.end;
                self.deal(half, start_of(high), start_of(low), &other.by_row);
            }
        }
        self.keep(done..n);
        std::mem::swap(&mut self.sorted, &mut self.spare);
        Ok(())
    }

    fn keep(&mut self, rows: Range<usize>) {
        self.spare.values[rows.clone()].copy_from_slice(&self.sorted.values[rows.clone()]);
        self.spare.order[rows.clone()].copy_from_slice(&self.sorted.order[rows]);
    }

    /// Sends each of a run of rows to the next `high` or `low` place.
    fn deal(&mut self, rows: Range<usize>, mut high: usize, mut low: usize, is_low: &[bool]) {
        let (values, order) = (self.spare.values.as_mut_slice(), self.spare.order.as_mut_slice());
        for (&value, &row) in self.sorted.values[rows.clone()].iter().zip(&self.sorted.order[rows]) {
            let goes_low = is_low[row as usize];
            let place = select_unpredictable(goes_low, low, high);
            (values[place], order[place]) = (value, row);
            low += usize::from(goes_low);
            high += usize::from(!goes_low);
        }
    }
}

/// Cuts each of these cells in four, on both sides.
pub(super) fn cut_into_quadrants(across: &mut Side, up: &mut Side, cells: &[Range<usize>]) -> Result<Vec<Sizes>> {
    let cost = 2 * cells.iter().map(Range::len).sum::<usize>();
    let (x, y) = parallel::join(cost, || across.lows(cells), || up.lows(cells))?;
    let sizes_of = |(cell, rows): (usize, &Range<usize>)| {
        let (low_x, low_y) = (x.counts[cell], y.counts[cell]);
        let both = across.sorted.order[rows.start..][..low_x].iter().filter(|&&row| y.by_row[row as usize]).count();
        [rows.len() + both - low_x - low_y, low_x - both, low_y - both, both]
    };
    let sizes: Vec<Sizes> = cells.iter().enumerate().map(sizes_of).collect();
    parallel::join(
        cost,
        || across.regroup(cells, &sizes, [[1, 3], [0, 2]], &y),
        || up.regroup(cells, &sizes, [[2, 3], [0, 1]], &x),
    )?;
    Ok(sizes)
}
