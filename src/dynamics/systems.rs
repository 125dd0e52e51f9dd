//! Four standard chaotic systems. Sample i is the state after `discard` + i steps.
//!
//! Nothing here uses a fused multiply-add or the system's `pow`: chaos would make orbits differ between machines.

use std::array::from_fn;

use ndarray::Array2;

use crate::runtime::progress::Steps;
use crate::runtime::{Result, check, ensure, memory};

/// An orbit of more integration steps than this would take many minutes.
const MAX_STEPS: f64 = 1e11;
/// The integration steps between two looks at the clock.
const STRIDE: usize = 1 << 14;

/// Options of [`henon`].
#[derive(Debug, Clone, PartialEq)]
pub struct HenonOptions {
    /// The strength of the fold: 1.4.
    pub a: f64,
    /// The contraction: 0.3.
    pub b: f64,
    /// The first (x, y).
    pub initial: [f64; 2],
    /// The samples dropped at the start: 1000.
    pub discard: usize,
}

impl Default for HenonOptions {
    fn default() -> Self {
        Self { a: 1.4, b: 0.3, initial: [0.0; 2], discard: 1000 }
    }
}

/// Options of [`lorenz`].
#[derive(Debug, Clone, PartialEq)]
pub struct LorenzOptions {
    /// The time between samples: 0.01.
    pub dt: f64,
    /// σ: 10.
    pub sigma: f64,
    /// ρ: 28.
    pub rho: f64,
    /// β: 8/3.
    pub beta: f64,
    /// The first (x, y, z).
    pub initial: [f64; 3],
    /// The samples dropped at the start: 5000.
    pub discard: usize,
}

impl Default for LorenzOptions {
    fn default() -> Self {
        Self { dt: 0.01, sigma: 10.0, rho: 28.0, beta: 8.0 / 3.0, initial: [1.0; 3], discard: 5000 }
    }
}

/// Options of [`rossler`].
#[derive(Debug, Clone, PartialEq)]
pub struct RosslerOptions {
    /// The time between samples: 0.1.
    pub dt: f64,
    /// a: 0.2.
    pub a: f64,
    /// b: 0.2.
    pub b: f64,
    /// c: 5.7.
    pub c: f64,
    /// The first (x, y, z).
    pub initial: [f64; 3],
    /// The samples dropped at the start: 2000.
    pub discard: usize,
}

impl Default for RosslerOptions {
    fn default() -> Self {
        Self { dt: 0.1, a: 0.2, b: 0.2, c: 5.7, initial: [1.0, 1.0, 0.0], discard: 2000 }
    }
}

/// Options of [`mackey_glass`].
#[derive(Debug, Clone, PartialEq)]
pub struct MackeyGlassOptions {
    /// The time between samples: 1.
    pub dt: f64,
    /// The delay: 17.
    pub tau: f64,
    /// The rate of production: 0.2.
    pub beta: f64,
    /// The rate of decay: 0.1.
    pub gamma: f64,
    /// The exponent of the feedback: 10.
    pub power: f64,
    /// The value up to time 0: 1.2.
    pub initial: f64,
    /// The samples dropped at the start: 1000.
    pub discard: usize,
}

impl Default for MackeyGlassOptions {
    fn default() -> Self {
        Self { dt: 1.0, tau: 17.0, beta: 0.2, gamma: 0.1, power: 10.0, initial: 1.2, discard: 1000 }
    }
}

/// `n` rows (x, y) of the Hénon map (x, y) → (1 − ax² + y, bx).
pub fn henon(n: usize, options: &HenonOptions) -> Result<Array2<f64>> {
    let &HenonOptions { a, b, initial, discard } = options;
    check_numbers(&[("a", a), ("b", b)])?;
    orbit(n, initial, discard, 1.0, |[x, y]| [1.0 - a * x * x + y, b * x])
}

/// `n` rows (x, y, z) of the Lorenz flow x′ = σ(y − x), y′ = x(ρ − z) − y, z′ = xy − βz.
///
/// It takes classical Runge–Kutta steps of at most 0.005.
pub fn lorenz(n: usize, options: &LorenzOptions) -> Result<Array2<f64>> {
    let &LorenzOptions { dt, sigma, rho, beta, initial, discard } = options;
    check_numbers(&[("sigma", sigma), ("rho", rho), ("beta", beta)])?;
    flow(n, initial, discard, (dt, 0.005), |[x, y, z]| [sigma * (y - x), x * (rho - z) - y, x * y - beta * z])
}

/// `n` rows (x, y, z) of the Rössler flow x′ = −y − z, y′ = x + ay, z′ = b + z(x − c).
///
/// It takes classical Runge–Kutta steps of at most 0.02.
pub fn rossler(n: usize, options: &RosslerOptions) -> Result<Array2<f64>> {
    let &RosslerOptions { dt, a, b, c, initial, discard } = options;
    check_numbers(&[("a", a), ("b", b), ("c", c)])?;
    flow(n, initial, discard, (dt, 0.02), |[x, y, z]| [-y - z, x + a * y, b + z * (x - c)])
}

