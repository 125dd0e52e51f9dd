"""Partial moments and value at risk over a sliding window."""

from nns_rs._base.inputs import as_table, for_each_value
from nns_rs._base.types import Data, NanPolicy, Value
from nns_rs._core import moments as core
from nns_rs._moments.targets import as_targets


def rolling_lpm(
    degree: float,
    target: float | Data,
    x: Data,
    *,
    window: int,
    min_periods: int | None = None,
    nan_policy: NanPolicy = "raise",
) -> Value:
    """The `lpm` of the `window` rows that end at each row. The cost is O(n), whatever the window.

    Each entry is as accurate as a direct sum of its own window: a huge value leaves no trace once it is out.

    Args:
        degree: Any number from 0 up.
        target: A fixed number, or one for each column.
        x: A series or a table of them, oldest row first. A series or frame comes back as one, with its labels.
        window: The number of rows in a window.
        min_periods: A window with fewer values gives NaN. By default it must be full.
        nan_policy: With "omit", missing and infinite values keep their place in time but count for nothing.

    Examples:
        >>> nns.rolling_lpm(1, 4, [1, 2, 4, 8, 16], window=2)
        array([nan, 2.5, 1. , 0. , 0. ])
    """
    return _moment("lower", degree, target, x, window, min_periods, nan_policy)


def rolling_upm(
    degree: float,
    target: float | Data,
    x: Data,
    *,
    window: int,
    min_periods: int | None = None,
    nan_policy: NanPolicy = "raise",
) -> Value:
    """The `upm` of the `window` rows that end at each row. The arguments and the cost are those of `rolling_lpm`.

    Examples:
        >>> nns.rolling_upm(1, 4, [1, 2, 4, 8, 16], window=2)
        array([nan,  0.,  0.,  2.,  8.])
    """
    return _moment("upper", degree, target, x, window, min_periods, nan_policy)


def _moment(
    side: str, degree: float, target: float | Data, x: Data, window: int, min_periods: int | None, nan_policy: NanPolicy
) -> Value:
    options = dict(
        side=side, degree=degree, target=target, window=window, min_periods=min_periods, nan_policy=nan_policy
    )
    if type(target) in (float, int):
        return for_each_value(core.rolling_moment, x, None, options)
    table = as_table(x, "x")
    return table.like(core.rolling_moment(table, as_targets(target, table).rows, options))


def rolling_lpm_var(
    probability: float,
    degree: float,
    x: Data,
    *,
    window: int,
    min_periods: int | None = None,
    nan_policy: NanPolicy = "raise",
) -> Value:
    """The `lpm_var` of the `window` rows that end at each row.

    The cost is O(n log window) at degree 0, and otherwise O(n·window). The other arguments are those of
    `rolling_lpm`.

    Args:
        probability: From 0 to 1.
        degree: 0 gives the quantile and 1 the expectile.

    Examples:
        >>> nns.rolling_lpm_var(0.5, 0, [1, 2, 4, 8, 16], window=3)
        array([nan, nan,  2.,  4.,  8.])
    """
    return _value_at_risk("lower", probability, degree, x, window, min_periods, nan_policy)


def rolling_upm_var(
    probability: float,
    degree: float,
    x: Data,
    *,
    window: int,
    min_periods: int | None = None,
    nan_policy: NanPolicy = "raise",
) -> Value:
    """`rolling_lpm_var` at 1 − probability, with the same arguments and cost.

    Examples:
        >>> nns.rolling_upm_var(0, 0, [1, 2, 4, 8, 16], window=3)
        array([nan, nan,  4.,  8., 16.])
    """
    return _value_at_risk("upper", probability, degree, x, window, min_periods, nan_policy)


def _value_at_risk(
    side: str, probability: float, degree: float, x: Data, window: int, min_periods: int | None, nan_policy: NanPolicy
) -> Value:
    options = dict(
        side=side, probability=probability, degree=degree, window=window, min_periods=min_periods, nan_policy=nan_policy
    )
    return for_each_value(core.rolling_value_at_risk, x, options)
