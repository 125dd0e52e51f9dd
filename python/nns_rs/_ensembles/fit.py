"""Stacking and boosting."""

from collections.abc import Sequence
from typing import Any, Literal, Unpack

from nns_rs._base.containers import index_of
from nns_rs._base.encoding import as_predictors, own_names
from nns_rs._base.keywords import defaults_of, with_defaults
from nns_rs._base.labels import check_aligned
from nns_rs._base.time_index import is_temporal, plain_index
from nns_rs._base.types import Data, Seed
from nns_rs._core import ensembles as core
from nns_rs._ensembles.model import Boost, Stack
from nns_rs._ensembles.options import BoostOptions, Folds, Loss, Member, as_callback, as_options
from nns_rs._regression.options import Encoding, Metric, Reduce, check_reduce_labels
from nns_rs._regression.response import Task, as_response
from nns_rs._regression.supervised import model_fields


def stack(
    x: Data,
    y: Data,
    *,
    task: Task = "auto",
    members: Member | Sequence[Member] = ("grid", "index", "index_grid"),
    reduce: Reduce | Data = "correlation",
    keep: int | Sequence[int] | None = None,
    neighbors: int | Sequence[int] | None = None,
    order: int | Literal["max"] | None = None,
    metric: Metric = "nns",
    encoding: Encoding = "onehot",
    folds: Folds = 5,
    holdout: float | None = None,
    horizon: int | None = None,
    balance: bool = False,
    cutoff: float | Literal["auto"] = 0.5,
    loss: Loss | None = None,
    seed: Seed = 0,
) -> Stack:
    """Tunes several NNS regressions by cross-validation, and blends them.

    The prediction is Σ weight × member, of values or of probabilities, with the non-negative weights that sum
    to 1 and give the least loss on the validation rows. Each split costs about as much as predicting its validation
    rows from one grid with √n neighbours, since one search serves every candidate.

    The model's `r2` and `accuracy` are in-sample: judge it by `cv_loss`.

    Args:
        x: One predictor, or a table of them. Columns of text or categories are encoded.
        y: The response: at least 4 numbers, or class labels.
        task: "auto" classifies if y is categorical, is boolean, or has exactly the values 0 and 1.
        members: "grid" averages the nearest cells in all columns, "index" is the curve over a weighted index of
            the columns, and "index_grid" averages the neighbours along that index.
        reduce: How each column is weighted in the index, as in `regression`.
        keep: The candidates for how many columns the index keeps. By default 1…8, 10, 12, 15, 18, … up to all.
        neighbors: The candidates for each grid's neighbours. By default the same ladder, up to √n.
        order: How many times each predictor is cut, as in `regression`.
        metric: A grid's distance, as in `regression`.
        encoding: A categorical column becomes a 0/1 column for each level, or one column of 1, 2, ….
        folds: How many splits, at most 10,000; or pairs of training and validation positions, such as a
            scikit-learn splitter's `split(x, y)`. A single fold holds out a quarter of the rows.
        holdout: Validate on this share of the rows, drawn anew for each split.
        horizon: For a series: validate on the last blocks of this many rows, each predicted from the rows before it.
        balance: Treat the classes as if they were equally common. Nothing is resampled.
        cutoff: Of two classes, the second is predicted when its probability exceeds this. "auto" tunes it.
        loss: A function `loss(actual, predicted)` of values or labels to minimise, in place of the mean squared
            error or, for classes, the Brier score. The model does not keep it.
        seed: Seeds the splits.

    Examples:
        >>> k = np.arange(1, 41)
        >>> x = np.column_stack([np.sin(k), np.cos(2.3 * k), np.sin(k**2)])
        >>> model = nns.stack(x, x[:, 0] + x[:, 0] * x[:, 1], horizon=5)
        >>> model.weights
        {'grid': 0.6, 'index': 0.4, 'index_grid': 0.0}
        >>> model.predict([0.5, 0.5, 0.5])
        array([0.3638])
    """
    keywords: dict[str, Any] = dict(members=members, reduce=reduce, keep=keep, neighbors=neighbors, order=order)
    keywords.update(metric=metric, encoding=encoding, folds=folds, holdout=holdout, horizon=horizon)
    keywords.update(balance=balance, cutoff=cutoff, seed=seed)
    _check_rows(x, y, horizon)
    (table, schema), response = as_predictors(x), as_response(y, task)
    handle = core.stack(table, response.values, as_callback(loss, response), as_options(keywords, schema, response))
    model = Stack(**model_fields(handle, x, y, schema, response))
    if (labels := index_of(reduce)) is not None:
        check_reduce_labels(labels.tolist(), model.names)
    return model


def boost(
    x: Data, y: Data, *, trials: int = 100, quantile: float = 0.2, epochs: int = 10, **options: Unpack[BoostOptions]
) -> Boost:
    """Finds the columns that matter by trying subsets of them, and fits a `stack` to those.

    A grid on each subset is scored on the same splits. The best subsets meet again on fresh splits, and the columns
    that no winner holds are dropped. (The name is Viole's: nothing is fitted to residuals.) It costs one grid for
    each trial and split, and one for each survivor and epoch.

    Args:
        x: A table of predictors. A categorical column goes in or out whole.
        y: The response: at least 4 numbers, or class labels.
        trials: How many subsets to try, at most 100,000. If that is not all of them, half are random and the rest
            differ by one column from the best so far.
        quantile: A subset survives if its loss is at most `lpm_var(quantile, 1, trial_losses)`. At 0.2 some two
            fifths do, and at 0 only the best.
        epochs: How many times the survivors meet, at most 10,000. With 0, each is a winner.
        **options: Any keyword of `stack` but `keep`, with `reduce` by name only.

    Examples:
        >>> k = np.arange(1, 41)
        >>> x = np.column_stack([np.sin(k), np.cos(2.3 * k), np.sin(k**2)])
        >>> model = nns.boost(x, x[:, 0] + x[:, 0] * x[:, 1], horizon=5)
        >>> model.frequency
        array([7, 6, 0])
    """
    keywords = with_defaults(options, defaults_of(stack, without=("keep",)), "boost")
    keywords.update(keep=None, trials=trials, quantile=quantile, epochs=epochs)
    _check_rows(x, y, keywords["horizon"])
    (table, schema), response = as_predictors(x), as_response(y, keywords["task"])
    loss = as_callback(keywords["loss"], response)
    found = core.boost(table, response.values, loss, as_options(keywords, schema, response))
    found["features"] = own_names(found["features"], schema)
    return Boost(**model_fields(found.pop("stack"), x, y, schema, response), **found)


def _check_rows(x: Data, y: Data, horizon: int | None) -> None:
    """Dates that run backwards would let the future train for the past. They may repeat, as in a panel."""
    check_aligned(x=x, y=y)
    if horizon is not None and (index := index_of(x, y)) is not None:
        times = plain_index(index)
        if is_temporal(times) and not times.is_monotonic_increasing:
            raise ValueError("horizon needs the rows from the oldest date to the newest: sort them by their index")
