"""What every `plot` method shares."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from nns_rs._base.containers import is_instance
from nns_rs._base.extras import require
from nns_rs._base.time_index import plain_index
from nns_rs._base.types import FloatArray, Names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS = 20_000
_MOST_TICKS = 40
_CHARACTERS_ACROSS = 42


def literal(label: object) -> str:
    """A user's name for something, escaped so that Matplotlib draws it as it stands."""
    # A legend skips labels that begin with an underscore, unless a zero-width space comes first.
    text = str(label).replace("$", r"\$")
    return f"\u200b{text}" if text.startswith("_") else text


def called(name: Hashable | None, default: str) -> Hashable:
    """A variable's name, which may well be 0, or the default if it has none."""
    return default if name is None else name


def time_label(index: Any) -> Hashable:
    """What an axis of row labels is called."""
    return called(getattr(index, "name", None), "time")


def thinned(count: int, most: int = MOST_POINTS) -> slice:
    """An even selection of so many things, if there are too many to draw."""
    return slice(None, None, -(-count // most))


def column_labels(names: Names, count: int) -> list[str]:
    """Escaped column names, or x0, x1, … where there are none."""
    return [literal(name) for name in names] if names else [f"x{column}" for column in range(count)]


def prepare_axes(ax: "Axes | None", *, x: object, y: object, title: object = "") -> "Axes":
    """The axes to draw on, new unless given, with their labels set."""
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    ax.set(xlabel=literal(x), ylabel=literal(y), title=literal(title))
    return ax


def time_axis(ax: "Axes", index: Any) -> Any:
    """Row labels as positions along the x axis: dates, which get short tick labels, numbers, or else 0, 1, …."""
    index = index if isinstance(index, np.ndarray) else plain_index(index)
    if is_instance(index, "pandas", "PeriodIndex"):
        index = index.to_timestamp()
    if index.dtype.kind == "M" or getattr(index, "inferred_type", None) in ("date", "datetime"):
        dates = require("matplotlib.dates", "plot")
        locator = dates.AutoDateLocator(tz=getattr(index, "tz", None), minticks=3, maxticks=9)
        ax.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator, tz=locator.tz))
        return np.asarray(index)
    if index.dtype.kind == "m":
        return np.asarray(index) / np.timedelta64(1, "s")
    return np.asarray(index, dtype=float) if index.dtype.kind in "iuf" else np.arange(len(index))


def row_axes(ax: "Axes | None", index: Any, length: int, *, y: object, title: str = "") -> "tuple[Axes, Any]":
    """The axes of a plot along the rows, and the place of each row on the x axis."""
    ax = prepare_axes(ax, x="row" if index is None else time_label(index), y=y, title=title)
    return ax, time_axis(ax, np.arange(length) if index is None else index)


def log_x_axis(ax: "Axes") -> None:
    """A logarithmic x axis. Its minor labels are plain numbers, since as powers of ten they run into each other."""
    ticker = require("matplotlib.ticker", "plot")
    ax.set_xscale("log")
    ax.xaxis.set_major_formatter("{x:g}")
    low, high = ax.get_xlim()
    if high < 100 * low:
        ax.xaxis.set_minor_locator(ticker.LogLocator(subs=(2, 3, 5)))
        ax.xaxis.set_minor_formatter("{x:g}")


def label_positions(ax: "Axes", labels: Sequence[str]) -> None:
    """Labels the positions 0, 1, … along the x axis: upright where they are crowded, and only some of very many."""
    ticks = range(len(labels))[thinned(len(labels), _MOST_TICKS // 2)]
    shown = labels[:: ticks.step]
    ax.set_xticks(ticks, shown, rotation=90 if len(shown) * max(map(len, shown)) > _CHARACTERS_ACROSS else 0)


def heat_map(ax: "Axes", matrix: FloatArray, names: Names, *, limits: Sequence[float], label: str) -> "Axes":
    """Draws a square matrix with a row and a column for each variable. Limits about 0 get diverging colours."""
    low, high = limits
    image = ax.imshow(matrix, vmin=low, vmax=high, cmap="RdBu_r" if low < 0 else "Blues")
    ax.figure.colorbar(image, ax=ax, label=literal(label))
    count = len(matrix)
    ticks = range(count)[thinned(count, _MOST_TICKS)]
    labels = column_labels(names, count)[:: ticks.step]
    ax.set_xticks(ticks, labels, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(ticks, labels)
    if count <= _CHARACTERS_ACROSS and count * max(len(f"{value:.2g}") for value in matrix.flat) <= _CHARACTERS_ACROSS:
        for (row, column), value in np.ndenumerate(matrix):
            colour = "white" if abs(value) > 0.6 * high else "black"
            ax.text(column, row, f"{value:.2g}", ha="center", va="center", color=colour, fontsize="small")
    return ax
