//! P-values from a simulated null distribution.

use serde::{Deserialize, Serialize};

/// The departure from the null hypothesis that a test looks for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alternative {
    /// Either direction.
    #[default]
    TwoSided,
    /// A statistic above its null distribution.
    Greater,
    /// A statistic below its null distribution.
    Less,
}

/// (1 + the draws at least as extreme, to within `tolerance`)/(1 + the draws). Two-sided is twice the smaller.
pub(crate) fn pvalue(statistic: f64, null: &[f64], alternative: Alternative, tolerance: f64) -> f64 {
    let share = |count: usize| (1 + count) as f64 / (1 + null.len()) as f64;
    let greater = share(null.iter().filter(|&&draw| draw >= statistic - tolerance).count());
    let less = share(null.iter().filter(|&&draw| draw <= statistic + tolerance).count());
    match alternative {
        Alternative::Greater => greater,
        Alternative::Less => less,
        Alternative::TwoSided => (2.0 * greater.min(less)).min(1.0),
    }
}
