//! Bindings for partial moments and descriptive statistics.

use super::prelude::*;
use crate::moments::{self as family, CenterOptions};

#[pymodule(submodule)]
pub(super) mod moments {
    use super::*;

    #[pyfunction]
    fn gravity<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => CenterOptions { discrete, nan_policy });
        call(py, "gravity", || family::gravity_columns(&x, &options))
    }

    #[pyfunction]
    fn mode<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => CenterOptions { discrete, nan_policy });
        call(py, "mode", || family::mode_columns(&x, &options))
    }

    #[pyfunction]
    fn modes<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => CenterOptions { discrete, nan_policy });
        call(py, "modes", || family::modes(&x, &options))
    }
}
