"""The co-partial and divergent moments of every pair of columns."""

from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from nns_rs._base.inputs import as_table
from nns_rs._base.plots import heat_map, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray, Names, NanPolicy
from nns_rs._core import moments as core
from nns_rs._moments.targets import Target, as_targets

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Matrix = Literal["covariance", "co_lpm", "co_upm", "d_lpm", "d_upm", "counts"]


class PartialMomentMatrices(Result):
    """The result of `pm_matrix`. Entry [i, j] takes column i as x and column j as y.

    Attributes:
        co_lpm: Both columns are lower.
        co_upm: Both are upper.
        d_lpm: Column i is upper and column j lower.
        d_upm: Column i is lower and column j upper: the transpose of `d_lpm`.
        covariance: co_lpm + co_upm − d_lpm − d_upm. At degree 1 about the means, it is the covariance.
        counts: The rows that each pair has.
        names: The column names, if there are any.
    """

    co_lpm: FloatArray
    co_upm: FloatArray
    d_lpm: FloatArray
    d_upm: FloatArray
    covariance: FloatArray
    counts: IntArray
    names: Names

    def to_frame(self, matrix: Matrix = "covariance") -> "pd.DataFrame":
        """One of the matrices, labelled with the column names."""
        return make_frame(self._matrix(matrix), index=self.names, columns=self.names)

    def plot(self, ax: "Axes | None" = None, *, matrix: Matrix = "covariance") -> "Axes":
        """A heat map of one of the matrices."""
        values = self._matrix(matrix)
        reach = float(np.abs(np.nan_to_num(values)).max()) or 1.0
        limits = (-reach if matrix == "covariance" else 0.0, reach)
        ax = prepare_axes(ax, x="second of the pair (y)", y="first of the pair (x)")
        return heat_map(ax, values, self.names, limits=limits, label=matrix)

    def _matrix(self, matrix: Matrix) -> FloatArray:
        if matrix not in get_args(Matrix):
            raise ValueError(f"matrix must be one of {', '.join(map(repr, get_args(Matrix)))}, not {matrix!r}")
        return np.asarray(getattr(self, matrix))


def pm_matrix(
    degree: float,
    target: Target,
    x: Data,
    *,
    upper_degree: float | None = None,
    ddof: int = 0,
    normalize: bool = False,
    nan_policy: NanPolicy = "raise",
    min_periods: int = 1,
) -> PartialMomentMatrices:
    """Splits the covariance of every pair of columns into its four quadrants. The cost is O(n·p²).

    With A the lower parts of the table and B the upper, the matrices are AᵀA, BᵀB, BᵀA and AᵀB over n − ddof.

    Args:
        degree: The degree of the lower parts, and by default of the upper.
        target: One number for all columns, one for each, or "mean".
        x: A table with a column for each variable.
        upper_degree: The degree of the upper parts.
        ddof: Sums are divided by the number of rows less this.
        normalize: Divide each entry by the sum of the four at its place.
        nan_policy: "omit" uses, for each pair, the rows that have both columns. As with pandas' `cov`, the
            covariance then need not be positive semidefinite.
        min_periods: When omitting, a pair with fewer rows gets NaN.

    Examples:
        >>> nns.pm_matrix(1, "mean", [[1, 2], [2, 1], [6, 6]], ddof=1).covariance
        array([[7. , 6.5],
               [6.5, 7. ]])
    """
    table = as_table(x, "x")
    options = dict(
        degree=degree,
        upper_degree=upper_degree,
        ddof=ddof,
        normalize=normalize,
        nan_policy=nan_policy,
        min_periods=min_periods,
    )
    return PartialMomentMatrices(**core.pm_matrix(as_targets(target, table).rows, table, options), names=table.names)
