//! Least-squares forecasts of one state's target from nested sets of its nearest library states.
//!
//! The library is dealt into buckets by distance, and only the buckets at which a set ends are put in order. The
//! moments about the query then grow shell by shell.

use super::series::{Lags, Series, write_distances};
use crate::numeric::simd::{lesser, vectorized};
use crate::runtime::{Result, memory, progress};

/// Rows are padded to whole vectors of this many values.
const WIDTH: usize = 4;
/// The share of the neighbours' mean squared distance that keeps tied states solvable.
const RIDGE: f64 = 1e-10;
/// What does so, as a share of the variance, where they all equal the query.
const LEAST_RIDGE: f64 = 1e-20;
/// The binades of the distance, below the largest there can be, that the buckets tell apart.
const BINADES: u64 = 12;

type Quad = [f64; WIDTH];

/// The first states of a series, with their targets.
pub(super) struct Library<'a> {
    series: &'a Series,
    lags: Lags,
    axes: Vec<&'a [f64]>,
    /// For each group of four among a state's coordinates and then its target, those values of every state.
    quads: Vec<Vec<Quad>>,
    /// A distance's bucket is the top of its bits, less `floor`.
    shift: u32,
    floor: u64,
    buckets: usize,
}

impl<'a> Library<'a> {
    /// The library of the first `size` states. A query that is among them leaves out its Theiler window.
    pub(super) fn new(series: &'a Series, lags: Lags, size: usize) -> Result<Self> {
        let states = lags.count(series.len(), size)?;
        let offset = |cell: usize| if cell < lags.dimension { cell * lags.delay } else { lags.span() + lags.horizon };
        let quads = (0..=lags.dimension).step_by(WIDTH).map(|first| {
            let quad = |state: usize| std::array::from_fn(|cell| series.values[state + offset(first + cell)]);
            memory::collect((0..states).map(quad))
        });
        let fineness = (size / 48).clamp(1, 1 << 10).ilog2();
        let (shift, buckets) = (f64::MANTISSA_DIGITS - 1 - fineness, BINADES << fineness);
        let farthest = (series.high - series.low) * (lags.dimension as f64).sqrt();
        let (axes, floor) = (series.coordinates(lags, 0, size), (farthest.to_bits() >> shift) + 1 - buckets);
        Ok(Self { series, lags, axes, quads: quads.collect::<Result<_>>()?, shift, floor, buckets: buckets as usize })
    }

    pub(super) fn len(&self) -> usize {
        self.axes[0].len()
    }

    /// The last bucket, `buckets`, holds the states that are left out.
    #[inline(always)]
    fn bucket(&self, distance: f64) -> usize {
        let lowest = f64::from_bits(self.floor << self.shift);
        let highest = f64::from_bits((self.floor + self.buckets as u64) << self.shift);
        let held = lesser(if distance > lowest { distance } else { lowest }, highest);
        ((held.to_bits() >> self.shift) - self.floor) as usize
    }
}

/// One thread's working memory.
pub(super) struct Forecaster<'a> {
    library: &'a Library<'a>,
    distances: Vec<f64>,
    keys: Vec<u16>,
    /// Where each bucket ends in `order`.
    ends: Vec<u32>,
    order: Vec<u32>,
    /// The sums of the neighbours' gaps from the query, and of their products, in the lower triangle.
    sums: Vec<Quad>,
    products: Vec<Quad>,
    system: Vec<f64>,
}

impl<'a> Forecaster<'a> {
    pub(super) fn new(library: &'a Library<'a>) -> Result<Self> {
        let (size, quads) = (library.len(), library.quads.len());
        Ok(Self {
            library,
            distances: memory::zeros(size)?,
            keys: memory::zeros(size)?,
            ends: memory::zeros(library.buckets + 1)?,
            order: memory::zeros(size)?,
            sums: memory::zeros(quads)?,
            products: memory::zeros(quads * quads * WIDTH)?,
            system: memory::zeros((library.lags.dimension + 2).pow(2))?,
        })
    }

    /// Reports the position of each of the increasing `sizes`, and what the forecast from so many misses by.
    pub(super) fn residuals(
        &mut self,
        query: usize,
        sizes: &[usize],
        mut report: impl FnMut(usize, f64),
    ) -> Result<()> {
        progress::checkpoint()?;
        vectorized(
            #[inline(always)]
            || {
                self.deal(query);
                self.sums.fill([0.0; WIDTH]);
                self.products.fill([0.0; WIDTH]);
                let (mut taken, mut stirred) = (0, 0);
                for (at, &size) in sizes.iter().enumerate() {
                    stirred = self.select(taken, size, stirred);
                    self.accumulate(query, taken, size);
                    report(at, self.residual(size as f64));
                    taken = size;
                }
            },
        );
        Ok(())
    }

