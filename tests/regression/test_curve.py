import nns as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes

import nns_rs as nns
from regression import obvious

X, Y = np.arange(10) + 0.5, np.array([1.0, 3, 2, 5, 4, 7, 9, 8, 12, 11])

eighths = st.integers(-4000, 4000).map(lambda value: value / 8 + 1 / 16)
samples = st.lists(st.tuples(eighths, eighths), min_size=2, max_size=120).map(np.transpose)
orders = st.sampled_from([None, 1, 2, 4, "max"])
centers = st.sampled_from(["gravity", "mean", "median", "mode"])


def assert_matches_reference(x, y, *, order=None, center="gravity", smooth=False):
    at = np.linspace(x.min(), x.max(), 50)
    ours = nns.regression(x, y, order=order, center=center, smooth=smooth)
    noise_reduction = "off" if center == "gravity" else center
    theirs = reference.nns_reg(x, y, point_est=at, order=order, noise_reduction=noise_reduction, smooth=smooth)
    close = dict(rtol=1e-7, atol=1e-7) if smooth else dict(rtol=1e-9, atol=1e-10)
    assert_allclose(ours.predict(at), theirs["Point.est"], **close)
    assert_allclose(-ours.residuals, theirs["Fitted.xy"]["residuals"], **close)
    assert_allclose([ours.squared_correlation, ours.rmse], [theirs["R2"], theirs["SE"]], **close)
    if not smooth:
        assert_allclose(ours.points[:, 0], theirs["regression.points"]["x"], **close)
        assert_allclose(ours.values, theirs["regression.points"]["y"], **close)
        assert_allclose(ours.slopes, theirs["derivative"]["Coefficient"], rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("center", ["gravity", "mean", "median"])
@pytest.mark.parametrize("order", [None, 1, 3, "max"])
@pytest.mark.parametrize("n", [6, 50, 400, 10_000])
def test_it_matches_the_reference(rng, n, order, center):
    x = rng.normal(size=n).round(11)
    assert_matches_reference(x, np.sin(2 * x) + rng.normal(0, 0.3, n), order=order, center=center)


@pytest.mark.parametrize("n", [40, 500])
def test_a_smooth_curve_matches_the_reference(rng, n):
    x = rng.uniform(0, 6, n).round(11)
    assert_matches_reference(x, np.sin(x) + rng.normal(0, 0.3, n), smooth=True)


@pytest.mark.parametrize("column", [0, 2, 4, 8])
def test_it_matches_the_reference_on_real_data(column):
    x, y = load_diabetes(return_X_y=True, scaled=False)
    assert_matches_reference(x[:, column], y, order=4)


def test_the_worked_example():
    assert obvious.strength(X, Y) == pytest.approx(0.8714086271)
    assert nns.regression(X, Y).order == (4,)
    model = nns.regression(X, Y, order=2)
    assert_allclose(model.points[:, 0], [0.5, 1.75, 6.1020620726, 9.5])
    assert_allclose(model.values, [1, 2.375, 7.6005172718, 11])
    assert_allclose(model.predict([5, 11]), [6.2772722677, 12.5006819434])
    assert_allclose([model.r2, model.squared_correlation], [0.9109484492, 0.9145718331])
    assert model.cell.tolist() == [0, 0, 1, 1, 1, 1, 2, 2, 2, 2]
    smooth = nns.regression(X, Y, order=2, smooth=True)
    assert_allclose(smooth.predict([5, 11]), [6.1101609030, 12.8217855837])
    assert_array_equal(smooth.values, model.values)


def test_too_few_points_are_not_smoothed():
    assert_array_equal(nns.regression(X, Y, order=1, smooth=True).fitted, nns.regression(X, Y, order=1).fitted)


def test_whole_numbers_bend_a_line():
    x = np.arange(1, 21)
    assert nns.regression(x, 2 * x).predict(10) == pytest.approx(58 / 3)


@pytest.mark.parametrize(("center", "slope"), [("gravity", 3), ("median", 3), ("mean", 3), ("mean", -3)])
def test_a_line_is_reproduced_beyond_the_data(rng, center, slope):
    x, at = rng.normal(size=150), np.linspace(-9, 9, 40)
    assert_allclose(nns.regression(x, slope * x + 1, center=center).predict(at), slope * at + 1, atol=1e-9)


def test_a_sliver_does_not_set_the_extrapolation():
    x, y = np.array([0, 1, 2, 3, 3.001]), [0, 1, 2, 3, 2.9]
    assert nns.regression(x, y, order="max").predict(4) == pytest.approx(2.8231, abs=5e-5)
    assert nns.regression(-x, y, order="max").predict(-4) == pytest.approx(2.8231, abs=5e-5)


def test_abscissae_are_compared_exactly():
    assert_array_equal(nns.regression(1.7e15 + np.arange(6), range(6), order="max").fitted, range(6))
    x = np.arange(1, 7) / 7
    assert (nns.regression(x, x**2).slopes > 0).all()


def test_constants():
    flat = nns.regression([0.1] * 9, range(9), center="mean")
    assert (flat.points.tolist(), flat.slopes.tolist(), flat.predict([-5, 5]).tolist()) == ([[0.1]], [0], [4, 4])
    assert (flat.r2, flat.squared_correlation) == (0, 0)
    level = nns.regression(range(9), [0.1] * 9)
    assert (level.r2, level.squared_correlation, level.cv_r2, level.rmse) == (1, 1, 1, 0)


def test_far_rows_get_finite_predictions():
    assert np.isfinite(nns.regression(X * 1e-300, Y).predict([-1e308, 1e308])).all()


def test_a_long_curve_of_every_value_interpolates(rng):
    x, y, at = rng.standard_cauchy((3, 150_000))
    at, order = at.clip(x.min(), x.max()), x.argsort()
    model = nns.regression(x, y, order="max")
    assert_array_equal(model.fitted, y)
    assert_allclose(model.predict(at), np.interp(at, x[order], y[order]), atol=1e-6)


@given(samples, orders, centers)
def test_a_curve_passes_through_its_points(sample, order, center):
    x, y = sample
    model = nns.regression(x, y, order=order, center=center)
    assert model.points[[0, -1], 0].tolist() == [x.min(), x.max()]
    assert_array_equal(model.predict(model.points), model.values)
    assert_array_equal(model.predict(x), model.fitted)
    assert model.predict(x[-1]) == model.fitted[-1]


@given(samples, orders, centers)
def test_shuffling_and_halving_change_nothing(sample, order, center):
    x, y = sample
    fitted = nns.regression(x, y, order=order, center=center).fitted
    assert_array_equal(nns.regression(x / 4, y / 2, order=order, center=center).fitted, fitted / 2)
    assert_allclose(nns.regression(x[::-1], y[::-1], order=order, center=center).fitted, fitted[::-1], atol=1e-9)


def test_a_slope_past_the_range_of_floats_is_refused():
    x = np.tile([0, 1e-200], 40)
    with pytest.raises(ValueError, match="too large for float64"):
        _ = nns.regression(x, np.tile([0, 1e200], 40)).slopes
