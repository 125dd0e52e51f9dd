import numpy as np

import nns_rs as nns
from catalogue.case import Case, call

PATHS = ("mean", "lower", "upper", "univariate", "multivariate")


def by_column(series, horizon, model="auto_arma", level=0.95) -> nns.Forecasts:
    """The sweeps write a table as a list of its rows, which `forecast_many` would take for the series."""
    return nns.forecast_many(
        np.array(series) if isinstance(series, list) else series, horizon, model=model, level=level
    )


by_column.__name__ = "forecast_many"


def panel(d):
    return np.column_stack([d.series, np.roll(d.series, 1) + d.x, d.table(2)])


def ragged(d):
    table = panel(d)
    table[::3, 0] = table[1::3, 0] = table[-1:, 1] = np.nan
    return table


CASES = [
    Case(nns.seasonality, lambda d: call(d.series), usual=50_000, origin_free=("season",)),
    Case(nns.seasonality, lambda d: call(d.series, modulo=[4, 6], modulo_only=False), "modulo", usual=50_000),
    Case(nns.arma, lambda d: call(d.series, 14), usual=50_000),
    Case(nns.arma, lambda d: call(d.series, 30, periods=[12, 5], method="both", shrink=True), "both", usual=20_000),
    Case(nns.arma, lambda d: call(d.series, 30, periods=12, method="linear"), "linear", usual=200_000),
    Case(nns.arma, lambda d: call(d.series, 4, best=3, dynamic=True, method="mean"), "dynamic", usual=20_000),
    Case(nns.auto_arma, lambda d: call(d.series, 14), origin_free=("periods",)),
    Case(nns.auto_arma, lambda d: call(d.x, 14, period=12), "period", usual=200_000),
    Case(
        nns.auto_arma,
        lambda d: call(d.series, 3, candidates=[3, 6, 12], validation=12, search="full"),
        "search",
        usual=5_000,
        unbounded=("loss",),
    ),
    Case(by_column, lambda d: call(panel(d), 6), usual=20_000),
    Case(by_column, lambda d: call(panel(d), 6, model="arma"), "arma", usual=10_000),
    Case(nns.var_forecast, lambda d: call(panel(d), 3, lags=2), usual=10_000),
    Case(nns.nowcast, lambda d: call(ragged(d), 1), usual=10_000, unbounded=PATHS, takes_gaps=True),
]
