//! Finds the coefficients and the smoothing parameters, reading the rows as seldom as it can.

use super::design::{Design, Response, Sums};
use super::directions::Directions;
use super::family::Family;
use super::reml::{Quadratic, Reml, Solution, penalty_of};
use crate::numeric::scalar_search::find_root;
use crate::numeric::sum::{dot, min_max, sum};
use crate::runtime::Result;
use crate::smoothers::training::NEGLIGIBLE_RSS;

/// A deviance under this share of that at a quadratic model's origin has lost digits, and the rows are read again.
const RELIABLE_SHARE: f64 = 1e-6;
/// The penalty on every coefficient, as a share of the total weight, that keeps separated classes finite.
const RIDGE: f64 = 1e-13;
const MOST_REWEIGHTINGS: usize = 200;
const ROUGH_ROUNDS: usize = 5;
const MOST_UPDATES: usize = 50;
/// An update of ρ that promises to lower the criterion by less than this is the last.
const LAST_GAIN: f64 = 1e-5;
/// One that promises less than this is not made.
const NO_GAIN: f64 = 1e-9;

pub(super) struct Problem<'a> {
    pub(super) design: Design<'a>,
    pub(super) directions: &'a Directions,
    pub(super) response: Response<'a>,
}

pub(super) struct Fit {
    pub(super) solution: Solution,
    /// Without the family's constant, like `null_deviance`.
    pub(super) deviance: f64,
    pub(super) null_deviance: f64,
    /// The penalty that every coefficient had besides S.
    pub(super) ridge: f64,
}

impl Problem<'_> {
    fn quadratic(&self, sums: Sums, origin: Vec<f64>) -> Result<Quadratic> {
        let (score, gram) = (self.directions.reduce(&sums.score)?, self.directions.reduce(&sums.gram)?);
        Ok(Quadratic { origin, deviance: sums.deviance, score, gram })
    }

    fn read_rows(&self, origin: Vec<f64>) -> Result<Quadratic> {
        self.quadratic(self.design.sums(self.response, &self.directions.expand(&origin)?)?, origin)
    }

    /// `unweighted` are the sums at coefficients of 0, as if every weight were 1.
    pub(super) fn fit_gaussian(&self, unweighted: Sums) -> Result<Fit> {
        let zeros = vec![0.0; self.directions.len()];
        let mut model = match self.response.weights {
            None => self.quadratic(unweighted, zeros)?,
            Some(_) => self.read_rows(zeros)?,
        };
        let null_deviance = (model.deviance - model.score[0] * (model.score[0] / model.gram[0])).max(0.0);
        let unpenalized = self.directions.penalties.iter().filter(|&&penalty| penalty == 0.0).count();
        let reml = Reml::new(self.directions, model.gram[0], Some((self.response.y.len() - unpenalized) as f64));
        let is_exact = |deviance: f64| deviance <= NEGLIGIBLE_RSS * null_deviance;
        let is_reliable = |solution: &Solution, model: &Quadratic| solution.deviance >= RELIABLE_SHARE * model.deviance;
        let mut solution = reml.solve(&model, &reml.straight())?;
        while !is_reliable(&solution, &model) && !is_exact(model.deviance) {
            let earlier = model.deviance;
            model = self.read_rows(solution.coefficients)?;
            solution = reml.solve(&model, &reml.straight())?;
            if model.deviance >= earlier / 2.0 {
                break;
            }
        }
        if !is_exact(model.deviance) {
            let mut rho;
            (rho, solution) = reml.minimize(&model, reml.start(), None)?;
            for _ in 0..2 {
                if !is_reliable(&solution, &model) {
                    model = self.read_rows(solution.coefficients)?;
                    (rho, solution) = reml.minimize(&model, rho, None)?;
                }
            }
        }
        let deviance = solution.deviance - penalty_of(&solution.penalties, &solution.coefficients);
        Ok(Fit { solution, deviance, null_deviance, ridge: 0.0 })
    }

    /// Penalised iteratively reweighted least squares, inside a search for ρ = ln λ.
    pub(super) fn fit_reweighted(&self) -> Result<Fit> {
        let (intercept, null_deviance) = self.null_model()?;
        let mut origin = vec![0.0; self.directions.len()];
        origin[0] = intercept;
        let model = self.read_rows(origin)?;
        let total_weight = self.response.weights.map_or(self.response.y.len() as f64, sum);
        let ridge = RIDGE * total_weight.min(model.gram[0].max(1e-3 * total_weight));
        let search = Search { problem: self, reml: Reml::new(self.directions, model.gram[0], None), ridge };
        let Point { model, solution, .. } = search.run(with_ridge(model, ridge))?;
        let deviance = solution.deviance - penalty_of(&solution.penalties, &solution.coefficients);
        Ok(Fit { solution, deviance: deviance - ridge * dot(&model.origin, &model.origin), null_deviance, ridge })
    }

    /// The intercept and the deviance of the model without terms.
    fn null_model(&self) -> Result<(f64, f64)> {
        let Response { family, y, weights, offset } = self.response;
        let mean = weights.map_or_else(|| sum(y) / y.len() as f64, |weights| dot(y, weights) / sum(weights));
        let most = if family == Family::Binomial { 1.0 - 1e-12 } else { f64::MAX };
        let mut intercept = family.link(mean.clamp(1e-12, most));
        let design = Design { terms: &[], columns: &[], size: 1 };
        if let Some(offset) = offset {
            let (low, high) = min_max(offset);
            let score = |intercept: f64| Ok(design.sums(self.response, &[intercept])?.score[0].max(f64::MIN).asinh());
            let (below, above) = (intercept - high, intercept - low);
            let ends = ((below, score(below)?), (above, score(above)?));
            intercept = if ends.0.1 > 0.0 && ends.1.1 < 0.0 { find_root(score, ends.0, ends.1, 1e-10)? } else { below };
        }
        Ok((intercept, design.sums(self.response, &[intercept])?.deviance))
    }
}

