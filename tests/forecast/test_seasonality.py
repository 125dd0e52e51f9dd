import nns as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from statsmodels.datasets import elnino, sunspots

import nns_rs as nns
from obvious_forecast import season_of

V = [12, 20, 15, 9, 14, 23, 17, 10, 15, 27, 19, 13, 18, 29, 22, 14]
SERIES = {
    "sunspots": sunspots.load_pandas().data["SUNACTIVITY"].to_numpy(),
    "sea temperatures": elnino.load_pandas().data.to_numpy()[:, 1:].ravel(),
    "noise": np.random.default_rng(1).normal(5, 1, 3001),
}


@pytest.mark.parametrize("name", SERIES)
@pytest.mark.parametrize(("modulo", "only"), [(None, True), ([12], True), ([5, 7], False)])
def test_agrees_with_the_reference(name, modulo, only):
    ours = nns.seasonality(SERIES[name], modulo=modulo, modulo_only=only)
    theirs = reference.nns_seas(SERIES[name], modulo=modulo, mod_only=only)["all.periods"]
    expected = dict(zip(theirs["Period"].tolist(), theirs["Coefficient.of.Variation"], strict=True))
    found = dict(zip(ours.periods.tolist(), ours.scores, strict=True))
    # Period 1 begins with the whole series, so in the reference rounding decides whether it passes, and so
    # whether each modulus is listed as its multiple.
    undecided = dict.fromkeys([1, *(modulo or ())], 0)
    assert found | undecided == approx(expected | undecided, rel=1e-9)
    assert (np.diff(ours.scores) >= -1e-9 * ours.scores[1:]).all()
    assert ours.best == theirs["Period"][0]


def test_known_values():
    found = nns.seasonality(V)
    assert (found.periods.tolist(), found.best, found.season) == ([4], 4, 4)
    assert (found.scores[0], found.baseline) == approx((0.1778308587, 0.3326318606))


def test_period_one_passes_whatever_the_rounding():
    assert all(1 in nns.seasonality(SERIES["sunspots"] * unit).periods for unit in (0.1, 1, 3, 7))


def test_short_constant_and_centred_series():
    assert nns.seasonality([1, 5, 2, 4]).periods.tolist() == [1]
    assert nns.seasonality([6, -1, -2, -3] * 6).best == 4
    constant = nns.seasonality([0.1] * 12)
    assert (constant.periods.tolist(), constant.baseline, constant.season) == ([1, 2, 3, 4, 5], 0, 1)


@given(st.lists(st.integers(-3, 9), min_size=2, max_size=60), st.floats(1e-200, 1e200))
def test_no_scale_changes_the_periods(x, scale):
    assert nns.seasonality(np.multiply(x, scale)).periods.tolist() == nns.seasonality(x).periods.tolist()


@given(st.integers(0, 2**32), st.integers(2, 130), st.integers(2, 30), st.floats(0, 2), st.floats(0, 1))
def test_the_season_follows_its_formula(seed, n, period, strength, wander):
    rng = np.random.default_rng(seed)
    x = strength * np.resize(rng.normal(size=period), n) + rng.normal(size=n) + wander * rng.normal(size=n).cumsum()
    assert nns.seasonality(x).season == season_of(x)


def test_the_season_sees_through_a_trend(rng):
    time = np.arange(120)
    found = [nns.seasonality(100 + time + 10 * np.sin(np.pi * time / 6) + rng.normal(0, 2, 120)) for _ in range(40)]
    assert {each.season for each in found} == {12}
    assert not any(each.best % 12 == 0 for each in found)


@pytest.mark.parametrize("n", [20, 60, 300])
def test_noise_and_walks_seldom_have_a_season(rng, n):
    noise = rng.normal(size=(300, n))
    for series in (noise, noise.cumsum(axis=1)):
        assert np.mean([nns.seasonality(x).season > 1 for x in series]) < 0.1
