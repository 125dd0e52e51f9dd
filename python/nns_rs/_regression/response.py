"""A response as numbers, and the way back from numbers to class labels."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nns_rs._base.categories import LARGEST_EXACT_INTEGER, encode, is_categorical
from nns_rs._base.encoding import as_column
from nns_rs._base.inputs import as_vector
from nns_rs._base.types import FloatArray

Task: TypeAlias = Literal["auto", "regression", "classification"]


class Response(NamedTuple):
    """y as Rust takes it. `labels` are those of a categorical y, and `dtype` is that of a numeric one."""

    values: FloatArray
    task: Task
    labels: NDArray[Any] | None
    dtype: np.dtype[Any]

    def classes(self, numbers: FloatArray | None) -> NDArray[Any] | None:
        """The labels for the classes that Rust found, as the user wrote them."""
        return self.labels if numbers is None or self.labels is not None else numbers.astype(self.dtype)


def as_response(y: Any, task: Task) -> Response:
    """Numbers stand for themselves, and other labels are 1, 2, … in the order of their levels."""
    column = as_column(y, "y")
    if not is_categorical(column):
        values, original = as_vector(column, "y"), np.asarray(column)
        dtype = np.array(original.tolist()).dtype if original.dtype == object else original.dtype
        if task != "classification" or dtype.kind not in "iu" or not (np.abs(values) >= LARGEST_EXACT_INTEGER).any():
            return Response(values, "classification" if dtype.kind == "b" and task == "auto" else task, None, dtype)
    if task == "regression":
        raise ValueError("y holds labels, which task='regression' cannot fit: convert it to numbers, or classify")
    codes, levels = encode(column, "y")
    numeric = all(isinstance(level, int | float) for level in levels)
    labels = np.array(levels) if numeric else np.fromiter(levels, object, len(levels))
    stand_for_themselves = numeric and (np.diff(labels.astype(float)) > 0).all() and not np.isnan(codes).any()
    values = labels.astype(float)[codes.astype(int)] if stand_for_themselves else codes + 1
    return Response(values, "classification" if task == "auto" else task, labels, labels.dtype)
