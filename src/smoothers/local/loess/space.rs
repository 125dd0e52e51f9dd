//! Loess in several columns: O(n) a point.

use super::{ILL_CONDITIONED, Pass, UNDETERMINED};
use crate::numeric::cholesky::{self, inner};
use crate::numeric::simd::{greater, update};
use crate::numeric::sort::{select, sorted};
use crate::numeric::sum::{min_max, sums};
use crate::runtime::{Columns, Result, memory, parallel};
use crate::smoothers::local::influence::findings;
use crate::smoothers::local::spread::deviation;
use crate::smoothers::local::sums::design::{Axis, Design, check_pairs, squared_distances};
use crate::smoothers::local::sums::sites::reciprocal;

#[derive(Debug, Clone)]
pub(super) struct Space {
    columns: Vec<Vec<f64>>,
    /// Each column's unit of distance.
    units: Vec<f64>,
}

/// The standard deviation without a tenth of the values at each end, unless that is 0.
fn trimmed_deviation(column: &[f64]) -> Result<f64> {
    let (values, trim) = (sorted(column)?, column.len().div_ceil(10));
    let kept = values.get(trim..values.len() - trim).filter(|kept| kept.first() != kept.last());
    Ok(deviation(kept.unwrap_or(&values)))
}

impl Space {
    pub(super) fn new(columns: Vec<Vec<f64>>) -> Result<Self> {
        Ok(Self { units: columns.iter().map(|column| trimmed_deviation(column)).collect::<Result<_>>()?, columns })
    }

    /// Refuses so many `fits` at each of so many `points`, if they would take hours.
    pub(super) fn check_fits(&self, fits: usize, points: usize, degree: usize) -> Result<()> {
        // Finding and weighing the neighbours costs as much as the products of six terms.
        check_pairs(self.columns[0].len(), points, fits * term_count(self.columns.len(), degree).max(6).pow(2))
    }

    /// The findings at the `points`, or else at the rows.
    pub(super) fn find<const K: usize>(&self, pass: Pass, points: Option<&Columns>) -> Result<Vec<[f64; K]>> {
        let rows = Columns::new(self.columns.iter().map(Vec::as_slice));
        let points = points.unwrap_or(&rows);
        self.check_fits(1, points[0].len(), pass.degree)?;
        let axes: Vec<Axis> = rows.iter().zip(&self.units).map(|(x, &unit)| Axis::new(x, min_max(x), unit)).collect();
        let plain = memory::collect((0..pass.rows.y.len()).map(|row| pass.rows.weight(row)))?;
        let robust = pass.factors.map(|factors| memory::collect(plain.iter().zip(factors).map(|(w, r)| w * r)));
        let robust = robust.transpose()?;
        let priors: Vec<&[f64]> = robust.iter().chain([&plain]).map(Vec::as_slice).collect();
        parallel::map_with(
            points[0].len(),
            8 * plain.len(),
            || Neighborhood::new(&axes, pass),
            |near, index| {
                let point: Vec<f64> = points.iter().map(|column| column[index]).collect();
                Ok(near.fit(&point, &priors))
            },
        )
    }
}

/// The number of terms of a polynomial, with its constant.
fn term_count(columns: usize, degree: usize) -> usize {
    [1, 1 + columns, (columns + 1) * (columns + 2) / 2][degree]
}

/// One thread's room for a local fit.
struct Neighborhood<'a> {
    axes: &'a [Axis<'a>],
    pass: Pass<'a>,
    distances: Vec<f64>,
    weights: Vec<f64>,
    design: Design,
}

