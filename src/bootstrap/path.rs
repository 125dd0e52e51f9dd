//! The path of straight legs r – e – m – (−r), along which the correlation with r runs from 1 to −1.
//!
//! r holds the residuals, e a draw in their order and m the same draw in reverse, each without its own trend. The
//! three span a space of three dimensions, so a few sums settle the geometry of every point.

use super::series::Series;
use crate::numeric::quantile::interpolate;
use crate::numeric::scalar_search::find_root;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::sums;
use crate::runtime::Result;

/// A blend, as the weights of r, e and m.
#[derive(Debug, Clone, Copy)]
pub(super) struct Point([f64; 3]);

pub(super) const ORIGINAL: Point = Point([1.0, 0.0, 0.0]);
pub(super) const ALIGNED: Point = Point([0.0, 1.0, 0.0]);
pub(super) const REVERSED: Point = Point([0.0, 0.0, 1.0]);
pub(super) const OPPOSITE: Point = Point([-1.0, 0.0, 0.0]);
pub(super) const CORNERS: [Point; 4] = [ORIGINAL, ALIGNED, REVERSED, OPPOSITE];

impl Point {
    /// The point a `share` of the way to another.
    pub(super) fn towards(self, other: Self, share: f64) -> Self {
        Self(std::array::from_fn(|at| interpolate(self.0[at], other.0[at], share)))
    }
}

/// A point and the metric there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Trial {
    pub(super) point: Point,
    pub(super) value: f64,
}

impl Trial {
    pub(super) fn miss(&self, rho: f64) -> f64 {
        (self.value - rho).abs()
    }
}

/// Values in the order of r, with the line in time that flattening takes from them.
#[derive(Clone, Copy)]
struct Drawn<'a> {
    values: &'a [f64],
    mean: f64,
    slope: f64,
    /// The multiple of r that they hold.
    share: f64,
}

impl<'a> Drawn<'a> {
    fn new(series: &Series, values: &'a [f64]) -> Self {
        let n = values.len() as f64;
        let [total, moment, along] = sums([values, &series.times, &series.residuals], |[v, t, r]| [v, v * t, v * r]);
        let slope = if series.detrended { 12.0 * moment / (n * (n * n - 1.0)) } else { 0.0 };
        Self { values, mean: total / n, slope, share: along / series.length.powi(2) }
    }

    /// The part of a flattened value that lies across r.
    #[inline(always)]
    fn across(&self, value: f64, time: f64, residual: f64) -> f64 {
        value - self.mean - self.slope * time - self.share * residual
    }
}

pub(super) struct Path<'a> {
    series: &'a Series,
    aligned: Drawn<'a>,
    reversed: Drawn<'a>,
    /// r, e and m in orthonormal coordinates, the first of which lies along r.
    basis: [[f64; 3]; 3],
}

impl<'a> Path<'a> {
    pub(super) fn new(series: &'a Series, aligned: &'a [f64], reversed: &'a [f64]) -> Self {
        let (e, m, length) = (Drawn::new(series, aligned), Drawn::new(series, reversed), series.length);
        // Both are often close to ±r, so their parts across it are summed directly.
        let [ee, em, mm] = sums([aligned, reversed, &series.times, &series.residuals], |[a, b, t, r]| {
            let (a, b) = (e.across(a, t, r), m.across(b, t, r));
            [a * a, a * b, b * b]
        });
        let shared = if ee > 0.0 { em / ee.sqrt() } else { 0.0 };
        let basis = [
            [length, 0.0, 0.0],
            [e.share * length, ee.sqrt(), 0.0],
            [m.share * length, shared, (mm - shared * shared).max(0.0).sqrt()],
        ];
        Self { series, aligned: e, reversed: m, basis }
    }

    fn coordinates(&self, Point([a, b, c]): Point) -> [f64; 3] {
        let [r, e, m] = self.basis;
        std::array::from_fn(|axis| a * r[axis] + b * e[axis] + c * m[axis])
    }

    /// The dot product of two points, and the area of the parallelogram that they span.
    fn products(&self, a: Point, b: Point) -> (f64, f64) {
        let ([a0, a1, a2], [b0, b1, b2]) = (self.coordinates(a), self.coordinates(b));
        let area = (a0 * b1 - a1 * b0).powi(2) + (a0 * b2 - a2 * b0).powi(2) + (a1 * b2 - a2 * b1).powi(2);
        (a0 * b0 + a1 * b1 + a2 * b2, area.sqrt())
    }

    pub(super) fn length(&self, point: Point) -> f64 {
        self.products(point, point).0.sqrt()
    }

    pub(super) fn angle(&self, a: Point, b: Point) -> f64 {
        let (dot, area) = self.products(a, b);
        area.atan2(dot)
    }

    /// Whether e and m are as good as parallel, so that the leg between them may pass through 0.
    pub(super) fn is_degenerate(&self) -> bool {
        self.products(ALIGNED, REVERSED).1 <= 1e-6 * self.series.length.powi(2)
    }

    /// The point whose Pearson correlation with r is `rho`.
    pub(super) fn at_pearson(&self, rho: f64) -> Result<Point> {
        // Squared, this is a quadratic whose two roots nearly coincide for rho near 0 and ±1.
        let sine = ((1.0 - rho) * (1.0 + rho)).sqrt();
        let excess = |point| {
            let (along, across) = self.products(ORIGINAL, point);
            along * sine - rho * across
        };
        let leg = (0..2).find(|&leg| excess(CORNERS[leg + 1]) <= 0.0).unwrap_or(2);
        let (from, to) = (CORNERS[leg], CORNERS[leg + 1]);
        let share = find_root(|w| Ok(excess(from.towards(to, w))), (0.0, excess(from)), (1.0, excess(to)), 0.0)?;
        Ok(from.towards(to, share))
    }

    /// Writes the values of a point, in the order of r.
    pub(super) fn write(&self, Point([a, b, c]): Point, flat: &mut [f64]) {
        let (e, m, n) = (self.aligned, self.reversed, flat.len());
        let (mean, slope) = (b * e.mean + c * m.mean, b * e.slope + c * m.slope);
        let (r, times, e, m) = (&self.series.residuals[..n], &self.series.times[..n], &e.values[..n], &m.values[..n]);
        vectorized(
            #[inline(always)]
            || {
                for (slot, ((r, time), (e, m))) in flat.iter_mut().zip(r.iter().zip(times).zip(e.iter().zip(m))) {
                    *slot = a * r + b * e + c * m - (mean + slope * time);
                }
            },
        );
    }
}
