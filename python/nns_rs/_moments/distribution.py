"""Distribution, survival and hazard functions."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Literal

import numpy as np

from nns_rs._base.containers import names_of
from nns_rs._base.encoding import variable_names
from nns_rs._base.inputs import as_array, as_table, bare_table
from nns_rs._base.labels import column_labels_of, in_column_order, is_labelled_row
from nns_rs._base.plots import literal, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, Names, NanPolicy
from nns_rs._core import moments as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Kind = Literal["cdf", "survival", "hazard", "cumulative_hazard"]


class Distribution(Result):
    """The result of `cdf`.

    Attributes:
        points: Where the function was taken: a vector for one variable, and else a row for each point.
        values: The function at each point.
        kind: Which function it is.
        degree: The degree of the partial moments behind it.
        names: The names of the variables, if there are any.
    """

    points: FloatArray
    values: FloatArray
    kind: Kind
    degree: float
    names: Names

    def to_frame(self) -> "pd.DataFrame":
        """A row for each point: its coordinates, then the function's value."""
        return make_frame(np.column_stack([self.points, self.values]), columns=[*self._labels(), self.kind])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The curve for one variable. For several, the points in the first two, coloured by their value."""
        labels, function = self._labels(), self.kind.replace("_", " ")
        if self.points.ndim == 1:
            ax = prepare_axes(ax, x=labels[0], y=function)
            order = np.argsort(self.points)
            is_step = self.degree == 0 and self.kind != "hazard"
            ax.plot(self.points[order], self.values[order], drawstyle="steps-post" if is_step else "default")
        else:
            ax = prepare_axes(ax, x=labels[0], y=labels[1])
            dots = ax.scatter(self.points[:, 0], self.points[:, 1], c=self.values, s=12)
            ax.figure.colorbar(dots, ax=ax, label=literal(f"joint {function}"))
        return ax

    def _labels(self) -> list[Hashable]:
        return variable_names(self.names, 1 if self.points.ndim == 1 else self.points.shape[1])


def cdf(
    x: Data, *, degree: float = 0, at: float | Data | None = None, nan_policy: NanPolicy = "raise", kind: Kind = "cdf"
) -> Distribution:
    """The distribution function of a sample, or the joint one of a table; or its survival or hazard.

    For one variable the distribution function is `lpm_ratio` and the survival function S is `upm_ratio`. For
    several they are the normalised `co_lpm_nd` and `co_upm_nd`. The cost is O(n log n) for one variable at a whole
    degree and for two at degree 0, and otherwise O(n·p) a point.

    Args:
        x: A sample, or a table, which is one joint sample.
        degree: 0 counts values. A higher degree weighs them by their distance, which gives a continuous curve.
        at: The points: numbers for one variable, and else rows. By default they are the sorted values of a
            sample, or the rows of a table.
        nan_policy: "omit" leaves out the rows that have a missing or infinite value.
        kind: "cdf", "survival", "cumulative_hazard" (−ln S, which is +∞ where S is 0), or "hazard" (the density
            over S, which is +∞ from the largest value on; for a table, only at degree 0).

    Examples:
        >>> nns.cdf([1, 2, 4, 8, 16], at=[3, 8], kind="survival").values
        array([0.6, 0.2])
    """
    table, names = as_table(x, "x"), names_of(x)
    is_single = table.values.shape[1] == 1
    points = None
    if at is not None:
        given = as_array(at, "at")
        if given.ndim > 2:
            raise ValueError(f"at must be points or rows of points, but has shape {given.shape}")
        if is_single and given.ndim < 2 and not is_labelled_row(at, names):
            points = bare_table(given.reshape(-1, 1))
        else:
            columns = table.names if given.ndim == 2 else names
            points = bare_table(in_column_order(np.atleast_2d(given), column_labels_of(at), columns, "at"))
    found = core.cdf(table, points, dict(degree=degree, kind=kind, nan_policy=nan_policy))
    return Distribution(
        points=found["points"][:, 0] if is_single else found["points"],
        values=found["values"],
        kind=kind,
        degree=float(degree),
        names=names,
    )
