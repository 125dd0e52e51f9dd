"""Partial moments of pairs, of many variables, and their matrices."""

import nns as reference
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes

import nns_rs as nns

V, Y = [1, 2, 4, 8, 16], [2, 1, 5, 3, 4]
PAIRS = {"co_lpm": (0, 0), "co_upm": (1, 1), "d_lpm": (1, 0), "d_upm": (0, 1)}
JOINT = (nns.co_lpm_nd, nns.co_upm_nd, nns.dpm_nd)
tables = arrays(float, st.tuples(st.integers(2, 30), st.integers(2, 4)), elements=st.integers(-9, 9))


def parts(degree, target, x):
    raised = np.abs(x - target) ** degree
    return np.where(x <= target, raised, 0), np.where(x > target, raised, 0)


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize(("degree", "degree_y"), [(0, 0), (1, 1), (2, 2), (0, 2), (0.5, 1), (3, 1.7)])
@pytest.mark.parametrize(("n", "count"), [(9, 1), (400, 150), (70_000, 1)])
def test_pair_formula(rng, name, degree, degree_y, n, count):
    (x, y), (s, t) = rng.normal(size=(2, n)).round(1), rng.normal(size=(2, count, 1)).round(1)
    side_x, side_y = PAIRS[name]
    expected = (parts(degree, s, x)[side_x] * parts(degree_y, t, y)[side_y]).mean(axis=1, keepdims=True)
    assert_allclose(getattr(nns, name)(degree, s, t, x, y, degree_y=degree_y), expected, rtol=1e-12)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_parity(degree):
    table = load_diabetes().data[:, [0, 2, 3, 4]]
    x, y, target = table[:, 1], table[:, 2], table.mean(axis=0)
    assert_allclose(nns.co_lpm(degree, 0, 0.01, x, y), reference.co_lpm(degree, x, y, 0, 0.01))
    assert_allclose(nns.co_upm(degree, 0, 0.01, x, y), reference.co_upm(degree, x, y, 0, 0.01))
    assert_allclose(nns.d_lpm(degree, 0, 0.01, x, y, degree_y=1), reference.d_lpm(1, degree, x, y, 0, 0.01))
    assert_allclose(nns.d_upm(degree, 0, 0.01, x, y, degree_y=1), reference.d_upm(degree, 1, x, y, 0, 0.01))
    for normalize in (False, True):
        for function in JOINT:
            expected = getattr(reference, function.__name__)(table, target, degree, norm=normalize)
            assert_allclose(function(degree, target, table, normalize=normalize), expected)
        ours = nns.pm_matrix(degree, target, table, ddof=int(degree > 0), normalize=normalize)
        theirs = reference.pm_matrix(degree, degree, target, table, True, normalize)
        for field, key in zip([*PAIRS, "covariance"], ["clpm", "cupm", "dlpm", "dupm", "cov.matrix"], strict=True):
            assert_allclose(getattr(ours, field), theirs[key], atol=1e-15)


def test_known_values():
    assert (nns.co_lpm(1, 4, 3, V, Y), nns.co_upm(1, 4, 3, V, Y)) == (1.4, 2.4)
    assert nns.d_upm(0.5, 8, 3, V, Y, degree_y=1) == pytest.approx(0.8)
    assert [function(0, [2, 2], [[1, 1], [2, 2], [3, 3]]) for function in JOINT] == pytest.approx([2 / 3, 1 / 3, 0])


@pytest.mark.parametrize("name", PAIRS)
def test_plain_arrays_and_lists_give_one_answer_and_one_error(name):
    x, y, function = np.array(V, float), np.array(Y, float), getattr(nns, name)
    assert function(1.5, 4, 3.0, x, y) == function(1.5, 4, 3.0, x.tolist(), y.tolist())
    with pytest.raises(ValueError, match="same length"):
        function(1, 4, 3, x, y[1:])
    with pytest.raises(ValueError, match="target_y"):
        function(1, 4, np.nan, x, y)


def test_work_that_would_take_hours_is_refused():
    x = np.arange(4e6)
    table = np.column_stack([x, -x])
    for attempt in [
        lambda: nns.lpm(1.5, x, x),
        lambda: nns.co_lpm(1, x, x, x, x),
        lambda: nns.co_lpm_nd(1, table, table),
        lambda: nns.cdf(x, degree=0.5),
        lambda: nns.cdf(table, kind="hazard"),
    ]:
        with pytest.raises(ValueError, match="the limit is 1e13"):
            attempt()


def test_value_at_risk_that_would_take_hours_is_refused():
    x = np.arange(7e6)
    with pytest.raises(ValueError, match="the limit is 1e13"):
        nns.rolling_lpm_var(0.05, 1, x, window=3_500_000)
    with pytest.raises(ValueError, match="the limit is 1e12"):
        nns.rolling_upm_var(0.05, 1.5, x, window=200_000)
    with pytest.raises(ValueError, match="the limit is 1e12"):
        nns.lpm_var(np.linspace(0, 1, 200_000), 1.5, x)


