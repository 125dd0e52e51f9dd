//! Sums of a Gaussian's derivatives over all pairs of rows. Lengths here are in units of the data's spread.

use std::borrow::Cow;
use std::f64::consts::TAU;

use super::binning::{MAX_BINS, bins};
use super::line::Line;
use super::sample::Sample;
use crate::numeric::centering::Centering;
use crate::numeric::elementary::exp;
use crate::numeric::quantile::of_unsorted;
use crate::numeric::sum::{dot, sums};
use crate::runtime::{Lazy, Result, memory, progress};
use crate::series::lag_products::lag_products;
use crate::smoothers::local::sums::gauss_transform::{BATCH, GaussTransform};
use crate::smoothers::local::sums::sites::sweep;

/// Pairs are counted by distance in bins of a hundredth of a pilot bandwidth, which then serve from half to twice it.
const BINS_A_PILOT: f64 = 100.0;
/// Pairs more bins apart add nothing: that is eight of the widest pilot bandwidth that the bins serve.
const LAGS: usize = 16 * BINS_A_PILOT as usize;

/// The fourth or sixth derivative of e^(−t²/2), over that function.
#[inline(always)]
fn hermite(order: usize, t: f64) -> f64 {
    let s = t * t;
    if order == 4 { (s - 6.0) * s + 3.0 } else { ((s - 15.0) * s + 45.0) * s - 15.0 }
}

/// Sums over all pairs of rows.
pub(super) struct Pairs<'a> {
    /// With tied rows merged, where that leaves few.
    sample: Cow<'a, Sample>,
    /// The number of rows before that, and their effective number.
    sizes: (f64, f64),
    spread: f64,
    counted: Option<Counted>,
    /// Once binning has failed, the rows are sorted, and exact sums are the cheaper.
    is_exact: bool,
    line: Lazy<Line>,
}

/// The weight of the ordered pairs at each of some distances.
struct Counted {
    pilot: f64,
    distances: Vec<f64>,
    weights: Vec<f64>,
}

/// The weight of the ordered pairs at each multiple of a `width`.
fn binned_pairs(sample: &Sample, width: f64) -> Result<Vec<f64>> {
    let (low, high) = sample.ranges[0];
    let bins = bins(sample, low, width, ((high - low) / width + 2.0) as usize)?;
    let scaling = Centering::of(&bins).about_zero();
    let mut weights = lag_products((&bins, scaling), (&bins, scaling), bins.len().min(LAGS) - 1)?;
    weights.iter_mut().for_each(|weight| *weight *= 2.0 / scaling.factor.powi(2));
    weights[0] /= 2.0;
    Ok(weights)
}

/// The same where tails are too long to bin: the middle is binned, and the pairs with a row outside it are counted one
/// by one. It is `None` if those are many.
fn pairs_with_tails(sample: &Sample, width: f64) -> Result<Option<Vec<f64>>> {
    let (x, reach) = (&sample.columns[0], (LAGS - 1) as f64 * width);
    let (middle, radius) = (of_unsorted(x, 0.5)?, (MAX_BINS / 2.0 - 2.0) * width);
    let is_outside = |value: f64| (value - middle).abs() > radius;
    // Rows just inside can still be paired with those outside.
    let outer = (0..x.len()).filter(|&row| (x[row] - middle).abs() > radius - reach);
    let outer: Vec<usize> = outer.take(x.len() / 8 + 1).collect();
    if outer.len() > x.len() / 8 {
        return Ok(None);
    }
    let mut rows: Vec<_> = outer.iter().map(|&row| (x[row], sample.weight(row))).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let merged = |ties: &[(f64, f64)]| (ties[0].0, ties.iter().map(|row| row.1).sum::<f64>());
    let rows: Vec<_> = rows.chunk_by(|a, b| a.0 == b.0).map(merged).collect();
    let (mut weights, mut budget) = (vec![0.0; LAGS + 1], 16 * x.len());
    for (at, &(value, weight)) in rows.iter().enumerate() {
        progress::checkpoint()?;
        let near = &rows[at + 1..][..rows[at + 1..].partition_point(|other| other.0 - value < reach)];
        let Some(left) = budget.checked_sub(near.len()) else { return Ok(None) };
        budget = left;
        weights[0] += if is_outside(value) { weight * weight } else { 0.0 };
        for &(other, other_weight) in near.iter().filter(|other| is_outside(value) || is_outside(other.0)) {
            let (place, both) = ((other - value) / width, 2.0 * weight * other_weight);
            let (lag, share) = (place as usize, place - (place as usize) as f64);
            weights[lag] += both * (1.0 - share);
            weights[lag + 1] += both * share;
        }
    }
    let inner = sample.without(outer.into_iter().filter(|&row| is_outside(x[row])))?;
    weights.iter_mut().zip(binned_pairs(&inner, width)?).for_each(|(weight, binned)| *weight += binned);
    Ok(Some(weights))
}

