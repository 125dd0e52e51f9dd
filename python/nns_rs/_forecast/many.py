"""Forecasts of many series in one call."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nns_rs._base.containers import index_of, name_of
from nns_rs._base.inputs import Samples, Table, as_samples, as_separate
from nns_rs._base.keywords import defaults_of, with_defaults
from nns_rs._base.labels import describe_column
from nns_rs._base.plots import literal, prepare_axes, time_axis, time_label
from nns_rs._base.results import Result
from nns_rs._base.time_index import continue_index
from nns_rs._base.types import Data, FloatArray, Options, Record
from nns_rs._core import forecast as core
from nns_rs._forecast.shapes import long_frame
from nns_rs._forecast.single import arma, auto_arma
from nns_rs._series.forecast import Forecast, history_shown, make_forecast

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MODELS: dict[str, Any] = {"auto_arma": auto_arma, "arma": arma}
_MOST_DRAWN = 6


class Forecasts(Result):
    """The forecasts of many series. `forecasts[name]` is one series' `Forecast`, and iterating gives the names.

    Attributes:
        mean: The expected values, with a row a step and a column a series.
        lower: The lower bounds.
        upper: The upper bounds.
        level: The coverage, such as 0.95.
        names: The names of the series; 0, 1, … if they had none.
        index: The labels of the steps if all series share them, and otherwise None.
    """

    mean: FloatArray
    lower: FloatArray
    upper: FloatArray
    level: float
    names: tuple[Hashable, ...]
    index: Any
    _models: core.ModelsHandle
    _histories: Sequence[FloatArray] | FloatArray
    """The last values of each series."""
    _timings: list[tuple[int, Any]]
    """The length and the pandas index of each series, or of all."""

    _shown = ("mean", "level", "names")

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.names)

    def __getitem__(self, name: Hashable) -> Forecast:
        if (position := self._positions[name]) is None:
            raise ValueError(f"{name!r} is the name of several series: rename them, or read the arrays by position")
        return self._forecast(position)

    @cached_property
    def _positions(self) -> dict[Hashable, int | None]:
        """Each name's position, or None if it repeats."""
        positions: dict[Hashable, int | None] = {}
        for position, name in enumerate(self.names):
            positions[name] = None if name in positions else position
        return positions

    def _forecast(self, position: int) -> Forecast:
        paths = {field: getattr(self, field)[:, position].copy() for field in ("mean", "lower", "upper")}
        record = {**self._models.model(position), **paths, "level": self.level}
        length, index = self._timings[position % len(self._timings)]
        return make_forecast(record, self._histories[position], index, self.names[position], length)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each series and step: `mean`, `lower` and `upper`."""
        indexes = [self.index] if self.index is not None else _continued(self._timings, self.names, len(self.mean))
        return long_frame(self.names, indexes, mean=self.mean, lower=self.lower, upper=self.upper)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the first six series, each with its forecast and bounds. `forecasts[name].plot()` draws any one."""
        drawn = [self._forecast(position) for position in range(min(len(self), _MOST_DRAWN))]
        title = f"Forecasts with {100 * self.level:g}% bounds"
        across = "step ahead" if self.index is None else time_label(self.index)
        ax = prepare_axes(ax, x=across, y="value", title=title)
        for number, forecast in enumerate(drawn):
            if self.index is None:
                past, future = np.arange(1 - len(forecast._history), 1), np.arange(1, len(self.mean) + 1)
            else:
                past, future = time_axis(ax, forecast._history_index), time_axis(ax, self.index)
            ax.plot(past, forecast._history, color=f"C{number}", linewidth=1, label=literal(forecast._name))
            ax.plot(future, forecast.mean, color=f"C{number}", marker=".", linestyle="--")
            ax.fill_between(future, forecast.lower, forecast.upper, color=f"C{number}", alpha=0.2)
        ax.legend()
        return ax


def forecast_many(
    series: Data | Mapping[Any, Data],
    horizon: int,
    *,
    model: Literal["auto_arma", "arma"] = "auto_arma",
    **options: Any,
) -> Forecasts:
    """Forecasts each of many series on its own, in parallel, to the same bits as one call for each would give.

    Time and memory are linear in the number of series. An error names the series at fault.

    Args:
        series: A mapping of series, a table with a series a column, or a list or tuple with a series an item.
            Their lengths may differ.
        horizon: The number of steps.
        model: The function that forecasts each series.
        **options: That function's keywords.

    Examples:
        >>> forecasts = nns.forecast_many({"a": [1, 2, 3, 4], "b": [10, 8, 6]}, 2)
        >>> forecasts.mean
        array([[5., 4.],
               [6., 2.]])
        >>> forecasts["b"].index
        array([3, 4])
    """
    return forecast_with(core.forecast_many, series, horizon, model, options)


def forecast_with(
    compute: Callable[[Table | Samples, bool, Options], Record], series: Any, horizon: int, model: str, options: Options
) -> Forecasts:
    """`forecast_many`, with `compute` in place of its one call into Rust."""
    if not isinstance(model, str) or model not in _MODELS:
        raise ValueError(f"model must be one of 'auto_arma', 'arma', not {model!r}")
    given = with_defaults(options, defaults_of(_MODELS[model]), model)
    samples, sources = _separate(series)
    record = compute(samples, model == "auto_arma", given | {"horizon": horizon})
    steps, count = record["mean"].shape
    names, shown = samples.names or tuple(range(count)), history_shown(steps)
    histories: Sequence[FloatArray] | FloatArray
    if isinstance(samples, Table):
        histories, timings = samples.values[-shown:].T.copy(order="K"), [(len(samples.values), index_of(series))]
    else:
        histories = [values[-shown:].copy() for values in samples.samples]
        timings = [(len(values), index_of(source)) for values, source in zip(samples.samples, sources, strict=True)]
    first, *others = _continued(timings, names, steps)
    index = first if all(other is first or np.array_equal(other, first) for other in others) else None
    models = record.pop("models")
    return Forecasts(**record, names=names, index=index, _models=models, _histories=histories, _timings=timings)


def _separate(series: Any) -> tuple[Table | Samples, Sequence[Any]]:
    """The series as Rust takes them, and each as it was given, unless they are the columns of a table."""
    if isinstance(series, list | tuple):
        return as_separate(series, "series"), series
    samples_or_table = as_samples(series, "series")
    if (name := name_of(series)) is not None:
        samples_or_table = samples_or_table._replace(names=(name,))
    return samples_or_table, list(series.values()) if isinstance(series, Mapping) else ()


def _continued(timings: list[tuple[int, Any]], names: Sequence[Hashable], horizon: int) -> list[Any]:
    """The labels of each series' steps. Continuing dates is slow, so series with the same ones share the work."""
    known: dict[Hashable, tuple[Any, Any]] = {}
    futures = []
    for name, (length, index) in zip(names, timings, strict=False):
        key = length if index is None else (length, index.dtype, index.name, index[-1], getattr(index, "freq", None))
        seen, future = known.get(key, (None, None))
        if future is None or not (index is seen or index.equals(seen)):
            described = describe_column(name, "series") if len(timings) > 1 else "series"
            future = continue_index(index, length, horizon, described)
            known[key] = index, future
        futures.append(future)
    return futures
