//! Bindings for partitions and NNS regression.

use pyo3::types::PyString;

use super::options::choose;
use super::prelude::*;
use crate::regression::{
    self as family, Center, Metric, Neighbors, Order, Partition, PartitionOptions, Reduce, Regression,
    RegressionOptions, Split, Task,
};

choice!(Center { "gravity" => Gravity, "mean" => Mean, "median" => Median, "mode" => Mode });
choice!(Metric { "nns" => Nns, "manhattan" => Manhattan, "euclidean" => Euclidean, "hamming" => Hamming });
choice!(Split { "xy" => Xy, "x" => X });
choice!(Task { "auto" => Auto, "regression" => Regression, "classification" => Classification });

impl FromOption for Order {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            return choose(name, value, &[("max", Self::Max)]);
        }
        Ok(Option::from_option(name, value)?.map_or(Self::Auto, Self::Rounds))
    }
}

impl ToPython for Order {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        match self {
            Self::Auto => None::<usize>.to_python(py),
            Self::Rounds(rounds) => rounds.to_python(py),
            Self::Max => "max".to_python(py),
        }
    }
}

impl FromOption for Neighbors {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            return choose(name, value, &[("all", Self::All)]);
        }
        Ok(Option::from_option(name, value)?.map_or(Self::Auto, Self::Count))
    }
}

impl FromOption for Reduce {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        if let Some(weights) = VectorArg::if_ready(value) {
            return Ok(Self::Weights(weights.to_vec()));
        }
        let known = [
            ("correlation", Self::Correlation),
            ("dependence", Self::Dependence),
            ("causation", Self::Causation),
            ("all", Self::All),
            ("equal", Self::Equal),
        ];
        choose(name, value, &known)
    }
}

handle!(PartitionHandle(Partition) in "nns_rs._core.regression" {
    order, paths => Tuple, cell, group_paths => Tuple, group, points, x, y,
});

handle!(RegressionHandle(Regression) in "nns_rs._core.regression" {
    fitted, residuals, r2, squared_correlation, cv_r2, rmse, accuracy, points, values, cell, slopes, neighbors,
    weights, classes, y, abscissae,
    order => |orders: &[Order]| Tuple(orders.to_vec()),
    edges => |edges: Option<&[Vec<f64>]>| edges.map(|edges| Tuple(edges.to_vec())),
    names => Tuple,
    columns => Tuple,
});

#[pymethods]
impl RegressionHandle {
    fn predict<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "predict", || self.0.predict(&x))
    }

    fn predict_proba<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "predict_proba", || self.0.predict_proba(&x))
    }

    fn predict_interval<'py>(&self, py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let level = options.get("level")?;
        call(py, "predict_interval", || self.0.predict_interval(&x, level))
    }

    fn project<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "project", || self.0.project(&x))
    }

    fn along<'py>(&self, py: Python<'py>, abscissae: VectorArg) -> Reply<'py> {
        call(py, "predict", || self.0.along(&abscissae))
    }
}

#[pymodule(submodule)]
pub(super) mod regression {
    use super::*;

    #[pymodule_export]
    use super::{PartitionHandle, RegressionHandle};

    #[pyfunction]
    fn partition<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let center = match options.get::<Vec<Center>>("center")?[..] {
            [both] => (both, both),
            [of_x, of_y] => (of_x, of_y),
            _ => Err(crate::runtime::invalid!("center must be one name, or a pair of them for x and y"))?,
        };
        let options = options!(options => PartitionOptions { order, split, min_size, stop_early, center: center });
        call(py, "partition", || family::partition(&x, &y, &options))
    }

    #[pyfunction(name = "regression")]
    fn fit<'py>(py: Python<'py>, x: TableArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => RegressionOptions {
            task, order, center, smooth, neighbors, metric, reduce, threshold, lag, encoding, categorical,
        });
        call(py, "regression", || family::regression(&x, &y, &options))
    }
}
