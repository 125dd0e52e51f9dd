"""Forecasts of one series."""

from collections.abc import Callable
from typing import Literal

from nns_rs._base.containers import index_of, name_of
from nns_rs._base.types import Data, FloatArray
from nns_rs._core import forecast as core
from nns_rs._forecast.shapes import Ints, as_series
from nns_rs._series.forecast import Forecast, make_forecast


def arma(
    x: Data,
    horizon: int,
    *,
    periods: Ints | None = None,
    best: int | Literal["all"] = 1,
    modulo: Ints | None = None,
    modulo_only: bool = True,
    weights: Literal["equal"] | Data | None = None,
    method: Literal["nonlinear", "linear", "both", "mean"] = "nonlinear",
    shrink: bool = False,
    dynamic: bool = False,
    nonnegative: bool | None = None,
    level: float = 0.95,
) -> Forecast:
    """NNS ARMA: forecasts each step from its components, the values p, 2p, … before it, for each period p.

    The forecast is the weighted mean of the components' next values, and joins the series for the next step. A linear
    step costs O(1) a period, and a nonlinear one O((n/p) log n). The bounds hold `level` of the distribution that
    `auto_arma` forecasts, so they widen where the two disagree. They are computed when first read.

    The method is weak without a well-chosen period. `auto_arma` needs none.

    Args:
        x: A series of at least 2 values. A regular time index goes on into the forecast.
        horizon: The number of steps, up to a million.
        periods: The periods. By default they are the best of `seasonality`.
        best: How many of those to take.
        modulo: As in `seasonality`.
        modulo_only: As in `seasonality`.
        weights: "equal", or one for each given period. By default short periods that vary little weigh most.
        method: A component's next value comes from its NNS regression on time, its line, both, or its mean.
        shrink: Average each line with its component's mean.
        dynamic: Find the periods and weights again before each step.
        nonnegative: Raise negative forecasts and bounds to 0. By default, if x has no negative value.
        level: The coverage of the bounds.

    Examples:
        >>> x = [12, 20, 15, 9, 14, 23, 17, 10, 15, 27, 19, 13, 18, 29, 22, 14]
        >>> nns.arma(x, 2, periods=4, method="linear").mean
        array([19.5, 32.5])
    """
    series = as_series(x)
    choice = dict(periods=periods, best=best, modulo=modulo, modulo_only=modulo_only, weights=weights, dynamic=dynamic)
    options = dict(horizon=horizon, method=method, shrink=shrink, nonnegative=nonnegative, level=level)
    return make_forecast(core.arma(series, {**choice, **options}), series, index_of(x), name_of(x))


def auto_arma(
    x: Data,
    horizon: int,
    *,
    period: int | None = None,
    candidates: Ints | None = None,
    validation: int | None = None,
    search: Literal["linear", "quick", "full"] | None = None,
    loss: Callable[[FloatArray, FloatArray], float] | None = None,
    nonnegative: bool | None = None,
    level: float = 0.95,
) -> Forecast:
    """A forecast that needs no tuning: one season, and a blend of sixteen damped exponential smoothers.

    It finds the season, removes it as a sum or a factor, and weights each smoother by (least error/its error)⁸.
    The cost is O(n·min(n, 400)), or O(n) with a given period. It models one season only, and its bounds cover less
    than `level` on short series whose growth changes.

    With `candidates` it instead chooses the periods and the method of `arma`, by a greedy search on the last values.

    Args:
        x: A series of at least 2 values. A regular time index goes on into the forecast.
        horizon: The number of steps, up to a million.
        period: The season, or 1 for none. It is used if x has more than two cycles. By default it is found.
        candidates: Periods to search among. Those above a third of the training values (a quarter from 350 on) are
            left out.
        validation: How many last values the search is scored on, under half of all. By default a fifth.
        search: "linear" tries that method alone, "quick" (the default) tries the others on its periods, and "full"
            finds periods for each.
        loss: `loss(forecast, actual)` is minimised. By default it is their mean squared error over their co-movement,
            which is infinite for a constant forecast.
        nonnegative: Raise negative forecasts and bounds to 0. By default, if x has no negative value.
        level: The coverage of the bounds.

    Examples:
        >>> forecast = nns.auto_arma([12, 20, 15, 9, 14, 23, 17, 10, 15, 27, 19, 13, 18, 29, 22, 14], 3)
        >>> forecast.periods, forecast.mean.round(1), forecast.upper.round(1)
        (array([4]), array([19.8, 30.7, 23.5]), array([22.3, 33.6, 27.2]))
    """
    series = as_series(x)
    searching = dict(candidates=candidates, validation=validation, search=search, loss=loss)
    options = dict(horizon=horizon, period=period, nonnegative=nonnegative, level=level)
    return make_forecast(core.auto_arma(series, {**searching, **options}), series, index_of(x), name_of(x))
