"""Checks that the tests of every family share."""

import copy
import dataclasses
import io
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import nns_rs as nns
from nns_rs._base.results import Result, lazy


def r_outputs(name):
    """The numbers that tests/r_outputs/<name>.R wrote, by their names."""
    lines = (Path(__file__).parent / "r_outputs" / f"{name}.txt").read_text().splitlines()
    return {words[0]: np.array(words[1:], dtype=float) for words in map(str.split, lines)}


def public_fields(result):
    """Every public field of a result, the lazy ones included."""
    kind = type(result)
    names = [field.name for field in dataclasses.fields(result)]
    names += [name for name in dir(kind) if isinstance(getattr(kind, name), lazy | property)]
    return {name: getattr(result, name) for name in names if not name.startswith("_")}


def assert_identical(first, second):
    """Two results, arrays or scalars hold the same bits."""
    if isinstance(first, Result):
        assert type(first) is type(second)
        first, second = public_fields(first), public_fields(second)
    if isinstance(first, dict):
        assert first.keys() == second.keys()
        first, second = list(first.values()), list(second.values())
    if isinstance(first, tuple | list):
        for one, other in zip(first, second, strict=True):
            assert_identical(one, other)
    else:
        np.testing.assert_array_equal(first, second)


def assert_same_on_any_threads(compute):
    """`compute()` gives the same bits on 1, 2 and 3 threads. Its input must be large enough to be shared out."""
    outcomes = []
    try:
        for count in (1, 2, 3):
            nns.set_threads(count)
            outcome = compute()
            outcomes.append(public_fields(outcome) if isinstance(outcome, Result) else outcome)
    finally:
        nns.set_threads(None)
    for outcome in outcomes[1:]:
        assert_identical(outcomes[0], outcome)


def assert_well_behaved(result):
    """A result is frozen, survives pickle and deepcopy, has a short repr, and draws and tabulates if it can."""
    for duplicate in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert_identical(result, duplicate)
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, next(iter(public_fields(result))), None)
    assert repr(result).startswith(type(result).__name__)
    assert len(repr(result)) < 400
    if hasattr(result, "to_frame"):
        assert len(result.to_frame()) > 0
    if hasattr(result, "plot"):
        ax = result.plot()
        assert ax.get_xlabel() or ax.get_ylabel()
        ax.figure.savefig(io.BytesIO(), format="raw", dpi=30)


def assert_interruptible(compute):
    """Ctrl-C stops `compute()`, which would otherwise run for many seconds, within a second."""
    sent = []

    def press_ctrl_c():
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Timer(0.1, press_ctrl_c)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            compute()
        assert time.monotonic() - sent[0] < 1
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
