import numpy as np
import pandas as pd
import pytest
from numpy.polynomial.hermite_e import hermeval
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.integrate import cumulative_trapezoid
from scipy.optimize import brentq
from scipy.special import logsumexp, ndtr

import nns_rs as nns
from local_formulas import LAYOUTS, WORKED_Y, from_r, kernel_shape
from support import assert_identical, assert_same_on_any_threads

AREAS = {"gaussian": np.sqrt(2 * np.pi), "epanechnikov": np.sqrt(5) * 4 / 3, "uniform": np.sqrt(12)}


def bandwidth_of(x, rule=None, **options):
    return nns.kernel_density(x, bandwidth=rule, **options).bandwidth[0]


def test_the_worked_example():
    assert_allclose(bandwidth_of(WORKED_Y), 2.614, 5e-4)
    assert_allclose([bandwidth_of(WORKED_Y, rule) for rule in ("silverman", "scott")], [1.9175324, 2.1305916], 1e-7)


def test_bandwidths_match_r():
    x, (sheather_jones, silverman) = from_r("eruptions"), from_r("bandwidths")
    assert_allclose(bandwidth_of(x), sheather_jones, 5e-4)
    assert_allclose(bandwidth_of(x, "silverman"), silverman, 1e-10)


def plain_sheather_jones(x, weights):
    n = weights.sum() ** 2 / (weights**2).sum()
    w, (sites, site_of_row) = weights * n / weights.sum(), np.unique(x, return_inverse=True)
    at_sites, apart = np.bincount(site_of_row, w), sites[:, None] - sites
    deviation, quartiles = np.sqrt(np.cov(x, aweights=w)), stats.iqr(x)
    spread = min(deviation, quartiles / 1.349) if quartiles else deviation

    def functional(order, g):
        return (
            at_sites
            @ (hermeval(apart / g, [0] * order + [1]) * stats.norm.pdf(apart / g))
            @ at_sites
            / (n * (n - 1) * g ** (order + 1))
        )

    ratio = functional(4, 1.24 * spread * n ** (-1 / 7)) / functional(6, 1.23 * spread * n ** (-1 / 9))

    def excess(h):
        return (2 * np.sqrt(np.pi) * n * functional(4, 1.357 * (-ratio) ** (1 / 7) * h ** (5 / 7))) ** -0.2 - h

    h = 2 * spread * n**-0.2
    is_low = excess(h) > 0
    step = 1.2 if is_low else 1 / 1.2
    while (excess(h * step) > 0) == is_low:
        h *= step
    return brentq(excess, h, h * step, rtol=1e-6)


@pytest.mark.parametrize("layout", [*LAYOUTS, "far outlier", "no quartile range"])
def test_sheather_jones_solves_its_equation(rng, layout):
    x = LAYOUTS.get(layout, LAYOUTS["even"])(rng, 340 if layout == "far outlier" else 150)
    x[0] += 1e5 * (layout == "far outlier")
    x[30:] *= layout != "no quartile range"
    weights = rng.uniform(0.5, 2, len(x))
    assert_allclose(bandwidth_of(x, weights=weights), plain_sheather_jones(x, weights), 5e-4)


@pytest.mark.parametrize(("n", "digits"), [(20_000, 0), (20_000, 1), (5000, 1)])
def test_sheather_jones_on_rounded_values(rng, n, digits):
    x, weights = rng.standard_t(3, n).round(digits), rng.uniform(0.5, 2, n)
    x[:40] = 1e5
    assert_allclose(bandwidth_of(x, weights=weights), plain_sheather_jones(x, weights), 5e-4)


@pytest.mark.parametrize("tails", ["sparse", "crowded"])
def test_sheather_jones_counts_the_pairs_in_long_tails(rng, tails):
    x = rng.normal(size=700)
    # Rows in a chain on both sides of the end of the bins, and rows that make a second peak.
    far = rng.uniform(150, 700, 70) if tails == "sparse" else rng.normal(1e5, 1, 150)
    x = np.concatenate([x, far, far[:5] + 0.1, [-1e6]])
    weights = rng.uniform(0.5, 2, len(x))
    assert_allclose(bandwidth_of(x, weights=weights), plain_sheather_jones(x, weights), 5e-4)


@pytest.mark.parametrize("spacing", [3, 8.9, 9.1, 40, 5000])
def test_a_grid_coarser_than_the_kernel_is_within_its_error(rng, spacing):
    x = rng.standard_cauchy(30_000)
    density = nns.kernel_density(x, bandwidth=np.ptp(x) / 511 / spacing, weights=rng.uniform(size=len(x)))
    points, heights = density.grid(512)
    assert_allclose(heights, density.pdf(points), rtol=0, atol=1e-4 * heights.max())


def test_an_outlier_does_not_shrink_the_bandwidth(rng):
    x = rng.normal(size=1000)
    assert_allclose(bandwidth_of(np.append(x, 1e4)), bandwidth_of(x), 0.05)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kernel", AREAS)
