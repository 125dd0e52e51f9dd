"""Preparing a series, so that its surrogates are faithful."""

from typing import TYPE_CHECKING, Any

from nns_rs._base.containers import index_of, names_of
from nns_rs._base.inputs import as_table, as_vector
from nns_rs._base.plots import row_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray, Names
from nns_rs._core import surrogates as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Segment(Result):
    """The part of a series that wraps round best.

    Attributes:
        values: x[start:stop].
        start: Its first row.
        stop: The row after its last.
        mismatch: The jump and the slip in slope where it wraps, in standard deviations.
    """

    values: FloatArray
    start: int
    stop: int
    mismatch: float
    _index: Any
    _names: Names

    def to_frame(self) -> "pd.DataFrame":
        """The values, with the labels of their rows and columns."""
        index = range(self.start, self.stop) if self._index is None else self._index
        return make_frame(self.values, index=index, columns=self._names)


class Despiked(Result):
    """A series without its spikes.

    Attributes:
        values: The series, with each spike replaced by the median of its window.
        spikes: The positions replaced, increasing.
    """

    values: FloatArray
    spikes: IntArray
    _replaced: FloatArray
    _index: Any
    _names: Names

    def to_frame(self) -> "pd.DataFrame":
        """The values, with the labels of their rows."""
        return make_frame(self.values, index=self._index, columns=self._names)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the series, and the values that were taken out."""
        name = self._names[0] if self._names else "value"
        ax, times = row_axes(ax, self._index, len(self.values), y=name, title="Despiked series")
        ax.plot(times, self.values, linewidth=1)
        ax.plot(times[self.spikes], self._replaced, "x", label=f"spikes: {len(self.spikes)}")
        ax.legend()
        return ax


def match_endpoints(x: Data, *, trim: float = 0.1) -> Segment:
    """The segment whose end joins its start best, as the Fourier transform assumes. `surrogate_test` does this itself.

    With Δ[j] = (x[stop + j] − x[start + j])/s, it minimises √(Δ[0]² + (Δ[1] − Δ[0])²) over the lengths with no prime
    factor above 11. The cost is O(trim·n) for each such length.

    Args:
        x: A series, or a table, whose columns' squared mismatches are summed.
        trim: The share of the rows that may be cut, above 0 and at most 0.5.

    Examples:
        >>> segment = nns.match_endpoints([5, 0, 1, 2, 3, 2, 1, 0, 1, 2, 3, 2, 1, 0, 1, 9], trim=0.25)
        >>> segment.start, segment.stop, segment.mismatch
        (1, 13, 0.0)
    """
    table, index = as_table(x, "x"), index_of(x)
    record = core.match_endpoints(table, dict(trim=trim))
    record["values"] = table.shaped(record["values"])
    rows = None if index is None else index[record["start"] : record["stop"]]
    return Segment(**record, _index=rows, _names=names_of(x))


def despike(x: Data, *, window: int = 5, threshold: float = 6.0) -> Despiked:
    """A Hampel filter, for artefacts that random phases would spread over the whole series. The cost is O(n·window).

    A value is replaced by the median m of its window if |x − m| > threshold·max(1.4826·d, (√π/2)·mean|Δx|), where d is
    the window's median absolute deviation. The second term protects flat, tied and smooth stretches.

    Args:
        x: One series.
        window: An odd number of values, from 3 to n. A spike can be (window − 1)/2 samples wide.
        threshold: How many local standard deviations make a spike.

    Examples:
        >>> x = [1, 2] * 10
        >>> x[10] = 40
        >>> nns.despike(x).spikes
        array([10])
    """
    values = as_vector(x, "x")
    record = core.despike(values, dict(window=window, threshold=threshold))
    return Despiked(**record, _replaced=values[record["spikes"]], _index=index_of(x), _names=names_of(x))
