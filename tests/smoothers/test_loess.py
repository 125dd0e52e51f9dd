import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from statsmodels.nonparametric.smoothers_lowess import lowess

import nns_rs as nns
from local_formulas import (
    LAYOUTS,
    WORKED_X,
    WORKED_Y,
    assert_linear_smoother,
    coverage,
    from_r,
    loess_rows,
    probes,
    sample,
)


def test_the_worked_example():
    model = nns.loess(WORKED_X, WORKED_Y)
    band = model.confidence_interval(4.5)
    assert_allclose([*band.mean, model.edf, model.sigma, *band.se], [4.2726496, 5.0052235, 2.3717413, 1.3323289], 1e-7)


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize("span", [0.25, 0.75, 2])
def test_it_is_the_exact_loess_of_r_within_and_beyond_the_data(degree, span):
    model = nns.loess(from_r("times"), from_r("accel"), span=span, degree=degree, weights=from_r("weights"))
    assert_allclose(model.predict(from_r("points")), from_r(f"loess {degree} {span}"), 1e-9)


def test_statistics_and_robust_fits_match_r():
    x, y, points = from_r("times"), from_r("accel"), from_r("points")
    model = nns.loess(x, y, span=0.3)
    assert_allclose([model.edf, model.sigma], from_r("loess edf and sigma"), 1e-9)
    assert_allclose(model.confidence_interval(points).se, from_r("loess se"), 1e-9)
    assert_allclose(nns.loess(x, y, span=0.3, robust=True).predict(points), from_r("robust loess"), 1e-8)


@pytest.mark.parametrize("degree", [1, 2])
def test_surfaces_match_r(degree):
    x = np.column_stack([from_r(name) for name in "abc"])
    assert_allclose(nns.loess(x, from_r("y"), degree=degree).fitted, from_r(f"surface {degree}"), 1e-9)


def test_robust_lines_match_statsmodels(rng):
    x, y = rng.uniform(size=400), rng.standard_t(2, 400)
    expected = lowess(y, x, frac=0.3, return_sorted=False)
    assert_allclose(nns.loess(x, y, span=0.3, degree=1, robust=True).fitted, expected, atol=1e-7)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("columns", "span", "degree"), [(1, 0.04, 1), (1, 0.3, 2), (1, 0.75, 2), (1, 1.5, 0), (2, 0.5, 2), (4, 0.6, 1)]
)
def test_every_route_is_the_direct_formula(rng, layout, columns, span, degree):
    x, y = sample(rng, 500 if columns == 1 else 150, layout, columns)
    if layout == "tied" and columns == 1:
        # Sites a whole number of steps apart are exactly as far on both sides.
        x = np.round(10 * x)
    weights, points = rng.uniform(0.2, 3, len(y)), probes(x)
    model = nns.loess(x, y, span=span, degree=degree, weights=weights)
    with np.errstate(invalid="ignore", divide="ignore"):
        at_rows, at_points = (loess_rows(x, at, span, degree, weights) for at in (x, points))
    assert_linear_smoother(model, y, at_rows, points, at_points, weights)


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout != "tied"])
@pytest.mark.parametrize(("n", "span", "degree"), [(4096, 1.5, 1), (6000, 0.75, 2), (9001, 0.3, 1)])
def test_windows_of_many_blocks_are_the_direct_formula(rng, layout, n, span, degree):
    x, y = sample(rng, n, layout)
    weights, points = rng.uniform(0.2, 3, n), np.sort(x)[np.r_[: n : n // 60, 511, 512, -1]]
    model = nns.loess(x, y, span=span, degree=degree, weights=weights)
    rows, band = loess_rows(x, points, span, degree, weights), model.confidence_interval(points)
    assert_allclose(band.mean, rows @ y, atol=1e-9)
    assert_allclose(band.se, model.sigma * np.sqrt(rows**2 @ (1 / weights)), 1e-7)
    assert_array_equal(model.predict(points), [model.predict(point).item() for point in points])


@pytest.mark.parametrize("columns", [1, 2])
def test_a_robust_fit_is_the_weighted_fit_of_its_factors(rng, columns):
    x, y = sample(rng, 200, columns=columns)
    y[:5] += 30
    model = nns.loess(x, y, span=0.5, robust=True)
    assert_array_equal(model.robust_weights[:5], 0)
    rows = loess_rows(x, x, 0.5, 2, model.robust_weights)
    degrees = 200 - 2 * np.trace(rows) + (rows**2).sum()
    assert_allclose(model.fitted, rows @ y, atol=1e-9)
    assert_allclose(model.sigma, 1.4826 * np.median(np.abs(model.residuals)) * np.sqrt(200 / degrees))
    assert_allclose(model.confidence_interval(x).se, model.sigma * np.linalg.norm(rows, axis=1))


@pytest.mark.parametrize("columns", [1, 2])
def test_a_neighbourhood_of_outliers_ignores_the_robust_factors(rng, columns):
    x, y = sample(rng, 400, columns=columns)
    x[:60] += 100
    y[:60] = 1000 * (-1.0) ** np.arange(60)
    options = dict(span=0.1, degree=0)
    model = nns.loess(x, y, robust=True, **options)
    assert_array_equal(model.robust_weights[:60], 0)
    assert_allclose(model.fitted[:60], nns.loess(x, y, **options).fitted[:60])


def test_aicc_takes_the_best_span(rng):
    x, y = sample(rng, 120)

    def criterion(span):
        model = nns.loess(x, y, span=span)
        return np.log(np.mean(model.residuals**2)) + 2 * (model.edf + 1) / (118 - model.edf)

    assert nns.loess(x, y, span="aicc").span == min(np.arange(1, 21) / 20, key=criterion)
    assert nns.loess(x, 2 * x[:, 0], span="aicc").span == 1


@pytest.mark.parametrize("columns", [1, 2])
def test_a_row_of_weight_zero_is_left_out(rng, columns):
    x, y = sample(rng, 100, columns=columns)
    weights = rng.integers(0, 3, 100) * 1e200
    kept = weights > 0
    model, without = (
        nns.loess(x, y, weights=weights, robust=True),
        nns.loess(x[kept], y[kept], weights=weights[kept], robust=True),
    )
    assert_allclose(model.fitted, without.predict(x))
    assert_allclose([model.edf, model.sigma, model.aic], [without.edf, without.sigma, without.aic])
    assert_array_equal(model.robust_weights[kept], without.robust_weights)


def test_a_line_is_exact_in_any_units():
    x = np.linspace(0, 1, 200)
    assert_allclose(nns.loess(x * 1e-12, 3 * x, degree=1, robust=True).fitted, 3 * x, atol=1e-12)


@pytest.mark.parametrize("columns", [1, 2])
def test_a_neighbourhood_of_one_site_gives_its_mean(columns):
    x, y = np.repeat([0.0, 2.0], 10)[:, None] * np.ones(columns), np.arange(20.0)
    points = np.array([0, 0.5, 1, 2, 7])[:, None] * np.ones(columns)
    assert_allclose(nns.loess(x, y, span=0.25).predict(points), [4.5, 4.5, 9.5, 14.5, 14.5])


def test_five_columns_are_refused(rng):
    with pytest.raises(ValueError, match="at most 4 columns"):
        nns.loess(*sample(rng, 50, columns=5))


def test_bands_cover(rng):
    curve, observation = coverage(lambda x, y: nns.loess(x, y, span=0.5), rng)
    assert 0.93 < curve < 0.97
    assert 0.93 < observation < 0.97
