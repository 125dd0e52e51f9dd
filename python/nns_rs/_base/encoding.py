"""Turns predictors that may be categorical into a table, and matches new rows to a model's columns.

A categorical column becomes its codes. Rust expands those.
"""

import sys
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

from nns_rs._base.categories import TEXT_KINDS, Levels, as_codes, encode, is_categorical, items_of
from nns_rs._base.containers import (
    column_names,
    frame_columns,
    is_frame,
    is_instance,
    is_pandas,
    is_scalar,
    is_series,
    names_of,
)
from nns_rs._base.inputs import Table, as_table, as_vector, from_sequence, real_table
from nns_rs._base.labels import by_column, describe_column, is_labelled_row, match_names, position_of
from nns_rs._base.types import FloatArray, Names


class Schema(TypedDict):
    """The training columns: their names, and the levels of each that is categorical. Models store it."""

    names: Names
    levels: tuple[Levels | None, ...]


def as_predictors(x: Any, *, categorical: Collection[Hashable] = ()) -> tuple[Table, Schema]:
    """Training predictors. Columns of text or categories are categorical, as are those named or numbered."""
    x = _keep_types(x, "x")
    if not categorical and (table := real_table(x, "x")) is not None:
        return _with_schema(table)
    names, columns = _split(x)
    forced = {position_of(column, names, len(columns), "categorical") for column in categorical}
    encoded: list[tuple[FloatArray, Levels | None]] = []
    for j, column in enumerate(columns):
        name = _describe(names, j, len(columns), "x")
        has_levels = j in forced or is_categorical(column)
        encoded.append(encode(column, name) if has_levels else (as_vector(column, name), None))
    schema = Schema(names=names, levels=tuple(levels for _, levels in encoded))
    return _join([codes for codes, _ in encoded], names, x), schema


def as_numeric_predictors(x: Any) -> tuple[Table, Schema]:
    """Training predictors that must be numbers."""
    return _with_schema(as_table(x, "x"))


def as_rows(x: Any, schema: Schema, name: str = "x") -> Table:
    """New rows in the training columns. A frame or a labelled row is matched by name, if the model has names.

    A scalar or a vector is rows of the one predictor, or else one row.
    """
    names, count = schema["names"], len(schema["levels"])
    if names is not None and isinstance(x, list | tuple) and x and is_pandas(x[0]):
        x = [_one_row(row, names, name)[0] for row in x]
    x = _keep_types(x, name)
    if is_frame(x):
        if names is not None and (labels := column_names(x) or ()) != names:
            order = match_names(names, labels, name)
            if not is_pandas(x):
                found = frame_columns(x)
                return _coded([found[j][1] for j in order], schema, x, name)
            x = x.take(order, axis=1)
    elif (axes := _axes(x)) < 2:
        if count > 1 or is_labelled_row(x, names):
            x = _one_row(x, names, name)
        elif axes == 0:
            x = x.reshape(1)
    if all(levels is None for levels in schema["levels"]) and (table := real_table(x, name)) is not None:
        _check_width(table.values.shape[1], count, name)
        return table
    columns = _split(x, name)[1]
    _check_width(len(columns), count, name)
    return _coded(columns, schema, x, name)


def categorical_option(schema: Schema) -> list[tuple[int, Levels]]:
    """The categorical columns as Rust reads them into a `Vec<Categorical>`."""
    return [(column, levels) for column, levels in enumerate(schema["levels"]) if levels is not None]


def own_names(encoded: tuple[str, ...], schema: Schema) -> tuple[Hashable, ...]:
    """The names of the encoded columns. Those that are not text, which Rust has had to spell, are given back."""
    own = {str(name): name for name in schema["names"] or ()}
    return tuple(own.get(name, name) for name in encoded)


def variable_names(names: Names, count: int) -> list[Hashable]:
    """What columns are called in tables and plots: their names, or else x, or x0, x1, …."""
    return list(names or (["x"] if count == 1 else [f"x{j}" for j in range(count)]))


def as_column(data: Any, name: str) -> Any:
    """One variable, which may be categorical, as a series or a vector."""
    data = _keep_types(data, name)
    if (axes := _axes(data)) == 1:
        return data
    if axes == 2 and data.shape[1] == 1:
        return _split(data)[1][0]
    raise ValueError(f"{name} must be one sample (a vector), but has shape {data.shape}")


def as_columns(data: Any, name: str) -> tuple[list[Any], bool]:
    """Each variable of a sample or a table, as `as_column` gives one, and whether it was a sample."""
    data = _keep_types(data, name)
    if (axes := _axes(data)) not in (1, 2):
        raise ValueError(f"{name} must be a vector or a table, but has shape {data.shape}")
    return _split(data)[1], axes == 1


def _keep_types(data: Any, name: str) -> Any:
    """Frames and series as they are, and all else as an array in which numbers beside text stay numbers."""
    if isinstance(data, np.ndarray) or is_frame(data) or is_series(data):
        return data
    if is_instance(data, "pandas", "Categorical", "Index"):
        return sys.modules["pandas"].Series(data)
    array = from_sequence(data, name)
    if array.dtype.kind in TEXT_KINDS:
        return np.array(data, dtype=object)
    if array.dtype.kind == "O" and array.size:
        first = array.flat[0]
        if isinstance(first, Mapping) or (array.ndim == 0 and isinstance(first, Collection) and not is_scalar(first)):
            raise TypeError(
                f"{name} must be a list, array, series or data frame of values, not a {type(first).__name__}"
            )
    return array


def _axes(data: Any) -> int:
    return data.ndim if isinstance(data, np.ndarray) else 2 if is_frame(data) else 1


def _with_schema(table: Table) -> tuple[Table, Schema]:
    if table.is_vector:
        table = table._replace(names=names_of(table.source))
    return table, Schema(names=table.names, levels=(None,) * table.values.shape[1])


def _describe(names: Names, column: int, count: int, name: str) -> str:
    if names is not None:
        return describe_column(names[column], name)
    return name if count == 1 else f"column {column} of {name}"


def _split(x: Any, name: str = "x") -> tuple[Names, list[Any]]:
    if is_frame(x):
        return column_names(x), [column for _, column in frame_columns(x)]
    if _axes(x) == 1:
        return names_of(x), [x]
    if x.ndim != 2:
        raise ValueError(f"{name} must be a vector or a table, but has shape {x.shape}")
    return None, list((np.asarray(x) if isinstance(x, np.matrix) else x).T)


def _coded(columns: Sequence[Any], schema: Schema, source: Any, name: str) -> Table:
    names, levels, count = schema["names"], schema["levels"], len(columns)
    codes = [as_codes(column, levels[j], _describe(names, j, count, name)) for j, column in enumerate(columns)]
    return _join(codes, names, source)


def _join(codes: list[FloatArray], names: Names, source: Any) -> Table:
    if not codes:
        raise ValueError("x needs at least 1 column, but has 0")
    return Table(codes[0][:, None] if len(codes) == 1 else np.array(codes).T, names, False, source)


def _one_row(x: Any, names: Names, name: str) -> Any:
    x = _keep_types(by_column(x, names, name), name)
    return (np.array(items_of(x), dtype=object) if is_series(x) else x).reshape(1, -1)


def _check_width(found: int, expected: int, name: str) -> None:
    if found != expected:
        raise ValueError(f"the model was fitted on {expected} columns, but {name} has {found}")
