"""The surrogate test."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from nns_rs._base.inputs import Table, as_table
from nns_rs._base.plots import prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Alternative, Data, FloatArray, Options, Seed
from nns_rs._core import surrogates as core
from nns_rs._surrogates.options import MethodOptions, settle
from nns_rs._surrogates.replicates import Method
from nns_rs._surrogates.statistics import Statistic, keywords_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class SurrogateTest(Result):
    """A statistic of the data among those of its surrogates.

    Attributes:
        statistic: The statistic of `data`.
        pvalue: (1 + the surrogates at least as extreme)/(1 + their number); two-sided, twice the smaller.
        alternative: The side that was tested.
        null_distribution: The statistic of each surrogate.
        data: The prepared series that was tested.
        start: Its first row in x.
        stop: The row after its last.
        gaussianized: For each column, whether its normal scores were taken.
    """

    statistic: float
    pvalue: float
    alternative: Alternative
    null_distribution: FloatArray
    data: FloatArray
    start: int
    stop: int
    gaussianized: tuple[bool, ...]

    def to_frame(self) -> "pd.DataFrame":
        """The statistic of each surrogate."""
        return make_frame({"null_distribution": self.null_distribution}).rename_axis("replicate")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the surrogates' finite statistics as a histogram, and the data's as a line."""
        title = f"Surrogate test: p = {self.pvalue:.3g} ({self.alternative})"
        ax = prepare_axes(ax, x="statistic", y="surrogates", title=title)
        finite = self.null_distribution[np.isfinite(self.null_distribution)]
        # A statistic that the surrogates keep varies by rounding alone, too little to cut into bins.
        is_kept = len(finite) and np.ptp(finite) <= 1e-12 * abs(finite[0])
        ax.hist(np.full_like(finite, finite[0]) if is_kept else finite, bins="sqrt", label="surrogates")
        ax.axvline(self.statistic, color="C1", label=f"data: {self.statistic:.3g}")
        ax.legend()
        return ax


def surrogate_test(
    x: Data,
    statistic: Statistic | Callable[..., float] = "polynomial",
    *,
    method: Method = "iaaft",
    count: int = 199,
    seed: Seed = None,
    alternative: Alternative | None = None,
    options: Mapping[str, Any] | None = None,
    detrend: int = 0,
    gaussianize: bool = True,
    trim: float = 0.1,
    **method_options: Unpack[MethodOptions],
) -> SurrogateTest:
    """Tests whether a series is more than its null explains: by default, more than filtered noise on some scale.

    The p-value is the rank of the data's statistic among `count` surrogates'. A rejection means "not this null",
    which non-Gaussian shocks can cause as well as chaos. A drift or a single artefact can make a linear series reject
    nearly always: use `detrend`, and `despike` first. The cost is that of `count` surrogates and statistics, and a
    built-in statistic holds one surrogate a thread.

    Args:
        x: A series, or with a function as the statistic a table.
        statistic: A name, or a function of an array shaped like x. "polynomial" is ln(RSS_linear/RSS_full) of the
            regressions on `memory` = 3 lags, `delay` = 1 apart, and on their monomials up to `degree` = 3. It tests the
            conditional mean. "autocorrelation" is that at lag `delay` = 1. The others are the functions of those names.
        method: The kind of surrogate, and so the null: see `surrogates`.
        count: The number of surrogates. A level of 0.05 needs 19 one-sided, and 39 two-sided.
        seed: Replicate i depends on the seed and i alone.
        alternative: By default the side on which a nonlinear series lies, and two-sided for a function.
        options: Keywords of the statistic. Default lags are settled once, on the data.
        detrend: The degree of a polynomial in time that is removed, and not put back.
        gaussianize: For "aaft" and "iaaft", test the normal scores, unless a line fits the raw values clearly better.
        trim: For the Fourier kinds, the share of the rows that may be cut to make the ends meet.
        **method_options: `joint`, and the options of the method, as in `surrogates`.

    Examples:
        >>> nns.surrogate_test(nns.henon(500)[:, 0], seed=1).pvalue
        0.005
    """
    given = dict(method=method, count=count, seed=seed, detrend=detrend, gaussianize=gaussianize, trim=trim)
    settings = settle({**given, **method_options}, "surrogate_test") | {"alternative": alternative}
    return score_replicates(as_table(x, "x"), statistic, options, settings)


def score_replicates(
    table: Table, statistic: Statistic | Callable[..., float], options: Mapping[str, Any] | None, settings: Options
) -> SurrogateTest:
    """The test on the `count` replicates from `first` on that the settings name."""
    if not isinstance(options, Mapping | None):
        raise TypeError(f"options must be a mapping of the statistic's keywords, not {options!r}")
    keywords = options or {}
    if callable(statistic):
        record = core.function_test(table, lambda series: statistic(table.shaped(series), **keywords), settings)
    else:
        record = core.named_test(table, statistic, keywords_of(statistic, keywords), settings)
    record["data"] = table.shaped(record["data"])
    return SurrogateTest(**record)


def join_ranges(parts: Sequence[SurrogateTest]) -> SurrogateTest:
    """The test on all the replicates of consecutive ranges."""
    first, null = parts[0], np.concatenate([part.null_distribution for part in parts])
    pvalue = core.pvalue(first.statistic, null, dict(alternative=first.alternative))
    return dataclasses.replace(first, null_distribution=null, pvalue=pvalue)
