//! The k nearest points. Rough distances make a shortlist, and exact ones decide.

use std::ops::Range;

use super::collector::{ABSENT, BLOCK, Collector, Key, Keys, Slack, UNBOUNDED, threshold};
use super::lanes::{LANES, Lanes, with_lanes};
use super::{Search, Searcher};
use crate::numeric::sort::sort_keys;

/// Which neighbours are wanted.
#[derive(Debug, Clone, Default)]
pub(crate) struct Query {
    /// How many: at least 1.
    pub(crate) count: usize,
    /// The indices of points that do not qualify, such as a Theiler window.
    pub(crate) exclude: Range<usize>,
    /// Only points farther away than this qualify.
    pub(crate) beyond: Option<f64>,
    /// Distances within this of the last neighbour's tie with it. The lowest indices among them are taken.
    pub(crate) tolerance: f64,
    /// Take all that tie with the last neighbour, even if that makes more than `count`.
    pub(crate) all_ties: bool,
}

impl Query {
    /// This many, with no other condition.
    pub(crate) fn of(count: usize) -> Self {
        Self { count, ..Self::default() }
    }
}

/// A point that a search found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Neighbor {
    pub(crate) distance: f64,
    /// Its row in the columns that the search was made of.
    pub(crate) index: u32,
}

impl Neighbor {
    fn rank(&self) -> u128 {
        u128::from(self.distance.to_bits()) << 32 | u128::from(self.index)
    }
}

/// The memory that queries reuse.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    keys: Vec<Key>,
    /// Unsigned, but in the lanes' one kind of integer.
    places: Vec<i32>,
    unsorted: Vec<Neighbor>,
    ranks: Vec<u64>,
    found: Vec<Neighbor>,
}

/// The points that may yet be among the nearest.
struct Shortlist<'a> {
    search: &'a Search,
    point: &'a [f64],
    query: &'a Query,
    slack: Slack,
    /// Both are longer than the list, by at least a block.
    keys: &'a mut Vec<Key>,
    places: &'a mut Vec<i32>,
    length: usize,
    bound: Key,
    /// A point with a key up to this may be too near to qualify.
    floor: Key,
    /// The length at which the bound is next lowered.
    due: usize,
}

impl Shortlist<'_> {
    #[inline(always)]
    fn make_room(&mut self, more: usize) {
        if self.keys.len() < self.length + more + BLOCK {
            self.keys.resize(2 * (self.length + more + BLOCK), 0);
            self.places.resize(self.keys.len(), 0);
        }
    }

    #[inline(always)]
    fn is_excluded(&self, place: usize) -> bool {
        let Range { start, end } = self.query.exclude;
        (self.search.order[place] as usize).wrapping_sub(start) < end.saturating_sub(start)
    }

    #[inline(always)]
    fn is_too_near(&self, place: usize, key: Key) -> bool {
        key <= self.floor && Some(self.search.distance_to(self.point, place)) <= self.query.beyond
    }

    /// Drops the points from `start` on that do not qualify.
    #[inline(always)]
    fn sift(&mut self, start: usize) {
        let end = std::mem::replace(&mut self.length, start);
        for at in start..end {
            let (key, place) = (self.keys[at], self.places[at]);
            (self.keys[self.length], self.places[self.length]) = (key, place);
            let place = place as u32 as usize;
            self.length += usize::from(!self.is_excluded(place) & !self.is_too_near(place, key));
        }
    }

    /// Lowers the bound to what the nearest so far allow, and drops the points past it.
    #[inline(always)]
    fn tighten(&mut self, lanes: impl Lanes) {
        let Query { count, tolerance, .. } = *self.query;
        let (keys, places) = (&mut self.keys[..self.length + LANES], &mut self.places[..self.length + LANES]);
        keys[self.length..].fill(ABSENT);
        let chunks = self.length.div_ceil(LANES);
        let last = threshold(lanes, &keys.as_chunks().0[..chunks], count, self.bound);
        self.bound = self.bound.min(self.slack.bound_past(&self.search.distance, last, tolerance));
        let mut kept = 0;
        for chunk in 0..chunks {
            let (these_keys, these_places) = (keys.as_chunks().0[chunk], places.as_chunks().0[chunk]);
            let mask = lanes.within(&these_keys, self.bound);
            keys[kept..kept + LANES].copy_from_slice(&lanes.pack(&these_keys, mask));
            places[kept..kept + LANES].copy_from_slice(&lanes.pack(&these_places, mask));
            kept += mask.count_ones() as usize;
        }
        (self.length, self.due) = (kept, kept + kept / 2 + 6);
    }
}

