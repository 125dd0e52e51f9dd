//! The samples to be compared, checked and sorted.

use std::fmt::Display;
use std::ops::Range;

use ndarray::s;

use crate::numeric::sort::sort_in_parallel;
use crate::numeric::transpose::gather_columns;
use crate::runtime::blank::Blank;
use crate::runtime::{Columns, NanPolicy, Result, Table, blank, check, ensure, memory, parallel, pass};

/// The nanoseconds that sorting takes for each value, roughly.
const SORT_COST: usize = 6;
/// A cache line of a row-major table holds this many columns, so they are copied together.
const GROUP: usize = 8;

/// Samples to compare. Functions take `impl Into<Samples>`: pass `&array`, a [`Table`] or [`Columns`].
#[derive(Debug, Clone)]
pub enum Samples<'a> {
    /// A sample in each column.
    Table(Table<'a>),
    /// Samples of any lengths.
    Separate(Columns<'a>),
}

impl<'a, T: Into<Table<'a>>> From<T> for Samples<'a> {
    fn from(table: T) -> Self {
        Self::Table(table.into())
    }
}

impl<'a> From<Columns<'a>> for Samples<'a> {
    fn from(columns: Columns<'a>) -> Self {
        Self::Separate(columns)
    }
}

impl Samples<'_> {
    fn lengths(&self) -> Vec<usize> {
        match self {
            Self::Table(table) => vec![table.rows(); table.columns()],
            Self::Separate(columns) => columns.iter().map(<[f64]>::len).collect(),
        }
    }

    fn describe(&self, name: &str, column: usize) -> impl Display {
        std::fmt::from_fn(move |formatter| match self {
            Self::Table(table) => table.describe(name, column).fmt(formatter),
            Self::Separate(columns) => columns.describe(name, column).fmt(formatter),
        })
    }

    /// Copies neighbouring samples, one after another.
    fn copy<'b>(&self, samples: Range<usize>, mut blank: Blank<'b, f64>) -> Vec<&'b mut [f64]> {
        match self {
            Self::Table(table) => {
                let mut copies = blank.zeroed();
                gather_columns(table.values.slice(s![.., samples.clone()]), copies);
                samples.map(|_| copies.split_off_mut(..table.rows()).unwrap_or_default()).collect()
            }
            Self::Separate(columns) => samples.map(|j| blank.split_off(columns[j].len()).copy(&columns[j])).collect(),
        }
    }
}

/// Sorted samples of finite values, in one buffer: a single allocation faults in far faster than one a sample.
pub(super) struct SortedSamples {
    values: Vec<f64>,
    ranges: Vec<Range<usize>>,
}

impl SortedSamples {
    /// Refuses an empty collection, and any sample that keeps fewer than `least` values.
    pub(super) fn new(name: &str, samples: &Samples, policy: NanPolicy, least: usize) -> Result<Self> {
        let lengths = samples.lengths();
        ensure!(!lengths.is_empty(), "{name} needs at least 1 sample, but has 0");
        let mut total = 0;
        let mut ranges = memory::collect(lengths.iter().map(|length| {
            total += length;
            total - length..total
        }))?;
        let cost = SORT_COST * total / lengths.len();
        let values = blank::build_on_zeros(total, |mut blank| {
            let groups =
                ranges.chunks_mut(GROUP).map(|group| (blank.split_off(group.iter().map(Range::len).sum()), group));
            // Each group is sorted while its copy is still in the cache.
            parallel::for_each(groups.enumerate(), GROUP * cost, |(index, (blank, ranges))| {
                let group = index * GROUP..index * GROUP + ranges.len();
                let copies = samples.copy(group.clone(), blank).into_iter().zip(ranges).zip(group);
                parallel::for_each(copies, cost, |((values, range), sample)| {
                    let name = samples.describe(name, sample);
                    range.end = range.start + keep_finite(&name, values, policy)?;
                    check::min_length(&name, range.len(), least)?;
                    sort_in_parallel(&mut values[..range.len()])
                })
            })
        })?;
        Ok(Self { values, ranges })
    }

    pub(super) fn len(&self) -> usize {
        self.ranges.len()
    }

    /// The mean number of values in a sample.
    pub(super) fn usual_length(&self) -> usize {
        self.values.len() / self.len()
    }

    pub(super) fn get(&self, sample: usize) -> &[f64] {
        &self.values[self.ranges[sample].clone()]
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.len()).map(|sample| self.get(sample))
    }

    /// The largest |value|.
    pub(super) fn magnitude(&self) -> f64 {
        self.iter().map(magnitude).fold(0.0, f64::max)
    }
}

/// The largest |value| of a sorted sample.
pub(super) fn magnitude(sorted: &[f64]) -> f64 {
    sorted[sorted.len() - 1].max(-sorted[0])
}

/// Moves the values that the policy keeps to the front, and counts them.
fn keep_finite(name: impl Display, values: &mut [f64], policy: NanPolicy) -> Result<usize> {
    let std::borrow::Cow::Owned(kept) = check::sample(name, values, policy)? else { return Ok(values.len()) };
    values[..kept.len()].copy_from_slice(&kept);
    Ok(kept.len())
}

/// Copies of the values that the policy keeps of `x` and `y`, each at least one.
pub(super) fn checked_pair(x: &[f64], y: &[f64], policy: NanPolicy) -> Result<[Vec<f64>; 2]> {
    let copy = |name, values| {
        let mut copy = pass::copy(values)?;
        let kept = keep_finite(name, &mut copy, policy)?;
        copy.truncate(kept);
        check::min_length(name, kept, 1).map(|()| copy)
    };
    parallel::join(x.len().min(y.len()) / 2, || copy("x", x), || copy("y", y)).map(Into::into)
}

/// Sorts two samples side by side.
pub(super) fn sort_pair(x: &mut [f64], y: &mut [f64]) -> Result<()> {
    parallel::join(SORT_COST * x.len().min(y.len()), || sort_in_parallel(x), || sort_in_parallel(y)).map(drop)
}
