"""Moving averages and linear filters."""

from typing import Literal

from nns_rs._base.containers import is_scalar
from nns_rs._base.inputs import as_vector, for_each_value
from nns_rs._base.types import Data, Value
from nns_rs._core import series as core


def moving_average(x: Data, window: int | Data, *, sides: Literal[1, 2] = 2, circular: bool = False) -> Value:
    """Σ w[j]·x[t + o − j] at each row t, with o = ⌊m/2⌋ for two sides and 0 for one.

    The result has the shape and the labels of x, and is **NaN** where the window leaves the series. An integer
    window costs O(n), and a huge value leaves no trace once it has passed. So it is with up to 192 weights;
    more go through the FFT, with errors near 1e-15·Σ|w| times the largest |x| within ten windows.

    Args:
        x: A series, or a table with a series in each column.
        window: A number m for m weights of 1/m, or the weights as they are. The first meets the latest value.
        sides: 2 centres the window, and an even one then reaches one row further ahead. 1 uses only the past.
        circular: Wrap the window round the ends, which leaves no NaN.

    Examples:
        >>> nns.moving_average([3, 1, 5, 0, 7], 3)
        array([nan,  3.,  2.,  4., nan])
        >>> nns.moving_average([3, 1, 5, 0, 7], [1, -1], sides=1)
        array([nan, -2.,  4., -5.,  7.])
    """
    weights = None if type(window) is int or window is None or is_scalar(window) else as_vector(window, "window")
    return for_each_value(core.moving_average, x, weights, dict(window=window, sides=sides, circular=circular))
