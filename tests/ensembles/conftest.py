import numpy as np
import pytest


@pytest.fixture
def surface(rng):
    """Makes columns, and a noisy y in which the first two interact. The reference rounds to 15 digits."""

    def make(rows, columns):
        x = rng.uniform(-1, 1, (rows, columns)).round(11)
        return x, x[:, 0] + x[:, 0] * x[:, min(1, columns - 1)] + rng.normal(0, 0.2, rows)

    return make


@pytest.fixture
def worked_example():
    k = np.arange(1, 41)
    x = np.column_stack([np.sin(k), np.cos(2.3 * k), np.sin(k**2)])
    return x, x[:, 0] + x[:, 0] * x[:, 1]
