"""The stack against the reference, against its definition in terms of `regression`, and by its laws."""

import itertools

import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

import nns_rs as nns
from support import assert_identical

MEMBERS = ("grid", "index", "index_grid")
TABLES = arrays(
    float, st.tuples(st.integers(4, 30), st.integers(2, 4)), elements=st.integers(-80, 80).map(lambda i: i / 7)
)


def ladder(top):
    steps = [1]
    while steps[-1] < top:
        steps.append(min(top, steps[-1] + max(1, steps[-1] // 4)))
    return steps


def obvious_member(member, x, y, new, *, keep=None, neighbors=None, **options):
    """A member's values or probabilities, from whole regressions."""
    method = "predict_proba" if options.get("task") == "classification" else "predict"
    if member == "grid":
        return getattr(nns.regression(x, y, neighbors=neighbors, **options), method)(new)
    weights = nns.regression(x, y, reduce="correlation", **options).weights.copy()
    weights[np.argsort(-abs(weights), kind="stable")[keep:]] = 0
    index = nns.regression(x, y, reduce=weights, **options)
    if member == "index":
        return getattr(index, method)(new)
    twice = [np.column_stack([index.project(rows)] * 2) for rows in (x, new)]
    return getattr(nns.regression(twice[0], y, neighbors=neighbors, **options), method)(twice[1])


@pytest.mark.parametrize(
    "options", [{}, {"order": 3, "metric": "euclidean"}, {"task": "classification", "metric": "manhattan"}]
)
def test_it_follows_its_definition(surface, options):
    x, y = surface(110, 4)
    if classifies := "task" in options:
        y = np.digitize(y, [-0.3, 0.3])
    model = nns.stack(x, y, folds=3, **options)
    truth = np.eye(3)[y[model.cv_rows]] if classifies else y[model.cv_rows]

    def loss(predicted):
        return np.sum((predicted - truth) ** 2) / len(truth)

    def tune(member, name, candidates, **fixed):
        def validate(candidate):
            chosen = {name: candidate} | fixed | options
            return np.concatenate([obvious_member(member, x[a], y[a], x[b], **chosen) for a, b in model.splits])

        return min(((candidate, validate(candidate)) for candidate in candidates), key=lambda pair: loss(pair[1]))

    keep, index = tune("index", "keep", ladder(4))
    in_all, grid = tune("grid", "neighbors", ladder(10))
    along, index_grid = tune("index_grid", "neighbors", ladder(10), keep=keep)
    shares = [(a, b, 20 - a - b) for a, b in itertools.product(range(20, -1, -1), repeat=2) if a + b <= 20]
    weights = min(np.divide(shares, 20), key=lambda weights: loss(np.tensordot(weights, [grid, index, index_grid], 1)))

    assert (model.keep, model.neighbors) == (keep, {"grid": in_all, "index_grid": along})
    assert model.weights == dict(zip(MEMBERS, weights, strict=True))
    assert_allclose(model.cv_fitted, np.tensordot(weights, [grid, index, index_grid], 1), atol=1e-12)
    assert_allclose(
        [model.cv_loss, *model.cv_losses.values()], [*map(loss, [model.cv_fitted, grid, index, index_grid])]
    )
    assert model.threshold == (0 if keep == 4 else abs(model.index_weights[model.index_weights != 0]).min())
    for member, predicted in model.predict_members(x[:20] / 2).items():
        chosen = dict(keep=keep, neighbors=model.neighbors.get(member))
        assert_array_equal(predicted, obvious_member(member, x, y, x[:20] / 2, **chosen, **options))


@pytest.mark.parametrize(("stacked", "members"), [(False, ("grid", "index")), (True, ("index", "index_grid"))])
def test_it_matches_the_reference_on_its_splits(surface, stacked, members):
    x, y = surface(90, 4)
    new = x[:15] / 2
    expected = reference.nns_stack(x, y, new, ts_test=10, folds=3, stack=stacked)
    model = nns.stack(x, y, horizon=10, folds=3, members=members, neighbors=int(expected["NNS.reg.n.best"]))
    assert_allclose(model.predict_members(new)["index"], expected["dim.red"], atol=1e-9)
    assert_allclose(model.cv_losses["index"] * 30, expected["OBJfn.dim.red"])
    assert_allclose(model.predict_members(new)["index_grid" if stacked else "grid"], expected["reg"], atol=1e-9)
    if not stacked:
        assert_allclose(model.cv_losses["grid"] * 30, expected["OBJfn.reg"])
        assert_allclose(model.predict(new), expected["stack"], atol=1e-9)


def test_the_worked_example(worked_example):
    model = nns.stack(*worked_example, horizon=5)
    assert (model.neighbors, model.keep) == ({"grid": 3, "index_grid": 2}, 1)
    assert model.weights == {"grid": 0.6, "index": 0.4, "index_grid": 0}
    interval = model.predict_interval([0.5, 0.5, 0.5])
    found = [model.cv_loss, *interval.mean, *interval.lower, *interval.upper]
    assert_allclose(found, [0.0440227705, 0.3637611432, -0.1337507019, 0.8814673085], atol=1e-10)


@pytest.mark.parametrize("metric", ["nns", "euclidean", "hamming"])
def test_one_column_is_the_index_and_a_grid_takes_it_twice(surface, metric):
    x, y = surface(80, 1)
    model = nns.stack(x, y, metric=metric)
    new = np.r_[x[:5], x[:5] / 2]
    grid = nns.regression(np.c_[x, x], y, neighbors=model.neighbors["grid"], metric=metric).predict(np.c_[new, new])
    expected = {"grid": grid, "index": nns.regression(x, y).predict(new), "index_grid": grid}
    assert_identical(model.predict_members(new), expected)
    assert (model.index_weights.tolist(), model.keep, model.weights["index_grid"]) == ([1], 1, 0)


def test_the_weights_of_all_are_those_of_regression(surface):
    x, y = surface(60, 3)
    assert_array_equal(nns.stack(x, y, reduce="all", keep=3).index_weights, nns.regression(x, y, reduce="all").weights)


def test_given_weights_and_candidates_are_used(surface):
    model = nns.stack(*surface(60, 4), reduce=[2, -3, 2, 1], keep=2, neighbors=[500, 400], members="index_grid")
    assert (model.index_weights.tolist(), model.threshold) == ([2, -3, 0, 0], 2)
    assert (model.neighbors, model.weights) == ({"index_grid": 400}, {"index_grid": 1})
    assert nns.stack(*surface(60, 4), reduce=[0, 0, 0, 0], keep=3).index_weights.tolist() == [1, 1, 1, 0]


def test_fields_that_do_not_apply_are_none(surface):
    model = nns.stack(*surface(30, 2), members="grid")
    assert [model.keep, model.index_weights, model.threshold, model.cutoff, model.accuracy, model.classes] == [None] * 6


def test_names_and_the_index_come_back(surface):
    x, y = surface(40, 2)
    frame = pd.DataFrame({"a": x[:, 0], "kind": np.where(x[:, 1] > 0, "up", "down")}, index=range(100, 140))
    model = nns.stack(frame, y)
    table = model.fitted_frame()
    assert list(table) == ["a", "kind_down", "kind_up", "y", "fitted", "residuals"]
    assert table.index.equals(frame.index)
    assert_array_equal(model.fitted, model.predict(frame[["kind", "a"]]))
    assert_allclose(
        [model.r2, model.rmse], [1 - np.mean(model.residuals**2) / y.var(), np.mean(model.residuals**2) ** 0.5]
    )


@given(TABLES, st.sets(st.sampled_from(MEMBERS), min_size=1).map(sorted), st.booleans())
def test_the_prediction_is_a_blend_that_beats_each_member(table, members, classifies):
    x, y = table[:, 1:], np.arange(len(table)) % 3 if classifies else table[:, 0]
    model = nns.stack(x, y, members=members, task="classification" if classifies else "regression")
    assert list(model.weights) == members
    assert min(model.weights.values()) >= 0
    assert sum(model.weights.values()) == pytest.approx(1)
    assert model.cv_loss <= min(model.cv_losses.values())
    blend = sum(model.weights[member] * values for member, values in model.predict_members(x + 0.3).items())
    assert_allclose(model.predict_proba(x + 0.3) if classifies else model.predict(x + 0.3), blend, atol=1e-12)
    if classifies:
        assert_allclose(blend.sum(axis=1), 1)
        assert_array_equal(model.predict(x + 0.3), model.classes[model.predict_proba(x + 0.3).argmax(axis=1)])


@given(TABLES, st.sampled_from([nns.stack, nns.boost]), st.integers(-300, 300))
def test_powers_of_two_only_scale_the_predictions(table, fit, power):
    # The offset keeps every column fractional at either scale.
    x, y, factor = table[:, 1:] + np.pi, table[:, 0], 2.0**power
    expected = fit(x, y, task="regression").predict(x)
    assert_array_equal(
        fit(x * 2.0 ** -abs(power), y * factor, task="regression").predict(x * 2.0 ** -abs(power)), expected * factor
    )


@pytest.mark.parametrize("fit", [nns.stack, nns.boost])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"members": ()}, "at least one"),
        ({"members": "forest"}, "'grid', 'index', 'index_grid'"),
        ({"neighbors": [3, 0]}, "neighbors must be at least 1"),
        ({"neighbors": []}, "at least one candidate"),
        ({"folds": 0}, "folds must be at least 1"),
        ({"horizon": 0}, "horizon must be at least 1"),
        ({"horizon": 18}, "needs at least 21 rows"),
        ({"holdout": 1.0}, "holdout must lie"),
        ({"holdout": 0.2, "folds": 10**9}, "at most 10000 splits"),
        ({"holdout": 0.2, "horizon": 2}, "not both"),
        ({"folds": [([0, 1], [2])], "horizon": 2}, "do not apply"),
        ({"balance": True}, "balance is for classification"),
        ({"cutoff": 0.3}, "exactly 2 classes"),
        ({"cutoff": "auto"}, "exactly 2 classes"),
        ({"cutoff": 1}, "cutoff must lie"),
    ],
)
def test_bad_options_are_refused(surface, fit, options, message):
    with pytest.raises(ValueError, match=message):
        fit(*surface(20, 2), **options)


def test_bad_data_and_methods_that_do_not_apply_are_refused(surface):
    x, y = surface(20, 2)
    for message, attempt in {
        "at least 4": lambda: nns.stack(x[:3], y[:3]),
        "single class": lambda: nns.stack(x, ["a"] * 20),
        "only 2 columns": lambda: nns.stack(x, y, keep=[1, 3]),
        "3 weights": lambda: nns.stack(x, y, reduce=[1, 2, 3]),
        "is for classification": lambda: nns.stack(x, y).predict_proba(x),
        "does not apply": lambda: nns.stack(x, y > 0).predict_interval(x),
        "at least 2 validation rows": lambda: nns.stack(x, y, horizon=1, folds=1).predict_interval(x),
    }.items():
        with pytest.raises(ValueError, match=message):
            attempt()


def test_a_stack_that_would_take_days_is_refused(rng):
    x = rng.normal(size=(40_000, 2))
    with pytest.raises(ValueError, match="the limit is 1e14"):
        nns.stack(x, x[:, 0], order="max", neighbors=range(1, 40_000))
