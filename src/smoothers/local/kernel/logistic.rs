//! A weighted logistic regression around one point, by Newton's method.

use crate::numeric::cholesky::{self, inner};
use crate::numeric::elementary::ln;
use crate::numeric::simd::{greater, lesser, update};
use crate::numeric::sum::{dot, sums};
use crate::smoothers::local::sums::design::Design;
use crate::smoothers::local::sums::exponential::update_with_exp;

/// The penalty is half of this times the squared slopes, which keeps them finite where the classes are separate.
const PENALTY: f64 = 0.01;
const MAX_STEPS: usize = 100;
/// A class with a smaller share of the weight cannot bend the fit.
const NEGLIGIBLE_SHARE: f64 = 1e-12;

/// The probability where 1 and the terms have the values `at`. The largest weight must be 1.
pub(super) fn fit(design: &mut Design, weights: &[f64], y: &[f64], at: &[f64], work: &mut [Vec<f64>; 2]) -> f64 {
    let [ones, zeros] = sums([weights, y], |[w, y]| [w * y, w * (1.0 - y)]);
    if ones.min(zeros) <= NEGLIGIBLE_SHARE * (ones + zeros) {
        return ones / (ones + zeros);
    }
    let (size, [odds, scratch]) = (design.size(), work);
    let mut coefficients = vec![0.0; at.len()];
    coefficients[0] = (ones / zeros).ln();
    let mut loss = penalized_loss(design, &coefficients, weights, y, [odds, scratch]);
    for _ in 0..MAX_STEPS {
        // The working response is (y − p)/(p(1 − p)), and its weight is w·p(1 − p).
        update(scratch, [odds, y], |_, [odds, y]| (2.0 * y - 1.0) * (1.0 + odds));
        update(odds, [weights], |odds, [weight]| weight * odds / ((1.0 + odds) * (1.0 + odds)));
        design.accumulate(odds, scratch);
        let mut gradient = design.response_sums().to_vec();
        for j in 1..at.len() {
            design.gram[j * (size + 1)] += PENALTY;
            gradient[j] -= PENALTY * coefficients[j];
        }
        if cholesky::factor(&mut design.gram, size, at.len(), |_| 0.0) < at.len() {
            break;
        }
        let mut step = gradient.clone();
        cholesky::solve(&design.gram, size, &mut step);
        let moved = |share: f64| -> Vec<f64> { coefficients.iter().zip(&step).map(|(c, s)| c + share * s).collect() };
        // So near the optimum a full step squares the error, and rounding would hide its gain.
        if inner(&gradient, &step) <= 1e-11 * loss {
            coefficients = moved(1.0);
            break;
        }
        let attempt = |halvings: i32| {
            let trial = moved(0.5_f64.powi(halvings));
            let there = penalized_loss(design, &trial, weights, y, [odds, scratch]);
            (there < loss).then_some((trial, there))
        };
        let Some(better) = (0..60).find_map(attempt) else { break };
        (coefficients, loss) = better;
    }
    1.0 / (1.0 + (-inner(&coefficients, at)).exp())
}

/// Minus the penalised log likelihood. It leaves in `odds` those against the class that each row has.
fn penalized_loss(
    design: &Design,
    coefficients: &[f64],
    weights: &[f64],
    y: &[f64],
    [odds, logs]: [&mut [f64]; 2],
) -> f64 {
    /// Beyond this logit the loss is linear to within rounding.
    const CERTAIN: f64 = 100.0;
    design.evaluate(coefficients, logs);
    update(logs, [y], |logit, [y]| logit * (1.0 - 2.0 * y));
    odds.copy_from_slice(logs);
    update_with_exp(odds, |log| greater(lesser(log, CERTAIN), -CERTAIN), |_, odds| odds);
    update(
        logs,
        [odds],
        #[inline(always)]
        |log, [odds]| {
            // ln(1 + odds), with the rounding of the sum put back where it matters.
            let lost = if odds < 1e-4 { odds - ((1.0 + odds) - 1.0) } else { 0.0 };
            ln(1.0 + odds) + lost + greater(log - CERTAIN, 0.0)
        },
    );
    dot(logs, weights) + 0.5 * PENALTY * inner(&coefficients[1..], &coefficients[1..])
}
