//! The regression curve of one predictor: a broken line through the centres of its cells.

use serde::{Deserialize, Serialize};

use super::center::{Center, Rule};
use super::options::Order;
use super::segments;
use super::sites::{Cuts, Site, Sites, default_order, strength};
use crate::numeric::quantile::interpolate;
use crate::runtime::{Result, memory, parallel};

/// Fewer rows are summarised on the calling thread, without allocating.
const PARALLEL_FROM: usize = 8192;

/// At least one point, with distinct and ascending abscissae.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Curve {
    pub(crate) abscissae: Vec<f64>,
    pub(crate) values: Vec<f64>,
}

/// Fits one curve after another in the same memory. Short samples then need neither allocation nor threads.
#[derive(Debug, Clone, Default)]
pub(crate) struct CurveFitter {
    curve: Curve,
    sites: Sites,
    scratch: Vec<f64>,
}

impl CurveFitter {
    /// The curve of at least one row with x ascending. [`Order::Auto`] chooses the order from the rows.
    pub(crate) fn fit(&mut self, x: &[f64], y: &[f64], cuts: Cuts) -> Result<&Curve> {
        let order = if cuts.order == Order::Auto { default_order(strength(x, y)?, x.len()) } else { cuts.order };
        self.sites.refill(x, Cuts { order, ..cuts })?;
        let in_cells = if order == Order::Max { cuts.center.plain() } else { cuts.center.in_partition(y) };
        self.summarise_sites(y, in_cells, cuts.center.plain())?;
        self.merge_sites(cuts.center);
        Ok(&self.curve)
    }

    /// Leaves a value for each site in the curve.
    fn summarise_sites(&mut self, y: &[f64], in_cells: Rule, at_ends: Rule) -> Result<()> {
        let (sites, values) = (self.sites.all(), &mut self.curve.values);
        let summarise = |scratch: &mut Vec<f64>, (position, (site, value)): (usize, (&Site, &mut f64))| {
            scratch.clear();
            scratch.extend_from_slice(&y[site.rows()]);
            *value = if position == 0 || position + 1 == sites.len() { at_ends } else { in_cells }.of(scratch);
            Ok(())
        };
        values.resize(sites.len(), 0.0);
        let mut slots = sites.iter().zip(values).enumerate();
        if y.len() < PARALLEL_FROM {
            return slots.try_for_each(|slot| summarise(&mut self.scratch, slot));
        }
        parallel::for_each_with(slots, 8 * y.len() / sites.len(), || Ok(Vec::new()), summarise)
    }

    /// Makes one point of the sites that share an abscissa.
    fn merge_sites(&mut self, center: Center) {
        let Curve { abscissae, values } = &mut self.curve;
        abscissae.clear();
        let mut read = 0;
        for sites in self.sites.points() {
            values[abscissae.len()] = center.of(&mut values[read..read + sites.len()]);
            abscissae.push(sites[0].x);
            read += sites.len();
        }
        values.truncate(abscissae.len());
    }
}

impl Curve {
    /// See [`CurveFitter::fit`].
    pub(crate) fn fit(x: &[f64], y: &[f64], cuts: Cuts) -> Result<Self> {
        let mut fitter = CurveFitter::default();
        fitter.fit(x, y, cuts)?;
        Ok(fitter.curve)
    }

    /// The line between the points on either side of each x, and straight on beyond the ends.
    pub(crate) fn predict(&self, x: &[f64]) -> Result<Vec<f64>> {
        let (a, b) = (&self.abscissae, &self.values);
        let last = a.len() - 1;
        if last == 0 {
            return memory::collect(x.iter().map(|_| b[0]));
        }
        let (left, right) = (self.ray(0, 1), self.ray(last, last - 1));
        segments::map(a, x, |x, segment| match x {
            _ if x < left.x => left.at(x),
            _ if x > right.x => right.at(x),
            _ => self.between(x, segment),
        })
    }

    /// The slope of each segment, or a single 0.
    pub(crate) fn slopes(&self) -> Result<Vec<f64>> {
        if self.values.len() == 1 {
            return Ok(vec![0.0]);
        }
        let segments = self.abscissae.windows(2).zip(self.values.windows(2));
        memory::collect(segments.map(|(a, b)| (b[1] - b[0]) / (a[1] - a[0])))
    }

    fn within(&self, x: f64) -> f64 {
        let inner = &self.abscissae[1..self.abscissae.len() - 1];
        self.between(x, inner.partition_point(|&start| start <= x))
    }

    #[inline(always)]
    fn between(&self, x: f64, segment: usize) -> f64 {
        let (a, b) = (&self.abscissae[segment..segment + 2], &self.values[segment..segment + 2]);
        interpolate(b[0], b[1], (x - a[0]) / (a[1] - a[0]))
    }

    /// The line that leaves an `end` point. An end's value is one noisy observation and its segment can be a sliver,
    /// so the slope is measured over at least an eighth of the mean segment.
    fn ray(&self, end: usize, neighbor: usize) -> Ray {
        let (a, b) = (&self.abscissae, &self.values);
        let last = a.len() - 1;
        let base = (a[last] - a[0]) / (8 * last) as f64;
        let (mut run, mut reached) = (a[neighbor] - a[end], b[neighbor]);
        if run.abs() < base {
            run = base.copysign(run);
            reached = self.within(a[end] + run);
        }
        Ray { x: a[end], y: b[end], run, rise: reached - b[end] }
    }
}

/// A line through (x, y). Its slope is kept as a fraction, which could overflow.
struct Ray {
    x: f64,
    y: f64,
    run: f64,
    rise: f64,
}

impl Ray {
    fn at(&self, x: f64) -> f64 {
        let finite = |value: f64| value.clamp(f64::MIN, f64::MAX);
        finite(self.y + self.rise * finite((x - self.x) / self.run))
    }
}
