//! Linear rescalings of each column.

use ndarray::{Array2, Zip};

use super::degree::check_representable;
use super::describe::Extent;
use super::scan::Source;
use crate::numeric::quantile::interpolate;
use crate::numeric::scale::unit_factor;
use crate::runtime::{NanPolicy, Result, Table, check, ensure, memory, parallel};

/// Maps each column linearly so that its least value is exactly `low` and its greatest `high`. O(n).
///
/// A constant column becomes the midpoint of the two.
pub fn rescale<'a>(x: impl Into<Table<'a>>, low: f64, high: f64) -> Result<Array2<f64>> {
    check::number("low", low)?;
    check::number("high", high)?;
    let source = Source::new(x.into(), NanPolicy::Raise);
    let extents = source.scan_at_least(1, 1, |_| Extent::EMPTY)?;
    map_columns(source.table, |column| {
        let extent = extents[column].1;
        let factor = unit_factor(extent.high.max(-extent.low));
        let (least, range) = (extent.low * factor, extent.high * factor - extent.low * factor);
        move |value| interpolate(low, high, if range == 0.0 { 0.5 } else { (value * factor - least) / range })
    })
}

/// Options of [`rescale_risk_neutral`].
#[derive(Debug, Clone, Copy)]
pub struct RiskNeutralOptions {
    /// The continuously compounded risk-free rate.
    pub rate: f64,
    /// The time to maturity, in the rate's unit.
    pub maturity: f64,
    /// Make the mean the spot itself, as for discounted prices.
    pub discounted: bool,
}

impl Default for RiskNeutralOptions {
    fn default() -> Self {
        Self { rate: 0.0, maturity: 1.0, discounted: false }
    }
}

/// Multiplies each column so that its mean is the forward price spot·exp(rate·maturity). O(n).
pub fn rescale_risk_neutral<'a>(
    x: impl Into<Table<'a>>,
    spot: f64,
    options: &RiskNeutralOptions,
) -> Result<Array2<f64>> {
    check::positive("spot", spot)?;
    check::number("rate", options.rate)?;
    check::non_negative("maturity", options.maturity)?;
    let source = Source::new(x.into(), NanPolicy::Raise);
    check::min_length("x", source.table.rows(), 1)?;
    let means = source.means()?;
    for (column, &mean) in means.iter().enumerate() {
        ensure!(mean > 0.0, "{} must have a positive mean, not {mean}", source.table.describe("x", column));
    }
    let forward = if options.discounted { spot } else { spot * (options.rate * options.maturity).exp() };
    let scaled = map_columns(source.table, |column| {
        let mean = means[column];
        move |value| value / mean * forward
    })?;
    check_representable(scaled.as_slice_memory_order().unwrap_or_default()).map(|()| scaled)
}

/// Applies `map_of(column)` to the values of each column.
fn map_columns<F: Fn(f64) -> f64>(x: Table, map_of: impl Fn(usize) -> F + Sync) -> Result<Array2<f64>> {
    let mut mapped = memory::matrix(x.columns(), x.rows())?;
    parallel::for_each(mapped.outer_iter_mut().enumerate(), x.rows(), |(column, mapped)| {
        let map = map_of(column);
        Zip::from(mapped).and(x.values.column(column)).for_each(|mapped, &value| *mapped = map(value));
        Ok(())
    })?;
    Ok(mapped.reversed_axes())
}
