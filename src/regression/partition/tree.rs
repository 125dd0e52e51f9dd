//! The cells of a partition, their paths, and their groups.

use std::ops::Range;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::side::Sizes;
use crate::numeric::search::advance;
use crate::regression::center::Rule;
use crate::runtime::{Result, memory, parallel};

/// Up to 31 digits of two bits, the first in the highest bits. Paths compare as their strings do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Path(u64, u8);

impl Path {
    fn child(self, quadrant: usize) -> Self {
        Self(self.0 | (quadrant as u64) << (62 - 2 * self.1), self.1 + 1)
    }

    fn parent(self) -> Self {
        let length = self.1.saturating_sub(1);
        Self(self.0 & !(u64::MAX >> (2 * length)), length)
    }

    pub(super) fn spell(self) -> String {
        (0..self.1).map(|place| char::from(b'1' + (self.0 >> (62 - 2 * place) & 3) as u8)).collect()
    }
}

/// A cell, whose rows lie at the same positions in both sides.
pub(super) struct Cell {
    pub(super) path: Path,
    pub(super) rows: Range<usize>,
}

/// Replaces each large cell by its occupied parts, which keeps the paths in order.
pub(super) fn with_children(cells: Vec<Cell>, sizes: Vec<Sizes>, is_large: impl Fn(&Cell) -> bool) -> Vec<Cell> {
    let mut sizes = sizes.into_iter();
    let mut next = Vec::with_capacity(2 * cells.len());
    for cell in cells {
        let Some(sizes) = is_large(&cell).then(|| sizes.next()).flatten() else {
            next.push(cell);
            continue;
        };
        let mut start = cell.rows.start;
        for (quadrant, size) in sizes.into_iter().enumerate().filter(|&(_, size)| size > 0) {
            next.push(Cell { path: cell.path.child(quadrant), rows: start..start + size });
            start += size;
        }
    }
    next
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Tree {
    pub(super) paths: Vec<Path>,
    pub(super) group_paths: Vec<Path>,
    pub(super) group_of_cell: Vec<u32>,
}

impl Tree {
    pub(super) fn of(cells: &[Cell]) -> Self {
        let paths: Vec<Path> = cells.iter().map(|cell| cell.path).collect();
        let mut group_paths: Vec<Path> = paths.iter().map(|path| path.parent()).collect();
        group_paths.sort();
        group_paths.dedup();
        let mut group = 0;
        let group_of = |path: &Path| {
            group = advance(group_paths.len(), group, |at| group_paths[at] < path.parent());
            group as u32
        };
        Self { group_of_cell: paths.iter().map(group_of).collect(), paths, group_paths }
    }

    /// The centres of each group's rows, given x and y in the order of the cells.
    pub(super) fn points(&self, cells: &[Cell], variables: [&[f64]; 2], rules: [Rule; 2]) -> Result<Array2<f64>> {
        let mut members = vec![[const { 0..0 }; 4]; self.group_paths.len()];
        for (cell, &group) in cells.iter().zip(&self.group_of_cell) {
            let free = members[group as usize].iter_mut().find(|rows| Range::is_empty(rows));
            *free.expect("a group has at most four cells") = cell.rows.clone();
        }
        let mut points = memory::matrix(members.len(), 2)?;
        let cost = 20 * variables[0].len() / members.len();
        let slots = members.iter().zip(points.outer_iter_mut());
        parallel::for_each_with(
            slots,
            cost,
            || Ok(Vec::new()),
            |values, (members, mut point)| {
                for axis in 0..2 {
                    values.clear();
                    members.iter().for_each(|rows| values.extend_from_slice(&variables[axis][rows.clone()]));
                    point[axis] = rules[axis].of(values);
                }
                Ok(())
            },
        )?;
        Ok(points)
    }
}
