"""The one shape of every fitted smoother."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nns_rs._base.containers import index_of, name_of
from nns_rs._base.encoding import Schema, as_numeric_predictors, as_rows, variable_names
from nns_rs._base.inputs import Table
from nns_rs._base.interval import Interval
from nns_rs._base.labels import check_aligned
from nns_rs._base.plots import called, prepare_axes, thinned
from nns_rs._base.results import Result, brief, frame_of, lazy
from nns_rs._base.types import Data, FloatArray

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from nns_rs._core.smoothers import BandedHandle, SmootherHandle

CURVE_POINTS = 400


class Labels(Schema):
    """What the user called the predictors, the response and the rows."""

    response: Hashable | None
    index: Any


def labels_of(schema: Schema, x: object, y: object) -> Labels:
    """The labels of a model of y on x."""
    return Labels(names=schema["names"], levels=schema["levels"], response=name_of(y), index=index_of(x, y))


def numeric_predictors(x: Data, y: Data, weights: Data | None = None) -> tuple[Table, Labels]:
    """The predictors, which must be numbers on the same rows as y and the weights, and the model's labels."""
    check_aligned(x=x, y=y, weights=weights)
    table, schema = as_numeric_predictors(x)
    return table, labels_of(schema, x, y)


class Smoother(Result):
    """A fitted curve or surface. Below, n counts the rows of positive weight, and RSS = Σw(y − ŷ)².

    Attributes:
        fitted: ŷ, in the order of the training rows.
        residuals: y − ŷ.
        r2: 1 − RSS/Σw(y − ȳ)², in sample; 1 for a constant y.
        edf: The effective degrees of freedom: the trace of L, where ŷ = Ly.
        sigma: The standard deviation of the noise, √(RSS/(n − edf)) unless the model says otherwise.
        log_likelihood: That of Gaussian noise unless the model says otherwise. It is infinite for an exact fit.
        aic: −2 log L + 2K, with K = edf + 1.
        aicc: AIC + 2K(K + 1)/(n − K − 1), or infinity if n ≤ K + 1.
        bic: −2 log L + K ln n.
    """

    _handle: "SmootherHandle"
    _labels: Labels

    _title: ClassVar[str] = ""
    """The title of the plot."""

    _fitted = lazy[FloatArray]()
    _residuals = lazy[FloatArray]()
    r2 = lazy[float]()
    edf = lazy[float]()
    sigma = lazy[float]()
    log_likelihood = lazy[float]()
    aic = lazy[float]()
    aicc = lazy[float]()
    bic = lazy[float]()

    @property
    def fitted(self) -> FloatArray:
        """ŷ, in the order of the training rows."""
        return self._shaped(self._fitted)

    @property
    def residuals(self) -> FloatArray:
        """y − ŷ, in the order of the training rows."""
        return self._shaped(self._residuals)

    def predict(self, x: Data | float) -> FloatArray:
        """The mean of y at each row of x. The columns of a frame are matched by name."""
        return self._shaped(self._handle.predict(self._rows(x)))

    def fitted_frame(self) -> "pd.DataFrame":
        """A row for each observation: the predictors, the response, `fitted` and `residual`."""
        predictors, y = self._handle.training()
        columns = [self._decoded(values, column) for column, values in enumerate(predictors)]
        names = self._predictor_names()
        for name, values in [(self._response_name(), y), ("fitted", self._fitted), ("residual", self._residuals)]:
            responses = values.reshape(len(predictors[0]), -1).T
            columns += list(responses)
            names += [name] if len(responses) == 1 else [f"{name}_{j}" for j in range(len(responses))]
        return frame_of(names, columns, self._labels["index"])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the data and the curve with its 95% band, or for several predictors y against the fit."""
        predictors, y = self._handle.training()
        response = self._response_name()
        if len(predictors) > 1 or len(y) > len(predictors[0]):
            ax = prepare_axes(ax, x=f"fitted {response}", y=response, title=self._title)
            scatter(ax, self._fitted, y)
            ends = [self._fitted.min(), self._fitted.max()]
            ax.plot(ends, ends, color="C0")
            return ax
        ax = prepare_axes(ax, x=self._predictor_names()[0], y=response, title=self._title)
        scatter(ax, predictors[0], y)
        self._draw_curve(ax, np.linspace(predictors[0].min(), predictors[0].max(), CURVE_POINTS))
        ax.legend()
        return ax

    def __repr__(self) -> str:
        shown = [f"{name}={brief(getattr(self, name))}" for name in (*(self._shown or ()), "edf")]
        return f"{type(self).__name__}({', '.join(shown)}, in-sample r2={brief(self.r2)})"

    def _draw_curve(self, ax: "Axes", points: FloatArray) -> None:
        ax.plot(points, self.predict(points), color="C0", label="fit")

    def _shaped(self, values: FloatArray) -> FloatArray:
        """Values of y as the user gets them. A model of several responses makes a table of them."""
        return values

    def _rows(self, x: object) -> Table:
        return as_rows(x, self._labels)

    def _decoded(self, values: FloatArray, column: int) -> Any:
        levels = self._labels["levels"][column]
        return values if levels is None else [levels[code] for code in values.astype(int).tolist()]

    def _predictor_names(self) -> list[Hashable]:
        return variable_names(self._labels["names"], len(self._labels["levels"]))

    def _response_name(self) -> Hashable:
        return called(self._labels["response"], "y")


class BandedSmoother(Smoother):
    """A smoother with pointwise bands. They take the smoothing as known, and ignore bias."""

    _handle: "BandedHandle"

    def confidence_interval(self, x: Data | float, *, level: float = 0.95) -> Interval:
        """The band of the mean at each row of x: mean ± t·se."""
        return Interval(**self._handle.confidence_interval(self._rows(x), dict(level=level)))

    def predict_interval(self, x: Data | float, *, level: float = 0.95) -> Interval:
        """The band of a new observation of weight 1 at each row of x: mean ± t·√(se² + sigma²)."""
        return Interval(**self._handle.predict_interval(self._rows(x), dict(level=level)))

    def _draw_curve(self, ax: "Axes", points: FloatArray) -> None:
        super()._draw_curve(ax, points)
        if self.sigma > 0:
            shade(ax, points, self.confidence_interval(points))


def scatter(ax: "Axes", x: FloatArray, y: FloatArray) -> None:
    """Draws observations, evenly thinned if there are too many to tell apart."""
    shown = thinned(len(x))
    size = 12 if len(x) < 1000 else 3
    ax.scatter(x[shown], y[shown], s=size, color="0.55", alpha=0.6, linewidths=0, label="data")


def shade(ax: "Axes", points: FloatArray, band: Interval) -> None:
    """Draws the band of a curve."""
    ax.fill_between(points, band.lower, band.upper, color="C0", alpha=0.25, lw=0, label=f"{band.level:.0%} band")
