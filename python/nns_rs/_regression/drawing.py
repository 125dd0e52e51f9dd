"""The marks that partitions and regressions are drawn with."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nns_rs._base.plots import MOST_POINTS, literal, thinned
from nns_rs._base.types import FloatArray, IntArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_TICKS = 30


def draw_rows(ax: "Axes", x: FloatArray, y: FloatArray, *, groups: IntArray | None = None) -> None:
    """Scatters the observations, or an even selection of very many."""
    shown = thinned(len(x))
    label = "observations" if shown.step == 1 else f"1 in {shown.step} observations"
    style = {"color": "C0"} if groups is None else {"c": groups[shown] % 10, "cmap": "tab10", "vmin": 0, "vmax": 9}
    ax.scatter(x[shown], y[shown], s=12, alpha=0.45, linewidths=0, label=label, **style)


def draw_points(ax: "Axes", x: FloatArray, y: FloatArray, *, label: str) -> None:
    """Marks the points that stand for cells, unless they would hide the rows."""
    if len(x) <= MOST_POINTS:
        ax.scatter(x, y, s=22 if len(x) < 100 else 6, color="black", marker="D", linewidths=0, zorder=3, label=label)


def draw_confusion(ax: "Axes", fitted: IntArray, actual: IntArray) -> None:
    """Draws how often each class was given each label, by the area of a disc and as a number."""
    (across, up), counts = np.unique([fitted, actual], axis=1, return_counts=True)
    ax.scatter(across, up, s=200 + 1400 * counts / counts.max(), alpha=0.35, linewidths=0)
    if len(counts) <= 4 * _MOST_TICKS:
        for x, y, count in zip(across, up, counts, strict=True):
            ax.text(x, y, str(count), ha="center", va="center")


def name_classes(ax: "Axes", classes: Sequence[object], *, both_axes: bool) -> None:
    """Writes the class labels at positions 0, 1, … of the y axis, or of both."""
    ticks = range(len(classes))[thinned(len(classes), _MOST_TICKS)]
    for axis in (ax.xaxis, ax.yaxis) if both_axes else (ax.yaxis,):
        axis.set_ticks(ticks, [literal(classes[tick]) for tick in ticks])
    limits = (-0.5, len(classes) - 0.5)
    ax.set(ylim=limits, **({"xlim": limits} if both_axes else {}))
