import nns as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nns_rs as nns

METHODS = ["spline", "nns"]
WAVE = np.linspace(0, 2 * np.pi, 200)


def noisy_sine(rng, n, noise):
    x = rng.uniform(0, 2 * np.pi, n)
    return x, np.sin(x) + rng.normal(0, noise, n)


def test_it_differentiates_the_smoothing_spline(rng):
    x, y = noisy_sine(rng, 80, 0.1)
    at, spline = [3, -1, 3, 0.5, 9], nns.smoothing_spline(x, y)
    found = nns.derivative(x, y, at=at)
    assert_array_equal(found.to_frame().T, [at, spline.derivative(at, 1), spline.derivative(at, 2)])
    everywhere = nns.derivative(x, y)
    assert_array_equal(everywhere.points, x)
    assert everywhere.average == pytest.approx(spline.derivative(x, 1).mean())


def test_the_nns_method_differentiates_the_smooth_regression(rng):
    x, y = noisy_sine(rng, 300, 0.1)
    at, step, f = np.linspace(-1, 7, 30), 1e-4, nns.regression(x, y, smooth=True).predict
    found = nns.derivative(x, y, at=at, method="nns")
    assert_allclose(found.first, (f(at + step) - f(at - step)) / (2 * step), atol=1e-6)
    assert_allclose(found.second, (f(at + step) - 2 * f(at) + f(at - step)) / step**2, atol=1e-3)


def test_the_nns_method_matches_the_reference_on_dense_sorted_data():
    x, at = np.linspace(0, 6, 5000).round(11), np.array([1.0, 2.5, 4])
    expected = reference.dy_dx(x, np.sin(x), eval_point=at)["first.derivative"]
    assert_allclose(nns.derivative(x, np.sin(x), at=at, method="nns").first, expected, atol=1e-3)


def test_a_broken_line_has_the_slopes_of_its_segments():
    x, y = [1.5, 2.5, 3.5, 4.5, 5.5, 6.5], [0, 1, 0, 0, 1, 0]
    model = nns.regression(x, y, task="regression")
    assert len(model.points) == 3
    found = nns.derivative(x, y, at=[-9, 2, 6, 99], method="nns")
    assert_array_equal([found.first, found.second], [model.slopes.repeat(2), np.zeros(4)])


def test_a_sine_in_any_order_of_rows(rng):
    for x in (WAVE, rng.permutation(WAVE)):
        assert nns.derivative(x, np.sin(x), at=1).first == pytest.approx([np.cos(1)], abs=5e-5)


def test_a_line_and_a_parabola():
    x = np.arange(1, 21)
    line = nns.derivative(x, 2 * x, at=[1, 10, 20, 25])
    assert_allclose([line.first, line.second], [[2] * 4, [0] * 4], atol=1e-10)
    assert nns.derivative(x, x**2, at=10).second == pytest.approx([2], abs=0.005)


@pytest.mark.parametrize(
    ("n", "noise", "most"),
    [(50, 0, [0.002, 0.02]), (50, 0.1, [0.12, 0.35]), (200, 0.1, [0.06, 0.2]), (5000, 0.3, [0.05, 0.18])],
)
def test_it_is_close_to_the_truth(rng, n, noise, most):
    at = np.linspace(1, 2 * np.pi - 1, 40)
    results = [nns.derivative(*noisy_sine(rng, n, noise), at=at) for _ in range(15)]
    errors = np.array([[found.first - np.cos(at), found.second + np.sin(at)] for found in results])
    assert (np.median(np.sqrt((errors**2).mean(axis=2)), axis=0) < most).all()


@given(st.sampled_from(METHODS), st.floats(0.01, 100), st.floats(0.01, 100), st.floats(-50, 50))
def test_units_carry_through(method, gain, stretch, shift):
    x, y = noisy_sine(np.random.default_rng(3), 60, 0.1)
    plain = nns.derivative(x, y, method=method)
    moved = nns.derivative(stretch * x + shift, gain * y - shift, method=method)
    assert_allclose(moved.first * stretch / gain, plain.first, atol=1e-5)
    assert_allclose(moved.second * stretch**2 / gain, plain.second, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_too_little_is_refused(method):
    with pytest.raises(ValueError, match="at least 4 distinct values, but has 3"):
        nns.derivative([1, 2, 3, 3, 1], range(5), method=method)
    with pytest.raises(ValueError, match="at needs at least 1 value"):
        nns.derivative(WAVE, WAVE, at=[], method=method)
