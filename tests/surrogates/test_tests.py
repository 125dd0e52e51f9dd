"""The surrogate test and band: their steps, their size and their power."""

from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import nns_rs as nns
from dynamics import definitions as plain
from nns_rs._surrogates.statistics import Statistic
from support import assert_interruptible

X = nns.lorenz(300, dt=0.05)[:, 0] + np.random.default_rng(1).normal(size=300)


def polynomial(x, memory=3, degree=3, delay=1):
    errors = plain.monomial_errors(x, memory * delay, memory, degree, delay)
    return np.log(errors[memory] / errors[-1])


# Each statistic by its public function, given the lags of the data, and its default side.
NAMED = {
    "polynomial": (lambda x, _: polynomial(x), "greater"),
    "volterra": (lambda x, _: nns.volterra_test(x).gain, "greater"),
    "time_asymmetry": (lambda x, _: nns.time_asymmetry(x), "two-sided"),
    "prediction_error": (lambda x, lags: nns.prediction_error(x, **lags), "less"),
    "translation_error": (lambda x, lags: nns.translation_error(x, **lags), "less"),
    "local_flow": (lambda x, lags: nns.local_flow(x, delay=lags["delay"]).determinism, "greater"),
    "delta_epsilon": (lambda x, lags: nns.delta_epsilon(x, **lags).closest, "less"),
    "smoothness": (lambda x, lags: nns.smoothness(x, delay=lags["delay"]), "less"),
    "redundancy": (lambda x, lags: nns.redundancy(x, delay=lags["delay"]), "greater"),
    "approximate_entropy": (lambda x, _: nns.approximate_entropy(x), "less"),
    "sample_entropy": (lambda x, _: nns.sample_entropy(x), "less"),
    "dvs": (lambda x, lags: nns.dvs(x, **lags).nonlinearity, "greater"),
    "autocorrelation": (lambda x, _: plain.autocorrelation(x)[1], "two-sided"),
}


@pytest.mark.parametrize("name", get_args(Statistic))
@pytest.mark.parametrize("method", ["iaaft", "shuffle"])
def test_a_named_statistic_is_its_function_with_the_lags_of_the_data(name, method):
    test = nns.surrogate_test(X, name, method=method, count=4, seed=2)
    delay = plain.time_scale(test.data)
    m = nns.embedding_dimension(test.data).dimension if name == "correlation_dimension" else 3
    lags = dict(delay=delay, theiler=plain.window(test.data, m, delay))
    of_dimension = (lambda x, lags: nns.correlation_dimension(x, dimension=m, **lags).dimension, "less")
    function, side = NAMED.get(name, of_dimension)
    series = [test.data, *nns.surrogates(test.data, method=method, count=4, seed=2)]
    assert_allclose([test.statistic, *test.null_distribution], [function(x, lags) for x in series])
    assert test.alternative == side


def test_options_reach_the_statistic_and_the_method():
    options = dict(memory=2, degree=4, delay=3)
    test = nns.surrogate_test(X, options=options, method="block", length=9, count=3, seed=1)
    series = nns.surrogates(X, method="block", length=9, count=3, seed=1)
    assert_allclose(test.null_distribution, [polynomial(x, **options) for x in series])
    same = nns.surrogate_test(X, polynomial, options=options, method="block", length=9, count=3, seed=1)
    assert_allclose(same.null_distribution, test.null_distribution)
    assert same.alternative == "two-sided"


def test_preparation(rng):
    x = np.exp(plain.autoregression(rng, 300, 0.9)) + np.arange(300) / 1000
    rest = x - np.polyval(np.polyfit(range(300), x, 1), range(300)) + x.mean()
    assert_allclose(nns.surrogate_test(x, count=1, detrend=1, gaussianize=False, trim=0).data, rest)
    scores = x.mean() + x.std() * stats.zscore(stats.norm.ppf((stats.rankdata(x) - 0.5) / 300))
    test, segment = nns.surrogate_test(x, count=1), nns.match_endpoints(scores)
    assert (test.gaussianized, test.start, test.stop) == ((True,), segment.start, segment.stop)
    assert_allclose(test.data, segment.values)
    assert nns.surrogate_test(plain.autoregression(rng, 300, 1.9, -0.98), count=1).gaussianized == (False,)
    assert_array_equal(nns.surrogate_test(x, method="shuffle", count=1).data, x)
    assert nns.surrogate_test(x[:15], "time_asymmetry", count=1).data.tolist() == x[:15].tolist()


@pytest.mark.parametrize(("side", "expected"), [("greater", 0.5), ("less", 0.7), ("two-sided", 1)])
def test_ties_and_infinities_rank_as_they_should(side, expected):
    values = iter([1, 1 + 1e-13, 0, 0, 0, -np.inf, 0, np.inf, 2, 3])
    assert nns.surrogate_test(X, lambda _: next(values), count=9, alternative=side).pvalue == expected


