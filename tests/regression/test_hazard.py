import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nns_rs as nns
from regression import obvious

V = np.array([1.0, 2, 4, 8, 16])


def hazard(x, **options):
    return nns.cdf(x, kind="hazard", **options).values


@pytest.mark.parametrize("degree", [0, 1, 1.5])
@pytest.mark.parametrize("n", [2, 5, 30, 400])
@pytest.mark.parametrize("tied", [False, True])
def test_one_sample_follows_its_formula(rng, degree, n, tied):
    x = rng.exponential(3, n)
    x = np.append(np.round(x[1:]), 40) if tied else x
    at = np.append(x, rng.uniform(-1, x.max() + 1, 20))
    assert_allclose(hazard(x, degree=degree, at=at), obvious.hazard(x, at, degree), rtol=1e-9)


@pytest.mark.parametrize(("n", "p"), [(5, 2), (700, 2), (300, 3)])
@pytest.mark.parametrize("decimals", [0, 12])
def test_a_table_follows_its_formula(rng, n, p, decimals):
    x = rng.exponential(2, (n, p)).round(decimals)
    at = np.vstack([x[:30], rng.uniform(-1, 9, (20, p))])
    assert_allclose(hazard(x, at=at), [obvious.joint_hazard(x, point) for point in at], rtol=1e-12)


def test_it_is_zero_before_the_data_and_infinite_from_their_end():
    assert_array_equal(hazard(V, at=[-1e308, 0.99, 16, 1e308]), [0, 0, np.inf, np.inf])


@pytest.mark.parametrize("unit", [1e-8, 1e-290, 1e290])
def test_its_units_are_those_of_a_rate(unit):
    assert_allclose(hazard(V * unit), hazard(V) / unit, rtol=1e-9)


def test_a_joint_rate_has_the_units_of_every_column(rng):
    pair = np.column_stack([V, V])
    assert_allclose(hazard(100 * pair), hazard(pair) / 1e4)
    x = rng.uniform(size=(300, 4))
    assert_array_equal(hazard(x * 2.0 ** np.array([-700, -700, 700, 700])), hazard(x))


def test_heavy_ties_give_finite_rates():
    assert np.isfinite(hazard(np.repeat(V, 12))[:48]).all()


def test_exponential_data_give_their_rate(rng):
    x = rng.exponential([1 / 2, 1 / 3], (20_000, 2))
    assert np.median(hazard(x[:, 0], at=np.linspace(0.1, 1, 50))) == pytest.approx(2, rel=0.1)
    assert np.median(hazard(x, at=rng.uniform(0.1, 0.4, (50, 2)))) == pytest.approx(6, rel=0.1)


def test_what_has_no_rate_is_refused():
    with pytest.raises(ValueError, match="x is constant"):
        hazard([3, 3, 3])
    with pytest.raises(ValueError, match="column 1 of x is constant"):
        hazard(np.column_stack([V, np.ones(5)]))
    with pytest.raises(ValueError, match="needs degree 0"):
        hazard(np.column_stack([V, V]), degree=1)
