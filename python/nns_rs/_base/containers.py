"""Recognises data frames and series, and builds them, without importing a library that the user has not."""

import sys
from collections.abc import Hashable
from typing import Any

import numpy as np

from nns_rs._base.types import FloatArray


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Whether the value is of one of these classes, which it cannot be unless their module is loaded."""
    if (loaded := sys.modules.get(module)) is not None:
        for name in classes:
            if isinstance(value, getattr(loaded, name, ())):
                return True
    return False


def is_pandas(value: object) -> bool:
    return type(value) is not np.ndarray and is_instance(value, "pandas", "Series", "DataFrame")


def is_frame(value: object) -> bool:
    return type(value) is not np.ndarray and (
        is_instance(value, "pandas", "DataFrame")
        or is_instance(value, "polars", "DataFrame")
        or is_instance(value, "pyarrow", "Table", "RecordBatch")
    )


def frame_columns(frame: Any) -> list[tuple[Hashable, Any]]:
    """Each column's name with the column, as a series of the frame's own library."""
    if is_pandas(frame):
        return list(frame.items())
    if is_instance(frame, "polars", "DataFrame"):
        return list(zip(frame.columns, frame.get_columns(), strict=True))
    return list(zip(frame.column_names, frame.columns, strict=True))


def name_of(series: Any) -> Hashable | None:
    """The name of a pandas or Polars series, if it has one."""
    if type(series) is np.ndarray:
        return None
    named = is_instance(series, "pandas", "Series") or is_instance(series, "polars", "Series")
    return series.name if named and series.name != "" else None


def index_of(data: Any) -> Any:
    """The row labels of pandas data, or None."""
    return data.index if is_pandas(data) else None


def rebuild(source: Any, values: FloatArray) -> Any:
    """New values in the kind of series or frame that `source` is, with its labels; else as they are."""
    if is_pandas(source):
        pandas = sys.modules["pandas"]
        if source.ndim == 1:
            return pandas.Series(values, index=source.index, name=source.name, copy=False)
        return pandas.DataFrame(values, index=source.index, columns=source.columns, copy=False)
    if is_instance(source, "polars", "Series"):
        return type(source)(source.name, values)
    if is_frame(source):
        columns = {name: column for (name, _), column in zip(frame_columns(source), values.T, strict=True)}
        is_polars = is_instance(source, "polars", "DataFrame")
        return type(source)(columns) if is_polars else type(source).from_pydict(columns)
    return values
