"""Turns predictors that may be categorical into numbers and level codes, and matches new rows to a model's columns.

A categorical column becomes the positions of its values among its levels. Rust expands those.
"""

import sys
from collections.abc import Collection, Hashable, Sequence
from numbers import Number
from typing import Any, TypeAlias, TypedDict

import numpy as np

from nns_rs._base.containers import frame_columns, is_frame, is_instance, is_pandas, name_of
from nns_rs._base.inputs import Table, as_table, as_vector, column_names, describe_column
from nns_rs._base.types import FloatArray, Names

Levels: TypeAlias = tuple[Any, ...]

_TEXT_KINDS = "UST"


class Schema(TypedDict):
    """The training columns: their names, and the levels of each that is categorical. Models store it."""

    names: Names
    levels: tuple[Levels | None, ...]


def as_predictors(x: Any, *, categorical: Collection[Hashable] = ()) -> tuple[Table, Schema]:
    """Training predictors. Columns of text or categories are categorical, as are those named or numbered."""
    x = _keep_types(x)
    if not categorical and _is_numeric(x):
        table = as_table(x, "x")
        names = table.names or _series_name(x)
        return table._replace(names=names), Schema(names=names, levels=(None,) * table.values.shape[1])
    names, columns = _split(x)
    forced = {position_of(column, names, len(columns), "categorical") for column in categorical}
    levels = tuple(
        levels_of(column, _describe(names, j, len(columns)), force=j in forced) for j, column in enumerate(columns)
    )
    schema = Schema(names=names, levels=levels)
    return _join(columns, schema, x), schema


def as_rows(x: Any, schema: Schema) -> Table:
    """New rows in the training columns. A frame or a labelled row is matched by name, if the model has names.

    A scalar or a vector is rows of the one predictor, or else one row.
    """
    names, count = schema["names"], len(schema["levels"])
    x = _keep_types(x)
    if is_frame(x) and names is not None and column_names(x) != names:
        found = frame_columns(x)
        return _join([found[j][1] for j in _match(names, [name for name, _ in found])], schema, x)
    if not is_frame(x) and (axes := len(getattr(x, "shape", (0,)))) < 2:
        if count > 1:
            x = _one_row(x, names)
        elif axes == 0:
            x = x.reshape(1)
    if _is_numeric(x) and all(levels is None for levels in schema["levels"]):
        table = as_table(x, "x")
        _check_width(table.values.shape[1], count)
        return table
    columns = _split(x)[1]
    _check_width(len(columns), count)
    return _join(columns, schema, x)


def categorical_option(schema: Schema) -> list[tuple[int, Levels]]:
    """The categorical columns as Rust reads them into a `Vec<Categorical>`."""
    return [(column, levels) for column, levels in enumerate(schema["levels"]) if levels is not None]


def own_names(encoded: tuple[str, ...], schema: Schema) -> tuple[Hashable, ...]:
    """The names of the encoded columns. Those that are not text, which Rust has had to spell, are given back."""
    own = {str(name): name for name in schema["names"] or ()}
    return tuple(own.get(name, name) for name in encoded)


def position_of(column: Hashable, names: Names, count: int, option: str) -> int:
    """The position of a column that an option gives by name or by position. A name comes first."""
    if names is not None and column in names:
        return names.index(column)
    if isinstance(column, int | np.integer) and not isinstance(column, bool) and 0 <= column < count:
        return int(column)
    raise ValueError(f"{option} refers to {column!r}, which is not the name or the position of a column of x")


def as_column(data: Any, name: str) -> Any:
    """One variable, which may be categorical, in the form that `levels_of` and `as_codes` take."""
    data = _keep_types(data)
    shape: tuple[int, ...] = getattr(data, "shape", (0,))
    if len(shape) == 1:
        return data
    if len(shape) == 2 and shape[1] == 1:
        return _split(data)[1][0]
    raise ValueError(f"{name} must be one sample (a vector), but has shape {shape}")


def as_columns(data: Any, name: str) -> tuple[list[Any], bool]:
    """Each variable of a sample or a table, as `as_column` gives one, and whether it was a sample."""
    data = _keep_types(data)
    axes = 2 if is_frame(data) else len(getattr(data, "shape", (0,)))
    if axes not in (1, 2):
        raise ValueError(f"{name} must be a vector or a table, but has shape {data.shape}")
    return _split(data)[1], axes == 1


def levels_of(column: Any, name: str, *, force: bool = False) -> Levels | None:
    """The levels that occur, in their declared order or else sorted; None for a column of numbers."""
    if not force and not _is_categorical(column):
        return None
    present = dict.fromkeys(item for item in _distinct(_items(column), name) if not _is_missing(item))
    if (declared := _declared_order(column)) is not None:
        return tuple(level for level in declared if level in present)
    try:
        return tuple(sorted(present))
    except TypeError as error:
        raise TypeError(f"{name} mixes text with other values: make it all numbers or all text") from error


def as_codes(column: Any, levels: Levels | None, name: str) -> FloatArray:
    """Each value's position among the levels, or without levels the numbers themselves. Missing values are NaN."""
    if levels is None:
        return as_vector(column, name)
    items = _items(column)
    codes = {level: float(code) for code, level in enumerate(levels)}
    for item in _distinct(items, name):
        if _is_missing(item):
            codes[item] = np.nan
        elif item not in codes:
            raise ValueError(f"{name} has the level {item!r}, which was not seen in training")
    return np.fromiter(map(codes.__getitem__, items), np.float64, len(items))


