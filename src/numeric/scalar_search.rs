//! Brent's searches along a line: for a root, and for a minimum.

use crate::runtime::Result;

/// A root of `f` between two points, given as (x, f(x)), at which its signs differ.
///
/// It is found to within `tolerance` plus a few ulp, by interpolation guarded with bisection.
pub(crate) fn find_root(
    mut f: impl FnMut(f64) -> Result<f64>,
    (mut a, mut fa): (f64, f64),
    (mut b, mut fb): (f64, f64),
    tolerance: f64,
) -> Result<f64> {
    // b is the best point, a the one before it, and the root lies between b and c.
    let (mut c, mut fc) = (a, fa);
    let (mut step, mut earlier_step) = (b - a, b - a);
    // Bisection alone would cross every binade of a float in fewer steps.
    for _ in 0..5000 {
        if fc.abs() < fb.abs() {
            (a, fa, b, fb, c, fc) = (b, fb, c, fc, b, fb);
        }
        let slack = (f64::EPSILON * b.abs() + tolerance / 2.0).max(f64::MIN_POSITIVE * f64::EPSILON);
        let half = c / 2.0 - b / 2.0;
        if half.abs() <= slack || fb == 0.0 || fb.is_nan() {
            break;
        }
        let s = fb / fa;
        let guess = if a == c {
            2.0 * half * s / (s - 1.0)
        } else {
            let (q, r) = (fa / fc, fb / fc);
            -s * (2.0 * half * q * (q - r) - (b - a) * (r - 1.0)) / ((q - 1.0) * (r - 1.0) * (s - 1.0))
        };
        let trusted = earlier_step.abs() >= slack
            && fa.abs() > fb.abs()
            && guess / half >= 0.0
            && guess.abs() < (1.5 * half.abs() - slack / 2.0).min(earlier_step.abs() / 2.0);
        (earlier_step, step) = if trusted { (step, guess) } else { (half, half) };
        (a, fa) = (b, fb);
        b += if step.abs() > slack { step } else { slack.copysign(half) };
        fb = f(b)?;
        if (fb > 0.0) == (fc > 0.0) {
            (c, fc) = (a, fa);
            (step, earlier_step) = (b - a, b - a);
        }
    }
    Ok(b)
}

/// A local minimum of `f` in [`low`, `high`] to within `tolerance`, as (x, f(x)), beginning at `start`.
///
/// It fits parabolas, guarded with golden sections.
pub(crate) fn find_minimum(
    mut f: impl FnMut(f64) -> Result<f64>,
    (mut low, mut high): (f64, f64),
    start: (f64, f64),
    tolerance: f64,
) -> Result<(f64, f64)> {
    const GOLDEN: f64 = 0.381_966_011_250_105_1;
    let (mut best, mut second, mut third) = (start, start, start);
    let (mut step, mut earlier_step) = (0.0_f64, 0.0_f64);
    for _ in 0..500 {
        let (x, middle) = (best.0, low.midpoint(high));
        let slack = f64::EPSILON.sqrt() * x.abs() + tolerance / 3.0;
        if (x - middle).abs() <= 2.0 * slack - (high - low) / 2.0 {
            break;
        }
        let (r, q) = ((x - second.0) * (best.1 - third.1), (x - third.0) * (best.1 - second.1));
        let guess = ((x - second.0) * r - (x - third.0) * q) / (2.0 * (q - r));
        if earlier_step.abs() > slack && guess.abs() < earlier_step.abs() / 2.0 && low < x + guess && x + guess < high {
            let near_an_end = (x + guess - low).min(high - x - guess) < 2.0 * slack;
            (earlier_step, step) = (step, if near_an_end { slack.copysign(middle - x) } else { guess });
        } else {
            earlier_step = if x < middle { high - x } else { low - x };
            step = GOLDEN * earlier_step;
        }
        let at = x + if step.abs() >= slack { step } else { slack.copysign(step) };
        let trial = (at, f(at)?);
        if trial.1 <= best.1 {
            *(if at < x { &mut high } else { &mut low }) = x;
            (third, second, best) = (second, best, trial);
        } else {
            *(if at < x { &mut low } else { &mut high }) = at;
            if trial.1 <= second.1 || second.0 == x {
                (third, second) = (second, trial);
            } else if trial.1 <= third.1 || third.0 == x || third.0 == second.0 {
                third = trial;
            }
        }
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smooth_root_takes_few_steps() {
        let mut calls = 0;
        let cube = |x: f64| {
            calls += 1;
            Ok(x * x * x - 2.0)
        };
        let root = find_root(cube, (0.0, -2.0), (2.0, 6.0), 0.0).unwrap();
        assert!((root - 2.0_f64.cbrt()).abs() < 1e-15 && calls < 14, "{root} after {calls}");
    }

    #[test]
    fn a_smooth_minimum_takes_few_steps() {
        let mut calls = 0;
        let bowl = |x: f64| {
            calls += 1;
            Ok(x.exp() - 2.0 * x)
        };
        let (at, _) = find_minimum(bowl, (-3.0, 4.0), (0.0, 1.0), 1e-7).unwrap();
        assert!((at - 2.0_f64.ln()).abs() < 1e-6 && calls < 18, "{at} after {calls}");
    }
}
