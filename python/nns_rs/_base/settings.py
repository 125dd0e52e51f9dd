"""The process-wide settings: threads and progress."""

import sys
import time
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from nns_rs._core import settings

Show: TypeAlias = bool | Literal["auto"] | Callable[[str, int, int], None]

_AUTO_DELAY_SECONDS = 2.0
_show: Show = "auto"


def set_threads(count: int | None) -> None:
    """Sets how many threads a call may use. Results are the same bits for any count.

    Args:
        count: From 1 to 1,024. None restores the default: `RAYON_NUM_THREADS`, else `OMP_NUM_THREADS`,
            else the cores that this process may use.

    Examples:
        >>> nns.set_threads(1)
        >>> nns.get_threads()
        1
        >>> nns.set_threads(None)
    """
    settings.set_threads(count)


def get_threads() -> int:
    """The number of threads that a call may use."""
    return settings.get_threads()


def set_progress(show: Show) -> None:
    """Sets how long calls report their progress. A call of under 50 ms reports nothing.

    Args:
        show: "auto", the default, draws a bar on a terminal or in a notebook once a call has run for two
            seconds. True always draws one, and False never. A callable gets (task, done, total) about every
            50 ms, on the calling thread; `total` grows when a call begins a further stage. If the callable
            raises, the call stops and the exception comes out.
    """
    if not (isinstance(show, bool) or callable(show) or (isinstance(show, str) and show == "auto")):
        raise ValueError(f"show must be True, False, 'auto' or a callable, not {show!r}")
    global _show
    _show = show


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Display:
    """Shows the progress of one call. Rust makes it when the call first proves long."""

    def __init__(self, task: str) -> None:
        self._task = task
        self._show = _show
        self._bar: Any = None
        self._total = 0
        self._auto_due = time.monotonic() + _AUTO_DELAY_SECONDS

    def update(self, done: int, total: int) -> None:
        if total == 0:
            return
        self._total = total
        if callable(self._show):
            self._show(self._task, done, total)
        elif self._bar is not None:
            self._bar.total = total
            self._bar.update(done - self._bar.n)
        elif self._show is True or (self._show and time.monotonic() >= self._auto_due and _someone_is_watching()):
            from tqdm.auto import tqdm

            self._bar = tqdm(desc=self._task, initial=done, total=total, leave=False)

    def close(self, finished: bool) -> None:
        if self._bar is not None:
            self._bar.close()
        elif finished and callable(self._show):
            self.update(self._total, self._total)
