//! Kernel fits in one column, in O(n) a bandwidth.

use std::f64::consts::FRAC_1_SQRT_2;

use super::estimator::{EQUALLY_FAR, HeldOut, RIDGE, Rule};
use super::{Kernel, LocalModel};
use crate::numeric::simd::greater;
use crate::numeric::sum::sums;
use crate::runtime::{Result, memory, parallel, progress};
use crate::smoothers::local::influence::{FIT, VARIANCE, findings};
use crate::smoothers::local::sums::gauss_transform::{BATCH, GaussTransform, Series, TRUSTED_WEIGHT};
use crate::smoothers::local::sums::powers::{Moments, channel};
use crate::smoothers::local::sums::profile::Profile;
use crate::smoothers::local::sums::sites::{Sites, flanks, reciprocal, sweep};
use crate::smoothers::local::sums::slider::{Slider, WINDOWS};
use crate::smoothers::local::sums::window::{Window, WindowSums};

#[derive(Debug, Clone)]
pub(super) struct Line {
    sites: Sites,
    counts: Vec<f64>,
    /// The sum of y at each site.
    responses: Vec<f64>,
}

/// The sums at a point, in powers of z: the distance from some origin, in bandwidths.
#[derive(Clone, Copy, Default)]
struct LocalSums {
    /// The z of the point.
    at: f64,
    weights: [f64; 3],
    responses: [f64; 2],
    /// Of the squared weights.
    squares: [f64; 3],
    /// The weight, on the scale of these sums, of a row at the point.
    unit: f64,
    /// The weight with which the y of a row at the point is in `responses`.
    own: f64,
}

impl LocalSums {
    /// Takes one row at the point out of the weights.
    #[inline(always)]
    fn without_own_weight(mut self) -> Self {
        let [w0, w1, w2] = self.weights;
        self.weights = [w0 - self.own, w1 - self.own * self.at, w2 - self.own * self.at * self.at];
        self
    }

    /// Whether the weights, and for a line their spread about their mean, are above these floors.
    #[inline(always)]
    fn exceed(&self, weight: f64, spread: f64, linear: bool) -> bool {
        let [w0, w1, w2] = self.weights;
        w0 > weight && (!linear || (w2 + RIDGE * w0 - spread) * w0 > w1 * w1)
    }

    #[inline(always)]
    fn findings<const K: usize>(&self, linear: bool) -> [f64; K] {
        // A site's weight is multiplied by (1 + slope·(z − mean))/Σw.
        let ([w0, w1, w2], [y0, y1], [s0, s1, s2]) = (self.weights, self.responses, self.squares);
        let per_weight = w0.recip();
        let mean = w1 * per_weight;
        let slope = if linear { (self.at - mean) / (greater(w2 * per_weight - mean * mean, 0.0) + RIDGE) } else { 0.0 };
        let leverage = self.own * (1.0 + slope * (self.at - mean)) * per_weight;
        findings((y0 + slope * (y1 - mean * y0)) * per_weight, leverage, || {
            let (first, second) = (s1 - mean * s0, s2 - mean * (2.0 * s1 - mean * s0));
            (s0 + slope * (2.0 * first + slope * second)) * per_weight * per_weight
        })
    }
}

/// What a sweep is for.
#[derive(Clone, Copy)]
struct Purpose {
    linear: bool,
    /// The points are the sites, and one row at each is left out of its weights.
    held_out: bool,
    /// How many findings are wanted.
    findings: usize,
}

/// Receives the sums of a batch of points, with the position of the first.
type Sink<'a> = dyn FnMut(usize, &[LocalSums]) + 'a;

impl Line {
    pub(super) fn new(x: &[f64], y: &[f64]) -> Result<Self> {
        let sites = Sites::of(x)?;
        let (counts, responses) = parallel::join(2 * y.len(), || sites.totals(|_| 1.0), || sites.totals(|row| y[row]))?;
        Ok(Self { sites, counts, responses })
    }

