"""Step functions."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from nns_rs._base.inputs import as_vector
from nns_rs._base.results import lazy, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray, Options
from nns_rs._core import smoothers as core
from nns_rs._smoothers.curve import places
from nns_rs._smoothers.model import BandedSmoother, numeric_predictors

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class StepModel(BandedSmoother):
    """A fitted step function, with the fields of every `Smoother`. Its `edf` is the number of steps.

    Attributes:
        cuts: Where the steps meet, ascending. A value equal to a cut belongs to the step on its right.
        levels: The mean of y on each step.
        sizes: The number of rows on each step.
    """

    _title = "Steps"
    _shown = ("cuts", "levels")

    cuts = lazy[FloatArray]()
    levels = lazy[FloatArray]()
    sizes = lazy[IntArray]()

    def to_frame(self) -> "pd.DataFrame":
        """A row for each step: its `start` and `end` (the outer ones are infinite), `level` and `size`."""
        edges = np.concatenate([[-np.inf], self.cuts, [np.inf]])
        return make_frame({"start": edges[:-1], "end": edges[1:], "level": self.levels, "size": self.sizes})

    def _draw_curve(self, ax: "Axes", points: FloatArray) -> None:
        # Both sides of each cut, so that the risers are upright.
        corners = np.concatenate([points[[0, -1]], self.cuts, np.nextafter(self.cuts, -np.inf)])
        super()._draw_curve(ax, np.sort(corners))


def step_regression(
    x: Data,
    y: Data,
    *,
    cuts: int | Data | None = None,
    placement: Literal["optimal", "quantile", "uniform"] = "optimal",
    min_size: int = 5,
) -> StepModel:
    """The mean of y between cuts in x. The outer steps go on for ever, and an empty step is an error.

    The cost is a sort. Then c optimal cuts take about O(c·n·log n) on noisy steps, and O(c·n²) at worst.

    Args:
        x: One predictor.
        y: The response.
        cuts: Their number c, or their ascending places. By default the c ≤ 20 with the least n·ln RSS + 3c·ln n,
            or with the least BIC if the placement is not optimal.
        placement: Where the RSS is least, midway between distinct x; at the quantiles j/(c + 1); or evenly.
        min_size: The fewest rows on a step between optimal cuts.

    Examples:
        >>> model = nns.step_regression(range(12), [1] * 5 + [4] * 7)
        >>> model.cuts, model.levels
        (array([4.5]), array([1., 4.]))
    """
    table, labels = numeric_predictors(x, y)
    options: Options = dict(cuts=cuts, placement=placement, min_size=min_size)
    handle = core.step_regression(table, as_vector(y, "y"), places(cuts, "cuts"), options)
    return StepModel(_handle=handle, _labels=labels)
