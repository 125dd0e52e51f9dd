"""Turns a column of labels into codes: the positions of its values among its levels."""

import sys
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.containers import is_instance, is_pandas, library_of
from nns_rs._base.inputs import as_vector
from nns_rs._base.types import FloatArray

Levels: TypeAlias = tuple[Any, ...]

TEXT_KINDS = "UST"
LARGEST_EXACT_INTEGER = 2**53
"""Whole numbers beyond this run together as floats, so as labels they need codes."""


class Categories(NamedTuple):
    """A column as some labels, and each row's position among them, or −1 for a missing value."""

    labels: list[Any]
    positions: NDArray[np.integer[Any]]
    is_ordered: bool = False

    def levels(self, name: str) -> Levels:
        """The labels that occur, in their declared order or else sorted."""
        present = dict.fromkeys(self.labels[place] for place in self._used())
        try:
            return tuple(present if self.is_ordered else sorted(present))
        except TypeError as error:
            raise TypeError(f"{name} mixes text with other values: make it all numbers or all text") from error

    def codes(self, levels: Levels, name: str) -> FloatArray:
        """Each row's position among the levels. Missing values are NaN."""
        known = {level: code for code, level in enumerate(levels)}
        codes = np.full(len(self.labels) + 1, np.nan)
        for place in self._used():
            if (label := self.labels[place]) not in known:
                raise ValueError(f"{name} has the level {label!r}, which was not seen in training")
            codes[place] = known[label]
        return codes.take(self.positions)

    def _used(self) -> list[int]:
        occurs = np.zeros(len(self.labels) + 1, bool)
        occurs[self.positions] = True
        return [place for place in np.flatnonzero(occurs[:-1]).tolist() if not _is_missing(self.labels[place])]


def is_categorical(column: Any) -> bool:
    """Whether a series or a vector holds text, or has a categorical type."""
    column = _unwrapped(column)
    library = library_of(column)
    if library == "polars":
        polars = sys.modules["polars"]
        return column.dtype in (polars.String, polars.Categorical, polars.Enum)
    if _is_pandas_labels(column) or (library == "pyarrow" and _is_arrow_labels(column)):
        return True
    if library == "pandas" and column.dtype.kind != "O":
        return False
    array = np.asarray(column)
    if array.dtype.kind == "O":
        return any(issubclass(kind, str | bytes) for kind in set(map(type, array.tolist())))
    return array.dtype.kind in TEXT_KINDS


def as_categories(column: Any, name: str) -> Categories:
    """Any series or vector as labels. Its own library tells them apart where it can, many times as fast as a dict."""
    column = _unwrapped(column)
    library = library_of(column)
    if _is_pandas_labels(column):
        categorical = sys.modules["pandas"].Categorical(column)
        return Categories(categorical.categories.tolist(), categorical.codes.astype(np.intp), categorical.ordered)
    if library == "pyarrow" and _is_arrow_labels(column):
        encoded = column.dictionary_encode()
        encoded = encoded.combine_chunks() if is_instance(encoded, "pyarrow", "ChunkedArray") else encoded
        positions = encoded.indices.cast("int64").fill_null(-1).to_numpy()
        return Categories(encoded.dictionary.to_pylist(), positions, encoded.type.ordered)
    if library == "polars" and is_instance(column.dtype, "polars", "Categorical", "Enum"):
        return _polars_categories(column)
    items = items_of(column)
    try:
        places = {label: place for place, label in enumerate(dict.fromkeys(items))}
    except TypeError as error:
        raise TypeError(f"{name} must hold numbers or labels, not lists or other containers") from error
    return Categories(list(places), np.fromiter(map(places.__getitem__, items), np.intp, len(items)))


def as_codes(column: Any, levels: Levels | None, name: str) -> FloatArray:
    """Each value's position among the levels, or without levels the numbers themselves. Missing values are NaN."""
    return as_vector(column, name) if levels is None else as_categories(column, name).codes(levels, name)


def encode(column: Any, name: str) -> tuple[FloatArray, Levels]:
    """The codes of a column among its own levels, and those."""
    categories = as_categories(column, name)
    levels = categories.levels(name)
    return categories.codes(levels, name), levels


def items_of(column: Any) -> list[Any]:
    """The values of a series or a vector as Python objects."""
    library = library_of(column)
    items: list[Any] = column.to_pylist() if library == "pyarrow" else column.to_list() if library else column.tolist()
    return items


def _polars_categories(column: Any) -> Categories:
    # Polars' `unique` would wait for ever in a forked process, on a thread pool that is gone.
    numbers = np.nan_to_num(column.to_physical().to_numpy(), nan=-1).astype(np.intp)
    row_of_number = np.full(numbers.max(initial=0) + 2, -1)
    row_of_number[numbers] = np.arange(len(numbers))
    is_used = row_of_number[:-1] >= 0
    labels = column.gather(row_of_number[:-1][is_used]).to_list()
    places = np.append(is_used.cumsum() - 1, -1)
    return Categories(labels, places[numbers], is_instance(column.dtype, "polars", "Enum"))


def _unwrapped(column: Any) -> Any:
    """The Arrow array of a pandas Series with an Arrow type; anything else as it is."""
    if is_pandas(column) and is_instance(column.dtype, "pandas", "ArrowDtype"):
        return sys.modules["pyarrow"].array(column)
    return column


def _is_pandas_labels(column: Any) -> bool:
    return is_pandas(column) and is_instance(column.dtype, "pandas", "CategoricalDtype", "StringDtype")


def _is_arrow_labels(column: Any) -> bool:
    types = sys.modules["pyarrow"].types
    return bool(types.is_dictionary(column.type) or types.is_string(column.type) or types.is_large_string(column.type))


def _is_missing(item: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if item is None or (pandas is not None and (item is pandas.NA or item is pandas.NaT)):
        return True
    return isinstance(item, Number) and item != item
