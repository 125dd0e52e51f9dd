import pickle

import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import nns_rs as nns
from support import assert_identical, assert_interruptible

X = np.array([3.0, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12])
SLOPE, SIGMA, WIDTH = 0.751748252, 2.217773855, 2.749417249
MEASURES = {
    "pearson": lambda v, r: np.corrcoef(v, r)[0, 1],
    "spearman": lambda v, r: np.corrcoef(stats.rankdata(v), stats.rankdata(r))[0, 1],
    "nns_correlation": lambda v, r: nns.dependence(v, r).correlation,
    "nns_dependence": lambda v, r: nns.dependence(v, r).dependence,
}
SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.exponential(size=n) + 0.01 * np.arange(n),
    "walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "heavy": lambda rng, n: rng.standard_t(1.5, n),
    "rounded": lambda rng, n: rng.poisson(4, n) + 0.0,
}
series = st.builds(
    lambda shape, n, seed: SHAPES[shape](np.random.default_rng(seed), n),
    st.sampled_from(["normal", "skewed", "walk", "heavy"]),
    st.integers(5, 150),
    st.integers(0, 1000),
)
targets = st.sampled_from([-1.0, 0.0, 1.0]) | st.floats(-1, 1)
missing_targets_is_fine = pytest.mark.filterwarnings("ignore:over a tenth")


def slopes(values):
    times = np.arange(values.shape[-1]) - (values.shape[-1] - 1) / 2
    return values @ times / (times @ times)


def flat(values, detrend=1):
    times = np.arange(values.shape[-1]) - (values.shape[-1] - 1) / 2
    return values - values.mean(axis=-1, keepdims=True) - detrend * np.multiply.outer(slopes(values), times)


def spreads(values):
    return flat(values).std(axis=-1, ddof=1)


def plain_draws(rng, x, count, *, detrend=1, trim=0.1, symmetric=False, centered_tails=False):
    """Sorted draws from the quantile function, as the formula has it."""
    r, n = flat(x, detrend), len(x)
    s = np.sort(r)
    s = (s - s[::-1]) / 2 if symmetric else s
    width, p = stats.trim_mean(np.abs(np.diff(r)), trim), rng.random((count, n))
    inset = centered_tails * width / 2
    lower = np.interp(p, [0, 1 / n], [s[0] - width, (s[0] + s[1]) / 2]) + inset
    upper = np.interp(p, [1 - 1 / n, 1], [(s[-2] + s[-1]) / 2, s[-1] + width]) - inset
    return np.sort(np.select([p <= 1 / n, p >= 1 - 1 / n], [lower, upper], np.quantile(s, p)), axis=1)


def test_worked_example():
    result = nns.meboot(X, count=5, spread="exact", seed=0)
    assert (result.replicates.shape, result.rho, result.names, result.index) == ((5, 12), None, None, None)
    assert result.slope == pytest.approx(SLOPE, abs=1e-9)
    assert spreads(result.replicates) == pytest.approx(SIGMA, abs=1e-9)
    assert result.replicates.std(axis=1) == pytest.approx(X.std())
    assert result.ensemble == pytest.approx(result.replicates.mean(axis=0))
    assert stats.trim_mean(np.abs(np.diff(flat(X))), 0.1) == pytest.approx(WIDTH, abs=1e-9)


@pytest.mark.parametrize("options", [{}, dict(symmetric=True), dict(centered_tails=True), dict(trim=0.4)], ids=str)
def test_draws_follow_the_quantile_function(rng, options):
    x = np.array([0.3, 9, 1.1, 0.2, 4, 0.9, 2.5, 0.0, 0.6])
    ours = flat(nns.meboot(x, count=8000, detrend=0, spread="draw", seed=1, **options).replicates, 0)
    plain = flat(plain_draws(rng, x, 8000, detrend=0, **options), 0)
    assert (np.argsort(ours) == np.argsort(x)).all()
    assert stats.ks_2samp(np.sort(ours), plain, method="asymp").pvalue.min() > 0.001


def test_matches_the_reference_in_distribution(rng):
    x = flat(rng.exponential(size=60))
    theirs = flat(reference.nns_meboot(x, reps=400, rho=1, type="pearson", random_seed=1)["replicates"].T)
    ours = flat(nns.meboot(x, count=400, seed=1).replicates)
    ours, theirs = (values / values.std(axis=1, keepdims=True) for values in (ours, theirs))
    assert ours.mean(axis=0) == pytest.approx(theirs.mean(axis=0), abs=0.15)
    assert ours.std(axis=0).mean() == pytest.approx(theirs.std(axis=0).mean(), rel=0.1)


