"""Forecasts: CO₂ at Mauna Loa (Keeling and Whorf) and US output (FRED), both shipped with statsmodels"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from statsmodels.datasets import co2, macrodata

import nns_rs as nns

HELD_OUT = 24


def run(folder):
    monthly = co2.load_pandas().data["co2"].resample("MS").mean()["1965":].rename("CO₂ (ppm)")
    past, truth = monthly[:-HELD_OUT], monthly[-HELD_OUT:]
    forecast = nns.auto_arma(past, HELD_OUT)
    repeated = np.resize(past[-12:], HELD_OUT)
    print(f"CO₂ has a season of {forecast.periods[0]} months. Over the last {HELD_OUT}, held out:")
    print(f"  mean error {np.abs(forecast.mean - truth).mean():.2f} ppm; repeating the last year gives", end=" ")
    print(f"{np.abs(repeated - truth).mean():.2f}")
    print(f"  the 95% bounds hold {truth.between(forecast.lower, forecast.upper).sum()} of the {HELD_OUT} values")

    economy = macrodata.load_pandas().data[["realgdp", "realcons", "realinv", "unemp"]]
    economy = economy.set_axis(pd.period_range("1959Q1", periods=len(economy), freq="Q"))
    economy.columns = ["real GDP", "consumption", "investment", "unemployment"]
    errors = []
    for end in range(len(economy) - 39, len(economy) + 1):
        published = economy[:end].copy()
        published.iloc[-1, 0] = np.nan
        now = nns.nowcast(published)
        errors.append(np.array([now.mean[-1, 0], now.univariate[-1, 0]]) / economy.iloc[end - 1, 0] - 1)
    together, alone = 100 * np.abs(errors).mean(axis=0)
    print(f"Nowcasting GDP for each of the last {len(errors)} quarters, from that quarter's other three series:")
    print(f"  mean error {together:.2f}%; from its own past alone, {alone:.2f}%")

    figure, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
    forecast.plot(left).plot(truth.index, truth, "k.", markersize=3, label="held out")
    left.legend()
    nns.nowcast(published, 4).plot(right)
    figure.savefig(folder / "forecast.png", dpi=100)
    plt.close(figure)
