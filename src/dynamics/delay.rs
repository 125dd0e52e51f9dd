//! Choosing the delay of an embedding (Fraser and Swinney).

use super::boxes::{entropy_of_counts, equal_boxes};
use super::series::{Series, require};
use crate::numeric::sum::add_each;
use crate::runtime::{Result, check, ensure, memory, parallel, progress};
use crate::series::lag_products::autocorrelation;

const MAX_BINS: usize = 1024;
/// More updates of the tables, over all lags, would take many hours.
const MOST_STEPS: f64 = 1e13;
/// Two informations this close differ by the rounding of their sums alone.
const ROUNDING: f64 = 1e-13;

/// The curve that a delay is read from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DelayMethod {
    /// The first minimum of the mutual information between x_t and x_{t+lag}.
    #[default]
    Information,
    /// The first lag at which the autocorrelation is at most 1 − 1/e.
    Autocorrelation,
}

/// Options of [`embedding_delay`].
#[derive(Debug, Clone, PartialEq)]
pub struct DelayOptions {
    /// The curve to use.
    pub method: DelayMethod,
    /// The last lag of the curve: min(5L, n/2) by default.
    pub max_lag: Option<usize>,
    /// The number of equal boxes for the information, from 2 to 1024: 16.
    pub bins: usize,
}

impl Default for DelayOptions {
    fn default() -> Self {
        Self { method: DelayMethod::default(), max_lag: None, bins: 16 }
    }
}

/// The result of [`embedding_delay`].
#[derive(Debug, Clone, PartialEq)]
pub struct EmbeddingDelay {
    /// The delay chosen.
    pub delay: usize,
    /// The information or autocorrelation at lags 0…`max_lag`.
    pub curve: Vec<f64>,
    /// Which of the two it is.
    pub method: DelayMethod,
}

/// A delay for an embedding: by default the first minimum of the lagged mutual information.
///
/// Without a minimum it is the time scale L. It is 1 if the lag-1 autocorrelation is at most 1/e, since the
/// information of a map only decays. Each lag costs one step for each time that the series changes its box.
pub fn embedding_delay(x: &[f64], options: &DelayOptions) -> Result<EmbeddingDelay> {
    let &DelayOptions { method, max_lag, bins } = options;
    let series = Series::varying(x)?;
    ensure!((2..=MAX_BINS).contains(&bins), "bins must lie between 2 and {MAX_BINS}, not {bins}");
    let time_scale = series.time_scale()?;
    let max_lag = max_lag.unwrap_or((5 * time_scale).min(x.len() / 2));
    check::at_least("max_lag", max_lag, 1)?;
    require(x.len(), max_lag.saturating_add(1))?;
    let fallback = time_scale.min(max_lag);
    if method == DelayMethod::Autocorrelation {
        return Ok(EmbeddingDelay { delay: fallback, curve: autocorrelation(&series.values, max_lag)?, method });
    }
    let curve = lagged_information(&equal_boxes(&series, bins)?, bins, max_lag)?;
    let delay = if autocorrelation(&series.values, 1)?[1] <= (-1.0_f64).exp() {
        1
    } else {
        (1..max_lag).find(|&lag| curve[lag] <= curve[lag + 1] + ROUNDING).unwrap_or(fallback)
    };
    Ok(EmbeddingDelay { delay, curve, method })
}

/// The mutual information between the labels and themselves at lags 0…`max_lag`.
fn lagged_information(labels: &[u32], bins: usize, max_lag: usize) -> Result<Vec<f64>> {
    let n = labels.len();
    let change = |time: usize| [time as u32, labels[time - 1], labels[time]];
    let count = labels.iter().zip(&labels[1..]).filter(|(from, to)| from != to).count();
    ensure!(
        max_lag as f64 * (n.min(2 * count) + bins * bins) as f64 <= MOST_STEPS,
        "the information at {max_lag} lags of x would pass the limit of {MOST_STEPS:e} steps; lower max_lag"
    );
    let row = |time: usize| labels[time] as usize * bins;
    // A table moves on by one lag in two steps a change, which beats counting afresh only for a smooth series.
    let run = if 2 * count < n { (8 * n / count.max(bins * bins)).max(1) } else { 1 };
    let mut changes = memory::with_capacity(if run > 1 { count } else { 0 })?;
    if run > 1 {
        changes.extend((1..n).map(change).filter(|[_, from, to]| from != to));
    }
    let runs = parallel::map_blocks(max_lag + 1, run, n + run * (changes.len() + bins * bins), |lags| {
        let mut counts = memory::zeros::<u32>(bins * bins)?;
        let table = counts.as_mut_slice();
        labels[lags.start..].iter().enumerate().for_each(|(time, &later)| table[row(time) + later as usize] += 1);
        let mut curve = vec![information(table, bins)];
        for lag in lags.skip(1) {
            table[row(n - lag) + labels[n - 1] as usize] -= 1;
            for &[time, from, to] in &changes[changes.partition_point(|change| (change[0] as usize) < lag)..] {
                let row = row(time as usize - lag);
                table[row + from as usize] -= 1;
                table[row + to as usize] += 1;
            }
            curve.push(information(table, bins));
            progress::checkpoint()?;
        }
        Ok(curve)
    })?;
    Ok(runs.concat())
}

fn information(counts: &[u32], bins: usize) -> f64 {
    let table: Vec<f64> = counts.iter().copied().map(f64::from).collect();
    let rows: Vec<f64> = table.chunks(bins).map(|row| row.iter().sum()).collect();
    let mut columns = vec![0.0; bins];
    table.chunks(bins).for_each(|row| add_each(&mut columns, row));
    (entropy_of_counts(&rows) + entropy_of_counts(&columns) - entropy_of_counts(&table)).max(0.0)
}
