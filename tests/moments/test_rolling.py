"""Rolling statistics and the streaming accumulator."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import nns_rs as nns


def by_window(function, x, window, least):
    windows = (x[max(0, end - window) : end] for end in range(1, len(x) + 1))
    present = (values[np.isfinite(values)] for values in windows)
    return [function(values) if len(values) >= least else np.nan for values in present]


@pytest.mark.parametrize("degree", [0, 1, 2, 1.3])
@pytest.mark.parametrize(("window", "least"), [(1, 1), (5, 5), (37, 3), (300, 250), (2000, 1)])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_each_window(rng, degree, window, least, gaps):
    x = np.where(rng.random(700) < gaps, np.nan, rng.normal(size=700).round(1))
    options = dict(window=window, min_periods=least, nan_policy="omit")
    for rolling, whole, leading in [
        (nns.rolling_lpm, nns.lpm, (degree, 0.2)),
        (nns.rolling_upm, nns.upm, (degree, 0.2)),
        (nns.rolling_lpm_var, nns.lpm_var, (0.1, degree)),
        (nns.rolling_upm_var, nns.upm_var, (0.3, degree)),
    ]:
        expected = by_window(lambda values: whole(*leading, values), x, window, least)  # noqa: B023
        assert_allclose(rolling(*leading, x, **options), expected, rtol=1e-11, atol=1e-12)


def test_long_series_match_pandas(rng):
    frame = pd.DataFrame(rng.normal(size=(150_000, 2)), columns=["a", "b"])
    expected = (-frame + [0, 1]).clip(lower=0).rolling(252).mean()
    pd.testing.assert_frame_equal(nns.rolling_lpm(1, [0, 1], frame, window=252), expected, rtol=1e-9)
    pd.testing.assert_series_equal(nns.rolling_lpm_var(0.05, 0, frame.a, window=99), frame.a.rolling(99).quantile(0.05))


def test_a_huge_value_leaves_no_trace():
    x = np.array([-1e30, -0.1, 1, 1, 1, -0.3, 1, 1])
    assert nns.rolling_lpm(2, 0, x, window=2)[3:].tolist() == [0, 0, 0.045, 0.045, 0]
    expected = nns.rolling_lpm_var(0.2, 1, x[1:], window=3)[2:]
    assert_allclose(nns.rolling_lpm_var(0.2, 1, x, window=3)[3:], expected, rtol=1e-12)


@given(st.lists(st.integers(0, 500), max_size=6), st.sampled_from([0, 1, 2.5]), st.sampled_from([1e-100, 1, 1e100]))
def test_any_cuts_and_merges_give_the_whole(cuts, degree, unit):
    x, target = np.random.default_rng(1).standard_t(2, (500, 3)) * unit, [[0], [unit]]
    halves = [nns.PartialMoments(target, degrees=[0, 1, 2.5]) for _ in range(2)]
    for place, chunk in enumerate(np.split(x, sorted(cuts))):
        halves[place % 2].update(chunk)
    whole = halves[1].merge(pickle.loads(pickle.dumps(halves[0])))
    assert whole.count.tolist() == [500] * 3
    for name in ("lpm", "upm", "lpm_ratio", "upm_ratio"):
        assert_allclose(getattr(whole, name)(degree), getattr(nns, name)(degree, target, x), rtol=1e-12)


def test_accumulator_takes_scalars_and_keeps_its_size(rng):
    running = nns.PartialMoments([0, 5]).update(1).update(np.float64(2)).update([])
    assert (running.count, running.degrees, running.lpm(1).tolist()) == (2, (0, 1, 2), [0, 3.5])
    size = len(pickle.dumps(running.update(rng.normal(size=100))))
    assert len(pickle.dumps(running.update(rng.normal(size=100_000)))) < size + 100


def test_accumulator_matches_columns_by_name():
    frame = pd.DataFrame({"a": [1, 2, np.nan], "b": [5, 6, 7]})
    running = nns.PartialMoments(pd.Series({"b": 7, "a": 2}), nan_policy="omit").update(frame)
    running.update(frame[["b", "a"]])
    assert running.count.to_dict() == {"a": 4, "b": 6}
    assert running.lpm(1).to_dict() == {"a": 0.5, "b": 1}


def test_a_refused_call_changes_nothing():
    running = nns.PartialMoments(0).update([[1, -1], [-3, 2]])
    before = copy.deepcopy(running)
    for refused in [
        lambda: running.update([[1, 2], [3, np.nan]]),
        lambda: running.update([[1, 2, 3]]),
        lambda: running.merge(nns.PartialMoments(1)),
        lambda: running.merge(nns.PartialMoments(0, degrees=[1])),
        lambda: running.merge(nns.PartialMoments(0).update([1])),
        lambda: running.lpm(3),
        lambda: nns.PartialMoments(0).lpm(1),
        lambda: nns.PartialMoments("mean"),
    ]:
        with pytest.raises(ValueError):  # noqa: PT011
            refused()
    assert (running.count.tolist(), running.lpm(1).tolist()) == (before.count.tolist(), before.lpm(1).tolist())


def test_threads_lose_no_update(rng):
    running, chunk = nns.PartialMoments(0), rng.normal(size=20_000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(running.update, [chunk] * 40))
    assert running.count == 800_000
