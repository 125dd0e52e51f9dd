"""Each statistic equals a slow, obvious version of its definition, on smooth, noisy and tied series."""

from math import comb, gamma

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import nns_rs as nns
from dynamics import definitions as plain


@pytest.fixture(params=plain.SERIES)
def x(request):
    return plain.SERIES[request.param]


@pytest.fixture(params=[{}, dict(dimension=1, theiler=0), dict(dimension=5, delay=2, horizon=3, theiler=7)], ids=str)
def lags(request, x):
    """The options given, and (m, τ, h, w) with the defaults filled in."""
    given = request.param
    m, delay = given.get("dimension", 3), given.get("delay", plain.time_scale(x))
    return given, (m, delay, given.get("horizon", delay), given.get("theiler", plain.window(x, m, delay)))


def without(options, *names):
    return {name: value for name, value in options.items() if name not in names}


def test_embed(x):
    assert_array_equal(nns.embed(x, dimension=4, delay=3), plain.states(x, 4, 3))
    both = nns.embed(np.column_stack([x, -x]), dimension=2)
    assert_array_equal(both, np.hstack([plain.states(x, 2, 1), plain.states(-x, 2, 1)]))


@pytest.mark.parametrize(("max_lag", "bins"), [(None, 16), (40, 3), (2, 7)])
def test_embedding_delay(x, max_lag, bins):
    scale, labels = plain.time_scale(x), plain.equal_boxes(x, bins)
    last = max_lag or 5 * scale
    pairs = [(labels[: len(x) - lag], labels[lag:]) for lag in range(last + 1)]
    curve = [plain.shannon(a) + plain.shannon(b) - plain.shannon(a, b) for a, b in pairs]
    delay = next((lag for lag in range(1, last) if curve[lag] <= curve[lag + 1]), min(scale, last))
    found = nns.embedding_delay(x, max_lag=max_lag, bins=bins)
    assert_allclose(found.curve, curve, atol=1e-12)
    assert found.delay == (1 if plain.autocorrelation(x)[1] <= 1 / np.e else delay)
    found = nns.embedding_delay(x, method="autocorrelation", max_lag=max_lag)
    assert_allclose(found.curve, plain.autocorrelation(x)[: last + 1], atol=1e-12)
    assert found.delay == min(scale, last)


def test_the_time_scale_of_slow_series(rng):
    for x in (np.cumsum(rng.normal(size=3000)), np.sin(np.arange(3000) / 70), np.arange(3000.0)):
        assert nns.embedding_delay(x, method="autocorrelation").delay == plain.time_scale(x)


def test_embedding_dimension(x):
    delay, eta, rows = plain.time_scale(x), plain.margin(x), []
    for m in range(1, 10):
        j, d = plain.nearest_apart(plain.states(x, m, delay)[:-delay], plain.window(x, 2, delay), eta)
        gap = np.abs(x[m * delay :] - x[m * delay :][j])
        longer = np.hypot(d, gap)
        rows.append([np.mean((gap > 10 * (d + eta)) | (longer > 2 * x.std())), np.mean(longer / d), gap.mean()])
    shares, stretch, gap = np.transpose(rows)
    found = nns.embedding_dimension(x)
    assert_allclose(
        [found.false_fraction, found.e1, found.e2], [shares[:8], stretch[1:] / stretch[:8], gap[1:] / gap[:8]]
    )
    assert found.dimension == 1 + np.argmax(shares[:8] <= shares[:8].min() + 0.01)
    assert (found.converged, found.delay) == (shares[:8].min() <= 0.05, delay)
    assert nns.lyapunov_exponent(x).embedding == found.dimension


@pytest.mark.parametrize("bins", [None, 9])
def test_local_flow(x, lags, bins):
    given, (m, delay, h, _) = lags
    z = plain.states(x, m, delay)
    b = bins or max(b for b in range(2, len(x)) if b**m <= len(z) - h)
    boxes, passes = plain.states(plain.equal_boxes(x, b), m, delay)[:-h], {}
    for i, box in enumerate(boxes):
        step = z[i + h] - z[i]
        if (i == 0 or any(box != boxes[i - 1])) and np.linalg.norm(step) > plain.margin(x):
            passes.setdefault(tuple(box), []).append(step / np.linalg.norm(step))
    p, v = np.transpose([(len(us), np.linalg.norm(np.mean(us, axis=0))) for us in passes.values() if len(us) > 1])
    c = np.sqrt(2 / m) * gamma((m + 1) / 2) / gamma(m / 2)
    found = nns.local_flow(x, bins=bins, **without(given, "theiler"))
    assert_allclose(found.determinism, np.average((v**2 - c**2 / p) / (1 - c**2 / p), weights=p))
    assert_array_equal(found.passes, np.unique(p))
    assert_allclose(found.length, [v[p == count].mean() for count in np.unique(p)], atol=1e-14)
    assert_allclose(found.random_length, c / np.sqrt(np.unique(p)))


