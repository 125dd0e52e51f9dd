"""Partial moments of one variable, their ratios, and the inverses of those."""

from nns_rs._base.inputs import as_array, as_table, optional_vector
from nns_rs._base.labels import check_aligned
from nns_rs._base.types import Data, NanPolicy, Value
from nns_rs._core import moments as core
from nns_rs._moments.targets import Target, as_targets


def lpm(
    degree: float, target: Target, x: Data, *, benchmark: Data | None = None, nan_policy: NanPolicy = "raise"
) -> Value:
    """The lower partial moment: the mean of (target − v)^degree over all values v, counting 0 above the target.

    Degree 0 is the probability of a shortfall, 1 its expected size and 2 the semivariance. A value on the target
    is lower. The cost is O(n) a target, or O((n + k) log n) for k targets at a whole degree up to 16.

    Args:
        degree: Any number from 0 up.
        target: A number, several, or "mean" for each column's mean. Many targets give many results, never one
            target a row: that is `benchmark`. For one sample the result has the shape of `target`. For a table,
            shape (p,) gives each column its own (a pandas Series is matched by name), and (k, 1) gives k rows.
        x: A sample, or a table for one result a column.
        benchmark: One value a row, such as a risk-free rate, which is first taken from every column.
        nan_policy: "omit" leaves out missing and infinite values, column by column.

    Examples:
        >>> nns.lpm(2, 5, [1, 2, 4, 8, 16])
        5.2
        >>> nns.lpm(0, [2, 8], [1, 2, 4, 8, 16])
        array([0.4, 0.8])
    """
    return _partial("lpm", degree, target, x, benchmark, nan_policy)


def upm(
    degree: float, target: Target, x: Data, *, benchmark: Data | None = None, nan_policy: NanPolicy = "raise"
) -> Value:
    """The upper partial moment: the mean of (v − target)^degree over all values v, counting 0 up to the target.

    The arguments and the cost are those of `lpm`.

    Examples:
        >>> nns.upm(2, 5, [1, 2, 4, 8, 16])
        26.0
    """
    return _partial("upm", degree, target, x, benchmark, nan_policy)


def lpm_ratio(
    degree: float, target: Target, x: Data, *, benchmark: Data | None = None, nan_policy: NanPolicy = "raise"
) -> Value:
    """lpm / (lpm + upm): a distribution function of the target, which is continuous above degree 0.

    It is 1 if every value is on the target. The arguments and the cost are those of `lpm`.

    Examples:
        >>> nns.lpm_ratio(1, "mean", [1, 2, 4, 8, 16])
        0.5000
    """
    return _partial("lpm_ratio", degree, target, x, benchmark, nan_policy)


def upm_ratio(
    degree: float, target: Target, x: Data, *, benchmark: Data | None = None, nan_policy: NanPolicy = "raise"
) -> Value:
    """upm / (lpm + upm): a survival function of the target. The arguments and the cost are those of `lpm`.

    Examples:
        >>> nns.upm_ratio(0, 4, [1, 2, 4, 8, 16])
        0.4
    """
    return _partial("upm_ratio", degree, target, x, benchmark, nan_policy)


def _partial(
    statistic: str, degree: float, target: Target, x: Data, benchmark: Data | None, nan_policy: NanPolicy
) -> Value:
    is_plain = benchmark is None and nan_policy == "raise"
    if is_plain and (result := core.plain_moment(statistic, degree, target, x)) is not None:
        return result
    table = as_table(x, "x")
    targets = as_targets(target, table)
    if benchmark is not None:
        check_aligned(x=x, benchmark=benchmark)
    base = optional_vector(benchmark, "benchmark")
    options = dict(statistic=statistic, degree=degree, nan_policy=nan_policy)
    return table.per_column(targets.unflatten(core.partial_moments(targets.rows, table, base, options)))


def lpm_var(probability: float | Data, degree: float, x: Data, *, nan_policy: NanPolicy = "raise") -> Value:
    """Value at risk: the target at which `lpm_ratio` equals the probability, to full precision.

    Degree 0 gives the interpolated quantile (NumPy's default) and degree 1 the expectile. The cost is O(n) a
    probability, or O((n + k) log n) for k of them at a whole degree up to 16.

    Args:
        probability: One or several, from 0 to 1. For a table, k of them give k rows.
        degree: Any number from 0 up.
        x: A sample, or a table for one result a column.
        nan_policy: "omit" leaves out missing and infinite values, column by column.

    Examples:
        >>> nns.lpm_var(0.25, 1, [1, 2, 4, 8, 16])
        4.0909
    """
    return _value_at_risk("lower", probability, degree, x, nan_policy)


def upm_var(probability: float | Data, degree: float, x: Data, *, nan_policy: NanPolicy = "raise") -> Value:
    """The target at which `upm_ratio` equals the probability: `lpm_var` of 1 − probability, at the same cost.

    Examples:
        >>> nns.upm_var(0.25, 1, [1, 2, 4, 8, 16])
        9.0000
    """
    return _value_at_risk("upper", probability, degree, x, nan_policy)


def _value_at_risk(side: str, probability: float | Data, degree: float, x: Data, nan_policy: NanPolicy) -> Value:
    table, levels = as_table(x, "x"), as_array(probability, "probability")
    results = core.value_at_risk(levels.ravel(), table, dict(side=side, degree=degree, nan_policy=nan_policy))
    return table.per_column(results.reshape(levels.shape + results.shape[1:]))
