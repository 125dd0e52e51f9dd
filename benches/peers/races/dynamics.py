"""Nonlinear dynamics. Where no package has a method, the rival is NumPy with SciPy's tree on all cores."""

from itertools import combinations_with_replacement

import antropy
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import stats
from scipy.integrate import odeint
from scipy.signal import lfilter
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

import nns_rs as nns
from harness import Peer, Race, close


def noise(n, seed=1):
    return lfilter([1], [1, -0.7], np.random.default_rng(seed).normal(size=n))


def states(x, m, delay=1):
    return sliding_window_view(x, (m - 1) * delay + 1)[:, ::delay]


def nearest(z, k, w):
    """The distances and rows of each state's k nearest outside its Theiler window."""
    distances, rows = cKDTree(z).query(z, k + 2 * w + 1, workers=-1)
    kept = np.argsort(np.abs(rows - np.arange(len(z))[:, None]) <= w, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, kept, 1), np.take_along_axis(rows, kept, 1)


def tree_sample_entropy(x):
    z, r = states(x, 3), 0.2 * x.std()
    b, a = (tree.count_neighbors(tree, r, p=np.inf) - len(z) for tree in (cKDTree(z[:, :2]), cKDTree(z)))
    return np.log(b / a)


def tree_approximate_entropy(x):
    def phi(z):
        return np.log(cKDTree(z).query_ball_point(z, 0.2 * x.std(), np.inf, workers=-1, return_length=True) / len(z))

    return phi(states(x, 2)).mean() - phi(states(x, 3)).mean()


def prediction_error(x, w):
    y = x[3:]
    return np.sqrt(np.mean((y - y[nearest(states(x, 3)[:-1], 5, w)[1]].mean(axis=1)) ** 2) / y.var())


def translation_error(x, w):
    z = states(x, 3)
    moves = np.diff(z, axis=0)[np.column_stack([np.arange(len(z) - 1), nearest(z[:-1], 4, w)[1]])]
    return np.median(moves.var(axis=1).sum(axis=1) / (moves.mean(axis=1) ** 2).sum(axis=1))


def false_fractions(x, delay, w):
    shares = []
    for m in range(1, 10):
        (d,), (j,) = (found.T for found in nearest(states(x, m, delay)[:-delay], 1, w))
        gap = np.abs(x[m * delay :] - x[m * delay :][j])
        shares.append(np.mean((gap > 10 * d) | (np.hypot(d, gap) > 2 * x.std())))
    return shares[:8]


def divergence(x, delay, w, steps):
    z = np.ascontiguousarray(states(x, 3, delay))
    j = nearest(z[: len(z) - steps + 1], 1, w)[1][:, 0]
    gaps = (z[k : k + len(j)] - z.take(j + k, axis=0) for k in range(steps))
    return [np.log(np.einsum("ij,ij->i", gap, gap)).mean() / 2 for gap in gaps]


def sorted_pairs(x, radii, metric):
    return np.sort(pdist(states(x, 3), metric)).searchsorted(radii * (1 + 1e-14), "right")


def tree_pairs(x, radii):
    tree = cKDTree(states(x, 3))
    return (tree.count_neighbors(tree, radii * (1 + 1e-14), p=np.inf) - tree.n) // 2


def mean_epsilon(x, radii):
    z = states(x, 3)
    shells = np.maximum(np.ceil(4 * np.log2(pdist(z[:-1]) / radii[0])), 0).astype(int)
    return (np.bincount(shells, pdist(z[1:])).cumsum() / np.bincount(shells).cumsum())[: len(radii)]


def dvs_errors(x, sizes):
    rows = states(stats.zscore(x), 4)
    library, misses = np.ascontiguousarray(rows[: sizes[-1]].T), []
    for query in rows[sizes[-1] + 1 :]:
        gaps = library - query[:, None]
        gaps = gaps.take(np.einsum("ij,ij->j", gaps[:3], gaps[:3]).argsort(), axis=1)
        means, products = (
            np.add.reduceat(terms, [0, *sizes[:-1]], axis=-1).cumsum(axis=-1) / sizes
            for terms in (gaps, gaps[:3, None] * gaps)
        )
        covariances = np.moveaxis(products - means[:3, None] * means, -1, 0)
        slopes = np.linalg.solve(covariances[..., :3], covariances[..., 3:])[..., 0]
        misses.append(means[3] - np.sum(slopes * means[:3].T, axis=1))
    return np.abs(misses).mean(axis=0)


def information(labels, bins, lag):
    a, b = labels[: len(labels) - lag], labels[lag:]
    table = np.bincount(a * bins + b, minlength=bins * bins).reshape(bins, bins)
    return stats.entropy(table.sum(axis=0)) + stats.entropy(table.sum(axis=1)) - stats.entropy(table.ravel())


