"""Scores `stack` and `boost` on held-out rows, beside ovvo-nns and a random forest."""

from functools import partial
from importlib.metadata import version

import nns as reference
import numpy as np
from page import publish, table
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import KFold

import nns_rs as nns

METHOD = """
Accuracy for classes, and 1 − SSE/SST for quantities, over the same four shuffled folds. Every method runs at its
defaults, with one seed. The best of each row is bold. On samples this small, differences of about 0.01 are within the
luck of the folds. The rivals are ovvo-nns {} and the random forest of scikit-learn {}.

{}

The real data ship with scikit-learn: iris (Fisher, 1936), wine (Forina and others), breast cancer (Wolberg, Street and
Mangasarian, 1995) and diabetes (Efron, Hastie, Johnstone and Tibshirani, 2004). Friedman 1 (Friedman, 1991) has noise
of deviation 1 and five useless columns. The product is y = ab + noise of deviation 0.1, with a and b among five uniform
columns on [−1, 1].
"""


def product():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (400, 5))
    return x, x[:, 0] * x[:, 1] + rng.normal(0, 0.1, 400)


DATA = {
    "iris": datasets.load_iris(return_X_y=True),
    "wine": datasets.load_wine(return_X_y=True),
    "breast cancer": datasets.load_breast_cancer(return_X_y=True),
    "diabetes": datasets.load_diabetes(return_X_y=True),
    "Friedman 1": datasets.make_friedman1(600, noise=1, random_state=0),
    "product": product(),
}


def has_classes(y):
    return y.dtype.kind == "i"


def ours(fit, x, y, new):
    return fit(x, y, task="classification" if has_classes(y) else "regression").predict(new)


def theirs(fit, field, x, y, new):
    if not has_classes(y):
        return fit(x, y, new, seed=0)[field]
    # Its stack answers in codes from 1 and its boost in labels, so make the two the same.
    return fit(x, y + 1, new, type="CLASS", seed=0)[field] - 1


def forest(x, y, new):
    return (RandomForestClassifier if has_classes(y) else RandomForestRegressor)(random_state=0).fit(x, y).predict(new)


METHODS = {
    "`stack`": partial(ours, nns.stack),
    "`nns_stack`": partial(theirs, reference.nns_stack, "stack"),
    "`boost`": partial(ours, nns.boost),
    "`nns_boost`": partial(theirs, reference.nns_boost, "results"),
    "random forest": forest,
}


def held_out_score(method, x, y):
    predicted = np.empty_like(y)
    for old, new in KFold(4, shuffle=True, random_state=0).split(x):
        predicted[new] = method(x[old], y[old], x[new])
    return round((accuracy_score if has_classes(y) else r2_score)(y, predicted), 3)


def row(name, x, y):
    scores = [held_out_score(method, x, y) for method in METHODS.values()]
    cells = [f"**{score:.3f}**" if score == max(scores) else f"{score:.3f}" for score in scores]
    print(name, *cells, flush=True)
    return [f"{name}, {x.shape[0]} × {x.shape[1]}", *cells]


if __name__ == "__main__":
    scores = table(["data", *METHODS], [row(name, *data) for name, data in DATA.items()])
    publish("Ensembles", METHOD.format(version("ovvo-nns"), version("scikit-learn"), scores))
