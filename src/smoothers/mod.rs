//! The classical ways to fit a curve or a surface without fixing its form.
//!
//! Every model is a [`Smoother`], and most have [`Bands`]. Each chooses its own smoothness by default.
//!
//! ```
//! use nns_rs::smoothers::{Bands, Smoother, smoothing_spline};
//!
//! let x: Vec<f64> = (0..200).map(|i| f64::from(i) / 20.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| x.sin() + 0.1 * (1000.0 * x * x).sin()).collect();
//! let model = smoothing_spline(&x, &y, &Default::default())?;
//! let band = model.confidence_interval(&[2.0], 0.99)?;
//! assert!(model.r2()? > 0.98 && band.lower[0] < 2.0_f64.sin() && 2.0_f64.sin() < band.upper[0]);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod design_matrix;
mod gam;
mod local;
mod model;
mod polynomial;
mod regression_spline;
mod smoothing_spline;
mod spline;
mod steps;
mod training;

pub use design_matrix::{BasisOptions, bspline_basis};
pub use gam::{Family, GamModel, GamOptions, TermKind, gam};
pub use local::*;
pub use model::{Bands, Smoother};
pub use polynomial::{PolynomialModel, PolynomialOptions, polynomial_regression};
pub use regression_spline::{SplineModel, SplineOptions, regression_spline};
pub(crate) use smoothing_spline::smooth_curve;
pub use smoothing_spline::{
    Criterion, KnotCount, SmoothingSplineModel, SmoothingSplineOptions, Smoothness, smoothing_spline,
};
pub(crate) use spline::curve::Curve;
pub use steps::{Cuts, Placement, StepModel, StepOptions, step_regression};
pub use training::Training;
