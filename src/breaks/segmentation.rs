//! A series cut into regimes. All but the breaks is computed when it is first read.

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::bai_perron::{bic_path, lwz_path};
use super::chow::chow_statistic;
use super::dating::interval;
use super::fit::{Fit, total_rss};
use super::long_run::long_run_covariance;
use super::sample::Sample;
use crate::numeric::centering::Centering;
use crate::runtime::{Columns, Lazy, Result, Stored, Table, check, ensure, memory, parallel, pass};

/// The result of [`bai_perron`](super::bai_perron). Its paths have an entry for each count of breaks from 0,
/// and are `None` if a penalty chose the breaks.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Segmentation {
    pub(super) sample: Sample,
    pub(super) breaks: Vec<usize>,
    pub(super) partitions: Option<Vec<Vec<usize>>>,
    pub(super) hac: bool,
    pub(super) level: f64,
    pub(super) is_capped: bool,
    #[serde(skip)]
    pub(super) regimes: Lazy<Vec<Fit>>,
    /// The RSS and Chow's F of each partition.
    #[serde(skip)]
    pub(super) paths: Lazy<(Vec<f64>, Vec<f64>)>,
}

impl Stored for Segmentation {
    const KIND: &'static str = "Segmentation";
}

impl Segmentation {
    /// The first row of each regime but the first.
    pub fn breaks(&self) -> &[usize] {
        &self.breaks
    }

    /// Whether a rule stopped at the default limit of 20 breaks, although more would fit.
    pub fn is_capped(&self) -> bool {
        self.is_capped
    }

    /// The coverage of the intervals.
    pub fn level(&self) -> f64 {
        self.level
    }

    fn regimes(&self) -> Result<&[Fit]> {
        Ok(self.regimes.get(|| self.sample.fit_regimes(&self.breaks))?)
    }

    fn each_regime<T: Send>(&self, work: impl Fn(&Fit) -> Result<T> + Sync) -> Result<Vec<T>> {
        let regimes = self.regimes()?;
        let cost = 500 + self.sample.rows() * self.sample.row_cost() / regimes.len();
        parallel::map(regimes.len(), cost, |at| work(&regimes[at]))
    }

    /// With `hac`, the long-run covariance of a regime's scores in its orthonormal basis.
    fn long_run(&self, regime: &Fit) -> Result<Option<Array2<f64>>> {
        let compute = || long_run_covariance(&regime.basis(&self.sample)?, &regime.residuals(&self.sample)?);
        (self.hac && regime.rss > 0.0).then(compute).transpose()
    }

    /// A row for each regime, from values for the intercept and each column in the sample's units.
    fn by_regime(&self, work: impl Fn(&Fit) -> Result<Array1<f64>> + Sync) -> Result<Array2<f64>> {
        let (rows, factors) = (self.each_regime(work)?, &self.sample.factors);
        let unit = |j: usize| if j == 0 { 1.0 } else { factors[j - 1] } / self.sample.y_factor();
        let table = Array2::from_shape_fn((rows.len(), self.sample.k()), |(i, j)| rows[i][j] * unit(j));
        ensure!(
            !table.iter().any(|value| value.is_infinite()),
            "the coefficients are too large for float64: rescale x"
        );
        Ok(table)
    }

    /// A row for each regime: the intercept, then the slopes. A column that is absent from a regime has 0.
    pub fn coefficients(&self) -> Result<Array2<f64>> {
        self.by_regime(|regime| Ok(regime.coefficients()))
    }

    /// The standard errors of the coefficients, with the breaks taken as known. They are NaN for a column that is
    /// absent from a regime, and for a regime with no more rows than its rank.
    pub fn standard_errors(&self) -> Result<Array2<f64>> {
        self.by_regime(|regime| {
            let (rows, rank) = (regime.rows.len() as f64, regime.rank());
            let covariance = self.long_run(regime)?.unwrap_or_else(|| Array2::eye(rank) * (regime.rss / rows));
            let weights = regime.basis_coefficients();
            let mut errors = (weights.dot(&covariance) * &weights).sum_axis(Axis(1));
            for (j, variance) in errors.iter_mut().enumerate() {
                let is_known = rows > rank as f64 && (j == 0 || regime.kept().contains(&(j - 1)));
                *variance = if is_known { (variance.max(0.0) * rows / (rows - rank as f64)).sqrt() } else { f64::NAN };
            }
            Ok(errors)
        })
    }

    /// For each break, the first and the last position of its confidence interval.
    pub fn intervals(&self) -> Result<Array2<usize>> {
        let (regimes, long_runs) = (self.regimes()?, self.each_regime(|regime| self.long_run(regime))?);
        let side = |at: usize| (&regimes[at], long_runs[at].as_ref());
        let bounds =
            parallel::map(self.breaks.len(), 5_000, |at| interval(&self.sample, side(at), side(at + 1), self.level))?;
        Ok(bounds.into())
    }

