//! The joint association of any number of columns, from the signs and sizes of their deviations.

use std::borrow::Cow;
use std::ops::Range;

use super::MIN_ROWS;
use super::deviation::{Centre, in_range, indicator};
use crate::numeric::scale::{exponent, power_of_two, unit_factor};
use crate::numeric::simd::{greater, lesser, vectorized};
use crate::numeric::sum::{min_max, sums, totals};
use crate::runtime::{Columns, NanPolicy, Result, Table, check, ensure, memory, parallel};

/// Options of [`copula`].
#[derive(Debug, Clone, Copy)]
pub struct CopulaOptions<'a> {
    /// The point that deviations are taken from: one value for all columns, or one each. `None` is their means.
    pub target: Option<&'a [f64]>,
    /// Use the sizes of the deviations as well as their signs.
    pub continuous: bool,
    /// What to do with rows that have a NaN or an infinite value.
    pub nan_policy: NanPolicy,
}

impl Default for CopulaOptions<'_> {
    fn default() -> Self {
        Self { target: None, continuous: true, nan_policy: NanPolicy::Raise }
    }
}

/// How far the deviations of p columns depart from independence, from 0 to 1. O(p²n), in O(pn) memory.
///
/// It is the root of the mean of four terms: the agreement of pairs of columns, and the share of rows whose
/// deviations all have one sign, each by count and by weight. It sees monotone association only.
pub fn copula<'a>(x: impl Into<Table<'a>>, options: &CopulaOptions) -> Result<f64> {
    let x = x.into();
    let p = x.columns();
    ensure!(p >= 2, "x needs at least 2 columns, but has {p}");
    if let Some(target) = options.target {
        check::finite("target", target)?;
        let given = target.len();
        ensure!(given == 1 || given == p, "target must be one value or one for each of {p} columns, but has {given}");
    }
    let complete = check::complete_rows("x", x, options.nan_policy)?;
    check::min_length("x", complete.nrows(), MIN_ROWS)?;
    of_columns(Columns::of(&complete)?.into_vec(), options)
}

/// The default [`copula`] of finite columns of one length, which is at least 1.
pub(crate) fn copula_of(columns: &[&[f64]]) -> Result<f64> {
    of_columns(columns.iter().map(|&column| column.into()).collect(), &CopulaOptions::default())
}

