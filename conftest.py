"""Set-up for the tests, and for the examples in the docstrings and the manual."""

import matplotlib
import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import nns_rs

matplotlib.use("Agg")
settings.register_profile(
    "quick", max_examples=50, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=2000, derandomize=False)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _example_names(doctest_namespace):
    doctest_namespace.update(nns=nns_rs, np=np)


@pytest.fixture
def rng():
    return np.random.default_rng(20270102)


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")
