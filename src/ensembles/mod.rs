//! Ensembles of NNS regressions.
//!
//! [`stack`] tunes several regressions by cross-validation and blends them. [`boost`] first finds the columns that
//! matter, by trying subsets, and then stacks on those.
//!
//! ```
//! use nns_rs::ensembles::{BoostOptions, StackOptions, Validation, boost, stack};
//! use nns_rs::ndarray::{Array2, array};
//!
//! let x = Array2::from_shape_fn((40, 3), |(row, column)| {
//!     let k = row as f64 + 1.0;
//!     [k.sin(), (2.3 * k).cos(), (k * k).sin()][column]
//! });
//! let y: Vec<f64> = x.rows().into_iter().map(|row| row[0] + row[0] * row[1]).collect();
//! let options = StackOptions { validation: Validation::Horizon { rows: 5, blocks: 5 }, ..Default::default() };
//!
//! let prediction = stack(&x, &y, &options)?.predict(&array![[0.5, 0.5, 0.5]])?;
//! assert!((prediction[0] - 0.3637611432).abs() < 1e-9);
//!
//! let selection = boost(&x, &y, &BoostOptions { stack: options, ..Default::default() })?;
//! assert_eq!(selection.frequency, [7, 6, 0]);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod blend;
mod boost;
mod learner;
mod loss;
mod members;
mod model;
mod options;
mod splits;
mod stack;
mod subsets;

pub use boost::{Boost, boost};
pub use model::Stack;
pub use options::{BoostOptions, Cutoff, Loss, Member, StackOptions};
pub use splits::Validation;
pub use stack::stack;
