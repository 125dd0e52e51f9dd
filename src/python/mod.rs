//! The extension module `nns_rs._core`. It converts arguments, releases the GIL and calls the crate.

mod call;
mod encoding;
mod input;
mod interval;
mod options;
mod output;
mod settings;

mod bootstrap;
mod breaks;
mod comparison;
mod dependence;
mod derivatives;
mod dynamics;
mod ensembles;
mod forecast;
mod local_smoothers;
mod moments;
mod regression;
mod series;
mod smoother_shape;
mod smoothers;
mod surrogates;

use pyo3::prelude::*;

/// What a family's bindings need.
mod prelude {
    pub(super) use pyo3::prelude::*;

    pub(super) use super::call::{Reply, call, call_sized, callback};
    pub(super) use super::input::{SamplesArg, TableArg, VectorArg};
    pub(super) use super::options::{FromOption, Options, choice, options};
    pub(super) use super::output::{ToPython, Tuple, handle, record};
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::bootstrap::bootstrap;
    #[pymodule_export]
    use super::breaks::breaks;
    #[pymodule_export]
    use super::comparison::comparison;
    #[pymodule_export]
    use super::dependence::dependence;
    #[pymodule_export]
    use super::derivatives::derivatives;
    #[pymodule_export]
    use super::dynamics::dynamics;
    #[pymodule_export]
    use super::ensembles::ensembles;
    #[pymodule_export]
    use super::forecast::forecast;
    #[pymodule_export]
    use super::local_smoothers::local_smoothers;
    #[pymodule_export]
    use super::moments::moments;
    #[pymodule_export]
    use super::regression::regression;
    #[pymodule_export]
    use super::series::series;
    #[pymodule_export]
    use super::settings::settings;
    #[pymodule_export]
    use super::smoothers::smoothers;
    #[pymodule_export]
    use super::surrogates::surrogates;

    #[pymodule_init]
    fn set_up(core: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::runtime::memory::keep_freed_memory();
        register_submodules(core)
    }

    /// Makes each family importable, which pickle and the stubs rely on.
    fn register_submodules(core: &Bound<'_, PyModule>) -> PyResult<()> {
        let loaded = core.py().import("sys")?.getattr("modules")?;
        for (name, item) in core.dict().iter().filter(|(_, item)| item.is_instance_of::<PyModule>()) {
            let path = format!("nns_rs._core.{name}");
            item.setattr("__name__", &path)?;
            // Nothing here is public, so the stubs need not list every name twice.
            item.getattr("__dict__")?.call_method1("pop", ("__all__", ()))?;
            loaded.set_item(path, item)?;
        }
        core.delattr("__all__")
    }
}
