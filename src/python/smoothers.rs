//! Bindings for the smoothers that fit on a basis.

use super::prelude::*;

#[pymodule(submodule)]
pub(super) mod smoothers {}
