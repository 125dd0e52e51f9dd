"""Permutation tests of dependence and causation."""

from typing import TYPE_CHECKING, Literal

from nns_rs._base.inputs import as_pair, as_seed
from nns_rs._base.plots import prepare_axes
from nns_rs._base.results import Result
from nns_rs._base.types import Alternative, Data, FloatArray, NanPolicy, Seed
from nns_rs._core import dependence as core
from nns_rs._dependence.causation import Lag

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PermutationTest(Result):
    """A statistic beside its values for shuffled data.

    Attributes:
        statistic: The statistic of the data.
        pvalue: (1 + the shuffles at least as extreme)/(1 + the shuffles), doubled if two-sided.
        null_distribution: The statistic of each shuffle.
        null_lower: The lower end of the band of chance. It is no confidence bound for the statistic.
        null_upper: The upper end of that band.
    """

    statistic: float
    pvalue: float
    null_distribution: FloatArray
    null_lower: float
    null_upper: float

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A histogram of the shuffles, with the band of chance and the statistic of the data."""
        ax = prepare_axes(ax, x="statistic", y="shuffles", title=f"Permutation test: p = {self.pvalue:.3g}")
        ax.axvspan(self.null_lower, self.null_upper, color="0.9", label="band of chance")
        ax.hist(self.null_distribution.round(12), bins=30)
        ax.axvline(self.statistic, color="C3", label="data")
        ax.legend()
        return ax


def dependence_test(
    x: Data,
    y: Data,
    *,
    statistic: Literal["dependence", "correlation"] = "dependence",
    asymmetric: bool = False,
    alternative: Alternative = "two-sided",
    permutations: int = 999,
    level: float = 0.95,
    seed: Seed = None,
    nan_policy: NanPolicy = "raise",
) -> PermutationTest:
    """Tests whether `dependence` differs from what shuffles of y give. Each shuffle costs O(n).

    The null hypothesis is that x and y are independent and the rows exchangeable, which autocorrelated series are not.
    With N shuffles, p = (1 + those at least as extreme)/(N + 1), doubled if two-sided.

    Args:
        x: A sample of at least 3 values.
        y: The values paired with them.
        statistic: The field of `dependence` to test.
        asymmetric: Measure from x to y only.
        alternative: It is two-sided by default because steps and groups score below chance.
        permutations: The number of shuffles.
        level: The share of the shuffles between `null_lower` and `null_upper`.
        seed: Fixes the shuffles.
        nan_policy: "omit" leaves out rows with a missing or infinite value.

    Examples:
        >>> x = np.linspace(-1, 1, 200)
        >>> nns.dependence_test(x, x**2, seed=1).pvalue
        0.002
    """
    options = dict(statistic=statistic, asymmetric=asymmetric, nan_policy=nan_policy)
    shuffles = dict(alternative=alternative, permutations=permutations, level=level, seed=as_seed(seed))
    return PermutationTest(**core.dependence_test(*as_pair(x, y), {**options, **shuffles}))


def causation_test(
    x: Data,
    y: Data,
    *,
    lag: Lag = 0,
    alternative: Alternative = "two-sided",
    permutations: int = 999,
    level: float = 0.95,
    seed: Seed = None,
) -> PermutationTest:
    """Tests whether the net `causation` differs from what shuffles of y give. Each shuffle costs O((1 + lag)·n).

    The null hypothesis and the p-value are those of `dependence_test`.

    Args:
        x: A series of at least 3 values.
        y: The values paired with them.
        lag: As in `causation`. "auto" lags are chosen once, from the data.
        alternative: "greater" stands for x → y, and "less" for y → x.
        permutations: The number of shuffles.
        level: The share of the shuffles between `null_lower` and `null_upper`.
        seed: Fixes the shuffles.

    Examples:
        >>> x = np.random.default_rng(1).uniform(-1, 1, 500)
        >>> nns.causation_test(x, x**2, alternative="greater", seed=1).pvalue
        0.001
    """
    options = dict(lag=lag, alternative=alternative, permutations=permutations, level=level, seed=as_seed(seed))
    return PermutationTest(**core.causation_test(*as_pair(x, y), options))
