//! Loess in one column: exact, and O(1) a point whatever the span.

use super::{ILL_CONDITIONED, Pass, UNDETERMINED};
use crate::numeric::search::advance;
use crate::numeric::simd::greater;
use crate::runtime::{Lazy, Result, parallel, progress};
use crate::smoothers::local::influence::{VARIANCE, findings};
use crate::smoothers::local::sums::powers::{Moments, channel};
use crate::smoothers::local::sums::profile::Profile;
use crate::smoothers::local::sums::sites::{Sites, reciprocal, sweep};
use crate::smoothers::local::sums::slider::{Slider, WINDOWS};
use crate::smoothers::local::sums::window::{Window, WindowSums};

#[derive(Debug, Clone)]
pub(super) struct Line(pub(super) Sites);

impl Line {
    pub(super) fn new(column: &[f64]) -> Result<Self> {
        Sites::of(column).map(Self)
    }

    /// The findings at the `points`, or else at the rows.
    pub(super) fn find<const K: usize>(&self, pass: Pass, points: Option<&[f64]>) -> Result<Vec<[f64; K]>> {
        // A line needs two powers fewer than a parabola.
        if pass.degree == 2 { self.slide::<K, 14, 4>(pass, points) } else { self.slide::<K, 12, 2>(pass, points) }
    }

    /// The same from `N` power sums, which give the moments up to `H`.
    fn slide<const K: usize, const N: usize, const H: usize>(
        &self,
        pass: Pass,
        points: Option<&[f64]>,
    ) -> Result<Vec<[f64; K]>> {
        let (sites, asked) = (&self.0, points.map(Sites::of).transpose()?);
        let points = asked.as_ref().unwrap_or(sites);
        let ranked = sites.ranked()?;
        let totals = Totals::new(sites, pass, K == VARIANCE)?;
        let sums = Sums::<N, H>::new(sites, &totals);
        // Only a neighbourhood of nothing but outliers needs the sums without the robust factors.
        let (plain_totals, plain_sums) = (Lazy::default(), Lazy::default());
        let plain = || {
            let totals = plain_totals.get(|| Totals::new(sites, Pass { factors: None, ..pass }, K == VARIANCE))?;
            plain_sums.get(|| Ok(Sums::new(sites, totals)))
        };
        let found = sweep(points.x.len(), 100, &|first, found: &mut [[f64; K]]| {
            let (mut slider, mut squares) = (Slider::new(&sums.weighted), Slider::new(&sums.squared));
            let (mut windows, mut nearest, mut middle) = (Vec::with_capacity(WINDOWS), 0, 0);
            for (batch, (found, points)) in found.chunks_mut(WINDOWS).zip(points.x[first..].chunks(WINDOWS)).enumerate()
            {
                if batch % 64 == 0 {
                    progress::checkpoint()?;
                }
                windows.clear();
                windows.extend(points[..found.len()].iter().zip(first + batch * WINDOWS..).map(|(&center, point)| {
                    let count = pass.neighbors;
                    nearest =
                        advance(ranked.len() - count, nearest, |i| center - ranked[i] > ranked[i + count] - center);
                    middle =
                        if asked.is_none() { point } else { advance(sites.x.len(), middle, |i| sites.x[i] < center) };
                    let radius = pass.stretch * greater(center - ranked[nearest], ranked[nearest + count - 1] - center);
                    let (low, high) = (sites.of_rank(nearest), sites.of_rank(nearest + count - 1) + 1);
                    Window { center, radius, left: low.min(middle)..middle, right: middle..high.max(middle) }
                }));
                let squares = if K == VARIANCE { squares.slide(&windows) } else { &[] };
                for (lane, (found, slid)) in found.iter_mut().zip(slider.slide(&windows)).enumerate() {
                    let fit = LocalFit::new(&channel(&slid.moments, 0), slid.at, pass.degree, [slid.trusted; 3]);
                    *found = match fit.filter(|fit| fit.degree == pass.degree) {
                        Some(fit) => fit.findings(&slid.moments, || squares[lane].moments),
                        None => carefully(&sums, &plain, &windows[lane].without_edges(&sites.x), pass.degree)?,
                    };
                }
            }
            Ok(())
        })?;
        points.spread(&found)
    }
}

/// At each site, with r the robust factors: Σwr, Σwr·y, and if variances are wanted Σwr².
struct Totals([Vec<f64>; 3]);

impl Totals {
    fn new(sites: &Sites, Pass { rows, factors, .. }: Pass, with_squares: bool) -> Result<Self> {
        let factor = |row: usize| factors.map_or(1.0, |factors| factors[row]);
        let weight = |row: usize| rows.weight(row) * factor(row);
        let squares = if with_squares { sites.totals(|row| weight(row) * factor(row))? } else { Vec::new() };
        let weighted = || sites.totals(|row| weight(row) * rows.y[row]);
        let (weights, responses) = parallel::join(2 * rows.y.len(), || sites.totals(weight), weighted)?;
        Ok(Self([weights, responses, squares]))
    }
}

