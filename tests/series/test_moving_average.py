import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nns_rs as nns
from support import r_outputs


def obvious(x, weights, sides, circular):
    m, ahead = len(weights), len(weights) // 2 if sides == 2 else 0
    padded = np.pad(x, m, mode="wrap") if circular else np.pad(x, m, constant_values=np.nan)
    return np.convolve(padded, weights)[m + ahead : m + ahead + len(x)]


@pytest.mark.parametrize(("n", "m"), [(1, 1), (7, 7), (8, 8), (9, 5), (100, 70), (20_000, 17), (9000, 193), (300, 300)])
@pytest.mark.parametrize("sides", [1, 2])
@pytest.mark.parametrize("circular", [False, True])
def test_it_is_a_convolution(rng, n, m, sides, circular):
    x, weights = rng.normal(size=n), rng.normal(size=m)
    for window, spelt in [(m, np.full(m, 1 / m)), (weights, weights)]:
        found = nns.moving_average(x, window, sides=sides, circular=circular)
        assert_allclose(found, obvious(x, spelt, sides, circular), atol=1e-12)


@pytest.mark.parametrize(("n", "m"), [(9000, 9000), (30_000, 8200), (40_001, 20_000)])
@pytest.mark.parametrize("scale", [1, 1e304])
def test_a_window_near_the_length_of_a_long_series(rng, n, m, scale):
    x, weights = rng.normal(size=n), rng.normal(size=m) / m**0.5
    for window, spelt in [(m, np.full(m, 1 / m)), (weights, weights)]:
        found = nns.moving_average(x * scale, window, circular=True)
        assert_allclose(found / scale, obvious(x, spelt, 2, True), atol=1e-12)


def test_it_matches_r_and_the_worked_example():
    r = r_outputs("series")
    assert_allclose(nns.moving_average(r["x"][:20], [1, -2, 0.5, 4], circular=True), r["filter"])
    assert_array_equal(nns.moving_average([3, 1, 4, 1, 5], [1, 10, 100, 1000]), [np.nan, 3141, 1415, np.nan, np.nan])


@pytest.mark.parametrize("window", [50, np.full(64, 1 / 64)])
def test_a_spike_leaves_no_trace(rng, window):
    x = rng.uniform(1, 2, 2000)
    spiked = np.r_[x[:30], 1e18, x[31:]]
    assert_array_equal(nns.moving_average(spiked, window)[100:], nns.moving_average(x, window)[100:])


@given(st.lists(st.floats(-9, 9), min_size=6, max_size=60), st.lists(st.floats(-9, 9), min_size=1, max_size=6))
def test_a_circular_filter_is_linear_and_keeps_the_sum(x, weights):
    def filtered(values):
        return nns.moving_average(values, weights, circular=True)

    x, y = np.array(x), np.arange(len(x))
    assert filtered(x).sum() == pytest.approx(sum(weights) * x.sum(), abs=1e-9)
    assert_allclose(filtered(2 * x + y), 2 * filtered(x) + filtered(y), atol=1e-9)


def test_a_frame_keeps_its_labels(rng):
    frame = pd.DataFrame(rng.normal(size=(30, 2)), columns=["a", "b"], index=pd.date_range("2020", periods=30))
    pd.testing.assert_frame_equal(nns.moving_average(frame, 4, sides=1), frame.rolling(4).mean())


@pytest.mark.parametrize("window", [0, 4, [], [1, np.nan], 2.5, True])
def test_a_bad_window_is_refused(window):
    with pytest.raises((ValueError, TypeError), match="window"):
        nns.moving_average([1, 2, 3], window)
