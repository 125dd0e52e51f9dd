"""Results keep their promises: the same bits on any threads, frozen, picklable, and independent of the caller."""

import inspect

import numpy as np
import pandas as pd
import pytest

import nns_rs as nns
from catalogue import cases
from nns_rs._base.results import Result
from outcomes import numbers, only
from support import assert_identical, assert_same_on_any_threads, assert_well_behaved

SETTINGS = {"get_threads", "set_progress", "set_threads"}


def returns(case):
    kind = inspect.signature(case.function).return_annotation
    return kind if isinstance(kind, type) else object


def test_every_public_function_is_in_the_catalogue():
    public = {name for name, item in vars(nns).items() if inspect.isfunction(item) and name[0] != "_"}
    assert public - {case.function.__name__ for case in cases().values()} == SETTINGS


def test_the_same_bits_on_any_threads(case):
    assert_same_on_any_threads(case.bind(case.usual))


@only(lambda case: issubclass(returns(case), Result))
def test_results_are_well_behaved(case):
    assert_well_behaved(case.bind()())


def test_overwriting_the_input_leaves_the_result_alone(case):
    bound = case.bind()
    result = bound()
    for name in bound.data_names:
        bound.given[name][:] = 7.0
    assert_identical(result, case.bind()())


@only(lambda case: hasattr(returns(case), "predict") and case.predicts_rows)
def test_a_prediction_depends_on_its_own_row_alone(case):
    bound = case.bind()
    model, rows = bound(), np.array(bound.predictors[:9])
    alone = np.concatenate([model.predict(rows[row : row + 1]) for row in range(len(rows))])
    for far in (1e6, -1e12):
        together = model.predict(np.concatenate([rows, np.full_like(rows[:1], far)]))
        assert_identical(together[:-1], alone)
        assert all(np.isfinite(array).all() for *_, array in numbers(together))
    assert len(model.predict(rows[:0])) == 0
    rows[(1, 0)[: rows.ndim]] = np.nan
    with pytest.raises(ValueError, match="position 1"):
        model.predict(rows)


@only(lambda case: hasattr(returns(case), "predict") and np.ndim(case.bind().predictors) == 2)
def test_predictions_match_columns_by_name(case):
    bound = case.bind()
    frame = pd.DataFrame(bound.predictors).add_prefix("c")
    model = bound.replace(x=frame)()
    assert_identical(model.predict(frame.iloc[:9, ::-1]), model.predict(frame.iloc[:9]))
    with pytest.raises(ValueError, match="c0"):
        model.predict(frame.drop(columns="c0"))
