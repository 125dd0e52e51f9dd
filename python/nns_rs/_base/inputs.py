"""Turns any container into float64 arrays that Rust can borrow.

Missing values become NaN here. Rust then refuses or omits them, as it checks all other values.
"""

import operator
import sys
from collections.abc import Hashable, Mapping
from numbers import Number, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.containers import frame_columns, index_of, is_frame, is_instance, is_pandas, rebuild
from nns_rs._base.types import Data, FloatArray, Names, Seed, Value

_FLOAT = np.dtype(np.float64)
_REAL_KINDS = "fiub"
_OTHER_KINDS = {"c": "complex numbers", "M": "dates", "m": "durations", "V": "records"}


class Table(NamedTuple):
    """A sample or a table as (rows, columns), and what is needed to label results."""

    values: FloatArray
    names: Names
    is_vector: bool
    source: Any

    def per_column(self, results: NDArray[Any]) -> Value:
        """Shapes results whose last axis is the columns: a sample loses that axis, and pandas gets labels."""
        if self.is_vector:
            return results.item() if results.ndim == 1 else results[..., 0]
        if is_pandas(self.source) and results.ndim <= 2:
            pandas = sys.modules["pandas"]
            if results.ndim == 1:
                return pandas.Series(results, index=self.source.columns, copy=False)
            return pandas.DataFrame(results, columns=self.source.columns, copy=False)
        return results

    def like(self, values: FloatArray) -> Value:
        """Puts one result for each input value in the kind of container that came in."""
        return rebuild(self.source, values[:, 0] if self.is_vector else values)


class Samples(NamedTuple):
    """Samples that may differ in length."""

    samples: list[FloatArray]
    names: Names


def as_array(data: object, name: str) -> FloatArray:
    """Real numbers of any shape, a scalar included, as aligned and contiguous float64."""
    array = data if type(data) is np.ndarray else _unpack(data, name)
    if array.dtype != _FLOAT:
        array = _as_floats(array, name)
    flags = array.flags
    return array if flags.forc and flags.aligned else array.copy(order="K")


def as_vector(data: object, name: str) -> FloatArray:
    """One sample. A table of a single column counts as one."""
    array = as_array(data, name)
    if array.ndim == 1:
        return array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    raise ValueError(f"{name} must be one sample (a vector), but has shape {array.shape}")


def as_pair(x: object, y: object) -> tuple[FloatArray, FloatArray]:
    """Two samples whose rows belong together."""
    check_aligned(x=x, y=y)
    return as_vector(x, "x"), as_vector(y, "y")


def as_table(data: object, name: str, *, allow_vector: bool = True) -> Table:
    """A table with a column for each variable, or one sample."""
    array = as_array(data, name)
    if array.ndim == 1 and allow_vector:
        return Table(array[:, None], None, True, data)
    if array.ndim != 2:
        accepted = "a vector or a table" if allow_vector else "a table with a column for each variable"
        raise ValueError(f"{name} must be {accepted}, but has shape {array.shape}")
    if array.shape[1] == 0:
        raise ValueError(f"{name} needs at least 1 column, but has 0")
    return Table(array, column_names(data), False, data)


def as_samples(data: Data | Mapping[Any, Data], name: str) -> Table | Samples:
    """The columns of a table, or the values of a mapping."""
    if isinstance(data, Mapping):
        return Samples([as_vector(sample, describe_column(key, name)) for key, sample in data.items()], tuple(data))
    return as_table(data, name)


def as_seed(seed: Seed) -> int | None:
    """64 bits for Rust's generator. A NumPy generator is advanced to get them."""
    if seed is None:
        return None
    if is_instance(seed, "numpy.random", "Generator"):
        return int(np.random.default_rng(seed).integers(2**64, dtype=np.uint64))
    if not isinstance(seed, int | np.integer) or isinstance(seed, bool):
        raise TypeError(f"seed must be a whole number, a numpy.random.Generator or None, not {seed!r}")
    number = operator.index(seed)
    if number < 0:
        raise ValueError(f"seed must not be negative, but is {number}")
    return number if number < 2**64 else int(np.random.SeedSequence(number).generate_state(1, np.uint64)[0])


