import numpy as np
import pandas as pd
import pytest

import nns_rs as nns
from support import assert_well_behaved


def forecast(index, horizon=4):
    return nns.autoregression(pd.Series(np.sin(np.arange(len(index)) ** 2), index=index), order=0).forecast(horizon)


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
@pytest.mark.parametrize("step", ["D", "B", "W", "MS", "ME", "BME", "BMS", "QE", "YS", "h", "15min", "2D", "WOM-3FRI"])
@pytest.mark.parametrize("length", [9, 40])
def test_regular_dates_go_on(step, zone, length):
    dates = pd.date_range("2021-03-20", periods=length + 30, freq=step, tz=zone, name="when")
    for index in (dates[:length], pd.DatetimeIndex(dates[:length], freq=None)):
        found = forecast(index, 30).index
        assert found.equals(dates[length:])
        assert found.name == "when"


@pytest.mark.parametrize(
    "whole",
    [
        pd.DatetimeIndex([f"2020-{month}-15" for month in range(1, 11)]),
        pd.period_range("2020Q1", periods=10, freq="Q"),
        pd.period_range("2020-01", periods=30, freq="M")[::3],
        pd.timedelta_range("0s", periods=10, freq="5ms"),
        pd.Index(pd.date_range("2020", periods=10).date),
        pd.Index(np.arange(1950, 2000, 5)),
    ],
)
def test_other_regular_labels_go_on(whole):
    result = forecast(whole[:6])
    assert result.to_frame().index.tolist() == whole[6:].tolist()
    assert_well_behaved(result)


@pytest.mark.parametrize("labels", [list("abcde"), [1, 2, 4, 8, 9], [5, 4, 3, 2, 1], [0.5, 1, 1.5, 2, 2.5]])
def test_any_other_labels_give_positions(labels):
    assert forecast(pd.Index(labels)).index.tolist() == [5, 6, 7, 8]


@pytest.mark.parametrize("step", ["D", "B", "MS", "h"])
@pytest.mark.parametrize("as_periods", [False, True])
def test_irregular_times_are_refused_at_the_first_fault(step, as_periods):
    dates = pd.date_range("2021-01-04", periods=20, freq=step)
    dates = dates.to_period() if as_periods and step != "B" else dates
    for index, fault in [
        (dates[::-1], "falls at position 1"),
        (dates.insert(3, dates[2]), "repeats at position 3"),
        (dates.delete(8), "has a gap at position 8"),
        (dates.insert(2, pd.NaT), "is missing at position 2"),
    ]:
        with pytest.raises(ValueError, match=f"{fault}.*plain values"):
            forecast(index)
