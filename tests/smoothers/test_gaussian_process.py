import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

import nns_rs as nns
from local_formulas import LAYOUTS, WORKED_X, WORKED_Y, coverage, probes, sample

KERNELS = {"matern12": 0.5, "matern32": 1.5, "matern52": 2.5, "rbf": np.inf}


def correlation(kernel, length_scale):
    return RBF(length_scale) if kernel == "rbf" else Matern(length_scale, nu=KERNELS[kernel])


def test_the_worked_example():
    model = nns.gaussian_process(WORKED_X, WORKED_Y, length_scale=3, signal=3, noise=2)
    band = model.confidence_interval(4.5)
    found = [*band.mean, model.edf, model.log_marginal_likelihood, *band.se]
    assert_allclose(found, [4.0383747, 3.9862495, -30.560219, 1.0979582], 1e-7)
    assert_allclose(band.upper - band.mean, 1.959964 * band.se, 1e-6)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("length_scale", "noise"), [([0.02], 0.3), ([0.7], 0.3), ([300], 0.01), ([0.7, 3], 0.3)])
def test_given_parameters_match_scikit_learn(rng, layout, kernel, length_scale, noise):
    x, y = sample(rng, 110, layout, len(length_scale))
    model = nns.gaussian_process(x, y, kernel=kernel, length_scale=length_scale, signal=1.5, noise=noise)
    covariance, points = ConstantKernel(2.25) * correlation(kernel, length_scale), probes(x)
    peer = GaussianProcessRegressor(covariance, alpha=noise**2, optimizer=None).fit(x, y - y.mean())
    mean, se = peer.predict(points, return_std=True)
    band = model.confidence_interval(points)
    assert_allclose(band.mean, mean + y.mean(), atol=1e-7)
    assert_allclose(model.fitted, peer.predict(x) + y.mean(), atol=1e-7)
    assert_allclose(band.se, se, 1e-6)
    assert_allclose(model.log_marginal_likelihood, peer.log_marginal_likelihood_value_, 1e-8)
    assert_allclose(model.edf, np.trace(np.linalg.solve(covariance(x) + noise**2 * np.eye(110), covariance(x))), 1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("columns", [1, 2])
def test_the_search_does_as_well_as_scikit_learn(rng, kernel, columns):
    x, y = sample(rng, 70, columns=columns)
    y += np.cos(x[:, -1])
    covariance = ConstantKernel() * correlation(kernel, np.ones(columns)) + WhiteKernel(0.1)
    peer = GaussianProcessRegressor(covariance).fit(x, y - y.mean())
    assert (
        nns.gaussian_process(x, y, kernel=kernel).log_marginal_likelihood > peer.log_marginal_likelihood_value_ - 1e-5
    )


@pytest.mark.parametrize(("n", "columns"), [(80, 1), (80, 2), (520, 2)])
@pytest.mark.parametrize("given", [{}, {"signal": 2}, {"noise": 0.2}, {"length_scale": 1}, {"signal": 1, "noise": 0.4}])
def test_free_parameters_are_at_a_maximum(rng, n, columns, given):
    x, y = sample(rng, n, columns=columns)
    y += np.cos(x[:, -1])
    model = nns.gaussian_process(x, y, **given)
    found = {name: getattr(model, name) for name in ("length_scale", "signal", "noise")}
    for name, value in found.items():
        if name in given:
            assert np.all(value == given[name])
            continue
        for factor in (0.99, 1.01):
            moved = nns.gaussian_process(x, y, **found | {name: value * factor})
            assert moved.log_marginal_likelihood < model.log_marginal_likelihood


@pytest.mark.parametrize("kernel", ["matern52", "rbf"])
@pytest.mark.parametrize("noise", [0, 1e-12, 1e-5])
def test_no_noise_means_the_floor(kernel, noise):
    x = np.linspace(0, 6, 40)
    model = nns.gaussian_process(x, np.sin(x), kernel=kernel, noise=noise)
    assert_allclose(model.noise, 1e-5 * model.signal)
    assert_allclose(model.predict(x[1:] - 0.07), np.sin(x[1:] - 0.07), atol=1e-3)


@pytest.mark.parametrize("columns", [1, 2])
def test_far_from_the_data_it_is_the_prior(rng, columns):
    x, y = sample(rng, 50, columns=columns)
    model = nns.gaussian_process(x, y)
    band = model.confidence_interval(np.array([[-1e9], [1e300]]) * np.ones(columns))
    assert_allclose([band.mean, band.se], [[y.mean()] * 2, [model.signal] * 2])
    assert (model.confidence_interval(x).se < model.signal).all()


def test_only_the_kalman_route_takes_many_rows(rng):
    x, y = sample(rng, 10_001)
    assert_allclose(nns.gaussian_process(x, y).noise, 0.3, 0.03)
    with pytest.raises(ValueError, match="gam or kernel_regression"):
        nns.gaussian_process(x, y, kernel="rbf")


def test_bands_cover(rng):
    curve, observation = coverage(nns.gaussian_process, rng)
    assert 0.93 < curve < 0.98
    assert 0.92 < observation < 0.97
