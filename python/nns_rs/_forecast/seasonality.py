"""The periods at which a series repeats itself."""

from typing import TYPE_CHECKING

from nns_rs._base.containers import index_of
from nns_rs._base.plots import prepare_axes
from nns_rs._base.results import Result, lazy, make_frame
from nns_rs._base.time_index import continue_index
from nns_rs._base.types import Data, FloatArray, IntArray
from nns_rs._core import forecast as core
from nns_rs._forecast.shapes import Ints, as_series

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Seasonality(Result):
    """The periods of a series, best first.

    Attributes:
        periods: The periods that vary no more than the series does; period 1 if there is none.
        scores: The coefficient of variation at each of them. Lower is more seasonal.
        best: The first of the periods.
        baseline: The coefficient of variation of the whole series.
        season: The season that `auto_arma` finds, up to 400, or 1 for none. It sees through a trend.
    """

    _handle: core.SeasonalityHandle
    periods = lazy[IntArray]()
    scores = lazy[FloatArray]()
    best = lazy[int]()
    baseline = lazy[float]()
    season = lazy[int]()

    _shown = ("best", "season", "periods", "scores", "baseline")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each period, best first: `period` and `score`."""
        return make_frame({"period": self.periods, "score": self.scores})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each period's score beside the baseline."""
        title = f"Best period {self.best}, season {self.season}"
        ax = prepare_axes(ax, x="period", y="coefficient of variation", title=title)
        ax.axhline(self.baseline, color="0.4", linestyle="--", label="whole series")
        ax.plot(self.periods, self.scores, ".", label="one period apart")
        ax.plot(self.best, self.scores[0], "o", color="C3", label="best")
        ax.locator_params("x", integer=True, min_n_ticks=1)
        ax.legend()
        return ax


def seasonality(x: Data, *, modulo: Ints | None = None, modulo_only: bool = True) -> Seasonality:
    """Ranks the periods p < n/2 by the coefficient of variation, sd/|mean|, of every p-th value.

    A period is listed if, counting back from each of the last three values, it varies no more than the whole series.
    The cost is O(n log n).

    The measure depends on the level of x, and a trend swamps it: long periods of two or three values then come first.
    For a series with a trend, read `season` and not `best`.

    Args:
        x: A series of at least 2 values.
        modulo: Each of these numbers adds its multiples on both sides of every period found.
        modulo_only: Keep those multiples alone.

    Examples:
        >>> nns.seasonality([12, 20, 15, 9, 14, 23, 17, 10, 15, 27, 19, 13, 18, 29, 22, 14])
        Seasonality(best=4, season=4, periods=[4], scores=[0.177831], baseline=0.332632)
    """
    series = as_series(x)
    continue_index(index_of(x), len(series), 0)
    return Seasonality(_handle=core.seasonality(series, dict(modulo=modulo, modulo_only=modulo_only)))
