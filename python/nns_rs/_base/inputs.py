"""Turns any container into float64 arrays that Rust can borrow.

Missing values become NaN here. Rust then refuses or omits them, as it checks all other values.
"""

import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.containers import (
    column_names,
    frame_columns,
    is_frame,
    is_instance,
    is_pandas,
    label_columns,
    library_of,
    name_of,
    rebuild,
)
from nns_rs._base.labels import check_aligned, describe_column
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
        return label_columns(results, self.source.columns) if is_pandas(self.source) else results

    def shaped(self, values: FloatArray) -> FloatArray:
        """Values whose last axis is the columns, without that axis if a sample came in."""
        return values[..., 0] if self.is_vector else values

    def like(self, values: FloatArray) -> Value:
        """Puts one result for each input value in the kind of container that came in."""
        values = values[..., 0] if self.is_vector else values
        return values if type(self.source) is np.ndarray else rebuild(self.source, values)


class Samples(NamedTuple):
    """Samples that may differ in length."""

    samples: list[FloatArray]
    names: Names


def as_array(data: object, name: str) -> FloatArray:
    """Real numbers of any shape, a scalar included, as aligned and contiguous float64."""
    array = data if type(data) is np.ndarray else _unpack(data, name)
    if array.dtype is not _FLOAT and array.dtype != _FLOAT:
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


def optional_vector(data: object, name: str) -> FloatArray | None:
    """An optional argument with one value a row."""
    return None if data is None else as_vector(data, name)


def as_pair(x: object, y: object) -> tuple[FloatArray, FloatArray]:
    """Two samples whose rows belong together."""
    check_aligned(x=x, y=y)
    return as_vector(x, "x"), as_vector(y, "y")


def as_table(data: object, name: str, *, allow_vector: bool = True) -> Table:
    """A table with a column for each variable, or one sample."""
    array = as_array(data, name)
    if array.ndim == 1 and allow_vector:
        # Making the tuple directly saves a fifth of a short call.
        return tuple.__new__(Table, (array[:, None], None, True, data))
    if array.ndim != 2:
        accepted = "a vector or a table" if allow_vector else "a table with a column for each variable"
        raise ValueError(f"{name} must be {accepted}, but has shape {array.shape}")
    if array.shape[1] == 0:
        raise ValueError(f"{name} needs at least 1 column, but has 0")
    return Table(array, column_names(data), False, data)


def is_bare_sample(data: object) -> bool:
    """Whether it is a NumPy vector. Rust takes that as a table, which saves a third of a short call."""
    return type(data) is np.ndarray and data.ndim == 1


def for_each_value(compute: Callable[..., FloatArray], x: Data, *arguments: object) -> Value:
    """What `compute(table, *arguments)` gives for each value of x, in the kind of container that came in."""
    if is_bare_sample(x):
        return compute(as_array(x, "x"), *arguments).ravel()
    table = as_table(x, "x")
    return table.like(compute(table, *arguments))


def real_table(data: Any, name: str) -> Table | None:
    """`as_table`, if a look at the types alone shows real numbers in an array or in pandas data."""
    if is_pandas(data) and data.ndim == 2:
        if (values := _pandas_values(data)) is None:
            return None
        return Table(as_table(values, name).values, column_names(data), False, data)
    is_real = (isinstance(data, np.ndarray) or is_pandas(data)) and data.dtype.kind in _REAL_KINDS
    return as_table(data, name) if is_real else None


def bare_table(values: FloatArray) -> Table:
    """Rows that we made ourselves, as Rust takes them."""
    is_ready = values.flags.c_contiguous and values.flags.aligned
    return Table(values if is_ready else values.copy(order="C"), None, False, None)


def as_samples(data: Data | Mapping[Any, Data], name: str) -> Table | Samples:
    """The columns of a table, or the values of a mapping."""
    if isinstance(data, Mapping):
        return Samples([as_vector(sample, describe_column(key, name)) for key, sample in data.items()], tuple(data))
    return as_table(data, name)


