"""The result of a bootstrap."""

import warnings
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from nns_rs._base.containers import index_of, name_of
from nns_rs._base.extras import require
from nns_rs._base.inputs import Table, as_table
from nns_rs._base.labels import position_of
from nns_rs._base.plots import called, literal, prepare_axes, time_axis, time_label
from nns_rs._base.results import Result, freeze, make_frame
from nns_rs._base.types import FloatArray, Names, Options, Record
from nns_rs._core import bootstrap as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_DRAWN = 40


class Bootstrap(Result):
    """Replicates of a series of n values. For a table, each array but `rho` gains a last axis of columns.

    Attributes:
        replicates: The replicates, as (count, n).
        ensemble: Their mean, as (n,).
        rho: Each replicate's target, or None if there was none.
        slope: The trend fitted to the series, per step.
        original: A copy of the series.
        metric: The measure of association.
        detrend: 1 if the series' line was removed, and 0 if only its mean was.
        names: The column names of a table, or None.
        index: The row labels of pandas data, or None.
    """

    replicates: FloatArray
    ensemble: FloatArray
    rho: FloatArray | None
    slope: float | FloatArray
    original: FloatArray
    metric: str
    detrend: int
    names: Names
    index: Any
    _label: Hashable | None
    _achieved: FloatArray | None

    _shown = ("replicates", "rho", "metric", "slope", "names")

    @property
    def achieved(self) -> FloatArray:
        """The metric between each replicate and the series, both detrended. Without `rho` it is computed on demand."""
        if self._achieved is None:
            flat = np.atleast_3d(self.replicates).transpose(0, 2, 1).ravel()
            found = core.achieved(as_table(self.original, "x"), flat, dict(metric=self.metric, detrend=self.detrend))
            self.__dict__["_achieved"] = freeze(found[:, 0] if self.original.ndim == 1 else found)
        achieved: FloatArray = self.__dict__["_achieved"]
        return achieved

    def to_frame(self) -> "pd.DataFrame":
        """A row for each time and a column for each replicate. A table's columns are (variable, replicate)."""
        pandas, count = require("pandas", "pandas"), len(self.replicates)
        if self.original.ndim == 1:
            return make_frame(self.replicates.T, index=self.index, columns=pandas.RangeIndex(count, name="replicate"))
        variables = pandas.Index(self.names or range(self.original.shape[1]), tupleize_cols=False)
        columns = pandas.MultiIndex.from_product([variables, range(count)], names=["variable", "replicate"])
        values = self.replicates.transpose(1, 2, 0).reshape(len(self.original), -1)
        return make_frame(values, index=self.index, columns=columns)

    def plot(self, ax: "Axes | None" = None, *, column: Hashable = 0) -> "Axes":
        """Draws the series, the ensemble and up to 40 evenly spaced replicates, coloured by their targets.

        Args:
            ax: The axes to draw on.
            column: For a table, the name or the position of the column to draw.
        """
        original, ensemble = (values.reshape(len(values), -1) for values in (self.original, self.ensemble))
        at = position_of(column, self.names, original.shape[1], "column")
        label = self.names[at] if self.names else called(self._label, "value")
        ax = prepare_axes(ax, x=time_label(self.index), y=label, title="Maximum entropy bootstrap")
        times = np.arange(len(original)) if self.index is None else time_axis(ax, self.index)
        count = len(self.replicates)
        rows = np.linspace(0, count - 1, min(count, _MOST_DRAWN)).round().astype(int)
        lines = ax.plot(times, np.atleast_3d(self.replicates)[rows, :, at].T, color="0.6", linewidth=0.5, alpha=0.6)
        if self.rho is not None and self.rho.min() < self.rho.max():
            colours = require("matplotlib.cm", "plot").ScalarMappable(cmap="coolwarm")
            for line, colour in zip(lines, colours.to_rgba(self.rho[rows]), strict=True):
                line.set_color(colour)
            ax.figure.colorbar(colours, ax=ax, label=literal(f"target ({self.metric})"))
        else:
            lines[0].set_label("replicates")
        ax.plot(times, ensemble[:, at], color="C2", linewidth=1.5, label="ensemble")
        ax.plot(times, original[:, at], color="black", linewidth=1, label="original")
        ax.legend(loc="upper left")
        return ax


def make_bootstrap(table: Table, reply: tuple[tuple[float, float] | None, Record], options: Options) -> Bootstrap:
    """Labels what Rust returned, and warns the caller's caller if targets were missed."""
    shortfall, fields = reply
    if shortfall:
        warnings.warn(
            "over a tenth of the replicates miss rho by more than 0.05: "
            f"the {options['metric']} achieved runs from {shortfall[0]:.3f} to {shortfall[1]:.3f}",
            RuntimeWarning,
            stacklevel=3,
        )
    fields.update(original=table.values.copy(), _achieved=fields.pop("achieved"))
    if table.is_vector:
        per_column = [key for key in ("replicates", "ensemble", "original", "_achieved") if fields[key] is not None]
        fields.update({key: fields[key][..., 0] for key in per_column}, slope=fields["slope"].item())
    fields.update(metric=options["metric"], detrend=options["detrend"])
    return Bootstrap(**fields, names=table.names, index=index_of(table.source), _label=name_of(table.source))
