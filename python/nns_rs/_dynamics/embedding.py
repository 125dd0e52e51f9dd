"""Delay embedding, and the choice of its delay and dimension."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from nns_rs._base.inputs import as_table, as_vector
from nns_rs._base.plots import prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray
from nns_rs._core import dynamics as core
from nns_rs._dynamics.lags import Lag

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class EmbeddingDelay(Result):
    """A delay for an embedding, and the curve it was read from.

    Attributes:
        delay: The delay chosen.
        curve: The mutual information in nats, or the autocorrelation, at lags 0…`max_lag`.
        method: Which of the two it is.
    """

    delay: int
    curve: FloatArray
    method: Literal["information", "autocorrelation"]

    def to_frame(self) -> "pd.DataFrame":
        """The curve, a row for each lag."""
        return make_frame({"curve": self.curve}).rename_axis("lag")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the curve, and marks the delay."""
        label = "mutual information (nats)" if self.method == "information" else "autocorrelation"
        ax = prepare_axes(ax, x="lag", y=label, title="Embedding delay")
        ax.plot(self.curve)
        ax.plot(self.delay, self.curve[self.delay], "o", label=f"delay {self.delay}")
        ax.legend()
        return ax


class EmbeddingDimension(Result):
    """A dimension for an embedding. The curves run over the dimensions 1…`max_dimension`.

    Attributes:
        dimension: The first whose share of false neighbours is within 0.01 of the smallest.
        converged: Whether that smallest share is at most 0.05. For noise it is not.
        delay: The delay used.
        false_fraction: The share of false neighbours.
        e1: Cao's E1, which levels off at the dimension.
        e2: Cao's E2, which stays near 1 for noise.
    """

    dimension: int
    converged: bool
    delay: int
    false_fraction: FloatArray
    e1: FloatArray
    e2: FloatArray

    def to_frame(self) -> "pd.DataFrame":
        """The three curves, a row for each dimension."""
        curves = {"false_fraction": self.false_fraction, "e1": self.e1, "e2": self.e2}
        return make_frame(curves, index=range(1, len(self.e1) + 1)).rename_axis("dimension")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the three curves, and marks the dimension."""
        ax = prepare_axes(ax, x="dimension", y="share or ratio", title="Embedding dimension")
        dimensions = np.arange(1, len(self.e1) + 1)
        for label, curve in (("false neighbours", self.false_fraction), ("E1", self.e1), ("E2", self.e2)):
            ax.plot(dimensions, curve, "o-", label=label)
        verdict = "" if self.converged else " (not converged)"
        ax.axvline(self.dimension, color="grey", linestyle=":", label=f"dimension {self.dimension}{verdict}")
        ax.locator_params(axis="x", integer=True)
        ax.legend()
        return ax


def embed(x: Data, *, dimension: int, delay: int = 1) -> FloatArray:
    """The delay embedding, as a new array: row i is the state (x[i], x[i + delay], …). The cost is O(n·dimension).

    Args:
        x: A series, or a table, whose columns are each embedded and stand side by side.
        dimension: The number of coordinates from each column.
        delay: The steps between them.

    Examples:
        >>> nns.embed([1, 2, 3, 4, 5], dimension=2, delay=3)
        array([[1., 4.],
               [2., 5.]])
    """
    return core.embed(as_table(x, "x"), dict(dimension=dimension, delay=delay))


def embedding_delay(
    x: Data, *, method: Literal["information", "autocorrelation"] = "information", max_lag: Lag = None, bins: int = 16
) -> EmbeddingDelay:
    """A delay for an embedding: the first minimum of the mutual information between x[t] and x[t + lag].

    Without a minimum it is the time scale L. It is 1 if the lag-1 autocorrelation is at most 1/e, since the
    information of a map only decays. The cost is at most O(n·max_lag).

    Args:
        x: One series.
        method: "autocorrelation" gives L, the first lag at which that is at most 1 − 1/e.
        max_lag: The last lag of the curve; by default min(5L, n/2).
        bins: The number of equal boxes for the information, from 2 to 1024.

    Examples:
        >>> nns.embedding_delay(nns.lorenz(10_000)[:, 0]).delay
        18
    """
    return EmbeddingDelay(**core.embedding_delay(as_vector(x, "x"), dict(method=method, max_lag=max_lag, bins=bins)))


def embedding_dimension(
    x: Data, *, delay: Lag = None, max_dimension: int = 8, theiler: Lag = None, ratio: float = 10.0, size: float = 2.0
) -> EmbeddingDimension:
    """The dimension at which one more coordinate stops tearing nearest neighbours apart.

    A neighbour at distance d, whose next coordinate differs by g, is false if g > ratio·d or √(d² + g²) is above
    `size` standard deviations. Each dimension costs about O(n log n), and up to O(n²) for noise in many.

    Args:
        x: One series.
        delay: The steps between coordinates; by default the time scale L.
        max_dimension: The last dimension tried, at most 1000.
        theiler: States at most this far apart in time are not neighbours; by default min(delay + 3L, n/10).
        ratio: The stretch that makes a neighbour false.
        size: The distance that does, in standard deviations.

    Examples:
        >>> found = nns.embedding_dimension(nns.henon(2000)[:, 0])
        >>> found.dimension, found.converged
        (2, True)
    """
    options = dict(delay=delay, max_dimension=max_dimension, theiler=theiler, ratio=ratio, size=size)
    return EmbeddingDimension(**core.embedding_dimension(as_vector(x, "x"), options))
