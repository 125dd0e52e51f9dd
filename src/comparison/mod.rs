//! Comparing samples: the NNS analysis of variance, stochastic superiority and stochastic dominance.
//!
//! ```
//! use nns_rs::comparison::{DominanceOptions, dominates, efficient_set};
//! use nns_rs::ndarray::array;
//!
//! // The same mean with less spread dominates at degree 2, but not at degree 1.
//! let risk_averse = DominanceOptions { degree: 2, ..Default::default() };
//! assert!(dominates(&[1.0, 2.0, 3.0], &[0.0, 2.0, 4.0], &risk_averse)?);
//! assert!(!dominates(&[1.0, 2.0, 3.0], &[0.0, 2.0, 4.0], &Default::default())?);
//!
//! let returns = array![[1.0, 0.0, -1.0], [2.0, 2.0, 3.0], [3.0, 4.0, 7.0]];
//! assert_eq!(efficient_set(&returns, &risk_averse)?.indices, [0, 2]);
//! # Ok::<(), nns_rs::Error>(())
//! ```

mod anova;
mod dominance;
mod samples;
mod superiority;

pub use anova::{Anova, AnovaOptions, Center, Compare, RobustCertainty, anova};
pub use dominance::{
    Cdf, Curves, Dominance, DominanceClusters, DominanceOptions, EfficientSet, dominance, dominance_clusters,
    dominates, efficient_set,
};
pub use samples::Samples;
pub use superiority::{Superiority, SuperiorityOptions, superiority};
