"""NNS regression and classification."""

from typing import Literal

from nns_rs._base.containers import index_of
from nns_rs._base.encoding import as_predictors, categorical_option
from nns_rs._base.labels import check_aligned
from nns_rs._base.types import Data
from nns_rs._core import regression as core
from nns_rs._regression.model import Regression
from nns_rs._regression.options import Center, Encoding, Metric, Reduce, as_reduce, check_reduce_labels
from nns_rs._regression.response import Task, as_response
from nns_rs._regression.supervised import model_fields


def regression(
    x: Data,
    y: Data,
    *,
    task: Task = "auto",
    order: int | Literal["max"] | None = None,
    center: Center = "gravity",
    smooth: bool = False,
    neighbors: int | Literal["all"] | None = None,
    metric: Metric = "nns",
    reduce: Reduce | Data | None = None,
    threshold: float = 0.0,
    lag: int = 0,
    encoding: Encoding = "onehot",
) -> Regression:
    """Fits y without assuming a form: it cuts the data into cells, and predicts from one point a cell.

    One predictor gives a curve, the broken line through those points. Several give a grid, which averages the
    nearest points, or with `reduce` a curve over a weighted index. Fitting costs a sort of each column.

    The model's `r2` is in-sample, and is high even for a grid of pure noise: judge a model by `cv_r2`.

    Args:
        x: One predictor, or a table of them. Columns of text or categories are encoded.
        y: The response: numbers, or class labels.
        task: "auto" classifies if y is categorical, is boolean, or has exactly the values 0 and 1.
        order: How many times each predictor is cut: a curve has at most 2^(order − 1) points and its two
            ends. By default it grows with the dependence of y on that predictor. "max" keeps every distinct value.
        center: The summary that turns a cell into a point.
        smooth: Pass a smoothing spline through a curve's points. Not for a grid or for classification.
        neighbors: How many of a grid's points make a prediction. The default is at most √n, and falls as the
            dependence grows.
        metric: A grid's distance, over differences z scaled by each column's range. "nns" is Σ(|z| + z²).
        reduce: How to weight several predictors into one index: by a statistic of each with y ("correlation" is
            Spearman's), equally, by the mean of "all" four, or by one number for each encoded column.
        threshold: Index weights of a smaller magnitude become 0, unless none would be left.
        lag: The lag of causation weights.
        encoding: A categorical column becomes a 0/1 column for each level, or one column of 1, 2, ….

    Examples:
        >>> model = nns.regression(np.arange(10) + 0.5, [1, 3, 2, 5, 4, 7, 9, 8, 12, 11], order=2)
        >>> model.predict([5, 11]).round(4)
        array([ 6.2773, 12.5007])
        >>> nns.regression([1, 2, 3, 4], ["low", "low", "high", "high"], order="max").predict(3.2)
        array(['high'], dtype=object)
    """
    check_aligned(x=x, y=y)
    table, schema = as_predictors(x)
    response = as_response(y, task)
    options = dict(
        task=response.task,
        order=order,
        center=center,
        smooth=smooth,
        neighbors=neighbors,
        metric=metric,
        reduce=as_reduce(reduce),
        threshold=threshold,
        lag=lag,
        encoding=encoding,
        categorical=categorical_option(schema),
    )
    model = Regression(**model_fields(core.regression(table, response.values, options), x, y, schema, response))
    if (labels := index_of(reduce)) is not None:
        check_reduce_labels(labels.tolist(), model.names)
    return model
