"""The slope and the curvature of y in one predictor."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Literal

import numpy as np

from nns_rs._base.containers import name_of
from nns_rs._base.inputs import as_array, as_pair, as_vector
from nns_rs._base.plots import called, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray
from nns_rs._core import derivatives as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_MARKED = 30


class Derivative(Result):
    """The result of `derivative`.

    Attributes:
        points: The points of evaluation, in the order given.
        first: dy/dx at each point.
        second: d²y/dx² at each point.
        average: The mean of `first`.
    """

    points: FloatArray
    first: FloatArray
    second: FloatArray
    average: float
    _names: tuple[Hashable | None, Hashable | None]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each point: `point`, `first` and `second`."""
        return make_frame({"point": self.points, "first": self.first, "second": self.second})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the slope against x, and its average."""
        x, y = map(called, self._names, "xy")
        ax = prepare_axes(ax, x=x, y=f"slope of {y}")
        draw_slopes(ax, self.points, self.first)
        return ax


def draw_slopes(ax: "Axes", points: FloatArray, slopes: FloatArray) -> None:
    """The line through the slopes at some points of one variable, beside their mean."""
    order = np.argsort(points)
    ax.plot(points[order], slopes[order], marker="o" if len(points) <= _MOST_MARKED else "", label="first derivative")
    ax.axhline(float(slopes.mean()), color="C3", linestyle="--", label="average")
    ax.legend(loc="best")


def as_values(at: float | Data) -> FloatArray:
    """Points of one variable, from a number or a vector."""
    return as_vector(np.atleast_1d(as_array(at, "at")), "at")


def derivative(
    x: Data, y: Data, *, at: float | Data | None = None, method: Literal["spline", "nns"] = "spline"
) -> Derivative:
    """The first and second derivatives of y in x: those of a smooth curve g fitted to the rows, g′ and g″.

    Beyond the data g is straight. Its curvature also fades towards both ends, so `second` means little in the
    outer tenth of the range; `partial_derivative` has no such pull. The cost is O(n log n).

    Args:
        x: A sample with at least 4 distinct values.
        y: A sample with a value for each x.
        at: The points of evaluation. By default they are x.
        method: g is `smoothing_spline(x, y)`, whose smoothness follows the noise, or for "nns" the rougher
            `regression(x, y, smooth=True)`.

    Examples:
        >>> x = np.linspace(0, 2 * np.pi, 200)
        >>> slopes = nns.derivative(x, np.sin(x), at=[1, 2])
        >>> slopes.first.round(4), slopes.second.round(2)
        (array([ 0.5403, -0.4161]), array([-0.84, -0.91]))
    """
    found = core.derivative(*as_pair(x, y), None if at is None else as_values(at), dict(method=method))
    return Derivative(**found, _names=(name_of(x), name_of(y)))
