//! Structural breaks: whether a mean or a linear regression stays the same along the rows, and where it changes.
//!
//! Each function takes a series y and, unless the model is a mean, a table of regressors x. An intercept is always
//! added in front. A break is the position of the first row of the new regime.
//!
//! ```
//! use nns_rs::breaks::{BaiPerronOptions, bai_perron, sup_f_test};
//!
//! let y = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0, 5.0, 8.0, 9.0, 12.0];
//! assert!(sup_f_test(&y, None, &Default::default())?.pvalue < 0.05);
//! let model = bai_perron(&y, None, &BaiPerronOptions { max_breaks: Some(2), ..Default::default() })?;
//! assert_eq!(model.breaks(), [4, 9]);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod bai_perron;
mod chow;
mod cusum;
mod dating;
mod fit;
mod long_run;
mod programme;
mod sample;
mod segmentation;
mod sup_f;
mod sweep;

pub use bai_perron::{BaiPerronOptions, BreakCount, bai_perron};
pub use chow::{ChowTest, chow_test};
pub use cusum::{CusumKind, CusumOptions, CusumTest, cusum_test};
pub(crate) use programme::mean_partitions;
pub use sample::MinSize;
pub use segmentation::Segmentation;
pub use sup_f::{SupFKind, SupFOptions, SupFTest, sup_f_test};