    /// The residual sum of squares.
    pub fn rss(&self) -> Result<f64> {
        Ok(self.sample.unscaled(total_rss(self.regimes()?)))
    }

    /// 1 − RSS/TSS, in sample. It is 1 for an exact fit.
    pub fn r2(&self) -> Result<f64> {
        let (rss, centering) = (total_rss(self.regimes()?), Centering::of(self.sample.y()));
        Ok(if rss > 0.0 { 1.0 - rss * centering.factor.powi(2) / centering.squares(self.sample.y()) } else { 1.0 })
    }

    fn unscaled(&self, mut values: Vec<f64>) -> Vec<f64> {
        let unit = 1.0 / self.sample.y_factor();
        values.iter_mut().for_each(|value| *value *= unit);
        values
    }

    /// The series that was cut.
    pub fn y(&self) -> Result<Vec<f64>> {
        Ok(self.unscaled(pass::copy(self.sample.y())?))
    }

    /// Each row's value under its own regime's coefficients.
    pub fn fitted(&self) -> Result<Vec<f64>> {
        let regressors = &self.sample.columns[..self.sample.k() - 1];
        let fit = |regime: &Fit| regime.predict(regressors.iter().map(|x| &x[regime.rows.clone()]), regime.rows.len());
        Ok(self.unscaled(self.each_regime(fit)?.concat()))
    }

    /// y less the fitted values.
    pub fn residuals(&self) -> Result<Vec<f64>> {
        Ok(self.unscaled(self.each_regime(|regime| regime.residuals(&self.sample))?.concat()))
    }

    /// The values at the rows of `x` under one regime's coefficients. A negative `regime` counts from the end.
    /// A model of the mean takes no x, and gives one value.
    pub fn predict(&self, x: Option<Table>, regime: isize) -> Result<Vec<f64>> {
        let (regimes, wanted) = (self.regimes()?, self.sample.k() - 1);
        let count = regimes.len() as isize;
        ensure!((-count..count).contains(&regime), "regime must lie from {} to {}, not {regime}", -count, count - 1);
        let given = x.map_or(0, |x| x.columns());
        ensure!(wanted > 0 || given == 0, "a model of the mean takes no x");
        ensure!(given == wanted, "the model was fitted on {wanted} columns, but x has {given}");
        let mut columns = Vec::new();
        if let Some(x) = x {
            check::finite_table("x", x)?;
            for (column, factor) in Columns::of(x)?.iter().zip(&self.sample.factors) {
                columns.push(memory::collect(column.iter().map(|value| value * factor))?);
            }
        }
        let regime = &regimes[regime.rem_euclid(count) as usize];
        let predictions = self.unscaled(regime.predict(columns.iter().map(Vec::as_slice), x.map_or(1, |x| x.rows()))?);
        check::in_range("x", &predictions).map(|()| predictions)
    }

    /// The best breaks of each count.
    pub fn partitions(&self) -> Option<&[Vec<usize>]> {
        self.partitions.as_deref()
    }

    /// What `read` makes of the RSS and the F of each partition, which come from fitting it afresh.
    fn path(&self, read: impl FnOnce(&[f64], &[f64]) -> Vec<f64>) -> Result<Option<Vec<f64>>> {
        let Some(partitions) = &self.partitions else { return Ok(None) };
        let (rss, f) = self.paths.get(|| {
            let whole = self.sample.fit(0..self.sample.rows())?;
            let refit = |count: usize| {
                let regimes = self.sample.fit_regimes(&partitions[count])?;
                Ok((total_rss(&regimes), chow_statistic(&whole, &regimes).0))
            };
            Ok(parallel::map(partitions.len(), 3_000 + self.sample.rows() * self.sample.k(), refit)?
                .into_iter()
                .unzip())
        })?;
        Ok(Some(read(rss, f)))
    }

    /// The RSS of each partition. It need not fall, since a further break may force regimes apart.
    pub fn rss_path(&self) -> Result<Option<Vec<f64>>> {
        self.path(|rss, _| rss.iter().map(|&rss| self.sample.unscaled(rss)).collect())
    }

    /// The BIC of each partition, which is −∞ for an exact fit.
    pub fn bic_path(&self) -> Result<Option<Vec<f64>>> {
        self.path(|rss, _| bic_path(&self.sample, rss))
    }

    /// The criterion of Liu, Wu and Zidek for each partition, which is ∞ if it has n parameters or more.
    pub fn lwz_path(&self) -> Result<Option<Vec<f64>>> {
        self.path(|rss, _| lwz_path(&self.sample, rss))
    }

    /// Chow's F at each partition: the sup-F statistic for that many breaks.
    pub fn f_path(&self) -> Result<Option<Vec<f64>>> {
        self.path(|_, f| f.to_vec())
    }
}
