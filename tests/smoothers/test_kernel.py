import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.nonparametric.kernel_regression import KernelReg

import nns_rs as nns
from local_formulas import LAYOUTS, WORKED_X, WORKED_Y, assert_linear_smoother, coverage, kernel_rows, probes, sample

KERNELS = ["gaussian", "epanechnikov", "uniform"]


def test_the_worked_example():
    model = nns.kernel_regression(WORKED_X, WORKED_Y, bandwidth=2)
    band = model.confidence_interval(4.5)
    assert_allclose([*band.mean, model.edf, model.loocv, *band.se], [3.9189912, 3.7041828, 6.416114, 0.9116048], 1e-7)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize("degree", [0, 1])
def test_it_matches_statsmodels(rng, columns, degree):
    x, y = sample(rng, 100, columns=columns)
    bandwidth = [0.5, 0.9, 1.4][:columns]
    expected = KernelReg(y, x, "c" * columns, ["lc", "ll"][degree], bandwidth).fit()[0]
    assert_allclose(nns.kernel_regression(x, y, bandwidth=bandwidth, degree=degree).fitted, expected, atol=1e-8)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("columns", "bandwidth", "degree"), [(1, 0.013, 1), (1, 0.3, 0), (1, 0.3, 1), (1, 50, 1), (2, 0.4, 0), (7, 9, 1)]
)
def test_every_route_is_the_direct_formula(rng, layout, kernel, columns, bandwidth, degree):
    x, y = sample(rng, 450 if columns == 1 else 70, layout, columns)
    if layout == "tied":
        x, bandwidth = np.round(10 * x), 10 * bandwidth
    points, options = probes(x), dict(bandwidth=bandwidth, degree=degree, kernel=kernel)
    model = nns.kernel_regression(x, y, **options)
    # A line through fewer rows than columns rests on the ridge, which magnifies rounding by 1e10.
    tolerance = 1e-8 if columns < 7 or layout in ("even", "clustered", "tied") else 1e-4
    at_rows, at_points = kernel_rows(x, x, **options), kernel_rows(x, points, **options)
    assert_linear_smoother(model, y, at_rows, points, at_points, tolerance=tolerance)
    assert_allclose(model.loocv, np.mean((y - kernel_rows(x, x, **options, left_out=True) @ y) ** 2), 100 * tolerance)


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize("degree", [0, 1])
def test_the_chosen_bandwidth_has_the_least_error(rng, columns, degree):
    x, y = sample(rng, 200, columns=columns)
    y += np.cos(x[:, -1])
    model = nns.kernel_regression(x, y, degree=degree)
    for change in [*(1 + 0.02 * np.eye(columns)), *(1 - 0.02 * np.eye(columns)), 0.3, 3]:
        other = nns.kernel_regression(x, y, degree=degree, bandwidth=model.bandwidth * change)
        assert model.loocv <= other.loocv * (1 + 1e-6)
    assert_allclose(nns.kernel_regression(x, y, degree=degree, kernel="uniform").bandwidth, model.bandwidth)


def test_a_search_on_some_rows_widens_an_idle_column(rng):
    x, y = sample(rng, 2100, columns=2)
    model = nns.kernel_regression(x, y, degree=0)
    assert model.bandwidth[1] > 10 * model.bandwidth[0]
    assert model.loocv == nns.kernel_regression(x, y, degree=0, bandwidth=model.bandwidth).loocv


def test_a_line_is_reproduced_in_any_units():
    x = np.linspace(0, 1, 200)
    assert_allclose(nns.kernel_regression(x * 1e9, 3 * x, bandwidth=1e8).fitted, 3 * x, atol=1e-9)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("columns", [1, 2])
def test_far_from_the_data_it_gives_the_nearest_y(kernel, columns):
    x, far = WORKED_X[:, None] * np.ones(columns), np.array([[-1e6], [1e30], [1e300]]) * np.ones(columns)
    assert_allclose(nns.kernel_regression(x, WORKED_Y, bandwidth=1, degree=0, kernel=kernel).predict(far), [3, 12, 12])
    assert np.isfinite(nns.kernel_regression(x, WORKED_Y, bandwidth=1, kernel=kernel).predict(far)).all()


def test_midway_between_rows_under_a_tiny_bandwidth_stays_in_range():
    x = 0.1 * WORKED_X
    fits = nns.kernel_regression(x, WORKED_Y, bandwidth=1e-13, degree=0).predict(x[1:] - 0.05)
    assert (np.abs(2 * fits - WORKED_Y[1:] - WORKED_Y[:-1]) <= np.abs(np.diff(WORKED_Y)) + 1e-12).all()


def test_bandwidths_must_fit_the_columns(rng):
    with pytest.raises(ValueError, match="one for each of the 3 columns"):
        nns.kernel_regression(*sample(rng, 20, columns=3), bandwidth=[1, 2])


def test_hours_of_pairs_are_refused(rng):
    model = nns.kernel_regression(*sample(rng, 1_000_001, columns=2), bandwidth=1)
    with pytest.raises(ValueError, match="pairs"):
        _ = model.fitted


def test_fewer_pairs_are_taken_where_each_costs_more(rng):
    model = nns.kernel_regression(rng.normal(size=(330_000, 30)), rng.normal(size=330_000), bandwidth=1)
    with pytest.raises(ValueError, match=r"1\.0e11 pairs"):
        _ = model.fitted
    with pytest.raises(ValueError, match=r"1\.4e11 pairs"):
        nns.loess(*sample(rng, 400_000, columns=2), span="aicc")


def test_bands_cover_but_for_their_bias(rng):
    curve, observation = coverage(nns.kernel_regression, rng)
    assert 0.85 < curve < 0.95
    assert 0.92 < observation < 0.97
