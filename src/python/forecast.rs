//! Bindings for seasonality and forecasts.

use pyo3::exceptions::{PyIndexError, PyTypeError};
use pyo3::types::{PyDict, PyString};
use serde::{Deserialize, Serialize};

use super::options::choose;
use super::prelude::*;
use crate::Stored;
use crate::forecast::{
    self as family, ArmaOptions, AutoArmaOptions, BorrowedBounds, Bounds, Forecaster, Forecasts, Lags, Loss, Method,
    Model, PanelForecast, PanelOptions, PanelWeights, PerColumn, Search, SeasonalForecast, Seasonality,
    SeasonalityOptions, Weights,
};

choice!(Method { "nonlinear" => Nonlinear, "linear" => Linear, "both" => Both, "mean" => Mean });
choice!(Search { "linear" => Linear, "quick" => Quick, "full" => Full });
choice!(PanelWeights { "equal" => Equal, "relevance" => Relevance });

handle!(SeasonalityHandle(Seasonality) in "nns_rs._core.forecast" { periods, scores, best, baseline, season });
handle!(BoundsHandle(BorrowedBounds) in "nns_rs._core.forecast" { pair });
handle!(ModelsHandle(Models) in "nns_rs._core.forecast" { count });

record!(Model { periods, weights, method => MethodOrBlend, shrink, loss, bias, errors });
record!(Forecasts { mean, lower, upper, level, models => Models });
record!(PanelForecast {
    mean, lower, upper, univariate, multivariate, level, steps,
    relevant => |columns: Vec<Vec<_>>| Tuple(columns.into_iter().map(Tuple)),
});

struct MethodOrBlend(Option<Method>);

impl ToPython for MethodOrBlend {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        self.0.map_or_else(|| "blend".to_python(py), |method| method.to_python(py))
    }
}

impl BorrowedBounds {
    fn pair(&self) -> crate::Result<(Vec<f64>, Vec<f64>)> {
        self.get(&"x").cloned()
    }
}

impl ToPython for SeasonalForecast {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        let fields = self.model.to_python(py)?.cast_into::<PyDict>()?;
        fields.set_item("mean", self.mean.to_python(py)?)?;
        fields.set_item("level", self.level)?;
        match self.bounds {
            Bounds::Known(pair) => fields.set_item("_bounds", pair.to_python(py)?)?,
            Bounds::Borrowed(borrowed) => fields.set_item("_bounds", borrowed.to_python(py)?)?,
        }
        Ok(fields.into_any())
    }
}

/// The models of many series, which stay in Rust until one is asked for.
#[derive(Serialize, Deserialize)]
pub(super) struct Models(Vec<Model>);

impl Stored for Models {
    const KIND: &'static str = "ForecastModels";
}

impl Models {
    fn count(&self) -> usize {
        self.0.len()
    }
}

#[pymethods]
impl ModelsHandle {
    fn model<'py>(&self, py: Python<'py>, position: usize) -> Reply<'py> {
        self.0.0.get(position).ok_or_else(|| PyIndexError::new_err(position))?.clone().to_python(py)
    }
}

/// A count, or "all".
struct Best(usize);

impl FromOption for Best {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match value.is_instance_of::<PyString>() {
            true => choose(name, value, &[("all", usize::MAX)]).map(Self),
            false => usize::from_option(name, value).map(Self),
        }
    }
}

impl FromOption for Weights {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match value.is_instance_of::<PyString>() {
            true => choose(name, value, &[("equal", Self::Equal)]),
            false => Ok(Option::from_option(name, value)?.map_or(Self::ByVariation, Self::Given)),
        }
    }
}

fn is_sequence(value: &Bound<PyAny>) -> bool {
    value.try_iter().is_ok() && !value.is_instance_of::<PyString>()
}

impl FromOption for Lags {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match is_sequence(value) {
            true => Vec::from_option(name, value).map(Self::Exactly),
            false => usize::from_option(name, value).map(Self::UpTo),
        }
    }
}

