"""Dependence, causation and their tests."""

import itertools

import nns as reference
import numpy as np

import nns_rs as nns
from harness import Peer, Race, close


def parabola(n):
    x, noise = np.random.default_rng(1).normal(size=(2, n))
    return x + 3, x**2 + noise / 2


def factor_table(rows, columns):
    rng = np.random.default_rng(2)
    return rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1)) + 3


def shuffled(statistic, x, y, count):
    rng = np.random.default_rng(1)
    return statistic(x, y), [statistic(x, rng.permutation(y)) for _ in range(count)]


def same_test(ours, theirs):
    close()(ours.statistic, theirs[0])
    close(0, 5 * np.std(theirs[1]) / np.sqrt(len(theirs[1]) / 2))(ours.null_distribution.mean(), np.mean(theirs[1]))


def their_dependence(x, y):
    return reference.nns_dep(x, y)["Dependence"]


def their_net(x, y):
    found = reference.nns_causation(x, y)
    return found["C(x--->y)"] if "C(x--->y)" in found else -found["C(y--->x)"]


def pair_by_pair(table):
    matrix = np.eye(table.shape[1])
    for i, j in itertools.combinations(range(len(matrix)), 2):
        matrix[i, j] = matrix[j, i] = their_dependence(table[:, i], table[:, j])
    return matrix


def numpy_normalize(table):
    means = table.mean(axis=0)
    return table * (np.abs(np.corrcoef(table.T)) @ means / (len(means) * means))


def races():
    for label, n, goal in [("300", 300, 12), ("10⁵", 100_000, 25)]:
        x, y = parabola(n)
        peer = Peer("ovvo-nns", lambda x=x, y=y: their_dependence(x, y), goal)
        yield Race(f"`dependence`, {label} pairs", lambda x=x, y=y: nns.dependence(x, y).dependence, [peer])

    x, y = parabola(10**7)
    yield Race("`dependence`, 10⁷ pairs", lambda: nns.dependence(x, y))

    table = factor_table(2520, 30)
    peer = Peer("ovvo-nns, pair by pair", lambda: pair_by_pair(table), 150)
    yield Race("`dependence_matrix`, 2,520 × 30", lambda: nns.dependence_matrix(table).dependence, [peer])

    table = factor_table(2520, 500)
    yield Race("`dependence_matrix`, 2,520 × 500", lambda: nns.dependence_matrix(table))

    x, y = parabola(1000)
    peer = Peer("ovvo-nns, in a loop", lambda: shuffled(their_dependence, x, y, 499), 80, same_test)
    yield Race(
        "`dependence_test`, 1,000 pairs, 499 shuffles",
        lambda: nns.dependence_test(x, y, permutations=499, seed=1),
        [peer],
    )
    peer = Peer("ovvo-nns, in a loop", lambda: shuffled(their_net, x, y, 99), check=same_test)
    yield Race(
        "`causation_test`, 1,000 pairs, 99 shuffles", lambda: nns.causation_test(x, y, permutations=99, seed=1), [peer]
    )

    table = factor_table(100_000, 10)
    yield Race(
        "`copula`, 10⁵ × 10", lambda: nns.copula(table), [Peer("ovvo-nns", lambda: reference.nns_copula(table), 15)]
    )

    x, y = parabola(5000)
    yield Race(
        "`causation`, 5,000 pairs", lambda: nns.causation(x, y).net, [Peer("ovvo-nns", lambda: their_net(x, y), 60)]
    )

    table = factor_table(1000, 10)
    peer = Peer("ovvo-nns", lambda: reference.causal_matrix(table).T, 300)
    yield Race("`causation_matrix`, 1,000 × 10", lambda: nns.causation_matrix(table).net, [peer])

    table = factor_table(100_000, 5)
    peers = [Peer("NumPy", lambda: numpy_normalize(table)), Peer("ovvo-nns", lambda: reference.nns_norm(table))]
    yield Race("`normalize`, 10⁵ × 5", lambda: nns.normalize(table), peers)
