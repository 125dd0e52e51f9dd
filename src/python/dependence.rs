//! Bindings for dependence, causation and their tests.

use pyo3::types::PyString;

use super::options::choose;
use super::prelude::*;
use crate::dependence::{
    self as family, Causation, CausationMatrix, CausationOptions, CopulaOptions, Dependence, DependenceMatrix,
    DependenceMatrixOptions, DependenceOptions, Lag, NormalizeOptions, PermutationOptions, PermutationTest, Statistic,
};

choice!(Statistic { "dependence" => Dependence, "correlation" => Correlation });
record!(Dependence { correlation, dependence });
record!(DependenceMatrix { correlation, dependence, counts });
record!(Causation { x_to_y, y_to_x, net, lags });
record!(CausationMatrix { strength, net });
record!(PermutationTest { statistic, pvalue, null_distribution, null_lower, null_upper });

impl FromOption for Lag {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match value.is_instance_of::<PyString>() {
            true => choose(name, value, &[("auto", Self::Auto)]),
            false => usize::from_option(name, value).map(Self::Fixed),
        }
    }
}

#[pymodule(submodule)]
pub(super) mod dependence {
    use super::*;

    #[pyfunction]
    fn dependence<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => DependenceOptions { asymmetric, nan_policy });
        call_sized(py, "dependence", 40 * x.len(), || family::dependence(&x, &y, &options))
    }

    #[pyfunction]
    fn cell_edges(py: Python<'_>, x: VectorArg) -> Reply<'_> {
        call(py, "dependence", || family::cell_edges(&x))
    }

    #[pyfunction]
    fn dependence_matrix<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => DependenceMatrixOptions { asymmetric, nan_policy, min_periods });
        call(py, "dependence_matrix", || family::dependence_matrix(&x, &options))
    }

    #[pyfunction]
    fn dependence_between<'py>(py: Python<'py>, x: TableArg, y: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => DependenceMatrixOptions { asymmetric, nan_policy, min_periods });
        call(py, "dependence_matrix", || family::dependence_between(&x, &y, &options))
    }

    #[pyfunction]
    fn copula<'py>(py: Python<'py>, x: TableArg, target: Option<VectorArg>, options: Options) -> Reply<'py> {
        let options = options!(options => CopulaOptions { target: target.as_deref(), continuous, nan_policy });
        call(py, "copula", || family::copula(&x, &options))
    }

    #[pyfunction]
    fn causation<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => CausationOptions { lag });
        call(py, "causation", || family::causation(&x, &y, &options))
    }

    #[pyfunction]
    fn causation_matrix<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => CausationOptions { lag });
        call(py, "causation_matrix", || family::causation_matrix(&x, &options))
    }

    #[pyfunction]
    fn dependence_test<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let statistic = options.get("statistic")?;
        let measure = options!(options => DependenceOptions { asymmetric, nan_policy });
        let options = options!(options => PermutationOptions { alternative, permutations, level, seed });
        call(py, "dependence_test", || family::dependence_test(&x, &y, statistic, &measure, &options))
    }

    #[pyfunction]
    fn causation_test<'py>(py: Python<'py>, x: VectorArg, y: VectorArg, options: Options) -> Reply<'py> {
        let measure = options!(options => CausationOptions { lag });
        let options = options!(options => PermutationOptions { alternative, permutations, level, seed });
        call(py, "causation_test", || family::causation_test(&x, &y, &measure, &options))
    }

    #[pyfunction]
    fn normalize<'py>(py: Python<'py>, x: SamplesArg, options: Options) -> Reply<'py> {
        let options = options!(options => NormalizeOptions { linear });
        match &x {
            SamplesArg::Table(table) => call(py, "normalize", || family::normalize(table, &options)),
            _ => call(py, "normalize", || family::normalize_samples(&x.columns()?, &options).map(Tuple)),
        }
    }
}
