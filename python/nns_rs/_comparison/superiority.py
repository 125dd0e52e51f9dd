"""Stochastic superiority."""

from nns_rs._base.inputs import as_vector
from nns_rs._base.results import Result
from nns_rs._base.types import Data, NanPolicy, Options
from nns_rs._core import comparison as core


class Superiority(Result):
    """How often a value of x beats a value of y.

    Attributes:
        statistic: P* = greater + tied/2.
        greater: The share of pairs with x > y.
        tied: The share with x = y.
        less: The share with x < y.
        lower: The lower bound of P*.
        upper: Its upper bound.
        level: The coverage of the bounds.
        pvalue: The two-sided p-value of P* = 1/2.
    """

    statistic: float
    greater: float
    tied: float
    less: float
    lower: float
    upper: float
    level: float
    pvalue: float


def superiority(x: Data, y: Data, *, level: float = 0.95, nan_policy: NanPolicy = "raise") -> Superiority:
    """The chance that a value of x beats one of y, ties counting half: P* = P(x > y) + P(x = y)/2.

    The test and the interval are Brunner and Munzel's, the interval on the logit scale. They assume independent
    observations, but not equal variances. If the samples do not overlap, are all equal, or one has a single value,
    the interval is Wilson's for a proportion of min(n, m) trials. The cost is O(n log n).

    Args:
        x: One sample.
        y: Another, of any length.
        level: The coverage of the interval.
        nan_policy: "omit" leaves out missing and infinite values, sample by sample.

    Examples:
        >>> result = nns.superiority([1, 2, 4, 7, 11], [2, 3, 5, 9, 10, 14])
        >>> result.statistic, result.lower, result.upper, result.pvalue
        (0.35, 0.0749, 0.7816, 0.4427)
    """
    options: Options = dict(level=level, nan_policy=nan_policy)
    return Superiority(**core.superiority(as_vector(x, "x"), as_vector(y, "y"), options))
