import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import signal

import nns_rs as nns
from support import r_outputs


# Long series are dealt out to up to eight parts, which are paired if their length is odd.
@pytest.mark.parametrize(
    "n",
    [
        2,
        3,
        97,
        360,
        16_386,
        32_768,
        32_771,
        59_049,
        90_000,
        5 * 8_209,
        7 * 8_400,
        2**19,
        6 * 8_209,
        7 * 8_209,
        8 * 8_209,
    ],
)
@pytest.mark.parametrize(("detrend", "taper"), [(0, 0), (1, 0.3), (None, 1), (None, 0), (0, 0.001)])
def test_it_matches_scipy(rng, n, detrend, taper):
    x = rng.normal(1, 2, n) + np.linspace(0, 3, n)
    removed = {0: "constant", 1: "linear", None: False}[detrend]
    frequencies, power = signal.periodogram(x, fs=4, window=("tukey", taper), detrend=removed)
    ours = nns.periodogram(x, rate=4, detrend=detrend, taper=taper)
    assert_allclose(ours.frequencies, frequencies)
    assert_allclose(ours.power, power, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("n", [113, 114])
def test_smoothing_matches_r(n):
    r = r_outputs("series")
    doubling = np.where(np.arange(1, n // 2 + 1) == n / 2, 1, 2)
    assert_allclose(nns.periodogram(r["x"][:n], detrend=1, spans=(3, 7)).power[1:], doubling * r[f"smoothed_{n}"])


def test_a_tall_peak_does_not_leak_through_a_wide_smoother(rng):
    noise = rng.normal(size=4000)
    tone = 1e7 * np.cos(np.arange(4000) % 20 * np.pi / 10)
    assert_allclose(
        nns.periodogram(noise + tone, spans=301).power[400:], nns.periodogram(noise, spans=301).power[400:], 1e-6
    )


def test_the_worked_example_as_a_table():
    x = np.array([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12])
    power = [0, 39.267090063, 45.5, 0.833333333, 32.166666667, 10.399576604, 6.75]
    assert_allclose(nns.periodogram(np.c_[x, 2 * x + 1e12]).power, np.outer(power, [1, 4]), rtol=1e-9)


@given(st.lists(st.integers(-99, 99), min_size=2, max_size=90), st.floats(0.01, 100))
def test_power_adds_up_to_the_variance(x, rate):
    assert nns.periodogram(x, rate=rate).power.sum() * rate / len(x) == pytest.approx(np.var(x))


@pytest.mark.parametrize("options", [dict(spans=4), dict(spans=1), dict(spans=11), dict(detrend=2), dict(taper=1.1)])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        nns.periodogram(np.arange(10), **options)
