"""Is the sunspot cycle more than filtered noise? Yearly numbers, 1700 to 2008 (NOAA, through statsmodels)"""

from pathlib import Path

import matplotlib.pyplot as plt
from statsmodels.datasets import sunspots

import nns_rs as nns


def run(folder: Path) -> None:
    activity = sunspots.load_pandas().data.set_index("YEAR")["SUNACTIVITY"]
    tests = {name: nns.surrogate_test(activity, name, seed=1) for name in ("polynomial", "time_asymmetry", "dvs")}
    for name, test in tests.items():
        print(f"{name}: {test.statistic:.3f} against {test.null_distribution.mean():.3f}, p = {test.pvalue:.3f}")
    band = nns.surrogate_band(activity, lambda x: {k: nns.time_asymmetry(x, delay=k) for k in range(1, 12)}, seed=1)

    figure, axes = plt.subplot_mosaic("aa;bc", figsize=(12, 7), layout="constrained")
    axes["a"].plot(activity, color="C1", label="data")
    axes["a"].plot(
        activity.index, nns.surrogates(activity, count=1, seed=1)[0], color="C0", linewidth=0.8, label="surrogate"
    )
    axes["a"].set(xlabel="year", ylabel="sunspot number", title="The same values, and nearly the same spectrum")
    axes["a"].legend()
    tests["polynomial"].plot(axes["b"])
    band.plot(axes["c"]).set(xlabel="lag in years", ylabel="time asymmetry")
    figure.savefig(folder / "surrogates.png")
    plt.close(figure)
