import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.model_selection import KFold

import nns_rs as nns


def test_class_codes_are_never_averaged():
    model = nns.regression(range(1, 7), list("aaccbb"), order="max")
    assert model.predict([2.4, 2.6, -9, 99]).tolist() == ["a", "c", "a", "b"]
    assert model.values.tolist() == list("aaccbb")
    assert model.predict_proba([2.4, 2.5]).tolist() == [[1, 0, 0], [0.5, 0, 0.5]]


def test_a_point_without_a_leader_is_blended_with_the_next():
    model = nns.regression([0, 0, 1], ["a", "b", "b"], order="max")
    assert model.predict_proba([0, 0.25, 0.75]).tolist() == [[0.5, 0.5], [0.375, 0.625], [0, 1]]


def test_an_end_and_its_cell_are_averaged():
    model = nns.regression([0, 0, 0, 0, 0, 30], list("aaabbb"), order=1, center="mean")
    assert_allclose(model.predict_proba(model.points), [[0.6, 0.4], [0.5, 0.5], [0, 1]])
    merged = nns.regression([0] * 9 + [1], list("aaaaaabbbb"), order=1)
    assert_allclose(merged.predict_proba(0), [[(6 / 9 + 0.6) / 2, (3 / 9 + 0.4) / 2]])


@pytest.mark.parametrize("columns", [1, 3])
def test_two_classes_match_the_reference_where_it_is_symmetric(rng, columns):
    x = rng.normal(size=(300, columns)).round(11).squeeze()
    y = (x.reshape(300, -1)[:, 0] + rng.normal(0, 0.5, 300) > 0).astype(float)
    plain, swapped = (reference.nns_reg(x, z, type="CLASS", order=4)["Fitted.xy"]["y.hat"] for z in (y, 1 - y))
    stable = plain == 1 - swapped
    assert stable.mean() > 0.8
    assert_array_equal(nns.regression(x, y, order=4).fitted[stable], plain[stable])


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
@pytest.mark.parametrize(("reduce", "least"), [(None, 0.93), ("correlation", 0.8)])
def test_it_classifies_held_out_rows(load, reduce, least):
    x, y = load(return_X_y=True)
    hits = [
        nns.regression(x[old], y[old], task="classification", reduce=reduce).predict(x[new]) == y[new]
        for old, new in KFold(4, shuffle=True, random_state=0).split(x)
    ]
    assert np.concatenate(hits).mean() > least


@pytest.mark.parametrize(
    ("y", "task", "classes"),
    [
        ([0, 1, 1, 0], "auto", [0, 1]),
        ([True, False, True, True], "auto", [False, True]),
        ([1, 2, 2, 1], "auto", None),
        ([0, 1, 1, 0], "regression", None),
        ([7, -2, 7, 30], "classification", [-2, 7, 30]),
        ([2**60 + 1, 2**60, 2**60, 5], "classification", [5, 2**60, 2**60 + 1]),
        (["b", "B", "a", "b"], "auto", ["B", "a", "b"]),
        (pd.Categorical(["lo", "hi", "hi", "lo"], ["lo", "mid", "hi"], ordered=True), "auto", ["lo", "hi"]),
        (pd.Categorical([5, 9, 9, 5], [9, 5], ordered=True), "auto", [9, 5]),
        (pd.Series([1, 2, 2, 1], dtype="category"), "auto", [1, 2]),
        (np.array([1.5, 2, 2, 1], dtype=object), "auto", None),
    ],
)
def test_labels_come_back_as_they_were_given(y, task, classes):
    model = nns.regression(range(4), y, task=task, order="max")
    assert repr(None if model.classes is None else model.classes.tolist()) == repr(classes)
    assert model.fitted.tolist() == list(y)


def test_the_scores_are_the_accuracy():
    model = nns.regression([1, 1, 1, 2], list("aabb"), order="max")
    assert model.residuals.tolist() == [0, 0, 1, 0]
    assert (model.accuracy, model.r2, model.squared_correlation, model.rmse) == (0.75, 0.75, 0.75, 0.5)
    assert model.cv_r2 is model.slopes is None


@given(
    rows=st.lists(st.tuples(st.integers(0, 9), st.floats(-9, 9), st.sampled_from("abc")), min_size=2, max_size=60),
    shape=st.sampled_from(["curve", "index", "grid"]),
    neighbors=st.sampled_from([None, 1, 5]),
)
def test_probabilities_sum_to_one_and_decide_the_label(rows, shape, neighbors):
    x, y = np.array([row[: 1 if shape == "curve" else 2] for row in rows]), [row[2] for row in rows]
    model = nns.regression(x, y, reduce="correlation" if shape == "index" else None, neighbors=neighbors)
    at = np.vstack([x, x + 0.5])
    probabilities = model.predict_proba(at)
    assert probabilities.min() >= 0
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes[probabilities.argmax(axis=1)], model.predict(at))
