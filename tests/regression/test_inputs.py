import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import nns_rs as nns

COLUMNS = {"size": [1.5, 2, 4, 3, 6, 5], "kind": ["b", "a", "b", "c", "a", "c"]}
Y = [1.0, 2, 3, 5, 8, 13]
ONE_HOT = np.column_stack([COLUMNS["size"], np.array(COLUMNS["kind"])[:, None] == ["a", "b", "c"]])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_categories_are_encoded_and_columns_matched_by_name(frame):
    model = nns.regression(frame(COLUMNS), Y)
    assert model.names == ("size", "kind_a", "kind_b", "kind_c")
    assert_array_equal(model.fitted, nns.regression(ONE_HOT, Y).fitted)
    assert model.predict(frame({"other": [0], "kind": ["c"], "size": [3]})) == model.fitted[3]
    assert model.predict([3, "c"]) == model.fitted[3]
    with pytest.raises(ValueError, match=r"lacks columns.*'kind'"):
        model.predict(frame({"size": [3]}))
    with pytest.raises(ValueError, match="column 'kind' of x has the level 'z'"):
        model.predict(frame({"size": [3], "kind": ["z"]}))


def test_ordinal_levels_follow_their_declared_order():
    kind = pd.Categorical(COLUMNS["kind"], ["c", "unused", "b", "a"], ordered=True)
    model = nns.regression(kind, Y, encoding="ordinal")
    assert model.project(["c", "b", "a"]).tolist() == [1, 2, 3]


def test_numeric_text_is_a_category_and_other_names_are_kept():
    assert nns.regression(["1", "2", "1"], Y[:3]).names == ("x0_1", "x0_2")
    assert nns.regression(pd.DataFrame(ONE_HOT), Y).names == (0, 1, 2, 3)


def test_the_tables_carry_names_and_the_index():
    x = pd.DataFrame(COLUMNS, index=list("uvwxyz"))
    model = nns.regression(x, Y)
    assert model.to_frame().columns.tolist() == [*model.names, "value"]
    rows = model.fitted_frame()
    assert rows.columns.tolist() == [*model.names, "y", "fitted", "residuals", "cell"]
    assert rows.index.equals(x.index)
    assert_array_equal(rows, np.column_stack([ONE_HOT, Y, model.fitted, model.residuals, model.cell]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nns.regression(ONE_HOT, Y, smooth=True), "smooth needs a curve"),
        (lambda: nns.regression(Y, COLUMNS["kind"], smooth=True), "smooth does not apply to classification"),
        (lambda: nns.regression(Y, COLUMNS["kind"], task="regression"), "y holds labels"),
        (lambda: nns.regression(Y, ["a", None] * 3), "y has a missing value.* position 1"),
        (lambda: nns.regression(ONE_HOT, Y, reduce=[1, 2]), "2 weights, but x has 4 columns"),
        (lambda: nns.regression(ONE_HOT, Y, reduce="causation", lag=5), "lag"),
        (lambda: nns.regression(ONE_HOT[:, :2], Y, reduce=pd.Series({"x1": 1, "x0": 2})), "in their order"),
        (lambda: nns.regression(ONE_HOT, Y, neighbors=0), "neighbors must be at least 1"),
        (lambda: nns.regression(Y, Y, order=0), "order must be at least 1"),
        (lambda: nns.regression([-1e308, 1e308], [1, 2]), "too wide a range"),
        (lambda: nns.regression(ONE_HOT, Y).project(ONE_HOT), "does not apply to a grid"),
        (lambda: nns.regression(Y, Y).predict_proba(1), "is for classification"),
        (lambda: nns.regression(Y, COLUMNS["kind"]).predict_interval(1), "use predict_proba"),
        (lambda: nns.regression(Y, Y).predict_interval(1, level=95), "level must lie"),
        (lambda: nns.partition(Y, Y, center=("mean",) * 3), "one name, or a pair"),
    ],
)
def test_what_does_not_apply_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
