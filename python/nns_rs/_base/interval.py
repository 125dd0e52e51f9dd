"""Predictions with their bounds."""

from typing import TYPE_CHECKING

from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import FloatArray

if TYPE_CHECKING:
    import pandas as pd


class Interval(Result):
    """For each row asked about, a prediction and the bounds that cover the truth with probability `level`.

    Attributes:
        mean: The predictions.
        lower: The lower bounds.
        upper: The upper bounds.
        level: The coverage, such as 0.95.
        se: The standard errors of the mean, or None where the method has none.
    """

    mean: FloatArray
    lower: FloatArray
    upper: FloatArray
    level: float
    se: FloatArray | None

    def to_frame(self) -> "pd.DataFrame":
        """A row for each prediction: `mean`, `lower`, `upper`, and `se` if there is one."""
        columns = {"mean": self.mean, "lower": self.lower, "upper": self.upper, "se": self.se}
        return make_frame({name: values for name, values in columns.items() if values is not None})
