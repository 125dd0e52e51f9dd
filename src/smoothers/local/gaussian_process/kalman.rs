//! The route for one column and a Matérn kernel: exact in O(n), by a Kalman filter and a backward pass.

use super::state_space::{FORGOTTEN, Gap, State, inner};
use super::{Covariance, Evidence, Shape};
use crate::numeric::elementary::ln;
use crate::numeric::search::advance;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::{dot, totals};
use crate::runtime::{Result, memory, parallel, progress};
use crate::smoothers::local::sums::sites::{Sites, reciprocal, sweep};
use crate::smoothers::spline::lanes::{Lanes, Number, TRIALS};

/// So many precisions can be multiplied before their logarithm is taken, without overflow.
const PRODUCT: usize = 8;
/// Sites between two checks for cancellation.
const STRETCH: usize = 4096;

/// The rows as a chain of sites, with tied rows merged into their mean.
#[derive(Debug, Clone)]
pub(super) struct Chain {
    sites: Sites,
    /// The reciprocal of each site's number of rows.
    shares: Vec<f64>,
    means: Vec<f64>,
    rows: usize,
    /// Σ(y − its site's mean)², and Σ ln(a site's rows).
    within: f64,
    log_counts: f64,
}

/// The a of a unit of x.
fn rate(shape: &Shape) -> f64 {
    reciprocal(shape.length_scale[0] / shape.kernel.squared_rate().sqrt())
}

impl Chain {
    pub(super) fn new(x: &[f64], y: &[f64]) -> Result<Self> {
        let sites = Sites::of(x)?;
        let (mut shares, mut means) = (sites.totals(|_| 1.0)?, sites.totals(|row| y[row])?);
        let log_counts = shares.iter().filter(|&&count| count > 1.0).map(|count| count.ln()).sum();
        shares
            .iter_mut()
            .zip(&mut means)
            .for_each(|(count, total)| (*total, *count) = (*total / *count, count.recip()));
        let mut apart = sites.spread(&means)?;
        apart.iter_mut().zip(y).for_each(|(mean, y)| *mean -= y);
        Ok(Self { sites, shares, means, rows: y.len(), within: dot(&apart, &apart), log_counts })
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    /// The distance to a site from the one before it. The first has no past.
    #[inline(always)]
    fn distance(&self, site: usize) -> f64 {
        if site == 0 { f64::INFINITY } else { self.sites.x[site] - self.sites.x[site - 1] }
    }

    /// The evidence of several shapes with one kernel.
    pub(super) fn evidence(&self, shapes: &[Shape]) -> Result<Vec<Evidence>> {
        let groups = parallel::map_blocks(shapes.len(), TRIALS, 50 * self.means.len(), |group| {
            let shapes = &shapes[group];
            let lanes = |of: fn(&Shape) -> f64| Lanes(std::array::from_fn(|lane| of(&shapes[lane % shapes.len()])));
            let (rates, noises) = (lanes(rate), lanes(|shape| shape.ratio * shape.ratio));
            let [squares, logs] = match shapes[0].kernel {
                Covariance::Matern12 => self.filter::<1>(rates, noises)?,
                Covariance::Matern32 => self.filter::<2>(rates, noises)?,
                _ => self.filter::<3>(rates, noises)?,
            };
            let evidence = |lane: usize| Evidence {
                rows: self.rows as f64,
                quadratic: squares[lane] + self.within / noises.0[lane],
                log_determinant: self.log_counts - logs[lane]
                    + (self.rows - self.means.len()) as f64 * noises.0[lane].ln(),
            };
            Ok((0..shapes.len()).map(evidence).collect::<Vec<_>>())
        })?;
        Ok(groups.concat())
    }

    /// For each trial, the sums of the squared standardised innovations and of the logarithms of their precisions.
    fn filter<const P: usize>(&self, rates: Lanes, noises: Lanes) -> Result<[[f64; TRIALS]; 2]> {
        let (count, mut state) = (self.means.len(), State::<Lanes, P>::zero());
        let (mut squares, mut logs) = (Vec::new(), Vec::new());
        for start in (0..count).step_by(STRETCH) {
            progress::checkpoint()?;
            vectorized(
                #[inline(always)]
                || {
                    let (mut current, mut square, mut log) = (state, Lanes::from(0.0), Lanes::from(0.0));
                    for first in (start..count.min(start + STRETCH)).step_by(PRODUCT) {
                        let mut product = Lanes::from(1.0);
                        for site in first..count.min(first + PRODUCT) {
                            current = Gap::new(rates * self.distance(site).into()).forward(&current);
                            let seen = current.observe(self.means[site].into(), noises * self.shares[site].into());
                            square = square + seen.error * seen.error * seen.precision;
                            product = product * seen.precision;
                        }
                        log = log.zip_with(
                            product,
                            #[inline(always)]
                            |log, product| log + ln(product),
                        );
                    }
                    state = current;
                    squares.push(square.0);
                    logs.push(log.0);
                },
            );
        }
        Ok([totals(squares), totals(logs)])
    }

    pub(super) fn smooth(self, shape: &Shape) -> Result<(Smoothed, Evidence)> {
        let evidence = self.evidence(std::slice::from_ref(shape))?[0];
        let (rate, noise) = (rate(shape), shape.ratio * shape.ratio);
        let (states, at_sites) = match shape.kernel {
            Covariance::Matern12 => self.both_ways(rate, noise).map(|(states, at)| (States::One(states), at))?,
            Covariance::Matern32 => self.both_ways(rate, noise).map(|(states, at)| (States::Two(states), at))?,
            _ => self.both_ways(rate, noise).map(|(states, at)| (States::Three(states), at))?,
        };
        let [variances] = totals(at_sites.iter().zip(&self.shares).map(|([_, variance], share)| [variance / share]));
        let means = memory::collect(at_sites.iter().map(|&[mean, _]| mean))?;
        Ok((Smoothed { sites: self.sites, rate, states, means, edf: (variances / noise).max(0.0) }, evidence))
    }

    /// The two states of each site, and the posterior mean and variance there.
    fn both_ways<const P: usize>(&self, rate: f64, noise: f64) -> Result<(Vec<Pair<P>>, Vec<[f64; 2]>)> {
        let count = self.means.len();
        let (mut pairs, mut innovations) = (memory::with_capacity(count)?, memory::with_capacity(count)?);
        let mut at_sites = memory::zeros(count)?;
        vectorized(
            #[inline(always)]
            || -> Result<()> {
                let mut state = State::zero();
                for site in 0..count {
                    if site % STRETCH == 0 {
                        progress::checkpoint()?;
                    }
                    state = Gap::new(rate * self.distance(site)).forward(&state);
                    innovations.push(state.observe(self.means[site], noise * self.shares[site]));
                    pairs.push(Pair { filtered: state, later: State::zero() });
                }
                let mut later = State::zero();
                for site in (0..count).rev() {
                    if site % STRETCH == 0 {
                        progress::checkpoint()?;
                    }
                    at_sites[site] = posterior(&pairs[site].filtered, &later);
                    pairs[site].later = innovations[site].add_to(&later);
                    later = Gap::new(rate * self.distance(site)).backward(&pairs[site].later);
                }
                Ok(())
            },
        )?;
        Ok((pairs, at_sites))
    }
}

/// At one site: the state given the rows up to it, and what the rows from it on say of the state.
#[derive(Debug, Clone, Copy)]
struct Pair<const P: usize> {
    filtered: State<f64, P>,
    later: State<f64, P>,
}

/// The curve's mean and variance at a point, from the state given the earlier rows and what the later ones say.
#[inline(always)]
fn posterior<const P: usize>(earlier: &State<f64, P>, later: &State<f64, P>) -> [f64; 2] {
    let covariances = &earlier.matrix[0];
    let pulled = later.matrix.map(|row| inner(&row, covariances));
    [earlier.mean[0] + inner(covariances, &later.mean), covariances[0] - inner(covariances, &pulled)]
}

#[derive(Debug, Clone)]
enum States {
    One(Vec<Pair<1>>),
    Two(Vec<Pair<2>>),
    Three(Vec<Pair<3>>),
}

/// The process given its rows.
#[derive(Debug, Clone)]
pub(super) struct Smoothed {
    sites: Sites,
    rate: f64,
    states: States,
    means: Vec<f64>,
    edf: f64,
}

impl Smoothed {
    pub(super) fn edf(&self) -> f64 {
        self.edf
    }

