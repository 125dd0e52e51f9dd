//! Sums over a window of one column, weighted by a kernel that is a polynomial on each side of its centre.
//!
//! Such a sum is a combination of the power sums of the two half-windows. [`Slider`](super::slider::Slider) gets
//! those in O(1) a point, but loses digits where the weight crowds into a small part of the window. The route here
//! takes O(log n) and loses none: a tree halves the range of x, and keeps power sums about each node's middle.

use std::ops::Range;
use std::sync::OnceLock;

use super::sites::{power_sums, reciprocal};
use crate::numeric::search::advance;
use crate::numeric::simd::{greater, vectorized};
use crate::smoothers::Kernel;

/// Up to this many sites are summed one by one.
pub(super) const FEW_SITES: usize = 24;

/// Σ value·tᵏ for k < `N` and each of `C` channels of values.
pub(super) type PowerSums<const N: usize, const C: usize> = [[f64; C]; N];

/// Σ kernel·value·zʲ for j ≤ 4 and each channel, where z = (x − origin)/radius.
pub(crate) type Moments<const C: usize> = PowerSums<5, C>;

/// The moments of one channel.
#[inline(always)]
pub(crate) fn channel<const C: usize>(moments: &Moments<C>, channel: usize) -> [f64; 5] {
    moments.map(|moment| moment[channel])
}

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

    /// Whether the kernel is one polynomial on both sides of its centre.
    pub(super) fn is_even(self) -> bool {
        !self.cubic
    }

    /// The kernel as a polynomial in t, on the `side` (−1 or 1) where z = offset + slope·t. As a product of its factors,
    /// it keeps its digits near the edge.
    #[inline(always)]
    fn coefficients<const N: usize>(self, offset: f64, slope: f64, side: f64) -> [f64; N] {
        let (a, b) = (side * offset, side * slope);
        let factor = match self.cubic {
            true => [1.0 - a * a * a, -3.0 * a * a * b, -3.0 * a * b * b, -b * b * b],
            false => [1.0 - a * a, -2.0 * a * b, -b * b, 0.0],
        };
        let mut product = [0.0; N];
        product[0] = 1.0;
        for factors in 1..self.exponent + 1 {
            for k in (0..N.min(3 * factors + 1)).rev() {
                let earlier = product[..=k].iter().rev();
                product[k] =
                    factor.iter().zip(earlier).fold(0.0, |sum, (factor, earlier)| factor.mul_add(*earlier, sum));
            }
        }
        product
    }

    /// The kernel's terms in even powers of |z| and in odd ones, as polynomials in t, for `L` windows. Right of the
    /// centre the kernel is their sum, and left of it their difference.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "plain counted loops are what the vectoriser unrolls")]
    pub(super) fn expand<const N: usize, const L: usize>(
        self,
        offsets: &[f64; L],
        slopes: &[f64; L],
        parts: &mut [[[f64; L]; N]; 2],
    ) {
        let power = if self.cubic { 3 } else { 2 };
        let mut factor = 1.0;
        let mut lengths = [0; 2];
        for j in 0..self.exponent + 1 {
            // The term factor·z^degree gives C(degree, k)·offset^(degree − k) to t^k, before the slopes.
            let degree = power * j;
            let (part, length) = (&mut parts[degree % 2], &mut lengths[degree % 2]);
            let mut term = [factor; L];
            for k in (0..degree + 1).rev() {
                let (earlier, choices) = (if k < *length { part[k] } else { [0.0; L] }, BINOMIALS[degree][k]);
                for lane in 0..L {
                    part[k][lane] = choices.mul_add(term[lane], earlier[lane]);
                    term[lane] *= offsets[lane];
                }
            }
            *length = degree + 1;
            factor = -factor * (self.exponent - j) as f64 / (j + 1) as f64;
        }
        let mut scale = *slopes;
        for k in 1..power * self.exponent + 1 {
            for parity in 0..2 {
                if k < lengths[parity] {
                    for lane in 0..L {
                        parts[parity][k][lane] *= scale[lane];
                    }
                }
            }
            for lane in 0..L {
                scale[lane] *= slopes[lane];
            }
        }
    }
}

/// Pascal's triangle, as far as the degree of the squared tricube.
static BINOMIALS: [[f64; 19]; 19] = {
    let (mut rows, mut at) = ([[1.0; 19]; 19], 0);
    while at < 19 * 19 {
        let (n, k) = (at / 19, at % 19);
        if 0 < k && k < n {
            rows[n][k] = rows[n - 1][k - 1] + rows[n - 1][k];
        }
        at += 1;
    }
    rows
};

/// Moments under polynomials, added up. Each power's place within a vector of [`PowerSums`] has totals of its own, so
/// that no vector is read across two others.
#[derive(Clone, Copy, Default)]
pub(super) struct Weighing([[[f64; 4]; 3]; 4]);

impl Weighing {
    /// Adds the moments under a polynomial, of the power sums whose vectors `sums` gives.
    #[inline(always)]
    pub(super) fn add<const N: usize, const C: usize>(
        &mut self,
        sums: impl Fn(usize) -> [f64; 4],
        coefficient: impl Fn(usize) -> f64,
    ) {
        let places = 4 / C;
        for k in 0..N - 4 {
            let coefficient = coefficient(k);
            for vector in 0..C + 1 {
                let (totals, sums) = (&mut self.0[k % places][vector], sums(k / places + vector));
                for lane in 0..4 {
                    totals[lane] = coefficient.mul_add(sums[lane], totals[lane]);
                }
            }
        }
    }

    /// Copies the totals that are in use.
    #[inline(always)]
    pub(super) fn copy_from<const C: usize>(&mut self, other: &Self) {
        for place in 0..4 / C {
            self.0[place][..=C].copy_from_slice(&other.0[place][..=C]);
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
pub(super) fn scaled<const C: usize>(mut moments: Moments<C>, slope: f64) -> Moments<C> {
    let squared = slope * slope;
    for (moment, power) in moments[1..].iter_mut().zip([slope, squared, squared * slope, squared * squared]) {
        moment.iter_mut().for_each(|moment| *moment *= power);
    }
    moments
}

/// Turns moments of t into those of `offset` + t.
#[inline(always)]
pub(crate) fn shifted<const C: usize>(mut moments: Moments<C>, offset: f64) -> Moments<C> {
    for done in 0..4 {
        for j in (done + 1..5).rev() {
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
    sums: OnceLock<Box<PowerSums<N, C>>>,
}

/// `C` channels of values at ascending sites. `N` must pass the kernel's degree by at least 5.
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

    fn of_node(&self, node: &Node<N, C>, window: &Window, origin: f64, side: f64) -> Moments<C> {
        let x = &self.x[node.sites.clone()];
        let (middle, width) = (x[0].midpoint(x[x.len() - 1]), x[x.len() - 1] - x[0]);
        let per_width = reciprocal(width);
        let sums = node.sums.get_or_init(|| {
            let sums = self.channels.map(|values| power_sums::<N>(x, &values[node.sites.clone()], middle, per_width));
            Box::new(std::array::from_fn(|k| sums.map(|sums| sums[k])))
        });
        let scale = reciprocal(window.radius);
        let slope = scale / per_width;
        vectorized(
            #[inline(always)]
            || {
                let kernel = self.profile.coefficients::<N>((middle - window.center) * scale, slope, side);
                let mut weighing = Weighing::default();
                weighing.add::<N, C>(|number| vector(sums, number), |k| kernel[k]);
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
