//! The neighbour search: a kd-tree where it prunes enough, and otherwise a vectorised scan.
//!
//! Either only shortlists. Exact distances then decide, so the answer never depends on which was used.

mod collector;
mod distance;
mod lanes;
mod nearest;
mod scan;
#[cfg(test)]
mod tests;
mod tree;
mod within;

use collector::{BLOCK, Collector, Key, Slack};
pub(crate) use distance::Distance;
pub use distance::Metric;
use lanes::Lanes;
pub(crate) use nearest::{Neighbor, Query};
use scan::{Pass, Scan};
use tree::{MOST_COLUMNS, Trail, Tree};

use super::sort::sort_keys;
use crate::runtime::{Result, check, ensure, memory, parallel};

/// The queries that measure what a tree costs.
const TRIALS: usize = 12;
/// A tree of fewer coordinates stays in the cache, in whatever order the queries come.
const CACHED: usize = 1 << 17;

/// Points, ready to be searched.
#[derive(Debug, Clone)]
pub(crate) struct Search {
    distance: Distance,
    /// The index of the point at each place.
    order: Vec<u32>,
    /// The coordinates, place after place.
    rows: Vec<f64>,
    layout: Layout,
    /// The nanoseconds that a query takes, roughly.
    cost: usize,
}

#[derive(Debug, Clone)]
enum Layout {
    Tree(Tree),
    Scan(Scan),
}

impl Search {
    /// Takes at least one column of at least one point. The number of `neighbors` in a typical query only guides
    /// the choice between the tree and the scan.
    pub(crate) fn new(columns: &[&[f64]], distance: Distance, neighbors: usize) -> Result<Self> {
        let (points, width) = (columns[0].len(), columns.len());
        check::rows(points)?;
        let neighbors = neighbors.clamp(1, points);
        let (per_query, scanning) = (150 + neighbors * (20 + width), points.div_ceil(BLOCK) * (4 + 3 * width / 2));
        let walking = |blocks: usize| blocks * (20 + 4 * width) + 10 * neighbors;
        // Single precision can make different values equal, which the Hamming distance would count.
        let must_walk = distance.metric == Metric::Hamming;
        let fewest_blocks = 4 + width + neighbors / 8;
        if !must_walk && (width > MOST_COLUMNS || scanning <= walking(fewest_blocks)) {
            return Self::scanning(columns, distance, per_query + scanning);
        }
        let search = Self::walking(columns, distance)?;
        let walking = walking(search.blocks_per_query(neighbors));
        if must_walk || walking < scanning {
            return Ok(Self { cost: per_query + walking, ..search });
        }
        Self::scanning(columns, search.distance, per_query + scanning)
    }

    fn walking(columns: &[&[f64]], distance: Distance) -> Result<Self> {
        let mut order = memory::collect(0..columns[0].len() as u32)?;
        let mut coordinates = memory::with_capacity(order.len() * columns.len() + BLOCK)?;
        for (column, values) in columns.iter().enumerate() {
            coordinates.extend(values.iter().map(|&value| distance.coordinate(column, value)));
        }
        let layout = Layout::Tree(Tree::new(coordinates, &mut order)?);
        Ok(Self { rows: rows_of(columns, &distance, &order)?, distance, order, layout, cost: 0 })
    }

    fn scanning(columns: &[&[f64]], distance: Distance, cost: usize) -> Result<Self> {
        let order = memory::collect(0..columns[0].len() as u32)?;
        let rows = rows_of(columns, &distance, &order)?;
        Ok(Self { layout: Layout::Scan(Scan::new(&rows, columns.len())?), distance, order, rows, cost })
    }

    /// How much of the tree a query reads. That follows the dimension of the data, which may be far below the
    /// number of columns, so it has to be tried.
    fn blocks_per_query(&self, neighbors: usize) -> usize {
        let mut searcher = self.searcher();
        for trial in 0..TRIALS {
            let place = (2 * trial + 1) * self.order.len() / (2 * TRIALS);
            searcher.aim_at(place);
            searcher.nearest(&Query::of(neighbors + 1));
        }
        searcher.walker.blocks / TRIALS
    }

    /// Refuses so many queries if they would take hours.
    pub(crate) fn check_queries(&self, queries: usize) -> Result<()> {
        const MOST_NANOSECONDS: f64 = 2e13;
        let most = (MOST_NANOSECONDS / self.cost as f64) as usize;
        ensure!(
            queries <= most,
            "a search for neighbours among these points takes at most {most} queries, not {queries}: \
             use fewer rows, dimensions or neighbors"
        );
        Ok(())
    }

