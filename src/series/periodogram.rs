//! The periodogram: how a series' variance is spread over frequencies.

use std::f64::consts::{PI, TAU};
use std::fmt::Display;

use ndarray::{Array1, Array2, Axis};

use super::detrend::Line;
use super::{MovingAverageOptions, Window, each_column, moving_average};
use crate::numeric::centering::Centering;
use crate::numeric::fft::{Complex, RealFft};
use crate::numeric::simd::vectorized;
use crate::runtime::{Result, Table, check, ensure, memory, parallel};

/// From this length on, the even and the odd rows are transformed side by side.
const LEAST_SPLIT: usize = 1 << 15;
/// The bins whose rotations come from one table and one further rotation.
const BINS: usize = 512;

/// Options of [`periodogram`].
#[derive(Debug, Clone)]
pub struct PeriodogramOptions {
    /// The rows in a unit of time, by default 1.
    pub rate: f64,
    /// `Some(0)`, the default, removes the mean, and `Some(1)` the least-squares line.
    pub detrend: Option<usize>,
    /// The share of the series under a cosine taper, half at each end. 1 is the periodic Hann window.
    pub taper: f64,
    /// The odd widths of modified Daniell smoothers, applied in turn.
    pub spans: Vec<usize>,
}

impl Default for PeriodogramOptions {
    fn default() -> Self {
        Self { rate: 1.0, detrend: Some(0), taper: 0.0, spans: Vec::new() }
    }
}

/// A one-sided spectral density; for a table, a column for each series.
#[derive(Debug, Clone, PartialEq)]
pub struct Spectrum<Values = Array1<f64>> {
    /// j·rate/n for j = 0…⌊n/2⌋.
    pub frequencies: Vec<f64>,
    /// The variance in a unit of frequency.
    pub power: Values,
}

/// |Σ wₜ·xₜ·e^(−2πi·jt/n)|²/(rate·Σw²), doubled except at j = 0 and n/2. The cost is O(n log n), with no padding.
pub fn periodogram(x: &[f64], options: &PeriodogramOptions) -> Result<Spectrum> {
    let Spectrum { frequencies, power } = periodogram_columns(x, options)?;
    Ok(Spectrum { frequencies, power: power.remove_axis(Axis(1)) })
}

/// The [`periodogram`] of each column.
pub fn periodogram_columns<'a>(x: impl Into<Table<'a>>, options: &PeriodogramOptions) -> Result<Spectrum<Array2<f64>>> {
    let x = x.into();
    let n = x.rows();
    check::min_length("x", n, 2)?;
    check::positive("rate", options.rate)?;
    check::probability("taper", options.taper)?;
    ensure!(options.detrend.is_none_or(|degree| degree <= 1), "detrend must be 0, 1 or None");
    for &span in &options.spans {
        ensure!(span % 2 == 1 && (3..=n).contains(&span), "spans must be odd, and from 3 to {n}, not {span}");
    }
    let taper = Taper::new(n, options.taper)?;
    let power = each_column(x, n / 2 + 1, 8, &|name, column, out| density(name, column, &taper, options, out))?;
    let step = options.rate / n as f64;
    Ok(Spectrum { frequencies: memory::collect((0..power.nrows()).map(|j| j as f64 * step))?, power })
}

fn density(name: &dyn Display, x: &[f64], taper: &Taper, options: &PeriodogramOptions, out: &mut [f64]) -> Result<()> {
    check::finite(name, x)?;
    let n = x.len();
    let line = match options.detrend {
        None => Line::level(Centering::of(x).about_zero()),
        Some(0) => Line::level(Centering::of(x)),
        Some(_) => Line::fit(x),
    };
    if n >= LEAST_SPLIT && n.is_multiple_of(2) {
        let half = |first| move || transform::<2>(x, first, line, taper);
        let (even, odd) = parallel::join(2 * n, half(0), half(1))?;
        join_halves(&even, &odd, out);
    } else {
        out.iter_mut().zip(transform::<1>(x, 0, line, taper)?).for_each(|(power, bin)| *power = bin.norm_sqr());
    }
    if options.detrend.is_some() && !options.spans.is_empty() {
        out[0] = out[1];
    } else if options.detrend.is_some() && options.taper == 0.0 {
        out[0] = 0.0;
    }
    smooth(out, n, &options.spans)?;
    let (share, unit) = (2.0 / taper.squares / options.rate, 1.0 / line.centering.factor);
    out[0] /= 2.0;
    if n.is_multiple_of(2) {
        out[n / 2] /= 2.0;
    }
    vectorized(
        #[inline(always)]
        || out.iter_mut().for_each(|power| *power = *power * share * unit * unit),
    );
    check::in_range(name, out)
}

