//! Partitions, and NNS regression as a curve, an index or a grid.

mod center;
mod grid;
mod segments;

pub use crate::numeric::neighbors::Metric;
pub use center::Center;
