"""The lightest functions on a year of daily values, where the cost of a call is most of the time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

import nns_rs as nns
from harness import Peer, Race


def four_moments(x):
    gaps = x - x.mean()
    squares = gaps * gaps
    variance = squares.mean()
    return variance, squares @ gaps / len(x) / variance**1.5, squares @ squares / len(x) / variance**2 - 3


def rolling_lpm(x, window):
    sums = np.cumsum(np.minimum(x, 0) ** 2)
    return (sums[window:] - sums[:-window]) / window


def correlogram(x, lags):
    gaps = x - x.mean()
    return np.correlate(np.concatenate([gaps, np.zeros(lags)]), gaps) / (gaps @ gaps)


def periodogram(x):
    bins = fft.rfft(x - x.mean())[1:-1]
    return (bins.real**2 + bins.imag**2) * (2 / len(x))


def entropy(counts):
    shares = counts / counts.sum()
    return -shares @ np.log(shares)


def time_asymmetry(x):
    steps = np.diff(x)
    return (steps * steps) @ steps * len(steps) ** 0.5 / (steps @ steps) ** 1.5


def races():
    x, y = np.random.default_rng(1).normal(size=(2, 252))
    counts = np.abs(x) + 1

    def our_moments():
        found = nns.moments(x)
        return found.variance, found.skewness, found.kurtosis

    for name, ours, numpy in [
        ("co_lpm", lambda: nns.co_lpm(1, 0.0, 0.0, x, y), lambda: np.minimum(x, 0) @ np.minimum(y, 0) / len(x)),
        ("lpm_var", lambda: nns.lpm_var(0.05, 0, x), lambda: np.quantile(x, 0.05)),
        ("moments", our_moments, lambda: four_moments(x)),
        ("rescale", lambda: nns.rescale(x), lambda: (x - (low := x.min())) / (x.max() - low)),
        ("rolling_lpm", lambda: nns.rolling_lpm(2, 0.0, x, window=21)[21:], lambda: rolling_lpm(x, 21)),
        ("acf", lambda: nns.acf(x, max_lag=20).values, lambda: correlogram(x, 20)),
        (
            "moving_average",
            lambda: nns.moving_average(x, 21)[10:-10],
            lambda: np.convolve(x, np.full(21, 1 / 21), "valid"),
        ),
        ("periodogram", lambda: nns.periodogram(x).power[1:-1], lambda: periodogram(x)),
        ("entropy", lambda: nns.entropy(counts), lambda: entropy(counts)),
        ("embed", lambda: nns.embed(x, dimension=3, delay=1), lambda: sliding_window_view(x, 3).copy()),
        ("time_asymmetry", lambda: nns.time_asymmetry(x), lambda: time_asymmetry(x)),
    ]:
        yield Race(f"`{name}`, 252 values", ours, [Peer("NumPy", numpy)])
