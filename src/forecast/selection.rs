//! Predicts a column's next surprise from the published surprises of a panel, choosing among them stepwise.

use ndarray::{Array2, s};

use super::recent_mean_square;
use crate::numeric::least_squares::subtract_multiple;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{dot, min_max, plain_mean, sums};
use crate::regression::{RegressionOptions, Task, regression};
use crate::runtime::{Result, memory, parallel};

const MOST_TAKEN: usize = 5;
/// The training rows that each term needs.
const ROWS_PER_TERM: usize = 10;
/// A term is skipped if the earlier ones leave at most this share of its squared length.
const COLLINEAR: f64 = 1e-12;

/// A predicted surprise.
pub(super) struct Prediction {
    pub(super) surprise: f64,
    /// The share of the surprise's variance that is left.
    pub(super) unexplained: f64,
    /// The positions of the candidates that were used.
    pub(super) taken: Vec<usize>,
}

/// Predicts the next of some centred `surprises`, unless none of `count` candidates helps.
///
/// `candidate(k)` gives a value for each of them, and then one for the surprise to come.
pub(super) fn predict(
    surprises: &[f64],
    count: usize,
    candidate: &(dyn Fn(usize) -> Result<Vec<f64>> + Sync),
) -> Result<Option<Prediction>> {
    let n = surprises.len();
    if n < ROWS_PER_TERM {
        return Ok(None);
    }
    memory::ensure_available::<f64>(&[2, count, n + 1])?;
    let mut fit = Stepwise::new(surprises, parallel::map(count, 5 * n, |k| Offer::new(candidate(k)?).map(Some))?);
    let mut taken = Vec::new();
    while taken.len() < MOST_TAKEN
        && let Some((k, terms)) = fit.best_offer()?
    {
        fit.take(k, terms)?;
        taken.push(k);
    }
    if taken.is_empty() {
        return Ok(None);
    }
    let mut table: Array2<f64> = memory::matrix(taken.len(), n + 1)?;
    for (mut row, &k) in table.outer_iter_mut().zip(&taken) {
        row.assign(&ndarray::aview1(&candidate(k)?));
    }
    let options = RegressionOptions { task: Task::Regression, ..Default::default() };
    let (table, (low, high)) = (table.t(), min_max(surprises));
    let curved = regression(table.slice(s![..n, ..]), surprises, &options)?.predict(table.slice(s![n.., ..]))?[0];
    let (linear, curved) = (-fit.residuals[n], curved.clamp(low, high));

    let (recent, degrees) = (recent_mean_square(surprises), (n - 1) as f64);
    let left = (recent_mean_square(&fit.residuals[..n]) / recent).max(fit.rss() / fit.total);
    let unexplained = left * degrees / (degrees - fit.terms as f64) + (linear - curved).powi(2) / (4.0 * recent);
    Ok(Some(Prediction { surprise: linear.midpoint(curved), unexplained: unexplained.min(1.0), taken }))
}

/// The product of two columns over the training rows. Their last entry only follows the projections along.
fn product(a: &[f64], b: &[f64]) -> f64 {
    dot(&a[..a.len() - 1], &b[..b.len() - 1])
}

/// Takes from `values` their projection on a `unit` column.
fn project_out(values: &mut [f64], unit: &[f64]) {
    let share = product(values, unit);
    vectorized(
        #[inline(always)]
        || subtract_multiple(values, share, unit),
    );
}

fn centred(mut values: Vec<f64>) -> Vec<f64> {
    let centre = plain_mean(&values[..values.len() - 1]);
    values.iter_mut().for_each(|value| *value -= centre);
    values
}

/// A candidate's two terms, z and |z|, less their projections on the terms taken so far.
struct Offer {
    terms: [Vec<f64>; 2],
    /// The squared length that both had at first.
    length: f64,
}

impl Offer {
    fn new(values: Vec<f64>) -> Result<Self> {
        let sizes = memory::collect(values.iter().map(|value| value.abs()))?;
        Ok(Self { length: product(&values, &values), terms: [centred(values), centred(sizes)] })
    }

    /// What z would take off the residual sum of squares, and what z and |z| would; NaN if they are collinear.
    fn reductions(&self, residuals: &[f64]) -> [f64; 2] {
        let [z, size] = &self.terms;
        let columns = [z, size, residuals].map(|column| &column[..residuals.len() - 1]);
        let [zz, zs, ss, zr, sr] = sums(columns, |[z, s, r]| [z * z, z * s, s * s, z * r, s * r]);
        let reduction =
            |along: f64, length: f64| if length > COLLINEAR * self.length { along * along / length } else { f64::NAN };
        let first = reduction(zr, zz);
        [first, first + reduction(sr - zs / zz * zr, ss - zs / zz * zs)]
    }
}

/// Forward selection by least squares with an intercept.
struct Stepwise {
    /// `None` once taken.
    offers: Vec<Option<Offer>>,
    /// The last is minus the prediction.
    residuals: Vec<f64>,
    total: f64,
    terms: usize,
}

impl Stepwise {
    fn new(surprises: &[f64], offers: Vec<Option<Offer>>) -> Self {
        Self { offers, residuals: centred([surprises, &[0.0]].concat()), total: dot(surprises, surprises), terms: 0 }
    }

    fn rss(&self) -> f64 {
        self.floored(product(&self.residuals, &self.residuals))
    }

    fn floored(&self, rss: f64) -> f64 {
        rss.max(1e-12 * self.total)
    }

    /// The candidate and its number of terms that gain the most, the first of equals, if any gains.
    fn best_offer(&self) -> Result<Option<(usize, usize)>> {
        let (rows, rss) = (self.residuals.len() - 1, self.rss());
        let (n, penalty) = (rows as f64, (rows as f64 * self.offers.len() as f64).ln());
        let gain =
            |reduction: f64, terms: usize| match reduction.is_nan() || (self.terms + terms) * ROWS_PER_TERM > rows {
                true => f64::NEG_INFINITY,
                false => n * (rss / self.floored(rss - reduction)).ln() - terms as f64 * penalty,
            };
        let gains = parallel::map(self.offers.len(), rows + 50, |k| {
            let [one, two] = self.offers[k].as_ref().map_or([f64::NAN; 2], |offer| offer.reductions(&self.residuals));
            Ok([gain(one, 1), gain(two, 2)])
        })?;
        let greatest = min_max(gains.as_flattened()).1;
        let first = gains.as_flattened().iter().position(|&gain| gain > 0.0 && gain >= greatest - 1e-9 * n);
        Ok(first.map(|at| (at / 2, at % 2 + 1)))
    }

    fn take(&mut self, k: usize, count: usize) -> Result<()> {
        let mut units: Vec<Vec<f64>> = Vec::new();
        for mut term in self.offers[k].take().into_iter().flat_map(|offer| offer.terms).take(count) {
            units.iter().for_each(|unit| project_out(&mut term, unit));
            let length = product(&term, &term).sqrt();
            term.iter_mut().for_each(|value| *value /= length);
            project_out(&mut self.residuals, &term);
            units.push(term);
        }
        self.terms += count;
        parallel::for_each(self.offers.iter_mut(), count * self.residuals.len(), |offer| {
            for term in offer.iter_mut().flat_map(|offer| &mut offer.terms) {
                units.iter().for_each(|unit| project_out(term, unit));
            }
            Ok(())
        })
    }
}
