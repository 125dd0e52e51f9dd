//! CUSUM tests: do the partial sums of the residuals stray further than chance allows?

use super::fit::Fit;
use super::sample::{Sample, coefficient_count};
use crate::numeric::distributions::normal_cdf;
use crate::numeric::scalar_search::find_root;
use crate::numeric::simd::greater;
use crate::numeric::sum::{mean, reduce_long, squares_about};
use crate::runtime::{Result, Table, check, memory, pass};

/// Below this statistic the series for the p-value converge slowly, and the p-value is 1 to rounding.
const LEAST_STATISTIC: f64 = 0.05;

/// The residuals that are added up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CusumKind {
    /// Those of the fit to all rows (Ploberger and Krämer).
    #[default]
    Ols,
    /// Each row's standardised error of prediction from the rows before it (Brown, Durbin and Evans).
    Recursive,
}

/// Options of [`cusum_test`].
#[derive(Debug, Clone, Copy)]
pub struct CusumOptions {
    /// The residuals that are added up.
    pub kind: CusumKind,
    /// The chance of staying inside the boundary without a break, by default 0.95.
    pub level: f64,
}

impl Default for CusumOptions {
    fn default() -> Self {
        Self { kind: CusumKind::Ols, level: 0.95 }
    }
}

/// The result of [`cusum_test`].
#[derive(Debug, Clone, PartialEq)]
pub struct CusumTest {
    /// The largest |process|, relative to the shape of the boundary.
    pub statistic: f64,
    /// The chance of so large a statistic without a break, in a long series.
    pub pvalue: f64,
    /// 0, and then the standardised partial sums.
    pub process: Vec<f64>,
    /// The process leaves ± this exactly when the p-value is under 1 − `level`.
    pub boundary: Vec<f64>,
}

/// Tests for any drift of the coefficients that moves the mean of y, in O(n·k²). It does not date a break.
pub fn cusum_test(y: &[f64], x: Option<Table>, options: &CusumOptions) -> Result<CusumTest> {
    check::level(options.level)?;
    check::min_length("y", y.len(), coefficient_count(x) + 2)?;
    let (sample, whole) = Sample::new(y, x)?;
    let kind = options.kind;
    let (mut process, norm) = kind.residuals(&sample, &whole)?;
    // Fresh memory costs more than the passes below, so the sums replace the residuals, and the boundary the sample.
    drop(sample);
    let (shrink, mut total) = (if whole.rss > 0.0 { 1.0 / norm } else { 0.0 }, 0.0);
    let count = process.len();
    for slot in &mut process {
        total += std::mem::replace(slot, total * shrink);
    }
    // Recursive residuals that are all equal have no spread, and 0·∞ is NaN.
    process[0] = 0.0;
    process.reserve_exact(1);
    process.push(total * shrink);
    let excess = |a: f64| kind.pvalue(a) - (1.0 - options.level);
    let critical = find_root(|a| Ok(excess(a)), (0.0, excess(0.0)), (6.0, excess(6.0)), 0.0)?;
    let growth = if kind == CusumKind::Recursive { 2.0 / count as f64 } else { 0.0 };
    let mut boundary = pass::collect(process.len(), |rows| rows.map(|j| 1.0 + growth * j as i64 as f64))?;
    let [statistic] =
        reduce_long([&process, &boundary], [0.0], |[sum, shape]| [sum.abs() / shape], |_, a, b| greater(a, b));
    pass::update(&mut boundary, move |shape| shape * critical);
    Ok(CusumTest { statistic, pvalue: kind.pvalue(statistic), process, boundary })
}

impl CusumKind {
    /// The residuals, and the standard deviation of a sum of as many.
    fn residuals(self, sample: &Sample, whole: &Fit) -> Result<(Vec<f64>, f64)> {
        let n = sample.rows();
        if self == Self::Ols {
            return Ok((whole.residuals(sample)?, (whole.rss * n as f64 / (n - sample.k()) as f64).sqrt()));
        }
        let mut residuals = memory::with_capacity(n)?;
        sample.sweep(0..n, |_, _, (weight, remainder)| {
            if weight > 0.0 {
                residuals.push(weight.sqrt() * remainder);
            }
        })?;
        let (count, squares) = (residuals.len() as f64, squares_about(&residuals, mean(&residuals)));
        Ok((residuals, (sample.unless_rounding(squares) * count / (count - 1.0)).sqrt()))
    }

    /// The chance that a Brownian bridge leaves ±a, or a Brownian motion ±a·(1 + 2t).
    fn pvalue(self, a: f64) -> f64 {
        if a < LEAST_STATISTIC {
            return 1.0;
        }
        let term = |j: f64| match self {
            Self::Ols => (-2.0 * j * j * a * a).exp(),
            Self::Recursive => {
                (-4.0 * j * j * a * a).exp() * (normal_cdf((3.0 - 2.0 * j) * a) - normal_cdf(-(3.0 + 2.0 * j) * a))
            }
        };
        let series = (1..=(4.5 / a) as u32 + 1).rev().fold(0.0, |later, j| term(f64::from(j)) - later);
        (2.0 * (series + if self == Self::Ols { 0.0 } else { normal_cdf(-3.0 * a) })).clamp(0.0, 1.0)
    }
}
