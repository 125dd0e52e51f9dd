"""Kernel density estimates."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Literal

import numpy as np

from nns_rs._base.encoding import Schema, as_numeric_predictors, as_rows, variable_names
from nns_rs._base.inputs import as_seed, optional_vector
from nns_rs._base.labels import by_column, check_aligned
from nns_rs._base.plots import literal, prepare_axes, thinned
from nns_rs._base.results import Result, lazy, make_frame
from nns_rs._base.types import Data, FloatArray, Options, Seed
from nns_rs._core import local_smoothers as core
from nns_rs._smoothers.kernel import Kernel
from nns_rs._smoothers.model import scatter

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MESH = 80
_MOST_TICKS = 2000


class Density(Result):
    """An estimated density. The columns of a frame that it is asked about are matched by name.

    Attributes:
        bandwidth: The kernel's standard deviation in each column.
    """

    _handle: core.DensityHandle
    _schema: Schema

    _shown = ("bandwidth",)

    bandwidth = lazy[FloatArray]()

    def pdf(self, x: Data | float) -> FloatArray:
        """The exact density at each row of x. With many columns it can pass the range of floats: use `logpdf`."""
        return self._handle.pdf(as_rows(x, self._schema))

    def logpdf(self, x: Data | float) -> FloatArray:
        """Its logarithm: finite however far out under the Gaussian kernel, and −∞ beyond the reach of the others."""
        return self._handle.logpdf(as_rows(x, self._schema))

    def cdf(self, x: Data | float) -> FloatArray:
        """The exact probability of a value up to each of x, for a density of one column."""
        return self._handle.cdf(as_rows(x, self._schema))

    def grid(self, size: int = 512) -> tuple[FloatArray, FloatArray]:
        """Even points over the data and three bandwidths more on each side, and the density at them.

        It is for one column. Under the Gaussian kernel it bins a large sample, and may be off by 1e-4 of the peak.
        """
        return self._handle.grid(dict(size=size))

    def sample(self, count: int, *, seed: Seed = None) -> FloatArray:
        """Draws from the density: a vector for one column, and otherwise a row a draw."""
        draws = self._handle.sample(dict(count=count, seed=as_seed(seed)))
        return draws[:, 0] if draws.shape[1] == 1 else draws

    def to_frame(self) -> "pd.DataFrame":
        """A row for each column: its `bandwidth`."""
        return make_frame(dict(bandwidth=self.bandwidth), index=self._names())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the density over the data: a curve for one column, contours for two, and else each column's own."""
        columns, names = self._handle.data(), self._names()
        if len(columns) == 2:
            ax = prepare_axes(ax, x=names[0], y=names[1], title="Kernel density")
            margins = zip(columns, 2 * self.bandwidth, strict=True)
            mesh = np.meshgrid(*(np.linspace(x.min() - margin, x.max() + margin, _MESH) for x, margin in margins))
            heights = self.pdf(np.column_stack([side.ravel() for side in mesh])).reshape(_MESH, _MESH)
            ax.figure.colorbar(ax.contourf(*mesh, heights, levels=10, cmap="Blues"), ax=ax, label="density")
            scatter(ax, *columns)
            return ax
        ax = prepare_axes(ax, x=names[0] if len(columns) == 1 else "value", y="density", title="Kernel density")
        if len(columns) == 1:
            ax.plot(*self.grid())
            ticks = columns[0][thinned(len(columns[0]), _MOST_TICKS)]
            ax.plot(ticks, np.zeros(len(ticks)), "|", color="0.4", alpha=0.4)
            return ax
        for x, name, bandwidth in zip(columns, names, self.bandwidth, strict=True):
            margin = kernel_density(x, bandwidth=bandwidth, weights=self._handle.field("weights"))
            ax.plot(*margin.grid(), label=literal(name))
        ax.legend()
        return ax

    def _names(self) -> list[Hashable]:
        return variable_names(self._schema["names"], len(self.bandwidth))


def kernel_density(
    x: Data,
    *,
    bandwidth: float | Data | Literal["sheather-jones", "silverman", "scott"] | None = None,
    kernel: Kernel = "gaussian",
    weights: Data | None = None,
) -> Density:
    """Estimates a density as Σ w·K((v − x)/h)/(h·Σw): a weighted mean of kernels, one on each row.

    With one column, a bandwidth rule and `grid` cost O(n), and `pdf` at m points O(n + m) after sorting. With more,
    `pdf` costs O(n·m).

    Args:
        x: One sample, or a table that is one joint sample.
        bandwidth: The kernel's standard deviation h in the units of x, for each column or for all; or a rule.
            "sheather-jones" (R's `bw.SJ`) is the default for one column, and "silverman" is R's `bw.nrd0`. "scott"
            is SciPy's, and the default for a table: its kernel has the correlations of the data.
        kernel: The shape of K. A table needs the Gaussian.
        weights: The weight of each row. A rule takes n as (Σw)²/Σw².

    Examples:
        >>> density = nns.kernel_density([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12])
        >>> density.bandwidth
        array([2.614])
    """
    check_aligned(x=x, weights=weights)
    table, schema = as_numeric_predictors(x)
    options: Options = dict(bandwidth=by_column(bandwidth, table.names, "bandwidth"), kernel=kernel)
    return Density(_handle=core.kernel_density(table, optional_vector(weights, "weights"), options), _schema=schema)