impl<'a> Pairs<'a> {
    pub(super) fn new(sample: &'a Sample, spread: f64) -> Self {
        let sizes = (sample.len() as f64, sample.effective_size());
        let sample = sample.merged().map_or(Cow::Borrowed(sample), Cow::Owned);
        Self { sample, sizes, spread, counted: None, is_exact: false, line: Lazy::default() }
    }

    /// ψ: the estimate, at a `pilot` bandwidth, of the mean of the density's derivative of this order.
    pub(super) fn functional(&mut self, order: usize, pilot: f64) -> Result<f64> {
        if !self.is_exact && self.counted.as_ref().is_none_or(|counted| !(0.5..=2.0).contains(&(pilot / counted.pilot)))
        {
            self.counted = self.count(pilot)?;
            self.is_exact = self.counted.is_none();
        }
        let scale = pilot.recip();
        let total = match &self.counted {
            Some(Counted { distances, weights, .. }) => sums(
                [distances, weights],
                #[inline(always)]
                |[distance, weight]| {
                    [weight * hermite(order, distance * scale) * exp(-0.5 * (distance * scale).powi(2))]
                },
            )[0],
            None => self.exactly(order, pilot)?,
        };
        let (rows, n) = self.sizes;
        Ok(total / (rows * rows) * n / (n - 1.0) / TAU.sqrt() * scale.powi(order as i32 + 1))
    }

    /// It is `None` if that would take longer than exact sums.
    fn count(&self, pilot: f64) -> Result<Option<Counted>> {
        let (sample, (low, high)) = (&*self.sample, self.sample.ranges[0]);
        let (width, most) = (pilot / BINS_A_PILOT * self.spread, MAX_BINS.min((sample.len() as f64).powi(2)));
        let weights = if (high - low) / width + 2.0 <= most {
            Some(binned_pairs(sample, width)?)
        } else if most == MAX_BINS {
            pairs_with_tails(sample, width)?
        } else {
            None
        };
        let Some(weights) = weights else { return Ok(None) };
        let distances = memory::collect((0..weights.len()).map(|lag| lag as f64 * (pilot / BINS_A_PILOT)))?;
        Ok(Some(Counted { pilot, distances, weights }))
    }

    fn exactly(&self, order: usize, pilot: f64) -> Result<f64> {
        let line = self.line.get(|| Line::new(&self.sample))?;
        let (x, weights) = (&line.sites.x[..], &line.weights[..]);
        let transform = GaussTransform::new(x, &[weights], pilot * self.spread)?;
        let at_sites = sweep(x.len(), 30, &|first, found: &mut [f64]| {
            let points = &x[first..][..found.len()];
            transform.for_each_run(points, &mut |run, center| {
                let (found, points) = (&mut found[run.clone()], &points[run]);
                if let Some(center) = center {
                    let series = (0..order).fold(transform.series(center)[0].damped(), |series, _| series.derivative());
                    for (found, points) in found.chunks_mut(BATCH).zip(points.chunks(BATCH)) {
                        found.copy_from_slice(&series.at(&transform.offsets(points, center))[..points.len()]);
                    }
                    return Ok(());
                }
                for (found, &point) in found.iter_mut().zip(points) {
                    [*found] = transform.neighborhood(point, None)?.total(|sites, t, kernels| {
                        sums([t, kernels, &weights[sites]], |[t, kernel, weight]| [weight * kernel * hermite(order, t)])
                    });
                }
                Ok(())
            })
        })?;
        Ok(dot(&at_sites, weights))
    }
}
