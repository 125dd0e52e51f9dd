import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal, stats
from statsmodels.stats.diagnostic import breaks_cusumolsresid

import nns_rs as nns
from support import r_outputs

WORKED = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
SEEDS = st.integers(0, 10_000)


def residuals(y, design):
    return y - design @ np.linalg.lstsq(design, y)[0]


def power(matrix, exponent):
    values, vectors = np.linalg.eigh(matrix)
    kept = values > 1e-10 * values.max()
    return vectors[:, kept] * values[kept] ** exponent @ vectors[:, kept].T


def long_run_covariance(scores):
    m, k = scores.shape
    transition = np.linalg.lstsq(scores[:-1], scores[1:])[0].T
    transition *= min(1, 0.97 / abs(np.linalg.eigvals(transition)).max())
    white, lags = scores[1:] - scores[:-1] @ transition.T, int(4 * (m / 100) ** (2 / 9))
    weights = np.maximum(0, 1 - abs(np.subtract.outer(range(m - 1), range(m - 1))) / (lags + 1))
    recolouring = np.linalg.inv(np.eye(k) - transition)
    return recolouring @ white.T @ weights @ white @ recolouring.T


def test_they_match_strucchange(strucchange):
    data, r = strucchange
    chow = nns.chow_test(*data, at=40)
    assert_allclose(chow.statistic, r["chow"][0], 1e-10)
    assert_allclose(chow.pvalue, stats.f.sf(chow.statistic, *chow.df), 1e-10)
    assert_allclose(nns.sup_f_test(*data).path, r["path"], 1e-10)
    for kind in ("sup", "ave", "exp"):
        assert_allclose(nns.sup_f_test(*data, kind=kind).statistic, r[kind], 1e-10)
    for kind, name in [("ols", "OLS"), ("recursive", "Rec")]:
        cusum = nns.cusum_test(*data, kind=kind)
        assert_allclose(cusum.process, r[f"{name}_process"], atol=1e-10)
        assert_allclose([cusum.statistic, cusum.pvalue], r[name], 1e-6, 1e-15)


def test_the_ols_cusum_matches_statsmodels(rng):
    y, x = rng.normal(size=9000), rng.normal(size=(9000, 2))
    ours = nns.cusum_test(y, x)
    assert_allclose([ours.statistic, ours.pvalue], breaks_cusumolsresid(residuals(y, np.c_[np.ones(9000), x]), 3)[:2])


def test_the_worked_example():
    def outcome(result):
        return result.statistic, result.pvalue

    assert_allclose(outcome(nns.chow_test(WORKED, at=5)), [7.698963018, 0.019628337], atol=1e-9)
    for kind, expected in [
        ("ols", [1.078428420, 0.195186243, 1.358098639]),
        ("recursive", [0.816260508, 0.124667557, 0.947898234]),
    ]:
        cusum = nns.cusum_test(WORKED, kind=kind)
        assert_allclose([*outcome(cusum), cusum.boundary[0]], expected, atol=1e-9)
    assert_allclose(outcome(nns.sup_f_test(WORKED)), [11.529255319, 0.0362029], atol=1e-7)
    trend = nns.sup_f_test(WORKED, range(12))
    assert_allclose([*outcome(trend), trend.index], [7.353761104, 0.292739, 6], atol=1e-6)
    others = [
        nns.sup_f_test(WORKED, **options).statistic for options in [dict(hac=True), dict(kind="ave"), dict(kind="exp")]
    ]
    assert_allclose(others, [19.627486835, 6.538924703, 4.170719509], atol=1e-9)


@pytest.mark.parametrize("columns", [0, 1, 3])
@pytest.mark.parametrize("persistence", [0.4, 1.02])
def test_hac_matches_the_formula(rng, columns, persistence):
    n, k = 400, columns + 1
    x, y = 1 + rng.normal(size=(n, columns)).cumsum(axis=0), signal.lfilter([1], [1, -persistence], rng.normal(size=n))
    result = nns.sup_f_test(y, x if columns else None, hac=True)
    q, at = np.linalg.qr(np.c_[np.ones(n), x])[0], result.index
    split = np.r_[residuals(y[:at], q[:at]), residuals(y[at:], q[at:])]
    precision = power(long_run_covariance(q * split[:, None]) * n / (n - 2 * k), -1)
    errors = residuals(y, q)
    sums = [power((gram := q[:t].T @ q[:t]) - gram @ gram, -0.5) @ (errors[:t] @ q[:t]) for t in result.candidates]
    assert_allclose(result.path, [z @ precision @ z for z in sums], 1e-7)


