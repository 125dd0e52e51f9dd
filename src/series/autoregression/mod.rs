//! Linear autoregression: xₜ = intercept + Σ φⱼ·xₜ₋ⱼ + eₜ.

mod lag_regression;
mod model;
pub(crate) mod process;
pub(super) mod reflections;

pub use model::{Autoregression, Innovations, SimulateOptions};

use self::lag_regression::LagRegression;
pub(crate) use self::process::Process;
use self::reflections::{Reflections, raise};
use super::Criteria;
use super::lag_products::{Centred, lag_products};
use crate::numeric::centering::Centering;
use crate::numeric::search::first_least;
use crate::runtime::{Result, check, ensure, pass, progress};

/// How the coefficients are estimated.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum AutoregressionMethod {
    /// Least forward and backward errors, order by order. The model is stationary.
    #[default]
    Burg,
    /// Matches the sample autocorrelations. The model is stationary, but biased near a unit root.
    YuleWalker,
    /// Least squares with an intercept. The model need not be stationary.
    Ols,
}

/// The information criterion that chooses an order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Criterion {
    /// Akaike's.
    #[default]
    Aic,
    /// Akaike's, corrected for small samples.
    Aicc,
    /// Schwarz's.
    Bic,
}

/// Options of [`autoregression`].
#[derive(Debug, Clone, Copy, Default)]
pub struct AutoregressionOptions {
    /// The number of lags. By default the criterion chooses it.
    pub order: Option<usize>,
    /// The highest order tried, by default min(⌊10·log₁₀ n⌋, ⌊(n − 2)/2⌋).
    pub max_order: Option<usize>,
    /// The estimator.
    pub method: AutoregressionMethod,
    /// What chooses the order.
    pub criterion: Criterion,
}

/// Fits a linear autoregression, in O(n·P) for the highest order P.
pub fn autoregression(x: &[f64], options: &AutoregressionOptions) -> Result<Autoregression> {
    check::finite("x", x)?;
    check::min_length("x", x.len(), 3)?;
    let (n, centering) = (x.len(), Centering::of(x));
    ensure!(!centering.is_constant(), "x is constant, so it has no autoregression");
    ensure!(options.order.is_none() || options.max_order.is_none(), "give order or max_order, not both");
    let is_ols = options.method == AutoregressionMethod::Ols;
    let limit = if is_ols { (n - 2) / 2 } else { n - 2 };
    let highest = options.order.or(options.max_order).unwrap_or(super::default_lags(n as f64).min((n - 2) / 2));
    let name = if options.order.is_some() { "order" } else { "max_order" };
    ensure!(highest <= limit, "{name} can be at most {limit} for {n} values and this method, not {highest}");
    let per_order = match options.method {
        AutoregressionMethod::Burg => n,
        AutoregressionMethod::YuleWalker => highest,
        AutoregressionMethod::Ols => highest.saturating_mul(highest),
    };
    check::terms(name, &[highest, per_order])?;
    let fit = if is_ols { by_least_squares } else { by_reflections };
    let model = fit((x, centering), highest, options)?;
    check::in_range("x", &[model.variance(), model.intercept()]).map(|()| model)
}

/// The order to fit and, unless it was given, the score of each order, from its `rss` over this many rows.
fn choose_order(
    options: &AutoregressionOptions,
    (highest, rows, factor): (usize, usize, f64),
    rss: impl Fn(usize) -> f64,
) -> (usize, Option<Vec<f64>>) {
    if options.order.is_some() {
        return (highest, None);
    }
    let score = |order| {
        let criteria = Criteria::of_least_squares(rss(order), factor, (order + 1) as f64, rows);
        match options.criterion {
            Criterion::Aic => criteria.aic,
            Criterion::Aicc => criteria.aicc,
            Criterion::Bic => criteria.bic,
        }
    };
    let scores: Vec<f64> = (0..=highest).map(score).collect();
    (first_least(&scores), Some(scores))
}

fn by_reflections(series: Centred, highest: usize, options: &AutoregressionOptions) -> Result<Autoregression> {
    let (x, centering) = series;
    let (n, is_burg) = (x.len(), options.method == AutoregressionMethod::Burg);
    let (Reflections { values: mut reflections, shares }, squares) = if is_burg {
        Reflections::burg(series, highest)?
    } else {
        let products = lag_products(series, series, highest)?;
        (Reflections::yule_walker(&products)?, products[0])
    };
    let (order, scores) = choose_order(options, (highest, n, centering.factor), |order| squares * shares[order]);
    reflections.truncate(order);
    let mut coefficients = Vec::with_capacity(order);
    for &reflection in &reflections {
        raise(&mut coefficients, reflection);
        if coefficients.len() % 64 == 0 {
            progress::checkpoint()?;
        }
    }
    let deviation = (squares / if is_burg { n } else { n - order - 1 } as f64).sqrt() / centering.factor;
    let centre = centering.mean();
    Ok(Autoregression {
        series: pass::copy(x)?,
        coefficients,
        centre,
        offset: 0.0,
        deviation: deviation * shares[order].sqrt(),
        scores,
        process: Some(Process { mean: centre, deviation, reflections }),
    })
}

fn by_least_squares(series: Centred, highest: usize, options: &AutoregressionOptions) -> Result<Autoregression> {
    let (x, centering) = series;
    let regression = LagRegression::new(series, highest)?;
    let common = regression.fit(highest)?;
    let (order, scores) =
        choose_order(options, (highest, x.len() - highest, centering.factor), |lags| common.rss(lags));
    let fit = if order == highest { common } else { regression.fit(order)? };
    let (coefficients, intercept) = fit.solution();
    let (centre, pull) = (centering.mean(), 1.0 - coefficients.iter().sum::<f64>());
    let offset = (intercept - pull * centering.apply(centre)) / centering.factor;
    let deviation = (fit.rss(order) / (x.len() - order) as f64).sqrt() / centering.factor;
    let process = Process::of_coefficients(centre + offset / pull, &coefficients, deviation)?;
    Ok(Autoregression { series: pass::copy(x)?, coefficients, centre, offset, deviation, scores, process })
}