@pytest.mark.parametrize("h", [0.004, 0.3, 40])
def test_every_route_is_the_direct_formula(rng, layout, kernel, h):
    x, weights = LAYOUTS[layout](rng, 800), rng.uniform(0, 2, 800)
    points = np.concatenate([x[:50], np.linspace(x.min() - 14 * h, x.max() + 14 * h, 100)])
    density = nns.kernel_density(x, bandwidth=h, kernel=kernel, weights=weights)
    t, shares = (points[:, None] - x) / h, weights / weights.sum()
    expected = kernel_shape(t, kernel) @ shares / (AREAS[kernel] * h)
    assert_allclose(density.pdf(points), expected, 1e-9, 1e-300)
    if kernel == "gaussian":
        logs, below = logsumexp(-(t**2) / 2, b=shares / (AREAS[kernel] * h), axis=1), ndtr(t)
    else:
        z = np.clip(t / np.sqrt(5 if kernel == "epanechnikov" else 3), -1, 1)
        below = (2 + 3 * z - z**3) / 4 if kernel == "epanechnikov" else (1 + z) / 2
        logs = np.log(expected, out=np.full(150, -np.inf), where=expected > 0)
    assert_allclose(density.logpdf(points), logs, 1e-9, 1e-9)
    assert_allclose(density.cdf(points), below @ shares, 1e-9, 1e-300 if kernel == "gaussian" else 1e-15)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("size", [2, 100, 512, 5000])
def test_the_grid_is_within_its_stated_error(rng, layout, size):
    x = LAYOUTS[layout](rng, 20_000)
    density = nns.kernel_density(x, bandwidth=0.1, weights=rng.uniform(size=20_000))
    points, heights = density.grid(size)
    assert_allclose(points, np.linspace(x.min() - 0.3, x.max() + 0.3, size), atol=1e-9)
    assert_allclose(heights, density.pdf(points), rtol=0, atol=1e-4 * density.pdf(x).max())


@pytest.mark.parametrize("columns", [1, 2, 5])
def test_scott_matches_scipy(rng, columns):
    x, weights = rng.normal(size=(200, columns)) @ rng.normal(size=(columns, columns)), rng.uniform(size=200)
    density, peer = nns.kernel_density(x, bandwidth="scott", weights=weights), stats.gaussian_kde(x.T, weights=weights)
    assert_allclose(density.bandwidth, np.sqrt(np.diag(peer.covariance)))
    assert_allclose(density.pdf(x), peer.pdf(x.T), 1e-9)
    assert_allclose(density.logpdf(100 * x), peer.logpdf(100 * x.T), 1e-9)
    covariance = np.cov(x.T, aweights=weights, ddof=0) + peer.covariance
    assert_allclose(np.cov(density.sample(100_000, seed=1).T), covariance.squeeze(), atol=0.02 * covariance.max())


def test_given_bandwidths_make_a_product_kernel(rng):
    frame = pd.DataFrame(rng.normal(size=(50, 2)), columns=["a", "b"])
    expected = stats.norm.pdf(frame.to_numpy()[:, None], frame.to_numpy(), [0.5, 2]).prod(axis=2).mean(axis=1)
    assert_allclose(nns.kernel_density(frame, bandwidth=[0.5, 2]).pdf(frame[["b", "a"]]), expected)


@pytest.mark.parametrize("kernel", AREAS)
def test_mass_variance_and_draws_agree(kernel):
    weights = np.arange(12.0)
    density = nns.kernel_density(WORKED_Y, bandwidth=1.5, kernel=kernel, weights=weights)
    points = np.linspace(-12, 25, 40_001)
    heights = density.pdf(points)
    assert_allclose(cumulative_trapezoid(heights, points, initial=0), density.cdf(points), atol=1e-4)
    assert_allclose(np.cov(points, aweights=heights, ddof=0), np.cov(WORKED_Y, aweights=weights, ddof=0) + 2.25, 1e-3)
    draws = density.sample(20_000, seed=1)
    assert stats.kstest(draws, density.cdf).pvalue > 0.01
    assert_array_equal(density.sample(5, seed=1), draws[:5])


@pytest.mark.parametrize("kernel", AREAS)
def test_no_value_depends_on_the_threads_or_the_other_points(rng, kernel):
    x = rng.normal(size=70_000)
    density = nns.kernel_density(x, kernel=kernel)
    assert_same_on_any_threads(lambda: [density.pdf(x), density.cdf(x), density.grid(), density.sample(9000, seed=1)])
    assert_identical([density.pdf(point)[0] for point in x[:20]], list(density.pdf(x)[:20]))


def test_constant_data_need_a_bandwidth():
    assert_allclose(nns.kernel_density([0.1] * 5, bandwidth=2).pdf(1.1), stats.norm.pdf(1, scale=2))
    with pytest.raises(ValueError, match="constant"):
        nns.kernel_density([0.1] * 5)


def test_what_a_table_cannot_do_is_refused(rng):
    x = rng.normal(size=(30, 2))
    refusals = {
        "one column": [lambda: nns.kernel_density(x).cdf(x), lambda: nns.kernel_density(x).grid()],
        "'gaussian'": [lambda: nns.kernel_density(x, kernel="uniform")],
        "'scott'": [lambda: nns.kernel_density(x, bandwidth="silverman")],
        "column 2 of x is a linear function": [lambda: nns.kernel_density(np.column_stack([x, x.sum(axis=1)]))],
    }
    for message, attempts in refusals.items():
        for attempt in attempts:
            with pytest.raises(ValueError, match=message):
                attempt()


def test_oversized_requests_are_refused():
    density = nns.kernel_density(WORKED_Y)
    for request in (density.grid, density.sample):
        with pytest.raises(MemoryError):
            request(10**12)
