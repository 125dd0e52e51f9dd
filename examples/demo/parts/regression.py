"""Regression, scored on held-out rows (diabetes: Efron et al., 2004; wine: Aeberhard and Forina, UCI, 1991)"""

from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, cross_val_predict

import nns_rs as nns

FOLDS = KFold(5, shuffle=True, random_state=0)


def held_out(fit, x, y, ask):
    """What `ask(model, rows)` gives for every row, from a model that was fitted to the other folds."""
    answers = [
        pd.DataFrame(ask(fit(x.iloc[old], y.iloc[old]), x.iloc[new])).set_axis(new) for old, new in FOLDS.split(x)
    ]
    return pd.concat(answers).sort_index()


def run(folder: Path) -> None:
    x, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    y = y.rename("progression")
    models = {
        "smooth curve of bmi": (partial(nns.regression, smooth=True), x[["bmi"]]),
        "smooth index of all ten": (partial(nns.regression, reduce="correlation", smooth=True), x),
        "grid of all ten": (nns.regression, x),
    }
    print(f"Progression of diabetes after a year in {len(y)} patients, each predicted from four fifths of them:")
    print(f"  {'model':<26}{'in-sample R²':>14}{'held-out R²':>13}{'95% interval covers':>21}")
    figure, axes = plt.subplots(1, len(models), figsize=(14, 4.2), layout="constrained")
    for (name, (fit, columns)), ax in zip(models.items(), axes, strict=True):
        model = fit(columns, y)
        model.plot(ax)
        bounds = held_out(fit, columns, y, lambda model, rows: model.predict_interval(rows).to_frame())
        covered = y.between(bounds["lower"], bounds["upper"]).mean()
        print(f"  {name:<26}{model.r2:>14.2f}{r2_score(y, bounds['mean']):>13.2f}{covered:>21.0%}")
    line = LinearRegression()
    scores = line.fit(x, y).score(x, y), r2_score(y, cross_val_predict(line, x, y, cv=FOLDS))
    print(f"  {'least squares of all ten':<26}{scores[0]:>14.2f}{scores[1]:>13.2f}")
    figure.savefig(folder / "regression.png")
    plt.close(figure)

    x, y = load_wine(return_X_y=True, as_frame=True)
    labels = held_out(partial(nns.regression, task="classification"), x, y, nns.Regression.predict)[0]
    print(f"A grid of 13 measurements names the cultivar of {np.mean(labels == y):.0%} of {len(y)} held-out wines.")
