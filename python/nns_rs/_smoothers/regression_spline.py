"""B-splines, and least squares on them."""

from typing import TYPE_CHECKING

from nns_rs._base.inputs import as_vector, optional_vector
from nns_rs._base.results import lazy, make_frame
from nns_rs._base.types import Data, FloatArray, Options
from nns_rs._core import smoothers as core
from nns_rs._smoothers.curve import Curve, places
from nns_rs._smoothers.model import numeric_predictors

if TYPE_CHECKING:
    import pandas as pd


class SplineModel(Curve):
    """A fitted regression spline, with the fields of every `Smoother`.

    Attributes:
        knots: The interior knots.
    """

    _title = "Regression spline"
    _shown = ("knots",)

    knots = lazy[FloatArray]()

    def to_frame(self) -> "pd.DataFrame":
        """A row for each interior `knot`, with the curve's `value` and `slope` there."""
        knots = self.knots
        return make_frame({"knot": knots, "value": self.predict(knots), "slope": self.derivative(knots)})


def bspline_basis(
    x: Data, knots: Data = (), *, degree: int = 3, bounds: tuple[float, float] | None = None, derivative: int = 0
) -> FloatArray:
    """The B-splines at each x, of shape (n, len(knots) + degree + 1), by the recurrence of Cox and de Boor.

    Within the bounds they are non-negative and sum to 1. Intervals are closed on the left, and the last on both
    sides. Beyond the bounds the outer polynomials go on. The cost is that of writing the result.

    Args:
        x: The values.
        knots: The interior knots: ascending, strictly inside the bounds, and each at most degree + 1 times.
        degree: At most 15.
        bounds: The two ends. By default the range of x, so give them to get the same basis on new values.
        derivative: The order of the derivative.

    Examples:
        >>> nns.bspline_basis([0, 1, 3, 4], [2], degree=1)
        array([[1. , 0. , 0. ],
               [0.5, 0.5, 0. ],
               [0. , 0.5, 0.5],
               [0. , 0. , 1. ]])
    """
    ends = None if bounds is None else as_vector(bounds, "bounds").tolist()
    if ends is not None and len(ends) != 2:
        raise ValueError(f"bounds must be two numbers, not {len(ends)}")
    pair = None if ends is None else (ends[0], ends[1])
    return core.bspline_basis(
        as_vector(x, "x"), as_vector(knots, "knots"), pair, dict(degree=degree, derivative=derivative)
    )


def regression_spline(
    x: Data,
    y: Data,
    *,
    knots: int | Data | None = None,
    degree: int = 3,
    continuity: int | None = None,
    natural: bool = False,
    weights: Data | None = None,
) -> SplineModel:
    """The spline or piecewise polynomial in x that minimises Σw(y − ŷ)². The cost is O(n) for each set of knots.

    Args:
        x: One predictor.
        y: The response.
        knots: The ascending interior knots, or their number c, which means the quantiles j/(c + 1) of x, less
            repeats and those on a bound. By default the c with the least AICc, up to 20 and a quarter of the rows.
            Knots that leave the fit undetermined are an error.
        degree: At most 15. Degree 1 gives a broken line.
        continuity: The highest derivative that is continuous at the knots: from −1, for pieces fitted apart, to the
            default of degree − 1.
        natural: Make a cubic spline straight at both bounds and beyond them.
        weights: Non-negative precisions. A row of weight 0 gets a fitted value, and takes no other part.

    Examples:
        >>> model = nns.regression_spline(range(7), [3, 2, 1, 0, 2, 4, 6], knots=[3], degree=1)
        >>> model.derivative([1, 5])
        array([-1.,  2.])
    """
    table, labels = numeric_predictors(x, y, weights)
    options: Options = dict(knots=knots, degree=degree, continuity=continuity, natural=natural)
    handle = core.regression_spline(
        table, as_vector(y, "y"), optional_vector(weights, "weights"), places(knots, "knots"), options
    )
    return SplineModel(_handle=handle, _labels=labels)