def test_prediction_and_translation_error(x, lags):
    given, (m, delay, h, w) = lags
    z, eta = plain.states(x, m, delay), plain.margin(x)
    neighbors = np.array([plain.nearest(row, 4, eta) for row in plain.distances(z[:-h], w)])
    y, moves = z[h:, -1], z[h:] - z[:-h]
    error = np.sqrt(np.mean((y - y[neighbors].mean(axis=1)) ** 2) / y.var())
    assert_allclose(nns.prediction_error(x, neighbors=4, **given), error)
    groups = moves[np.column_stack([np.arange(len(y)), neighbors])]
    spread, drift = groups.var(axis=1).sum(axis=1), (groups.mean(axis=1) ** 2).sum(axis=1)
    errors = [0 if a <= eta**2 else np.inf if b <= eta**2 else a / b for a, b in zip(spread, drift, strict=True)]
    assert_allclose(nns.translation_error(x, **given), np.median(errors))


@pytest.mark.parametrize("radii", [None, [0, 0.1, 0.2], np.linspace(0, 3, 301)], ids=["default", "few", "many"])
def test_delta_epsilon(x, lags, radii):
    given, (m, delay, h, w) = lags
    z, eta = plain.states(x, m, delay), plain.margin(x)
    pairs = np.triu_indices(len(z) - h, w + 1)
    delta, epsilon = plain.distances(z[:-h], w)[pairs], plain.distances(z[h:], w)[pairs]
    kept = [r for r in (plain.default_radii(x) if radii is None else radii) if delta.min() <= r + eta]
    found = nns.delta_epsilon(x, radii=radii, **given)
    assert_allclose(found.radii, kept)
    assert_array_equal(found.pairs, [np.sum(delta <= r + eta) for r in kept])
    assert_allclose(found.epsilon, [epsilon[delta <= r + eta].mean() for r in kept])
    closest = epsilon[delta <= np.sort(delta)[len(z) - h - 1] + eta].mean()
    assert_allclose(found.closest, closest / x.std() / np.sqrt(2 * m))


def test_smoothness_and_time_asymmetry(x, lags):
    given, (m, delay, _, _) = lags
    steps = np.diff(plain.states(x, m, delay), axis=0)
    steps = steps[np.linalg.norm(steps, axis=1) > plain.margin(x)]
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    turns = np.diff(np.sum(steps[1:] * steps[:-1], axis=1))
    assert_allclose(nns.smoothness(x, **without(given, "horizon", "theiler")), np.hypot(turns[1:], turns[:-1]).mean())
    d = x[delay:] - x[:-delay]
    assert_allclose(nns.time_asymmetry(x, delay=delay), np.mean(d**3) / np.mean(d**2) ** 1.5, atol=1e-14)


