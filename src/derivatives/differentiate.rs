//! The derivative of a function: difference quotients at shrinking steps, extrapolated to step 0 (Richardson; Ridders).

use crate::runtime::{Error, check, ensure, invalid};

/// Halving the step would fall in with periodic functions.
const SHRINK: f64 = std::f64::consts::E;
/// The first step where x gives no scale.
const PLAIN_STEP: f64 = 0.01;
/// A step of this share of x has too few bits left.
const LEAST_STEP: f64 = 1.0 / (1_u64 << 42) as f64;
/// The most extrapolations of one quotient.
const DEPTH: usize = 6;

/// Options of [`differentiate`].
#[derive(Debug, Clone, Copy)]
pub struct DifferentiateOptions {
    /// The first and largest step. By default it is |x|/10, or 0.01 at and very near 0.
    pub step: Option<f64>,
    /// The relative error that is good enough, from 0 up to 1.
    pub tolerance: f64,
    /// The most steps to try, at two calls each. At least 3.
    pub max_steps: usize,
}

impl Default for DifferentiateOptions {
    fn default() -> Self {
        Self { step: None, tolerance: 1e-10, max_steps: 40 }
    }
}

/// The result of [`differentiate`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Differentiation {
    /// f′(x); at a kink, the mean of the two sides.
    pub derivative: f64,
    /// An estimate of its absolute error, or +∞ if there were too few usable steps for one.
    pub error: f64,
    /// The derivative from the left, which is rougher.
    pub left: f64,
    /// The derivative from the right.
    pub right: f64,
    /// f(x).
    pub value: f64,
    /// The step that gave the derivative.
    pub step: f64,
    /// The number of calls of f.
    pub evaluations: usize,
    /// Whether the error is small and the two sides agree.
    pub converged: bool,
}

/// The derivative of `f` at `x`, typically to 12 digits from 7 to 30 calls.
///
/// An error of `f` ends the call. Where it gives NaN or ±∞, as outside its domain, smaller steps are tried.
pub fn differentiate<E: From<Error>>(
    mut f: impl FnMut(f64) -> Result<f64, E>,
    x: f64,
    options: &DifferentiateOptions,
) -> Result<Differentiation, E> {
    options.check(x)?;
    let value = f(x)?;
    ensure!(value.is_finite(), "f must be finite at x = {x}, but is {value}");
    let mut evaluations = 1;
    let mut probe = |step: f64| -> Result<Probe, E> {
        evaluations += 2;
        Ok(Probe { step, below: f(x - step)?, above: f(x + step)? })
    };
    let exact = |h: f64| (x.abs() + h) - x.abs();
    let mut h = options.step.unwrap_or(if x == 0.0 { PLAIN_STEP } else { x.abs() / 10.0 });
    let mut known = None;
    if options.step.is_none() && x != 0.0 && x.abs() < 0.1 {
        let first = probe(exact(h))?;
        let drowns_in_rounding = (first.above - first.below).abs() <= 1e-6 * value.abs();
        (h, known) = if drowns_in_rounding { (PLAIN_STEP, None) } else { (h, Some(first)) };
    }
    let mut search = Search { x, value, tolerance: options.tolerance, ..Search::default() };
    for _ in 0..options.max_steps {
        let step = exact(h);
        h /= SHRINK;
        if step <= LEAST_STEP * x.abs() {
            break;
        }
        if step.is_finite() && search.is_done_after(known.take().map_or_else(|| probe(step), Ok)?) {
            break;
        }
    }
    let unusable =
        || invalid!("there is no usable step at x = {x}: f is not finite on both sides, or step is too small");
    Ok(search.result(evaluations).ok_or_else(unusable)?)
}

impl DifferentiateOptions {
    fn check(&self, x: f64) -> Result<(), Error> {
        check::number("x", x)?;
        self.step.map_or(Ok(()), |step| check::positive("step", step))?;
        ensure!(
            (0.0..1.0).contains(&self.tolerance),
            "tolerance must be at least 0 and below 1, not {}",
            self.tolerance
        );
        check::at_least("max_steps", self.max_steps, 3)
    }
}

/// The function one step to either side of x.
#[derive(Clone, Copy)]
struct Probe {
    step: f64,
    below: f64,
    above: f64,
}

