//! The cubic smoothing spline.

mod search;
mod sites;
mod system;

use serde::{Deserialize, Serialize};

use self::search::Search;
use self::sites::Sites;
use self::system::{LAYOUT, SPARS, System};
use super::model::standard_rss;
use super::spline::curve::{Curve, Variance};
use super::spline::reduction::Points;
use super::training::Units;
use super::{Bands, Smoother, Training};
use crate::numeric::sum::sum;
use crate::runtime::{Columns, Lazy, Result, Stored, Table, check, ensure, memory};

const LEAST_SITES: usize = 4;

/// The error that chooses the smoothness of a spline.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Criterion {
    /// Generalised cross-validation: (RSS/n)/(1 − edf/n)².
    #[default]
    Gcv,
    /// Leave-one-out cross-validation: (1/n)Σw((y − ŷ)/(1 − Lᵢᵢ))².
    Loocv,
}

/// How smooth a [`smoothing_spline`] is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Smoothness {
    /// As a criterion chooses, with at most max(n/2, 4) degrees of freedom.
    Chosen(Criterion),
    /// These degrees of freedom, tr L.
    Df(f64),
    /// R's `spar`: λ = r·256^(3·spar − 1), where r balances data and penalty.
    Spar(f64),
    /// This λ, for x mapped to [0, 1] and weights of mean 1.
    Lambda(f64),
}

impl Default for Smoothness {
    fn default() -> Self {
        Self::Chosen(Criterion::default())
    }
}

/// How many of the distinct values of x are knots of a [`smoothing_spline`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum KnotCount {
    /// All up to 50 values, and then about 100 to 200, as in R.
    #[default]
    Automatic,
    /// All of them: the true smoothing spline.
    All,
    /// This many, the two ends included.
    Exactly(usize),
}

/// The options of [`smoothing_spline`].
#[derive(Debug, Clone, Copy, Default)]
pub struct SmoothingSplineOptions<'a> {
    /// How smooth the curve is.
    pub smoothness: Smoothness,
    /// The number of knots.
    pub knots: KnotCount,
    /// Non-negative precisions, which are rescaled to a mean of 1 over those that are positive.
    pub weights: Option<&'a [f64]>,
}

/// The curve g that minimises Σw(y − g(u))² + λ∫₀¹g″(u)²du, where u is x mapped to [0, 1].
///
/// It is a cubic spline, and straight beyond the data. The cost is a sort, then O(knots) for each λ that is tried,
/// or O(n) with leave-one-out errors.
pub fn smoothing_spline<'a>(
    x: impl Into<Table<'a>>,
    y: &[f64],
    options: &SmoothingSplineOptions,
) -> Result<SmoothingSplineModel> {
    fit(x.into(), y, options)
}

fn fit(x: Table, y: &[f64], options: &SmoothingSplineOptions) -> Result<SmoothingSplineModel> {
    let (mut training, _) = Training::of_curve(x, y, options.weights, LEAST_SITES)?;
    training.normalize_weights();
    let sites = training.with_points(|rows| Sites::new(rows, training.units))?;
    let distinct = sites.x.len();
    ensure!(distinct >= LEAST_SITES, "x needs at least {LEAST_SITES} distinct values, but has {distinct}");
    let knots = match options.knots {
        KnotCount::Automatic => sites.default_knots(),
        KnotCount::All => distinct,
        KnotCount::Exactly(knots) => knots,
    };
    ensure!(
        (LEAST_SITES..=distinct).contains(&knots),
        "knots must be from {LEAST_SITES} to the {distinct} distinct values of x, not {knots}"
    );
    let system = System::new(&sites, knots)?;
    let with_edf = |(spar, edf)| (spar, Some(edf));
    let (spar, edf) = match options.smoothness {
        Smoothness::Chosen(criterion) => with_edf(
            training.with_points(|rows| Search::new(&system)?.by_criterion(criterion, &training, rows, &sites))?,
        ),
        Smoothness::Df(df) => {
            let most = distinct.min(knots + 2);
            ensure!(df > 2.0 && df < most as f64, "df must lie strictly between 2 and {most} here, not {df}");
            with_edf(Search::new(&system)?.by_degrees(df)?)
        }
        Smoothness::Spar(spar) => {
            ensure!(SPARS.contains(&spar), "spar must lie between {} and {}, not {spar}", SPARS.start(), SPARS.end());
            (spar, None)
        }
        Smoothness::Lambda(lam) => (check::positive("lam", lam).map(|()| system.spar(lam))?, None),
    };
    let lam = if let Smoothness::Lambda(lam) = options.smoothness { lam } else { system.lambda(spar) };
    drop(sites);
    let curve = system.into_curve(spar, training.units)?;
    Ok(SmoothingSplineModel { training, curve, knots, spar, lam, edf, influence: Lazy::default() })
}

