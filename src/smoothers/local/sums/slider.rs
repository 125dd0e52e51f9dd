//! The sums of a window that slides along ascending points, in O(1) a point whatever its width.
//!
//! Powers are taken about an anchor within a quarter of a radius of the centre, and summed outwards from it, so no
//! site beyond the window enters a sum. A window's anchor, and the order of every sum, follow from that window
//! alone: its bits do not depend on the other points visited.

use super::powers::{Moments, PowerSums, Weighing, scaled, total, vector};
use super::profile::Profile;
use super::sites::reciprocal;
use super::window::{FEW_SITES, Window, WindowSums};
use crate::numeric::scale::{exponent, power_of_two};
use crate::numeric::simd::{inlined, vectorized};

/// Windows are taken so many at a time.
pub(crate) const WINDOWS: usize = 16;
/// Running sums are kept at every so many sites, and filled in between where an end of a half-window lies.
const STRIDE: usize = 32;
/// A slid sum under this share of the window's weight has lost too many digits.
const TRUSTED_SHARE: f64 = 1e-4;

/// What is summed.
#[derive(Clone, Copy)]
struct Source<'a, const C: usize> {
    x: &'a [f64],
    channels: [&'a [f64]; C],
    profile: Profile,
}

/// The running sums within one stride, on one side of an anchor.
#[repr(align(64))]
struct Stretch<const N: usize, const C: usize> {
    sums: [PowerSums<N, C>; STRIDE + 1],
    /// Twice the number of the stride, plus 1 on the right.
    place: Option<usize>,
}

struct Anchor<const N: usize, const C: usize> {
    position: f64,
    /// The reciprocal of the unit of the powers.
    scale: f64,
    /// The first site at or after the position.
    site: usize,
    /// The sums up to each whole stride on the left (negated) and on the right, as far as they were needed.
    milestones: [Vec<PowerSums<N, C>>; 2],
    /// One for each of the window's start, middle and end.
    stretches: Box<[Stretch<N, C>; 3]>,
}

impl<const N: usize, const C: usize> Anchor<N, C> {
    #[cold]
    fn make(place: &mut Option<Self>) -> &mut Self {
        let zeros = [[0.0; C]; N];
        let stretches = Box::new(std::array::from_fn(|_| Stretch { sums: [zeros; STRIDE + 1], place: None }));
        place.insert(Self {
            position: f64::NAN,
            scale: 0.0,
            site: 0,
            milestones: [vec![zeros], vec![zeros]],
            stretches,
        })
    }

    #[inline(never)]
    fn move_to(&mut self, x: &[f64], position: f64, scale: f64) {
        (self.position, self.scale, self.site) = (position, scale, x.partition_point(|&x| x < position));
        self.milestones.iter_mut().for_each(|milestones| milestones.truncate(1));
        self.stretches.iter_mut().for_each(|stretch| stretch.place = None);
    }

    /// Makes stretch `which` hold the signed sums from the anchor to `site`, and says where in it they are.
    #[inline(always)]
    fn locate(&mut self, source: &Source<C>, which: usize, site: usize) -> usize {
        let steps = site.abs_diff(self.site);
        let place = steps / STRIDE * 2 + usize::from(site >= self.site);
        if self.stretches[which].place != Some(place) {
            self.fill(source, which, place);
        }
        steps % STRIDE
    }

    #[inline(never)]
    fn fill(&mut self, source: &Source<C>, which: usize, place: usize) {
        let (stride, on_right) = (place / 2, place % 2 == 1);
        let (anchor, position, scale) = (self.site, self.position, self.scale);
        let (available, sign) = if on_right { (source.x.len() - anchor, 1.0) } else { (anchor, -1.0) };
        let (milestones, stretch) = (&mut self.milestones[place % 2], &mut self.stretches[which]);
        stretch.place = Some(place);
        vectorized(
            #[inline(always)]
            || {
                let mut terms = Terms { firsts: [[0.0; 4]; STRIDE], steps: [0.0; STRIDE] };
                for current in (milestones.len() - 1).min(stride)..=stride {
                    let count = STRIDE.min(available - current * STRIDE);
                    let first = if on_right { anchor + current * STRIDE } else { anchor - current * STRIDE - count };
                    terms.refill(source, first, position, scale, sign);
                    // A stride is summed apart from the milestone, whose size would round each term away.
                    let (start, mut sums) = (&milestones[current], [[0.0; C]; N]);
                    let site = |step: usize| if on_right { step } else { count - 1 - step };
                    if current == stride {
                        stretch.sums[0] = *start;
                        for step in 0..count {
                            terms.add_to(&mut sums, site(step));
                            stretch.sums[step + 1] = total(start, &sums);
                        }
                    } else {
                        for step in 0..count {
                            terms.add_to(&mut sums, site(step));
                        }
                    }
                    if count == STRIDE && milestones.len() == current + 1 {
                        milestones.push(total(start, &sums));
                    }
                }
            },
        );
    }
}

