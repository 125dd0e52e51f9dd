//! Results on their way to Python: arrays and scalars, records as dicts, and models as handles.

use std::borrow::Cow;

use ndarray::{Array, ArrayView, Dimension};
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::call::Reply;
use crate::runtime::{Result, pass};

/// A result that Python can take. Owned arrays are handed over without a copy.
pub(super) trait ToPython {
    fn to_python(self, py: Python<'_>) -> Reply<'_>;
}

macro_rules! as_pyo3_does {
    ($($kind:ty),+) => {$(
        impl ToPython for $kind {
            fn to_python(self, py: Python<'_>) -> Reply<'_> {
                self.into_bound_py_any(py)
            }
        }
    )+};
}

as_pyo3_does!(bool, f64, i8, i32, i64, u32, u64, usize, String, &str);

/// A number that arrays are made of. Indices and counts become int64, so that subtracting them is safe.
pub(super) trait Element: Copy + Send + Sync {
    fn array<D: Dimension>(values: Array<Self, D>, py: Python<'_>) -> Bound<'_, PyAny>;
}

macro_rules! element {
    ($($kind:ty $(as $stored:ty)?),+) => {$(
        impl Element for $kind {
            fn array<D: Dimension>(values: Array<Self, D>, py: Python<'_>) -> Bound<'_, PyAny> {
                values$(.mapv(|value| value as $stored))?.into_pyarray(py).into_any()
            }
        }
    )+};
}

element!(bool, f64, i64, u32 as i64, usize as i64);

impl<T: Element, D: Dimension> ToPython for Array<T, D> {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        Ok(T::array(self, py))
    }
}

impl<T: Element, D: Dimension> ToPython for ArrayView<'_, T, D> {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        self.to_owned().to_python(py)
    }
}

impl<T: Element> ToPython for Vec<T> {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        Array::from_vec(self).to_python(py)
    }
}

impl<T: Element> ToPython for &[T] {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        pass::copy(self)?.to_python(py)
    }
}

impl<T: Element> ToPython for Cow<'_, [T]> {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        self.into_owned().to_python(py)
    }
}

/// Items that become a Python tuple, such as names, or arrays of different lengths.
pub(super) struct Tuple<I>(pub(super) I);

impl<I: IntoIterator<Item: ToPython>> ToPython for Tuple<I> {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        let items = self.0.into_iter().map(|item| item.to_python(py)).collect::<PyResult<Vec<_>>>()?;
        Ok(PyTuple::new(py, items)?.into_any())
    }
}

impl<A: ToPython, B: ToPython> ToPython for (A, B) {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        (self.0.to_python(py)?, self.1.to_python(py)?).into_bound_py_any(py)
    }
}

impl<T: ToPython> ToPython for Option<T> {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        self.map_or_else(|| Ok(py.None().into_bound(py)), |value| value.to_python(py))
    }
}

impl<T: ToPython> ToPython for Result<T> {
    fn to_python(self, py: Python<'_>) -> Reply<'_> {
        self?.to_python(py)
    }
}

/// Turns a struct into a dict of the named fields: `record!(Moments { mean, variance })`.
///
/// `field => Tuple` passes a field through a function first.
macro_rules! record {
    ($kind:ty { $($field:ident $(=> $convert:expr)?),+ $(,)? }) => {
        impl $crate::python::output::ToPython for $kind {
            fn to_python(self, py: pyo3::Python<'_>) -> $crate::python::call::Reply<'_> {
                let fields = pyo3::types::PyDict::new(py);
                $(
                    let value = self.$field;
                    $(let value = ($convert)(value);)?
                    fields.set_item(pyo3::intern!(py, stringify!($field)), value.to_python(py)?)?;
                )+
                Ok(fields.into_any())
            }
        }
    };
}

/// Declares the Python class that holds a [`Stored`](crate::Stored) model, and makes the model convert into it:
/// `handle!(CurveHandle(Curve) in "nns_rs._core.regression" { fitted, r2 })`.
///
/// Each listed name is a method of the model without arguments, which a Python `lazy` field reads;
/// `name => Tuple` passes its result through a function. Other methods go in a further `#[pymethods]` block.
/// Pickles name the class and its module, so neither may change.
macro_rules! handle {
    ($handle:ident($model:ty) in $module:tt { $($field:ident $(=> $convert:expr)?),+ $(,)? }) => {
        #[pyo3::pyclass(frozen, module = $module)]
        pub(super) struct $handle(pub(super) $model);

        #[pyo3::pymethods]
        impl $handle {
            #[new]
            fn load(py: Python<'_>, stored: &[u8]) -> PyResult<Self> {
                Ok(Self(py.detach(|| $crate::Stored::from_bytes(stored))?))
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, pyo3::types::PyType>, (Vec<u8>,))> {
                Ok((py.get_type::<Self>(), (py.detach(|| $crate::Stored::to_bytes(&self.0))?,)))
            }

            fn field<'py>(&self, py: Python<'py>, name: &str) -> $crate::python::call::Reply<'py> {
                match name {
                    $(stringify!($field) => $crate::python::call::call(py, stringify!($field), || {
                        let value = self.0.$field();
                        $(let value = ($convert)(value);)?
                        Ok(value)
                    }),)+
                    _ => Err(pyo3::exceptions::PyAttributeError::new_err(name.to_owned())),
                }
            }
        }

        impl $crate::python::output::ToPython for $model {
            fn to_python(self, py: Python<'_>) -> $crate::python::call::Reply<'_> {
                Ok(Bound::new(py, $handle(self))?.into_any())
            }
        }
    };
}

pub(super) use {handle, record};
