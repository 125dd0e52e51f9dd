import itertools

import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from sklearn.datasets import load_diabetes, load_iris

import nns_rs as nns
from support import assert_interruptible

K = np.arange(1.0, 21)
Z = K**2 % 17


def both(result):
    return result.correlation, result.dependence


@st.composite
def pairs(draw, tied=True):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    x, noise = rng.normal(size=(2, draw(st.integers(3, 300))))
    y = draw(st.sampled_from([np.zeros_like, np.sin, np.square, np.negative]))(x) + noise * draw(st.floats(0.01, 2))
    return (x.round(), y.round()) if tied and draw(st.booleans()) else (x, y)


@pytest.mark.parametrize("n", [3, 5, 8, 9, 20, 64, 257, 1000, 9000])
@pytest.mark.parametrize("asymmetric", [False, True])
def test_agrees_with_the_reference(rng, n, asymmetric):
    for x in (rng.normal(size=n), rng.standard_cauchy(n), rng.integers(0, 6, n) * 1.0):
        for y in (rng.normal(size=n), np.sin(3 * x) + rng.normal(size=n) / 5, rng.integers(0, 4, n) * 1.0):
            ours, theirs = nns.dependence(x, y, asymmetric=asymmetric), reference.nns_dep(x, y, asym=asymmetric)
            assert ours.dependence == approx(theirs["Dependence"], abs=1e-12)
            # In small cells every row can disagree, which the reference counts as positive.
            if n >= 1000 and len(set(x)) == len(set(y)) == n:
                assert ours.correlation == approx(theirs["Correlation"], abs=1e-12)


def test_agrees_with_the_reference_on_real_data():
    table = load_diabetes(scaled=False).data[:, [0, 4, 6, 9]]
    ours = nns.dependence_matrix(table, asymmetric=True)
    for i, j in itertools.permutations(range(4), 2):
        assert ours.dependence[i, j] == approx(reference.nns_dep(table[:, i], table[:, j], asym=True)["Dependence"])


def test_known_values():
    assert both(nns.dependence([1, 2, 4, 8, 16], [2, 1, 5, 3, 4])) == approx((0.6646251716,) * 2)
    a, b = np.sqrt(K), 2 + np.sin(K)
    assert both(nns.dependence(a, b, asymmetric=True)) == approx((0.4320503358, 0.8320503358))
    assert both(nns.dependence(b, a, asymmetric=True)) == approx((0.2523618810, 0.4096522277))


def test_the_plot_shows_the_cells():
    a, b = pd.Series(np.sqrt(K), name="$a$"), 2 + np.sin(K)
    ax = nns.dependence(a, b).plot()
    upright, level = (np.array(lines.get_segments())[:, 0] for lines in ax.collections[1:])
    assert np.bincount(np.digitize(a, upright[:, 0])).tolist() == [4, 5, 5, 6]
    assert np.bincount(np.digitize(b, level[:, 1])).tolist() == [3, 6, 6, 5]
    assert ax.get_xlabel() == r"\$a\$"


def test_a_falling_relation_is_negative():
    assert nns.dependence(K**2, -(K**2)).correlation == -1
    x = np.repeat([1, 2, 3], 10)
    assert nns.dependence(x, -x).correlation == -1


def test_rounding_decides_no_sign():
    x, y = np.repeat([1, 2, 3], 12), np.arange(36) ** 3 % 19
    assert nns.dependence(x, y, asymmetric=True).dependence == 0
    assert nns.dependence(x / 10, y, asymmetric=True).dependence == 0


def test_units_and_row_order_do_not_move_iris(rng):
    iris = load_iris().data
    expected = nns.dependence_matrix(iris).dependence
    for same in (iris * 10, iris / 2.54, rng.permutation(iris)):
        assert nns.dependence_matrix(same).dependence == approx(expected, abs=1e-12)


@pytest.mark.parametrize("unit", [1e-170, 1, 1e170])
def test_extreme_units(unit):
    assert nns.dependence(K * unit, Z * unit).dependence == approx(0.735818)


def test_a_constant_scores_zero():
    for x, y in itertools.permutations([K, np.full(20, 0.1), np.zeros(20), K % 2], 2):
        if np.ptp(x) * np.ptp(y) == 0:
            assert both(nns.dependence(x, y)) == both(nns.dependence(x, y, asymmetric=True)) == (0, 0)