/// For each site of a stride: its first four entries of [`PowerSums`], and the power of t that gives the next four.
struct Terms {
    firsts: [[f64; 4]; STRIDE],
    steps: [f64; STRIDE],
}

impl Terms {
    #[inline(always)]
    fn refill<const C: usize>(&mut self, source: &Source<C>, start: usize, position: f64, scale: f64, sign: f64) {
        let (columns, padded) =
            ([source.x, source.channels[0], source.channels[C - 1]].map(|all| &all[start..]), &mut None);
        let [x, first, last] = match columns.map(<[f64]>::first_chunk::<STRIDE>) {
            [Some(x), Some(first), Some(last)] => [x, first, last],
            _ => padded
                .insert(columns.map(|rest| std::array::from_fn(|i| rest.get(i).copied().unwrap_or_default())))
                .each_ref(),
        };
        for i in 0..STRIDE {
            let (t, a, b) = ((x[i] - position) * scale, sign * first[i], sign * last[i]);
            self.firsts[i] = if C == 2 { [a, b, a * t, b * t] } else { [a, a * t, a * (t * t), a * t * (t * t)] };
            self.steps[i] = if C == 2 { t * t } else { (t * t) * (t * t) };
        }
        // Left in view, the lanes would be taken apart again and added one by one.
        std::hint::black_box(self);
    }

    #[inline(always)]
    fn add_to<const N: usize, const C: usize>(&self, sums: &mut PowerSums<N, C>, site: usize) {
        let (mut terms, step) = (self.firsts[site % STRIDE], self.steps[site % STRIDE]);
        for sums in sums.as_flattened_mut().as_chunks_mut::<4>().0 {
            for lane in 0..4 {
                sums[lane] += terms[lane];
                terms[lane] *= step;
            }
        }
    }
}

/// The moments of a window about a point near its centre.
#[derive(Clone, Copy)]
pub(crate) struct Slid<const C: usize> {
    pub(crate) moments: Moments<C>,
    /// The z of the centre.
    pub(crate) at: f64,
    /// The least weight or pivot that can be trusted: infinite for a window that is as quickly summed exactly.
    pub(crate) trusted: f64,
}

/// One thread's way along a [`WindowSums`]. Only the moments up to `H` are right, and `N` must pass the kernel's degree
/// by more than that.
pub(crate) struct Slider<'a, const N: usize, const C: usize, const H: usize = 4> {
    source: Source<'a, C>,
    /// For even and odd binades of the radius, which may waver between two of them.
    anchors: [Option<Anchor<N, C>>; 2],
    /// The even and the odd part of each window's kernel.
    kernels: [[[f64; WINDOWS]; N]; 2],
    weighings: [Weighing; WINDOWS],
    slid: [Slid<C>; WINDOWS],
}

impl<'a, const N: usize, const C: usize, const H: usize> Slider<'a, N, C, H> {
    pub(crate) fn new<const M: usize>(&WindowSums { x, channels, profile, .. }: &WindowSums<'a, M, C>) -> Self {
        const { assert!((C == 1 || C == 2) && (N * C).is_multiple_of(4) && (H * C).is_multiple_of(4)) };
        let source = Source { x, channels, profile };
        let slid = [Slid { moments: [[0.0; C]; 5], at: 0.0, trusted: f64::INFINITY }; WINDOWS];
        Self { source, anchors: [None, None], kernels: [[[0.0; WINDOWS]; N]; 2], weighings: Default::default(), slid }
    }

    /// The sums of up to [`WINDOWS`] windows. They may include sites on their edges, where the kernel is 0.
    #[inline(never)]
    pub(crate) fn slide(&mut self, windows: &[Window]) -> &[Slid<C>] {
        let source = &self.source;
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
