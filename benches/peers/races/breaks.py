"""Structural breaks."""

import fastcpd
import numpy as np
import ruptures
import ruptures_rs
import statsmodels.api as sm
from statsmodels.stats.diagnostic import breaks_cusumolsresid

import nns_rs as nns
from harness import Peer, Race, RPeer


def steps(rng, n, count):
    """Levels that change `count` times, at uneven rows, by 1 to 2."""
    starts = (np.arange(1, count + 1) + rng.uniform(-0.3, 0.3, count)) * n / (count + 1)
    levels = np.cumsum(rng.uniform(1, 2, count + 1) * (-1) ** np.arange(count + 1))
    return levels[np.searchsorted(starts, np.arange(n))]


def regression(rng, n, count):
    x = rng.normal(size=(n, 2))
    return steps(rng, n, count) * (1 + x[:, 0]) + x[:, 1] + rng.normal(size=n), x


def mean_by_count(name, y, goal):
    peer = Peer("ruptures `KernelCPD`", lambda: ruptures.KernelCPD("linear", min_size=2).fit(y).predict(10)[:-1], goal)
    return Race(
        f"`bai_perron`, a mean, 10 breaks, {name}", lambda: nns.bai_perron(y, breaks=10, min_size=2).breaks, [peer]
    )


def mean_by_penalty(name, y, goal):
    penalty = 2 * np.log(len(y))
    # Its cost is half the RSS, over the variance.
    options = dict(beta=penalty / 2, cost_adjustment=None, variance_estimation=np.eye(1), cp_only=True)
    return Race(
        f"`bai_perron`, a mean with a penalty, {name}",
        lambda: nns.bai_perron(y, penalty=penalty, min_size=1).breaks,
        [Peer("fastcpd", lambda: fastcpd.detect_mean(y, **options).cp_set, goal)],
    )


def regression_search(name, data, search, ours, theirs, goal):
    y, x = data
    table = np.c_[y, np.ones(len(y)), x]

    def peer():
        return getattr(ruptures_rs, search)(model="linear", min_size=10, jump=1).fit(table).predict(**theirs)[:-1]

    return Race(
        f"`bai_perron`, 2 regressors, {name}",
        lambda: nns.bai_perron(y, x, min_size=10, **ours).breaks,
        [Peer(f"ruptures-rs `{search}`", peer, goal)],
    )


def sup_f(name, y, x, kind, goal):
    formula, data = ("y ~ 1", dict(y=y)) if x is None else ("y ~ x", dict(y=y, x=x))
    peer = RPeer("R strucchange", f"sctest(Fstats({formula}), type = '{kind}F')$statistic", data, "strucchange", goal)
    return Race(f"`sup_f_test`, {name}", lambda: nns.sup_f_test(y, x, kind=kind).statistic, [peer])


def chow_by_normal_equations(y, design, at):
    def rss(rows):
        moments = y[rows] @ design[rows]
        return y[rows] @ y[rows] - moments @ np.linalg.solve(design[rows].T @ design[rows], moments)

    k = design.shape[1]
    return (rss(slice(None)) / (rss(slice(at)) + rss(slice(at, None))) - 1) * (len(y) - 2 * k) / k


def races():
    rng = np.random.default_rng(1)
    yield mean_by_count("5,000 rows", steps(rng, 5000, 10) + rng.normal(size=5000), 25)
    yield mean_by_count("5,000 rows of a smooth trend", np.linspace(1, 3, 5000) ** 2, 4)
    yield mean_by_penalty("50,000 rows in 10 regimes", steps(rng, 50_000, 9) + rng.normal(size=50_000), 30)
    yield mean_by_penalty("50,000 rows in 200 regimes", steps(rng, 50_000, 199) + rng.normal(size=50_000), 3)
    yield regression_search(
        "5 breaks, 1,000 rows", regression(rng, 1000, 5), "Dynp", dict(breaks=5), dict(n_bkps=5), 100
    )
    yield regression_search(
        "a penalty, 5,000 rows", regression(rng, 5000, 9), "Pelt", dict(penalty=35), dict(pen=35), 25
    )
    short = rng.normal(size=100)
    yield sup_f("a mean, 100 rows", short, None, "sup", 100)
    yield sup_f('a mean, 100 rows, `"ave"`', short, None, "ave", None)
    yield sup_f("2 regressors, 3,000 rows", *regression(rng, 3000, 1), "sup", 1000)
    y, x = regression(rng, 100_000, 1)
    design = sm.add_constant(x)
    yield Race(
        "`cusum_test`, 2 regressors, 10⁵ rows",
        lambda: nns.cusum_test(y, x).statistic,
        [Peer("statsmodels", lambda: breaks_cusumolsresid(sm.OLS(y, design).fit().resid, 3)[0], 8)],
    )
    yield Race(
        "`chow_test`, 2 regressors, 10⁵ rows",
        lambda: nns.chow_test(y, x, at=40_000).statistic,
        [Peer("NumPy normal equations", lambda: chow_by_normal_equations(y, design, 40_000))],
    )
