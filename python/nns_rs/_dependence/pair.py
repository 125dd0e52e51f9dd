"""The dependence of one pair of variables."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from nns_rs._base.containers import name_of
from nns_rs._base.inputs import as_pair
from nns_rs._base.plots import called, prepare_axes, thinned
from nns_rs._base.results import Result
from nns_rs._base.types import Data, FloatArray, NanPolicy
from nns_rs._core import dependence as core

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Dependence(Result):
    """How strongly two variables move together, cell by cell.

    Attributes:
        correlation: The mean signed size of the cells, in [−1, 1].
        dependence: The mean size of the cells, in [0, 1].
    """

    correlation: float
    dependence: float
    _x: FloatArray
    _y: FloatArray
    _labels: tuple[Hashable | None, Hashable | None]
    _asymmetric: bool

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The points with the cells of x, and those of y unless asymmetric. Large samples are thinned."""
        x_label, y_label = map(called, self._labels, "xy")
        title = f"Dependence {self.dependence:.2f}, correlation {self.correlation:.2f}"
        ax = prepare_axes(ax, x=x_label, y=y_label, title=title)
        complete = np.isfinite(self._x) & np.isfinite(self._y)
        x, y = self._x[complete], self._y[complete]
        shown = thinned(len(x))
        ax.scatter(x[shown], y[shown], s=8, alpha=0.7, linewidths=0, zorder=3)
        ax.vlines(core.cell_edges(x), y.min(), y.max(), color="C1", linewidth=0.6, label="cells of x")
        if not self._asymmetric:
            ax.hlines(core.cell_edges(y), x.min(), x.max(), color="C2", linewidth=0.6, label="cells of y")
        ax.legend(loc="upper right", fontsize="small")
        return ax


def dependence(x: Data, y: Data, *, asymmetric: bool = False, nan_policy: NanPolicy = "raise") -> Dependence:
    """Nonlinear correlation and dependence, which see curves that Pearson's correlation misses.

    x is cut into about a dozen cells. With u and v the deviations of x and y from their means in a cell, its size is
    √((|2A − 1| + |2B − 1| + 2|Σuv|/Σ|uv|)/4), where A and B are the shares of rows on the same side and with uv > 0.
    The dependence is the mean size over the rows, and the correlation the mean size signed as Σuv.
    The cost is O(n log n).

    Independent data do not score 0, but about 0.6 at n = 100 and 0.33 at n = 1,000. Use `dependence_test` to tell
    a score from chance. Steps and separate groups score below chance: use `copula` or `anova` for them.

    Args:
        x: A sample of at least 3 values.
        y: The values paired with them.
        asymmetric: Measure from x to y only. Otherwise each field is the larger of the two directions.
        nan_policy: "omit" leaves out rows with a missing or infinite value.

    Examples:
        >>> x = np.linspace(-1, 1, 1000)
        >>> nns.dependence(x, x**2, asymmetric=True).dependence > 0.95
        True
        >>> nns.dependence([1, 2, 4, 8, 16], [2, 1, 5, 3, 4])
        Dependence(correlation=0.664625, dependence=0.664625)
    """
    first, second = as_pair(x, y)
    found = core.dependence(first, second, dict(asymmetric=asymmetric, nan_policy=nan_policy))
    labels = name_of(x), name_of(y)
    return Dependence(**found, _x=first.copy(), _y=second.copy(), _labels=labels, _asymmetric=bool(asymmetric))
