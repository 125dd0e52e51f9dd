"""Correlations of a series with its own past, or with another's."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from nns_rs._base.containers import column_names, name_of
from nns_rs._base.inputs import as_array, as_pair, as_table
from nns_rs._base.plots import called, column_labels, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray, Names, Options
from nns_rs._core import series as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Correlogram(Result):
    """A correlation or a covariance at each lag.

    Attributes:
        lags: The lags, in rows.
        values: A value for each lag; for a table, shape (lags, columns).
        bound: z/√n. A correlation of white noise stays within ± this, lag by lag. None for covariances.
        kind: "correlation", "covariance" or "partial".
        names: The column names of a data frame, or None.
    """

    lags: IntArray
    values: FloatArray
    bound: float | None
    kind: str
    names: Names = None
    _title: str = ""

    def to_frame(self) -> "pd.DataFrame":
        """A row for each lag, and a column for each series."""
        columns = [self.kind] if self.values.ndim == 1 else self.names
        return make_frame(self.values, index=self.lags, columns=columns).rename_axis("lag")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws a stem at each lag, over the band of white noise."""
        ax = prepare_axes(
            ax, x="lag", y="partial correlation" if self.kind == "partial" else self.kind, title=self._title
        )
        columns = self.values.reshape(len(self.lags), -1).T
        shifts = (np.arange(len(columns)) - (len(columns) - 1) / 2) * 0.6 / len(columns)
        for values, shift, label in zip(columns, shifts, column_labels(self.names, len(columns)), strict=True):
            (dots,) = ax.plot(self.lags + shift, values, "o", markersize=3, label=label)
            ax.vlines(self.lags + shift, 0, values, color=dots.get_color(), linewidth=1)
        ax.axhline(0, color="0.3", linewidth=0.8)
        ax.locator_params(axis="x", integer=True)
        if self.bound is not None:
            ax.axhspan(-self.bound, self.bound, color="0.88", zorder=0)
        if self.values.ndim == 2:
            ax.legend()
        return ax


def acf(
    x: Data,
    *,
    max_lag: int | None = None,
    kind: Literal["correlation", "covariance", "partial"] = "correlation",
    demean: bool = True,
    adjusted: bool = False,
    level: float = 0.95,
) -> Correlogram:
    """The autocorrelations c(j)/c(0), with c(j) = Σ x[t + j]·x[t]/n. The cost is O(n·min(max_lag, log n)).

    Args:
        x: A series, or a table with a series in each column. Lags count rows, whatever the time index.
        max_lag: The last lag, at most n − 1. The default is ⌊10·log₁₀ n⌋.
        kind: "covariance" gives c(j). "partial" gives the last Yule–Walker coefficient of each order.
        demean: Subtract the mean first.
        adjusted: Divide by n − j instead of n. A correlation can then pass 1.
        level: The coverage of `bound`.

    Examples:
        >>> nns.acf([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12], max_lag=3).values.round(4)
        array([1.    , 0.3026, 0.2198, 0.0838])
    """
    options: Options = {"max_lag": max_lag, "kind": kind, "demean": demean, "adjusted": adjusted, "level": level}
    values = as_array(x, "x")
    if values.ndim == 1:
        return Correlogram(
            **core.acf(values, options), kind=kind, _title="" if x is values else str(called(name_of(x), ""))
        )
    table = as_table(values, "x")._replace(names=column_names(x))
    return Correlogram(**core.acf_columns(table, options), kind=kind, names=table.names)


def ccf(
    x: Data,
    y: Data,
    *,
    max_lag: int | None = None,
    kind: Literal["correlation", "covariance"] = "correlation",
    demean: bool = True,
    adjusted: bool = False,
    level: float = 0.95,
) -> Correlogram:
    """The correlations of x[t + j] with y[t]. **A peak at a positive lag means that x follows y.**

    `bound` holds only if one of the two series is white noise. The cost is O(n·min(max_lag, log n)).

    Args:
        x: A series.
        y: A series of the same length.
        max_lag: The lags are −max_lag…max_lag. The default is ⌊10·log₁₀(n/2)⌋.
        kind: "covariance" gives Σ x[t + j]·y[t]/n.
        demean: Subtract each series' mean first.
        adjusted: Divide by n − |j| instead of n.
        level: The coverage of `bound`.

    Examples:
        >>> y = np.random.default_rng(0).normal(size=200)
        >>> result = nns.ccf(np.roll(y, 3), y)
        >>> int(result.lags[result.values.argmax()])
        3
    """
    options: Options = {"max_lag": max_lag, "kind": kind, "demean": demean, "adjusted": adjusted, "level": level}
    title = f"{called(name_of(x), 'x')} at t + lag, with {called(name_of(y), 'y')} at t"
    return Correlogram(**core.ccf(*as_pair(x, y), options), kind=kind, _title=title)
