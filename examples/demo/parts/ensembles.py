"""Stacking and boosting, scored on held-out rows (wine: Forina and others, UCI Machine Learning Repository)"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

import nns_rs as nns


def run(folder: Path) -> None:
    wine = load_wine(as_frame=True)
    y = wine.target.map({0: "first", 1: "second", 2: "third"}).rename("cultivar")
    x_old, x_new, y_old, y_new = train_test_split(wine.data, y, random_state=0, test_size=0.3, stratify=y)
    stack, boost = nns.stack(x_old, y_old), nns.boost(x_old, y_old)
    print(f"The cultivar from 13 measurements, fitted to {len(y_old)} wines and scored on {len(y_new)} more:")
    figure, axes = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
    for (name, model), ax in zip({"stack": stack, "boost": boost}.items(), axes, strict=True):
        blend = " + ".join(f"{weight:g} {member}" for member, weight in model.weights.items() if weight)
        print(f"  {name}: {np.mean(model.predict(x_new) == y_new):.1%} right, from {blend}")
        model.plot(ax)
    leading = boost.to_frame().nlargest(3, "importance").index
    print(f"  The boost keeps {np.count_nonzero(boost.frequency)} measurements, led by {', '.join(leading)}.")
    figure.savefig(folder / "ensembles.png")
    plt.close(figure)
