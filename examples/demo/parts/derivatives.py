"""Marginal effects (Engel's 1857 household budgets, from Koenker and Bassett, 1982; diabetes: Efron et al., 2004)"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_diabetes
from statsmodels.datasets import engel

import nns_rs as nns


def run(folder: Path) -> None:
    budgets = engel.load_pandas().data
    income, food = budgets["income"], budgets["foodexp"].rename("spending on food")
    slopes = nns.derivative(income, food, at=np.linspace(*income.quantile([0.05, 0.95]), 60))
    print("Of one more franc of income, the share that goes on food is")
    print(f"  {slopes.first[0]:.0%} at an income of {slopes.points[0]:,.0f} francs", end="")
    print(f" and {slopes.first[-1]:.0%} at {slopes.points[-1]:,.0f}.")

    x, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    effects = nns.partial_derivative(x[["age", "bmi", "bp"]], y.rename("progression"))
    averages = ", ".join(f"{name} {effect:+.2f}" for name, effect in zip(effects.names, effects.average, strict=True))
    print(f"Average effect of one more unit on the progression of diabetes, the others held fixed: {averages}.")

    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
    slopes.plot(left)
    effects.plot(right)
    figure.savefig(folder / "derivatives.png")
    plt.close(figure)
