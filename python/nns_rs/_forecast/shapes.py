"""How series come in, and how the forecasts of several go out as one table."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from nns_rs._base.extras import require
from nns_rs._base.inputs import as_array, as_vector
from nns_rs._base.results import make_frame
from nns_rs._base.types import FloatArray

if TYPE_CHECKING:
    import pandas as pd

Ints: TypeAlias = int | Sequence[int]


def as_series(x: object) -> FloatArray:
    """One series. A table of several is pointed to `forecast_many`."""
    values = as_array(x, "x")
    if values.ndim == 2 and values.shape[1] > 1:
        raise ValueError(f"x must be one series, but has {values.shape[1]} columns: use forecast_many for several")
    return as_vector(values, "x")


def long_frame(names: Sequence[Hashable], indexes: Sequence[Any], **arrays: FloatArray) -> "pd.DataFrame":
    """A row for each series and time, from arrays with a column a series. `indexes` has one for all, or one each."""
    pandas = require("pandas", "pandas")
    first, labels = pandas.Index(indexes[0]), pandas.Index(names, tupleize_cols=False)
    if len(indexes) == 1:
        index = pandas.MultiIndex.from_product([labels, first])
    else:
        times = first.append([pandas.Index(own) for own in indexes[1:]])
        index = pandas.MultiIndex.from_arrays([labels.repeat(len(first)), times])
    columns = {name: np.ravel(values, order="F") for name, values in arrays.items()}
    return make_frame(columns, index=index.set_names(["series", first.name or "time"]))