def check_aligned(**paired: object) -> None:
    """Refuses paired pandas inputs whose row labels differ, since their rows are matched by position."""
    indexes = [(name, index) for name, data in paired.items() if (index := index_of(data)) is not None]
    for name, index in indexes[1:]:
        first_name, first = indexes[0]
        if len(index) == len(first) and not index.equals(first):
            raise ValueError(f"{first_name} and {name} have different indexes: align them, or pass arrays")


def describe_column(key: Hashable, name: str) -> str:
    """How a message refers to a named column of the argument `name`."""
    return f"column '{key}' of {name}"


def column_names(data: Any) -> Names:
    """The names of a frame's columns, or None for anything else."""
    if not is_frame(data):
        return None
    if is_pandas(data):
        return tuple(data.columns.tolist())
    return tuple(data.columns if is_instance(data, "polars", "DataFrame") else data.column_names)


def _unpack(data: Any, name: str) -> NDArray[Any]:
    # np.asarray takes ten times as long over a series as its own `to_numpy` does.
    if is_instance(data, "polars", "Series") or (is_instance(data, "pandas", "Series") and data.dtype == _FLOAT):
        return np.asarray(data.to_numpy())
    if is_frame(data):
        return _frame_values(data, name)
    if is_instance(data, "numpy.ma", "MaskedArray"):
        hidden = np.ma.getmaskarray(data)
        values = np.ma.getdata(data, subok=False)
        return np.where(hidden, np.nan, _as_floats(data.filled(0), name)) if hidden.any() else values
    if is_pandas(data) and data.dtype.name == "category":
        raise TypeError(f"{name} must hold real numbers, not categories")
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} must be a vector, or a table whose rows have one length") from error
    if array.ndim == 2 and isinstance(data, list | tuple):
        # np.asarray has dropped the masks of the rows.
        row_of_each_type = {type(row): row for row in data}.values()
        if any(is_instance(row, "numpy.ma", "MaskedArray") for row in row_of_each_type):
            return np.array([as_array(row, name) for row in data])
    return array


def _frame_values(frame: Any, name: str) -> NDArray[Any]:
    if is_pandas(frame) and all(
        isinstance(dtype, np.dtype) and dtype.kind in _REAL_KINDS for dtype in set(frame.dtypes.to_numpy())
    ):
        return np.asarray(frame.to_numpy(dtype=_FLOAT))
    columns = [as_vector(column, describe_column(key, name)) for key, column in frame_columns(frame)]
    return np.array(columns).T if columns else np.empty((0, 0))


def _as_floats(array: NDArray[Any], name: str) -> FloatArray:
    kind = array.dtype.kind
    if kind in _REAL_KINDS:
        return np.asarray(array, dtype=_FLOAT)
    if kind == "O":
        return np.array([_as_float(item, name) for item in array.flat], dtype=_FLOAT).reshape(array.shape)
    raise TypeError(f"{name} must hold real numbers, not {_OTHER_KINDS.get(kind, 'text')}")


def _as_float(item: Any, name: str) -> float:
    if item is None or item is getattr(sys.modules.get("pandas"), "NA", None):
        return np.nan
    is_decimal = isinstance(item, Number) and is_instance(item, "decimal", "Decimal")
    if (isinstance(item, Real | np.bool_) and not isinstance(item, np.timedelta64)) or is_decimal:
        try:
            return float(item)
        except OverflowError as error:
            raise ValueError(f"{name} holds a number too large for float64") from error
    found = "text" if isinstance(item, str | bytes) else f"a {type(item).__name__}"
    raise TypeError(f"{name} must hold real numbers in a list, array, series or data frame, not {found}")
