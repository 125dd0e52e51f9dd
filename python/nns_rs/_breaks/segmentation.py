"""Finds the breaks of a mean or a linear regression."""

import warnings
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nns_rs._base.containers import index_of, name_of, names_of
from nns_rs._base.encoding import Schema, as_rows
from nns_rs._base.inputs import as_table
from nns_rs._base.plots import called, row_axes
from nns_rs._base.results import Result, frame_of, lazy, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray, Names, Options
from nns_rs._breaks.rows import as_regression, labels_at
from nns_rs._core import breaks as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Segmentation(Result):
    """A series cut into regimes, each with its own coefficients.

    The last five attributes have an entry for each count of breaks from 0, and are None after a `penalty`.

    Attributes:
        n_breaks: Their number, m.
        breaks: The position of the first row of each new regime.
        labels: The pandas labels of those rows, or else their positions.
        intervals: Shape (m, 2): the first and the last position that each break may have, at `level`.
        level: The coverage of the intervals.
        coefficients: Shape (m + 1, k), the intercept first. A column that is constant in a regime has 0 there.
        standard_errors: Theirs, with the breaks taken as known. NaN for such a column, or with no row to spare.
        names: The names of the regressors, or None.
        rss: The residual sum of squares.
        fitted: Each row's value under its own regime's coefficients.
        residuals: y less `fitted`.
        r2: 1 − RSS/TSS, in sample.
        partitions: The best breaks of each count.
        rss_path: Their RSS. It need not fall, since a further break may force regimes apart.
        bic_path: Their BIC, which is −∞ for an exact fit.
        lwz_path: Their criterion of Liu, Wu and Zidek: likewise, and ∞ with n parameters or more.
        f_path: Chow's F at each, which is ∞ for an exact fit. It has no p-value: `breaks="sequential"` is the test.
    """

    _handle: core.SegmentationHandle
    _index: Any
    _name: Hashable | None
    names: Names

    breaks = lazy[IntArray]()
    intervals = lazy[IntArray]()
    level = lazy[float]()
    coefficients = lazy[FloatArray]()
    standard_errors = lazy[FloatArray]()
    rss = lazy[float]()
    fitted = lazy[FloatArray]()
    residuals = lazy[FloatArray]()
    r2 = lazy[float]()
    partitions = lazy[tuple[IntArray, ...] | None]()
    rss_path = lazy[FloatArray | None]()
    bic_path = lazy[FloatArray | None]()
    lwz_path = lazy[FloatArray | None]()
    f_path = lazy[FloatArray | None]()

    _shown = ("n_breaks", "breaks", "rss")

    @property
    def n_breaks(self) -> int:
        return len(self.breaks)

    @property
    def labels(self) -> Any:
        return labels_at(self._index, self.breaks)

    def predict(self, x: Data | None = None, *, regime: int = -1) -> FloatArray:
        """The values at the rows of x under one regime, by default the last. A mean takes no x and gives one value."""
        if x is None:
            return self._handle.predict(None, regime)
        count = self.coefficients.shape[1] - 1
        rows = as_rows(x, Schema(names=self.names, levels=(None,) * count)) if count else as_table(x, "x")
        return self._handle.predict(rows, regime)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each regime: its `first` and `last` label, its `rows`, and each coefficient with its `_se`."""
        edges = np.array([0, *self.breaks, len(self.fitted)])
        first, last = labels_at(self._index, edges[:-1]), labels_at(self._index, edges[1:] - 1)
        columns: list[tuple[Hashable, Any]] = [("first", first), ("last", last), ("rows", np.diff(edges))]
        names = self.names or [f"x{column}" for column in range(self.coefficients.shape[1] - 1)]
        for name, values, errors in zip(
            ["intercept", *names], self.coefficients.T, self.standard_errors.T, strict=True
        ):
            columns += [(name, values), (f"{name}_se", errors)]
        return frame_of(*zip(*columns, strict=True)).rename_axis("regime")

    def fitted_frame(self) -> "pd.DataFrame":
        """A row for each observation: `y`, `fitted`, `residual` and `regime`."""
        regimes = np.searchsorted(self.breaks, np.arange(len(self.fitted)), side="right")
        columns = {"y": self._handle.field("y"), "fitted": self.fitted, "residual": self.residuals, "regime": regimes}
        return make_frame(columns, index=self._index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the series, each regime's fit, and the breaks within their intervals."""
        ax, times = row_axes(ax, self._index, len(self.fitted), y=called(self._name, "y"))
        ax.plot(times, self._handle.field("y"), color="0.6", linewidth=1, label="observed")
        for regime, rows in enumerate(np.split(np.arange(len(times)), self.breaks)):
            ax.plot(times[rows], self.fitted[rows], color="C0", label=None if regime else "fitted")
        for number, (at, (first, last)) in enumerate(zip(self.breaks, self.intervals, strict=True)):
            ax.axvline(times[at], color="C3", linestyle="--", linewidth=1, label=None if number else "break")
            # Neighbouring intervals can overlap, so they take turns at three heights.
            heights, label = [0.03 * (1 + number % 3)] * 2, None if number else f"{100 * self.level:g}% interval"
            ax.plot(times[[first, last]], heights, "|-", color="C3", transform=ax.get_xaxis_transform(), label=label)
        ax.legend()
        return ax


def bai_perron(
    y: Data,
    x: Data | None = None,
    *,
    breaks: int | Literal["bic", "lwz", "sequential"] | None = None,
    penalty: float | None = None,
    min_size: int | float = 0.15,
    max_breaks: int | None = None,
    hac: bool = False,
    level: float = 0.95,
) -> Segmentation:
    """Cuts the rows into the regimes with the least residual sum of squares. Every position is tried.

    For M breaks, a mean costs about O(n·M) on noisy steps and O(n²·M) on a smooth trend. A regression costs
    O(n²·(k² + M)), or O(n·k²) for one break. **Autocorrelation looks like breaks**, and `hac` does not change the
    partitions, BIC or LWZ: put lags of y in x, or use `breaks="sequential"` with `hac=True`.

    Args:
        y: The series, in the order of time.
        x: Regressors, as a vector or a table. An intercept is added in front; without x the model is a mean.
        breaks: Their number, or the rule that chooses it: "bic" (the default), the stricter "lwz", or
            "sequential", which adds a break while a sup-F test inside the regimes rejects at 1 − `level`.
        penalty: Instead, take the least RSS + penalty·breaks, of any count. It is in the units of y², and
            2σ²·ln n suits a mean.
        min_size: The least rows in a regime: a count of at least k + 1 (1 for a mean), or a share in (0, 0.5].
            **The default allows 5 breaks at most**, in all but short series.
        max_breaks: The most breaks to consider: by default the number asked for, or else 20.
        hac: Allow for autocorrelated and heteroskedastic errors in the tests, standard errors and intervals.
        level: The coverage of the intervals, and one less the size of the sequential tests.

    Examples:
        >>> model = nns.bai_perron([3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12], max_breaks=2)
        >>> model
        Segmentation(n_breaks=2, breaks=[4, 9], rss=40.6167)
        >>> model.intervals.tolist()
        [[1, 6], [7, 11]]
    """
    series, regressors = as_regression(y, x)
    options: Options = dict(
        breaks=breaks, penalty=penalty, min_size=min_size, max_breaks=max_breaks, hac=hac, level=level
    )
    handle = core.bai_perron(series, regressors, options)
    if handle.field("is_capped"):
        message = "the rule stopped at 20 breaks, and there may be more: raise max_breaks, or give a penalty"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return Segmentation(_handle=handle, _index=index_of(y, x), _name=name_of(y), names=names_of(x))
