"""Partial derivatives from local polynomials."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nns_rs._base.containers import index_of, is_frame, name_of
from nns_rs._base.encoding import as_predictors, as_rows, categorical_option, own_names
from nns_rs._base.extras import require
from nns_rs._base.inputs import as_vector
from nns_rs._base.labels import check_aligned, position_of
from nns_rs._base.plots import called, column_labels, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray
from nns_rs._core import derivatives as core
from nns_rs._derivatives.derivative import as_values, draw_slopes

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class PartialDerivative(Result):
    """The result of `partial_derivative`, at m points of p encoded columns.

    Attributes:
        points: The points, as (m, p).
        first: ∂y/∂x_j, as (m, p).
        second: ∂²y/∂x_j², as (m, p); None at degree 1.
        mixed: ∂²y/∂x_i∂x_j, as (m, p, p), with `second` on the diagonal; None at degree 1.
        average: The mean of `first` over the points: at the training rows, each column's average marginal effect.
        names: The names of the encoded columns.
        neighbors: The size of a neighbourhood. The number of rows means one global fit.
        vary: The position of the column that was varied, if one was.
    """

    points: FloatArray
    first: FloatArray
    second: FloatArray | None
    mixed: FloatArray | None
    average: FloatArray
    names: tuple[Hashable, ...]
    neighbors: int
    vary: int | None
    _y_name: Hashable | None
    _index: Any
    _shown = ("names", "average", "first", "neighbors")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each point. The columns `point`, `first` and `second` each hold one for every name."""
        parts = {"point": self.points, "first": self.first, "second": self.second}
        tables = {part: table for part, table in parts.items() if table is not None}
        names = [(part, name) for part in tables for name in self.names]
        labels = require("pandas", "pandas").MultiIndex.from_tuples(names)
        return make_frame(np.hstack(list(tables.values())), index=self._index, columns=labels)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the slope along the varied or the only column; else each column's average slope and its spread."""
        slope = f"slope of {called(self._y_name, 'y')}"
        if self.vary is not None or len(self.names) == 1:
            column = self.vary or 0
            ax = prepare_axes(ax, x=self.names[column], y=slope)
            draw_slopes(ax, self.points[:, column], self.first[:, column])
            return ax
        ax = prepare_axes(ax, x=f"{slope}, per unit of the column", y="")
        places = np.arange(len(self.names))
        ax.axvline(0, color="0.7", linewidth=1)
        if len(self.first) > 1:
            low, high = np.quantile(self.first, [0.1, 0.9], axis=0)
            ax.hlines(places, low, high, linewidth=5, alpha=0.4, label="middle 80% of the points")
        ax.plot(self.average, places, "o", color="C3", label="average")
        ax.set_yticks(places, column_labels(self.names, len(places)))
        ax.set_ylim(len(places) - 0.5, -0.5)
        ax.legend(loc="best")
        return ax


def partial_derivative(
    x: Data,
    y: Data,
    *,
    at: Literal["rows", "mean", "median", "last"] | float | Data = "rows",
    vary: int | str | None = None,
    degree: Literal[1, 2] = 2,
    neighbors: int | None = None,
) -> PartialDerivative:
    """The slopes ∂y/∂x_j and the curvatures ∂²y/∂x_i∂x_j of every column, at each point.

    They are those of a polynomial fitted to the k nearest rows with the weights (1 − (d/ρ)³)³, where d is the
    distance in standardised columns and ρ that of the next row. With q terms a point costs O(kq²), and k grows
    with n: beyond some 20,000 rows, pass a sample of them as `at`.

    Args:
        x: One predictor, or a table. A categorical column becomes a 0/1 column for each level but the first, whose
            slope is that level's difference from the first.
        y: A number for each row.
        at: The training "rows", the "mean" or "median" of each column, the "last" row, or rows as for a model's
            `predict`. With `vary`, a number or a vector of values of that column.
        vary: The name or position of an encoded column. The others are averaged over up to 50 training rows.
        degree: 2 fits quadratics. 1 fits planes, which need fewer rows and give no curvatures.
        neighbors: k. By default the errors on rows that are left out choose it.

    Examples:
        >>> a, b = np.random.default_rng(0).uniform(size=(2, 100))
        >>> found = nns.partial_derivative(np.column_stack([a, b]), 3 * a + a * b, at=[0.5, 0.25])
        >>> found.first.round(6), found.mixed[:, 0, 1].round(6)
        (array([[3.25, 0.5 ]]), array([1.]))
    """
    check_aligned(x=x, y=y)
    table, schema = as_predictors(x)
    rows = values = index = None
    if isinstance(at, str):
        if vary is not None:
            raise ValueError(f"with vary, at must be a number or a vector of values for that column, not {at!r}")
        index = index_of(x, y) if at == "rows" else None
    elif vary is None:
        rows = as_rows(at, schema, "at")
        index = index_of(at) if is_frame(at) else None
    else:
        values = as_values(at)
        if vary in (names := schema["names"] or ()):
            # A frame's columns may be named by numbers, and a name comes before a position.
            vary = str(names[position_of(vary, names, len(names), "vary")])
    options = dict(at=at, degree=degree, neighbors=neighbors, categorical=categorical_option(schema))
    found = core.partial_derivative(table, as_vector(y, "y"), rows, values, vary, options)
    found["names"] = own_names(found["names"], schema)
    return PartialDerivative(**found, _y_name=name_of(y), _index=index)
