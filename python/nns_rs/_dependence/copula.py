"""The joint association of any number of columns."""

import math

from nns_rs._base.inputs import as_table
from nns_rs._base.types import Data, NanPolicy
from nns_rs._core import dependence as core
from nns_rs._moments.targets import Target, as_targets


def copula(
    x: Data,
    *,
    target: Target = "mean",
    continuous: bool = True,
    nan_policy: NanPolicy = "raise",
) -> float:
    """How far the deviations of p columns depart from independence, from 0 to 1. The cost is O(p²n).

    It is √((T₁ + T₂ + T₃ + T₄)/4). T₁ is the excess of agreeing signs over pairs of columns, and T₂ that of rows whose
    deviations all have one sign. T₃ and T₄ are the same, weighted by the products of the deviations.

    It sees monotone association only, and with three or more columns positive and negative pairs cancel.
    Independent pairs score about 0.31 at n = 100 and 0.17 at n = 1,000. Constant columns are left out.

    Args:
        x: A table of at least 3 rows and 2 columns.
        target: Where deviations are taken from: each column's mean, one value for all, or one value a column.
            A labelled Series is matched to the columns by name.
        continuous: If false, use the signs alone: √((T₁ + T₂)/2).
        nan_policy: "omit" leaves out rows with a missing or infinite value.

    Examples:
        >>> nns.copula([[1, 2], [2, 1], [4, 5], [8, 3], [16, 4]])
        0.6646251716
    """
    table = as_table(x, "x", allow_vector=False)
    rows, shape = as_targets(target, table)
    if shape not in ((), (1,)):
        raise ValueError(f"target must be one value or one for each column, but has {math.prod(shape)} rows")
    point = None if rows is None else rows.values[0]
    return core.copula(table, point, dict(continuous=continuous, nan_policy=nan_policy))
