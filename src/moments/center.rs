//! Gravity and the mode: centres of a sample that come from its histogram.

use std::borrow::Cow;

use super::histogram::{Bin, Binning, Fullest};
use crate::numeric::scale::power_of_two;
use crate::numeric::search::advance;
use crate::numeric::simd::vectorized;
use crate::numeric::sort::{sort, sorted};
use crate::numeric::sum::{min_max, plain_mean};
use crate::runtime::{Columns, NanPolicy, Result, Table, parallel};

/// Up to this many values, sorting beats selection and counting.
const SORT_UP_TO: usize = 512;
/// Up to this many, selection in a copy beats bracketing.
const COPY_UP_TO: usize = 1 << 16;
/// Larger values are shrunk first, so that ranges and bin moments stay finite.
const HUGE: f64 = 1e280;

/// Options of [`gravity`], [`mode`] and [`modes`].
#[derive(Debug, Clone, Copy, Default)]
pub struct CenterOptions {
    /// Work in whole numbers, rounding halves upward.
    pub discrete: bool,
    /// What to do with NaN and infinite values.
    pub nan_policy: NanPolicy,
}

/// A robust centre: the mean of the median, the modal bin, the mean and the midhinge. O(n).
pub fn gravity(x: &[f64], options: &CenterOptions) -> Result<f64> {
    Ok(gravity_columns(x, options)?[0])
}

/// The [`gravity`] of each column.
pub fn gravity_columns<'a>(x: impl Into<Table<'a>>, options: &CenterOptions) -> Result<Vec<f64>> {
    each_sample(x.into(), options.nan_policy, |values| {
        let gravity = Summary::Gravity.of_borrowed(values)?;
        Ok(if options.discrete { round_half_up(gravity) } else { gravity })
    })
}

/// The highest peak of the smoothed histogram, in O(n); or with `discrete` the mean of the most frequent integers,
/// in O(n log n).
pub fn mode(x: &[f64], options: &CenterOptions) -> Result<f64> {
    Ok(mode_columns(x, options)?[0])
}

/// The [`mode`] of each column.
pub fn mode_columns<'a>(x: impl Into<Table<'a>>, options: &CenterOptions) -> Result<Vec<f64>> {
    let summary = if options.discrete { Summary::DiscreteMode } else { Summary::Mode };
    each_sample(x.into(), options.nan_policy, |values| summary.of_borrowed(values))
}

/// Every peak of the smoothed histogram, or with `discrete` the most frequent integers, ascending. O(n log n).
pub fn modes(x: &[f64], options: &CenterOptions) -> Result<Vec<f64>> {
    let mut columns = each_sample(x.into(), options.nan_policy, |values| {
        if options.discrete {
            return Ok(most_frequent_integers(&sorted(values)?));
        }
        let (low, high) = min_max(values);
        if values.len() <= 3 || low == high {
            return Ok(vec![Summary::Mode.of_borrowed(values)?]);
        }
        let shrink = shrink_factor(low, high);
        let mut values = Cow::Borrowed(values);
        if shrink != 1.0 {
            values.to_mut().iter_mut().for_each(|value| *value *= shrink);
        }
        let range = (low * shrink, high * shrink);
        let binning = match values.len() {
            ..=COPY_UP_TO => Binning::of_sorted(&sorted(&values)?),
            _ => Binning::by_bracketing(&values, range)?,
        };
        let peaks = Peaks::find(&binning, &binning.count_in_parallel(&values)?);
        Ok(peaks.all.into_iter().map(|peak| (peak / shrink).clamp(low, high)).collect())
    })?;
    Ok(columns.swap_remove(0))
}

/// The `summary` of the values that count in each column.
fn each_sample<T: Send>(x: Table, policy: NanPolicy, summary: impl Fn(&[f64]) -> Result<T> + Sync) -> Result<Vec<T>> {
    let columns = Columns::of(x)?;
    parallel::map(columns.len(), 4 * x.rows(), |j| summary(&columns.sample("x", j, policy, 1)?))
}

