"""Partitions and NNS regression. Each model is fitted, and then predicts."""

import nns as reference
import numpy as np

import nns_rs as nns
from harness import Peer, Race, close


def sine(rng, n):
    # The reference rounds abscissae to 15 digits, so longer numbers would give it other cells.
    x = rng.uniform(0, 10, n).round(11)
    return x, np.sin(x) + rng.normal(0, 0.3, n)


def surface(rng, n, columns):
    x = rng.uniform(-1, 1, (n, columns)).round(11)
    return x, np.sin(3 * x[:, 0]) + x[:, 1] * x[:, 2] + rng.normal(0, 0.3, n)


def fit_and_predict(name, data, goal, *, scored=False, ours=None, theirs=None, tolerance=1e-8):
    x, y = data
    at = (x[:100] + x[100:200]) / 2

    def run():
        model = nns.regression(x, y, **ours or {})
        return model.predict(at), model.r2 if scored else None

    def check(answer, expected):
        close(tolerance, tolerance)(answer[0], expected["Point.est"])

    return Race(
        name, run, [Peer("ovvo-nns", lambda: reference.nns_reg(x, y, point_est=at, **theirs or {}), goal, check)]
    )


def partition_race(x, y):
    def check(points, expected):
        close()(points.T, [expected["regression.points"][axis] for axis in "xy"])

    peer = Peer("ovvo-nns", lambda: reference.nns_part(x, y), 35, check)
    return Race("`partition`, 100,000 rows", lambda: nns.partition(x, y).points, [peer])


def interval_race(x, y):
    at = (x[:100] + x[100:200]) / 2
    # Its bounds are in-sample and ours cross-validated, so only the predictions can agree.
    peer = Peer(
        "ovvo-nns",
        lambda: reference.nns_reg(x, y, point_est=at, confidence_interval=0.95)["Point.est"],
        30,
    )
    return Race("grid with intervals, 2,000 × 3", lambda: nns.regression(x, y).predict_interval(at).mean, [peer])


def races():
    rng = np.random.default_rng(1)
    yield partition_race(*sine(rng, 100_000))
    yield fit_and_predict("curve with `r2`, 200 rows", sine(rng, 200), 20, scored=True)
    yield fit_and_predict("curve with `r2`, 200,000 rows", sine(rng, 200_000), 50, scored=True)
    smooth = {"smooth": True}
    yield fit_and_predict("smooth curve, 2,000 rows", sine(rng, 2000), 60, ours=smooth, theirs=smooth, tolerance=1e-6)
    index = {"ours": {"reduce": "correlation"}, "theirs": {"dim_red_method": "cor"}}
    yield fit_and_predict("correlation index, 20,000 × 10", surface(rng, 20_000, 10), 20, **index)
    yield fit_and_predict("grid with `r2`, 3,000 × 4", surface(rng, 3000, 4), 60, scored=True)
    x, y = surface(rng, 500, 30)
    yield fit_and_predict("grid classifier, 500 × 30", (x, 1.0 * (y > 0)), 60, theirs={"type": "CLASS"})
    yield interval_race(*surface(rng, 2000, 3))
    x, y = sine(rng, 10_000_000)
    yield Race("curve with `r2`, 10⁷ rows", lambda: nns.regression(x, y).r2)
