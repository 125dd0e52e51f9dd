//! The rules for a density's bandwidth.

use super::sample::Sample;
use super::sheather_jones;
use crate::numeric::cholesky;
use crate::numeric::scale::unit_factor;
use crate::numeric::sum::sums;
use crate::runtime::{Result, Table, ensure, memory, parallel};
use crate::smoothers::local::spread::positive_per_column;

/// A column with less of its variance left by the earlier ones is a combination of them.
const COLLINEAR: f64 = 1e-12;

/// The kernel's standard deviation, or a rule for it. Below, n = (Σw)²/Σw², and s is the standard deviation.
#[derive(Debug, Clone, PartialEq)]
pub enum Bandwidth {
    /// In the units of x, for each column or for all.
    Given(Vec<f64>),
    /// The solve-the-equation plug-in of Sheather and Jones (1991), for one column.
    SheatherJones,
    /// 0.9·min(s, IQR/1.34)·n^(−1/5), for one column.
    Silverman,
    /// The kernel's covariance is n^(−2/(columns + 4)) times that of the data.
    Scott,
}

impl Bandwidth {
    /// The bandwidth of each column, and the Cholesky factor of the kernel's correlations if it has any.
    pub(super) fn resolve(&self, sample: &Sample, x: Table) -> Result<(Vec<f64>, Option<Vec<f64>>)> {
        let (columns, n) = (sample.columns.len(), sample.effective_size());
        if let Self::Given(given) = self {
            return Ok((positive_per_column("bandwidth", given, columns)?, None));
        }
        ensure!(columns == 1 || *self == Self::Scott, "bandwidth must be 'scott' or numbers for {columns} columns");
        for (column, &(low, high)) in sample.ranges.iter().enumerate() {
            let name = x.describe("x", column);
            ensure!(low < high, "{name} is constant, so no rule can find its bandwidth: give one");
            ensure!((high - low).is_normal(), "the range of {name} is too wide or too narrow for float64: rescale it");
        }
        ensure!(n > 1.0 + 1e-9, "one row has all the weight, so no rule can find a bandwidth: give one");
        let moments = Moments::new(sample);
        let deviation = |j: usize| (moments.covariance(j, j) * n / (n - 1.0)).sqrt() / moments.units[j];
        if *self == Self::Scott {
            let factor = n.powf(-1.0 / (columns + 4) as f64);
            let correlation = (columns > 1).then(|| moments.correlation_factor(x)).transpose()?;
            return Ok(((0..columns).map(|j| factor * deviation(j)).collect(), correlation));
        }
        let quartiles = sample.interquartile_range()?;
        let spread = |normal: f64| if quartiles > 0.0 { deviation(0).min(quartiles / normal) } else { deviation(0) };
        let bandwidth = match self {
            Self::Silverman => 0.9 * spread(1.34) * n.powf(-0.2),
            _ => sheather_jones::bandwidth(sample, spread(1.349))?,
        };
        Ok((vec![bandwidth], None))
    }
}

/// Weighted moments of columns that are each multiplied by a power of two.
struct Moments<'a> {
    sample: &'a Sample,
    units: Vec<f64>,
    means: Vec<f64>,
}

impl<'a> Moments<'a> {
    fn new(sample: &'a Sample) -> Self {
        let (means, units) = sample.ranges.iter().map(|&(low, high)| (low, unit_factor(high - low))).unzip();
        let mut moments = Self { sample, units, means };
        for j in 0..sample.columns.len() {
            moments.means[j] += moments.about_means(j, j)[0] / moments.units[j];
        }
        moments
    }

    /// The means of the deviations of two columns, and of their product.
    fn about_means(&self, i: usize, j: usize) -> [f64; 3] {
        let [(mean_a, unit_a), (mean_b, unit_b)] = [i, j].map(|k| (self.means[k], self.units[k]));
        let terms = |a: f64, b: f64, weight: f64| {
            let (a, b) = ((a - mean_a) * unit_a, (b - mean_b) * unit_b);
            [weight * a, weight * b, weight * a * b]
        };
        let (a, b) = (&self.sample.columns[i], &self.sample.columns[j]);
        let totals = match &self.sample.weights {
            Some(weights) => sums([a, b, weights], |[a, b, weight]| terms(a, b, weight)),
            None => sums([a, b], |[a, b]| terms(a, b, 1.0)),
        };
        totals.map(|total| total / a.len() as f64)
    }

    fn covariance(&self, i: usize, j: usize) -> f64 {
        let [a, b, product] = self.about_means(i, j);
        product - a * b
    }

    fn correlation_factor(&self, x: Table) -> Result<Vec<f64>> {
        let (columns, rows) = (self.units.len(), self.sample.len());
        ensure!(rows > columns, "x needs at least {} rows for Scott's rule, but has {rows}", columns + 1);
        let deviations: Vec<f64> = (0..columns).map(|j| self.covariance(j, j).sqrt()).collect();
        let mut matrix = memory::zeros(memory::elements::<f64>(&[columns, columns])?)?;
        parallel::for_each(matrix.chunks_mut(columns).enumerate(), rows * columns / 4, |(i, row)| {
            (0..=i).for_each(|j| row[j] = self.covariance(i, j) / (deviations[i] * deviations[j]));
            Ok(())
        })?;
        let done = cholesky::factor(&mut matrix, columns, columns, |_| COLLINEAR);
        ensure!(
            done == columns,
            "{} is a linear function of the columns before it, so Scott's rule has no answer: give a bandwidth",
            x.describe("x", done)
        );
        Ok(matrix)
    }
}
