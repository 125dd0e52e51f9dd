"""Tests that set a nonlinear forecast against a linear one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nns_rs._base.inputs import as_vector
from nns_rs._base.plots import log_x_axis, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray
from nns_rs._core import dynamics as core
from nns_rs._dynamics.lags import Lag

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class VolterraTest(Result):
    """The best polynomial autoregression against the best linear one.

    Attributes:
        statistic: The linear model's error variance over the nonlinear one's.
        pvalue: Its upper tail in Fisher's F.
        gain: How much lower the nonlinear model's criterion is.
        memory: The lags of the best nonlinear model.
        degree: The degree of its last term.
        terms: Its number of terms.
        linear_memory: The lags of the best linear model.
        linear_criterion: The criterion of the linear models of 1, 2, … terms.
        nonlinear_criterion: That of the nonlinear models with this `memory`.
    """

    statistic: float
    pvalue: float
    gain: float
    memory: int
    degree: int
    terms: int
    linear_memory: int
    linear_criterion: FloatArray
    nonlinear_criterion: FloatArray

    def to_frame(self) -> "pd.DataFrame":
        """A row for each number of terms. The shorter curve ends in NaN."""
        linear, nonlinear = (
            make_frame({name: curve}, index=range(1, len(curve) + 1))
            for name, curve in (("linear", self.linear_criterion), ("nonlinear", self.nonlinear_criterion))
        )
        return linear.join(nonlinear, how="outer").add_suffix("_criterion").rename_axis("terms")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws both criteria, and marks the best model of each kind."""
        ax = prepare_axes(ax, x="terms", y="criterion", title=f"Volterra test: gain {self.gain:.3g}")
        curves = (
            ("linear", self.linear_criterion, self.linear_memory + 1),
            (f"polynomial, memory {self.memory}", self.nonlinear_criterion, self.terms),
        )
        for label, curve, best in curves:
            ax.plot(np.arange(1, len(curve) + 1), curve, "o-", markevery=[best - 1], label=label)
        ax.legend()
        return ax


class Dvs(Result):
    """The errors of local linear forecasts from ever more neighbours.

    Attributes:
        best_neighbors: The number with the least error.
        nonlinearity: The largest `snr` less the last, in decibels.
        neighbors: The numbers tried.
        error: For each, the mean absolute error in standard deviations.
        snr: For each, 10·log₁₀ of the targets' variance over the errors', at most 140.
    """

    best_neighbors: int
    nonlinearity: float
    neighbors: IntArray
    error: FloatArray
    snr: FloatArray

    def to_frame(self) -> "pd.DataFrame":
        """A row for each number of neighbours."""
        return make_frame({"neighbors": self.neighbors, "error": self.error, "snr": self.snr})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the error against the number of neighbours, and marks the best."""
        title = "Deterministic versus stochastic"
        ax = prepare_axes(ax, x="neighbours", y="mean absolute error (standard deviations)", title=title)
        ax.plot(self.neighbors, self.error, ".-")
        log_x_axis(ax)
        ax.plot(self.best_neighbors, self.error.min(), "o", label=f"best: {self.best_neighbors}")
        ax.legend()
        return ax


def volterra_test(x: Data, *, memory: int = 4, degree: int = 3) -> VolterraTest:
    """Barahona and Poon's test: whether a polynomial in the past predicts better than any linear model.

    A model of r terms, fitted on T rows, scores ½·ln(RSS/TSS) + r/T. The p-value is very conservative for a linear
    autoregression, and rightly small for a curved transform of one. Only `surrogate_test(x, "volterra")` shows
    nonlinear dynamics. The cost is O(n·terms²), for at most 2000 terms.

    Args:
        x: One series.
        memory: The most lags in a polynomial.
        degree: Its highest degree, at least 2.

    Examples:
        >>> test = nns.volterra_test(nns.henon(1000)[:, 0])
        >>> test.memory, test.degree, test.terms
        (2, 2, 4)
    """
    return VolterraTest(**core.volterra_test(as_vector(x, "x"), dict(memory=memory, degree=degree)))


def dvs(
    x: Data,
    *,
    dimension: int = 3,
    delay: Lag = None,
    horizon: Lag = None,
    neighbors: Sequence[int] | None = None,
    holdout: float = 0.25,
    theiler: Lag = None,
) -> Dvs:
    """Casdagli's deterministic-versus-stochastic curve: least-squares forecasts from the k nearest states, for many k.

    A best k that is small means low-dimensional determinism, one in between a nonlinear stochastic process, and the
    largest a linear one. The cost is O(n²·dimension²), for at most 10¹² pairs of a query and a library state.

    Args:
        x: One series.
        dimension: The number of coordinates of a state, at most 200.
        delay: The steps between them; by default the time scale L.
        horizon: How far past a state's last coordinate its target lies; by default the delay.
        neighbors: Increasing values of k; by default up to 20, from 2(dimension + 1) to the whole library.
        holdout: The share at the end that is forecast from the rest. With 0, each state is forecast from all others.
        theiler: For `holdout=0`, states at most this far apart in time are not neighbours.

    Examples:
        >>> nns.dvs(nns.henon(1000)[:, 0]).best_neighbors
        8
    """
    options = dict(
        dimension=dimension, delay=delay, horizon=horizon, neighbors=neighbors, holdout=holdout, theiler=theiler
    )
    return Dvs(**core.dvs(as_vector(x, "x"), options))
