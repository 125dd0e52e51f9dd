//! A checked series, and the rules that all methods share: the time scale, default lags and the margin for ties.

use std::sync::OnceLock;

use crate::numeric::centering::Centering;
use crate::numeric::neighbors::{Distance, Query, Search};
use crate::numeric::simd::vectorized;
use crate::runtime::{Columns, Error, Result, Table, check, ensure, invalid, memory, parallel, pass};
use crate::series::lag_products::autocorrelation;

/// Distances that differ by less than this share of the largest value differ by rounding alone.
const TIE_SHARE: f64 = 1.0 / (1_u64 << 49) as f64;

/// Finite values, multiplied by a power of two so that their squares stay in range. All fields are in those units.
#[derive(Debug, Clone)]
pub(crate) struct Series {
    pub(crate) values: Vec<f64>,
    /// What the caller's values were multiplied by.
    pub(crate) factor: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
    pub(crate) mean: f64,
    /// The standard deviation, with divisor n.
    pub(crate) deviation: f64,
    /// η: distances this close are equal.
    pub(crate) margin: f64,
    time_scale: OnceLock<usize>,
}

/// An embedding with every default filled in.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Lags {
    pub(crate) dimension: usize,
    pub(crate) delay: usize,
    /// How far ahead a state's image lies; 0 for methods that need none.
    pub(crate) horizon: usize,
    pub(crate) theiler: usize,
}

impl Series {
    /// A series that may be constant.
    pub(crate) fn new(x: &[f64]) -> Result<Self> {
        check::min_length("x", x.len(), 2)?;
        let centering = Centering::checked("x", x)?;
        Self::scaled(x, centering, centering.factor)
    }

    pub(crate) fn varying(x: &[f64]) -> Result<Self> {
        let series = Self::new(x)?;
        check_varying(!series.is_constant()).map(|()| series)
    }

    /// The values times a power of two, given their own `centering`.
    pub(super) fn scaled(x: &[f64], centering: Centering, factor: f64) -> Result<Self> {
        ensure!(x.len() < check::MAX_ROWS, "x must have fewer than {} values", check::MAX_ROWS);
        let (values, shrink) = (pass::map(x, move |value| value * factor)?, factor / centering.factor);
        let (low, high, mean) = (centering.low * factor, centering.high * factor, centering.scaled_mean() * shrink);
        let deviation = (centering.squares(x) / x.len() as f64).sqrt() * shrink;
        let margin = TIE_SHARE * high.max(-low);
        Ok(Self { values, factor, low, high, mean, deviation, margin, time_scale: OnceLock::new() })
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.low == self.high
    }

    /// The values less their mean, over their standard deviation; zeros if they are constant.
    pub(crate) fn standardized(&self) -> Result<Vec<f64>> {
        let inverse = if self.is_constant() { 0.0 } else { self.deviation.recip() };
        let mean = self.mean;
        pass::map(&self.values, move |value| (value - mean) * inverse)
    }

    /// The largest distance that is within `radius`, which is in the caller's units.
    pub(super) fn reach(&self, radius: f64) -> f64 {
        radius * self.factor + self.margin
    }

    /// L: the first lag at which the autocorrelation is at most 1 − 1/e, held within 1…n/20.
    pub(super) fn time_scale(&self) -> Result<usize> {
        if let Some(&known) = self.time_scale.get() {
            return Ok(known);
        }
        let (longest, level) = (self.len() / 20, 1.0 - (-1.0_f64).exp());
        let mut found = (self.is_constant() || longest <= 1).then_some(1);
        // Most series get there within a few lags, which direct sums give more cheaply than a transform.
        for lags in [4, 48, longest] {
            if found.is_none() {
                let curve = autocorrelation(&self.values, lags.min(longest))?;
                found = curve.iter().position(|&value| value <= level).or((lags >= longest).then_some(longest));
            }
        }
        Ok(*self.time_scale.get_or_init(|| found.unwrap_or(longest)))
    }

    /// The delay that was given, else the time scale.
    pub(super) fn delay(&self, given: Option<usize>) -> Result<usize> {
        given.map_or_else(|| self.time_scale(), |delay| check::at_least("delay", delay, 1).map(|()| delay))
    }

    /// Settles the lags of a method that needs no images.
    pub(crate) fn lags(&self, dimension: usize, delay: Option<usize>, theiler: Option<usize>) -> Result<Lags> {
        check::at_least("dimension", dimension, 1)?;
        let mut lags = Lags { dimension, delay: self.delay(delay)?, horizon: 0, theiler: 0 };
        lags.theiler = match theiler {
            Some(window) => window,
            None => lags.span().saturating_add(3 * self.time_scale()?).min(self.len() / 10),
        };
        Ok(lags)
    }

