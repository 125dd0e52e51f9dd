//! Sums over a window of one column, weighted by a kernel that is a polynomial on each side of its centre.
//!
//! Such a sum is a combination of the power sums of the two half-windows. [`Slider`](super::slider::Slider) gets
//! those in O(1) a point, but loses digits where the weight crowds into a small part of the window. The route here
//! takes O(log n) and loses none: a tree halves the range of x, and keeps power sums about each node's middle.

use std::ops::Range;
use std::sync::OnceLock;

use super::powers::{Moments, PowerSums, Weighing, power_sums, scaled, shifted, total, vector};
use super::profile::Profile;
use super::sites::reciprocal;
use crate::numeric::search::advance;
use crate::numeric::simd::vectorized;

/// Up to this many sites are summed one by one.
pub(super) const FEW_SITES: usize = 24;
/// The sites that a slider leaps over at once.
pub(super) const BLOCK: usize = 512;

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

    /// Moves through `points` in turn, and leaves a copy at each.
    pub(crate) fn visit(&mut self, x: &[f64], points: &[f64], radius: f64, copies: &mut Vec<Self>) {
        copies.clear();
        for &point in points {
            self.move_to(x, point, radius);
            copies.push(self.clone());
        }
    }

    /// The window without any sites at its radius.
    pub(crate) fn without_edges(&self, x: &[f64]) -> Self {
        let mut window = Self { right: self.right.start..self.right.end.saturating_sub(1), ..self.clone() };
        window.move_to(x, self.center, self.radius);
        window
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
    sums: Kept<N, C>,
}

/// The power sums of a run of sites about its middle, in units of its width, once they have been needed.
type Kept<const N: usize, const C: usize> = OnceLock<Box<PowerSums<N, C>>>;

/// `C` channels of values at ascending sites. Only the moments up to `H` are right, and `N` must pass the kernel's
/// degree by more than that.
pub(crate) struct WindowSums<'a, const N: usize, const C: usize, const H: usize = 4> {
    pub(super) x: &'a [f64],
    pub(super) channels: [&'a [f64]; C],
    pub(super) profile: Profile,
    tree: OnceLock<Vec<Node<N, C>>>,
    blocks: Vec<Kept<N, C>>,
}

impl<'a, const N: usize, const C: usize, const H: usize> WindowSums<'a, N, C, H> {
    pub(crate) fn new(x: &'a [f64], channels: [&'a [f64]; C], profile: Profile) -> Self {
        Self { x, channels, profile, tree: OnceLock::new(), blocks: vec![OnceLock::new(); x.len() / BLOCK] }
    }

    /// The moments about `origin`, as accurate as sums taken term by term.
    #[inline(never)]
    pub(crate) fn exact(&self, window: &Window, origin: f64) -> Moments<C> {
        let mut moments = [[0.0; C]; 5];
        for (half, side) in [(&window.left, -1.0), (&window.right, 1.0)] {
            if half.len() <= 4 * FEW_SITES {
                moments = total(&moments, &self.term_by_term(half.clone(), window, origin, self.profile));
                continue;
            }
            let tree = self.tree.get_or_init(|| self.plant());
            let mut pending = vec![0];
            while let Some(node) = pending.pop().map(|index| &tree[index]) {
                let shared = node.sites.start.max(half.start)..node.sites.end.min(half.end);
                if shared.len() <= FEW_SITES || (node.children == 0 && shared != node.sites) {
                    moments = total(&moments, &self.term_by_term(shared, window, origin, self.profile));
                } else if shared == node.sites {
                    moments = total(&moments, &self.of_node(node, window, origin, side));
                } else {
                    pending.extend([node.children, node.children + 1]);
                }
            }
        }
        moments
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
        let mut moments = [[0.0; C]; 5];
        for site in sites {
            let (weight, z) = (profile.at((self.x[site] - window.center) * scale), (self.x[site] - origin) * scale);
            let powers = [1.0, z, z * z, z * z * z, (z * z) * (z * z)];
            let values = self.channels.map(|values| weight * values[site]);
            for (moment, power) in moments.iter_mut().zip(powers) {
                moment.iter_mut().zip(values).for_each(|(moment, value)| *moment += value * power);
            }
        }
        moments
    }

    /// The sums of some sites, with their middle and the reciprocal of their width.
    fn of_run<'k>(&self, sites: Range<usize>, kept: &'k Kept<N, C>) -> (&'k PowerSums<N, C>, f64, f64) {
        let x = &self.x[sites.clone()];
        let (middle, per_width) = (x[0].midpoint(x[x.len() - 1]), reciprocal(x[x.len() - 1] - x[0]));
        // Summed outside the lock: threads want the same runs at the same time, and to wait would take longer.
        let sums = kept.get().unwrap_or_else(|| {
            let sums = self.channels.map(|values| power_sums::<N>(x, &values[sites.clone()], middle, per_width));
            let sums = Box::new(std::array::from_fn(|k| sums.map(|sums| sums[k])));
            kept.get_or_init(|| sums)
        });
        (sums, middle, per_width)
    }

    /// Some `sums` of the powers of (x − `origin`)·`scale`, plus `sign` times those of a whole block.
    pub(super) fn add_block(
        &self,
        sums: &PowerSums<N, C>,
        sign: f64,
        block: usize,
        origin: f64,
        scale: f64,
    ) -> PowerSums<N, C> {
        let (own, middle, per_width) = self.of_run(block * BLOCK..(block + 1) * BLOCK, &self.blocks[block]);
        let moved = shifted(scaled(*own, scale / per_width), (middle - origin) * scale);
        total(sums, &moved.map(|sums| sums.map(|sum| sign * sum)))
    }

    fn of_node(&self, node: &Node<N, C>, window: &Window, origin: f64, side: f64) -> Moments<C> {
        let (sums, middle, per_width) = self.of_run(node.sites.clone(), &node.sums);
        let scale = reciprocal(window.radius);
        let slope = scale / per_width;
        vectorized(
            #[inline(always)]
            || {
                let kernel = self.profile.coefficients::<N>((middle - window.center) * scale, slope, side);
                let mut weighing = Weighing::default();
                weighing.add::<N, C, H>(|number| vector(sums, number), |k| kernel[k]);
                shifted(scaled(weighing.moments(), slope), (middle - origin) * scale)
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
