"""Reads the numbers out of any result, so that the sweeps can judge and compare them."""

from collections.abc import Mapping

import numpy as np

from nns_rs._base.results import Result
from support import public_fields

REFUSALS = (ValueError, TypeError, MemoryError)


def only(applies):
    """Limits a sweep to the cases that it can apply to."""

    def mark(test):
        test.applies = applies
        return test

    return mark


def has_data(case):
    return bool(case.bind().data_names)


def numbers(value, name="result", path=""):
    """(field, place, array) for every array or scalar of numbers within a result."""
    if isinstance(value, Result):
        for field, item in public_fields(value).items():
            if not field.endswith("names"):
                yield from numbers(item, field, f"{path}.{field}")
    elif isinstance(value, Mapping | tuple | list):
        for place, item in enumerate(value.values() if isinstance(value, Mapping) else value):
            yield from numbers(item, name, f"{path}[{place}]")
    elif (array := np.asarray(value)).dtype.kind in "fiub":
        yield name, path or name, array.astype(float)


def read(result, rows):
    """The numbers of a result by their place, with a model's predictions for some rows."""
    found = list(numbers(result))
    if rows is not None:
        found += numbers(result.predict(rows), "prediction")
    return {path: (field, array) for field, path, array in found}


def rows_to_predict(bound, result):
    return bound.predictors[:7] if hasattr(result, "predict") and bound.predicts_rows else None


def run(bound):
    result = bound()
    return read(result, rows_to_predict(bound, result))


def is_close(found, expected, tolerance):
    reach = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    same_shape = found.shape == expected.shape
    return same_shape and np.allclose(found, expected, rtol=tolerance, atol=tolerance * reach, equal_nan=True)


def assert_finite_or_refused(case, bound, what):
    """Returns whether there was a result."""
    try:
        outcome = run(bound)
    except REFUSALS:
        return False
    except BaseException as error:
        error.add_note(f"with {what}")
        raise
    for path, (field, array) in outcome.items():
        assert field in case.unbounded or np.isfinite(array).all(), f"{path} is not finite with {what}"
    return True
