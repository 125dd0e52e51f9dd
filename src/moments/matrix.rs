//! The co-partial and divergent moments of every pair of columns.

use faer::{MatMut, MatRef};
use ndarray::{Array2, Axis, s};
use serde::{Deserialize, Serialize};

use super::degree::{Degree, Side, check_representable};
use super::describe::Extent;
use super::scan::Source;
use super::target::Target;
use crate::numeric::matrix_product::{add_lower_gram, add_product};
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::vectorized;
use crate::numeric::transpose::gather_columns;
use crate::runtime::{NanPolicy, Result, Stored, Table, check, ensure, memory, parallel, progress};

/// The rows whose parts are held at once.
const CHUNK: usize = 256;
/// The columns of the product that one task computes.
const PANEL: usize = 256;

/// Options of [`pm_matrix`].
#[derive(Debug, Clone, Copy)]
pub struct MatrixOptions {
    /// The degree of the upper parts, if it is not that of the lower.
    pub upper_degree: Option<f64>,
    /// Sums are divided by the number of rows less this.
    pub ddof: usize,
    /// Divide each entry by the sum of the four at its place.
    pub normalize: bool,
    /// What to do with NaN and infinite values. Rows are omitted pair by pair.
    pub nan_policy: NanPolicy,
    /// When omitting, a pair with fewer rows gets NaN.
    pub min_periods: usize,
}

impl Default for MatrixOptions {
    fn default() -> Self {
        Self { upper_degree: None, ddof: 0, normalize: false, nan_policy: NanPolicy::Raise, min_periods: 1 }
    }
}

/// The result of [`pm_matrix`]. Entry (i, j) takes column i as x and column j as y.
#[derive(Debug, Clone, PartialEq)]
pub struct PartialMomentMatrices {
    /// Both lower.
    pub co_lpm: Array2<f64>,
    /// Both upper.
    pub co_upm: Array2<f64>,
    /// Column i upper and column j lower.
    pub d_lpm: Array2<f64>,
    /// Column i lower and column j upper.
    pub d_upm: Array2<f64>,
    /// `co_lpm + co_upm − d_lpm − d_upm`: at degree 1 about the means, the covariance.
    pub covariance: Array2<f64>,
    /// The rows that each pair has.
    pub counts: Array2<usize>,
}

/// With A the lower parts of a table and B the upper, the matrices AᵀA, BᵀB, BᵀA and AᵀB over n − ddof. O(n·p²).
pub fn pm_matrix<'a>(
    degree: f64,
    target: Target,
    x: impl Into<Table<'a>>,
    options: &MatrixOptions,
) -> Result<PartialMomentMatrices> {
    let x = x.into();
    check::min_length("x", x.values.len(), 1)?;
    sum_products(degree, target, x, options, true)?.finish(options)
}

/// The sums behind [`pm_matrix`] for some of the rows. Those of other rows, about the same targets, can be added.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ProductSums {
    /// The lower triangle of [A B]ᵀ[A B], stored by columns.
    products: Vec<f64>,
    counts: Array2<usize>,
    rows: usize,
}

impl Stored for ProductSums {
    const KIND: &'static str = "ProductSums";
}

impl ProductSums {
    /// The number of rows behind the sums.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The sums of a block of at least one row.
    pub fn new<'a>(degree: f64, target: Target, x: impl Into<Table<'a>>, options: &MatrixOptions) -> Result<Self> {
        let x = x.into();
        check::min_length("x", x.values.len(), 1)?;
        sum_products(degree, target, x, options, false)
    }

    /// Adds the sums of other rows of the same columns.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let (p, q) = (self.counts.nrows(), other.counts.nrows());
        ensure!(p == q, "sums of {p} and of {q} columns cannot be merged");
        self.products.iter_mut().zip(&other.products).for_each(|(total, term)| *total += term);
        self.counts += &other.counts;
        self.rows += other.rows;
        Ok(())
    }

    /// The matrices of all the rows so far.
    pub fn finish(self, options: &MatrixOptions) -> Result<PartialMomentMatrices> {
        let (n, ddof) = (self.rows, options.ddof);
        ensure!(ddof < n, "ddof must be below the number of rows, {n}, not {ddof}");
        check_representable(&self.products)?;
        assemble(&self.products, self.counts, options)
    }
}

