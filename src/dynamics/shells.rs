//! Counts the pairs of states within each of many radii, in one visit to each pair and linear memory.
//!
//! States are put in the order of the neighbour search and cut into tiles. The distances from one tile to another
//! then straddle few radii, so vector comparisons count them, and tiles beyond the largest radius are passed over.

use super::correlation::Norm;
use super::series::{Series, search};
use crate::numeric::simd::{greater, inlined, lesser, reduce, vectorized};
use crate::numeric::sum::min_max;
use crate::runtime::{Result, check, ensure, memory, parallel, pass, progress};

/// The states in a tile.
const TILE: usize = 32;
/// The rows of a tile whose distances are counted together.
const ROWS: usize = 16;
/// Where distances straddle more radii than this, looking each one up is cheaper than a pass a radius.
const MOST_PASSES: usize = 64;
/// The most parts that the work is cut into. Each has its own totals.
const PARTS: usize = 256;
/// All pairs of more states would take hours.
const MAX_STATES: usize = 5_000_000;

type Lane = [f64; TILE];
type Distances = [Lane; ROWS];

/// The default radii R·2^(−j/4), j = 48…0, in the caller's units, where R is the widest column's range.
fn default_radii(columns: &[Series]) -> Result<Vec<f64>> {
    let range = columns.iter().fold(0.0, |widest, column| (column.high - column.low).max(widest)) / columns[0].factor;
    ensure!(range.is_finite(), "the range of x overflows; rescale it");
    Ok((0..=48).rev().map(|j| range * (f64::from(j) / -4.0).exp2()).collect())
}

/// The radii that were given, if they are usable, else the default ones.
pub(super) fn settle_radii(given: Option<&[f64]>, columns: &[Series]) -> Result<Vec<f64>> {
    let Some(radii) = given else { return default_radii(columns) };
    check::finite("radii", radii)?;
    check::min_length("radii", radii.len(), 1)?;
    ensure!(radii[0] >= 0.0 && radii.is_sorted_by(|a, b| a < b), "radii must be increasing, and not negative");
    pass::copy(radii)
}

/// Coordinates, tile by tile. The last tile is filled up with copies of its last state.
struct Tiled {
    width: usize,
    lanes: Vec<Lane>,
}

impl Tiled {
    fn new(states: &[&[f64]], order: &[u32]) -> Result<Self> {
        let mut lanes = memory::with_capacity(order.len().div_ceil(TILE) * states.len())?;
        for tile in order.chunks(TILE) {
            let member = |place: usize| tile[place.min(tile.len() - 1)] as usize;
            lanes.extend(states.iter().map(|axis| std::array::from_fn::<_, TILE, _>(|place| axis[member(place)])));
        }
        Ok(Self { width: states.len(), lanes })
    }

    #[inline(always)]
    fn tile(&self, tile: usize) -> &[Lane] {
        &self.lanes[tile * self.width..][..self.width]
    }

    /// Writes the distances, squared if Euclidean, from some rows of one tile to the states of another. Each is added to
    /// the 0 or NaN of `start(row)`.
    #[inline(always)]
    fn distances(
        &self,
        norm: Norm,
        [from, to]: [usize; 2],
        first_row: usize,
        start: impl Fn(usize) -> Lane,
        out: &mut Distances,
    ) {
        let axes = self.tile(from).iter().zip(self.tile(to));
        for (row, out) in (first_row..).zip(out) {
            let mut totals = start(row);
            for (own, others) in axes.clone() {
                let own = own[row % TILE];
                for place in 0..TILE {
                    totals[place] = norm.join(totals[place], own - others[place]);
                }
            }
            *out = totals;
        }
    }
}

/// For each radius, the number of pairs within it and the sum of the distances between their images.
#[derive(Clone)]
pub(super) struct Totals {
    pub(super) pairs: Vec<u64>,
    pub(super) images: Vec<f64>,
}

/// The pairs of states outside a Theiler window.
pub(super) struct Shells {
    states: Tiled,
    images: Option<Tiled>,
    /// The least and greatest value of each of `states`' lanes.
    bounds: Vec<(f64, f64)>,
    /// NaN for a copy that fills a tile, which then is in no pair.
    times: Vec<Lane>,
    norm: Norm,
    theiler: f64,
}

impl Shells {
    /// `order` keeps near states together.
    pub(super) fn new(
        states: &[&[f64]],
        images: Option<&[&[f64]]>,
        order: &[u32],
        norm: Norm,
        theiler: usize,
    ) -> Result<Self> {
        let time = |tile: &[u32], place: usize| tile.get(place).map_or(f64::NAN, |&time| f64::from(time));
        let times = memory::collect(order.chunks(TILE).map(|tile| std::array::from_fn(|place| time(tile, place))))?;
        let (states, images) = (Tiled::new(states, order)?, images.map(|at| Tiled::new(at, order)).transpose()?);
        let bounds = memory::collect(states.lanes.iter().map(|lane| min_max(lane)))?;
        Ok(Self { states, images, bounds, times, norm, theiler: theiler as f64 })
    }

    /// The number of pairs within each of the increasing `reaches`.
    pub(super) fn count(states: &[&[f64]], norm: Norm, theiler: usize, reaches: &[f64]) -> Result<Vec<u64>> {
        Ok(Self::new(states, None, search(states, 1)?.order(), norm, theiler)?.totals(reaches)?.pairs)
    }

