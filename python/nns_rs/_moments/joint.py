"""Partial moments of two or more variables together."""

import numpy as np

from nns_rs._base.inputs import Table, as_pair, as_table, bare_table
from nns_rs._base.types import Data, FloatArray, NanPolicy, Value
from nns_rs._core import moments as core
from nns_rs._moments.targets import Target, as_targets


def co_lpm(
    degree: float,
    target_x: Target,
    target_y: Target,
    x: Data,
    y: Data,
    *,
    degree_y: float | None = None,
    nan_policy: NanPolicy = "raise",
) -> Value:
    """The co-lower partial moment: the mean product of the lower parts of x and y, or how they fall together.

    The cost is O(n) a pair of targets, or O((n + k) log n) for k pairs at degree 0.

    Args:
        degree: The degree of x's parts, and by default of y's.
        target_x: A number, several, or "mean". It broadcasts with `target_y`, which gives the result's shape.
        target_y: The same for y.
        x: One sample.
        y: The sample that is paired with it.
        degree_y: The degree of y's parts.
        nan_policy: "omit" leaves out the rows in which either value is missing or infinite.

    Examples:
        >>> nns.co_lpm(1, 4, 3.5, [1, 2, 4, 8, 16], [2, 5, 1, 3, 4])
        0.9
    """
    return _pair("co_lpm", degree, target_x, target_y, x, y, degree_y, nan_policy)


def co_upm(
    degree: float,
    target_x: Target,
    target_y: Target,
    x: Data,
    y: Data,
    *,
    degree_y: float | None = None,
    nan_policy: NanPolicy = "raise",
) -> Value:
    """The co-upper partial moment: the mean product of the upper parts of x and y.

    The arguments and the cost are those of `co_lpm`.

    Examples:
        >>> nns.co_upm(1, 4, 3.5, [1, 2, 4, 8, 16], [2, 5, 1, 3, 4])
        1.2
    """
    return _pair("co_upm", degree, target_x, target_y, x, y, degree_y, nan_policy)


def d_lpm(
    degree: float,
    target_x: Target,
    target_y: Target,
    x: Data,
    y: Data,
    *,
    degree_y: float | None = None,
    nan_policy: NanPolicy = "raise",
) -> Value:
    """A divergent moment: the mean product of the upper parts of x and the lower parts of y.

    The arguments and the cost are those of `co_lpm`.

    Examples:
        >>> nns.d_lpm(1, 4, 3.5, [1, 2, 4, 8, 16], [2, 5, 1, 3, 4])
        0.4
    """
    return _pair("d_lpm", degree, target_x, target_y, x, y, degree_y, nan_policy)


def d_upm(
    degree: float,
    target_x: Target,
    target_y: Target,
    x: Data,
    y: Data,
    *,
    degree_y: float | None = None,
    nan_policy: NanPolicy = "raise",
) -> Value:
    """A divergent moment: the mean product of the lower parts of x and the upper parts of y.

    The arguments and the cost are those of `co_lpm`.

    Examples:
        >>> nns.d_upm(1, 4, 3.5, [1, 2, 4, 8, 16], [2, 5, 1, 3, 4])
        0.6
    """
    return _pair("d_upm", degree, target_x, target_y, x, y, degree_y, nan_policy)


def _pair(
    quadrant: str,
    degree: float,
    target_x: Target,
    target_y: Target,
    x: Data,
    y: Data,
    degree_y: float | None,
    nan_policy: NanPolicy,
) -> Value:
    is_plain = degree_y is None and nan_policy == "raise"
    if is_plain and (result := core.plain_pair_moment(quadrant, degree, target_x, target_y, x, y)) is not None:
        return result
    first, second = as_pair(x, y)
    sample = Table(first[:, None], None, True, None)
    targets = [as_targets(target_x, sample, "target_x"), as_targets(target_y, sample, "target_y")]
    rows, (shape, shape_y) = [each.rows for each in targets], [each.shape for each in targets]
    if shape != shape_y:
        try:
            shape = np.broadcast_shapes(shape, shape_y)
        except ValueError as error:
            raise ValueError(
                f"target_x and target_y have shapes {shape} and {shape_y}, which do not broadcast"
            ) from error
        for place, (given, own_shape) in enumerate(targets):
            if given is not None and given.values.size != 1:
                rows[place] = bare_table(np.broadcast_to(given.values.reshape(own_shape), shape).reshape(-1, 1))
    options = dict(quadrant=quadrant, degree=degree, degree_y=degree_y, nan_policy=nan_policy)
    return _shaped(core.pair_moments(rows, first, second, options), shape)


def co_lpm_nd(degree: float, target: Target, x: Data, *, normalize: bool = False) -> Value:
    """The mean weight Π|x − target|^degree of the rows that are at or below the target in every column.

    Other rows count as 0. The cost is O(n·p) a target, and far less for many targets at degree 0.

    Args:
        degree: Any number from 0 up.
        target: One number for all columns, one for each, "mean", or k targets in shape (k, p).
        x: A table, which is one joint sample.
        normalize: Divide by the weight of all rows, not by their number.

    Examples:
        >>> nns.co_lpm_nd(0, [2, 2], [[1, 1], [2, 2], [3, 3], [1, 3]])
        0.5
    """
    return _joint("lower", degree, target, x, normalize)


def co_upm_nd(degree: float, target: Target, x: Data, *, normalize: bool = False) -> Value:
    """As `co_lpm_nd`, for the rows that are above the target in every column.

    Examples:
        >>> nns.co_upm_nd(0, [2, 2], [[1, 1], [2, 2], [3, 3], [1, 3]])
        0.25
    """
    return _joint("upper", degree, target, x, normalize)


def dpm_nd(degree: float, target: Target, x: Data, *, normalize: bool = False) -> Value:
    """As `co_lpm_nd`, for the rows that have values on both sides of the target.

    Examples:
        >>> nns.dpm_nd(0, [2, 2], [[1, 1], [2, 2], [3, 3], [1, 3]])
        0.25
    """
    return _joint("divergent", degree, target, x, normalize)


def _joint(orthant: str, degree: float, target: Target, x: Data, normalize: bool) -> Value:
    table = as_table(x, "x", allow_vector=False)
    rows, shape = as_targets(target, table)
    return _shaped(core.joint_moments(rows, table, dict(orthant=orthant, degree=degree, normalize=normalize)), shape)


def _shaped(results: FloatArray, shape: tuple[int, ...]) -> Value:
    return results.reshape(shape) if shape else results.item()
