"""Use from processes, threads and group-bys, and without the extras."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest

import nns_rs as nns
from support import assert_identical

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture(scope="module")
def work():
    """A job that uses the thread pool, its inputs, and its results in this process."""
    rng = np.random.default_rng(3)
    inputs = list(rng.normal(size=(3, 60_000)))
    job = partial(nns.regression, y=np.sin(inputs[0]) + inputs[1])
    return job, inputs, [job(x) for x in inputs]


@pytest.mark.parametrize("start", [way for way in ("fork", "spawn") if way in multiprocessing.get_all_start_methods()])
def test_multiprocessing(work, start):
    job, inputs, expected = work
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert_identical(pool.map_async(job, inputs).get(100), expected)


def test_joblib(work):
    job, inputs, expected = work
    assert_identical(joblib.Parallel(2)(joblib.delayed(job)(x) for x in inputs), expected)


def test_threads_share_one_model(work):
    job, inputs, expected = work
    model = job(inputs[0])
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: (model.cv_r2, model.predict(inputs[1])), range(4)))
    assert_identical(found, [(expected[0].cv_r2, expected[0].predict(inputs[1]))] * 4)


def draws():
    return nns.surrogates(np.arange(50.0), method="shuffle", count=1)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_forked_workers_draw_unrelated_numbers():
    context, state = multiprocessing.get_context("fork"), np.random.get_state()[1].copy()  # noqa: NPY002
    draws()
    answers = context.Queue()
    for _ in range(2):
        context.Process(target=lambda: answers.put(draws()), daemon=True).start()
    assert not np.array_equal(answers.get(timeout=60), answers.get(timeout=60))
    assert np.array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_group_by(rng):
    data = {"group": np.repeat([0, 1, 2], 200_000), "value": rng.normal(size=600_000)}
    expected = [nns.lpm_var(0.05, 1, values) for values in np.split(data["value"], 3)]
    risk = partial(nns.lpm_var, 0.05, 1)
    assert pd.DataFrame(data).groupby("group")["value"].apply(lambda x: risk(x)).tolist() == expected
    column = pl.col("value").map_batches(risk, return_dtype=pl.Float64, returns_scalar=True)
    assert pl.DataFrame(data).group_by("group").agg(column).sort("group")["value"].to_list() == expected


@pytest.mark.parametrize(
    ("library", "use", "extra"),
    [
        ("sklearn", "import nns_rs.sklearn", "sklearn"),
        ("dask", "import nns_rs.dask", "dask"),
        ("matplotlib", "nns_rs.cdf([1, 2]).plot()", "plot"),
        ("pandas", "nns_rs.cdf([1, 2]).to_frame()", "pandas"),
    ],
)
def test_a_missing_extra_is_named(library, use, extra):
    code = f"import sys; sys.modules['{library}'] = None; import nns_rs; {use}"
    assert f"nns-rs[{extra}]" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
