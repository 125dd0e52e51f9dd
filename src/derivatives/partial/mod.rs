//! Partial derivatives from a polynomial fitted to the rows near each point (Cleveland and Devlin; Fan and Gijbels).

mod design;
mod local;
mod neighborhood;
mod points;
mod size;
mod terms;

use std::borrow::Cow;

use ndarray::{Array2, Array3, ArrayViewMut1, ArrayViewMut2, Axis};

use self::design::Design;
use self::local::LocalFitter;
use self::neighborhood::Locator;
use self::points::Points;
pub use self::points::{At, Column};
use crate::numeric::encoding::{Categorical, Encoder, Encoding};
use crate::numeric::sum::mean;
use crate::regression::sample::slices;
use crate::runtime::{Result, Table, check, ensure, memory, parallel};

/// Options of [`partial_derivative`].
#[derive(Debug, Clone)]
pub struct PartialDerivativeOptions<'a> {
    /// The points of evaluation.
    pub at: At<'a>,
    /// The degree of the polynomial: 1 gives slopes alone, and 2 curvatures too.
    pub degree: usize,
    /// The rows behind each fit; all of them make one global fit. By default leave-one-out errors choose it.
    pub neighbors: Option<usize>,
    /// The columns of x that hold the positions of levels. Each level but the first becomes a column of 0 and 1.
    pub categorical: Vec<Categorical>,
}

impl Default for PartialDerivativeOptions<'_> {
    fn default() -> Self {
        Self { at: At::Rows, degree: 2, neighbors: None, categorical: Vec::new() }
    }
}

/// The result of [`partial_derivative`], at m points of p encoded columns.
#[derive(Debug, Clone, PartialEq)]
pub struct PartialDerivative {
    /// The points, as (m, p).
    pub points: Array2<f64>,
    /// ∂y/∂x_j, as (m, p).
    pub first: Array2<f64>,
    /// ∂²y/∂x_j², as (m, p). None at degree 1.
    pub second: Option<Array2<f64>>,
    /// ∂²y/∂x_i∂x_j, as (m, p, p). None at degree 1.
    pub mixed: Option<Array3<f64>>,
    /// The mean of `first` over the points.
    pub average: Vec<f64>,
    /// The names of the encoded columns.
    pub names: Vec<String>,
    /// The size of a neighbourhood. The number of rows means one global fit.
    pub neighbors: usize,
    /// The position of the column that [`At::Varying`] varies.
    pub vary: Option<usize>,
}

/// The gradient and the Hessian of y at each point, for every column at once.
///
/// With q terms in the polynomial, a point costs O(kq²) for k neighbours, and choosing k at most that of 1,200
/// points with k = n. Points for which kq adds up to more than 10¹³ are refused.
pub fn partial_derivative<'a>(
    x: impl Into<Table<'a>>,
    y: &[f64],
    options: &PartialDerivativeOptions,
) -> Result<PartialDerivative> {
    let x = x.into();
    check::same_length(("x", x.rows()), ("y", y.len()))?;
    ensure!(matches!(options.degree, 1 | 2), "degree must be 1 or 2, not {}", options.degree);
    options.neighbors.map_or(Ok(()), |count| check::at_least("neighbors", count, 1))?;
    let contrasts = Contrasts(Encoder::new(x, &options.categorical, Encoding::OneHot)?);
    let (columns, names) = (contrasts.encode(x)?, contrasts.keep(contrasts.0.names()));
    let columns = slices(&columns);
    check::finite("y", y)?;
    let design = Design::new(&columns, &names, y, options.degree)?;
    let points = Points::new(&options.at, &columns, &names, &contrasts)?;
    let locator = Locator::new(&design);
    let neighbors = match options.neighbors {
        Some(count) => count.min(y.len()),
        None => size::choose(&locator, &[&columns[..], &[y]].concat())?,
    };
    let (first, mixed) = derivatives_at(&points, &locator, neighbors, options.degree)?;
    let average = first.axis_iter(Axis(1)).map(|slopes| mean(&slopes.to_vec())).collect();
    let mixed = (options.degree == 2).then_some(mixed);
    let second = mixed.as_ref().map(|mixed| Array2::from_shape_fn(first.dim(), |(point, j)| mixed[[point, j, j]]));
    let (vary, points) = (points.varied(), points.table);
    Ok(PartialDerivative { points, first, second, mixed, average, names, neighbors, vary })
}

/// The gradient and the Hessian at each point. At degree 1 the Hessians are empty.
fn derivatives_at(
    points: &Points,
    locator: &Locator,
    size: usize,
    degree: usize,
) -> Result<(Array2<f64>, Array3<f64>)> {
    let (design, (count, p)) = (locator.design, points.table.dim());
    let curved = if degree == 2 { p } else { 0 };
    let (mut first, mut mixed) = (memory::matrix(count, p)?, memory::array([count, curved, curved])?);
    let originals = points.originals()?;
    if !design.is_global(size) {
        let distinct = originals.iter().zip(0..).filter(|&(&original, position)| original == position).count();
        check::passes(distinct, points.settings() * size * design.terms.list.len())?;
    }
    locator.prepare(size)?;
    let slots = first.outer_iter_mut().zip(mixed.outer_iter_mut()).enumerate();
    let cost = points.settings() * design.cost_of_fit(size);
    let scratch = || Ok((LocalFitter::new(locator), vec![0.0; p]));
    parallel::for_each_with(slots, cost, scratch, |(fitter, point), (position, (mut gradient, mut hessian))| {
        if originals[position] as usize != position {
            return Ok(());
        }
        for setting in 0..points.settings() {
            points.fill(position, setting, point);
            design.standardize(point);
            fitter.aim(point, None);
            let local = fitter.fit(size)?;
            let polynomial = local.as_ref().map_or(&design.global, |(polynomial, _)| polynomial);
            design.terms.add_derivatives(polynomial, point, gradient.view_mut(), hessian.view_mut());
        }
        to_data_units(design, points.settings(), gradient, hessian);
        Ok(())
    })?;
    for (values, width) in [(first.as_slice_mut(), p), (mixed.as_slice_mut(), curved * curved)] {
        let values = values.expect("a new array is contiguous");
        check::in_range("x or y", values)?;
        for (position, &original) in originals.iter().enumerate() {
            let start = original as usize * width;
            values.copy_within(start..start + width, position * width);
        }
    }
    Ok((first, mixed))
}

/// Turns sums of `count` derivatives in standard units into their means in the data's own.
fn to_data_units(design: &Design, count: usize, mut gradient: ArrayViewMut1<f64>, mut hessian: ArrayViewMut2<f64>) {
    gradient.indexed_iter_mut().for_each(|(j, sum)| *sum = design.restore(*sum / count as f64, &[j]));
    hessian
        .indexed_iter_mut()
        .for_each(|((i, j), sum)| *sum = design.restore(*sum / count as f64, &[i.min(j), i.max(j)]));
}

/// One-hot columns less each variable's first level, so that a slope is a difference from that level.
struct Contrasts(Encoder);

impl Contrasts {
    fn encode<'a>(&self, x: Table<'a>) -> Result<Vec<Cow<'a, [f64]>>> {
        Ok(self.keep(self.0.encode(x)?))
    }

    /// Of one item for each one-hot column, those that stay. A sole level stays, to be refused as a constant.
    fn keep<T>(&self, items: Vec<T>) -> Vec<T> {
        let stays = self.0.spans().flat_map(|span| (0..span.len()).map(move |level| level > 0 || span.len() == 1));
        items.into_iter().zip(stays).filter_map(|(item, stays)| stays.then_some(item)).collect()
    }
}
