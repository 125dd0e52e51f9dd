"""Any value for any option gives a result or a clear error, and an oversized request is refused at once."""

import inspect

import numpy as np
import pytest

from outcomes import REFUSALS, assert_finite_or_refused, is_close, run

HOSTILE = [0, 1, -1, 2.5, 1e-300, 1e300, float("inf"), 10**12, 2**63, 2**64 - 1, 10**400, None, True, [], [[1.0]]]


def options(bound):
    names = inspect.signature(bound.function).parameters
    return [name for name in names if name not in bound.data_names]


def test_hostile_options(case):
    bound = case.bind()
    for name in options(bound):
        for value in HOSTILE:
            assert_finite_or_refused(case, bound.replace(**{name: value}), f"{name}={value!r:.30}")


def test_nan_and_unknown_words_are_refused(case):
    bound = case.bind()
    for name in options(bound):
        for value in (float("nan"), "no such thing"):
            with pytest.raises(REFUSALS):  # noqa: PT012
                bound.replace(**{name: value})()
                pytest.fail(f"{name} accepted {value!r}")


def test_numpy_scalars_serve_as_options(case):
    bound = case.bind()
    kinds = {bool: np.bool_, int: np.int64, float: np.float64}
    scalars = {name: kinds[type(value)](value) for name, value in bound.given.items() if type(value) in kinds}
    found = run(bound.replace(**scalars))
    for path, (_, expected) in run(bound).items():
        assert is_close(found[path][1], expected, 0), path