def as_separate(items: Sequence[Any], name: str) -> Samples:
    """A sample an item. They are named if all have names that differ, as the pieces of a groupby do not."""
    names = tuple(name_of(item) for item in items)
    samples = [as_vector(item, f"column {position} of {name}") for position, item in enumerate(items)]
    return Samples(samples, names if None not in names and len(set(names)) == len(names) else None)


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


def from_sequence(data: Any, name: str) -> NDArray[Any]:
    """`np.asarray`, with a look at what it drops from the rows of a list: their masks and their labels."""
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} must be a vector, or a table whose rows have one length") from error
    if array.ndim == 2 and isinstance(data, list | tuple):
        row_of_each_type = dict(zip(map(type, data), data, strict=True)).values()
        if any(map(is_pandas, row_of_each_type)):
            check_aligned(**{f"row {place} of {name}": row for place, row in enumerate(data)})
        if any(is_instance(row, "numpy.ma", "MaskedArray") for row in row_of_each_type):
            return np.array([as_array(row, name) for row in data])
    return array


def _unpack(data: Any, name: str) -> NDArray[Any]:
    library = library_of(data)
    if is_frame(data):
        if library == "pandas" and (values := _pandas_values(data)) is not None:
            return values
        columns = [as_vector(column, describe_column(key, name)) for key, column in frame_columns(data)]
        return np.array(columns).T if columns else np.empty((0, 0))
    # np.asarray takes ten times as long over a series as its own methods do.
    if library == "pandas":
        if isinstance(dtype := data.dtype, np.dtype):
            return np.asarray(data.values)
        if dtype.name == "category":
            raise TypeError(f"{name} must hold real numbers, not categories")
        if dtype.kind in _REAL_KINDS:
            return np.asarray(data.to_numpy(dtype=_FLOAT, na_value=np.nan))
    elif library == "polars":
        return _polars_values(data, name)
    elif is_instance(data, "numpy.ma", "MaskedArray"):
        hidden = np.ma.getmaskarray(data)
        values = np.ma.getdata(data, subok=False)
        return np.where(hidden, np.nan, _as_floats(data.filled(0), name)) if hidden.any() else values
    return from_sequence(data, name)


def _pandas_values(frame: Any) -> FloatArray | None:
    """The values of a frame whose types are all real, nullable or not."""
    dtypes = set(frame.dtypes.values)
    if any(dtype.kind not in _REAL_KINDS for dtype in dtypes):
        return None
    if all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return np.asarray(frame.to_numpy(dtype=_FLOAT))
    return np.asarray(frame.to_numpy(dtype=_FLOAT, na_value=np.nan))


def _polars_values(series: Any, name: str) -> NDArray[Any]:
    polars, dtype = sys.modules["polars"], series.dtype
    if not dtype.is_float():
        if dtype == polars.Struct:
            # As a whole it would turn dates into numbers.
            return _unpack(series.struct.unnest(), name)
        if dtype.is_integer() or dtype == polars.Boolean:
            series = series.cast(polars.Float64)
    return np.asarray(series.to_numpy())


def _as_floats(array: NDArray[Any], name: str) -> FloatArray:
    kind = array.dtype.kind
    if kind not in _REAL_KINDS and kind != "O":
        raise TypeError(f"{name} must hold real numbers, not {_OTHER_KINDS.get(kind, 'text')}")
    return _objects_as_floats(array, name) if kind == "O" else np.asarray(array, dtype=_FLOAT)


def _objects_as_floats(array: NDArray[Any], name: str) -> FloatArray:
    items = array.ravel().tolist()
    gap = getattr(sys.modules.get("pandas"), "NA", None)
    for item in dict(zip(map(type, items), items, strict=True)).values():
        is_real = isinstance(item, Real | np.bool_) and not isinstance(item, np.timedelta64)
        if not (is_real or item is None or item is gap or is_instance(item, "decimal", "Decimal")):
            found = "text" if isinstance(item, str | bytes) else f"a {type(item).__name__}"
            raise TypeError(f"{name} must hold real numbers in a list, array, series or data frame, not {found}")
    try:
        # NumPy reads None as NaN.
        return np.array([None if item is gap else item for item in items], dtype=_FLOAT).reshape(array.shape)
    except OverflowError as error:
        raise ValueError(f"{name} holds a number too large for float64") from error
