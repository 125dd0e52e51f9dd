//! Sorts samples into layers: the first is dominated by none, and each later one only from the layers before it.
//!
//! Dominance is transitive. So samples are visited with the dominating ones first, each is tested only against
//! those already placed, and the first layer that does not dominate it is found by bisection.

use std::cmp::Ordering;

use super::Form;
use super::order::Sample;
use super::signature::{Features, Signature, Signer};
use crate::comparison::samples::{SortedSamples, magnitude};
use crate::moments::Expectiles;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::sums;
use crate::runtime::{Result, parallel, pool, progress};

/// Up to this many samples are tested in parallel against those placed before, and then in turn against each other.
const BATCH: usize = 128;
/// Tests of long samples are slow, so their batches hold about this many values, and little is left to do in turn.
const BATCH_VALUES: usize = 1 << 17;

/// The first `depth` layers, each listed by increasing lower partial moment about the largest value left.
pub(super) fn layers(samples: &SortedSamples, form: Form, depth: usize) -> Result<Vec<Vec<usize>>> {
    let field = Field::new(samples, form)?;
    let mut ranked: Vec<usize> = (0..samples.len()).collect();
    ranked.sort_unstable_by(|&a, &b| field.rank(a, b));
    // Samples with the same values share a fate, so one stands for all.
    let mut copies: Vec<&[usize]> = ranked.chunk_by(|&a, &b| field.rank(a, b).is_eq()).collect();
    field.settle_near_ties(&mut copies)?;

    let mut layers: Vec<Layer> = Vec::new();
    let steps = progress::Steps::new(copies.len());
    for batch in copies.chunks((BATCH_VALUES / samples.usual_length()).max(2 * pool::threads()).min(BATCH)) {
        let cost = layers.first().map_or(0, |layer| layer.members.len() + samples.usual_length());
        let levels = parallel::map(batch.len(), cost, |at| field.level(batch[at][0], &layers, |_| 0))?;
        layers.iter_mut().for_each(|layer| layer.tested = layer.members.len());
        for (&member, level) in batch.iter().zip(levels) {
            let level = level + field.level(member[0], &layers[level..], |layer| layer.tested)?;
            if level < depth {
                layers.resize_with(layers.len().max(level + 1), Layer::default);
                layers[level].members.push(member);
                layers[level].ceilings.push(field.entrants[member[0]].signature.ceiling);
            }
            steps.advance(1)?;
        }
    }
    list(samples, form, layers.iter().map(|layer| layer.members.concat()).collect())
}

#[derive(Default)]
struct Layer<'a> {
    /// Each member is a set of samples with the same values.
    members: Vec<&'a [usize]>,
    ceilings: Vec<Features>,
    /// The members that came before the present batch.
    tested: usize,
}

struct Entrant<'a> {
    sample: Sample<'a>,
    signature: Signature,
}

struct Field<'a> {
    entrants: Vec<Entrant<'a>>,
    form: Form,
}

impl<'a> Field<'a> {
    fn new(samples: &'a SortedSamples, form: Form) -> Result<Self> {
        let signer = Signer::new(samples, form);
        let scratch = || Ok(Expectiles::default());
        let entrants = parallel::map_with(samples.len(), 200 + samples.usual_length(), scratch, |expectiles, j| {
            let sample = Sample::new(samples.get(j));
            Ok(Entrant { signature: signer.sign(&sample, expectiles), sample })
        })?;
        Ok(Self { entrants, form })
    }

    /// The order of the signatures' sums, highest first, and then of the values.
    fn rank(&self, a: usize, b: usize) -> Ordering {
        let (a, b) = (&self.entrants[a], &self.entrants[b]);
        let by_values = || b.sample.values.partial_cmp(a.sample.values).unwrap_or(Ordering::Equal);
        b.signature.most.total_cmp(&a.signature.most).then_with(by_values)
    }

    fn may_dominate(&self, a: usize, b: usize) -> bool {
        self.entrants[a].signature.ceiling.reach(&self.entrants[b].signature.floor)
    }

    fn dominates(&self, a: usize, b: usize) -> Result<bool> {
        self.entrants[a].sample.dominates(&self.entrants[b].sample, self.form)
    }

