//! Tests of one break at an unknown position (Quandt; Andrews; Andrews and Ploberger).

mod crossing;
mod robust;
mod simulation;

use std::ops::Range;

use self::crossing::Clock;
use super::chow::{chow_statistic, relative_gain};
use super::fit::Fit;
use super::sample::{MinSize, Sample, coefficient_count};

use crate::numeric::elementary::exp;
use crate::numeric::monte_carlo::{self, Alternative};
use crate::numeric::search::first_least;
use crate::numeric::simd::{greater, vectorized};
use crate::runtime::{Result, Table, check, memory, parallel, pass};

/// How the Wald statistics W of the candidates make one statistic.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SupFKind {
    /// max W.
    #[default]
    Sup,
    /// mean W.
    Ave,
    /// ln mean e^(W/2).
    Exp,
}

/// Options of [`sup_f_test`].
#[derive(Debug, Clone, Copy, Default)]
pub struct SupFOptions {
    /// The statistic.
    pub kind: SupFKind,
    /// The least number of rows on each side of the break, by default 15% of them.
    pub min_size: MinSize,
    /// Allow for autocorrelated and heteroskedastic errors. It needs a long series.
    pub hac: bool,
}

/// The result of [`sup_f_test`].
#[derive(Debug, Clone, PartialEq)]
pub struct SupFTest {
    /// It is ∞ if only a split model fits exactly.
    pub statistic: f64,
    /// The chance of so large a statistic without a break.
    pub pvalue: f64,
    /// The break with the least residual sum of squares.
    pub index: usize,
    /// Chow's F at that break.
    pub f: f64,
    /// The positions tried.
    pub candidates: Vec<usize>,
    /// The Wald statistic at each candidate.
    pub path: Vec<f64>,
    /// The simulated statistics, if the p-value needed them.
    pub null_distribution: Option<Vec<f64>>,
}

/// Tests for a break anywhere, from W = (n − 2k)(RSS₀ − RSSₜ)/RSSₜ at each candidate t, in O(n·k²).
///
/// The p-value allows for the length of the series and for the regressors, trends included.
pub fn sup_f_test(y: &[f64], x: Option<Table>, options: &SupFOptions) -> Result<SupFTest> {
    let k = coefficient_count(x);
    let min_size = options.min_size.rows(y.len(), k, k + 1)?;
    let (sample, whole) = Sample::new(y, x)?;
    test_sample(&sample, &whole, min_size, options.kind, options.hac)
}

pub(super) fn test_sample(sample: &Sample, whole: &Fit, h: usize, kind: SupFKind, hac: bool) -> Result<SupFTest> {
    let (n, k) = (sample.rows(), sample.k());
    let (mut path, clock) = split_everywhere(sample, h)?;
    let index = h + first_least(&path);
    let regimes = sample.fit_regimes(&[index])?;
    let (freedom, whole_rss) = ((n - 2 * k) as f64, whole.rss);
    pass::update(&mut path, move |rss| freedom * relative_gain(whole_rss, rss));
    let is_exact = whole.rss == 0.0 || path[index - h].is_infinite();
    if hac && !is_exact {
        robust::overwrite_path(sample, whole, &regimes, h, &mut path)?;
    }
    let [statistic] = kind.statistics(path.as_chunks().0);
    // The other statistics cannot pass the largest W, or half of it, so that p-value bounds theirs.
    let mut pvalue = clock.pvalue(if kind == SupFKind::Exp { 2.0 * statistic } else { statistic }, n, k);
    let is_simulated = kind != SupFKind::Sup && path.len() > 1 && !is_exact;
    let null_distribution =
        is_simulated.then(|| simulation::null_distribution(whole.basis(sample)?, h, kind)).transpose()?;
    if let Some(null) = &null_distribution {
        pvalue = pvalue.min(monte_carlo::pvalue(statistic, null, Alternative::Greater, 0.0));
    }
    let (f, candidates) =
        (chow_statistic(whole, &regimes).0, pass::collect(path.len(), |at| h + at.start..h + at.end)?);
    Ok(SupFTest { statistic, pvalue, index, f, candidates, path, null_distribution })
}

/// The RSS of a break at each candidate, and their clock, from one sweep each way.
fn split_everywhere(sample: &Sample, h: usize) -> Result<(Vec<f64>, Clock)> {
    let (n, k) = (sample.rows(), sample.k());
    let side = |is_backward: bool| {
        move || {
            let mut runs = memory::with_capacity(n - 2 * h + 1)?;
            let mirrored = |t: usize| if is_backward { n - 1 - t } else { t };
            sample.sweep((0..n - h).map(mirrored), |t, run, _| {
                if mirrored(t) + 1 >= h {
                    runs.push((run.rss()[0], if k > 1 { run.log_determinant() } else { f64::NAN }));
                }
            })?;
            Ok(runs)
        }
    };
    let (before, after) = parallel::join(n * sample.row_cost(), side(false), side(true))?;
    let count = before.len();
    let splits = |at: Range<usize>| before[at.clone()].iter().zip(after[..count - at.start].iter().rev());
    let times = (k > 1).then(|| pass::collect(count, |at| splits(at).map(|(a, b)| (a.1 - b.1) / (2 * k) as f64)));
    let clock = match times.transpose()? {
        Some(times) if check::all_finite(&times) => Clock::of(&times),
        _ => Clock::of_mean(n, h, count)?,
    };
    Ok((pass::collect(count, |at| splits(at).map(|(a, b)| sample.unless_rounding(a.0 + b.0)))?, clock))
}

impl SupFKind {
    /// The statistics of `L` paths side by side.
    fn statistics<const L: usize>(self, paths: &[[f64; L]]) -> [f64; L] {
        vectorized(
            #[inline(always)]
            || {
                let (mut largest, mut total) = ([0.0; L], [0.0; L]);
                for walds in paths {
                    for i in 0..L {
                        (largest[i], total[i]) = (greater(walds[i], largest[i]), total[i] + walds[i]);
                    }
                }
                let count = paths.len() as f64;
                if self != Self::Exp || largest.contains(&f64::INFINITY) {
                    return if self == Self::Ave { total.map(|total| total / count) } else { largest };
                }
                total = [0.0; L];
                for walds in paths {
                    for i in 0..L {
                        total[i] += exp(0.5 * (walds[i] - largest[i]));
                    }
                }
                // Where every W is nearly 0, rounding could take this below it.
                std::array::from_fn(|i| (0.5 * largest[i] + (total[i] / count).ln()).max(0.0))
            },
        )
    }
}
