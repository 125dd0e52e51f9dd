//! A kd-tree with eight children to a node, so that vector code measures all their bounding boxes at once.

use std::ops::Range;

use super::collector::{ABSENT, BLOCK, Collector, Key, Keys, Slack};
use super::distance::Distance;
use super::lanes::{LANES, Lanes, with_lanes};
use crate::numeric::sort::select;
use crate::numeric::sum::{min_max, sum};
use crate::runtime::{Result, memory, parallel, progress};

const FAN: usize = LANES;
const SLOT_BITS: Key = FAN as Key - 1;
/// A block of marks from here on makes the keys past the end of a leaf absent.
static PAST_THE_END: [Key; 2 * BLOCK] = {
    let (mut marks, mut lane) = ([ABSENT; 2 * BLOCK], 0);
    while lane < BLOCK {
        marks[lane] = 0;
        lane += 1;
    }
    marks
};
/// With more columns the boxes prune too little to pay for themselves, and the tree is a single leaf.
pub(super) const MOST_COLUMNS: usize = 64;
/// Parts of more points check for cancellation when they are split.
const LARGE_PART: usize = 1 << 14;

#[derive(Debug, Clone)]
pub(super) struct Tree {
    root: Node,
    /// Leaf after leaf, and in each column after column. A block of padding lets the last be read in whole blocks.
    coordinates: Vec<f64>,
}

#[derive(Debug, Clone)]
pub(super) struct Node {
    /// For each column, the least and the greatest value of each child.
    boxes: Vec<[[f64; FAN]; 2]>,
    /// The position of each child, and then [`ABSENT`].
    slots: [Key; FAN],
    /// The first and the last index in each child. Under a trend, whole children lie within a Theiler window.
    indices: [[u32; 2]; FAN],
    children: Vec<Child>,
}

#[derive(Debug, Clone)]
enum Child {
    Node(Node),
    Leaf(Range<usize>),
    /// Identical points. Coarse data have so many that reading them all would make a search quadratic.
    Pile(Range<usize>),
}

/// The nodes above the one that a walk is in, each with the keys of the children that it has yet to visit.
pub(super) type Trail<'a> = Vec<(&'a Node, [Key; FAN])>;

impl Tree {
    /// Rough sums differ from exact ones by rounding alone, or where a square underflows.
    pub(super) const SLACK: Slack = Slack { absolute: 1e-150, relative: 1e-10 };

    /// The tree of some points, given column after column. It puts the ascending `order` into that of its leaves.
    pub(super) fn new(mut coordinates: Vec<f64>, order: &mut [u32]) -> Result<Self> {
        let root = Node::new(Part::new(0, &mut coordinates, order), &mut Scratch::default())?;
        coordinates.extend([0.0; BLOCK]);
        Ok(Self { root, coordinates })
    }

