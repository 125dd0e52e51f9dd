import nns as reference
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import nns_rs as nns

METHODS = {"correlation": "cor", "dependence": "NNS.dep", "causation": "NNS.caus", "all": "all", "equal": "equal"}


@pytest.fixture
def data(rng):
    x = rng.uniform(1, 3, (200, 4))
    return x, x[:, 0] ** 2 - x[:, 1] + rng.normal(0, 0.3, 200)


@pytest.mark.parametrize(
    ("reduce", "ours", "theirs"),
    [
        *((reduce, {}, {}) for reduce in METHODS),
        ("correlation", {"threshold": 0.15}, {"threshold": 0.15}),
        ("causation", {"lag": 3}, {"tau": "ts"}),
    ],
)
def test_it_matches_the_reference(data, reduce, ours, theirs):
    x, y = data
    at = (x[:20] + x[20:40]) / 2
    model = nns.regression(x, y, reduce=reduce, **ours)
    expected = reference.nns_reg(x, y, point_est=at, dim_red_method=METHODS[reduce], **theirs)
    assert_allclose(model.weights, expected["equation"]["Coefficient"][:-1], atol=1e-12)
    assert_allclose(model.project(x), expected["x.star"]["x"], atol=1e-12)
    assert_allclose(model.predict(at), expected["Point.est"], rtol=1e-8)


@pytest.mark.parametrize("reduce", [*METHODS, [2, -1, 0, 0.5]])
@pytest.mark.parametrize("smooth", [False, True])
def test_it_is_the_curve_of_its_projection(data, reduce, smooth):
    x, y = data
    model = nns.regression(x, y, reduce=reduce, smooth=smooth)
    assert_array_equal(model.fitted, nns.regression(model.project(x), y, smooth=smooth).fitted)


def test_ties_get_their_average_rank_and_a_constant_no_weight(data):
    x, y = np.column_stack([data[0].round(), np.ones(200)]), data[1].round()
    expected = [stats.spearmanr(column, y).statistic for column in x.T[:-1]]
    assert_allclose(nns.regression(x, y, reduce="correlation").weights, [*expected, 0])


@pytest.mark.parametrize(
    ("given", "threshold", "used"),
    [([2, -1, 0.5], 1, [2, -1, 0]), ([2, -1, 0.5], 3, [2, -1, 0.5]), ([0, 0, 0], 0, [1, 1, 1])],
)
def test_the_threshold_always_leaves_a_weight(data, given, threshold, used):
    assert nns.regression(data[0][:, :3], data[1], reduce=given, threshold=threshold).weights.tolist() == used


def test_new_rows_are_scaled_by_the_training_range():
    model = nns.regression([[0, 5, 1], [2, 5, 3]], [1, 2], reduce=[1, 1, 0])
    assert model.project([6, 100, 7]) == (3 + 0.5) / 2


def test_indices_that_are_equal_but_for_rounding_are_one_point(rng):
    x = rng.integers(0, 11, (400, 3))
    model = nns.regression(x, rng.normal(size=400), reduce="equal", order="max")
    assert len(model.points) == len(set(x.sum(axis=1)))
