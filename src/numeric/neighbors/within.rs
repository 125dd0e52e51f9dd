//! Every point within a radius.

use std::ops::Range;

use super::collector::{BLOCK, Collector, Key, lanes_within};
use super::{Search, Searcher};
use crate::numeric::simd::vectorized;

struct Ball<'a> {
    search: &'a Search,
    point: &'a [f64],
    radius: f64,
    bound: Key,
    visit: &'a mut dyn FnMut(f64, &[u32]),
}

impl Collector for Ball<'_> {
    #[inline(always)]
    fn bound(&self) -> Key {
        self.bound
    }

    #[inline(always)]
    fn block(&mut self, start: usize, keys: &[Key; BLOCK]) {
        for lane in lanes_within(keys, self.bound) {
            self.pile(start + lane..start + lane + 1, keys[lane]);
        }
    }

    #[inline(always)]
    fn pile(&mut self, places: Range<usize>, _key: Key) {
        let distance = self.search.distance_to(self.point, places.start);
        if distance <= self.radius {
            (self.visit)(distance, &self.search.order[places]);
        }
    }
}

impl Searcher<'_> {
    /// Calls `visit` with the distance and the index of every point within `radius`, in no particular order.
    /// Identical points may come in one call, with their indices ascending.
    pub(crate) fn within(&mut self, radius: f64, mut visit: impl FnMut(f64, &[u32])) {
        self.visit_ball(radius, &mut visit);
    }

    fn visit_ball(&mut self, radius: f64, visit: &mut dyn FnMut(f64, &[u32])) {
        let (search, point, walker) = (self.search, &self.point[..], &mut self.walker);
        vectorized(
            #[inline(always)]
            || {
                let bound = walker.prepare(search, point).bound(&search.distance, radius);
                walker.walk(search, point, &mut Ball { search, point, radius, bound, visit });
            },
        );
    }
}
