"""Any container gives the same answer, and what is not a finite real number is refused."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from outcomes import has_data, is_close, only, run


def columns(values):
    return {f"c{place}": column for place, column in enumerate(np.ascontiguousarray(values.T))}


def read_only(values):
    values = values.copy()
    values.setflags(write=False)
    return values


def unaligned(values):
    records = np.zeros(values.shape, dtype=[("flag", "u1"), ("value", "f8")])
    records["value"] = values
    return records["value"]


def in_pandas(values):
    return pd.Series(values) if values.ndim == 1 else pd.DataFrame(columns(values))


CONTAINERS = {
    "list": np.ndarray.tolist,
    "reversed strides": lambda values: values[::-1].copy()[::-1],
    "every other row": lambda values: np.repeat(values, 2, axis=0)[::2],
    "Fortran order": np.asfortranarray,
    "big-endian": lambda values: values.astype(">f8"),
    "read-only": read_only,
    "record field": unaligned,
    "masked": np.ma.masked_invalid,
    "pandas": in_pandas,
    "nullable pandas": lambda values: in_pandas(values).astype("Float64"),
    "Polars": lambda values: pl.Series(values) if values.ndim == 1 else pl.DataFrame(columns(values)),
    "Arrow": lambda v: pa.chunked_array([v[:3], v[3:]]) if v.ndim == 1 else pa.table(columns(v)),
}


@only(has_data)
def test_any_container_gives_the_same_answer(case):
    bound = case.bind()
    expected = run(bound)
    for container, convert in CONTAINERS.items():
        found = run(bound.map_data(convert))
        for path, (_, array) in expected.items():
            assert is_close(found[path][1], array, 1e-10), f"{path} differs for {container}"
    for name, untouched in case.bind().given.items():
        if name in bound.data_names:
            np.testing.assert_array_equal(bound.given[name], untouched)
            assert bound.given[name].flags.writeable


@only(has_data)
def test_what_is_not_real_numbers_is_refused(case):
    bound = case.bind()
    for name in bound.data_names:
        values = bound.given[name]
        dates = pd.date_range("2020-01-01", periods=len(values))
        wrong = {"complex": values + 1j, "a set": set(values.flat), "ragged rows": [[1.0, 2.0], [3.0]]}
        wrong["dates"] = dates.to_numpy() if values.ndim == 1 else in_pandas(values).assign(c0=dates)
        if not case.takes_text:
            wrong["text"] = values.astype(str)
        for what, data in wrong.items():
            with pytest.raises((TypeError, ValueError)):  # noqa: PT012
                bound.replace(**{name: data})()
                pytest.fail(f"{name} accepted {what}")


@only(lambda case: has_data(case) and not case.takes_gaps and case.bind().given.get("nan_policy") != "omit")
def test_missing_values_are_refused_by_name_and_position(case):
    bound = case.bind()
    for name in bound.data_names:
        for position, gap in [(1, np.nan), (0, -np.inf), (case.small - 1, np.inf)]:
            values = bound.given[name].copy()
            values[(position, -1)[: values.ndim]] = gap
            for data in (values, np.ma.array(bound.given[name], mask=~np.isfinite(values))):
                with pytest.raises(ValueError, match=rf"\b{name}\b.* position {position}\b"):
                    bound.replace(**{name: data})()


@only(lambda case: case.paired and len(case.bind().data_names) > 1)
def test_paired_data_must_line_up(case):
    bound = case.bind()
    last = bound.data_names[-1]
    with pytest.raises(ValueError, match=r"length|rows"):
        bound.replace(**{last: bound.given[last][:-1]})()
    labelled = bound.map_data(in_pandas)
    with pytest.raises(ValueError, match="index"):
        labelled.replace(**{last: labelled.given[last].iloc[::-1]})()
