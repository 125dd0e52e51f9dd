"""Least-squares polynomials."""

from typing import TYPE_CHECKING

from nns_rs._base.inputs import as_vector, optional_vector
from nns_rs._base.results import lazy, make_frame
from nns_rs._base.types import Data, FloatArray
from nns_rs._core import smoothers as core
from nns_rs._smoothers.curve import Curve
from nns_rs._smoothers.model import numeric_predictors

if TYPE_CHECKING:
    import pandas as pd


class PolynomialModel(Curve):
    """A fitted polynomial, with the fields of every `Smoother`.

    Attributes:
        degree: The degree.
        coefficients: Those of 1, x, x², …. They are for display: far from 0 they cancel, and in extreme units they
            can overflow. `predict` does not use them.
    """

    _title = "Polynomial"
    _shown = ("degree",)

    degree = lazy[int]()
    coefficients = lazy[FloatArray]()

    def to_frame(self) -> "pd.DataFrame":
        """The `coefficient` of each power of x."""
        return make_frame({"coefficient": self.coefficients}).rename_axis("power")


def polynomial_regression(
    x: Data, y: Data, *, degree: int | None = None, weights: Data | None = None
) -> PolynomialModel:
    """The polynomial in x that minimises Σw(y − ŷ)². The cost is O(n·degree²).

    It stays accurate on timestamps, and on x with outliers, since it is never evaluated through powers of x.

    Args:
        x: One predictor.
        y: The response.
        degree: Below the number of distinct x, and at most 100. By default the one with the least BIC, up to 10
            and a third of the rows.
        weights: Non-negative precisions. A row of weight 0 gets a fitted value, and takes no other part.

    Examples:
        >>> model = nns.polynomial_regression([1, 2, 3, 4, 5, 6], [3, 6, 11, 18, 27, 38])
        >>> model.degree, model.predict(10).round(6), model.derivative(10).round(6)
        (2, array([102.]), array([20.]))
    """
    table, labels = numeric_predictors(x, y, weights)
    handle = core.polynomial_regression(
        table, as_vector(y, "y"), optional_vector(weights, "weights"), dict(degree=degree)
    )
    return PolynomialModel(_handle=handle, _labels=labels)