    pub(super) fn at_rows(&self) -> Result<Vec<f64>> {
        self.sites.spread(&self.means)
    }

    /// The posterior mean, and the variance over signal², at each point.
    pub(super) fn at(&self, points: &[f64]) -> Result<Vec<[f64; 2]>> {
        let points = Sites::of(points)?;
        points.spread(&sweep(points.x.len(), 80, &|first, found| {
            for (found, points) in found.chunks_mut(STRETCH).zip(points.x[first..].chunks(STRETCH)) {
                progress::checkpoint()?;
                match &self.states {
                    States::One(pairs) => self.between(pairs, points, found),
                    States::Two(pairs) => self.between(pairs, points, found),
                    States::Three(pairs) => self.between(pairs, points, found),
                }
            }
            Ok(())
        })?)
    }

    fn between<const P: usize>(&self, pairs: &[Pair<P>], points: &[f64], found: &mut [[f64; 2]]) {
        let (x, mut next) = (&self.sites.x, 0);
        vectorized(
            #[inline(always)]
            || {
                for (found, &point) in found.iter_mut().zip(points) {
                    next = advance(x.len(), next, |site| x[site] <= point);
                    let (mut past, mut future) = ((FORGOTTEN, State::zero()), (FORGOTTEN, State::zero()));
                    if next > 0 {
                        past = (self.rate * (point - x[next - 1]), pairs[next - 1].filtered);
                    }
                    if next < x.len() {
                        future = (self.rate * (x[next] - point), pairs[next].later);
                    }
                    *found = posterior(&Gap::new(past.0).forward(&past.1), &Gap::new(future.0).backward(&future.1));
                }
            },
        );
    }
}
