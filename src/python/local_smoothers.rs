//! Bindings for local fits, Gaussian processes, trees and densities.

use pyo3::types::PyString;

use super::options::choose;
use super::prelude::*;
use super::smoother_shape::{bands, smoother};
use crate::smoothers::{self as family, *};

choice!(Kernel { "gaussian" => Gaussian, "epanechnikov" => Epanechnikov, "uniform" => Uniform });
choice!(LocalModel { "mean" => Mean, "linear" => Linear, "logistic" => Logistic });
choice!(Covariance { "matern52" => Matern52, "matern32" => Matern32, "matern12" => Matern12, "rbf" => Rbf });

impl FromOption for Span {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match value.is_instance_of::<PyString>() {
            true => choose(name, value, &[("aicc", Self::Aicc)]),
            false => f64::from_option(name, value).map(Self::Given),
        }
    }
}

impl FromOption for Bandwidth {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let rules = [("sheather-jones", Self::SheatherJones), ("silverman", Self::Silverman), ("scott", Self::Scott)];
        match value.is_instance_of::<PyString>() {
            true => choose(name, value, &rules),
            false => Vec::from_option(name, value).map(Self::Given),
        }
    }
}

smoother!(LoessHandle(LoessModel) in "nns_rs._core.local_smoothers" { span, robust_weights });
smoother!(KernelHandle(KernelModel) in "nns_rs._core.local_smoothers" { bandwidth, loocv });
smoother!(NpmrHandle(NpmrModel) in "nns_rs._core.local_smoothers" {
    selected, tolerances, sensitivity, cv_fitted, cv_r2, log_b, neighborhood
});
smoother!(GpHandle(GpModel) in "nns_rs._core.local_smoothers" { length_scale, signal, noise, log_marginal_likelihood });
smoother!(TreeHandle(TreeModel) in "nns_rs._core.local_smoothers" { alpha, n_leaves, importances, pruning_alphas, nodes });
bands!(LoessHandle);
bands!(KernelHandle);
bands!(GpHandle);
record!(TreeNodes { column, threshold, left, right, rows, mean });
handle!(DensityHandle(Density) in "nns_rs._core.local_smoothers" { bandwidth, weights });

#[pymethods]
impl DensityHandle {
    fn data<'py>(&self, py: Python<'py>) -> Reply<'py> {
        Tuple(self.0.data().iter()).to_python(py)
    }

    fn pdf<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "pdf", || self.0.pdf(&x))
    }

    fn logpdf<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "logpdf", || self.0.logpdf(&x))
    }

    fn cdf<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        call(py, "cdf", || self.0.cdf(&x))
    }

    fn grid<'py>(&self, py: Python<'py>, options: Options) -> Reply<'py> {
        let size = options.get("size")?;
        call(py, "grid", || self.0.grid(size))
    }

    fn sample<'py>(&self, py: Python<'py>, options: Options) -> Reply<'py> {
        let (count, seed) = (options.get("count")?, options.get("seed")?);
        call(py, "sample", || self.0.sample(count, seed))
    }
}

#[pymodule(submodule)]
pub(super) mod local_smoothers {
    use super::*;
    #[pymodule_export]
    use super::{DensityHandle, GpHandle, KernelHandle, LoessHandle, NpmrHandle, TreeHandle};

    #[pyfunction]
    fn loess<'py>(
        py: Python<'py>,
        x: TableArg,
        y: VectorArg,
        weights: Option<VectorArg>,
        options: Options,
    ) -> Reply<'py> {
        let options = options!(options => LoessOptions { span, degree, robust, weights: weights.as_deref() });
        call(py, "loess", || family::loess(&x, &y, &options))
    }

    #[pyfunction]
    fn kernel_regression<'py>(py: Python<'py>, x: TableArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => KernelOptions { bandwidth, degree, kernel });
        call(py, "kernel_regression", || family::kernel_regression(&x, &y, &options))
    }

    #[pyfunction]
    fn npmr<'py>(py: Python<'py>, x: TableArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options =
            options!(options => NpmrOptions { model, tolerances, min_neighborhood, min_ratio, min_improvement });
        call(py, "npmr", || family::npmr(&x, &y, &options))
    }

    #[pyfunction]
    fn gaussian_process<'py>(py: Python<'py>, x: TableArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => GpOptions { kernel, length_scale, signal, noise });
        call(py, "gaussian_process", || family::gaussian_process(&x, &y, &options))
    }

    #[pyfunction]
    fn regression_tree<'py>(py: Python<'py>, x: TableArg, y: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => TreeOptions { alpha, min_size, max_depth, folds, seed });
        call(py, "regression_tree", || family::regression_tree(&x, &y, &options))
    }

    #[pyfunction]
    fn kernel_density<'py>(py: Python<'py>, x: TableArg, weights: Option<VectorArg>, options: Options) -> Reply<'py> {
        let options = options!(options => DensityOptions { bandwidth, kernel, weights: weights.as_deref() });
        call(py, "kernel_density", || family::kernel_density(&x, &options))
    }
}