/// Only if these are all the rows may each column be given a unit of its own.
fn sum_products(degree: f64, target: Target, x: Table, options: &MatrixOptions, is_whole: bool) -> Result<ProductSums> {
    let degrees =
        [Degree::new("degree", degree)?, Degree::new("upper_degree", options.upper_degree.unwrap_or(degree))?];
    let source = Source::new(x, options.nan_policy);
    let (n, p) = source.table.values.dim();
    check::at_least("min_periods", options.min_periods, 1)?;
    memory::ensure_available::<f64>(&[10, p, p])?;
    let targets = target.resolve_one(&source)?;
    let mut parts = Parts { source, degrees, targets, factors: vec![1.0; p] };
    if is_whole && options.normalize && degrees[0] == degrees[1] {
        // Shares do not depend on the columns' units, so these may be chosen to keep the products in range.
        for ((factor, target), (_, extent)) in
            parts.factors.iter_mut().zip(&parts.targets).zip(source.scan(1, |_| Extent::EMPTY)?)
        {
            *factor = unit_factor((extent.high - target).max(target - extent.low));
        }
    }
    let counting = degrees.iter().all(|degree| degree.value() == 0.0);
    let (products, complete) = if counting { parts.counted_products()? } else { parts.products()? };
    let mut counts = memory::matrix(p, p)?;
    if complete {
        counts.fill(n);
    } else if options.nan_policy == NanPolicy::Raise {
        check::finite_table("x", source.table)?;
    } else {
        let shared = shared_bits(&parts.bit_sets(|gap| !gap.is_nan())?.0, p)?;
        counts.indexed_iter_mut().for_each(|((i, j), count)| *count = shared[i.min(j) * p + i.max(j)] as usize);
    }
    Ok(ProductSums { products, counts, rows: n })
}

fn assemble(products: &[f64], counts: Array2<usize>, options: &MatrixOptions) -> Result<PartialMomentMatrices> {
    let p = counts.nrows();
    let least = if options.nan_policy == NanPolicy::Omit { options.min_periods.max(options.ddof + 1) } else { 0 };
    let product = |i: usize, j: usize| products[i.min(j) * 2 * p + i.max(j)];
    let mut all = [(); 5].map(|()| Array2::zeros((0, 0)));
    all.iter_mut().try_for_each(|matrix| memory::matrix(p, p).map(|zeros| *matrix = zeros))?;
    let [mut co_lpm, mut co_upm, mut d_lpm, mut d_upm, mut covariance] = all;
    for i in 0..p {
        progress::checkpoint()?;
        for j in i..p {
            let sums = [product(i, j), product(p + i, p + j), product(p + i, j), product(i, p + j)];
            let total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            let divisor = match counts[(i, j)] {
                count if count < least => f64::NAN,
                _ if options.normalize => {
                    if total == 0.0 {
                        1.0
                    } else {
                        total
                    }
                }
                count => (count - options.ddof) as f64,
            };
            let [lower, upper, falling, rising] = sums.map(|sum| sum / divisor);
            for (at, falling, rising) in [((i, j), falling, rising), ((j, i), rising, falling)] {
                (co_lpm[at], co_upm[at], d_lpm[at], d_upm[at]) = (lower, upper, falling, rising);
                covariance[at] = (lower + upper) - (falling + rising);
            }
        }
    }
    Ok(PartialMomentMatrices { co_lpm, co_upm, d_lpm, d_upm, covariance, counts })
}

/// How the table turns into [A B].
struct Parts<'a> {
    source: Source<'a>,
    degrees: [Degree; 2],
    targets: Vec<f64>,
    factors: Vec<f64>,
}

