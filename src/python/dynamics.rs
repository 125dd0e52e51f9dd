//! Bindings for nonlinear dynamics.

use std::ops::Range;

use pyo3::exceptions::PyValueError;

use super::prelude::*;
use crate::dynamics::{self as family, *};

choice!(DelayMethod { "information" => Information, "autocorrelation" => Autocorrelation });
choice!(Norm { "chebyshev" => Chebyshev, "euclidean" => Euclidean });
choice!(RedundancyMethod { "boxes" => Boxes, "correlation" => Correlation, "linear" => Linear });

record!(EmbeddingDelay { delay, curve, method });
record!(EmbeddingDimension { dimension, converged, delay, false_fraction, e1, e2 });
record!(LocalFlow { determinism, passes, length, random_length });
record!(DeltaEpsilon { closest, radii, epsilon, pairs => signed });
record!(VolterraTest {
    statistic,
    pvalue,
    gain,
    memory,
    degree,
    terms,
    linear_memory,
    linear_criterion,
    nonlinear_criterion
});
record!(Dvs { best_neighbors, nonlinearity, neighbors, error, snr });
record!(CorrelationSum { radii, sums, pairs => signed });
record!(CorrelationDimension { dimension, embedding, radii, sums, used });
record!(LyapunovExponent { exponent, r2, fit => |fit: Range<usize>| (fit.start, fit.end), embedding, divergence });

fn signed(counts: Vec<u64>) -> Vec<i64> {
    counts.into_iter().map(u64::cast_signed).collect()
}

/// An option that is a sequence of exactly `N` items.
struct Exactly<T, const N: usize>([T; N]);

impl<T: FromOption, const N: usize> FromOption for Exactly<T, N> {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let wrong = |items: Vec<T>| PyValueError::new_err(format!("{name} must have {N} values, not {}", items.len()));
        Vec::from_option(name, value)?.try_into().map(Self).map_err(wrong)
    }
}

/// Declares how options are read that a surrogate test reads too.
macro_rules! readers {
    ($($name:ident: $kind:ident { $($field:ident),+ })+) => {$(
        pub(super) fn $name(given: &Options) -> PyResult<$kind> {
            Ok(options!(given => $kind { $($field),+ }))
        }
    )+};
}

readers! {
    flow_options: FlowOptions { dimension, delay, horizon, bins }
    translation_options: TranslationOptions { dimension, delay, horizon, neighbors, theiler }
    prediction_options: PredictionOptions { dimension, delay, horizon, neighbors, theiler }
    delta_epsilon_options: DeltaEpsilonOptions { dimension, delay, horizon, radii, theiler }
    smoothness_options: SmoothnessOptions { dimension, delay }
    volterra_options: VolterraOptions { memory, degree }
    dvs_options: DvsOptions { dimension, delay, horizon, neighbors, holdout, theiler }
    sample_entropy_options: EntropyOptions { dimension, delay, tolerance, theiler }
    redundancy_options: RedundancyOptions { dimension, delay, method, bins, radius, theiler }
    correlation_options: CorrelationOptions { dimension, delay, radii, theiler, metric }
}

pub(super) fn approximate_entropy_options(given: &Options) -> PyResult<EntropyOptions> {
    Ok(options!(given => EntropyOptions { dimension, delay, tolerance, theiler: 0 }))
}

#[pymodule(submodule)]
pub(super) mod dynamics {
    use super::*;

