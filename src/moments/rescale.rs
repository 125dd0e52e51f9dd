//! Linear rescalings of each column.

use ndarray::Array2;

use super::describe::Extent;
use super::scan::Source;
use crate::numeric::quantile::interpolate;
use crate::numeric::scale::unit_factor;
use crate::numeric::simd::vectorized;
use crate::runtime::{Columns, NanPolicy, Result, Table, blank, check, ensure, memory, parallel};

/// Maps each column linearly so that its least value is exactly `low` and its greatest `high`. O(n).
///
/// A constant column becomes the midpoint of the two.
pub fn rescale<'a>(x: impl Into<Table<'a>>, low: f64, high: f64) -> Result<Array2<f64>> {
    check::number("low", low)?;
    check::number("high", high)?;
    let source = Source::new(x.into(), NanPolicy::Raise);
    let extents = source.scan_at_least(1, 1, |_| Extent::EMPTY)?;
    let lines = extents.iter().map(|(_, extent)| {
        let factor = unit_factor(extent.high.max(-extent.low));
        let (least, range) = (extent.low * factor, extent.high * factor - extent.low * factor);
        if range == 0.0 { [0.0, -0.5, 1.0] } else { [factor, least, range] }
    });
    map_columns(
        source.table,
        &lines.collect::<Vec<_>>(),
        #[inline(always)]
        |value, [factor, least, range]| interpolate(low, high, (value * factor - least) / range),
    )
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
    map_columns(source.table, &means, |value, mean| value / mean * forward)
}

/// Applies `map` to each value and the setting of its column. The result has the layout of the table, and is
/// refused if it overflows.
pub(crate) fn map_columns<S: Copy + Sync>(
    x: Table,
    settings: &[S],
    map: impl Fn(f64, S) -> f64 + Sync,
) -> Result<Array2<f64>> {
    const BLOCK: usize = 1 << 14;
    let (rows, columns) = x.values.dim();
    if let Some(values) = x.values.as_slice().filter(|_| columns > 1) {
        let block = BLOCK.next_multiple_of(columns);
        // A run of whole rows, long enough to be vectorised however few the columns are.
        let settings = settings.repeat(256_usize.div_ceil(columns));
        let mapped = parallel::fill(values.len(), block, block, |index, mapped| {
            for (mapped, values) in
                mapped.chunks_mut(settings.len()).zip(values[index * block..].chunks(settings.len()))
            {
                let places = mapped.iter_mut().zip(values).zip(&settings);
                vectorized(
                    #[inline(always)]
                    || places.for_each(|((mapped, &value), &setting)| *mapped = map(value, setting)),
                );
            }
            check::in_range("x", mapped)
        })?;
        return Ok(memory::shaped([rows, columns], mapped));
    }
    let values = Columns::of(x)?;
    let mapped = blank::build_on_zeros(rows * columns, |mapped| {
        parallel::for_each(mapped.chunks(rows.max(1)).zip(settings).enumerate(), rows, |(j, (mapped, &setting))| {
            parallel::for_each(
                mapped.chunks(BLOCK).zip(values[j].chunks(BLOCK)),
                rows.min(BLOCK),
                |(mapped, values)| {
                    let mapped = mapped.zeroed();
                    let places = mapped.iter_mut().zip(values);
                    vectorized(
                        #[inline(always)]
                        || places.for_each(|(mapped, &value)| *mapped = map(value, setting)),
                    );
                    check::in_range("x", mapped)
                },
            )
        })
    })?;
    Ok(memory::shaped([columns, rows], mapped).reversed_axes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_of_nothing_stays_so() {
        let nothing = Array2::<f64>::zeros((0, 0));
        assert_eq!(rescale(&nothing, 0.0, 1.0), Ok(nothing));
    }
}
