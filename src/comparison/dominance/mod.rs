//! Stochastic dominance of degrees 1 to 3, between two samples and among many.

mod clusters;
mod efficient;
mod layers;
mod order;
mod pair;
mod signature;

pub use clusters::{DominanceClusters, dominance_clusters};
pub use efficient::{EfficientSet, efficient_set};
pub use pair::{Curves, Dominance, dominance, dominates};
use serde::{Deserialize, Serialize};

use crate::runtime::{NanPolicy, Result, invalid};

/// The distribution function that degree 1 compares.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Cdf {
    /// The share of values at or below a target.
    #[default]
    Discrete,
    /// The [`lpm_ratio`](crate::moments::lpm_ratio) of degree 1.
    Continuous,
}

/// Options of [`dominates`], [`dominance`], [`efficient_set`] and [`dominance_clusters`].
#[derive(Debug, Clone, Copy)]
pub struct DominanceOptions {
    /// 1, 2 or 3.
    pub degree: usize,
    /// The distribution function. Degrees 2 and 3 take only the discrete one.
    pub cdf: Cdf,
    /// What to do with NaN and infinite values. They are omitted sample by sample.
    pub nan_policy: NanPolicy,
}

impl Default for DominanceOptions {
    fn default() -> Self {
        Self { degree: 1, cdf: Cdf::Discrete, nan_policy: NanPolicy::Raise }
    }
}

/// A valid pair of a degree and a distribution function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Form {
    First,
    Continuous,
    Second,
    Third,
}

impl Form {
    fn of(options: &DominanceOptions) -> Result<Self> {
        match (options.degree, options.cdf) {
            (1, Cdf::Discrete) => Ok(Self::First),
            (1, Cdf::Continuous) => Ok(Self::Continuous),
            (2, Cdf::Discrete) => Ok(Self::Second),
            (3, Cdf::Discrete) => Ok(Self::Third),
            (degree @ (2 | 3), Cdf::Continuous) => Err(invalid!("the continuous cdf needs degree 1, not {degree}")),
            (degree, _) => Err(invalid!("degree must be 1, 2 or 3, not {degree}")),
        }
    }

    fn degree(self) -> usize {
        match self {
            Self::First | Self::Continuous => 1,
            Self::Second => 2,
            Self::Third => 3,
        }
    }
}
