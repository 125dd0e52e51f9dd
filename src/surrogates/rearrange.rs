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

    /// Hands `write` a column of a replicate in pieces, or whole if its rows are yet to be shuffled. `order` is scratch space.
    pub(super) fn pieces(
        &self,
        column: usize,
        mut stream: Stream,
        order: &mut Vec<u32>,
        write: &mut dyn FnMut(&[f64]),
    ) {
        let (column, n) = (&self.columns[column], self.columns[0].len());
        let Moves::Stretches { cuts, rotates } = &self.moves else { return write(column) };
        let rotation = if *rotates { stream.random_range(0..n) } else { 0 };
        order.clear();
        order.extend(0..cuts.len() as u32 - 1);
        shuffle(&mut stream, order);
        write(&column[..cuts[0]]);
        for &stretch in &*order {
            let (cut, next) = (cuts[stretch as usize], cuts[stretch as usize + 1]);
            let start = if cut + rotation < n { cut + rotation } else { cut + rotation - n };
            write(&column[start..n.min(start + next - cut)]);
            if start + next - cut > n {
                write(&column[..start + next - cut - n]);
            }
        }
        write(&column[cuts[cuts.len() - 1]..]);
    }
}

impl Recipe for Rearrangement {
    fn drawer(&self) -> Result<Draw<'_>> {
        let mut order = Vec::new();
        Ok(Box::new(move |streams, replicate, out| {
            let stream = streams.stream(replicate);
            for (column, out) in out.chunks_mut(self.columns[0].len()).enumerate() {
                let mut rest = &mut *out;
                self.pieces(column, stream.clone(), &mut order, &mut |piece| {
                    rest.split_off_mut(..piece.len()).unwrap_or_default().copy_from_slice(piece);
                });
                if let Moves::Rows = self.moves {
                    shuffle(&mut stream.clone(), out);
                }
            }
            Ok(())
        }))
    }

    fn cost(&self) -> usize {
        if let Moves::Rows = self.moves { 2 } else { 1 }
    }

    fn as_copies(&self) -> Option<&Rearrangement> {
        matches!(self.moves, Moves::Stretches { .. }).then_some(self)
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
