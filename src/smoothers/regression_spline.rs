//! Least-squares splines and piecewise polynomials.

use serde::{Deserialize, Serialize};

use super::spline::band::{Estimate, Row, solve};
use super::spline::basis::Basis;
use super::spline::curve::{Curve, Layout, Variance};
use super::spline::reduction::{Points, Reduction};
use super::spline::with_width;
use super::{Bands, Cuts, Smoother, Training};
use crate::numeric::quantile::of_sorted;
use crate::numeric::search::first_least;
use crate::numeric::sort::sorted;
use crate::runtime::{Columns, Lazy, Result, Stored, Table, ensure, invalid, memory, parallel};
use crate::series::Criteria;

const MOST_SEARCHED: usize = 20;
/// A coefficient is undetermined if the others inflate its variance by more than this.
const MOST_INFLATION: f64 = 1e18;
/// A constraint is an equation that outweighs the data by this much.
const CONSTRAINT_WEIGHT: f64 = 1e40;

/// The options of [`regression_spline`].
#[derive(Debug, Clone, Copy)]
pub struct SplineOptions<'a> {
    /// The interior knots. A count c means the quantiles j/(c + 1) of x, less repeats and those on a bound.
    /// By default it is the count with the least AICc, up to 20 and a quarter of the rows.
    pub knots: Cuts<'a>,
    /// At most 15. The default is 3.
    pub degree: usize,
    /// The highest derivative that is continuous at the knots: from −1, for separate pieces, to the default of
    /// degree − 1.
    pub continuity: Option<i64>,
    /// Makes a cubic spline straight at both bounds and beyond them.
    pub natural: bool,
    /// Non-negative precisions.
    pub weights: Option<&'a [f64]>,
}

impl Default for SplineOptions<'_> {
    fn default() -> Self {
        Self { knots: Cuts::Chosen, degree: 3, continuity: None, natural: false, weights: None }
    }
}

/// The spline in x that minimises Σw(y − ŷ)². The cost is O(n) for each set of knots that is tried.
pub fn regression_spline<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &SplineOptions) -> Result<SplineModel> {
    fit(x.into(), y, options)
}

fn fit(x: Table, y: &[f64], options: &SplineOptions) -> Result<SplineModel> {
    let (training, range) = Training::of_curve(x, y, options.weights, 2)?;
    let shape = Shape::new(options, range)?;
    let (y, n) = (training.standardized()?, training.count);
    let spline = training.with_points(|rows| {
        let fit_on = |knots: &[f64]| shape.fit(knots, Points { y: &y, ..rows });
        match options.knots {
            Cuts::At(knots) => fit_on(knots),
            Cuts::Count(count) => {
                ensure!(count < n, "knots must be fewer than the {n} rows, not {count}");
                fit_on(&quantile_knots(&sorted(rows.x)?, count))
            }
            Cuts::Chosen => {
                let x = sorted(rows.x)?;
                let mut fits = parallel::map(MOST_SEARCHED.min(n / 4) + 1, 4 * n, |c| fit_on(&quantile_knots(&x, c)))?;
                fits.retain(Option::is_some);
                let aicc = |fit: &Spline| {
                    Criteria::of_least_squares(training.significant(fit.rss), 1.0, fit.edf() as f64, n).aicc
                };
                let best = first_least(&fits.iter().flatten().map(aicc).collect::<Vec<_>>());
                Ok(fits.into_iter().nth(best).flatten())
            }
        }
    })?;
    let spline = spline.ok_or_else(|| {
        invalid!("x has too few distinct values between the knots to determine the spline: lower the knots or degree")
    })?;
    let curve = with_width!(shape.degree, W => {
        Curve::new::<W>(&spline.basis, spline.layout(), &spline.coefficients, training.units)
    })?;
    Ok(SplineModel { training, spline, curve, variance: Lazy::default() })
}

fn quantile_knots(x: &[f64], count: usize) -> Vec<f64> {
    let quantiles = (1..=count).map(|j| of_sorted(x, j as f64 / (count + 1) as f64));
    let mut knots: Vec<f64> = quantiles.filter(|&knot| x[0] < knot && knot < x[x.len() - 1]).collect();
    knots.dedup();
    knots
}

/// All about a spline but its knots.
struct Shape {
    degree: usize,
    /// How often each knot is taken.
    times: usize,
    natural: bool,
    range: (f64, f64),
}

impl Shape {
    fn new(options: &SplineOptions, range: (f64, f64)) -> Result<Self> {
        let SplineOptions { degree, natural, .. } = *options;
        Basis::check(&[], range, degree)?;
        let smoothest = degree as i64 - 1;
        let continuity = options.continuity.unwrap_or(smoothest);
        ensure!(
            (-1..=smoothest).contains(&continuity),
            "continuity must be from -1 to degree - 1 = {smoothest}, not {continuity}"
        );
        ensure!(!natural || (degree, continuity) == (3, 2), "a natural spline has degree 3 and continuity 2");
        Ok(Self { degree, times: (degree as i64 - continuity) as usize, natural, range })
    }

