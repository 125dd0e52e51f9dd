//! Power sums of sites, and the moments under a polynomial kernel that follow from them.

use crate::numeric::simd::{inlined, vectorized};
use crate::numeric::sum::totals;

/// Σ value·tᵏ for k < `N` and each of `C` channels of values.
pub(super) type PowerSums<const N: usize, const C: usize> = [[f64; C]; N];

/// Σ kernel·value·zʲ for j ≤ 4 and each channel, where z = (x − origin)/radius.
pub(crate) type Moments<const C: usize> = PowerSums<5, C>;

/// The moments of one channel.
#[inline(always)]
pub(crate) fn channel<const C: usize>(moments: &Moments<C>, channel: usize) -> [f64; 5] {
    moments.map(|moment| moment[channel])
}

/// Σ value·tᵏ for k < `N`, where t = (x − `origin`)·`scale`.
pub(super) fn power_sums<const N: usize>(x: &[f64], values: &[f64], origin: f64, scale: f64) -> [f64; N] {
    const BLOCK: usize = 1024;
    const WIDTH: usize = 4;
    let add = inlined(
        #[inline(always)]
        move |sums: &mut [[f64; WIDTH]; N], x: &[f64; WIDTH], values: &[f64; WIDTH]| {
            let (mut even, mut odd, mut square) = (*values, *values, [0.0; WIDTH]);
            for lane in 0..WIDTH {
                let t = (x[lane] - origin) * scale;
                (odd[lane], square[lane]) = (odd[lane] * t, t * t);
            }
            for [even_sums, odd_sums] in sums.as_chunks_mut().0 {
                for lane in 0..WIDTH {
                    even_sums[lane] += even[lane];
                    odd_sums[lane] += odd[lane];
                    (even[lane], odd[lane]) = (even[lane] * square[lane], odd[lane] * square[lane]);
                }
            }
        },
    );
    const { assert!(N.is_multiple_of(2)) };
    totals(x.chunks(BLOCK).zip(values.chunks(BLOCK)).map(|(x, values)| {
        let ((x, last_x), (values, last_values)) = (x.as_chunks(), values.as_chunks());
        let mut last = [[origin; WIDTH], [0.0; WIDTH]];
        (0..last_x.len()).for_each(|lane| (last[0][lane], last[1][lane]) = (last_x[lane], last_values[lane]));
        let mut sums = [[0.0; WIDTH]; N];
        vectorized(
            #[inline(always)]
            || {
                let mut local = [[0.0; WIDTH]; N];
                for (x, values) in x.iter().zip(values) {
                    add(&mut local, x, values);
                }
                add(&mut local, &last[0], &last[1]);
                sums = local;
            },
        );
        sums.map(|[a, b, c, d]| (a + b) + (c + d))
    }))
}

/// Moments under polynomials, added up. Each power's place within a vector of [`PowerSums`] has totals of its own, so
/// that no vector is read across two others.
#[derive(Clone, Copy, Default)]
pub(super) struct Weighing([[[f64; 4]; 3]; 4]);

impl Weighing {
    /// Adds the moments up to `H` under a polynomial, of the power sums whose vectors `sums` gives.
    #[inline(always)]
    pub(super) fn add<const N: usize, const C: usize, const H: usize>(
        &mut self,
        sums: impl Fn(usize) -> [f64; 4],
        coefficient: impl Fn(usize) -> f64,
    ) {
        let places = 4 / C;
        for k in 0..N - H {
            let coefficient = coefficient(k);
            for vector in 0..H * C / 4 + 1 {
                let (totals, sums) = (&mut self.0[k % places][vector], sums(k / places + vector));
                for lane in 0..4 {
                    totals[lane] = coefficient.mul_add(sums[lane], totals[lane]);
                }
            }
        }
    }

    /// Copies the totals that are in use.
    #[inline(always)]
    pub(super) fn copy_from<const C: usize, const H: usize>(&mut self, other: &Self) {
        for place in 0..4 / C {
            self.0[place][..=H * C / 4].copy_from_slice(&other.0[place][..=H * C / 4]);
        }
    }

    #[inline(always)]
    pub(super) fn moments<const C: usize>(&self) -> Moments<C> {
        let mut moments = [[0.0; C]; 5];
        for (place, totals) in self.0[..4 / C].iter().enumerate() {
            for (moment, total) in moments.as_flattened_mut().iter_mut().zip(&totals.as_flattened()[place * C..]) {
                *moment += total;
            }
        }
        moments
    }
}

/// The vector of this number in some power sums.
#[inline(always)]
pub(super) fn vector<const N: usize, const C: usize>(sums: &PowerSums<N, C>, number: usize) -> [f64; 4] {
    sums.as_flattened().as_chunks().0[number]
}

/// Turns moments of t into those of `slope`·t.
#[inline(always)]
pub(super) fn scaled<const N: usize, const C: usize>(mut moments: PowerSums<N, C>, slope: f64) -> PowerSums<N, C> {
    let mut power = slope;
    for moment in &mut moments[1..] {
        moment.iter_mut().for_each(|moment| *moment *= power);
        power *= slope;
    }
    moments
}

/// Turns moments of t into those of `offset` + t.
#[inline(always)]
pub(crate) fn shifted<const N: usize, const C: usize>(mut moments: PowerSums<N, C>, offset: f64) -> PowerSums<N, C> {
    for done in 0..N - 1 {
        for j in (done + 1..N).rev() {
            moments[j] = std::array::from_fn(|channel| moments[j][channel] + offset * moments[j - 1][channel]);
        }
    }
    moments
}

#[inline(always)]
pub(super) fn total<const N: usize, const C: usize>(a: &PowerSums<N, C>, b: &PowerSums<N, C>) -> PowerSums<N, C> {
    let mut total = *a;
    for k in 0..N * C {
        total.as_flattened_mut()[k] += b.as_flattened()[k];
    }
    total
}
