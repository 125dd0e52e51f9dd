//! The bandwidths with the least leave-one-out error.

use super::LocalModel;
use super::estimator::{Estimator, Rule, searched_rows};
use crate::numeric::bounded_search::minimize;
use crate::numeric::scalar_search::find_minimum;
use crate::runtime::{Result, parallel};
use crate::smoothers::Training;
use crate::smoothers::local::spread::deviation;

const SCAN_STEPS: usize = 25;
/// The end of the scan and the end of the search, in standard deviations of a column.
const WIDEST_SCANNED: f64 = 10.0;
const WIDEST: f64 = 1000.0;

/// Scans a common multiple of the columns' standard deviations, then refines the logarithms of the multiples.
pub(super) fn best_bandwidth(training: &Training, estimator: &Estimator, model: LocalModel) -> Result<Vec<f64>> {
    let (n, columns) = (training.count, training.columns.len());
    let deviations: Vec<f64> = training.columns.iter().map(|column| deviation(column)).collect();
    let rule = |logs: &[f64]| {
        let bandwidth = deviations.iter().zip(logs.iter().cycle()).map(|(deviation, log)| deviation * log.exp());
        Rule::gaussian(bandwidth.map(|h| h.min(f64::MAX)).collect(), model)
    };
    let rows = if columns > 1 { searched_rows(&training.y)? } else { None };
    let error = |log: f64| estimator.held_out_error(&rule(&[log]), rows.as_deref());

    let lowest = 0.2_f64.ln() - (n as f64).ln() / columns as f64;
    let scanned = |step: usize| lowest + (WIDEST_SCANNED.ln() - lowest) * step as f64 / (SCAN_STEPS - 1) as f64;
    let errors = parallel::map(SCAN_STEPS, 100 * n, |step| Ok(training.significant(error(scanned(step))? * n as f64)))?;
    let best = (0..SCAN_STEPS).fold(0, |best, step| if errors[step] <= errors[best] { step } else { best });

    let logs = if errors[best] == 0.0 {
        vec![scanned(best)]
    } else if columns == 1 {
        let high = if best + 1 < SCAN_STEPS { scanned(best + 1) } else { WIDEST.ln() };
        let start = (scanned(best), errors[best] / n as f64);
        vec![find_minimum(error, (scanned(best.saturating_sub(1)), high), start, 1e-3)?.0]
    } else {
        let log_error = |logs: &[f64]| {
            let (error, gradient) = estimator.held_out_slope(&rule(logs), rows.as_deref())?;
            Ok((error.ln(), gradient.iter().map(|slope| slope / error).collect()))
        };
        minimize(&log_error, vec![scanned(best); columns].into(), &vec![(lowest, WIDEST.ln()); columns], 1e-5)?.point
    };
    Ok(rule(&logs).bandwidth)
}
