//! The standardised rows, the terms that they determine, and the fit of those terms to all of them.

use std::ops::Range;

use super::terms::{Polynomial, Term, Terms, all_terms};
use crate::derivatives::distinct_up_to;
use crate::numeric::centering::Centering;
use crate::numeric::least_squares::{LeastSquares, Triangle};
use crate::numeric::scale::{exponent, unit_factor_of};
use crate::numeric::sum::{dot, mean};
use crate::runtime::{Result, check, ensure, invalid, memory, parallel};

/// A term is undetermined if the terms before it leave at most this share of its sum of squares.
pub(super) const UNDETERMINED: f64 = 1e-10;
/// A fit costs the cube of the number of terms.
const MAX_TERMS: usize = 1000;
/// A quadratic fits a column of this many values exactly, so nearness in it does not matter.
const FEW_VALUES: usize = 3;

pub(super) struct Design {
    /// The columns, at mean 0 and standard deviation 1.
    pub(super) columns: Vec<Vec<f64>>,
    /// y times a power of two that brings it near 1.
    pub(super) y: Vec<f64>,
    /// The positions of the columns that count in the distance.
    pub(super) measured: Vec<usize>,
    pub(super) terms: Terms,
    pub(super) global: Polynomial,
    scales: Vec<Scale>,
    y_unit: f64,
    /// The global fit of every term, the undetermined ones included.
    factored: (Vec<Term>, LeastSquares),
}

/// z is the centred value over the standard `deviation` of those.
struct Scale {
    centering: Centering,
    deviation: f64,
}

impl Design {
    pub(super) fn new(raw: &[&[f64]], names: &[String], y: &[f64], degree: usize) -> Result<Self> {
        check_size(y.len(), raw.len(), degree)?;
        let (scales, columns): (Vec<_>, Vec<_>) =
            parallel::map(raw.len(), 4 * y.len(), |j| standardized(raw[j], &names[j]))?.into_iter().unzip();
        let y_unit = unit_factor_of(y);
        let y = memory::collect(y.iter().map(|y| y * y_unit))?;
        let (candidates, level) = (all_terms(raw.len(), degree), mean(&y));
        let fill = |column: usize, rows: Range<usize>, out: &mut [f64]| match candidates.get(column) {
            Some(&term) => out.iter_mut().zip(rows).for_each(|(out, row)| *out = term_at(&columns, term, row)),
            None => out.iter_mut().zip(&y[rows]).for_each(|(out, y)| *out = y - level),
        };
        let fit = Triangle::of_table(y.len(), candidates.len() + 1, &fill)?.solve(UNDETERMINED.sqrt());
        if let Some(column) = (0..raw.len()).find(|column| fit.kept().get(column + 1) != Some(&(column + 1))) {
            let name = &names[column];
            return Err(invalid!("column '{name}' of x follows from those before it, so it has no effect of its own"));
        }
        let every_coefficient = fit.coefficients(candidates.len());
        let (terms, mut coefficients): (_, Vec<f64>) =
            fit.kept().iter().map(|&term| (candidates[term], every_coefficient[term])).unzip();
        coefficients[0] += level;
        Ok(Self {
            measured: (0..raw.len()).filter(|&j| distinct_up_to(raw[j], FEW_VALUES + 1) > FEW_VALUES).collect(),
            terms: Terms::new(terms),
            global: Polynomial { centre: vec![0.0; raw.len()], coefficients },
            factored: (candidates, fit),
            columns,
            y,
            scales,
            y_unit,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.y.len()
    }

    /// Whether a neighbourhood of this size means the global fit.
    pub(super) fn is_global(&self, size: usize) -> bool {
        self.measured.is_empty() || size + 1 >= self.rows()
    }

    /// The nanoseconds that a fit of this size takes, roughly.
    pub(super) fn cost_of_fit(&self, size: usize) -> usize {
        let terms = self.terms.list.len();
        if self.is_global(size) { 20 * terms } else { 1000 + size * (30 + self.terms.moments / 6) + terms.pow(3) / 20 }
    }

    /// A row in standard units.
    pub(super) fn row(&self, row: usize) -> Vec<f64> {
        self.columns.iter().map(|column| column[row]).collect()
    }

    pub(super) fn standardize(&self, point: &mut [f64]) {
        point.iter_mut().zip(&self.scales).for_each(|(x, scale)| *x = scale.centering.apply(*x) / scale.deviation);
    }

    /// A derivative by these columns, from standard units to the data's own.
    pub(super) fn restore(&self, mut derivative: f64, columns: &[usize]) -> f64 {
        let mut power = -exponent(self.y_unit);
        for scale in columns.iter().map(|&column| &self.scales[column]) {
            derivative /= scale.deviation;
            power += exponent(scale.centering.factor);
        }
        libm::scalbn(derivative, power)
    }

    /// Each row's leverage in the global fit.
    pub(super) fn leverages(&self) -> Result<Vec<f64>> {
        let ((terms, fit), mut leverages) = (&self.factored, memory::zeros(self.rows())?);
        let scratch = || Ok((vec![0.0; terms.len()], vec![0.0; fit.kept().len()]));
        let slots = leverages.iter_mut().enumerate();
        parallel::for_each_with(slots, terms.len().pow(2), scratch, |(values, whitened), (row, leverage)| {
            values.iter_mut().zip(terms).for_each(|(value, &term)| *value = term_at(&self.columns, term, row));
            fit.whiten(values, whitened);
            *leverage = whitened.iter().map(|value| value * value).sum();
            Ok(())
        })?;
        Ok(leverages)
    }
}

fn term_at(columns: &[Vec<f64>], term: Term, row: usize) -> f64 {
    term.iter().map(|&factor| if factor == 0 { 1.0 } else { columns[factor - 1][row] }).product()
}

fn check_size(rows: usize, columns: usize, degree: usize) -> Result<()> {
    let (terms, advice) = match degree {
        2 => ((columns + 1).saturating_mul(columns + 2) / 2, ": try degree=1"),
        _ => (columns + 1, ""),
    };
    let (polynomial, least) = (format!("a polynomial of degree {degree} in {columns} columns"), terms + 2);
    ensure!(terms <= MAX_TERMS, "{polynomial} has {terms} terms, but at most {MAX_TERMS} can be fitted{advice}");
    ensure!(rows >= least, "{polynomial} needs at least {least} rows, but x has {rows}{advice}");
    check::rows(rows)?;
    Ok(())
}

fn standardized(column: &[f64], name: &str) -> Result<(Scale, Vec<f64>)> {
    let centering = Centering::of(column);
    ensure!(!centering.is_constant(), "column '{name}' of x is constant, so its effect cannot be measured");
    let mut values = centering.deviations(column)?;
    let deviation = (dot(&values, &values) / (values.len() - 1) as f64).sqrt();
    values.iter_mut().for_each(|x| *x /= deviation);
    Ok((Scale { centering, deviation }, values))
}
