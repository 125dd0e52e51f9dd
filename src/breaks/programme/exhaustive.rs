//! The programme that tries every start, for a regression or for a mean that defeats pruning.
//!
//! A block of neighbouring ends sweeps backwards in vector lanes, and each cost feeds all layers at once. The blocks
//! of a wave run on threads. Starts inside the wave are not settled yet, so their costs are kept and tried afterwards.

use std::ops::Range;

use super::{Layer, Programme};
use crate::breaks::sweep::Sweep;
use crate::numeric::simd::vectorized;
use crate::runtime::progress::{self, Steps};
use crate::runtime::{Result, ensure, memory, parallel};

/// The ends of a block.
const LANES: usize = 16;
/// The costs that are computed before the layers take them.
const CHUNK: usize = 32;
/// The ends of a wave, unless long regimes allow more.
const WAVE: usize = 8 * LANES;
/// The most that rows²·(k² + breaks) may be: about an hour on one core.
const MOST_WORK: f64 = 2e13;

type Lanes = [f64; LANES];

/// The least cost found for each end of a block, and the length of its last regime.
#[derive(Clone, Copy)]
struct Best {
    costs: Lanes,
    lengths: Lanes,
}

impl Best {
    /// Tries last regimes of `length`, `length` + 1, … rows, which cost `rss`, for the ends from `end` on.
    #[inline(always)]
    fn improve(&mut self, before: &[f64], end: usize, length: usize, rss: &[Lanes]) {
        let Self { mut costs, mut lengths } = *self;
        for (length, rss) in (length..).zip(rss) {
            let (before, rows) = (lanes_at(before, end, length), length as i64 as f64);
            for i in 0..LANES {
                let cost = before[i] + rss[i];
                lengths[i] = if cost < costs[i] { rows } else { lengths[i] };
                costs[i] = if cost < costs[i] { cost } else { costs[i] };
            }
        }
        *self = Self { costs, lengths };
    }
}

/// A copy with a margin at each end, which lanes may reach into.
fn padded(values: &[f64], margin: f64) -> Result<Vec<f64>> {
    let mut copy = memory::with_capacity(values.len() + 2 * LANES)?;
    copy.extend([margin; LANES].iter().chain(values).chain(&[margin; LANES]));
    Ok(copy)
}

/// The values of a padded array at `back` rows before each end of a block.
#[inline(always)]
fn lanes_at(padded: &[f64], end: usize, back: usize) -> Lanes {
    *padded[LANES + end - back..].first_chunk().expect("the margin is a block wide")
}

struct Search<'a> {
    programme: &'a Programme<'a>,
    columns: Vec<Vec<f64>>,
    /// With padded costs. Each layer builds on the one before it; with a penalty the only layer builds on itself.
    layers: Vec<Layer>,
    penalty: Option<f64>,
    /// For each layer that is built on, its first finite cost.
    first_starts: Vec<usize>,
}

/// Adds layers until there are `most`.
pub(super) fn add_layers(programme: &Programme, layers: &mut Vec<Layer>, most: usize) -> Result<()> {
    let (n, h, known) = (programme.sample.rows(), programme.min_size, layers.len());
    let mut open = layers.split_off(known - 1);
    (known..most).try_for_each(|_| Layer::unreached(n).map(|layer| open.push(layer)))?;
    let first_starts = (known..most).map(|count| count * h).collect();
    layers.extend(Search::new(programme, open, None, first_starts)?.run((known + 1) * h..n - h + 1)?);
    Ok(())
}

/// The layer that pays a penalty for each regime.
pub(super) fn penalised(programme: &Programme, penalty: f64) -> Result<Layer> {
    let (n, h) = (programme.sample.rows(), programme.min_size);
    let mut layer = Layer::unreached(n)?;
    layer.costs[0] = 0.0;
    Ok(Search::new(programme, vec![layer], Some(penalty), vec![0])?.run(h..n + 1)?.remove(0))
}

impl<'a> Search<'a> {
    fn new(
        programme: &'a Programme,
        mut layers: Vec<Layer>,
        penalty: Option<f64>,
        first_starts: Vec<usize>,
    ) -> Result<Self> {
        let sample = programme.sample;
        let (n, k, count) = (sample.rows(), sample.k(), first_starts.len());
        let most_rows = (MOST_WORK / (k * k + count) as f64).sqrt() as usize;
        ensure!(
            n <= most_rows,
            "this search for several breaks takes at most {most_rows} rows, not {n}: aggregate the series"
        );
        for layer in &mut layers {
            layer.costs = padded(&layer.costs, f64::INFINITY)?;
        }
        let columns = sample.columns.iter().map(|column| padded(column, 0.0)).collect::<Result<_>>()?;
        Ok(Self { programme, columns, layers, penalty, first_starts })
    }

