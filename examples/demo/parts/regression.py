"""Regression, scored on held-out rows (diabetes: Efron, Hastie, Johnstone and Tibshirani, 2004)"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

import nns_rs as nns


def run(folder: Path) -> None:
    x, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    x_old, x_new, y_old, y_new = train_test_split(x, y.rename("progression"), random_state=0, test_size=0.3)
    models = {
        "smooth curve of bmi": nns.regression(x_old["bmi"], y_old, smooth=True),
        "smooth index of all ten": nns.regression(x_old, y_old, reduce="correlation", smooth=True),
        "grid of all ten": nns.regression(x_old, y_old),
    }
    print(f"Progression of the disease after a year, fitted to {len(y_old)} patients and scored on {len(y_new)} more:")
    print(f"  {'model':<26}{'in-sample R²':>14}{'held-out R²':>13}{'95% interval covers':>21}")
    figure, axes = plt.subplots(1, len(models), figsize=(14, 4.2), layout="constrained")
    for (name, model), ax in zip(models.items(), axes, strict=True):
        interval = model.predict_interval(x_new)
        covered = np.mean((interval.lower <= y_new) & (y_new <= interval.upper))
        print(f"  {name:<26}{model.r2:>14.2f}{r2_score(y_new, interval.mean):>13.2f}{covered:>21.0%}")
        model.plot(ax)
    line = LinearRegression().fit(x_old, y_old)
    print(f"  {'least squares of all ten':<26}{line.score(x_old, y_old):>14.2f}{line.score(x_new, y_new):>13.2f}")
    figure.savefig(folder / "regression.png")
    plt.close(figure)
