//! Cuts a variable into cells at its gravity, and measures another variable's dependence on it inside them.

use std::borrow::Cow;
use std::ops::Range;

use super::Dependence;
use super::deviation::{Agreement, Centre, tolerance};
use crate::moments::Summary;
use crate::numeric::sum::sums;
use crate::runtime::{Result, memory};

/// A cell is cut while it has more than this many rows, and more than one in this many.
const CUT_ABOVE: usize = 8;

#[derive(Debug, Clone)]
struct Cell {
    ranks: Range<usize>,
    centre: Centre,
}

/// A variable's values in ascending order, and the slices of them that are its cells.
#[derive(Debug, Clone)]
pub(super) struct Cells<'a> {
    pub(super) sorted: Cow<'a, [f64]>,
    cells: Vec<Cell>,
    /// Whether there are fewer than √n distinct values.
    pub(super) has_few_values: bool,
}

/// Whether sorted values have fewer than √n distinct ones.
pub(super) fn has_few_values(sorted: &[f64]) -> bool {
    // Continuous data show within their first √n values that they have enough.
    let among_first = |length: usize| {
        let [steps] = sums([&sorted[..length - 1], &sorted[1..length]], |[a, b]| [if a == b { 0.0 } else { 1.0 }]);
        (steps + 1.0) * (steps + 1.0) < sorted.len() as f64
    };
    among_first(sorted.len().min(sorted.len().isqrt() + 1)) && among_first(sorted.len())
}

impl<'a> Cells<'a> {
    /// The cells of at least one value, in ascending order and in range.
    pub(super) fn new(sorted: Cow<'a, [f64]>) -> Self {
        let n = sorted.len();
        let mut cells = Self { has_few_values: has_few_values(&sorted), sorted, cells: Vec::with_capacity(16) };
        cells.cut(0..n, n.ilog2());
        cells
    }

    fn cut(&mut self, ranks: Range<usize>, rounds: u32) {
        let values = &self.sorted[ranks.clone()];
        if rounds > 0 && values.len() > CUT_ABOVE.max(self.sorted.len() / CUT_ABOVE) {
            let edge = Summary::CappedGravity.of_sorted(values) + tolerance(values[0], values[values.len() - 1]);
            let middle = ranks.start + values.partition_point(|&value| value <= edge);
            if ranks.start < middle && middle < ranks.end {
                self.cut(ranks.start..middle, rounds - 1);
                return self.cut(middle..ranks.end, rounds - 1);
            }
        }
        self.cells.push(Cell { centre: Centre::of(values), ranks });
    }

    /// The cells of minus this variable, which are not the mirror image of its own.
    pub(super) fn negated(&self) -> Result<Cells<'static>> {
        Ok(Cells::new(memory::collect(self.sorted.iter().rev().map(|value| -value))?.into()))
    }

    /// The points halfway between neighbouring cells.
    pub(super) fn edges(&self) -> impl Iterator<Item = f64> {
        self.cells[1..].iter().map(|cell| self.sorted[cell.ranks.start - 1].midpoint(self.sorted[cell.ranks.start]))
    }

    /// The dependence of `partner`, given in the order of this variable and in range, on this variable.
    pub(super) fn measure(&self, partner: &[f64], partner_has_few_values: bool) -> Dependence {
        let (mut sizes, mut signed, mut rows_in_flat_cells) = (0.0, 0.0, 0.0);
        for Cell { ranks, centre } in self.cells.iter().filter(|cell| cell.ranks.len() > 1) {
            let (x, y, rows) = (&self.sorted[ranks.clone()], &partner[ranks.clone()], ranks.len() as f64);
            let about_y = Centre::of(y);
            match (centre.is_flat(), about_y.is_flat()) {
                (true, true) => rows_in_flat_cells += rows,
                (false, false) => {
                    let signed_size = signed_size(Agreement::of(x, *centre, y, about_y));
                    sizes += rows * signed_size.abs();
                    signed += rows * signed_size;
                }
                _ => {}
            }
        }
        let n = partner.len() as f64;
        let both_have_few = self.has_few_values && partner_has_few_values;
        if rows_in_flat_cells == 0.0 && !both_have_few {
            return Dependence { correlation: signed / n, dependence: sizes / n };
        }
        let (about_x, about_y) = (Centre::of(&self.sorted), Centre::of(partner));
        if about_x.is_flat() || about_y.is_flat() {
            return Dependence { correlation: 0.0, dependence: 0.0 };
        }
        let whole = Agreement::of(&self.sorted, about_x, partner, about_y);
        let local = (sizes + rows_in_flat_cells) / n;
        let overall = ((whole.same_side.abs() + whole.same_sign.abs()) / 2.0).sqrt();
        Dependence {
            correlation: (signed + rows_in_flat_cells * whole.sign()) / n,
            dependence: if both_have_few { (local + overall) / 2.0 } else { local },
        }
    }
}

/// The size of a cell in which both variables vary, with its sign.
fn signed_size(cell: Agreement) -> f64 {
    if cell.same_side.abs() == 1.0 {
        return cell.same_side;
    }
    cell.sign() * ((cell.same_side.abs() + cell.same_sign.abs() + 2.0 * cell.balance.abs()) / 4.0).sqrt()
}
