//! Sums of Gaussians along one column in O(n) a bandwidth: the fast Gauss transform of Greengard and Strain.
//!
//! With c near the point v, s = (x − c)/h and u = (v − c)/h, a weight is e^(−u²/2)·e^(−s²/2)·e^(su). So the sum over
//! all sites is e^(−u²/2) times a power series in u, which serves every point within half a bandwidth of c. The series
//! comes from the power sums of the sites, grouped in boxes one bandwidth wide. Its truncation is below rounding.

use std::ops::Range;
use std::sync::OnceLock;

use super::exponential::update_with_exp;
use super::powers::power_sums;
use super::sites::flanks;
use super::{FARTHEST, per_bandwidth};
use crate::numeric::cholesky::inner;
use crate::numeric::distributions::normal_cdf;
use crate::numeric::search::advance;
use crate::numeric::simd::{lesser, update, vectorized};
use crate::numeric::sum::{sum, totals};
use crate::runtime::{Result, memory, progress};

const TERMS: usize = 24;
/// Sites farther than this many bandwidths from c add nothing to a series.
const REACH: f64 = 12.0;
/// With fewer sites to a box in reach, summing term by term is quicker than making a series.
const MIN_CROWD: usize = 6;
/// Sums term by term are taken over so many sites at a time.
const BLOCK: usize = 128;
/// Points are evaluated so many at a time.
pub(crate) const BATCH: usize = 32;
/// A series' rounding is relative to the weights in reach, of mean 1 or more. A smaller sum is taken term by term.
pub(crate) const TRUSTED_WEIGHT: f64 = 0.01;

/// The coefficients of 1, u, u², …
#[derive(Debug, Clone, Copy)]
pub(crate) struct Series([f64; TERMS]);

const RECIPROCALS: [f64; TERMS + 1] = {
    let (mut reciprocals, mut k) = ([0.0; TERMS + 1], 1);
    while k <= TERMS {
        reciprocals[k] = 1.0 / k as f64;
        k += 1;
    }
    reciprocals
};

impl Series {
    /// e^(−(`offset` + u)²/2).
    #[inline(always)]
    fn gaussian(offset: f64) -> Self {
        let mut terms = [(-0.5 * offset * offset).exp(); TERMS];
        terms[1] *= -offset;
        for k in 2..TERMS {
            terms[k] = terms[k - 1] * (-offset * RECIPROCALS[k]) - terms[k - 2] * RECIPROCALS[k];
        }
        Self(terms)
    }

    /// e^(`rate`·u).
    #[inline(always)]
    fn exponential(rate: f64) -> Self {
        let mut terms = [1.0; TERMS];
        for k in 1..TERMS {
            terms[k] = terms[k - 1] * (rate * RECIPROCALS[k]);
        }
        Self(terms)
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let mut padded = [0.0; 2 * TERMS];
        padded[TERMS..].copy_from_slice(&other.0);
        self.combine(|j| &padded[TERMS - j..])
    }

    /// The sum of the vectors `row(j)`, each times term j.
    #[inline(always)]
    fn combine<'a>(&self, row: impl Fn(usize) -> &'a [f64]) -> Self {
        let mut total = [0.0; TERMS];
        for (j, &term) in self.0.iter().enumerate() {
            for (total, value) in total.iter_mut().zip(&row(j)[..TERMS]) {
                *total = term.mul_add(*value, *total);
            }
        }
        Self(total)
    }

    /// The series times e^(−u²/2).
    pub(crate) fn damped(&self) -> Self {
        vectorized(
            #[inline(always)]
            || self.times(&Self::gaussian(0.0)),
        )
    }

    pub(crate) fn derivative(&self) -> Self {
        Self(std::array::from_fn(|k| self.0.get(k + 1).map_or(0.0, |term| term * (k + 1) as f64)))
    }

    /// The integral that is `constant` at 0.
    pub(crate) fn integral(&self, constant: f64) -> Self {
        Self(std::array::from_fn(|k| if k == 0 { constant } else { self.0[k - 1] * RECIPROCALS[k] }))
    }

    #[inline(never)]
    pub(crate) fn at(&self, u: &[f64; BATCH]) -> [f64; BATCH] {
        vectorized(
            #[inline(always)]
            || {
                let mut values = [0.0_f64; BATCH];
                for term in self.0.iter().rev() {
                    for lane in 0..BATCH {
                        values[lane] = values[lane].mul_add(u[lane], *term);
                    }
                }
                values
            },
        )
    }
}

