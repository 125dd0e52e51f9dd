"""The data of a regression along the rows, and the labels of those rows."""

from typing import Any

from nns_rs._base.inputs import Table, as_table, as_vector
from nns_rs._base.labels import check_aligned
from nns_rs._base.types import Data, FloatArray


def as_regression(y: Data, x: Data | None) -> tuple[FloatArray, Table | None]:
    """The series, and its regressors if it has any."""
    if x is None:
        return as_vector(y, "y"), None
    check_aligned(y=y, x=x)
    return as_vector(y, "y"), as_table(x, "x")


def labels_at(index: Any, rows: Any) -> Any:
    """The pandas labels of these rows, or without an index the rows themselves."""
    return rows if index is None else index[rows]
