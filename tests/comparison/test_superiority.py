import nns as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import nns_rs as nns
from support import assert_identical

samples = st.lists(st.integers(-5, 5), min_size=1, max_size=15).map(np.array)


def summary(result):
    return [result.statistic, result.lower, result.upper, result.pvalue]


def test_worked_examples():
    result = nns.superiority([1, 2, 4, 7, 11], [2, 3, 5, 9, 10, 14])
    assert summary(result) == pytest.approx([0.35, 0.074926947, 0.781645376, 0.442732388], abs=1e-9)
    assert summary(nns.superiority([4, 5, 6], [1, 2, 3])) == pytest.approx([1, 0.438502968, 1, 0.083264517], abs=1e-9)


@pytest.mark.parametrize(("x", "y", "wins", "trials"), [([2], [1, 3, 4, 5], 0.25, 1), ([0.0] * 4, [-0.0] * 9, 0.5, 4)])
def test_without_a_variance_the_interval_is_wilsons(x, y, wins, trials):
    result = nns.superiority(x, y)
    assert result.statistic == wins
    for bound in (result.lower, result.upper):
        assert abs(wins - bound) / np.sqrt(bound * (1 - bound) / trials) == pytest.approx(stats.norm.ppf(0.975))


@pytest.mark.parametrize(("n", "m", "decimals"), [(30, 45, 9), (200, 50, 0), (40_000, 70_001, 1), (50_000, 33, 9)])
def test_matches_the_peers(rng, n, m, decimals):
    x, y = rng.normal(size=n).round(decimals), rng.normal(0.01, 2, size=m).round(decimals)
    result, expected = nns.superiority(x, y), reference.nns_ss(x, y)
    assert [result.greater, result.tied, result.statistic] == pytest.approx(
        [expected[k] for k in ("p_gt", "p_tie", "p_star")]
    )
    assert result.pvalue == pytest.approx(stats.brunnermunzel(x, y).pvalue, rel=1e-7)
    assert n * m * result.statistic == pytest.approx(stats.mannwhitneyu(x, y).statistic, rel=1e-14)


@given(samples, samples)
def test_laws(x, y):
    result, reverse = nns.superiority(x, y), nns.superiority(y, x)
    signs = np.sign(x[:, None] - y)
    assert [result.greater, result.tied, result.less] == pytest.approx([np.mean(signs == s) for s in (1, 0, -1)])
    assert summary(reverse) == pytest.approx([1 - result.statistic, 1 - result.upper, 1 - result.lower, result.pvalue])
    assert 0 <= result.lower <= result.statistic <= result.upper <= 1
    assert_identical(result, nns.superiority(np.exp(x[::-1]), np.exp(y)))


def test_coverage_and_size(rng):
    shifted = [nns.superiority(*rng.normal([[0.5], [0]], size=(2, 20))) for _ in range(4000)]
    truth = stats.norm.cdf(0.5 / np.sqrt(2))
    assert 0.945 < np.mean([result.lower <= truth <= result.upper for result in shifted]) < 0.975
    pvalues = [nns.superiority(rng.normal(size=30), rng.normal(0, 3, 20)).pvalue for _ in range(4000)]
    assert 0.04 < np.mean(np.array(pvalues) < 0.05) < 0.065
