//! Draws a state with the weight exp(−distance/ρ) from another, without a table of all pairs.
//!
//! States lie in the order of the neighbour search, in nested groups of 1, 8, 64, …. From each state, the weights
//! are covered by a few dozen slabs: a group, and a range of heights. A uniform point of a slab is accepted if it lies
//! under its state's weight. Large groups cover the low heights, and only near ones are split further.

use rand::RngExt;

use crate::dynamics::search;
use crate::numeric::random::Stream;
use crate::numeric::simd::greater;
use crate::runtime::{Result, memory, parallel, pass};

/// A group holds 2^this of the next smaller ones.
const FAN_BITS: u32 = 3;
/// A group is split if its slab would weigh more than this many nearest states.
const HEAVY: f64 = 0.125;

struct Slab {
    /// The weight of this slab and the earlier ones.
    cumulative: f32,
    top: f32,
    group: u32,
    level: u32,
}

/// The slabs of one origin. Weights are relative to that at the distance `nearest`, so they never all underflow.
struct Cover {
    nearest: f64,
    slabs: Box<[Slab]>,
}

struct Groups {
    width: usize,
    radius: f64,
    /// The state in each place.
    order: Vec<u32>,
    /// For each level, group and coordinate, the least and the greatest value.
    levels: Vec<Vec<[f64; 2]>>,
}

pub(super) struct Envelope {
    groups: Groups,
    /// The coordinates of the origins, one after another.
    origins: Vec<f64>,
    covers: Vec<Cover>,
}

impl Envelope {
    /// Any state can be the origin of a draw, and any but the last can be drawn.
    pub(super) fn new(states: &[&[f64]], radius: f64) -> Result<Self> {
        let (count, width) = (states[0].len(), states.len());
        let origins = memory::collect((0..count * width).map(|at| states[at % width][at / width]))?;
        let targets: Vec<&[f64]> = states.iter().map(|axis| &axis[..count - 1]).collect();
        let groups = Groups::new(&origins, width, search(&targets, 1)?.order(), radius)?;
        let cover = |slabs: &mut Vec<Slab>, state: usize| {
            let origin = &origins[state * width..][..width];
            let to_others = (0..count - 1).map(|place| groups.reach(origin, 0, place).0);
            let nearest = if state + 1 < count { 0.0 } else { to_others.fold(f64::INFINITY, f64::min) };
            groups.cover(origin, nearest, groups.levels.len() as u32 - 1, 0, slabs);
            Ok(Cover { nearest, slabs: memory::collect(slabs.drain(..))?.into() })
        };
        let covers = parallel::map_with(count, 600 * width, || Ok(Vec::new()), cover)?;
        Ok(Self { groups, origins, covers })
    }

    pub(super) fn draw(&self, state: usize, stream: &mut Stream) -> usize {
        let (groups, Cover { nearest, slabs }) = (&self.groups, &self.covers[state]);
        let origin = &self.origins[state * groups.width..][..groups.width];
        loop {
            let share = stream.random::<f32>() * slabs[slabs.len() - 1].cumulative;
            let slab = &slabs[slabs.partition_point(|slab| slab.cumulative <= share).min(slabs.len() - 1)];
            if slab.level == 0 {
                return groups.order[slab.group as usize] as usize;
            }
            let place = stream.random_range(groups.places(slab.level, slab.group as usize));
            let floor = groups.floor(slab.level);
            let height = floor + stream.random::<f64>() * (f64::from(slab.top) - floor);
            if height < groups.weight(groups.reach(origin, 0, place).0, *nearest) {
                return groups.order[place] as usize;
            }
        }
    }
}

impl Groups {
    fn new(points: &[f64], width: usize, order: &[u32], radius: f64) -> Result<Self> {
        let mut singles = memory::with_capacity(order.len() * width)?;
        singles.extend(order.iter().flat_map(|&state| &points[state as usize * width..][..width]).map(|&at| [at; 2]));
        let mut levels = vec![singles];
        while let Some(finer) = levels.last().filter(|boxes| boxes.len() > width) {
            let union = |members: &[[f64; 2]], axis: usize| {
                let spans = members[axis..].iter().step_by(width);
                spans.fold(members[axis], |[low, high], span| [low.min(span[0]), high.max(span[1])])
            };
            let unions = finer.chunks(width << FAN_BITS).flat_map(|all| (0..width).map(move |axis| union(all, axis)));
            levels.push(unions.collect());
        }
        Ok(Self { width, radius, order: pass::copy(order)?, levels })
    }

    fn places(&self, level: u32, group: usize) -> std::ops::Range<usize> {
        group << (FAN_BITS * level)..self.order.len().min((group + 1) << (FAN_BITS * level))
    }

    /// The height below which larger groups cover those of this level.
    fn floor(&self, level: u32) -> f64 {
        if level as usize + 1 == self.levels.len() { 0.0 } else { ceiling(level + 1) }
    }

    fn weight(&self, distance: f64, nearest: f64) -> f64 {
        (greater(distance - nearest, 0.0) / -self.radius).exp()
    }

    /// The distances to the nearest and to the farthest corner of a group's box.
    #[inline(always)]
    fn reach(&self, origin: &[f64], level: u32, group: usize) -> (f64, f64) {
        let spans = self.levels[level as usize][group * self.width..].iter().zip(origin);
        let (near, far) = spans.fold((0.0, 0.0), |(near, far), ([low, high], at)| {
            (near + greater(greater(low - at, at - high), 0.0).powi(2), far + greater(at - low, high - at).powi(2))
        });
        (f64::sqrt(near), f64::sqrt(far))
    }

    /// Adds the slabs that cover a group's weights above its floor.
    fn cover(&self, origin: &[f64], nearest: f64, level: u32, group: usize, slabs: &mut Vec<Slab>) {
        let ((near, far), floor) = (self.reach(origin, level, group), self.floor(level));
        let mut bound = self.weight(near, nearest);
        if level == 1 && bound > floor {
            // A box's corner is often much nearer than any of its few states.
            let distances = self.places(level, group).map(|place| self.reach(origin, 0, place).0);
            bound = self.weight(distances.fold(f64::INFINITY, f64::min), nearest);
        }
        if bound <= floor {
            return;
        }
        // Within one radius, weights are so alike that few draws are rejected.
        let splits = bound > ceiling(level) && far - near > self.radius;
        let (top, places) = (if splits { ceiling(level) } else { bound }, self.places(level, group));
        let cumulative =
            slabs.last().map_or(0.0, |slab| slab.cumulative) + ((top - floor) * places.len() as f64) as f32;
        slabs.push(Slab { cumulative, top: top as f32, group: group as u32, level });
        if splits {
            let members = group << FAN_BITS..places.end.div_ceil(1 << (FAN_BITS * (level - 1)));
            members.for_each(|member| self.cover(origin, nearest, level - 1, member, slabs));
        }
    }
}

/// The height up to which a group of this level covers its members, if it is split.
fn ceiling(level: u32) -> f64 {
    HEAVY / (1_u64 << (FAN_BITS * level)) as f64
}
