//! Least-squares polynomials.
//!
//! They are fitted and evaluated in Newton's form, on nodes picked from the data as partial pivoting would pick
//! them (Leja points). No basis polynomial then passes 1 on the data, and each is exactly 0 at the earlier nodes.
//! So an outlier in x costs no digits, as it does in the recurrence of orthogonal polynomials.

use serde::{Deserialize, Serialize};

use super::spline::curve::map_rows;
use super::spline::reduction::Points;
use super::{Bands, Smoother, Training};
use crate::numeric::least_squares::Triangle;
use crate::numeric::scale::unit_factor;
use crate::numeric::search::first_least;
use crate::numeric::simd::{greater, reduce, vectorized};
use crate::runtime::{Columns, Result, Stored, Table, ensure, memory, parallel, pass, progress};
use crate::series::Criteria;

const MAX_DEGREE: usize = 100;
const MOST_SEARCHED: usize = 10;

/// The options of [`polynomial_regression`].
#[derive(Debug, Clone, Copy, Default)]
pub struct PolynomialOptions<'a> {
    /// At most 100. By default the one with the least BIC, up to 10 and a third of the rows.
    pub degree: Option<usize>,
    /// Non-negative precisions.
    pub weights: Option<&'a [f64]>,
}

/// The polynomial in x that minimises Σw(y − ŷ)², in O(n·degree²). One factor gives the RSS of every degree.
pub fn polynomial_regression<'a>(
    x: impl Into<Table<'a>>,
    y: &[f64],
    options: &PolynomialOptions,
) -> Result<PolynomialModel> {
    fit(x.into(), y, options)
}

fn fit(x: Table, y: &[f64], options: &PolynomialOptions) -> Result<PolynomialModel> {
    let (training, (low, high)) = Training::of_curve(x, y, options.weights, 2)?;
    let most = options.degree.unwrap_or(MOST_SEARCHED.min(training.count / 3));
    ensure!(most <= MAX_DEGREE, "degree must be at most {MAX_DEGREE}, not {most}: use a spline for more detail");
    let (mut basis, fits) = training.with_points(|rows| -> Result<_> {
        let roots = rows.weights.map(|weights| pass::map(weights, f64::sqrt)).transpose()?;
        let basis = Newton::new(rows.x, roots.as_deref(), unit_factor(high - low), most)?;
        let fits = basis.factor(rows, roots.as_deref(), &training)?.solve(0.0);
        Ok((basis, fits))
    })?;
    let distinct = basis.factors.len() + 1;
    let degree = options.degree.unwrap_or_else(|| {
        let bic = |terms| {
            Criteria::of_least_squares(training.significant(fits.rss(terms)), 1.0, terms as f64, training.count).bic
        };
        first_least(&(1..=distinct).map(bic).collect::<Vec<_>>())
    });
    ensure!(degree < distinct, "degree {degree} needs at least {} distinct values of x, not {distinct}", degree + 1);
    basis.factors.truncate(degree);
    let orthonormal = |k: usize| {
        let unit: Vec<f64> = (0..=k).map(|j| f64::from(j == k)).collect();
        fits.unwhiten(&unit)[..=k].to_vec()
    };
    let orthonormal = (0..fits.kept().len().min(degree + 1)).map(orthonormal).collect();
    Ok(PolynomialModel { training, basis, weights: fits.coefficients(degree + 1), orthonormal })
}

/// The polynomials 1, f₀, f₀f₁, …, where each factor is (x − node)·`scale`·stretch.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Newton {
    /// Each node with its stretch.
    factors: Vec<(f64, f64)>,
    scale: f64,
}

impl Newton {
    /// Up to this degree, or as far as the distinct values of x allow. `roots` are those of the weights.
    fn new(x: &[f64], roots: Option<&[f64]>, scale: f64, degree: usize) -> Result<Self> {
        const BLOCK: usize = 1024;
        let mut products = roots.map_or_else(|| pass::map(x, |_| 1.0), pass::copy)?;
        let largest_of = |values: &[f64]| reduce([values], [0.0], |[value]| [value], |_, a, b| greater(a, b))[0];
        let heaviest = largest_of(&products);
        let (mut factors, mut largest, mut block) = (Vec::new(), heaviest, 0);
        let mut tops = vec![0.0; x.len().div_ceil(BLOCK)];
        while factors.len() < degree {
            progress::checkpoint()?;
            let at = products[block * BLOCK..].iter().position(|&product| product == largest).unwrap_or(0);
            let (node, shrink) = (x[block * BLOCK + at], largest.recip());
            let blocks = products.chunks_mut(BLOCK).zip(x.chunks(BLOCK)).zip(&mut tops);
            parallel::for_each(blocks, BLOCK / 2, |((products, x), top)| {
                vectorized(
                    #[inline(always)]
                    || products.iter_mut().zip(x).for_each(|(p, x)| *p = *p * shrink * ((x - node) * scale).abs()),
                );
                *top = largest_of(products);
                Ok(())
            })?;
            largest = largest_of(&tops);
            block = tops.iter().position(|&top| top == largest).unwrap_or(0);
            if !largest.is_normal() {
                break;
            }
            factors.push((node, largest.recip()));
        }
        Ok(Self { factors, scale })
    }

