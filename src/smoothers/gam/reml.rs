//! The REML choice of the smoothing parameters on a quadratic model of the deviance (Wood 2011).
//!
//! That model is exact for the Gaussian family, so the search never reads the rows.

use std::ops::Range;

use super::directions::Directions;
use crate::numeric::large_cholesky::LargeCholesky;
use crate::numeric::sum::dot;
use crate::runtime::{Result, invalid, memory};

/// The longest Newton step in any ln λ. A longer one could pass over a minimum.
const LONGEST_STEP: f64 = 2.0;
/// The step of a smooth that is bound for a straight line, where Newton would creep on by 1 at a time.
const STRIDE: f64 = 6.0;
const MOST_STEPS: usize = 200;
const MOST_HALVINGS: usize = 8;
/// The search ends once no gradient of the criterion passes this.
const FLAT: f64 = 1e-7;
/// The share of the total weight that is added to the diagonal of H, so that rounding cannot make it singular.
pub(super) const JITTER: f64 = 1e-14;

/// The deviance near `origin`, as `deviance` − 2δᵀ`score` + δᵀ`gram`·δ.
#[derive(Clone)]
pub(super) struct Quadratic {
    pub(super) origin: Vec<f64>,
    pub(super) deviance: f64,
    pub(super) score: Vec<f64>,
    pub(super) gram: Vec<f64>,
}

/// The coefficients that minimise a quadratic deviance plus the penalty.
pub(super) struct Solution {
    pub(super) coefficients: Vec<f64>,
    /// The penalised deviance there, D_p.
    pub(super) deviance: f64,
    /// How far that lies below its value at the origin.
    pub(super) gain: f64,
    /// The diagonal of S.
    pub(super) penalties: Vec<f64>,
    factor: LargeCholesky,
}

impl Solution {
    /// H⁻¹.
    pub(super) fn inverse(&self) -> Result<Vec<f64>> {
        let size = self.coefficients.len();
        let mut inverse = memory::zeros(size * size)?;
        inverse.iter_mut().step_by(size + 1).for_each(|entry| *entry = 1.0);
        solve(&self.factor, &mut inverse)?;
        Ok(inverse)
    }
}

fn solve(factor: &LargeCholesky, columns: &mut [f64]) -> Result<()> {
    factor.forward(columns).and_then(|()| factor.backward(columns))
}

/// Σ penalty·coefficient².
pub(super) fn penalty_of(penalties: &[f64], coefficients: &[f64]) -> f64 {
    penalties.iter().zip(coefficients).map(|(penalty, value)| penalty * value * value).sum()
}

/// The criterion as a function of ρ = ln λ: D_p + ln|H| − Σ rank·ρ, or with `residual_degrees`·ln D_p first.
pub(super) struct Reml {
    /// The penalised directions of each smooth.
    smooths: Vec<Range<usize>>,
    /// In units of the total weight, so that λ·penalty = 1 shrinks a direction by about half.
    penalties: Vec<f64>,
    weight: f64,
    /// For the Gaussian family, whose variance is estimated.
    residual_degrees: Option<f64>,
}

impl Reml {
    pub(super) fn new(directions: &Directions, weight: f64, residual_degrees: Option<f64>) -> Self {
        let penalties = directions.penalties.clone();
        let wiggly = directions.blocks.iter().map(|block| block.directions.start + 1..block.directions.end);
        let smooths = wiggly.filter(|range| !range.is_empty() && penalties[range.start] > 0.0).collect();
        Self { smooths, penalties, weight, residual_degrees }
    }

    /// The ρ of each smooth at which the direction this `share` of the way to its roughest is shrunk by `odds` to 1.
    fn where_shrunk(&self, share: f64, odds: f64) -> Vec<f64> {
        let direction = |range: &Range<usize>| range.start + ((range.len() - 1) as f64 * share).round() as usize;
        self.smooths.iter().map(|range| (odds / self.penalties[direction(range)]).ln()).collect()
    }

    /// On the rough side of most minima, since a search that reaches a straight line seldom leaves it.
    pub(super) fn start(&self) -> Vec<f64> {
        self.where_shrunk(0.5, 1.0)
    }

