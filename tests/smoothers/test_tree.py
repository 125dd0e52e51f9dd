import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeRegressor

import nns_rs as nns
from local_formulas import WORKED_X, WORKED_Y, from_r, sample


def test_the_worked_example():
    model = nns.regression_tree(WORKED_X, WORKED_Y, alpha=0, min_size=3)
    assert_allclose([*model.predict(4.5), model.edf], [2.25, 3])
    assert_allclose(model.pruning_alphas, [0, 1.8375, 6.0208333], 1e-7)
    expected = dict(
        column=["x", "x", None, None, None],
        threshold=[9.5, 4.5, np.nan, np.nan, np.nan],
        left=[1, 2, -1, -1, -1],
        right=[4, 3, -1, -1, -1],
        rows=[12, 9, 4, 5, 3],
        mean=[65 / 12, 4, 2.25, 5.4, 29 / 3],
    )
    pd.testing.assert_frame_equal(model.to_frame(), pd.DataFrame(expected).rename_axis("node"))


@pytest.mark.parametrize("layout", ["even", "tied"])
@pytest.mark.parametrize("responses", [1, 3])
@pytest.mark.parametrize(("alpha", "min_size", "max_depth"), [(0, 12, None), (0.0005, 5, None), (0, 1, 4)])
def test_it_matches_scikit_learn(rng, layout, responses, alpha, min_size, max_depth):
    x, y = sample(rng, 3000, layout, 3)
    x = x.astype(np.float32)
    y = y + x[:, 1] if responses == 1 else np.column_stack([y, x[:, 2] * y, rng.normal(size=3000)])
    model = nns.regression_tree(x, y, alpha=alpha, min_size=min_size, max_depth=max_depth)
    peer = DecisionTreeRegressor(ccp_alpha=alpha, min_samples_leaf=min_size, max_depth=max_depth, random_state=0)
    peer.fit(x, y)
    assert model.n_leaves == peer.get_n_leaves()
    assert_allclose(model.fitted, peer.predict(x), atol=1e-12)
    assert_allclose(model.importances, peer.feature_importances_, atol=1e-3)
    assert_allclose(model.pruning_alphas, peer.cost_complexity_pruning_path(x, y).ccp_alphas, atol=1e-12)
    assert_allclose(model.r2, 1 - np.sum((y - model.fitted) ** 2) / np.sum((y - y.mean(axis=0)) ** 2))


def test_it_matches_rpart():
    x, y = np.column_stack([from_r(name) for name in "abc"]), from_r("y")
    assert_allclose(nns.regression_tree(x, y, alpha=0.02 * y.var()).fitted, from_r("rpart"), 1e-10)


def test_each_pruning_alpha_leaves_a_smaller_subtree(rng):
    x, y = sample(rng, 200, columns=2)
    alphas = nns.regression_tree(x, y).pruning_alphas
    trees = [nns.regression_tree(x, y, alpha=alpha) for alpha in alphas]
    for alpha, larger, smaller in zip(alphas[1:], trees, trees[1:], strict=False):
        assert nns.regression_tree(x, y, alpha=alpha * (1 - 1e-8)).n_leaves == larger.n_leaves > smaller.n_leaves
        assert len(set(zip(larger.fitted, smaller.fitted, strict=True))) == larger.n_leaves
    assert trees[-1].n_leaves == 1
    assert_array_equal(trees[-1].importances, 0)


def test_cross_validation_takes_the_least_held_out_error(rng):
    # With a fold for each row, the shuffle does not matter.
    x, y = sample(rng, 60, columns=2)
    model = nns.regression_tree(x, y, folds=1000, min_size=3)
    path = model.pruning_alphas

    def error(alpha):
        fits = [nns.regression_tree(np.delete(x, i, 0), np.delete(y, i), alpha=alpha, min_size=3) for i in range(60)]
        return sum((fit.predict(x[i])[0] - y[i]) ** 2 for i, fit in enumerate(fits))

    assert_allclose(model.alpha, min([path[-1], *np.sqrt(path[1:] * path[:-1])[::-1]], key=error))


def test_cross_validation_finds_steps_and_ignores_noise(rng):
    x, noise = rng.uniform(size=(1000, 3)), rng.normal(size=1000)
    assert nns.regression_tree(x, noise).n_leaves == 1
    assert nns.regression_tree(x, 3 * (x[:, 0] > 0.3) * (x[:, 2] > 0.6) + noise).n_leaves == 3


def test_timestamps_keep_their_digits():
    model = nns.regression_tree(1.7e9 + np.arange(100), np.arange(100) >= 37)
    assert (model.r2, model.n_leaves) == (1, 2)


def test_ties_go_to_the_first_column_and_the_lowest_threshold():
    x = np.column_stack([np.ones(4), np.arange(4.0), np.arange(4.0)])
    root = nns.regression_tree(x, [0.1, 0.7, 0.7, 0.1], alpha=0, min_size=1).to_frame().iloc[0]
    assert (root["column"], root["threshold"]) == ("x1", 0.5)


def test_adjacent_floats_are_told_apart():
    x = 1 + np.arange(4) * np.finfo(float).eps
    assert_array_equal(nns.regression_tree(x, [0, 1, 2, 3], alpha=0, min_size=1).fitted, [0, 1, 2, 3])


def test_a_tree_may_be_as_deep_as_it_has_rows():
    y = np.arange(3000) % 2
    assert nns.regression_tree(np.arange(3000), y, alpha=0, min_size=1).n_leaves == 3000


def test_the_names_of_responses_come_back(rng):
    y = pd.DataFrame(rng.normal(size=(30, 2)), columns=["early", "late"])
    model = nns.regression_tree(np.arange(30), y, alpha=0)
    assert list(model.to_frame())[-2:] == ["mean_early", "mean_late"]
    assert model.predict([1, 2, 3]).shape == (3, 2)
