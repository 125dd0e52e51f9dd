//! The maximum entropy bootstrap of Vinod, with the target correlation of Vinod and Viole.

use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis};

use super::replicate::{Sampler, Workspace};
use super::series::{Ranking, Series};
use super::{MebootOptions, Metric, Rho};
use crate::numeric::random::Streams;
use crate::numeric::simd::vectorized;
use crate::numeric::sum::min_max;
use crate::runtime::{Columns, Result, Table, check, ensure, memory, parallel, pass};

/// Replicates of the k columns of a table of n rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Bootstrap {
    /// The replicates, as (count, n, k). Each series lies in one piece of memory.
    pub replicates: Array3<f64>,
    /// Their mean, as (n, k).
    pub ensemble: Array2<f64>,
    /// Each replicate's target, if there was any.
    pub rho: Option<Vec<f64>>,
    /// The metric between each replicate and the original, both detrended, as (count, k). Without a target it would
    /// cost more than the replicates do, and is left to [`achieved`].
    pub achieved: Option<Array2<f64>>,
    /// The trend fitted to each column, per step.
    pub slope: Vec<f64>,
}

impl Bootstrap {
    /// The replicates of one column, as (count, n).
    pub fn of_column(&self, column: usize) -> ArrayView2<'_, f64> {
        self.replicates.index_axis(Axis(2), column)
    }

    /// The range that was achieved, if over a tenth of a column's replicates miss their target by more than 0.05.
    pub fn shortfall(&self) -> Option<(f64, f64)> {
        let rho = self.rho.as_ref()?;
        let ranges = self.achieved.as_ref()?.columns().into_iter().filter_map(|achieved| {
            let misses = achieved.iter().zip(rho).filter(|&(value, target)| (value - target).abs() > 0.05).count();
            (10 * misses > rho.len()).then(|| min_max(&achieved.to_vec()))
        });
        ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }
}

/// Makes look-alikes of a series, or independently of each column of a table, without assuming stationarity.
///
/// The residuals about the trend are redrawn from a smoothed version of their distribution, and put back in their
/// rank order. Blending in the reversed order then brings their correlation with the original's to `rho`.
/// A replicate costs O(n) without a target or with Pearson's, and otherwise a few sorts.
pub fn meboot<'a>(x: impl Into<Table<'a>>, rho: Rho, options: &MebootOptions) -> Result<Bootstrap> {
    resample(x.into(), rho, options)
}

pub(super) fn resample(x: Table, rho: Rho, options: &MebootOptions) -> Result<Bootstrap> {
    options.check(rho)?;
    let (count, n, k) = (options.count, x.rows(), x.columns());
    let samplers = each_column(x, |name, column| Sampler::new(name, column, options))?;
    let (mut values, mut achieved) =
        (memory::zeros(memory::elements::<f64>(&[count, k, n])?)?, memory::matrix(count, k)?);
    let rho = match rho {
        Rho::Free => None,
        Rho::All(target) => Some(memory::collect(std::iter::repeat_n(target, count))?),
        Rho::Each(targets) => Some(pass::copy(targets)?),
    };
    let streams = Streams::new(options.seed)?;
    let cost = 200 + n * if rho.is_none() || options.metric == Metric::Pearson { 6 } else { 40 };
    let outputs = values.chunks_exact_mut(n).zip(achieved.iter_mut()).enumerate();
    let workspace = || Workspace::new(n);
    parallel::for_each_with(outputs, cost, workspace, |workspace, (at, (replicate, achieved))| {
        let (row, column) = (at / k, at % k);
        let (stream, target) = (streams.branch(column).stream(options.first + row), rho.as_ref().map(|rho| rho[row]));
        *achieved = samplers[column].replicate(stream, target, workspace, replicate)?.unwrap_or_default();
        Ok(())
    })?;
    Ok(Bootstrap {
        ensemble: memory::shaped([k, n], mean_of_rows(&values, k * n)?).reversed_axes(),
        replicates: memory::shaped([count, k, n], values).permuted_axes([0, 2, 1]),
        achieved: rho.is_some().then_some(achieved),
        rho,
        slope: samplers.iter().map(|sampler| sampler.series.line.slope()).collect(),
    })
}

/// The `metric` between each of the `replicates`, given as (count, n, k), and its column of `x`, as (count, k).
///
/// Each series first loses its least-squares line, or with `detrend` = 0 its mean. One with nothing left scores 0.
pub fn achieved<'a>(
    x: impl Into<Table<'a>>,
    replicates: ArrayView3<f64>,
    metric: Metric,
    detrend: usize,
) -> Result<Array2<f64>> {
    let (x, (count, n, k)) = (x.into(), replicates.dim());
    ensure!((n, k) == x.values.dim(), "each replicate must have the shape of x, {:?}, not ({n}, {k})", x.values.dim());
    let originals = each_column(x, |name, column| Series::new(name, column, detrend, metric))?;
    let mut achieved = memory::matrix(count, k)?;
    let scratch = || Ok((Vec::new(), memory::zeros(n)?, Ranking::default()));
    parallel::for_each_with(achieved.iter_mut().enumerate(), 15 * n, scratch, |(copy, flat, ranking), (at, slot)| {
        copy.clear();
        copy.extend(replicates.slice(ndarray::s![at / k, .., at % k]));
        check::finite(format_args!("replicate {}", at / k), copy)?;
        *slot = originals[at % k].measure_finished(copy, flat, ranking)?;
        Ok(())
    })?;
    Ok(achieved)
}

fn each_column<T: Send>(x: Table, prepare: impl Fn(String, &[f64]) -> Result<T> + Sync) -> Result<Vec<T>> {
    check::has_columns("x", x)?;
    let columns = Columns::of(x)?;
    parallel::map(columns.len(), 30 * x.rows(), |j| prepare(x.describe("x", j).to_string(), &columns[j]))
}

/// The mean of the rows of a row-major matrix. Summing differences from the first keeps the digits of far levels.
fn mean_of_rows(values: &[f64], width: usize) -> Result<Vec<f64>> {
    const BLOCK: usize = 512;
    let (mut mean, count) = (memory::zeros::<f64>(width)?, values.len() / width);
    let weight = 1.0 / count as f64;
    parallel::for_each(mean.chunks_mut(BLOCK).enumerate(), count * BLOCK / 3, |(block, mean)| {
        let first = &values[block * BLOCK..];
        vectorized(
            #[inline(always)]
            || {
                for row in first.chunks(width) {
                    for (total, (value, first)) in mean.iter_mut().zip(row.iter().zip(first)) {
                        *total += value * weight - first * weight;
                    }
                }
            },
        );
        mean.iter_mut().zip(first).for_each(|(total, first)| *total += first);
        Ok(())
    })?;
    Ok(mean)
}
