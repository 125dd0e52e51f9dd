import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import nns_rs as nns
from derivatives.obvious import LocalPolynomial, evenly
from support import assert_interruptible

SQUARE = np.stack(np.meshgrid(np.linspace(0, 1, 15), np.linspace(0, 1, 15)), axis=-1).reshape(-1, 2)


def surface(rng, n, texture="plain", noise=0.1):
    x = rng.uniform(-1, 1, (n, 3))
    if texture == "tied":
        x = x.round(1) * 10 // 3 / 3
    elif texture == "rare level":
        x[:, 2] = np.arange(n) % 25 == 0
    elif texture == "lone level":
        x[:, 2] = np.arange(n) == 0
    elif texture == "heavy tails":
        x[:, 2] = rng.standard_cauchy(n)
    return x, np.sin(3 * x[:, 0]) + x[:, 0] * x[:, 1] + rng.normal(0, noise, n)


@pytest.mark.parametrize("texture", ["plain", "tied", "rare level", "heavy tails"])
@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize("neighbors", [1, 30, 400, 799])
def test_it_is_the_weighted_regression(rng, texture, degree, neighbors):
    x, y = surface(rng, 800, texture)
    at = np.vstack([x[:6], rng.uniform(-2, 2, (4, 3))])
    found, obvious = (
        nns.partial_derivative(x, y, at=at, degree=degree, neighbors=neighbors),
        LocalPolynomial(x, y, degree),
    )
    first, mixed = zip(*(obvious.derivatives(point, neighbors) for point in at), strict=True)
    assert_allclose(found.first, first, rtol=1e-5, atol=1e-7)
    assert_allclose(found.average, found.first.mean(axis=0))
    if degree == 1:
        assert found.second is found.mixed is None
    else:
        assert_allclose(found.mixed, mixed, rtol=1e-5, atol=1e-7)
        assert_array_equal(found.second, np.diagonal(found.mixed, axis1=1, axis2=2))


@pytest.mark.parametrize(
    ("n", "texture", "degree", "noise"),
    [
        (13, "plain", 2, 0.1),
        (90, "plain", 2, 0.5),
        (90, "tied", 2, 0.1),
        (90, "rare level", 2, 0.1),
        (60, "lone level", 1, 0.1),
        (450, "plain", 1, 0.01),
    ],
)
def test_it_chooses_the_size_that_predicts_left_out_rows(rng, n, texture, degree, noise):
    x, y = surface(rng, n, texture, noise)
    assert (
        nns.partial_derivative(x, y, at="last", degree=degree).neighbors == LocalPolynomial(x, y, degree).chosen_size()
    )


def test_the_worked_example():
    k = np.arange(1, 41)
    a, b = np.sin(k), np.cos(2.3 * k)
    found = nns.partial_derivative(np.column_stack([a, b]), b * np.exp(a) + 0.1 * np.sin(k**2), at=[0.5, 0.25])
    assert found.neighbors == 27
    assert_allclose(found.first, [[0.4778096677, 1.7976795490]])
    assert_allclose(found.mixed, [[[0.6867012657, 1.8187190054], [1.8187190054, 0.3277255296]]])


@pytest.mark.parametrize(
    ("y", "first", "mixed"),
    [(SQUARE @ [3, -2], [3, -2], 0), (SQUARE[:, 0], [1, 0], 0), (SQUARE.prod(axis=1), [0.5, 0.5], 1)],
)
def test_it_tells_the_columns_apart(y, first, mixed):
    found = nns.partial_derivative(SQUARE, y, at="mean")
    assert found.neighbors == len(y)
    assert_allclose(found.first, [first], atol=1e-12)
    assert_allclose(found.mixed, [[[0, mixed], [mixed, 0]]], atol=1e-12)


@pytest.mark.parametrize(("noise", "most"), [(0, 0.2), (0.1, 0.35)])
def test_it_is_close_to_the_truth_away_from_the_edges(rng, noise, most):
    x, y = surface(rng, 300, noise=noise)
    at = rng.uniform(-0.8, 0.8, (200, 3))
    truth = np.column_stack([3 * np.cos(3 * at[:, 0]) + at[:, 1], at[:, 0], np.zeros(200)])
    assert np.sqrt(np.mean((nns.partial_derivative(x, y, at=at).first - truth) ** 2)) < most


@given(st.integers(0, 2**32), st.integers(1, 4), st.none() | st.integers(1, 70))
def test_a_quadratic_is_exact(seed, columns, neighbors):
    rng = np.random.default_rng(seed)
    x, at, slopes, half = (
        rng.normal(size=shape) for shape in [(60, columns), (5, columns), columns, (columns, columns)]
    )
    found = nns.partial_derivative(x, 4 + x @ slopes + ((x @ half) * x).sum(axis=1), at=at, neighbors=neighbors)
    assert found.neighbors == min(neighbors or 60, 60)
    assert_allclose(found.first, slopes + at @ (half + half.T), atol=1e-5)
    assert_allclose(found.mixed, [half + half.T] * 5, atol=1e-5)
    assert_array_equal(found.mixed, found.mixed.transpose(0, 2, 1))


