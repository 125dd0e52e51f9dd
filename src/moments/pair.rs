//! Partial moments of a pair of variables: co-partial moments and divergent ones.

use ndarray::Axis;

use super::degree::{Degree, Side, check_representable};
use super::joint::MANY_TARGETS;
use super::orthant;
use super::scan::{SPAN, Source};
use super::target::Target;
use crate::numeric::sum::{dot, totals};
use crate::runtime::{NanPolicy, Result, check, ensure, memory, parallel};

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
    let [x, y] = check::pairs(x, y, options.nan_policy)?;
    let (n, sides) = (x.len(), quadrant.sides());
    check::min_length("x", n, 1)?;
    let of_x = target_x.resolve("target_x", &Source::new(x[..].into(), NanPolicy::Raise))?;
    let of_y = target_y.resolve("target_y", &Source::new(y[..].into(), NanPolicy::Raise))?;
    let (a, b) = (of_x.nrows(), of_y.nrows());
    ensure!(a == b || a == 1 || b == 1, "target_x and target_y have {a} and {b} values: give as many of each, or one");
    let mut targets = memory::matrix(if a == 1 { b } else { a }, 2)?;
    targets.axis_chunks_iter_mut(Axis(1), 1).zip([of_x, of_y]).for_each(|(mut column, given)| column.assign(&given));

    if targets.nrows() >= MANY_TARGETS && degrees.iter().all(|degree| degree.value() == 0.0) {
        return orthant::shares(&sides, &[&x, &y], targets.view());
    }
    let moments = parallel::map(targets.nrows(), n / 3, |at| {
        let spans = parallel::map_blocks(n, SPAN, n.min(SPAN) / 3, |rows| {
            const BLOCK: usize = 512;
            let (mut parts_x, mut parts_y) = ([0.0; BLOCK], [0.0; BLOCK]);
            Ok(totals(x[rows.clone()].chunks(BLOCK).zip(y[rows].chunks(BLOCK)).map(|(x, y)| {
                degrees[0].parts(sides[0], targets[(at, 0)], x, &mut parts_x);
                degrees[1].parts(sides[1], targets[(at, 1)], y, &mut parts_y);
                [dot(&parts_x[..x.len()], &parts_y[..x.len()])]
            })))
        })?;
        Ok(totals(spans)[0] / n as f64)
    })?;
    check_representable(&moments).map(|()| moments)
}
