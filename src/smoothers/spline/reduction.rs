//! Reduces any number of rows to a triangular band with the same least-squares problem, without sorting them.
//!
//! Within a span every B-spline is a polynomial, so a few power sums stand for all its rows. Where those sums would
//! lose digits, the rows themselves are rotated in.

#![expect(clippy::needless_range_loop, reason = "plain counted loops are what the compiler unrolls")]

use super::band::{Row, Window};
use super::basis::Basis;
use super::locator::Locator;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::add_each;
use crate::runtime::{Result, memory, parallel, progress};

/// Power sums serve while each pivot keeps this share of its diagonal entry.
const LEAST_PIVOT: f64 = 1e-4;
/// They give a residual sum of squares by subtraction, which serves down to this share of the total.
const LEAST_RESIDUAL: f64 = 1e-7;

/// Rows of positive weight.
#[derive(Clone, Copy)]
pub(crate) struct Points<'a> {
    pub(crate) x: &'a [f64],
    pub(crate) y: &'a [f64],
    pub(crate) weights: Option<&'a [f64]>,
}

impl Points<'_> {
    #[inline(always)]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }
}

/// A least-squares problem on a basis, as at most `W` equations a span.
pub(crate) struct Reduction<const W: usize> {
    pub(crate) spans: Vec<[Row<f64, W>; W]>,
    /// The part of the residual sum of squares that no coefficients can remove.
    rss: f64,
}

/// With t running from −1 to 1 over a span: Σw·tᵏ for k < 2W − 1, then Σw·y², then Σw·y·tᵏ for k < W.
type PowerSums<const W: usize> = [[f64; W]; 3];

/// The equations of a span, and what they leave of its Σw·y².
type SpanFit<const W: usize> = ([Row<f64, W>; W], f64);

impl<const W: usize> Reduction<W> {
    pub(crate) fn new(basis: &Basis, points: Points) -> Result<Self> {
        let locator = basis.locator();
        let sums = power_sums::<W>(basis, &locator, points)?;
        let mut spans = memory::collect(sums.iter().enumerate().map(|(span, sums)| from_sums(basis, span, sums)))?;
        let total: f64 = sums.iter().map(|sums| sums[1][W - 1]).sum();
        loop {
            let mut reduction = Self::complete(basis, &locator, points, &spans)?;
            if reduction.rss >= LEAST_RESIDUAL * total || spans.iter().all(Option::is_none) {
                reduction.rss = reduction.rss.max(0.0);
                return Ok(reduction);
            }
            spans.fill(None);
        }
    }

    /// Rotates in the rows of the spans that power sums did not serve.
    fn complete(basis: &Basis, locator: &Locator, points: Points, served: &[Option<SpanFit<W>>]) -> Result<Self> {
        let rows = served.iter().map(|span| span.map_or(Window::new().rows, |(rows, _)| rows));
        let mut reduction = Self { spans: memory::collect(rows)?, rss: served.iter().flatten().map(|s| s.1).sum() };
        if served.iter().all(Option::is_some) {
            return Ok(reduction);
        }
        let size = block_size(basis);
        let blocks = parallel::map_blocks(points.x.len(), size, 4 * W * size, |rows| {
            let mut windows = memory::collect(served.iter().map(|span| span.is_none().then(Window::<f64, W>::new)))?;
            let mut rss = 0.0;
            for row in rows {
                if row % (1 << 16) == 0 {
                    progress::checkpoint()?;
                }
                let (x, y) = (points.x[row], points.y[row]);
                let span = locator.locate(x);
                if let Some(window) = &mut windows[span] {
                    rss += window.absorb(Row { weight: points.weight(row), values: basis.values(span, x), y });
                }
            }
            Ok((windows, rss))
        })?;
        reduction.rss += blocks.iter().map(|block| block.1).sum::<f64>();
        for (span, rows) in reduction.spans.iter_mut().enumerate() {
            let mut parts = blocks.iter().filter_map(|block| block.0[span].as_ref());
            let Some(mut window) = parts.next().cloned() else { continue };
            let later = parts.flat_map(|part| part.rows).filter(|row| row.weight > 0.0);
            reduction.rss += later.map(|row| window.absorb(row)).sum::<f64>();
            *rows = window.rows;
        }
        Ok(reduction)
    }