@missing_targets_is_fine
@given(series, st.none() | targets, st.sampled_from(list(MEASURES)), st.sampled_from(["expand", "exact", "draw"]))
def test_drift_and_spread_survive_the_aiming(x, rho, metric, spread):
    rho = abs(rho) if rho and metric == "nns_dependence" else rho
    result = nns.meboot(x, count=4, rho=rho, metric=metric, spread=spread, drift=0.3, seed=0)
    assert slopes(result.replicates) == pytest.approx(0.3, abs=1e-10)
    ratios = spreads(result.replicates) / spreads(x)
    assert spread == "draw" or (ratios > 1 - 1e-10).all()
    assert spread != "exact" or ratios == pytest.approx(1)


@missing_targets_is_fine
@given(series, st.none() | targets, st.sampled_from(list(MEASURES)), st.sampled_from([0, 1]), st.booleans())
def test_achieved_is_what_the_replicates_show(x, rho, metric, detrend, is_clipped):
    rho = abs(rho) if rho and metric == "nns_dependence" else rho
    # Clipped values lie evenly along the trend, and so on the bin edges of `dependence`, where rounding moves it.
    assume(not (is_clipped and detrend and metric.startswith("nns")))
    bounds = (np.quantile(x, 0.1), None) if is_clipped else (None, None)
    result = nns.meboot(x, count=4, rho=rho, metric=metric, detrend=detrend, bounds=bounds, seed=0)
    shown = [MEASURES[metric](v, flat(x, detrend)) if np.ptp(v) else 0 for v in flat(result.replicates, detrend)]
    assert result.achieved == pytest.approx(shown, abs=1e-9)


@given(series, targets, st.sampled_from([0, 1]))
def test_pearson_is_exact(x, rho, detrend):
    assert nns.meboot(x, count=20, rho=rho, metric="pearson", detrend=detrend, seed=0).achieved == pytest.approx(
        rho, abs=1e-9
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [12, 40, 99, 100, 700])
def test_spearman_is_met(rng, shape, n):
    x, rho = SHAPES[shape](rng, n), np.linspace(-1, 1, 201)
    result = nns.meboot(x, count=201, rho=rho, seed=0)
    assert np.abs(result.achieved - rho).max() <= max(0.001, 6 / (n * (n + 1))) + 1e-12
    assert np.array_equal(result.rho, rho)


def test_spearman_one_still_varies():
    ratios = spreads(nns.meboot(X, count=300, rho=1, seed=0).replicates) / SIGMA
    assert np.mean(np.abs(ratios - 1) > 1e-6) > 0.95


@pytest.mark.parametrize(
    ("metric", "rho"), [("nns_dependence", 0.5), ("nns_dependence", 0.95), ("nns_correlation", -0.6)]
)
def test_nns_measures_are_met(rng, metric, rho):
    result = nns.meboot(rng.normal(size=200), count=200, rho=rho, metric=metric, seed=0)
    misses = np.abs(result.achieved - rho)
    # Where the measure jumps over the target in all four draws, the nearest point is kept.
    assert np.mean(misses <= 0.01) >= 0.99
    assert misses.max() < 0.02


def test_a_target_that_does_not_exist_warns_once(rng):
    with pytest.warns(RuntimeWarning, match=r"runs from 0\.\d+ to 0\.\d+") as caught:
        nns.meboot(rng.normal(size=100), count=20, rho=0, metric="nns_dependence", seed=0)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("count", [10, 2000])
