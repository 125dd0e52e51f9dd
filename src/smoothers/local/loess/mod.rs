//! Loess: local polynomials over the nearest rows (Cleveland and Devlin 1988), computed exactly at every point.

mod line;
mod space;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use self::line::Line;
use self::space::Space;
use super::influence::{self, FIT, LEVERAGE, VARIANCE};
use super::spread::{check_varying, deviation};
use crate::numeric::quantile::of_unsorted;
use crate::numeric::scale::unit_factor_of;
use crate::numeric::search::first_least;
use crate::numeric::sort::{gather, scatter};
use crate::numeric::sum::totals;
use crate::runtime::{Columns, Lazy, Result, Stored, Table, check, ensure, memory, parallel, pass};
use crate::smoothers::model::residual_deviation;
use crate::smoothers::{Bands, Smoother, Training};

const MAX_COLUMNS: usize = 4;
const ROBUST_REFITS: usize = 3;
/// The spans that [`Span::Aicc`] tries.
const SPANS: usize = 20;
/// A local fit with a pivot under this share of its diagonal entry is not determined, and drops a degree.
const UNDETERMINED: f64 = 1e-10;
/// Under this share, the sums are taken again about the weighted mean, where they cancel less.
const ILL_CONDITIONED: f64 = 1e-4;

/// The share of the rows that each local fit uses.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Span {
    /// This share. Above 1, all rows count, and their weights grow more even.
    Given(f64),
    /// The one of 0.05, 0.10, …, 1 with the least corrected AIC (Hurvich, Simonoff and Tsai 1998).
    Aicc,
}

/// The options of [`loess`].
#[derive(Debug, Clone, Copy)]
pub struct LoessOptions<'a> {
    /// The share of the rows in each local fit: 0.75 by default.
    pub span: Span,
    /// The degree of the local polynomials: 0, 1 or 2 (the default).
    pub degree: usize,
    /// Whether to refit three times, each time with less weight on the rows that have large residuals.
    pub robust: bool,
    /// The precision of each row.
    pub weights: Option<&'a [f64]>,
}

impl Default for LoessOptions<'_> {
    fn default() -> Self {
        Self { span: Span::Given(0.75), degree: 2, robust: false, weights: None }
    }
}

/// Fits, at each point, a polynomial to the nearest `span` of the rows under tricube weights.
///
/// With one column the cost is O(n log n), whatever the span. With two to four it is O(n²).
///
/// ```
/// use nns_rs::smoothers::{Smoother, loess};
///
/// let x: Vec<f64> = (0..50).map(f64::from).collect();
/// let y: Vec<f64> = x.iter().map(|x| x * x).collect();
/// let model = loess(&x, &y, &Default::default())?;
/// assert!((model.predict(&[2.5])?[0] - 6.25).abs() < 1e-8);
/// # Ok::<(), nns_rs::Error>(())
/// ```
pub fn loess<'a>(x: impl Into<Table<'a>>, y: &[f64], options: &LoessOptions) -> Result<LoessModel> {
    LoessModel::fit(x.into(), y, options)
}

/// A fitted loess.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LoessModel {
    training: Training,
    span: f64,
    degree: usize,
    /// In a robust fit, the factor on each weight that is positive.
    factors: Option<Vec<f64>>,
    #[serde(skip)]
    rows: Lazy<Rows>,
    #[serde(skip)]
    fitted: Lazy<Vec<f64>>,
    #[serde(skip)]
    edf: Lazy<f64>,
    #[serde(skip)]
    residual_degrees: Lazy<f64>,
}

impl Stored for LoessModel {
    const KIND: &'static str = "LoessModel";
}

