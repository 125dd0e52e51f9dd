"""The causation between two series."""

from typing import Literal, TypeAlias

from nns_rs._base.inputs import as_pair
from nns_rs._base.results import Result
from nns_rs._base.types import Data
from nns_rs._core import dependence as core

Lag: TypeAlias = int | Literal["auto"]


class Causation(Result):
    """The strength of each direction between two series.

    Attributes:
        x_to_y: The strength from x to y, in [0, 1].
        y_to_x: The strength from y to x.
        net: The logarithm of their ratio: positive when x leads, and about ±35 when one strength is 0.
        lags: The lags of x → y and of y → x.
    """

    x_to_y: float
    y_to_x: float
    net: float
    lags: tuple[int, int]


def causation(x: Data, y: Data, *, lag: Lag = 0) -> Causation:
    """Which of two series determines the other better: a descriptive asymmetry, and no proof of a cause.

    The strength from x to y is (P·D + max(0, D − D′))/2. D and D′ are the asymmetric `dependence` there and back,
    and P is how much of y the range of x covers once both are on a common scale. The cost is O(n log n + lag·n).

    It finds the direction of a many-to-one relation, and is a coin toss for a linear one. The common scale depends on
    units and origin, unless the series are standardised first.

    Args:
        x: A series of at least 3 values.
        y: The values paired with them.
        lag: Drop this many rows, and rescale each series by its earlier windows. It does not shift one series against
            the other: to study a lead, pass `x[:-k]` and `y[k:]`. With "auto", each direction takes its source's best
            seasonal period up to √n, or 0.

    Examples:
        >>> k = np.arange(1, 21)
        >>> nns.causation(np.sqrt(k), 2 + np.sin(k))
        Causation(x_to_y=0.627224, y_to_x=0.129854, net=1.5749, lags=(0, 0))
    """
    return Causation(**core.causation(*as_pair(x, y), dict(lag=lag)))
