"""The fitted regression."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.encoding import as_rows
from nns_rs._base.plots import prepare_axes
from nns_rs._base.results import brief, frame_of, lazy
from nns_rs._base.types import Data, FloatArray, IntArray
from nns_rs._core import regression as core
from nns_rs._regression.drawing import draw_points, draw_rows, name_classes
from nns_rs._regression.supervised import Supervised

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_CURVE_STEPS = 600


class Regression(Supervised):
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

    squared_correlation = lazy[float]()
    cv_r2 = lazy[float | None]()
    points = lazy[FloatArray]()
    cell = lazy[IntArray]()
    order = lazy[tuple[int | Literal["max"], ...]]()
    slopes = lazy[FloatArray | None]()
    edges = lazy[tuple[FloatArray, ...] | None]()
    neighbors = lazy[int | None]()
    weights = lazy[FloatArray | None]()
    values = lazy[NDArray[Any]]("_labels")

    def project(self, x: Data | float | str) -> FloatArray:
        """The curve's abscissa for each row: the index, or the one predictor."""
        return self._handle.project(as_rows(x, self._schema))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each point: its coordinates, and its `value`."""
        names = self.names if self.weights is None else ("index",)
        return frame_of([*names, "value"], [*self.points.T, self.values])

    def fitted_frame(self) -> "pd.DataFrame":
        """A row for each observation: the encoded columns, then `y`, `fitted`, `residuals` and `cell`."""
        return self._rows_frame(cell=self.cell)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the data with the curve or, for a grid, y against the fitted values."""
        title = f"NNS regression ({self._kind})"
        if self._kind == "grid":
            return self._plot_against(ax, self._heights("fitted"), self._heights("y"), "fitted", title)
        abscissa = self.names[0] if self._schema["names"] else "x"
        across = abscissa if self._kind == "curve" else "index of the predictors"
        ax = prepare_axes(ax, x=across, y=self._response, title=title)
        self._draw_curve(ax)
        if self.classes is not None:
            name_classes(ax, self.classes.tolist(), both_axes=False)
        return ax

    def __repr__(self) -> str:
        shown = {"points": len(self.points), "order": self.order, "neighbors": self.neighbors}
        # Showing a large grid must not start a search from each of its rows.
        if self._kind != "grid" or "r2" in self.__dict__ or self.points.size <= 100_000:
            shown["in-sample r2" if self.classes is None else "in-sample accuracy"] = self.r2
        fields = ", ".join(f"{name}={brief(value)}" for name, value in shown.items() if value is not None)
        return f"Regression({self._kind}, {fields})"

    @property
    def _kind(self) -> str:
        return "grid" if self.neighbors is not None else "curve" if self.weights is None else "index"

    def _draw_curve(self, ax: "Axes") -> None:
        points = self.points[:, 0]
        steps = np.union1d(np.linspace(points[0], points[-1], _CURVE_STEPS), points[:: len(points) // 5000 + 1])
        curve = self._handle.along(steps)
        assert curve is not None
        draw_rows(ax, self._handle.field("abscissae"), self._heights("y"))
        ax.plot(steps, self._positions(curve), color="C3", label="prediction")
        draw_points(ax, points, self._heights("values"), label="regression points")
        ax.legend(loc="best")
