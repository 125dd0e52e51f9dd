import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import nns_rs as nns

K = np.arange(1.0, 21)


@pytest.mark.parametrize("shape", [(7, 2), (50, 3), (1000, 2), (5000, 10), (200, 25), (60, 70)])
@pytest.mark.parametrize("continuous", [True, False])
def test_agrees_with_the_reference(rng, shape, continuous):
    table = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    for target in (None, rng.normal(size=shape[1]) / 4):
        ours = nns.copula(table, target="mean" if target is None else target, continuous=continuous)
        assert ours == approx(reference.nns_copula(table, target=target, continuous=continuous), abs=1e-12)


def test_known_values():
    a, b = np.sqrt(K), 2 + np.sin(K)
    assert nns.copula(np.c_[a, b]) == approx(0.4358444907)
    assert nns.copula(np.c_[a, a, b]) == approx(0.4280515793)
    assert nns.copula(np.c_[a, a, b], continuous=False) == approx(0.4472135955)


def test_a_value_on_the_mean_stays_there():
    x = np.arange(1.0, 22)
    table = np.c_[x, x, np.sin(x) + x / 5]
    assert nns.copula(table) == approx(0.957573)
    assert nns.copula((table - table.min(0)) / np.ptp(table, axis=0)) == approx(0.957573)


def test_constant_columns_are_dropped_with_their_targets():
    assert nns.copula(np.c_[K, np.ones(20)]) == 0
    table = np.c_[np.ones(20), K, np.sin(K)]
    assert nns.copula(table, target=[5, 8, 0]) == nns.copula(table[:, 1:], target=[8, 0])


def test_only_pure_pairs_throughout_give_one():
    assert nns.copula(np.c_[K, -K, K**2 % 17]) == approx(0.577, abs=5e-4)
    x = np.array([0, 1, 1, 1, 1, 1])
    for table in (np.c_[x, x, -x], np.c_[K, -K, K, -K], np.c_[K[:5], K[:5], K[:5]]):
        assert nns.copula(table) == 1


def test_many_columns_neither_overflow_nor_underflow(rng):
    table = rng.normal(size=(100, 120))
    for unit in (0.001, 1000):
        assert nns.copula(table * unit) == approx(nns.copula(table), abs=1e-12)
    # The product of 2,000 deviations is far below the least float, yet all the weight is in the mixed rows.
    assert nns.copula(rng.normal(size=(100, 2000))) < 0.05


def test_targets():
    table = np.c_[K, np.sin(K)]
    assert nns.copula(table, target=0.5) == nns.copula(table, target=[0.5, 0.5])
    for wrong in ([1, 2, 3], [], [[1, 2], [3, 4]], [1, np.nan], "median"):
        with pytest.raises(ValueError, match="target"):
            nns.copula(table, target=wrong)
    with pytest.raises(ValueError, match="2 columns"):
        nns.copula(K[:, None])


def test_a_labelled_target_is_matched_by_name():
    frame = pd.DataFrame({"a": K, "b": np.sin(K)})
    assert nns.copula(frame, target=pd.Series({"b": 0.2, "a": 7})) == nns.copula(frame, target=[7, 0.2])


def test_omit_drops_whole_rows(rng):
    table = rng.normal(size=(40, 3))
    gapped = table.copy()
    gapped[0, 1] = np.nan
    assert nns.copula(gapped, nan_policy="omit") == nns.copula(table[1:])


@given(st.integers(0, 2**32), st.integers(3, 400), st.integers(2, 12))
def test_order_units_and_origin_do_not_matter(seed, n, p):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(n, p)).round(1)
    expected = nns.copula(table)
    assert 0 <= expected <= 1
    moved = rng.permutation(rng.permutation(table), axis=1) * rng.uniform(0.1, 10, p) + rng.normal(size=p)
    assert nns.copula(moved) == approx(expected, abs=1e-7)


@given(st.integers(0, 2**32), st.integers(3, 8))
def test_one_cell_is_the_copula(seed, n):
    table = np.random.default_rng(seed).normal(size=(n, 2))
    assert nns.dependence(*table.T, asymmetric=True).dependence == approx(nns.copula(table))
