//! Puts series on a common scale by one factor each.

use ndarray::Array2;

use super::deviation::{Profile, in_range};
use super::matrix::{self, DependenceMatrixOptions};
use crate::moments::map_columns;
use crate::runtime::{Columns, NanPolicy, Result, Table, check, ensure, parallel, pass};

/// From this many series on, the weights are dependences and not Pearson correlations.
pub(super) const DEPENDENCE_FROM: usize = 10;

/// Options of [`normalize`] and [`normalize_samples`].
#[derive(Debug, Clone, Copy, Default)]
pub struct NormalizeOptions {
    /// Give every series the mean of all the means, whatever their association.
    pub linear: bool,
}

/// Multiplies column j by Σᵢ Wᵢⱼmᵢ/(p·mⱼ), where m are the means of the p columns.
///
/// W is 1 on the diagonal, and everywhere with `linear`. Otherwise it is the absolute Pearson correlation for
/// p < 10 and the [`dependence`](super::dependence()) from there on. A mean near 0 is refused. O(p²n), or O(pn) if
/// `linear`.
pub fn normalize<'a>(x: impl Into<Table<'a>>, options: &NormalizeOptions) -> Result<Array2<f64>> {
    let x = x.into();
    let moves = mean_moves(&Columns::of(x)?, options)?;
    map_columns(x, &moves, |value, to_mean| to_mean.apply(value))
}

/// The same as [`normalize`] for separate samples, which may differ in length if `linear`.
pub fn normalize_samples(x: &Columns, options: &NormalizeOptions) -> Result<Vec<Vec<f64>>> {
    let scaled = |(sample, to_mean): (&[f64], MeanMove)| {
        let scaled = pass::map(sample, move |value| to_mean.apply(value))?;
        check::in_range("x", &scaled).map(|()| scaled)
    };
    x.iter().zip(mean_moves(x, options)?).map(scaled).collect()
}

/// The scaling that takes one mean to another, as two factors, since their product may be out of range.
#[derive(Clone, Copy)]
struct MeanMove(f64, f64);

impl MeanMove {
    fn new(from: f64, to: f64) -> Self {
        if (to / from).is_normal() { Self(to / from, 1.0) } else { Self(1.0 / from, to) }
    }

    #[inline(always)]
    fn apply(self, value: f64) -> f64 {
        value * self.0 * self.1
    }
}

fn mean_moves(x: &Columns, options: &NormalizeOptions) -> Result<Vec<MeanMove>> {
    let p = x.len();
    ensure!(p > 0, "x needs at least 1 series, but has 0");
    let n = x[0].len();
    let columns = parallel::map(p, n, |j| {
        let (name, length) = (x.describe("x", j), x[j].len());
        let (values, factor) = in_range(x.sample("x", j, NanPolicy::Raise, 1)?)?;
        ensure!(options.linear || length == n, "{name} has {length} values and not {n}; only linear allows that");
        let profile = Profile::of(&values);
        ensure!(!profile.is_centred, "{name} has a mean of about 0, which no factor can move; shift it first");
        Ok((profile.mean / factor, (values, profile)))
    })?;
    let (means, columns): (Vec<f64>, Vec<_>) = columns.into_iter().unzip();
    let new_mean = |weight: &dyn Fn(usize) -> f64| (0..p).map(|i| means[i] / p as f64 * weight(i)).sum::<f64>();
    let targets = if options.linear {
        vec![new_mean(&|_| 1.0); p]
    } else if p < DEPENDENCE_FROM {
        let pearson = |i: usize, j: usize| columns[i].1.abs_pearson(&columns[i].0, &columns[j].1, &columns[j].0);
        parallel::map(p, n * p / 4, |j| Ok(new_mean(&|i| if i == j { 1.0 } else { pearson(i, j) })))?
    } else {
        let options = DependenceMatrixOptions { min_periods: 1, ..Default::default() };
        let weights = matrix::of_columns(x, &options)?.dependence;
        (0..p).map(|j| new_mean(&|i| weights[[j, i]])).collect()
    };
    Ok(means.iter().zip(targets).map(|(&mean, target)| MeanMove::new(mean, target)).collect())
}