    fn run(mut self, ends: Range<usize>) -> Result<Vec<Layer>> {
        let (h, k) = (self.programme.min_size, self.programme.sample.k());
        let steps = Steps::new(ends.len());
        // Starts that are beaten for all ends from some end on, as (that end, the first start that is not).
        let mut verdicts = std::collections::VecDeque::new();
        let mut wave = ends.start..ends.start;
        while wave.end < ends.end {
            while let Some((_, start)) = verdicts.pop_front_if(|(end, _)| *end <= wave.end) {
                self.first_starts[0] = self.first_starts[0].max(start);
            }
            let reach = wave.end - self.first_starts[0];
            let width = (h.min(reach / 4).max(reach.isqrt() * 4) / WAVE).max(1) * WAVE;
            wave = wave.end..ends.end.min(wave.end + width);
            let cost = (reach + width / 2) * (4 * k * k + 8 + 2 * self.first_starts.len());
            let blocks =
                parallel::map(wave.len().div_ceil(LANES), cost, |at| self.sweep(wave.start + at * LANES, wave.start))?;
            for (end, (bests, near)) in wave.clone().step_by(LANES).zip(blocks) {
                self.settle(end..wave.end.min(end + LANES), bests, &near);
            }
            if self.penalty.is_some() {
                verdicts.push_back((wave.end - 1 + h, self.first_unbeaten(wave.end - 1)?));
            }
            steps.advance(wave.len())?;
        }
        self.layers.iter_mut().for_each(|layer| drop(layer.costs.drain(..LANES)));
        Ok(self.layers)
    }

    /// For the block of ends from `end`: the best of the settled starts in each layer, and the costs of the last
    /// regimes of h, h + 1, … rows, as far as they can start in the wave.
    fn sweep(&self, end: usize, wave_start: usize) -> Result<(Vec<Best>, Vec<Lanes>)> {
        let (h, last_end) = (self.programme.min_size, end + LANES - 1);
        let longest = last_end - self.first_starts[0];
        let mut bests = vec![Best { costs: [f64::INFINITY; LANES], lengths: [0.0; LANES] }; self.first_starts.len()];
        let mut near = Vec::with_capacity((last_end + 1 - wave_start).saturating_sub(h) + CHUNK);
        let mut runs = Sweep::<LANES>::new(self.columns.len())?;
        vectorized(
            #[inline(always)]
            || {
                let mut chunk = [[0.0; LANES]; CHUNK];
                for length in (1..=longest).step_by(CHUNK) {
                    let chunk = &mut chunk[..CHUNK.min(longest + 1 - length)];
                    for (back, rss) in (length..).zip(chunk.iter_mut()) {
                        runs.add(
                            #[inline(always)]
                            |j| lanes_at(&self.columns[j], end, back),
                        );
                        *rss = runs.rss();
                    }
                    let (shortest, rss) = (length.max(h), chunk.get(h.saturating_sub(length)..).unwrap_or_default());
                    if shortest <= last_end - wave_start {
                        near.extend_from_slice(rss);
                    }
                    for ((best, before), first) in bests.iter_mut().zip(&self.layers).zip(&self.first_starts) {
                        if first + shortest <= last_end {
                            best.improve(&before.costs, end, shortest, rss);
                        }
                    }
                    if length / CHUNK % 128 == 127 {
                        progress::checkpoint()?;
                    }
                }
                Ok((bests, near))
            },
        )
    }

    /// Tries the starts inside the wave, layer by layer, and records the block's results.
    fn settle(&mut self, ends: Range<usize>, bests: Vec<Best>, near: &[Lanes]) {
        let h = self.programme.min_size;
        // A layer that builds on itself settles h more ends of the block in each round.
        let (rounds, onward) = if self.penalty.is_some() { (LANES.div_ceil(h), 0) } else { (1, 1) };
        for (source, mut best) in bests.into_iter().enumerate() {
            for round in 0..rounds {
                let rss = if round == 0 { near } else { &near[..near.len().min(LANES - h)] };
                vectorized(
                    #[inline(always)]
                    || best.improve(&self.layers[source].costs, ends.start, h, rss),
                );
                let layer = &mut self.layers[source + onward];
                for (lane, t) in ends.clone().enumerate().filter(|&(_, t)| self.programme.may_break_at(t)) {
                    layer.costs[LANES + t] = best.costs[lane] + self.penalty.unwrap_or(0.0);
                    layer.starts[t] = (t - best.lengths[lane] as usize) as u32;
                }
            }
        }
    }

    /// The first start τ with F(τ) + RSS(τ, t) ≤ F(t). A break at t beats the earlier ones for every end from
    /// t + h on (Killick, Fearnhead and Eckley, with the minimum size repaired).
    fn first_unbeaten(&self, t: usize) -> Result<usize> {
        let (costs, mut first) = (&self.layers[0].costs[LANES..], t);
        self.programme.sample.sweep((self.first_starts[0]..t).rev(), |start, run, _| {
            if costs[start] + run.rss()[0] <= costs[t] {
                first = start;
            }
        })?;
        Ok(first)
    }
}