    #[pyfunction]
    fn embed<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let (dimension, delay) = (options.get("dimension")?, options.get("delay")?);
        call(py, "embed", || family::embed(&x, dimension, delay))
    }

    #[pyfunction]
    fn embedding_delay<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => DelayOptions { method, max_lag, bins });
        call(py, "embedding_delay", || family::embedding_delay(&x, &options))
    }

    #[pyfunction]
    fn embedding_dimension<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => DimensionOptions { delay, max_dimension, theiler, ratio, size });
        call(py, "embedding_dimension", || family::embedding_dimension(&x, &options))
    }

    #[pyfunction]
    fn local_flow<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = flow_options(&options)?;
        call(py, "local_flow", || family::local_flow(&x, &options))
    }

    #[pyfunction]
    fn delta_epsilon<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = delta_epsilon_options(&options)?;
        call(py, "delta_epsilon", || family::delta_epsilon(&x, &options))
    }

    #[pyfunction]
    fn volterra_test<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = volterra_options(&options)?;
        call(py, "volterra_test", || family::volterra_test(&x, &options))
    }

    #[pyfunction]
    fn dvs<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = dvs_options(&options)?;
        call(py, "dvs", || family::dvs(&x, &options))
    }

    #[pyfunction]
    fn correlation_sum<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = correlation_options(&options)?;
        call(py, "correlation_sum", || family::correlation_sum(&x, &options))
    }

    #[pyfunction]
    fn correlation_dimension<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = correlation_options(&options)?;
        call(py, "correlation_dimension", || family::correlation_dimension(&x, &options))
    }

    #[pyfunction]
    fn translation_error<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = translation_options(&options)?;
        call(py, "translation_error", || each_column(&x, |x| family::translation_error(x, &options)))
    }

    #[pyfunction]
    fn prediction_error<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = prediction_options(&options)?;
        call(py, "prediction_error", || each_column(&x, |x| family::prediction_error(x, &options)))
    }

    #[pyfunction]
    fn smoothness<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = smoothness_options(&options)?;
        call(py, "smoothness", || each_column(&x, |x| family::smoothness(x, &options)))
    }

    #[pyfunction]
    fn approximate_entropy<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = approximate_entropy_options(&options)?;
        call(py, "approximate_entropy", || each_column(&x, |x| family::approximate_entropy(x, &options)))
    }

    #[pyfunction]
    fn sample_entropy<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = sample_entropy_options(&options)?;
        call(py, "sample_entropy", || each_column(&x, |x| family::sample_entropy(x, &options)))
    }

    #[pyfunction]
    fn redundancy<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = redundancy_options(&options)?;
        call(py, "redundancy", || each_column(&x, |x| family::redundancy(x, &options)))
    }

    #[pyfunction]
    fn time_asymmetry<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let delay = options.get("delay")?;
        call(py, "time_asymmetry", || each_column(&x, |x| family::time_asymmetry(x, delay)))
    }

    #[pyfunction]
    fn lyapunov_exponent<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let fit = options.get::<Option<Exactly<usize, 2>>>("fit")?.map(|Exactly([start, end])| start..end);
        let options = options!(options => LyapunovOptions { dimension, delay, theiler, steps, fit: fit, dt });
        call(py, "lyapunov_exponent", || family::lyapunov_exponent(&x, &options))
    }

    #[pyfunction]
    fn henon<'py>(py: Python<'py>, options: Options) -> Reply<'py> {
        let (n, Exactly(start)) = (options.get("n")?, options.get("initial")?);
        let options = options!(options => HenonOptions { a, b, initial: start, discard });
        call(py, "henon", || family::henon(n, &options))
    }

    #[pyfunction]
    fn lorenz<'py>(py: Python<'py>, options: Options) -> Reply<'py> {
        let (n, Exactly(start)) = (options.get("n")?, options.get("initial")?);
        let options = options!(options => LorenzOptions { dt, sigma, rho, beta, initial: start, discard });
        call(py, "lorenz", || family::lorenz(n, &options))
    }

    #[pyfunction]
    fn rossler<'py>(py: Python<'py>, options: Options) -> Reply<'py> {
        let (n, Exactly(start)) = (options.get("n")?, options.get("initial")?);
        let options = options!(options => RosslerOptions { dt, a, b, c, initial: start, discard });
        call(py, "rossler", || family::rossler(n, &options))
    }

    #[pyfunction]
    fn mackey_glass<'py>(py: Python<'py>, options: Options) -> Reply<'py> {
        let n = options.get("n")?;
        let options = options!(options => MackeyGlassOptions { dt, tau, beta, gamma, power, initial, discard });
        call(py, "mackey_glass", || family::mackey_glass(n, &options))
    }
}
