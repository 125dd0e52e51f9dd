"""The keywords that a regression shares with the ensembles."""

from collections.abc import Hashable, Sequence
from typing import Literal, TypeAlias

from nns_rs._base.inputs import as_vector
from nns_rs._base.types import Data, FloatArray

Center: TypeAlias = Literal["gravity", "mean", "median", "mode"]
Encoding: TypeAlias = Literal["onehot", "ordinal"]
Metric: TypeAlias = Literal["nns", "manhattan", "euclidean", "hamming"]
Reduce: TypeAlias = Literal["correlation", "dependence", "causation", "all", "equal"]


def as_reduce(reduce: Reduce | Data | None) -> str | FloatArray | None:
    """The name of a rule, or the weights."""
    return reduce if reduce is None or isinstance(reduce, str) else as_vector(reduce, "reduce")


def check_reduce_labels(labels: list[Hashable], names: Sequence[Hashable]) -> None:
    """Weights are matched to the encoded columns by position, which their own labels must not contradict."""
    is_default = labels == [*range(len(labels))] and set(labels) != set(names)
    if labels != list(names) and not is_default:
        raise ValueError(f"reduce must be labelled by the encoded columns in their order, {names}, or be an array")
