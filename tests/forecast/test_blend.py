import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import nns_rs as nns
from obvious_forecast import blend

V = [12, 20, 15, 9, 14, 23, 17, 10, 15, 27, 19, 13, 18, 29, 22, 14]
Z = 1.959963984540054


def test_known_values():
    found = nns.auto_arma(V, 3)
    assert (found.periods.tolist(), found.weights.tolist(), found.method, found.shrink) == ([4], [1], "blend", None)
    assert found.mean == approx([19.8080654027, 30.6725173454, 23.4847044155])
    assert (found.upper - found.mean) / Z == approx([1.2642794814, 1.4925368644, 1.8784192906])
    found = nns.auto_arma([3, 5, 4, 8, 7, 11, 10, 12], 2)
    assert (found.mean, found.upper) == (approx([13.2783132775, 14.5618841472]), approx([17.0373018967, 19.5040926563]))


@given(st.integers(0, 2**32), st.integers(3, 90), st.integers(2, 13), st.booleans(), st.booleans())
def test_it_follows_its_formulas(seed, n, period, is_given, grows):
    rng = np.random.default_rng(seed)
    x = np.resize(rng.normal(size=period), n) + rng.normal(0.2, 0.3, n).cumsum()
    x, period = np.exp(x / 3) if grows else x, period if is_given else None
    found, expected = nns.auto_arma(x, 20, period=period, nonnegative=False), blend(x, 20, period)
    assert found.periods == [expected.season]
    assert (found.mean, found.upper - found.mean) == (approx(expected.mean), approx(Z * np.sqrt(expected.variance)))


@given(st.integers(0, 2**32), st.integers(1, 400), st.integers(1, 300), st.sampled_from([-500, 0, 500]))
def test_a_line_with_a_pattern_goes_on_exactly(seed, period, spare, level):
    rng, n = np.random.default_rng(seed), 2 * period + spare
    x = level + rng.normal() * np.arange(n + 9) + np.resize(rng.normal(size=period), n + 9)
    assert nns.auto_arma(x[:n], 9, nonnegative=False).mean == approx(x[n:], abs=1e-7)


def test_a_constant_and_two_values():
    found = nns.auto_arma([0.1] * 30, 3, period=4)
    assert ({*found.mean, *found.lower, *found.upper}, found.periods.tolist()) == ({0.1}, [1])
    found = nns.auto_arma([1, 3], 2)
    assert found.mean == approx([5, 7])
    assert found.upper[0] == approx(5 + Z * 2 * np.sqrt(6))


def test_a_falling_positive_series_is_clipped():
    found = nns.auto_arma([9, 7.5, 5, 3.2, 1], 4)
    assert found.mean.tolist() == found.lower.tolist() == [0] * 4
    assert nns.auto_arma([9, 7.5, 5, 3.2, 1], 4, nonnegative=False).mean.max() < 0


@pytest.mark.parametrize(
    "options", [{}, dict(model="arma"), dict(model="arma", periods=1, method="linear"), dict(candidates=[2, 4, 12])]
)
def test_intervals_cover_random_walks(rng, options):
    walks = rng.normal(size=(112, 500)).cumsum(axis=0)
    found = nns.forecast_many(walks[:100], 12, nonnegative=False, **options)
    assert 0.94 < np.mean((found.lower <= walks[100:]) & (walks[100:] <= found.upper)) < 0.99


@pytest.mark.parametrize("function", [nns.arma, nns.auto_arma])
def test_a_time_index_goes_on_and_changes_no_number(function):
    dated = pd.Series(V, pd.date_range("2020-01-01", periods=16, freq="QS"), name="sales")
    found, plain = function(dated, 2), function(V, 2)
    assert found.index.tolist() == [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-04-01")]
    assert plain.index.tolist() == [16, 17]
    assert (found.to_frame().to_numpy() == plain.to_frame().to_numpy()).all()
    assert found.plot().get_ylabel() == "sales"
    for broken in (dated[::-1], dated.drop(dated.index[5]), dated.iloc[[0, 1, 1, 2]]):
        for call in (lambda x: function(x, 2), nns.seasonality):
            with pytest.raises(ValueError, match="plain values"):
                call(broken)
