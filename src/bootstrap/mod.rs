//! The maximum entropy bootstrap: look-alikes of a time series, at a chosen correlation with it.
//!
//! ```
//! use nns_rs::bootstrap::{MebootOptions, Metric, Rho, meboot};
//!
//! let x = [3.0, 1.0, 4.0, 1.0, 5.0, 9.0, 2.0, 6.0, 5.0, 8.0, 9.0, 12.0];
//! let options = MebootOptions { count: 100, metric: Metric::Pearson, seed: Some(1), ..Default::default() };
//! let scenarios = meboot(&x, Rho::All(-0.5), &options)?;
//! assert_eq!(scenarios.of_column(0).dim(), (100, 12));
//! assert!(scenarios.achieved.unwrap().iter().all(|rho| (rho + 0.5).abs() < 1e-9));
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod density;
mod meboot;
mod monte_carlo;
mod nns_search;
mod options;
mod path;
mod replicate;
mod series;
mod spearman_search;

pub use meboot::{Bootstrap, achieved, meboot};
pub use monte_carlo::{Grid, monte_carlo};
pub use options::{Anchor, MebootOptions, Metric, Rho, Spread};
