//! The hazard rate: density over survival.

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2, Axis};

use super::curve::Curve;
use super::sites::Cuts;
use crate::moments::{Degree, Distribution, DistributionOptions, Side, evaluate, tail};
use crate::numeric::scale::{exponent, power_of_two, unit_factor, unit_factor_of};
use crate::numeric::simd::{greater, lesser, vectorized};
use crate::numeric::sort::{argsort, gather, sorted};
use crate::numeric::sum::sum;
use crate::runtime::{Columns, Result, Table, check, ensure, memory, parallel, pass};

/// The rows that are compared with one point at a time.
const BLOCK: usize = 256;
/// A slope across a gap of a few subnormals is cut to this, so that a curve can be fitted to it.
const STEEPEST: f64 = 1e300;

/// The rate of events at each point, among those that have not happened before it. Its units are 1/x.
///
/// For one column it is f/S, the density f being a [`regression`](super::regression) of the local slopes of the
/// [`cdf`](crate::moments::cdf); it is 0 below the least value and +∞ from the greatest on. That costs O(n log n).
/// For a table, at degree 0 only, it is the events in a box about the point over their exposure, at O(n·p) a point.
pub fn hazard<'a>(x: impl Into<Table<'a>>, options: &DistributionOptions) -> Result<Distribution> {
    evaluate(x.into(), options, |columns, degree, points| {
        if columns.len() == 1 {
            return of_sample(columns, degree, points);
        }
        ensure!(options.degree == 0.0, "the hazard of a table needs degree 0, not {}", options.degree);
        of_table(columns, points)
    })
}

fn of_sample(columns: &Columns, degree: Degree, points: ArrayView2<f64>) -> Result<Vec<f64>> {
    let margin = Margin::new(columns, 0)?;
    let (x, n) = (&margin.sorted, margin.sorted.len());
    let in_order = Columns::new([x.as_slice()]);
    let at = memory::collect(points.iter().map(|t| (t * margin.unit).clamp(-4.0, 4.0)))?;
    let shares = |side, at: &[f64]| tail(side, &in_order, degree, ArrayView1::from(at).insert_axis(Axis(1)));
    let cdf = shares(Side::Lower, x)?;
    let reach = ((n - 1).min(10) / 2).max(1);
    let slope = |row: usize| {
        let (a, b) = margin.window(row + 1, reach);
        ((cdf[b] - cdf[a]) / (x[b] - x[a])).min(STEEPEST)
    };
    let slopes = pass::collect(n, |rows| rows.map(slope))?;
    let mut rates = Curve::fit(x, &slopes, Cuts { round_integers: false, ..Cuts::default() })?.predict(&at)?;
    for ((rate, survival), &t) in rates.iter_mut().zip(shares(Side::Upper, &at)?).zip(&at) {
        *rate = match *rate {
            _ if t >= x[n - 1] => f64::INFINITY,
            density if t >= x[0] && density > 0.0 => density / survival * margin.unit,
            _ => 0.0,
        };
    }
    Ok(rates)
}

fn of_table(columns: &Columns, points: ArrayView2<f64>) -> Result<Vec<f64>> {
    let (n, p) = (columns[0].len(), columns.len());
    check::passes(points.nrows(), n * p)?;
    let margins = parallel::map(p, 10 * n, |column| Margin::new(columns, column))?;
    // In the order of the first column, the rows with any exposure are a suffix.
    let order = argsort(&columns[0])?.order;
    let rows = parallel::map(p, 2 * n, |column| Ok(margins[column].scaled(gather(&columns[column], &order)?)))?;
    let reach = whole_reach(n, p);
    parallel::map_with(
        points.nrows(),
        n * p / 4 + 100,
        || Ok(Vec::with_capacity(p)),
        |sides, point| {
            sides.clear();
            sides.extend(margins.iter().zip(points.row(point)).map(|(margin, &t)| margin.side_about(t, reach)));
            let (events, exposure) = events_and_exposure(&rows, sides);
            Ok(if events > 0.0 && exposure > 0.0 { per_volume(events / exposure, sides, &margins) } else { 0.0 })
        },
    )
}