    /// Puts the library in the order of its buckets.
    #[inline(always)]
    fn deal(&mut self, query: usize) {
        let Self { library, distances, keys, ends, order, .. } = self;
        let point = library.series.values[query..].iter().step_by(library.lags.delay);
        write_distances(&library.axes, point.copied(), distances);
        if query < library.len() {
            let window =
                query.saturating_sub(library.lags.theiler)..library.len().min(query + library.lags.theiler + 1);
            distances[window].fill(f64::INFINITY);
        }
        keys.iter_mut().zip(&*distances).for_each(|(key, &distance)| *key = library.bucket(distance) as u16);
        let (ends, order) = (ends.as_mut_slice(), order.as_mut_slice());
        ends.fill(0);
        keys.iter().for_each(|&key| ends[usize::from(key)] += 1);
        ends.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
        for (state, &key) in keys.iter().enumerate() {
            let end = &mut ends[usize::from(key)];
            order[*end as usize] = state as u32;
            *end += 1;
        }
    }

    /// Brings the next nearest states to the places `taken..size`, with ties settled by time.
    ///
    /// Earlier calls have mixed the buckets up to the place `stirred`. Returns how far they are mixed now.
    #[inline(always)]
    fn select(&mut self, taken: usize, size: usize, stirred: usize) -> usize {
        let Self { library, distances, ends, order, .. } = self;
        let distance = |state: u32| distances[state as usize];
        let places = |nearest: f64, farthest: f64| {
            let start = library.bucket(nearest).checked_sub(1).map_or(0, |before| ends[before] as usize);
            (
                if start < stirred { taken } else { start.max(taken) },
                stirred.max(ends[library.bucket(farthest)] as usize),
            )
        };
        let guess = distance(order[size - 1]);
        let (start, end) = places(guess, guess);
        let (_, &mut last, later) =
            order[start..end].select_nth_unstable_by_key(size - 1 - start, |&state| distance(state).to_bits());
        let (low, high) = (distance(last) - library.series.margin, distance(last) + library.series.margin);
        let tied = places(low, high);
        if tied.1 > end || later.iter().any(|&state| distance(state) <= high) {
            let turn = |&state: &u32| match distance(state) {
                near if near < low => 0,
                far if far > high => u32::MAX,
                _ => state + 1,
            };
            order[tied.0..tied.1].select_nth_unstable_by_key(size - 1 - tied.0, turn);
        }
        tied.1.max(end)
    }

    #[inline(always)]
    fn accumulate(&mut self, query: usize, taken: usize, size: usize) {
        let (quads, shell) = (&self.library.quads, &self.order[taken..size]);
        for (i, rows) in quads.iter().enumerate() {
            for (j, columns) in quads[..=i].iter().enumerate() {
                let (own_row, own_column) = (rows[query], columns[query]);
                let (mut sums, mut products) = ([0.0; WIDTH], [[0.0; WIDTH]; WIDTH]);
                for &state in shell {
                    let (row, column) = (&rows[state as usize], &columns[state as usize]);
                    let gaps: Quad = std::array::from_fn(|cell| column[cell] - own_column[cell]);
                    for a in 0..WIDTH {
                        sums[a] += gaps[a];
                        let gap = row[a] - own_row[a];
                        (0..WIDTH).for_each(|b| products[a][b] = gap.mul_add(gaps[b], products[a][b]));
                    }
                }
                let add = |total: &mut Quad, part: Quad| (0..WIDTH).for_each(|cell| total[cell] += part[cell]);
                let (sums, products) = std::hint::black_box((sums, products));
                (0..WIDTH).for_each(|a| add(&mut self.products[(i * WIDTH + a) * quads.len() + j], products[a]));
                if i == j {
                    add(&mut self.sums[i], sums);
                }
            }
        }
    }

    /// The query's target less its forecast.
    ///
    /// Gaussian elimination of the covariances, bordered by the target and the means, leaves it in the corner.
    #[inline(always)]
    fn residual(&mut self, size: f64) -> f64 {
        let (m, stride, share) = (self.library.lags.dimension, self.sums.len() * WIDTH, size.recip());
        let (sums, products, system) = (self.sums.as_flattened(), self.products.as_flattened(), &mut self.system[..]);
        let squares: f64 = (0..m).map(|i| products[i * stride + i]).sum();
        let ridge = RIDGE * squares * share + LEAST_RIDGE * self.library.series.deviation.powi(2);
        let side = m + 2;
        for i in 0..=m {
            let mean = sums[i] * share;
            (0..=i).for_each(|j| system[i * side + j] = (products[i * stride + j] - mean * sums[j]) * share);
            system[i * side + i] += ridge;
            system[(m + 1) * side + i] = mean;
        }
        for pivot in 0..m {
            let inverse = system[pivot * side + pivot].recip();
            for i in pivot + 1..side {
                let multiple = system[i * side + pivot] * inverse;
                (pivot + 1..=i.min(m)).for_each(|j| system[i * side + j] -= multiple * system[j * side + pivot]);
            }
        }
        -system[(m + 1) * side + m]
    }
}
