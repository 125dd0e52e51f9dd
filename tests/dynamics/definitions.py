"""Slow, obvious versions of the definitions, and series to try them on."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

import nns_rs as nns

U = np.array([1, 2, 3, 2, 1, 2, 4, 2, 1, 3, 3, 2], dtype=float)


def autoregression(rng, n, *coefficients):
    return lfilter([1], [1, *np.negative(coefficients)], rng.normal(size=n + 500))[500:]


def _series():
    rng = np.random.default_rng(5)
    smooth = autoregression(rng, 330, 0.9)
    return {
        "map": nns.henon(301)[:, 0],
        "flow": nns.lorenz(420, dt=0.04)[:, 0],
        "noise": smooth,
        "tied": np.round(smooth) / 10 + 0.3,
        "digits": rng.integers(0, 4, 257) * 0.1,
    }


SERIES = _series()


def margin(x):
    return 2.0**-49 * np.abs(x).max()


def autocorrelation(x):
    centred = x - x.mean()
    return np.correlate(centred, centred, "full")[len(x) - 1 :] / (centred @ centred)


def time_scale(x):
    return int(np.clip(np.argmax(autocorrelation(x) <= 1 - 1 / np.e), 1, max(1, len(x) // 20)))


def window(x, m, delay):
    return min((m - 1) * delay + 3 * time_scale(x), len(x) // 10)


def states(x, m, delay):
    return np.column_stack([x[axis * delay : len(x) - (m - 1 - axis) * delay] for axis in range(m)])


def distances(z, w, metric="euclidean"):
    """Infinite within the Theiler window."""
    times = np.arange(len(z))
    return np.where(np.abs(times[:, None] - times) > w, cdist(z, z, metric), np.inf)


def nearest(row, k, eta):
    last = np.sort(row)[k - 1]
    return np.concatenate([np.flatnonzero(row < last - eta), np.flatnonzero(np.abs(row - last) <= eta)])[:k]


def nearest_apart(z, w, eta):
    apart = distances(z, w)
    apart[apart <= eta] = np.inf
    neighbors = np.array([nearest(row, 1, eta)[0] for row in apart])
    return neighbors, apart[np.arange(len(z)), neighbors]


def equal_boxes(x, bins):
    return np.minimum(bins * (x - x.min() + margin(x)) / np.ptp(x), bins - 1).astype(int)


def shannon(*labels):
    counts = np.unique(np.column_stack(labels), axis=0, return_counts=True)[1]
    return -np.sum(counts / counts.sum() * np.log(counts / counts.sum()))


def default_radii(x):
    return np.ptp(x, axis=0).max() * 2 ** (-np.arange(48, -1, -1) / 4)


def monomial_errors(x, first, memory, degree, delay=1):
    """RSS/TSS on the first 1, 2, … monomials, by Gram and Schmidt."""
    x = (x - x.mean()) / x.std()
    lagged = [x[first - lag * delay : len(x) - lag * delay] for lag in range(1, memory + 1)]
    basis, rest, errors = np.empty((len(x) - first, 0)), x[first:], []
    for power in range(degree + 1):
        for factors in combinations_with_replacement(lagged, power):
            term = part = np.prod([np.ones(len(rest)), *factors], axis=0)
            for _ in range(2):
                part = part - basis @ (basis.T @ part)
            if np.linalg.norm(part) > 1e-7 * np.linalg.norm(term):
                basis = np.column_stack([basis, part / np.linalg.norm(part)])
                rest = rest - basis[:, -1] * (basis[:, -1] @ rest)
            errors.append(rest @ rest)
    return np.maximum(np.array(errors) / errors[0], 1e-14)