@pytest.mark.parametrize("at", [[1], [28], [10, 20], [5, 6, 29]])
def test_chow_counts_the_rank_of_each_regime(rng, at):
    y, x = rng.normal(size=30), np.c_[rng.normal(size=30), np.arange(30) % 4 * (np.arange(30) > 12)]
    design = np.c_[np.ones(30), x]
    parts = np.split(np.arange(30), at)
    rank = sum(np.linalg.matrix_rank(design[rows]) for rows in parts)
    split = sum(np.sum(residuals(y[rows], design[rows]) ** 2) for rows in parts)
    result = nns.chow_test(y, x, at=at)
    assert result.df == (rank - 3, 30 - rank)
    assert result.statistic == pytest.approx((np.sum(residuals(y, design) ** 2) / split - 1) * (30 - rank) / (rank - 3))


@settings(max_examples=20)
@given(SEEDS, st.sampled_from(["sup", "ave", "exp"]), st.booleans())
def test_units_origins_and_mixing_change_nothing(seed, kind, hac):
    rng = np.random.default_rng(seed)
    y, x = rng.integers(-999, 999, 24), rng.integers(-999, 999, (24, 2))
    moved = (y + 1e9) * -(2.0**-90), (x @ [[2, 1], [-5, 3]] + 1.7e9) * [1, 2.0**70]
    for test in [
        lambda *data: nns.sup_f_test(*data, kind=kind, hac=hac),
        lambda *data: nns.chow_test(*data, at=9),
        lambda *data: nns.cusum_test(*data, kind="recursive" if hac else "ols"),
    ]:
        first, second = test(y, x), test(*moved)
        assert (second.statistic, second.pvalue) == pytest.approx((first.statistic, first.pvalue), 1e-7)


@given(SEEDS, st.integers(0, 2), st.integers(8, 40))
def test_the_sup_f_path_is_chow_at_each_candidate_either_way(seed, columns, n):
    y, *x = np.random.default_rng(seed).normal(size=(columns + 1, n))
    x = np.transpose(x) if columns else None
    result, backward = nns.sup_f_test(y, x), nns.sup_f_test(y[::-1], x[::-1] if columns else None)
    assert_allclose(
        result.path, [(columns + 1) * nns.chow_test(y, x, at=t).statistic for t in result.candidates], 1e-7, 1e-12
    )
    assert (backward.index, backward.pvalue) == (n - result.index, pytest.approx(result.pvalue))
    model = nns.bai_perron(y, x, breaks=1)
    assert (model.breaks[0], model.f_path[1]) == (result.index, pytest.approx(result.f))


@given(SEEDS, st.sampled_from(["ols", "recursive"]), st.floats(0.05, 0.999))
def test_the_process_leaves_its_boundary_when_the_test_rejects(seed, kind, level):
    y = np.random.default_rng(seed).normal(size=40) + np.linspace(0, 1, 40)
    result = nns.cusum_test(y, kind=kind, level=level)
    assert (abs(result.process) > result.boundary).any() == (result.pvalue < 1 - level)


def test_the_rows_that_raise_the_rank_have_no_recursive_residual(rng):
    y, design = rng.normal(size=30), np.c_[np.ones(30), np.arange(30) > 9, rng.normal(size=30)]
    rss = np.array([np.sum(residuals(y[:t], design[:t]) ** 2) for t in range(1, 31)])
    squares = np.diff(nns.cusum_test(y, design[:, 1:], kind="recursive").process) ** 2
    assert_allclose(squares / squares.sum(), np.delete(np.diff(rss), [0, 9]) / rss[-1], atol=1e-12)


@pytest.mark.parametrize(("n", "design"), [(30, "mean"), (40, "normal"), (200, "trend"), (100, "dummy")])
def test_the_sup_f_tests_have_their_size(rng, n, design):
    x = {"mean": None, "normal": rng.normal(size=(n, 2)), "trend": np.arange(n), "dummy": np.arange(n) % 7 == 0}[design]
    noise = rng.normal(size=(6000, n))
    results = [nns.sup_f_test(y, x) for y in noise]
    assert 0.04 < np.mean([result.pvalue < 0.05 for result in results]) < 0.06
    # The simulated law depends on x alone, so one call gives the critical value for every y.
    paths = np.array([result.path for result in results])
    for kind, statistics in [("ave", paths.mean(axis=1)), ("exp", np.log(np.exp(paths / 2).mean(axis=1)))]:
        critical = np.quantile(nns.sup_f_test(noise[0], x, kind=kind).null_distribution, 0.95)
        assert 0.04 < np.mean(statistics > critical) < 0.06


