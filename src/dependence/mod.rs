//! Nonlinear dependence, the copula measure of association, causation, and their permutation tests.
//!
//! ```
//! use nns_rs::dependence::{DependenceOptions, dependence};
//!
//! let x: Vec<f64> = (-500..=500).map(f64::from).collect();
//! let y: Vec<f64> = x.iter().map(|x| x * x).collect();
//! let one_way = DependenceOptions { asymmetric: true, ..Default::default() };
//! // Pearson's correlation is 0 here. x determines y, but y does not determine x.
//! assert!(dependence(&x, &y, &one_way)?.dependence > 0.95);
//! assert!(dependence(&y, &x, &one_way)?.dependence < 0.5);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod causation;
mod cells;
mod copula;
mod deviation;
mod lagged;
mod matrix;
mod mixed;
mod normalize;
mod pair;
mod permutation;
mod variable;

pub(crate) use causation::causal_strength;
pub use causation::{Causation, CausationMatrix, CausationOptions, Lag, causation, causation_matrix};
pub(crate) use copula::copula_of;
pub use copula::{CopulaOptions, copula};
pub use matrix::{DependenceMatrix, DependenceMatrixOptions, dependence_between, dependence_matrix};
pub use normalize::{NormalizeOptions, normalize, normalize_samples};
pub use pair::{Dependence, DependenceOptions, cell_edges, dependence};
pub(crate) use pair::{Partner, directed_of_sorted};
pub use permutation::{PermutationOptions, PermutationTest, Statistic, causation_test, dependence_test};

/// The fewest rows that a public function of this module takes.
const MIN_ROWS: usize = 3;
