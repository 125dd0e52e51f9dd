//! Every point within a radius.

use std::ops::Range;

use super::collector::{Collector, Key, Keys};
use super::lanes::{LANES, Lanes, with_lanes};
use super::{Search, Searcher};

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
    fn excludes(&self, _indices: [u32; 2]) -> bool {
        false
    }

    #[inline(always)]
    fn block(&mut self, lanes: impl Lanes, start: usize, keys: &Keys) {
        for (chunk, keys) in keys.iter().enumerate() {
            let mask = lanes.within(keys, self.bound);
            for &lane in &lanes.marked(0, mask)[..mask.count_ones() as usize] {
                let place = start + chunk * LANES + lane as usize;
                self.pile(lanes, place..place + 1, keys[lane as usize]);
            }
        }
    }

    #[inline(always)]
    fn pile(&mut self, _: impl Lanes, places: Range<usize>, _key: Key) {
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
        with_lanes!(|lanes| {
            let bound = walker.prepare(lanes, search, point).bound(&search.distance, radius);
            walker.walk(lanes, search, point, &mut Ball { search, point, radius, bound, visit });
        });
    }
}
