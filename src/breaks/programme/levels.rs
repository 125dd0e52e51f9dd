//! The programme for a mean, pruned by the level of the last regime (Rigaill; Maidstone and others).
//!
//! As a function of that level, each start costs a parabola, and later rows add the same to all. So a start that is
//! lowest at no level is gone for good. On noisy steps some ten survive, which makes a layer nearly O(n).
//!
//! The parabolas lag h rows behind the end, which keeps the minimum size exact. They are running means and sums of
//! squares, so a huge jump cannot hide a small one.

use super::{Layer, Programme};
use crate::numeric::centering::Centering;
use crate::numeric::simd::{greater, lesser};
use crate::runtime::{Result, memory, progress};

/// Past an average of one piece in this many starts, as on a smooth trend, trying every start is faster.
const STARTS_PER_PIECE: usize = 60;
/// A list this short is always worth keeping.
const FEW_PIECES: usize = 16;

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

    /// The layer of one more break, for the ends that leave room for another regime. `None` if pruning fails.
    pub(super) fn next_layer(&self, previous: &Layer) -> Result<Option<Layer>> {
        let (n, h) = (self.y.len(), self.programme.min_size);
        self.fill(Some(&previous.costs), 0.0, n - 2 * h)
    }

    /// The layer that pays a penalty for each regime. `None` if pruning fails.
    pub(super) fn penalised(&self, penalty: f64) -> Result<Option<Layer>> {
        self.fill(None, penalty, self.y.len() - self.programme.min_size)
    }

    /// Takes the starts up to `last` in turn. What comes before one costs `before`, or else the layer's own cost.
    fn fill(&self, before: Option<&[f64]>, penalty: f64, last: usize) -> Result<Option<Layer>> {
        let (n, h) = (self.y.len(), self.programme.min_size);
        let mut layer = Layer::unreached(n)?;
        layer.costs[0] = if before.is_none() { 0.0 } else { f64::INFINITY };
        let first = before.map_or(Some(0), |costs| costs[..=last].iter().position(|cost| cost.is_finite()));
        let Some(first) = first else { return Ok(Some(layer)) };
        let budget = (last + 1 - first) * (FEW_PIECES + (last + 1 - first) / (2 * STARTS_PER_PIECE));
        let (mut work, mut checked) = (0, 0);
        let mut pieces = vec![Piece { high: self.range.1, start: first, run: Run { mean: 0.0, cost: f64::INFINITY } }];
        let mut spare = Vec::new();
        for s in first..=last {
            let cost = before.unwrap_or(&layer.costs)[s];
            if cost.is_finite() {
                self.admit(s, cost, &pieces, &mut spare);
                std::mem::swap(&mut pieces, &mut spare);
            }
            let (least, start) = self.advance(s, &mut pieces);
            if self.programme.may_break_at(s + h) {
                (layer.costs[s + h], layer.starts[s + h]) = (least + penalty, start as u32);
            }
            work += pieces.len();
            if work > checked + (1 << 14) {
                // Give up as soon as the list, at its present length, would pass twice the budget.
                if work > budget || work + pieces.len() * (last - s) > 2 * budget {
                    return Ok(None);
                }
                progress::checkpoint()?;
                checked = work;
            }
        }
        Ok(Some(layer))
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
