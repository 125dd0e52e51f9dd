//! Cuts paired data into cells at their centres, round after round.

mod side;
mod tree;

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use self::side::{Side, cut_into_quadrants};
use self::tree::{Cell, Path, Tree, with_children};
use super::center::{Center, all_integers};
use super::options::Order;
use super::sites::{Cuts, Sites};
use crate::moments::round_half_up;
use crate::numeric::sort::{argsort, gather};
use crate::runtime::{NanPolicy, Result, Stored, check, memory, parallel, pass, progress};

/// Which variables a cell is cut on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Split {
    /// Into quadrants: 1 is above the centre in both, 2 in y alone, 3 in x alone, and 4 in neither.
    #[default]
    Xy,
    /// Into halves: 1 is up to the centre of x, and 2 above it.
    X,
}

/// Options of [`partition`].
#[derive(Debug, Clone, Copy)]
pub struct PartitionOptions {
    /// The most rounds. There are never more than ⌊log₂ n⌋.
    pub order: Order,
    /// Which variables a cell is cut on.
    pub split: Split,
    /// Only cells of more rows than this are cut.
    pub min_size: usize,
    /// Stop after a round that leaves any cell with `min_size` rows or fewer.
    pub stop_early: bool,
    /// The centre of x and that of y.
    pub center: (Center, Center),
}

impl Default for PartitionOptions {
    fn default() -> Self {
        Self { order: Order::Auto, split: Split::Xy, min_size: 8, stop_early: true, center: Default::default() }
    }
}

/// The cells of a [`partition`], and the groups of sibling cells, which have a point each.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Partition {
    x: Vec<f64>,
    y: Vec<f64>,
    order: usize,
    cell: Vec<u32>,
    points: Array2<f64>,
    /// None if every cell is its own group, and they are simply numbered.
    tree: Option<Tree>,
}

impl Stored for Partition {
    const KIND: &'static str = "Partition";
}

/// Cuts the rows into cells at their centres. Each round adds a digit to the path of every cell that it cuts.
///
/// After one sort of each variable, a round costs O(n).
///
/// ```
/// use nns_rs::regression::{PartitionOptions, partition};
///
/// let options = PartitionOptions { min_size: 2, ..Default::default() };
/// let cells = partition(&[0.5, 1.5, 2.5, 3.5], &[4.0, 3.0, 2.0, 1.0], &options)?;
/// assert_eq!(cells.paths(), ["2", "3"]);
/// # Ok::<(), nns_rs::Error>(())
/// ```
pub fn partition(x: &[f64], y: &[f64], options: &PartitionOptions) -> Result<Partition> {
    check::pairs(x, y, NanPolicy::Raise)?;
    check::min_length("x", x.len(), 1)?;
    check::rows(x.len())?;
    options.order.check()?;
    match (options.order, options.split) {
        (Order::Max, Split::Xy) => by_row(x, y),
        (Order::Max, Split::X) => by_distinct_x(x, y, options.center.1),
        _ => by_rounds(x, y, options),
    }
}

fn by_rounds(x: &[f64], y: &[f64], options: &PartitionOptions) -> Result<Partition> {
    let n = x.len();
    let rules = [options.center.0.in_partition(x), options.center.1.in_partition(y)];
    let (mut across, mut up) = parallel::join(
        10 * n,
        || Side::new(x, rules[0]),
        || (options.split == Split::Xy).then(|| Side::new(y, rules[1])).transpose(),
    )?;
    let mut cells = vec![Cell { path: Path::default(), rows: 0..n }];
    let is_large = |cell: &Cell| cell.rows.len() > options.min_size;
    let goes_on =
        |cells: &[Cell]| if options.stop_early { cells.iter().all(is_large) } else { cells.iter().any(is_large) };
    let mut order = 0;
    while order < options.order.rounds(n) && goes_on(&cells) {
        progress::checkpoint()?;
        let large: Vec<_> = cells.iter().filter(|cell| is_large(cell)).map(|cell| cell.rows.clone()).collect();
        let sizes = match &mut up {
            Some(up) => cut_into_quadrants(&mut across, up, &large)?,
            None => large.iter().map(|rows| across.halves(rows)).collect(),
        };
        cells = with_children(cells, sizes, is_large);
        order += 1;
    }
    let rows = &across.sorted.order;
    let tree = Tree::of(&cells);
    let mut points = tree.points(&cells, [&across.sorted.values, &gather(y, rows)?], rules)?;
    if all_integers(x) {
        points.column_mut(0).mapv_inplace(round_half_up);
    }
    let cell = cell_of_rows(cells.into_iter().map(|cell| cell.rows), rows)?;
    Ok(Partition { x: pass::copy(x)?, y: pass::copy(y)?, order, cell, points, tree: Some(tree) })
}

