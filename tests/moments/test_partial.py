"""Partial moments of one variable and their inverses."""

import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.datasets import load_diabetes

import nns_rs as nns

V = np.array([1.0, 2, 4, 8, 16])
DEGREES = [0, 0.3, 0.5, 1, 1.5, 2, 3, 4, 7, 20]
samples = st.lists(st.integers(-4000, 4000).map(lambda value: value / 16), min_size=1, max_size=90).map(np.array)
targets = st.integers(-5000, 5000).map(lambda value: value / 16)
degrees = st.sampled_from(DEGREES[:-1])


def obvious(degree, target, x):
    gaps = np.subtract.outer(target, x)
    parts = np.abs(gaps) ** degree
    return np.where(gaps >= 0, parts, 0).mean(axis=-1), np.where(gaps < 0, parts, 0).mean(axis=-1)


@pytest.mark.parametrize("degree", DEGREES)
@pytest.mark.parametrize(("n", "count"), [(7, 1), (300, 5), (300, 200), (70_000, 2)])
def test_formula(rng, degree, n, count):
    x, target = rng.normal(size=n).round(2), rng.normal(size=count).round(2)
    lower, upper = obvious(degree, target, x)
    assert_allclose(nns.lpm(degree, target, x), lower, rtol=1e-12)
    assert_allclose(nns.upm(degree, target, x), upper, rtol=1e-12)
    assert_allclose(nns.lpm_ratio(degree, target, x), lower / (lower + upper), rtol=1e-12)
    assert_allclose(nns.upm_ratio(degree, target, x), upper / (lower + upper), rtol=1e-12)
    assert_allclose(nns.lpm(degree, target[0], x), lower[0], rtol=1e-12)


@pytest.mark.parametrize("name", ["lpm", "upm", "lpm_ratio", "upm_ratio"])
@pytest.mark.parametrize("degree", [0, 0.5, 1, 2, 3])
def test_parity(rng, name, degree):
    for x in (load_diabetes().target, rng.standard_t(3, 500)):
        for target in np.quantile(x, [0.1, 0.5, 0.93]):
            assert_allclose(getattr(nns, name)(degree, target, x), getattr(reference, name)(degree, target, x), 1e-11)


def test_known_values():
    assert (nns.lpm(2, 5, V), nns.upm(2, 5, V)) == (5.2, 26)
    assert nns.lpm_ratio(1, 5, V) == pytest.approx(4 / 11)
    assert [nns.lpm_var(0.25, degree, V) for degree in (0, 1, 2)] == pytest.approx([2, 45 / 11, 5.645797607])
    assert nns.upm_var(0.25, 1, V) == pytest.approx(9)
    assert nns.lpm(2, 100, np.array([-100, 100], dtype=np.int8)) == 20000


def test_many_targets_are_as_accurate_as_one():
    x = [0, 0.001, 1e6, 1e6 + 1, 1e6 + 2]
    for count in (33, 100):
        assert_allclose(nns.lpm(4, np.full(count, 0.002), x), 3.4e-12, rtol=1e-12)


def test_ratios_of_a_point_mass_and_of_tiny_data():
    assert (nns.lpm_ratio(1, 2, [2, 2]), nns.upm_ratio(1, 2, [2, 2])) == (1, 0)
    for unit in (1e-170, 1e170):
        assert nns.lpm_ratio(2, 3 * unit, V * unit) == pytest.approx(nns.lpm_ratio(2, 3, V), rel=1e-13)
        assert nns.lpm_var(0.25, 2, V * unit) == pytest.approx(5.645797607 * unit, rel=1e-9, abs=0)


def test_value_at_risk_has_no_absolute_tolerance():
    assert nns.lpm_var(0.25, 4, V * 1e-4) == pytest.approx(7.075187e-4, rel=1e-6)
    assert nns.lpm_var(0.25, 1.5, V) == pytest.approx(4.968426, abs=1e-6)


@pytest.mark.parametrize("levels", [[0.03], [0.2, 0.999], np.linspace(0, 1, 21)])
@pytest.mark.parametrize("n", [2, 501, 80_000])
def test_value_at_risk_is_the_quantile_and_the_expectile(rng, levels, n):
    x = rng.standard_t(2, n).round(3)
    assert_allclose(nns.lpm_var(levels, 0, x), np.quantile(x, levels), rtol=1e-12, atol=1e-14)
    some = np.asarray(levels)[::4]
    assert_allclose(nns.lpm_var(levels, 1, x)[::4], [stats.expectile(x, level) for level in some], 1e-9, 1e-12)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_value_at_risk_parity(degree):
    x = load_diabetes().target
    for level in (0.05, 0.5, 0.8):
        assert nns.lpm_var(level, degree, x) == pytest.approx(reference.lpm_var(level, degree, x), rel=1e-6)
        assert nns.upm_var(level, degree, x) == pytest.approx(reference.upm_var(level, degree, x), rel=1e-6)