def test_the_other_tests_have_their_size(rng):
    noise = rng.normal(size=(2000, 1000))
    correlated = signal.lfilter([1], [1, -0.5], noise)
    for test, series in [
        (lambda y: nns.chow_test(y, at=300), noise),
        (nns.cusum_test, noise),
        (lambda y: nns.cusum_test(y, kind="recursive"), noise),
        (lambda y: nns.sup_f_test(y, hac=True), correlated),
    ]:
        assert 0.033 < np.mean([test(y).pvalue < 0.05 for y in series]) < 0.067


def test_small_p_values_are_consistent(rng):
    nile = pd.Series(r_outputs("breaks")["nile"], index=range(1871, 1971))
    result = nns.sup_f_test(nile)
    assert (result.label, result.pvalue) == (1899, pytest.approx(2.8e-12, 0.02))
    assert result.pvalue > nns.chow_test(nile, at=28).pvalue
    y, x = rng.normal(size=40), rng.normal(size=(40, 2))
    assert nns.sup_f_test(y, x, min_size=0.5).pvalue == pytest.approx(nns.chow_test(y, x, at=20).pvalue)
    step = nns.sup_f_test(rng.normal(size=400) + 9 * (np.arange(400) >= 200), kind="exp")
    assert np.isfinite(step.statistic)
    assert 0 < step.pvalue < 1e-200


def test_exact_fits():
    t = 1.7e9 + np.arange(40)
    for y, x in [(np.full(40, 0.1), None), (0.1 * t, t)]:
        results = [nns.sup_f_test(y, x, kind=kind, hac=True) for kind in ("sup", "ave", "exp")]
        results += [nns.chow_test(y, x, at=9), nns.cusum_test(y, x), nns.cusum_test(y, x, kind="recursive")]
        assert [(result.statistic, result.pvalue) for result in results] == [(0, 1)] * 6
    step = np.repeat([0.3, 1.7], 20)
    drifting = [0.0]
    for count in range(1, 12):
        drifting.append(np.mean(drifting) + np.sqrt(1 + 1 / count))
    results = [nns.sup_f_test(step, kind=kind, hac=True) for kind in ("sup", "ave", "exp")]
    results += [nns.chow_test(step, at=20), nns.cusum_test(drifting, kind="recursive")]
    assert [(result.statistic, result.pvalue) for result in results] == [(np.inf, 0)] * 5


def test_what_cannot_be_tested_is_refused():
    t = np.arange(12)
    for refused, message in [
        (lambda: nns.cusum_test(WORKED, pd.DataFrame({"t": t, "const": 1})), "'const' of x is constant"),
        (lambda: nns.sup_f_test(WORKED, np.c_[t, 2 * t + 1]), "column 1 of x is constant or collinear"),
        (lambda: nns.sup_f_test(WORKED[:3]), "at least 4 values"),
        (lambda: nns.sup_f_test(WORKED, t, min_size=2), "min_size must be at least 3"),
        (lambda: nns.sup_f_test(WORKED, min_size=3.0), "min_size"),
        (lambda: nns.cusum_test(WORKED[:3], t[:3]), "at least 4 values"),
        *[(lambda at=at: nns.chow_test(WORKED, at=at), "increasing positions") for at in (0, 12, [], [5, 5], [6, 2])],
        (lambda: nns.chow_test(WORKED, at=t[1:]), "no degree of freedom"),
        (lambda: nns.chow_test(WORKED, t >= 5, at=5), "no degree of freedom"),
    ]:
        with pytest.raises(ValueError, match=message):
            refused()


def test_the_exponential_statistic_is_not_rounded_below_zero():
    for step in range(5, 90):
        blip = step * 1e-9
        test = nns.sup_f_test([1, -1, blip, -blip, 0, 0, 0, 1, -1], kind="exp", min_size=2)
        assert 0 <= test.statistic < 1e-12
        assert test.pvalue == pytest.approx(1)


def test_equal_recursive_residuals_leave_the_boundary_at_once():
    test = nns.cusum_test([0, 1, (1 + np.sqrt(3)) / 2], kind="recursive")
    assert test.process.tolist() == [0, np.inf, np.inf]
    assert (test.statistic, test.pvalue) == (np.inf, 0)
