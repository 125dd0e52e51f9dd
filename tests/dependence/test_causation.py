import itertools

import nns as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import nns_rs as nns

K = np.arange(1.0, 21)
Z = K**2 % 17


def strengths(result):
    return result.x_to_y, result.y_to_x


def seasonal(rng, n, period):
    return 10 + 3 * np.sin(2 * np.pi * np.arange(n) / period + 0.5) + rng.normal(size=n) / 3


def assert_as_the_reference(ours, theirs):
    assert strengths(ours) == approx((theirs["Causation.y.given.x"], theirs["Causation.x.given.y"]), abs=1e-10)


@pytest.mark.parametrize("lag", [0, 1, 3, 8, 9, 14])
@pytest.mark.parametrize("means", [(5, 3), (0.3, -4), (-4, 0.2), (-2, -7), (0, 0)])
def test_agrees_with_the_reference(rng, lag, means):
    x = rng.normal(size=150)
    y = x + x**2 - 1 + rng.normal(size=150) + means[1]
    x += means[0]
    assert_as_the_reference(nns.causation(x, y, lag=lag), reference.nns_causation(x, y, tau=lag))


def test_each_direction_takes_the_period_of_its_source(rng):
    x, y = seasonal(rng, 60, 7), seasonal(rng, 60, 5)
    ours = nns.causation(x, y, lag="auto")
    assert ours.lags == (7, 5)
    assert strengths(ours) == (nns.causation(x, y, lag=7).x_to_y, nns.causation(x, y, lag=5).y_to_x)
    assert_as_the_reference(ours, reference.nns_causation(x, y, tau="ts"))


def test_the_matrix_is_the_transpose_of_the_reference(rng):
    table = rng.normal(size=(200, 4)).cumsum(axis=1) ** 2
    assert nns.causation_matrix(table).net == approx(np.asarray(reference.causal_matrix(table)).T, abs=1e-9)


@pytest.mark.parametrize("lag", [0, 2, 10, "auto"])
def test_the_matrix_holds_every_pair(rng, lag):
    table = np.c_[seasonal(rng, 80, 4), -seasonal(rng, 80, 7), rng.normal(size=(80, 2)), np.ones(80)]
    found = nns.causation_matrix(table, lag=lag)
    assert not found.strength.diagonal().any()
    assert (found.net == -found.net.T).all()
    for i, j in itertools.permutations(range(5), 2):
        pair = nns.causation(table[:, i], table[:, j], lag=lag)
        assert (found.strength[i, j], found.net[i, j]) == (pair.x_to_y, pair.net)


def test_known_values():
    a, b = np.sqrt(K), 2 + np.sin(K)
    assert strengths(nns.causation(a, b)) == approx((0.6272242219, 0.1298537358))
    assert strengths(nns.causation(a, b, lag=2)) == approx((0.3431954129, 0.0222396843))


@pytest.mark.parametrize("unit", [0.1, 0.3])
def test_a_negligible_mean_is_not_divided_by(unit):
    x, y = K * unit, Z * unit
    assert nns.causation(x - x.mean(), y - y.mean()).net == approx(1.128, abs=5e-4)


def test_means_that_cancel_give_no_strength(rng):
    x = rng.normal(3, 1, 50)
    for unit in (1, 0.1, 7):
        assert strengths(nns.causation(x * unit, -x * unit)) == (0, 0)


def test_lags_at_their_limits(rng):
    lags = {nns.causation(*rng.normal(5, 1, (2, 12)), lag="auto").lags[0] for _ in range(50)}
    assert 0 in lags
    assert max(lags) <= 3
    assert 0 <= nns.causation([1, 1, 1, 1, 1, 1, 1, 2], Z[:8], lag=1).x_to_y <= 1
    assert strengths(nns.causation([2, 1, 1, 1, 1, 1, 1, 1], Z[:8], lag=1)) == (0, 0)
    assert 0 <= nns.causation(K, Z, lag=18).x_to_y <= 1
    with pytest.raises(ValueError, match="lag must be at most 18"):
        nns.causation(K, Z, lag=19)


@given(st.integers(0, 2**32), st.integers(15, 200), st.sampled_from([0, 1, 9, "auto"]), st.integers(-250, 250))
def test_swapping_and_one_factor_on_both(seed, n, lag, power):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(2, n)) + rng.normal(size=(2, 1))
    found, swapped = nns.causation(x, y, lag=lag), nns.causation(y, x, lag=lag)
    assert (swapped.y_to_x, swapped.x_to_y, -swapped.net) == (*strengths(found), found.net)
    assert all(0 <= strength <= 1 for strength in strengths(found))
    assert strengths(nns.causation(x * 10.0**power, y * 10.0**power, lag=lag)) == approx(strengths(found), abs=1e-9)


def test_it_finds_the_direction_of_a_noisy_parabola(rng):
    for x in rng.uniform(-1, 1, (100, 500)):
        assert nns.causation(x, x**2 + rng.normal(size=500) / 20).net > 0


def test_a_lag_that_would_take_hours_is_refused():
    x = np.arange(3e6)
    with pytest.raises(ValueError, match="the limit is 1e12"):
        nns.causation(x, x, lag=1_500_000)