def test_a_function_sees_tables_in_order_and_may_spoil_them():
    table, seen = nns.henon(2000), []

    def spoil(series):
        seen.append(series.copy())
        series[:] = 0
        return 0.0

    test = nns.surrogate_test(table, spoil, method="fourier", count=40, seed=1)
    assert_array_equal(seen, [test.data, *nns.surrogates(test.data, method="fourier", count=40, seed=1)])
    assert (test.pvalue, test.gaussianized) == (1, (False, False))


@pytest.mark.parametrize(
    ("refused", "error", "cause"),
    [
        (lambda: nns.surrogate_test(np.ones(50)), ValueError, "constant"),
        (lambda: nns.surrogate_test(0.1 * np.arange(99), detrend=1), ValueError, "constant"),
        (lambda: nns.surrogate_test(nns.henon(99)), ValueError, "one series"),
        (lambda: nns.surrogate_test(X, "entropy"), ValueError, "sample_entropy"),
        (lambda: nns.surrogate_test(X, options={"lags": 2}), TypeError, "memory"),
        (lambda: nns.surrogate_test(X, memory=2), TypeError, "memory"),
        (lambda: nns.surrogate_test(X, lambda _: np.nan), ValueError, "NaN"),
        (lambda: nns.surrogate_test(X, lambda x: x), TypeError, "real number"),
        (lambda: nns.surrogate_test(X, lambda _: 1 / 0), ZeroDivisionError, "zero"),
        (lambda: nns.surrogate_band(X, lambda x: x[x > x[0]]), ValueError, "length"),
        (lambda: nns.surrogate_band(X, lambda _: [np.nan]), ValueError, "NaN"),
    ],
)
def test_refusals_name_the_cause(refused, error, cause):
    with pytest.raises(error, match=cause):
        refused()


def test_a_mapping_labels_the_band():
    by_position = nns.surrogate_band(X, lambda x: x[[3, 7]], count=9, seed=1)
    by_key = nns.surrogate_band(X, lambda x: {3: x[3], 7: x[7]}, count=9, seed=1)
    assert_array_equal(by_key.null_distribution, by_position.null_distribution)
    assert by_key.to_frame().index.tolist() == [3, 7]
    assert [label.get_text() for label in by_key.plot().get_xticklabels()] == ["3", "7"]
    with pytest.raises(ValueError, match="same keys"):
        nns.surrogate_band(X, lambda x: {x[0]: 1.0}, count=9, seed=1)


def test_band():
    def curve(x):
        return [*(nns.time_asymmetry(x, delay=delay) for delay in (1, 2, 3)), x.var(), 0]

    band = nns.surrogate_band(X, curve, level=0.8, count=29, seed=1)
    assert_array_equal(band.data, nns.surrogate_test(X, count=1).data)
    curves = np.array([curve(x) for x in [band.data, *nns.surrogates(band.data, count=29, seed=1)]])
    assert_array_equal([band.observed, *band.null_distribution], curves)
    assert_allclose([band.lower, band.upper], np.quantile(curves[1:], [0.1, 0.9], axis=0))
    departures = np.abs(stats.zscore(curves[:, :3])).max(axis=1)
    assert_allclose([band.statistic, band.pvalue], [departures[0], np.mean(departures >= departures[0])])


def test_pvalues_are_uniform_under_the_null(rng):
    options = dict(method="shuffle", count=9, seed=rng)
    tests = [nns.surrogate_test(rng.exponential(size=50), **options) for _ in range(1000)]
    bands = [nns.surrogate_band(rng.exponential(size=20), np.cumsum, **options) for _ in range(400)]
    for results in (tests, bands):
        values, counts = np.unique([result.pvalue for result in results], return_counts=True)
        assert_allclose(values, np.arange(1, 11) / 10)
        assert stats.chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize(
    ("make", "least", "most"),
    [
        (lambda rng: plain.autoregression(rng, 400, 0.9), 0.01, 0.1),
        (lambda rng: np.exp(stats.zscore(plain.autoregression(rng, 400, 0.9))), 0.01, 0.1),
        (lambda rng: plain.autoregression(rng, 400, 1.9, -0.98), 0, 0.1),
        (lambda rng: stats.zscore(nns.henon(400, discard=rng.integers(9999))[:, 0]) + rng.normal(size=400), 0.7, 1),
    ],
    ids=["linear", "curved scale", "resonance", "noisy chaos"],
)
def test_size_and_power_of_the_default(make, least, most, rng):
    rejections = [nns.surrogate_test(make(rng), count=19, seed=rng).pvalue <= 0.05 for _ in range(150)]
    assert least <= np.mean(rejections) <= most


def test_long_calls_answer_ctrl_c(rng):
    x = rng.normal(size=100_000)
    assert_interruptible(lambda: nns.surrogate_test(x, count=10_000))
    assert_interruptible(lambda: nns.surrogate_test(x, np.mean, count=10_000))
