"""The result of every forecaster of one series."""

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nns_rs._base.plots import called, prepare_axes, time_axis, time_label
from nns_rs._base.results import Result, freeze, make_frame
from nns_rs._base.time_index import continue_index
from nns_rs._base.types import FloatArray, IntArray, Record

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_LEAST_HISTORY = 60
_HISTORY_PER_STEP = 4


class Forecast(Result):
    """The next values of a series, with bounds that cover each step with probability `level`.

    Attributes:
        mean: The expected values.
        lower: The lower bounds.
        upper: The upper bounds.
        index: The series' dates, periods or integer labels continued; otherwise n, n + 1, ….
        level: The coverage, such as 0.95.
        periods: The seasonal periods used. This and the fields below are None where they do not apply.
        weights: The weight of each period.
        method: How each period was forecast.
        shrink: Whether each line was averaged with its mean.
        loss: The validation loss that a search reached.
        bias: What a search added to the forecast.
        errors: The validation errors of a search.
    """

    mean: FloatArray
    index: Any
    level: float
    periods: IntArray | None = None
    weights: FloatArray | None = None
    method: str | None = None
    shrink: bool | None = None
    loss: float | None = None
    bias: float | None = None
    errors: FloatArray | None = None
    _bounds: Any
    """The lower and upper bounds, or a Rust handle that computes them when they are first read."""
    _history: FloatArray
    _history_index: Any
    _name: Hashable | None

    _shown = ("mean", "lower", "upper", "level", "periods", "method")

    @property
    def lower(self) -> FloatArray:
        return self._known_bounds[0]

    @property
    def upper(self) -> FloatArray:
        return self._known_bounds[1]

    @cached_property
    def _known_bounds(self) -> tuple[FloatArray, FloatArray]:
        return freeze(self._bounds if isinstance(self._bounds, tuple) else self._bounds.field("pair"))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each step: `mean`, `lower` and `upper`."""
        return make_frame({"mean": self.mean, "lower": self.lower, "upper": self.upper}, index=self.index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the end of the series, the forecast and its bounds."""
        ax = prepare_axes(ax, x=time_label(self.index), y=called(self._name, "value"))
        future = time_axis(ax, self.index)
        ax.plot(time_axis(ax, self._history_index), self._history, color="0.3", label="observed")
        ax.plot(future, self.mean, color="C0", marker=".", label="forecast")
        # An edge keeps the band of a single step visible.
        ax.fill_between(
            future, self.lower, self.upper, color="C0", alpha=0.25, lw=2, label=f"{100 * self.level:g}% bounds"
        )
        ax.legend()
        return ax


def history_shown(horizon: int) -> int:
    """How many of the last values a forecast keeps for its plot."""
    return max(_LEAST_HISTORY, _HISTORY_PER_STEP * horizon)


def make_forecast(
    record: Record, series: FloatArray, index: Any, name: Hashable | None, length: int | None = None
) -> Forecast:
    """The forecast that Rust made from `series`, whose pandas index and name may be None.

    Given its `length`, the series may be cut to the values that are shown.
    """
    length, horizon = length or len(series), len(record["mean"])
    future = continue_index(index, length, horizon)
    history = series[-history_shown(horizon) :].copy()
    past = np.arange(length - len(history), length) if isinstance(future, np.ndarray) else index[-len(history) :]
    if "lower" in record:
        record["_bounds"] = record.pop("lower"), record.pop("upper")
    return Forecast(**record, index=future, _history=history, _history_index=past, _name=name)
