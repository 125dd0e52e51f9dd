"""Comparing samples."""

import nns as reference
import numpy as np
from scipy import stats

import nns_rs as nns
from harness import Peer, Race, close


def assets(days, count):
    """Daily returns with a market factor, heavy tails, and a drift and a volatility for each asset."""
    rng = np.random.default_rng(count)
    market = rng.normal(0, 0.008, (days, 1)) * rng.uniform(0.5, 1.5, count)
    return rng.normal(4e-4, 4e-4, count) + market + rng.standard_t(5, (days, count)) * rng.uniform(0.005, 0.02, count)


def numpy_superiority(x, y):
    x, y = np.sort(x), np.sort(y)
    of_x, of_y = ((np.searchsorted(b, a) + np.searchsorted(b, a, "right")) / (2 * len(b)) for a, b in ((x, y), (y, x)))
    a, b = of_x.var(ddof=1) / len(x), of_y.var(ddof=1) / len(y)
    degrees = (a + b) ** 2 / (a**2 / (len(x) - 1) + b**2 / (len(y) - 1))
    return of_x.mean(), 2 * stats.t.sf(abs(of_x.mean() - 0.5) / np.sqrt(a + b), degrees)


def numpy_efficient_set(table, degree):
    """Visits columns by their mean, and screens those kept so far on a few points before comparing in full."""
    curves = np.array(table.T, order="C")
    curves.sort(axis=1)
    order = np.argsort(-curves.sum(axis=1))
    if degree == 2:
        np.cumsum(curves, axis=1, out=curves)
    points = curves[:, np.linspace(0, curves.shape[1] - 1, 12).astype(int)]
    kept, kept_points, count = np.empty_like(order), np.empty_like(points.T, order="C"), 0
    for column in order:
        rivals = kept[:count][(kept_points[:, :count] >= points[column, :, None]).all(axis=0)]
        if not any((curves[rival] >= curves[column]).all() for rival in rivals):
            kept[count], kept_points[:, count] = column, points[column]
            count += 1
    return kept[:count]


def same_set(ours, theirs):
    np.testing.assert_array_equal(np.sort(ours.indices), np.sort(theirs))


def same_clusters(ours, theirs):
    assert [[f"X_{j + 1}" for j in cluster] for cluster in ours.clusters] == list(theirs["Clusters"].values())


def same_certainty(ours, theirs):
    close(atol=1e-6)(ours.certainty, theirs["Certainty"])


def anova_races(rng):
    x, y = rng.normal(size=1000), rng.normal(0.1, size=1000)
    yield Race(
        "`anova`, two groups of 1,000, with the interval",
        lambda: nns.anova(x, y),
        [Peer("ovvo-nns", lambda: reference.nns_anova(x, y), 10, same_certainty)],
    )
    groups = list(rng.normal(size=(20, 300)))
    yield Race(
        "`anova`, pairwise, 20 groups of 300",
        lambda: nns.anova(*groups).pairwise,
        [Peer("ovvo-nns", lambda: reference.nns_anova(groups, pairwise=True), 1000, close(atol=1e-6))],
    )


def pair_races(rng):
    x, y = rng.normal(size=(2, 1_000_000))

    def same_test(ours, theirs):
        close()((ours.statistic, ours.pvalue), theirs)

    yield Race(
        "`superiority`, 10⁶ values each",
        lambda: nns.superiority(x, y),
        [Peer("NumPy", lambda: numpy_superiority(x, y), 3, same_test)],
    )
    # The right-skewed sample wins at degree 3 alone, so the whole of both curves is needed.
    skewed, mirrored = rng.exponential(size=100_000) - 0.99, 1 - rng.exponential(size=100_000)
    yield Race(
        "`dominates`, degree 3, 10⁵ values each",
        lambda: nns.dominates(skewed, mirrored, degree=3),
        [Peer("ovvo-nns", lambda: bool(reference.tsd_uni(skewed, mirrored)), 11)],
    )
    yield Race(
        "`dominance`, degree 2, 10⁵ values each",
        lambda: nns.dominance(skewed, mirrored, degree=2).direction,
        [Peer("ovvo-nns", lambda: reference.ssd(skewed, mirrored))],
    )


def screening_races():
    year, years, few, tiers = assets(252, 1500), assets(1260, 3000), assets(1260, 300), assets(252, 500)
    yield Race(
        "`efficient_set`, degree 1, 1,500 assets × 252 days",
        lambda: nns.efficient_set(year),
        [Peer("tuned NumPy", lambda: numpy_efficient_set(year, 1), 10, same_set)],
    )
    yield Race(
        "`efficient_set`, degree 2, 3,000 assets × 1,260 days",
        lambda: nns.efficient_set(years, degree=2),
        [Peer("tuned NumPy", lambda: numpy_efficient_set(years, 2), 3, same_set)],
    )
    yield Race(
        "`efficient_set`, degree 3, 300 assets × 1,260 days",
        lambda: nns.efficient_set(few, degree=3),
        [Peer("ovvo-nns", lambda: reference.sd_efficient_set(few, 3), 40, same_set)],
    )
    yield Race(
        "`dominance_clusters`, degree 2, 500 assets × 252 days",
        lambda: nns.dominance_clusters(tiers, degree=2),
        [Peer("ovvo-nns", lambda: reference.nns_sd_cluster(tiers, degree=2, min_cluster=1), 100, same_clusters)],
    )
    market = assets(1260, 10_000)
    yield Race("`efficient_set`, degree 1, 10,000 assets × 1,260 days", lambda: nns.efficient_set(market))


def races():
    rng = np.random.default_rng(1)
    yield from anova_races(rng)
    yield from pair_races(rng)
    yield from screening_races()
