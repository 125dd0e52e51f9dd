"""Dependence and causation between every pair of columns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from nns_rs._base.extras import require
from nns_rs._base.inputs import as_table
from nns_rs._base.plots import heat_map, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray, Names, NanPolicy
from nns_rs._core import dependence as core
from nns_rs._dependence.causation import Lag

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class DependenceMatrix(Result):
    """The dependence of every pair of columns. Entry [i, j] is from column i to column j.

    Attributes:
        correlation: The nonlinear correlations, with 1 on the diagonal.
        dependence: The dependences, with 1 on the diagonal.
        counts: The number of rows behind each entry.
        names: The names of the columns, or None.
    """

    correlation: FloatArray
    dependence: FloatArray
    counts: IntArray
    names: Names

    def to_frame(self) -> "pd.DataFrame":
        """A row for each ordered pair, indexed by `from` and `to`: `correlation`, `dependence` and `count`."""
        return _by_pair(self.names, correlation=self.correlation, dependence=self.dependence, count=self.counts)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A heat map of the dependences."""
        ax = prepare_axes(ax, x="to", y="from", title="Nonlinear dependence")
        return heat_map(ax, self.dependence, self.names, limits=(0, 1), label="dependence")


class CausationMatrix(Result):
    """The causation of every pair of columns. Entry [i, j] is from column i to column j, and the diagonals are 0.

    Attributes:
        strength: The strengths, in [0, 1].
        net: The logarithm of each strength over its reverse.
        names: The names of the columns, or None.
    """

    strength: FloatArray
    net: FloatArray
    names: Names

    def to_frame(self) -> "pd.DataFrame":
        """A row for each ordered pair, indexed by `from` and `to`: `strength` and `net`."""
        return _by_pair(self.names, strength=self.strength, net=self.net)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A heat map of the strengths."""
        ax = prepare_axes(ax, x="to", y="from", title="Causation")
        return heat_map(ax, self.strength, self.names, limits=(0, 1), label="strength")


def _by_pair(names: Names, **matrices: Any) -> "pd.DataFrame":
    pandas = require("pandas", "pandas")
    labels = pandas.Index(names or range(len(next(iter(matrices.values())))), tupleize_cols=False)
    index = pandas.MultiIndex.from_product([labels, labels], names=["from", "to"])
    return make_frame({name: np.ravel(matrix) for name, matrix in matrices.items()}, index=index)


def dependence_matrix(
    x: Data, *, asymmetric: bool = False, nan_policy: NanPolicy = "raise", min_periods: int = 3
) -> DependenceMatrix:
    """The `dependence` of every pair of p columns. The cost is O(pn log n + p²n), in O(pn + p²) memory.

    Independent columns do not score 0, and the floor depends on the number of rows: see `dependence`.

    Args:
        x: A table of at least 3 rows.
        asymmetric: Entry [i, j] is from column i to column j only, and not the larger of the two directions.
        nan_policy: "omit" leaves out incomplete rows, pair by pair.
        min_periods: A pair with fewer complete rows than this, which must be at least 3, gets NaN.

    Examples:
        >>> x = np.linspace(-1, 1, 1000)
        >>> nns.dependence_matrix(np.column_stack([x, x**2]), asymmetric=True).dependence.round(1)
        array([[1., 1.],
               [0., 1.]])
    """
    table = as_table(x, "x", allow_vector=False)
    options = dict(asymmetric=asymmetric, nan_policy=nan_policy, min_periods=min_periods)
    return DependenceMatrix(**core.dependence_matrix(table, options), names=table.names)


def causation_matrix(x: Data, *, lag: Lag = 0) -> CausationMatrix:
    """The `causation` of every pair of p columns. The cost is O(pn log n + p²n).

    Args:
        x: A table of at least 3 rows.
        lag: As in `causation`. With "auto", each row of the result uses its own column's lag.

    Examples:
        >>> x = np.random.default_rng(1).uniform(-1, 1, 500)
        >>> bool(nns.causation_matrix(np.column_stack([x, x**2])).net[0, 1] > 0)
        True
    """
    table = as_table(x, "x", allow_vector=False)
    return CausationMatrix(**core.causation_matrix(table, dict(lag=lag)), names=table.names)
