"""Times every case of the catalogue: tiny, usual and ten times usual, in three containers and on awkward data.

The last column names what stands out. `run.py` has the races against peers.
"""

import argparse
import math
import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import nns_rs as nns
from harness import duration, figure, peak_memory

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from catalogue import cases
from catalogue.case import TEXTURES

COLUMNS = (
    "case",
    "tiny",
    "pandas",
    "Polars",
    "rows",
    "usual",
    "predict",
    "worst data",
    "10× rows",
    "memory",
    "2 threads",
)


def quickest(run, seconds=0.03):
    times, deadline = [], time.perf_counter() + seconds
    while len(times) < (1 if sum(times) > 0.3 else 2) or time.perf_counter() < deadline:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def longest_deafness(run):
    """The longest time for which a call would not notice Ctrl-C."""
    heard = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    try:
        run()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return np.diff([*heard, time.perf_counter()]).max()


def next_prime(number):
    return next(n for n in range(number, 2 * number + 2) if all(n % d for d in range(2, math.isqrt(n) + 1)))


def time_or_zero(bound):
    try:
        return quickest(bound)
    except ValueError:
        return 0.0


def row(name, case):
    tiny, usual, large = case.bind(), case.bind(case.usual), case.bind(10 * case.usual)
    in_pandas = tiny.map_data(lambda values: pd.Series(values) if values.ndim == 1 else pd.DataFrame(values))
    in_polars = tiny.map_data(lambda values: pl.Series(values) if values.ndim == 1 else pl.DataFrame(values))
    small_times = [duration(quickest(bound, 0.01)) for bound in (tiny, in_pandas, in_polars)]
    seconds, result = quickest(usual), usual()
    can_predict = hasattr(result, "predict") and usual.predicts_rows
    predict = duration(quickest(lambda: result.predict(usual.predictors))) if can_predict else ""
    awkward = {texture: time_or_zero(case.bind(case.usual, texture)) for texture in TEXTURES[1:]}
    awkward["prime length"] = time_or_zero(case.bind(next_prime(case.usual)))
    worst = max(awkward, key=awkward.get)
    large_seconds = quickest(large)
    nns.set_threads(1)
    speedup = quickest(large) / large_seconds
    nns.set_threads(2)
    memory = (peak_memory(large) or 0) / 1e6
    flags = {
        f"slow on {worst}": awkward[worst] > 3 * seconds,
        "grows too fast": large_seconds > 2.5 * 10**case.growth * seconds,
        "deaf to Ctrl-C": large_seconds > 0.5 and longest_deafness(large) > 0.5,
        "one thread": large_seconds > 0.02 and speedup < 1.3,
    }
    return [
        name,
        *small_times,
        f"{case.usual:,}",
        duration(seconds),
        predict,
        f"{figure(awkward[worst] / seconds)}×",
        f"{figure(large_seconds / seconds)}×",
        f"{memory:,.0f} MB",
        f"{speedup:.2f}×",
        ", ".join(flag for flag, is_raised in flags.items() if is_raised),
    ]


def memory_limits():
    """What a second thread gains where NumPy only moves memory: the most that such a job can hope for."""
    values, copies = np.ones((2, 10_000_000)), np.ones((2, 10_000_000))
    jobs = {
        "reading": lambda half: values[half].max(),
        "copying": lambda half: np.copyto(copies[half], values[half]),
        "copying to new memory": lambda half: values[half].copy(),
    }
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(2) as two:
        for name, job in jobs.items():
            alone, shared = (quickest(lambda p=pool, j=job: list(p.map(j, range(2))), 0.5) for pool in (one, two))
            yield f"{name} {alone / shared:.2f}×"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the cases whose names match this expression")
    pattern = parser.parse_args().pattern
    nns.set_threads(2)
    print(f"| {' | '.join(COLUMNS)} | |\n{'| --- ' * (len(COLUMNS) + 1)}|")
    for name, case in cases().items():
        if re.search(pattern, name):
            print(f"| {' | '.join(row(name, case))} |", flush=True)
    print(f"\nTwo threads on 160 MB in NumPy: {', '.join(memory_limits())}")


if __name__ == "__main__":
    main()
