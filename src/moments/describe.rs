//! The mean, variance, skewness and kurtosis.

use ndarray::s;

use super::degree::check_representable;
use super::scan::{Accumulator, Source};
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::{greater, lesser, reduce, stream};
use crate::numeric::sum::{Compensated, plain_mean};
use crate::runtime::{NanPolicy, Result, Table, check};

/// From this many rows, a second pass costs more than a guess at the mean.
const LONG: usize = 4096;

/// Options of [`moments`].
#[derive(Debug, Clone, Copy)]
pub struct MomentsOptions {
    /// Describe the values as they are. Otherwise estimate for the population they were drawn from, given four or more.
    pub population: bool,
    /// What to do with NaN and infinite values.
    pub nan_policy: NanPolicy,
}

impl Default for MomentsOptions {
    fn default() -> Self {
        Self { population: true, nan_policy: NanPolicy::Raise }
    }
}

/// The first four moments of a sample.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    /// The mean.
    pub mean: f64,
    /// The variance: exactly 0 for constant data.
    pub variance: f64,
    /// The skewness: NaN for constant data.
    pub skewness: f64,
    /// The excess kurtosis: NaN for constant data.
    pub kurtosis: f64,
}

/// The mean, and from the central moments mₖ the variance m₂, skewness m₃/m₂^1.5 and kurtosis m₄/m₂² − 3. O(n).
pub fn moments(x: &[f64], options: &MomentsOptions) -> Result<Moments> {
    Ok(moments_columns(x, options)?[0])
}

/// The [`moments`] of each column.
pub fn moments_columns<'a>(x: impl Into<Table<'a>>, options: &MomentsOptions) -> Result<Vec<Moments>> {
    let source = Source::new(x.into(), options.nan_policy);
    let least = if options.population { 1 } else { 4 };
    // A long table is read once if the middle of a few of its rows proves near enough to the mean.
    if let Some(rows) =
        (source.table.rows() >= LONG).then(|| source.table.values.slice(s![..;source.table.rows() / 61, ..]))
    {
        let guess = |column| plain_mean(&rows.column(column).to_vec());
        let pivots: Vec<f64> = (0..rows.ncols()).map(guess).collect();
        if check::all_finite(&pivots)
            && let Ok(powers) =
                source.scan(2, |column| Powers { pivot: pivots[column], factor: 1.0, sums: Default::default() })
            && powers.iter().all(|(n, powers)| *n >= least && powers.are_accurate(*n as f64))
        {
            return powers.into_iter().map(|(n, powers)| powers.moments(n as f64, options.population)).collect();
        }
    }
    let extents = source.scan_at_least(least, 1, |_| Extent::EMPTY)?;
    let powers = source.scan(2, |column| {
        let (n, extent) = extents[column];
        let pivot = (extent.sum.value() / n as f64).clamp(extent.low, extent.high);
        Powers { pivot, factor: unit_factor(extent.high - extent.low), sums: Default::default() }
    })?;
    powers.into_iter().map(|(n, powers)| powers.moments(n as f64, options.population)).collect()
}

/// The range and the sum.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) low: f64,
    pub(super) high: f64,
    sum: Compensated,
}

impl Extent {
    pub(super) const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, sum: Compensated::ZERO };
}

impl Accumulator for Extent {
    fn add(&mut self, block: &[f64]) -> bool {
        let combine = |term, a, b| match term {
            0 => lesser(a, b),
            1 => greater(a, b),
            _ => a + b,
        };
        let [low, high, sum] = reduce([block], [self.low, self.high, 0.0], |[value]| [value; 3], combine);
        let finite = sum.is_finite() || check::all_finite(block);
        if finite {
            (self.low, self.high) = (low, high);
            self.sum += sum;
        }
        finite
    }

    fn merge(&mut self, other: &Self) {
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
        self.sum += other.sum;
    }
}

/// The sums of the first four powers of (x − pivot)·factor, the pivot being near the mean.
struct Powers {
    pivot: f64,
    factor: f64,
    sums: [Compensated; 4],
}

impl Accumulator for Powers {
    fn add(&mut self, block: &[f64]) -> bool {
        let (pivot, factor) = (self.pivot, self.factor);
        let step = |power: usize, sum: f64, &d: &f64| match power {
            0 => sum + d,
            1 => sum + d * d,
            2 => (d * d).mul_add(d, sum),
            _ => (d * d).mul_add(d * d, sum),
        };
        let sums: [f64; 4] = match factor {
            1.0 => stream(block, |value| value - pivot, step),
            _ => stream(block, |value| (value - pivot) * factor, step),
        };
        let finite = sums[0].is_finite();
        if finite {
            self.sums.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
        finite
    }

    fn merge(&mut self, other: &Self) {
        self.sums.iter_mut().zip(other.sums).for_each(|(total, sum)| *total += sum);
    }
}

impl Powers {
    /// Whether the pivot is within a standard deviation of the mean, and the powers are well in range.
    fn are_accurate(&self, n: f64) -> bool {
        let [shift, s2, _, s4] = self.sums.map(|sum| sum.value() / n);
        2.0 * shift * shift < s2 && (1e-100..1e100).contains(&s2) && s4.is_finite()
    }

    fn moments(&self, n: f64, population: bool) -> Result<Moments> {
        let [shift, s2, s3, s4] = self.sums.map(|sum| sum.value() / n);
        let m2 = s2 - shift * shift;
        let m3 = s3 - shift * (3.0 * s2 - 2.0 * shift * shift);
        let m4 = s4 - shift * (4.0 * s3 - shift * (6.0 * s2 - 3.0 * shift * shift));
        let (mut variance, mut skewness, mut kurtosis) = (m2, m3 / (m2 * m2.sqrt()), m4 / (m2 * m2) - 3.0);
        if !population {
            variance *= n / (n - 1.0);
            skewness *= (n * (n - 1.0)).sqrt() / (n - 2.0);
            kurtosis = ((n + 1.0) * kurtosis + 6.0) * (n - 1.0) / ((n - 2.0) * (n - 3.0));
        }
        let (mean, variance) = (self.pivot + shift / self.factor, variance / self.factor / self.factor);
        check_representable(&[mean, variance])?;
        Ok(Moments { mean, variance, skewness, kurtosis })
    }
}