impl Collector for Shortlist<'_> {
    #[inline(always)]
    fn bound(&self) -> Key {
        self.bound
    }

    #[inline(always)]
    fn excludes(&self, [first, last]: [u32; 2]) -> bool {
        (self.query.exclude.start <= first as usize) & ((last as usize) < self.query.exclude.end)
    }

    #[inline(always)]
    fn block(&mut self, lanes: impl Lanes, start: usize, keys: &Keys) {
        let mut masks = [0; BLOCK / LANES];
        for (mask, keys) in masks.iter_mut().zip(keys) {
            *mask = lanes.within(keys, self.bound);
        }
        if masks.iter().fold(0, |any, mask| any | mask) == 0 {
            return;
        }
        self.make_room(BLOCK);
        let before = self.length;
        let (new_keys, new_places) = (&mut self.keys[before..][..2 * BLOCK], &mut self.places[before..][..2 * BLOCK]);
        let mut added = 0;
        for (chunk, (keys, mask)) in keys.iter().zip(masks).enumerate() {
            new_keys[added..added + LANES].copy_from_slice(&lanes.pack(keys, mask));
            new_places[added..added + LANES].copy_from_slice(&lanes.marked((start + chunk * LANES) as i32, mask));
            added += mask.count_ones() as usize;
        }
        self.length += added;
        if !self.query.exclude.is_empty() || self.query.beyond.is_some() {
            self.sift(before);
        }
        if self.length >= self.due {
            self.tighten(lanes);
        }
    }

    #[inline(always)]
    fn pile(&mut self, lanes: impl Lanes, places: Range<usize>, key: Key) {
        if self.is_too_near(places.start, key) {
            return;
        }
        let wanted = if self.query.all_ties { places.len() } else { places.len().min(self.query.count) };
        self.make_room(wanted);
        let full = self.length + wanted;
        for place in places {
            (self.keys[self.length], self.places[self.length]) = (key, place as i32);
            self.length += usize::from(!self.is_excluded(place));
            if self.length == full {
                break;
            }
        }
        if self.length >= self.due {
            self.tighten(lanes);
        }
    }
}

impl Searcher<'_> {
    /// The neighbours, ascending by distance and then by index. There are fewer than asked if too few points qualify.
    pub(crate) fn nearest(&mut self, query: &Query) -> &[Neighbor] {
        with_lanes!(|lanes| self.find(lanes, query));
        self.buffers.sort(query);
        self.buffers.cut(query);
        &self.buffers.found
    }

    /// Makes the shortlist, and leaves its exact distances in the buffers.
    #[inline(always)]
    fn find(&mut self, lanes: impl Lanes, query: &Query) {
        let (search, point, count) = (self.search, &self.point[..], query.count);
        let slack = self.walker.prepare(lanes, search, point);
        let floor = query.beyond.map_or(-1, |beyond| slack.bound(&search.distance, beyond));
        let Buffers { keys, places, unsorted, .. } = &mut self.buffers;
        let mut list =
            Shortlist { search, point, query, slack, keys, places, length: 0, bound: UNBOUNDED, floor, due: count };
        if query.beyond.is_none()
            && let Some(last) = self.walker.threshold(lanes, search, count.saturating_add(query.exclude.len()))
        {
            list.bound = slack.bound_past(&search.distance, last, query.tolerance);
            list.due = 2 * count + BLOCK;
        }
        self.walker.walk(lanes, search, point, &mut list);
        if list.length > count + count / 4 + 2 {
            list.tighten(lanes);
        }
        measure(search, point, &list.places[..list.length], unsorted);
    }
}

/// The exact distances of the points at some places, four at a time.
#[inline(always)]
fn measure(search: &Search, point: &[f64], places: &[i32], neighbors: &mut Vec<Neighbor>) {
    neighbors.resize(places.len().next_multiple_of(4), Neighbor { distance: 0.0, index: 0 });
    for (chunk, neighbors) in neighbors.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut rows = [point; 4];
        for (lane, (row, neighbor)) in rows.iter_mut().zip(neighbors.iter_mut()).enumerate() {
            let place = places[(4 * chunk + lane).min(places.len() - 1)] as u32 as usize;
            (*row, neighbor.index) = (&search.rows[place * point.len()..][..point.len()], search.order[place]);
        }
        for (neighbor, distance) in neighbors.iter_mut().zip(search.distance.exact(point, rows)) {
            neighbor.distance = distance;
        }
    }
    neighbors.truncate(places.len());
}

impl Buffers {
    fn sort(&mut self, query: &Query) {
        let Self { unsorted, ranks, found, .. } = self;
        if unsorted.len() > 2 * query.count + BLOCK && query.tolerance == 0.0 && !query.all_ties {
            unsorted.select_nth_unstable_by_key(query.count, Neighbor::rank);
            unsorted.truncate(query.count);
        }
        // Whole numbers sort fastest: the top of the distance, above the position. Then near ties are put right.
        ranks.clear();
        ranks.extend(unsorted.iter().zip(0..).map(|(neighbor, at)| neighbor.distance.to_bits() >> 32 << 32 | at));
        sort_keys(ranks);
        found.clear();
        found.extend(ranks.iter().map(|&rank| unsorted[rank as u32 as usize]));
        let top = |neighbor: &Neighbor| neighbor.distance.to_bits() >> 32;
        for near_ties in found.chunk_by_mut(|a, b| top(a) == top(b)).filter(|run| run.len() > 1) {
            near_ties.sort_unstable_by_key(Neighbor::rank);
        }
    }

    /// Keeps the neighbours that the rule for ties picks.
    fn cut(&mut self, query: &Query) {
        let (found, &Query { count, tolerance, .. }) = (&mut self.found, query);
        if found.len() <= count {
            return;
        }
        let last = found[count - 1].distance;
        let end = count + found[count..].iter().take_while(|next| next.distance <= last + tolerance).count();
        if query.all_ties {
            return found.truncate(end);
        }
        if end > count && tolerance > 0.0 {
            let start = found.partition_point(|neighbor| neighbor.distance < last - tolerance);
            found[start..end].select_nth_unstable_by_key(count - start, |neighbor| neighbor.index);
            found[start..count].sort_unstable_by_key(Neighbor::rank);
        }
        found.truncate(count);
    }
}
