"""A whole curve against the curves of surrogates."""

from collections.abc import Callable, Hashable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from nns_rs._base.inputs import as_table, as_vector
from nns_rs._base.plots import label_positions, literal, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, FloatArray, Names
from nns_rs._core import surrogates as core
from nns_rs._surrogates.options import TestOptions, settle

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class SurrogateBand(Result):
    """A curve of the data, with its band under the null.

    Attributes:
        observed: The curve of `data`.
        null_distribution: The curve of each surrogate, a row each.
        lower: Their quantile at (1 − `level`)/2, position by position.
        upper: Their quantile at (1 + `level`)/2.
        level: The coverage of the band at each position.
        statistic: The largest standardised departure of the observed curve.
        pvalue: Its rank among the surrogates' departures: one test of the whole curve.
        data: The prepared series.
        names: The keys of a curve that gives a mapping, or None.
    """

    observed: FloatArray
    null_distribution: FloatArray
    lower: FloatArray
    upper: FloatArray
    level: float
    statistic: float
    pvalue: float
    data: FloatArray
    names: Names = None

    def to_frame(self) -> "pd.DataFrame":
        """A row for each position: `observed`, `lower` and `upper`."""
        columns = {"observed": self.observed, "lower": self.lower, "upper": self.upper}
        return make_frame(columns, index=self.names).rename_axis("position")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the curve over its band."""
        ax = prepare_axes(ax, x="position", y="curve", title=f"Surrogate band: p = {self.pvalue:.3g}")
        label = f"{100 * self.level:g}% of surrogates"
        ax.fill_between(np.arange(len(self.observed)), self.lower, self.upper, color="C0", alpha=0.3, label=label)
        ax.plot(self.observed, ".-", color="C1", label="data")
        label_positions(ax, [literal(name) for name in self.names or range(len(self.observed))])
        ax.legend()
        return ax


def surrogate_band(
    x: Data,
    curve: Callable[[FloatArray], Data | Mapping[Any, float]],
    *,
    level: float = 0.95,
    **options: Unpack[TestOptions],
) -> SurrogateBand:
    """A pointwise band for a curve of the data under the null, and one test of the whole curve.

    For the test, each position is standardised over the data and the surrogates together, and a series scores its
    largest absolute value. The cost is that of `count` surrogates and curves.

    Args:
        x: A series, or a table.
        curve: A function of an array shaped like x, which gives the same number of finite values each time.
            If it gives a mapping, the keys label the positions.
        level: The coverage of the band at each position.
        **options: `method`, `count`, `seed`, and `detrend` onwards, as in `surrogate_test`.

    Examples:
        >>> def errors(series):
        ...     return [nns.prediction_error(series, delay=1, horizon=steps) for steps in (1, 2, 3)]
        >>> band = nns.surrogate_band(nns.henon(500)[:, 0], errors, count=19, seed=1)
        >>> band.pvalue, bool(all(band.observed < band.lower))
        (0.05, True)
    """
    if not callable(curve):
        raise TypeError(f"curve must be a function of a series, not {curve!r}")
    table, settings = as_table(x, "x"), settle(options, "surrogate_band") | {"level": level}
    keys: set[tuple[Hashable, ...]] = set()

    def evaluate(series: FloatArray) -> FloatArray:
        values = curve(table.shaped(series))
        if isinstance(values, Mapping):
            keys.add(tuple(values))
            if len(keys) > 1:
                raise ValueError("curve must give the same keys, in the same order, for every series")
            values = list(values.values())
        return as_vector(values, "curve")

    record = core.surrogate_band(table, evaluate, settings)
    record["data"] = table.shaped(record["data"])
    return SurrogateBand(**record, names=next(iter(keys), None))
