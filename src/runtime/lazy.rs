//! A field that is computed when it is first read.

use std::sync::OnceLock;

use super::Result;

/// Mark it `#[serde(skip)]`: a loaded model computes it again.
#[derive(Debug, Clone)]
pub(crate) struct Lazy<T>(OnceLock<T>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self(value.into())
    }
}

impl<T> Lazy<T> {
    /// The value. It is computed outside any lock, since parallel work under a lock can deadlock through work
    /// stealing. So threads that race may each compute it, and a cancelled computation leaves it unset.
    pub(crate) fn get(&self, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.0.get() {
            Some(value) => Ok(value),
            None => compute().map(|value| self.0.get_or_init(|| value)),
        }
    }
}
