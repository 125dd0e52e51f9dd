//! The solve-the-equation bandwidth of Sheather and Jones (1991). Lengths here are in units of the data's spread.

use std::f64::consts::{PI, TAU};

use super::binning::{MAX_BINS, bins};
use super::line::Line;
use super::sample::Sample;
use crate::numeric::centering::Centering;
use crate::numeric::elementary::exp;
use crate::numeric::scalar_search::find_root;
use crate::numeric::sum::{dot, sums};
use crate::runtime::{Lazy, Result, ensure, memory};
use crate::series::lag_products::lag_products;
use crate::smoothers::local::sums::gauss_transform::{BATCH, GaussTransform};
use crate::smoothers::local::sums::sites::sweep;

/// Pairs are counted by distance in bins of a hundredth of a pilot bandwidth, which then serve from half to twice it.
const BINS_A_PILOT: f64 = 100.0;
/// Pairs more pilot bandwidths apart add nothing.
const REACH: f64 = 8.0;

/// The bandwidth, given the lesser of the standard deviation and the IQR/1.349.
pub(super) fn bandwidth(sample: &Sample, spread: f64) -> Result<f64> {
    let (n, (low, high)) = (sample.effective_size(), sample.ranges[0]);
    ensure!(
        spread > 1e-90 * (high - low) && spread > 1e-300,
        "the spread of x is too small for float64: give a bandwidth"
    );
    let mut pairs = Pairs { sample, spread, counted: None, line: Lazy::default() };
    let fourth = pairs.functional(4, 1.24 * n.powf(-1.0 / 7.0))?;
    let sixth = pairs.functional(6, 1.23 * n.powf(-1.0 / 9.0))?;
    let pilot_factor = 1.357 * (-fourth / sixth).powf(1.0 / 7.0);
    // The logarithm of the equation's right side over its left.
    let mut excess = |log: f64| -> Result<f64> {
        let roughness = pairs.functional(4, pilot_factor * (log * 5.0 / 7.0).exp())?;
        Ok(-0.2 * (2.0 * PI.sqrt() * n * roughness).ln() - log)
    };
    let start = (2.0 * n.powf(-0.2)).ln();
    let mut near = (start, excess(start)?);
    let step = 1.2_f64.ln().copysign(near.1);
    loop {
        let far = (near.0 + step, excess(near.0 + step)?);
        ensure!(far.1.is_finite(), "the Sheather-Jones equation has no root for x: give another bandwidth");
        if (far.1 > 0.0) != (near.1 > 0.0) {
            return Ok(spread * find_root(excess, near, far, 1e-5)?.exp());
        }
        near = far;
    }
}

/// The fourth or sixth derivative of e^(−t²/2), over that function.
#[inline(always)]
fn hermite(order: usize, t: f64) -> f64 {
    let s = t * t;
    if order == 4 { (s - 6.0) * s + 3.0 } else { ((s - 15.0) * s + 45.0) * s - 15.0 }
}

/// Sums over all pairs of rows.
struct Pairs<'a> {
    sample: &'a Sample,
    spread: f64,
    counted: Option<Counted>,
    line: Lazy<Line>,
}

/// The weight of the ordered pairs at each of some distances.
struct Counted {
    pilot: f64,
    distances: Vec<f64>,
    weights: Vec<f64>,
}

impl Pairs<'_> {
    /// ψ: the estimate, at a `pilot` bandwidth, of the mean of the density's derivative of this order.
    fn functional(&mut self, order: usize, pilot: f64) -> Result<f64> {
        if self.counted.as_ref().is_none_or(|counted| !(0.5..=2.0).contains(&(pilot / counted.pilot))) {
            self.counted = self.count(pilot)?;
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
        let (n, rows) = (self.sample.effective_size(), self.sample.len() as f64);
        Ok(total / (rows * rows) * n / (n - 1.0) / TAU.sqrt() * scale.powi(order as i32 + 1))
    }

    /// It is `None` if that takes too many bins, or more than a sum over the pairs themselves would.
    fn count(&self, pilot: f64) -> Result<Option<Counted>> {
        let (width, (low, high)) = (pilot / BINS_A_PILOT, self.sample.ranges[0]);
        let count = (high - low) / (width * self.spread) + 2.0;
        if count > MAX_BINS.min((self.sample.len() as f64).powi(2)) {
            return Ok(None);
        }
        let bins = bins(self.sample, low, width * self.spread, count as usize)?;
        let (scaling, lags) =
            (Centering::of(&bins).about_zero(), bins.len().min((2.0 * REACH * BINS_A_PILOT) as usize));
        let mut weights = lag_products((&bins, scaling), (&bins, scaling), lags - 1)?;
        weights.iter_mut().for_each(|weight| *weight *= 2.0 / scaling.factor.powi(2));
        weights[0] /= 2.0;
        Ok(Some(Counted { pilot, distances: memory::collect((0..lags).map(|lag| lag as f64 * width))?, weights }))
    }

    fn exactly(&self, order: usize, pilot: f64) -> Result<f64> {
        let line = self.line.get(|| Line::new(self.sample))?;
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
