"""The data of a regression along the rows, and the labels of those rows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from nns_rs._base.inputs import Table, as_table, as_vector, check_aligned
from nns_rs._base.plots import prepare_axes, time_axis
from nns_rs._base.types import Data, FloatArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def as_regression(y: Data, x: Data | None) -> tuple[FloatArray, Table | None]:
    """The series, and its regressors if it has any."""
    if x is None:
        return as_vector(y, "y"), None
    check_aligned(y=y, x=x)
    return as_vector(y, "y"), as_table(x, "x")


def labels_at(index: Any, rows: Any) -> Any:
    """The pandas labels of these rows, or without an index the rows themselves."""
    return rows if index is None else index[rows]


def row_axes(ax: "Axes | None", index: Any, length: int, *, y: object, title: str = "") -> "tuple[Axes, Any]":
    """The axes of a plot along the rows, and the place of each row on the x axis."""
    ax = prepare_axes(ax, x=getattr(index, "name", None) or ("row" if index is None else "time"), y=y, title=title)
    return ax, time_axis(ax, np.arange(length) if index is None else index)
