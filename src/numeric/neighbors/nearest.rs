//! The k nearest points. Rough distances make a shortlist, and exact ones decide.

use std::ops::Range;

use super::collector::{ABSENT, BLOCK, Collector, Key, Slack, UNBOUNDED, lanes_within, threshold};
use super::{Search, Searcher};
use crate::numeric::simd::vectorized;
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
    places: Vec<u32>,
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
    places: &'a mut Vec<u32>,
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

    /// Lowers the bound to what the nearest so far allow, and drops the points past it.
    #[inline(always)]
    fn tighten(&mut self) {
        let Query { count, tolerance, .. } = *self.query;
        self.keys[self.length..][..8].fill(ABSENT);
        let last = threshold(self.keys[..self.length + 7].as_chunks().0, count);
        self.bound = self.bound.min(self.slack.bound_past(&self.search.distance, last, tolerance));
        let (keys, places, mut kept) = (&mut self.keys[..self.length], &mut self.places[..self.length], 0);
        for at in 0..keys.len() {
            let key = keys[at];
            (keys[kept], places[kept]) = (key, places[at]);
            kept += usize::from(key <= self.bound);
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
    fn block(&mut self, start: usize, keys: &[Key; BLOCK]) {
        let mut lanes = lanes_within(keys, self.bound).peekable();
        if lanes.peek().is_none() {
            return;
        }
        self.make_room(BLOCK);
        for lane in lanes {
            let (place, key) = (start + lane, keys[lane]);
            (self.keys[self.length], self.places[self.length]) = (key, place as u32);
            self.length += usize::from(!self.is_excluded(place) & !self.is_too_near(place, key));
        }
        if self.length >= self.due {
            self.tighten();
        }
    }

    #[inline(always)]
    fn pile(&mut self, places: Range<usize>, key: Key) {
        if self.is_too_near(places.start, key) {
            return;
        }
        let wanted = if self.query.all_ties { places.len() } else { places.len().min(self.query.count) };
        self.make_room(wanted);
        let full = self.length + wanted;
        for place in places {
            (self.keys[self.length], self.places[self.length]) = (key, place as u32);
            self.length += usize::from(!self.is_excluded(place));
            if self.length == full {
                break;
            }
        }
        if self.length >= self.due {
            self.tighten();
        }
    }
}

impl Searcher<'_> {
    /// The neighbours, ascending by distance and then by index. There are fewer than asked if too few points qualify.
    pub(crate) fn nearest(&mut self, query: &Query) -> &[Neighbor] {
        vectorized(
            #[inline(always)]
            || {
                let listed = self.shortlist(query);
                self.measure(listed);
            },
        );
        self.buffers.sort(query);
        self.buffers.cut(query);
        &self.buffers.found
    }

    /// Leaves the places of the shortlist in the buffers, and returns their number.
    #[inline(always)]
    fn shortlist(&mut self, query: &Query) -> usize {
        let (search, point, count) = (self.search, &self.point[..], query.count);
        let slack = self.walker.prepare(search, point);
        let floor = query.beyond.map_or(-1, |beyond| slack.bound(&search.distance, beyond));
        let Buffers { keys, places, .. } = &mut self.buffers;
        let mut list =
            Shortlist { search, point, query, slack, keys, places, length: 0, bound: UNBOUNDED, floor, due: count };
        if query.beyond.is_none()
            && let Some(last) = self.walker.threshold(search, count.saturating_add(query.exclude.len()))
        {
            list.bound = slack.bound_past(&search.distance, last, query.tolerance);
            list.due = 2 * count + BLOCK;
        }
        self.walker.walk(search, point, &mut list);
        if list.length > count + count / 3 + 3 {
            list.tighten();
        }
        list.length
    }

    #[inline(always)]
    fn measure(&mut self, listed: usize) {
        let Buffers { places, unsorted, .. } = &mut self.buffers;
        unsorted.clear();
        for start in (0..listed).step_by(4) {
            let places: [usize; 4] = std::array::from_fn(|lane| places[(start + lane).min(listed - 1)] as usize);
            let points = std::array::from_fn(|lane| self.search.row(places[lane]));
            let distances: [f64; 4] = self.search.distance.exact(&self.point, points);
            let neighbor = |lane: usize| Neighbor { distance: distances[lane], index: self.search.order[places[lane]] };
            unsorted.extend_from_slice(&std::array::from_fn::<_, 4, _>(neighbor));
        }
        unsorted.truncate(listed);
    }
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
