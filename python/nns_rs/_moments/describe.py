"""The mean, variance, skewness and kurtosis."""

from typing import TYPE_CHECKING

import numpy as np

from nns_rs._base.inputs import as_table
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import Data, Names, NanPolicy, Value
from nns_rs._core import moments as core

if TYPE_CHECKING:
    import pandas as pd

_FIELDS = ("mean", "variance", "skewness", "kurtosis")


class Moments(Result):
    """The result of `moments`: a number in each field for one sample, and one a column for a table.

    Attributes:
        mean: The mean.
        variance: The variance, exactly 0 for constant data.
        skewness: The skewness, NaN for constant data.
        kurtosis: The excess kurtosis, NaN for constant data.
        names: The column names, if there are any.
    """

    mean: Value
    variance: Value
    skewness: Value
    kurtosis: Value
    names: Names

    def to_frame(self) -> "pd.DataFrame":
        """A row for each column of the data, and a column for each moment."""
        columns = {name: np.atleast_1d(np.asarray(getattr(self, name))) for name in _FIELDS}
        return make_frame(columns, index=self.names)


def moments(x: Data, *, population: bool = True, nan_policy: NanPolicy = "raise") -> Moments:
    """The mean, and from the central moments mₖ the variance m₂, skewness m₃/m₂^1.5 and kurtosis m₄/m₂² − 3.

    The cost is O(n).

    Args:
        x: A sample, or a table for one result a column.
        population: False corrects for the sample's size, as SciPy's `bias=False` does. It needs four values.
        nan_policy: "omit" leaves out missing and infinite values, column by column.

    Examples:
        >>> nns.moments([1, 2, 4, 8, 16])
        Moments(mean=6.2, variance=29.76, skewness=0.889048, kurtosis=-0.674059)
    """
    table = as_table(x, "x")
    rows = core.describe(table, dict(population=population, nan_policy=nan_policy))
    mean, variance, skewness, kurtosis = rows.ravel().tolist() if table.is_vector else map(table.per_column, rows)
    return Moments(mean=mean, variance=variance, skewness=skewness, kurtosis=kurtosis, names=table.names)