impl LoessModel {
    fn fit(x: Table, y: &[f64], options: &LoessOptions) -> Result<Self> {
        let (degree, columns) = (options.degree, x.columns());
        ensure!(degree <= 2, "degree must be 0, 1 or 2, not {degree}");
        ensure!(
            columns <= MAX_COLUMNS,
            "loess takes at most {MAX_COLUMNS} columns, but x has {columns}: use gam or kernel_regression"
        );
        let training = Training::new(x, y, options.weights, 2)?;
        check_varying(&training, x)?;
        let rows = Rows::new(&training)?;
        let fits = SPANS * usize::from(options.span == Span::Aicc) + ROBUST_REFITS * usize::from(options.robust);
        if let (Layout::Space(space), 1..) = (&rows.layout, fits) {
            space.check_fits(fits, training.count, degree)?;
        }
        let span = match options.span {
            Span::Given(span) => check::positive("span", span).map(|()| span)?,
            Span::Aicc => rows.best_span(&training, degree)?,
        };
        let factors = options.robust.then(|| rows.robust_factors(&training, span, degree)).transpose()?;
        let (fitted, edf, residual_degrees) = Default::default();
        Ok(Self { training, span, degree, factors, rows: rows.into(), fitted, edf, residual_degrees })
    }

    /// The span, given or chosen.
    pub fn span(&self) -> f64 {
        self.span
    }

    /// The factor by which a robust fit has multiplied each row's weight: 0 for an outlier, and 1 if not robust.
    pub fn robust_weights(&self) -> Result<Vec<f64>> {
        let mut factors = self.factors.iter().flatten().copied();
        let is_active = |row: usize| self.training.weights().is_none_or(|weights| weights[row] > 0.0);
        let factor = |row| if is_active(row) { factors.next().unwrap_or(1.0) } else { 1.0 };
        memory::collect((0..self.training.y.len()).map(factor))
    }

    fn rows(&self) -> Result<&Rows> {
        self.rows.get(|| Rows::new(&self.training))
    }

    /// The findings at the `points`, or else at the rows of positive weight.
    fn find<const K: usize>(&self, points: Option<&Columns>) -> Result<Vec<[f64; K]>> {
        self.rows()?.find(self.span, self.degree, self.factors.as_deref(), points)
    }
}

impl Smoother for LoessModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        Ok(influence::restored(&self.training, self.find(Some(x))?))
    }

    fn fitted(&self) -> Result<Cow<'_, [f64]>> {
        let fitted = self.fitted.get(|| match self.training.count == self.training.y.len() {
            true => Ok(influence::restored(&self.training, self.find(None)?)),
            false => self.evaluate(&self.training.x()),
        });
        Ok(fitted?.into())
    }

    fn edf(&self) -> Result<f64> {
        let (rows, factors) = (self.rows()?, self.factors.as_deref());
        let weight = |row: usize| rows.weight(row) * factors.map_or(1.0, |factors| factors[row]);
        self.edf.get(|| Ok(influence::trace(&self.find(None)?, weight))).copied()
    }

    fn residual_degrees(&self) -> Result<f64> {
        let (rows, edf) = (self.rows()?, self.edf()?);
        self.residual_degrees
            .get(|| Ok(influence::residual_degrees(&self.find(None)?, |row| rows.weight(row), edf)))
            .copied()
    }

    /// √(RSS/ν), or for a robust fit 1.4826·√(n/ν) times the median of √w·|residual|.
    fn sigma(&self) -> Result<f64> {
        let (training, usual) = (&self.training, residual_deviation(self)?);
        if self.factors.is_none() || usual == 0.0 {
            return Ok(usual);
        }
        let mut sizes = training.active(&self.residuals()?).into_owned();
        let weights = training.active_weights();
        for (row, size) in sizes.iter_mut().enumerate() {
            *size = size.abs() * weights.as_ref().map_or(1.0, |weights| weights[row].sqrt());
        }
        Ok(1.4826 * of_unsorted(&sizes, 0.5)? * (training.count as f64 / self.residual_degrees()?).sqrt())
    }
}

impl Bands for LoessModel {
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)> {
        let sigma = self.sigma()? * self.rows()?.weight_factor.sqrt();
        influence::with_errors(&self.training, &self.find::<VARIANCE>(Some(x))?, sigma)
    }
}

/// The rows of positive weight, laid out for fitting.
#[derive(Debug, Clone)]
struct Rows {
    layout: Layout,
    /// In standard units.
    y: Vec<f64>,
    /// Times `weight_factor`, which takes the largest near 1.
    weights: Option<Vec<f64>>,
    weight_factor: f64,
}

#[derive(Debug, Clone)]
enum Layout {
    Line(Line),
    Space(Space),
}

