//! Sums over a window of one column, weighted by a kernel that is a polynomial on each side of its centre.
//!
//! Such a sum is a combination of the power sums of the two half-windows. [`Slider`](super::slider::Slider) gets
//! those in O(1) a point, but loses digits where the weight crowds into a small part of the window. The route here
//! takes O(log n) and loses none: a tree halves the range of x, and keeps power sums about each node's middle.

use std::ops::Range;
use std::sync::OnceLock;

use super::sites::{advance, power_sums, reciprocal};
use crate::numeric::simd::{greater, vectorized};
use crate::smoothers::Kernel;

/// Up to this many sites are summed one by one.
pub(super) const FEW_SITES: usize = 24;

/// Σ kernel·value·zʲ for j ≤ 4 and each channel of values, where z = (x − origin)/radius.
pub(crate) type Moments<const C: usize> = [[f64; 5]; C];

/// The kernel (1 − |z|^power)^exponent on |z| < 1. The power is 2 or 3.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    cubic: bool,
    exponent: usize,
}

impl Profile {
    pub(crate) const TRICUBE: Self = Self { cubic: true, exponent: 3 };
    pub(crate) const FLAT: Self = Self { cubic: false, exponent: 0 };

    /// The profile of a kernel that has a finite reach.
    pub(crate) fn of(kernel: Kernel) -> Self {
        Self { cubic: false, exponent: usize::from(kernel == Kernel::Epanechnikov) }
    }

    pub(crate) fn squared(self) -> Self {
        Self { exponent: 2 * self.exponent, ..self }
    }

    #[inline(always)]
    fn at(self, z: f64) -> f64 {
        let base = greater(1.0 - z * z * if self.cubic { z.abs() } else { 1.0 }, 0.0);
        (0..self.exponent).fold(1.0, |product, _| product * base)
    }

    /// Given the power sums of t, those of t weighted by the kernel, on a side where |z| = `offset` + `slope`·t.
    ///
    /// Each factor of the kernel uses up the three highest powers.
    #[inline(always)]
    pub(super) fn weigh<const N: usize, const C: usize>(
        self,
        sums: &[[f64; N]; C],
        offset: f64,
        slope: f64,
    ) -> Moments<C> {
        let (a, b) = (offset, slope);
        let factor = match self.cubic {
            true => [1.0 - a * a * a, -3.0 * a * a * b, -3.0 * a * b * b, -b * b * b],
            false => [1.0 - a * a, -2.0 * a * b, -b * b, 0.0],
        };
        let mut moments = [[0.0; 5]; C];
        for channel in 0..C {
            let mut sums = sums[channel];
            for _ in 0..self.exponent {
                let before = sums;
                for k in 0..N {
                    let high = factor[3].mul_add(before[(k + 3) % N], factor[2] * before[(k + 2) % N]);
                    sums[k] = factor[1].mul_add(before[(k + 1) % N], factor[0].mul_add(before[k], high));
                }
            }
            moments[channel].copy_from_slice(&sums[..5]);
        }
        moments
    }
}

/// Turns moments of t into those of `offset` + `slope`·t.
#[inline(always)]
pub(super) fn shifted<const C: usize>(mut moments: Moments<C>, offset: f64, slope: f64) -> Moments<C> {
    let squared = slope * slope;
    let powers = [1.0, slope, squared, squared * slope, squared * squared];
    for channel in &mut moments {
        for j in 1..5 {
            channel[j] *= powers[j];
        }
        for done in 0..4 {
            for j in (done + 1..5).rev() {
                channel[j] = offset.mul_add(channel[j - 1], channel[j]);
            }
        }
    }
    moments
}

#[inline(always)]
pub(super) fn add<const N: usize, const C: usize>(total: &mut [[f64; N]; C], part: &[[f64; N]; C]) {
    total.as_flattened_mut().iter_mut().zip(part.as_flattened()).for_each(|(total, part)| *total += part);
}

/// The sites nearer than `radius` to `center`: those below it, and those from it on.
#[derive(Debug, Clone, Default)]
pub(crate) struct Window {
    pub(crate) center: f64,
    pub(crate) radius: f64,
    pub(crate) left: Range<usize>,
    pub(crate) right: Range<usize>,
}

impl Window {
    #[inline(always)]
    pub(crate) fn move_to(&mut self, x: &[f64], center: f64, radius: f64) {
        let low = advance(x.len(), self.left.start, |i| center - x[i] >= radius);
        let middle = advance(x.len(), self.left.end, |i| x[i] < center);
        let high = advance(x.len(), self.right.end, |i| x[i] - center < radius);
        *self = Self { center, radius, left: low.min(middle)..middle, right: middle..high.max(middle) };
    }

