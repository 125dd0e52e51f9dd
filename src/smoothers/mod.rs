//! The classical ways to fit a curve or a surface without fixing its form.
//!
//! Every model is a [`Smoother`], and most have [`Bands`]. Each chooses its own smoothness by default.

mod model;
mod training;

pub use model::{Bands, Smoother};
pub use training::Training;

// Fits on a basis: polynomials, steps and splines.
mod smoothing_spline;
mod spline;

#[allow(unused_imports)] // FOUNDATION
pub(crate) use {smoothing_spline::smooth_curve, spline::curve::Curve};

pub use smoothing_spline::{
    Criterion, KnotCount, SmoothingSplineModel, SmoothingSplineOptions, Smoothness, smoothing_spline,
};

// Local fits, Gaussian processes, trees and densities.
mod local;

pub use local::*;