    /// Hands over the leaves that the collector's bound reaches, nearest first. Returns how many blocks that took.
    #[inline(always)]
    pub(super) fn walk<'a>(
        &'a self,
        lanes: impl Lanes,
        distance: &Distance,
        query: &[f64],
        trail: &mut Trail<'a>,
        collector: &mut impl Collector,
    ) -> usize {
        let (mut node, mut keys, mut blocks) = (&self.root, self.root.keys(lanes, distance, query), 0);
        loop {
            let (slot, key) = slot_and_key(lanes.take_least(&mut keys));
            if key > collector.bound() {
                let Some(above) = trail.pop() else { return blocks };
                (node, keys) = above;
                continue;
            }
            if collector.excludes(node.indices[slot]) {
                continue;
            }
            blocks += 1;
            match &node.children[slot] {
                Child::Node(below) => {
                    trail.push((node, keys));
                    (node, keys) = (below, below.keys(lanes, distance, query));
                }
                Child::Leaf(places) => {
                    let mut start = places.start;
                    while start < places.end {
                        collector.block(lanes, start, &self.keys(lanes, distance, query, places, start));
                        start += BLOCK;
                    }
                }
                Child::Pile(places) => {
                    let key = self.keys(lanes, distance, query, places, places.start)[0][0];
                    collector.pile(lanes, places.clone(), key);
                }
            }
        }
    }

    /// The first place of the leaf that a walk would visit first.
    pub(super) fn home(&self, distance: &Distance, query: &[f64]) -> usize {
        with_lanes!(|lanes| {
            let mut node = &self.root;
            loop {
                match &node.children[slot_and_key(lanes.take_least(&mut node.keys(lanes, distance, query))).0] {
                    Child::Node(below) => node = below,
                    Child::Leaf(places) | Child::Pile(places) => break places.start,
                }
            }
        })
    }

    /// The keys of a leaf's points from `start` on.
    #[inline(always)]
    fn keys(&self, lanes: impl Lanes, distance: &Distance, query: &[f64], leaf: &Range<usize>, start: usize) -> Keys {
        let mut sums = [lanes.splat(0.0); BLOCK / LANES];
        let mut at = leaf.start * query.len() + (start - leaf.start);
        for (axis, &from) in distance.axes.iter().zip(query) {
            for (sums, values) in sums.iter_mut().zip(self.coordinates[at..at + BLOCK].as_chunks().0) {
                *sums = distance.add_rough(lanes, axis, lanes.gap(lanes.splat(from), lanes.load(values)), *sums);
            }
            at += leaf.end - leaf.start;
        }
        let (mut keys, marks) = (Keys::default(), &PAST_THE_END[BLOCK - BLOCK.min(leaf.end - start)..][..BLOCK]);
        for ((keys, sums), marks) in keys.iter_mut().zip(sums).zip(marks.as_chunks().0) {
            *keys = lanes.keys(sums, 0, marks);
        }
        keys
    }
}

/// A child's key carries its slot in the last bits, so that one minimum finds both.
#[inline(always)]
fn slot_and_key(key: Key) -> (usize, Key) {
    (key as usize % FAN, key & !SLOT_BITS)
}

impl Node {
    fn new(whole: Part, scratch: &mut Scratch) -> Result<Self> {
        let (points, columns) = (whole.order.len(), whole.bounds.len());
        let mut parts = Vec::with_capacity(FAN);
        parts.push(whole);
        while parts.len() < FAN {
            let splittable = (0..parts.len()).filter(|&part| parts[part].is_splittable());
            let Some(largest) = splittable.max_by_key(|&part| parts[part].order.len()) else { break };
            let halves = parts.swap_remove(largest).split(scratch)?;
            parts.extend(halves);
        }
        let (mut boxes, mut indices) = (vec![[[0.0; FAN]; 2]; columns], [[0; 2]; FAN]);
        for (slot, part) in parts.iter().enumerate() {
            indices[slot] = [part.order[0], part.order[part.order.len() - 1]];
            for ([lows, highs], &bounds) in boxes.iter_mut().zip(&part.bounds) {
                (lows[slot], highs[slot]) = bounds;
            }
        }
        let mut children = vec![Child::Leaf(0..0); parts.len()];
        let mut growing = parts.into_iter().zip(&mut children);
        let grow =
            |scratch: &mut Scratch, (part, child): (Part, &mut Child)| part.grow(scratch).map(|new| *child = new);
        if points < LARGE_PART / 4 {
            growing.try_for_each(|part| grow(scratch, part))?;
        } else {
            parallel::for_each_with(growing, points * (2 + columns), || Ok(Scratch::default()), grow)?;
        }
        let slots = std::array::from_fn(|slot| if slot < children.len() { slot as Key } else { ABSENT });
        Ok(Self { boxes, slots, indices, children })
    }

