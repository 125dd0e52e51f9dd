"""The maximum entropy bootstrap. Replicates are random, so only their number and length are compared."""

import nns as reference
import numpy as np

import nns_rs as nns
from harness import Peer, Race

THEIR_METRICS = {"pearson": "pearson", "spearman": "spearman", "nns_correlation": "NNScor"}


def same_shape(ours, theirs):
    replicates = theirs["replicates"]
    columns = np.hstack(list(replicates.values())) if isinstance(replicates, dict) else replicates
    assert ours.replicates.shape == columns.T.shape


def race(name, n, count, rho, metric, goal):
    x = np.random.default_rng(n).normal(size=n).cumsum()

    def theirs():
        # Without a target it returns nothing. Pearson's 1 is its quickest way to keep the ranks.
        return reference.nns_meboot(x, reps=count, rho=1 if rho is None else rho, type=THEIR_METRICS[metric])

    return Race(
        f"`meboot`, {name}, {count} replicates of {n:,} values",
        lambda: nns.meboot(x, count=count, rho=rho, metric=metric),
        [Peer("ovvo-nns", theirs, goal, same_shape)],
    )


def races():
    yield race("ranks kept", 1000, 500, None, "pearson", 50)
    yield race("Pearson 0.5", 500, 999, 0.5, "pearson", 100)
    yield race("Spearman 0.5", 500, 999, 0.5, "spearman", 40)
    yield race("Spearman 0.5", 20_000, 50, 0.5, "spearman", 10)
    yield race("NNS correlation 0.5", 1000, 50, 0.5, "nns_correlation", 5)
    x = np.random.default_rng(1).normal(size=300).cumsum()
    yield Race(
        "`monte_carlo`, 41 targets × 30 replicates of 300 values",
        lambda: nns.monte_carlo(x, step=0.05),
        [Peer("ovvo-nns", lambda: reference.nns_mc(x, reps=30, by=0.05), 40, same_shape)],
    )
