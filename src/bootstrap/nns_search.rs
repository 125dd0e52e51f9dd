//! Finds a point of a path that has a given NNS correlation or dependence. Both jump, and neither is monotone.

use std::ops::ControlFlow;

use super::path::{ALIGNED, ORIGINAL, Point, Trial};
use crate::runtime::Result;

pub(super) const TOLERANCE: f64 = 0.01;
const STRIDES: u32 = 8;
const BISECTIONS: usize = 10;

/// The first point within the tolerance of `rho`, or else the nearest one seen.
///
/// It walks from e to r if the target lies above e, and otherwise through the corners `downwards`.
pub(super) fn search(rho: f64, downwards: &[Point], mut measure: impl FnMut(Point) -> Result<f64>) -> Result<Trial> {
    let start = Trial { point: ALIGNED, value: measure(ALIGNED)? };
    let mut nearest = start;
    if start.miss(rho) > TOLERANCE {
        let corners = if rho > start.value { &[ORIGINAL] } else { downwards };
        let outcome = walk(start, corners, rho, |point| match measure(point) {
            Err(error) => ControlFlow::Break(Err(error)),
            Ok(value) => {
                let trial = Trial { point, value };
                nearest = if trial.miss(rho) < nearest.miss(rho) { trial } else { nearest };
                if trial.miss(rho) <= TOLERANCE { ControlFlow::Break(Ok(())) } else { ControlFlow::Continue(trial) }
            }
        });
        outcome.break_value().transpose()?;
    }
    Ok(nearest)
}

/// Visits each leg in strides, and bisects every stride that straddles `rho`.
fn walk<B>(
    start: Trial,
    corners: &[Point],
    rho: f64,
    mut visit: impl FnMut(Point) -> ControlFlow<B, Trial>,
) -> ControlFlow<B> {
    let mut last = start;
    for &corner in corners {
        let from = last.point;
        for stride in 1..=STRIDES {
            let next = visit(from.towards(corner, f64::from(stride) / f64::from(STRIDES)))?;
            if (last.value > rho) != (next.value > rho) {
                let mut ends = [last, next];
                for _ in 0..BISECTIONS {
                    let middle = visit(ends[0].point.towards(ends[1].point, 0.5))?;
                    ends[usize::from((middle.value > rho) == (next.value > rho))] = middle;
                }
            }
            last = next;
        }
    }
    ControlFlow::Continue(())
}
