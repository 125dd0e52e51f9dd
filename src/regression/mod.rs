//! Partitions, and NNS regression as a curve, an index or a grid.
//!
//! Viole and Nawrocki's regression cuts the data into cells at their centres, keeps one point a cell, and predicts
//! from those points: along the line through them for one predictor, and from the nearest of them for several.
//!
//! ```
//! use nns_rs::regression::regression;
//!
//! let x: Vec<f64> = (0..500).map(|step| f64::from(step) / 100.0 + 0.005).collect();
//! let y: Vec<f64> = x.iter().map(|x| x.sin()).collect();
//! let model = regression(&x, &y, &Default::default())?;
//! assert!((model.predict(&[2.0])?[0] - 2.0_f64.sin()).abs() < 0.01);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod center;
pub(crate) mod class_curve;
mod curve;
pub(crate) mod fit;
pub(crate) mod grid;
mod hazard;
pub(crate) mod index;
mod model;
mod options;
mod partition;
pub(crate) mod sample;
pub(crate) mod scores;
mod segments;
mod sites;
pub(crate) mod training;

pub use center::Center;
pub(crate) use curve::CurveFitter;
pub use hazard::hazard;
pub use model::{Regression, regression};
pub use options::{Neighbors, Order, Reduce, RegressionOptions, Task};
pub use partition::{Partition, PartitionOptions, Split, partition};
pub(crate) use sites::Cuts;

pub use crate::numeric::neighbors::Metric;
