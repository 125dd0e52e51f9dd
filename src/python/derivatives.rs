//! Bindings for derivatives.

use pyo3::types::PyFloat;

use super::prelude::*;
use crate::derivatives::{
    self as family, At, Column, Derivative, DerivativeMethod, DerivativeOptions, DifferentiateOptions, Differentiation,
    PartialDerivative, PartialDerivativeOptions,
};

choice!(DerivativeMethod { "spline" => Spline, "nns" => Nns });
record!(Derivative { points, first, second, average });
record!(PartialDerivative { points, first, second, mixed, average, names => Tuple, neighbors, vary });
record!(Differentiation { derivative, error, left, right, value, step, evaluations, converged });

#[pymodule(submodule)]
pub(super) mod derivatives {
    use super::*;

    #[pyfunction]
    fn derivative<'py>(
        py: Python<'py>,
        x: VectorArg,
        y: VectorArg,
        at: Option<VectorArg>,
        options: Options,
    ) -> Reply<'py> {
        let options = options!(options => DerivativeOptions { at: at.as_deref(), method });
        call(py, "derivative", || family::derivative(&x, &y, &options))
    }

    /// The points are `rows`, or `values` of the column `vary` (a name or a position), or else the option `at`.
    #[pyfunction]
    fn partial_derivative<'py>(
        py: Python<'py>,
        x: TableArg,
        y: VectorArg,
        rows: Option<TableArg>,
        values: Option<VectorArg>,
        vary: Bound<'py, PyAny>,
        options: Options,
    ) -> Reply<'py> {
        let named = [("rows", At::Rows), ("mean", At::Mean), ("median", At::Median), ("last", At::Last)];
        let at = match (&rows, &values, vary.extract()) {
            (Some(rows), ..) => At::Points(rows.table()),
            (_, Some(values), Ok(name)) => At::Varying(Column::Name(name), values),
            (_, Some(values), Err(_)) => At::Varying(Column::Position(usize::from_option("vary", &vary)?), values),
            _ => options.choose("at", &named)?,
        };
        let options = options!(options => PartialDerivativeOptions { at: at, degree, neighbors, categorical });
        call(py, "partial_derivative", || family::partial_derivative(&x, &y, &options))
    }

    /// Nearly all the time goes to `f`, so the GIL is kept. `as_float` checks a result that is not a plain float.
    #[pyfunction]
    fn differentiate<'py>(f: Bound<'py, PyAny>, as_float: Bound<'py, PyAny>, options: Options) -> Reply<'py> {
        let x = options.get("x")?;
        let options = options!(options => DifferentiateOptions { step, tolerance, max_steps });
        let evaluate = |x: f64| -> PyResult<f64> {
            let value = f.call1((x,))?;
            if value.is_instance_of::<PyFloat>() { value.extract() } else { as_float.call1((value,))?.extract() }
        };
        family::differentiate(evaluate, x, &options)?.to_python(f.py())
    }
}