/// The transform of every `STEP`-th detrended and tapered value, from row `first`.
fn transform<const STEP: usize>(x: &[f64], first: usize, line: Line, taper: &Taper) -> Result<Vec<Complex>> {
    let mut series = memory::zeros(x.len() / STEP)?;
    vectorized(
        #[inline(always)]
        || {
            for (at, (slot, rows)) in series.iter_mut().zip(x.as_chunks::<STEP>().0).enumerate() {
                let value = if first == 0 { rows[0] } else { rows[STEP - 1] };
                *slot = line.scaled_residual((at * STEP + first) as i64 as f64, value);
            }
        },
    );
    for (distance, weight) in taper.ramp.iter().enumerate() {
        for t in [distance, x.len() - distance] {
            if t % STEP == first && t < x.len() {
                series[t / STEP] *= weight;
            }
        }
    }
    let mut fft = RealFft::new(series.len())?;
    let mut spectrum = fft.spectrum()?;
    fft.forward(&mut series, &mut spectrum);
    Ok(spectrum)
}

/// With ω = e^(−2πi/n), bin j is Eⱼ + ωʲ·Oⱼ, and bin n/2 − j is the conjugate of Eⱼ − ωʲ·Oⱼ.
fn join_halves(even: &[Complex], odd: &[Complex], power: &mut [f64]) {
    let half = power.len() - 1;
    let rotation = |bin: usize| Complex::cis(-PI * bin as f64 / half as f64);
    let table: [Complex; BINS] = std::array::from_fn(rotation);
    let (mut low, mut high) = ([0.0; BINS], [0.0; BINS]);
    for (index, (even, odd)) in even.chunks(BINS).zip(odd.chunks(BINS)).enumerate() {
        let (start, count) = (index * BINS, even.len().min(odd.len()).min(BINS));
        let base = rotation(start);
        vectorized(
            #[inline(always)]
            || {
                for j in 0..count {
                    let turned = odd[j] * (table[j] * base);
                    (low[j], high[j]) = ((even[j] + turned).norm_sqr(), (even[j] - turned).norm_sqr());
                }
                power[start..start + count].copy_from_slice(&low[..count]);
                power[..=half - start].iter_mut().rev().zip(&high[..count]).for_each(|(slot, value)| *slot = *value);
            },
        );
    }
}

/// A modified Daniell window is the mean of two neighbouring equal windows, so a tall peak leaves no trace outside it.
fn smooth(power: &mut [f64], n: usize, spans: &[usize]) -> Result<()> {
    for span in spans {
        let circle = memory::collect((0..n).map(|j| power[j.min(n - j)]))?;
        let means =
            moving_average(&circle, Window::Equal(span - 1), &MovingAverageOptions { sides: 2, circular: true })?;
        let earlier = std::iter::once(&means[n - 1]).chain(&means);
        power.iter_mut().zip(means.iter().zip(earlier)).for_each(|(slot, (a, b))| *slot = 0.5 * (a + b));
    }
    Ok(())
}

/// The weights that are under 1, by their distance from row 0 round the circle, and the sum of all squared weights.
struct Taper {
    ramp: Vec<f64>,
    squares: f64,
}

impl Taper {
    fn new(n: usize, share: f64) -> Result<Self> {
        let width = n as f64 * share;
        let weight = |distance| if distance == 0 { 0.0 } else { 0.5 - 0.5 * (TAU * distance as f64 / width).cos() };
        let ramp = memory::collect((0..(width / 2.0).ceil() as usize).map(weight))?;
        let lost: f64 = ramp.iter().skip(1).map(|weight| 2.0 * (1.0 - weight * weight)).sum();
        Ok(Self { squares: n as f64 - lost - ramp.len().min(1) as f64, ramp })
    }
}
