import nns as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.model_selection import KFold

import nns_rs as nns

DISTANCES = {"nns": "NNS", "manhattan": "L1", "euclidean": "L2", "hamming": "FACTOR"}

eighths = st.integers(-400, 400).map(lambda value: value / 8 + 1 / 16)
tables = st.lists(st.tuples(eighths, eighths, eighths, eighths), min_size=2, max_size=60).map(np.array)


def assert_matches_reference(rng, n, p, *, metric="nns", neighbors=None, order=None, center="gravity"):
    x, at = rng.normal(size=(n, p)).round(11), rng.normal(size=(30, p))
    y = x[:, 0] * x[:, 1] + rng.normal(0, 0.3, n)
    ours = nns.regression(x, y, metric=metric, neighbors=neighbors, order=order, center=center)
    noise_reduction = "off" if center == "gravity" else center
    theirs = reference.nns_reg(
        x, y, point_est=at, dist=DISTANCES[metric], n_best=neighbors, order=order, noise_reduction=noise_reduction
    )
    for edges, expected in zip(ours.edges, theirs["rhs.partitions"].values(), strict=True):
        assert_allclose(edges, expected[np.isfinite(expected)], atol=1e-12)
    assert_allclose(ours.to_frame(), np.transpose(list(theirs["RPM"].values())), atol=1e-12)
    assert ours.neighbors == theirs["n.best"]
    assert_allclose(ours.predict(at), theirs["Point.est"], atol=1e-9)
    assert_allclose(ours.fitted, theirs["Fitted.xy"]["y.hat"], atol=1e-9)
    assert ours.squared_correlation == pytest.approx(theirs["R2"])


@pytest.mark.parametrize("metric", ["nns", "manhattan", "euclidean"])
@pytest.mark.parametrize(("n", "p"), [(30, 2), (400, 3), (150, 12)])
def test_it_matches_the_reference(rng, n, p, metric):
    assert_matches_reference(rng, n, p, metric=metric)


@pytest.mark.parametrize(
    "options",
    [{"neighbors": 1}, {"neighbors": 2}, {"neighbors": "all"}, {"order": 2}, {"center": "mean"}, {"center": "median"}],
)
def test_its_options_match_the_reference(rng, options):
    assert_matches_reference(rng, 120, 3, **options)


def test_the_worked_example():
    x = [[0, 0], [1, 0], [0, 2], [1, 2], [0.5, 0.5]]
    assert nns.regression(x, range(1, 6), order="max", neighbors=3).predict([0.25, 0.5]) == pytest.approx(3.3715789267)


def test_two_valued_columns_are_seen():
    model = nns.regression(np.repeat(["a", "b", "c"], 4), np.repeat([0, 10, 20], 4))
    assert model.predict(["a", "b", "c"]).tolist() == [0, 10, 20]


def test_the_default_neighbors_do_not_average_the_levels_together(rng):
    x, level = rng.uniform(size=600), rng.integers(0, 3, 600)
    truth = np.sin(6 * x) + 2 * level
    rows = [[value, "abc"[code]] for value, code in zip(x, level, strict=True)]
    assert np.std(nns.regression(rows, truth + rng.normal(0, 0.3, 600)).fitted - truth) < 0.3


@pytest.mark.parametrize("columns", [5, 7])
def test_equal_distances_leave_out_two_kernels(columns):
    x = np.zeros((3, columns))
    x[:, 0] = [1, 2, 3]
    model = nns.regression(x, [0, 3, 9], order="max", neighbors=3, metric="hamming")
    assert model.predict(np.zeros(columns)) == pytest.approx(3.1477, abs=5e-5)


@pytest.mark.parametrize(
    ("data", "least"), [(load_diabetes(return_X_y=True), 0.38), (make_friedman1(600, noise=1, random_state=0), 0.6)]
)
def test_it_predicts_held_out_rows(data, least):
    x, y = data
    splits = KFold(4, shuffle=True, random_state=0).split(x)
    errors = np.concatenate([y[new] - nns.regression(x[old], y[old]).predict(x[new]) for old, new in splits])
    assert 1 - np.mean(errors**2) / y.var() > least


@given(tables)
def test_every_distinct_row_is_reproduced_at_the_greatest_order(table):
    table = table[np.unique(table[:, 1:], axis=0, return_index=True)[1]]
    if len(table) > 1:
        model = nns.regression(table[:, 1:], table[:, 0], order="max")
        assert_array_equal(model.fitted, table[:, 0])
        assert_array_equal(model.points[model.cell], table[:, 1:])


@given(tables, st.sampled_from(list(DISTANCES)), st.sampled_from([None, 1, 4, "all"]))
def test_predictions_stay_in_range_and_ignore_units_and_other_rows(table, metric, neighbors):
    x, y, options = table[:, 1:], table[:, 0], {"metric": metric, "neighbors": neighbors}
    model = nns.regression(x, y, **options)
    assert model.values.min() <= model.predict(1e300 * x[0]) <= model.values.max()
    assert model.predict(x[-1]) == model.fitted[-1]
    assert_array_equal(nns.regression(x / [1, 2, 8], y / 2, **options).fitted, model.fitted / 2)
    assert_allclose(nns.regression(x[::-1], y[::-1], **options).fitted, model.fitted[::-1], atol=1e-9)


def test_predictions_that_would_take_days_are_refused(rng):
    x = rng.normal(size=(3_300_000, 2))
    model = nns.regression(x, x[:, 0], order="max", neighbors="all")
    with pytest.raises(ValueError, match="the limit is 1e14"):
        model.predict(x)
    assert np.isfinite(model.predict(x[:1])).all()
