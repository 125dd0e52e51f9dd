//! Surrogates that only move rows: shuffles, shifts, blocks and cycles (Theiler).

use rand::RngExt;

use super::generator::{Draw, Recipe};
use super::options::{Method, SurrogateOptions};
use crate::numeric::random::{Stream, shuffle};
use crate::numeric::sort::select;
use crate::runtime::{Result, ensure, pass};

enum Moves {
    /// Every row goes its own way.
    Rows,
    /// The stretches between these cuts change places, after a rotation or not.
    Stretches { cuts: Vec<usize>, rotates: bool },
}

pub(super) struct Rearrangement {
    columns: Vec<Vec<f64>>,
    moves: Moves,
}

impl Rearrangement {
    pub(super) fn new(columns: &[Vec<f64>], options: &SurrogateOptions) -> Result<Self> {
        let n = columns[0].len();
        if let Some(length) = options.length {
            ensure!((1..=n / 2).contains(&length), "length must lie between 1 and {}, half of x, not {length}", n / 2);
        }
        let moves = match (options.method, options.length) {
            (Method::Shift, _) => return Ok(Self::shifts(columns)),
            (Method::Block, length) => {
                let starts = (0..n).step_by(length.unwrap_or((n as f64).sqrt().round() as usize));
                Moves::Stretches { cuts: starts.chain([n]).collect(), rotates: true }
            }
            (Method::Cycle, length) => {
                let cuts = length.map_or_else(|| peaks(&columns[0]), |length| Ok((0..=n).step_by(length).collect()))?;
                ensure!(cuts.len() >= 3, "x has fewer than two whole cycles from peak to peak; give their length");
                Moves::Stretches { cuts, rotates: false }
            }
            _ => Moves::Rows,
        };
        Ok(Self { columns: columns.to_vec(), moves })
    }

    pub(super) fn shifts(columns: &[Vec<f64>]) -> Self {
        Self { columns: columns.to_vec(), moves: Moves::Stretches { cuts: vec![0, columns[0].len()], rotates: true } }
    }

    fn move_stretches(&self, cuts: &[usize], order: &[u32], rotation: usize, out: &mut [f64]) {
        let n = self.columns[0].len();
        for (column, out) in self.columns.iter().zip(out.chunks_mut(n)) {
            let (mut at, end) = (cuts[0], cuts[cuts.len() - 1]);
            out[..at].copy_from_slice(&column[..at]);
            out[end..].copy_from_slice(&column[end..]);
            for &stretch in order {
                let (cut, next) = (cuts[stretch as usize], cuts[stretch as usize + 1]);
                let start = if cut + rotation < n { cut + rotation } else { cut + rotation - n };
                let (before, wrapped) = out[at..][..next - cut].split_at_mut((next - cut).min(n - start));
                before.copy_from_slice(&column[start..][..before.len()]);
                if !wrapped.is_empty() {
                    wrapped.copy_from_slice(&column[..wrapped.len()]);
                }
                at += next - cut;
            }
        }
    }

    fn move_rows(&self, stream: &Stream, out: &mut [f64]) {
        for (column, out) in self.columns.iter().zip(out.chunks_mut(self.columns[0].len())) {
            out.copy_from_slice(column);
            shuffle(&mut stream.clone(), out);
        }
    }
}

impl Recipe for Rearrangement {
    fn drawer(&self) -> Result<Draw<'_>> {
        let mut order = Vec::new();
        Ok(Box::new(move |streams, replicate, out| {
            let mut stream = streams.stream(replicate);
            match &self.moves {
                Moves::Rows => self.move_rows(&stream, out),
                Moves::Stretches { cuts, rotates } => {
                    let rotation = if *rotates { stream.random_range(0..self.columns[0].len()) } else { 0 };
                    order.clear();
                    order.extend(0..cuts.len() as u32 - 1);
                    shuffle(&mut stream, &mut order);
                    self.move_stretches(cuts, &order, rotation, out);
                }
            }
            Ok(())
        }))
    }

    fn cost(&self) -> usize {
        if let Moves::Rows = self.moves { 2 } else { 1 }
    }
}

/// The first maximum of each excursion from the lowest third of the values into the highest.
///
/// Needing both levels keeps noise from splitting a cycle.
fn peaks(x: &[f64]) -> Result<Vec<usize>> {
    let (n, mut copy) = (x.len(), pass::copy(x)?);
    let (low, high) = (select(&mut copy, n / 3), select(&mut copy, n - 1 - n / 3));
    let (mut cuts, mut top) = (Vec::new(), None::<usize>);
    for (time, &value) in x.iter().enumerate().skip_while(|&(_, &value)| value > low) {
        if value <= low {
            cuts.extend(top.take().filter(|&top| x[top] >= high));
        } else if top.is_none_or(|top| value > x[top]) {
            top = Some(time);
        }
    }
    Ok(cuts)
}
