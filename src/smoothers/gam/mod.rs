//! Generalised additive models.

mod design;
mod directions;
mod family;
mod fit;
mod model;
mod reml;
mod term;

use std::borrow::Cow;

use self::design::{Design, Response};
use self::directions::Directions;
pub use self::family::Family;
use self::fit::Problem;
pub use self::model::GamModel;
pub use self::term::TermKind;
use self::term::{Term, WIDTH};
use super::Training;
use super::training::Units;
use crate::Categorical;
use crate::numeric::encoding::check_codes;
use crate::numeric::least_squares::Triangle;
use crate::numeric::sort::sorted;
use crate::numeric::sum::mean;
use crate::runtime::{Result, Table, check, ensure, invalid, parallel, pass};

const BASIS_SIZES: std::ops::RangeInclusive<usize> = 3..=200;
/// Each Newton step costs the cube of this.
const MAX_FEATURES: usize = 2000;
/// A column with fewer distinct values gets a slope.
const LEAST_FOR_A_SMOOTH: usize = 4;

/// The options of [`gam`].
#[derive(Debug, Clone, Copy, Default)]
pub struct GamOptions<'a> {
    /// The distribution of y.
    pub family: Family,
    /// The knots of a smooth, from 3 to 200: one number for all, one a column, or one a smooth.
    /// By default n/(2·smooths), within 5 to 20.
    pub basis_size: Option<&'a [usize]>,
    /// The columns that get one slope.
    pub linear: &'a [usize],
    /// The columns that get one effect a level.
    pub categorical: &'a [Categorical],
    /// Non-negative precisions, or the trials behind binomial proportions.
    pub weights: Option<&'a [f64]>,
    /// A known part of the linear predictor, such as a log exposure.
    pub offset: Option<&'a [f64]>,
}

/// Fits link(E y) = offset + intercept + Σfⱼ(xⱼ), where each fⱼ sums to 0 over the rows.
///
/// A smooth fⱼ is a natural cubic spline penalised by λⱼ∫f″², and REML chooses the λⱼ (Wood 2011). A pass over the
/// rows costs O(n·columns²), and a Gaussian fit needs one; each Newton step then costs O(coefficients³).
pub fn gam<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &GamOptions) -> Result<GamModel> {
    fit(x.into(), y, options)
}

fn fit(x: Table, y: &[f64], options: &GamOptions) -> Result<GamModel> {
    let training = Training::new(x, y, options.weights, 2)?;
    let family = options.family;
    family.check(y)?;
    check_offset(options.offset, y.len())?;
    let columns: Vec<Cow<[f64]>> = training.columns.iter().map(|column| training.active(column)).collect();
    let columns: Vec<&[f64]> = columns.iter().map(AsRef::as_ref).collect();
    let terms = terms(x, &training, &columns, options)?;
    let design = Design { terms: &terms, columns: &columns, size: padded_size(&terms) };
    let (weights, mut offset) = (training.active_weights(), options.offset.map(|offset| training.active(offset)));
    let (mut y, mut units) = (training.active(y), Units::PLAIN);
    if family == Family::Gaussian {
        if let Some(offset) = offset.take() {
            y.to_mut().iter_mut().zip(offset.iter()).for_each(|(y, offset)| *y -= offset);
            check::finite("y less the offset", &y)?;
        }
        units = Units::of(&y);
        y = pass::map(&y, move |y| units.standardize(y))?.into();
    }
    let plain = Response { family: Family::Gaussian, y: &y, weights: None, offset: None };
    let unweighted = design.sums(plain, &vec![0.0; design.size])?;
    let directions = Directions::new(&terms, &unweighted.gram, design.size)?;
    check_identified(x, &directions, &directions.reduce(&unweighted.gram)?, y.len())?;
    let response = Response { family, y: &y, weights: weights.as_deref(), offset: offset.as_deref() };
    let problem = Problem { design, directions: &directions, response };
    let fit = if family == Family::Gaussian { problem.fit_gaussian(unweighted)? } else { problem.fit_reweighted()? };
    let estimate = model::Estimate::new(&problem, &fit, units)?;
    let offset = options.offset.map(pass::copy).transpose()?;
    Ok(GamModel { training, family, terms, offset, estimate })
}