    pub(super) fn find<const K: usize>(&self, rule: &Rule, points: Option<&[f64]>) -> Result<Vec<[f64; K]>> {
        let asked = points.map(Sites::of).transpose()?;
        let points = asked.as_ref().unwrap_or(&self.sites);
        let linear = rule.model == LocalModel::Linear;
        let purpose = Purpose { linear, held_out: false, findings: K };
        points.spread(&self.sweep(rule, purpose, &points.x, |sums| sums.findings(linear))?)
    }

    pub(super) fn hold_out(&self, y: &[f64], rule: &Rule) -> Result<Vec<HeldOut>> {
        let linear = rule.model == LocalModel::Linear;
        let at_sites = self.sweep(rule, Purpose { linear, held_out: true, findings: 2 }, &self.sites.x, |sums| {
            let [fit, leverage] = sums.findings(linear);
            [fit, leverage, sums.weights[0] / sums.unit]
        })?;
        let at_rows = self.sites.spread(&at_sites)?;
        memory::collect(at_rows.iter().zip(y).map(|(&[fit, leverage, weight], y)| [fit - leverage * y, weight]))
    }

    fn sweep<const K: usize>(
        &self,
        rule: &Rule,
        purpose: Purpose,
        points: &[f64],
        finish: impl Fn(&LocalSums) -> [f64; K] + Sync,
    ) -> Result<Vec<[f64; K]>> {
        let route = match rule.kernel {
            Kernel::Gaussian => Route::Gaussian(Gaussian::new(self, rule.bandwidth[0], purpose)?),
            _ => Route::Compact(Compact::new(self, rule, purpose)),
        };
        sweep(points.len(), 60, &|first, found: &mut [[f64; K]]| {
            let points = &points[first..][..found.len()];
            let sink = &mut |start: usize, batch: &[LocalSums]| {
                found[start..].iter_mut().zip(batch).for_each(|(found, sums)| *found = finish(sums));
            };
            match &route {
                Route::Gaussian(gaussian) => gaussian.visit(first, points, sink),
                Route::Compact(compact) => compact.visit(first, points, sink),
            }
        })
    }

    /// The site to skip altogether when a row at this one is left out: itself, if it has no other.
    fn emptied(&self, purpose: Purpose, site: usize) -> Option<usize> {
        (purpose.held_out && self.counts[site] == 1.0).then_some(site)
    }
}

enum Route<'a> {
    Gaussian(Gaussian<'a>),
    Compact(Compact<'a>),
}

struct Gaussian<'a> {
    line: &'a Line,
    purpose: Purpose,
    weighted: GaussTransform<'a>,
    /// A squared Gaussian is a narrower one.
    squared: Option<GaussTransform<'a>>,
}

/// A series and its first two derivatives.
fn with_derivatives(series: Series) -> [Series; 3] {
    [series, series.derivative(), series.derivative().derivative()]
}

impl<'a> Gaussian<'a> {
    fn new(line: &'a Line, bandwidth: f64, purpose: Purpose) -> Result<Self> {
        let x = &line.sites.x;
        let weighted = GaussTransform::new(x, &[&line.counts, &line.responses], bandwidth)?;
        let squared = || GaussTransform::new(x, &[&line.counts], bandwidth * FRAC_1_SQRT_2);
        Ok(Self { line, purpose, weighted, squared: (purpose.findings == VARIANCE).then(squared).transpose()? })
    }

