//! Bindings for partial moments and descriptive statistics.

use pyo3::types::{PyFloat, PyInt};

use super::options::choose;
use super::prelude::*;
use crate::moments::{
    self as family, CenterOptions, Distribution, DistributionOptions, JointOptions, MatrixOptions, MomentsOptions,
    Orthant, PairOptions, PartialMomentMatrices, PartialMoments, PartialOptions, ProductSums, Quadrant,
    RiskNeutralOptions, RollingOptions, Side, Statistic, Target,
};
use crate::runtime::memory;

choice!(Side { "lower" => Lower, "upper" => Upper });
choice!(Quadrant { "co_lpm" => CoLower, "co_upm" => CoUpper, "d_lpm" => DivergentLower, "d_upm" => DivergentUpper });
choice!(Orthant { "lower" => Lower, "upper" => Upper, "divergent" => Divergent });
record!(PartialMomentMatrices { co_lpm, co_upm, d_lpm, d_upm, covariance, counts });
record!(Distribution { points, values });

impl FromOption for Statistic {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let known = [
            ("lpm", Self::Moment(Side::Lower)),
            ("upm", Self::Moment(Side::Upper)),
            ("lpm_ratio", Self::Ratio(Side::Lower)),
            ("upm_ratio", Self::Ratio(Side::Upper)),
        ];
        choose(name, value, &known)
    }
}

impl FromOption for Target<'_> {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        if is_number(value) { f64::from_option(name, value).map(Self::Value) } else { Ok(Self::Mean) }
    }
}

/// Python passes targets as rows, or None for the mean.
fn targets(rows: &Option<TableArg>) -> Target<'_> {
    rows.as_ref().map_or(Target::Mean, |rows| Target::Rows(rows.table().values))
}

fn is_number(target: &Bound<PyAny>) -> bool {
    target.is_instance_of::<PyFloat>() || target.is_instance_of::<PyInt>()
}

// It never changes: Python swaps in the one that `updated` or `merged` returns.
handle!(PartialMomentsHandle(PartialMoments) in "nns_rs._core.moments" { counts });

#[pymethods]
impl PartialMomentsHandle {
    fn updated<'py>(&self, py: Python<'py>, x: TableArg) -> Reply<'py> {
        let mut next = self.0.clone();
        call(py, "update", || next.update(&x).map(|()| next))
    }

    fn merged<'py>(&self, py: Python<'py>, other: &Self) -> Reply<'py> {
        let mut next = self.0.clone();
        next.merge(&other.0).map(|()| next).to_python(py)
    }

    fn statistic<'py>(&self, py: Python<'py>, options: Options) -> Reply<'py> {
        self.0.statistic(options.get("statistic")?, options.get("degree")?).to_python(py)
    }
}

fn matrix_options(options: &Options) -> PyResult<MatrixOptions> {
    Ok(options!(options => MatrixOptions { upper_degree, ddof, normalize, nan_policy, min_periods }))
}

handle!(ProductSumsHandle(ProductSums) in "nns_rs._core.moments" { rows });

#[pymethods]
impl ProductSumsHandle {
    fn merged<'py>(&self, py: Python<'py>, other: &Self) -> Reply<'py> {
        let mut next = self.0.clone();
        next.merge(&other.0).map(|()| next).to_python(py)
    }

    fn finish<'py>(&self, py: Python<'py>, options: Options) -> Reply<'py> {
        let options = matrix_options(&options)?;
        call(py, "pm_matrix", || self.0.clone().finish(&options))
    }
}

#[pymodule(submodule)]
pub(super) mod moments {
    use super::*;
    #[pymodule_export]
    use super::{PartialMomentsHandle, ProductSumsHandle};