fn check_offset(offset: Option<&[f64]>, rows: usize) -> Result<()> {
    let Some(offset) = offset else { return Ok(()) };
    check::same_length(("x", rows), ("offset", offset.len()))?;
    check::finite("offset", offset)
}

/// The number of features, with the constant and the padding.
fn padded_size(terms: &[Term]) -> usize {
    terms.iter().map(|term| term.features).sum::<usize>() + WIDTH
}

/// A term for each column, from its values on the rows of positive weight.
fn terms(x: Table, training: &Training, columns: &[&[f64]], options: &GamOptions) -> Result<Vec<Term>> {
    let count = columns.len();
    let categorical = options.categorical.iter().map(|categorical| categorical.column);
    if let Some(column) = options.linear.iter().copied().chain(categorical).find(|&column| column >= count) {
        return Err(invalid!("column {column} is marked linear or categorical, but x has only {count}"));
    }
    let too_many =
        || invalid!("the model needs over {MAX_FEATURES} coefficients: drop columns or levels, or lower basis_size");
    // Each column gives its term, or the distinct values that its smooth needs.
    let plans = parallel::map(count, 5 * training.count, |j| {
        let (range, is_linear) = (training.range(x, j)?, options.linear.contains(&j));
        if let Some(Categorical { levels, .. }) = options.categorical.iter().find(|marked| marked.column == j) {
            ensure!(!is_linear, "{} is categorical, so it cannot be linear too", x.describe("x", j));
            check_codes(x.describe("x", j), &training.columns[j], levels.len())?;
            return (levels.len() <= MAX_FEATURES).then(|| Ok(Term::categorical(levels.len()))).ok_or_else(too_many);
        }
        let mut distinct = if is_linear { Vec::new() } else { sorted(columns[j])? };
        distinct.dedup();
        Ok(if distinct.len() < LEAST_FOR_A_SMOOTH { Ok(Term::linear(mean(columns[j]), range)) } else { Err(distinct) })
    })?;
    let smooths = plans.iter().filter(|plan| plan.is_err()).count();
    let default = [(training.count / (2 * smooths.max(1))).clamp(5, 20)];
    let sizes = options.basis_size.unwrap_or(&default);
    ensure!(
        [1, count, smooths].contains(&sizes.len()),
        "basis_size must be one number, or one for each of the {count} columns or {smooths} smooths, not {}",
        sizes.len()
    );
    let (mut terms, mut start, mut smooth) = (Vec::with_capacity(count), 1, 0);
    for (j, plan) in plans.into_iter().enumerate() {
        let mut term = plan.or_else(|distinct| {
            let size = sizes[if sizes.len() == count { j } else { smooth % sizes.len() }];
            let (least, most) = BASIS_SIZES.into_inner();
            ensure!(BASIS_SIZES.contains(&size), "basis_size must be from {least} to {most}, not {size}");
            smooth += 1;
            Term::smooth(x.describe("x", j), &distinct, size)
        })?;
        term.start = start;
        start += term.features;
        if start > MAX_FEATURES {
            return Err(too_many());
        }
        terms.push(term);
    }
    Ok(terms)
}

/// Refuses unpenalised directions that the rows cannot tell apart, naming the first.
fn check_identified(x: Table, directions: &Directions, gram: &[f64], rows: usize) -> Result<()> {
    const LEAST_SHARE: f64 = 1e-11;
    let free: Vec<usize> = (0..directions.len()).filter(|&j| directions.penalties[j] == 0.0).collect();
    ensure!(rows >= free.len(), "these terms need at least {} rows, but x has {rows}", free.len());
    let entry = |i: usize, j: usize| gram[free[i] * directions.len() + free[j]];
    let independent = |leading: usize| Triangle::of_gram(leading, LEAST_SHARE, &entry).map(|factor| factor.is_some());
    if independent(free.len())? {
        return Ok(());
    }
    for (column, block) in directions.blocks[1..].iter().enumerate() {
        ensure!(
            independent(free.partition_point(|&j| j < block.directions.end))?,
            "{} is collinear with the columns before it, so their effects cannot be told apart: drop one",
            x.describe("x", column)
        );
    }
    Ok(())
}
