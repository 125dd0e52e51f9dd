//! Bindings for the time-series basics.

use ndarray::Array2;

use super::prelude::*;
use crate::series::{
    self as family, Autoregression, AutoregressionMethod, AutoregressionOptions, Correlogram, CorrelogramKind,
    CorrelogramOptions, Criteria, Criterion, EntropyOptions, Forecast, Innovations, MovingAverageOptions,
    PeriodogramOptions, Reading, SimulateOptions, Spectrum, Window,
};

choice!(CorrelogramKind { "correlation" => Correlation, "covariance" => Covariance, "partial" => Partial });
choice!(AutoregressionMethod { "burg" => Burg, "yule_walker" => YuleWalker, "ols" => Ols });
choice!(Criterion { "aic" => Aic, "aicc" => Aicc, "bic" => Bic });
choice!(Innovations { "gaussian" => Gaussian, "residuals" => Residuals });
choice!(Reading { "probabilities" => Probabilities, "labels" => Labels, "continuous" => Continuous });

record!(Correlogram { lags, values, bound });
record!(Correlogram<Array2<f64>> { lags, values, bound });
record!(Spectrum<Array2<f64>> { frequencies, power });
record!(Criteria { log_likelihood, aic, aicc, bic });
record!(Forecast { mean, lower, upper, level });

handle!(AutoregressionHandle(Autoregression) in "nns_rs._core.series" {
    order, coefficients, intercept, variance, scores, series, fitted, residuals, r2
});

#[pymethods]
impl AutoregressionHandle {
    fn predict<'py>(&self, py: Python<'py>, x: VectorArg) -> Reply<'py> {
        call(py, "predict", || self.0.predict(&x))
    }

    fn forecast<'py>(&self, py: Python<'py>, options: Options) -> Reply<'py> {
        let (horizon, level) = (options.get("horizon")?, options.get("level")?);
        call(py, "forecast", || self.0.forecast(horizon, level))
    }

    fn simulate<'py>(&self, py: Python<'py>, options: Options) -> Reply<'py> {
        let options = options!(options => SimulateOptions { n, count, innovations, seed });
        call(py, "simulate", || self.0.simulate(&options))
    }
}

fn correlogram_options(options: Options) -> PyResult<CorrelogramOptions> {
    Ok(options!(options => CorrelogramOptions { max_lag, kind, demean, adjusted, level }))
}

fn entropy_options(options: Options) -> PyResult<EntropyOptions> {
    Ok(options!(options => EntropyOptions { kind, base, neighbors }))
}

#[pymodule(submodule)]
pub(super) mod series {
    #[pymodule_export]
    use super::AutoregressionHandle;
    use super::*;

    #[pyfunction]
    fn acf<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = correlogram_options(options)?;
        call_sized(py, "acf", 20 * x.len(), || family::acf(&x, &options))
    }

    #[pyfunction]
    fn acf_columns<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = correlogram_options(options)?;
        call(py, "acf", || family::acf_columns(&x, &options))
    }

    #[pyfunction]
    fn ccf<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = correlogram_options(options)?;
        call_sized(py, "ccf", 20 * x.len(), || family::ccf(&x, &y, &options))
    }

    #[pyfunction]
    fn moving_average<'py>(py: Python<'py>, x: TableArg, weights: Option<VectorArg>, options: Options) -> Reply<'py> {
        let window = match &weights {
            Some(weights) => Window::Weights(weights),
            None => Window::Equal(options.get("window")?),
        };
        let options = options!(options => MovingAverageOptions { sides, circular });
        let cost = x.size().saturating_mul(4 + weights.as_deref().map_or(0, <[f64]>::len) / 8);
        call_sized(py, "moving_average", cost, || family::moving_average_columns(&x, window, &options))
    }

    #[pyfunction]
    fn periodogram<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => PeriodogramOptions { rate, detrend, taper, spans });
        call(py, "periodogram", || family::periodogram_columns(&x, &options))
    }

    #[pyfunction]
    fn autoregression<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => AutoregressionOptions { order, max_order, method, criterion });
        call(py, "autoregression", || family::autoregression(&x, &options))
    }

    #[pyfunction]
    fn entropy<'py>(py: Python<'py>, p: TableArg, options: Options) -> Reply<'py> {
        let options = entropy_options(options)?;
        let cost = if options.kind == Reading::Probabilities { 4 * p.size() } else { usize::MAX };
        call_sized(py, "entropy", cost, || family::entropy(&p, &options))
    }

    #[pyfunction]
    fn kl_divergence<'py>(py: Python<'py>, p: TableArg, q: TableArg, options: Options) -> Reply<'py> {
        let options = entropy_options(options)?;
        call(py, "kl_divergence", || family::kl_divergence(&p, &q, &options))
    }

    #[pyfunction]
    fn cross_entropy<'py>(py: Python<'py>, p: TableArg, q: TableArg, options: Options) -> Reply<'py> {
        let options = entropy_options(options)?;
        call(py, "cross_entropy", || family::cross_entropy(&p, &q, &options))
    }

    #[pyfunction]
    fn information_criteria<'py>(py: Python<'py>, residuals: Option<VectorArg>, options: Options) -> Reply<'py> {
        let (parameters, n): (f64, Option<usize>) = (options.get("parameters")?, options.get("n")?);
        let Some(residuals) = residuals else {
            let n =
                n.ok_or_else(|| crate::runtime::invalid!("a log likelihood needs n, the number of observations"))?;
            return family::information_criteria(options.get("fit")?, parameters, n).to_python(py);
        };
        let length = residuals.len();
        crate::runtime::ensure!(n.is_none_or(|n| n == length), "n must be None or {length}, the number of residuals");
        call_sized(py, "information_criteria", length, || {
            family::information_criteria_of_residuals(&residuals, parameters)
        })
    }
}
