//! Partial moments and descriptive statistics.
//!
//! The short functions, such as [`lpm`] and [`co_lpm`], take one sample and one target. [`partial_moments`],
//! [`pair_moments`] and [`value_at_risk`] are their general forms: for tables, many targets and missing values.
//!
//! ```
//! use nns_rs::moments::{lpm, lpm_var};
//!
//! let returns = [-0.04, -0.01, 0.0, 0.02, 0.05];
//! assert_eq!(lpm(0.0, -0.005, &returns)?, 0.4);
//! assert_eq!(lpm_var(0.25, 0.0, &returns)?, -0.01);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod bit_sets;
mod center;
mod degree;
mod describe;
mod distribution;
mod expectile;
mod histogram;
mod joint;
mod matrix;
mod orthant;
mod pair;
mod partial;
mod products;
mod rescale;
mod rolling;
mod rolling_quantile;
mod scan;
mod sides;
mod streaming;
mod sweep;
mod target;
mod value_at_risk;

pub use center::{CenterOptions, gravity, gravity_columns, mode, mode_columns, modes};
pub(crate) use center::{Summary, round_half_up};
pub(crate) use degree::Degree;
pub use degree::Side;
pub use describe::{Moments, MomentsOptions, moments, moments_columns};
pub use distribution::{Distribution, DistributionOptions, cdf, cumulative_hazard, survival};
pub(crate) use distribution::{evaluate, tail};
pub(crate) use expectile::Expectiles;
pub use joint::{JointOptions, Orthant, co_lpm_nd, co_upm_nd, dpm_nd, joint_moments};
pub use matrix::{MatrixOptions, PartialMomentMatrices, ProductSums, pm_matrix};
pub use pair::{PairOptions, Quadrant, co_lpm, co_upm, d_lpm, d_upm, pair_moments};
pub use partial::{PartialOptions, lpm, lpm_ratio, partial_moment, partial_moments, upm, upm_ratio};
pub(crate) use rescale::map_columns;
pub use rescale::{RiskNeutralOptions, rescale, rescale_risk_neutral};
pub use rolling::{RollingOptions, rolling_moment, rolling_value_at_risk};
pub use sides::Statistic;
pub use streaming::PartialMoments;
pub use target::Target;
pub use value_at_risk::{lpm_var, upm_var, value_at_risk};
