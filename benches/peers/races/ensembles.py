"""Stacking and boosting. Each model is fitted, and then predicts."""

import nns as reference
import numpy as np
from sklearn.datasets import load_breast_cancer, load_iris, make_friedman1

import nns_rs as nns
from harness import Peer, Race

NEW_ROWS = 100


def race(name, x, y, goal, *, ours=None, theirs=None, new_rows=NEW_ROWS):
    """The two draw other splits and blend other members, so ours has only to predict new rows about as well."""
    order = np.arange(len(y)) if "horizon" in name else np.random.default_rng(1).permutation(len(y))
    old, new = order[:-new_rows], order[-new_rows:]
    fit, peer, key = (nns.boost, "nns_boost", "results") if "boost" in name else (nns.stack, "nns_stack", "stack")
    # Its stack answers in codes from 1 and its boost in labels, so make the two the same.
    y = y + 1
    x_old, y_old, x_new = x[old], y[old], x[new]

    def check(answer, expected):
        if y.dtype.kind == "i":
            assert np.mean(answer == y[new]) >= np.mean(expected == y[new]) - 0.05
        else:
            assert np.mean((answer - y[new]) ** 2) <= 1.1 * np.mean((expected - y[new]) ** 2)

    return Race(
        name,
        lambda: fit(x_old, y_old, **ours or {}).predict(x_new),
        [
            Peer(
                "ovvo-nns",
                lambda: getattr(reference, peer)(x_old, y_old, x_new, seed=1, **theirs or {})[key],
                goal,
                check,
            )
        ],
    )


def friedman(rows, columns):
    return make_friedman1(rows + NEW_ROWS, columns, noise=1, random_state=1)


def races():
    classify = {"ours": {"task": "classification"}, "theirs": {"type": "CLASS"}}
    yield race("`stack`, 500 × 10", *friedman(500, 10), 20)
    yield race("`stack` classifier, 450 × 30", *load_breast_cancer(return_X_y=True), 30, new_rows=119, **classify)
    yield race("`stack`, 4,000 × 5", *friedman(4000, 5), 10)
    yield race("`stack` with `horizon`, 200 × 12", *friedman(200, 12), 30, ours={"horizon": 12}, theirs={"ts_test": 12})
    yield race("`boost`, iris", *load_iris(return_X_y=True), 100, new_rows=30, **classify)
    yield race("`boost`, 200 × 8", *friedman(200, 8), 50)
    x, y = friedman(50_000, 5)
    yield Race("`stack`, 50,000 × 5", lambda: nns.stack(x[:50_000], y[:50_000]).predict(x[50_000:]))
