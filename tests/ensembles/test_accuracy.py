"""What is promised of new rows, by seeded simulation and on real data."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine, make_friedman1
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold

import nns_rs as nns


def product():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (400, 5))
    return x, x[:, 0] * x[:, 1] + rng.normal(0, 0.1, 400)


@pytest.mark.parametrize(
    ("data", "of_stack", "of_boost"),
    [
        (lambda: load_iris(return_X_y=True), 0.93, 0.93),
        (lambda: load_wine(return_X_y=True), 0.94, 0.94),
        (lambda: load_breast_cancer(return_X_y=True), 0.95, 0.95),
        (lambda: load_diabetes(return_X_y=True), 0.39, 0.38),
        (lambda: make_friedman1(600, noise=1, random_state=0), 0.71, 0.83),
        (product, 0.68, 0.85),
    ],
    ids=["iris", "wine", "breast cancer", "diabetes", "Friedman 1", "product"],
)
def test_held_out_rows_are_predicted_well(data, of_stack, of_boost):
    x, y = data()
    classifies = y.dtype.kind == "i"
    for fit, least in ((nns.stack, of_stack), (nns.boost, of_boost)):
        predicted = np.empty(len(y))
        for old, new in KFold(4, shuffle=True, random_state=0).split(x):
            predicted[new] = fit(x[old], y[old], task="classification" if classifies else "auto").predict(x[new])
        assert (np.mean(predicted == y) if classifies else r2_score(y, predicted)) > least


def test_useless_columns_get_little_weight():
    useless = [nns.boost(*make_friedman1(200, noise=1, random_state=seed)).importances[5:].sum() for seed in range(8)]
    assert np.mean(useless) < 0.15


@pytest.mark.parametrize("fit", [nns.stack, nns.boost])
@pytest.mark.parametrize(("rows", "repeats"), [(15, 300), (50, 150), (200, 40)])
def test_intervals_cover(surface, fit, rows, repeats):
    def coverage():
        x, y = surface(rows + 100, 3)
        interval = fit(x[:rows], y[:rows]).predict_interval(x[rows:])
        return np.mean((interval.lower <= y[rows:]) & (y[rows:] <= interval.upper))

    assert 0.935 < np.mean([coverage() for _ in range(repeats)]) < 0.975
