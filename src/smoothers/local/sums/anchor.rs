//! Running power sums outwards from an anchor: negated on its left, so that a window's are a difference of two.
//!
//! They leap over whole blocks of sites, whose sums all anchors share. Within a block they are kept at every stride,
//! and filled in site by site only where an end of a half-window lies.

use super::powers::{PowerSums, total};
use super::window::{BLOCK, WindowSums};
use crate::numeric::simd::vectorized;

const STRIDE: usize = 32;
const STRIDES_A_BLOCK: usize = BLOCK / STRIDE;

/// The running sums within one stride, on one side of an anchor.
#[repr(align(64))]
pub(super) struct Stretch<const N: usize, const C: usize> {
    pub(super) sums: [PowerSums<N, C>; STRIDE + 1],
    /// Twice the number of the stride, plus 1 on the right.
    place: Option<usize>,
}

pub(super) struct Anchor<const N: usize, const C: usize> {
    pub(super) position: f64,
    /// The reciprocal of the unit of the powers.
    pub(super) scale: f64,
    /// The first site at or after the position.
    site: usize,
    /// Where the steps to the left and to the right are counted from: the edges of the block around that site.
    origins: [usize; 2],
    /// For each side and each block, the sums up to its strides, as far as they were needed.
    milestones: [Vec<Vec<PowerSums<N, C>>>; 2],
    /// The last block reached on each side. Later ones only keep their memory for the next position.
    reached: [usize; 2],
    /// One for each of the window's start, middle and end.
    pub(super) stretches: Box<[Stretch<N, C>; 3]>,
}

impl<const N: usize, const C: usize> Anchor<N, C> {
    #[cold]
    pub(super) fn make(place: &mut Option<Self>) -> &mut Self {
        let zeros = [[0.0; C]; N];
        let stretches = Box::new(std::array::from_fn(|_| Stretch { sums: [zeros; STRIDE + 1], place: None }));
        let milestones = [(); 2].map(|()| vec![vec![zeros]]);
        place.insert(Self {
            position: f64::NAN,
            scale: 0.0,
            site: 0,
            origins: [0; 2],
            milestones,
            reached: [0; 2],
            stretches,
        })
    }

    #[inline(never)]
    pub(super) fn move_to(&mut self, x: &[f64], position: f64, scale: f64) {
        (self.position, self.scale, self.site) = (position, scale, x.partition_point(|&x| x < position));
        self.origins = [self.site.next_multiple_of(BLOCK), self.site / BLOCK * BLOCK];
        self.reached = [0; 2];
        self.milestones.iter_mut().for_each(|blocks| blocks[0].truncate(1));
        self.stretches.iter_mut().for_each(|stretch| stretch.place = None);
    }

    /// Makes stretch `which` hold the signed sums from the anchor to `site`, and says where in it they are.
    #[inline(always)]
    pub(super) fn locate<const H: usize>(&mut self, source: &WindowSums<N, C, H>, which: usize, site: usize) -> usize {
        let side = usize::from(site >= self.site);
        let steps = site.abs_diff(self.origins[side]);
        let place = steps / STRIDE * 2 + side;
        if self.stretches[which].place != Some(place) {
            self.reach(source, which, place);
        }
        steps % STRIDE
    }

    /// Leaps to the block of a stretch, and fills that.
    #[inline(never)]
    fn reach<const H: usize>(&mut self, source: &WindowSums<N, C, H>, which: usize, place: usize) {
        let (stride, side) = (place / 2, place % 2);
        for passed in self.reached[side]..stride / STRIDES_A_BLOCK {
            let start = if passed == 0 {
                self.fill(source, which, side, STRIDES_A_BLOCK - 1);
                *self.milestones[side][0].last().expect("a block has its first milestone")
            } else {
                let first = self.origins[side] / BLOCK;
                let (block, sign) = if side == 1 { (first + passed, 1.0) } else { (first - passed - 1, -1.0) };
                source.add_block(&self.milestones[side][passed][0], sign, block, self.position, self.scale)
            };
            let blocks = &mut self.milestones[side];
            blocks.resize_with(blocks.len().max(passed + 2), Vec::new);
            blocks[passed + 1].clear();
            blocks[passed + 1].push(start);
            self.reached[side] = passed + 1;
        }
        self.fill(source, which, side, stride);
        self.stretches[which].place = Some(place);
    }

    #[inline(never)]
    fn fill<const H: usize>(&mut self, source: &WindowSums<N, C, H>, which: usize, side: usize, stride: usize) {
        let (origin, position, scale, on_right) = (self.origins[side], self.position, self.scale, side == 1);
        let (available, sign) = if on_right { (source.x.len() - origin, 1.0) } else { (origin, -1.0) };
        let (behind, block) = (origin.abs_diff(self.site), stride / STRIDES_A_BLOCK);
        let first_stride = (block * STRIDES_A_BLOCK).max(behind / STRIDE);
        let (milestones, stretch) = (&mut self.milestones[side][block], &mut self.stretches[which]);
        milestones.reserve_exact(STRIDES_A_BLOCK + 1 - milestones.len());
        vectorized(
            #[inline(always)]
            || {
                let mut terms = Terms { firsts: [[0.0; 4]; STRIDE], steps: [0.0; STRIDE] };
                for current in (first_stride + milestones.len() - 1).min(stride)..=stride {
                    let passed = current * STRIDE;
                    let steps = behind.saturating_sub(passed)..STRIDE.min(available - passed);
                    let first = if on_right { origin + passed } else { origin.saturating_sub(passed + STRIDE) };
                    terms.refill(source, first, position, scale, sign);
                    // A stride is summed apart from the milestone, whose size would round each term away.
                    let (start, mut sums) = (&milestones[current - first_stride], [[0.0; C]; N]);
                    let site = |step: usize| if on_right { step } else { STRIDE - 1 - step };
                    if current == stride {
                        stretch.sums[steps.start] = *start;
                        for step in steps.clone() {
                            terms.add_to(&mut sums, site(step));
                            stretch.sums[step + 1] = total(start, &sums);
                        }
                    } else {
                        for step in steps.clone() {
                            terms.add_to(&mut sums, site(step));
                        }
                    }
                    if steps.end == STRIDE && first_stride + milestones.len() == current + 1 {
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
    fn refill<const N: usize, const C: usize, const H: usize>(
        &mut self,
        source: &WindowSums<N, C, H>,
        start: usize,
        position: f64,
        scale: f64,
        sign: f64,
    ) {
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
