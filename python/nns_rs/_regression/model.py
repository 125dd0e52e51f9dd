"""The fitted regression."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.encoding import Schema, as_rows, own_names
from nns_rs._base.interval import Interval
from nns_rs._base.plots import prepare_axes
from nns_rs._base.results import Result, brief, lazy, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray
from nns_rs._core import regression as core
from nns_rs._regression.drawing import draw_confusion, draw_points, draw_rows, name_classes

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_CURVE_STEPS = 600


class Regression(Result):
    """A fitted `regression`: a curve, a curve over an index, or a grid. A field that does not apply is None.

    Fitted values and scores are computed when first read. All scores but `cv_r2` are in-sample, and a grid's
    row is usually its own nearest point, so they flatter.

    Attributes:
        fitted: The predictions at the training rows.
        residuals: y − fitted; for classification, 1.0 for a miss and else 0.0.
        r2: 1 − RSS/TSS, in-sample; for classification, the accuracy.
        squared_correlation: That of y and `fitted`; for classification, the accuracy.
        cv_r2: 1 − RSS/TSS on the held-out rows of five folds.
        rmse: The root of the mean squared residual.
        accuracy: The share of training rows that are classified right.
        points: The regression points: shape (m, 1) for a curve, and (m, columns) for a grid.
        values: The response or the label at each point.
        cell: Each training row's segment of the curve, or its row of a grid's `points`.
        order: The orders asked for or chosen: one for a curve, and one a column for a grid.
        slopes: The slopes between a curve's points, so `slopes[cell]` is each row's gradient.
        edges: The edges of each column of a grid.
        neighbors: The number of points behind each prediction of a grid.
        weights: The weight of each encoded column in an index.
        names: The names of the encoded columns.
        classes: The class labels, in the order of the columns of `predict_proba`.
    """

    _handle: core.RegressionHandle
    _schema: Schema
    _y_name: Hashable | None
    _index: Any
    classes: NDArray[Any] | None

    residuals = lazy[FloatArray]()
    r2 = lazy[float]()
    squared_correlation = lazy[float]()
    cv_r2 = lazy[float | None]()
    rmse = lazy[float]()
    accuracy = lazy[float | None]()
    points = lazy[FloatArray]()
    cell = lazy[IntArray]()
    order = lazy[tuple[int | Literal["max"], ...]]()
    slopes = lazy[FloatArray | None]()
    edges = lazy[tuple[FloatArray, ...] | None]()
    neighbors = lazy[int | None]()
    weights = lazy[FloatArray | None]()
    fitted = lazy[NDArray[Any]]("_labels")
    values = lazy[NDArray[Any]]("_labels")
    names = lazy[tuple[Hashable, ...]]("_own_names")
    _classes = lazy[FloatArray]()

    def predict(self, x: Data | float | str) -> NDArray[Any]:
        """A number for each row, or a label out of `classes`.

        A data frame's columns are matched by name. A scalar or a vector is rows of the one predictor, or else
        one row.
        """
        return self._labels(self._handle.predict(as_rows(x, self._schema)))

    def predict_proba(self, x: Data | float | str) -> FloatArray:
        """The probability of each of the `classes` for each row, as (rows, classes)."""
        return self._handle.predict_proba(as_rows(x, self._schema))

    def predict_interval(self, x: Data | float | str, *, level: float = 0.95) -> Interval:
        """Bounds for a new observation at each row, from the errors on the held-out rows of five folds.

        The width is the same at every x, and the coverage is an average over rows like the training rows.
        """
        return Interval(**self._handle.predict_interval(as_rows(x, self._schema), dict(level=level)))

    def project(self, x: Data | float | str) -> FloatArray:
        """The curve's abscissa for each row: the index, or the one predictor."""
        return self._handle.project(as_rows(x, self._schema))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each point: its coordinates, and its `value`."""
        names = self.names if self.weights is None else ("index",)
        return _frame([*names, "value"], [*self.points.T, self.values])

    def fitted_frame(self) -> "pd.DataFrame":
        """A row for each observation: the encoded columns, then `y`, `fitted`, `residuals` and `cell`."""
        y = self._labels(self._handle.field("y"))
        columns = [*self._handle.field("columns"), y, self.fitted, self.residuals, self.cell]
        return _frame([*self.names, "y", "fitted", "residuals", "cell"], columns, self._index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the data with the curve or, for a grid, y against the fitted values."""
        name = "y" if self._y_name is None else self._y_name
        abscissa = self.names[0] if self._schema["names"] else "x"
        across = {"curve": abscissa, "index": "index of the predictors", "grid": f"fitted {name}"}[self._kind]
        ax = prepare_axes(ax, x=across, y=name, title=f"NNS regression ({self._kind})")
        if self._kind == "grid":
            self._draw_against_fitted(ax)
        else:
            self._draw_curve(ax)
        if self.classes is not None:
            name_classes(ax, self.classes.tolist(), both_axes=self._kind == "grid")
        return ax

    def __repr__(self) -> str:
        shown = {"points": len(self.points), "order": self.order, "neighbors": self.neighbors}
        # Showing a large grid must not start a search from each of its rows.
        if self._kind != "grid" or "r2" in self.__dict__ or self.points.size <= 100_000:
            shown["in-sample r2" if self.classes is None else "in-sample accuracy"] = self.r2  # type: ignore[assignment]
        fields = ", ".join(f"{name}={brief(value)}" for name, value in shown.items() if value is not None)
        return f"Regression({self._kind}, {fields})"

    @property
    def _kind(self) -> str:
        return "grid" if self.neighbors is not None else "curve" if self.weights is None else "index"

    def _positions(self, numbers: FloatArray) -> NDArray[Any]:
        """Rust's class numbers as positions in `classes`; quantities as they are."""
        return numbers if self.classes is None else np.searchsorted(self._classes, numbers)

    def _labels(self, numbers: FloatArray) -> NDArray[Any]:
        return numbers if self.classes is None else self.classes[self._positions(numbers)]

    def _own_names(self, encoded: tuple[str, ...]) -> tuple[Hashable, ...]:
        return own_names(encoded, self._schema)

    def _heights(self, field: str) -> NDArray[Any]:
        return self._positions(self._handle.field(field))

    def _draw_curve(self, ax: "Axes") -> None:
        points = self.points[:, 0]
        steps = np.union1d(np.linspace(points[0], points[-1], _CURVE_STEPS), points[:: len(points) // 5000 + 1])
        curve = self._handle.along(steps)
        assert curve is not None
        draw_rows(ax, self._handle.field("abscissae"), self._heights("y"))
        ax.plot(steps, self._positions(curve), color="C3", label="prediction")
        draw_points(ax, points, self._heights("values"), label="regression points")
        ax.legend(loc="best")

    def _draw_against_fitted(self, ax: "Axes") -> None:
        fitted, y = self._heights("fitted"), self._heights("y")
        if self.classes is not None:
            draw_confusion(ax, fitted, y)
            return
        draw_rows(ax, fitted, y)
        ax.axline((y[0], y[0]), slope=1, color="C3", label="exact fit")
        ax.legend(loc="upper left")


def _frame(names: list[Hashable], columns: list[NDArray[Any]], index: Any = None) -> "pd.DataFrame":
    """A table whose names may repeat, as when a predictor is itself called `y`."""
    return make_frame(dict(enumerate(columns)), index=index).set_axis(names, axis="columns")
