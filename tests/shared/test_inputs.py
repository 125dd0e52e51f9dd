"""Containers that the sweeps leave out, and what they cost."""

import datetime
import decimal
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nns_rs as nns
from nns_rs._base.inputs import as_array


@pytest.mark.parametrize(
    "x",
    [
        (1, 2, 4),
        [decimal.Decimal(1), np.int8(2), 4.0],
        *(np.array([1, 2, 4], dtype=kind) for kind in ("u1", ">i2", "f2", "f4", "g", "O")),
        *(pd.Series([1, 2, 4], dtype=kind) for kind in ("Int64", "int32[pyarrow]", "Sparse[int]", "O")),
        pd.Index([1, 2, 4]),
        pl.Series([1, 2, 4], dtype=pl.UInt8),
        pl.Series([1, 2, 4], dtype=pl.Int128),
        pl.Series([1, 2, 4], dtype=pl.Decimal(5, 1)),
        pa.array([0, 1, 2, 4]).slice(1),
    ],
    ids=lambda x: f"{type(x).__name__}-{getattr(x, 'dtype', '')}",
)
def test_any_real_type_gives_one_answer(x):
    assert nns.lpm(2, 3, x) == 5 / 3


@pytest.mark.parametrize(
    "x",
    [
        [1, None, 3],
        [1, pd.NA, 3],
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([True, None, False], dtype="boolean"),
        pd.DataFrame({"a": [1.5, 2, 3], "b": [True, None, False]}).convert_dtypes(),
        pd.DataFrame({"a": [1.5, 2, 3], "b": pd.Series([1, None, 3], dtype="int8[pyarrow]")}),
        pl.Series([1, None, 3]),
        pl.Series([True, None, False]),
        pl.DataFrame({"a": [1, 2, 3], "b": [1, None, 3]}),
        pa.array([1, None, 3]),
        pa.record_batch({"a": [1, None, 3]}),
        [np.ma.array([1, 2]), np.ma.array([1, 2], mask=[0, 1])],
    ],
)
def test_any_kind_of_gap_is_named(x):
    with pytest.raises(ValueError, match=r"x has a missing value .* position 1"):
        nns.lpm(0, 2, x)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, lambda data: pl.DataFrame(data).to_struct()])
@pytest.mark.parametrize(
    "other", [datetime.date(2020, 1, 1), datetime.datetime(2020, 1, 1), datetime.timedelta(1), "1"]
)
def test_a_column_of_dates_or_text_is_named(frame, other):
    with pytest.raises(TypeError, match="column 'when' of x"):
        nns.lpm(1, 0, frame({"return": [0.1, 0.2], "when": [other] * 2}))


@pytest.mark.parametrize("x", [np.zeros((2, 2, 2)), 3.0, iter([1, 2]), {"a": 1}, pd.Series([1, 2], dtype="category")])
def test_other_shapes_are_refused(x):
    with pytest.raises((TypeError, ValueError), match="x must"):
        nns.lpm(1, 0, x)


def test_float32_is_not_summed_in_float32():
    assert nns.upm(1, 0, np.full(1_000_000, 0.1, dtype="f4")) == pytest.approx(float(np.float32(0.1)), rel=1e-13)


def test_contiguous_float64_is_borrowed(rng):
    table = rng.normal(size=(100_000, 4))
    column = table[:, 0].copy()
    containers = [column, table, table.T, pd.Series(column), pd.DataFrame(table), pl.Series(column), pa.array(column)]
    for data in containers:
        assert np.shares_memory(as_array(data, "x"), as_array(data, "x"))
    tracemalloc.start()
    nns.lpm(2, 0, table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000


def test_the_import_loads_no_optional_library():
    code = "import sys, nns_rs; nns_rs.lpm(1, 0, [1.0]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "nns_rs" in loaded
    assert not {"dask", "matplotlib", "pandas", "polars", "pyarrow", "scipy", "sklearn", "tqdm"} & set(loaded)
