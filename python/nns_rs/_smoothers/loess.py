"""Local polynomials over the nearest rows."""

from typing import Literal

from nns_rs._base.inputs import as_vector, optional_vector
from nns_rs._base.results import lazy
from nns_rs._base.types import Data, FloatArray, Options
from nns_rs._core import local_smoothers as core
from nns_rs._smoothers.model import BandedSmoother, numeric_predictors


class LoessModel(BandedSmoother):
    """A fitted loess.

    `sigma` and the bands have ν = n − 2 tr L + Σ L_ij²·w_i/w_j degrees of freedom. In a robust fit, `sigma` is
    1.4826·√(n/ν) times the median of √w·|residual|.

    Attributes:
        span: The share of the rows in each local fit, given or chosen.
        robust_weights: The factor by which a robust fit has multiplied each row's weight: 0 for an outlier.
            They are all 1 if the fit is not robust.
    """

    _title = "Loess"
    _shown = ("span",)

    span = lazy[float]()
    robust_weights = lazy[FloatArray]()


def loess(
    x: Data,
    y: Data,
    *,
    span: float | Literal["aicc"] = 0.75,
    degree: Literal[0, 1, 2] = 2,
    robust: bool = False,
    weights: Data | None = None,
) -> LoessModel:
    """Fits, at each point, a polynomial to the nearest rows, and takes its value there.

    A row at distance d weighs (1 − (d/ρ)³)³, where ρ is the distance of the ⌊n·span⌋-th nearest. The fit is exact
    at every point, as R's is with `surface="direct"`. With one column it costs O(n log n) whatever the span, and
    with more O(n²).

    Args:
        x: One predictor, or a table of up to four, each of which is divided by its trimmed standard deviation.
        y: The response.
        span: The share of the rows in each fit, or "aicc" for the best of 0.05, 0.10, …, 1 by corrected AIC.
        degree: That of the polynomials. A fit that its rows do not determine drops a degree.
        robust: Refit three times, each time with less weight on the rows that have large residuals.
        weights: The precision of each row. A row of weight 0 is left out.

    Examples:
        >>> y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
        >>> nns.loess(range(1, 13), y).predict(4.5)
        array([4.27265])
    """
    table, labels = numeric_predictors(x, y, weights)
    options: Options = dict(span=span, degree=degree, robust=robust)
    handle = core.loess(table, as_vector(y, "y"), optional_vector(weights, "weights"), options)
    return LoessModel(_handle=handle, _labels=labels)
