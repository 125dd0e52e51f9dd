"""The cubic smoothing spline."""

from typing import TYPE_CHECKING, Literal

from nns_rs._base.inputs import as_vector, optional_vector
from nns_rs._base.results import lazy, make_frame
from nns_rs._base.types import Data, FloatArray, Options
from nns_rs._core import smoothers as core
from nns_rs._smoothers.curve import Curve
from nns_rs._smoothers.model import numeric_predictors

if TYPE_CHECKING:
    import pandas as pd


class SmoothingSplineModel(Curve):
    """A fitted smoothing spline, with the fields of every `Smoother`. Its bands are the Bayesian ones of Wahba.

    Attributes:
        lam: λ for x mapped to [0, 1], as in R. SciPy's is this times the cube of the range of x.
        spar: λ on R's scale, which suits any data.
        gcv: (RSS/n)/(1 − edf/n)². It overflows where y² does.
        loocv: (1/n)Σw((y − ŷ)/(1 − leverage))², which is infinite if a leverage is 1.
        leverage: The weight of each y in its own fit. They sum to `edf`.
    """

    _title = "Smoothing spline"
    _shown = ("spar", "lam")

    lam = lazy[float]()
    spar = lazy[float]()
    gcv = lazy[float]()
    loocv = lazy[float]()
    leverage = lazy[FloatArray]()

    def to_frame(self) -> "pd.DataFrame":
        """One row with the smoothness and its scores: `lam`, `spar`, `edf`, `gcv` and `loocv`."""
        return make_frame({name: [getattr(self, name)] for name in ("lam", "spar", "edf", "gcv", "loocv")})


def smoothing_spline(
    x: Data,
    y: Data,
    *,
    df: float | None = None,
    spar: float | None = None,
    lam: float | None = None,
    weights: Data | None = None,
    criterion: Literal["gcv", "loocv"] = "gcv",
    knots: int | Literal["all"] | None = None,
) -> SmoothingSplineModel:
    """The curve g that minimises Σw(y − g(u))² + λ∫₀¹g″(u)²du, where u is x mapped to [0, 1].

    It is a cubic spline, and straight beyond the data. The cost is a sort, then O(knots) for each λ that is tried,
    or O(n) with "loocv". At most one of `df`, `spar` and `lam` may be given.

    Args:
        x: One predictor with at least 4 distinct values. Values within a millionth of its IQR count as tied.
        y: The response.
        df: The effective degrees of freedom, above 2.
        spar: R's smoothing parameter, from −10 to 20 and usually near 0 to 1.5.
        lam: λ itself, above 0.
        weights: Non-negative precisions, which are rescaled to a mean of 1 over those that are positive.
        criterion: What chooses λ otherwise, among fits with an edf of at most max(n/2, 4).
        knots: How many of the distinct x are knots. By default all up to 50, and then about 100 to 200, as in R.

    Examples:
        >>> model = nns.smoothing_spline(range(1, 13), [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12], spar=0.5)
        >>> round(model.edf, 3), model.predict(4.5).round(3)
        (4.252, array([3.87]))
    """
    table, labels = numeric_predictors(x, y, weights)
    options: Options = dict(df=df, spar=spar, lam=lam, criterion=criterion, knots=knots)
    handle = core.smoothing_spline(table, as_vector(y, "y"), optional_vector(weights, "weights"), options)
    return SmoothingSplineModel(_handle=handle, _labels=labels)
