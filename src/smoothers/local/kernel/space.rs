//! Kernel fits in several columns: O(n) a point.

use super::estimator::{EQUALLY_FAR, HeldOut, RIDGE, Rule, row_at};
use super::{Kernel, LocalModel, logistic};
use crate::numeric::bounded_search::Slope;
use crate::numeric::cholesky::{self, inner};
use crate::numeric::simd::{greater, update};
use crate::numeric::sum::{min_max, sum, sums, totals};
use crate::runtime::{Columns, Result, memory, parallel, pass};
use crate::smoothers::local::influence::findings;
use crate::smoothers::local::sums::design::{Axis, Design, check_pairs, gaussian_weights, least, squared_distances};

#[derive(Debug, Clone)]
pub(super) struct Space {
    columns: Vec<Vec<f64>>,
    ranges: Vec<(f64, f64)>,
}

impl Space {
    pub(super) fn new(x: &Columns) -> Result<Self> {
        Ok(Self { columns: x.iter().map(pass::copy).collect::<Result<_>>()?, ranges: x.iter().map(min_max).collect() })
    }

    /// The results of `work` on a neighbourhood, for each of `count` points.
    fn visit<T: Send>(
        &self,
        y: &[f64],
        rule: &Rule,
        count: usize,
        work: &(dyn Fn(&mut Neighborhood, usize) -> T + Sync),
    ) -> Result<Vec<T>> {
        let columns = self.columns.len();
        check_pairs(y.len(), count, if rule.model == LocalModel::Mean { columns } else { (columns + 1).pow(2) })?;
        let axis = |j: usize| Axis::new(&self.columns[j], self.ranges[j], rule.bandwidth[j]);
        let axes: Vec<Axis> = (0..columns).map(axis).collect();
        let scratch = || Neighborhood::new(&axes, y, rule);
        parallel::map_with(count, y.len() * (1 + axes.len()), scratch, |near, index| Ok(work(near, index)))
    }

    pub(super) fn find<const K: usize>(
        &self,
        y: &[f64],
        rule: &Rule,
        points: Option<&Columns>,
    ) -> Result<Vec<[f64; K]>> {
        let rows = Columns::new(self.columns.iter().map(Vec::as_slice));
        let points = points.unwrap_or(&rows);
        self.visit(y, rule, points[0].len(), &|near, index| {
            near.move_to(points.iter().map(|column| column[index]), None);
            let (fit, leverage) = near.fit();
            findings(fit, leverage, || near.variance())
        })
    }

    pub(super) fn hold_out(&self, y: &[f64], rule: &Rule, rows: Option<&[usize]>) -> Result<Vec<HeldOut>> {
        self.visit(y, rule, rows.map_or(y.len(), <[_]>::len), &|near, index| {
            near.move_to_row(row_at(rows, index));
            [near.fit().0, near.total / near.unit]
        })
    }

    pub(super) fn held_out_slope(&self, y: &[f64], rule: &Rule, rows: Option<&[usize]>) -> Result<Slope> {
        let errors = self.visit(y, rule, rows.map_or(y.len(), <[_]>::len), &|near, index| {
            let row = row_at(rows, index);
            near.move_to_row(row);
            (near.fit().0 - y[row], near.gradient())
        })?;
        let mean = |term: &dyn Fn(&Slope) -> f64| totals(errors.iter().map(|at| [term(at)]))[0] / errors.len() as f64;
        let slope = |j: usize| mean(&|(error, gradient)| 2.0 * error * gradient[j]);
        Ok((mean(&|(error, _)| error * error), (0..self.columns.len()).map(slope).collect()))
    }
}

/// One thread's room for a local fit.
struct Neighborhood<'a> {
    axes: &'a [Axis<'a>],
    y: &'a [f64],
    rule: &'a Rule,
    point: Vec<f64>,
    weights: Vec<f64>,
    /// The weight, on the scale of the others, of a row at the point.
    unit: f64,
    total: f64,
    design: Design,
    /// 1 and the terms at the point; only the 1 if the fit is a mean.
    at: Vec<f64>,
    /// The coefficients of the polynomial by which the fit multiplies each row's weight.
    multiplier: Vec<f64>,
    work: [Vec<f64>; 2],
}

