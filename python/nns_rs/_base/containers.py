"""Recognises data frames and series, and builds them, without importing a library that the user has not."""

import sys
from collections.abc import Hashable
from functools import lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.types import FloatArray, Names

Library: TypeAlias = Literal["pandas", "polars", "pyarrow"]

_CLASSES: dict[Library, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "pandas": (("Series",), ("DataFrame",)),
    "polars": (("Series",), ("DataFrame",)),
    "pyarrow": (("Array", "ChunkedArray"), ("Table", "RecordBatch")),
}
"""The classes of each library's series, and of its frames."""


def is_instance(value: object, module: str, *classes: str) -> bool:
    """Whether the value is of one of these classes, which it cannot be unless their module is loaded."""
    return _is_subclass(type(value), module, classes)


def _is_subclass(kind: type, module: str, classes: tuple[str, ...]) -> bool:
    if (loaded := sys.modules.get(module)) is not None:
        for name in classes:
            if issubclass(kind, getattr(loaded, name, ())):
                return True
    return False


@lru_cache(maxsize=256)
def _recognize(kind: type) -> tuple[Library | None, int]:
    """The library and the number of axes of a series or a frame. Every call asks this several times."""
    for library, by_axes in _CLASSES.items():
        for axes, classes in enumerate(by_axes, start=1):
            if _is_subclass(kind, library, classes):
                return library, axes
    return None, 0


def library_of(value: Any) -> Library | None:
    """The library of a series or a frame, or None for anything else."""
    return _recognize(value.__class__)[0]


def is_pandas(value: Any) -> bool:
    return _recognize(value.__class__)[0] == "pandas"


def is_series(value: Any) -> bool:
    return _recognize(value.__class__)[1] == 1


def is_frame(value: Any) -> bool:
    return _recognize(value.__class__)[1] == 2


def is_scalar(value: object) -> bool:
    """Whether it is one number or label, bare or in an array of no axes."""
    return np.isscalar(value) or getattr(value, "ndim", None) == 0


def column_names(data: Any) -> Names:
    """The names of a frame's columns, or None for anything else."""
    library, axes = _recognize(data.__class__)
    if axes != 2:
        return None
    if library == "pandas":
        return tuple(data.columns.tolist())
    return tuple(data.columns if library == "polars" else data.column_names)


def frame_columns(frame: Any) -> list[tuple[Hashable, Any]]:
    """Each column's name with the column, as a series of the frame's own library."""
    if is_pandas(frame):
        return list(frame.items())
    if library_of(frame) == "polars":
        return list(zip(frame.columns, frame.get_columns(), strict=True))
    return list(zip(frame.column_names, frame.columns, strict=True))


def names_of(data: Any) -> Names:
    """The names of the variables: a frame's columns, or the one name of a series that has it."""
    library, axes = _recognize(data.__class__)
    if axes == 1 and library != "pyarrow":
        name = data.name
        return None if name is None or (isinstance(name, str) and not name) else (name,)
    return column_names(data)


def name_of(data: Any) -> Hashable | None:
    """The name of one variable, which is a series or a frame of one column, if it has one."""
    names = names_of(data)
    return names[0] if names and len(names) == 1 else None


def index_of(*paired: Any) -> Any:
    """The row labels of the first of these that is pandas data, or None."""
    for data in paired:
        if is_pandas(data):
            return data.index
    return None


def label_columns(results: NDArray[Any], columns: Any) -> Any:
    """Results whose last axis is the columns of a pandas frame, as a Series or a DataFrame if they fit in one."""
    pandas = sys.modules["pandas"]
    if results.ndim == 1:
        return pandas.Series(results, index=columns, copy=False)
    return pandas.DataFrame(results, columns=columns, copy=False) if results.ndim == 2 else results


def rebuild(source: Any, values: FloatArray) -> Any:
    """New values in the kind of series or frame that `source` is, with its labels; else as they are."""
    match _recognize(source.__class__):
        case "pandas", 1:
            return sys.modules["pandas"].Series(values, index=source.index, name=source.name, copy=False)
        case "pandas", 2:
            return sys.modules["pandas"].DataFrame(values, index=source.index, columns=source.columns, copy=False)
        case "polars", 1:
            return type(source)(source.name, values)
        case "polars", 2:
            return type(source)(dict(zip(source.columns, values.T, strict=True)))
        case "pyarrow", 2:
            return type(source).from_arrays(list(values.T), names=source.column_names)
    return values
