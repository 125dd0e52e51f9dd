//! The co-partial and divergent moments of every pair of columns.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::degree::{Degree, check_representable};
use super::describe::Extent;
use super::products::Parts;
use super::scan::Source;
use super::target::Target;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::{inlined, vectorized};
use crate::numeric::sum::add_each;
use crate::runtime::blank::{Blank, Fresh};
use crate::runtime::{NanPolicy, Result, Stored, Table, check, ensure, memory, parallel, pass};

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
        add_each(&mut self.products, &other.products);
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
    let mut parts = Parts { table: x.values, degrees, targets, factors: vec![1.0; p] };
    if is_whole && options.normalize && degrees[0] == degrees[1] {
        // Shares do not depend on the columns' units, so these may be chosen to keep the products in range.
        for ((factor, target), (_, extent)) in
            parts.factors.iter_mut().zip(&parts.targets).zip(source.scan(1, |_| Extent::EMPTY)?)
        {
            *factor = unit_factor((extent.high - target).max(target - extent.low));
        }
    }
    let (products, complete) = parts.products()?;
    let mut counts = memory::shaped([p, p], pass::collect(p * p, |pairs| pairs.map(|_| n))?);
    if !complete && options.nan_policy == NanPolicy::Raise {
        check::finite_table("x", source.table)?;
    } else if !complete {
        let shared = parts.counts()?;
        counts.indexed_iter_mut().for_each(|((i, j), count)| *count = shared[i.min(j) * p + i.max(j)] as usize);
    }
    Ok(ProductSums { products, counts, rows: n })
}

fn assemble(products: &[f64], counts: Array2<usize>, options: &MatrixOptions) -> Result<PartialMomentMatrices> {
    const BAND: usize = 32;
    let p = counts.nrows();
    let least = if options.nan_policy == NanPolicy::Omit { options.min_periods.max(options.ddof + 1) } else { 0 };
    let (least, ddof, normalize) = (least as f64, options.ddof as f64, options.normalize);
    let product = |i: usize, j: usize| products[i.min(j) * 2 * p + i.max(j)];
    let entries = inlined(
        #[inline(always)]
        move |[lower, upper, falling, rising, count]: [f64; 5]| {
            let total = (lower + upper) + (falling + rising);
            let divisor = if !normalize {
                count - ddof
            } else if total == 0.0 {
                1.0
            } else {
                total
            };
            let divisor = if count < least { f64::NAN } else { divisor };
            let [lower, upper, falling, rising] =
                [lower / divisor, upper / divisor, falling / divisor, rising / divisor];
            [lower, upper, falling, rising, (lower + upper) - (falling + rising)]
        },
    );
    let [a, b, c, d, e] = [(); 5].map(|()| Fresh::new(p * p));
    let mut all = [a?, b?, c?, d?, e?];
    let mut blanks = all.each_mut().map(Fresh::blank);
    let bands = (0..p)
        .step_by(BAND)
        .map(|first| (first, blanks.each_mut().map(|rest| rest.split_off(BAND.min(p - first) * p))));
    parallel::for_each(bands, 8 * BAND * p, |(first, bands)| {
        let mut bands = bands.map(Blank::zeroed);
        // Squares stay in the cache, whichever way their sums are read.
        for columns in (0..p).step_by(BAND).map(|start| start..p.min(start + BAND)) {
            for i in first..p.min(first + BAND) {
                let mut row = [[0.0; BAND]; 5];
                for (at, j) in (0..BAND).zip(columns.clone()) {
                    let count = counts[(i, j)] as i64 as f64;
                    let sums = [product(i, j), product(p + i, p + j), product(p + i, j), product(i, p + j), count];
                    (0..5).for_each(|k| row[k][at] = sums[k]);
                }
                vectorized(
                    #[inline(always)]
                    || {
                        let [a, b, c, d, e] = &mut row;
                        for at in 0..BAND {
                            [a[at], b[at], c[at], d[at], e[at]] = entries([a[at], b[at], c[at], d[at], e[at]]);
                        }
                    },
                );
                for (band, row) in bands.iter_mut().zip(&row) {
                    band[(i - first) * p..][columns.clone()].copy_from_slice(&row[..columns.len()]);
                }
            }
        }
        Ok(())
    })?;
    let [co_lpm, co_upm, d_lpm, d_upm, covariance] = all.map(|matrix| memory::shaped([p, p], matrix.finish()));
    Ok(PartialMomentMatrices { co_lpm, co_upm, d_lpm, d_upm, covariance, counts })
}
