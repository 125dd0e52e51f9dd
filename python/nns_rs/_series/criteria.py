"""Information criteria."""

from nns_rs._base.inputs import as_array, as_vector
from nns_rs._base.results import Result
from nns_rs._base.types import Data
from nns_rs._core import series as core


class Criteria(Result):
    """A log likelihood ℓ of n observations, and its penalised forms for K parameters. Less is better.

    Attributes:
        log_likelihood: ℓ, which is ∞ if all residuals are 0.
        aic: −2ℓ + 2K.
        aicc: AIC + 2K(K + 1)/(n − K − 1), or ∞ if n ≤ K + 1.
        bic: −2ℓ + K·ln n.
    """

    log_likelihood: float
    aic: float
    aicc: float
    bic: float


def information_criteria(fit: float | Data, parameters: float, *, n: int | None = None) -> Criteria:
    """AIC, AICc and BIC, which compare models of the same observations. The cost is O(n) for residuals.

    Args:
        fit: A log likelihood (or minus a loss), or the residuals of a least-squares fit. For residuals,
            ℓ = −(n/2)(ln(2π·RSS/n) + 1), and the variance counts as one more parameter.
        parameters: The number of parameters, which may be fractional; for residuals, of coefficients.
        n: The number of observations. A log likelihood needs it.

    Examples:
        >>> nns.information_criteria(-50, 3, n=20)
        Criteria(log_likelihood=-50, aic=106, aicc=107.5, bic=108.987)
    """
    values = as_array(fit, "fit")
    residuals = as_vector(values, "fit") if values.ndim else None
    return Criteria(**core.information_criteria(residuals, dict(fit=values, parameters=parameters, n=n)))
