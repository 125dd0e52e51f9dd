//! Correlations and covariances of a series with its own past, or with another's.

use ndarray::{Array1, Array2};

use super::autoregression::reflections::Reflections;
use super::default_lags;
use super::lag_products::{Centred, lag_products};
use crate::numeric::centering::Centering;
use crate::numeric::distributions::normal_critical;
use crate::runtime::{Result, Table, check, ensure, memory};

/// What a correlogram shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CorrelogramKind {
    /// c(j)/√(c_xx(0)·c_yy(0)).
    #[default]
    Correlation,
    /// c(j) = Σ xₜ₊ⱼ·yₜ/n.
    Covariance,
    /// The last Yule–Walker coefficient of each order. Only for one series.
    Partial,
}

/// Options of [`acf`] and [`ccf`].
#[derive(Debug, Clone, Copy)]
pub struct CorrelogramOptions {
    /// The last lag: by default ⌊10·log₁₀ n⌋ for one series, and ⌊10·log₁₀(n/2)⌋ for two.
    pub max_lag: Option<usize>,
    /// What to show.
    pub kind: CorrelogramKind,
    /// Subtract the mean first, as by default.
    pub demean: bool,
    /// Divide by the n − |j| pairs instead of by n.
    pub adjusted: bool,
    /// The coverage of the bound, by default 0.95.
    pub level: f64,
}

impl Default for CorrelogramOptions {
    fn default() -> Self {
        Self { max_lag: None, kind: CorrelogramKind::Correlation, demean: true, adjusted: false, level: 0.95 }
    }
}

/// A value for each lag; for a table, a row of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Correlogram<Values = Array1<f64>> {
    /// The lags, in rows.
    pub lags: Vec<i64>,
    /// The correlations or covariances.
    pub values: Values,
    /// z/√n: a correlation of white noise stays within ± this, lag by lag. `None` for covariances.
    pub bound: Option<f64>,
}

impl CorrelogramOptions {
    /// The last lag and the bound, for `n` rows of this many `series`.
    fn checked(&self, n: usize, series: f64) -> Result<(usize, Option<f64>)> {
        check::min_length("x", n, 2)?;
        check::level(self.level)?;
        ensure!(self.kind != CorrelogramKind::Partial || !self.adjusted, "partial correlations cannot be adjusted");
        let max_lag = self.max_lag.unwrap_or_else(|| default_lags(n as f64 / series).min(n - 1));
        ensure!(max_lag < n, "max_lag can be at most {} for {n} values, not {max_lag}", n - 1);
        let bound = || normal_critical(self.level) / (n as f64).sqrt();
        Ok((max_lag, (self.kind != CorrelogramKind::Covariance).then(bound)))
    }

    fn centred<'a>(&self, name: impl std::fmt::Display, x: &'a [f64]) -> Result<Centred<'a>> {
        let centering = Centering::checked(&name, x)?;
        let is_flat = centering.is_constant() && (self.demean || x[0] == 0.0);
        ensure!(!is_flat || self.kind == CorrelogramKind::Covariance, "{name} is constant, so it has no correlation");
        Ok((x, if self.demean { centering } else { centering.about_zero() }))
    }

    /// Turns the lag products from lag 0 into what was asked for. `norm` is their size at a correlation of 1.
    fn finish(&self, mut sums: Vec<f64>, (x, y): (Centred, Centred), norm: f64) -> Result<Vec<f64>> {
        let n = x.0.len() as f64;
        for (lag, sum) in sums.iter_mut().enumerate() {
            let value = match self.kind {
                CorrelogramKind::Covariance => *sum / n / x.1.factor / y.1.factor,
                _ => (*sum / norm).clamp(-1.0, 1.0),
            };
            *sum = if self.adjusted { value * (n / (n - lag as f64)) } else { value };
        }
        check::in_range("x", &sums).map(|()| sums)
    }

    fn of_one(&self, name: impl std::fmt::Display, x: &[f64], max_lag: usize) -> Result<Vec<f64>> {
        if self.kind == CorrelogramKind::Partial {
            check::terms("max_lag", &[max_lag, max_lag])?;
        }
        let x = self.centred(name, x)?;
        let sums = lag_products(x, x, max_lag)?;
        if self.kind == CorrelogramKind::Partial {
            return Ok([&[1.0], &Reflections::yule_walker(&sums)?.values[..]].concat());
        }
        let norm = sums[0];
        self.finish(sums, (x, x), norm)
    }
}

/// The autocorrelations at lags 0…`max_lag`, in O(n·min(`max_lag`, log n)).
pub fn acf(x: &[f64], options: &CorrelogramOptions) -> Result<Correlogram> {
    let (max_lag, bound) = options.checked(x.len(), 1.0)?;
    Ok(Correlogram { lags: (0..=max_lag as i64).collect(), values: options.of_one("x", x, max_lag)?.into(), bound })
}

/// The [`acf`] of each column, with a row for each lag.
pub fn acf_columns<'a>(x: impl Into<Table<'a>>, options: &CorrelogramOptions) -> Result<Correlogram<Array2<f64>>> {
    let x = x.into();
    let (max_lag, bound) = options.checked(x.rows(), 1.0)?;
    let values = x.each_column(max_lag + 1, 4, &|j, column, out| {
        out.copy_from_slice(&options.of_one(x.describe("x", j), column, max_lag)?);
        Ok(())
    })?;
    Ok(Correlogram { lags: (0..=max_lag as i64).collect(), values, bound })
}

/// The correlations of xₜ₊ⱼ with yₜ at lags j = −`max_lag`…`max_lag`. A peak at a positive lag means that x follows y.
pub fn ccf(x: &[f64], y: &[f64], options: &CorrelogramOptions) -> Result<Correlogram> {
    check::same_length(("x", x.len()), ("y", y.len()))?;
    ensure!(options.kind != CorrelogramKind::Partial, "kind must be 'correlation' or 'covariance' for two series");
    let (max_lag, bound) = options.checked(x.len(), 2.0)?;
    let (x, y) = (options.centred("x", x)?, options.centred("y", y)?);
    let norm = (x.1.squares(x.0) * y.1.squares(y.0)).sqrt();
    let leading = options.finish(lag_products(y, x, max_lag)?, (x, y), norm)?;
    let mut values = memory::collect(leading[1..].iter().rev().copied())?;
    values.extend(options.finish(lag_products(x, y, max_lag)?, (x, y), norm)?);
    Ok(Correlogram { lags: (-(max_lag as i64)..=max_lag as i64).collect(), values: values.into(), bound })
}
