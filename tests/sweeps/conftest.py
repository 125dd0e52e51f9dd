"""Runs each sweep on every case of the catalogue."""

import time

import pytest

import nns_rs as nns
from catalogue import cases

CPU_SECONDS = 20


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        applies = getattr(metafunc.function, "applies", lambda case: True)
        chosen = {name: case for name, case in cases().items() if applies(case)}
        # Hard input is what these warnings are for.
        warns = pytest.mark.filterwarnings("ignore:over a tenth of the replicates", "ignore:perfect separation")
        metafunc.parametrize("case", [pytest.param(case, marks=warns) for case in chosen.values()], ids=chosen)


@pytest.fixture(autouse=True)
def _no_endless_calls():
    deadline = time.process_time() + CPU_SECONDS

    def watch(task, done, total):
        assert time.process_time() < deadline, f"{task} runs on and on: {done} of {total}"

    nns.set_progress(watch)
    yield
    nns.set_progress("auto")