    /// The fit on these knots, unless they leave it undetermined.
    fn fit(&self, knots: &[f64], rows: Points) -> Result<Option<Spline>> {
        let repeated = memory::collect((0..knots.len() * self.times).map(|at| knots[at / self.times]))?;
        Basis::check(knots, self.range, self.degree).and_then(|()| Basis::check(&repeated, self.range, self.degree))?;
        let basis = Basis::new(&repeated, self.range, self.degree);
        if basis.len() > rows.x.len() + 2 {
            return Ok(None);
        }
        let solution = with_width!(self.degree, W => {
            let reduction = Reduction::<W>::new(&basis, rows)?;
            let (band, rss) = reduction.band(&basis, &constraints(&basis, &reduction, self.natural))?;
            is_determined(&basis, &reduction, &band).then(|| (solve(&band), rss))
        });
        let (knots, natural) = (knots.to_vec(), self.natural);
        Ok(solution.map(|(coefficients, rss)| Spline { knots, basis, natural, coefficients, rss }))
    }
}

/// For a natural spline, the equations g″ = 0 at both bounds.
fn constraints<const W: usize>(basis: &Basis, data: &Reduction<W>, natural: bool) -> Vec<(usize, Row<f64, W>)> {
    let weight = CONSTRAINT_WEIGHT * data.spans.iter().flatten().map(|row| row.weight).sum::<f64>();
    let last = basis.spans() - 1;
    let straight = |(span, bound): (usize, f64)| {
        let bends = basis.taylor::<W>(span, bound)[2];
        let size: f64 = bends.iter().map(|bend| bend.abs()).sum();
        (span, Row { weight, values: bends.map(|bend| bend / size), y: 0.0 })
    };
    [(0, basis.ends(0).0), (last, basis.ends(last).1)].into_iter().filter(|_| natural).map(straight).collect()
}

fn is_determined<const W: usize>(basis: &Basis, data: &Reduction<W>, band: &[Row<f64, W>]) -> bool {
    let mut diagonal = vec![0.0; band.len() + W];
    for (span, rows) in data.spans.iter().enumerate() {
        for row in rows {
            let entries = diagonal[basis.first(span)..].iter_mut();
            entries.zip(row.values).for_each(|(entry, value)| *entry += row.weight * value * value);
        }
    }
    let (mut estimate, own) = (Estimate::new(), std::array::from_fn(|k| f64::from(k == 0)));
    band.iter().zip(diagonal).rev().all(|(row, diagonal)| {
        estimate.step_back(row);
        row.weight.is_normal() && estimate.at(&own).1 * diagonal < MOST_INFLATION
    })
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Spline {
    knots: Vec<f64>,
    basis: Basis,
    natural: bool,
    coefficients: Vec<f64>,
    rss: f64,
}

impl Spline {
    fn edf(&self) -> usize {
        self.basis.len() - 2 * usize::from(self.natural)
    }

    fn layout(&self) -> Layout {
        Layout { straight_ends: self.natural, halves: true }
    }
}

/// A fitted [`regression_spline`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SplineModel {
    training: Training,
    spline: Spline,
    curve: Curve,
    #[serde(skip)]
    variance: Lazy<Variance>,
}

impl Stored for SplineModel {
    const KIND: &'static str = "SplineModel";
}

impl SplineModel {
    /// The interior knots.
    pub fn knots(&self) -> &[f64] {
        &self.spline.knots
    }

    /// The derivative of this `order` at each x. At a knot it is that of the piece on the right.
    pub fn derivative<'a>(&self, x: impl Into<Table<'a>>, order: usize) -> Result<Vec<f64>> {
        self.curve.values(&self.training.new_rows(x.into())?[0], order)
    }

    fn variance(&self) -> Result<&Variance> {
        let Spline { basis, natural, .. } = &self.spline;
        self.variance.get(|| {
            let y = self.training.standardized()?;
            with_width!(basis.degree, W => {
                let data = self.training.with_points(|rows| Reduction::<W>::new(basis, Points { y: &y, ..rows }))?;
                Variance::new(basis, self.spline.layout(), &data.band(basis, &constraints(basis, &data, *natural))?.0)
            })
        })
    }
}

impl Smoother for SplineModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        self.curve.values(&x[0], 0)
    }

    fn edf(&self) -> Result<f64> {
        Ok(self.spline.edf() as f64)
    }
}

impl Bands for SplineModel {
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)> {
        Ok((self.evaluate(x)?, self.variance()?.errors(&x[0], self.sigma()?)?))
    }
}