fn by_row(x: &[f64], y: &[f64]) -> Result<Partition> {
    let points = memory::shaped([x.len(), 2], pass::zip(x, y, |x, y| [x, y])?.into_flattened());
    let cell = memory::collect(0..x.len() as u32)?;
    Ok(Partition { x: pass::copy(x)?, y: pass::copy(y)?, order: x.len(), cell, points, tree: None })
}

fn by_distinct_x(x: &[f64], y: &[f64], center: Center) -> Result<Partition> {
    let sorted = argsort(x)?;
    let sites = Sites::of(&sorted.values, Cuts { order: Order::Max, center, round_integers: false })?;
    let rule = if center == Center::Gravity { center.plain() } else { center.in_partition(y) };
    let mut y_by_x = gather(y, &sorted.order)?;
    let points = memory::collect(sites.all().iter().map(|site| [site.x, rule.of(&mut y_by_x[site.rows()])]))?;
    let points = memory::shaped([points.len(), 2], points.into_flattened());
    let cell = cell_of_rows(sites.all().iter().map(|site| site.rows()), &sorted.order)?;
    Ok(Partition { x: pass::copy(x)?, y: pass::copy(y)?, order: points.nrows(), cell, points, tree: None })
}

/// Each row's cell, from the run of `rows` that each cell holds.
fn cell_of_rows(runs: impl Iterator<Item = Range<usize>>, rows: &[u32]) -> Result<Vec<u32>> {
    let mut cells = memory::zeros(rows.len())?;
    runs.zip(0..).for_each(|(run, cell)| rows[run].iter().for_each(|&row| cells[row as usize] = cell));
    Ok(cells)
}

impl Partition {
    /// The rounds done; with [`Order::Max`], the number of cells.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The path of each final cell, in order.
    pub fn paths(&self) -> Vec<String> {
        self.spell(self.tree.as_ref().map(|tree| &tree.paths))
    }

    /// Each row's position in [`paths`](Self::paths).
    pub fn cell(&self) -> &[u32] {
        &self.cell
    }

    /// The path of each group, in order: that of its cells less the last digit.
    pub fn group_paths(&self) -> Vec<String> {
        self.spell(self.tree.as_ref().map(|tree| &tree.group_paths))
    }

    /// Each row's position in [`group_paths`](Self::group_paths).
    pub fn group(&self) -> Result<Vec<u32>> {
        let group_of = |&cell: &u32| self.tree.as_ref().map_or(cell, |tree| tree.group_of_cell[cell as usize]);
        memory::collect(self.cell.iter().map(group_of))
    }

    /// The centre (x, y) of each group.
    pub fn points(&self) -> ArrayView2<'_, f64> {
        self.points.view()
    }

    /// The x of each row.
    pub fn x(&self) -> &[f64] {
        &self.x
    }

    /// The y of each row.
    pub fn y(&self) -> &[f64] {
        &self.y
    }

    fn spell(&self, paths: Option<&Vec<Path>>) -> Vec<String> {
        match paths {
            Some(paths) => paths.iter().map(|path| path.spell()).collect(),
            None => (1..=self.order).map(|number| number.to_string()).collect(),
        }
    }
}