def test_levels_are_normal_for_any_count(count):
    runs = [nns.meboot(X, count=count, drift=0, seed=seed) for seed in range(2000 // count)]
    means = np.concatenate([run.replicates.mean(axis=1) for run in runs])
    assert stats.kstest((means - X.mean()) / (SIGMA / np.sqrt(12)), "norm").pvalue > 0.01


def test_ties_stay_tied(rng):
    x = SHAPES["rounded"](rng, 60)
    for replicate in nns.meboot(x, count=20, rho=0.3, metric="pearson", detrend=0, seed=0).replicates:
        assert all(np.ptp(replicate[x == value]) == 0 for value in x)


@given(series, st.none() | targets, st.sampled_from([1e-8, 3.0, 1e200]), st.integers(-100, 100))
def test_units_carry_through(x, rho, scale, shift):
    plain, moved = (nns.meboot(v, count=3, rho=rho, metric="pearson", seed=0) for v in (x, scale * (x + shift)))
    assert moved.replicates / scale - shift == pytest.approx(plain.replicates, abs=1e-8 * np.ptp(x))


def test_rounding_does_not_part_tied_residuals():
    x = np.array([1, 4, 2, 9, 2, 4, 1]) + 3 * np.arange(7)
    plain, tenth = (nns.meboot(v, count=50, seed=0).replicates for v in (x, x / 10))
    assert 10 * tenth == pytest.approx(plain)


@missing_targets_is_fine
def test_a_drift_adds_a_straight_line():
    def replicates(**options):
        return nns.meboot(X, count=5, rho=0.2, seed=0, **options).replicates

    kept, times = replicates(), np.tile(np.arange(1, 13), (5, 1))
    assert replicates(drift=0.3) - kept == pytest.approx((0.3 - SLOPE) * (times - 6.5))
    assert replicates(drift_scale=3, anchor="start") - kept == pytest.approx(2 * SLOPE * times)
    assert np.array_equal(replicates(anchor="start"), kept)
    assert np.array_equal(replicates(bounds=(1, 9)), kept.clip(1, 9))


@pytest.mark.parametrize("metric", MEASURES)
def test_ranges_of_replicates_join_up(rng, metric):
    table, rho = rng.normal(size=(150, 2)), np.linspace(0.6, 0.9, 9)
    whole = nns.meboot(table, count=9, rho=rho, metric=metric, seed=5)
    part = nns.meboot(table, count=4, first=3, rho=rho[3:7], metric=metric, seed=5)
    assert_identical((part.replicates, part.achieved), (whole.replicates[3:7], whole.achieved[3:7]))


def test_a_table_is_drawn_column_by_column():
    frame = pd.DataFrame({"a": X, "b": X}, index=pd.date_range("2020-01-01", periods=12))
    result, alone = nns.meboot(frame, count=500, seed=0), nns.meboot(frame["a"], count=500, seed=0)
    fields = (result.replicates, result.ensemble, result.achieved, result.slope)
    assert [field.shape for field in fields] == [(500, 12, 2), (12, 2), (500, 2), (2,)]
    assert_identical(
        [field[..., 0] for field in fields], [alone.replicates, alone.ensemble, alone.achieved, alone.slope]
    )
    assert abs(np.corrcoef(result.replicates[:, 0].T)[0, 1]) < 0.15
    pd.testing.assert_frame_equal(result.to_frame()["a"], alone.to_frame(), check_column_type=False)
    assert alone.to_frame().index.equals(frame.index)
    assert result.plot(column="b").get_ylabel() == "b"
    with pytest.raises(ValueError, match="column"):
        result.plot(column="c")


def test_achieved_on_demand_outlives_the_input():
    x = X.copy()
    result = nns.meboot(x, count=5, seed=0)
    x[:] = 0
    assert_identical(pickle.loads(pickle.dumps(result)).achieved, nns.meboot(X, count=5, seed=0).achieved)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (X[:4], {}, "at least 5"),
        ([0.1] * 50, dict(detrend=0), "constant"),
        (1e6 + 0.1 * np.arange(5000), {}, "straight line"),
        ([0, 1] * 10, dict(detrend=0), "too few distinct"),
        (X, dict(rho=1.5), "between -1 and 1"),
        (X, dict(rho=-0.5, metric="nns_dependence"), "between 0 and 1"),
        (X, dict(rho=[0.5], count=2), "one a replicate"),
        (X, dict(drift=1, drift_scale=1), "not both"),
        (X, dict(drift_scale=1, detrend=0), "needs detrend=1"),
        (X, dict(drift=1e308), "overflows"),
        (X, dict(detrend=2), "0 or 1"),
        (X, dict(trim=0.5), "trim"),
        (X, dict(count=0), "count"),
        (X, dict(bounds=(2, 2)), "increasing"),
        (X, dict(bounds=(np.nan, None)), "increasing"),
        (X, dict(metric="kendall"), "spearman"),
    ],
)
def test_refusals(x, options, message):
    with pytest.raises(ValueError, match=message):
        nns.meboot(x, **options)


def test_ctrl_c(rng):
    assert_interruptible(lambda: nns.meboot(rng.normal(size=2000), count=5000, rho=0, metric="nns_dependence"))
