"""Measures of how closely near states share their futures."""

from typing import TYPE_CHECKING

from nns_rs._base.inputs import as_table, as_vector
from nns_rs._base.plots import prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray, Value
from nns_rs._core import dynamics as core
from nns_rs._dynamics.lags import Lag, as_radii

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class LocalFlow(Result):
    """How well the passes through each box of the state space line up.

    Attributes:
        determinism: Near 1 for a deterministic flow, and near 0 for a random walk.
        passes: The distinct numbers of passes through a box, from 2 on.
        length: For each, the mean length of those boxes' mean direction.
        random_length: For each, the length that a random walk would give.
    """

    determinism: float
    passes: IntArray
    length: FloatArray
    random_length: FloatArray

    def to_frame(self) -> "pd.DataFrame":
        """A row for each number of passes."""
        return make_frame({"passes": self.passes, "length": self.length, "random_length": self.random_length})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the lengths beside those of a random walk."""
        title = f"Local flow: determinism {self.determinism:.3f}"
        ax = prepare_axes(ax, x="passes through a box", y="length of the mean direction", title=title)
        ax.plot(self.passes, self.length, ".-", label="data")
        ax.plot(self.passes, self.random_length, "--", color="grey", label="random walk")
        ax.set_ylim(0, 1.05)
        ax.locator_params(axis="x", integer=True)
        ax.legend()
        return ax


class DeltaEpsilon(Result):
    """How far apart the images of close states lie.

    Attributes:
        closest: The mean ε of the closest pairs, as many as there are states, over the rms distance of unrelated ones.
        radii: The radii that hold a pair.
        epsilon: The mean distance between the images of the pairs within each.
        pairs: Their number.
    """

    closest: float
    radii: FloatArray
    epsilon: FloatArray
    pairs: IntArray

    def to_frame(self) -> "pd.DataFrame":
        """A row for each radius."""
        return make_frame({"radius": self.radii, "epsilon": self.epsilon, "pairs": self.pairs})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws ε against the radius. It runs into the origin only if the system is deterministic."""
        title = f"δ–ε: closest {self.closest:.3g}"
        ax = prepare_axes(ax, x="radius δ", y="mean distance of the images ε", title=title)
        ax.plot(self.radii, self.epsilon, ".-")
        ax.set(xlim=(0, None), ylim=(0, None))
        return ax


def local_flow(
    x: Data, *, dimension: int = 3, delay: Lag = None, horizon: Lag = None, bins: int | None = None
) -> LocalFlow:
    """Kaplan and Glass's test: whether the passes through each box of the state space point the same way.

    The p unit directions in a box have a mean of length V, against R = c/√p for a random walk. `determinism` is the
    mean of (V² − R²)/(1 − R²), weighted by p. Stationary noise is pulled to its mean and scores well above 0, so
    compare it with surrogates. The cost is O(n·dimension).

    Args:
        x: One series.
        dimension: The number of coordinates of a state.
        delay: The steps between them; by default the time scale L.
        horizon: The steps over which a direction is taken; by default the delay.
        bins: The boxes along each axis; by default so many that there are about as many boxes as states.

    Examples:
        >>> nns.local_flow(nns.lorenz(10_000)[:, 0]).determinism > 0.9
        True
    """
    options = dict(dimension=dimension, delay=delay, horizon=horizon, bins=bins)
    return LocalFlow(**core.local_flow(as_vector(x, "x"), options))


def translation_error(
    x: Data, *, dimension: int = 3, delay: Lag = None, horizon: Lag = None, neighbors: int = 4, theiler: Lag = None
) -> Value:
    """Wayland's test: the median over states of mean|v − v̄|²/|v̄|², v the displacements of it and its neighbours.

    It is near 0 for deterministic dynamics, and infinite if most groups scatter about no mean displacement. The
    cost is about O(n log n).

    Args:
        x: A series, or a table for one result a column.
        dimension: The number of coordinates of a state.
        delay: The steps between them; by default the time scale L.
        horizon: The steps over which a displacement is taken; by default the delay.
        neighbors: The neighbours of each state.
        theiler: States at most this far apart in time are not neighbours; by default a state's span plus 3L.

    Examples:
        >>> nns.translation_error(nns.henon(2000)[:, 0]) < 0.001
        True
    """
    table = as_table(x, "x")
    options = dict(dimension=dimension, delay=delay, horizon=horizon, neighbors=neighbors, theiler=theiler)
    return table.per_column(core.translation_error(table, options))


