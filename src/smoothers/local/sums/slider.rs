//! The sums of a window that slides along ascending points, in O(1) a point whatever its width.
//!
//! Powers are taken about an anchor within a quarter of a radius of the centre, and summed outwards from it, so no
//! site beyond the window enters a sum. A window's anchor, and the order of every sum, follow from that window
//! alone: its bits do not depend on the other points visited.

use super::anchor::Anchor;
use super::powers::{Moments, Weighing, scaled, vector};
use super::sites::reciprocal;
use super::window::{FEW_SITES, Window, WindowSums};
use crate::numeric::scale::{exponent, power_of_two};
use crate::numeric::simd::{inlined, vectorized};

/// Windows are taken so many at a time.
pub(crate) const WINDOWS: usize = 16;
/// A slid sum under this share of the window's weight has lost too many digits.
const TRUSTED_SHARE: f64 = 1e-4;

/// The moments of a window about a point near its centre.
#[derive(Clone, Copy)]
pub(crate) struct Slid<const C: usize> {
    pub(crate) moments: Moments<C>,
    /// The z of the centre.
    pub(crate) at: f64,
    /// The least weight or pivot that can be trusted: infinite for a window that is as quickly summed exactly.
    pub(crate) trusted: f64,
}

/// One thread's way along a [`WindowSums`].
pub(crate) struct Slider<'a, const N: usize, const C: usize, const H: usize> {
    source: &'a WindowSums<'a, N, C, H>,
    /// For even and odd binades of the radius, which may waver between two of them.
    anchors: [Option<Anchor<N, C>>; 2],
    /// The even and the odd part of each window's kernel.
    kernels: [[[f64; WINDOWS]; N]; 2],
    weighings: [Weighing; WINDOWS],
    slid: [Slid<C>; WINDOWS],
}

impl<'a, const N: usize, const C: usize, const H: usize> Slider<'a, N, C, H> {
    pub(crate) fn new(source: &'a WindowSums<'a, N, C, H>) -> Self {
        const { assert!((C == 1 || C == 2) && (N * C).is_multiple_of(4) && (H * C).is_multiple_of(4)) };
        let slid = [Slid { moments: [[0.0; C]; 5], at: 0.0, trusted: f64::INFINITY }; WINDOWS];
        Self { source, anchors: [None, None], kernels: [[[0.0; WINDOWS]; N]; 2], weighings: Default::default(), slid }
    }

    /// The sums of up to [`WINDOWS`] windows. They may include sites on their edges, where the kernel is 0.
    #[inline(never)]
    pub(crate) fn slide(&mut self, windows: &[Window]) -> &[Slid<C>] {
        let source = self.source;
        vectorized(
            #[inline(always)]
            || {
                let [mut positions, mut offsets, mut slopes] = [[0.0; WINDOWS]; 3];
                for (lane, window) in windows.iter().enumerate().take(WINDOWS) {
                    let (binade, per_radius) = (exponent(window.radius), reciprocal(window.radius));
                    let (unit, scale) = (power_of_two(binade), power_of_two(-binade));
                    positions[lane] = ((2.0 * scale * window.center).floor() + 0.5) * (0.5 * unit);
                    (offsets[lane], slopes[lane]) = ((positions[lane] - window.center) * per_radius, unit * per_radius);
                }
                source.profile.expand(&offsets, &slopes, &mut self.kernels);
                let [even, odd] = &self.kernels;
                for (lane, (window, slid)) in windows.iter().zip(&mut self.slid).enumerate() {
                    let binade = exponent(window.radius);
                    if window.len() <= FEW_SITES || binade.abs() > 1000 {
                        slid.trusted = f64::INFINITY;
                        continue;
                    }
                    let anchor = match &mut self.anchors[binade as usize & 1] {
                        Some(anchor) => anchor,
                        place => Anchor::make(place),
                    };
                    if anchor.position != positions[lane] || anchor.scale != power_of_two(-binade) {
                        anchor.move_to(source.x, positions[lane], power_of_two(-binade));
                    }
                    let low = anchor.locate(source, 0, window.left.start);
                    let middle = if source.profile.is_even() { 0 } else { anchor.locate(source, 1, window.left.end) };
                    let high = anchor.locate(source, 2, window.right.end);
                    let [start, center, end] = &*anchor.stretches;
                    let (low, middle, high) = (&start.sums[low], &center.sums[middle], &end.sums[high]);
                    let mut weighing = Weighing::default();
                    let both_halves = inlined(
                        #[inline(always)]
                        |number| {
                            let (low, mut sums) = (vector(low, number), vector(high, number));
                            (0..4).for_each(|i| sums[i] -= low[i]);
                            sums
                        },
                    );
                    weighing.add::<N, C, H>(both_halves, |k| even[k][lane]);
                    if !source.profile.is_even() {
                        let right_less_left = inlined(
                            #[inline(always)]
                            |number| {
                                let (low, middle, mut sums) =
                                    (vector(low, number), vector(middle, number), vector(high, number));
                                (0..4).for_each(|i| sums[i] = (sums[i] - middle[i]) - (middle[i] - low[i]));
                                sums
                            },
                        );
                        weighing.add::<N, C, H>(right_less_left, |k| odd[k][lane]);
                    }
                    self.weighings[lane].copy_from::<C, H>(&weighing);
                    (slid.at, slid.trusted) = (-offsets[lane], TRUSTED_SHARE * (high[0][0] - low[0][0]));
                }
                // Left in view, the totals' shifts would keep the sums above out of vector registers.
                let weighings = std::hint::black_box(&self.weighings);
                for ((slid, weighing), slope) in self.slid.iter_mut().zip(weighings).zip(slopes) {
                    slid.moments = scaled(weighing.moments(), slope);
                }
            },
        );
        &self.slid[..windows.len()]
    }
}
