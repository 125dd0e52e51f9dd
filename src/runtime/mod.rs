//! What every method stands on: errors, input checks, threads, size limits, progress and storage.

pub(crate) mod blank;
pub(crate) mod check;
mod error;
mod lazy;
pub(crate) mod memory;
pub(crate) mod parallel;
pub(crate) mod pass;
pub(crate) mod pool;
pub(crate) mod progress;
pub(crate) mod scatter;
pub(crate) mod storage;
mod table;

pub use check::NanPolicy;
pub use error::{Error, Result};
pub(crate) use error::{ensure, invalid};
pub(crate) use lazy::Lazy;
pub use progress::{Progress, supervise};
pub use storage::{FORMAT_VERSION, Stored};
pub use table::{Columns, Table};