/// ⌈n^((p + 3)/(p + 4))/4⌉, where a power that is whole but for rounding counts as whole.
fn whole_reach(n: usize, p: usize) -> usize {
    ((n as f64).powf((p + 3) as f64 / (p + 4) as f64) / 4.0 * (1.0 - 1e-14)).ceil() as usize
}

/// The number of rows in a box, and the sum of the shares of its volume that lie below each row.
fn events_and_exposure(columns: &[Vec<f64>], sides: &[(f64, f64)]) -> (f64, f64) {
    let [first, past] = [sides[0].0, sides[0].1].map(|end| columns[0].partition_point(|&x| x <= end));
    let inside = |(a, b): (f64, f64)| move |x: f64| if (a < x) & (x <= b) { 1.0 } else { 0.0 };
    let share = |(a, b): (f64, f64)| {
        let per_width = (1.0 / (b - a)).min(f64::MAX);
        move |x: f64| lesser(greater((x - a) * per_width, 0.0), 1.0)
    };
    let beyond = sum_of_products(&columns[1..], &sides[1..], past..columns[0].len(), share);
    let events = sum_of_products(&columns[1..], &sides[1..], first..past, inside);
    (events, sum_of_products(columns, sides, first..past, share) + beyond)
}

/// The sum over some rows of a product, with a factor from each column and its side of the box.
fn sum_of_products<F: Fn(f64) -> f64>(
    columns: &[Vec<f64>],
    sides: &[(f64, f64)],
    rows: Range<usize>,
    factor_of: impl Fn((f64, f64)) -> F,
) -> f64 {
    vectorized(
        #[inline(always)]
        || {
            let mut totals = [0.0; BLOCK];
            for start in rows.clone().step_by(BLOCK) {
                let (block, mut products) = (start..rows.end.min(start + BLOCK), [1.0; BLOCK]);
                for (column, &side) in columns.iter().zip(sides) {
                    let factor = factor_of(side);
                    products.iter_mut().zip(&column[block.clone()]).for_each(|(product, &x)| *product *= factor(x));
                }
                totals.iter_mut().zip(&products[..block.len()]).for_each(|(total, product)| *total += product);
            }
            sum(&totals)
        },
    )
}

/// Divides by the volume of a box in the data's own units. The exponent is kept apart, so no partial product overflows.
fn per_volume(mut rate: f64, sides: &[(f64, f64)], margins: &[Margin]) -> f64 {
    let mut power = 0;
    for ((a, b), margin) in sides.iter().zip(margins) {
        let unit = unit_factor(b - a);
        rate /= (b - a) * unit;
        power += exponent(unit) + exponent(margin.unit) + exponent(rate);
        rate *= power_of_two(-exponent(rate));
    }
    libm::scalbn(rate, power)
}

/// One column, ascending and scaled by the power of two that brings its greatest magnitude near 1.
struct Margin {
    sorted: Vec<f64>,
    unit: f64,
}

impl Margin {
    fn new(columns: &Columns, column: usize) -> Result<Self> {
        let values = sorted(&columns[column])?;
        let ends = [values[0], values[values.len() - 1]];
        ensure!(ends[0] < ends[1], "{} is constant, so it has no hazard rate", columns.describe("x", column));
        let margin = Self { sorted: Vec::new(), unit: unit_factor_of(&ends) };
        Ok(Self { sorted: margin.scaled(values), ..margin })
    }

    fn scaled(&self, mut values: Vec<f64>) -> Vec<f64> {
        pass::update(&mut values, |value| value * self.unit);
        values
    }

    /// The positions of two distinct values that lie `reach` ranks to either side of a `rank`, counted from 1.
    fn window(&self, rank: usize, reach: usize) -> (usize, usize) {
        let x = &self.sorted;
        let (a, b) = (rank.saturating_sub(reach).max(1) - 1, (rank + reach).min(x.len()) - 1);
        if x[a] < x[b] {
            return (a, b);
        }
        match x[..a].partition_point(|&value| value < x[a]) {
            0 => (a, x.partition_point(|&value| value <= x[b])),
            below => (below - 1, b),
        }
    }

    /// The scaled ends of the window about a point.
    fn side_about(&self, t: f64, reach: usize) -> (f64, f64) {
        let (a, b) = self.window(self.sorted.partition_point(|&value| value <= t * self.unit), reach);
        (self.sorted[a], self.sorted[b])
    }
}
