"""Labelled input is matched by its labels or refused, and is never paired by position against them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import nns_rs as nns
from support import assert_identical, assert_well_behaved

DAYS = pd.date_range("2020-01-01", periods=60, name="when")


@pytest.fixture
def x(rng):
    return pd.DataFrame(rng.normal(size=(60, 2)), DAYS, ["a", "b"])


@pytest.fixture
def y(x, rng):
    return (x.a + x.b**2 + rng.normal(0, 0.1, 60)).rename("y")


PER_COLUMN = {
    "bandwidth": ([0.3, 1.0], lambda x, y, given: nns.kernel_regression(x, y, bandwidth=given)),
    "density": ([0.3, 1.0], lambda x, y, given: nns.kernel_density(x, bandwidth=given)),
    "length_scale": ([0.3, 1.0], lambda x, y, given: nns.gaussian_process(x, y, length_scale=given)),
    "tolerances": ([0.3, 1.0], lambda x, y, given: nns.npmr(x, y, tolerances=given)),
    "basis_size": ([3, 8], lambda x, y, given: nns.gam(x, y, basis_size=given)),
    "period": ([1, 7], lambda x, y, given: nns.var_forecast(x, 2, period=given)),
    "lags": ([1, 3], lambda x, y, given: nns.nowcast(x, 2, lags=given)),
}


@pytest.mark.parametrize("names", [["a", "b"], [1, 0]])
@pytest.mark.parametrize("option", PER_COLUMN)
def test_an_option_for_each_column_is_matched_by_name(x, y, option, names):
    (values, fit), x = PER_COLUMN[option], x.set_axis(names, axis=1)
    expected, backwards = fit(x, y, values), pd.Series(values, names)[::-1]
    assert_identical(fit(x, y, backwards), expected)
    assert_identical(fit(x, y, backwards.to_dict()), expected)
    with pytest.raises(ValueError, match=f"lacks columns.*{names[1]!r}"):
        fit(x, y, pd.Series(values, [names[0], "other"]))


@pytest.mark.parametrize("fit", [nns.regression, nns.stack])
@pytest.mark.parametrize("names", [["a", "b"], [1, 0]])
def test_index_weights_in_another_order_are_refused(x, y, fit, names):
    x, weights = x.set_axis(names, axis=1), pd.Series([1, 0.2], names)
    assert_identical(fit(x, y, reduce=weights), fit(x, y, reduce=[1, 0.2]))
    with pytest.raises(ValueError, match="in their order"):
        fit(x, y, reduce=weights[::-1])


@pytest.mark.parametrize("fit", [nns.regression, nns.gam, nns.loess, lambda x, y: nns.bai_perron(y, x)])
@pytest.mark.parametrize("columns", [["b", "a"], ["b"]])
def test_a_row_of_a_frame_is_matched_by_name(x, y, fit, columns):
    model = fit(x[columns], y)
    assert_array_equal(model.predict(x.iloc[0]), model.predict(x[:1]))
    assert_array_equal(model.predict([x.iloc[0], x.iloc[1, ::-1]]), model.predict(x[:2]))
    assert_array_equal(nns.cdf(x[columns], at=x.iloc[0]).values, nns.cdf(x[columns], at=x[:1]).values)


def test_a_row_with_default_labels_is_matched_if_they_are_the_names(x, y):
    numbered = x.set_axis(pd.RangeIndex(2), axis=1)
    model = nns.regression(numbered[[1, 0]], y)
    assert_array_equal(model.predict(numbered.iloc[0]), model.predict(numbered[:1]))
    named = nns.regression(x, y)
    assert_array_equal(named.predict(numbered.iloc[0]), named.predict(x[:1]))


def test_a_column_is_not_taken_for_a_row(x, y):
    assert len(nns.regression(x.a, y).predict(pd.Series([0.1, 0.2], ["a", "b"], name="a"))) == 2


def test_rows_with_different_labels_are_refused(x):
    with pytest.raises(ValueError, match="row 0 of x and row 1 of x have different indexes"):
        nns.lpm(1, 0, [x.iloc[0], x.iloc[1, ::-1]])


@pytest.mark.parametrize("row", [{"a": 1, "b": 2}, [{"a": 1, "b": 2}], {1, 2}])
def test_a_dict_or_a_set_of_predictors_is_named_as_the_cause(x, y, row):
    with pytest.raises(TypeError, match=r"data frame of values, not a (dict|set)"):
        nns.regression(x, y).predict(row)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pd.RangeIndex(60), pd.Index(range(60), dtype="Int64")),
        (pd.RangeIndex(60), pd.Index(range(60), dtype="int64[pyarrow]")),
        (DAYS, DAYS.astype("timestamp[ns][pyarrow]")),
        (DAYS.tz_localize("UTC"), DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo")),
    ],
)
def test_equal_labels_of_different_types_are_aligned(x, first, second):
    assert_identical(nns.dependence(x.a.set_axis(first), x.b.set_axis(second)), nns.dependence(x.a, x.b))
    with pytest.raises(ValueError, match="different indexes"):
        nns.dependence(x.a.set_axis(first), x.b.set_axis(second[::-1]))


@pytest.mark.parametrize(
    "times",
    [
        pd.CategoricalIndex(DAYS),
        DAYS.to_period().astype(object),
        DAYS - DAYS[0],
        (DAYS - DAYS[0]).astype(object),
        (DAYS - DAYS[0]).astype("duration[ns][pyarrow]"),
    ],
    ids=lambda times: str(times.dtype),
)
def test_times_of_any_type_go_on_and_must_rise(x, y, times):
    x, y = x.set_axis(times), y.set_axis(times)
    for forecast in (nns.auto_arma(y[:-2], 2), nns.var_forecast(x[:-2], 2)):
        assert forecast.index.tolist() == times[-2:].tolist()
        assert_well_behaved(forecast)
    with pytest.raises(ValueError, match="falls at position 1"):
        nns.auto_arma(y[::-1], 2)
    with pytest.raises(ValueError, match="oldest date to the newest"):
        nns.stack(x[::-1], y[::-1], horizon=5)


def test_columns_whose_names_repeat_are_all_kept(x, y):
    twins = x.set_axis(["a", "a"], axis=1)
    assert_array_equal(nns.partial_derivative(twins, y).to_frame(), nns.partial_derivative(x, y).to_frame())
    assert nns.regression_tree(x, twins).to_frame().columns.tolist()[-2:] == ["mean_a", "mean_a"]
    assert_array_equal(np.array(nns.rescale(pa.table([x.a, x.b], names=["a", "a"])).columns).T, nns.rescale(x))


@pytest.mark.parametrize(
    "choose",
    [
        lambda x, y: nns.gam(x, y, linear="a"),
        lambda x, y: nns.partial_derivative(x, y, vary="a", at=0),
        lambda x, y: nns.forecast_many(x, 2)["a"],
        lambda x, y: nns.var_forecast(x, 2).plot(column="a"),
        lambda x, y: nns.meboot(x, count=2).plot(column="a"),
    ],
)
def test_a_name_that_repeats_chooses_no_column(x, y, choose):
    with pytest.raises(ValueError, match="the name of several"):
        choose(x.set_axis(["a", "a"], axis=1), y)


def test_labels_come_from_whichever_input_has_them(x, y):
    stepped = y.to_numpy() + 20 * (np.arange(60) >= 30)
    assert nns.sup_f_test(stepped, x).label == DAYS[30]
    assert nns.bai_perron(stepped, x, breaks=1).labels.tolist() == [DAYS[30]]
    assert nns.partial_derivative(x.to_numpy(), y).to_frame().index.equals(DAYS)


@pytest.mark.parametrize("name", ["sales", 0])
def test_a_frame_of_one_column_gives_its_name(y, name):
    for data in (y.rename(name), y.to_frame(name)):
        assert nns.despike(data).to_frame().columns.tolist() == [name]
        assert nns.auto_arma(data, 2).plot().get_ylabel() == str(name)
    assert nns.auto_arma(pl.DataFrame({"sales": y.to_numpy()}), 2).plot().get_ylabel() == "sales"
