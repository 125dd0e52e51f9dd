//! The sums of a window that slides along ascending points, in O(1) a point whatever its width.
//!
//! Powers are taken about an anchor within a quarter of a radius of the centre, and summed outwards from it, so no
//! site beyond the window enters a sum. A window's anchor, and the order of every sum, follow from that window
//! alone: its bits do not depend on the other points visited.

use super::sites::reciprocal;
use super::window::{FEW_SITES, Moments, Window, WindowSums, add, shifted};
use crate::numeric::scale::{exponent, power_of_two};
use crate::numeric::simd::vectorized;

/// Running sums are kept at every so many sites, and filled in between where an end of a half-window lies.
const STRIDE: usize = 32;
/// A slid sum under this share of the window's weight has lost too many digits.
const TRUSTED_SHARE: f64 = 1e-4;

type Sums<const N: usize, const C: usize> = [[f64; N]; C];

/// The running sums within one stride, on one side of an anchor.
#[repr(align(64))]
struct Stretch<const N: usize, const C: usize> {
    sums: [Sums<N, C>; STRIDE],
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
    milestones: [Vec<Sums<N, C>>; 2],
    /// One for each of the window's start, middle and end.
    stretches: Box<[Stretch<N, C>; 3]>,
}

impl<const N: usize, const C: usize> Anchor<N, C> {
    fn new(x: &[f64], position: f64, scale: f64) -> Self {
        let zeros = [[0.0; N]; C];
        Self {
            position,
            scale,
            site: x.partition_point(|&x| x < position),
            milestones: [vec![zeros], vec![zeros]],
            stretches: Box::new(std::array::from_fn(|_| Stretch { sums: [zeros; STRIDE], place: None })),
        }
    }

    /// Makes stretch `which` hold the signed sums from the anchor to `site`, and says where in it they are.
    #[inline(always)]
    fn locate(&mut self, source: &WindowSums<N, C>, which: usize, site: usize) -> usize {
        let steps = site.abs_diff(self.site);
        let place = steps / STRIDE * 2 + usize::from(site >= self.site);
        if self.stretches[which].place != Some(place) {
            self.fill(source, which, place);
        }
        steps % STRIDE
    }

    #[inline(never)]
    fn fill(&mut self, source: &WindowSums<N, C>, which: usize, place: usize) {
        let (stride, on_right) = (place / 2, place % 2 == 1);
        let (anchor, position, scale) = (self.site, self.position, self.scale);
        let (available, sign) = if on_right { (source.x.len() - anchor, 1.0) } else { (anchor, -1.0) };
        let (milestones, stretch) = (&mut self.milestones[place % 2], &mut self.stretches[which]);
        stretch.place = Some(place);
        let powers = Powers::new();
        vectorized(
            #[inline(always)]
            || {
                for current in (milestones.len() - 1).min(stride)..=stride {
                    let (start, mut sums) = (milestones[current], [[0.0; N]; C]);
                    for step in current * STRIDE..available.min((current + 1) * STRIDE) {
                        if current == stride {
                            stretch.sums[step % STRIDE] = total(&start, &sums);
                        }
                        let site = if on_right { anchor + step } else { anchor - 1 - step };
                        let powers: [f64; N] = powers.of((source.x[site] - position) * scale);
                        for (sums, values) in sums.iter_mut().zip(source.channels) {
                            let value = sign * values[site];
                            for k in 0..N {
                                sums[k] = powers[k].mul_add(value, sums[k]);
                            }
                        }
                    }
                    if available < (current + 1) * STRIDE {
                        stretch.sums[available % STRIDE] = total(&start, &sums);
                    } else if milestones.len() == current + 1 {
                        milestones.push(total(&start, &sums));
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn total<const N: usize, const C: usize>(start: &Sums<N, C>, more: &Sums<N, C>) -> Sums<N, C> {
    let mut total = *start;
    add(&mut total, more);
    total
}

/// Raises one number to all powers at once: lane k takes t, t² and t⁴ as the bits of k say.
struct Powers([[f64; 8]; 3]);

impl Powers {
    fn new() -> Self {
        // Seen to be constants, the bits would be folded away, and the lanes computed one by one.
        Self(std::hint::black_box([0, 1, 2].map(|bit| std::array::from_fn(|k| (k >> bit & 1) as f64))))
    }

    #[inline(always)]
    fn of<const N: usize>(&self, t: f64) -> [f64; N] {
        let squares = [t, t * t, (t * t) * (t * t)];
        let mut powers = [0.0; N];
        for (k, power) in powers[..8].iter_mut().enumerate() {
            let factor = |bit: usize| self.0[bit][k].mul_add(squares[bit], 1.0 - self.0[bit][k]);
            *power = factor(0) * factor(1) * factor(2);
        }
        for k in 8..N {
            powers[k] = powers[k - 8] * (squares[2] * squares[2]);
        }
        powers
    }
}

/// One thread's way along a [`WindowSums`].
pub(crate) struct Slider<'a, const N: usize, const C: usize> {
    source: &'a WindowSums<'a, N, C>,
    /// For even and odd binades of the radius, which may waver between two of them.
    anchors: [Option<Anchor<N, C>>; 2],
}

impl<'a, const N: usize, const C: usize> Slider<'a, N, C> {
    pub(crate) fn new(source: &'a WindowSums<'a, N, C>) -> Self {
        Self { source, anchors: [None, None] }
    }

    /// The moments about the centre, and the least weight or pivot among them that can be trusted.
    /// It is `None` for a window that is as quickly summed exactly. Call it inside [`vectorized`].
    #[inline(always)]
    pub(crate) fn moments(&mut self, window: &Window) -> Option<(Moments<C>, f64)> {
        let (source, binade) = (self.source, exponent(window.radius));
        if window.len() <= FEW_SITES || binade.abs() > 1000 {
            return None;
        }
        let (unit, scale) = (power_of_two(binade), power_of_two(-binade));
        let position = ((2.0 * scale * window.center).floor() + 0.5) * (0.5 * unit);
        let anchor = match &mut self.anchors[binade as usize & 1] {
            Some(anchor) if anchor.position == position && anchor.scale == scale => anchor,
            slot => slot.insert(Anchor::new(source.x, position, scale)),
        };
        let low = anchor.locate(source, 0, window.left.start);
        let middle = anchor.locate(source, 1, window.left.end);
        let high = anchor.locate(source, 2, window.right.end);
        let [start, center, end] = &*anchor.stretches;
        let (low, middle, high) = (&start.sums[low], &center.sums[middle], &end.sums[high]);
        let (mut left, mut right) = (*middle, *high);
        for channel in 0..C {
            for k in 0..N {
                left[channel][k] -= low[channel][k];
                right[channel][k] -= middle[channel][k];
            }
        }
        let per_radius = reciprocal(window.radius);
        let (offset, slope) = ((position - window.center) * per_radius, unit * per_radius);
        let mut moments = source.profile.weigh(&left, -offset, -slope);
        add(&mut moments, &source.profile.weigh(&right, offset, slope));
        Some((shifted(moments, offset, slope), TRUSTED_SHARE * (high[0][0] - low[0][0])))
    }
}
