"""Time-series basics."""

import numpy as np
from scipy import fft, ndimage, signal, special, stats
from scipy.spatial import KDTree
from statsmodels.tsa.stattools import levinson_durbin_pacf, pacf_burg

import nns_rs as nns
from harness import Peer, Race, RPeer, close


def series(n, seed=1):
    return signal.lfilter([1], [1, -0.6, 0.3], np.random.default_rng(seed).normal(size=n))


def dot_products(x, y, lags):
    n, a = len(x), x - x.mean()
    if y is None:
        sums = np.array([a[j:] @ a[: n - j] for j in range(lags + 1)])
        return sums / sums[0]
    b = y - y.mean()
    sums = [a[j:] @ b[: n - j] if j >= 0 else a[:j] @ b[-j:] for j in range(-lags, lags + 1)]
    return np.array(sums) / np.sqrt((a @ a) * (b @ b))


def bare_periodogram(x):
    bins = fft.rfft(x, workers=-1)
    return bins.real**2 + bins.imag**2


def burg_by_aic(x, highest):
    partial, variances = pacf_burg(x, highest)
    order = np.argmin(len(x) * np.log(variances) + 2 * np.arange(highest + 1))
    return levinson_durbin_pacf(partial[: order + 1])[0]


def tree_divergence(p, q):
    p, q = p.reshape(len(p), -1), q.reshape(len(q), -1)
    own, other = KDTree(p).query(p, [4], workers=-1)[0], KDTree(q).query(p, [3], workers=-1)[0]
    return p.shape[1] * np.log(other / own).mean() + np.log(len(q) / (len(p) - 1))


def inside(margin):
    return lambda ours, theirs: close()(ours[margin:-margin], theirs[margin:-margin])


def races():
    short, long, other = series(500), series(1_000_000), series(1_000_000, 2)
    yield Race(
        "`acf`, 500 values",
        lambda: nns.acf(short).values,
        [Peer("NumPy dot products", lambda: dot_products(short, None, 26), 5)],
    )
    yield Race(
        "`acf`, 10⁶ values",
        lambda: nns.acf(long).values,
        [Peer("NumPy dot products", lambda: dot_products(long, None, 60), 2)],
    )
    yield Race(
        "`ccf`, 10⁶ pairs",
        lambda: nns.ccf(long, other).values,
        [Peer("NumPy dot products", lambda: dot_products(long, other, 56))],
    )
    yield Race(
        "`moving_average`, 10⁶ values, window 101",
        lambda: nns.moving_average(long, 101),
        [Peer("SciPy `uniform_filter1d`", lambda: ndimage.uniform_filter1d(long, 101), 2, inside(50))],
    )
    for count, name, convolve in [
        (31, "NumPy `convolve`", np.convolve),
        (1001, "SciPy `oaconvolve`", signal.oaconvolve),
    ]:
        weights = other[:count]
        yield Race(
            f"`moving_average`, 10⁶ values, {count} weights",
            lambda weights=weights: nns.moving_average(long, weights),
            [Peer(name, lambda weights=weights, convolve=convolve: convolve(long, weights, "same"), None, inside(500))],
        )
    yield Race(
        "`periodogram`, 10⁶ values",
        lambda: nns.periodogram(long).power,
        [
            Peer(
                "SciPy `rfft`, squared",
                lambda: bare_periodogram(long),
                2,
                lambda a, b: close()(a[1:-1], 2e-6 * b[1:-1]),
            )
        ],
    )
    x = long[:100_000]
    yield Race(
        "`autoregression`, Burg, order chosen, 10⁵ values",
        lambda: nns.autoregression(x).coefficients,
        [Peer("statsmodels `pacf_burg`", lambda: burg_by_aic(x, 50), 10)],
    )
    yield Race(
        "`autoregression`, least squares, order chosen, 500 values",
        lambda: nns.autoregression(short, method="ols").coefficients,
        [RPeer("R `ar.ols`", "ar.ols(x, demean = FALSE, intercept = TRUE)$ar", {"x": short}, goal=100)],
    )
    yield from measures(np.random.default_rng(3), long)


def measures(rng, residuals):
    for shape, name, goal in [(100_000, "2 × 10⁵ values", 20), ((20_000, 3), "2 × 20,000 rows of 3", None)]:
        p, q = rng.normal(size=shape), rng.normal(0.5, 1.5, shape)
        yield Race(
            f"`kl_divergence`, continuous, {name}",
            lambda p=p, q=q: nns.kl_divergence(p, q, kind="continuous"),
            [Peer("SciPy `KDTree`", lambda p=p, q=q: tree_divergence(p, q), goal)],
        )
    a, b = rng.random((2, 1_000_000))
    yield Race(
        "`entropy`, 10⁶ probabilities",
        lambda: nns.entropy(a),
        [Peer("SciPy", lambda: stats.entropy(a)), Peer("NumPy", lambda: np.log(a.sum()) - a @ np.log(a) / a.sum())],
    )
    yield Race(
        "`cross_entropy`, 10⁶ probabilities",
        lambda: nns.cross_entropy(a, b),
        [Peer("SciPy `xlogy`", lambda: -special.xlogy(a / a.sum(), b / b.sum()).sum())],
    )
    yield Race(
        "`information_criteria`, 10⁶ residuals",
        lambda: nns.information_criteria(residuals, 2).aic,
        [Peer("NumPy", lambda: 1e6 * (np.log(2 * np.pi * np.mean(residuals**2)) + 1) + 6)],
    )
