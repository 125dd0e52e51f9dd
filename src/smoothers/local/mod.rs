//! Smoothers that work from the rows near a point: local fits, Gaussian processes, trees and densities.

mod density;
mod gaussian_process;
mod influence;
mod kernel;
mod loess;
mod npmr;
mod spread;
mod sums;
mod tree;

pub use density::{Bandwidth, Density, DensityOptions, kernel_density};
pub use gaussian_process::{Covariance, GpModel, GpOptions, gaussian_process};
pub use kernel::{Kernel, KernelModel, KernelOptions, LocalModel, kernel_regression};
pub use loess::{LoessModel, LoessOptions, Span, loess};
pub use npmr::{NpmrModel, NpmrOptions, npmr};
pub use tree::{TreeModel, TreeNodes, TreeOptions, regression_tree};