def test_targets_broadcast_against_columns(rng):
    x = rng.normal(size=(50, 3))
    each = np.array([[nns.lpm(2, target, column) for column in x.T] for target in (-1.0, 0.0, 1.0)])
    assert_allclose(nns.lpm(2, 0, x), each[1])
    assert_allclose(nns.lpm(2, [-1, 0, 1], x), np.diag(each))
    assert_allclose(nns.lpm(2, [[-1], [0], [1]], x), each)
    assert nns.lpm(2, np.zeros((4, 2)), x[:, 0]).shape == (4, 2)
    assert nns.lpm_var([0.1, 0.2], 1, x).shape == (2, 3)
    with pytest.raises(ValueError, match="2 values for 3 columns"):
        nns.lpm(2, [0, 1], x)
    with pytest.raises(ValueError, match="between 0 and 1"):
        nns.lpm_var(5, 0, V)


def test_labels_come_out_and_match_targets(rng):
    frame = pd.DataFrame(rng.normal(size=(40, 3)), columns=list("abc"))
    found = nns.lpm(2, frame.mean()[::-1], frame)
    pd.testing.assert_series_equal(found, nns.lpm(2, "mean", frame))
    assert list(found.index) == list(nns.lpm_var([0.1, 0.9], 0, frame).columns) == list("abc")
    with pytest.raises(ValueError, match="target lacks columns that are needed: 'c'"):
        nns.lpm(2, frame.mean().rename({"c": "d"}), frame)


def test_benchmark_and_omitted_values(rng):
    x, rate = rng.normal(size=(5000, 3)), rng.normal(size=5000)
    assert_allclose(nns.upm(1, "mean", x, benchmark=rate), nns.upm(1, "mean", x - rate[:, None]))
    gappy = np.array([[np.nan, 3], [1, np.nan], [2, np.nan]])
    assert_allclose(nns.lpm(1, 4, gappy, nan_policy="omit"), [2.5, 1])
    assert_allclose(nns.lpm_var(1, 1, gappy, nan_policy="omit"), [2, 3])
    with pytest.raises(ValueError, match="at least 1 value"):
        nns.lpm(1, 4, gappy[1:], nan_policy="omit")
    with pytest.raises(ValueError, match="position 1"):
        nns.lpm(0, 2, [1, np.nan, 3])


@given(samples, targets)
def test_identities(x, target):
    assert nns.lpm(0, target, x) + nns.upm(0, target, x) == pytest.approx(1)
    assert nns.upm(1, target, x) - nns.lpm(1, target, x) == pytest.approx(x.mean() - target)
    assert nns.lpm(2, "mean", x) + nns.upm(2, "mean", x) == pytest.approx(x.var())
    assert nns.lpm_ratio(1, "mean", x) == pytest.approx(0.5 if np.ptp(x) else 1)


@given(samples, degrees, st.lists(targets, min_size=2, max_size=70).map(sorted))
def test_monotone_and_complementary(x, degree, ascending):
    lower, upper = nns.lpm(degree, ascending, x), nns.upm(degree, ascending, x)
    assert lower[0] >= 0
    assert (np.diff(lower) >= 0).all()
    assert (np.diff(upper) <= 0).all()
    assert_allclose(nns.lpm_ratio(degree, ascending, x) + nns.upm_ratio(degree, ascending, x), 1)


@given(samples, degrees, targets, st.sampled_from([0.25, 3, 1024]), targets, st.floats(0, 1))
def test_affine_maps_order_and_reflection(x, degree, target, slope, shift, level):
    mapped, moved = slope * x[::-1] + shift, slope * target + shift
    assert nns.lpm(degree, moved, mapped) == pytest.approx(slope**degree * nns.lpm(degree, target, x))
    assert nns.lpm_ratio(degree, moved, mapped) == pytest.approx(nns.lpm_ratio(degree, target, x))
    expected = slope * nns.lpm_var(level, degree, x) + shift
    assert nns.lpm_var(level, degree, mapped) == pytest.approx(expected, abs=1e-9 * slope)
    if degree > 0:
        assert nns.lpm(degree, target, x) == pytest.approx(nns.upm(degree, -target, -x))


@given(samples.filter(np.ptp), st.sampled_from(DEGREES[2:]), st.lists(st.floats(0.01, 0.99), min_size=1, max_size=6))
def test_value_at_risk_inverts_the_ratio(x, degree, levels):
    assert_allclose(nns.lpm_ratio(degree, nns.lpm_var(levels, degree, x), x), levels, atol=1e-7)
