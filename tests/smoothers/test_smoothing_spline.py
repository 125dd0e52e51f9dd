"""The smoothing spline against R, SciPy and its dense definition, and where those peers fail."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import BSpline, make_smoothing_spline

import nns_rs as nns
from basis_support import DIGITS, LAYOUTS, R, sample


def test_worked_example():
    model = nns.smoothing_spline(*DIGITS, spar=0.5)
    band = model.confidence_interval(4.5)
    expected = [3.8698607, 1.1940872, 4.2524558, 0.0020325893, 7.8432468]
    assert_allclose([*band.mean, *band.se, model.edf, model.lam, model.gcv], expected, rtol=1e-7)


@pytest.mark.parametrize("name", ["spar", "all_knots", "gcv", "df"])
def test_it_matches_r_to_the_digits_of_its_penalty(name):
    x, y, w, at = R["curve"].values()
    options = {"spar": dict(spar=0.7, weights=w), "all_knots": dict(spar=0.9, knots="all"), "df": dict(df=6, knots=12)}
    model = nns.smoothing_spline(x, y, **options.get(name, {}))
    assert_allclose(model.predict(at), R[name]["mean"], atol=1e-3)
    assert_allclose(model.edf, R[name]["edf"], rtol=2e-3)
    assert_allclose(model.lam, R[name]["lam"], rtol=1e-2)
    assert_allclose(model.gcv, R[name]["score"], rtol=1e-3)


def test_all_knots_match_scipy():
    x, y, w = sample(60)
    x, w = np.sort(x) * 7, w / w.mean()
    model = nns.smoothing_spline(x, y, lam=1e-4, weights=w, knots="all")
    peer, at = make_smoothing_spline(x, y, w, 1e-4 * np.ptp(x) ** 3), np.linspace(x[0], x[-1], 30)
    for order in range(3):
        assert_allclose(model.derivative(at, order), peer(at, order), atol=1e-6)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [4, 11, 24])
def test_it_solves_the_penalised_normal_equations(layout, count):
    x, y, w = sample(200, layout)
    model = nns.smoothing_spline(x, y, spar=0.4, weights=w, knots=count)
    u, w = (x - x.min()) / np.ptp(x), w / w.mean()
    sites = np.unique(u)
    knots = sites[np.arange(count) * (len(sites) - 1) // (count - 1)]
    basis = BSpline(np.r_[[0] * 3, knots, [1] * 3], np.eye(count + 2), 3)
    left, right, h = basis(knots[:-1], 2), basis(knots[1:], 2), np.diff(knots)
    penalty = (left.T * h @ (2 * left + right) + right.T * h @ (left + 2 * right)) / 6
    gram = basis(u).T * w @ basis(u)
    assert_allclose(model.lam, gram.diagonal()[2:-3].sum() / penalty.diagonal()[2:-3].sum() * 256**0.2)
    covariance = basis(u) @ np.linalg.solve(gram + model.lam * penalty, basis(u).T)
    leverage = w * covariance.diagonal()
    assert_allclose(model.fitted, covariance @ (w * y), atol=1e-9)
    assert_allclose(model.leverage, leverage, rtol=1e-7)
    assert_allclose(model.confidence_interval(x).se, model.sigma * covariance.diagonal() ** 0.5, rtol=1e-7)
    assert_allclose(model.loocv, np.mean(w * (model.residuals / (1 - leverage)) ** 2))


def test_all_knots_give_the_posterior_of_a_line_plus_an_integrated_wiener_process():
    x, y, _ = sample(40)
    model, u = nns.smoothing_spline(x, y, lam=1e-3, knots="all"), (x - x.min()) / np.ptp(x)
    low, high = np.minimum.outer(u, u), np.maximum.outer(u, u)
    line = np.c_[np.ones(40), u]
    system = np.block([[low**2 * (3 * high - low) / 6 + 1e-3 * np.eye(40), line], [line.T, np.zeros((2, 2))]])
    assert_allclose(model.residuals, 1e-3 * np.linalg.solve(system, np.r_[y, 0, 0])[:40], atol=1e-10)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("criterion", ["gcv", "loocv"])
def test_the_search_finds_the_least_criterion(layout, criterion):
    x, y, w = sample(150, layout)
    best = nns.smoothing_spline(x, y, weights=w, criterion=criterion)
    spars = [*np.arange(-1, 3, 0.1), best.spar - 1e-3, best.spar + 1e-3]
    others = [nns.smoothing_spline(x, y, weights=w, spar=spar) for spar in spars]
    assert getattr(best, criterion) <= min(getattr(other, criterion) for other in others if other.edf <= 75)
    assert best.leverage.sum() == pytest.approx(best.edf, abs=1e-9)


@pytest.mark.parametrize("knots", [6, 300])
def test_the_search_leaves_out_rows_of_crowded_spans(rng, knots):
    x = np.r_[rng.uniform(size=4000), rng.uniform(size=20_000).round(2)]
    y = np.sin(9 * x) + rng.normal(size=len(x))
    best = nns.smoothing_spline(x, y, knots=knots, criterion="loocv")
    others = [nns.smoothing_spline(x, y, knots=knots, spar=best.spar + step) for step in (-0.3, -3e-3, 3e-3, 0.3)]
    assert best.loocv <= min(other.loocv for other in others)


def test_thousands_of_knots_match_scipy(rng):
    x = np.arange(9000) + rng.uniform(0, 0.5, 9000)
    y, at = np.sin(x / 20) + rng.normal(size=len(x)), x[:-1] + 0.2
    model = nns.smoothing_spline(x, y, lam=50 / np.ptp(x) ** 3, knots="all")
    assert_allclose(model.predict(at), make_smoothing_spline(x, y, lam=50)(at), atol=1e-8)


@pytest.mark.parametrize(("sites", "knots"), [(49, 49), (50, 50), (125, 70), (200, 100), (800, 140), (4224, 204)])
def test_the_default_number_of_knots(sites, knots):
    x, y = np.arange(sites), sample(sites)[1]
    assert nns.smoothing_spline(x, y, spar=0.5).lam == nns.smoothing_spline(x, y, spar=0.5, knots=knots).lam


def test_near_ties_merge_into_their_smallest_x():
    x, y, _ = sample(100, "tied")
    nudged = x + 1e-9 * (np.arange(100) >= 50) * np.isin(x, x[:50])
    assert_allclose(nns.smoothing_spline(nudged, y).predict(x), nns.smoothing_spline(x, y).fitted, atol=1e-12)


@pytest.mark.parametrize("lam", [1e7, 1e30, 1e300])
def test_a_huge_penalty_gives_the_least_squares_line(lam):
    x, y, _ = sample(600, noise=1)
    model = nns.smoothing_spline(x, y, lam=lam, knots="all")
    assert_allclose(model.fitted, nns.polynomial_regression(x, y, degree=1).fitted, atol=1e-6)
    assert model.edf == pytest.approx(2, abs=1e-6)


@pytest.mark.parametrize(("n", "df"), [(30, 2.001), (30, 29.9), (10_000, 6)])
def test_df_is_reached_whatever_spar_it_takes(n, df):
    model = nns.smoothing_spline(*sample(n)[:2], df=df, knots="all")
    assert_allclose([model.edf, model.leverage.sum()], df, rtol=0, atol=1e-8)


def test_gcv_does_not_interpolate_short_samples():
    assert max(nns.smoothing_spline(*sample(20, seed=seed)[:2]).edf for seed in range(100)) <= 10


def test_a_zero_interquartile_range_still_fits():
    x = np.r_[np.zeros(40), 1, 2, 3, 4]
    assert_allclose(nns.smoothing_spline(x, 2 * x + 1).fitted, 2 * x + 1)


def test_it_goes_on_as_a_straight_line():
    x, y, _ = sample(100)
    model = nns.smoothing_spline(x, y)
    for end, beyond in [(x.min(), -3), (x.max(), 3)]:
        assert_allclose(model.predict(end + beyond), model.predict(end) + beyond * model.derivative(end))


@pytest.mark.parametrize(
    ("options", "message"),
    [(dict(df=3, spar=1), "at most one"), (dict(df=12), "between 2 and 12"), (dict(knots=13), "12 distinct")],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        nns.smoothing_spline(*DIGITS, **options)