/// `n` values of the Mackey–Glass equation x′ = βu/(1 + |u|^power) − γx, where u = x(t − tau).
///
/// It takes Runge–Kutta steps of at most 0.1 that divide tau, and interpolates by cubic Hermite polynomials.
pub fn mackey_glass(n: usize, options: &MackeyGlassOptions) -> Result<Vec<f64>> {
    let &MackeyGlassOptions { dt, tau, beta, gamma, power, initial, discard } = options;
    check::positive("dt", dt)?;
    check::positive("tau", tau)?;
    check_numbers(&[("beta", beta), ("gamma", gamma), ("power", power), ("initial", initial)])?;
    let lag = whole_steps(10.0 * tau);
    let step = tau / lag;
    let mut samples = memory::with_capacity(n)?;
    let total = planned_steps(n, discard, dt / step)?;
    let production = |u: f64| beta * u / (1.0 + raised(u.abs(), power));
    // The production, one delay later, at the middle and the end of each of the last `lag` steps.
    let mut pending = memory::collect(std::iter::repeat_n([production(initial); 2], (lag as usize).min(total + 1)))?;
    let (mut value, mut slope) = (initial, production(initial) - gamma * initial);
    let (progress, mut slot, mut taken) = (Steps::new(total), 0, 0_usize);
    let position = |sample: usize| (discard + sample) as f64 * dt / step;
    let mut due = position(0);
    while samples.len() < n {
        let [middle, end] = pending[slot];
        let second = middle - gamma * (value + step / 2.0 * slope);
        let third = middle - gamma * (value + step / 2.0 * second);
        let fourth = end - gamma * (value + step * third);
        let next = value + step / 6.0 * (slope + 2.0 * second + 2.0 * third + fourth);
        let next_slope = end - gamma * next;
        let (rise, start_rise, end_rise) = (next - value, step * slope, step * next_slope);
        let cubic = start_rise + end_rise - 2.0 * rise;
        let between = |s: f64| value + s * (start_rise + s * (rise - start_rise - cubic + s * cubic));
        while samples.len() < n && due < (taken + 1) as f64 {
            samples.push(between(due - taken as f64));
            due = position(samples.len());
        }
        pending[slot] = [production(between(0.5)), production(next)];
        slot = if slot + 1 == pending.len() { 0 } else { slot + 1 };
        (value, slope, taken) = (next, next_slope, taken + 1);
        if taken.is_multiple_of(STRIDE) {
            progress.advance(STRIDE)?;
        }
    }
    check_bounded(&samples)?;
    Ok(samples)
}

/// `base` to the `power`, by squaring where that is a small whole number.
#[inline(always)]
fn raised(mut base: f64, power: f64) -> f64 {
    let (mut bits, mut product) = (power as u8, 1.0);
    if f64::from(bits) != power {
        return libm::pow(base, power);
    }
    while bits > 0 {
        product *= if bits & 1 == 1 { base } else { 1.0 };
        (base, bits) = (base * base, bits >> 1);
    }
    product
}

fn flow(
    n: usize,
    initial: [f64; 3],
    discard: usize,
    (dt, longest_step): (f64, f64),
    field: impl Fn([f64; 3]) -> [f64; 3],
) -> Result<Array2<f64>> {
    check::positive("dt", dt)?;
    let substeps = whole_steps(dt / longest_step);
    let step = dt / substeps;
    orbit(n, initial, discard, substeps, |state| {
        let first = field(state);
        let second = field(from_fn(|i| state[i] + step / 2.0 * first[i]));
        let third = field(from_fn(|i| state[i] + step / 2.0 * second[i]));
        let fourth = field(from_fn(|i| state[i] + step * third[i]));
        from_fn(|i| state[i] + step / 6.0 * (first[i] + 2.0 * second[i] + 2.0 * third[i] + fourth[i]))
    })
}

/// Samples the iterates of `advance` after every `substeps` of them.
fn orbit<const D: usize>(
    n: usize,
    mut state: [f64; D],
    discard: usize,
    substeps: f64,
    advance: impl Fn([f64; D]) -> [f64; D],
) -> Result<Array2<f64>> {
    check::finite("initial", &state)?;
    let mut samples = memory::matrix(n, D)?;
    let (progress, mut taken) = (Steps::new(planned_steps(n, discard, substeps)?), 0_usize);
    let cells = samples.as_slice_mut().expect("a new matrix is contiguous");
    let mut steps_to_next = discard * substeps as usize;
    for row in cells.as_chunks_mut::<D>().0 {
        for _ in 0..std::mem::replace(&mut steps_to_next, substeps as usize) {
            (state, taken) = (advance(state), taken + 1);
            if taken.is_multiple_of(STRIDE) {
                progress.advance(STRIDE)?;
            }
        }
        *row = state;
    }
    check_bounded(cells)?;
    Ok(samples)
}

/// The ratio rounded up, unless only rounding puts it above a whole number.
fn whole_steps(ratio: f64) -> f64 {
    (ratio - 1e-9).ceil().max(1.0)
}

fn planned_steps(n: usize, discard: usize, steps_a_sample: f64) -> Result<usize> {
    check::at_least("n", n, 1)?;
    let total = (n as f64 + discard as f64) * steps_a_sample;
    ensure!(
        total.max(discard as f64) <= MAX_STEPS,
        "this orbit needs over {MAX_STEPS:e} integration steps; lower n, discard or dt"
    );
    Ok(total.ceil() as usize)
}

fn check_numbers(parameters: &[(&str, f64)]) -> Result<()> {
    parameters.iter().try_for_each(|&(name, value)| check::number(name, value))
}

fn check_bounded(samples: &[f64]) -> Result<()> {
    ensure!(check::all_finite(samples), "the orbit overflows; choose other parameters or another initial state");
    Ok(())
}