impl<'a> Neighborhood<'a> {
    fn new(axes: &'a [Axis<'a>], pass: Pass<'a>) -> Result<Self> {
        let n = pass.rows.y.len();
        let design = Design::new(term_count(axes.len(), pass.degree) - 1, n)?;
        Ok(Self { axes, pass, distances: memory::zeros(n)?, weights: memory::zeros(n)?, design })
    }

    /// The findings at a point, under the first of the rows' `priors` that leaves it some weight.
    fn fit<const K: usize>(&mut self, point: &[f64], priors: &[&[f64]]) -> [f64; K] {
        let outside = squared_distances(self.axes, point, &mut self.distances);
        self.weights.copy_from_slice(&self.distances);
        let farthest = select(&mut self.weights, self.pass.neighbors - 1);
        let limit = (farthest + outside) * self.pass.stretch.powi(2);
        let per_radius = if limit > 0.0 { limit.sqrt().recip() } else { 1.0 };
        self.set_terms(point, per_radius);
        for (on_edge, prior) in [false, true].into_iter().flat_map(|on_edge| priors.iter().map(move |p| (on_edge, p))) {
            let columns = [&self.distances[..], prior];
            if on_edge {
                update(&mut self.weights, columns, move |_, [d, prior]| if d <= farthest { prior } else { 0.0 });
            } else {
                let per_limit = reciprocal(limit);
                update(
                    &mut self.weights,
                    columns,
                    #[inline(always)]
                    move |_, [distance, prior]| {
                        let share = (distance + outside) * per_limit;
                        let base = greater(1.0 - share * share.sqrt(), 0.0);
                        if distance + outside < limit { prior * base * base * base } else { 0.0 }
                    },
                );
            }
            self.design.accumulate(&self.weights, &self.pass.rows.y);
            if self.design.gram[0] > 0.0 {
                break;
            }
        }
        self.solve(point, per_radius, priors[priors.len() - 1])
    }

    /// Makes the terms those of a polynomial in (x − `origin`)/radius.
    fn set_terms(&mut self, origin: &[f64], per_radius: f64) {
        let Some((linear, products)) = self.design.terms.split_at_mut_checked(self.axes.len()) else { return };
        for ((term, axis), &origin) in linear.iter_mut().zip(self.axes).zip(origin) {
            let (low, high) = axis.range;
            // A point beyond the reach of floats is brought within it.
            let reach = (high - low) * 1e100;
            axis.offsets(origin.clamp(low - reach, high + reach), per_radius, term);
        }
        for (product, (i, j)) in products.iter_mut().zip(pairs(linear.len())) {
            update(product, [&linear[i], &linear[j]], |_, [a, b]| a * b);
        }
    }

    fn solve<const K: usize>(&mut self, point: &[f64], per_radius: f64, plain: &[f64]) -> [f64; K] {
        let (columns, size) = (self.axes.len(), self.design.size());
        let entries =
            |design: &Design, step: usize| -> Vec<f64> { design.gram.iter().step_by(step).copied().collect() };
        let (diagonal, firsts) = (entries(&self.design, size + 1), entries(&self.design, size));
        let mut at = vec![0.0; size - 1];
        at[0] = 1.0;
        let floor = |share: f64, j: usize| greater(share * diagonal[j], f64::MIN_POSITIVE);
        let mut done = cholesky::factor(&mut self.design.gram, size, size - 1, |j| floor(ILL_CONDITIONED, j));
        if (1..size - 1).contains(&done) {
            let mean = |j: usize| point[j] + firsts[j + 1] / firsts[0] / per_radius / self.axes[j].scale;
            let origin: Vec<f64> = (0..columns).map(mean).collect();
            self.set_terms(&origin, per_radius);
            self.design.accumulate(&self.weights, &self.pass.rows.y);
            done = cholesky::factor(&mut self.design.gram, size, size - 1, |j| floor(UNDETERMINED, j));
            (0..columns).for_each(|j| at[j + 1] = self.axes[j].offset(origin[j], point[j]) * per_radius);
            (columns + 1..size - 1).zip(pairs(columns)).for_each(|(k, (i, j))| at[k] = at[i + 1] * at[j + 1]);
        }
        let terms = (0..=2).map(|degree| term_count(columns, degree)).rfind(|&terms| terms <= done).unwrap_or(1);
        let mut multiplier = at[..terms].to_vec();
        cholesky::solve(&self.design.gram, size, &mut multiplier);
        findings(inner(&multiplier, self.design.response_sums()), inner(&multiplier, &at), || {
            self.design.evaluate(&multiplier, &mut self.distances);
            let square = |[factor, weight, plain]: [f64; 3]| {
                [if weight > 0.0 { (factor * weight).powi(2) / plain } else { 0.0 }]
            };
            sums([&self.distances, &self.weights, plain], square)[0]
        })
    }
}

/// The columns of each product term.
fn pairs(columns: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..columns).flat_map(move |i| (i..columns).map(move |j| (i, j)))
}