    /// The triangular factor of the weighted basis beside y.
    fn factor(&self, rows: Points, roots: Option<&[f64]>, training: &Training) -> Result<Triangle> {
        let (terms, units) = (self.factors.len() + 1, training.units);
        Triangle::of_table(rows.x.len(), terms + 1, &|column, range, out| {
            match roots {
                Some(roots) => out.copy_from_slice(&roots[range.clone()]),
                None => out.fill(1.0),
            }
            if column == terms {
                return out.iter_mut().zip(&rows.y[range]).for_each(|(value, &y)| *value *= units.standardize(y));
            }
            for &factor in &self.factors[..column] {
                self.multiply_add(out, &rows.x[range.clone()], factor, 0.0);
            }
        })
    }

    fn multiply_add(&self, values: &mut [f64], x: &[f64], (node, stretch): (f64, f64), term: f64) {
        let scale = self.scale;
        vectorized(
            #[inline(always)]
            move || {
                for (value, &x) in values.iter_mut().zip(x) {
                    // At a far node the later terms may overflow, and still count for nothing.
                    let product = *value * ((x - node) * scale * stretch);
                    *value = if x == node { 0.0 } else { product } + term;
                }
            },
        );
    }

    /// Writes the polynomial with these weights on the basis at each x.
    fn fill(&self, weights: &[f64], x: &[f64], values: &mut [f64]) {
        values.fill(weights[weights.len() - 1]);
        for (&factor, &weight) in self.factors.iter().zip(&weights[..weights.len() - 1]).rev() {
            self.multiply_add(values, x, factor, weight);
        }
    }

    /// Writes the leading coefficients of that polynomial in the powers of (x − `origin`)·scale.
    fn taylor(&self, weights: &[f64], origin: f64, terms: &mut [f64]) {
        terms.fill(0.0);
        terms[0] = weights[self.factors.len()];
        for (&(node, stretch), weight) in self.factors.iter().zip(weights).rev() {
            let gap = (origin - node) * self.scale;
            for k in (1..terms.len()).rev() {
                terms[k] = (terms[k] * gap + terms[k - 1]) * stretch;
            }
            terms[0] = terms[0] * (gap * stretch) + weight;
        }
    }
}

/// A fitted [`polynomial_regression`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PolynomialModel {
    training: Training,
    basis: Newton,
    /// The fit on that basis, in standard units.
    weights: Vec<f64>,
    /// The polynomials that are orthonormal on the data, on that basis. Their squares add up to the fit's variance.
    orthonormal: Vec<Vec<f64>>,
}

impl Stored for PolynomialModel {
    const KIND: &'static str = "PolynomialModel";
}

impl PolynomialModel {
    /// The degree.
    pub fn degree(&self) -> usize {
        self.weights.len() - 1
    }

    /// The coefficients of 1, x, x², …. They are for display: far from 0 they cancel, and `predict` does not.
    pub fn coefficients(&self) -> Vec<f64> {
        let mut terms = vec![0.0; self.weights.len()];
        self.basis.taylor(&self.weights, 0.0, &mut terms);
        terms.iter().enumerate().map(|(power, &term)| self.restore(term, power)).collect()
    }

    /// The derivative of this `order` at each x.
    pub fn derivative<'a>(&self, x: impl Into<Table<'a>>, order: usize) -> Result<Vec<f64>> {
        let x = self.training.new_rows(x.into())?;
        if order == 0 { self.evaluate(&x) } else { self.differentiate(&x[0], order) }
    }

    fn differentiate(&self, x: &[f64], order: usize) -> Result<Vec<f64>> {
        if order > self.degree() {
            return memory::zeros(x.len());
        }
        let factorial: f64 = (1..=order).map(|k| k as f64).product();
        map_rows(x, 2 * self.degree() * (order + 1), &|x, values| {
            let mut terms = vec![0.0; order + 1];
            for (value, &x) in values.iter_mut().zip(x) {
                self.basis.taylor(&self.weights, x, &mut terms);
                *value = self.restore(terms[order] * factorial, order);
            }
        })
    }

    /// The coefficient of a power in the units of x and y.
    fn restore(&self, term: f64, power: usize) -> f64 {
        match power {
            0 => self.training.units.restore(term),
            _ => self.training.units.restore_derivative(term, self.basis.scale, power),
        }
    }
}

impl Smoother for PolynomialModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        let units = self.training.units;
        map_rows(&x[0], 1 + self.degree() / 4, &|x, values| {
            self.basis.fill(&self.weights, x, values);
            values.iter_mut().for_each(|value| *value = units.restore(*value));
        })
    }

    fn edf(&self) -> Result<f64> {
        Ok(self.weights.len() as f64)
    }
}

impl Bands for PolynomialModel {
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)> {
        let sigma = self.sigma()?;
        let errors = map_rows(&x[0], 2 + self.degree().pow(2) / 8, &|x, errors| {
            let mut values = vec![0.0; x.len()];
            for polynomial in &self.orthonormal {
                self.basis.fill(polynomial, x, &mut values);
                errors.iter_mut().zip(&values).for_each(|(variance, value)| *variance += value * value);
            }
            errors.iter_mut().for_each(|variance| *variance = sigma * variance.sqrt());
        })?;
        Ok((self.evaluate(x)?, errors))
    }
}