@given(st.floats(-100, 100), st.lists(st.floats(0.01, 100), min_size=3, max_size=3), st.permutations(range(3)))
def test_units_and_the_order_of_rows_and_columns_carry_through(gain, stretches, order):
    x, y = surface(np.random.default_rng(5), 100)
    plain = nns.partial_derivative(x, y, neighbors=50)
    moved = nns.partial_derivative((x * stretches + 7)[::-1, order], gain * y[::-1] - 3, neighbors=50)
    assert_allclose(moved.first[::-1], (gain * plain.first / stretches)[:, order], rtol=1e-6, atol=1e-6)
    assert_allclose(moved.second[::-1], (gain * plain.second / np.square(stretches))[:, order], rtol=1e-6, atol=1e-6)


def test_one_plane_is_least_squares(rng):
    x, y = surface(rng, 50)
    expected = np.linalg.lstsq(np.column_stack([x, np.ones(50)]), y)[0][:3]
    assert_allclose(nns.partial_derivative(x, y, degree=1, neighbors=10**12).first, [expected] * 50)


@pytest.mark.parametrize("neighbors", [None, 25])
def test_a_point_does_not_depend_on_the_others(rng, neighbors):
    x, y = surface(rng, 600, "rare level")
    together = nns.partial_derivative(
        x, y, at=[x.mean(axis=0), np.median(x, axis=0), [1e200, 0, 0], x[-1]], neighbors=neighbors
    )
    for row, name in [(0, "mean"), (1, "median"), (3, "last")]:
        assert_allclose(
            nns.partial_derivative(x, y, at=name, neighbors=neighbors).first[0], together.first[row], rtol=1e-10
        )
    assert_array_equal(nns.partial_derivative(x, y, neighbors=neighbors).first[-1], together.first[3])


def test_varying_a_column_averages_over_the_others(rng):
    x, y = surface(rng, 200)
    frame = pd.DataFrame(x, columns=["a", 0, "c"])
    found = nns.partial_derivative(frame, y, vary=0, at=[-0.5, 0.25])
    assert (found.vary, nns.partial_derivative(frame, y, vary="c", at=0).vary) == (1, 2)
    settings = x[evenly(np.lexsort([x[:, 2], x[:, 0]]), 50)]
    for row, value in enumerate([-0.5, 0.25]):
        settings[:, 1] = value
        each = nns.partial_derivative(x, y, at=settings)
        for field in ("points", "first", "mixed"):
            assert_allclose(getattr(found, field)[row], getattr(each, field).mean(axis=0))
    one = nns.partial_derivative(x[:, 0], y, vary=0, at=[0.1, 0.2])
    assert_array_equal(one.first, nns.partial_derivative(x[:, 0], y, at=[0.1, 0.2]).first)


def test_the_slope_of_a_level_is_its_difference_from_the_first(rng):
    x = pd.DataFrame({"kind": rng.choice(list("abc"), 90), "size": rng.uniform(size=90)}, index=range(10, 100))
    y = x["kind"].map({"a": 1, "b": 5, "c": -2}) + x["size"] ** 2
    found = nns.partial_derivative(x, y)
    assert found.names == ("kind_b", "kind_c", "size")
    assert_allclose(found.average, [4, -3, 2 * x["size"].mean()])
    assert found.to_frame()["point", "size"].equals(x["size"])
    new = nns.partial_derivative(x, y, at=pd.DataFrame({"size": [0.5], "kind": ["c"]}))
    assert new.points.tolist() == [[0, 1, 0.5]]


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (SQUARE[:98:14], {}, "at least 8 rows, but x has 7: try degree=1"),
        (np.column_stack([SQUARE, np.ones(225)]), {}, "column 'x2' of x is constant"),
        (np.column_stack([SQUARE, SQUARE @ [1, 2]]), {}, "column 'x2' of x follows from those before it"),
        (np.zeros((2000, 44)), {}, "1035 terms, but at most 1000"),
        (SQUARE, {"degree": 3}, "degree must be 1 or 2"),
        (SQUARE, {"neighbors": 0}, "neighbors must be at least 1"),
        (SQUARE, {"at": [[0, 1, 2]]}, "2 columns, but at has 3"),
        (SQUARE, {"at": "obs"}, "at must be one of 'rows'"),
        (SQUARE, {"at": [[0, np.nan]]}, "column 1 of at has a missing value"),
        (SQUARE, {"at": np.empty((0, 2))}, "at needs at least 1 value"),
        (SQUARE, {"vary": 0}, "with vary, at must be a number"),
        (SQUARE, {"vary": 2, "at": 0}, "vary is 2, but the encoded columns are x0, x1"),
        (SQUARE * 1e-200, {}, "too large for float64"),
    ],
)
def test_what_cannot_be_answered_is_refused(x, options, message):
    with pytest.raises(ValueError, match=message):
        nns.partial_derivative(x, np.arange(len(x)) ** 2, **options)


def test_ctrl_c_stops_it(rng):
    x, y = surface(rng, 100_000)
    assert_interruptible(lambda: nns.partial_derivative(x, y, neighbors=50_000))


def test_fits_that_would_take_hours_are_refused(rng):
    x = rng.normal(size=(2_000_000, 2))
    with pytest.raises(ValueError, match="the limit is 1e13"):
        nns.partial_derivative(x, x[:, 0], neighbors=1_000_000)
