//! Fourier transforms of any length. Recent plans are kept, since making one costs more than running it.
//!
//! No transform is normalised: forward and then inverse multiplies by the length.

use std::sync::{Arc, RwLock};

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::runtime::{Lazy, Result, memory};

pub(crate) type Complex = realfft::num_complex::Complex64;

const KEPT_PLANS: usize = 12;
/// A plan holds some tens of bytes a point, so the kept lengths add up to no more than this.
const KEPT_POINTS: usize = 1 << 23;

/// The plans for this length, made now unless a recent call made them.
///
/// Each comes from a new planner: one that has made other plans may choose other steps, and so give other bits.
fn kept_plans(length: usize) -> Result<Arc<RealPlans>> {
    // Nobody waits for this lock, because a fork can leave it held for good.
    static PLANS: RwLock<Vec<(usize, Arc<RealPlans>)>> = RwLock::new(Vec::new());
    if let Ok(plans) = PLANS.try_read()
        && let Some((_, plan)) = plans.iter().find(|(kept, _)| *kept == length)
    {
        return Ok(plan.clone());
    }
    // The planners abort if memory runs out, so ask for it first.
    memory::ensure_available::<Complex>(&[4, length])?;
    let plan =
        Arc::new(RealPlans { forward: RealFftPlanner::new().plan_fft_forward(length), inverse: Lazy::default() });
    if let (Ok(mut plans), ..=KEPT_POINTS) = (PLANS.try_write(), length) {
        plans.retain(|(kept, _)| *kept != length);
        plans.insert(0, (length, plan.clone()));
        while plans.len() > KEPT_PLANS || plans.iter().map(|(kept, _)| kept).sum::<usize>() > KEPT_POINTS {
            plans.pop();
        }
    }
    Ok(plan)
}

pub(crate) fn complex_zeros(length: usize) -> Result<Vec<Complex>> {
    Ok(bytemuck::cast_vec(memory::zeros::<[f64; 2]>(length)?))
}

/// The least length of the form 2^a·3^b, a ≥ 3, that is at least `least`: the lengths that transform fastest.
pub(crate) fn fast_length(least: usize) -> usize {
    [8, 24, 72, 216]
        .map(|base| base * least.div_ceil(base).next_power_of_two())
        .into_iter()
        .fold(usize::MAX, usize::min)
}

/// The plans of one length. The inverse is made only when it is first needed.
struct RealPlans {
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Lazy<Arc<dyn ComplexToReal<f64>>>,
}

/// Transforms between real series of one length and their ⌊length/2⌋ + 1 bins.
#[derive(Clone)]
pub(crate) struct RealFft {
    plans: Arc<RealPlans>,
    scratch: Vec<Complex>,
}

impl RealFft {
    /// Make one, and clone it for each thread.
    pub(crate) fn new(length: usize) -> Result<Self> {
        let plans = kept_plans(length)?;
        Ok(Self { scratch: complex_zeros(plans.forward.get_scratch_len())?, plans })
    }

    /// A spectrum of zeros.
    pub(crate) fn spectrum(&self) -> Result<Vec<Complex>> {
        complex_zeros(self.plans.forward.complex_len())
    }

    /// Writes Σ xₜ·e^(−2πi·jt/n) to `spectrum`, and leaves `series` spoilt.
    pub(crate) fn forward(&mut self, series: &mut [f64], spectrum: &mut [Complex]) {
        self.plans
            .forward
            .process_with_scratch(series, spectrum, &mut self.scratch)
            .expect("the lengths are the plan's");
    }

    /// Writes n times the series that has this spectrum, and leaves `spectrum` spoilt.
    /// The imaginary parts of the bins that must be real are ignored.
    pub(crate) fn inverse(&mut self, spectrum: &mut [Complex], series: &mut [f64]) {
        spectrum[0].im = 0.0;
        if series.len().is_multiple_of(2) {
            spectrum[series.len() / 2].im = 0.0;
        }
        let make = || Ok(RealFftPlanner::new().plan_fft_inverse(series.len()));
        let plan = self.plans.inverse.get(make).expect("planning gives no error");
        self.scratch.resize(self.scratch.len().max(plan.get_scratch_len()), Complex::ZERO);
        plan.process_with_scratch(spectrum, series, &mut self.scratch).expect("the lengths are the plan's");
    }
}
