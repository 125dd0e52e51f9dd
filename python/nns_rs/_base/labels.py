"""Matches rows and columns by their labels, wherever position alone could pair the wrong ones."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from nns_rs._base.containers import column_names, index_of, is_pandas, is_series, names_of
from nns_rs._base.types import FloatArray, Names

_REMEDY = "Label it as the data were, or pass an array"


def describe_column(key: Hashable, name: str) -> str:
    """How a message refers to a named column of the argument `name`."""
    return f"column '{key}' of {name}"


def check_aligned(**paired: object) -> None:
    """Refuses paired pandas inputs whose row labels differ, since their rows are matched by position."""
    indexes = [(name, index) for name, data in paired.items() if (index := index_of(data)) is not None]
    for name, index in indexes[1:]:
        first_name, first = indexes[0]
        if len(index) == len(first) and not _are_equal(index, first):
            raise ValueError(f"{first_name} and {name} have different indexes: align them, or pass arrays")


def _are_equal(index: Any, other: Any) -> bool:
    # pandas tells equal labels apart by their type: int64 and Int64, or one instant in two time zones.
    return bool(index.equals(other) or (index.dtype != other.dtype and index.astype("O").equals(other.astype("O"))))


def position_of(column: Hashable, names: Names, count: int, option: str) -> int:
    """The position of a column that an option gives by name or by position. A name comes first."""
    if names is not None and column in names:
        if names.count(column) > 1:
            raise ValueError(f"{option} refers to {column!r}, which is the name of several columns: rename them")
        return names.index(column)
    if isinstance(column, int | np.integer) and not isinstance(column, bool) and 0 <= column < count:
        return int(column)
    raise ValueError(f"{option} refers to {column!r}, which is not the name or the position of a column of x")


def match_names(names: Sequence[Hashable], labels: Sequence[Hashable], name: str) -> list[int]:
    """Where each of the names stands among the labels of the argument `name`, which may have others too."""
    places = {label: place for place, label in enumerate(labels)}
    if missing := [column for column in names if column not in places]:
        raise ValueError(f"{name} lacks columns that are needed: {', '.join(map(repr, missing))}. {_REMEDY}")
    needed = set(names)
    if len(needed) != len(names) or sum(label in needed for label in labels) != len(needed):
        raise ValueError(f"{name} cannot be matched to columns by names that repeat. {_REMEDY}")
    return [places[column] for column in names]


def column_order(names: Names, labels: Names, name: str) -> list[int] | None:
    """`match_names` for a value a column, or None to go by position, as labels 0, 1, … that name no column do."""
    if labels is None or names is None or labels == names:
        return None
    if labels == tuple(range(len(labels))) and set(labels).isdisjoint(names):
        return None
    return match_names(names, labels, name)


def column_labels_of(values: Any) -> Names:
    """The column names that a value for each column carries: a frame's columns, or the index of a pandas Series."""
    return tuple(values.index.tolist()) if is_pandas(values) and is_series(values) else column_names(values)


def in_column_order(values: FloatArray, labels: Names, names: Names, name: str) -> FloatArray:
    """Labelled values, with their last axis in the order of the named columns."""
    order = column_order(names, labels, name)
    return values if order is None else values[..., order]


def by_column(option: Any, names: Names, name: str) -> Any:
    """An option that may have an entry for each column. A mapping or a pandas Series is put in their order."""
    if isinstance(option, Mapping):
        entries = list(option.values())
        return [entries[place] for place in match_names(names or range(len(option)), list(option), name)]
    if is_series(option) and (order := column_order(names, column_labels_of(option), name)) is not None:
        return option.iloc[order]
    return option


def is_labelled_row(data: Any, names: Names) -> bool:
    """Whether a pandas Series is a row of a frame, and not values of the one variable that is named."""
    if names is None or not (is_pandas(data) and is_series(data)):
        return False
    is_text = isinstance(names[0], str) and data.index.inferred_type in ("string", "mixed", "mixed-integer")
    return is_text and names[0] in data.index and names_of(data) != names