def equal_boxes(x, bins):
    return np.minimum(bins * (x - x.min()) / np.ptp(x), bins - 1).astype(int)


def information_curve(x, max_lag):
    labels = equal_boxes(x, 16)
    return [information(labels, 16, lag) for lag in range(max_lag + 1)]


def determinism(x, bins):
    boxes = states(equal_boxes(x, bins), 3)[:-1] @ [bins * bins, bins, 1]
    entries = np.flatnonzero(np.diff(boxes, prepend=-1))
    moves, boxes = states(np.diff(x), 3)[entries], boxes[entries]
    units, p = moves / np.linalg.norm(moves, axis=1, keepdims=True), np.bincount(boxes)
    squares, p = sum(np.bincount(boxes, axis) ** 2 for axis in units.T)[p > 1], p[p > 1]
    random = 8 / (3 * np.pi) / p
    return np.average((squares / p**2 - random) / (1 - random), weights=p)


def smoothness(x):
    steps = np.diff(x)
    squares, products = (terms[:-2] + terms[1:-1] + terms[2:] for terms in (steps**2, steps[1:] * steps[:-1]))
    turns = np.diff(products / np.sqrt(squares[1:] * squares[:-1])) ** 2
    return np.sqrt(turns[1:] + turns[:-1]).mean()


def time_asymmetry(x):
    d = np.diff(x)
    return (d * d) @ d / len(d) / (d @ d / len(d)) ** 1.5


def monomials(x, first, memory, degree):
    """The terms of a polynomial autoregression and then its target, as rows."""
    rows, terms = states(x, first + 1).T[::-1], {(): np.ones(len(x) - first)}
    for power in range(1, degree + 1):
        for lags in combinations_with_replacement(range(1, memory + 1), power):
            terms[lags] = terms[lags[:-1]] * rows[lags[-1]]
    return np.array([*terms.values(), rows[0]])


def nested_errors(terms):
    """RSS/TSS on the first 1, 2, … terms."""
    errors = np.cumsum(np.linalg.cholesky(terms @ terms.T)[-1, :0:-1] ** 2)[::-1]
    return errors / errors[0]


def volterra_gain(x):
    def best(memory, degree, fewest):
        errors = nested_errors(monomials(stats.zscore(x), 34, memory, degree))
        return (np.log(errors) / 2 + np.arange(1, len(errors) + 1) / (len(x) - 34))[fewest - 1 :].min()

    return best(34, 1, 1) - min(best(memory, 3, memory + 2) for memory in range(1, 5))


def integrate(field, start, dt, n):
    return odeint(lambda state, _: field(*state.tolist()), start, dt * np.arange(n))


def henon(n):
    x, y, orbit = 0.0, 0.0, []
    for _ in range(n):
        orbit.append((x, y))
        x, y = 1 - 1.4 * x * x + y, 0.3 * x
    return np.array(orbit)