/// One pass of local fits.
#[derive(Clone, Copy)]
struct Pass<'a> {
    rows: &'a Rows,
    degree: usize,
    /// The radius at a point is the distance of its so-manieth nearest row …
    neighbors: usize,
    /// … times this.
    stretch: f64,
    factors: Option<&'a [f64]>,
}

impl Rows {
    fn new(training: &Training) -> Result<Self> {
        let columns: Vec<_> = training.columns.iter().map(|column| training.active(column)).collect();
        let layout = match &columns[..] {
            [column] => Layout::Line(Line::new(column)?),
            _ => Layout::Space(Space::new(columns.into_iter().map(Cow::into_owned).collect())?),
        };
        let mut weights = training.active_weights().map(Cow::into_owned);
        let weight_factor = weights.as_deref().map_or(1.0, unit_factor_of);
        weights.iter_mut().flatten().for_each(|weight| *weight *= weight_factor);
        Ok(Self { layout, y: training.standardized()?, weights, weight_factor })
    }

    #[inline(always)]
    fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    fn find<const K: usize>(
        &self,
        span: f64,
        degree: usize,
        factors: Option<&[f64]>,
        points: Option<&Columns>,
    ) -> Result<Vec<[f64; K]>> {
        let n = self.y.len();
        let neighbors = ((n as f64 * span + 1e-5) as usize).clamp(1, n);
        let pass = Pass { rows: self, degree, neighbors, stretch: span.max(1.0).sqrt(), factors };
        match &self.layout {
            Layout::Line(line) => line.find(pass, points.map(|points| &points[0])),
            Layout::Space(space) => space.find(pass, points),
        }
    }

    fn best_span(&self, training: &Training, degree: usize) -> Result<f64> {
        let span = |index: usize| (SPANS - index) as f64 / SPANS as f64;
        let n = self.y.len() as f64;
        let scores = parallel::map(SPANS, 100 * self.y.len(), |index| {
            let found = self.find::<LEVERAGE>(span(index), degree, None, None)?;
            let edf = influence::trace(&found, |row| self.weight(row));
            let square = |row: usize| [self.weight(row) * (self.y[row] - found[row][0]).powi(2)];
            let rss = training.significant(totals((0..found.len()).map(square))[0] / self.weight_factor);
            Ok(if edf < n - 2.0 { (rss / n).ln() + 2.0 * (edf + 1.0) / (n - edf - 2.0) } else { f64::INFINITY })
        })?;
        Ok(span(first_least(&scores)))
    }

    /// The bisquare factors of the last refit.
    fn robust_factors(&self, training: &Training, span: f64, degree: usize) -> Result<Vec<f64>> {
        let Layout::Line(Line(sites)) = &self.layout else { return self.refit(training, span, degree) };
        // With the rows in ascending order, the refits read and write memory in sequence.
        let (sites, order) = sites.in_order()?;
        let (y, weights) = (gather(&self.y, order)?, self.weights.as_deref().map(|w| gather(w, order)).transpose()?);
        let ascending = Self { layout: Layout::Line(Line(sites)), y, weights, ..*self };
        scatter(&ascending.refit(training, span, degree)?, order)
    }

    fn refit(&self, training: &Training, span: f64, degree: usize) -> Result<Vec<f64>> {
        let mut factors = memory::collect(self.y.iter().map(|_| 1.0))?;
        let negligible = if training.total == 0.0 { 0.0 } else { 1e-12 * deviation(&self.y) };
        for refit in 0..ROBUST_REFITS {
            let mut sizes = self.find::<FIT>(span, degree, (refit > 0).then_some(&factors), None)?.into_flattened();
            sizes.iter_mut().zip(&self.y).for_each(|(fit, y)| *fit = (y - *fit).abs());
            let median = of_unsorted(&sizes, 0.5)?;
            if median <= negligible {
                break;
            }
            let scale = (6.0 * median).recip();
            let bisquare = move |size: f64| (1.0 - (size * scale).powi(2)).max(0.0).powi(2);
            pass::update(&mut sizes, bisquare);
            factors = sizes;
        }
        Ok(factors)
    }
}
