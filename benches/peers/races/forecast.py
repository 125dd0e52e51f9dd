"""Seasonality and forecasts."""

import itertools

import nns as reference
import numpy as np
from statsforecast.models import Theta
from statsmodels.tsa.forecasting.theta import ThetaModel

import nns_rs as nns
from harness import Peer, Race, close


def monthly(n, count=1, trend=0.1):
    """A series a row."""
    time, rng = np.arange(n), np.random.default_rng(1)
    return 100 + trend * time + 10 * np.sin(np.pi * time / 6) + rng.normal(0, 2, (count, n))


def statsforecast_theta(series):
    return [Theta(season_length=12).forecast(x, 18, level=[95])["mean"] for x in series]


def statsmodels_theta(series):
    fits = [ThetaModel(x, period=12).fit() for x in series]
    return [fit.prediction_intervals(18).mean(axis=1) for fit in fits]


def with_bounds(forecast):
    return forecast.mean, forecast.lower, forecast.upper


def races():
    (x,) = monthly(50_000, trend=0)
    # The peer remembers its answers, so each call gets the series in new units.
    units = itertools.count(1)
    peer = Peer("ovvo-nns", lambda: reference.nns_seas(x * next(units))["periods"][:100], 70)
    yield Race("`seasonality`, 50,000 values", lambda: nns.seasonality(x).periods[:100], [peer])

    (x,) = monthly(144)
    peer = Peer("ovvo-nns", lambda: reference.nns_arma(x, h=24, seasonal_factor=[12]), 40, close(1e-3))
    yield Race("`arma`, nonlinear, 144 values, 24 steps", lambda: nns.arma(x, 24, periods=12).mean, [peer])

    # The bounds are made in different ways, so only the means are compared.
    peer = Peer(
        "ovvo-nns",
        lambda: reference.nns_arma(x, h=24, seasonal_factor=[12], method="both", pred_int=0.95),
        200,
        lambda ours, theirs: close(1e-3)(ours[0], theirs["Estimates"]),
    )
    yield Race(
        '`arma`, "both" with bounds, 144 values',
        lambda: with_bounds(nns.arma(x, 24, periods=12, method="both")),
        [peer],
    )

    (x,), periods = monthly(3000), [12, 24, 168]
    peer = Peer("ovvo-nns", lambda: reference.nns_arma(x, h=48, seasonal_factor=periods, method="lin"), 50)
    yield Race(
        "`arma`, linear, 3,000 values, 3 periods, 48 steps",
        lambda: nns.arma(x, 48, periods=periods, method="linear").mean,
        [peer],
    )

    (x,), candidates = monthly(1000), list(range(6, 66, 6))
    options = dict(h=24, training_set=950, seasonal_factor=candidates, print_trace=False)
    yield Race(
        "`auto_arma`, search, 1,000 values, 10 candidates",
        lambda: nns.auto_arma(x, 24, candidates=candidates, validation=50).mean,
        [Peer("ovvo-nns", lambda: reference.nns_arma_optim(x, **options)["results"], 40, close(1e-3))],
    )

    # Theta is another method, so its forecasts need only be near ours.
    series = monthly(120, 48)
    peers = [
        Peer("statsforecast `Theta`", lambda: statsforecast_theta(series), 100, close(0.1)),
        Peer("statsmodels `ThetaModel`", lambda: statsmodels_theta(series), 800, close(0.1)),
    ]
    yield Race("`forecast_many`, 48 series of 120 months", lambda: nns.forecast_many(series.T, 18).mean.T, peers)
    peer = Peer("statsforecast `Theta`", lambda: statsforecast_theta(series[:1])[0], check=close(0.1))
    yield Race("`auto_arma`, 120 months", lambda: nns.auto_arma(series[0], 18).mean, [peer])

    series = monthly(120, 100_000)
    yield Race("`forecast_many`, 100,000 series of 120 months", lambda: nns.forecast_many(series.T, 18))

    shocks = np.random.default_rng(1).normal(size=(200, 4))
    panel = 100 + (shocks + np.roll(shocks, (1, 1), axis=(0, 1))).cumsum(axis=0)
    peer = Peer("ovvo-nns", lambda: reference.nns_var(panel, h=6, tau=2), 100, None)
    yield Race("`var_forecast`, 200 × 4, 2 lags", lambda: nns.var_forecast(panel, 6, lags=2), [peer])

    panel[-2:, 1] = panel[::3, 3] = panel[2::3, 3] = np.nan
    peer = Peer("ovvo-nns", lambda: reference.nns_var(panel, h=6, tau=2), check=None)
    yield Race("`nowcast`, 200 × 4 with gaps, 2 lags", lambda: nns.nowcast(panel, 6, lags=2), [peer])
