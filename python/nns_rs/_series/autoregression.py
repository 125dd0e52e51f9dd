"""Linear autoregression."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nns_rs._base.containers import index_of, name_of
from nns_rs._base.inputs import as_seed, as_vector
from nns_rs._base.plots import called, prepare_axes, time_axis, time_label
from nns_rs._base.results import Result, lazy, make_frame
from nns_rs._base.types import Data, FloatArray, Options, Seed
from nns_rs._core import series as core
from nns_rs._series.forecast import Forecast, make_forecast

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Autoregression(Result):
    """The model x[t] = intercept + Σ coefficients[j − 1]·x[t − j] + e[t].

    Attributes:
        order: The number of lags, p.
        coefficients: Those of lags 1…p.
        intercept: The constant of the recurrence.
        variance: The variance of e.
        scores: The criterion of each order from 0, which is −∞ for an exact recurrence; None if `order` was given.
        fitted: The one-step predictions of x[p:].
        residuals: x[p:] less `fitted`.
        r2: 1 − RSS/TSS of x[p:], in sample.
    """

    _handle: core.AutoregressionHandle
    _index: Any
    _name: Hashable | None

    order = lazy[int]()
    coefficients = lazy[FloatArray]()
    intercept = lazy[float]()
    variance = lazy[float]()
    scores = lazy[FloatArray | None]()
    fitted = lazy[FloatArray]()
    residuals = lazy[FloatArray]()
    r2 = lazy[float]()

    _shown = ("order", "coefficients", "intercept", "variance")

    def predict(self, x: Data) -> FloatArray:
        """The one-step predictions of x[p:], for any series longer than p."""
        return self._handle.predict(as_vector(x, "x"))

    def forecast(self, horizon: int = 1, *, level: float = 0.95) -> Forecast:
        """Runs the recurrence on from the end of the series. The normal bounds take the coefficients as known."""
        record = self._handle.forecast(dict(horizon=horizon, level=level))
        return make_forecast(record, self._handle.field("series"), self._index, self._name)

    def simulate(
        self,
        n: int | None = None,
        *,
        count: int = 1,
        innovations: Literal["gaussian", "residuals"] = "gaussian",
        seed: Seed = None,
    ) -> FloatArray:
        """Draws series of shape (count, n) that are stationary from their first value.

        Args:
            n: Their length, by default that of the fitted series.
            count: How many.
            innovations: "residuals" draws the shocks from the standardised residuals, with replacement.
            seed: Row i depends on the seed and i alone.

        Raises:
            ValueError: If the model is not stationary, as one from least squares may not be.
        """
        return self._handle.simulate(dict(n=n, count=count, innovations=innovations, seed=as_seed(seed)))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each lag, with its `coefficient`."""
        return make_frame({"coefficient": self.coefficients}, index=range(1, self.order + 1)).rename_axis("lag")

    def fitted_frame(self) -> "pd.DataFrame":
        """A row for each observation from row p on: `x`, `fitted` and `residual`."""
        index, series = self._rows()
        columns = {"x": series[self.order :], "fitted": self.fitted, "residual": self.residuals}
        return make_frame(columns, index=index[self.order :])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the series and its one-step predictions."""
        index, series = self._rows()
        ax = prepare_axes(ax, x=time_label(index), y=called(self._name, "value"))
        times = time_axis(ax, index)
        ax.plot(times, series, color="0.6", linewidth=1, label="observed")
        ax.plot(times[self.order :], self.fitted, linewidth=1, label=f"one step ahead, order {self.order}")
        ax.legend()
        return ax

    def _rows(self) -> tuple[Any, FloatArray]:
        series = self._handle.field("series")
        return np.arange(len(series)) if self._index is None else self._index, series


def autoregression(
    x: Data,
    *,
    order: int | None = None,
    max_order: int | None = None,
    method: Literal["burg", "yule_walker", "ols"] = "burg",
    criterion: Literal["aic", "aicc", "bic"] = "aic",
) -> Autoregression:
    """Fits x[t] = intercept + Σ φ[j]·x[t − j] + e[t], and chooses its order. The cost is O(n·max_order).

    Args:
        x: A series of at least 3 values, not all equal. Lags count rows, whatever the time index.
        order: The number of lags. By default the criterion chooses it.
        max_order: The highest order tried, by default min(⌊10·log₁₀ n⌋, ⌊(n − 2)/2⌋).
        method: "burg" and "yule_walker" give a stationary model; the latter is biased near a unit root.
            "ols" is least squares with an intercept.
        criterion: The least score wins, and the lower order on a tie.

    Examples:
        >>> model = nns.autoregression([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12], order=2)
        >>> model
        Autoregression(order=2, coefficients=[0.270135, 0.270007], intercept=2.4909, variance=8.99604)
        >>> model.forecast().mean.round(4)
        array([8.1626])
    """
    options: Options = dict(order=order, max_order=max_order, method=method, criterion=criterion)
    return Autoregression(_handle=core.autoregression(as_vector(x, "x"), options), _index=index_of(x), _name=name_of(x))