impl<T: FromOption> FromOption for PerColumn<T> {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match is_sequence(value) {
            true => Vec::from_option(name, value).map(Self::Each),
            false => T::from_option(name, value).map(Self::All),
        }
    }
}

/// A Python function of a forecast and the actual values.
struct Callable(Py<PyAny>);

impl FromOption for Callable {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let refusal =
            || PyTypeError::new_err(format!("{name} must be a function of (forecast, actual), not {value:?}"));
        value.is_callable().then(|| Self(value.clone().unbind())).ok_or_else(refusal)
    }
}

impl Callable {
    fn into_loss(self) -> impl Fn(&[f64], &[f64]) -> crate::Result<f64> + Sync {
        move |forecast, actual| {
            callback(|py| {
                let loss = self.0.bind(py).call1((forecast.to_python(py)?, actual.to_python(py)?))?;
                f64::from_option("the result of loss", &loss)
            })
        }
    }
}

fn modulo(options: &Options) -> PyResult<Vec<usize>> {
    Ok(options.get::<Option<_>>("modulo")?.unwrap_or_default())
}

fn arma_options(options: &Options) -> PyResult<ArmaOptions> {
    Ok(options!(options => ArmaOptions {
        periods, best: options.get::<Best>("best")?.0, modulo: modulo(options)?, modulo_only,
        weights, method, shrink, dynamic, nonnegative, level,
    }))
}

/// Runs `work` with the options of `auto_arma`, which borrow their loss.
fn with_auto_options<T>(options: &Options, work: impl FnOnce(AutoArmaOptions) -> PyResult<T>) -> PyResult<T> {
    let function = options.get::<Option<Callable>>("loss")?.map(Callable::into_loss);
    let loss = function.as_ref().map(|function| Loss(function));
    work(
        options!(options => AutoArmaOptions { period, candidates, validation, search, loss: loss, nonnegative, level }),
    )
}

fn panel_options(options: &Options) -> PyResult<PanelOptions> {
    Ok(options!(options => PanelOptions { lags, weights: Some(options.get("weights")?), period, nonnegative, level }))
}

#[pymodule(submodule)]
pub(super) mod forecast {
    use super::*;
    #[pymodule_export]
    use super::{BoundsHandle, ModelsHandle, SeasonalityHandle};

    #[pyfunction]
    fn seasonality<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => SeasonalityOptions { modulo: modulo(&options)?, modulo_only });
        call(py, "seasonality", || family::seasonality(&x, &options))
    }

    #[pyfunction]
    fn arma<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let (horizon, options) = (options.get("horizon")?, arma_options(&options)?);
        call(py, "arma", || family::arma(&x, horizon, &options))
    }

    #[pyfunction]
    fn auto_arma<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let horizon = options.get("horizon")?;
        with_auto_options(&options, |options| call(py, "auto_arma", || family::auto_arma(&x, horizon, &options)))
    }

    #[pyfunction]
    fn join_models<'py>(py: Python<'py>, batches: Vec<PyRef<ModelsHandle>>) -> Reply<'py> {
        Models(batches.iter().flat_map(|batch| batch.0.0.iter().cloned()).collect()).to_python(py)
    }

    #[pyfunction]
    fn forecast_many<'py>(py: Python<'py>, series: SamplesArg, is_auto: bool, options: Options) -> Reply<'py> {
        let horizon = options.get("horizon")?;
        let run = |model: Forecaster| {
            call(py, "forecast_many", || family::forecast_many(&series.columns()?, horizon, &model))
        };
        match is_auto {
            true => with_auto_options(&options, |options| run(Forecaster::AutoArma(options))),
            false => run(Forecaster::Arma(arma_options(&options)?)),
        }
    }

    #[pyfunction]
    fn var_forecast<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let (horizon, options) = (options.get("horizon")?, panel_options(&options)?);
        call(py, "var_forecast", || family::var_forecast(&x, horizon, &options))
    }

    #[pyfunction]
    fn nowcast<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let (horizon, options) = (options.get("horizon")?, panel_options(&options)?);
        call(py, "nowcast", || family::nowcast(&x, horizon, &options))
    }
}