struct Sums<'a, const N: usize, const H: usize> {
    weighted: WindowSums<'a, N, 2, H>,
    squared: WindowSums<'a, 24, 1>,
}

impl<'a, const N: usize, const H: usize> Sums<'a, N, H> {
    fn new(sites: &'a Sites, Totals([weights, responses, squares]): &'a Totals) -> Self {
        Self {
            weighted: WindowSums::new(&sites.x, [weights, responses], Profile::TRICUBE),
            squared: WindowSums::new(&sites.x, [squares], Profile::TRICUBE.squared()),
        }
    }
}

/// The findings from sums that lose no digits, with the rules for a neighbourhood that has little or no weight.
#[inline(never)]
fn carefully<'a, const K: usize, const N: usize, const H: usize>(
    sums: &'a Sums<'a, N, H>,
    plain: &dyn Fn() -> Result<&'a Sums<'a, N, H>>,
    window: &Window,
    degree: usize,
) -> Result<[f64; K]> {
    let within = |sums: &Sums<N, H>| {
        let mut moments = sums.weighted.exact(window, window.center);
        let [total, first, second, _, fourth] = channel(&moments, 0);
        let floors = |share: f64| [0.0, share * second, share * fourth];
        let mut fit = LocalFit::new(&channel(&moments, 0), 0.0, degree, floors(ILL_CONDITIONED))?;
        let mut origin = window.center;
        if fit.degree < degree {
            origin += window.radius * (first / total);
            moments = sums.weighted.exact(window, origin);
            let at = (window.center - origin) * reciprocal(window.radius);
            fit = LocalFit::new(&channel(&moments, 0), at, degree, floors(UNDETERMINED))?;
        }
        Some(fit.findings(&moments, || sums.squared.exact(window, origin)))
    };
    let on_edge = |sums: &Sums<N, H>| {
        let moments = sums.weighted.of_edge(window);
        let floors = [0.0, UNDETERMINED * moments[2][0], UNDETERMINED * moments[4][0]];
        Some(
            LocalFit::new(&channel(&moments, 0), 0.0, degree, floors)?
                .findings(&moments, || sums.squared.of_edge(window)),
        )
    };
    for route in [&within as &dyn Fn(&Sums<N, H>) -> _, &on_edge] {
        if let Some(found) = route(sums) {
            return Ok(found);
        }
        if let Some(found) = route(plain()?) {
            return Ok(found);
        }
    }
    // The point is so far away that its distances overflow.
    Ok([0.0; K])
}

/// A weighted least-squares polynomial, as the quadratic in z by which it multiplies each site's weight.
struct LocalFit {
    multiplier: [f64; 3],
    /// The z of the point.
    at: f64,
    degree: usize,
}

impl LocalFit {
    /// The fit of the highest degree, up to the one wanted, whose pivots are above their `floors`.
    #[inline(always)]
    fn new(&[m0, m1, m2, m3, m4]: &[f64; 5], at: f64, wanted: usize, floors: [f64; 3]) -> Option<Self> {
        // The orthogonal polynomials are 1, z − mean and z² − square − tilt·(z − mean). The pivots are their norms.
        let per_weight = (m0 > floors[0]).then(|| m0.recip())?;
        let mut fit = Self { multiplier: [per_weight, 0.0, 0.0], at, degree: 0 };
        let (mean, square) = (m1 * per_weight, m2 * per_weight);
        let pivot = m2 - mean * m1;
        if wanted >= 1 && pivot > greater(floors[1], f64::MIN_POSITIVE) {
            let (per_pivot, cross) = (pivot.recip(), m3 - mean * m2);
            let slope = (at - mean) * per_pivot;
            fit = Self { multiplier: [per_weight - slope * mean, slope, 0.0], at, degree: 1 };
            let tilt = cross * per_pivot;
            let pivot = m4 - square * m2 - tilt * cross;
            if wanted == 2 && pivot > greater(floors[2], f64::MIN_POSITIVE) {
                let bend = (at * at - square - tilt * (at - mean)) / pivot;
                let constant = fit.multiplier[0] + bend * (tilt * mean - square);
                fit = Self { multiplier: [constant, slope - bend * tilt, bend], at, degree: 2 };
            }
        }
        Some(fit)
    }

    #[inline(always)]
    fn findings<const K: usize>(&self, moments: &Moments<2>, squares: impl FnOnce() -> Moments<1>) -> [f64; K] {
        let ([a, b, c], y) = (self.multiplier, channel(moments, 1));
        findings(a * y[0] + b * y[1] + c * y[2], a + self.at * (b + self.at * c), || {
            let s = channel(&squares(), 0);
            a * a * s[0] + 2.0 * a * b * s[1] + (b * b + 2.0 * a * c) * s[2] + 2.0 * b * c * s[3] + c * c * s[4]
        })
    }
}
