//! Bindings for surrogate data.

use ndarray::ArrayView2;
use numpy::ToPyArray;

use super::dynamics as read;
use super::options::choose;
use super::prelude::*;
use crate::dynamics::PolynomialOptions;
use crate::surrogates::{self as family, *};

choice!(Method {
    "shuffle" => Shuffle, "block" => Block, "cycle" => Cycle, "shift" => Shift, "pseudoperiodic" => Pseudoperiodic,
    "ar" => Ar, "fourier" => Fourier, "aaft" => Aaft, "iaaft" => Iaaft,
});

record!(SurrogateTest { statistic, pvalue, alternative, null_distribution, data, start, stop, gaussianized => Tuple });
record!(SurrogateBand { observed, null_distribution, lower, upper, level, statistic, pvalue, data });
record!(Segment { values, start, stop, mismatch });
record!(Despiked { values, spikes });

fn surrogate_options(given: &Options) -> PyResult<SurrogateOptions> {
    Ok(options!(given => SurrogateOptions {
        method, count, seed, first, joint, detrend, keep, max_iterations, order, length, dimension, delay, radius
    }))
}

fn test_options(given: &Options) -> PyResult<TestOptions> {
    Ok(options!(given => TestOptions { surrogates: surrogate_options(given)?, alternative, gaussianize, trim }))
}

fn named_statistic(name: &Bound<PyAny>, given: &Options) -> PyResult<Statistic> {
    use Statistic::*;
    type Reader = fn(&Options) -> PyResult<Statistic>;
    let readers: [(&str, Reader); _] = [
        ("polynomial", |given| Ok(Polynomial(options!(given => PolynomialOptions { memory, degree, delay })))),
        ("volterra", |given| read::volterra_options(given).map(Volterra)),
        ("time_asymmetry", |given| Ok(options!(given => TimeAsymmetry { delay }))),
        ("prediction_error", |given| read::prediction_options(given).map(PredictionError)),
        ("translation_error", |given| read::translation_options(given).map(TranslationError)),
        ("local_flow", |given| read::flow_options(given).map(LocalFlow)),
        ("delta_epsilon", |given| read::delta_epsilon_options(given).map(DeltaEpsilon)),
        ("smoothness", |given| read::smoothness_options(given).map(Smoothness)),
        ("redundancy", |given| read::redundancy_options(given).map(Redundancy)),
        ("approximate_entropy", |given| read::approximate_entropy_options(given).map(ApproximateEntropy)),
        ("sample_entropy", |given| read::sample_entropy_options(given).map(SampleEntropy)),
        ("dvs", |given| read::dvs_options(given).map(Dvs)),
        ("correlation_dimension", |given| read::correlation_options(given).map(CorrelationDimension)),
        ("autocorrelation", |given| Ok(options!(given => Autocorrelation { delay }))),
    ];
    choose("statistic", name, &readers)?(given)
}

/// Calls a Python function on a copy of a series, which it may keep or change.
fn apply<'py>(py: Python<'py>, function: &Py<PyAny>, series: ArrayView2<f64>) -> Reply<'py> {
    function.bind(py).call1((series.to_pyarray(py),))
}

#[pymodule(submodule)]
pub(super) mod surrogates {
    use super::*;

    #[pyfunction]
    fn replicates<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = surrogate_options(&options)?;
        call(py, "surrogates", || family::surrogates(&x, &options))
    }

    #[pyfunction]
    fn named_test<'py>(x: TableArg, name: Bound<'py, PyAny>, keywords: Options, options: Options) -> Reply<'py> {
        let (statistic, options) = (named_statistic(&name, &keywords)?, test_options(&options)?);
        call(name.py(), "surrogate_test", || surrogate_test(&x, &statistic, &options))
    }

    #[pyfunction]
    fn function_test<'py>(py: Python<'py>, x: TableArg, function: Py<PyAny>, options: Options) -> Reply<'py> {
        let options = test_options(&options)?;
        let statistic = |series: ArrayView2<f64>| {
            callback(|py| f64::from_option("the value of the statistic", &apply(py, &function, series)?))
        };
        call(py, "surrogate_test", || surrogate_test_with(&x, statistic, &options))
    }

    #[pyfunction]
    fn pvalue<'py>(py: Python<'py>, statistic: f64, null_distribution: VectorArg, options: Options) -> Reply<'py> {
        family::pvalue(statistic, &null_distribution, options.get("alternative")?).to_python(py)
    }

    #[pyfunction]
    fn surrogate_band<'py>(py: Python<'py>, x: TableArg, function: Py<PyAny>, options: Options) -> Reply<'py> {
        let (level, options) = (options.get("level")?, test_options(&options)?);
        let curve =
            |series: ArrayView2<f64>| callback(|py| Ok(apply(py, &function, series)?.extract::<VectorArg>()?.to_vec()));
        call(py, "surrogate_band", || family::surrogate_band(&x, curve, level, &options))
    }

    #[pyfunction]
    fn match_endpoints<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let trim = options.get("trim")?;
        call(py, "match_endpoints", || family::match_endpoints(&x, trim))
    }

    #[pyfunction]
    fn despike<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => DespikeOptions { window, threshold });
        call(py, "despike", || family::despike(&x, &options))
    }
}
