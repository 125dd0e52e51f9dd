//! The programme for a mean, pruned by the level of the last regime (Rigaill; Maidstone and others).
//!
//! As a function of that level, each start costs a parabola, and later rows add the same to all. So a start that is
//! lowest at no level is gone for good. On noisy steps some ten survive, which makes a layer nearly O(n).
//!
//! The parabolas lag h rows behind the end, which keeps the minimum size exact. They are running means and sums of
//! squares, so a huge jump cannot hide a small one.

use std::ops::Range;

use super::{Layer, Programme};
use crate::numeric::centering::Centering;
use crate::numeric::simd::{greater, lesser};
use crate::runtime::progress::{self, Steps};
use crate::runtime::{Result, memory, parallel};

/// Past an average of one piece in this many starts, as on a smooth trend, trying every start is faster.
const STARTS_PER_PIECE: usize = 60;
/// A list this short is always worth keeping.
const FEW_PIECES: usize = 16;
/// The nanoseconds that a start takes in one layer, roughly.
const START_COST: usize = 80;

/// The mean of some rows, and a cost that includes their squares about it.
#[derive(Clone, Copy, Default)]
struct Run {
    mean: f64,
    cost: f64,
}

impl Run {
    /// Takes in a value that is this `share` of the rows (Welford).
    #[inline(always)]
    fn with(self, value: f64, share: f64) -> Self {
        self.joined(Self { mean: value, cost: 0.0 }, 1.0, share)
    }

    /// Takes in another run of `rows`, which are this `share` of both.
    #[inline(always)]
    fn joined(self, other: Self, rows: f64, share: f64) -> Self {
        let gap = other.mean - self.mean;
        Self { mean: self.mean + gap * share, cost: self.cost + other.cost + rows * (1.0 - share) * gap * gap }
    }
}

/// A start that is lowest for the levels from the previous piece's `high` up to this one's.
#[derive(Clone, Copy)]
struct Piece {
    high: f64,
    start: usize,
    run: Run,
}

/// A layer that is being filled, start by start.
struct Filling {
    layer: Layer,
    /// The last start.
    last: usize,
    /// Empty until the first start that can be reached.
    pieces: Vec<Piece>,
    /// How many pieces have been visited, and how many may be.
    work: usize,
    budget: usize,
    has_failed: bool,
}

impl Filling {
    fn new(n: usize, last: usize) -> Result<Self> {
        Ok(Self { layer: Layer::unreached(n)?, last, pieces: Vec::new(), work: 0, budget: 0, has_failed: false })
    }
}

pub(super) struct Levels<'a> {
    programme: &'a Programme<'a>,
    y: Vec<f64>,
    range: (f64, f64),
    reciprocals: Vec<f64>,
    /// The h rows from each position.
    windows: Vec<Run>,
}

impl<'a> Levels<'a> {
    pub(super) fn new(programme: &'a Programme) -> Result<Self> {
        let (values, h) = (programme.sample.y(), programme.min_size);
        let centering = Centering::of(values);
        let y = memory::collect(values.iter().map(|&value| centering.apply(value) / centering.factor))?;
        let range =
            (centering.apply(centering.low) / centering.factor, centering.apply(centering.high) / centering.factor);
        let reciprocals = memory::collect((0..y.len() + 1).map(|count| 1.0 / count as f64))?;
        // A window is the end of one block of h rows and the beginning of the next, so nothing is subtracted.
        let mut windows = memory::collect(std::iter::repeat_n(Run::default(), y.len()))?;
        for start in (0..=y.len() - h).step_by(h) {
            let (mut end, mut beginning) = (Run::default(), Run::default());
            for t in (start..start + h).rev() {
                end = end.with(y[t], reciprocals[start + h - t]);
                windows[t] = end;
            }
            for (rows, &value) in (1..h).zip(&y[start + h..]) {
                beginning = beginning.with(value, reciprocals[rows]);
                windows[start + rows] =
                    windows[start + rows].joined(beginning, rows as f64, rows as f64 * reciprocals[h]);
            }
        }
        Ok(Self { programme, y, range, reciprocals, windows })
    }

