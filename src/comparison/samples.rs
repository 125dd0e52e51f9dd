//! The samples to be compared, checked and sorted.

use std::fmt::Display;
use std::ops::Range;

use ndarray::{ArrayView2, Axis, aview_mut1, s};

use crate::numeric::sort::sort_in_parallel;
use crate::runtime::{Columns, NanPolicy, Result, Table, check, ensure, memory, parallel};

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

    /// Copies neighbouring samples, from the `first` on, into their slots.
    fn copy(&self, first: usize, slots: &mut [Slot]) {
        match self {
            Self::Table(table) => copy_columns(table.values.slice(s![.., first..first + slots.len()]), slots),
            Self::Separate(columns) => {
                slots.iter_mut().zip(first..).for_each(|(slot, column)| slot.values.copy_from_slice(&columns[column]));
            }
        }
    }
}

fn copy_columns(columns: ArrayView2<f64>, slots: &mut [Slot]) {
    const TILE_ROWS: usize = 128;
    for (tile, start) in columns.axis_chunks_iter(Axis(0), TILE_ROWS).zip((0..).step_by(TILE_ROWS)) {
        for (slot, column) in slots.iter_mut().zip(tile.columns()) {
            aview_mut1(&mut slot.values[start..start + column.len()]).assign(&column);
        }
    }
}

/// Where one sample is sorted, and the part of the whole buffer that it ends up filling.
struct Slot<'a> {
    values: &'a mut [f64],
    range: Range<usize>,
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
        let total = lengths.iter().sum();
        let mut values = memory::zeros(total)?;
        let (mut rest, mut slots) = (values.as_mut_slice(), memory::with_capacity(lengths.len())?);
        for &length in &lengths {
            let start = total - rest.len();
            slots.push(Slot { values: rest.split_off_mut(..length).unwrap_or_default(), range: start..start });
        }
        let cost = SORT_COST * total / lengths.len();
        // Each group is sorted while its copy is still in the cache.
        parallel::for_each(slots.chunks_mut(GROUP).enumerate(), GROUP * cost, |(group, slots)| {
            samples.copy(group * GROUP, slots);
            parallel::for_each(slots.iter_mut().enumerate(), cost, |(offset, slot)| {
                let name = samples.describe(name, group * GROUP + offset);
                slot.range.end += keep_finite(&name, slot.values, policy)?;
                check::min_length(&name, slot.range.len(), least)?;
                sort_in_parallel(&mut slot.values[..slot.range.len()])
            })
        })?;
        let ranges = slots.into_iter().map(|slot| slot.range).collect();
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
        let mut copy = memory::copy(values)?;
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
