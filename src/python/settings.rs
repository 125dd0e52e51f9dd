//! Bindings for the thread count and the storage format.

use super::prelude::*;

#[pymodule(submodule)]
pub(super) mod settings {
    use super::*;
    use crate::runtime::{ensure, pool, storage};

    #[pymodule_export]
    const FORMAT_VERSION: u32 = crate::FORMAT_VERSION;

    #[pyfunction]
    fn check_version(version: u32) -> PyResult<()> {
        Ok(storage::check_version(version)?)
    }

    #[pyfunction]
    fn set_threads(count: &Bound<PyAny>) -> PyResult<()> {
        let count = Option::<usize>::from_option("count", count)?;
        let most = pool::MAX_THREADS;
        ensure!(count.is_none_or(|count| (1..=most).contains(&count)), "count must be None or from 1 to {most}");
        pool::set_threads(count);
        Ok(())
    }

    #[pyfunction]
    fn set_alone(alone: bool) -> bool {
        pool::set_alone(alone)
    }

    #[pyfunction]
    fn get_threads() -> usize {
        pool::threads()
    }
}