    /// Adds layers to the first until there are `most`, or pruning fails. Their ends leave room for another regime.
    ///
    /// Each layer keeps one block of starts behind the layer before it, so that they advance side by side.
    pub(super) fn add_layers(&self, layers: &mut Vec<Layer>, most: usize) -> Result<()> {
        let (n, last) = (self.y.len(), self.y.len() - 2 * self.programme.min_size);
        let size = (last / 16).max(1024);
        let blocks = (last + 1).div_ceil(size);
        let mut fillings = parallel::map(most - 1, n, |_| Filling::new(n, last))?;
        let (steps, mut wave) = (Steps::new(blocks + most - 2), 0);
        while wave + 1 < blocks + fillings.len() {
            let active = (wave + 1).saturating_sub(blocks)..fillings.len().min(wave + 1);
            let starts = |depth: usize| (wave - depth) * size..(last + 1).min((wave - depth + 1) * size);
            let before = |depth: usize| depth.checked_sub(1).map_or(&layers[0], |above| &fillings[above].layer);
            let costs = active.clone().map(|depth| memory::collect(before(depth).costs[starts(depth)].iter().copied()));
            let costs = costs.collect::<Result<Vec<_>>>()?;
            let work = fillings[active.clone()].iter_mut().zip(active.clone()).zip(&costs);
            parallel::for_each(work, START_COST * size.min(last), |((filling, depth), costs)| {
                self.fill(filling, starts(depth), Some(costs), 0.0)
            })?;
            if let Some(failed) = active.into_iter().find(|&depth| fillings[depth].has_failed) {
                fillings.truncate(failed);
            }
            wave += 1;
            steps.advance(1)?;
        }
        layers.extend(fillings.into_iter().map(|filling| filling.layer));
        Ok(())
    }

    /// The layer that pays a penalty for each regime. `None` if pruning fails.
    pub(super) fn penalised(&self, penalty: f64) -> Result<Option<Layer>> {
        let last = self.y.len() - self.programme.min_size;
        let mut filling = Filling::new(self.y.len(), last)?;
        filling.layer.costs[0] = 0.0;
        self.fill(&mut filling, 0..last + 1, None, penalty)?;
        Ok((!filling.has_failed).then_some(filling.layer))
    }

    /// Takes these starts in turn. What comes before each costs its entry of `before`, or else the layer's own cost.
    fn fill(&self, filling: &mut Filling, starts: Range<usize>, before: Option<&[f64]>, penalty: f64) -> Result<()> {
        let Filling { ref mut layer, last, mut work, mut budget, .. } = *filling;
        let (h, mut pieces, mut spare) = (self.programme.min_size, std::mem::take(&mut filling.pieces), Vec::new());
        for (at, s) in starts.enumerate() {
            let cost = before.map_or_else(|| layer.costs[s], |costs| costs[at]);
            if cost.is_finite() {
                if pieces.is_empty() {
                    budget = (last + 1 - s) * (FEW_PIECES + (last + 1 - s) / (2 * STARTS_PER_PIECE));
                    pieces.push(Piece { high: self.range.1, start: s, run: Run { mean: 0.0, cost: f64::INFINITY } });
                }
                self.admit(s, cost, &pieces, &mut spare);
                std::mem::swap(&mut pieces, &mut spare);
            } else if pieces.is_empty() {
                continue;
            }
            let (least, start) = self.advance(s, &mut pieces);
            if self.programme.may_break_at(s + h) {
                (layer.costs[s + h], layer.starts[s + h]) = (least + penalty, start as u32);
            }
            work += pieces.len();
            if work % (1 << 14) < pieces.len() {
                // Give up as soon as the list, at its present length, would pass twice the budget.
                if work > budget || work + pieces.len() * (last - s) > 2 * budget {
                    filling.has_failed = true;
                    break;
                }
                progress::checkpoint()?;
            }
        }
        (filling.pieces, filling.work, filling.budget) = (pieces, work, budget);
        Ok(())
    }

    /// Writes the pieces with the new start `s`, which has no rows yet and so has this `cost` at every level.
    #[inline(always)]
    fn admit(&self, s: usize, cost: f64, pieces: &[Piece], out: &mut Vec<Piece>) {
        let newcomer = |high| Piece { high, start: s, run: Run { mean: 0.0, cost } };
        let (mut low, mut covered) = (self.range.0, self.range.0);
        out.clear();
        for piece in pieces {
            let reach = (greater(cost - piece.run.cost, 0.0) * self.reciprocals[(s - piece.start).max(1)]).sqrt();
            let (from, to) = (greater(piece.run.mean - reach, low), lesser(piece.run.mean + reach, piece.high));
            if from < to {
                if from > covered {
                    out.push(newcomer(from));
                }
                out.push(Piece { high: to, ..*piece });
                covered = to;
            }
            low = piece.high;
        }
        if covered < self.range.1 || out.is_empty() {
            out.push(newcomer(self.range.1));
        }
    }

    /// The least cost of the rows before s + h, and its start. Row `s` then joins every piece.
    #[inline(always)]
    fn advance(&self, s: usize, pieces: &mut [Piece]) -> (f64, usize) {
        let (h, window, value) = (self.programme.min_size, self.windows[s], self.y[s]);
        let (mut least, mut best) = (f64::INFINITY, 0);
        for piece in pieces {
            let rows = s - piece.start;
            let cost = piece.run.joined(window, h as f64, h as f64 / (rows + h) as i64 as f64).cost;
            best = std::hint::select_unpredictable(cost < least, piece.start, best);
            least = lesser(cost, least);
            piece.run = piece.run.with(value, self.reciprocals[rows + 1]);
        }
        (least, best)
    }
}
