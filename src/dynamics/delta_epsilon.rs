//! Kaplan's δ–ε test: how far apart do the images of close states lie?

use super::correlation::Norm;
use super::series::{Lags, Series, search};
use super::shells::{Shells, settle_radii};
use crate::numeric::neighbors::Search;
use crate::numeric::sort::select;
use crate::runtime::{Result, memory, progress};

/// Options of [`delta_epsilon`].
#[derive(Debug, Clone, PartialEq)]
pub struct DeltaEpsilonOptions {
    /// The number of coordinates of a state: 3.
    pub dimension: usize,
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// The steps from a state to its image.
    pub horizon: Option<usize>,
    /// Increasing radii. By default 49, from 1/4096 of the range to the range.
    pub radii: Option<Vec<f64>>,
    /// States at most this far apart in time are no pair.
    pub theiler: Option<usize>,
}

impl Default for DeltaEpsilonOptions {
    fn default() -> Self {
        Self { dimension: 3, delay: None, horizon: None, radii: None, theiler: None }
    }
}

/// The result of [`delta_epsilon`].
#[derive(Debug, Clone, PartialEq)]
pub struct DeltaEpsilon {
    /// The mean ε of the closest pairs, as many as there are states, over the rms distance of unrelated states.
    pub closest: f64,
    /// The radii that hold a pair.
    pub radii: Vec<f64>,
    /// The mean distance between the images of the pairs within each.
    pub epsilon: Vec<f64>,
    /// Their number.
    pub pairs: Vec<u64>,
}

/// The mean distance ε between the images of the pairs of states within each radius, in O(n²) time and O(n) memory.
///
/// It falls to 0 with the radius only if the system is deterministic. It takes at most 5,000,000 states.
pub fn delta_epsilon(x: &[f64], options: &DeltaEpsilonOptions) -> Result<DeltaEpsilon> {
    let series = Series::varying(x)?;
    let lags = options.lags(&series)?;
    let mut radii = settle_radii(options.radii.as_deref(), std::slice::from_ref(&series))?;
    let (closest, shells) = closest_and_shells(&series, lags)?;
    let mut totals = shells.totals(&radii.iter().map(|&radius| series.reach(radius)).collect::<Vec<_>>())?;
    let empty = totals.pairs.partition_point(|&pairs| pairs == 0);
    let means = totals.images.iter().zip(&totals.pairs).map(|(total, &pairs)| total / pairs as f64 / series.factor);
    let epsilon = means.skip(empty).collect();
    Ok(DeltaEpsilon { closest, radii: radii.split_off(empty), epsilon, pairs: totals.pairs.split_off(empty) })
}

impl DeltaEpsilonOptions {
    pub(crate) fn lags(&self, series: &Series) -> Result<Lags> {
        Shells::check_size(series.len())?;
        series.lags(self.dimension, self.delay, self.theiler)?.ahead(self.horizon)
    }

    /// `closest` alone, which visits few pairs.
    pub(crate) fn closest(series: &Series, lags: Lags) -> Result<f64> {
        Ok(closest_and_shells(series, lags)?.0)
    }
}

fn closest_and_shells(series: &Series, lags: Lags) -> Result<(f64, Shells)> {
    let states = series.states(lags, lags.states_for_a_pair())?;
    let (search, images) = (search(&states, 2)?, series.coordinates(lags, lags.horizon, states[0].len()));
    let shells = Shells::new(&states, Some(&images), search.order(), Norm::Euclidean, lags.theiler)?;
    let totals = shells.totals(&[closest_radius(&search, &states, lags.theiler)? + series.margin])?;
    let unrelated = series.deviation * (2.0 * lags.dimension as f64).sqrt();
    Ok((totals.images[0] / totals.pairs[0] as f64 / unrelated, shells))
}

/// The N-th smallest distance among the pairs of N states; ∞ if there are fewer pairs.
fn closest_radius(search: &Search, states: &[&[f64]], theiler: usize) -> Result<f64> {
    let wanted = states[0].len();
    let (mut searcher, mut kept, mut bound) = (search.searcher(), memory::with_capacity(3 * wanted)?, f64::INFINITY);
    for (visited, &state) in search.order().iter().enumerate() {
        searcher.aim(states.iter().map(|axis| axis[state as usize]));
        searcher.within(bound, |distance, others| {
            if distance < bound {
                let earlier = others.partition_point(|&other| other as usize <= state as usize + theiler);
                kept.extend(std::iter::repeat_n(distance, others.len() - earlier));
            }
        });
        if kept.len() >= if visited + 1 == wanted { wanted } else { wanted + wanted / 2 } {
            bound = select(&mut kept, wanted - 1);
            kept.truncate(wanted);
        }
        if visited % 16 == 0 {
            progress::checkpoint()?;
        }
    }
    Ok(bound)
}
