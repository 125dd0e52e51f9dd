"""Partial moments and descriptive statistics."""

import nns as reference
import numpy as np
import pandas as pd
from scipy import stats

import nns_rs as nns
from harness import Peer, Race, close


def numpy_lpm(x):
    shortfall = np.minimum(x, 0.0)
    return shortfall @ shortfall / len(x)


def numpy_covariance(x):
    gaps = x - x.mean(axis=0)
    parts = np.hstack([np.maximum(-gaps, 0), np.maximum(gaps, 0)])
    (lower, rising), (falling, upper) = (np.hsplit(half, 2) for half in np.vsplit(parts.T @ parts / len(x), 2))
    return lower + upper - rising - falling


def numpy_joint_cdf(x):
    first, second = np.ascontiguousarray(x.T)
    return np.count_nonzero((first <= first[:, None]) & (second <= second[:, None]), axis=1) / len(x)


def numpy_rolling_lpm(x, window):
    totals = np.cumsum(np.square(np.minimum(x, 0.0)))
    return (totals[window:] - totals[:-window]) / window


def numpy_moments(x):
    mean = x.mean()
    gaps = x - mean
    squares = gaps * gaps
    variance = squares.mean()
    return mean, variance, squares @ gaps / len(x) / variance**1.5, squares @ squares / len(x) / variance**2 - 3


def one_target(rng):
    for n, label, goal in [(1_000, "10³", 3), (5_000_000, "5·10⁶", 4)]:
        x = rng.normal(size=n)
        peers = [Peer("NumPy", lambda x=x: numpy_lpm(x), goal), Peer("ovvo-nns", lambda x=x: reference.lpm(2, 0.0, x))]
        yield Race(f"`lpm`, {label} values", lambda x=x: nns.lpm(2, 0.0, x), peers)
    y = rng.normal(size=len(x))
    yield Race(
        "`co_lpm`, 5·10⁶ rows",
        lambda: nns.co_lpm(1, 0.0, 0.0, x, y),
        [Peer("NumPy", lambda: np.minimum(x, 0.0) @ np.minimum(y, 0.0) / len(x))],
    )
    yield Race(
        "`moments`, 5·10⁶ values",
        lambda: list(vars(nns.moments(x)).values())[:4],
        [Peer("NumPy", lambda: numpy_moments(x))],
    )
    yield Race(
        "`rescale`, 5·10⁶ values",
        lambda: nns.rescale(x),
        [Peer("NumPy", lambda: (x - (low := x.min())) / (x.max() - low))],
    )
    prices = np.exp(x)
    yield Race(
        "`rescale_risk_neutral`, 5·10⁶ values",
        lambda: nns.rescale_risk_neutral(prices, spot=100),
        [Peer("NumPy", lambda: prices * (100 / prices.mean()))],
    )
    huge = np.tile(x, 20)
    yield Race("`lpm`, 10⁸ values", lambda: nns.lpm(2, 0.0, huge))


def one_sample(rng):
    x, million, levels = rng.normal(size=100_000), rng.normal(size=1_000_000), np.linspace(0.02, 0.98, 25)
    yield Race(
        "`lpm_ratio` at each of 10⁵ values",
        lambda: nns.lpm_ratio(2, x, x),
        [Peer("ovvo-nns", lambda: reference.lpm_ratio(2, x, x), 6, close(atol=1e-9))],
    )
    yield Race(
        "`lpm_var`, 25 expectiles of 50,000 values",
        lambda: nns.lpm_var(levels, 1, x[:50_000]),
        [Peer("SciPy", lambda: [stats.expectile(x[:50_000], level) for level in levels], 40)],
    )
    yield Race(
        "`lpm_var`, a quantile of 10⁶ values",
        lambda: nns.lpm_var(0.05, 0, million),
        [Peer("NumPy", lambda: np.quantile(million, 0.05))],
    )
    yield Race(
        "`gravity`, 10⁶ values",
        lambda: nns.gravity(million),
        [Peer("ovvo-nns", lambda: reference.nns_gravity(million), 8)],
    )
    yield Race(
        "`mode`, 10⁶ values",
        lambda: nns.mode(million),
        [Peer("ovvo-nns", lambda: reference.nns_mode(million, multi=False))],
    )
    yield Race(
        "`modes`, 10⁶ values",
        lambda: nns.modes(million),
        [Peer("ovvo-nns", lambda: reference.nns_mode(million, multi=True))],
    )
    yield Race(
        "`rolling_lpm`, 10⁶ values",
        lambda: nns.rolling_lpm(2, 0.0, million, window=252)[252:],
        [Peer("NumPy `cumsum`", lambda: numpy_rolling_lpm(million, 252), 3)],
    )


def tables(rng):
    wide, pair, panel = rng.normal(size=(2_520, 100)), rng.normal(size=(5_000, 2)), rng.normal(size=(2_520, 24))
    yield Race(
        "`pm_matrix`, 2,520 × 100",
        lambda: nns.pm_matrix(1, "mean", wide).covariance,
        [Peer("NumPy (BLAS)", lambda: numpy_covariance(wide), 2)],
    )
    yield Race(
        "joint `cdf`, 5,000 × 2", lambda: nns.cdf(pair).values, [Peer("NumPy", lambda: numpy_joint_cdf(pair), 50)]
    )
    five = rng.normal(size=(200_000, 5))
    yield Race(
        "`co_lpm_nd`, 200,000 × 5",
        lambda: nns.co_lpm_nd(1, 0.0, five, normalize=True),
        [Peer("ovvo-nns", lambda: reference.co_lpm_nd(five, np.zeros(5), 1))],
    )
    frame = pd.DataFrame(panel)
    yield Race(
        "`rolling_lpm_var`, degree 0, 2,520 × 24",
        lambda: nns.rolling_lpm_var(0.05, 0, frame, window=252),
        [Peer("pandas", lambda: frame.rolling(252).quantile(0.05), 5)],
    )
    windows = np.lib.stride_tricks.sliding_window_view(np.ascontiguousarray(panel.T), 252, axis=1)
    yield Race(
        "`rolling_lpm_var`, degree 1, 2,520 × 24",
        lambda: nns.rolling_lpm_var(0.05, 1, panel, window=252)[251:].T,
        [
            Peer(
                "ovvo-nns",
                lambda: [[reference.lpm_var(0.05, 1, w) for w in each] for each in windows],
                200,
                close(1e-4),
            )
        ],
    )


def races():
    for group in (one_target, one_sample, tables):
        yield from group(np.random.default_rng(1))
