//! Kernel density estimates.

mod bandwidth;
mod binning;
mod line;
mod pairs;
mod sample;
mod sheather_jones;
mod space;

use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

pub use self::bandwidth::Bandwidth;
use self::line::{Line, Quantity};
use self::sample::Sample;
use self::space::Space;
use super::Kernel;
use crate::numeric::cholesky::inner;
use crate::numeric::random::{Stream, Streams};
use crate::runtime::{Columns, Lazy, Result, Stored, Table, check, ensure, memory, parallel};
use crate::smoothers::training::checked_rows;

/// A grid reaches this many bandwidths beyond the data.
const GRID_MARGIN: f64 = 3.0;

/// The options of [`kernel_density`].
#[derive(Debug, Clone, Default)]
pub struct DensityOptions<'a> {
    /// By default, Sheather and Jones's for one column, and Scott's for several.
    pub bandwidth: Option<Bandwidth>,
    /// The shape of the kernel. Several columns need the Gaussian.
    pub kernel: Kernel,
    /// The weight of each row.
    pub weights: Option<&'a [f64]>,
}

/// Estimates a density as a weighted mean of kernels, one on each row.
///
/// With one column, the density at m points costs O(n + m) after sorting. With several it costs O(n·m).
pub fn kernel_density<'a>(x: impl Into<Table<'a>>, options: &DensityOptions) -> Result<Density> {
    Density::fit(x.into(), options)
}

/// An estimated density.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Density {
    sample: Sample,
    kernel: Kernel,
    bandwidth: Vec<f64>,
    /// The row-major Cholesky factor of the kernel's correlations, if its columns have any.
    correlation: Option<Vec<f64>>,
    #[serde(skip)]
    line: Lazy<Line>,
    #[serde(skip)]
    space: Lazy<Space>,
}

impl Stored for Density {
    const KIND: &'static str = "Density";
}

impl Density {
    fn fit(x: Table, options: &DensityOptions) -> Result<Self> {
        let (kernel, columns) = (options.kernel, x.columns());
        ensure!(columns <= 1 || kernel == Kernel::Gaussian, "kernel must be 'gaussian' for {columns} columns");
        let sample = Sample::new(x, options.weights)?;
        let default = if columns == 1 { Bandwidth::SheatherJones } else { Bandwidth::Scott };
        let (bandwidth, correlation) = options.bandwidth.as_ref().unwrap_or(&default).resolve(&sample, x)?;
        for (column, (&h, (low, high))) in bandwidth.iter().zip(&sample.ranges).enumerate() {
            let fits = h.is_normal() && h > 1e-100 * (high - low) && (high.max(-low) + 10.0 * h) * 2.0 < f64::MAX;
            ensure!(fits, "a bandwidth of {h:e} is beyond what float64 can resolve for {}", x.describe("x", column));
        }
        Ok(Self { sample, kernel, bandwidth, correlation, line: Lazy::default(), space: Lazy::default() })
    }

    /// The kernel's standard deviation in each column.
    pub fn bandwidth(&self) -> &[f64] {
        &self.bandwidth
    }

    /// The rows of positive weight.
    pub fn data(&self) -> Columns<'_> {
        Columns::new(self.sample.columns.iter().map(Vec::as_slice))
    }

    /// Their weights, if any were given, scaled to a mean of 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.sample.weights.as_deref()
    }

    /// The density at each row of `x`.
    pub fn pdf<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>> {
        self.evaluate(x.into(), Quantity::Density)
    }

    /// Its logarithm, which for the Gaussian kernel is finite however far a row is.
    pub fn logpdf<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>> {
        self.evaluate(x.into(), Quantity::LogDensity)
    }

    /// The probability of a value up to each of `x`, for a density of one column.
    pub fn cdf<'a>(&self, x: impl Into<Table<'a>>) -> Result<Vec<f64>> {
        self.check_one_column("cdf")?;
        self.evaluate(x.into(), Quantity::Probability)
    }

    /// Evenly spaced points over the data and three bandwidths more on each side, and the density at them, for a
    /// density of one column. With the Gaussian kernel it may be off by 1e-4 of its peak.
    pub fn grid(&self, size: usize) -> Result<(Vec<f64>, Vec<f64>)> {
        self.check_one_column("grid")?;
        check::at_least("size", size, 2)?;
        let (h, (low, high)) = (self.bandwidth[0], self.sample.ranges[0]);
        let (start, step) = (low - GRID_MARGIN * h, (high - low + 2.0 * GRID_MARGIN * h) / (size - 1) as f64);
        let points = memory::collect((0..size).map(|index| start + index as f64 * step))?;
        // Binning takes the points as evenly spaced, which rounding must not belie.
        let may_bin = self.kernel == Kernel::Gaussian && high.max(-low) * f64::EPSILON < 1e-5 * h;
        let binned = if may_bin { binning::grid(&self.sample, h, (start, step), size)? } else { None };
        let density = binned.map_or_else(|| self.pdf(&points), Ok)?;
        Ok((points, density))
    }

    /// `count` draws, a row each. Draw i depends on the seed and i alone.
    pub fn sample(&self, count: usize, seed: Option<u64>) -> Result<Array2<f64>> {
        let (streams, columns, n) = (Streams::new(seed)?, self.bandwidth.len(), self.sample.len());
        let mut draws = memory::zeros(memory::elements::<f64>(&[count, columns])?)?;
        let before = self.sample.weights.as_deref().map(sample::running_totals).transpose()?;
        parallel::for_each(draws.chunks_mut(columns).enumerate(), 30 * columns, |(index, draw)| {
            let stream = &mut streams.stream(index);
            let row = match &before {
                Some(before) => {
                    let target = stream.random::<f64>() * before[n];
                    before[1..n].partition_point(|&total| total <= target)
                }
                None => stream.random_range(0..n),
            };
            draw.fill_with(|| standard_draw(self.kernel, stream));
            for j in (0..columns).rev() {
                let noise =
                    self.correlation.as_ref().map_or(draw[j], |factor| inner(&draw[..=j], &factor[j * columns..]));
                draw[j] = self.sample.columns[j][row] + self.bandwidth[j] * noise;
            }
            Ok(())
        })?;
        Ok(memory::shaped([count, columns], draws))
    }

    fn check_one_column(&self, method: &str) -> Result<()> {
        let columns = self.bandwidth.len();
        ensure!(columns == 1, "{method} needs a density of one column, but this one has {columns}");
        Ok(())
    }

    fn evaluate(&self, x: Table, quantity: Quantity) -> Result<Vec<f64>> {
        let points = checked_rows(x, self.bandwidth.len())?;
        if let [bandwidth] = self.bandwidth[..] {
            return self.line.get(|| Line::new(&self.sample))?.at(&points[0], self.kernel, bandwidth, quantity);
        }
        let mut logs = self.space.get(|| Space::new(self))?.log_density(self, &points)?;
        if quantity == Quantity::Density {
            logs.iter_mut().for_each(|log| *log = log.exp());
        }
        Ok(logs)
    }
}

/// A draw of variance 1.
fn standard_draw(kernel: Kernel, stream: &mut Stream) -> f64 {
    let mut uniform = || (2.0 * stream.random::<f64>() - 1.0) * kernel.reach();
    match kernel {
        Kernel::Uniform => uniform(),
        Kernel::Epanechnikov => {
            // The median of three uniform values has a parabola for its density.
            let [a, b, c] = [uniform(), uniform(), uniform()];
            c.clamp(a.min(b), a.max(b))
        }
        Kernel::Gaussian => stream.sample(StandardNormal),
    }
}
