import itertools

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import nns_rs as nns
from support import assert_interruptible

# Each test with its options, and the statistic that it must shuffle.
TESTS = [
    (nns.dependence_test, {}, lambda x, y: nns.dependence(x, y).dependence),
    (
        nns.dependence_test,
        dict(statistic="correlation", asymmetric=True),
        lambda x, y: nns.dependence(x, y, asymmetric=True).correlation,
    ),
    (nns.causation_test, {}, lambda x, y: nns.causation(x, y).net),
    (nns.causation_test, dict(lag=1), lambda x, y: nns.causation(x, y, lag=1).net),
]


@pytest.mark.parametrize(("test", "options", "statistic"), TESTS)
def test_the_null_distribution_is_that_of_all_permutations(test, options, statistic):
    x, y = np.array([1, 2.2, 4.1, 8, 16]), np.array([-2, 1, -5.3, -3.1, 4])
    exact = np.sort([statistic(x, np.array(shuffled)) for shuffled in itertools.permutations(y)])
    found = test(x, y, permutations=6000, seed=1, **options)
    assert found.statistic == statistic(x, y)
    assert np.abs(found.null_distribution[:, None] - exact).min(axis=1).max() < 1e-9
    for value in exact:
        assert np.mean(found.null_distribution <= value + 1e-9) == approx(np.mean(exact <= value + 1e-9), abs=0.025)


@pytest.mark.parametrize(("test", "options", "statistic"), TESTS)
def test_a_five_percent_test_rejects_five_percent(rng, test, options, statistic):
    samples = rng.normal(2, 1, (3000, 2, 24))
    pvalues = np.array([test(x, y, permutations=39, seed=rng, **options).pvalue for x, y in samples])
    assert np.mean(pvalues <= 0.05) == approx(0.05, abs=0.012)


@pytest.mark.parametrize(("test", "options", "statistic"), TESTS)
def test_fields_follow_from_the_shuffles(rng, test, options, statistic):
    x, y = rng.normal(size=(2, 60))
    sides = ("greater", "less", "two-sided")
    greater, less, either = (test(x, y, permutations=99, seed=3, level=0.8, alternative=s, **options) for s in sides)
    null = either.null_distribution
    assert greater.pvalue == (1 + np.sum(null >= either.statistic - 1e-12)) / 100
    assert less.pvalue == (1 + np.sum(null <= either.statistic + 1e-12)) / 100
    assert either.pvalue == min(1, 2 * greater.pvalue, 2 * less.pvalue)
    assert (either.null_lower, either.null_upper) == approx(np.quantile(null, [0.1, 0.9]))
    assert (test(x, y, permutations=30, seed=3, **options).null_distribution == null[:30]).all()


def test_a_parabola_is_found_with_its_direction(rng):
    x = rng.uniform(-1, 1, 300)
    y = x**2 + rng.normal(size=300) / 20
    assert nns.dependence_test(x, y, permutations=199, seed=1).pvalue == 2 / 200
    assert nns.causation_test(x, y, alternative="greater", permutations=199, seed=1).pvalue < 0.02
    assert nns.causation_test(y, x, alternative="greater", permutations=199, seed=1).pvalue > 0.98


def test_steps_are_found_below_chance(rng):
    x = rng.uniform(size=1000)
    found = nns.dependence_test(x, x > 0.5, asymmetric=True, permutations=99, seed=1)
    assert found.statistic < found.null_lower
    assert found.pvalue == 0.02


def test_automatic_lags_are_chosen_once(rng):
    time = np.arange(60)
    x, y = (10 + 3 * np.sin(2 * np.pi * time / period + 0.5) + rng.normal(size=60) / 3 for period in (7, 7))
    assert nns.causation(x, y, lag="auto").lags == (7, 7)
    auto, fixed = (nns.causation_test(x, y, lag=lag, permutations=20, seed=1) for lag in ("auto", 7))
    assert (auto.null_distribution == fixed.null_distribution).all()


def test_ctrl_c_stops_a_test(rng):
    x, y = rng.normal(size=(2, 20_000))
    assert_interruptible(lambda: nns.dependence_test(x, y, permutations=10**6))
