"""Rates and marginal effects (CO₂ at Mauna Loa: Keeling and Whorf, 2004; diabetes: Efron et al., 2004)"""

from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.datasets import load_diabetes
from statsmodels.datasets import co2

import nns_rs as nns


def run(folder: Path) -> None:
    weekly = co2.load_pandas().data["co2"].interpolate()["1959":]
    yearly = weekly.groupby(weekly.index.year.rename("year")).mean().rename("CO₂ (ppm)").reset_index()
    growth = nns.derivative(yearly["year"], yearly["CO₂ (ppm)"])
    early, late = growth.first[:10].mean(), growth.first[-10:].mean()
    print(f"CO₂ rose by {early:.2f} ppm a year in 1959-68, and by {late:.2f} in 1992-2001.")

    x, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    effects = nns.partial_derivative(x[["age", "bmi", "bp"]], y.rename("progression"))
    averages = ", ".join(f"{name} {effect:+.2f}" for name, effect in zip(effects.names, effects.average, strict=True))
    print(f"Average effect of one more unit on the progression of diabetes, the others held fixed: {averages}.")

    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
    growth.plot(left)
    effects.plot(right)
    figure.savefig(folder / "derivatives.png")
    plt.close(figure)