    /// The ρ at which every smooth is a straight line, which is the largest tried.
    pub(super) fn straight(&self) -> Vec<f64> {
        self.where_shrunk(0.0, 1e12)
    }

    /// Brings back each ρ that is so large that the criterion is flat, and could not tell that it should fall.
    pub(super) fn revived(&self, rho: &[f64]) -> Vec<f64> {
        rho.iter().zip(self.where_shrunk(0.0, 30.0)).map(|(rho, most)| rho.min(most)).collect()
    }

    pub(super) fn solve(&self, model: &Quadratic, rho: &[f64]) -> Result<Solution> {
        let size = self.penalties.len();
        let mut penalties = self.penalties.clone();
        for (range, rho) in self.smooths.iter().zip(rho) {
            let lambda = self.weight * rho.exp();
            penalties[range.clone()].iter_mut().for_each(|penalty| *penalty *= lambda);
        }
        let factor = LargeCholesky::new(size, &|j, column| {
            column.copy_from_slice(&model.gram[j * size + j..(j + 1) * size]);
            column[0] += penalties[j] + JITTER * (model.gram[0] + column[0]);
        })?;
        let factor =
            factor.ok_or_else(|| invalid!("the terms are too nearly collinear: drop one, or lower basis_size"))?;
        let pull: Vec<f64> = (0..size).map(|j| model.score[j] - penalties[j] * model.origin[j]).collect();
        let mut step = pull.clone();
        solve(&factor, &mut step)?;
        let coefficients: Vec<f64> = model.origin.iter().zip(&step).map(|(origin, step)| origin + step).collect();
        let change = |j: usize| step[j] * (dot(&model.gram[j * size..][..size], &step) - 2.0 * model.score[j]);
        let deviance = model.deviance + (0..size).map(change).sum::<f64>() + penalty_of(&penalties, &coefficients);
        Ok(Solution { coefficients, deviance, gain: dot(&pull, &step), penalties, factor })
    }

    /// `tilt` is the gradient of ln|H| in the coefficients, where the weights depend on them.
    pub(super) fn criterion(&self, model: &Quadratic, solution: &Solution, rho: &[f64], tilt: Option<&[f64]>) -> f64 {
        let fit = self.residual_degrees.map_or(solution.deviance, |degrees| degrees * floored(model, solution).ln());
        let ranks: f64 = self.smooths.iter().zip(rho).map(|(range, rho)| range.len() as f64 * rho).sum();
        let moved = solution.coefficients.iter().zip(&model.origin).map(|(to, from)| to - from);
        let drift: f64 = moved.zip(tilt.unwrap_or_default()).map(|(step, slope)| step * slope).sum();
        fit + solution.factor.log_determinant() - ranks + drift
    }