fn of_columns(mut columns: Vec<Cow<[f64]>>, options: &CopulaOptions) -> Result<f64> {
    let n = columns.first().map_or(0, |column| column.len());
    parallel::for_each(columns.iter_mut().enumerate(), n, |(j, column)| {
        let target = options.target.map(|target| target[j % target.len()]);
        *column = deviations(std::mem::take(column), target)?.into();
        Ok(())
    })?;
    columns.retain(|column| !column.is_empty());
    let p = columns.len();
    if p < 2 {
        return Ok(0.0);
    }
    let pairs = (p * (p - 1) / 2) as f64;
    let [same_side, concordant, pure] = pair_totals(&columns)?;
    if pure == pairs {
        return Ok(1.0);
    }
    let mixed = Mixed::of(&columns)?;
    let expected = 1.0 - 0.5_f64.powi(p as i32 - 1);
    let departure =
        |of_pairs: f64, of_rows: f64| (2.0 * of_pairs / pairs - 1.0).abs() + (of_rows / expected - 1.0).abs();
    let by_count = departure(same_side / n as f64, mixed.rows / n as f64);
    let by_weight = departure(concordant, share(mixed.weight, mixed.total_weight));
    Ok(if options.continuous { (by_count + by_weight) / 4.0 } else { by_count / 2.0 }.sqrt())
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// A column's deviations, scaled so that the largest is about 1; none if it is constant.
fn deviations(column: Cow<[f64]>, target: Option<f64>) -> Result<Vec<f64>> {
    let (column, factor) = in_range(column)?;
    let mut centre = Centre::of(&column);
    if centre.is_flat() {
        return Ok(Vec::new());
    }
    if let Some(target) = target {
        let (at, (low, high)) = ((target * factor).clamp(-1e300, 1e300), min_max(&column));
        centre = Centre { at, tolerance: 0.0, reach: (high - at).max(at - low) };
    }
    let factor = unit_factor(centre.reach);
    let mut values = match column {
        Cow::Borrowed(values) => memory::copy(values)?,
        Cow::Owned(values) => values,
    };
    vectorized(
        #[inline(always)]
        || values.iter_mut().for_each(|value| *value = centre.deviation(*value) * factor),
    );
    Ok(values)
}

/// Summed over the pairs of columns: the rows on the same side, Σmax(uv, 0)/Σ|uv|, and whether all or none agree.
fn pair_totals(columns: &[Cow<[f64]>]) -> Result<[f64; 3]> {
    let (n, p) = (columns[0].len(), columns.len());
    let of_pair = |u: &[f64], v: &[f64]| {
        let [same_side, product, size] =
            sums([u, v], |[u, v]| [indicator((u > 0.0) == (v > 0.0)), u * v, (u * v).abs()]);
        [same_side, share((product + size) / 2.0, size), indicator(same_side == 0.0 || same_side == n as f64)]
    };
    let rows = parallel::map(p - 1, n * p / 8, |i| {
        parallel::map(p - 1 - i, n / 4, |offset| Ok(of_pair(&columns[i], &columns[i + 1 + offset]))).map(totals)
    })?;
    Ok(totals(rows))
}

/// The rows whose deviations do not all have one strict sign. A row's weight is Π|u|, in units of 2^`exponent`.
#[derive(Clone, Copy)]
struct Mixed {
    rows: f64,
    weight: f64,
    total_weight: f64,
    exponent: i32,
}

impl Mixed {
    const BLOCK: usize = 128;

    fn of(columns: &[Cow<[f64]>]) -> Result<Self> {
        let blocks = parallel::map_blocks(columns[0].len(), Self::BLOCK, Self::BLOCK * columns.len(), |rows| {
            Ok(vectorized(
                #[inline(always)]
                || Self::of_block(columns, rows),
            ))
        })?;
        let exponent = blocks.iter().fold(i32::MIN, |largest, block| largest.max(block.exponent));
        let [rows, weight, total_weight] = totals(blocks.iter().map(|block| {
            let unit = power_of_two(block.exponent - exponent);
            [block.rows, block.weight * unit, block.total_weight * unit]
        }));
        Ok(Self { rows, weight, total_weight, exponent })
    }

    #[inline(always)]
    fn of_block(columns: &[Cow<[f64]>], rows: Range<usize>) -> Self {
        /// The exponent of a row without weight: below any other, with room to subtract.
        const NO_WEIGHT: i32 = i32::MIN / 2;
        let size = rows.len();
        let (mut low, mut high) = ([f64::INFINITY; Self::BLOCK], [f64::NEG_INFINITY; Self::BLOCK]);
        let (mut weights, mut exponents) = ([1.0; Self::BLOCK], [0; Self::BLOCK]);
        let (low, high, weights, exponents) =
            (&mut low[..size], &mut high[..size], &mut weights[..size], &mut exponents[..size]);
        // A product of many deviations would underflow, so its exponent is moved out after every few.
        for group in columns.chunks(8) {
            for column in group {
                for (row, &deviation) in column[rows.clone()][..size].iter().enumerate() {
                    (low[row], high[row]) = (lesser(deviation, low[row]), greater(deviation, high[row]));
                    weights[row] *= deviation.abs();
                }
            }
            for (weight, total) in weights.iter_mut().zip(exponents.iter_mut()) {
                let moved = exponent(*weight);
                *total = if *weight > 0.0 { *total + moved } else { NO_WEIGHT };
                *weight *= power_of_two(-moved);
            }
        }
        let exponent = exponents.iter().fold(NO_WEIGHT, |largest, &own| largest.max(own));
        weights.iter_mut().zip(exponents.iter()).for_each(|(weight, own)| *weight *= power_of_two(own - exponent));
        let [rows, weight, total_weight] = sums([low, high, weights], |[low, high, weight]| {
            let mixed = indicator((low <= 0.0) & (high >= 0.0));
            [mixed, mixed * weight, weight]
        });
        Self { rows, weight, total_weight, exponent }
    }
}