@given(pairs())
def test_the_symmetric_result_is_the_larger_direction(pair):
    x, y = pair
    there, back = both(nns.dependence(x, y, asymmetric=True)), both(nns.dependence(y, x, asymmetric=True))
    assert both(nns.dependence(x, y)) == both(nns.dependence(y, x)) == tuple(np.maximum(there, back))
    assert -1 <= there[0] <= 1
    assert 0 <= there[1] <= 1
    assert both(nns.dependence(x[::-1], y[::-1], asymmetric=True)) == approx(there, abs=1e-12)


@given(pairs(tied=False), st.floats(1e-3, 1e3), st.floats(-100, 100))
def test_units_origin_and_the_sign_of_y(pair, scale, shift):
    x, y = pair
    correlation, dependence = both(nns.dependence(x, y, asymmetric=True))
    assert abs(correlation) <= dependence + 1e-15
    assert both(nns.dependence(scale * x + shift, -y, asymmetric=True)) == approx((-correlation, dependence), abs=1e-6)


@pytest.mark.parametrize("slope", [-2.5, 0.3])
def test_a_line_scores_one(rng, slope):
    x = rng.normal(size=500)
    assert both(nns.dependence(x, slope * x + 1)) == (np.sign(slope), 1)
    assert nns.copula(np.c_[x, slope * x + 1]) == 1


@pytest.mark.parametrize(("n", "floor"), [(10, 0.75), (100, 0.60), (1000, 0.33)])
def test_the_documented_floor(rng, n, floor):
    scores = nns.dependence_matrix(rng.normal(size=(n, 60))).dependence
    assert scores[np.triu_indices(60, 1)].mean() == approx(floor, abs=0.02)


@pytest.mark.parametrize("asymmetric", [False, True])
def test_a_matrix_holds_every_pair_with_its_own_rows(rng, asymmetric):
    table = rng.normal(size=(90, 7))
    table[:, 1], table[:, 2] = table[:, 1].round(), table[:, 0] ** 2
    table[:, 3:5][rng.random((90, 2)) < 0.2] = np.nan
    table[4:, 5], table[:, 6] = np.nan, np.nan
    found = nns.dependence_matrix(table, asymmetric=asymmetric, nan_policy="omit", min_periods=5)
    for i, j in np.ndindex(7, 7):
        assert found.counts[i, j] == np.isfinite(table[:, i] + table[:, j]).sum()
        entry = found.correlation[i, j], found.dependence[i, j]
        if found.counts[i, j] < 5:
            assert np.isnan(entry).all()
        elif i == j:
            assert entry == (1, 1)
        else:
            assert entry == both(nns.dependence(table[:, i], table[:, j], asymmetric=asymmetric, nan_policy="omit"))


def test_a_wide_matrix_reaches_every_pair(rng):
    table = rng.normal(size=(12, 200))
    found = nns.dependence_matrix(table, asymmetric=True)
    assert (found.counts == 12).all()
    for i, j in [(0, 199), (198, 199), (181, 90), (180, 181)]:
        assert found.dependence[i, j] == nns.dependence(table[:, i], table[:, j], asymmetric=True).dependence


def test_a_matrix_keeps_names():
    found = nns.dependence_matrix(pd.DataFrame({"k": K, "z": Z}), asymmetric=True)
    assert found.names == ("k", "z")
    assert found.to_frame().loc[("k", "z"), "dependence"] == found.dependence[0, 1] != found.dependence[1, 0]


@pytest.mark.parametrize("function", [nns.dependence_matrix, nns.causation_matrix, nns.copula])
def test_a_vector_or_two_rows_are_refused(function):
    with pytest.raises(ValueError, match="table"):
        function(K)
    with pytest.raises(ValueError, match="at least 3"):
        function(np.eye(2))


def test_too_many_columns_are_refused_at_once():
    with pytest.raises(MemoryError):
        nns.dependence_matrix(np.zeros((3, 400_000)))


def test_ctrl_c_stops_a_matrix(rng):
    table = rng.normal(size=(2000, 2500))
    assert_interruptible(lambda: nns.dependence_matrix(table))
