"""Which rows train and which validate, and that nothing leaks from the one to the other."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.model_selection import GroupKFold

import nns_rs as nns
from support import assert_identical


def splits_of(y, **options):
    return nns.stack(np.arange(len(y)), y, members="index", **options).splits


@given(st.lists(st.sampled_from("abc"), min_size=4, max_size=40).filter(lambda y: len(set(y)) > 1), st.integers(2, 50))
def test_folds_validate_every_row_once_and_share_out_each_class(labels, folds):
    y, splits = np.array(labels), splits_of(labels, folds=folds)
    assert len(splits) == min(folds, len(y))
    assert_array_equal(np.sort(np.concatenate([validation for _, validation in splits])), np.arange(len(y)))
    for training, validation in splits:
        assert_array_equal(training, np.setdiff1d(np.arange(len(y)), validation))
        assert (np.diff(validation) > 0).all()
    for wanted in ("a", "b", "c", "abc"):
        assert np.ptp([np.isin(y[validation], list(wanted)).sum() for _, validation in splits]) <= 1


@pytest.mark.parametrize(("options", "size"), [({"folds": 1}, 10), ({"holdout": 0.001}, 1), ({"holdout": 0.999}, 38)])
def test_a_holdout_has_its_size(options, size):
    assert {(len(a), len(b)) for a, b in splits_of(np.arange(40), **options)} == {(40 - size, size)}


def test_holdouts_are_fresh_and_stratified():
    y = np.arange(40) < 8
    held_out = [validation for _, validation in splits_of(y, holdout=0.25, folds=6)]
    assert len({tuple(rows) for rows in held_out}) == 6
    assert {y[rows].sum() for rows in held_out} == {2}


def test_a_horizon_trains_on_the_past_alone():
    found = [(a.tolist(), b.tolist()) for a, b in splits_of(np.arange(14), horizon=4)]
    assert found == [([*range(6)], [6, 7, 8, 9]), ([*range(10)], [10, 11, 12, 13])]


@pytest.mark.parametrize("fit", [nns.stack, nns.boost])
@pytest.mark.parametrize("dates", [pd.date_range, pd.period_range])
def test_a_horizon_refuses_dates_out_of_order(surface, fit, dates):
    x, y = surface(20, 2)
    index = dates("2020-01-01", periods=10, freq="D").repeat(2)
    assert fit(x, pd.Series(y, index), horizon=2).cv_loss == fit(x, y, horizon=2).cv_loss
    with pytest.raises(ValueError, match="oldest date to the newest"):
        fit(pd.DataFrame(x, index[::-1]), y, horizon=2)


def test_a_splitter_serves(surface):
    x, y = surface(30, 2)
    groups = np.arange(30) % 7
    model = nns.stack(x, y, folds=GroupKFold(3).split(x, y, groups))
    assert_identical(model.splits, list(GroupKFold(3).split(x, y, groups)))
    assert nns.stack(x, y, folds=[([9, 3, 5], [8, 1]), ([2, 3], [8])]).cv_rows.tolist() == [1, 8, 8]


@pytest.mark.parametrize(
    ("folds", "error", "message"),
    [
        ([], ValueError, "at least one pair"),
        ([([0], [1])], ValueError, "at least 2 training rows"),
        ([([0, 1], [])], ValueError, "1 validation row"),
        ([([0, 1], [2]), ([0, 1], [10])], ValueError, "split 1 of folds has row 10"),
        ([([0, -1], [2])], ValueError, "folds must be a whole number from 0"),
        ([([0, 1], [1])], ValueError, "row 1 twice"),
        ([([0, 1, 0], [2])], ValueError, "row 0 twice"),
        ([([True, False], [False, True])], TypeError, "integer positions"),
        ([[0, 1, 2]], TypeError, "pairs"),
    ],
)
def test_bad_splits_are_refused(folds, error, message):
    with pytest.raises(error, match=message):
        splits_of(np.arange(10), folds=folds)


@pytest.mark.parametrize("fit", [nns.stack, nns.boost])
def test_the_seed_matters_only_for_shuffled_splits(surface, fit):
    x, y = surface(40, 3)
    assert fit(x, y, seed=1).cv_loss != fit(x, y, seed=2).cv_loss
    for options in ({"horizon": 4}, {"folds": [(range(30), range(30, 40))]}):
        assert_identical(fit(x, y, seed=1, **options), fit(x, y, seed=None, **options))


@pytest.mark.parametrize("member", ["grid", "index", "index_grid"])
@pytest.mark.parametrize("options", [{}, {"horizon": 8}])
def test_nothing_outside_its_training_rows_reaches_a_split(surface, member, options):
    x, y = surface(60, 3)
    options |= dict(members=member, keep=2, neighbors=4, reduce="all")
    model = nns.stack(x, y, **options)
    training, validation = model.splits[0]
    others = np.setdiff1d(np.arange(60), training)
    y[others] = 1000 - y[others]
    x[others[others != validation[0]]] *= 50
    assert nns.stack(x, y, **options).cv_fitted[0] == model.cv_fitted[0]