    /// The window without the site at its centre.
    pub(crate) fn punctured(&self) -> Self {
        Self { right: (self.right.start + 1).min(self.right.end)..self.right.end, ..self.clone() }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.left.len() + self.right.len()
    }
}

struct Node<const N: usize, const C: usize> {
    sites: Range<usize>,
    /// The first of two neighbouring children, or 0.
    children: usize,
    sums: OnceLock<Box<[[f64; N]; C]>>,
}

/// `C` channels of values at ascending sites. `N` must pass the kernel's degree plus that of the last moment used.
pub(crate) struct WindowSums<'a, const N: usize, const C: usize> {
    pub(super) x: &'a [f64],
    pub(super) channels: [&'a [f64]; C],
    pub(super) profile: Profile,
    tree: OnceLock<Vec<Node<N, C>>>,
}

impl<'a, const N: usize, const C: usize> WindowSums<'a, N, C> {
    pub(crate) fn new(x: &'a [f64], channels: [&'a [f64]; C], profile: Profile) -> Self {
        Self { x, channels, profile, tree: OnceLock::new() }
    }

    /// The moments about `origin`, as accurate as sums taken term by term.
    #[inline(never)]
    pub(crate) fn exact(&self, window: &Window, origin: f64) -> Moments<C> {
        let mut total = [[0.0; 5]; C];
        for (half, side) in [(&window.left, -1.0), (&window.right, 1.0)] {
            if half.len() <= 4 * FEW_SITES {
                add(&mut total, &self.term_by_term(half.clone(), window, origin, self.profile));
                continue;
            }
            let tree = self.tree.get_or_init(|| self.plant());
            let mut pending = vec![0];
            while let Some(node) = pending.pop().map(|index| &tree[index]) {
                let shared = node.sites.start.max(half.start)..node.sites.end.min(half.end);
                if shared.len() <= FEW_SITES || (node.children == 0 && shared != node.sites) {
                    add(&mut total, &self.term_by_term(shared, window, origin, self.profile));
                } else if shared == node.sites {
                    add(&mut total, &self.of_node(node, window, origin, side));
                } else {
                    pending.extend([node.children, node.children + 1]);
                }
            }
        }
        total
    }

    /// The moments, without the kernel, of the sites that are no farther than the radius.
    #[inline(never)]
    pub(crate) fn of_edge(&self, window: &Window) -> Moments<C> {
        let low = self.x.partition_point(|x| window.center - x > window.radius);
        let high = self.x.partition_point(|x| x - window.center <= window.radius);
        self.term_by_term(low..high, window, window.center, Profile::FLAT)
    }

    fn term_by_term(&self, sites: Range<usize>, window: &Window, origin: f64, profile: Profile) -> Moments<C> {
        let scale = reciprocal(window.radius);
        let mut moments = [[0.0; 5]; C];
        for site in sites {
            let (weight, z) = (profile.at((self.x[site] - window.center) * scale), (self.x[site] - origin) * scale);
            let powers = [1.0, z, z * z, z * z * z, (z * z) * (z * z)];
            for (moments, values) in moments.iter_mut().zip(self.channels) {
                moments.iter_mut().zip(powers).for_each(|(moment, power)| *moment += weight * values[site] * power);
            }
        }
        moments
    }

    fn of_node(&self, node: &Node<N, C>, window: &Window, origin: f64, side: f64) -> Moments<C> {
        let x = &self.x[node.sites.clone()];
        let (middle, width) = (x[0].midpoint(x[x.len() - 1]), x[x.len() - 1] - x[0]);
        let per_width = reciprocal(width);
        let sum_up = |values: &[f64]| power_sums(x, &values[node.sites.clone()], middle, per_width);
        let sums = node.sums.get_or_init(|| Box::new(self.channels.map(sum_up)));
        let scale = reciprocal(window.radius);
        let slope = scale / per_width;
        vectorized(
            #[inline(always)]
            || {
                let moments = self.profile.weigh(sums, side * (middle - window.center) * scale, side * slope);
                shifted(moments, (middle - origin) * scale, slope)
            },
        )
    }

    /// The shape of the tree. A node's sums wait until they are needed, since most fits need few.
    fn plant(&self) -> Vec<Node<N, C>> {
        let leaf = |sites| Node { sites, children: 0, sums: OnceLock::new() };
        let mut tree = vec![leaf(0..self.x.len())];
        let mut next = 0;
        while let Some(sites) = tree.get(next).map(|node| node.sites.clone()) {
            if sites.len() > 2 * FEW_SITES {
                let x = &self.x[sites.clone()];
                let middle = x[0].midpoint(x[x.len() - 1]);
                let cut = sites.start + x.partition_point(|&x| x < middle).max(1);
                tree[next].children = tree.len();
                tree.extend([leaf(sites.start..cut), leaf(cut..sites.end)]);
            }
            next += 1;
        }
        tree
    }
}
