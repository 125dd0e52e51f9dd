"""Matching the ends of a series, and taking out its spikes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.fft import next_fast_len

import nns_rs as nns


@given(st.integers(40, 130), st.integers(1, 2), st.floats(0.15, 0.5), st.booleans())
def test_match_endpoints_searches_every_segment(n, columns, trim, is_tied):
    table = np.random.default_rng(n).normal(size=(n, columns))
    table = np.round(table) / 10 if is_tied else table

    def mismatch(start, length):
        jump, second = (table[start + length :][:2] - table[start:][:2]) / table.std(axis=0)
        return np.sqrt(np.sum(jump**2 + (second - jump) ** 2))

    lengths = [length for length in range(n - int(trim * n), n - 1) if next_fast_len(length) == length]
    tried = [
        (round(mismatch(start, length), 10), -length, start) for length in lengths for start in range(n - 1 - length)
    ]
    least, shortness, start = min(tried)
    found = nns.match_endpoints(table, trim=trim)
    assert (found.start, found.stop) == (start, start - shortness)
    assert_allclose(found.mismatch, least, atol=1e-10)
    assert_array_equal(found.values, table[found.start : found.stop])


@pytest.mark.parametrize(("n", "trim"), [(15, 0.1), (100, 0), (100, 0.6)])
def test_match_endpoints_needs_a_length_to_choose(n, trim):
    with pytest.raises(ValueError, match="trim"):
        nns.match_endpoints(np.arange(n), trim=trim)


@given(st.integers(0, 99), st.sampled_from([3, 5, 9, 103, 201]), st.floats(0.2, 6), st.booleans())
def test_despike_is_a_hampel_filter(seed, window, threshold, is_tied):
    x = np.random.default_rng(seed).standard_t(2, 201)
    x = np.round(x) if is_tied else x
    windows = np.lib.stride_tricks.sliding_window_view(x, window)[
        np.clip(np.arange(201) - window // 2, 0, 201 - window)
    ]
    medians = np.median(windows, axis=1)
    local = 1.4826 * np.median(np.abs(windows - medians[:, None]), axis=1)
    spikes = np.abs(x - medians) > threshold * np.maximum(local, np.sqrt(np.pi) / 2 * np.abs(np.diff(x)).mean())
    found = nns.despike(x, window=window, threshold=threshold)
    assert_array_equal(found.spikes, np.flatnonzero(spikes))
    assert_array_equal(found.values, np.where(spikes, medians, x))


def test_despike_leaves_noise_and_chaos_alone(rng):
    orbits = [system(5000)[:, 0] for system in (nns.henon, nns.lorenz, nns.rossler)]
    for x in (rng.normal(size=20_000), nns.mackey_glass(5000), np.ones(9), *orbits):
        assert len(nns.despike(x).spikes) == 0


def test_labels_come_out_again():
    x = pd.Series([1.0, 2.0] * 10, pd.date_range("2020-01-01", periods=20), name="volts")
    segment = nns.match_endpoints(x)
    pd.testing.assert_frame_equal(segment.to_frame(), x.iloc[segment.start : segment.stop].to_frame())
    spiked, expected = x.copy(), x.copy()
    spiked.iloc[10], expected.iloc[10] = 40, 2
    pd.testing.assert_frame_equal(nns.despike(spiked).to_frame(), expected.to_frame())