def _keep_types(data: Any) -> Any:
    """Frames and series as they are, and all else as an array in which numbers beside text stay numbers."""
    if isinstance(data, np.ndarray) or is_frame(data) or _is_series(data):
        return data
    if is_instance(data, "pandas", "Categorical", "Index"):
        return sys.modules["pandas"].Series(data)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError("the data must be a vector, or a table whose rows have one length") from error
    if array.dtype.kind in _TEXT_KINDS:
        return np.array(data, dtype=object)
    # Rows that are masked arrays have just lost their masks.
    return as_table(data, "x").values if array.ndim == 2 and array.dtype.kind in "fiu" else array


def _is_series(data: Any) -> bool:
    return is_pandas(data) or is_instance(data, "polars", "Series") or _is_arrow(data)


def _is_arrow(column: Any) -> bool:
    return is_instance(column, "pyarrow", "Array", "ChunkedArray")


def _is_numeric(data: Any) -> bool:
    """Whether a look at the types alone shows that no column is categorical."""
    if is_frame(data):
        dtypes = set(data.dtypes.tolist()) if is_pandas(data) else {None}
    else:
        dtypes = {getattr(data, "dtype", None)}
    return all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in dtypes)


def _is_categorical(column: Any) -> bool:
    if is_pandas(column) and column.dtype.name == "category":
        return True
    if is_instance(column, "polars", "Series"):
        polars = sys.modules["polars"]
        return column.dtype in (polars.String, polars.Categorical, polars.Enum)
    if _is_arrow(column) and sys.modules["pyarrow"].types.is_dictionary(column.type):
        return True
    array = np.asarray(column)
    if array.dtype.kind == "O":
        return any(issubclass(kind, str | bytes) for kind in set(map(type, array.tolist())))
    return array.dtype.kind in _TEXT_KINDS


def _declared_order(column: Any) -> list[Any] | None:
    if is_pandas(column) and column.dtype.name == "category" and column.cat.ordered:
        return _items(column.cat.categories)
    if is_instance(column, "polars", "Series") and column.dtype == sys.modules["polars"].Enum:
        return _items(column.dtype.categories)
    if _is_arrow(column) and getattr(column.type, "ordered", False):
        return _items((column.combine_chunks() if hasattr(column, "chunks") else column).dictionary)
    return None


def _items(column: Any) -> list[Any]:
    if _is_arrow(column):
        return list(column.to_pylist())
    return list(column.to_list() if hasattr(column, "to_list") else column.tolist())


def _distinct(items: list[Any], name: str) -> dict[Any, None]:
    try:
        return dict.fromkeys(items)
    except TypeError as error:
        raise TypeError(f"{name} must hold numbers or labels, not lists or other containers") from error


def _is_missing(item: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if item is None or (pandas is not None and (item is pandas.NA or item is pandas.NaT)):
        return True
    return isinstance(item, Number) and item != item


def _series_name(data: Any) -> Names:
    return None if (name := name_of(data)) is None else (name,)


def _describe(names: Names, column: int, count: int) -> str:
    if names is not None:
        return describe_column(names[column], "x")
    return "x" if count == 1 else f"column {column} of x"


def _split(x: Any) -> tuple[Names, list[Any]]:
    if is_frame(x):
        named = frame_columns(x)
        return tuple(name for name, _ in named), [column for _, column in named]
    if _is_series(x) or x.ndim == 1:
        return _series_name(x), [x]
    if x.ndim != 2:
        raise ValueError(f"x must be a vector or a table, but has shape {x.shape}")
    return None, list((np.asarray(x) if isinstance(x, np.matrix) else x).T)


def _join(columns: Sequence[Any], schema: Schema, source: Any) -> Table:
    if not columns:
        raise ValueError("x needs at least 1 column, but has 0")
    names, count = schema["names"], len(columns)
    codes = [as_codes(column, schema["levels"][j], _describe(names, j, count)) for j, column in enumerate(columns)]
    return Table(codes[0][:, None] if count == 1 else np.array(codes).T, names, False, source)


def _match(wanted: Sequence[Hashable], found: Sequence[Hashable]) -> list[int]:
    """Where each wanted name stands among those found."""
    positions = {name: position for position, name in enumerate(found)}
    if missing := [name for name in wanted if name not in positions]:
        raise ValueError(f"x lacks columns that the model was fitted on: {', '.join(map(repr, missing))}")
    needed = set(wanted)
    if sum(name in needed for name in found) != len(needed) or len(needed) != len(wanted):
        raise ValueError("columns cannot be matched by names that repeat: give them as in training, or as an array")
    return [positions[name] for name in wanted]


def _one_row(x: Any, names: Names) -> Any:
    if is_pandas(x):
        labels = tuple(x.index.tolist())
        # A Series made from a bare list has no labels to match.
        if names is not None and labels != names and not is_instance(x.index, "pandas", "RangeIndex"):
            x = x.iloc[_match(names, labels)]
    return (np.array(_items(x), dtype=object) if _is_series(x) else x).reshape(1, -1)


def _check_width(found: int, expected: int) -> None:
    if found != expected:
        raise ValueError(f"the model was fitted on {expected} columns, but x has {found}")
