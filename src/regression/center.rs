//! The summary that turns the rows of a cell into one point.

use serde::{Deserialize, Serialize};

use crate::moments::Summary;
use crate::numeric::sort::{select, sort};
use crate::numeric::sum::{min_max, plain_mean};

/// Up to this many values are sorted before they are summed, so that their order cannot show in the last bit.
const SORT_UP_TO: usize = 512;

/// The centre of a cell. It always lies within the range of the cell's values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Center {
    /// See [`gravity`](crate::moments::gravity).
    #[default]
    Gravity,
    /// The mean.
    Mean,
    /// The median.
    Median,
    /// See [`mode`](crate::moments::mode).
    Mode,
}

impl Center {
    /// The centre of at least one value, in O(n). It reorders them.
    pub(crate) fn of(self, values: &mut [f64]) -> f64 {
        self.plain().of(values)
    }

    /// The centre as it stands.
    pub(crate) fn plain(self) -> Rule {
        match self {
            Self::Gravity => Rule::Histogram(Summary::Gravity),
            Self::Mean => Rule::Mean,
            Self::Median => Rule::Median,
            Self::Mode => Rule::Histogram(Summary::Mode),
        }
    }

    /// The centre that a partition takes of a cell of this `column`: gravity is capped, and the mode of whole
    /// numbers is discrete.
    pub(crate) fn in_partition(self, column: &[f64]) -> Rule {
        match self {
            Self::Gravity => Rule::Histogram(Summary::CappedGravity),
            Self::Mode if all_integers(column) => Rule::Histogram(Summary::DiscreteMode),
            _ => self.plain(),
        }
    }
}

/// A [`Center`] with its variant settled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    Mean,
    Median,
    Histogram(Summary),
}

impl Rule {
    /// The centre of at least one value, ascending.
    pub(crate) fn of_sorted(self, sorted: &[f64]) -> f64 {
        let n = sorted.len();
        match self {
            _ if n == 1 => sorted[0],
            Self::Mean => plain_mean(sorted).clamp(sorted[0], sorted[n - 1]),
            Self::Median => sorted[(n - 1) / 2].midpoint(sorted[n / 2]),
            Self::Histogram(summary) => summary.of_sorted(sorted),
        }
    }

    /// The centre of at least one value, in O(n). It reorders them.
    pub(crate) fn of(self, values: &mut [f64]) -> f64 {
        let n = values.len();
        match self {
            _ if n == 1 => values[0],
            _ if n <= SORT_UP_TO => {
                sort(values);
                self.of_sorted(values)
            }
            Self::Mean => {
                let (low, high) = min_max(values);
                plain_mean(values).clamp(low, high)
            }
            Self::Median => {
                let lower = select(values, (n - 1) / 2);
                if n % 2 == 1 { lower } else { lower.midpoint(min_max(&values[n / 2..]).0) }
            }
            Self::Histogram(summary) => summary.of(values),
        }
    }
}

/// Whether every value is a whole number.
pub(crate) fn all_integers(values: &[f64]) -> bool {
    // The cast is much cheaper than a call to `floor`, and every float too large for it is whole.
    values.iter().all(|&value| value as i64 as f64 == value || value.abs() > 9e18)
}
