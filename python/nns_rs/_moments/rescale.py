"""Linear rescalings of each column."""

from nns_rs._base.inputs import for_each_value
from nns_rs._base.types import Data, Value
from nns_rs._core import moments as core


def rescale(x: Data, *, low: float = 0.0, high: float = 1.0) -> Value:
    """Maps each column linearly, so that its least value is exactly `low` and its greatest `high`. The cost is O(n).

    Args:
        x: A sample or a table. A series or frame comes back as one, with its labels.
        low: Where the least value goes. It may exceed `high`.
        high: Where the greatest value goes. A constant column becomes the midpoint of the two.

    Examples:
        >>> nns.rescale([2, 4, 10], high=100)
        array([  0.,  25., 100.])
    """
    return for_each_value(core.rescale, x, dict(low=low, high=high))


def rescale_risk_neutral(
    x: Data, *, spot: float, rate: float = 0.0, maturity: float = 1.0, discounted: bool = False
) -> Value:
    """Multiplies each column so that its mean is the forward price spot·exp(rate·maturity). The cost is O(n).

    Args:
        x: Prices at maturity, with a positive mean. A series or frame comes back as one, with its labels.
        spot: Today's price, above 0.
        rate: The continuously compounded risk-free rate.
        maturity: The time to maturity, in the rate's unit.
        discounted: Make the mean the spot itself, as for discounted prices.

    Examples:
        >>> nns.rescale_risk_neutral([1, 3], spot=100)
        array([ 50., 150.])
    """
    options = dict(spot=spot, rate=rate, maturity=maturity, discounted=discounted)
    return for_each_value(core.rescale_risk_neutral, x, options)
