import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, stats
from statsmodels.regression.linear_model import burg
from statsmodels.tsa.ar_model import AutoReg, ar_select_order
from statsmodels.tsa.arima_process import arma_acovf

import nns_rs as nns
from support import assert_same_on_any_threads, r_outputs

R = r_outputs("series")
METHODS = ["burg", "yule_walker", "ols"]


def process(rng, n, coefficients=(0.6, -0.3)):
    return 5 + signal.lfilter([1], np.r_[1, -np.array(coefficients)], rng.normal(size=n + 50))[50:]


@pytest.mark.parametrize("method", METHODS[:2])
def test_it_matches_r(method):
    model = nns.autoregression(R["x"], method=method)
    forecast = model.forecast(15)
    assert_allclose(model.coefficients, R[f"{method}_coefficients"], 1e-10)
    assert_allclose(model.variance, R[f"{method}_variance"], 1e-10)
    assert_allclose(model.scores - model.scores.min(), R[f"{method}_aic"], atol=1e-9)
    assert_allclose(forecast.mean, R[f"{method}_mean"], 1e-10)
    assert_allclose(forecast.upper - forecast.lower, 2 * stats.norm.ppf(0.975) * R[f"{method}_se"], 1e-10)


@pytest.mark.parametrize("criterion", ["aic", "bic"])
@pytest.mark.parametrize("texture", ["plain", "walk", "nearly exact", "spike"])
def test_least_squares_matches_statsmodels(rng, criterion, texture):
    x = process(rng, 300)
    x = {
        "plain": x,
        "walk": (x - 5).cumsum(),
        "nearly exact": np.sin(np.arange(300)) + 1e-5 * x,
        "spike": np.r_[1e6, x],
    }[texture]
    model = nns.autoregression(x, method="ols", max_order=9, criterion=criterion)
    assert model.order == len(ar_select_order(x, 9, ic=criterion).ar_lags or ())
    peer = AutoReg(x, model.order).fit()
    assert_allclose([model.intercept, *model.coefficients], peer.params, 1e-6, 1e-9)
    assert_allclose(model.variance, peer.sigma2, 1e-7)
    assert_allclose(model.fitted, peer.fittedvalues, 1e-7)
    assert_allclose(model.r2, 1 - model.residuals @ model.residuals / np.var(x[model.order :]) / len(model.fitted))


@pytest.mark.parametrize(("noise", "order"), [(1, 1), (1, 30), (1e-4, 6)])
def test_burg_of_a_long_series_matches_statsmodels(rng, noise, order):
    x = np.sin(0.3 * np.arange(5000)) + noise * process(rng, 5000)
    assert_allclose(nns.autoregression(x, order=order).coefficients, burg(x, order)[0], atol=1e-11 / noise**1.5)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("burg", [0.270134721, 0.270006750, 2.490900365, 8.996039647, 8.162577769]),
        ("yule_walker", [0.259894719, 0.141140568, 3.244392197, 13.346765990, 7.633393935]),
        ("ols", [0.319441954, 0.474375067, 2.415539935, 7.699628806, 10.518218986]),
    ],
)
def test_the_worked_example(method, expected):
    model = nns.autoregression([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12], order=2, method=method)
    assert_allclose([*model.coefficients, model.intercept, model.variance, *model.forecast().mean], expected, atol=1e-9)
    assert model.scores is None


@pytest.mark.parametrize("method", ["burg", "ols"])
@pytest.mark.parametrize("repeats", [10, 2000])
def test_an_exact_recurrence_is_forecast_with_no_error(method, repeats):
    model = nns.autoregression([1, 3] * repeats, method=method)
    forecast = model.forecast(3)
    assert (model.order, model.variance) == (1, 0)
    assert np.isneginf(model.scores[1:]).all()
    assert_allclose([forecast.lower, forecast.upper], [[1, 3, 1]] * 2)
    assert_allclose(nns.autoregression([1, 3] * repeats, method=method, order=3).coefficients, [-1, 0, 0])
    with pytest.raises(ValueError, match="not stationary"):
        model.simulate()


