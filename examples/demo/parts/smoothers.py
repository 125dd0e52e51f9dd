"""The Nile's flow at Aswan (Cobb 1978) and visits to the doctor (RAND Health Insurance Experiment), from statsmodels"""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from statsmodels.datasets import nile, randhie

import nns_rs as nns


def run(folder: Path) -> None:
    figure, (top, bottom) = plt.subplots(2, 4, figsize=(15, 7.5), layout="constrained")
    river = nile.load_pandas().data
    curves = (nns.polynomial_regression, nns.step_regression, nns.regression_spline, nns.smoothing_spline)
    for fit, ax in zip(curves, top, strict=True):
        model = fit(river.year, river.volume)
        print(f"BIC {model.bic:.1f}: {model}")
        model.plot(ax)

    people = randhie.load_pandas().data
    names = {"disea": "chronic diseases", "lpi": "log incentive payment", "lncoins": "log coinsurance"}
    predictors = people[list(names)].rename(columns=names)
    health = 1 * people.hlthg + 2 * people.hlthf + 3 * people.hlthp
    predictors["health"] = pd.Categorical.from_codes(
        health.astype(int), ["excellent", "good", "fair", "poor"], ordered=True
    )
    visits = nns.gam(predictors, people.mdvis.rename("visits"), family="poisson", basis_size=5)
    print(f"An additive model of {len(people):,} counts explains {visits.deviance_explained:.1%} of their deviance:")
    print(visits.to_frame().round(1))
    for column, ax in zip(predictors, bottom, strict=True):
        visits.plot(ax, column=column)
    figure.savefig(folder / "smoothers.png")
    plt.close(figure)
