"""Exact Gaussian process regression."""

from typing import Literal

from nns_rs._base.inputs import as_vector
from nns_rs._base.labels import by_column
from nns_rs._base.results import lazy
from nns_rs._base.types import Data, FloatArray, Options
from nns_rs._core import local_smoothers as core
from nns_rs._smoothers.model import BandedSmoother, numeric_predictors


class GpModel(BandedSmoother):
    """A fitted Gaussian process. Its bands are the posterior's, with the normal quantile, and `sigma` is `noise`.

    Attributes:
        length_scale: The unit of distance in each column.
        signal: The standard deviation of the curve.
        noise: The standard deviation of the noise.
        log_marginal_likelihood: The log density of y − ȳ under the process: infinite for a constant y.
    """

    _title = "Gaussian process"
    _shown = ("length_scale", "signal", "noise")

    length_scale = lazy[FloatArray]()
    signal = lazy[float]()
    noise = lazy[float]()
    log_marginal_likelihood = lazy[float]()


def gaussian_process(
    x: Data,
    y: Data,
    *,
    kernel: Literal["matern52", "matern32", "matern12", "rbf"] = "matern52",
    length_scale: float | Data | None = None,
    signal: float | None = None,
    noise: float | None = None,
) -> GpModel:
    """Kriging: the posterior mean of a curve, where y − ȳ has covariance signal²·κ(r) + noise²·I.

    r is the distance in length scales. Parameters that are not given maximise the marginal likelihood. The process is
    always exact. One column with a Matérn kernel costs O(n) a trial. Anything else costs O(n³) time and O(n²) memory,
    and takes at most 10,000 rows.

    Args:
        x: One predictor, or a table.
        y: The response.
        kernel: κ. Curves are rough under "matern12", and have 1, 2 and all derivatives under the other three.
        length_scale: The unit of distance, for each column or for all.
        signal: The standard deviation of the curve.
        noise: That of the noise. It is never taken as less than 1e-5 of the signal, so 0 means that.

    Examples:
        >>> y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
        >>> nns.gaussian_process(range(1, 13), y, length_scale=3, signal=3, noise=2).predict(4.5)
        array([4.03837])
    """
    table, labels = numeric_predictors(x, y)
    scales = by_column(length_scale, table.names, "length_scale")
    options: Options = dict(kernel=kernel, length_scale=scales, signal=signal, noise=noise)
    return GpModel(_handle=core.gaussian_process(table, as_vector(y, "y"), options), _labels=labels)
