//! The power spectrum of a long series from the spectra of its parts, whose transforms fit the cache and share the threads.

use std::f64::consts::TAU;

use crate::numeric::fft::{Complex, RealFft};
use crate::numeric::simd::{update, vectorized};
use crate::runtime::blank::Blank;
use crate::runtime::{Result, memory, parallel};

/// The most parts that a series is dealt out to.
pub(super) const MOST_PARTS: usize = 8;
/// The bins whose rotations come from one table and one further rotation.
const BINS: usize = 128;

/// Writes the spectra of two parts of an odd length L, or of a last one, for the price of one: woven together, they
/// make a series of even length. Bin j of the second comes out turned by e^(−πi·j/L).
pub(super) fn transform_pair(fft: &mut RealFft, parts: &[Vec<f64>], spectra: Blank<Complex>) -> Result<()> {
    let (first, last) = (&parts[0], &parts[parts.len() - 1]);
    let mut woven = memory::collect(first.iter().zip(last).map(|(&a, &b)| [a, b]))?;
    let mut both = fft.spectrum()?;
    fft.forward(woven.as_flattened_mut(), &mut both);
    for (spectrum, sign) in spectra.chunks(first.len() / 2 + 1).zip([0.5, -0.5]) {
        spectrum.collect(both.iter().zip(both.iter().rev()).map(|(bin, mirror)| bin * 0.5 + mirror.conj() * sign));
    }
    Ok(())
}

/// With Yᵣ the spectrum of the rows r, r + R, …, and ω = e^(−2πi/n), the bins j, j + n/R, … of the whole are the
/// transform over r of ωʳʲ·Yᵣ(j). Those above n/2 mirror the ones below.
pub(super) fn join_parts(
    spectra: &[Complex],
    parts: usize,
    are_paired: bool,
    n: usize,
    power: &mut [f64],
) -> Result<()> {
    let (length, bins) = (n / parts, spectra.len() / parts);
    let rotation = |steps: usize| Complex::cis(-TAU * steps as f64 / n as f64);
    // ωʳʲ, less the turn that the second of a pair has had.
    let turn = |r: usize, j: usize| {
        let done = if are_paired && r % 2 == 1 { parts as f64 / 2.0 } else { 0.0 };
        Complex::cis(-TAU * (r as f64 - done) * j as f64 / n as f64)
    };
    let table: Vec<_> = (0..parts * BINS).map(|at| turn(at / BINS, at % BINS)).collect();
    let roots: Vec<_> = (0..parts * parts).map(|at| rotation(at / parts * (at % parts) % parts * length)).collect();
    let mut runs = Run::of_power(power, parts, length);
    let blocks =
        (0..bins.div_ceil(BINS)).map(|block| (block, runs.each_mut().map(|run| run.split_off((block + 1) * BINS))));
    let scratch = || Ok(([[[0.0; BINS]; 2]; MOST_PARTS], [[0.0; BINS]; 4]));
    parallel::for_each_with(blocks, 3 * parts * BINS, scratch, |(turned, sums), (block, mut runs)| {
        let (mut base, mut next_base, stride) = (Complex::ONE, turn(1, block * BINS), turn(2, block * BINS));
        for (([re, im], spectrum), table) in turned.iter_mut().zip(spectra.chunks(bins)).zip(table.chunks(BINS)) {
            let places = re.iter_mut().zip(im).zip(&spectrum[block * BINS..]).zip(table);
            vectorized(
                #[inline(always)]
                move || {
                    for (((re, im), bin), step) in places {
                        Complex { re: *re, im: *im } = bin * (step * base);
                    }
                },
            );
            (base, next_base) = (next_base, base * stride);
        }
        for (r, roots) in roots.chunks(parts).enumerate().take(parts / 2 + 1) {
            multiply(turned, roots, sums);
            // The roots of row −r are the conjugates of those of row r, so the two share their products.
            let mirror = (0 < r && 2 * r < parts).then_some((parts - r, -1.0));
            for (row, sign) in [(r, 1.0)].into_iter().chain(mirror) {
                let Run { bins, first, is_mirrored } = &mut runs[row];
                let columns = sums.each_ref().map(|sums| &sums[*first % BINS..]);
                update(bins, columns, move |_, [re_cos, im_cos, re_sin, im_sin]| {
                    (re_cos - sign * im_sin).powi(2) + (im_cos + sign * re_sin).powi(2)
                });
                if *is_mirrored {
                    bins.reverse();
                }
            }
        }
        Ok(())
    })
}

/// The bins of the whole that one r gives, for j from `first` on.
#[derive(Default)]
struct Run<'a> {
    bins: &'a mut [f64],
    first: usize,
    /// Whether they lie above n/2, and so are written backwards.
    is_mirrored: bool,
}

impl<'a> Run<'a> {
    /// Every bin belongs to one run. Of a bin and its mirror image, the lower r has it.
    fn of_power(mut power: &'a mut [f64], parts: usize, length: usize) -> [Self; MOST_PARTS] {
        let mut runs: [Self; MOST_PARTS] = Default::default();
        for (r, mirror) in (0..parts.div_ceil(2)).map(|r| (r, parts - 1 - r)) {
            let mut take = |count: usize| power.split_off_mut(..count).expect("the runs add up to the bins");
            runs[r] = Self { bins: take(length / 2 + 1), first: 0, is_mirrored: false };
            if mirror > r {
                let first = usize::from(2 * mirror > parts);
                runs[mirror] = Self { bins: take(length - length / 2 - first), first, is_mirrored: true };
            }
        }
        runs
    }

    /// Takes off the bins for j below `end`.
    fn split_off(&mut self, end: usize) -> Self {
        let (count, length) = ((end - self.first).min(self.bins.len()), self.bins.len());
        let bins =
            if self.is_mirrored { self.bins.split_off_mut(length - count..) } else { self.bins.split_off_mut(..count) };
        Self { bins: bins.unwrap_or_default(), first: std::mem::replace(&mut self.first, end), ..*self }
    }
}

/// Writes the sums over the parts of re·cos, im·cos, re·sin and im·sin, for roots cos + i·sin.
fn multiply(values: &[[[f64; BINS]; 2]], roots: &[Complex], sums: &mut [[f64; BINS]; 4]) {
    const WIDTH: usize = 8;
    vectorized(
        #[inline(always)]
        || {
            for chunk in 0..BINS / WIDTH {
                let mut totals = [[0.0; WIDTH]; 4];
                for (values, root) in values.iter().zip(roots) {
                    for k in 0..4 {
                        let (factor, values) =
                            ([root.re, root.im][k / 2], &values[k % 2].as_chunks::<WIDTH>().0[chunk]);
                        for lane in 0..WIDTH {
                            totals[k][lane] = factor.mul_add(values[lane], totals[k][lane]);
                        }
                    }
                }
                for k in 0..4 {
                    sums[k].as_chunks_mut().0[chunk] = totals[k];
                }
            }
        },
    );
}
