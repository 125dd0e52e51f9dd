//! Arrays borrowed from Python. `nns_rs._base.inputs` has made them float64, aligned and contiguous.

use std::ops::Deref;

use ndarray::{ArrayView, Axis, Dimension, Ix1, Ix2};
use numpy::{PyArray, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;

use crate::runtime::{Columns, Result, Table};

/// A view that keeps its NumPy array alive, and may be read without the GIL.
struct Held<D: Dimension> {
    view: ArrayView<'static, f64, D>,
    _array: Py<PyAny>,
}

impl<D: Dimension> Held<D> {
    fn new(object: &Bound<PyAny>) -> Option<Self> {
        // Exactly an ndarray: a subclass could be masked.
        let array = object.cast_exact::<PyArray<f64, D>>().ok()?;
        (array.is_contiguous() && array.is_aligned()).then(|| Self {
            // SAFETY: the memory is aligned and lives as long as `_array`, and the view is only lent out for the
            // life of `self`. As with NumPy's own functions, callers must not write to an array while it is in use.
            view: unsafe { array.as_raw_array().deref_into_view() },
            _array: object.clone().unbind(),
        })
    }
}

fn not_prepared() -> PyErr {
    PyTypeError::new_err("expected an aligned, contiguous float64 array with the right number of axes")
}

/// One sample, from `as_vector`. It dereferences to a slice.
pub(super) struct VectorArg(Held<Ix1>);

impl VectorArg {
    /// The sample, if the object needs no conversion.
    pub(super) fn if_ready(object: &Bound<PyAny>) -> Option<Self> {
        Held::new(object).map(Self)
    }
}

impl FromPyObject<'_, '_> for VectorArg {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Self::if_ready(&object).ok_or_else(not_prepared)
    }
}

impl Deref for VectorArg {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        self.0.view.to_slice().expect("the array was found contiguous")
    }
}

/// The `names` of a Python `Table` or `Samples` as text, for error messages.
fn names(object: &Bound<PyAny>) -> PyResult<Option<Vec<String>>> {
    let names = object.getattr(intern!(object.py(), "names"))?;
    let as_text = || names.try_iter()?.map(|name| Ok(name?.str()?.to_string_lossy().into_owned())).collect();
    (!names.is_none()).then(as_text).transpose()
}

/// A table from `as_table`, or a bare sample as its one column. A reference to it converts into a [`Table`].
pub(super) struct TableArg {
    values: Held<Ix2>,
    names: Option<Vec<String>>,
}

impl TableArg {
    /// The number of values.
    pub(super) fn size(&self) -> usize {
        self.values.view.len()
    }

    pub(super) fn table(&self) -> Table<'_> {
        Table { values: self.values.view.view(), names: self.names.as_deref() }
    }
}

impl FromPyObject<'_, '_> for TableArg {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        if let Some(Held { view, _array }) = Held::<Ix1>::new(&object) {
            return Ok(Self { values: Held { view: view.insert_axis(Axis(1)), _array }, names: None });
        }
        let values = Held::new(&object.getattr(intern!(object.py(), "values"))?).ok_or_else(not_prepared)?;
        Ok(Self { values, names: names(&object)? })
    }
}

impl<'a> From<&'a TableArg> for Table<'a> {
    fn from(argument: &'a TableArg) -> Self {
        argument.table()
    }
}

/// Samples of any lengths, from `as_samples`.
pub(super) enum SamplesArg {
    Table(TableArg),
    Separate(Vec<VectorArg>, Option<Vec<String>>),
}

impl SamplesArg {
    /// Call this inside `call`: a row-major table is transposed here.
    pub(super) fn columns(&self) -> Result<Columns<'_>> {
        match self {
            Self::Table(table) => Columns::of(table),
            Self::Separate(samples, names) => {
                let columns = Columns::new(samples.iter().map(Deref::deref));
                if let Some(names) = names { columns.named(names) } else { Ok(columns) }
            }
        }
    }
}

impl FromPyObject<'_, '_> for SamplesArg {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        Ok(match object.getattr_opt(intern!(object.py(), "samples"))? {
            Some(samples) => Self::Separate(samples.extract()?, names(&object)?),
            None => Self::Table(object.extract()?),
        })
    }
}
