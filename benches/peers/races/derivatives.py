"""Derivatives. The reference estimates them by other means, so each answer of ours is checked against the truth."""

import contextlib
import io
import math

import nns as reference
import numpy as np
from scipy.differentiate import derivative

import nns_rs as nns
from harness import Peer, Race


def near(truth, most):
    def check(ours, _theirs):
        assert np.sqrt(np.mean((ours - truth) ** 2)) < most

    return check


def quietly(function, *arguments, **options):
    with contextlib.redirect_stdout(io.StringIO()):
        return function(*arguments, **options)


def curve_race(rng, n, goal):
    x, at = np.sort(rng.uniform(0, 2 * np.pi, n)), np.linspace(1, 5, 20)
    y = np.sin(x) + rng.normal(0, 0.1, n)
    peer = Peer("ovvo-nns", lambda: reference.dy_dx(x, y, eval_point=at), goal, near(np.cos(at), 0.05))
    return Race(f"`derivative`, {n:,} rows, 20 points", lambda: nns.derivative(x, y, at=at).first, [peer])


def surface_race(rng, name, shape, at, goal):
    x = rng.uniform(-1, 1, shape)
    y = np.sin(3 * x[:, 0]) + x[:, 0] * x[:, 1] + rng.normal(0, 0.1, len(x))
    a, b = (x if at == "rows" else x.mean(axis=0)).T[:2]
    options = dict(wrt=list(range(1, shape[1] + 1)), eval_points="obs" if at == "rows" else at)
    peer = Peer("ovvo-nns", lambda: quietly(reference.dy_d, x, y, **options), goal, near(3 * np.cos(3 * a) + b, 0.4))
    return Race(f"`partial_derivative` {name}", lambda: nns.partial_derivative(x, y, at=at).first[:, 0], [peer])


def races():
    rng = np.random.default_rng(1)
    yield curve_race(rng, 1000, 5)
    yield curve_race(rng, 100_000, 20)
    yield surface_race(rng, "at all of 1,000 × 3", (1000, 3), "rows", 40)
    yield surface_race(rng, "at the mean of 2,000 × 2", (2000, 2), "mean", 20)
    yield Race(
        "`differentiate`, the sine at one point",
        lambda: nns.differentiate(math.sin, 1.0).derivative,
        [Peer("SciPy", lambda: derivative(np.sin, 1.0).df, 30)],
    )
