//! Surrogate data: random series that keep what a null hypothesis can explain and destroy the rest.
//!
//! If a statistic of the data is extreme among its surrogates', the null fails.
//!
//! ```
//! use nns_rs::dynamics::henon;
//! use nns_rs::surrogates::{Statistic, SurrogateOptions, TestOptions, surrogate_test};
//!
//! let x = henon(200, &Default::default())?.column(0).to_vec();
//! let surrogates = SurrogateOptions { count: 19, seed: Some(1), ..Default::default() };
//! let test = surrogate_test(&x, &Statistic::default(), &TestOptions { surrogates, ..Default::default() })?;
//! assert_eq!(test.pvalue, 0.05);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod autoregressive;
mod band;
mod despike;
mod endpoints;
mod envelope;
mod fourier;
mod generator;
mod iaaft;
mod options;
mod preparation;
mod pseudoperiodic;
mod ranking;
mod rearrange;
mod statistic;
mod test;

pub use band::{SurrogateBand, surrogate_band};
pub use despike::{DespikeOptions, Despiked, despike};
pub use endpoints::{Segment, match_endpoints};
pub use generator::surrogates;
pub use options::{Method, SurrogateOptions, TestOptions};
pub use statistic::Statistic;
pub use test::{SurrogateTest, pvalue, surrogate_test, surrogate_test_with};
