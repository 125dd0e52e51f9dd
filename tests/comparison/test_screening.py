import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy

import nns_rs as nns
from support import assert_interruptible

FORMS = [dict(degree=1), dict(degree=1, cdf="continuous"), dict(degree=2), dict(degree=3)]
each_form = pytest.mark.parametrize("form", FORMS, ids=str)
tables = st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=4).map(np.array), min_size=1, max_size=12)


def assets(rng, days, count):
    return rng.normal(rng.normal(0, 0.3, count), rng.uniform(0.8, 1.5, count), (days, count))


def peeled(columns, form):
    """The layers by their definition, from the verdict on every pair."""
    wins = np.array([[nns.dominates(x, y, **form) for y in columns] for x in columns])
    left, layers = list(range(len(columns))), []
    while left:
        layers.append([j for j in left if not wins[left, j].any()])
        left = [j for j in left if j not in layers[-1]]
    return layers


def clusters_of(table, **options):
    return [cluster.tolist() for cluster in nns.dominance_clusters(table, **options).clusters]


def assert_peeled(columns, form):
    table = dict(enumerate(columns))
    clusters, efficient = clusters_of(table, **form), nns.efficient_set(table, **form)
    assert [sorted(cluster) for cluster in clusters] == peeled(columns, form)
    assert efficient.indices.tolist() == clusters[0] == list(efficient.names)
    assert np.flatnonzero(efficient.mask).tolist() == sorted(clusters[0])
    return clusters


@each_form
@given(columns=tables)
def test_small_tables_match_the_definition(form, columns):
    clusters = assert_peeled(columns, form)
    for at, cluster in enumerate(clusters):
        top = max(columns[j].max() for later in clusters[at:] for j in later)
        assert cluster == sorted(cluster, key=lambda j: (np.mean((top - columns[j]) ** form["degree"]), j))


def hidden_differences(rng):
    """Columns with the same ends, mean and nearly all else, which only their middle values tell apart."""
    columns = np.tile(10.0 * np.arange(400), (40, 1))
    moves = rng.integers(-2, 3, (40, 3))
    columns[:, 140:144] += np.column_stack([moves, -moves.sum(axis=1)])
    return columns


TABLES = {
    "returns": lambda rng: assets(rng, 40, 150).T,
    "unequal histories": lambda rng: [column[: rng.integers(1, 61)] for column in assets(rng, 60, 150).T],
    "equal means": lambda rng: [column - column.mean() for column in assets(rng, 30, 60).T],
    "decimals far from 0": lambda rng: rng.integers(0, 6, (150, 4)) / 10 + 1e9,
    "every unit": lambda rng: assets(rng, 5, 60).T * 10.0 ** rng.choice([-300, -170, 0, 300], (60, 1)),
    "hidden differences": hidden_differences,
}


@each_form
@pytest.mark.parametrize("kind", TABLES)
def test_larger_tables_match_the_definition(rng, form, kind):
    assert_peeled(list(TABLES[kind](rng)), form)


@each_form
def test_matches_the_reference(rng, form):
    table, kind = assets(rng, 120, 40), form.get("cdf", "discrete")
    assert nns.efficient_set(table, **form).indices.tolist() == reference.sd_efficient_set(table, form["degree"], kind)
    expected = reference.nns_sd_cluster(table, degree=form["degree"], type=kind, min_cluster=1)["Clusters"]
    assert [[f"X_{j + 1}" for j in cluster] for cluster in clusters_of(table, **form)] == list(expected.values())


def test_where_the_reference_fails():
    assert nns.efficient_set(np.array([[1, 0], [2, 2], [3, 4]]) + 1e8, degree=3).indices.tolist() == [0]
    table = np.array([[0, 1], [3, 1], [3, 4]])
    assert nns.efficient_set(table, cdf="continuous").indices.tolist() == [1]
    assert nns.efficient_set(table[:, ::-1], cdf="continuous").indices.tolist() == [0]
    alone = nns.dominance_clusters(table[:, :1])
    assert (alone.labels.tolist(), alone.linkage.shape) == ([0], (0, 4))
    alone.plot()


def test_a_chain():
    chain = np.array([range(5), range(1, 6)])
    result = nns.dominance_clusters(chain)
    assert result.labels.tolist() == [4, 3, 2, 1, 0]
    assert result.linkage.tolist() == [[4, 3, 5.001, 2], [2, 1, 5.001, 2], [6, 0, 10.002, 3], [5, 7, 20.004, 5]]
    assert clusters_of(chain, min_size=2) == [[4, 3], [2, 1, 0]]
    assert clusters_of(chain, min_size=9) == [[4, 3, 2, 1, 0]]


@given(tables, st.integers(1, 4))
def test_linkage_follows_its_rule(columns, min_size):
    result, k = nns.dominance_clusters(dict(enumerate(columns)), min_size=min_size), len(columns)
    assert min(map(len, result.clusters)) >= min(min_size, k)
    runs = [(j, [1000 * k * result.labels[j] + i]) for i, j in enumerate(np.concatenate(result.clusters))]
    for row, found in enumerate(result.linkage.tolist()):
        at = min(range(len(runs) - 1), key=lambda at: runs[at + 1][1][-1] - runs[at][1][0])
        points = runs[at][1] + runs[at + 1][1]
        assert found == [runs[at][0], runs[at + 1][0], (points[-1] - points[0]) / 1000, len(points)]
        runs[at : at + 2] = [(k + row, points)]
    if k > 1:
        cut = hierarchy.fcluster(result.linkage, k / 2, "distance")
        assert np.array_equal(cut[:, None] == cut, result.labels[:, None] == result.labels)


def test_sets_shrink_with_the_degree(rng):
    table = assets(rng, 250, 2000)
    first, continuous, second, third = (set(nns.efficient_set(table, **form).indices) for form in FORMS)
    assert set() < third <= second < first
    assert continuous <= first


def test_reordered_copies_stay_together(rng):
    table = rng.permuted(np.tile(rng.normal(size=(100, 1)), 5000), axis=0)
    assert nns.efficient_set(table, degree=3).indices.tolist() == list(range(5000))


def test_gaps_are_dropped_column_by_column(rng):
    frame = pd.DataFrame(assets(rng, 50, 20)).add_prefix("asset ").mask(rng.random((50, 20)) < 0.3)
    expected = nns.efficient_set({name: column.dropna() for name, column in frame.items()}, degree=2)
    assert nns.efficient_set(frame, degree=2, nan_policy="omit").names == expected.names
    with pytest.raises(ValueError, match="'delisted' of table needs at least 1 value"):
        nns.efficient_set(frame.assign(delisted=np.nan), nan_policy="omit")
    with pytest.raises(ValueError, match="at least 1 sample"):
        nns.efficient_set({})


def test_ctrl_c(rng):
    # Only their middle values differ, so no signature can tell these columns apart.
    table = np.tile(np.arange(400.0)[:, None], 20_000)
    table[140:160] += rng.uniform(0, 0.5, (20, 20_000))
    table[140:160] -= table[140:160].mean(axis=0) - 149.5
    assert_interruptible(lambda: nns.efficient_set(table))