    fn visit(&self, first: usize, points: &[f64], sink: &mut Sink) -> Result<()> {
        let Purpose { linear, held_out, findings } = self.purpose;
        // Rows that span a box keep the share above about 1/n, so a fit at the rows stays O(n).
        let trusted_share = (0.1 / self.weighted.total_weight).min(1e-4);
        let mut batch = [LocalSums::default(); BATCH];
        self.weighted.for_each_run(points, &mut |run, center| {
            let Some(center) = center else {
                for i in run {
                    sink(i, &[self.term_by_term(points[i], first + i)?]);
                }
                return Ok(());
            };
            let series = self.weighted.series(center);
            let (weights, responses) = (with_derivatives(series[0]), with_derivatives(series[1]));
            let squares = self.squared.as_ref().map(|squared| with_derivatives(squared.series(center)[0]));
            for start in run.clone().step_by(BATCH) {
                let points = &points[start..run.end.min(start + BATCH)];
                let at = self.weighted.offsets(points, center);
                let of = |series: &Series, wanted: bool| if wanted { series.at(&at) } else { [0.0; BATCH] };
                let w = [of(&weights[0], true), of(&weights[1], linear), of(&weights[2], linear)];
                let y = [of(&responses[0], true), of(&responses[1], linear)];
                let s = squares.map(|squares| squares.map(|series| series.at(&at.map(|u| u / FRAC_1_SQRT_2))));
                for (lane, sums) in batch[..points.len()].iter_mut().enumerate() {
                    let unit = if findings > FIT { (0.5 * at[lane] * at[lane]).exp() } else { 1.0 };
                    *sums = LocalSums {
                        at: at[lane],
                        weights: [w[0][lane], w[1][lane], w[2][lane]],
                        responses: [y[0][lane], y[1][lane]],
                        squares: s
                            .as_ref()
                            .map_or([1.0; 3], |s| [s[0][lane], s[1][lane] * FRAC_1_SQRT_2, s[2][lane] / 2.0]),
                        unit,
                        own: unit,
                    };
                    if held_out {
                        *sums = sums.without_own_weight();
                    }
                    if !sums.exceed(TRUSTED_WEIGHT, trusted_share * w[2][lane], linear)
                        || sums.squares[0] < TRUSTED_WEIGHT
                    {
                        *sums = self.term_by_term(points[lane], first + start + lane)?;
                    }
                }
                sink(start, &batch[..points.len()]);
            }
            Ok(())
        })
    }

    /// The sums about the nearest site, with weights over its own, so that neither cancels nor underflows.
    #[inline(never)]
    fn term_by_term(&self, point: f64, site: usize) -> Result<LocalSums> {
        let (line, skipped) = (self.line, self.line.emptied(self.purpose, site));
        let near = self.weighted.neighborhood(point, skipped)?;
        let [w0, w1, w2, y0, y1, s0, s1, s2] = near.total(|sites, z, weights| {
            let (counts, responses) = (&line.counts[sites.clone()], &line.responses[sites]);
            let [w0, w1, w2] =
                sums([z, weights, counts], |[z, w, count]| [w * count, w * count * z, w * count * z * z]);
            let [y0, y1] = sums([z, weights, responses], |[z, w, y]| [w * y, w * y * z]);
            let squared = |[z, w, count]: [f64; 3]| [w * w * count, w * w * count * z, w * w * count * z * z];
            let [s0, s1, s2] = if self.squared.is_some() { sums([z, weights, counts], squared) } else { [0.0; 3] };
            [w0, w1, w2, y0, y1, s0, s1, s2]
        });
        let sums = LocalSums {
            at: -near.offset,
            weights: [w0, w1, w2],
            responses: [y0, y1],
            squares: [s0, s1, s2],
            unit: (0.5 * near.offset * near.offset).exp(),
            own: f64::from(skipped.is_none()),
        };
        Ok(if self.purpose.held_out { sums.without_own_weight() } else { sums })
    }
}

/// The kernels that are polynomials within their reach.
struct Compact<'a> {
    line: &'a Line,
    purpose: Purpose,
    /// The kernel's reach, in bandwidths and in the units of x.
    reach: f64,
    radius: f64,
    weighted: WindowSums<'a, 8, 2>,
    squared: WindowSums<'a, 12, 1>,
}