/// The smoothing spline through finite points, with every site a knot; `None` if there are under four sites.
pub(crate) fn smooth_curve(x: &[f64], y: &[f64], spar: f64) -> Result<Option<Curve>> {
    if x.len() < LEAST_SITES {
        return Ok(None);
    }
    let units = Units::of(y);
    let sites = Sites::new(Points { x, y, weights: None }, units)?;
    (sites.x.len() >= LEAST_SITES).then(|| System::new(&sites, sites.x.len())?.into_curve(spar, units)).transpose()
}

/// A fitted [`smoothing_spline`]. Its bands are the Bayesian ones of Wahba.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SmoothingSplineModel {
    training: Training,
    curve: Curve,
    knots: usize,
    spar: f64,
    lam: f64,
    /// Known from the start only if a search needed it.
    edf: Option<f64>,
    #[serde(skip)]
    influence: Lazy<Influence>,
}

#[derive(Debug, Clone)]
struct Influence {
    variance: Variance,
    leverage: Vec<f64>,
}

impl Stored for SmoothingSplineModel {
    const KIND: &'static str = "SmoothingSplineModel";
}

impl SmoothingSplineModel {
    /// λ, for x mapped to [0, 1]: R's `lambda`.
    pub fn lam(&self) -> f64 {
        self.lam
    }

    /// λ on R's scale, which suits any data.
    pub fn spar(&self) -> f64 {
        self.spar
    }

    /// The diagonal of L, which sums to the edf.
    pub fn leverage(&self) -> Result<&[f64]> {
        Ok(&self.influence()?.leverage)
    }

    /// (RSS/n)/(1 − edf/n)².
    pub fn gcv(&self) -> Result<f64> {
        let (n, rss) = (self.training.count as f64, standard_rss(self)?);
        Ok(if rss == 0.0 { 0.0 } else { self.training.units.restore_square(rss / n / (1.0 - self.edf()? / n).powi(2)) })
    }

    /// The mean weighted square of the errors when each row is left out of its own fit. It is infinite if a
    /// leverage is 1.
    pub fn loocv(&self) -> Result<f64> {
        if standard_rss(self)? == 0.0 {
            return Ok(0.0);
        }
        if self.leverage()?.iter().any(|&leverage| leverage > 1.0 - 1e-13) {
            return Ok(f64::INFINITY);
        }
        let rows = self.residuals()?.into_iter().zip(self.leverage()?).zip(&self.training.y);
        let left_out = memory::collect(rows.map(|((residual, leverage), y)| y - residual / (1.0 - leverage)))?;
        Ok(self.training.units.restore_square(self.training.rss_of(&left_out) / self.training.count as f64))
    }

    /// The derivative of this `order` at each x.
    pub fn derivative<'a>(&self, x: impl Into<Table<'a>>, order: usize) -> Result<Vec<f64>> {
        self.curve.values(&self.training.new_rows(x.into())?[0], order)
    }

    fn influence(&self) -> Result<&Influence> {
        self.influence.get(|| {
            let training = &self.training;
            let sites = training.with_points(|rows| Sites::new(rows, training.units))?;
            let system = System::new(&sites, self.knots)?;
            let variance = Variance::new(&system.basis, LAYOUT, &system.band(self.spar)?)?;
            let mut leverage = variance.at(&sites.of(&training.columns[0])?)?;
            leverage
                .iter_mut()
                .zip(training.weights().unwrap_or_default())
                .for_each(|(value, weight)| *value *= weight);
            Ok(Influence { variance, leverage })
        })
    }
}

impl Smoother for SmoothingSplineModel {
    fn training(&self) -> &Training {
        &self.training
    }

    fn evaluate(&self, x: &Columns) -> Result<Vec<f64>> {
        self.curve.values(&x[0], 0)
    }

    fn edf(&self) -> Result<f64> {
        self.edf.map_or_else(|| self.leverage().map(sum), Ok)
    }
}

impl Bands for SmoothingSplineModel {
    fn evaluate_with_errors(&self, x: &Columns) -> Result<(Vec<f64>, Vec<f64>)> {
        Ok((self.evaluate(x)?, self.influence()?.variance.errors(&x[0], self.sigma()?)?))
    }
}