    /// The keys of the nearest corners of the children's boxes.
    #[inline(always)]
    fn keys(&self, lanes: impl Lanes, distance: &Distance, query: &[f64]) -> [Key; FAN] {
        let mut sums = lanes.splat(0.0);
        for ((axis, &from), [lows, highs]) in distance.axes.iter().zip(query).zip(&self.boxes) {
            let gaps = lanes.outside(lanes.splat(from), lanes.load(lows), lanes.load(highs));
            sums = distance.add_rough(lanes, axis, gaps, sums);
        }
        lanes.keys(sums, SLOT_BITS, &self.slots)
    }
}

/// Points that are not yet a tree, column after column.
struct Part<'a> {
    start: usize,
    coordinates: &'a mut [f64],
    order: &'a mut [u32],
    bounds: Vec<(f64, f64)>,
}

#[derive(Default)]
struct Scratch {
    values: Vec<f64>,
    sources: Vec<u32>,
}

impl<'a> Part<'a> {
    fn new(start: usize, coordinates: &'a mut [f64], order: &'a mut [u32]) -> Self {
        let bounds = coordinates.chunks(order.len()).map(min_max).collect();
        Self { start, coordinates, order, bounds }
    }

    fn is_pile(&self) -> bool {
        self.bounds.iter().all(|(low, high)| low == high)
    }

    fn is_splittable(&self) -> bool {
        self.order.len() > BLOCK && self.bounds.len() <= MOST_COLUMNS && !self.is_pile()
    }

    fn grow(self, scratch: &mut Scratch) -> Result<Child> {
        let places = self.start..self.start + self.order.len();
        Ok(match self {
            _ if self.is_splittable() => Child::Node(Node::new(self, scratch)?),
            _ if self.is_pile() => Child::Pile(places),
            _ => Child::Leaf(places),
        })
    }

    /// Cuts across the widest column. Equal values stay together, and each half keeps its order.
    fn split(self, Scratch { values, sources }: &mut Scratch) -> Result<[Self; 2]> {
        let Self { start, coordinates, order, bounds } = self;
        let count = order.len();
        if count >= LARGE_PART {
            progress::checkpoint()?;
        }
        if values.len() < coordinates.len() {
            (*values, *sources) = (memory::zeros(coordinates.len())?, memory::zeros(2 * count + 2)?);
        }
        let width = |column: usize| bounds[column].1 - bounds[column].0;
        let widest = (1..bounds.len()).fold(0, |best, column| if width(column) > width(best) { column } else { best });
        let (column, (low, high)) = (&coordinates[widest * count..][..count], bounds[widest]);
        let (left, right) = sources.split_at_mut(count + 1);
        let mut deal = |pivot: f64| {
            let (pivot, mut lefts) = (pivot.max(low).min(high.next_down()), 0);
            for (at, &value) in column.iter().enumerate() {
                (left[lefts], right[at - lefts]) = (at as u32, at as u32);
                lefts += usize::from(value <= pivot);
            }
            lefts
        };
        // The mean is cheap and makes compact boxes, but on skewed data only the median keeps the tree shallow.
        let mut lefts = deal(sum(column) / count as f64);
        if lefts.min(count - lefts) < count / 5 {
            values[..count].copy_from_slice(column);
            lefts = deal(select(&mut values[..count], count / 2));
        }
        let mut moved = &mut values[..];
        for half in [&left[..lefts], &right[..count - lefts]] {
            for column in coordinates.chunks(count) {
                let slots = moved.split_off_mut(..half.len()).expect("the scratch holds every coordinate");
                slots.iter_mut().zip(half).for_each(|(slot, &at)| *slot = column[at as usize]);
            }
        }
        coordinates.copy_from_slice(&values[..coordinates.len()]);
        left[lefts..count].copy_from_slice(&right[..count - lefts]);
        left[..count].iter_mut().for_each(|at| *at = order[*at as usize]);
        order.copy_from_slice(&left[..count]);
        let (coordinates, order) = (coordinates.split_at_mut(lefts * bounds.len()), order.split_at_mut(lefts));
        Ok([Self::new(start, coordinates.0, order.0), Self::new(start + lefts, coordinates.1, order.1)])
    }
}
