//! Bindings for the smoothers that fit on a basis.

use super::prelude::*;
use super::smoother_shape::{bands, smoother};
use crate::smoothers::{
    self as family, Bands, BasisOptions, Criterion, Cuts, Family, GamModel, GamOptions, KnotCount, Placement,
    PolynomialModel, PolynomialOptions, Smoother, SmoothingSplineModel, SmoothingSplineOptions, Smoothness,
    SplineModel, SplineOptions, StepModel, StepOptions, TermKind,
};

choice!(Placement { "optimal" => Optimal, "quantile" => Quantile, "uniform" => Uniform });
choice!(Criterion { "gcv" => Gcv, "loocv" => Loocv });
choice!(Family { "gaussian" => Gaussian, "binomial" => Binomial, "poisson" => Poisson });
choice!(TermKind { "smooth" => Smooth, "linear" => Linear, "categorical" => Categorical });

impl FromOption for KnotCount {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match value.extract::<&str>() {
            Ok(_) => super::options::choose(name, value, &[("all", Self::All)]),
            Err(_) => Ok(Option::from_option(name, value)?.map_or(Self::Automatic, Self::Exactly)),
        }
    }
}

/// Cuts arrive as an array of places, or else as the option `name`, which is their count.
fn cuts<'a>(places: Option<&'a [f64]>, options: &Options, name: &'static str) -> PyResult<Cuts<'a>> {
    Ok(match places {
        Some(places) => Cuts::At(places),
        None => options.get::<Option<usize>>(name)?.map_or(Cuts::Chosen, Cuts::Count),
    })
}

fn smoothness(options: &Options) -> PyResult<Smoothness> {
    let criterion = options.get("criterion")?;
    Ok(match (options.get("df")?, options.get("spar")?, options.get("lam")?) {
        (None, None, None) => Smoothness::Chosen(criterion),
        (Some(df), None, None) => Smoothness::Df(df),
        (None, Some(spar), None) => Smoothness::Spar(spar),
        (None, None, Some(lam)) => Smoothness::Lambda(lam),
        _ => return Err(crate::runtime::invalid!("at most one of df, spar and lam may be given").into()),
    })
}

macro_rules! derivative {
    ($($handle:ident),+) => {$(
        #[pymethods]
        impl $handle {
            fn derivative<'py>(&self, py: Python<'py>, x: TableArg, options: Options) -> Reply<'py> {
                let order = options.get("order")?;
                call(py, "derivative", || self.0.derivative(&x, order))
            }
        }
    )+};
}

smoother!(PolynomialHandle(PolynomialModel) in "nns_rs._core.smoothers" { degree, coefficients });
smoother!(StepHandle(StepModel) in "nns_rs._core.smoothers" { cuts, levels, sizes });
smoother!(SplineHandle(SplineModel) in "nns_rs._core.smoothers" { knots });
smoother!(SmoothingSplineHandle(SmoothingSplineModel) in "nns_rs._core.smoothers" { lam, spar, gcv, loocv, leverage });
smoother!(GamHandle(GamModel) in "nns_rs._core.smoothers" {
    family, intercept, term_kinds => Tuple, term_edf, deviance, deviance_explained, separated
});
bands!(PolynomialHandle);
bands!(StepHandle);
bands!(SplineHandle);
bands!(SmoothingSplineHandle);
bands!(GamHandle);
derivative!(PolynomialHandle, SplineHandle, SmoothingSplineHandle);

