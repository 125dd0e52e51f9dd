"""Time-series basics (yearly sunspot numbers, 1700-2008: US National Geophysical Data Center)"""

from pathlib import Path

import matplotlib.pyplot as plt
from statsmodels.datasets import sunspots

import nns_rs as nns


def run(folder: Path) -> None:
    x = sunspots.load_pandas().data.set_index("YEAR")["SUNACTIVITY"].rename(int).rename("sunspots").rename_axis("year")
    correlogram, spectrum, model = nns.acf(x, max_lag=40), nns.periodogram(x, spans=5), nns.autoregression(x)
    forecast = model.forecast(15)
    print(f"The spectrum peaks at a cycle of {1 / spectrum.frequencies[spectrum.power.argmax()]:.1f} years.")
    print(f"AIC chooses {model.order} lags, which explain {model.r2:.0%} of the variance in sample.")
    print(f"The next maximum is forecast for {forecast.index[forecast.mean.argmax()]}, at {forecast.mean.max():.0f}.")
    before, after = (nns.entropy(values, kind="continuous", base=2) for values in (x, model.residuals))
    print(f"Knowing the past removes about {before - after:.1f} bits of uncertainty about a year.")
    figure, axes = plt.subplots(2, 2, figsize=(12, 7), layout="constrained")
    for result, ax in zip((correlogram, spectrum, model, forecast), axes.flat, strict=True):
        result.plot(ax)
    figure.savefig(folder / "series.png")
    plt.close(figure)
