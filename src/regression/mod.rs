//! Partitions, and NNS regression as a curve, an index or a grid.
//!
//! Viole and Nawrocki's regression cuts the data into cells at their centres, keeps one point a cell, and predicts
//! from those points: along the line through them for one predictor, and from the nearest of them for several.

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
#[allow(unused_imports)] // FOUNDATION
pub(crate) use curve::{Curve, CurveFitter};
pub use hazard::hazard;
pub use model::{Regression, regression};
pub use options::{Neighbors, Order, Reduce, RegressionOptions, Task};
pub use partition::{Partition, PartitionOptions, Split, partition};
#[allow(unused_imports)] // FOUNDATION
pub(crate) use sites::Cuts;

pub use crate::numeric::neighbors::Metric;
