"""How a series' variance is spread over frequencies."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from nns_rs._base.containers import name_of
from nns_rs._base.inputs import as_table
from nns_rs._base.plots import called, column_labels, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, Names
from nns_rs._core import series as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Spectrum(Result):
    """A one-sided spectral density.

    Attributes:
        frequencies: j·rate/n for j = 0…⌊n/2⌋, in cycles a unit of time.
        power: The variance in a unit of frequency; for a table, shape (frequencies, columns).
        names: The column names of a data frame, or None.
    """

    frequencies: FloatArray
    power: FloatArray
    names: Names
    _title: str = ""

    def to_frame(self) -> "pd.DataFrame":
        """A row for each frequency, and a column for each series."""
        columns = ["power"] if self.power.ndim == 1 else self.names
        return make_frame(self.power, index=self.frequencies, columns=columns).rename_axis("frequency")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the power above frequency 0, on a logarithmic scale."""
        ax = prepare_axes(ax, x="frequency", y="power", title=self._title)
        columns = self.power[1:].reshape(len(self.frequencies) - 1, -1).T
        for power, label in zip(columns, column_labels(self.names, len(columns)), strict=True):
            ax.plot(self.frequencies[1:], power, linewidth=1, label=label)
        if columns.max() > 0:
            ax.set_yscale("log")
        if self.power.ndim == 2:
            ax.legend()
        return ax


def periodogram(
    x: Data,
    *,
    rate: float = 1.0,
    detrend: Literal[0, 1] | None = 0,
    taper: float = 0.0,
    spans: int | Sequence[int] = (),
) -> Spectrum:
    """|Σ w[t]·x[t]·e^(−2πi·jt/n)|²/(rate·Σw²), doubled except at j = 0 and n/2. The cost is O(n log n).

    The series is never padded. Without a taper or spans, Σpower·rate/n is its mean square after detrending.

    Args:
        x: A series, or a table with a series in each column.
        rate: The rows in a unit of time, such as 12 for months and cycles a year.
        detrend: 0 removes the mean, 1 the least-squares line, and None nothing.
        taper: The share of the series under a cosine taper w, half at each end. 1 is the periodic Hann window.
        spans: Odd widths of modified Daniell smoothers, applied in turn. Unsmoothed power is as noisy for any n.

    Examples:
        >>> spectrum = nns.periodogram(np.sin(np.arange(120) * np.pi / 3), rate=12)
        >>> float(spectrum.frequencies[spectrum.power.argmax()])
        2.0
    """
    table = as_table(x, "x")
    record = core.periodogram(table, dict(rate=rate, detrend=detrend, taper=taper, spans=spans))
    power, title = table.shaped(record["power"]), str(called(name_of(x), ""))
    return Spectrum(frequencies=record["frequencies"], power=power, names=table.names, _title=title)
