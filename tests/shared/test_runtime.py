"""Threads, fork, the GIL, Ctrl-C and progress."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import nns_rs as nns
from support import assert_interruptible

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


class EnoughError(Exception):
    pass


@pytest.fixture(autouse=True)
def _restore_settings():
    yield
    nns.set_threads(None)
    nns.set_progress("auto")


def large_call():
    return nns.lpm(1.3, 0.0, np.random.default_rng(1).normal(size=1_000_000))


def long_call(rows=300_000):
    x = np.random.default_rng(1).normal(size=rows)
    return nns.lpm(1.3, x, x)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_the_same_bits():
    nns.set_threads(3)
    expected = large_call()
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(large_call()), daemon=True)
    child.start()
    assert answers.get(timeout=60) == expected
    child.join()


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_a_call_and_the_next_one_works(threads):
    nns.set_threads(threads)
    expected = large_call()
    assert_interruptible(long_call)
    busy = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - busy < 0.1
    assert large_call() == expected


def test_other_python_threads_run_during_a_call():
    started, answered = threading.Event(), threading.Event()

    def wait_for_the_other(task, done, total):
        if answered.is_set():
            raise EnoughError

    def other():
        # Only while Rust runs without the GIL can this loop outpace the 50 ms between polls.
        started.wait()
        for _ in range(200):
            time.sleep(0.0001)
        answered.set()

    thread = threading.Thread(target=other)
    thread.start()
    polls = []
    nns.set_progress(lambda *report: (started.set(), polls.append(report), wait_for_the_other(*report)))
    with pytest.raises(EnoughError):
        long_call()
    thread.join()
    assert len(polls) < 100


def test_progress_runs_on_the_calling_thread_and_ends_complete():
    reports = []

    def record(task, done, total):
        reports.append((threading.get_ident(), task, done, total))
        assert nns.lpm(1, 1, [0]) == 1

    nns.set_progress(record)
    long_call(12_000)
    threads, tasks, done, totals = zip(*reports, strict=True)
    assert (set(threads), set(tasks)) == ({threading.get_ident()}, {"partial moments"})
    assert list(done) == sorted(done)
    assert 0 < done[0] < done[-1] == totals[-1]


@pytest.mark.parametrize(("show", "is_drawn"), [("auto", False), (False, False), (True, True)])
def test_a_log_gets_a_bar_only_on_request(capsys, monkeypatch, show, is_drawn):
    monkeypatch.setattr("nns_rs._base.settings._AUTO_DELAY_SECONDS", 0)
    nns.set_progress(show)
    long_call(10_000)
    assert ("partial moments" in capsys.readouterr().err) == is_drawn


def test_a_terminal_gets_a_bar(capsys, monkeypatch):
    monkeypatch.setattr("nns_rs._base.settings._AUTO_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    long_call(10_000)
    assert "partial moments" in capsys.readouterr().err


@pytest.mark.parametrize(("variables", "expected"), [({"RAYON_NUM_THREADS": "3"}, 3), ({"RAYON_NUM_THREADS": ""}, 5)])
def test_the_default_thread_count(variables, expected):
    environment = os.environ | {"OMP_NUM_THREADS": "5"} | variables
    code = "import nns_rs; print(nns_rs.get_threads())"
    assert int(subprocess.check_output([sys.executable, "-c", code], env=environment)) == expected


def test_bad_settings_are_refused():
    for count in (0, -1, 2.5, 10**6):
        with pytest.raises((TypeError, ValueError), match="count"):
            nns.set_threads(count)
    with pytest.raises(ValueError, match="show"):
        nns.set_progress("yes")
