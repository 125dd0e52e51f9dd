//! A whole curve against the curves of surrogates.

use ndarray::{Array2, ArrayView2};

use super::options::TestOptions;
use super::preparation::Prepared;
use super::test::{TIE_SHARE, pvalue};
use crate::dynamics::Series;
use crate::numeric::monte_carlo::Alternative;
use crate::numeric::quantile::by_selection;
use crate::runtime::{Result, Table, check, ensure, memory};

/// The result of [`surrogate_band`].
#[derive(Debug, Clone, PartialEq)]
pub struct SurrogateBand {
    /// The curve of `data`.
    pub observed: Vec<f64>,
    /// The curve of each surrogate, a row each.
    pub null_distribution: Array2<f64>,
    /// Their quantile at (1 − `level`)/2, position by position.
    pub lower: Vec<f64>,
    /// Their quantile at (1 + `level`)/2.
    pub upper: Vec<f64>,
    /// The coverage of the band at each position.
    pub level: f64,
    /// The largest standardised departure of the observed curve.
    pub statistic: f64,
    /// Its rank among the surrogates' departures, which tests the whole curve at once.
    pub pvalue: f64,
    /// The prepared series, a column for each variable.
    pub data: Array2<f64>,
}

/// A pointwise band for a `curve` of the data under the null, and one test of the whole curve.
///
/// The data are prepared as in [`surrogate_test`](super::surrogate_test). Each position is standardised over the
/// data and the surrogates together, and a series scores its largest absolute value.
pub fn surrogate_band<'a>(
    x: impl Into<Table<'a>>,
    mut curve: impl FnMut(ArrayView2<f64>) -> Result<Vec<f64>>,
    level: f64,
    options: &TestOptions,
) -> Result<SurrogateBand> {
    check::level(level)?;
    let (prepared, count) = (Prepared::new(x.into(), options)?, options.surrogates.count);
    let observed = curve(prepared.data.view())?;
    check::min_length("the curve", observed.len(), 1)?;
    check::finite("the curve of the data", &observed)?;
    let (positions, mut curves) = (observed.len(), memory::matrix(count, observed.len())?);
    let mut rows = curves.rows_mut().into_iter();
    prepared.visit_surrogates(&options.surrogates, &mut |surrogate| {
        let values = curve(surrogate)?;
        ensure!(values.len() == positions, "the curve must keep its length, {positions}, but gave {}", values.len());
        check::finite("the curve of a surrogate", &values)?;
        rows.next().expect("each surrogate has a row").assign(&ndarray::aview1(&values));
        Ok(())
    })?;

    let (mut departures, mut lower, mut upper) = (memory::zeros::<f64>(count + 1)?, Vec::new(), Vec::new());
    for (&own, others) in observed.iter().zip(curves.columns()) {
        let mut values: Vec<f64> = std::iter::once(own).chain(others.iter().copied()).collect();
        let position = Series::new(&values)?;
        // What the surrogates keep, such as the variance, differs by rounding alone.
        if position.high - position.low > TIE_SHARE * position.mean.abs() {
            let scores = position.standardized()?;
            departures.iter_mut().zip(scores).for_each(|(largest, score)| *largest = largest.max(score.abs()));
        }
        lower.push(by_selection(&mut values[1..], (1.0 - level) / 2.0));
        upper.push(by_selection(&mut values[1..], (1.0 + level) / 2.0));
    }
    let (statistic, pvalue) = (departures[0], pvalue(departures[0], &departures[1..], Alternative::Greater)?);
    Ok(SurrogateBand {
        observed,
        null_distribution: curves,
        lower,
        upper,
        level,
        statistic,
        pvalue,
        data: prepared.data,
    })
}
