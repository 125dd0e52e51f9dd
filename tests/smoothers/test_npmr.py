import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit

import nns_rs as nns
from local_formulas import kernel_rows, plain_npmr


@pytest.fixture
def habitat(rng):
    x = rng.uniform(size=(150, 4)) * [1, 10, 100, 1]
    return x, np.sin(5 * x[:, 3]) * (1 + x[:, 1] / 10) + x[:, 1] / 5 + 0.2 * rng.normal(size=150)


@pytest.mark.parametrize("binary", [False, True])
def test_the_search_is_the_plain_one(habitat, binary):
    x, y = habitat[0], 1.0 * (habitat[1] > 0.5) if binary else habitat[1]
    selected, tolerances, score = plain_npmr(x, y)
    model = nns.npmr(x, y)
    assert model.selected.tolist() == selected
    assert sorted(selected) == [1, 3]
    assert_allclose(model.tolerances[selected], tolerances)
    assert_allclose(model.log_b if binary else model.cv_r2, score)
    assert model.neighborhood >= 7.5


@pytest.mark.parametrize("tolerances", [[np.inf, 2, np.inf, 0.2], [0.1, np.inf, np.inf, np.inf]])
@pytest.mark.parametrize("degree", [0, 1])
def test_given_tolerances_make_it_kernel_regression(habitat, tolerances, degree):
    x, y = habitat
    model, used = nns.npmr(x, y, tolerances=tolerances, model=["mean", "linear"][degree]), np.isfinite(tolerances)
    bandwidth, within = np.array(tolerances)[used], x[:, used]
    kernel = nns.kernel_regression(within, y, bandwidth=bandwidth, degree=degree)
    assert_allclose([*model.fitted, model.edf, model.aic], [*kernel.fitted, kernel.edf, kernel.aic])
    assert_allclose(model.cv_fitted, kernel_rows(within, within, bandwidth, degree, left_out=True) @ y)
    weights = np.exp(-0.5 * (((within[:, None] - within) / bandwidth) ** 2).sum(axis=2))
    assert_allclose(model.neighborhood, weights.sum(axis=1).mean() - 1)
    for column, nudge in enumerate(0.05 * np.diag(np.ptp(x, axis=0))):
        change = np.abs([model.predict(x + sign * nudge) - model.fitted for sign in (-1, 1)]).mean()
        assert_allclose(model.sensitivity[column], change / (0.05 * np.ptp(y)), atol=1e-12)
    assert model.log_b is None


@pytest.mark.parametrize("separated", [False, True])
def test_the_logistic_model_maximises_its_penalised_likelihood(rng, separated):
    x = rng.normal(size=(60, 2))
    y = 1.0 * (x[:, 0] + (0 if separated else rng.normal(size=60)) > 0)
    model = nns.npmr(x, y, model="logistic", tolerances=[0.7, 1.5])

    def fit(point, rows):
        z = (x[rows] - point) / [0.7, 1.5]
        w, terms = np.exp(-0.5 * (z**2).sum(axis=1)), np.column_stack([np.ones(len(z)), z])
        w, penalty = w / w.max(), np.array([0, 0.01, 0.01])

        def loss(b):
            value = w @ (np.logaddexp(0, terms @ b) - y[rows] * (terms @ b)) + penalty @ b**2 / 2
            return value, terms.T @ (w * (expit(terms @ b) - y[rows])) + penalty * b

        return np.clip(expit(minimize(loss, np.zeros(3), jac=True, tol=1e-11).x[0]), 1 / 120, 119 / 120)

    assert_allclose(model.fitted[:12], [fit(x[i], slice(None)) for i in range(12)], atol=1e-6)
    assert_allclose(model.cv_fitted[:12], [fit(x[i], np.arange(60) != i) for i in range(12)], atol=1e-6)
    assert model.edf == nns.npmr(x, y, model="linear", tolerances=[0.7, 1.5]).edf
    assert_allclose(model.log_likelihood, np.log(np.where(y == 1, model.fitted, 1 - model.fitted)).sum())
    assert_allclose(model.aic, 2 * model.edf - 2 * model.log_likelihood)


def test_the_limits_stop_the_search(habitat):
    x, y = habitat
    assert len(nns.npmr(x, y, min_ratio=76).selected) == 1
    assert len(nns.npmr(x, y, min_improvement=50).selected) == 1
    assert nns.npmr(x, y, min_neighborhood=60).neighborhood >= 60


def test_without_a_column_it_is_the_mean(habitat):
    x, y = habitat
    for model in (nns.npmr(x, y, min_neighborhood=150), nns.npmr(np.ones((150, 4)), y)):
        assert len(model.selected) == 0
        assert_allclose([*model.predict(x[:2]), model.edf, model.neighborhood], [y.mean(), y.mean(), 1, 149])
        assert_allclose(model.cv_fitted, (y.sum() - y) / 149)
        assert_array_equal([model.tolerances, model.sensitivity], [[np.inf] * 4, [0] * 4])


def test_a_search_on_some_rows_reports_on_all(rng):
    x = rng.uniform(size=(2100, 2))
    y = np.sin(6 * x[:, 1]) + rng.normal(size=2100)
    model = nns.npmr(x, y)
    assert model.selected.tolist() == [1]
    assert model.cv_r2 == nns.npmr(x, y, tolerances=model.tolerances).cv_r2


def test_the_logistic_model_needs_zeros_and_ones(habitat):
    with pytest.raises(ValueError, match="0 and 1"):
        nns.npmr(*habitat, model="logistic")
