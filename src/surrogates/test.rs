//! The surrogate test: the rank of the data's statistic among its surrogates'.

use ndarray::{Array2, ArrayView2};

use super::options::{SurrogateOptions, TestOptions};
use super::preparation::Prepared;
use super::statistic::Statistic;
use crate::numeric::monte_carlo::{self, Alternative};
use crate::runtime::progress::Steps;
use crate::runtime::{Result, Table, ensure, memory, parallel, pool};

/// Statistics that differ by less than this share differ by rounding alone.
pub(super) const TIE_SHARE: f64 = 1e-12;
/// About so many values are made at a time for a caller's function.
const BATCH_VALUES: usize = 1 << 16;

/// The result of [`surrogate_test`].
#[derive(Debug, Clone, PartialEq)]
pub struct SurrogateTest {
    /// The statistic of `data`.
    pub statistic: f64,
    /// Its [`pvalue`].
    pub pvalue: f64,
    /// The side that was tested.
    pub alternative: Alternative,
    /// The statistic of each surrogate.
    pub null_distribution: Vec<f64>,
    /// The prepared series that was tested, a column for each variable.
    pub data: Array2<f64>,
    /// Its first row in the input.
    pub start: usize,
    /// The row after its last.
    pub stop: usize,
    /// For each column, whether its normal scores were taken.
    pub gaussianized: Vec<bool>,
}

/// Tests one series against surrogates of it, holding one surrogate a thread.
///
/// The series is first detrended, put on its best scale and cut so that its ends meet, as the options say. A
/// rejection means "not this null", which drift or non-Gaussian shocks can cause as well as chaos.
pub fn surrogate_test<'a>(
    x: impl Into<Table<'a>>,
    statistic: &Statistic,
    options: &TestOptions,
) -> Result<SurrogateTest> {
    let table = x.into();
    ensure!(table.columns() == 1, "a built-in statistic takes one series; for a table, pass a function");
    let prepared = Prepared::new(table, options)?;
    let data = prepared.data.as_slice().expect("a new table is contiguous");
    let measure = statistic.settled(data)?;
    let (observed, generator, first) = (measure(data)?, &prepared.generator, options.surrogates.first);
    let scratch = || Ok((generator.worker()?, memory::zeros(data.len())?));
    let cost = generator.cost() + 20 * data.len();
    let null = parallel::map_with(options.surrogates.count, cost, scratch, |(worker, surrogate), index| {
        worker.draw(first + index, surrogate)?;
        measure(surrogate)
    })?;
    prepared.judge(observed, null, options.alternative.unwrap_or(statistic.alternative()))
}

/// The same for any function of a series or a table, which runs on this thread: on the data, then on each
/// surrogate in turn. The test is two-sided by default.
pub fn surrogate_test_with<'a>(
    x: impl Into<Table<'a>>,
    mut statistic: impl FnMut(ArrayView2<f64>) -> Result<f64>,
    options: &TestOptions,
) -> Result<SurrogateTest> {
    let prepared = Prepared::new(x.into(), options)?;
    let (observed, mut null) = (statistic(prepared.data.view())?, memory::with_capacity(options.surrogates.count)?);
    ensure!(!observed.is_nan(), "the statistic of the data is NaN");
    prepared
        .visit_surrogates(&options.surrogates, &mut |surrogate| statistic(surrogate).map(|value| null.push(value)))?;
    prepared.judge(observed, null, options.alternative.unwrap_or_default())
}

/// (1 + the surrogates at least as extreme)/(1 + their number); two-sided, twice the smaller of those, at most 1.
///
/// Use it to judge ranges of replicates that were scored apart.
pub fn pvalue(statistic: f64, null_distribution: &[f64], alternative: Alternative) -> Result<f64> {
    let is_number = !statistic.is_nan() && !null_distribution.iter().any(|value| value.is_nan());
    ensure!(is_number, "the statistic is NaN for the data or for a surrogate");
    let tolerance = if statistic.is_finite() { TIE_SHARE * statistic.abs() } else { 0.0 };
    Ok(monte_carlo::pvalue(statistic, null_distribution, alternative, tolerance))
}

impl Prepared {
    /// Makes the surrogates in parallel batches, and shows them in order on this thread.
    pub(super) fn visit_surrogates(
        &self,
        options: &SurrogateOptions,
        visit: &mut dyn FnMut(ArrayView2<f64>) -> Result<()>,
    ) -> Result<()> {
        let (size, steps) = (self.generator.size(), Steps::new(options.count));
        let batch = (BATCH_VALUES / size).max(1).next_multiple_of(pool::threads()).min(options.count);
        for done in (0..options.count).step_by(batch) {
            let values = self.generator.draw(options.first + done, batch.min(options.count - done))?;
            for surrogate in values.chunks(size) {
                visit(ArrayView2::from_shape(self.data.dim(), surrogate).expect("a surrogate has the data's shape"))?;
                steps.advance(1)?;
            }
        }
        Ok(())
    }

    fn judge(self, statistic: f64, null_distribution: Vec<f64>, alternative: Alternative) -> Result<SurrogateTest> {
        let (Self { data, start, gaussianized, .. }, pvalue) =
            (self, pvalue(statistic, &null_distribution, alternative)?);
        let stop = start + data.nrows();
        Ok(SurrogateTest { statistic, pvalue, alternative, null_distribution, data, start, stop, gaussianized })
    }
}