/// The nearest integer, with halves towards +∞.
#[inline(always)]
pub(crate) fn round_half_up(value: f64) -> f64 {
    let floor = value.floor();
    if value - floor >= 0.5 { floor + 1.0 } else { floor }
}

/// A centre of at least one finite value. All but the discrete mode lie within the values' range.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Summary {
    Gravity,
    /// Gravity with at most 4n bins, which dependence and partitions cut at.
    CappedGravity,
    Mode,
    DiscreteMode,
}

impl Summary {
    /// The centre of sorted values. Gravity allocates nothing.
    pub(crate) fn of_sorted(self, sorted: &[f64]) -> f64 {
        let (low, high) = (sorted[0], sorted[sorted.len() - 1]);
        let shrink = shrink_factor(low, high);
        match self {
            Self::DiscreteMode if sorted.len() <= 3 => round_half_up(median_of_few(sorted)),
            Self::DiscreteMode => plain_mean(&most_frequent_integers(sorted)),
            _ if sorted.len() <= 3 || low == high => median_of_few(sorted),
            _ if shrink != 1.0 => (self.of_sorted(&sorted.iter().map(|value| value * shrink).collect::<Vec<_>>())
                / shrink)
                .clamp(low, high),
            Self::Mode => {
                let binning = Binning::of_sorted(sorted);
                Peaks::find(&binning, &bins_of_sorted(&binning, sorted)).highest.clamp(low, high)
            }
            Self::Gravity | Self::CappedGravity => vectorized(
                #[inline(always)]
                || {
                    let binning = self.limit(Binning::of_sorted(sorted), sorted.len());
                    let mut fullest = Fullest::default();
                    binning.walk_sorted(sorted, |bin| fullest.add(bin));
                    blend(&binning, &fullest, plain_mean(sorted))
                },
            ),
        }
    }

    /// The centre of values in any order, in O(n) but for the discrete mode. It reorders them.
    pub(crate) fn of(self, values: &mut [f64]) -> f64 {
        let (low, high) = min_max(values);
        if values.len() <= SORT_UP_TO || self == Self::DiscreteMode || low == high || shrink_factor(low, high) != 1.0 {
            sort(values);
            return self.of_sorted(values);
        }
        let binning = self.limit(Binning::by_selection(values, (low, high)), values.len());
        self.of_bins(&binning, binning.count(values), plain_mean(values))
    }

    /// The same for values that stay as they are. A long sample is shared among threads, and seldom copied.
    pub(crate) fn of_borrowed(self, values: &[f64]) -> Result<f64> {
        if values.len() <= COPY_UP_TO {
            return Ok(self.of(&mut values.to_vec()));
        }
        let ((low, high), mean) = parallel::join(values.len() / 4, || Ok(min_max(values)), || Ok(plain_mean(values)))?;
        if self == Self::DiscreteMode || low == high || shrink_factor(low, high) != 1.0 {
            return Ok(self.of_sorted(&sorted(values)?));
        }
        let binning = self.limit(Binning::by_bracketing(values, (low, high))?, values.len());
        Ok(self.of_bins(&binning, binning.count_in_parallel(values)?, mean))
    }

    fn of_bins(self, binning: &Binning, bins: Vec<Bin>, mean: f64) -> f64 {
        if self == Self::Mode {
            return Peaks::find(binning, &bins).highest.clamp(binning.low, binning.high);
        }
        let mut fullest = Fullest::default();
        bins.into_iter().for_each(|bin| fullest.add(bin));
        blend(binning, &fullest, mean)
    }

    #[inline(always)]
    fn limit(self, binning: Binning, n: usize) -> Binning {
        if self == Self::CappedGravity { binning.capped(4 * n) } else { binning }
    }
}

fn shrink_factor(low: f64, high: f64) -> f64 {
    if high.max(-low) > HUGE { power_of_two(-128) } else { 1.0 }
}

