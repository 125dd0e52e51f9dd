import numpy as np
import pytest
from numpy.testing import assert_allclose

import nns_rs as nns
from regression import obvious

SHAPES = {
    "curve": (1, {}),
    "smooth": (1, {"smooth": True}),
    "every value": (1, {"order": "max"}),
    "index": (3, {"reduce": "correlation"}),
    "grid": (3, {}),
}


def simulate(rng, n, columns):
    x = rng.uniform(0, 3, (n, columns))
    return x, np.sin(2 * x[:, 0]) + x[:, -1] + rng.normal(0, 0.4, n)


def test_the_worked_example():
    interval = nns.regression(range(1, 6), [1, 3, 2, 5, 4], order="max").predict_interval(2.5)
    assert_allclose([interval.lower, interval.mean, interval.upper], [[-6.8175], [2.5], [9.6175]], atol=5e-5)
    assert (interval.level, interval.se) == (0.95, None)


@pytest.mark.parametrize("n", [4, 23, 300])
@pytest.mark.parametrize(
    ("columns", "options"),
    [(1, {}), (1, {"order": "max"}), (3, {"reduce": "all"}), (3, {"reduce": "equal"}), (3, {"order": 3})],
)
def test_they_come_from_refitting_each_fold(rng, n, columns, options):
    x, y = simulate(rng, n, columns)
    x[:, 0] = x[:, 0].round(1)
    model = nns.regression(x, y, **options)
    errors = obvious.held_out_errors(x, y, **{**options, "order": model.order[0], "neighbors": model.neighbors})
    interval = model.predict_interval(x[0], level=0.9)
    assert_allclose(np.append(interval.lower, interval.upper) - interval.mean, obvious.offsets(errors, 0.9))
    assert model.cv_r2 == pytest.approx(1 - np.mean(errors**2) / y.var())


@pytest.mark.parametrize("n", [10, 30, 100])
@pytest.mark.parametrize("shape", SHAPES)
def test_they_cover_new_rows(rng, shape, n):
    columns, options = SHAPES[shape]
    covered = []
    for _ in range(200):
        x, y = simulate(rng, n + 40, columns)
        interval = nns.regression(x[:n], y[:n], **options).predict_interval(x[n:])
        covered.append((interval.lower <= y[n:]) & (y[n:] <= interval.upper))
    assert 0.93 < np.mean(covered) < 0.975


@pytest.mark.parametrize("n", [2, 3, 12, 200])
@pytest.mark.parametrize("shape", SHAPES)
def test_they_nest(rng, shape, n):
    columns, options = SHAPES[shape]
    x, y = simulate(rng, n, columns)
    model = nns.regression(x, y, **options)
    intervals = [model.predict_interval(x[0], level=level) for level in np.linspace(0.01, 0.999, 60)]
    assert (np.diff([[-each.lower, each.upper] for each in intervals], axis=0) >= 0).all()


def test_a_fold_cuts_the_lag_to_its_rows(rng):
    assert np.isfinite(nns.regression(*simulate(rng, 8, 2), reduce="causation", lag=6).cv_r2)


def test_held_out_rows_expose_a_fit_to_noise(rng):
    model = nns.regression(rng.normal(size=(300, 5)), rng.normal(size=300))
    assert model.cv_r2 < 0.05 < 0.4 < model.r2
    assert "in-sample r2" in repr(model)