impl<'a> Neighborhood<'a> {
    fn new(axes: &'a [Axis<'a>], y: &'a [f64], rule: &'a Rule) -> Result<Self> {
        let design = Design::new(if rule.model == LocalModel::Mean { 0 } else { axes.len() }, y.len())?;
        let (weights, work) = (memory::zeros(y.len())?, [memory::zeros(y.len())?, memory::zeros(y.len())?]);
        let (point, at, multiplier) = Default::default();
        Ok(Self { axes, y, rule, point, weights, unit: 1.0, total: 0.0, design, at, multiplier, work })
    }

    fn move_to_row(&mut self, row: usize) {
        self.move_to(self.axes.iter().map(|axis| axis.values[row]), Some(row));
    }

    /// Weighs the rows, but for the `skipped` one, and sets the terms.
    fn move_to(&mut self, point: impl Iterator<Item = f64>, skipped: Option<usize>) {
        self.point.clear();
        self.point.extend(point);
        let heaviest = match self.rule.kernel {
            Kernel::Gaussian => {
                let outside = self.measure(skipped);
                self.unit = (0.5 * (gaussian_weights(&mut self.weights) + outside)).exp();
                Some(1.0)
            }
            _ => self.weigh_within_reach(skipped),
        };
        self.at.clear();
        self.at.push(1.0);
        // About the heaviest row, the sums lose few digits to centring however far away the point is.
        if let Some(heaviest) = heaviest.filter(|_| !self.design.terms.is_empty()) {
            let origin = self.weights.iter().position(|&weight| weight == heaviest).unwrap_or_default();
            for ((term, axis), &point) in self.design.terms.iter_mut().zip(self.axes).zip(&self.point) {
                axis.offsets(axis.values[origin], 1.0, term);
                self.at.push(axis.offset(axis.values[origin], point));
            }
        }
    }

    /// Leaves [`squared_distances`] in the weights.
    fn measure(&mut self, skipped: Option<usize>) -> f64 {
        let outside = squared_distances(self.axes, &self.point, &mut self.weights);
        skipped.into_iter().for_each(|row| self.weights[row] = f64::INFINITY);
        outside
    }

    /// Returns the largest weight, unless no row is in reach and the nearest count equally.
    fn weigh_within_reach(&mut self, skipped: Option<usize>) -> Option<f64> {
        let (flat, reach) = (self.rule.kernel == Kernel::Uniform, self.rule.kernel.reach());
        self.weights.fill(1.0);
        skipped.into_iter().for_each(|row| self.weights[row] = 0.0);
        for (axis, &point) in self.axes.iter().zip(&self.point) {
            let scale = axis.scale / reach;
            update(&mut self.weights, [axis.values], move |weight, [x]| {
                let parabola = greater(1.0 - ((x - point) * scale).powi(2), 0.0);
                weight * if flat && parabola > 0.0 { 1.0 } else { parabola }
            });
        }
        let heaviest = min_max(&self.weights).1;
        self.unit = if heaviest > 0.0 { 1.0 } else { f64::INFINITY };
        if heaviest == 0.0 {
            let outside = self.measure(skipped);
            let nearest = least(&self.weights);
            let limit = nearest + 2.0 * EQUALLY_FAR * nearest.abs().min(nearest + outside);
            update(&mut self.weights, [], move |distance, []| f64::from(distance <= limit));
        }
        (heaviest > 0.0).then_some(heaviest)
    }

    /// The fit, and the leverage of a row at the point.
    fn fit(&mut self) -> (f64, f64) {
        if self.rule.model == LocalModel::Logistic {
            self.total = sum(&self.weights);
            return (logistic::fit(&mut self.design, &self.weights, self.y, &self.at, &mut self.work), f64::NAN);
        }
        self.design.accumulate(&self.weights, self.y);
        let (size, terms) = (self.design.size(), self.at.len());
        self.total = self.design.gram[0];
        (1..terms).for_each(|j| self.design.gram[j * (size + 1)] += RIDGE * self.total);
        if cholesky::factor(&mut self.design.gram, size, terms, |_| 0.0) < terms {
            self.at.truncate(1);
        }
        self.multiplier.clone_from(&self.at);
        cholesky::solve(&self.design.gram, size, &mut self.multiplier);
        (inner(&self.multiplier, self.design.response_sums()), inner(&self.multiplier, &self.at))
    }

    /// Σl² of the last fit.
    fn variance(&mut self) -> f64 {
        self.design.evaluate(&self.multiplier, &mut self.work[0]);
        sums([&self.work[0], &self.weights], |[factor, weight]| [(factor * weight).powi(2)])[0]
    }

    /// The derivatives of the last fit in the logarithms of Gaussian bandwidths.
    ///
    /// Each is Σ l·(residual)·(distance along the column)², with two small terms for the ridge.
    fn gradient(&mut self) -> Vec<f64> {
        let mut coefficients = self.design.response_sums()[..self.at.len()].to_vec();
        cholesky::solve(&self.design.gram, self.design.size(), &mut coefficients);
        let [pulls, line] = &mut self.work;
        self.design.evaluate(&self.multiplier, pulls);
        self.design.evaluate(&coefficients, line);
        let ridge = RIDGE * inner(&self.multiplier[1..], &coefficients[1..]);
        update(pulls, [line, self.y, &self.weights], move |factor, [line, y, w]| w * (factor * (y - line) - ridge));
        let derivative = |j: usize| {
            let (point, scale) = (self.point[j], self.axes[j].scale);
            let [pulled] = sums([pulls, self.axes[j].values], |[pull, x]| [pull * ((x - point) * scale).powi(2)]);
            let own_ridge = coefficients.get(j + 1).map_or(0.0, |slope| slope * self.multiplier[j + 1]);
            pulled - 2.0 * RIDGE * self.total * own_ridge
        };
        (0..self.axes.len()).map(derivative).collect()
    }
}
