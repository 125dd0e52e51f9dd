"""Moments, centres, distribution functions and rescalings."""

import nns as reference
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.datasets import load_diabetes

import nns_rs as nns

V, Y = np.array([1.0, 2, 4, 8, 16]), [2, 1, 5, 3, 4]
samples = st.lists(st.integers(-4000, 4000).map(lambda value: value / 16), min_size=1, max_size=200).map(np.array)


@pytest.mark.parametrize("population", [True, False])
@pytest.mark.parametrize("origin", [0, 1e9])
def test_moments_match_scipy(rng, population, origin):
    x = np.round(rng.exponential(size=(70_000, 2)) * 2**20) / 2**20
    x[:40_000] += 3
    found = nns.moments(x + origin, population=population)
    assert_allclose(found.mean, x.mean(axis=0) + origin, rtol=1e-14)
    assert_allclose(found.variance, x.var(axis=0, ddof=int(not population)), rtol=1e-12)
    assert_allclose(found.skewness, stats.skew(x, bias=population), rtol=1e-10)
    assert_allclose(found.kurtosis, stats.kurtosis(x, bias=population), rtol=1e-10)


def test_moments_of_data_that_mislead_a_guess_at_the_mean(rng):
    x = rng.normal(size=6100)
    x[::100] = 1e6
    assert nns.moments(x).kurtosis == pytest.approx(stats.kurtosis(x), rel=1e-12)
    assert nns.moments(np.full(6100, 0.1)).variance == 0


def test_moments_parity_and_differences():
    x = load_diabetes().target
    assert_allclose(nns.moments(x).to_frame().iloc[0], list(reference.nns_moments(x).values()))
    assert nns.moments(V, population=False).skewness == pytest.approx(1.325315)
    constant = nns.moments([0.1] * 3)
    assert (constant.mean, constant.variance) == (0.1, 0)
    assert np.isnan([constant.skewness, constant.kurtosis]).all()


def test_moments_survive_any_unit(rng):
    x = rng.exponential(size=5000)
    x[:2500] = 0
    for unit in (1e-150, 1e150):
        assert nns.moments(x * unit).kurtosis == pytest.approx(nns.moments(x).kurtosis, rel=1e-12)


@pytest.mark.parametrize("n", [1, 3, 4, 5, 50, 101, 400, 4097, 30_000, 300_001])
def test_gravity_parity(rng, n):
    normal = rng.normal(size=n)
    for x in (normal, normal.round(1), np.sort(normal), rng.exponential(size=n), rng.standard_t(2, n)):
        assert nns.gravity(x) == pytest.approx(reference.nns_gravity(x), rel=1e-10)


