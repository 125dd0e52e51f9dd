//! Choosing the dimension of an embedding: false neighbours (Kennel, Brown and Abarbanel) and Cao's curves.

use super::series::{Lags, Series, search};
use crate::numeric::sum::totals;
use crate::runtime::{Result, check, ensure, parallel};

/// A share of false neighbours this close to the smallest is as good as it.
const LEVELLED: f64 = 0.01;
/// Above this share, no dimension has unfolded the attractor.
const UNFOLDED: f64 = 0.05;
const MAX_DIMENSION: usize = 1000;

/// Options of [`embedding_dimension`].
#[derive(Debug, Clone, PartialEq)]
pub struct DimensionOptions {
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// The last dimension tried, at most 1000: 8.
    pub max_dimension: usize,
    /// One window for all dimensions: by default that of dimension 2.
    pub theiler: Option<usize>,
    /// A neighbour is false if the next coordinate differs by more than this many times its distance: 10.
    pub ratio: f64,
    /// It is also false if it then lies more than this many standard deviations away: 2.
    pub size: f64,
}

impl Default for DimensionOptions {
    fn default() -> Self {
        Self { delay: None, max_dimension: 8, theiler: None, ratio: 10.0, size: 2.0 }
    }
}

/// The result of [`embedding_dimension`]. Its curves run over the dimensions 1…`max_dimension`.
#[derive(Debug, Clone, PartialEq)]
pub struct EmbeddingDimension {
    /// The first dimension whose share of false neighbours is within 0.01 of the smallest.
    pub dimension: usize,
    /// Whether the smallest share is at most 0.05.
    pub converged: bool,
    /// The delay used.
    pub delay: usize,
    /// The share of false neighbours.
    pub false_fraction: Vec<f64>,
    /// Cao's E1, which levels off at the dimension.
    pub e1: Vec<f64>,
    /// Cao's E2, which stays near 1 for noise.
    pub e2: Vec<f64>,
}

/// Means over the states of what one more coordinate does to their nearest neighbours.
struct Unfolding {
    false_fraction: f64,
    stretch: f64,
    gap: f64,
}

/// The dimension at which nearest neighbours stop being torn apart by one more coordinate.
///
/// It makes one neighbour search for each dimension: about O(n log n) each, and O(n²) for noise in many.
pub fn embedding_dimension(x: &[f64], options: &DimensionOptions) -> Result<EmbeddingDimension> {
    let series = Series::varying(x)?;
    let lags = options.lags(&series)?;
    let unfold = |index| options.unfold(&series, Lags { dimension: index + 1, ..lags });
    // Short series are shared out by dimension; long ones by state, which holds one tree at a time.
    let dimensions = options.max_dimension + 1;
    let curve: Vec<Unfolding> = if x.len() < 1 << 17 {
        let mut curve = parallel::map(dimensions, 300 * x.len(), |index| unfold(dimensions - 1 - index))?;
        curve.reverse();
        curve
    } else {
        (0..dimensions).map(unfold).collect::<Result<_>>()?
    };
    let false_fraction: Vec<f64> = curve[..options.max_dimension].iter().map(|at| at.false_fraction).collect();
    let (dimension, least) = first_levelled(&false_fraction);
    Ok(EmbeddingDimension {
        dimension,
        converged: least <= UNFOLDED,
        delay: lags.delay,
        false_fraction,
        e1: curve.windows(2).map(|pair| pair[1].stretch / pair[0].stretch).collect(),
        e2: curve.windows(2).map(|pair| pair[1].gap / pair[0].gap).collect(),
    })
}

/// The `dimension` that [`embedding_dimension`] finds, without the dimensions that cannot change it.
pub(super) fn estimate(series: &Series, delay: Option<usize>, theiler: Option<usize>) -> Result<usize> {
    let options = DimensionOptions { delay, theiler, ..DimensionOptions::default() };
    let (lags, mut shares) = (options.lags(series)?, Vec::new());
    for dimension in 1..=options.max_dimension {
        shares.push(options.unfold(series, Lags { dimension, ..lags })?.false_fraction);
        if shares[first_levelled(&shares).0 - 1] <= LEVELLED {
            break;
        }
    }
    Ok(first_levelled(&shares).0)
}

/// The first dimension that is as good as the best, and the best share.
fn first_levelled(shares: &[f64]) -> (usize, f64) {
    let least = shares.iter().copied().fold(1.0, f64::min);
    (1 + shares.iter().take_while(|&&share| share > least + LEVELLED).count(), least)
}

impl DimensionOptions {
    /// The lags, with the further coordinate as the horizon.
    fn lags(&self, series: &Series) -> Result<Lags> {
        let highest = self.max_dimension;
        ensure!((1..=MAX_DIMENSION).contains(&highest), "max_dimension must lie in 1…{MAX_DIMENSION}, not {highest}");
        check::positive("ratio", self.ratio)?;
        check::positive("size", self.size)?;
        let lags = series.lags(2, self.delay, self.theiler)?.ahead(None)?;
        Lags { dimension: highest + 1, ..lags }.count(series.len(), lags.states_for_neighbors(1))?;
        Ok(lags)
    }

    fn unfold(&self, series: &Series, lags: Lags) -> Result<Unfolding> {
        let further = &series.values[lags.dimension * lags.delay..];
        let found = search(&series.states(lags, 1)?, 1)?.for_points(2, |searcher, (), state, out| {
            if let [neighbor] = searcher.nearest(&series.nearest_apart(lags, state)) {
                (out[0], out[1]) = (neighbor.distance, (further[state] - further[neighbor.index as usize]).abs());
            }
            Ok(())
        })?;
        let neighbored = found.as_chunks().0.iter().filter(|[distance, _]| *distance > 0.0);
        let [count, torn, stretch, gap] = totals(neighbored.map(|&[distance, gap]| {
            let longer = (distance * distance + gap * gap).sqrt();
            let is_false = gap > self.ratio * (distance + series.margin) || longer > self.size * series.deviation;
            [1.0, f64::from(is_false), longer / distance, gap]
        }));
        ensure!(count > 0.0, "the states of x in {} dimensions are all equal, so none has a neighbour", lags.dimension);
        // A gap below the margin is none, and two of those have the ratio 1.
        Ok(Unfolding { false_fraction: torn / count, stretch: stretch / count, gap: (gap / count).max(series.margin) })
    }
}
