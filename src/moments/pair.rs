//! Partial moments of a pair of variables: co-partial moments and divergent ones.

use ndarray::Axis;

use super::degree::{Degree, Side, check_representable};

use super::orthant;
use super::scan::{SPAN, Source};
use super::target::Target;
use crate::numeric::simd::greater;
use crate::numeric::sum::{dot, sums, totals};
use crate::runtime::{Error, NanPolicy, Result, check, ensure, memory, parallel};

/// Which side of its target each variable is taken on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quadrant {
    /// Both lower.
    CoLower,
    /// Both upper.
    CoUpper,
    /// x upper and y lower.
    DivergentLower,
    /// x lower and y upper.
    DivergentUpper,
}

impl Quadrant {
    fn sides(self) -> [Side; 2] {
        match self {
            Self::CoLower => [Side::Lower, Side::Lower],
            Self::CoUpper => [Side::Upper, Side::Upper],
            Self::DivergentLower => [Side::Upper, Side::Lower],
            Self::DivergentUpper => [Side::Lower, Side::Upper],
        }
    }
}

/// Options of [`pair_moments`].
#[derive(Debug, Clone, Copy, Default)]
pub struct PairOptions {
    /// The degree of y, if it is not that of x.
    pub degree_y: Option<f64>,
    /// What to do with NaN and infinite values. Whole rows are omitted.
    pub nan_policy: NanPolicy,
}

/// The mean product of the lower parts of x and y. O(n).
pub fn co_lpm(degree: f64, target_x: f64, target_y: f64, x: &[f64], y: &[f64]) -> Result<f64> {
    Ok(pair_moments(Quadrant::CoLower, degree, [target_x.into(), target_y.into()], [x, y], &PairOptions::default())?[0])
}

/// The mean product of the upper parts of x and y. O(n).
pub fn co_upm(degree: f64, target_x: f64, target_y: f64, x: &[f64], y: &[f64]) -> Result<f64> {
    Ok(pair_moments(Quadrant::CoUpper, degree, [target_x.into(), target_y.into()], [x, y], &PairOptions::default())?[0])
}

/// The mean product of the upper parts of x and the lower parts of y. O(n).
pub fn d_lpm(degree: f64, target_x: f64, target_y: f64, x: &[f64], y: &[f64]) -> Result<f64> {
    let targets = [target_x.into(), target_y.into()];
    Ok(pair_moments(Quadrant::DivergentLower, degree, targets, [x, y], &PairOptions::default())?[0])
}

/// The mean product of the lower parts of x and the upper parts of y. O(n).
pub fn d_upm(degree: f64, target_x: f64, target_y: f64, x: &[f64], y: &[f64]) -> Result<f64> {
    let targets = [target_x.into(), target_y.into()];
    Ok(pair_moments(Quadrant::DivergentUpper, degree, targets, [x, y], &PairOptions::default())?[0])
}

/// The mean product of the parts of x and y in a quadrant, about each of k pairs of targets.
///
/// One target of a variable serves all k of the other. The cost is O(n·k), or O((n + k) log n) at degree 0.
pub fn pair_moments(
    quadrant: Quadrant,
    degree: f64,
    [target_x, target_y]: [Target; 2],
    [x, y]: [&[f64]; 2],
    options: &PairOptions,
) -> Result<Vec<f64>> {
    let degrees = [Degree::new("degree", degree)?, Degree::new("degree_y", options.degree_y.unwrap_or(degree))?];
    check::same_length(("x", x.len()), ("y", y.len()))?;
    let of_rows = |x: &[f64], y: &[f64]| of_finite_rows(quadrant.sides(), degrees, [target_x, target_y], [x, y]);
    match of_rows(x, y) {
        // The pass fails on a missing value, which spares clean data a pass of their own to be checked.
        Err(Error::Invalid(_)) => check::pairs(x, y, options.nan_policy).and_then(|[x, y]| of_rows(&x, &y)),
        outcome => outcome,
    }
}

fn of_finite_rows(
    sides: [Side; 2],
    degrees: [Degree; 2],
    [target_x, target_y]: [Target; 2],
    [x, y]: [&[f64]; 2],
) -> Result<Vec<f64>> {
    let n = x.len();
    check::min_length("x", n, 1)?;
    let of_x = target_x.resolve("target_x", &Source::new(x[..].into(), NanPolicy::Raise))?;
    let of_y = target_y.resolve("target_y", &Source::new(y[..].into(), NanPolicy::Raise))?;
    let (a, b) = (of_x.nrows(), of_y.nrows());
    ensure!(a == b || a == 1 || b == 1, "target_x and target_y have {a} and {b} values: give as many of each, or one");
    let mut targets = memory::matrix(if a == 1 { b } else { a }, 2)?;
    targets.axis_chunks_iter_mut(Axis(1), 1).zip([of_x, of_y]).for_each(|(mut column, given)| column.assign(&given));

    if targets.nrows() != 1 {
        check::pairs(x, y, NanPolicy::Raise)?;
    }
    if orthant::suits(n, 2, targets.nrows()) && degrees.iter().all(|degree| degree.value() == 0.0) {
        return orthant::shares(&sides, &[x, y], targets.view());
    }
    check::passes(targets.nrows(), 2 * n)?;
    let moments = parallel::map(targets.nrows(), n / 3, |at| {
        let spans = parallel::map_blocks(n, SPAN, n.min(SPAN) / 3, |rows| {
            let targets = [targets[(at, 0)], targets[(at, 1)]];
            Ok([sum_of_products(sides, degrees, targets, [&x[rows.clone()], &y[rows]])])
        })?;
        Ok(totals(spans)[0] / n as f64)
    })?;
    check_representable(&moments).map(|()| moments)
}

/// It is NaN if any value is not finite.
fn sum_of_products(sides: [Side; 2], degrees: [Degree; 2], targets: [f64; 2], [x, y]: [&[f64]; 2]) -> f64 {
    const BLOCK: usize = 512;
    let [sign_x, sign_y] = sides.map(|side| if side == Side::Lower { -1.0 } else { 1.0 });
    let [s, t] = targets;
    #[expect(clippy::eq_op, reason = "it is 0, or NaN for a value that is not finite")]
    let part = |value: f64, target: f64, sign: f64| greater(value.mul_add(sign, -sign * target), value - value);
    let product = |a: f64, b: f64| part(a, s, sign_x) * part(b, t, sign_y);
    let poison = |a: f64, b: f64| a * 0.0 * b;
    match degrees.map(Degree::value) {
        [1.0, 1.0] => sums([x, y], |[a, b]| [product(a, b)])[0],
        [2.0, 2.0] => sums([x, y], |[a, b]| [product(a, b) * product(a, b)])[0],
        [0.0, 0.0] => {
            let counts =
                |value: f64, target: f64, sign: f64| if value <= target { 0.5 - 0.5 * sign } else { 0.5 + 0.5 * sign };
            sums([x, y], |[a, b]| [counts(a, s, sign_x) * counts(b, t, sign_y) + poison(a, b)])[0]
        }
        _ => {
            let (mut parts_x, mut parts_y) = ([0.0; BLOCK], [0.0; BLOCK]);
            totals(x.chunks(BLOCK).zip(y.chunks(BLOCK)).map(|(x, y)| {
                degrees[0].parts(sides[0], s, x, &mut parts_x);
                degrees[1].parts(sides[1], t, y, &mut parts_y);
                [dot(&parts_x[..x.len()], &parts_y[..x.len()]) + sums([x, y], |[a, b]| [poison(a, b)])[0]]
            }))[0]
        }
    }
}