    /// The triangular band, a row for each B-spline, and the residual sum of squares that it leaves.
    /// The `constraints` are further equations, each with its span.
    pub(crate) fn band(&self, basis: &Basis, constraints: &[(usize, Row<f64, W>)]) -> Result<(Vec<Row<f64, W>>, f64)> {
        let (mut band, mut rss) = (memory::with_capacity(basis.len())?, self.rss);
        let mut window = Window::new();
        for (span, rows) in self.spans.iter().enumerate() {
            band.extend((band.len()..basis.first(span)).map(|_| window.advance()));
            let own = constraints.iter().filter(|constraint| constraint.0 == span).map(|constraint| &constraint.1);
            rss += own.chain(rows).filter(|row| row.weight > 0.0).map(|&row| window.absorb(row)).sum::<f64>();
        }
        band.extend((band.len()..basis.len()).map(|_| window.advance()));
        Ok((band, rss))
    }
}

/// The rows of a parallel task, which keeps something for every span.
fn block_size(basis: &Basis) -> usize {
    (64 * basis.spans()).max(1 << 14)
}

/// The middle of a span, and half its width times the scale.
fn frame(basis: &Basis, span: usize) -> (f64, f64) {
    let (left, right) = basis.ends(span);
    (left.midpoint(right), (right - left) * basis.scale / 2.0)
}

fn power_sums<const W: usize>(basis: &Basis, locator: &Locator, points: Points) -> Result<Vec<PowerSums<W>>> {
    let frames = (0..basis.spans()).map(|span| frame(basis, span));
    let frames = memory::collect(frames.map(|(middle, half)| (middle, basis.scale / half)))?;
    let size = block_size(basis);
    let blocks = parallel::map_blocks(points.x.len(), size, W * size, |rows| {
        let mut totals = memory::collect(frames.iter().map(|_| [[0.0; W]; 3]))?;
        vectorized(
            #[inline(always)]
            || {
                for row in rows {
                    let (x, y, weight) = (points.x[row], points.y[row], points.weight(row));
                    let span = locator.locate(x);
                    let t = (x - frames[span].0) * frames[span].1;
                    let mut powers = [1.0; W];
                    for k in 1..W {
                        powers[k] = if k == 1 { t } else { powers[k / 2] * powers[k - k / 2] };
                    }
                    let mut higher = [weight * powers[W / 2] * powers[W / 2]; W];
                    let mut last = powers;
                    (higher[W - 1], last[W - 1]) = (weight * y, y);
                    let sums = &mut totals[span];
                    for k in 0..W {
                        sums[0][k] += weight * powers[k];
                        sums[1][k] += higher[k] * last[k];
                        sums[2][k] += weight * y * powers[k];
                    }
                }
            },
        );
        Ok(totals)
    })?;
    let add = |mut totals: Vec<PowerSums<W>>, block: Vec<PowerSums<W>>| {
        add_each(totals.as_flattened_mut().as_flattened_mut(), block.as_flattened().as_flattened());
        totals
    };
    Ok(blocks.into_iter().reduce(add).unwrap_or_default())
}

/// The fit of a span, unless its sums are too ill-conditioned.
fn from_sums<const W: usize>(basis: &Basis, span: usize, sums: &PowerSums<W>) -> Option<SpanFit<W>> {
    let (terms, moments) = (basis.degree + 1, sums.as_flattened());
    // Elimination gives the equations in the powers of t.
    let mut rows = [Row::<f64, W>::EMPTY; W];
    let mut rss = sums[1][W - 1];
    for j in 0..terms {
        let mut row = Row { weight: 0.0, values: std::array::from_fn(|k| moments[j + k]), y: sums[2][j] };
        for earlier in &rows[..j] {
            let multiple = earlier.weight * earlier.values[j];
            row.values.iter_mut().zip(earlier.values).for_each(|(value, other)| *value -= multiple * other);
            row.y -= multiple * earlier.y;
        }
        row.weight = Some(row.values[j]).filter(|&pivot| pivot > LEAST_PIVOT * moments[2 * j])?;
        let inverse = row.weight.recip();
        row.values.iter_mut().for_each(|value| *value *= inverse);
        row.y *= inverse;
        rss -= row.weight * row.y * row.y;
        rows[j] = row;
    }
    let (middle, half) = frame(basis, span);
    let taylor = basis.taylor::<W>(span, middle);
    for j in 0..terms {
        let mut values = [0.0; W];
        for k in (j..terms).rev() {
            for (value, coefficient) in values.iter_mut().zip(taylor[k]) {
                *value = *value * half + rows[j].values[k] * coefficient;
            }
        }
        let lowest = (0..j).fold(1.0, |power, _| power * half);
        rows[j].values = values.map(|value| value * lowest);
    }
    Some((rows, rss))
}
