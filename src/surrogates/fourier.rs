//! Surrogates with random phases, plain and amplitude-adjusted (Theiler and others; Prichard and Theiler).
//!
//! Every transform has the exact length of the data: padding would add structure that they lack.

use std::f64::consts::FRAC_PI_4;
use std::ops::Range;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::generator::{Draw, Recipe};
use super::ranking::Ranker;
use crate::dynamics::Series;
use crate::numeric::elementary::polynomial;
use crate::numeric::fft::{Complex, RealFft};
use crate::numeric::random::{Stream, shuffle};
use crate::numeric::simd::vectorized;
use crate::numeric::sort::{Sorted, argsort};
use crate::runtime::{Result, memory};

/// The transform for one length, and the leading bins that keep their phases.
#[derive(Clone)]
pub(super) struct Transform {
    pub(super) fft: RealFft,
    pub(super) rows: usize,
    pub(super) held: usize,
}

impl Transform {
    pub(super) fn new(rows: usize, keep: f64) -> Result<Self> {
        let held = (0..=rows / 2).take_while(|&bin| bin as f64 / rows as f64 <= keep).count();
        Ok(Self { fft: RealFft::new(rows)?, rows, held })
    }

    /// The spectrum whose inverse transform is the standardised series.
    pub(super) fn spectrum_of(&mut self, series: &Series) -> Result<Vec<Complex>> {
        let mut spectrum = self.fft.spectrum()?;
        self.fft.forward(&mut series.standardized()?, &mut spectrum);
        spectrum.iter_mut().for_each(|bin| *bin /= self.rows as f64);
        Ok(spectrum)
    }
}

/// A uniform angle for each bin, in 2³² parts of a turn.
struct Angles(Vec<[i32; 2]>);

impl Angles {
    fn new(rows: usize) -> Result<Self> {
        memory::zeros(rows / 4 + 1).map(Self)
    }

    fn draw(&mut self, stream: &mut Stream) {
        for pair in &mut self.0 {
            let word = stream.next_u64();
            *pair = [word as i32, (word >> 32) as i32];
        }
    }

    /// Turns the free bins. The last bin of an even length must stay real, so it only gets a sign.
    fn turn(&self, transform: &Transform, spectrum: &mut [Complex]) {
        let (angles, free) = (self.0.as_flattened(), transform.held..transform.rows.div_ceil(2));
        vectorized(
            #[inline(always)]
            || spectrum[free.clone()].iter_mut().zip(&angles[free.clone()]).for_each(|(bin, &turn)| *bin *= unit(turn)),
        );
        if transform.rows.is_multiple_of(2) && angles[free.end] < 0 {
            spectrum[free.end] = -spectrum[free.end];
        }
    }
}

/// The point of the unit circle at this angle: Taylor's series at a quarter of it, squared twice.
#[inline(always)]
fn unit(angle: i32) -> Complex {
    const fn series(first_power: usize) -> [f64; 8] {
        let (mut terms, mut k) = ([1.0; 8], 1);
        while k < terms.len() {
            let power = (2 * k + first_power) as f64;
            terms[k] = -terms[k - 1] / (power * (power - 1.0));
            k += 1;
        }
        terms
    }
    let quarter = f64::from(angle) * (FRAC_PI_4 / (1_u64 << 31) as f64);
    let square = quarter * quarter;
    let (cos, sin) = (polynomial(square, &const { series(0) }), quarter * polynomial(square, &const { series(1) }));
    let doubled = |cos: f64, sin: f64| ((cos - sin) * (cos + sin), 2.0 * cos * sin);
    let (cos, sin) = doubled(cos, sin);
    let (cos, sin) = doubled(cos, sin);
    Complex::new(cos, sin)
}

/// Keeps the mean, the periodogram and, among the columns, every cross-spectrum.
pub(super) struct Fourier {
    transform: Transform,
    columns: Vec<(Series, Vec<Complex>)>,
}

