//! Nonlinear, nonparametric statistics.
//!
//! Each module is a family of methods. Functions take slices and [`ndarray`] views, check them once, and
//! return a [`Result`]. Options are structs with a `Default`. Large jobs run on the caller's rayon pool, and
//! give the same bits on any number of threads.

pub mod bootstrap;
pub mod breaks;
pub mod comparison;
pub mod dependence;
pub mod derivatives;
pub mod dynamics;
pub mod ensembles;
pub mod forecast;
pub mod moments;
mod numeric;
#[cfg(feature = "python")]
mod python;
pub mod regression;
mod runtime;
pub mod series;
pub mod smoothers;
pub mod surrogates;

pub use ndarray;
pub use numeric::encoding::{Categorical, Encoding};
pub use numeric::interval::Interval;
pub use numeric::monte_carlo::Alternative;
pub use runtime::{Columns, Error, FORMAT_VERSION, NanPolicy, Progress, Result, Stored, Table, supervise};