    /// The indices of the points, in an order that keeps near ones together if the search is a tree.
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    /// What one thread needs to make queries.
    pub(crate) fn searcher(&self) -> Searcher<'_> {
        Searcher { search: self, point: Vec::new(), walker: Walker::default(), buffers: Default::default() }
    }

    /// `width` numbers for each of the points, row after row. `answer` gets a searcher aimed at the point, its
    /// thread's scratch, the point's index, and zeros to fill.
    pub(crate) fn for_points<S: Default>(
        &self,
        width: usize,
        answer: impl Fn(&mut Searcher, &mut S, usize, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<Vec<f64>> {
        self.answer_in_order(&self.order, width, &|searcher, place| searcher.aim_at(place), answer)
    }

    /// The same for each row of other columns.
    pub(crate) fn for_rows<S: Default>(
        &self,
        columns: &[&[f64]],
        width: usize,
        answer: impl Fn(&mut Searcher, &mut S, usize, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<Vec<f64>> {
        let order = self.visiting_order(columns)?;
        let aim = |searcher: &mut Searcher, at: usize| searcher.aim(columns.iter().map(|x| x[order[at] as usize]));
        self.answer_in_order(&order, width, &aim, answer)
    }

    fn answer_in_order<S: Default>(
        &self,
        order: &[u32],
        width: usize,
        aim: &(dyn Fn(&mut Searcher, usize) + Sync),
        answer: impl Fn(&mut Searcher, &mut S, usize, &mut [f64]) -> Result<()> + Sync,
    ) -> Result<Vec<f64>> {
        let mut answers = memory::zeros(memory::elements::<f64>(&[order.len(), width])?)?;
        let (slots, scratch) = (answers.chunks_mut(width).enumerate(), || Ok((self.searcher(), S::default())));
        parallel::for_each_with(slots, self.cost, scratch, |(searcher, scratch), (at, slot)| {
            aim(searcher, at);
            answer(searcher, scratch, order[at] as usize, slot)
        })?;
        in_row_order(answers, order, width)
    }

    /// The rows, such that those in one leaf of a large tree come together and find their points in the cache.
    fn visiting_order(&self, columns: &[&[f64]]) -> Result<Vec<u32>> {
        let rows = columns[0].len();
        check::rows(rows)?;
        let Layout::Tree(tree) = &self.layout else { return memory::collect(0..rows as u32) };
        if self.rows.len() < CACHED {
            return memory::collect(0..rows as u32);
        }
        let home = |searcher: &mut Searcher, row: usize| {
            searcher.aim(columns.iter().map(|column| column[row]));
            Ok((tree.home(&self.distance, &searcher.point) as u64) << 32 | row as u64)
        };
        let mut homes = parallel::map_with(rows, 100, || Ok(self.searcher()), home)?;
        sort_keys(&mut homes);
        memory::collect(homes.iter().map(|&home| home as u32))
    }

    #[inline(always)]
    fn row(&self, place: usize) -> &[f64] {
        let width = self.distance.axes.len();
        &self.rows[place * width..][..width]
    }

    fn distance_to(&self, point: &[f64], place: usize) -> f64 {
        self.distance.exact(point, [self.row(place)])[0]
    }
}

fn rows_of(columns: &[&[f64]], distance: &Distance, order: &[u32]) -> Result<Vec<f64>> {
    const ROWS: usize = 1024;
    parallel::fill(order.len() * columns.len(), ROWS * columns.len(), 2 * ROWS * columns.len(), |block, rows| {
        for (row, &index) in rows.chunks_mut(columns.len()).zip(&order[block * ROWS..]) {
            for (column, (slot, values)) in row.iter_mut().zip(columns).enumerate() {
                *slot = distance.coordinate(column, values[index as usize]);
            }
        }
        Ok(())
    })
}

fn in_row_order(answers: Vec<f64>, order: &[u32], width: usize) -> Result<Vec<f64>> {
    if order.is_sorted() {
        return Ok(answers);
    }
    let mut rows = memory::zeros(answers.len())?;
    for (answer, &row) in answers.chunks(width).zip(order) {
        rows[row as usize * width..][..width].copy_from_slice(answer);
    }
    Ok(rows)
}

/// One thread's view of a [`Search`]: aim it at a point, then ask for its [`nearest`](Self::nearest) neighbours or
/// for those [`within`](Self::within) a radius.
#[derive(Debug)]
pub(crate) struct Searcher<'a> {
    search: &'a Search,
    point: Vec<f64>,
    walker: Walker<'a>,
    buffers: nearest::Buffers,
}

impl Searcher<'_> {
    /// Sets the point that queries start from.
    pub(crate) fn aim(&mut self, point: impl IntoIterator<Item = f64>) {
        let distance = &self.search.distance;
        self.point.clear();
        self.point.extend(point.into_iter().enumerate().map(|(column, value)| distance.coordinate(column, value)));
    }

    fn aim_at(&mut self, place: usize) {
        self.point.clear();
        self.point.extend_from_slice(self.search.row(place));
    }
}

/// Brings the points of either layout to a collector.
#[derive(Debug, Default)]
struct Walker<'a> {
    trail: Trail<'a>,
    pass: Pass,
    /// The nodes and leaves read so far.
    blocks: usize,
}

impl<'a> Walker<'a> {
    /// Begins a query, and says how far its keys may be trusted.
    #[inline(always)]
    fn prepare(&mut self, lanes: impl Lanes, search: &Search, point: &[f64]) -> Slack {
        match &search.layout {
            Layout::Tree(_) => Tree::SLACK,
            Layout::Scan(scan) => scan.measure(lanes, &search.distance, point, &mut self.pass),
        }
    }

    /// A key that at least `count` points do not exceed, if one can be had before the walk.
    #[inline(always)]
    fn threshold(&mut self, lanes: impl Lanes, search: &Search, count: usize) -> Option<Key> {
        if let Layout::Scan(_) = search.layout { Some(self.pass.threshold(lanes, count)) } else { None }
    }

    #[inline(always)]
    fn walk(&mut self, lanes: impl Lanes, search: &'a Search, point: &[f64], collector: &mut impl Collector) {
        match &search.layout {
            Layout::Tree(tree) => self.blocks += tree.walk(lanes, &search.distance, point, &mut self.trail, collector),
            Layout::Scan(_) => self.pass.walk(lanes, collector),
        }
    }
}
