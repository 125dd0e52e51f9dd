//! Partial moments and descriptive statistics.

mod center;
mod histogram;

pub use center::{CenterOptions, gravity, gravity_columns, mode, mode_columns, modes};
#[allow(unused_imports)] // FOUNDATION
pub(crate) use center::{Summary, round_half_up};
