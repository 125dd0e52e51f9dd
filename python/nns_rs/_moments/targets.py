"""Turns a target into the rows that Rust takes, and remembers the shape that its results have."""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from nns_rs._base.inputs import Table, as_array, bare_table
from nns_rs._base.labels import column_labels_of, in_column_order
from nns_rs._base.types import Data, FloatArray

Target: TypeAlias = float | Data | Literal["mean"]


class Targets(NamedTuple):
    """A row for each target, or None for the mean; and the shape that stands in for those rows in a result."""

    rows: Table | None
    shape: tuple[int, ...]

    def unflatten(self, results: FloatArray) -> FloatArray:
        return results.reshape(self.shape + results.shape[1:])


def as_targets(target: object, table: Table, name: str = "target") -> Targets:
    """For one sample, every number is a target. For a table, the last axis runs along the columns."""
    if type(target) is float:
        return Targets(Table(np.array(target, ndmin=2), None, False, None), ())
    if isinstance(target, str):
        if target != "mean":
            raise ValueError(f"{name} must be numbers or 'mean', not {target!r}")
        return Targets(None, ())
    values = as_array(target, name)
    if table.is_vector or values.ndim == 0:
        return Targets(bare_table(values.reshape(-1, 1)), values.shape)
    values = in_column_order(values, column_labels_of(target), table.names, name)
    shape = values.shape[:-1]
    return Targets(bare_table(values.reshape(math.prod(shape), values.shape[-1])), shape)