def mackey_glass(n):
    """By the method of steps: the last delay's values drive a linear filter."""
    past, decay, orbit = np.full(171, 1.2), np.exp(-0.01), [[1.2]]
    for _ in range(n // 17 + 1):
        drive = 0.2 * past / (1 + past**10)
        later, _ = lfilter([0.05], [1, -decay], drive[1:] + decay * drive[:-1], zi=[decay * past[-1]])
        past = np.concatenate([past[-1:], later])
        orbit.append(later[9::10])
    return np.concatenate(orbit)[:n]


def starts_alike(ours, theirs):
    np.testing.assert_allclose(ours[:50], theirs[:50], atol=1e-3)


def duel(name, ours, theirs, goal=None, rival="NumPy", **check):
    return Race(name, ours, [Peer(rival, theirs, goal, **check)])


def entropies():
    for n, goal in ((4_000, 20), (20_000, 40)):
        x = noise(n)
        peers = [
            Peer("antropy", lambda x=x: antropy.sample_entropy(x), goal),
            Peer("`cKDTree`", lambda x=x: tree_sample_entropy(x), goal),
        ]
        yield Race(f"`sample_entropy`, {n:,} values", lambda x=x: nns.sample_entropy(x), peers)
    long, x = noise(1_000_000), noise(4_000)
    yield Race("`sample_entropy`, 10⁶ values", lambda: nns.sample_entropy(long))
    peers = [
        Peer("antropy", lambda: antropy.app_entropy(x), 30),
        Peer("`cKDTree`", lambda: tree_approximate_entropy(x), 30),
    ]
    yield Race("`approximate_entropy`, 4,000 values", lambda: nns.approximate_entropy(x), peers)


def neighbors():
    x, flow = noise(30_000), nns.lorenz(20_000, dt=0.03)[:, 0].copy()
    yield duel(
        "`prediction_error`, 30,000 values",
        lambda: nns.prediction_error(x, delay=1, theiler=8),
        lambda: prediction_error(x, 8),
        4,
        "`cKDTree`",
    )
    yield duel(
        "`translation_error`, 30,000 values",
        lambda: nns.translation_error(x, delay=1, theiler=8),
        lambda: translation_error(x, 8),
        rival="`cKDTree`",
    )
    yield duel(
        "`embedding_dimension`, 20,000 Lorenz values",
        lambda: nns.embedding_dimension(flow, delay=5, theiler=20).false_fraction,
        lambda: false_fractions(flow, 5, 20),
        5,
        "`cKDTree`",
    )
    yield duel(
        "`lyapunov_exponent`, 20,000 Lorenz values",
        lambda: nns.lyapunov_exponent(flow, dimension=3, delay=5, theiler=25, steps=250).divergence,
        lambda: divergence(flow, 5, 25, 250),
        rival="`cKDTree`",
    )


def pairs():
    x, lags = noise(4_000), dict(dimension=3, delay=1, theiler=0)
    radii, fit = nns.correlation_sum(x, **lags).radii, nns.correlation_dimension(x, **lags)
    peers = [
        Peer("`pdist` and a sort", lambda: sorted_pairs(x, radii, "chebyshev"), 12),
        Peer("`cKDTree`", lambda: tree_pairs(x, radii), 12),
    ]
    yield Race("`correlation_sum`, 4,000 values, 49 radii", lambda: nns.correlation_sum(x, **lags).pairs, peers)
    yield duel(
        "`correlation_dimension`, 4,000 values",
        lambda: nns.correlation_dimension(x, **lags).dimension,
        lambda: np.polyfit(*np.log([radii[fit.used], sorted_pairs(x, radii, "euclidean")[fit.used]]), 1)[0],
        rival="`pdist` and a sort",
    )
    held, sizes = nns.delta_epsilon(x, **lags).radii, nns.dvs(x, delay=1).neighbors
    yield duel(
        "`delta_epsilon`, 4,000 values",
        lambda: nns.delta_epsilon(x, **lags).epsilon,
        lambda: mean_epsilon(x, held),
        rival="`pdist`",
    )
    yield duel(
        "`dvs`, 4,000 values", lambda: nns.dvs(x, delay=1).error, lambda: dvs_errors(x, sizes), 10, check=close(1e-6)
    )


def single_passes():
    x, flow = noise(100_000), nns.lorenz(100_000)[:, 0].copy()
    rivals = {
        "`embed`": (lambda: nns.embed(x, dimension=3), lambda: np.column_stack([x[:-2], x[1:-1], x[2:]])),
        "`embedding_delay`": (lambda: nns.embedding_delay(flow, max_lag=80).curve, lambda: information_curve(flow, 80)),
        "`local_flow`": (lambda: nns.local_flow(x, delay=1, bins=40).determinism, lambda: determinism(x, 40)),
        "`smoothness`": (lambda: nns.smoothness(x, delay=1), lambda: smoothness(x)),
        "`time_asymmetry`": (lambda: nns.time_asymmetry(x), lambda: time_asymmetry(x)),
        "`volterra_test`": (lambda: nns.volterra_test(x).gain, lambda: volterra_gain(x)),
        "`redundancy`": (
            lambda: nns.redundancy(x, delay=1, bins=40),
            lambda: information((40 * (stats.rankdata(x) - 0.5) / len(x)).astype(int), 40, 1),
        ),
    }
    for name, (ours, theirs) in rivals.items():
        yield duel(f"{name}, 10⁵ values", ours, theirs)


def systems():
    n = 20_000

    def lorenz():
        return integrate(lambda x, y, z: (10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z), (1, 1, 1), 0.01, n)

    def rossler():
        return integrate(lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)), (1, 1, 0), 0.1, n)

    rivals = {
        nns.lorenz: Peer("`odeint`", lorenz, 25, starts_alike),
        nns.rossler: Peer("`odeint`", rossler, check=starts_alike),
        nns.henon: Peer("a Python loop", lambda: henon(n)),
        nns.mackey_glass: Peer("`lfilter`, delay by delay", lambda: mackey_glass(n), check=starts_alike),
    }
    for system, peer in rivals.items():
        yield Race(f"`{system.__name__}`, 20,000 samples", lambda system=system: system(n, discard=0), [peer])


def races():
    for group in (entropies, neighbors, pairs, single_passes, systems):
        yield from group()
