"""Times one of our calls and its rivals on the same work, and measures our peak memory."""

import ctypes
import gc
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

BATCH_SECONDS = 0.005
TIMING_SECONDS = 0.4
# BLAS and OpenMP workers keep spinning for a while after a call, and would slow the next contestant.
SETTLE_SECONDS = 0.15


def close(rtol: float = 1e-8, atol: float = 1e-12) -> Callable[[Any, Any], None]:
    """The usual check that a peer gave our answer."""
    return lambda ours, theirs: np.testing.assert_allclose(ours, theirs, rtol=rtol, atol=atol)


@dataclass(frozen=True)
class Peer:
    """A rival in Python. `check(ours, theirs)` raises if the answers differ; None is for random answers."""

    name: str
    run: Callable[[], Any]
    goal: float | None = None
    check: Callable[[Any, Any], None] | None = close()  # noqa: RUF009

    def measure(self) -> tuple[float, Any] | None:
        return best_time(self.run)


@dataclass(frozen=True)
class RPeer:
    """A rival in R, timed inside R. `code` is an expression over `data` that gives a numeric vector."""

    name: str
    code: str
    data: dict[str, np.ndarray]
    library: str = "stats"
    goal: float | None = None
    check: Callable[[Any, Any], None] | None = close()  # noqa: RUF009

    def measure(self) -> tuple[float, Any] | None:
        """None if R or the library is not installed."""
        if not shutil.which("Rscript"):
            return None
        with tempfile.TemporaryDirectory() as folder:
            lines = [f"if (!require({self.library}, quietly = TRUE)) quit()"]
            for name, values in self.data.items():
                np.asarray(values, float).T.tofile(Path(folder, name))
                lines.append(f"{name} <- readBin('{name}', 'double', {values.size})")
                if values.ndim == 2:
                    lines.append(f"dim({name}) <- c{values.shape}")
            lines += [
                f"run <- function() {{ {self.code} }}",
                "times <- c()",
                f"while (sum(times) < {2 * TIMING_SECONDS}) {{",
                "  start <- Sys.time(); answer <- run(); times <- c(times, as.double(Sys.time() - start, 'secs'))",
                "}",
                "writeBin(c(min(times), as.double(answer)), 'answer')",
            ]
            Path(folder, "race.R").write_text("\n".join(lines))
            subprocess.run(["Rscript", "race.R"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
            if not Path(folder, "answer").exists():
                return None
            output = np.fromfile(Path(folder, "answer"))
        return output[0], output[1:]


@dataclass(frozen=True)
class Race:
    """One workload. Without peers it only shows our time and memory at that size."""

    name: str
    ours: Callable[[], Any]
    peers: Sequence[Peer | RPeer] = ()


def best_time(run: Callable[[], Any]) -> tuple[float, Any]:
    """The seconds a call takes in the fastest of several batches, and its answer."""
    time.sleep(SETTLE_SECONDS)
    start = time.perf_counter()
    answer = run()
    best = time.perf_counter() - start
    # A call of many seconds has no warm-up to speak of, and is not repeated.
    deadline = time.perf_counter() + (TIMING_SECONDS if best < 5 else 0)
    while time.perf_counter() < deadline:
        calls = max(1, int(BATCH_SECONDS / best))
        start = time.perf_counter()
        for _ in range(calls):
            run()
        best = min(best, (time.perf_counter() - start) / calls)
    return best, answer


def peak_memory(run: Callable[[], Any]) -> int | None:
    """The bytes by which a call, its result included, raises resident memory. Only Linux tells."""
    if sys.platform != "linux":
        return None

    def high_water_mark() -> int:
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    gc.collect()
    # Memory that the allocator has kept from earlier calls would hide what this one needs.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = high_water_mark()
    run()
    return high_water_mark() - before


def duration(seconds: float) -> str:
    unit, size = next((pair for pair in [("s", 1), ("ms", 1e-3)] if seconds >= pair[1]), ("µs", 1e-6))
    return f"{figure(seconds / size)} {unit}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
