"""Tests of whether a mean or a linear regression stays the same along the rows."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from nns_rs._base.containers import index_of
from nns_rs._base.plots import literal, row_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray
from nns_rs._breaks.rows import as_regression, labels_at
from nns_rs._core import breaks as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class ChowTest(Result):
    """The result of `chow_test`.

    Attributes:
        statistic: F, which is ∞ if only the split model fits exactly.
        pvalue: The chance of so large an F without a break.
        df: The degrees of freedom of its numerator and its denominator.
    """

    statistic: float
    pvalue: float
    df: tuple[int, int]


class SupFTest(Result):
    """The result of `sup_f_test`.

    Attributes:
        statistic: The largest, mean or exponential Wald statistic; ∞ if only a split model fits exactly.
        pvalue: The chance of so large a statistic without a break.
        index: The best single break: the position of the first row of the new regime.
        label: The pandas label of that row, or else its position.
        f: Chow's F there.
        candidates: The positions tried.
        path: The Wald statistic at each candidate.
        null_distribution: The simulated statistics, or None if the p-value needed none.
    """

    statistic: float
    pvalue: float
    index: int
    label: Hashable
    f: float
    candidates: IntArray
    path: FloatArray
    null_distribution: FloatArray | None
    _index: Any

    _shown = ("statistic", "pvalue", "index", "label")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each candidate, under its label: its `position` and its `wald` statistic."""
        return make_frame(
            {"position": self.candidates, "wald": self.path}, index=labels_at(self._index, self.candidates)
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the Wald statistic of each candidate, and marks the best break."""
        title = f"Test for a break: p = {self.pvalue:.2g}"
        ax, times = row_axes(ax, self._index, self.candidates[-1] + 1, y="Wald statistic", title=title)
        ax.plot(times[self.candidates], self.path)
        ax.axvline(times[self.index], color="C3", linestyle="--", label=literal(f"best break: {_short(self.label)}"))
        ax.legend()
        return ax


class CusumTest(Result):
    """The result of `cusum_test`.

    Attributes:
        statistic: The largest |process|, relative to the shape of the boundary. It is ∞, as is the process, if the
            recursive residuals are equal but not 0.
        pvalue: The chance of so large a statistic without a break, in a long series.
        process: 0, and then the standardised partial sums of the residuals.
        boundary: The process leaves ± this exactly when the p-value is under 1 − level.
    """

    statistic: float
    pvalue: float
    process: FloatArray
    boundary: FloatArray
    _index: Any
    _rows: int

    _shown = ("statistic", "pvalue")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each number of residuals added up, from 0: `process` and `boundary`."""
        return make_frame({"process": self.process, "boundary": self.boundary})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the process between its boundaries."""
        title = f"CUSUM test: p = {self.pvalue:.2g}"
        ax, times = row_axes(ax, self._index, self._rows, y="cumulative residual", title=title)
        times = times[1 - len(self.process) :]
        ax.fill_between(times, -self.boundary[1:], self.boundary[1:], color="0.88", label="stable")
        ax.plot(times, self.process[1:], label="process")
        ax.legend()
        return ax


def _short(label: Hashable) -> str:
    return str(label).removesuffix(" 00:00:00")


def chow_test(y: Data, x: Data | None = None, *, at: int | Sequence[int]) -> ChowTest:
    """Tests for breaks at given rows: F = ((RSS₀ − RSS₁)/(r − k))/(RSS₁/(n − r)). The cost is O(n·k²).

    Here r adds up the ranks of the regimes, so a regime of fewer than k rows gives Chow's predictive test. The
    p-value holds **only for positions chosen before seeing the data**: for the best of many, use `sup_f_test`.
    It takes the errors as independent, with one variance.

    Args:
        y: The series, in the order of time.
        x: Regressors, as a vector or a table. An intercept is added in front; without x the model is a mean.
        at: The position of the first row of each new regime.

    Examples:
        >>> nns.chow_test([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12], at=5)
        ChowTest(statistic=7.69896, pvalue=0.0196283, df=(1, 10))
    """
    return ChowTest(**core.chow_test(*as_regression(y, x), dict(at=at)))


def sup_f_test(
    y: Data,
    x: Data | None = None,
    *,
    kind: Literal["sup", "ave", "exp"] = "sup",
    min_size: int | float = 0.15,
    hac: bool = False,
) -> SupFTest:
    """Tests for a break anywhere, from W = (n − 2k)(RSS₀ − RSSₜ)/RSSₜ at each row t. The cost is O(n·k²).

    The p-value allows for the length of the series and for the regressors, trends included.
    **Autocorrelation looks like a break**: use `hac=True`, or put lags of y in x.

    Args:
        y: The series, in the order of time.
        x: Regressors, as a vector or a table. An intercept is added in front; without x the model is a mean.
        kind: max W, mean W, or ln mean e^(W/2). The last two are simulated 9,999 times from a fixed seed.
        min_size: The least rows on each side: a count of at least k + 1, or a share in (0, 0.5].
        hac: Allow for autocorrelated and heteroskedastic errors. Below some hundreds of rows it rejects too often.

    Examples:
        >>> nns.sup_f_test([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12])
        SupFTest(statistic=11.5293, pvalue=0.0362029, index=9, label=9)
    """
    record, index = core.sup_f_test(*as_regression(y, x), dict(kind=kind, min_size=min_size, hac=hac)), index_of(y, x)
    label = record["index"] if index is None else index[record["index"] :][:1].tolist()[0]
    return SupFTest(**record, label=label, _index=index)


def cusum_test(
    y: Data, x: Data | None = None, *, kind: Literal["ols", "recursive"] = "ols", level: float = 0.95
) -> CusumTest:
    """Tests whether the partial sums of the residuals stray further than chance allows. The cost is O(n·k²).

    It sees a change only if that moves the mean of y, and it does not date a break. It takes the errors as
    uncorrelated.

    Args:
        y: The series, in the order of time.
        x: Regressors, as a vector or a table. An intercept is added in front; without x the model is a mean.
        kind: "ols" adds up the residuals of one fit (Ploberger and Krämer). "recursive" adds up each row's
            standardised error of prediction from the rows before it (Brown, Durbin and Evans).
        level: The chance of staying inside `boundary` without a break.

    Examples:
        >>> nns.cusum_test([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12])
        CusumTest(statistic=1.07843, pvalue=0.195186)
    """
    series, regressors = as_regression(y, x)
    record = core.cusum_test(series, regressors, dict(kind=kind, level=level))
    return CusumTest(**record, _index=index_of(y, x), _rows=len(series))
