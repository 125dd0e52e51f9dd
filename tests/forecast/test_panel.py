import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import nns_rs as nns
import obvious_forecast as obvious
from support import assert_identical, assert_well_behaved

FIELDS = ("mean", "lower", "upper", "univariate", "multivariate")


def linked(rng, n):
    """Four walks. The second follows the first by a step, the third its size, and the fourth moves with it."""
    shocks = rng.normal(size=(n, 4))
    lead = shocks[:, 0]
    shocks[:, 1:] = (
        shocks[:, 1:] / 2 + np.c_[np.roll(lead, 1), 2 * np.abs(np.roll(lead, 2)) + np.roll(shocks[:, 1], 1), lead]
    )
    return shocks.cumsum(axis=0)


def ragged(table):
    """The last column becomes quarterly and the second late, and the third starts late and has a gap."""
    table = table.copy()
    table[np.arange(len(table)) % 3 != 2, 3] = np.nan
    table[-2:, 3] = table[-1, 1] = table[:7, 2] = table[40:43, 2] = np.nan
    return table


def test_known_values():
    time = np.arange(31)
    total = np.sin(time**2).cumsum()
    found = nns.var_forecast(np.c_[10 + np.r_[0, total[:-1]] + 0.2 * np.cos(time**3), 10 + total], 2)
    assert found.relevant == [[(1, 1)], []]
    assert found.univariate[:, 0] == approx([5.4338687959, 5.2790953530])
    assert found.multivariate[:, 0] == approx([6.0915322724, 5.5539979550])
    assert found.upper[:, 0] == approx([6.6180091597, 7.1333166080])


@pytest.mark.parametrize("weights", ["equal", "relevance"])
@pytest.mark.parametrize("n", [45, 120, 152])
def test_it_follows_its_formulas(rng, weights, n):
    x = ragged(linked(rng, n))
    found = nns.nowcast(x, 4, lags=2, weights=weights, nonnegative=False)
    assert found.steps.tolist() == [1, 1, 1, 3]
    assert sum(map(len, found.relevant)) >= 2
    for j, (multivariate, mean, variance, relevant) in enumerate(obvious.nowcast(x, 4, 2, weights)):
        assert found.relevant[j] == relevant
        assert found.multivariate[-len(mean) :, j] == approx(multivariate)
        assert found.mean[-len(mean) :, j] == approx(mean)
        assert found.lower[-len(mean) :, j] == approx(mean - 1.959963984540054 * np.sqrt(variance))


def test_a_complete_panel(rng):
    x = linked(rng, 100)
    found = nns.var_forecast(x, 5, lags=2, nonnegative=False)
    assert_identical(found.univariate, nns.forecast_many(x, 5, nonnegative=False).mean)
    assert found.mean == approx((found.univariate + found.multivariate) / 2)
    whole, short = nns.nowcast(x, 5, lags=2, weights="equal", nonnegative=False), nns.var_forecast(x * 8, 2, lags=2)
    for field in FIELDS:
        assert_identical(getattr(whole, field), np.r_[x, getattr(found, field)])
    assert_identical(short.upper, found.upper[:2] * 8)


def test_what_was_published_stays_and_gaps_are_filled(rng):
    x = ragged(linked(rng, 60))
    found, seen = nns.nowcast(x), ~np.isnan(x)
    for field in FIELDS:
        assert (getattr(found, field)[seen] == x[seen]).all()
        assert np.isnan(getattr(found, field)[:7, 2]).all()
        assert np.isfinite(getattr(found, field)[-1]).all()
    assert found.mean[39:44, 2] == approx(np.linspace(x[39, 2], x[43, 2], 5))
    assert np.isnan([found.lower[40:43, 2], found.upper[40:43, 2]]).all()


def test_lines_go_on_exactly():
    lines = np.c_[100 + 3 * np.arange(23.0), 0.1 * np.arange(23), 50 - 0.7 * np.arange(23)]
    found = nns.var_forecast(lines[:20], 3, lags=2)
    assert (found.multivariate, found.relevant) == (approx(lines[20:]), [[], [], []])
    late = lines.copy()
    late[-3:, 0] = np.nan
    assert nns.nowcast(late).mean == approx(lines)


def test_lags_and_periods_for_each_column(rng):
    x = linked(rng, 200)
    assert (0, 1) in nns.var_forecast(x, 1).relevant[1]
    assert (0, 1) not in nns.var_forecast(x, 1, lags=[[2, 3], 1, 1, 0]).relevant[1]
    assert_identical(nns.var_forecast(x, 3, lags=2), nns.var_forecast(x, 3, lags=[2, [2, 1], (1, 2), np.int64(2)]))
    found = nns.var_forecast(x, 3, period=[12, None, 1, 1])
    assert_identical(found.univariate[:, 0], nns.auto_arma(x[:, 0], 3, period=12).mean)


def test_related_columns_help_and_the_bounds_cover(rng):
    errors, covered = [], []
    for _ in range(200):
        x = linked(rng, 123)
        found = nns.nowcast(ragged(x[:120]), 3, lags=2, nonnegative=False)
        errors.append([path[119, [1, 3]] - x[119, [1, 3]] for path in (found.mean, found.univariate)])
        covered += [((found.lower <= x) & (x <= found.upper))[found.lower < found.upper]]
    together, alone = np.sqrt(np.mean(np.square(errors), axis=0))
    assert (together < 0.75 * alone).all()
    assert 0.93 < np.concatenate(covered).mean() < 0.99


def test_labels_come_out_again(rng):
    frame = pd.DataFrame(ragged(linked(rng, 60)), pd.date_range("2020-01", periods=60, freq="ME"), list("abcd"))
    found = nns.nowcast(frame, 2)
    assert found.index.equals(pd.date_range("2020-01", periods=62, freq="ME"))
    assert found.to_frame().loc["d", "mean"].iloc[-1] == found.mean[-1, 3]
    assert found.plot(column="d").get_ylabel() == "d"
    assert nns.nowcast(frame).index.equals(frame.index)
    assert nns.var_forecast(frame[["a", "a"]], 2).index.equals(found.index[-2:])
    assert_well_behaved(found)
    with pytest.raises(ValueError, match="falls"):
        nns.nowcast(frame[::-1])


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([[1], [2], [3]], {}, "2 columns"),
        ([[1, 1], [2, np.nan]], {}, "column 1 of x needs at least 2"),
        ([[1, 1], [2, np.inf], [3, 3]], {}, "column 1 of x has an infinite value at position 1"),
        (np.eye(2), dict(lags=[1]), "lags"),
        (np.eye(2), dict(lags=[[0], 1]), "lags"),
        (np.eye(2), dict(period=[1, 2, 3]), "period"),
        (np.eye(2), dict(horizon=-1), "horizon"),
    ],
)
def test_what_does_not_fit_is_refused(x, options, message):
    with pytest.raises(ValueError, match=message):
        nns.nowcast(x, **options)


def test_corrections_that_would_take_hours_are_refused(rng):
    x = rng.normal(size=(200_000, 2))
    with pytest.raises(ValueError, match="the limit is 1e13"):
        nns.var_forecast(x, 10_000, lags=10_000)
    x[100_000:, 0] = np.nan
    with pytest.raises(ValueError, match="the limit is 1e13"):
        nns.nowcast(x, lags=1000)
