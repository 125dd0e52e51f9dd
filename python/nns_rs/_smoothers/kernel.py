"""Kernel regression, with all columns or with a search among them."""

from typing import TYPE_CHECKING, Literal, TypeAlias

from nns_rs._base.inputs import as_vector
from nns_rs._base.labels import by_column
from nns_rs._base.results import lazy, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray, Options
from nns_rs._core import local_smoothers as core
from nns_rs._smoothers.model import BandedSmoother, Smoother, numeric_predictors

if TYPE_CHECKING:
    import pandas as pd

Kernel: TypeAlias = Literal["gaussian", "epanechnikov", "uniform"]


class KernelModel(BandedSmoother):
    """A fitted kernel regression. `sigma` and the bands have ν = n − 2 tr L + Σ L_ij² degrees of freedom.

    Attributes:
        bandwidth: The kernel's standard deviation in each column.
        loocv: The mean squared error when each row is left out of its own fit.
    """

    _title = "Kernel regression"
    _shown = ("bandwidth",)

    bandwidth = lazy[FloatArray]()
    loocv = lazy[float]()


def kernel_regression(
    x: Data, y: Data, *, bandwidth: float | Data | None = None, degree: Literal[0, 1] = 1, kernel: Kernel = "gaussian"
) -> KernelModel:
    """Fits, at each point v, a mean or a line to all rows, with weights exp(−½·Σ((x − v)/bandwidth)²).

    With one column a bandwidth costs O(n) after a sort. With more a fit costs O(n²), and above 2,000 rows the search
    looks at the errors of 2,000 of them.

    Args:
        x: One predictor, or a table.
        y: The response.
        bandwidth: The kernel's standard deviation in the units of x, for each column or for all. By default, those
            with the least leave-one-out error under the Gaussian kernel.
        degree: 0 for local means (Nadaraya–Watson), or 1 for local lines.
        kernel: The shape of the weights. Where a kernel of finite reach holds no row, the nearest rows count.

    Examples:
        >>> y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
        >>> nns.kernel_regression(range(1, 13), y, bandwidth=2).predict(4.5)
        array([3.91899])
    """
    table, labels = numeric_predictors(x, y)
    options: Options = dict(bandwidth=by_column(bandwidth, table.names, "bandwidth"), degree=degree, kernel=kernel)
    return KernelModel(_handle=core.kernel_regression(table, as_vector(y, "y"), options), _labels=labels)


class NpmrModel(Smoother):
    """A fitted NPMR model. For a 0/1 response its likelihood is Bernoulli's, with K = edf.

    Attributes:
        selected: The positions of the columns used, in their order of entry.
        tolerances: The Gaussian bandwidth of each column: infinite for one that is not used.
        sensitivity: For each column, the mean change of the fit when it is nudged by 5% of its range, over 5% of the
            range of y.
        cv_fitted: Each row's fit from the other rows.
        cv_r2: 1 − Σ(y − cv_fitted)²/Σ(y − ȳ)². After a search it is a little optimistic: the model was chosen for it.
        log_b: For a 0/1 response, log₁₀ of the likelihood of `cv_fitted` over that of the constant ȳ; else None.
        neighborhood: The mean, over the rows, of the weight of all other rows.
    """

    _title = "NPMR"
    _shown = ("selected", "cv_r2")

    selected = lazy[IntArray]()
    tolerances = lazy[FloatArray]()
    sensitivity = lazy[FloatArray]()
    cv_fitted = lazy[FloatArray]()
    cv_r2 = lazy[float]()
    log_b = lazy[float | None]()
    neighborhood = lazy[float]()

    def to_frame(self) -> "pd.DataFrame":
        """A row for each predictor: its `tolerance` and its `sensitivity`."""
        return make_frame(dict(tolerance=self.tolerances, sensitivity=self.sensitivity), index=self._predictor_names())


def npmr(
    x: Data,
    y: Data,
    *,
    model: Literal["mean", "linear", "logistic"] = "mean",
    tolerances: float | Data | None = None,
    min_neighborhood: float | None = None,
    min_ratio: float = 10,
    min_improvement: float = 0.05,
) -> NpmrModel:
    """Nonparametric multiplicative regression: Gaussian kernel regression with a search for the predictors.

    Columns enter one by one, each with a tolerance (a bandwidth) of 5%, 10%, …, 80% of its range, while the
    leave-one-out score improves. The score is `cv_r2`, or `log_b` for a response of 0 and 1, whose estimates are kept
    within [1/(2n), 1 − 1/(2n)]. A trial costs O(n²), or O(n) above 2,000 rows, where the search looks at the errors
    of 2,000 of them.

    Args:
        x: One predictor, or a table. Constant columns are passed over.
        y: The response.
        model: What is fitted around each point: a mean, a line, or for a 0/1 response a logistic regression.
        tolerances: Those of each column in its own units, in place of a search. Infinity leaves a column out.
        min_neighborhood: The least `neighborhood` that the search accepts: by default 5% of the rows.
        min_ratio: The least number of rows for each column used; for a 0/1 response, rows of the rarer class.
        min_improvement: The share of the score by which a further column must raise it.

    Examples:
        >>> x = np.random.default_rng(1).uniform(size=(200, 4))
        >>> nns.npmr(x, np.sin(6 * x[:, 2]) + x[:, 0]).selected
        array([2, 0])
    """
    table, labels = numeric_predictors(x, y)
    options: Options = dict(
        model=model,
        tolerances=by_column(tolerances, table.names, "tolerances"),
        min_neighborhood=min_neighborhood,
        min_ratio=min_ratio,
        min_improvement=min_improvement,
    )
    return NpmrModel(_handle=core.npmr(table, as_vector(y, "y"), options), _labels=labels)