    /// The ρ with the least criterion, by Newton steps from `rho`, and the solution there.
    pub(super) fn minimize(
        &self,
        model: &Quadratic,
        mut rho: Vec<f64>,
        tilt: Option<&[f64]>,
    ) -> Result<(Vec<f64>, Solution)> {
        let (least, most) = (self.where_shrunk(1.0, 1e-11), self.straight());
        let mut solution = self.solve(model, &rho)?;
        'newton: for _ in 0..MOST_STEPS {
            let (gradient, hessian) = self.derivatives(model, &solution, tilt)?;
            let can_move = |&j: &usize| match gradient[j] > 0.0 {
                true => gradient[j] > FLAT && rho[j] > least[j],
                false => gradient[j] < -FLAT && rho[j] < most[j],
            };
            let free: Vec<usize> = (0..rho.len()).filter(can_move).collect();
            if free.is_empty() {
                break;
            }
            let mut step = newton_step(&gradient, &hessian, &free)?;
            let current = self.criterion(model, &solution, &rho, tilt);
            // So near the minimum, rounding hides the gain of a step that is right.
            let slack = if free.iter().all(|&j| gradient[j].abs() < 1e-3) { 1e-7 } else { 0.0 };
            for _ in 0..MOST_HALVINGS {
                let trial: Vec<f64> = (0..rho.len()).map(|j| (rho[j] + step[j]).max(least[j]).min(most[j])).collect();
                let candidate = self.solve(model, &trial)?;
                if self.criterion(model, &candidate, &trial, tilt) < current + slack {
                    (rho, solution) = (trial, candidate);
                    if step.iter().all(|step| step.abs() < 1e-4) {
                        break 'newton;
                    }
                    continue 'newton;
                }
                step.iter_mut().for_each(|step| *step /= 2.0);
            }
            break;
        }
        Ok((rho, solution))
    }

    /// The gradient and the Hessian of the criterion in ρ.
    fn derivatives(&self, model: &Quadratic, at: &Solution, tilt: Option<&[f64]>) -> Result<(Vec<f64>, Vec<f64>)> {
        let (size, count) = (self.penalties.len(), self.smooths.len());
        let (inverse, beta, s) = (at.inverse()?, &at.coefficients, &at.penalties);
        let row = |i: usize| &inverse[i * size..][..size];
        let leaning: Vec<f64> = (0..size).map(|i| tilt.map_or(0.0, |tilt| dot(row(i), tilt))).collect();
        let over = |j: usize, term: &dyn Fn(usize) -> f64| self.smooths[j].clone().map(|i| s[i] * term(i)).sum::<f64>();
        let (scale, curvature) = match self.residual_degrees {
            Some(degrees) => (degrees / floored(model, at), degrees.recip()),
            None => (1.0, 0.0),
        };
        let fits: Vec<f64> = (0..count).map(|j| scale * over(j, &|i| beta[i] * beta[i])).collect();
        let (mut gradient, mut hessian) = (vec![0.0; count], vec![0.0; count * count]);
        for j in 0..count {
            let own = fits[j] + over(j, &|i| row(i)[i] - leaning[i] * beta[i]);
            gradient[j] = own - self.smooths[j].len() as f64;
            for k in 0..=j {
                let with_smooth = |i: usize| {
                    let (mut pulled, mut leant, mut squares) = (0.0, 0.0, 0.0);
                    for l in self.smooths[k].clone() {
                        let entry = s[l] * row(i)[l];
                        (pulled, leant) = (pulled + entry * beta[l], leant + entry * leaning[l]);
                        squares += entry * row(i)[l];
                    }
                    (leaning[i] - 2.0 * scale * beta[i]) * pulled + beta[i] * leant - squares
                };
                let entry = over(j, &with_smooth) - curvature * fits[j] * fits[k] + if j == k { own } else { 0.0 };
                (hessian[j * count + k], hessian[k * count + j]) = (entry, entry);
            }
        }
        Ok((gradient, hessian))
    }
}

/// D_p, or the least that its quadratic model can tell from 0.
fn floored(model: &Quadratic, solution: &Solution) -> f64 {
    solution.deviance.max(1e-13 * model.deviance).max(f64::MIN_POSITIVE)
}

/// A Newton step in the `free` coordinates, with the Hessian made positive and the length bounded.
fn newton_step(gradient: &[f64], hessian: &[f64], free: &[usize]) -> Result<Vec<f64>> {
    let count = gradient.len();
    let mut step = vec![0.0; count];
    let curvature = |j: usize| hessian[j * count + j];
    // Towards a straight line the criterion decays like 1/λ.
    let decays = |j: usize| gradient[j] > -0.05 && (curvature(j) + gradient[j]).abs() < -0.1 * gradient[j];
    let reach = |j: usize| if decays(j) { STRIDE } else { LONGEST_STEP };
    let diagonal = |j: usize| (gradient[j].abs() / reach(j)).max(if decays(j) { 0.0 } else { curvature(j).abs() });
    for attempt in 0..40 {
        let damping = 2.0_f64.powi(attempt);
        let factor = LargeCholesky::new(free.len(), &|at, column| {
            column.iter_mut().zip(&free[at..]).for_each(|(entry, k)| *entry = hessian[free[at] * count + k]);
            column[0] = damping * diagonal(free[at]);
        })?;
        if let Some(factor) = factor {
            let mut descent: Vec<f64> = free.iter().map(|&j| -gradient[j]).collect();
            solve(&factor, &mut descent)?;
            let excess = free.iter().zip(&descent).map(|(&j, step)| step.abs() / reach(j)).fold(1.0, f64::max);
            free.iter().zip(descent).for_each(|(&j, descent)| step[j] = descent / excess);
            break;
        }
    }
    Ok(step)
}
