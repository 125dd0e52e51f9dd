//! Bindings for structural breaks.

use pyo3::exceptions::PyTypeError;
use pyo3::types::{PyBool, PyString};

use super::options::choose;
use super::prelude::*;
use crate::breaks::{
    self as family, BaiPerronOptions, BreakCount, ChowTest, CusumKind, CusumOptions, CusumTest, MinSize, Segmentation,
    SupFKind, SupFOptions, SupFTest,
};
use crate::runtime::ensure;

choice!(SupFKind { "sup" => Sup, "ave" => Ave, "exp" => Exp });
choice!(CusumKind { "ols" => Ols, "recursive" => Recursive });

impl FromOption for MinSize {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        if value.hasattr("__index__")? {
            usize::from_option(name, value).map(Self::Rows)
        } else {
            f64::from_option(name, value).map(Self::Share)
        }
    }
}

impl FromOption for BreakCount {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            choose(name, value, &[("bic", Self::Bic), ("lwz", Self::Lwz), ("sequential", Self::Sequential)])
        } else {
            usize::from_option(name, value).map(Self::Exactly)
        }
    }
}

record!(ChowTest { statistic, pvalue, df });
record!(SupFTest { statistic, pvalue, index, f, candidates, path, null_distribution });
record!(CusumTest { statistic, pvalue, process, boundary });

fn as_tuple(partitions: Option<&[Vec<usize>]>) -> Option<Tuple<Vec<Vec<usize>>>> {
    partitions.map(|partitions| Tuple(partitions.to_vec()))
}

handle!(SegmentationHandle(Segmentation) in "nns_rs._core.breaks" {
    breaks, is_capped, level, intervals, coefficients, standard_errors, rss, r2, y, fitted, residuals,
    partitions => as_tuple, rss_path, bic_path, lwz_path, f_path
});

#[pymethods]
impl SegmentationHandle {
    fn predict<'py>(&self, py: Python<'py>, x: Option<TableArg>, regime: &Bound<PyAny>) -> Reply<'py> {
        let position = regime.extract().ok().filter(|_| !regime.is_instance_of::<PyBool>());
        let regime =
            position.ok_or_else(|| PyTypeError::new_err(format!("regime must be a position, not {regime:?}")))?;
        call(py, "predict", || self.0.predict(x.as_ref().map(TableArg::table), regime))
    }
}

#[pymodule(submodule)]
pub(super) mod breaks {
    #[pymodule_export]
    use super::SegmentationHandle;
    use super::*;

    #[pyfunction]
    fn chow_test<'py>(py: Python<'py>, y: VectorArg, x: Option<TableArg>, options: Options) -> Reply<'py> {
        let at: Vec<usize> = options.get("at")?;
        call(py, "chow_test", || family::chow_test(&y, x.as_ref().map(TableArg::table), &at))
    }

    #[pyfunction]
    fn sup_f_test<'py>(py: Python<'py>, y: VectorArg, x: Option<TableArg>, options: Options) -> Reply<'py> {
        let options = options!(options => SupFOptions { kind, min_size, hac });
        call(py, "sup_f_test", || family::sup_f_test(&y, x.as_ref().map(TableArg::table), &options))
    }

    #[pyfunction]
    fn cusum_test<'py>(py: Python<'py>, y: VectorArg, x: Option<TableArg>, options: Options) -> Reply<'py> {
        let options = options!(options => CusumOptions { kind, level });
        call(py, "cusum_test", || family::cusum_test(&y, x.as_ref().map(TableArg::table), &options))
    }

    #[pyfunction]
    fn bai_perron<'py>(py: Python<'py>, y: VectorArg, x: Option<TableArg>, options: Options) -> Reply<'py> {
        let (count, penalty): (Option<BreakCount>, Option<f64>) = (options.get("breaks")?, options.get("penalty")?);
        ensure!(count.is_none() || penalty.is_none(), "give penalty or breaks, not both");
        let breaks = penalty.map(BreakCount::Penalty).or(count).unwrap_or_default();
        let options = options!(options => BaiPerronOptions { breaks: breaks, min_size, max_breaks, hac, level });
        call(py, "bai_perron", || family::bai_perron(&y, x.as_ref().map(TableArg::table), &options))
    }
}