impl<'a> Compact<'a> {
    fn new(line: &'a Line, rule: &Rule, purpose: Purpose) -> Self {
        let (x, profile, reach) = (&line.sites.x, Profile::of(rule.kernel), rule.kernel.reach());
        let weighted = WindowSums::new(x, [&line.counts, &line.responses], profile);
        let squared = WindowSums::new(x, [&line.counts], profile.squared());
        Self { line, purpose, reach, radius: (reach * rule.bandwidth[0]).min(f64::MAX), weighted, squared }
    }

    fn visit(&self, first: usize, points: &[f64], sink: &mut Sink) -> Result<()> {
        let (mut slider, mut squares) = (Slider::new(&self.weighted), Slider::new(&self.squared));
        let (mut window, mut windows) = (Window::default(), Vec::with_capacity(WINDOWS));
        let mut batch = [LocalSums::default(); WINDOWS];
        for (start, points) in (0..).step_by(WINDOWS).zip(points.chunks(WINDOWS)) {
            progress::checkpoint()?;
            window.visit(&self.line.sites.x, points, self.radius, &mut windows);
            let squares = if self.purpose.findings == VARIANCE { squares.slide(&windows) } else { &[] };
            for (lane, (sums, slid)) in batch.iter_mut().zip(slider.slide(&windows)).enumerate() {
                let squares = squares.get(lane).map(|squares| squares.moments).unwrap_or_default();
                *sums = self.in_bandwidths(&slid.moments, &squares, slid.at, 1.0);
                if !sums.exceed(slid.trusted, slid.trusted, self.purpose.linear) {
                    *sums = self.carefully(&windows[lane], first + start + lane);
                }
            }
            sink(start, &batch[..points.len()]);
        }
        Ok(())
    }

    /// The sums from moments in radii, `at` which the point lies.
    #[inline(always)]
    fn in_bandwidths(&self, moments: &Moments<2>, squares: &Moments<1>, at: f64, own: f64) -> LocalSums {
        let (r, w, y, s) = (self.reach, channel(moments, 0), channel(moments, 1), channel(squares, 0));
        let (weights, squares) = ([w[0], w[1] * r, w[2] * r * r], [s[0], s[1] * r, s[2] * r * r]);
        let sums = LocalSums { at: at * r, weights, responses: [y[0], y[1] * r], squares, unit: 1.0, own };
        if self.purpose.held_out { sums.without_own_weight() } else { sums }
    }

    #[inline(never)]
    fn carefully(&self, window: &Window, site: usize) -> LocalSums {
        let (line, skipped) = (self.line, self.line.emptied(self.purpose, site));
        let window = if skipped.is_some() { &window.punctured() } else { window };
        let own = f64::from(skipped.is_none());
        let [[total, _], [first, _], ..] = self.weighted.exact(window, window.center);
        if total > 0.0 {
            let origin = window.center + self.radius * (first / total);
            let wants_squares = self.purpose.findings == VARIANCE;
            let squares = if wants_squares { self.squared.exact(window, origin) } else { Default::default() };
            let at = (window.center - origin) * reciprocal(self.radius);
            return self.in_bandwidths(&self.weighted.exact(window, origin), &squares, at, own);
        }
        let mut nearest = flanks(&line.sites.x, window.center, skipped).to_vec();
        let distance = |site: usize| (line.sites.x[site] - window.center).abs();
        let limit = distance(nearest[0]).min(distance(nearest[1])) * (1.0 + EQUALLY_FAR);
        nearest.dedup();
        nearest.retain(|&site| distance(site) <= limit);
        let of_nearest = |values: &[f64]| nearest.iter().map(|&site| values[site]).sum();
        let (count, y) = (of_nearest(&line.counts), of_nearest(&line.responses));
        let weights = [count, 0.0, 0.0];
        LocalSums { at: 0.0, weights, responses: [y, 0.0], squares: weights, unit: f64::INFINITY, own: 0.0 }
    }
}
