"""The names that signatures are written in."""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray


class _ConvertsToArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...


Data: TypeAlias = Sequence[Any] | _ConvertsToArray
"""A sample or a table: a list, or an array, series or frame of NumPy, pandas, Polars or Arrow."""

FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]
BoolArray: TypeAlias = NDArray[np.bool_]

Value: TypeAlias = Any
"""A float for one sample, an array for several, or a labelled Series or DataFrame for a pandas table."""

Names: TypeAlias = tuple[Hashable, ...] | None
NanPolicy: TypeAlias = Literal["raise", "omit"]
Alternative: TypeAlias = Literal["two-sided", "greater", "less"]
Seed: TypeAlias = "int | np.integer[Any] | np.random.Generator | None"

Options: TypeAlias = dict[str, Any]
"""The scalar arguments of a call into Rust, by name."""

Record: TypeAlias = dict[str, Any]
"""The fields of a result from Rust, by name."""
