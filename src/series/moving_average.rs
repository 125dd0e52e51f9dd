//! Moving averages, and linear filters with any weights.

use std::fmt::Display;

use ndarray::Array2;

use super::convolution::convolve;
use crate::numeric::scale::unit_factor;
use crate::numeric::window::window_sums_with;
use crate::runtime::{Result, Table, check, ensure, memory};

/// The weights of a moving average.
#[derive(Debug, Clone, Copy)]
pub enum Window<'a> {
    /// m weights of 1/m.
    Equal(usize),
    /// These weights as they are. The first meets the latest value.
    Weights(&'a [f64]),
}

/// Options of [`moving_average`].
#[derive(Debug, Clone, Copy)]
pub struct MovingAverageOptions {
    /// 2, the default, centres the window on the row. 1 ends it there.
    pub sides: usize,
    /// Wrap the window round the ends.
    pub circular: bool,
}

impl Default for MovingAverageOptions {
    fn default() -> Self {
        Self { sides: 2, circular: false }
    }
}

/// Σⱼ wⱼ·xₜ₊ₒ₋ⱼ for each t, with o = ⌊m/2⌋ for two sides and 0 for one. It is NaN where the window leaves the series.
///
/// An equal window costs O(n), and its mean depends only on the values inside it.
pub fn moving_average(x: &[f64], window: Window, options: &MovingAverageOptions) -> Result<Vec<f64>> {
    Ok(moving_average_columns(x, window, options)?.into_raw_vec_and_offset().0)
}

/// The [`moving_average`] of each column.
pub fn moving_average_columns<'a>(
    x: impl Into<Table<'a>>,
    window: Window,
    options: &MovingAverageOptions,
) -> Result<Array2<f64>> {
    let x = x.into();
    let (n, m) = (x.rows(), window.len());
    ensure!(matches!(options.sides, 1 | 2), "sides must be 1 or 2, not {}", options.sides);
    ensure!(m >= 1, "window must be at least 1 row long");
    ensure!(m <= n, "x needs at least {m} values to fill the window, but has {n}");
    if let Window::Weights(weights) = window {
        check::finite("window", weights)?;
    }
    x.each_column(n, 2, &|j, column, out| filter(&x.describe("x", j), column, window, options, out))
}

fn filter(
    name: &dyn Display,
    x: &[f64],
    window: Window,
    options: &MovingAverageOptions,
    out: &mut [f64],
) -> Result<()> {
    let (n, overhang) = (x.len(), window.len() - 1);
    let ahead = if options.sides == 2 { window.len() / 2 } else { 0 };
    if !window.slide(x, &mut out[overhang - ahead..n - ahead])? {
        check::finite(name, x)?;
    }
    if options.circular && overhang > 0 {
        let mut ends = memory::zeros(overhang)?;
        window.slide(&[&x[n - overhang..], &x[..overhang]].concat(), &mut ends)?;
        out[n - ahead..].copy_from_slice(&ends[..ahead]);
        out[..overhang - ahead].copy_from_slice(&ends[ahead..]);
    } else {
        out[n - ahead..].fill(f64::NAN);
        out[..overhang - ahead].fill(f64::NAN);
    }
    Ok(())
}

impl Window<'_> {
    fn len(self) -> usize {
        match self {
            Self::Equal(length) => length,
            Self::Weights(weights) => weights.len(),
        }
    }

    /// Writes the result of each window that lies inside `x`, and returns whether `x` is finite.
    fn slide(self, x: &[f64], out: &mut [f64]) -> Result<bool> {
        let m = self.len();
        if let Self::Weights(weights) = self {
            return if check::all_finite(x) { convolve(x, weights, out).map(|()| true) } else { Ok(false) };
        }
        // Shrunk by a power of two, the terms cannot add up to more than the largest of them.
        let shrink = unit_factor(2.0 * m as f64);
        let count = m as f64 * shrink;
        window_sums_with(x, m, out, |value| value * shrink, |sum, _| sum / count)
    }
}