    /// The coordinates of the states that have an image, if there are at least `least` of them.
    pub(crate) fn states(&self, lags: Lags, least: usize) -> Result<Vec<&[f64]>> {
        let count = lags.count(self.len(), least)?;
        memory::elements::<f64>(&[count, lags.dimension])?;
        Ok(self.coordinates(lags, 0, count))
    }

    /// The coordinates of `count` states, from state `first` on.
    pub(super) fn coordinates(&self, lags: Lags, first: usize, count: usize) -> Vec<&[f64]> {
        (0..lags.dimension).map(|axis| &self.values[first + axis * lags.delay..][..count]).collect()
    }

    /// The query for a state's nearest neighbours outside its Theiler window.
    pub(super) fn nearest(&self, lags: Lags, state: usize, count: usize) -> Query {
        let exclude = state.saturating_sub(lags.theiler)..state + lags.theiler + 1;
        Query { count, exclude, tolerance: self.margin, ..Query::default() }
    }

    /// The query for the nearest of those that are at a distance other than zero.
    pub(super) fn nearest_apart(&self, lags: Lags, state: usize) -> Query {
        Query { beyond: Some(self.margin), ..self.nearest(lags, state, 1) }
    }
}

impl Lags {
    /// The same with a horizon, which defaults to the delay.
    pub(super) fn ahead(self, horizon: Option<usize>) -> Result<Self> {
        let horizon = horizon.unwrap_or(self.delay);
        check::at_least("horizon", horizon, 1)?;
        Ok(Self { horizon, ..self })
    }

    /// The steps from a state's first coordinate to its last.
    pub(super) fn span(self) -> usize {
        (self.dimension - 1).saturating_mul(self.delay)
    }

    /// How many states among `length` values have an image, if at least `least` do.
    pub(super) fn count(self, length: usize, least: usize) -> Result<usize> {
        let lost = self.span().saturating_add(self.horizon);
        require(length, lost.saturating_add(least))?;
        Ok(length - lost)
    }

    /// The states it takes for each to have so many neighbours outside its Theiler window.
    pub(super) fn states_for_neighbors(self, neighbors: usize) -> usize {
        self.theiler.saturating_mul(2).saturating_add(neighbors).saturating_add(1)
    }

    /// The states it takes to make one pair.
    pub(super) fn states_for_a_pair(self) -> usize {
        self.theiler.saturating_add(2)
    }

    /// The number of pairs among so many states.
    pub(super) fn pairs(self, states: usize) -> u64 {
        let free = (states - self.theiler) as u64;
        free * (free - 1) / 2
    }
}

/// Readies the states of scaled series for a query each, of about so many neighbours.
pub(crate) fn search(states: &[&[f64]], neighbors: usize) -> Result<Search> {
    let search = Search::new(states, Distance::euclidean(states.len(), 4.0), neighbors)?;
    search.check_queries(states[0].len()).map(|()| search)
}

/// Writes the Euclidean distances from a point to the first states.
pub(crate) fn write_distances(states: &[&[f64]], point: impl Iterator<Item = f64>, out: &mut [f64]) {
    vectorized(
        #[inline(always)]
        || {
            out.fill(0.0);
            for (axis, own) in states.iter().zip(point) {
                out.iter_mut().zip(*axis).for_each(|(total, value)| *total += (value - own) * (value - own));
            }
            out.iter_mut().for_each(|total| *total = total.sqrt());
        },
    );
}

pub(super) fn check_varying(varies: bool) -> Result<()> {
    ensure!(varies, "x is constant, so it has no dynamics to measure");
    Ok(())
}

/// Refuses a series that is too short for the options.
pub(super) fn require(length: usize, needed: usize) -> Result<()> {
    ensure!(length >= needed, "with these options, x needs at least {needed} values, but has {length}");
    Ok(())
}

/// A statistic of one series, for each column of a table. An error names the column.
///
/// ```
/// use nns_rs::dynamics::{each_column, henon, time_asymmetry};
///
/// let orbit = henon(500, &Default::default())?;
/// assert_eq!(each_column(&orbit, |x| time_asymmetry(x, 1))?.len(), 2);
/// # Ok::<(), nns_rs::Error>(())
/// ```
pub fn each_column<'a>(x: impl Into<Table<'a>>, statistic: impl Fn(&[f64]) -> Result<f64> + Sync) -> Result<Vec<f64>> {
    let table = x.into();
    check::finite_table("x", table)?;
    let columns = Columns::of(table)?;
    parallel::map(columns.len(), 50 * table.rows(), |column| {
        statistic(&columns[column]).map_err(|error| match error {
            Error::Invalid(cause) if columns.len() > 1 => invalid!("for {}: {cause}", table.describe("x", column)),
            other => other,
        })
    })
}