/// What the steps so far have shown.
#[derive(Default)]
struct Search {
    x: f64,
    value: f64,
    tolerance: f64,
    /// Of the central, the left and the right quotient.
    tables: [Table; 3],
    /// The last usable step, and its three quotients.
    last: Option<(f64, [f64; 3])>,
    /// The second difference of the step before, if that was usable.
    last_bend: Option<f64>,
    /// The greatest |f − f(x)| so far.
    variation: f64,
}

impl Search {
    fn is_done_after(&mut self, Probe { step, below, above }: Probe) -> bool {
        let (fall, rise) = (self.value - below, above - self.value);
        let quotients = [(above - below) / (2.0 * step), fall / step, rise / step];
        if !quotients.iter().all(|quotient| quotient.is_finite()) {
            (self.tables, self.last_bend) = Default::default();
            return false;
        }
        let magnitude = below.abs().max(self.value.abs()).max(above.abs());
        let noise = 2.0 * f64::EPSILON * magnitude + 2.0 * f64::EPSILON * self.x.abs() * quotients[0].abs();
        let (rounding, bend) = (noise / step, (rise - fall).abs());
        self.variation = self.variation.max(fall.abs()).max(rise.abs());
        // A bend that does not shrink with the step means that the steps are still too coarse to see f's shape.
        if self.last_bend.is_some_and(|last| bend > (last / 2.0).max(self.variation / 1000.0).max(100.0 * noise)) {
            self.tables = Default::default();
        }
        (self.last, self.last_bend) = (Some((step, quotients)), Some(bend));
        let [central, left, right] = &mut self.tables;
        central.add(quotients[0], step, rounding, 2);
        left.add(quotients[1], step, 2.0 * rounding, 1);
        right.add(quotients[2], step, 2.0 * rounding, 1);
        central.best.is_some_and(|best| {
            let is_noisy = best.error <= best.value.abs() / 1000.0 && central.rows - best.row > 3;
            is_noisy || best.error <= (self.tolerance * best.value.abs()).max(10.0 * rounding)
        })
    }

    fn result(&self, evaluations: usize) -> Option<Differentiation> {
        let (value, (step, [derivative, left, right])) = (self.value, self.last?);
        let rough = Differentiation {
            derivative,
            error: f64::INFINITY,
            left,
            right,
            value,
            step,
            evaluations,
            converged: false,
        };
        let [Some(central), Some(left), Some(right)] = self.tables.each_ref().map(|table| table.best) else {
            return Some(rough);
        };
        let is_precise = central.error <= (self.tolerance.max(1e-6) * central.value.abs()).max(10.0 * central.rounding);
        Some(Differentiation {
            derivative: central.value,
            error: central.error,
            left: left.value,
            right: right.value,
            step: central.step,
            converged: is_precise && (right.value - left.value).abs() <= 10.0 * (left.error + right.error),
            ..rough
        })
    }
}

/// The latest row of Neville's table for one quotient, and the best entry of all rows.
#[derive(Default)]
struct Table {
    entries: [f64; DEPTH + 1],
    /// The latest step comes first.
    steps: [f64; DEPTH + 1],
    rows: usize,
    best: Option<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    value: f64,
    error: f64,
    step: f64,
    rounding: f64,
    row: usize,
}

impl Table {
    /// Adds the row of a quotient whose error is a series in `step` to this `power`.
    fn add(&mut self, quotient: f64, step: f64, rounding: f64, power: i32) {
        let before = self.entries;
        self.steps.rotate_right(1);
        (self.steps[0], self.entries[0]) = (step, quotient);
        for j in 1..=DEPTH.min(self.rows) {
            let (finer, coarser) = (self.entries[j - 1], before[j - 1]);
            let value = finer + (finer - coarser) / ((self.steps[j] / step).powi(power) - 1.0);
            let error = (value - finer).abs().max((value - coarser).abs()).max(rounding);
            self.entries[j] = value;
            if j >= 2 && value.is_finite() && error < self.best.map_or(f64::INFINITY, |best| best.error) {
                self.best = Some(Entry { value, error, step, rounding, row: self.rows });
            }
        }
        self.rows += 1;
    }
}
