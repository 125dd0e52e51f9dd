//! A quasi-Newton search for a minimum within a box: BFGS on the parameters that no bound holds back.
//!
//! It is meant for a few parameters on a logarithmic scale, where 1 is a large step.

use super::cholesky::{self, inner};
use crate::runtime::{Result, memory, progress};

const MAX_ITERATIONS: usize = 200;
const LONGEST_STEP: f64 = 2.0;
const SHORTEST_STEP: f64 = 1e-7;
/// A step must gain this share of what its slope promises (Armijo's rule).
const SUFFICIENT_GAIN: f64 = 1e-4;

/// Where a search stands. What one search returns is a good start for a like problem.
#[derive(Debug, Clone)]
pub(crate) struct Position {
    pub(crate) point: Vec<f64>,
    /// The row-major estimate of the Hessian, once there is one.
    pub(crate) curvature: Option<Vec<f64>>,
}

impl From<Vec<f64>> for Position {
    fn from(point: Vec<f64>) -> Self {
        Self { point, curvature: None }
    }
}

/// A value to minimise with its gradient. A value of +∞ or NaN turns the search back.
pub(crate) type Slope = (f64, Vec<f64>);

/// A local minimum of `f` within the `bounds`: a point at which no free slope is steeper than `tolerance`,
/// or from which rounding hides any further gain.
pub(crate) fn minimize(
    f: &dyn Fn(&[f64]) -> Result<Slope>,
    start: Position,
    bounds: &[(f64, f64)],
    tolerance: f64,
) -> Result<Position> {
    let Position { mut point, mut curvature } = start;
    point.iter_mut().zip(bounds).for_each(|(value, &(low, high))| *value = value.clamp(low, high));
    let mut here = f(&point)?;
    for _ in 0..MAX_ITERATIONS {
        let held = |j: usize| point[j] == if here.1[j] > 0.0 { bounds[j].0 } else { bounds[j].1 };
        let free: Vec<usize> = (0..point.len()).filter(|&j| !held(j)).collect();
        if !here.0.is_finite() || free.iter().all(|&j| here.1[j].abs() <= tolerance) {
            break;
        }
        let direction = direction(&here.1, curvature.as_deref(), &free);
        let Some((next, there)) = line_search(f, &point, &here, &direction, bounds)? else {
            // A direction that the bounds have bent may lead uphill, which the steepest one cannot.
            if curvature.take().is_some() { continue } else { break }
        };
        update(&mut curvature, &difference(&next, &point), &difference(&there.1, &here.1))?;
        (point, here) = (next, there);
    }
    Ok(Position { point, curvature })
}

fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

fn longest(step: &[f64]) -> f64 {
    step.iter().fold(0.0, |longest, part| part.abs().max(longest))
}

/// Newton's step in the free parameters or, while the curvature is unknown, a moderate one straight downhill.
fn direction(gradient: &[f64], curvature: Option<&[f64]>, free: &[usize]) -> Vec<f64> {
    let size = gradient.len();
    let mut step: Vec<f64> = free.iter().map(|&j| -gradient[j]).collect();
    let factor = curvature.and_then(|curvature| {
        let mut block: Vec<f64> = free.iter().flat_map(|i| free.iter().map(move |j| curvature[i * size + j])).collect();
        (cholesky::factor(&mut block, free.len(), free.len(), |_| 0.0) == free.len()).then_some(block)
    });
    let scale = if let Some(factor) = factor {
        cholesky::solve(&factor, free.len(), &mut step);
        (LONGEST_STEP / longest(&step)).min(1.0)
    } else {
        0.5 / longest(&step)
    };
    let mut direction = vec![0.0; size];
    free.iter().zip(step).for_each(|(&j, part)| direction[j] = part * scale);
    direction
}

/// The first point that gains enough, backing off along the direction as it is projected into the bounds.
fn line_search(
    f: &dyn Fn(&[f64]) -> Result<Slope>,
    point: &[f64],
    (value, gradient): &Slope,
    direction: &[f64],
    bounds: &[(f64, f64)],
) -> Result<Option<(Vec<f64>, Slope)>> {
    let mut share = 1.0;
    while share * longest(direction) > SHORTEST_STEP {
        progress::checkpoint()?;
        let moved = |j: usize| (point[j] + share * direction[j]).clamp(bounds[j].0, bounds[j].1);
        let trial: Vec<f64> = (0..point.len()).map(moved).collect();
        let promised = -inner(gradient, &difference(&trial, point));
        if promised <= 1e-14 * value.abs() {
            share /= 4.0;
            continue;
        }
        let there = f(&trial)?;
        let gained = value - there.0;
        if gained >= SUFFICIENT_GAIN * promised {
            return Ok(Some((trial, there)));
        }
        let parabola_minimum = promised / (2.0 * (promised - gained));
        share *= if parabola_minimum > 0.1 { parabola_minimum.min(0.5) } else { 0.1 };
    }
    Ok(None)
}

/// The BFGS update for a `step` over which the gradient changed by `change`.
fn update(curvature: &mut Option<Vec<f64>>, step: &[f64], change: &[f64]) -> Result<()> {
    let (size, bend) = (step.len(), inner(step, change));
    if curvature.is_none() && bend > 0.0 {
        let mut diagonal = memory::zeros(memory::elements::<f64>(&[size, size])?)?;
        diagonal.iter_mut().step_by(size + 1).for_each(|entry| *entry = bend / inner(step, step));
        *curvature = Some(diagonal);
    }
    let Some(curvature) = curvature else { return Ok(()) };
    let expected: Vec<f64> = curvature.chunks(size).map(|row| inner(row, step)).collect();
    let expected_bend = inner(step, &expected);
    // Where the function is not convex, a flatter model lengthens the next step and stays positive definite.
    let flatter: Vec<f64> = expected.iter().map(|part| part / 5.0).collect();
    let (change, bend) = if bend > 0.0 { (change, bend) } else { (&flatter[..], expected_bend / 5.0) };
    for (i, row) in curvature.chunks_mut(size).enumerate() {
        for (j, entry) in row.iter_mut().enumerate() {
            *entry += change[i] * change[j] / bend - expected[i] * expected[j] / expected_bend;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rosenbrock(point: &[f64]) -> Result<Slope> {
        let (x, valley) = (point[0], point[1] - point[0] * point[0]);
        Ok(((1.0 - x).powi(2) + 100.0 * valley * valley, vec![2.0 * (x - 1.0) - 400.0 * x * valley, 200.0 * valley]))
    }

    #[test]
    fn it_follows_a_valley_to_its_floor_or_to_a_bound() {
        for (limit, expected) in [(5.0, [1.0, 1.0]), (0.5, [0.5, 0.25])] {
            let found = minimize(&rosenbrock, vec![-1.2, 1.0].into(), &[(-5.0, limit), (-5.0, 5.0)], 1e-6).unwrap();
            assert!(longest(&difference(&found.point, &expected)) < 1e-5, "{found:?}");
        }
    }
}
