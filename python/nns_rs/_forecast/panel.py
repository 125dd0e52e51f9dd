"""Forecasts of a panel of series that may foretell each other."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nns_rs._base.containers import index_of
from nns_rs._base.inputs import Table, as_table
from nns_rs._base.labels import by_column, position_of
from nns_rs._base.plots import prepare_axes, time_axis, time_label
from nns_rs._base.results import Result
from nns_rs._base.time_index import continue_index, plain_index
from nns_rs._base.types import Data, FloatArray, IntArray, Options, Record
from nns_rs._core import forecast as core
from nns_rs._forecast.shapes import Ints, long_frame
from nns_rs._series.forecast import history_shown

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class PanelForecast(Result):
    """The forecast of a panel. Each array has its columns, and a row for each step, or in a nowcast each row as well.

    Attributes:
        mean: The expected values.
        lower: The lower bounds.
        upper: The upper bounds.
        univariate: The forecast of each column alone.
        multivariate: That forecast with all of the predicted surprises added.
        level: The coverage, such as 0.95.
        index: The labels of the rows.
        names: The names of the columns; 0, 1, … if they had none.
        steps: The usual number of rows between each column's observations.
        relevant: For each column, the sorted pairs (column position, lag) that predicted it.
    """

    mean: FloatArray
    lower: FloatArray
    upper: FloatArray
    univariate: FloatArray
    multivariate: FloatArray
    level: float
    index: Any
    names: tuple[Hashable, ...]
    steps: IntArray
    relevant: list[list[tuple[int, int]]]
    _history: FloatArray
    _times: Any
    """The labels of the rows of `_history`, and then of the steps."""

    _shown = ("mean", "level", "names", "steps")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each column and time: `mean`, `lower`, `upper`, `univariate` and `multivariate`."""
        fields = ("mean", "lower", "upper", "univariate", "multivariate")
        return long_frame(self.names, [self.index], **{field: getattr(self, field) for field in fields})

    def plot(self, ax: "Axes | None" = None, *, column: Hashable | None = None) -> "Axes":
        """Draws the end of one `column` (a name or a position, by default the first) with its forecasts."""
        position = 0 if column is None else position_of(column, self.names, len(self.names), "column")
        ax = prepare_axes(ax, x=time_label(self.index), y=self.names[position])
        times, history = time_axis(ax, self._times), self._history[:, position]
        observed = np.flatnonzero(~np.isnan(history))
        ax.plot(times[observed], history[observed], color="0.3", marker=".", label="observed")
        ahead = min(len(self.mean), len(times) - observed.max(initial=0))
        future, rows = times[-ahead:], (slice(-ahead, None), position)
        ax.plot(future, self.mean[rows], color="C0", marker=".", label="forecast")
        ax.plot(future, self.univariate[rows], color="C1", linestyle="--", linewidth=1, label="alone")
        label = f"{100 * self.level:g}% bounds"
        ax.fill_between(future, self.lower[rows], self.upper[rows], color="C0", alpha=0.25, lw=2, label=label)
        ax.legend()
        return ax


def var_forecast(
    x: Data,
    horizon: int,
    *,
    lags: int | Sequence[Ints] = 1,
    weights: Literal["equal", "relevance"] = "equal",
    period: int | Sequence[int | None] | None = None,
    nonnegative: bool | None = None,
    level: float = 0.95,
) -> PanelForecast:
    """Forecasts each of p columns as `auto_arma` does, and corrects it by the recent surprises of all of them.

    A surprise is a column's one-step error. Each coming one is predicted from up to five lagged ones, chosen stepwise,
    as the average of a least-squares fit and an NNS regression. The cost is O(np²·lags²) beyond the single forecasts.

    Args:
        x: A complete table of at least 2 rows and 2 columns. A regular time index goes on into the forecast.
        horizon: The number of steps, up to a million.
        lags: k means 1, …, k for every column. Or one entry a column: such a number, or a list of exact lags.
            No lag may pass 10,000.
        weights: How much of a predicted surprise the mean takes: half, or with "relevance" the share of its predictors
            that are other columns.
        period: The season of all columns, or of each. None finds it.
        nonnegative: Raise negative forecasts and bounds to 0. By default, in each column with no negative value.
        level: The coverage of the bounds.

    Examples:
        >>> walk = np.random.default_rng(1).normal(size=101).cumsum()
        >>> nns.var_forecast(np.column_stack([walk[:-1], walk[1:]]), 2).relevant[0]
        [(1, 1)]
    """
    options = dict(horizon=horizon, lags=lags, weights=weights, period=period, nonnegative=nonnegative, level=level)
    return _forecast(core.var_forecast, x, options)


def nowcast(
    x: Data,
    horizon: int = 0,
    *,
    lags: int | Sequence[Ints] = 1,
    weights: Literal["equal", "relevance"] = "relevance",
    period: int | Sequence[int | None] | None = None,
    nonnegative: bool | None = None,
    level: float = 0.95,
) -> PanelForecast:
    """Estimates what is not yet published in a panel of mixed frequencies, from what is.

    It is `var_forecast` with each column on its own step, and with the same period's surprises of the other columns as
    predictors too. The result has every row of x and `horizon` more. Observed values come back as they are. Earlier
    gaps are filled linearly and have NaN for bounds, and rows before a column's first observation stay NaN.

    Args:
        x: A table at the highest frequency, with missing values where nothing is published. A quarterly figure
            stands in the last row of its quarter. Each column needs at least 2 values.
        horizon: The number of rows to add.
        lags: As in `var_forecast`, counted in the steps of the column that is predicted.
        weights: As in `var_forecast`.
        period: The season of all columns, or of each, in its own steps. None finds it.
        nonnegative: As in `var_forecast`.
        level: The coverage of the bounds.

    Examples:
        >>> nns.nowcast([[1, 10], [2, None], [3, 30], [4, None]]).mean[:, 1]
        array([10., 20., 30., 40.])
    """
    options = dict(horizon=horizon, lags=lags, weights=weights, period=period, nonnegative=nonnegative, level=level)
    return _forecast(core.nowcast, x, options)


def _forecast(compute: Callable[[Table, Options], Record], x: Data, options: Options) -> PanelForecast:
    table = as_table(x, "x", allow_vector=False)
    ordered = {name: by_column(options[name], table.names, name) for name in ("lags", "period")}
    record, horizon = compute(table, options | ordered), int(options["horizon"])
    (rows, columns), index = table.values.shape, index_of(table.source)
    future = continue_index(index, rows, horizon)
    times = np.arange(rows + horizon) if isinstance(future, np.ndarray) else plain_index(index).append(future)
    start = max(0, rows - history_shown(horizon) * int(record["steps"].max()))
    record["relevant"] = [list(pairs) for pairs in record["relevant"]]
    return PanelForecast(
        **record,
        index=future if len(record["mean"]) == horizon else times,
        names=table.names or tuple(range(columns)),
        _history=table.values[start:].copy(),
        _times=times[start:].copy(),
    )
