import numpy as np
import pytest

import nns_rs as nns
from support import assert_identical

X = np.random.default_rng(0).normal(size=120).cumsum()


@pytest.mark.parametrize(
    ("options", "grid"),
    [
        (dict(step=0.5, exponent=2), [1, np.sqrt(0.5), 0, -0.25, -1]),
        (dict(rho_range=(0, 0.3), step=0.1), [0.3, 0.2, 0.1, 0]),
        (dict(rho_range=(0.4, 0.4)), [0.4]),
        (dict(step=0.75), [0.5, -0.25, -1]),
    ],
)
def test_grids(options, grid):
    assert nns.monte_carlo(X, count=2, seed=0, **options).rho.tolist() == np.repeat(grid, 2).tolist()


def test_the_grid_of_a_dependence_starts_at_zero():
    with pytest.warns(RuntimeWarning, match="miss rho"):
        assert nns.monte_carlo(X, count=1, step=0.5, metric="nns_dependence", seed=0).rho.tolist() == [1, 0.5, 0]


@pytest.mark.parametrize("options", [{}, dict(metric="pearson", drift=0.1, spread="draw", first=7)], ids=str)
def test_it_is_meboot_on_its_grid(options):
    result = nns.monte_carlo(X, count=3, seed=4, **options)
    assert_identical(result, nns.meboot(X, count=603, rho=result.rho, seed=4, **options))


def test_refusals():
    for options in (dict(rho_range=(0.5, 0)), dict(rho_range=(-2, 0)), dict(step=0), dict(exponent=0), dict(count=0)):
        with pytest.raises(ValueError, match=next(iter(options))):
            nns.monte_carlo(X, **options)
    for options in (dict(rho=0.5), dict(rho_range=0.5), dict(bounds=(0, 1, 2))):
        with pytest.raises(TypeError, match=next(iter(options))):
            nns.monte_carlo(X, **options)
    with pytest.raises(MemoryError):
        nns.monte_carlo(X, step=1e-12)