    /// The usual call, with nothing to convert. It gives None for any other.
    #[pyfunction]
    fn plain_moment<'py>(
        statistic: &Bound<'py, PyAny>,
        degree: &Bound<PyAny>,
        target: &Bound<PyAny>,
        x: &Bound<PyAny>,
    ) -> Reply<'py> {
        let py = statistic.py();
        let Some(x) = VectorArg::if_ready(x).filter(|_| is_number(target)) else { return Ok(py.None().into_bound(py)) };
        let statistic = Statistic::from_option("statistic", statistic)?;
        let (degree, target) = (f64::from_option("degree", degree)?, f64::from_option("target", target)?);
        call_sized(py, "partial moment", x.len() / 4, || family::partial_moment(statistic, degree, target, &x))
    }

    /// The same for a pair of variables.
    #[pyfunction]
    fn plain_pair_moment<'py>(
        quadrant: &Bound<'py, PyAny>,
        degree: &Bound<PyAny>,
        target_x: &Bound<PyAny>,
        target_y: &Bound<PyAny>,
        x: &Bound<PyAny>,
        y: &Bound<PyAny>,
    ) -> Reply<'py> {
        let py = quadrant.py();
        let samples = VectorArg::if_ready(x).zip(VectorArg::if_ready(y));
        let Some((x, y)) = samples.filter(|_| is_number(target_x) && is_number(target_y)) else {
            return Ok(py.None().into_bound(py));
        };
        let (quadrant, degree) = (Quadrant::from_option("quadrant", quadrant)?, f64::from_option("degree", degree)?);
        let targets =
            [f64::from_option("target_x", target_x)?, f64::from_option("target_y", target_y)?].map(Target::from);
        let moment = || Ok(family::pair_moments(quadrant, degree, targets, [&x, &y], &PairOptions::default())?[0]);
        call_sized(py, "co-partial moments", x.len() / 2, moment)
    }

    #[pyfunction]
    fn partial_moments<'py>(
        py: Python<'py>,
        target: Option<TableArg>,
        x: TableArg,
        benchmark: Option<VectorArg>,
        options: Options,
    ) -> Reply<'py> {
        let (statistic, degree) = (options.get("statistic")?, options.get("degree")?);
        let options = options!(options => PartialOptions { benchmark: benchmark.as_deref(), nan_policy });
        call(py, "partial moments", || family::partial_moments(statistic, degree, targets(&target), &x, &options))
    }

    #[pyfunction]
    fn value_at_risk<'py>(py: Python<'py>, probability: VectorArg, x: TableArg, options: Options) -> Reply<'py> {
        let (side, degree, policy) = (options.get("side")?, options.get("degree")?, options.get("nan_policy")?);
        call(py, "value at risk", || family::value_at_risk(side, &probability, degree, &x, policy))
    }

    #[pyfunction]
    fn pair_moments<'py>(
        py: Python<'py>,
        target: [Option<TableArg>; 2],
        x: VectorArg,
        y: VectorArg,
        options: Options,
    ) -> Reply<'py> {
        let (quadrant, degree) = (options.get("quadrant")?, options.get("degree")?);
        let options = options!(options => PairOptions { degree_y, nan_policy });
        let target = target.each_ref().map(targets);
        call(py, "co-partial moments", || family::pair_moments(quadrant, degree, target, [&x, &y], &options))
    }

    #[pyfunction]
    fn joint_moments<'py>(py: Python<'py>, target: Option<TableArg>, x: TableArg, options: Options) -> Reply<'py> {
        let (orthant, degree) = (options.get("orthant")?, options.get("degree")?);
        let options = options!(options => JointOptions { normalize });
        call(py, "joint moments", || family::joint_moments(orthant, degree, targets(&target), x.table(), &options))
    }

    #[pyfunction]
    fn pm_matrix<'py>(py: Python<'py>, target: Option<TableArg>, x: TableArg, options: Options) -> Reply<'py> {
        let (degree, options) = (options.get("degree")?, matrix_options(&options)?);
        call(py, "pm_matrix", || family::pm_matrix(degree, targets(&target), &x, &options))
    }

    #[pyfunction]
    fn product_sums<'py>(py: Python<'py>, target: Option<TableArg>, x: TableArg, options: Options) -> Reply<'py> {
        let (degree, options) = (options.get("degree")?, matrix_options(&options)?);
        call(py, "pm_matrix", || ProductSums::new(degree, targets(&target), &x, &options))
    }

    /// A row for each of the four moments.
    #[pyfunction]
    fn describe<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => MomentsOptions { population, nan_policy });
        call_sized(py, "moments", 4 * x.size(), || {
            let columns = family::moments_columns(&x, &options)?;
            let mut rows = memory::matrix(4, columns.len())?;
            for (mut column, each) in rows.columns_mut().into_iter().zip(columns) {
                column.assign(&ndarray::aview1(&[each.mean, each.variance, each.skewness, each.kurtosis]));
            }
            Ok(rows)
        })
    }

    #[pyfunction]
    fn gravity<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => CenterOptions { discrete, nan_policy });
        call(py, "gravity", || family::gravity_columns(&x, &options))
    }

    #[pyfunction]
    fn mode<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let options = options!(options => CenterOptions { discrete, nan_policy });
        call(py, "mode", || family::mode_columns(&x, &options))
    }

    #[pyfunction]
    fn modes<'py>(py: Python<'py>, x: VectorArg, options: Options) -> Reply<'py> {
        let options = options!(options => CenterOptions { discrete, nan_policy });
        call(py, "modes", || family::modes(&x, &options))
    }

    #[pyfunction]
    fn cdf<'py>(py: Python<'py>, x: TableArg, at: Option<TableArg>, options: Options) -> Reply<'py> {
        type Function = fn(crate::Table, &DistributionOptions) -> crate::Result<Distribution>;
        let kinds: [(&str, Function); _] = [
            ("cdf", |x, options| family::cdf(x, options)),
            ("survival", |x, options| family::survival(x, options)),
            ("hazard", |x, options| crate::regression::hazard(x, options)),
            ("cumulative_hazard", |x, options| family::cumulative_hazard(x, options)),
        ];
        let function = options.choose("kind", &kinds)?;
        let at = at.as_ref().map(|at| at.table().values);
        let options = options!(options => DistributionOptions { degree, at: at, nan_policy });
        call(py, "cdf", || function(x.table(), &options))
    }

    #[pyfunction]
    fn rescale<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let (low, high) = (options.get("low")?, options.get("high")?);
        call_sized(py, "rescale", 2 * x.size(), || family::rescale(&x, low, high))
    }

    #[pyfunction]
    fn rescale_risk_neutral<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let spot = options.get("spot")?;
        let options = options!(options => RiskNeutralOptions { rate, maturity, discounted });
        call_sized(py, "rescale", 2 * x.size(), || family::rescale_risk_neutral(&x, spot, &options))
    }

    #[pyfunction]
    fn rolling_moment<'py>(py: Python<'py>, x: TableArg, rows: Option<TableArg>, options: Options) -> Reply<'py> {
        let target = if let Some(rows) = &rows { Target::Rows(rows.table().values) } else { options.get("target")? };
        let (side, degree, window) = (options.get("side")?, options.get("degree")?, options.get("window")?);
        let options = options!(options => RollingOptions { min_periods, nan_policy });
        call_sized(py, "rolling moment", 8 * x.size(), || {
            family::rolling_moment(side, degree, target, &x, window, &options)
        })
    }

    #[pyfunction]
    fn rolling_value_at_risk<'py>(py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
        let (side, degree, window) = (options.get("side")?, options.get("degree")?, options.get("window")?);
        let probability = options.get("probability")?;
        let options = options!(options => RollingOptions { min_periods, nan_policy });
        call(py, "rolling value at risk", || {
            family::rolling_value_at_risk(side, probability, degree, &x, window, &options)
        })
    }

    #[pyfunction]
    fn empty_partial_moments<'py>(py: Python<'py>, target: TableArg, options: Options) -> Reply<'py> {
        let degrees: Vec<f64> = options.get("degrees")?;
        PartialMoments::new(target.table().values, &degrees, options.get("nan_policy")?).to_python(py)
    }
}
