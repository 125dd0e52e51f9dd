//! Slopes and curvatures: of a relation seen in data, and of a function that can be called.
//!
//! ```
//! use nns_rs::derivatives::{derivative, differentiate};
//!
//! let x: Vec<f64> = (0..200).map(|i| f64::from(i) / 32.0).collect();
//! let y: Vec<f64> = x.iter().map(|x| x.sin()).collect();
//! let from_data = derivative(&x, &y, &Default::default())?.first[32];
//! let from_calls = differentiate(|x| Ok::<_, nns_rs::Error>(x.sin()), 1.0, &Default::default())?.derivative;
//! assert!((from_data - from_calls).abs() < 1e-4);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod derivative;
mod differentiate;
mod partial;

pub use derivative::{Derivative, DerivativeMethod, DerivativeOptions, derivative};
pub use differentiate::{DifferentiateOptions, Differentiation, differentiate};
pub use partial::{At, Column, PartialDerivative, PartialDerivativeOptions, partial_derivative};

/// The number of distinct values, counted no further than `most`.
fn distinct_up_to(values: &[f64], most: usize) -> usize {
    let mut seen = Vec::with_capacity(most);
    for value in values {
        if seen.len() == most {
            break;
        }
        if !seen.contains(value) {
            seen.push(*value);
        }
    }
    seen.len()
}