fn with_ridge(mut model: Quadratic, ridge: f64) -> Quadratic {
    model.deviance += ridge * dot(&model.origin, &model.origin);
    model.score.iter_mut().zip(&model.origin).for_each(|(score, value)| *score -= ridge * value);
    model.gram.iter_mut().step_by(model.origin.len() + 1).for_each(|entry| *entry += ridge);
    model
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    reml: Reml,
    ridge: f64,
}

/// The converged fit at one ρ.
struct Point {
    rho: Vec<f64>,
    model: Quadratic,
    solution: Solution,
}

impl Search<'_> {
    fn run(&self, model: Quadratic) -> Result<Point> {
        let mut point = self.approach(model)?;
        if point.rho.is_empty() {
            return Ok(point);
        }
        for update in 0..MOST_UPDATES {
            let tilt = self.tilt(&point)?;
            // The criterion can have several minima, so the first update looks afresh too.
            let starts = [point.rho.clone(), self.reml.start()].into_iter().take(if update == 0 { 2 } else { 1 });
            let mut proposals = Vec::new();
            for start in starts {
                let (rho, solution) = self.reml.minimize(&point.model, start, Some(&tilt))?;
                proposals.push((self.reml.criterion(&point.model, &solution, &rho, Some(&tilt)), rho));
            }
            let (promised, rho) = proposals.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a start");
            let gain = self.criterion(&point, &tilt) - promised;
            if gain < NO_GAIN {
                break;
            }
            let Some(next) = self.move_towards(&point, rho, &tilt)? else { break };
            point = next;
            if gain < LAST_GAIN {
                break;
            }
        }
        Ok(point)
    }

    /// Lets ρ follow the working model after each reweighting, which is cheap and comes near.
    fn approach(&self, mut model: Quadratic) -> Result<Point> {
        let mut rho = self.reml.start();
        for _ in 0..ROUGH_ROUNDS {
            let solution;
            (rho, solution) = self.reml.minimize(&model, self.reml.revived(&rho), None)?;
            if solution.gain < 1.0 {
                break;
            }
            model = self.reweight(&model, &solution)?.unwrap_or(model);
        }
        self.converge(model, rho)
    }

    /// The gradient of ln|H| in the coefficients. Tilted by it, the working model has the exact gradient in ρ.
    fn tilt(&self, point: &Point) -> Result<Vec<f64>> {
        let Problem { design, directions, response } = self.problem;
        let (coefficients, inverse) = (directions.expand(&point.model.origin)?, point.solution.inverse()?);
        directions.reduce(&design.log_determinant_gradient(*response, &coefficients, &directions.expand(&inverse)?)?)
    }

    fn criterion(&self, point: &Point, tilt: &[f64]) -> f64 {
        self.reml.criterion(&point.model, &point.solution, &point.rho, Some(tilt))
    }

    /// The fit at `rho`, or part of the way there if that is what lowers the exact criterion.
    fn move_towards(&self, point: &Point, mut rho: Vec<f64>, tilt: &[f64]) -> Result<Option<Point>> {
        for _ in 0..6 {
            let next = self.converge(point.model.clone(), rho)?;
            if self.criterion(&next, tilt) < self.criterion(point, tilt) {
                return Ok(Some(next));
            }
            rho = halfway(&point.rho, &next.rho);
        }
        Ok(None)
    }

    fn converge(&self, mut model: Quadratic, rho: Vec<f64>) -> Result<Point> {
        let mut solution = self.reml.solve(&model, &rho)?;
        for _ in 0..MOST_REWEIGHTINGS {
            if solution.gain <= 1e-2 * self.ridge.min(1e-8) {
                break;
            }
            let Some(next) = self.reweight(&model, &solution)? else { break };
            let earlier = std::mem::replace(&mut solution, self.reml.solve(&next, &rho)?).gain;
            model = next;
            // A small gain that no longer shrinks is rounding.
            if solution.gain >= earlier && earlier < rounding(&model) {
                break;
            }
        }
        Ok(Point { rho, model, solution })
    }

    /// The working model at a solution, or part of the way there if that is what lowers the penalised deviance.
    fn reweight(&self, model: &Quadratic, solution: &Solution) -> Result<Option<Quadratic>> {
        let penalized = |model: &Quadratic| model.deviance + penalty_of(&solution.penalties, &model.origin);
        let mut target = solution.coefficients.clone();
        for _ in 0..40 {
            let next = with_ridge(self.problem.read_rows(target)?, self.ridge);
            if penalized(&next) <= penalized(model) + rounding(model) {
                return Ok(Some(next));
            }
            target = halfway(&model.origin, &next.origin);
        }
        Ok(None)
    }
}

fn halfway(from: &[f64], to: &[f64]) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| from.midpoint(*to)).collect()
}

/// A generous bound on the rounding of a deviance.
fn rounding(model: &Quadratic) -> f64 {
    1e-13 * (model.deviance.abs() + model.gram[0])
}