struct Group {
    sites: Range<usize>,
    middle: f64,
    /// For each channel, Σ value·tᵏ with t = (x − middle)/h, and zeros after them.
    sums: OnceLock<Vec<[f64; 2 * TERMS]>>,
}

/// The sites that count at a point, when summed term by term.
pub(crate) struct Neighborhood<'a> {
    transform: &'a GaussTransform<'a>,
    pub(crate) sites: Range<usize>,
    skipped: Option<usize>,
    /// The position of the nearest site.
    nearest: f64,
    /// How many bandwidths that lies above the point.
    pub(crate) offset: f64,
}

impl Neighborhood<'_> {
    /// The totals of `part` over blocks of sites. It gets each site's distance above the nearest in bandwidths, and
    /// its weight over the nearest's.
    pub(crate) fn total<const K: usize>(&self, part: impl Fn(Range<usize>, &[f64], &[f64]) -> [f64; K]) -> [f64; K] {
        let (mut distances, mut weights) = ([0.0; BLOCK], [0.0; BLOCK]);
        totals(self.sites.clone().step_by(BLOCK).map(|start| {
            let sites = start..self.sites.end.min(start + BLOCK);
            let (distances, weights) = (&mut distances[..sites.len()], &mut weights[..sites.len()]);
            self.weigh(sites.clone(), distances, weights);
            part(sites, distances, weights)
        }))
    }

    fn weigh(&self, sites: Range<usize>, distances: &mut [f64], weights: &mut [f64]) {
        let (nearest, offset, scale) = (self.nearest, self.offset, self.transform.scale);
        update(distances, [&self.transform.x[sites.clone()]], move |_, [x]| (x - nearest) * scale);
        weights.copy_from_slice(distances);
        update_with_exp(weights, move |s| lesser(-s * (0.5 * s + offset), 0.0), |_, weight| weight);
        self.skipped.filter(|site| sites.contains(site)).into_iter().for_each(|site| weights[site - sites.start] = 0.0);
    }
}

/// Channels of values at ascending sites, the first of them weights, to be summed under Gaussians of one width.
pub(crate) struct GaussTransform<'a> {
    x: &'a [f64],
    channels: Vec<&'a [f64]>,
    bandwidth: f64,
    /// The reciprocal of the bandwidth.
    pub(crate) scale: f64,
    pub(crate) total_weight: f64,
    boxes: Vec<Group>,
}