impl Parts<'_> {
    /// Writes the scaled gaps from the targets of some rows of some columns, a column after another, with NaN for
    /// a missing value. Returns whether none was missing.
    fn gaps(&self, rows: std::ops::Range<usize>, columns: std::ops::Range<usize>, gaps: &mut [f64]) -> bool {
        gather_columns(self.source.table.values.slice(s![rows.clone(), columns.clone()]), gaps);
        let complete = check::all_finite(gaps);
        vectorized(
            #[inline(always)]
            || {
                for (gaps, column) in gaps.chunks_mut(rows.len()).zip(columns) {
                    let (target, factor) = (self.targets[column], self.factors[column]);
                    gaps.iter_mut().for_each(|value| *value = (*value - target) * factor + *value * 0.0);
                }
            },
        );
        complete
    }

    /// The lower triangle of [A B]ᵀ[A B], and whether no value was missing.
    fn products(&self) -> Result<(Vec<f64>, bool)> {
        const GROUP: usize = 8;
        let (n, p) = self.source.table.values.dim();
        let width = 2 * p;
        // Each span of rows has a product of its own, so a wide table has few spans and shares out panels.
        let span = n.div_ceil((n / (4 * width).max(1024)).clamp(1, 64).next_multiple_of(2).min(n.div_ceil(width)));
        let scratch = || Ok((memory::zeros(CHUNK * width)?, vec![0.0; CHUNK * GROUP]));
        let cost = span.saturating_mul(p * (p + 40)) / 25;
        let spans = parallel::map_with(n.div_ceil(span), cost, scratch, |(parts, gaps), index| {
            let (mut product, mut complete) = (memory::zeros(width * width)?, true);
            let end = n.min((index + 1) * span);
            for rows in (index * span..end).step_by(CHUNK).map(|first| first..end.min(first + CHUNK)) {
                let (lower, upper) = parts[..rows.len() * width].split_at_mut(rows.len() * p);
                let groups = lower.chunks_mut(rows.len() * GROUP).zip(upper.chunks_mut(rows.len() * GROUP));
                for (first, (lower, upper)) in (0..p).step_by(GROUP).zip(groups) {
                    let gaps = &mut gaps[..lower.len()];
                    complete &= self.gaps(rows.clone(), first..p.min(first + GROUP), gaps);
                    self.degrees[0].parts(Side::Lower, 0.0, gaps, lower);
                    self.degrees[1].parts(Side::Upper, 0.0, gaps, upper);
                }
                add_gram(
                    &mut product,
                    MatRef::from_column_major_slice(&parts[..rows.len() * width], rows.len(), width),
                )?;
            }
            Ok((product, complete))
        })?;
        let add = |(mut total, all): (Vec<f64>, bool), (product, complete): (Vec<f64>, bool)| {
            total.iter_mut().zip(product).for_each(|(total, term)| *total += term);
            (total, all && complete)
        };
        Ok(spans.into_iter().reduce(add).unwrap_or_default())
    }

    /// The same at degree 0, where parts are bits.
    fn counted_products(&self) -> Result<(Vec<f64>, bool)> {
        let (mut sets, complete) = self.bit_sets(|gap| gap <= 0.0)?;
        sets.extend(self.bit_sets(|gap| gap > 0.0)?.0);
        Ok((shared_bits(&sets, 2 * self.targets.len())?, complete))
    }

    /// For each column in turn, the set of the rows whose gap passes a test; and whether no value was missing.
    fn bit_sets(&self, test: impl Fn(f64) -> bool + Sync) -> Result<(Vec<u64>, bool)> {
        const GROUP: usize = 8;
        let (n, p) = self.source.table.values.dim();
        let groups = parallel::map_blocks(p, GROUP, n * GROUP / 2, |columns| {
            let (mut sets, mut complete) = (memory::matrix::<u64>(columns.len(), n.div_ceil(64))?, true);
            let mut gaps = [0.0; CHUNK * GROUP];
            for (first, mut sets) in (0..n).step_by(CHUNK).zip(sets.axis_chunks_iter_mut(Axis(1), CHUNK / 64)) {
                let rows = first..n.min(first + CHUNK);
                let gaps = &mut gaps[..rows.len() * columns.len()];
                complete &= self.gaps(rows.clone(), columns.clone(), gaps);
                vectorized(
                    #[inline(always)]
                    || {
                        for (word, gaps) in
                            sets.iter_mut().zip(gaps.chunks(rows.len()).flat_map(|column| column.chunks(64)))
                        {
                            *word =
                                gaps.iter().enumerate().fold(0, |word, (bit, &gap)| word | u64::from(test(gap)) << bit);
                        }
                    },
                );
            }
            Ok((sets, complete))
        })?;
        let complete = groups.iter().all(|group| group.1);
        Ok((groups.into_iter().flat_map(|group| group.0).collect(), complete))
    }
}

/// Adds the lower triangle of `parts`ᵀ·`parts` to `product`, panel by panel.
fn add_gram(product: &mut [f64], parts: MatRef<f64>) -> Result<()> {
    let (rows, width) = parts.shape();
    progress::checkpoint()?;
    parallel::for_each(product.chunks_mut(PANEL * width).enumerate(), rows * width * PANEL / 100, |(index, panel)| {
        let (first, size) = (index * PANEL, panel.len() / width);
        let (own, later) = parts.get(.., first..).split_at_col(size);
        let (corner, below) =
            MatMut::from_column_major_slice_mut(panel, width, size).get_mut(first.., ..).split_at_row_mut(size);
        add_lower_gram(corner, own);
        add_product(below, later.transpose(), own);
        Ok(())
    })
}

/// The lower triangle, stored by columns, of the sizes of the intersections of `count` bit sets.
fn shared_bits(sets: &[u64], count: usize) -> Result<Vec<f64>> {
    let words = sets.len() / count;
    let mut sizes = memory::zeros(count * count)?;
    parallel::for_each(
        sizes.chunks_mut(count).zip(sets.chunks(words)).enumerate(),
        sets.len() / 8,
        |(j, (sizes, set))| {
            vectorized(
                #[inline(always)]
                || {
                    for (size, other) in sizes.iter_mut().zip(sets.chunks(words)).skip(j) {
                        *size = set.iter().zip(other).map(|(a, b)| u64::from((a & b).count_ones())).sum::<u64>() as f64;
                    }
                },
            );
            Ok(())
        },
    )?;
    Ok(sizes)
}
