//! The exact density and distribution function of one column, in O(1) a point.

use std::f64::consts::TAU;

use super::sample::{Sample, running_totals};
use crate::numeric::distributions::normal_cdf;
use crate::numeric::sum::dot;
use crate::runtime::{Lazy, Result, progress};
use crate::smoothers::Kernel;
use crate::smoothers::local::sums::gauss_transform::{BATCH, GaussTransform, TRUSTED_WEIGHT};
use crate::smoothers::local::sums::powers::shifted;
use crate::smoothers::local::sums::profile::Profile;
use crate::smoothers::local::sums::sites::{Sites, sweep};
use crate::smoothers::local::sums::slider::{Slider, WINDOWS};
use crate::smoothers::local::sums::window::{Window, WindowSums};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    Density,
    LogDensity,
    Probability,
}

#[derive(Debug, Clone)]
pub(super) struct Line {
    pub(super) sites: Sites,
    pub(super) weights: Vec<f64>,
    total: f64,
    before: Lazy<Vec<f64>>,
}

impl Line {
    pub(super) fn new(sample: &Sample) -> Result<Self> {
        let sites = Sites::of(&sample.columns[0])?;
        Ok(Self {
            weights: sites.totals(|row| sample.weight(row))?,
            sites,
            total: sample.len() as f64,
            before: Lazy::default(),
        })
    }

    pub(super) fn at(&self, points: &[f64], kernel: Kernel, bandwidth: f64, quantity: Quantity) -> Result<Vec<f64>> {
        let points = Sites::of(points)?;
        let before = match quantity {
            Quantity::Probability => &self.before.get(|| running_totals(&self.weights))?[..],
            _ => &[],
        };
        let area = match kernel {
            Kernel::Gaussian => TAU.sqrt(),
            Kernel::Epanechnikov => kernel.reach() * 4.0 / 3.0,
            Kernel::Uniform => kernel.reach() * 2.0,
        };
        let reading = Reading { line: self, quantity, before, bandwidth, area };
        let found = match kernel {
            Kernel::Gaussian => reading.gaussian(&points.x)?,
            _ => reading.compact(kernel, &points.x)?,
        };
        points.spread(&found)
    }
}

/// One quantity at one bandwidth.
struct Reading<'a> {
    line: &'a Line,
    quantity: Quantity,
    /// For probabilities, the weight before each site.
    before: &'a [f64],
    bandwidth: f64,
    /// The integral of the kernel, in bandwidths.
    area: f64,
}

impl Reading<'_> {
    /// The quantity from a weighted sum of kernels that lacks a factor of e^`exponent`, or from one of their integrals.
    #[inline(always)]
    fn finish(&self, sum: f64, exponent: f64) -> f64 {
        let share = sum / self.line.total;
        match self.quantity {
            Quantity::Density if exponent == 0.0 => share / self.area / self.bandwidth,
            Quantity::Density => share / self.area / self.bandwidth * exponent.exp(),
            Quantity::LogDensity => (share / self.area).ln() - self.bandwidth.ln() + exponent,
            Quantity::Probability => share.clamp(0.0, 1.0),
        }
    }

    fn gaussian(&self, points: &[f64]) -> Result<Vec<f64>> {
        let transform = GaussTransform::new(&self.line.sites.x, &[&self.line.weights], self.bandwidth)?;
        sweep(points.len(), 20, &|first, found: &mut [f64]| {
            let points = &points[first..][..found.len()];
            transform.for_each_run(points, &mut |run, center| {
                let series = center.map(|center| {
                    let density = transform.series(center)[0].damped();
                    let integral = || density.integral(transform.share_below(center, self.before) * self.area);
                    (center, if self.quantity == Quantity::Probability { integral() } else { density })
                });
                let unit = if self.quantity == Quantity::Probability { self.area.recip() } else { 1.0 };
                for (found, points) in found[run.clone()].chunks_mut(BATCH).zip(points[run].chunks(BATCH)) {
                    let sums =
                        series.map_or([0.0; BATCH], |(center, series)| series.at(&transform.offsets(points, center)));
                    for ((found, &point), sum) in found.iter_mut().zip(points).zip(sums) {
                        *found = if sum > TRUSTED_WEIGHT {
                            self.finish(sum * unit, 0.0)
                        } else {
                            self.term_by_term(&transform, point)?
                        };
                    }
                }
                Ok(())
            })
        })
    }

    fn term_by_term(&self, transform: &GaussTransform, point: f64) -> Result<f64> {
        let (near, Line { sites, weights, .. }) = (transform.neighborhood(point, None)?, self.line);
        if self.quantity == Quantity::Probability {
            let below = |site: usize| weights[site] * normal_cdf((point - sites.x[site]) * transform.scale);
            return Ok(self.finish(self.before[near.sites.start] + near.sites.map(below).sum::<f64>(), 0.0));
        }
        let [sum] = near.total(|sites, _, kernels| [dot(kernels, &weights[sites])]);
        Ok(self.finish(sum, -0.5 * near.offset * near.offset))
    }

    fn compact(&self, kernel: Kernel, points: &[f64]) -> Result<Vec<f64>> {
        let (x, cumulative) = (&self.line.sites.x, self.quantity == Quantity::Probability);
        let sums = WindowSums::<8, 1>::new(
            x,
            [&self.line.weights],
            if cumulative { Profile::FLAT } else { Profile::of(kernel) },
        );
        // The share of a kernel that lies below the point is ½ + linear·z + cubic·z³.
        let (linear, cubic) = if kernel == Kernel::Uniform { (-0.5, 0.0) } else { (-0.75, 0.25) };
        sweep(points.len(), 50, &|first, found: &mut [f64]| {
            let (mut slider, mut window, mut windows) = (Slider::new(&sums), Window::default(), Vec::new());
            for (found, points) in found.chunks_mut(WINDOWS).zip(points[first..].chunks(WINDOWS)) {
                progress::checkpoint()?;
                window.visit(x, &points[..found.len()], kernel.reach() * self.bandwidth, &mut windows);
                for ((found, window), slid) in found.iter_mut().zip(&windows).zip(slider.slide(&windows)) {
                    let [[weight], [first], _, [third], _] = match slid.moments[0][0] > slid.trusted {
                        true => shifted(slid.moments, -slid.at),
                        false => sums.exact(window, window.center),
                    };
                    let below = || self.before[window.left.start] + 0.5 * weight + linear * first + cubic * third;
                    *found = self.finish(if cumulative { below() } else { weight.max(0.0) }, 0.0);
                }
            }
            Ok(())
        })
    }
}
