"""What a regression and an ensemble of regressions have in common: labels in, and labels out."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.containers import index_of, name_of
from nns_rs._base.encoding import Schema, as_rows, own_names
from nns_rs._base.interval import Interval
from nns_rs._base.plots import called, prepare_axes
from nns_rs._base.results import Result, frame_of, lazy
from nns_rs._base.types import Data, FloatArray, Record
from nns_rs._regression.drawing import draw_confusion, draw_rows, name_classes
from nns_rs._regression.response import Response

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from nns_rs._core.ensembles import StackHandle
    from nns_rs._core.regression import RegressionHandle


class Supervised(Result):
    """A model of a quantity or of class labels."""

    _handle: "RegressionHandle | StackHandle"
    _schema: Schema
    _y_name: Hashable | None
    _index: Any
    classes: NDArray[Any] | None

    fitted = lazy[NDArray[Any]]("_labels")
    residuals = lazy[FloatArray]()
    r2 = lazy[float]()
    rmse = lazy[float]()
    accuracy = lazy[float | None]()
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
        """Bounds for a new observation at each row, from the errors on rows held out in cross-validation.

        The width is the same at every x, and the coverage is an average over rows like the training rows.
        """
        return Interval(**self._handle.predict_interval(as_rows(x, self._schema), dict(level=level)))

    def fitted_frame(self) -> "pd.DataFrame":
        """A row for each observation: the encoded columns, then `y`, `fitted` and `residuals`."""
        return self._rows_frame()

    @property
    def _response(self) -> Hashable:
        return called(self._y_name, "y")

    def _positions(self, numbers: FloatArray) -> NDArray[Any]:
        """Rust's class numbers as positions in `classes`; quantities as they are."""
        return numbers if self.classes is None else np.searchsorted(self._classes, numbers)

    def _labels(self, numbers: FloatArray) -> NDArray[Any]:
        return numbers if self.classes is None else self.classes[self._positions(numbers)]

    def _own_names(self, encoded: tuple[str, ...]) -> tuple[Hashable, ...]:
        return own_names(encoded, self._schema)

    def _heights(self, field: str) -> NDArray[Any]:
        return self._positions(self._handle.field(field))

    def _rows_frame(self, **more: NDArray[Any]) -> "pd.DataFrame":
        last = dict(y=self._labels(self._handle.field("y")), fitted=self.fitted, residuals=self.residuals, **more)
        return frame_of([*self.names, *last], [*self._handle.field("columns"), *last.values()], self._index)

    def _plot_against(self, ax: "Axes | None", fitted: NDArray[Any], y: NDArray[Any], kind: str, title: str) -> "Axes":
        """Draws y against a `kind` of prediction. Classes come as their positions."""
        ax = prepare_axes(ax, x=f"{kind} {self._response}", y=self._response, title=title)
        if self.classes is not None:
            draw_confusion(ax, fitted, y)
            name_classes(ax, self.classes.tolist(), both_axes=True)
            return ax
        draw_rows(ax, fitted, y)
        ax.axline((y[0], y[0]), slope=1, color="C3", label="exact fit")
        ax.legend(loc="upper left")
        return ax


def model_fields(
    handle: "RegressionHandle | StackHandle", x: Data, y: Data, schema: Schema, response: Response
) -> Record:
    """The fields of the `Supervised` model that Rust has fitted to x and y."""
    return dict(
        _handle=handle,
        _schema=schema,
        _y_name=name_of(y),
        _index=index_of(x, y),
        classes=response.classes(handle.field("classes")),
    )
