//! Iterated amplitude-adjusted surrogates (Schreiber and Schmitz).
//!
//! From a shuffle, two projections alternate: one restores the spectrum, and the other the values.

use super::fourier::Transform;
use super::generator::{Draw, Recipe};
use super::options::SurrogateOptions;
use super::ranking::Ranker;
use crate::dynamics::Series;
use crate::numeric::fft::Complex;
use crate::numeric::random::{Stream, shuffle};
use crate::numeric::simd::vectorized;
use crate::numeric::sort::{argsort, gather};
use crate::numeric::sum::sums;
use crate::runtime::{Result, memory, progress};

/// The rounds stop once one shrinks the mismatch by less than this share.
const LEAST_GAIN: f64 = 1e-4;

struct Column {
    spectrum: Vec<Complex>,
    standardized: Vec<f64>,
    /// The standardised and the original values, ascending.
    levels: Vec<f64>,
    originals: Vec<f64>,
}

pub(super) struct Iaaft {
    transform: Transform,
    columns: Vec<Column>,
    max_iterations: usize,
}

struct Scratch {
    transform: Transform,
    rankers: Vec<Ranker>,
    /// For each bin, the common rotation of the data's spectra that is nearest to the current ones, at any length.
    rotations: Vec<Complex>,
    spectrum: Vec<Complex>,
    /// The columns after the projection on the spectrum.
    projected: Vec<f64>,
}

impl Iaaft {
    pub(super) fn new(columns: &[Vec<f64>], options: &SurrogateOptions) -> Result<Self> {
        let mut transform = Transform::new(columns[0].len(), options.keep)?;
        let prepare = |column: &Vec<f64>| {
            let (series, sorted) = (Series::new(column)?, argsort(column)?);
            let (spectrum, standardized) = (transform.spectrum_of(&series)?, series.standardized()?);
            let levels = gather(&standardized, &sorted.order)?;
            Ok(Column { spectrum, standardized, levels, originals: sorted.values })
        };
        let columns = columns.iter().map(prepare).collect::<Result<_>>()?;
        Ok(Self { transform, columns, max_iterations: options.max_iterations })
    }

    fn iterate(&self, scratch: &mut Scratch, stream: &Stream, current: &mut [f64]) -> Result<()> {
        let n = self.transform.rows;
        for (column, current) in self.columns.iter().zip(current.chunks_mut(n)) {
            current.copy_from_slice(&column.standardized);
            shuffle(&mut stream.clone(), current);
        }
        let mut previous = f64::INFINITY;
        for round in 0..self.max_iterations {
            progress::checkpoint()?;
            self.restore_spectra(scratch, current);
            for (index, (column, ranker)) in self.columns.iter().zip(&mut scratch.rankers).enumerate() {
                let projected = &scratch.projected[index * n..][..n];
                if round == 0 {
                    ranker.rank(projected)
                } else {
                    ranker.rank_again(projected)
                }
                ranker.remap(&column.levels, &mut current[index * n..]);
            }
            let change = sums([current, &scratch.projected], |[a, b]| [(a - b) * (a - b)])[0].sqrt();
            if change >= (1.0 - LEAST_GAIN) * previous {
                break;
            }
            previous = change;
        }
        for ((column, ranker), out) in self.columns.iter().zip(&scratch.rankers).zip(current.chunks_mut(n)) {
            ranker.remap(&column.originals, out);
        }
        Ok(())
    }

    /// Writes the nearest series that have the data's amplitudes and phase differences, and spoils `current`.
    fn restore_spectra(&self, scratch: &mut Scratch, current: &mut [f64]) {
        let Scratch { transform: Transform { fft, rows, held }, rotations, spectrum, projected, .. } = scratch;
        rotations.fill(Complex::ZERO);
        for (column, current) in self.columns.iter().zip(current.chunks_mut(*rows)) {
            fft.forward(current, spectrum);
            vectorized(
                #[inline(always)]
                || add_cross_spectrum(spectrum, &column.spectrum, rotations),
            );
        }
        rotations[..*held].fill(Complex::ONE);
        for (column, projected) in self.columns.iter().zip(projected.chunks_mut(*rows)) {
            vectorized(
                #[inline(always)]
                || rotate(&column.spectrum, rotations, spectrum),
            );
            fft.inverse(spectrum, projected);
        }
    }
}

#[inline(always)]
fn add_cross_spectrum(current: &[Complex], data: &[Complex], sums: &mut [Complex]) {
    for (sum, (current, data)) in sums.iter_mut().zip(current.iter().zip(data)) {
        *sum += current * data.conj();
    }
}

/// Turns each bin of the data by the angle of its rotation; by none where that is 0.
#[inline(always)]
fn rotate(data: &[Complex], rotations: &[Complex], out: &mut [Complex]) {
    for (bin, (&data, &rotation)) in out.iter_mut().zip(data.iter().zip(rotations)) {
        // The nudge is lost in any rotation that is not rounding itself.
        let rotation = Complex::new(rotation.re + 1e-150, rotation.im);
        *bin = data * rotation * rotation.norm_sqr().sqrt().recip();
    }
}

impl Recipe for Iaaft {
    fn drawer(&self) -> Result<Draw<'_>> {
        let Transform { fft, rows, .. } = &self.transform;
        let mut scratch = Scratch {
            transform: self.transform.clone(),
            rankers: self.columns.iter().map(|_| Ranker::new(*rows)).collect::<Result<_>>()?,
            rotations: fft.spectrum()?,
            spectrum: fft.spectrum()?,
            projected: memory::zeros(rows * self.columns.len())?,
        };
        Ok(Box::new(move |streams, replicate, out| self.iterate(&mut scratch, &streams.stream(replicate), out)))
    }

    fn cost(&self) -> usize {
        10 * self.max_iterations.min(25)
    }
}
