//! Partial moments of many variables at once.

use ndarray::{ArrayView1, ArrayView2};

use super::degree::{Degree, Side, check_representable};
use super::orthant;
use super::scan::Source;
use super::target::Target;
use crate::numeric::scale::{exponent, power_of_two};
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{Compensated, min_max, sums};
use crate::runtime::{Columns, NanPolicy, Result, Table, check, parallel};

const BLOCK: usize = 512;

/// The kinds of row, by where its values lie against their targets. Each row is of exactly one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Orthant {
    /// Every value is at or below its target.
    Lower,
    /// Every value is above its target.
    Upper,
    /// Some are on each side.
    Divergent,
}

/// Options of [`co_lpm_nd`], [`co_upm_nd`] and [`dpm_nd`].
#[derive(Debug, Clone, Copy, Default)]
pub struct JointOptions {
    /// Divide by the weight of all rows, not by their number.
    pub normalize: bool,
}

/// For each target, the mean weight Π|x − target|^degree of the rows wholly at or below it, the rest counting as 0.
///
/// The cost is O(n·p) a target, and far less for many targets at degree 0.
pub fn co_lpm_nd<'a>(degree: f64, target: Target, x: impl Into<Table<'a>>, options: &JointOptions) -> Result<Vec<f64>> {
    joint_moments(Orthant::Lower, degree, target, x.into(), options)
}

/// As [`co_lpm_nd`], for the rows wholly above the target.
pub fn co_upm_nd<'a>(degree: f64, target: Target, x: impl Into<Table<'a>>, options: &JointOptions) -> Result<Vec<f64>> {
    joint_moments(Orthant::Upper, degree, target, x.into(), options)
}

/// As [`co_lpm_nd`], for the rows with values on both sides of the target.
pub fn dpm_nd<'a>(degree: f64, target: Target, x: impl Into<Table<'a>>, options: &JointOptions) -> Result<Vec<f64>> {
    joint_moments(Orthant::Divergent, degree, target, x.into(), options)
}

/// [`co_lpm_nd`], [`co_upm_nd`] or [`dpm_nd`], by the kind of row.
pub fn joint_moments(kind: Orthant, degree: f64, target: Target, x: Table, options: &JointOptions) -> Result<Vec<f64>> {
    let degree = Degree::new("degree", degree)?;
    check::finite_table("x", x)?;
    check::min_length("x", x.values.len(), 1)?;
    let targets = target.resolve("target", &Source::new(x, NanPolicy::Raise))?;
    at_targets(kind, degree, targets.view(), &Columns::of(x)?, options.normalize)
}

/// The moments of finite columns about the rows of `targets`.
pub(super) fn at_targets(
    kind: Orthant,
    degree: Degree,
    targets: ArrayView2<f64>,
    columns: &Columns,
    normalize: bool,
) -> Result<Vec<f64>> {
    let columns: Vec<&[f64]> = columns.iter().collect();
    let n = columns[0].len();
    if degree.value() == 0.0 && orthant::suits(n, columns.len(), targets.nrows()) {
        let shares = |side| orthant::shares(&vec![side; columns.len()], &columns, targets);
        let count = |share: f64| (share * n as f64).round();
        let rest = |(lower, upper)| (n as f64 - count(lower) - count(upper)) / n as f64;
        return match kind {
            Orthant::Lower => shares(Side::Lower),
            Orthant::Upper => shares(Side::Upper),
            Orthant::Divergent => Ok(shares(Side::Lower)?.into_iter().zip(shares(Side::Upper)?).map(rest).collect()),
        };
    }
    check::passes(targets.nrows(), n * columns.len())?;
    let moments = parallel::map(targets.nrows(), n * columns.len(), |at| {
        let blocks = parallel::map_blocks(n, BLOCK, BLOCK * columns.len(), |rows| {
            Ok(weigh(kind, degree, targets.row(at), &columns, rows, normalize))
        })?;
        let top = blocks.iter().map(|block| block.log2_unit).fold(f64::MIN, f64::max);
        let (mut chosen, mut all) = (Compensated::default(), Compensated::default());
        for block in blocks {
            let factor = (degree.value() * (block.log2_unit - top)).exp2();
            chosen += block.chosen * factor;
            all += block.all * factor;
        }
        // The unit is applied in two halves, since it may be out of range where the moment is not.
        let (half, unit) = ((top / 2.0).floor(), |log2: f64| (degree.value() * log2).exp2());
        Ok(match chosen.value() {
            0.0 => 0.0,
            chosen if normalize => chosen / all.value(),
            chosen => chosen / n as f64 * unit(half) * unit(top - half),
        })
    })?;
    check_representable(&moments).map(|()| moments)
}

/// The weight of the rows of one kind, and of all rows that count, in units of 2^(degree·log2_unit).
struct Weights {
    chosen: f64,
    all: f64,
    log2_unit: f64,
}

/// A product of many distances would leave the range of a float, so each row keeps its exponent apart.
fn weigh(
    kind: Orthant,
    degree: Degree,
    target: ArrayView1<f64>,
    columns: &[&[f64]],
    rows: std::ops::Range<usize>,
    count_all: bool,
) -> Weights {
    const NO_WEIGHT: i32 = i32::MIN / 2;
    let length = rows.len().min(BLOCK);
    let (mut products, mut exponents, mut above) = ([1.0_f64; BLOCK], [0_i32; BLOCK], [0_u32; BLOCK]);
    let mut chosen = [0.0; BLOCK];
    let (least, most) = match kind {
        Orthant::Lower => (0, 0),
        Orthant::Upper => (columns.len() as u32, columns.len() as u32),
        Orthant::Divergent => (1, columns.len() as u32 - 1),
    };
    let weightless = degree.value() == 0.0;
    let top = vectorized(
        #[inline(always)]
        || {
            for (column, &target) in columns.iter().zip(target) {
                for (row, &value) in column[rows.clone()][..length].iter().enumerate() {
                    let product = if weightless { 1.0 } else { products[row] * (value - target).abs() };
                    let shift = exponent(product).min(1022);
                    products[row] = product * power_of_two(-shift);
                    exponents[row] = exponents[row].wrapping_add(shift);
                    above[row] += u32::from(value > target);
                }
            }
            let mut top = NO_WEIGHT;
            for row in 0..length {
                let of_kind = (least <= above[row]) & (above[row] <= most);
                chosen[row] = if of_kind { 1.0 } else { 0.0 };
                let counts = (of_kind | count_all) & (products[row] != 0.0);
                exponents[row] = if counts { exponents[row] } else { NO_WEIGHT };
                top = top.max(exponents[row]);
            }
            for row in 0..length {
                let counts = exponents[row] != NO_WEIGHT;
                products[row] =
                    if counts { products[row] * power_of_two(exponents[row].wrapping_sub(top)) } else { 0.0 };
            }
            top
        },
    );
    let (products, mut log2_unit) = (&mut products[..length], f64::from(top));
    if degree.value() > 64.0 && top != NO_WEIGHT {
        // So high a power of a number between 1 and 2 could itself overflow.
        let largest = min_max(products).1;
        products.iter_mut().for_each(|product| *product /= largest);
        log2_unit += largest.log2();
    }
    let mut weights = [0.0; BLOCK];
    degree.parts(Side::Upper, 0.0, products, &mut weights);
    let [chosen, all] = sums([&weights[..length], &chosen[..length]], |[weight, chosen]| [weight * chosen, weight]);
    Weights { chosen, all, log2_unit }
}
