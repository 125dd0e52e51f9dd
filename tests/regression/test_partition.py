import nns as reference
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nns_rs as nns

NOISE_REDUCTION = {"gravity": "off", "mean": "mean", "median": "median", "mode": "mode"}


def assert_matches_reference(x, y, *, center="gravity", split="xy", order=None, min_size=8, stop_early=True):
    ours = nns.partition(x, y, center=center, split=split, order=order, min_size=min_size, stop_early=stop_early)
    theirs = reference.nns_part(
        x,
        y,
        noise_reduction=NOISE_REDUCTION.get(center, "mode_class"),
        type="XONLY" if split == "x" else None,
        order=order,
        obs_req=min_size,
        min_obs_stop=stop_early,
    )
    points = theirs["regression.points"]
    assert ours.order == theirs["order"]
    assert ["q" + ours.paths[cell] for cell in ours.cell] == theirs["dt"]["quadrant"].tolist()
    root = "q" if ours.order else "pq"
    assert [root + ours.group_paths[group] for group in ours.group] == theirs["dt"]["prior.quadrant"].tolist()
    assert [root + path for path in ours.group_paths] == points["quadrant"].tolist()
    assert_allclose(ours.points, np.column_stack([points["x"], points["y"]]), rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize("center", ["gravity", "mean", "median"])
@pytest.mark.parametrize("split", ["xy", "x"])
@pytest.mark.parametrize("options", [{}, {"order": 3}, {"stop_early": False}, {"min_size": 0, "order": 4}])
@pytest.mark.parametrize("n", [7, 60, 1500])
def test_it_matches_the_reference(rng, n, center, split, options):
    x = rng.standard_t(3, n)
    assert_matches_reference(x, np.sin(x) + rng.normal(0, 0.3, n), center=center, split=split, **options)


@pytest.mark.parametrize("center", ["gravity", "mean", "median", "mode", ("gravity", "mode")])
@pytest.mark.parametrize("split", ["xy", "x"])
def test_it_matches_the_reference_on_whole_numbers(rng, center, split):
    x, y = rng.integers(0, 40, (2, 300)).astype(float)
    assert_matches_reference(x, y, center=center, split=split, stop_early=False)


def test_the_worked_example():
    cells = nns.partition(np.arange(10) + 0.5, [1, 3, 2, 5, 4, 7, 9, 8, 12, 11], min_size=2)
    assert (cells.order, cells.paths, cells.group_paths) == (1, ("1", "3", "4"), ("",))
    assert_allclose(cells.points, [[4.4486832981, 5.4384199577]])


def test_gravity_is_capped_except_at_the_greatest_order():
    x, y = [0.5] * 4, [1, 2, 3, 40]
    assert nns.partition(x, y, order=1, split="x").points[0, 1] == 5.25
    assert nns.partition(x, y, order="max", split="x").points[0, 1] == 6.75


def test_the_mode_does_not_round_fractions():
    x = np.arange(1, 9) / 20
    cells = nns.partition(x, x, order=2, split="x", min_size=0, center="mode")
    assert_allclose(cells.points, [[0.1, 0.1], [0.2186, 0.2186]], atol=5e-5)


def test_the_greatest_order_numbers_rows_or_distinct_values():
    x, y = [3, 1, 3, 2], [4, 5, 6, 7]
    rows = nns.partition(x, y, order="max")
    assert (rows.order, rows.paths, rows.cell.tolist()) == (4, ("1", "2", "3", "4"), [0, 1, 2, 3])
    assert_array_equal(rows.points, np.column_stack([x, y]))
    values = nns.partition(x, y, order="max", split="x")
    assert (values.order, values.group.tolist()) == (3, [2, 0, 2, 1])
    assert_array_equal(values.points, [[1, 5], [2, 7], [3, 5]])


@given(
    rows=st.lists(st.tuples(st.floats(-1e6, 1e6), st.integers(-3, 3)), min_size=1, max_size=80),
    split=st.sampled_from(["xy", "x"]),
    min_size=st.integers(0, 5),
)
def test_paths_have_one_length_and_ignore_the_order_of_rows(rows, split, min_size):
    x, y = np.transpose(rows)
    cells = nns.partition(x, y, split=split, min_size=min_size)
    backwards = nns.partition(x[::-1], y[::-1], split=split, min_size=min_size)
    assert {len(path) for path in cells.paths} == {cells.order}
    assert list(cells.paths) == sorted(set(cells.paths)) == list(backwards.paths)
    assert_array_equal(cells.cell, backwards.cell[::-1])
    assert_array_equal(cells.points, backwards.points)