@given(st.integers(0, 999), st.integers(12, 600), st.integers(0, 4), st.sampled_from(METHODS))
def test_laws(seed, n, order, method):
    x = np.round(64 * process(np.random.default_rng(seed), n, [0.95]))
    model = nns.autoregression(x, order=order, method=method)
    moved = nns.autoregression((x + 1e12) * -(2.0**-300), order=order, method=method)
    assert_allclose(moved.coefficients, model.coefficients, atol=1e-9)
    assert_allclose(model.fitted + model.residuals, x[order:], atol=1e-9)
    assert_array_equal(model.predict(x[3 : order + 5]), model.fitted[3:5])
    if method != "ols":
        assert (abs(np.roots(np.r_[1, -model.coefficients])) < 1).all()
    if method == "yule_walker" and order:
        assert model.coefficients[-1] == pytest.approx(nns.acf(x, kind="partial").values[order])


def test_forecast_bounds_cover(rng):
    paths = [process(rng, 505) for _ in range(600)]
    forecasts = [nns.autoregression(x[:500]).forecast(5) for x in paths]
    covered = [(f.lower <= x[500:]) & (x[500:] <= f.upper) for f, x in zip(forecasts, paths, strict=True)]
    assert 0.93 < np.mean(covered) < 0.965


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("innovations", ["gaussian", "residuals"])
def test_simulation_is_stationary_from_the_first_value(rng, method, innovations):
    model = nns.autoregression(process(rng, 60, [1.1, -0.3, -0.2]), order=3, method=method)
    draws = model.simulate(6, count=30_000, innovations=innovations, seed=1)
    truth = arma_acovf(np.r_[1, -model.coefficients], [1], 6, model.variance)
    assert_allclose(np.cov(draws.T), truth[abs(np.subtract.outer(range(6), range(6)))], atol=0.03 * truth[0])
    assert_allclose(draws.mean(axis=0), model.intercept / (1 - model.coefficients.sum()), atol=0.05)


def test_a_replicate_depends_on_the_seed_and_its_number_alone(rng):
    model = nns.autoregression(process(rng, 700), order=2)
    draws = model.simulate(count=19, seed=3)
    assert_array_equal(draws[:3, :300], model.simulate(300, count=3, seed=3))
    assert_same_on_any_threads(lambda: model.simulate(count=99, seed=3))
    assert np.std([row[2:] - model.predict(row) for row in draws]) == pytest.approx(model.variance**0.5, rel=0.03)


def test_an_explosive_model_is_not_simulated_or_forecast_to_infinity(rng):
    model = nns.autoregression(1.2 ** np.arange(40) + rng.normal(size=40), order=1, method="ols")
    with pytest.raises(ValueError, match="not stationary"):
        model.simulate()
    with pytest.raises(ValueError, match="shorter horizon"):
        model.forecast(10_000)


@pytest.mark.parametrize("options", [dict(order=1, max_order=2), dict(order=9), dict(max_order=5, method="ols")])
def test_impossible_orders_are_refused(options):
    with pytest.raises(ValueError, match="order"):
        nns.autoregression(np.sin(np.arange(10) ** 2), **options)


def test_information_criteria():
    x, t = R["x"], np.arange(len(R["x"]))
    found = nns.information_criteria(x - np.polyval(np.polyfit(t, x, 1), t), 2)
    assert_allclose([found.log_likelihood, found.aic, found.bic], R["criteria"])
    assert found.aicc == pytest.approx(found.aic + 24 / (len(x) - 4))
    assert nns.information_criteria(found.log_likelihood, 3, n=len(x)).bic == pytest.approx(found.bic)
    assert nns.information_criteria(np.zeros(9), 2).aicc == -np.inf
    assert nns.information_criteria(np.zeros(4), 2).aicc == np.inf
    for fit, n in [(-3.0, None), ([1, 2, 3], 4)]:
        with pytest.raises(ValueError, match="n"):
            nns.information_criteria(fit, 1, n=n)
