"""The NNS analysis of variance."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from nns_rs._base.inputs import Samples, Table, as_samples, as_seed, as_separate
from nns_rs._base.plots import column_labels, label_positions, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Alternative, Data, FloatArray, Names, NanPolicy, Options, Seed
from nns_rs._core import comparison as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class RobustCertainty(Result):
    """How much the certainty moves under resampling, which biases it downwards.

    Attributes:
        certainty: The `gravity` of the samples.
        lower: Their quantile at (1 − level)/2.
        upper: Their quantile at (1 + level)/2.
        samples: The certainty of each resample.
    """

    certainty: float
    lower: float
    upper: float
    samples: FloatArray


class Anova(Result):
    """How alike k groups are.

    Attributes:
        certainty: The similarity, in [0, 1). It is a score, not a probability.
        pvalue: The permutation p-value of one common distribution, or None without `permutations`.
        null_distribution: The certainties of the random deals, or None.
        centers: Each group's centre.
        grand: The mean of the centres, weighted by size if there are two.
        cdf: Each group's share at `grand`.
        pairwise: The certainty of each two groups alone, as (k, k).
        quartiles: Each group's minimum, three quartiles and maximum, as (k, 5).
        effect: The second centre less the first, or None unless k = 2.
        lower: The lower bound of the effect, or None without an effect or a level.
        upper: Its upper bound.
        level: The level of the bounds.
        robust: The certainty under resampling, or None unless asked for.
        names: The groups' names, or None.
    """

    certainty: float
    pvalue: float | None
    null_distribution: FloatArray | None
    centers: FloatArray
    grand: float
    cdf: FloatArray
    pairwise: FloatArray
    quartiles: FloatArray
    effect: float | None
    lower: float | None
    upper: float | None
    level: float | None
    robust: RobustCertainty | None
    names: Names

    _shown = ("certainty", "pvalue", "effect", "lower", "upper", "centers", "names")

    @property
    def statistic(self) -> float:
        """The certainty."""
        return self.certainty

    def to_frame(self) -> "pd.DataFrame":
        """A row for each group: its centre, its share at `grand`, and its quartiles."""
        quartiles = dict(zip(("min", "q1", "median", "q3", "max"), self.quartiles.T, strict=True))
        return make_frame(dict(center=self.centers, cdf=self.cdf, **quartiles), index=self.names)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws a box for each group, with whiskers to its extremes, and the centres."""
        ax = prepare_axes(ax, x="group", y="value", title=f"Certainty {self.certainty:.3g}")
        count = len(self.centers)
        boxes = [dict(zip(("whislo", "q1", "med", "q3", "whishi"), row, strict=True)) for row in self.quartiles]
        ax.bxp(boxes, positions=range(count), showfliers=False)
        label_positions(ax, column_labels(self.names, count))
        ax.plot(self.centers, "D", color="C0", label="centre")
        ax.axhline(self.grand, color="C0", linestyle="--", linewidth=1, label="grand centre")
        ax.legend()
        return ax


def anova(
    *groups: Data | Mapping[Any, Data],
    compare: Literal["distributions", "centers"] = "distributions",
    center: Literal["mean", "median"] = "mean",
    level: float | None = 0.95,
    alternative: Alternative = "two-sided",
    robust: bool = False,
    resamples: int = 1000,
    permutations: int = 0,
    seed: Seed = None,
    nan_policy: NanPolicy = "raise",
) -> Anova:
    """Scores how alike two or more groups are, with no assumption about their distribution.

    The groups are compared at five shared targets: their grand centre, and the means of their expectiles at 1/8,
    1/4, 3/4 and 7/8. At each, a group's `lpm_ratio` of degree 1 has a relative deviation d from the nominal share.
    Two groups of sizes n and m have the certainty (1 − 2/(n + m))² · Σ w · (1 − max(d₁, d₂))², and more groups have
    its mean over all pairs.

    Certainty is not a probability: for two samples of one normal population its median is about 0.4 at n = 10 and
    0.87 at n = 200. For a test, ask for `permutations`. With N values in k groups the cost is
    O(N log N + k² log N), and O(N + k²) for each resample or permutation.

    Args:
        *groups: The samples as separate arguments, or one table (a sample a column), or one mapping from names to
            samples. Each needs 2 values. With two samples, the first is the control.
        compare: "centers" uses the grand centre alone.
        center: The centre of a group.
        level: The level of the bounds on the effect, or None for no bounds. They are conservative: at 0.95 they
            cover about 99% of the time for like groups.
        alternative: "greater" (the second centre lies above the first) gives only a lower bound, and "less" only an
            upper one. The p-value is the same for all.
        robust: Also resample the certainty.
        resamples: The number of resamples behind the bounds and `robust`.
        permutations: The number of random deals of the pooled values behind the p-value.
        seed: Makes the resamples and deals repeatable.
        nan_policy: "omit" leaves out missing and infinite values, group by group.

    Examples:
        >>> result = nns.anova([1, 2, 4, 7, 11], [2, 3, 5, 9, 10, 14], permutations=999, seed=0)
        >>> result.certainty, result.effect
        (0.1683, 2.1667)
        >>> result.pvalue > 0.05
        True
    """
    samples = _as_groups(groups)
    options: Options = dict(compare=compare, center=center, level=level, alternative=alternative)
    options.update(robust=robust, resamples=resamples, permutations=permutations)
    fields = core.anova(samples, dict(options, seed=as_seed(seed), nan_policy=nan_policy))
    fields["robust"] = fields["robust"] and RobustCertainty(**fields["robust"])
    return Anova(**fields, names=samples.names)


def _as_groups(groups: tuple[Any, ...]) -> Table | Samples:
    if len(groups) == 1:
        if isinstance(groups[0], list | tuple) and any(
            hasattr(item, "__len__") and hasattr(item, "__array__") for item in groups[0]
        ):
            # Arrays in a list would be read as the rows of a table, where the caller most likely means groups.
            raise TypeError(
                "a list of arrays could be groups or rows: pass groups as separate arguments, as in anova(*samples), "
                "or as the columns of one table"
            )
        return as_samples(groups[0], "groups")
    return as_separate(groups, "groups")
