//! Does a polynomial in the past predict better than a line? The Volterra test (Barahona and Poon), and a plain gain.

use super::monomials::{Design, centred, terms};
use super::series::{Series, require};
use crate::numeric::distributions::fisher_survival;
use crate::numeric::search::first_least;
use crate::runtime::{Result, check};

/// Options of [`volterra_test`]. Together they may give at most 2000 terms.
#[derive(Debug, Clone, PartialEq)]
pub struct VolterraOptions {
    /// The most lags in a nonlinear model: 4.
    pub memory: usize,
    /// Its highest degree: 3.
    pub degree: usize,
}

impl Default for VolterraOptions {
    fn default() -> Self {
        Self { memory: 4, degree: 3 }
    }
}

/// Options of [`polynomial_gain`]. Memory and degree may give at most 2000 terms.
#[derive(Debug, Clone, PartialEq)]
pub struct PolynomialOptions {
    /// The number of lags: 3.
    pub memory: usize,
    /// The highest degree: 3.
    pub degree: usize,
    /// The steps between lags: 1.
    pub delay: usize,
}

impl Default for PolynomialOptions {
    fn default() -> Self {
        Self { memory: 3, degree: 3, delay: 1 }
    }
}

/// The result of [`volterra_test`].
#[derive(Debug, Clone, PartialEq)]
pub struct VolterraTest {
    /// The error variance of the best linear model over that of the best nonlinear one.
    pub statistic: f64,
    /// Its upper tail in Fisher's F.
    pub pvalue: f64,
    /// How much lower the nonlinear model's criterion is.
    pub gain: f64,
    /// The lags of the best nonlinear model.
    pub memory: usize,
    /// The degree of its last term.
    pub degree: usize,
    /// Its number of terms.
    pub terms: usize,
    /// The lags of the best linear model.
    pub linear_memory: usize,
    /// The criterion of the linear models of 1, 2, … terms.
    pub linear_criterion: Vec<f64>,
    /// That of the nonlinear models with this `memory`.
    pub nonlinear_criterion: Vec<f64>,
}

/// Sets the best polynomial autoregression against the best linear one, in O(n·terms²).
///
/// A model of r terms, fitted on T rows, scores ½·ln(RSS/TSS) + r/T. A curved transform of a linear process is
/// rejected too, so only a comparison of `gain` with surrogates shows nonlinear dynamics.
pub fn volterra_test(x: &[f64], options: &VolterraOptions) -> Result<VolterraTest> {
    let series = Series::varying(x)?;
    check::at_least("degree", options.degree, 2)?;
    let monomials = terms(options.memory, options.degree)?;
    let lags_for = |n: usize| options.memory.max((monomials.len() - 1).min(n / 10));
    let least_rows = 2 * monomials.len();
    require(x.len(), (least_rows..2 * least_rows).find(|&n| n - lags_for(n) >= least_rows).unwrap_or(usize::MAX))?;
    let (values, lags) = (centred(&series)?, lags_for(x.len()));
    let rows = (x.len() - lags) as f64;
    let criterion = |errors: &[f64]| -> Vec<f64> {
        errors.iter().zip(1..).map(|(error, terms)| error.ln() / 2.0 + f64::from(terms) / rows).collect()
    };

    let linear_errors = Design::new(&values, lags, 1, &terms(lags, 1)?)?.errors(lags)?;
    let linear_criterion = criterion(&linear_errors);
    let linear_memory = first_least(&linear_criterion);

    let design = Design::new(&values, lags, 1, &monomials)?;
    let errors = (1..=options.memory).map(|memory| design.errors(memory)).collect::<Result<Vec<_>>>()?;
    let mut criteria: Vec<Vec<f64>> = errors.iter().map(|errors| criterion(errors)).collect();
    // The first memory + 1 terms are linear.
    let lasts: Vec<usize> =
        criteria.iter().zip(2..).map(|(curve, first)| first + first_least(&curve[first..])).collect();
    let best = first_least(&criteria.iter().zip(&lasts).map(|(curve, &last)| curve[last]).collect::<Vec<_>>());
    let (memory, last) = (best + 1, lasts[best]);

    let statistic = linear_errors[linear_memory] / errors[best][last];
    Ok(VolterraTest {
        statistic,
        pvalue: fisher_survival(statistic, rows - (linear_memory + 1) as f64, rows - (last + 1) as f64),
        gain: linear_criterion[linear_memory] - criteria[best][last],
        memory,
        degree: monomials.iter().filter(|term| term.lag <= memory).nth(last).map_or(0, |term| term.degree),
        terms: last + 1,
        linear_memory,
        linear_criterion,
        nonlinear_criterion: criteria.swap_remove(best),
    })
}

/// ln(RSS_linear/RSS_full) of the regressions of x_t on its lags, and on all their monomials up to a degree.
///
/// It is the default statistic of a surrogate test. The cost is O(n·terms²).
pub fn polynomial_gain(x: &[f64], options: &PolynomialOptions) -> Result<f64> {
    let &PolynomialOptions { memory, degree, delay } = options;
    let series = Series::varying(x)?;
    check::at_least("degree", degree, 2)?;
    check::at_least("delay", delay, 1)?;
    let (monomials, first) = (terms(memory, degree)?, memory.saturating_mul(delay));
    require(x.len(), first.saturating_add(2 * monomials.len()))?;
    let errors = Design::new(&centred(&series)?, first, delay, &monomials)?.errors(memory)?;
    Ok((errors[memory] / errors[monomials.len() - 1]).ln())
}