/// The median of at most three sorted values, or of equal ones.
fn median_of_few(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

#[inline(always)]
fn blend(binning: &Binning, fullest: &Fullest, mean: f64) -> f64 {
    let [lower, median, upper] = binning.quartiles;
    let modal = fullest.sole_centre(binning).unwrap_or_else(|| fullest.overall_centre(binning));
    ((median + modal + mean + (lower + upper) / 2.0) / 4.0).clamp(binning.low, binning.high)
}

fn bins_of_sorted(binning: &Binning, sorted: &[f64]) -> Vec<Bin> {
    let mut bins = Vec::new();
    binning.walk_sorted(sorted, |bin| bins.push(bin));
    bins
}

fn most_frequent_integers(sorted: &[f64]) -> Vec<f64> {
    let (mut modes, mut most, mut start) = (Vec::new(), 0, 0);
    while start < sorted.len() {
        let integer = round_half_up(sorted[start]);
        let end = advance(sorted.len(), start + 1, |at| round_half_up(sorted[at]) <= integer);
        if end - start > most {
            most = end - start;
            modes.clear();
        }
        modes.extend((end - start == most).then_some(integer));
        start = end;
    }
    modes
}

/// The modes of a histogram.
struct Peaks {
    all: Vec<f64>,
    highest: f64,
}

impl Peaks {
    /// The smoothing, and the comparison with neighbours, each reach this many bins to a side.
    const REACH: usize = 3;

    fn find(binning: &Binning, bins: &[Bin]) -> Self {
        Self::of_smoothed(binning, bins).unwrap_or_else(|| Self::of_fullest(binning, bins))
    }

    fn of_smoothed(binning: &Binning, bins: &[Bin]) -> Option<Self> {
        const REACH: usize = Peaks::REACH;
        // Long runs of empty bins are shortened to the length across which no peak can feel another.
        let mut row = Vec::new();
        let mut previous = -1.0;
        for &bin in bins {
            let gap = ((bin.number - previous - 1.0) as usize).min(4 * REACH + 1);
            row.extend(std::iter::repeat_n(Bin::default(), gap).chain([bin]));
            previous = bin.number;
        }
        row.extend((binning.last() > previous).then(Bin::default));
        let last = row.len() - 1;
        if last < 2 * REACH {
            return None;
        }
        let mirrored = |at: usize, offset: usize| row[last - (at + offset).abs_diff(REACH).abs_diff(last)].count;
        let heights: Vec<usize> = (0..=last)
            .map(|at| (0..=2 * REACH).map(|offset| (REACH + 1 - offset.abs_diff(REACH)) * mirrored(at, offset)).sum())
            .collect();
        let is_peak = |&at: &usize| (at - REACH..=at + REACH).all(|other| other == at || heights[other] < heights[at]);
        let mut peaks: Vec<usize> = (REACH..=last - REACH).filter(is_peak).collect();
        let first_highest = |a: usize, b: usize| if heights[b] > heights[a] { b } else { a };
        let top = first_highest(peaks.iter().copied().reduce(first_highest)?, (0..=last).fold(0, first_highest));
        if let Err(place) = peaks.binary_search(&top) {
            peaks.insert(place, top);
        }
        let value = |at: usize| binning.centre(row[at.saturating_sub(REACH)..=last.min(at + REACH)].iter().copied());
        Some(Self { all: peaks.into_iter().map(value).collect(), highest: value(top) })
    }

    fn of_fullest(binning: &Binning, bins: &[Bin]) -> Self {
        let mut fullest = Fullest::default();
        bins.iter().for_each(|&bin| fullest.add(bin));
        let all = match fullest.sole_centre(binning) {
            Some(centre) => vec![centre],
            None => bins
                .iter()
                .filter(|bin| bin.count == fullest.count())
                .map(|bin| binning.centre_of(bin.number, 1))
                .collect(),
        };
        Self { highest: plain_mean(&all), all }
    }
}