@pytest.mark.parametrize("n", [1027, 1028, 1029, 1030, 1031, 5000])
def test_smoothness_of_a_long_series(rng, n):
    x = rng.normal(size=n)
    steps = np.diff(plain.states(x, 3, 1), axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    changes = np.diff(np.sum(steps[1:] * steps[:-1], axis=1))
    assert_allclose(nns.smoothness(x, delay=1), np.hypot(changes[1:], changes[:-1]).mean(), rtol=1e-12)


@pytest.mark.parametrize("delay", [1, 4, 7])
@pytest.mark.parametrize("at", range(9))
def test_time_asymmetry_finds_a_gap_at_any_delay(delay, at):
    with pytest.raises(ValueError, match=f"position {at}"):
        nns.time_asymmetry(np.where(np.arange(9) == at, np.nan, np.arange(9.0) ** 2), delay=delay)


def test_volterra_on_long_tails(rng):
    x = rng.standard_t(1.2, 3000)
    found = nns.volterra_test(x, memory=3, degree=3)
    errors = plain.monomial_errors(x, 19, found.memory, 3)
    assert_allclose(found.nonlinear_criterion, np.log(errors) / 2 + np.arange(1, len(errors) + 1) / 2981, atol=1e-7)


@pytest.mark.parametrize(("memory", "degree"), [(4, 3), (2, 5), (1, 2)])
def test_volterra(x, memory, degree):
    first = max(memory, min(comb(memory + degree, degree) - 1, len(x) // 10))
    rows = len(x) - first

    def criterion(errors):
        return np.log(errors) / 2 + np.arange(1, len(errors) + 1) / rows

    linear = plain.monomial_errors(x, first, first, 1)
    curves = {k: plain.monomial_errors(x, first, k, degree) for k in range(1, memory + 1)}
    score, k, r = min((criterion(e)[r - 1], k, r) for k, e in curves.items() for r in range(k + 2, len(e) + 1))
    lags = criterion(linear).argmin()
    found = nns.volterra_test(x, memory=memory, degree=degree)
    assert (found.memory, found.terms, found.linear_memory) == (k, r, lags)
    assert comb(k + found.degree - 1, k) < r <= comb(k + found.degree, k)
    assert_allclose(found.linear_criterion, criterion(linear), atol=1e-7)
    assert_allclose(found.nonlinear_criterion, criterion(curves[k]), atol=1e-7)
    assert_allclose(found.gain, criterion(linear).min() - score, atol=1e-7)
    assert_allclose(found.statistic, linear[lags] / curves[k][r - 1], rtol=1e-7)
    assert_allclose(found.pvalue, stats.f.sf(found.statistic, rows - lags - 1, rows - r), rtol=1e-7, atol=1e-300)


@pytest.mark.parametrize("holdout", [0.25, 0])
def test_dvs(x, lags, holdout):
    given, (m, delay, h, w) = lags
    x = x[:180]
    given = given | dict(delay=delay, theiler=w)
    z, eta = plain.states((x - x.mean()) / x.std(), m, delay), plain.margin(x) / x.std()
    z, y, last = z[:-h], z[h:, -1], np.arange(len(z) - h) + (m - 1) * delay
    split = len(x) - int(holdout * len(x))
    apart = plain.distances(z, 0)[:, last + h < split] if holdout else plain.distances(z, w)
    queries, largest = (
        (np.flatnonzero(last >= split), apart.shape[1]) if holdout else (range(len(z)), len(z) - 2 * w - 1)
    )
    sizes = np.unique((2 * (m + 1) * (largest / (2 * (m + 1))) ** (np.arange(20) / 19) + 0.5).astype(int))
    found = nns.dvs(x, holdout=holdout, **given)
    assert_array_equal(found.neighbors, sizes)

    def residual(i, k):
        near = plain.nearest(apart[i], k, eta)
        gaps = z[near] - z[i]
        centred, ridge = gaps - gaps.mean(axis=0), 1e-10 * np.sum(gaps**2) / k + 1e-20
        slopes = np.linalg.solve(
            centred.T @ centred / k + ridge * np.eye(m), centred.T @ (y[near] - y[near].mean()) / k
        )
        return y[i] - y[near].mean() + gaps.mean(axis=0) @ slopes

    residuals = np.array([[residual(i, k) for i in queries] for k in sizes[[0, 1, 7, -1]]])
    assert_allclose(found.error[[0, 1, 7, -1]], np.abs(residuals).mean(axis=1), rtol=1e-5)
    assert_allclose(found.snr[[0, 1, 7, -1]], 10 * np.log10(y[queries].var() / residuals.var(axis=1)), atol=1e-4)
    assert found.best_neighbors == sizes[found.error.argmin()]
    assert found.nonlinearity == found.snr.max() - found.snr[-1]


@pytest.mark.parametrize(("m", "delay", "w"), [(2, 1, 0), (1, 3, 4), (4, 2, 9)])
def test_entropies(x, m, delay, w):
    tolerance = 0.1 if np.ptp(x) < 2 else 0.6 * x.std()
    options, reach = dict(dimension=m, delay=delay, tolerance=tolerance), tolerance + plain.margin(x)
    short, long = plain.states(x, m, delay), plain.states(x, m + 1, delay)
    phi = [np.log(np.mean(plain.distances(z, -1, "chebyshev") <= reach, axis=1)).mean() for z in (short, long)]
    assert_allclose(nns.approximate_entropy(x, **options), phi[0] - phi[1])
    b, a = (np.sum(plain.distances(z, w, "chebyshev") <= reach) for z in (long[:, :m], long))
    assert_allclose(nns.sample_entropy(x, theiler=w, **options), np.log(b / a))


def test_entropies_equal_antropy(rng, monkeypatch):
    # Importing it would compile for many seconds, and from 5000 values on it runs no compiled code.
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    import antropy

    x = plain.autoregression(rng, 5200, 0.7)
    for m in (2, 3):
        assert_allclose(nns.approximate_entropy(x, dimension=m), antropy.app_entropy(x, m))
        assert_allclose(nns.sample_entropy(x, dimension=m), antropy.sample_entropy(x, m))


def test_redundancy(x, lags):
    given, (m, delay, _, w) = lags
    options = without(given, "horizon") | dict(dimension=m)
    z = plain.states(x, m, delay)
    for bins in (None, 50):
        b = bins or max(b for b in range(2, len(x)) if b ** (m + 1) <= len(z))
        boxes = plain.states(b * (2 * stats.rankdata(x) - 1) // (2 * len(x)), m, delay).T
        expected = sum(map(plain.shannon, boxes)) - plain.shannon(*boxes)
        assert_allclose(nns.redundancy(x, bins=bins, **options), expected, atol=1e-12)

    def entropy(points):
        apart = plain.distances(points, w, "chebyshev")
        return -np.log(np.mean(apart[np.isfinite(apart)] <= x.std() / 2 + plain.margin(x)))

    expected = sum(entropy(axis[:, None]) for axis in z.T) - entropy(z)
    assert_allclose(nns.redundancy(x, method="correlation", **options), expected, atol=1e-12)
    expected = -np.linalg.slogdet(np.atleast_2d(np.corrcoef(z.T)))[1] / 2
    assert_allclose(nns.redundancy(x, method="linear", **options), expected, atol=1e-12)


@pytest.mark.parametrize("metric", ["chebyshev", "euclidean"])
def test_correlation_sum(x, lags, metric):
    given, (m, delay, _, w) = lags
    z = plain.states(x, m, delay)
    apart = np.sort(plain.distances(z, w, metric)[np.triu_indices(len(z), w + 1)])
    for radii in (None, [0, 0.1], np.linspace(0, 3, 301)):
        found = nns.correlation_sum(x, radii=radii, metric=metric, **without(given, "horizon") | dict(dimension=m))
        assert_allclose(found.radii, plain.default_radii(x) if radii is None else radii)
        assert_array_equal(found.pairs, apart.searchsorted(found.radii + plain.margin(x), "right"))
        assert_allclose(found.sums, found.pairs / len(apart))


@pytest.mark.parametrize("name", ["map", "flow", "noise", "tied"])
def test_correlation_dimension(name):
    x = plain.SERIES[name]
    curve, found = nns.correlation_sum(x, dimension=2, metric="euclidean"), nns.correlation_dimension(x, dimension=2)
    resolution = np.diff(np.unique(x)).min()
    usable = np.flatnonzero((curve.pairs >= len(x) - plain.time_scale(x)) & (curve.radii >= 3 * resolution))
    used = usable[: max(5, np.sum(curve.sums[usable] <= 0.02))]
    assert_array_equal(np.flatnonzero(found.used), used)
    assert_allclose(found.dimension, np.polyfit(np.log(curve.radii[used]), np.log(curve.sums[used]), 1)[0])
    given = nns.correlation_dimension(x, dimension=2, radii=[0, *curve.radii[used]])
    assert given.dimension == found.dimension


def test_lyapunov_exponent(x):
    delay, eta = plain.time_scale(x), plain.margin(x)
    z = plain.states(x, 3, delay)
    steps = min(50 * delay, len(z) // 4)
    j, _ = plain.nearest_apart(z[: len(z) - steps + 1], plain.window(x, 3, delay), eta)
    apart = [np.linalg.norm(z[k : k + len(j)] - z[j + k], axis=1) for k in range(steps)]
    y = np.array([np.log(d[d > eta]).mean() for d in apart])
    rise = y.max() - y[0]
    last = np.argmax(y >= y[0] + 0.7 * rise)
    fit = (0, steps) if rise < 1 else (min(np.argmax(y >= y[0] + 0.3 * rise), last - 1), last + 1)
    found, line = nns.lyapunov_exponent(x, dimension=3, dt=0.5), stats.linregress(range(*fit), y[slice(*fit)])
    assert_allclose(found.divergence, y)
    assert found.fit == fit
    assert_allclose([found.exponent, found.r2], [2 * line.slope, line.rvalue**2])
    assert_allclose(nns.lyapunov_exponent(x, dimension=3, fit=(2, 9)).exponent, np.polyfit(range(7), y[2:9], 1)[0])


def test_a_table_is_one_trajectory():
    orbit = nns.lorenz(300, dt=0.05)
    table, delay = np.column_stack([orbit, np.ones(300)]), max(map(plain.time_scale, orbit.T))
    apart = plain.distances(orbit, 3 * delay, "chebyshev")
    found = nns.correlation_sum(table)
    assert_allclose(found.radii, plain.default_radii(orbit))
    assert_array_equal(2 * found.pairs, [np.sum(apart <= r + plain.margin(orbit)) for r in found.radii])
    assert nns.lyapunov_exponent(table).embedding == 1
