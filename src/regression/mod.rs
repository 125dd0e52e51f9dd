//! Partitions, and NNS regression as a curve, an index or a grid.

mod center;

pub use crate::numeric::neighbors::Metric;
pub use center::Center;
