"""Under a cap on memory, a large count is refused, answered or left running in a way that can be stopped."""

import contextlib
import inspect
import multiprocessing
import os
import sys
from pathlib import Path

import numpy as np
import pytest

import nns_rs as nns
from outcomes import REFUSALS

SPARE_BYTES = 300_000_000
LARGE = (10**5, 10**8, 2**32 + 1)

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


class StoppedError(Exception):
    pass


def stop(task, done, total):
    raise StoppedError


def cap_memory():
    import resource

    nns.set_threads(1)
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    resource.setrlimit(resource.RLIMIT_AS, (mapped + SPARE_BYTES,) * 2)


def try_large_counts(bound, trying):
    nns.set_progress(stop)
    cap_memory()
    for name in inspect.signature(bound.function).parameters.keys() - bound.data_names:
        for count in LARGE:
            trying.value = f"{name}={count}".encode()
            with contextlib.suppress(*REFUSALS, StoppedError):
                bound.replace(**{name: count})()


def test_large_counts_never_abort_or_hang(case):
    context = multiprocessing.get_context("fork")
    trying = context.Array("c", 100)
    child = context.Process(target=try_large_counts, args=(case.bind(), trying), daemon=True)
    child.start()
    child.join(20)
    outcome = child.exitcode
    child.kill()
    assert outcome == 0, f"{'hangs' if outcome is None else 'dies'} with {trying.value.decode()}"


def expect_memory_error(attempt):
    cap_memory()
    with pytest.raises(MemoryError):
        attempt(np.random.default_rng(0).normal(size=(100_000, 3)))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda x: nns.auto_arma(x[:, 0], 3, candidates=range(1, 20_000)),
        lambda x: nns.stack(x[:, 1:], x[:, 0], order="max", neighbors=range(1, 20_000), holdout=1e-5, folds=1),
        lambda x: nns.boost(x.reshape(60, -1)[:8], x[:8, 0], trials=100_000),
        lambda x: nns.sample_entropy(x[:, 0], dimension=50_000),
        lambda x: nns.approximate_entropy(x[:, 0], dimension=50_000),
    ],
    ids=["candidates", "neighbors", "trials", "sample patterns", "approximate patterns"],
)
def test_many_small_pieces_are_refused_as_a_whole(attempt):
    child = multiprocessing.get_context("fork").Process(target=expect_memory_error, args=(attempt,), daemon=True)
    child.start()
    child.join(20)
    outcome = child.exitcode
    child.kill()
    assert outcome == 0


@pytest.mark.parametrize(
    ("name", "attempt"),
    [
        ("order", lambda x: nns.autoregression(x, order=2_000_000)),
        ("max_order", lambda x: nns.autoregression(x, max_order=4_000_000, method="yule_walker")),
        ("order", lambda x: nns.autoregression(x, order=30_000, method="ols")),
        ("order", lambda x: nns.surrogates(x, method="ar", order=3_500_000, count=1)),
        ("max_lag", lambda x: nns.acf(x, max_lag=4_000_000, kind="partial")),
        ("window", lambda x: nns.despike(x, window=4_000_001)),
        ("detrend", lambda x: nns.surrogates(x, detrend=6000, count=1)),
    ],
)
def test_lags_that_would_take_hours_are_refused(rng, name, attempt):
    nns.set_progress(stop)
    try:
        with pytest.raises(ValueError, match=f"this {name} takes"):
            attempt(rng.normal(size=8_000_000))
    finally:
        nns.set_progress("auto")
