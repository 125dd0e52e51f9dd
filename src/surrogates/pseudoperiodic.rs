//! Pseudoperiodic surrogates (Small, Yu and Harrison): a walk on the data's states that jumps between near ones.

use rand::RngExt;

use super::envelope::Envelope;
use super::generator::{Draw, Recipe};
use super::options::SurrogateOptions;
use crate::dynamics::{Series, write_distances};
use crate::numeric::elementary::exp;
use crate::numeric::sum::{sum, sums};
use crate::runtime::{Result, check, memory, parallel, pass, progress};

/// A walk that follows the data this often makes the most runs of exactly two steps.
const FOLLOWING: f64 = 1.0 / 3.0;
/// The states over which that chance is averaged.
const PROBES: usize = 256;
const BISECTIONS: usize = 20;
/// A state this many radii away adds nothing to a sum of weights.
const OUT_OF_REACH: f64 = 40.0;
/// The most distances that are kept from one bisection to the next.
const KEPT: usize = 1 << 23;

pub(super) struct Pseudoperiodic {
    /// The first coordinate of each state.
    values: Vec<f64>,
    envelope: Envelope,
}

impl Pseudoperiodic {
    pub(super) fn new(x: &[f64], options: &SurrogateOptions) -> Result<Self> {
        let series = Series::new(x)?;
        let states = series.states(series.lags(options.dimension, options.delay, Some(0))?, 2)?;
        let radius = match options.radius {
            Some(radius) => check::positive("radius", radius).map(|()| radius * series.factor)?,
            None => default_radius(&series, &states)?,
        };
        // A radius below the margin for ties would let rounding choose among equal states.
        let envelope = Envelope::new(&states, radius.max(series.margin))?;
        Ok(Self { values: pass::copy(&x[..states[0].len()])?, envelope })
    }
}

impl Recipe for Pseudoperiodic {
    fn drawer(&self) -> Result<Draw<'_>> {
        Ok(Box::new(|streams, replicate, out| {
            let mut stream = streams.stream(replicate);
            let mut state = stream.random_range(0..self.values.len());
            for stretch in out.chunks_mut(4096) {
                progress::checkpoint()?;
                for value in stretch {
                    *value = self.values[state];
                    state = self.envelope.draw(state, &mut stream) + 1;
                }
            }
            Ok(())
        }))
    }

    fn cost(&self) -> usize {
        100
    }
}

/// The radius at which the mean chance of drawing a state at distance zero is [`FOLLOWING`].
fn default_radius(series: &Series, states: &[&[f64]]) -> Result<f64> {
    let targets = states[0].len() - 1;
    let probes = PROBES.min(targets);
    let (mut low, mut high) = ((1e-6 * series.deviation).ln(), (10.0 * series.deviation).ln());
    // Each probe's distances that are still within reach, once they are few enough to keep.
    let mut kept: Vec<Option<Vec<f64>>> = vec![None; probes];
    let mut chances = vec![0.0; probes];
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        let (rate, reach) = (-(-middle).exp(), OUT_OF_REACH * high.exp());
        let slots = kept.iter_mut().zip(&mut chances).enumerate();
        parallel::for_each(slots, targets, |(probe, (kept, chance))| {
            let mut near = kept.take().map_or_else(|| distances(states, probe * targets / probes), Ok)?;
            near.retain(|&distance| distance <= reach);
            let [same, all] = sums(
                [&near],
                #[inline(always)]
                |[distance]| [if distance <= series.margin { 1.0 } else { 0.0 }, exp(rate * distance)],
            );
            *chance = same / all;
            *kept = (near.len() <= KEPT / probes).then(|| near.into_boxed_slice().into_vec());
            Ok(())
        })?;
        *(if sum(&chances) > FOLLOWING * probes as f64 { &mut low } else { &mut high }) = middle;
    }
    Ok(low.midpoint(high).exp())
}

/// The distances from one state to each that has a successor.
fn distances(states: &[&[f64]], state: usize) -> Result<Vec<f64>> {
    let mut distances = memory::zeros(states[0].len() - 1)?;
    write_distances(states, states.iter().map(|axis| axis[state]), &mut distances);
    Ok(distances)
}