impl Fourier {
    pub(super) fn new(columns: &[Vec<f64>], keep: f64) -> Result<Self> {
        let mut transform = Transform::new(columns[0].len(), keep)?;
        let with_spectrum = |column: &Vec<f64>| {
            let series = Series::new(column)?;
            transform.spectrum_of(&series).map(|spectrum| (series, spectrum))
        };
        Ok(Self { columns: columns.iter().map(with_spectrum).collect::<Result<_>>()?, transform })
    }
}

impl Recipe for Fourier {
    fn drawer(&self) -> Result<Draw<'_>> {
        let mut transform = self.transform.clone();
        let (mut angles, mut spectrum) = (Angles::new(transform.rows)?, transform.fft.spectrum()?);
        Ok(Box::new(move |streams, replicate, out| {
            angles.draw(&mut streams.stream(replicate));
            for ((series, original), out) in self.columns.iter().zip(out.chunks_mut(transform.rows)) {
                spectrum.copy_from_slice(original);
                angles.turn(&transform, &mut spectrum);
                transform.fft.inverse(&mut spectrum, out);
                let (deviation, mean, unit) = (series.deviation, series.mean, series.factor.recip());
                vectorized(
                    #[inline(always)]
                    || out.iter_mut().for_each(|value| *value = (*value * deviation + mean) * unit),
                );
            }
            Ok(())
        }))
    }

    fn cost(&self) -> usize {
        5
    }
}

/// Keeps the values, and roughly the periodogram.
pub(super) struct Aaft {
    transform: Transform,
    /// Each column in order, with the ranks of its groups of tied values.
    columns: Vec<(Sorted, Vec<Range<usize>>)>,
}

impl Aaft {
    pub(super) fn new(columns: &[Vec<f64>], keep: f64) -> Result<Self> {
        let with_ties = |column: &Vec<f64>| {
            let (sorted, mut end) = (argsort(column)?, 0);
            let groups = sorted.values.chunk_by(|a, b| a == b).map(|group| {
                end += group.len();
                end - group.len()..end
            });
            let ties = groups.filter(|ranks| ranks.len() > 1).collect();
            Ok((sorted, ties))
        };
        let transform = Transform::new(columns[0].len(), keep)?;
        Ok(Self { transform, columns: columns.iter().map(with_ties).collect::<Result<_>>()? })
    }
}

impl Recipe for Aaft {
    fn drawer(&self) -> Result<Draw<'_>> {
        let (mut transform, n) = (self.transform.clone(), self.transform.rows);
        let (mut angles, mut spectrum, mut ranker) = (Angles::new(n)?, transform.fft.spectrum()?, Ranker::new(n)?);
        let (mut gaussian, mut rows) = (memory::zeros::<f64>(n)?, memory::zeros::<u32>(n)?);
        Ok(Box::new(move |streams, replicate, out| {
            let mut stream = streams.stream(replicate);
            angles.draw(&mut stream);
            for ((sorted, ties), out) in self.columns.iter().zip(out.chunks_mut(n)) {
                // Ranking tied values by their position would add a trend, and so correlation.
                rows.copy_from_slice(&sorted.order);
                ties.iter().for_each(|ranks| shuffle(&mut stream, &mut rows[ranks.clone()]));
                out.iter_mut().for_each(|draw| *draw = stream.sample(StandardNormal));
                ranker.rank(out);
                ranker.rows().zip(&rows).for_each(|(draw, &row)| gaussian[row as usize] = out[draw]);
                transform.fft.forward(&mut gaussian, &mut spectrum);
                angles.turn(&transform, &mut spectrum);
                transform.fft.inverse(&mut spectrum, &mut gaussian);
                ranker.rank(&gaussian);
                ranker.remap(&sorted.values, out);
            }
            Ok(())
        }))
    }

    fn cost(&self) -> usize {
        20
    }
}
