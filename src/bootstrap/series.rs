//! The original's movements about its trend, in ascending order, and the measures of association with them.
//!
//! Replicates are built in this order too, so that their sums run over contiguous memory.

use std::fmt::Display;

use super::Metric;
use crate::dependence::Partner;
use crate::numeric::centering::Centering;
use crate::numeric::ranks::average_ranks_into;
use crate::numeric::sort::{Sorted, argsort};
use crate::numeric::sum::{dot, sums};
use crate::runtime::{Result, check, ensure, memory, pass};
use crate::series::detrend::Line;

const MIN_LENGTH: usize = 5;

pub(super) struct Series {
    /// The trend, or the mean alone. Its centering gives the units of all that follows.
    pub(super) line: Line,
    pub(super) detrended: bool,
    /// The residuals r, ascending.
    pub(super) residuals: Vec<f64>,
    /// |r|.
    pub(super) length: f64,
    /// Each residual's time, counted from the middle of the series.
    pub(super) times: Vec<f64>,
    /// For each time, the place of its residual.
    pub(super) places: Vec<u32>,
    /// Each residual's rank, with ties averaged, less the mean rank.
    pub(super) ranks: Vec<f64>,
    gauge: Gauge,
}

enum Gauge {
    Pearson,
    Spearman { rank_length: f64 },
    NnsCorrelation(Partner),
    NnsDependence(Partner),
}

/// The memory that measuring reuses.
#[derive(Default)]
pub(super) struct Ranking {
    sorted: Sorted,
    ranks: Vec<f64>,
}

fn fit(values: &[f64], detrended: bool) -> Line {
    if detrended { Line::fit(values) } else { Line::level(Centering::of(values)) }
}

/// Whether what a line leaves is no more than rounding.
fn is_negligible(residuals: &[f64], line: &Line) -> bool {
    let Centering { low, high, factor, .. } = line.centering;
    (dot(residuals, residuals) / (residuals.len() - 1) as f64).sqrt() <= 1e-15 * (high.max(-low) * factor)
}

impl Series {
    pub(super) fn new(name: impl Display, x: &[f64], detrend: usize, metric: Metric) -> Result<Self> {
        ensure!(detrend <= 1, "detrend must be 0 or 1, not {detrend}");
        check::finite(&name, x)?;
        check::min_length(&name, x.len(), MIN_LENGTH)?;
        let (n, detrended) = (x.len(), detrend == 1);
        let line = fit(x, detrended);
        let in_time = memory::collect(x.iter().enumerate().map(|(t, &value)| line.scaled_residual(t as f64, value)))?;
        let shape = if detrended { "constant or a straight line" } else { "constant" };
        ensure!(!is_negligible(&in_time, &line), "{name} is {shape}, so it has no movements to resample");
        let Sorted { values: mut residuals, order } = argsort(&in_time)?;
        if detrended {
            let Centering { low, high, factor, .. } = line.centering;
            restore_ties(&mut residuals, 8.0 * f64::EPSILON * (high * factor - low * factor));
        }
        let middle = (n - 1) as f64 / 2.0;
        let (mut places, mut in_time) = (memory::zeros(n)?, in_time);
        order.iter().zip(0..).for_each(|(&t, place)| places[t as usize] = place);
        average_ranks_into(&residuals, &order, &mut in_time);
        let ranks = pass::map(&order, |t| in_time[t as usize] - 1.0 - middle)?;
        let gauge = match metric {
            Metric::Pearson => Gauge::Pearson,
            Metric::Spearman => Gauge::Spearman { rank_length: dot(&ranks, &ranks).sqrt() },
            Metric::NnsCorrelation => Gauge::NnsCorrelation(Partner::new(pass::copy(&residuals)?)?),
            Metric::NnsDependence => Gauge::NnsDependence(Partner::new(pass::copy(&residuals)?)?),
        };
        let times = memory::collect(order.iter().map(|&t| f64::from(t) - middle))?;
        Ok(Self { line, detrended, length: dot(&residuals, &residuals).sqrt(), residuals, times, places, ranks, gauge })
    }

    pub(super) fn len(&self) -> usize {
        self.residuals.len()
    }

    /// The metric between r and flat values in its order.
    pub(super) fn measure(&self, flat: &[f64], ranking: &mut Ranking) -> Result<f64> {
        Ok(match &self.gauge {
            Gauge::Pearson => cosine(flat, 0.0, &self.residuals, self.length),
            Gauge::Spearman { rank_length } => {
                let Ranking { sorted, ranks } = ranking;
                sorted.refill(flat)?;
                ranks.resize(flat.len(), 0.0);
                average_ranks_into(&sorted.values, &sorted.order, ranks);
                cosine(ranks, (flat.len() + 1) as f64 / 2.0, &self.ranks, *rank_length)
            }
            Gauge::NnsCorrelation(partner) => partner.dependence(flat)?.correlation,
            Gauge::NnsDependence(partner) => partner.dependence(flat)?.dependence,
        })
    }

    /// The metric between r and the residuals of a finished replicate, which go into `flat`. It is 0 if it has none.
    pub(super) fn measure_finished(&self, replicate: &[f64], flat: &mut [f64], ranking: &mut Ranking) -> Result<f64> {
        let line = fit(replicate, self.detrended);
        for (t, (&value, &place)) in replicate.iter().zip(&self.places).enumerate() {
            flat[place as usize] = line.scaled_residual(t as f64, value);
        }
        if is_negligible(flat, &line) { Ok(0.0) } else { self.measure(flat, ranking) }
    }
}

/// Makes sorted residuals equal where only the rounding of the trend has parted them.
fn restore_ties(sorted: &mut [f64], tolerance: f64) {
    let mut first = sorted[0];
    for value in sorted {
        first = if *value - first <= tolerance { first } else { *value };
        *value = first;
    }
}

/// The cosine between `values` less their `mean` and a centred `reference` of known `length`; 0 for equal values.
fn cosine(values: &[f64], mean: f64, reference: &[f64], length: f64) -> f64 {
    let [product, squares] = sums([values, reference], |[a, b]| [(a - mean) * b, (a - mean) * (a - mean)]);
    if squares * length > 0.0 { (product / (squares.sqrt() * length)).clamp(-1.0, 1.0) } else { 0.0 }
}
