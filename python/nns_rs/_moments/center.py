"""Centres of a sample that come from its histogram."""

from nns_rs._base.inputs import as_table, as_vector
from nns_rs._base.types import Data, FloatArray, NanPolicy, Value
from nns_rs._core import moments as core


def gravity(x: Data, *, discrete: bool = False, nan_policy: NanPolicy = "raise") -> Value:
    """A centre that damps outliers: the mean of the median, the modal bin, the mean and the midhinge.

    It holds a quarter of the mean, so an outlier is damped, not ignored. It leans low, so the gravity of -x
    is not minus that of x. The cost is O(n).

    Args:
        x: A sample, or a table for one result a column.
        discrete: Round the result to the nearest integer, halves upward.
        nan_policy: "omit" leaves out missing and infinite values, column by column.

    Examples:
        >>> nns.gravity([1, 2, 3, 4])
        2.25
    """
    table = as_table(x, "x")
    return table.per_column(core.gravity(table, dict(discrete=discrete, nan_policy=nan_policy)))


def mode(x: Data, *, discrete: bool = False, nan_policy: NanPolicy = "raise") -> Value:
    """The highest peak of the sample's smoothed histogram. The cost is O(n), or O(n log n) if discrete.

    Args:
        x: A sample, or a table for one result a column.
        discrete: Round the values, and give the most frequent integer (the mean of several that tie).
        nan_policy: "omit" leaves out missing and infinite values, column by column.

    Examples:
        >>> nns.mode([1, 2, 2, 2, 3, 7], discrete=True)
        2.0
    """
    table = as_table(x, "x")
    return table.per_column(core.mode(table, dict(discrete=discrete, nan_policy=nan_policy)))


def modes(x: Data, *, discrete: bool = False, nan_policy: NanPolicy = "raise") -> FloatArray:
    """Every peak of the sample's smoothed histogram, ascending. The cost is O(n log n).

    It lists every local bump, real or not: expect about 7 in 1,000 normal values.

    Args:
        x: One sample.
        discrete: Round the values, and give the most frequent integers.
        nan_policy: "omit" leaves out missing and infinite values.

    Examples:
        >>> nns.modes([1, 1, 3, 5, 5], discrete=True)
        array([1., 5.])
    """
    return core.modes(as_vector(x, "x"), dict(discrete=discrete, nan_policy=nan_policy))