def test_pair_targets_broadcast_and_rows_are_omitted():
    grid = nns.co_lpm(1, [[4], [8]], [3, 4, 5], V, Y)
    assert_allclose(grid, [[nns.co_lpm(1, s, t, V, Y) for t in (3, 4, 5)] for s in (4, 8)])
    assert_allclose(nns.co_lpm(1, "mean", [3, 4], V, Y), nns.co_lpm(1, 6.2, [3, 4], V, Y))
    assert nns.co_lpm(1, 4, 3, [*V, np.nan], [*Y, 0], nan_policy="omit") == 1.4
    with pytest.raises(ValueError, match="do not broadcast"):
        nns.co_lpm(1, [1, 2, 3], [1, 2], V, Y)


@pytest.mark.parametrize("degree", [0, 0.5, 1, 2])
@pytest.mark.parametrize(("columns", "count"), [(2, 300), (3, 1), (5, 300)])
def test_joint_formula(rng, degree, columns, count):
    x, targets = rng.normal(size=(1100, columns)).round(1), rng.normal(size=(count, 1, columns)).round(1)
    weights = (np.abs(x - targets) ** degree).prod(axis=2)
    lower, upper = (x <= targets).all(axis=2), (x > targets).all(axis=2)
    for function, kind in zip(JOINT, (lower, upper, ~lower & ~upper), strict=True):
        assert_allclose(function(degree, targets[:, 0], x), (weights * kind).mean(axis=1), rtol=1e-11, atol=1e-15)


def test_normalised_weights_survive_any_unit(rng):
    x = rng.normal(size=(200, 1)) + 0.1 * rng.normal(size=(200, 40))
    for unit in (1e-170, 1e170):
        assert_allclose(nns.co_lpm_nd(2, 0, x * unit, normalize=True), nns.co_lpm_nd(2, 0, x, normalize=True))
        assert_allclose(
            nns.pm_matrix(2, 0, x * unit, normalize=True).d_lpm, nns.pm_matrix(2, 0, x, normalize=True).d_lpm
        )


@pytest.mark.parametrize(("degree", "upper_degree"), [(0, 0), (1, 1), (2, 0.5), (0, 1)])
@pytest.mark.parametrize("shape", [(3000, 11), (70, 150), (600, 170), (3, 1), (300, 5), (64, 20), (65, 21), (2049, 33)])
@pytest.mark.parametrize("order", "CF")
def test_matrix_formula(rng, degree, upper_degree, shape, order):
    x = rng.normal(size=shape).round(1).copy(order)
    sides = parts(degree, 0.1, x)[0], parts(upper_degree, 0.1, x)[1]
    found = nns.pm_matrix(degree, 0.1, x, upper_degree=upper_degree, ddof=2)
    for name, (first, second) in PAIRS.items():
        assert_allclose(getattr(found, name), sides[first].T @ sides[second] / (len(x) - 2), rtol=1e-12)


def test_matrix_omits_pair_by_pair(rng):
    frame = pd.DataFrame(rng.normal(size=(60, 3)), columns=list("abc"))
    frame.loc[:40, "a"] = frame.loc[38:, "b"] = frame.loc[::7, "c"] = np.nan
    found = nns.pm_matrix(1, "mean", frame, nan_policy="omit", min_periods=2)
    assert_allclose(found.counts, frame.notna().T.astype(int) @ frame.notna().astype(int))
    expected = nns.d_lpm(1, frame.a.mean(), frame.c.mean(), frame.a, frame.c, nan_policy="omit")
    assert found.to_frame("d_lpm").loc["a", "c"] == pytest.approx(expected)
    assert np.isnan(found.covariance[0, 1])
    with pytest.raises(MemoryError):
        nns.pm_matrix(1, 0, np.zeros((2, 200_000)))


@given(tables, st.sampled_from([0, 1, 2.5]), st.integers(-9, 9))
def test_laws(x, degree, target):
    pair = {name: getattr(nns, name)(degree, target, target, x[:, 0], x[:, 1]) for name in PAIRS}
    if degree == 0:
        assert sum(pair.values()) == pytest.approx(1)
    joint = [function(degree, target, x[:, :2]) for function in JOINT]
    assert joint == pytest.approx([pair["co_lpm"], pair["co_upm"], pair["d_lpm"] + pair["d_upm"]])
    has_weight = degree == 0 or (x != target).all(axis=1).any()
    assert sum(function(degree, target, x, normalize=True) for function in JOINT) == pytest.approx(float(has_weight))
    matrices = nns.pm_matrix(1, "mean", x, ddof=1)
    assert_allclose(matrices.covariance, np.cov(x.T), atol=1e-12)
    assert (matrices.d_upm == matrices.d_lpm.T).all()


def test_a_few_dozen_targets_of_a_long_table_are_counted_exactly(rng):
    table = rng.integers(0, 9, (50_000, 3)).astype(float)
    for targets in (table[:40], table[:60]):
        lower = [(table <= target).all(axis=1).mean() for target in targets]
        assert nns.co_lpm_nd(0, targets, table).tolist() == lower