impl<'a> GaussTransform<'a> {
    pub(crate) fn new(x: &'a [f64], channels: &[&'a [f64]], bandwidth: f64) -> Result<Self> {
        let span = x[x.len() - 1] - x[0];
        let mut boxes = memory::with_capacity(x.len().min((span / bandwidth + 2.0) as usize))?;
        let mut start = 0;
        while start < x.len() {
            let end = advance(x.len(), start, |i| x[i] - x[start] <= bandwidth);
            boxes.push(Group { sites: start..end, middle: x[start].midpoint(x[end - 1]), sums: OnceLock::new() });
            start = end;
        }
        let (scale, total_weight) = (per_bandwidth(bandwidth, span), sum(channels[0]));
        Ok(Self { x, channels: channels.to_vec(), bandwidth, scale, total_weight, boxes })
    }

    /// Cuts ascending `points` into runs, and gives `visit` each with the centre c of its series, if it should have one.
    /// A point's centre depends on the data alone.
    pub(crate) fn for_each_run(
        &self,
        points: &[f64],
        visit: &mut dyn FnMut(Range<usize>, Option<f64>) -> Result<()>,
    ) -> Result<()> {
        let border =
            |b: usize| self.boxes.get(b + 1).map_or(f64::INFINITY, |up| up.middle.midpoint(self.boxes[b].middle));
        let (mut start, mut nearest) = (0, 0);
        while start < points.len() {
            progress::checkpoint()?;
            nearest = advance(self.boxes.len(), nearest, |b| border(b) < points[start]);
            let (middle, border) = (self.boxes[nearest].middle, border(nearest));
            let cell = |point: f64| ((point - middle) * self.scale).round();
            let own = cell(points[start]);
            let end = advance(points.len(), start, |i| points[i] <= border && cell(points[i]) <= own).max(start + 1);
            let center = middle + own * self.bandwidth;
            let is_crowded = |boxes: &[Group]| self.sites_of(boxes).len() >= MIN_CROWD * (boxes.len() + 2);
            let crowded = own.abs() < REACH && is_crowded(self.in_reach(center));
            visit(start..end, crowded.then_some(center))?;
            start = end;
        }
        Ok(())
    }

    /// u for up to [`BATCH`] points.
    #[inline]
    pub(crate) fn offsets(&self, points: &[f64], center: f64) -> [f64; BATCH] {
        let mut offsets = [0.0; BATCH];
        offsets.iter_mut().zip(points).for_each(|(offset, point)| *offset = (point - center) * self.scale);
        offsets
    }

    fn in_reach(&self, center: f64) -> &[Group] {
        let low = self.boxes.partition_point(|group| (center - group.middle) * self.scale > REACH);
        let near = &self.boxes[low..self.boxes.len().min(low + 4 * REACH as usize + 2)];
        &near[..near.partition_point(|group| (group.middle - center) * self.scale <= REACH)]
    }

    fn sites_of(&self, boxes: &[Group]) -> Range<usize> {
        boxes.first().zip(boxes.last()).map_or(0..0, |(first, last)| first.sites.start..last.sites.end)
    }

    #[inline(never)]
    fn sums<'b>(&self, group: &'b Group) -> &'b [[f64; 2 * TERMS]] {
        let of_channel = |values: &&[f64]| {
            let (x, values) = (&self.x[group.sites.clone()], &values[group.sites.clone()]);
            let mut padded = [0.0; 2 * TERMS];
            padded[..TERMS].copy_from_slice(&power_sums::<TERMS>(x, values, group.middle, self.scale));
            padded
        };
        group.sums.get_or_init(|| self.channels.iter().map(of_channel).collect())
    }

    /// For each channel, Σ value·e^(−s²/2)·e^(su) as a series in u. Its derivatives bring down powers of s.
    pub(crate) fn series(&self, center: f64) -> Vec<Series> {
        let mut totals = vec![Series([0.0; TERMS]); self.channels.len()];
        vectorized(
            #[inline(always)]
            || {
                let inverse_factorials = Series::exponential(1.0).0;
                for group in self.in_reach(center) {
                    // s = offset + t, so e^(su) is e^(offset·u) times Σ tʲuʲ/j!.
                    let offset = (group.middle - center) * self.scale;
                    let (weight, shift) = (Series::gaussian(offset), Series::exponential(offset));
                    for (total, sums) in totals.iter_mut().zip(self.sums(group)) {
                        let mut about_middle = weight.combine(|k| &sums[k..]);
                        about_middle.0.iter_mut().zip(inverse_factorials).for_each(|(term, factor)| *term *= factor);
                        total.0.iter_mut().zip(about_middle.times(&shift).0).for_each(|(total, term)| *total += term);
                    }
                }
            },
        );
        totals
    }

    /// Σ weight·Φ((c − x)/h) for the centre of a series, given the weight `before` each site.
    pub(crate) fn share_below(&self, center: f64, before: &[f64]) -> f64 {
        let boxes = self.in_reach(center);
        let of_box = |group: &Group| {
            let (offset, sums) = ((group.middle - center) * self.scale, &self.sums(group)[0]);
            let lost = inner(&Series::gaussian(offset).integral(0.0).0, sums);
            normal_cdf(-offset) * sums[0] - lost / std::f64::consts::TAU.sqrt()
        };
        before[self.sites_of(boxes).start] + boxes.iter().map(of_box).sum::<f64>()
    }

    /// The sites whose weight at `point` is not negligible next to that of the nearest, which is not the `skipped` one.
    pub(crate) fn neighborhood(&self, point: f64, skipped: Option<usize>) -> Result<Neighborhood<'_>> {
        let x = self.x;
        let [below, above] = flanks(x, point, skipped);
        let nearest = if point - x[below] <= x[above] - point { below } else { above };
        let offset = ((x[nearest] - point) * self.scale).clamp(-FARTHEST, FARTHEST);
        let limit = 60.0 + self.total_weight.ln() - self.channels[0][nearest].ln();
        let negligible = |position: f64| {
            let s = (position - x[nearest]) * self.scale;
            s * (0.5 * s + offset) > limit
        };
        let low = x[..nearest].partition_point(|&position| negligible(position));
        let high = nearest + x[nearest..].partition_point(|&position| !negligible(position));
        if high - low > 8 * BLOCK {
            progress::checkpoint()?;
        }
        Ok(Neighborhood { transform: self, sites: low..high, skipped, nearest: x[nearest], offset })
    }
}