    pub(super) fn check_size(states: usize) -> Result<()> {
        ensure!(states <= MAX_STATES, "this method visits all pairs, so it takes at most {MAX_STATES} states");
        Ok(())
    }

    /// The totals within each of the increasing `reaches`.
    pub(super) fn totals(&self, reaches: &[f64]) -> Result<Totals> {
        let limits = memory::collect(reaches.iter().map(|&reach| lesser(self.norm.join(0.0, reach), f64::MAX)))?;
        let empty = || Ok(Totals { pairs: memory::zeros(limits.len())?, images: memory::zeros(limits.len())? });
        let tiles = self.times.len();
        let parts = tiles.min(PARTS).min((1 << 22) / limits.len()).max(1);
        let parts = parallel::map(parts, tiles * tiles / parts * (TILE * TILE / 2), |part| {
            let mut shells = empty()?;
            for from in (part..tiles).step_by(parts) {
                progress::checkpoint()?;
                vectorized(
                    #[inline(always)]
                    || self.sweep(from, &limits, &mut shells),
                );
            }
            Ok(shells)
        })?;
        let (mut totals, mut pairs, mut images): (Totals, _, _) = (empty()?, 0, 0.0);
        for shell in 0..limits.len() {
            pairs += parts.iter().map(|part| part.pairs[shell]).sum::<u64>();
            images += parts.iter().map(|part| part.images[shell]).sum::<f64>();
            (totals.pairs[shell], totals.images[shell]) = (pairs, images);
        }
        Ok(totals)
    }

    /// Adds the pairs of one tile with itself and with every later one, each to the first shell that holds it.
    #[inline(always)]
    fn sweep(&self, from: usize, limits: &[f64], shells: &mut Totals) {
        let (mut distances, mut images) = ([[0.0; TILE]; ROWS], [[0.0; TILE]; ROWS]);
        let mut boxes = self.bounds.chunks_exact(self.states.width).enumerate().skip(from).peekable();
        let own = boxes.peek().map_or(&[][..], |first| first.1);
        for (to, other) in boxes {
            let gaps = own.iter().zip(other).map(|(a, b)| greater(greater(a.0 - b.1, b.0 - a.1), 0.0));
            if gaps.fold(0.0, |total, gap| self.norm.join(total, gap)) > limits[limits.len() - 1] {
                continue;
            }
            for first_row in (0..TILE).step_by(ROWS) {
                let start = inlined(
                    #[inline(always)]
                    |row: usize| self.window_mask([from, to], row),
                );
                match self.norm {
                    Norm::Chebyshev => {
                        self.states.distances(Norm::Chebyshev, [from, to], first_row, start, &mut distances)
                    }
                    Norm::Euclidean => {
                        self.states.distances(Norm::Euclidean, [from, to], first_row, start, &mut distances)
                    }
                }
                let (least, greatest) = min_max(distances.as_flattened());
                let first = limits.partition_point(|&limit| limit < least);
                if first == limits.len() {
                    continue;
                }
                if let Some(tiled) = &self.images {
                    tiled.distances(Norm::Euclidean, [from, to], first_row, |_| [0.0; TILE], &mut images);
                    images.as_flattened_mut().iter_mut().for_each(|square| *square = square.sqrt());
                }
                let images = self.images.is_some().then_some(images.as_flattened());
                shells.add(distances.as_flattened(), images, limits, first, greatest);
            }
        }
    }

    /// For a row of one tile, 0 at the states of another that make a pair with it, and NaN at the rest.
    #[inline(always)]
    fn window_mask(&self, [from, to]: [usize; 2], row: usize) -> Lane {
        // Within one tile, a pair counts for its earlier state alone.
        let sign_mask = if from == to { u64::MAX } else { u64::MAX >> 1 };
        let (own, mut mask) = (self.times[from][row % TILE], self.times[to]);
        for time in &mut mask {
            let is_pair = f64::from_bits((*time - own).to_bits() & sign_mask) > self.theiler;
            *time = f64::from_bits(u64::from(is_pair).wrapping_sub(1));
        }
        mask
    }
}

impl Totals {
    /// Adds distances that lie in the shells from `first` on, and are at most `greatest`.
    #[inline(always)]
    fn add(&mut self, distances: &[f64], images: Option<&[f64]>, limits: &[f64], first: usize, greatest: f64) {
        if limits.get(first + MOST_PASSES).is_some_and(|&limit| limit < greatest) {
            for (at, &distance) in distances.iter().enumerate().filter(|(_, d)| **d <= limits[limits.len() - 1]) {
                let shell = limits.partition_point(|&limit| limit < distance);
                self.pairs[shell] += 1;
                self.images[shell] += images.map_or(0.0, |images| images[at]);
            }
            return;
        }
        let (mut pairs_below, mut images_below) = (0, 0.0);
        for (shell, &limit) in limits.iter().enumerate().skip(first) {
            let pairs = distances.iter().map(|&distance| u64::from(distance <= limit)).sum::<u64>();
            self.pairs[shell] += pairs - std::mem::replace(&mut pairs_below, pairs);
            if let Some(images) = images {
                let within = |[distance, image]: [f64; 2]| [if distance <= limit { image } else { 0.0 }];
                let [total] = reduce([distances, images], [0.0], within, |_, a, b| a + b);
                self.images[shell] += total - std::mem::replace(&mut images_below, total);
            }
            if limit >= greatest {
                break;
            }
        }
    }
}