def smoothed_histogram(x):
    """The bin width, the counts and their smoothed heights, for an even number of values."""
    lower, upper = np.sort(x)[[len(x) // 4 - 1, 3 * len(x) // 4 - 1]]
    width = (upper - lower) * (1 / np.sqrt(len(x)))
    counts = np.bincount(((x - x.min()) / width).astype(int))
    return width, counts, np.convolve(np.pad(counts, 3, "reflect"), [1, 2, 3, 4, 3, 2, 1], "valid")


def obvious_peaks(x):
    width, counts, heights = smoothed_histogram(x)
    peaks = [j for j in range(3, len(counts) - 3) if (heights[j - 3 : j + 4] < heights[j]).sum() == 6]
    if heights.max() > heights[peaks].max():
        peaks = sorted([*peaks, heights.argmax()])
    near = [np.arange(max(j - 3, 0), min(j + 4, len(counts))) for j in peaks]
    return np.array([x.min() + width * np.average(bins, weights=counts[bins]) for bins in near]), heights[peaks]


@pytest.mark.parametrize("n", [400, 5000, 100_000])
def test_mode_formula(rng, n):
    for x in (rng.normal(size=n), rng.exponential(size=n), rng.standard_t(3, n)):
        values, heights = obvious_peaks(x)
        assert_allclose(nns.modes(x), values, rtol=1e-9)
        assert nns.mode(x) == pytest.approx(values[heights.argmax()])


def test_mode_is_the_reference_s_unless_the_top_is_flat_or_at_an_end(rng):
    plain = []
    for x in rng.normal(size=(200, 200)):
        _, _, heights = smoothed_histogram(x)
        if (heights == heights.max()).sum() == 1 and 3 <= heights.argmax() < len(heights) - 3:
            plain.append(x)
    assert len(plain) > 150
    assert_allclose(nns.mode(np.transpose(plain)), [reference.nns_mode(x, multi=False) for x in plain])


def test_known_centres():
    assert (nns.gravity(V), nns.gravity(-V), nns.mode(V)) == pytest.approx((3.795539848, -6.862456598, 1.857159391))
    assert nns.gravity([-1000, *range(1, 12)]) == pytest.approx(-36.63166032)
    assert nns.mode([0] * 10 + [1, 1, 2, 3]) == 0
    assert nns.mode([1, 2, 2, 3, 4, 1e12]) == pytest.approx(1.816497)
    assert nns.mode([3e9, 3e9, 3e9, 1], discrete=True) == 3e9
    assert nns.modes([1, 5], discrete=True).tolist() == [1, 5]
    assert nns.gravity([2.4] * 4, discrete=True) == 2


def test_mode_finds_a_top_at_an_end(rng):
    assert np.median(nns.mode(rng.exponential(size=(100, 300)))) < 0.25


@given(samples, st.sampled_from([0.25, 1024]), st.integers(-99, 99))
def test_centres_stay_in_range_and_follow_affine_maps(x, slope, shift):
    for centre in (nns.gravity, nns.mode):
        assert x.min() <= centre(x) <= x.max()
        assert centre(slope * x[::-1] + shift) == pytest.approx(slope * centre(x) + shift, abs=1e-9 * slope)
    assert (np.diff(nns.modes(x)) > 0).all()


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_cdf_is_the_ratio(rng, degree):
    x = rng.normal(size=300).round(1)
    found = nns.cdf(x, degree=degree)
    assert_allclose(found.points, np.sort(x))
    assert_allclose(found.values, [reference.lpm_ratio(degree, point, x) for point in found.points], atol=1e-14)
    assert_allclose(nns.cdf(x, degree=degree, kind="survival").values, 1 - found.values, atol=1e-14)
    assert nns.cdf(x, degree=degree, at=[99, -99]).values.tolist() == [1, 0]
    table = rng.normal(size=(150, 3))
    expected = [reference.co_lpm_nd(table, row, degree) for row in table]
    assert_allclose(nns.cdf(table, degree=degree).values, expected, atol=1e-14)


def test_where_the_cdf_differs():
    assert_allclose(nns.cdf(V + 1e9, degree=2).values, nns.cdf(V, degree=2).values)
    assert nns.cdf(V, at=[4, 16], kind="cumulative_hazard").values == pytest.approx([-np.log(0.4), np.inf])
    assert_allclose(nns.cdf(np.column_stack([V] * 3), kind="survival").values, [0.8, 0.6, 0.4, 0.2, 0])
    assert_allclose(nns.cdf(np.column_stack([V, Y]), at=[2, 1], kind="cumulative_hazard").values, -np.log(0.6))


def test_cdf_matches_points_by_name():
    frame = pd.DataFrame({"v": V, "y": Y})
    found = nns.cdf(frame, at=frame[["y", "v"]])
    assert_allclose(found.values, nns.cdf(frame).values)
    assert list(found.to_frame()) == ["v", "y", "cdf"]


def test_rescale(rng):
    x = rng.lognormal(size=500)
    assert_allclose(nns.rescale(x, low=-3, high=7), reference.nns_rescale(x, -3, 7))
    flipped = nns.rescale(x, low=0.7, high=0.1)
    assert (flipped[x.argmin()], flipped[x.argmax()]) == (0.7, 0.1)
    assert nns.rescale([3, 3], low=1, high=2).tolist() == [1.5, 1.5]
    assert nns.rescale_risk_neutral(x, spot=90, rate=0.05, maturity=2).mean() == pytest.approx(90 * np.exp(0.1))
    assert nns.rescale_risk_neutral(x, spot=90, rate=0.05, discounted=True).mean() == pytest.approx(90)
    with pytest.raises(ValueError, match="positive mean"):
        nns.rescale_risk_neutral(-x, spot=1)


def test_rescale_gives_back_its_container():
    given, expected = {"a": [2, 4, 10], "b": [1, 0, 1]}, {"a": [0, 0.25, 1], "b": [1.0, 0, 1]}
    pd.testing.assert_frame_equal(nns.rescale(pd.DataFrame(given, index=[7, 8, 9])), pd.DataFrame(expected, [7, 8, 9]))
    assert nns.rescale(pl.DataFrame(given)).to_dict(as_series=False) == expected
    assert nns.rescale(pa.table(given)).to_pydict() == expected
    assert nns.rescale(pl.Series("a", given["a"])).name == "a"
