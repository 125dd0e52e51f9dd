//! The correlation sum and the correlation dimension (Grassberger and Procaccia).

use super::series::{Lags, Series};
use super::shells::{Shells, settle_radii};
use super::trajectory::Trajectory;
use crate::numeric::simd::greater;
use crate::numeric::sort::sorted;
use crate::numeric::sum::{mean, sums};
use crate::runtime::{Result, Table, ensure};

/// Above this correlation sum, the edge of the attractor bends the curve.
const SCALING_END: f64 = 0.02;
/// The fit takes at least this many radii, if it has them.
const FEWEST_RADII: usize = 5;

/// The distance between two states.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Norm {
    /// The largest gap in any coordinate.
    Chebyshev,
    /// The root of the sum of squared gaps.
    Euclidean,
}

impl Norm {
    /// Takes one more coordinate's gap into a distance, which is squared if Euclidean.
    #[inline(always)]
    pub(super) fn join(self, total: f64, gap: f64) -> f64 {
        match self {
            Self::Chebyshev => greater(gap.abs(), total),
            Self::Euclidean => total + gap * gap,
        }
    }
}

/// Options of [`correlation_sum`] and [`correlation_dimension`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CorrelationOptions {
    /// The coordinates from each column: by default 1 for several columns, and estimated for one.
    pub dimension: Option<usize>,
    /// The steps between coordinates.
    pub delay: Option<usize>,
    /// Increasing radii. By default 49, from 1/4096 of the range to the range.
    pub radii: Option<Vec<f64>>,
    /// States at most this far apart in time are no pair.
    pub theiler: Option<usize>,
    /// By default Chebyshev for the sum, and Euclidean for the dimension.
    pub metric: Option<Norm>,
}

/// The result of [`correlation_sum`].
#[derive(Debug, Clone, PartialEq)]
pub struct CorrelationSum {
    /// The radii.
    pub radii: Vec<f64>,
    /// C(r): the share of all pairs that lie within each.
    pub sums: Vec<f64>,
    /// Their number.
    pub pairs: Vec<u64>,
}

/// The result of [`correlation_dimension`].
#[derive(Debug, Clone, PartialEq)]
pub struct CorrelationDimension {
    /// The slope of ln C on ln r.
    pub dimension: f64,
    /// The embedding dimension used.
    pub embedding: usize,
    /// The radii.
    pub radii: Vec<f64>,
    /// C(r) at each.
    pub sums: Vec<f64>,
    /// Which of them were fitted.
    pub used: Vec<bool>,
}

/// The share of the pairs of states that lie within each radius, in O(n²) time and O(n) memory.
///
/// A table is one trajectory, of at most 5,000,000 states.
pub fn correlation_sum<'a>(x: impl Into<Table<'a>>, options: &CorrelationOptions) -> Result<CorrelationSum> {
    let trajectory = Trajectory::new(x.into())?;
    options.sum(&trajectory, options.lags(&trajectory)?, Norm::Chebyshev)
}

/// The least-squares slope of ln C(r) on ln r.
///
/// Given radii are all fitted. Of the default ones it fits those with C ≤ 0.02, at least as many pairs as states, and
/// r at least three times the resolution of the data.
pub fn correlation_dimension<'a>(
    x: impl Into<Table<'a>>,
    options: &CorrelationOptions,
) -> Result<CorrelationDimension> {
    let trajectory = Trajectory::new(x.into())?;
    options.fit(&trajectory, options.lags(&trajectory)?)
}

impl CorrelationOptions {
    pub(crate) fn lags(&self, trajectory: &Trajectory) -> Result<Lags> {
        Shells::check_size(trajectory.columns[0].len())?;
        trajectory.lags(self.dimension, self.delay, self.theiler)
    }

    fn sum(&self, trajectory: &Trajectory, lags: Lags, usual: Norm) -> Result<CorrelationSum> {
        let radii = settle_radii(self.radii.as_deref(), &trajectory.columns)?;
        let reaches: Vec<f64> = radii.iter().map(|&radius| trajectory.columns[0].reach(radius)).collect();
        let states = trajectory.states(lags, lags.states_for_a_pair())?;
        let pairs = Shells::count(&states, self.metric.unwrap_or(usual), lags.theiler, &reaches)?;
        let all = lags.pairs(states[0].len()) as f64;
        Ok(CorrelationSum { radii, sums: pairs.iter().map(|&pairs| pairs as f64 / all).collect(), pairs })
    }

    pub(crate) fn fit(&self, trajectory: &Trajectory, lags: Lags) -> Result<CorrelationDimension> {
        let CorrelationSum { radii, sums, pairs } = self.sum(trajectory, lags, Norm::Euclidean)?;
        let (series, all) = (&trajectory.columns[0], 0..radii.len());
        let fitted = if self.radii.is_some() {
            all.clone().take_while(|&at| radii[at] == 0.0 || pairs[at] == 0).count()..radii.len()
        } else {
            let steps = trajectory.columns.iter().map(resolution).collect::<Result<Vec<_>>>()?;
            let (finest, states) = (3.0 * steps.into_iter().fold(0.0, f64::max), (series.len() - lags.span()) as u64);
            let first = all.clone().take_while(|&at| pairs[at] < states || series.reach(radii[at]) < finest).count();
            first..sums.partition_point(|&sum| sum <= SCALING_END).max(first + FEWEST_RADII).min(radii.len())
        };
        ensure!(fitted.len() >= 2, "fewer than two radii can be fitted: x is too short or coarse, or radii too small");
        let logs = |values: &[f64]| values[fitted.clone()].iter().map(|value| value.ln()).collect::<Vec<_>>();
        let (dimension, _) = slope_and_r2(&logs(&radii), &logs(&sums));
        ensure!(dimension.is_finite(), "the radii are too close together to give a slope");
        let used = all.map(|at| fitted.contains(&at)).collect();
        Ok(CorrelationDimension { dimension, embedding: lags.dimension, radii, sums, used })
    }
}

/// The smallest gap between distinct values, or 0 if there are none.
fn resolution(series: &Series) -> Result<f64> {
    let sorted = sorted(&series.values)?;
    let gaps = sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > series.margin);
    Ok(gaps.reduce(f64::min).unwrap_or(0.0))
}

/// The slope of the least-squares line, and its r², which is 1 for a constant y.
pub(super) fn slope_and_r2(x: &[f64], y: &[f64]) -> (f64, f64) {
    let (x_mean, y_mean) = (mean(x), mean(y));
    let [xx, xy, yy] = sums([x, y], |[x, y]| {
        let (x, y) = (x - x_mean, y - y_mean);
        [x * x, x * y, y * y]
    });
    (xy / xx, if yy > 0.0 { (xy / xx * xy / yy).min(1.0) } else { 1.0 })
}
