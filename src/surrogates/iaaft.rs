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
use crate::numeric::sort::argsort;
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
    ranker: Ranker,
    /// For each bin, the common rotation of the data's spectra that is nearest to the current ones.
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
            let levels = memory::collect(sorted.order.iter().map(|&row| standardized[row as usize]))?;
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
        for _ in 0..self.max_iterations {
            progress::checkpoint()?;
            self.restore_spectra(scratch, current);
            let projected = scratch.projected.chunks(n);
            for ((column, projected), current) in self.columns.iter().zip(projected).zip(current.chunks_mut(n)) {
                scratch.ranker.remap(projected, &column.levels, current);
            }
            let change = sums([current, &scratch.projected], |[a, b]| [(a - b) * (a - b)])[0].sqrt();
            if change >= (1.0 - LEAST_GAIN) * previous {
                break;
            }
            previous = change;
        }
        for ((column, projected), out) in
            self.columns.iter().zip(scratch.projected.chunks(n)).zip(current.chunks_mut(n))
        {
            scratch.ranker.remap(projected, &column.originals, out);
        }
        Ok(())
    }

    /// Writes the nearest series that have the data's amplitudes and phase differences, and spoils `current`.
    fn restore_spectra(&self, scratch: &mut Scratch, current: &mut [f64]) {
        let Scratch { transform: Transform { fft, rows, held }, rotations, spectrum, projected, .. } = scratch;
        rotations.fill(Complex::ZERO);
        for (column, current) in self.columns.iter().zip(current.chunks_mut(*rows)) {
            fft.forward(current, spectrum);
            let bins = rotations.iter_mut().zip(spectrum.iter().zip(&column.spectrum));
            vectorized(
                #[inline(always)]
                || bins.for_each(|(sum, (now, data))| *sum += now * data.conj()),
            );
        }
        vectorized(
            #[inline(always)]
            || {
                for sum in rotations.iter_mut() {
                    let (vanishes, shrink) = (sum.norm_sqr() < f64::MIN_POSITIVE, sum.norm_sqr().sqrt().recip());
                    (sum.re, sum.im) = if vanishes { (1.0, 0.0) } else { (sum.re * shrink, sum.im * shrink) };
                }
            },
        );
        rotations[..*held].fill(Complex::ONE);
        for (column, projected) in self.columns.iter().zip(projected.chunks_mut(*rows)) {
            let bins = spectrum.iter_mut().zip(rotations.iter().zip(&column.spectrum));
            vectorized(
                #[inline(always)]
                || bins.for_each(|(bin, (rotation, data))| *bin = data * rotation),
            );
            fft.inverse(spectrum, projected);
        }
    }
}

impl Recipe for Iaaft {
    fn drawer(&self) -> Result<Draw<'_>> {
        let Transform { fft, rows, .. } = &self.transform;
        let mut scratch = Scratch {
            transform: self.transform.clone(),
            ranker: Ranker::new(*rows)?,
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
