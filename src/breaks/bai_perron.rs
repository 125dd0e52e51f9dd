//! Finds many breaks at once, and chooses how many (Bai and Perron).

use super::programme::{Partition, Programme};
use super::sample::{MinSize, Sample, coefficient_count};
use super::segmentation::Segmentation;
use super::sup_f::{SupFKind, test_sample};
use crate::numeric::search::first_least;
use crate::runtime::{Lazy, Result, Table, check, ensure};
use crate::series::Criteria;

/// The most breaks that a rule considers, unless told otherwise.
const DEFAULT_MOST: usize = 20;
/// Raising the penalty by this share gives a tie to the partition with fewer breaks.
const TIE_BREAK: f64 = 1e-12;

/// How many breaks there are, or what decides it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum BreakCount {
    /// This many.
    Exactly(usize),
    /// The least n·(ln(2π·RSS/n) + 1) + (k + 1)(j + 1)·ln n, for j breaks.
    #[default]
    Bic,
    /// The least ln(RSS/(n − p)) + 0.299·(p/n)·(ln n)^2.1, for p = (j + 1)k + j (Liu, Wu and Zidek).
    Lwz,
    /// Add a break while a sup-F test inside the regimes rejects at 1 − `level`.
    Sequential,
    /// The least RSS + penalty·breaks, of any count. It is in the units of y², and 2σ²·ln n suits a mean.
    Penalty(f64),
}

/// Options of [`bai_perron`].
#[derive(Debug, Clone, Copy)]
pub struct BaiPerronOptions {
    /// How many breaks there are, or what decides it.
    pub breaks: BreakCount,
    /// The least number of rows in a regime, by default 15% of them.
    pub min_size: MinSize,
    /// The most breaks to consider: by default the number asked for, or else 20.
    pub max_breaks: Option<usize>,
    /// Allow for autocorrelated and heteroskedastic errors in the tests, standard errors and intervals.
    pub hac: bool,
    /// The coverage of the intervals, and one less the size of the sequential tests; by default 0.95.
    pub level: f64,
}

impl Default for BaiPerronOptions {
    fn default() -> Self {
        Self { breaks: BreakCount::Bic, min_size: MinSize::default(), max_breaks: None, hac: false, level: 0.95 }
    }
}

/// The partition of the rows with the least residual sum of squares. Every position is tried.
///
/// For M breaks, a mean costs about O(n·M) on noisy steps and O(n²·M) on a smooth trend. A regression costs
/// O(n²·(k² + M)), or O(n·k²) for one break. Memory is O(n·M).
pub fn bai_perron(y: &[f64], x: Option<Table>, options: &BaiPerronOptions) -> Result<Segmentation> {
    let (n, k) = (y.len(), coefficient_count(x));
    check::level(options.level)?;
    let min_size = options.min_size.rows(n, k, if k == 1 { 1 } else { k + 1 })?;
    let room = n / min_size - 1;
    let most = most_breaks(options, room)?;
    let (sample, whole) = Sample::new(y, x)?;
    check::in_range("y", &[sample.unscaled(whole.total_squares())])?;
    let programme = Programme { sample: &sample, min_size, allowed: None };
    let (breaks, partitions) = if let BreakCount::Penalty(penalty) = options.breaks {
        let penalty = (penalty * sample.y_factor() * sample.y_factor()).max(sample.floor) * (1.0 + TIE_BREAK);
        (if penalty < whole.rss { programme.by_penalty(penalty)? } else { Vec::new() }, None)
    } else {
        let partitions = programme.by_count(most)?;
        let rss = || partitions.iter().map(|partition| sample.unless_rounding(partition.rss)).collect::<Vec<_>>();
        let count = match options.breaks {
            BreakCount::Exactly(count) => count,
            _ if whole.rss == 0.0 => 0,
            BreakCount::Lwz => first_least(&lwz_path(&sample, &rss())),
            BreakCount::Sequential => count_by_testing(&sample, &partitions, min_size.max(k + 1), options)?,
            _ => first_least(&bic_path(&sample, &rss())),
        };
        (partitions[count].breaks.clone(), Some(partitions.into_iter().map(|partition| partition.breaks).collect()))
    };
    let is_rule = matches!(options.breaks, BreakCount::Bic | BreakCount::Lwz | BreakCount::Sequential);
    let is_capped = is_rule && options.max_breaks.is_none() && breaks.len() == DEFAULT_MOST && room > DEFAULT_MOST;
    let (hac, level) = (options.hac, options.level);
    Ok(Segmentation {
        sample,
        breaks,
        partitions,
        hac,
        level,
        is_capped,
        regimes: Lazy::default(),
        paths: Lazy::default(),
    })
}

/// The last count of breaks to search for, where there is `room` for so many.
fn most_breaks(options: &BaiPerronOptions, room: usize) -> Result<usize> {
    let mut most = options.max_breaks.unwrap_or(DEFAULT_MOST);
    match options.breaks {
        BreakCount::Exactly(count) => {
            most = options.max_breaks.unwrap_or(count);
            ensure!(count <= room, "breaks can be at most {room} for this length and min_size, not {count}");
            ensure!(count <= most, "breaks ({count}) cannot be more than max_breaks ({most})");
        }
        BreakCount::Penalty(penalty) => {
            check::positive("penalty", penalty)?;
            ensure!(options.max_breaks.is_none(), "give penalty or max_breaks, not both");
        }
        _ => {}
    }
    Ok(most.min(room))
}

/// The BIC of each count of breaks, from its RSS. The variance and each break count as parameters.
pub(super) fn bic_path(sample: &Sample, rss: &[f64]) -> Vec<f64> {
    let (n, k) = (sample.rows(), sample.k());
    let coefficients = |count: usize| ((count + 1) * k + count) as f64;
    let bic = |(count, &rss)| Criteria::of_least_squares(rss, sample.y_factor(), coefficients(count), n).bic;
    rss.iter().enumerate().map(bic).collect()
}

/// The criterion of Liu, Wu and Zidek for each count of breaks, from its RSS.
pub(super) fn lwz_path(sample: &Sample, rss: &[f64]) -> Vec<f64> {
    let n = sample.rows() as f64;
    let lwz = |(count, &rss): (usize, &f64)| {
        let parameters = ((count + 1) * sample.k() + count) as f64;
        let log_variance = (rss / (n - parameters)).ln() - 2.0 * sample.y_factor().ln();
        if parameters < n { log_variance + 0.299 * parameters / n * n.ln().powf(2.1) } else { f64::INFINITY }
    };
    rss.iter().enumerate().map(lwz).collect()
}

/// The first count of breaks whose regimes, tested together, show no further break.
fn count_by_testing(sample: &Sample, partitions: &[Partition], h: usize, options: &BaiPerronOptions) -> Result<usize> {
    for (count, partition) in partitions[..partitions.len() - 1].iter().enumerate() {
        let (mut tested, mut least) = (0.0, 1.0_f64);
        for regime in sample.fit_regimes(&partition.breaks)?.iter().filter(|regime| regime.rows.len() >= 2 * h) {
            let part = sample.part(regime)?;
            least = least.min(test_sample(&part, &part.fit(0..part.rows())?, h, SupFKind::Sup, options.hac)?.pvalue);
            tested += 1.0;
        }
        if tested == 0.0 || (1.0 - least).powf(tested) <= options.level {
            return Ok(count);
        }
    }
    Ok(partitions.len() - 1)
}
