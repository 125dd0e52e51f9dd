//! Redundancy (Paluš): the information that the coordinates of a state share.

use faer::{Mat, Side};

use super::boxes::{entropy_of_counts, settle_bins, state_boxes, tally};
use super::matches::Matches;
use super::series::{Lags, Series};
use crate::numeric::ranks::average_ranks;
use crate::numeric::sort;
use crate::numeric::sum::{mean, min_max, sums};
use crate::runtime::{Result, check, ensure, memory, parallel, pass};

/// How [`redundancy`] estimates an entropy.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RedundancyMethod {
    /// Shannon's, from equally filled boxes.
    #[default]
    Boxes,
    /// −ln of the Chebyshev correlation sum at one radius.
    Correlation,
    /// That of a Gaussian process with the same correlations.
    Linear,
}

/// Options of [`redundancy`].
#[derive(Debug, Clone, PartialEq)]
pub struct RedundancyOptions {
    /// The number of coordinates of a state: 2, which gives the mutual information.
    pub dimension: usize,
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// The estimator.
    pub method: RedundancyMethod,
    /// For boxes: their number along each axis. By default the largest b with b^(m+1) at most the number of states.
    pub bins: Option<usize>,
    /// For the correlation sum: half a standard deviation by default.
    pub radius: Option<f64>,
    /// For the correlation sum: the Theiler window.
    pub theiler: Option<usize>,
}

impl Default for RedundancyOptions {
    fn default() -> Self {
        Self { dimension: 2, delay: None, method: RedundancyMethod::default(), bins: None, radius: None, theiler: None }
    }
}

/// The sum of the entropies of a state's coordinates, less their joint entropy, in nats.
pub fn redundancy(x: &[f64], options: &RedundancyOptions) -> Result<f64> {
    let series = Series::varying(x)?;
    options.measure(&series, options.lags(&series)?)
}

impl RedundancyOptions {
    pub(crate) fn lags(&self, series: &Series) -> Result<Lags> {
        let counts_pairs = self.method == RedundancyMethod::Correlation;
        series.lags(self.dimension, self.delay, if counts_pairs { self.theiler } else { Some(0) })
    }

    pub(crate) fn measure(&self, series: &Series, lags: Lags) -> Result<f64> {
        let states = lags.count(series.len(), lags.states_for_a_pair())?;
        let bins = settle_bins(self.bins, lags.dimension + 1, states)?;
        let reach = match self.radius {
            Some(radius) => check::non_negative("radius", radius).map(|()| series.reach(radius))?,
            None => series.deviation / 2.0 + series.margin,
        };
        match self.method {
            RedundancyMethod::Boxes => of_boxes(series, lags, states, bins),
            RedundancyMethod::Correlation => of_pairs(series, lags, states, reach),
            RedundancyMethod::Linear => of_correlations(&series.coordinates(lags, 0, states)),
        }
    }
}

/// The redundancy, given the joint entropy of the coordinates that start at an offset.
fn shared(lags: Lags, cost: usize, entropy: impl Fn(usize, Lags) -> Result<f64> + Sync) -> Result<f64> {
    let parts = parallel::map(lags.dimension + 1, cost, |part| match part.checked_sub(1) {
        None => entropy(0, lags),
        Some(axis) => entropy(axis * lags.delay, Lags { dimension: 1, ..lags }),
    })?;
    Ok(parts[1..].iter().sum::<f64>() - parts[0])
}

fn of_boxes(series: &Series, lags: Lags, states: usize, bins: usize) -> Result<f64> {
    let twice_n = 2 * series.len() as u128;
    let label = |rank: f64| (bins as u128 * u128::from((2.0 * rank) as u64 - 1) / twice_n) as u32;
    let labels = pass::map(&average_ranks(&series.values)?, label)?;
    let redundancy = shared(lags, 2 * states, |offset, lags| {
        let (boxes, bound) = state_boxes(&labels[offset..], bins, lags, states)?;
        Ok(entropy_of_counts(&tally(&boxes, bound)?))
    })?;
    Ok(redundancy.max(0.0))
}

fn of_pairs(series: &Series, lags: Lags, states: usize, reach: f64) -> Result<f64> {
    Matches::check_size(&series.values, reach, lags, states)?;
    shared(lags, 100 * states, |offset, lags| {
        let values = &series.values[offset..][..states + lags.span()];
        let within = match lags.dimension {
            1 => close_values(values, reach, lags.theiler)?,
            _ => Matches::new(values, reach, lags, states)?.pairs()?[0],
        };
        ensure!(within > 0, "no two states of x lie within the radius; use a larger radius or more values");
        Ok((lags.pairs(states) as f64 / within as f64).ln())
    })
}

/// The pairs of values outside the Theiler window that differ by at most `reach`, in O(n log n + nw).
fn close_values(x: &[f64], reach: f64, theiler: usize) -> Result<u64> {
    let (sorted, mut low, mut all) = (sort::sorted(x)?, 0, 0);
    for (rank, value) in sorted.iter().enumerate() {
        low += sorted[low..].iter().take_while(|&other| value - other > reach).count();
        all += (rank - low) as u64;
    }
    let window = parallel::map(theiler, x.len() / 4, |gap| {
        let pairs = [&x[gap + 1..], &x[..x.len() - gap - 1]];
        Ok(sums(pairs, |[a, b]| [if (a - b).abs() <= reach { 1.0 } else { 0.0 }])[0] as u64)
    })?;
    Ok(all - window.iter().sum::<u64>())
}

/// −½ ln det of the correlation matrix.
fn of_correlations(coordinates: &[&[f64]]) -> Result<f64> {
    let (m, states) = (coordinates.len(), coordinates[0].len());
    let varying = coordinates.iter().map(|axis| min_max(axis)).all(|(low, high)| low < high);
    ensure!(varying, "a coordinate of the states of x is constant, so it has no correlations");
    memory::elements::<f64>(&[m, m, 4096])?;
    let means: Vec<f64> = coordinates.iter().map(|axis| mean(axis)).collect();
    let products = parallel::map(m, m * states / 4, |i| {
        let product = |j: usize| {
            let (first, second) = (means[i], means[j]);
            sums([coordinates[i], coordinates[j]], |[a, b]| [(a - first) * (b - second)])[0]
        };
        Ok((0..=i).map(product).collect::<Vec<_>>())
    })?;
    let correlation = |i: usize, j: usize| products[i.max(j)][i.min(j)] / (products[i][i] * products[j][j]).sqrt();
    let Ok(factor) = Mat::from_fn(m, m, correlation).llt(Side::Lower) else { return Ok(f64::INFINITY) };
    Ok((0..m).map(|i| -factor.L()[(i, i)].ln()).sum::<f64>() + 0.0)
}
