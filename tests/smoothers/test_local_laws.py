"""Laws that the local smoothers share."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import nns_rs as nns
from local_formulas import sample
from support import assert_interruptible

# Each takes the units of x and y, in which its smoothing is given.
LINEAR = {
    "loess": lambda a, c: partial(nns.loess, span=0.6),
    "kernel": lambda a, c: partial(nns.kernel_regression, bandwidth=0.8 * a),
    "parabola": lambda a, c: partial(nns.kernel_regression, bandwidth=1.5 * a, kernel="epanechnikov"),
    "npmr": lambda a, c: partial(nns.npmr, tolerances=0.8 * a),
    "process": lambda a, c: partial(nns.gaussian_process, length_scale=a, signal=abs(c), noise=0.3 * abs(c)),
}
GIVEN = LINEAR | {
    "robust loess": lambda a, c: partial(nns.loess, robust=True),
    "tree": lambda a, c: partial(nns.regression_tree, alpha=0.003 * c**2),
}
SEARCHED = [partial(nns.loess, span="aicc"), nns.kernel_regression, nns.npmr, nns.gaussian_process, nns.regression_tree]

few = settings(max_examples=12)
samples = st.builds(
    lambda seed, n, columns: sample(np.random.default_rng(seed), n, columns=columns),
    st.integers(0, 1000),
    st.integers(30, 120),
    st.integers(1, 2),
)
units = st.integers(-12, 12).map(lambda power: 10.0**power)


@pytest.mark.parametrize("name", GIVEN)
@few
@given(samples)
def test_fits_are_predictions_in_any_order_of_the_rows(name, data):
    (x, y), fit = data, GIVEN[name](1, 1)
    model = fit(x, y)
    assert_allclose(model.fitted + model.residuals, y, atol=1e-14)
    assert_allclose(model.predict(x), model.fitted, atol=1e-12)
    assert_allclose(fit(x[::-1], y[::-1]).fitted[::-1], model.fitted, atol=1e-9)


@pytest.mark.parametrize("name", GIVEN)
@few
@given(samples, units, units, st.sampled_from([-1, 1]))
def test_units_and_origins_change_no_fit(name, data, a, c, sign):
    (x, y), c = data, sign * c
    moved = GIVEN[name](a, c)(a * (x + 1000), c * (y - 50))
    assert_allclose(moved.fitted / c + 50, GIVEN[name](1, 1)(x, y).fitted, atol=1e-8)


@pytest.mark.parametrize("fit", SEARCHED)
@few
@given(samples, units, units)
def test_nor_do_they_change_a_search(fit, data, a, c):
    x, y = data
    assert_allclose(fit(a * (x + 1000), c * (y - 50)).fitted / c + 50, fit(x, y).fitted, atol=2e-3)


@pytest.mark.parametrize("name", LINEAR)
@few
@given(samples)
def test_fits_are_linear_in_y(name, data):
    (x, y), fit = data, LINEAR[name](1, 1)
    assert_allclose(fit(x, 2 * y - y[::-1]).fitted, 2 * fit(x, y).fitted - fit(x, y[::-1]).fitted, atol=1e-10)


@few
@given(samples)
def test_local_fits_reproduce_their_degree(data):
    x = data[0]
    line = 3 - x[:, 0] + 2 * x[:, -1]
    assert_allclose(nns.loess(x, line * x[:, 0]).fitted, line * x[:, 0], atol=1e-9)
    assert_allclose(nns.loess(x, line, degree=1).fitted, line, atol=1e-10)
    assert_allclose(nns.kernel_regression(x, line).fitted, line, atol=1e-7)


@few
@given(samples)
def test_local_means_stay_within_the_range_of_y(data):
    x, y = data
    for fit in (partial(nns.loess, degree=0), partial(nns.kernel_regression, degree=0), nns.npmr, nns.regression_tree):
        predictions = fit(x, y).predict(5 * x - 10)
        assert y.min() - 1e-12 <= predictions.min() <= predictions.max() <= y.max() + 1e-12


@pytest.mark.parametrize("fit", [*SEARCHED, partial(nns.loess, robust=True)])
@pytest.mark.parametrize("columns", [1, 2])
def test_a_constant_is_fitted_by_itself(rng, fit, columns):
    x = sample(rng, 40, columns=columns)[0]
    model = fit(x, np.full(40, 0.1))
    assert (model.predict(x + 1) == 0.1).all()
    assert (model.r2, model.sigma) == (1, 0)


@pytest.mark.parametrize("fit", [nns.loess, nns.kernel_regression, nns.gaussian_process])
def test_a_constant_predictor_is_named(rng, fit):
    with pytest.raises(ValueError, match="column 1 of x is constant"):
        fit(np.column_stack([rng.normal(size=20), np.ones(20)]), rng.normal(size=20))


@pytest.mark.parametrize(
    ("fit", "n"),
    [(SEARCHED[0], 50_000), (nns.kernel_regression, 200_000), (nns.npmr, 200_000), (nns.gaussian_process, 5000)],
)
def test_long_searches_can_be_interrupted(rng, fit, n):
    x, y = sample(rng, n, columns=3)
    assert_interruptible(lambda: fit(x, y))