def prediction_error(
    x: Data, *, dimension: int = 3, delay: Lag = None, horizon: Lag = None, neighbors: int = 5, theiler: Lag = None
) -> Value:
    """√(Σ(y − ŷ)²/Σ(y − ȳ)²), where ŷ forecasts each state's target y by the mean of its neighbours' targets.

    It is near 0 for deterministic dynamics, and √(1 + 1/neighbors) for white noise. The cost is about O(n log n).

    Args:
        x: A series, or a table for one result a column.
        dimension: The number of coordinates of a state.
        delay: The steps between them; by default the time scale L.
        horizon: How far past a state's last coordinate its target lies; by default the delay.
        neighbors: The neighbours of each state.
        theiler: States at most this far apart in time are not neighbours; by default a state's span plus 3L.

    Examples:
        >>> nns.prediction_error(nns.henon(2000)[:, 0]) < 0.03
        True
    """
    table = as_table(x, "x")
    options = dict(dimension=dimension, delay=delay, horizon=horizon, neighbors=neighbors, theiler=theiler)
    return table.per_column(core.prediction_error(table, options))


def delta_epsilon(
    x: Data,
    *,
    dimension: int = 3,
    delay: Lag = None,
    horizon: Lag = None,
    radii: Data | None = None,
    theiler: Lag = None,
) -> DeltaEpsilon:
    """Kaplan's test: the mean distance ε between the images of the pairs of states within each radius δ.

    It falls to 0 with the radius only if the system is deterministic. The cost is O(n²) in time and O(n) in memory,
    for at most 5,000,000 values.

    Args:
        x: One series.
        dimension: The number of coordinates of a state.
        delay: The steps between them; by default the time scale L.
        horizon: The steps from a state to its image; by default the delay.
        radii: Increasing radii; by default 49, from 1/4096 of the range to the range.
        theiler: States at most this far apart in time are no pair; by default a state's span plus 3L.

    Examples:
        >>> nns.delta_epsilon(nns.henon(2000)[:, 0]).closest < 0.01
        True
    """
    options = dict(dimension=dimension, delay=delay, horizon=horizon, radii=as_radii(radii), theiler=theiler)
    return DeltaEpsilon(**core.delta_epsilon(as_vector(x, "x"), options))


def smoothness(x: Data, *, dimension: int = 3, delay: Lag = None) -> Value:
    """The central tendency measure: lower is smoother. It suits finely sampled flows, not maps.

    With c[t] the cosine between one step of the states and the next, it is the mean of
    √((c[t+2] − c[t+1])² + (c[t+1] − c[t])²). The cost is O(n·dimension).

    Args:
        x: A series, or a table for one result a column.
        dimension: The number of coordinates of a state.
        delay: The steps between them; by default the time scale L.

    Examples:
        >>> nns.smoothness(nns.rossler(5000)[:, 0])
        0.005
    """
    table = as_table(x, "x")
    return table.per_column(core.smoothness(table, dict(dimension=dimension, delay=delay)))


def time_asymmetry(x: Data, *, delay: int = 1) -> Value:
    """mean(d³)/mean(d²)^1.5 of the differences d = x[t + delay] − x[t], or 0 if all are 0. The cost is O(n).

    Its expectation is 0 for any process that looks the same backwards, as a transformed Gaussian one does.

    Args:
        x: A series, or a table for one result a column.
        delay: The steps that a difference spans.

    Examples:
        >>> nns.time_asymmetry([0, 1, 2, 3, 0, 1, 2, 3, 0])
        -1.1547
    """
    table = as_table(x, "x")
    return table.per_column(core.time_asymmetry(table, dict(delay=delay)))
