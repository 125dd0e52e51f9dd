"""The keywords that `stack` and `boost` share, and their way into Rust."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.encoding import Schema, categorical_option
from nns_rs._base.inputs import as_seed
from nns_rs._base.types import Data, FloatArray, Options, Seed
from nns_rs._regression.options import Encoding, Metric, Reduce, as_reduce
from nns_rs._regression.response import Response, Task

Member: TypeAlias = Literal["grid", "index", "index_grid"]
Folds: TypeAlias = int | Iterable[tuple[Data, Data]]
Loss: TypeAlias = Callable[[NDArray[Any], NDArray[Any]], float]


class BoostOptions(TypedDict, total=False):
    """The keywords of `stack` that `boost` takes."""

    task: Task
    members: Member | Sequence[Member]
    reduce: Reduce
    neighbors: int | Sequence[int] | None
    order: int | Literal["max"] | None
    metric: Metric
    encoding: Encoding
    folds: Folds
    holdout: float | None
    horizon: int | None
    balance: bool
    cutoff: float | Literal["auto"]
    loss: Loss | None
    seed: Seed


def as_options(keywords: dict[str, Any], schema: Schema, response: Response) -> Options:
    """The keywords as Rust reads them."""
    folds = keywords["folds"]
    listed = np.iterable(folds) and not isinstance(folds, str)
    return keywords | dict(
        task=response.task,
        reduce=as_reduce(keywords["reduce"]),
        folds=[side for pair in folds for side in _as_positions(pair)] if listed else folds,
        folds_are_given=listed,
        categorical=categorical_option(schema),
        seed=as_seed(keywords["seed"]),
    )


def as_callback(
    loss: Loss | None, response: Response
) -> Callable[[FloatArray, FloatArray, FloatArray | None], float] | None:
    """The user's loss, fed with labels in place of the numbers by which Rust knows the classes."""
    if loss is None:
        return None
    if not callable(loss):
        raise TypeError(f"loss must be a function of the actual and the predicted values, or None, not {loss!r}")

    def callback(actual: FloatArray, predicted: FloatArray, numbers: FloatArray | None) -> float:
        if numbers is None or (labels := response.classes(numbers)) is None:
            return loss(actual, predicted)
        return loss(labels[np.searchsorted(numbers, actual)], labels[np.searchsorted(numbers, predicted)])

    return callback


def _as_positions(pair: Any) -> list[list[int]]:
    sides = [np.asarray(side) for side in pair] if np.iterable(pair) else []
    if len(sides) != 2 or any(side.ndim != 1 or (side.size and side.dtype.kind not in "iu") for side in sides):
        raise TypeError("folds must be a count, or pairs of training and validation rows as integer positions")
    return [side.tolist() for side in sides]