#[pymethods]
impl GamHandle {
    fn predict_with_offset<'py>(&self, py: Python<'py>, x: TableArg, offset: Option<VectorArg>) -> Reply<'py> {
        call(py, "predict", || self.0.predict_with_offset(&x, offset.as_deref()))
    }

    fn band<'py>(&self, py: Python<'py>, x: TableArg, offset: Option<VectorArg>, options: Options) -> Reply<'py> {
        let (level, offset) = (options.get("level")?, offset.as_deref());
        match options.get("observation")? {
            true => call(py, "predict_interval", || self.0.predict_interval_with_offset(&x, offset, level)),
            false => call(py, "confidence_interval", || self.0.confidence_interval_with_offset(&x, offset, level)),
        }
    }

    fn effect<'py>(&self, py: Python<'py>, values: VectorArg, options: Options) -> Reply<'py> {
        let (column, level) = (options.get("column")?, options.get("level")?);
        call(py, "effect", || self.0.effect(column, &values, level))
    }
}

#[pymodule(submodule)]
pub(super) mod smoothers {
    use super::*;
    #[pymodule_export]
    use super::{GamHandle, PolynomialHandle, SmoothingSplineHandle, SplineHandle, StepHandle};

    #[pyfunction]
    fn polynomial_regression<'py>(
        py: Python<'py>,
        x: TableArg,
        y: VectorArg,
        weights: Option<VectorArg>,
        options: Options,
    ) -> Reply<'py> {
        let options = options!(options => PolynomialOptions { degree, weights: weights.as_deref() });
        call(py, "polynomial_regression", || family::polynomial_regression(&x, &y, &options))
    }

    #[pyfunction]
    fn step_regression<'py>(
        py: Python<'py>,
        x: TableArg,
        y: VectorArg,
        places: Option<VectorArg>,
        options: Options,
    ) -> Reply<'py> {
        let cuts = cuts(places.as_deref(), &options, "cuts")?;
        let options = options!(options => StepOptions { cuts: cuts, placement, min_size });
        call(py, "step_regression", || family::step_regression(&x, &y, &options))
    }

    #[pyfunction]
    fn bspline_basis<'py>(
        py: Python<'py>,
        x: VectorArg,
        knots: VectorArg,
        bounds: Option<(f64, f64)>,
        options: Options,
    ) -> Reply<'py> {
        let options = options!(options => BasisOptions { degree, derivative, bounds: bounds });
        call(py, "bspline_basis", || family::bspline_basis(&x, &knots, &options))
    }

    #[pyfunction]
    fn regression_spline<'py>(
        py: Python<'py>,
        x: TableArg,
        y: VectorArg,
        weights: Option<VectorArg>,
        places: Option<VectorArg>,
        options: Options,
    ) -> Reply<'py> {
        let (knots, weights) = (cuts(places.as_deref(), &options, "knots")?, weights.as_deref());
        let options =
            options!(options => SplineOptions { knots: knots, degree, continuity, natural, weights: weights });
        call(py, "regression_spline", || family::regression_spline(&x, &y, &options))
    }

    #[pyfunction]
    fn smoothing_spline<'py>(
        py: Python<'py>,
        x: TableArg,
        y: VectorArg,
        weights: Option<VectorArg>,
        options: Options,
    ) -> Reply<'py> {
        let (smoothness, knots) = (smoothness(&options)?, options.get("knots")?);
        let options = SmoothingSplineOptions { smoothness, knots, weights: weights.as_deref() };
        call(py, "smoothing_spline", || family::smoothing_spline(&x, &y, &options))
    }

    #[pyfunction]
    fn gam<'py>(
        py: Python<'py>,
        x: TableArg,
        y: VectorArg,
        weights: Option<VectorArg>,
        offset: Option<VectorArg>,
        options: Options,
    ) -> Reply<'py> {
        let sizes: Option<Vec<usize>> = options.get("basis_size")?;
        let (linear, categorical): (Vec<_>, Vec<_>) = (options.get("linear")?, options.get("categorical")?);
        let options = options!(options => GamOptions {
            family,
            basis_size: sizes.as_deref(),
            linear: &linear,
            categorical: &categorical,
            weights: weights.as_deref(),
            offset: offset.as_deref(),
        });
        call(py, "gam", || family::gam(&x, &y, &options))
    }
}
