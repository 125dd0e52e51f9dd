"""Under a cap on memory, a large count is refused, answered or left running in a way that can be stopped."""

import contextlib
import inspect
import multiprocessing
import os
import sys
from pathlib import Path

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


def try_large_counts(bound, trying):
    import resource

    nns.set_progress(stop)
    nns.set_threads(1)
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    resource.setrlimit(resource.RLIMIT_AS, (mapped + SPARE_BYTES,) * 2)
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
