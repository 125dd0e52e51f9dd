//! Scalar arguments. They arrive in one dict, so that an error can name the one at fault.
//!
//! Only types are checked here. Values are checked by the crate.

use std::sync::OnceLock;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyDict, PyString};

use crate::{Alternative, NanPolicy};

/// The scalar arguments of a call, by name.
#[derive(FromPyObject)]
pub(super) struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    pub(super) fn get<T: FromOption>(&self, name: &'static str) -> PyResult<T> {
        T::from_option(name, &self.value(name)?)
    }

    /// Making and hashing a key takes longer than the rest of this, so keys are kept, by the address of their name.
    fn value(&self, name: &'static str) -> PyResult<Bound<'py, PyAny>> {
        static KEYS: [OnceLock<(&str, Py<PyString>)>; 1021] = [const { OnceLock::new() }; _];
        let (py, options) = (self.0.py(), self.0.as_any());
        let slot = &KEYS[name.as_ptr().addr() % KEYS.len()];
        // The GIL is held throughout, so nobody waits here.
        let (kept, key) = slot.get_or_init(|| (name, PyString::intern(py, name).unbind()));
        if std::ptr::eq(*kept, name) { options.get_item(key) } else { options.get_item(name) }
    }

    /// The entry of `known` that an argument names.
    pub(super) fn choose<T: Clone>(&self, name: &'static str, known: &[(&str, T)]) -> PyResult<T> {
        choose(name, &self.value(name)?, known)
    }
}

/// A type that an argument can be read as. Implement it for an enum that mixes kinds, such as a count or "auto".
pub(super) trait FromOption: Sized {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self>;
}

fn refusal(name: &str, accepted: &str, value: &Bound<PyAny>) -> String {
    format!("{name} must be {accepted}, not {value:?}")
}

impl FromOption for f64 {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let number = value.extract().ok().filter(|_| !value.is_instance_of::<PyComplex>());
        number.ok_or_else(|| PyTypeError::new_err(refusal(name, "a real number", value)))
    }
}

impl FromOption for bool {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        value.extract().map_err(|_| PyTypeError::new_err(refusal(name, "True or False", value)))
    }
}

impl FromOption for u64 {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match value.extract::<u64>() {
            Ok(count) if !value.is_instance_of::<PyBool>() => Ok(count),
            Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => {
                Err(PyValueError::new_err(refusal(name, "a whole number from 0 to 2**64 - 1", value)))
            }
            _ => Err(PyTypeError::new_err(refusal(name, "a whole number", value))),
        }
    }
}

impl FromOption for i64 {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let number = value.extract().ok().filter(|_| !value.is_instance_of::<PyBool>());
        number.ok_or_else(|| PyTypeError::new_err(refusal(name, "a whole number of at most 18 digits", value)))
    }
}

impl FromOption for usize {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        Ok(u64::from_option(name, value)?.try_into().unwrap_or(usize::MAX))
    }
}

impl<T: FromOption> FromOption for Option<T> {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        (!value.is_none()).then(|| T::from_option(name, value)).transpose()
    }
}

/// A short sequence, or a single value that stands for a sequence of one.
impl<T: FromOption> FromOption for Vec<T> {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        match value.try_iter() {
            Ok(items) if !value.is_instance_of::<PyString>() => {
                items.map(|item| T::from_option(name, &item?)).collect()
            }
            _ => Ok(vec![T::from_option(name, value)?]),
        }
    }
}

/// A lower and an upper end.
impl<T: FromOption> FromOption for (T, T) {
    fn from_option(name: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let ends = <[T; 2]>::try_from(Vec::from_option(name, value)?);
        ends.map(Into::into).map_err(|_| PyTypeError::new_err(refusal(name, "a pair (lower, upper)", value)))
    }
}

/// The entry of `known` that a string names.
pub(super) fn choose<T: Clone>(name: &str, value: &Bound<PyAny>, known: &[(&str, T)]) -> PyResult<T> {
    let text = value.extract::<&str>().ok();
    known.iter().find(|(word, _)| Some(*word) == text).map(|(_, choice)| choice.clone()).ok_or_else(|| {
        let words: Vec<String> = known.iter().map(|(word, _)| format!("'{word}'")).collect();
        PyValueError::new_err(refusal(name, &format!("one of {}", words.join(", ")), value))
    })
}

/// Spells the variants of an enum as Python strings, both ways: `choice!(Kind { "cdf" => Cdf, … })`.
macro_rules! choice {
    ($kind:ty { $($word:literal => $variant:ident),+ $(,)? }) => {
        impl $crate::python::options::FromOption for $kind {
            fn from_option(name: &str, value: &pyo3::Bound<pyo3::PyAny>) -> pyo3::PyResult<Self> {
                $crate::python::options::choose(name, value, &[$(($word, Self::$variant)),+])
            }
        }

        impl $crate::python::output::ToPython for $kind {
            fn to_python(self, py: pyo3::Python<'_>) -> $crate::python::call::Reply<'_> {
                match self { $(Self::$variant => $word),+ }.to_python(py)
            }
        }
    };
}

/// Fills a struct from [`Options`] by its field names: `options!(given => CdfOptions { degree, kind, at: points })`.
macro_rules! options {
    ($given:ident => $kind:ident { $($field:ident $(: $value:expr)?),+ $(,)? }) => {
        $kind { $($field: $crate::python::options::options!(@field $given, $field $(, $value)?)),+ }
    };
    (@field $given:ident, $field:ident) => { $given.get(stringify!($field))? };
    (@field $given:ident, $field:ident, $value:expr) => { $value };
}

pub(super) use {choice, options};

choice!(NanPolicy { "raise" => Raise, "omit" => Omit });
choice!(Alternative { "two-sided" => TwoSided, "greater" => Greater, "less" => Less });
