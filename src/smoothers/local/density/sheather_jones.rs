//! The solve-the-equation bandwidth of Sheather and Jones (1991). Lengths here are in units of the data's spread.

use std::f64::consts::PI;

use super::pairs::Pairs;
use super::sample::Sample;
use crate::numeric::scalar_search::find_root;
use crate::runtime::{Result, ensure};

/// The bandwidth, given the lesser of the standard deviation and the IQR/1.349.
pub(super) fn bandwidth(sample: &Sample, spread: f64) -> Result<f64> {
    let (n, (low, high)) = (sample.effective_size(), sample.ranges[0]);
    ensure!(
        spread > 1e-90 * (high - low) && spread > 1e-300,
        "the spread of x is too small for float64: give a bandwidth"
    );
    let mut pairs = Pairs::new(sample, spread);
    let fourth = pairs.functional(4, 1.24 * n.powf(-1.0 / 7.0))?;
    let sixth = pairs.functional(6, 1.23 * n.powf(-1.0 / 9.0))?;
    let pilot_factor = 1.357 * (-fourth / sixth).powf(1.0 / 7.0);
    // The logarithm of the equation's right side over its left.
    let mut excess = |log: f64| -> Result<f64> {
        let roughness = pairs.functional(4, pilot_factor * (log * 5.0 / 7.0).exp())?;
        Ok(-0.2 * (2.0 * PI.sqrt() * n * roughness).ln() - log)
    };
    let start = (2.0 * n.powf(-0.2)).ln();
    let mut near = (start, excess(start)?);
    let step = 1.2_f64.ln().copysign(near.1);
    loop {
        let far = (near.0 + step, excess(near.0 + step)?);
        ensure!(far.1.is_finite(), "the Sheather-Jones equation has no root for x: give another bandwidth");
        if (far.1 > 0.0) != (near.1 > 0.0) {
            return Ok(spread * find_root(excess, near, far, 1e-5)?.exp());
        }
        near = far;
    }
}
