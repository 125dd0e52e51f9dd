//! The periodogram: how a series' variance is spread over frequencies.

use std::f64::consts::TAU;
use std::fmt::Display;

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::detrend::Line;
use super::split_transform::{MOST_PARTS, join_parts, transform_pair};
use super::{MovingAverageOptions, Window, moving_average};
use crate::numeric::centering::Centering;
use crate::numeric::fft::{Complex, RealFft};
use crate::numeric::simd::vectorized;
use crate::runtime::{Columns, Result, Table, blank, check, ensure, memory, parallel, pass};

/// The fewest values in a part of a long series.
const LEAST_PART: usize = 1 << 13;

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
    let step = options.rate / n as f64;
    let power =
        x.each_column(n / 2 + 1, 8, &|j, column, out| density(&x.describe("x", j), column, &taper, options, out))?;
    Ok(Spectrum { frequencies: pass::collect(n / 2 + 1, |bins| bins.map(|j| j as i64 as f64 * step))?, power })
}

fn density(name: &dyn Display, x: &[f64], taper: &Taper, options: &PeriodogramOptions, out: &mut [f64]) -> Result<()> {
    let (n, centering) = (x.len(), Centering::checked(name, x)?);
    let line = match options.detrend {
        None => Line::level(centering.about_zero()),
        Some(0) => Line::level(centering),
        Some(_) => Line::fit(x),
    };
    squared_transform(x, line, taper, out)?;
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
    pass::update(out, move |power| power * share * unit * unit);
    check::in_range(name, out)
}

/// Writes the squared moduli of the transform of the detrended and tapered series.
fn squared_transform(x: &[f64], line: Line, taper: &Taper, power: &mut [f64]) -> Result<()> {
    let n = x.len();
    // Parts of odd length must be paired, and an odd count of parts leaves a thread idle.
    let divisors = (1..=MOST_PARTS.min(n / LEAST_PART)).filter(|&parts| n.is_multiple_of(parts));
    let parts =
        divisors.max_by_key(|parts| ((n / parts).is_multiple_of(2) && *parts > 1, parts % 2 == 0, *parts)).unwrap_or(1);
    let (length, bins) = (n / parts, n / parts / 2 + 1);
    let mut dealt =
        Columns::of(ArrayView2::from_shape((length, parts), x).expect("the parts divide n"))?.into_owned()?;
    let width = if parts > 2 && length % 2 == 1 { 2 } else { 1 };
    let spectra = blank::build(parts * bins, |spectra| {
        let work = dealt.chunks_mut(width).zip(spectra.chunks(width * bins)).enumerate();
        let scratch = || RealFft::new(width * length);
        parallel::for_each_with(work, 8 * width * length, scratch, |fft, (index, (group, spectra))| {
            for (values, part) in group.iter_mut().zip(index * width..) {
                prepare(values, (part, parts), line, taper);
            }
            if width == 2 {
                return transform_pair(fft, group, spectra);
            }
            fft.forward(&mut std::mem::take(&mut group[0]), spectra.collect(std::iter::repeat(Complex::ZERO)));
            Ok(())
        })
    })?;
    if parts == 1 {
        power.iter_mut().zip(spectra).for_each(|(power, bin)| *power = bin.norm_sqr());
        return Ok(());
    }
    join_parts(&spectra, parts, width == 2, n, power)
}

/// Detrends and tapers the rows `first`, `first` + `step`, … of the series.
fn prepare(values: &mut [f64], (first, step): (usize, usize), line: Line, taper: &Taper) {
    const BLOCK: usize = 1 << 20;
    let n = values.len() * step;
    for (block, values) in values.chunks_mut(BLOCK).enumerate() {
        let (start, step) = ((first + block * BLOCK * step) as f64, step as f64);
        // Only 32-bit integers turn into floats in vector registers.
        let residual =
            move |(value, at): (&mut f64, i32)| *value = line.scaled_residual(start + step * f64::from(at), *value);
        vectorized(
            #[inline(always)]
            move || values.iter_mut().zip(0..BLOCK as i32).for_each(residual),
        );
    }
    if !taper.ramp.is_empty() {
        for (value, t) in values.iter_mut().zip((first..).step_by(step)) {
            *value *= taper.ramp.get(t.min(n - t)).unwrap_or(&1.0);
        }
    }
}

/// A modified Daniell window is the mean of two neighbouring equal windows, so a tall peak leaves no trace outside it.
fn smooth(power: &mut [f64], n: usize, spans: &[usize]) -> Result<()> {
    for span in spans {
        let circle = pass::collect(n, |bins| bins.map(|j| power[j.min(n - j)]))?;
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
