import numpy as np
import pandas as pd
import polars as pl
import pytest

import nns_rs as nns
from support import assert_identical, assert_interruptible, assert_well_behaved


def monthly(rng, n, end="2024-12"):
    values = 20 + 3 * np.sin(np.arange(n) * np.pi / 6) + rng.normal(size=n)
    return pd.Series(values, pd.period_range(end=end, periods=n, freq="M"))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("auto_arma", {}),
        ("auto_arma", dict(candidates=[3, 6, 12], level=0.8)),
        ("arma", {}),
        ("arma", dict(periods=[12, 3], method="both")),
    ],
)
def test_each_series_gets_the_bits_of_its_own_call(rng, model, options):
    series = {f"s{n}": monthly(rng, n).rename(f"s{n}") for n in range(48, 90, 4)}
    found = nns.forecast_many(series, 7, model=model, **options)
    assert (len(found), list(found), found.mean.shape) == (11, list(series), (7, 11))
    for position, (name, x) in enumerate(series.items()):
        assert_identical(found[name], getattr(nns, model)(x, 7, **options))
        assert_identical(found.upper[:, position], found[name].upper)


def test_containers_and_names(rng):
    table = rng.normal(size=(30, 2))
    named = {"a": table[:, 0], "b": table[:, 1]}
    for series, names in [
        (table, (0, 1)),
        (list(table.T), (0, 1)),
        (named, ("a", "b")),
        (pd.DataFrame(named), ("a", "b")),
        (pl.DataFrame(named), ("a", "b")),
        (tuple(pl.DataFrame(named)), ("a", "b")),
    ]:
        found = nns.forecast_many(series, 3)
        assert (found.names, found.index.tolist()) == (names, [30, 31, 32])
        assert_identical(found[names[1]].mean, nns.auto_arma(table[:, 1], 3).mean)
    with pytest.raises(KeyError):
        found["c"]


def test_the_index_is_there_if_all_share_it(rng):
    shared = nns.forecast_many([monthly(rng, 30), monthly(rng, 40)], 2)
    assert shared.index.astype(str).tolist() == ["2025-01", "2025-02"]
    apart = nns.forecast_many([monthly(rng, 30), monthly(rng, 30, "2020-06"), [1, 2, 3]], 2)
    assert apart.index is None
    assert apart.to_frame().loc[1].index.astype(str).tolist() == ["2020-07", "2020-08"]
    assert apart.to_frame().loc[2, "mean"].tolist() == [4, 5]
    assert_well_behaved(shared)
    assert_well_behaved(apart)


def test_an_error_names_its_series(rng):
    good = monthly(rng, 40)
    gapped = pd.concat([good.iloc[:1].shift(-1, "M"), good.drop(good.index[5])])
    for bad, options in [
        ([1, np.nan, 3], {}),
        ([1], {}),
        ([1, -1], dict(nonnegative=True)),
        ([1, 2, 3], dict(model="arma", periods=12)),
        (range(9), dict(candidates=3)),
        (gapped, {}),
    ]:
        with pytest.raises(ValueError, match="'bad'"):
            nns.forecast_many({"good": good, "bad": bad}, 2, **options)
    with pytest.raises(ValueError, match="column 1 of series"):
        nns.forecast_many([good, [1, np.inf]], 2)


def test_an_option_of_the_other_model_is_refused():
    with pytest.raises(TypeError, match="auto_arma has no option 'periods'"):
        nns.forecast_many([[1, 2, 3]], 2, periods=2)
    with pytest.raises(ValueError, match="at least 1 series"):
        nns.forecast_many({}, 2)


def test_ctrl_c_stops_it(rng):
    series = [rng.normal(size=20_000)] * 20_000
    assert_interruptible(lambda: nns.forecast_many(series, 2))
