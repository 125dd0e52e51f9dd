"""The correlation sum and dimension, and the largest Lyapunov exponent."""

from typing import TYPE_CHECKING, Literal

from nns_rs._base.inputs import as_table
from nns_rs._base.plots import log_x_axis, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import BoolArray, Data, FloatArray, IntArray
from nns_rs._core import dynamics as core
from nns_rs._dynamics.lags import Lag, as_radii

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class CorrelationSum(Result):
    """The share of the pairs of states that lie within each radius.

    Attributes:
        radii: The radii.
        sums: C(r), the share.
        pairs: The number of those pairs.
    """

    radii: FloatArray
    sums: FloatArray
    pairs: IntArray

    def to_frame(self) -> "pd.DataFrame":
        """A row for each radius."""
        return make_frame({"radius": self.radii, "sum": self.sums, "pairs": self.pairs})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws C(r) on logarithmic axes."""
        return _plot_sums(ax, self.radii, self.sums, "Correlation sum")


class CorrelationDimension(Result):
    """The slope of the correlation sum on logarithmic axes.

    Attributes:
        dimension: The slope.
        embedding: The embedding dimension used.
        radii: The radii.
        sums: C(r) at each.
        used: Which of them were fitted.
    """

    dimension: float
    embedding: int
    radii: FloatArray
    sums: FloatArray
    used: BoolArray

    def to_frame(self) -> "pd.DataFrame":
        """A row for each radius."""
        return make_frame({"radius": self.radii, "sum": self.sums, "used": self.used})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws C(r), and marks the fitted radii. Trust the slope only if they lie on a straight line."""
        ax = _plot_sums(ax, self.radii, self.sums, "Correlation dimension")
        ax.plot(self.radii[self.used], self.sums[self.used], "o", label=f"fitted: slope {self.dimension:.3g}")
        ax.legend()
        return ax


class LyapunovExponent(Result):
    """The rate at which nearest neighbours move apart.

    Attributes:
        exponent: The slope of `divergence` over `fit`, for each unit of time.
        r2: The r² of that line.
        fit: The first step fitted, and the one after the last.
        embedding: The embedding dimension used.
        divergence: The mean log distance between neighbours after 0, 1, … steps.
    """

    exponent: float
    r2: float
    fit: tuple[int, int]
    embedding: int
    divergence: FloatArray

    def to_frame(self) -> "pd.DataFrame":
        """A row for each step, and whether it was fitted."""
        used = [self.fit[0] <= step < self.fit[1] for step in range(len(self.divergence))]
        return make_frame({"divergence": self.divergence, "used": used}).rename_axis("step")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the divergence, and marks the fitted steps. Trust the exponent only if they are many and straight."""
        ax = prepare_axes(ax, x="steps", y="mean log distance", title="Largest Lyapunov exponent")
        ax.plot(self.divergence)
        ax.locator_params(axis="x", integer=True)
        label = f"fitted: exponent {self.exponent:.3g}, r² {self.r2:.3f}"
        ax.plot(range(*self.fit), self.divergence[slice(*self.fit)], linewidth=3, label=label)
        ax.legend()
        return ax


def _plot_sums(ax: "Axes | None", radii: FloatArray, sums: FloatArray, title: str) -> "Axes":
    ax = prepare_axes(ax, x="radius r", y="share of pairs C(r)", title=title)
    shown = (radii > 0) & (sums > 0)
    ax.semilogy(radii[shown], sums[shown], ".-")
    log_x_axis(ax)
    return ax


def correlation_sum(
    x: Data,
    *,
    dimension: int | None = None,
    delay: Lag = None,
    radii: Data | None = None,
    theiler: Lag = None,
    metric: Literal["chebyshev", "euclidean"] = "chebyshev",
) -> CorrelationSum:
    """Grassberger and Procaccia's C(r): the share of the pairs of states that lie within each radius.

    The cost is O(n²) in time, less if all radii are small, and O(n) in memory, for at most 5,000,000 rows.

    Args:
        x: A series, or a table as one trajectory.
        dimension: The coordinates from each column; by default 1 for several, and `embedding_dimension`'s for one.
        delay: The steps between them; by default the time scale L.
        radii: Increasing radii; by default 49, from 1/4096 of the range to the range.
        theiler: States at most this far apart in time are no pair; by default a state's span plus 3L.
        metric: The distance between states.

    Examples:
        >>> nns.correlation_sum([0, 1, 3, 7], dimension=1, radii=[2, 7], theiler=0).pairs
        array([2, 6])
    """
    options = dict(dimension=dimension, delay=delay, radii=as_radii(radii), theiler=theiler, metric=metric)
    return CorrelationSum(**core.correlation_sum(as_table(x, "x"), options))


def correlation_dimension(
    x: Data,
    *,
    dimension: int | None = None,
    delay: Lag = None,
    radii: Data | None = None,
    theiler: Lag = None,
    metric: Literal["chebyshev", "euclidean"] = "euclidean",
) -> CorrelationDimension:
    """The least-squares slope of ln C(r) on ln r. It is an estimate: look at the plot. The cost is O(n²).

    Args:
        x: A series, or a table as one trajectory.
        dimension: The coordinates from each column; by default 1 for several, and `embedding_dimension`'s for one.
        delay: The steps between them; by default the time scale L.
        radii: The radii to fit. By default, those of `correlation_sum` with C ≤ 0.02, at least as many pairs as
            states, and r at least three times the resolution of the data.
        theiler: States at most this far apart in time are no pair; by default a state's span plus 3L.
        metric: The distance between states.

    Examples:
        >>> nns.correlation_dimension(nns.henon(5000)[:, 0]).dimension
        1.2
    """
    options = dict(dimension=dimension, delay=delay, radii=as_radii(radii), theiler=theiler, metric=metric)
    return CorrelationDimension(**core.correlation_dimension(as_table(x, "x"), options))


def lyapunov_exponent(
    x: Data,
    *,
    dimension: int | None = None,
    delay: Lag = None,
    theiler: Lag = None,
    steps: int | None = None,
    fit: tuple[int, int] | None = None,
    dt: float = 1.0,
) -> LyapunovExponent:
    """Rosenstein's estimate: the slope of the mean log distance between nearest neighbours as time goes on.

    Noise also gives a positive slope, over one or two steps: look at the plot. The cost is O(n·steps) after the
    neighbour search.

    Args:
        x: A series, or a table as one trajectory.
        dimension: The coordinates from each column; by default 1 for several, and `embedding_dimension`'s for one.
        delay: The steps between them; by default the time scale L.
        theiler: States at most this far apart in time are not neighbours; by default a state's span plus 3L.
        steps: How long neighbours are followed; by default 50L, and at most a quarter of the states.
        fit: The half-open range of steps to fit; by default from 30% to 70% of the curve's rise.
        dt: The time between samples.

    Examples:
        >>> nns.lyapunov_exponent(nns.henon(5000)[:, 0]).exponent
        0.42
    """
    options = dict(dimension=dimension, delay=delay, theiler=theiler, steps=steps, fit=fit, dt=dt)
    return LyapunovExponent(**core.lyapunov_exponent(as_table(x, "x"), options))
