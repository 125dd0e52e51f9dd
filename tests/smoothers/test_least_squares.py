"""Polynomials, steps, B-splines and regression splines against their peers and their definitions."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import BSpline, make_lsq_spline

import nns_rs as nns
from basis_support import DIGITS, LAYOUTS, R, sample

AS_IN_R = {
    "polynomial": lambda x, y, w: nns.polynomial_regression(x, y, degree=5, weights=w),
    "steps": lambda x, y, w: nns.step_regression(x, y, cuts=[2.5, 4, 6]),
    "spline": lambda x, y, w: nns.regression_spline(x, y, knots=4, weights=w),
    "quadratic": lambda x, y, w: nns.regression_spline(x, y, knots=[3, 5], degree=2),
    "natural": lambda x, y, w: nns.regression_spline(x, y, knots=4, natural=True, weights=w),
}


@pytest.mark.parametrize("name", AS_IN_R)
def test_fits_bands_and_criteria_match_lm(name):
    x, y, w, at = R["curve"].values()
    model = AS_IN_R[name](x, y, w)
    band = model.confidence_interval(at, level=0.9)
    ours = dict(mean=band.mean, se=band.se, lower=band.lower, upper=model.predict_interval(at, level=0.9).upper)
    for field, expected in R[name].items():
        assert_allclose(ours[field] if field in ours else getattr(model, field), expected, rtol=1e-9, err_msg=field)


def test_worked_examples():
    line = nns.polynomial_regression(*DIGITS)
    assert_allclose([line.predict(4.5)[0], line.edf, line.degree, line.bic], [3.9131702, 2, 1, 59.581202], rtol=1e-7)
    steps = nns.step_regression(*DIGITS, cuts=1, min_size=3)
    assert_allclose([steps.predict(4.5)[0], steps.edf, *steps.cuts], [4, 2, 9.5])
    spline = nns.regression_spline(*DIGITS, knots=2, natural=True)
    band = spline.confidence_interval(4.5)
    assert_allclose([*band.mean, *band.se, spline.edf], [4.1980631, 1.3155757, 4], rtol=1e-7)


@pytest.mark.parametrize("values", ["few", "long tails"])
def test_long_samples_that_power_sums_cannot_serve(rng, values):
    x = rng.integers(12, size=60_000).astype(float) if values == "few" else rng.standard_t(1.5, 60_000)
    y = np.sin(x) + rng.normal(size=len(x))
    knots = [2.5, 5.5, 8.5] if values == "few" else [-1, 0, 1]
    basis = BSpline.design_matrix(x, [x.min()] * 4 + knots + [x.max()] * 4, 3).toarray()
    model, fitted = nns.regression_spline(x, y, knots=knots), basis @ np.linalg.lstsq(basis, y)[0]
    assert_allclose(model.fitted, fitted, atol=1e-6)
    assert model.sigma == pytest.approx(np.sqrt(np.sum((y - fitted) ** 2) / (len(x) - 7)))


def test_polynomials_match_numpy():
    x, y, w = sample(5000)
    model, peer = nns.polynomial_regression(x, y, degree=8, weights=w), np.polynomial.Polynomial.fit(x, y, 8, w=w**0.5)
    assert_allclose(model.coefficients, peer.convert().coef, rtol=1e-7)
    at = np.linspace(-0.5, 1.5, 9)
    for order in (0, 1, 3, 8, 9):
        assert_allclose(model.derivative(at, order), peer.deriv(order)(at), rtol=1e-8)


def exact_fit(design, y):
    """Least squares in rational arithmetic."""
    design, y = np.array(design), np.array([Fraction(value) for value in y])
    rows = np.column_stack([design.T @ design, design.T @ y])
    for j in range(len(rows)):
        pivot = rows[j] / rows[j, j]
        rows -= np.outer(rows[:, j], pivot)
        rows[j] = pivot
    return (design @ rows[:, -1]).astype(float)


@pytest.mark.parametrize("outlier", [1e6, -1e6])
def test_an_outlier_in_x_costs_no_digits(outlier):
    x, y, _ = sample(30)
    x = np.append(np.round(x[1:] * 1024), outlier * 1024)
    powers = [[Fraction(value) ** k for k in range(7)] for value in x]
    assert_allclose(nns.polynomial_regression(x, y, degree=6).fitted, exact_fit(powers, y), atol=1e-11)
    hinges = [[*row[:4], *(max(row[1] - knot, 0) ** 3 for knot in (300, 700))] for row in powers]
    assert_allclose(nns.regression_spline(x, y, knots=[300, 700]).fitted, exact_fit(hinges, y), atol=1e-7)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_searches_take_the_least_criterion(layout):
    x, y, w = sample(120, layout)
    bics = [nns.polynomial_regression(x, y, degree=degree, weights=w).bic for degree in range(11)]
    assert nns.polynomial_regression(x, y, weights=w).degree == np.argmin(bics)
    aiccs = [nns.regression_spline(x, y, knots=count, weights=w).aicc for count in range(17)]
    assert nns.regression_spline(x, y, weights=w).aicc == pytest.approx(min(aiccs))
    steps = [nns.step_regression(x, y, cuts=c) for c in range(15)]
    scores = [120 * np.log(np.sum(model.residuals**2)) + 3 * c * np.log(120) for c, model in enumerate(steps)]
    assert_array_equal(nns.step_regression(x, y).cuts, steps[np.argmin(scores)].cuts)


@pytest.mark.parametrize("placement", ["quantile", "uniform"])
def test_fixed_placements(placement):
    x, y, _ = sample(200)
    models = [nns.step_regression(x, y, cuts=count, placement=placement) for count in range(21)]
    assert_allclose(
        models[3].cuts, np.quantile(x if placement == "quantile" else [x.min(), x.max()], [0.25, 0.5, 0.75])
    )
    assert nns.step_regression(x, y, placement=placement).bic == min(model.bic for model in models)


@pytest.mark.parametrize("seed", range(6))
def test_optimal_steps_beat_all_other_cuts_between_distinct_x(seed):
    x, y, _ = sample(26, "tied", seed, noise=1)
    distinct = np.unique(x)
    others = (nns.step_regression(x, y, cuts=c) for c in itertools.combinations((distinct[1:] + distinct[:-1]) / 2, 3))
    best = max((model for model in others if model.sizes.min() >= 3), key=lambda model: model.r2)
    assert_allclose(nns.step_regression(x, y, cuts=3, min_size=3).cuts, best.cuts)


def test_steps_are_closed_on_the_left_and_go_on_for_ever():
    model = nns.step_regression([1, 2, 3, 4], [0, 2, 5, 7], cuts=[3])
    assert_array_equal(model.predict([-1e300, np.nextafter(3, 0), 3, 1e300]), [1, 1, 6, 6])
    neighbours = [1.0, 1.0, np.nextafter(1, 2), np.nextafter(1, 2)]
    assert_array_equal(nns.step_regression(neighbours, [0, 0, 1, 1], cuts=1, min_size=1).fitted, [0, 0, 1, 1])


@pytest.mark.parametrize("degree", [0, 1, 2, 3, 5, 9])
def test_the_basis_matches_scipy(degree):
    knots = np.sort([0.1, 0.75, *[0.4] * min(degree + 1, 3)])
    x = np.concatenate([np.linspace(-0.3, 1.2, 40), knots, [0, 1]])
    padded = np.concatenate([[0] * (degree + 1), knots, [1] * (degree + 1)])
    peer = BSpline(padded, np.eye(len(knots) + degree + 1), degree)
    for order in range(min(degree, 3) + 2):
        ours = nns.bspline_basis(x, knots, degree=degree, bounds=(0, 1), derivative=order)
        assert_allclose(ours, peer(x, order), rtol=1e-9, atol=1e-9)
    inside = nns.bspline_basis(x[(x >= 0) & (x <= 1)], knots, degree=degree)
    assert inside.min() >= 0
    assert_allclose(inside.sum(axis=1), 1)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("degree", "continuity"), [(0, -1), (1, 0), (3, 2), (3, 1), (5, 4), (8, 7)])
def test_splines_match_scipy(layout, degree, continuity):
    x, y, w = sample(400, layout)
    model = nns.regression_spline(x, y, knots=4, degree=degree, continuity=continuity, weights=w)
    knots = np.repeat(np.quantile(x, np.arange(1, 5) / 5), degree - continuity)
    order = np.argsort(x)
    padded = np.concatenate([[x.min()] * (degree + 1), knots, [x.max()] * (degree + 1)])
    peer = make_lsq_spline(x[order], y[order], padded, degree, w[order] ** 0.5)
    assert model.edf == len(peer.c)
    assert_allclose(model.fitted, peer(x), atol=1e-8)
    assert_allclose(model.derivative(x), peer(x, 1), rtol=1e-6, atol=1e-6)
    assert np.sum(w * model.confidence_interval(x).se ** 2) == pytest.approx(model.edf * model.sigma**2)


def test_broken_pieces_are_fitted_apart():
    x, y, _ = sample(200)
    model = nns.regression_spline(x, y, knots=[0.4], degree=2, continuity=-1)
    for side in (x < 0.4, x >= 0.4):
        assert_allclose(model.fitted[side], nns.polynomial_regression(x[side], y[side], degree=2).fitted, atol=1e-12)
    flat = nns.regression_spline(x, y, knots=[0.2, 0.7], degree=0)
    assert_allclose(flat.fitted, nns.step_regression(x, y, cuts=[0.2, 0.7]).fitted)


def test_a_natural_spline_is_straight_from_its_bounds_on():
    x, y, _ = sample(100, "skewed")
    model = nns.regression_spline(x, y, knots=3, natural=True)
    for end, beyond in [(x.min(), -5), (x.max(), 5)]:
        assert_allclose(model.derivative([end, end + beyond], 2), 0, atol=1e-10)
        assert_allclose(model.predict(end + beyond), model.predict(end) + beyond * model.derivative(end))
    line = nns.polynomial_regression(x, y, degree=1)
    assert_allclose(nns.regression_spline(x, y, knots=0, natural=True).fitted, line.fitted)


def test_an_exact_fit_takes_the_simplest_model():
    x = sample(300, "skewed")[0]
    cubic = 2 - x + 0.1 * x**3
    assert nns.polynomial_regression(x, cubic).degree == 3
    model = nns.regression_spline(x, cubic)
    assert (len(model.knots), model.r2, model.sigma, model.log_likelihood) == (0, 1, 0, np.inf)
    assert len(nns.step_regression(x, np.where(x < 1, 0.1, 0.7)).cuts) == 1


def test_a_search_passes_over_knots_that_determine_nothing():
    x = np.repeat([0.0, 1, 2, 3, 4], 20)
    assert_allclose(nns.regression_spline(x, x % 2).fitted, x % 2, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, y: nns.polynomial_regression(x // 5, y, degree=3), "4 distinct values"),
        (lambda x, y: nns.polynomial_regression(np.c_[x, x], y), "one predictor"),
        (lambda x, y: nns.polynomial_regression(x, y, weights=-x), "must not be negative"),
        (lambda x, y: nns.polynomial_regression(x, y, degree=11).confidence_interval(3), "every row"),
        (lambda x, y: nns.step_regression(x, y, cuts=[3.2, 3.4]), "empty"),
        (lambda x, y: nns.step_regression(x, y, cuts=[5, 3]), "ascending"),
        (lambda x, y: nns.step_regression(x, y, cuts=2), "room for 1"),
        (lambda x, y: nns.regression_spline(x, y, knots=[3.1, 3.2, 3.3, 3.4, 3.5]), "too few distinct"),
        (lambda x, y: nns.regression_spline(x, y, knots=[3], continuity=-1), "too few distinct"),
        (lambda x, y: nns.regression_spline(x, y, knots=[1]), "strictly between"),
        (lambda x, y: nns.regression_spline(x, y, continuity=3), "continuity"),
        (lambda x, y: nns.regression_spline(x, y, natural=True, degree=2), "natural"),
        (lambda x, y: nns.bspline_basis(x, [3, 3, 3], degree=1), "taken 3"),
        (lambda x, y: nns.bspline_basis(x, bounds=(2, 1)), "ascending"),
    ],
)
def test_refusals_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(*DIGITS)