    /// Where signatures are too alike to say which of two samples could dominate, puts the run that holds them
    /// in order of how often each is dominated within it.
    fn settle_near_ties(&self, ranked: &mut [&[usize]]) -> Result<()> {
        let signature = |at: usize| &self.entrants[ranked[at][0]].signature;
        let run_ends = parallel::map(ranked.len(), 10, |at| {
            let alike = (at + 1..ranked.len()).take_while(|&later| signature(later).most >= signature(at).least);
            Ok(alike.filter(|&later| self.may_dominate(ranked[later][0], ranked[at][0])).last().unwrap_or(at) + 1)
        })?;
        let (mut start, mut end) = (0, 0);
        for (at, run_end) in run_ends.into_iter().enumerate() {
            end = run_end.max(end);
            if at + 1 == end {
                self.order_by_defeats(&mut ranked[start..end])?;
                start = end;
            }
        }
        Ok(())
    }

    fn order_by_defeats(&self, run: &mut [&[usize]]) -> Result<()> {
        if run.len() == 1 {
            return Ok(());
        }
        let mut counted = parallel::map(run.len(), run.len() * self.entrants[run[0][0]].sample.values.len(), |at| {
            let mut rivals = run.iter().filter(|rival| self.may_dominate(rival[0], run[at][0]));
            let defeats = rivals.try_fold(0, |defeats, rival| {
                progress::checkpoint()?;
                self.dominates(rival[0], run[at][0]).map(|wins| defeats + usize::from(wins))
            })?;
            Ok((defeats, run[at]))
        })?;
        counted.sort_by_key(|&(defeats, _)| defeats);
        run.iter_mut().zip(counted).for_each(|(slot, (_, member))| *slot = member);
        Ok(())
    }

    /// How many of the layers dominate a sample, judging by their members from `first` on.
    fn level(&self, sample: usize, layers: &[Layer], first: fn(&Layer) -> usize) -> Result<usize> {
        let (mut low, mut high) = (0, layers.len());
        while low < high {
            let middle = (low + high) / 2;
            if self.is_dominated(sample, &layers[middle], first(&layers[middle]))? {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    fn is_dominated(&self, sample: usize, layer: &Layer, mut next: usize) -> Result<bool> {
        let floor = self.entrants[sample].signature.floor;
        while let Some(passed) = first_to_reach(&layer.ceilings[next..], floor) {
            next += passed + 1;
            if self.dominates(layer.members[next - 1][0], sample)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn first_to_reach(ceilings: &[Features], floor: Features) -> Option<usize> {
    vectorized(
        #[inline(always)]
        || ceilings.iter().position(|ceiling| ceiling.reach(&floor)),
    )
}

/// Orders each layer by its samples' moments about the largest value outside the layers before it, then by index.
fn list(samples: &SortedSamples, form: Form, mut layers: Vec<Vec<usize>>) -> Result<Vec<Vec<usize>>> {
    let highest = |sample: usize| samples.get(sample)[samples.get(sample).len() - 1];
    let mut by_highest: Vec<usize> = (0..samples.len()).collect();
    by_highest.sort_unstable_by(|&a, &b| highest(a).total_cmp(&highest(b)));
    let mut listed = vec![false; samples.len()];
    for layer in &mut layers {
        while by_highest.pop_if(|sample| listed[*sample]).is_some() {}
        let target = highest(by_highest[by_highest.len() - 1]);
        let factor = unit_factor(layer.iter().map(|&j| magnitude(samples.get(j))).fold(target.abs(), f64::max));
        let mut keyed = parallel::map(layer.len(), 20 + samples.usual_length() / 4, |at| {
            let values = samples.get(layer[at]);
            let moments = sums([values], |[value]| {
                let shortfall = target * factor - value * factor;
                [shortfall, shortfall * shortfall, shortfall * shortfall * shortfall]
            });
            Ok((moments[form.degree() - 1] / values.len() as f64, layer[at]))
        })?;
        keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        *layer = keyed.into_iter().map(|(_, sample)| sample).collect();
        layer.iter().for_each(|&sample| listed[sample] = true);
    }
    Ok(layers)
}
