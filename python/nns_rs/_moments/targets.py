"""Turns a target into the rows that Rust takes, and remembers the shape that its results have."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from nns_rs._base.containers import is_pandas
from nns_rs._base.inputs import Table, as_array, column_names
from nns_rs._base.types import Data, FloatArray, Names

Target: TypeAlias = float | Data | Literal["mean"]


class Targets(NamedTuple):
    """A row for each target, or None for the mean; and the shape that stands in for those rows in a result."""

    rows: Table | None
    shape: tuple[int, ...]

    def unflatten(self, results: FloatArray) -> FloatArray:
        return results.reshape(self.shape + results.shape[1:])


def as_targets(target: object, table: Table, name: str = "target") -> Targets:
    """For one sample, every number is a target. For a table, the last axis runs along the columns."""
    if isinstance(target, str):
        if target != "mean":
            raise ValueError(f"{name} must be numbers or 'mean', not {target!r}")
        return Targets(None, ())
    values = as_array(target, name)
    if table.is_vector or values.ndim == 0:
        return Targets(as_rows(values.reshape(-1, 1)), values.shape)
    values = in_column_order(values, labels_of(target), table.names, name)
    shape = values.shape[:-1]
    return Targets(as_rows(values.reshape(int(np.prod(shape)), values.shape[-1])), shape)


def as_rows(values: FloatArray) -> Table:
    return Table(np.require(values, requirements=["C", "A"]), None, False, None)


def labels_of(target: object) -> Names:
    """The column names that a target carries: a frame's columns, or the index of a pandas Series."""
    if (names := column_names(target)) is not None:
        return names
    return tuple(getattr(target, "index", ())) if is_pandas(target) else None


def in_column_order(values: FloatArray, labels: Names, names: Names, name: str) -> FloatArray:
    """Matches labelled targets to named columns. Default labels 0, 1, … that name no column go by position."""
    if labels is None or names is None or labels == names:
        return values
    places = {label: place for place, label in enumerate(labels)}
    missing = [column for column in names if column not in places]
    if not missing and len(places) == len(labels):
        return values[..., [places[column] for column in names]]
    if labels == tuple(range(len(labels))) and len(missing) == len(names):
        return values
    cause = f"has no value for column '{missing[0]}'" if missing else "repeats a label"
    raise ValueError(f"{name} {cause}: label it with the column names, or pass an array")
