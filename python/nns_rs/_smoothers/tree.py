"""Regression trees."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from nns_rs._base.inputs import as_seed, as_table
from nns_rs._base.results import frame_of, lazy
from nns_rs._base.types import Data, FloatArray, Options, Record, Seed
from nns_rs._core import local_smoothers as core
from nns_rs._smoothers.model import Smoother, numeric_predictors

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class TreeModel(Smoother):
    """A pruned regression tree.

    If y is a table, so are `predict`, `fitted` and `residuals`; `r2` and the likelihood pool all its cells, and
    `edf` counts a mean for each leaf and column.

    Attributes:
        alpha: The price of a leaf, given or chosen.
        n_leaves: The number of leaves.
        importances: Each column's share of the fall in error: all 0 if there is no split.
        pruning_alphas: The increasing alphas, from 0, at which the full tree loses its weakest links.
    """

    _responses: tuple[Hashable, ...] | None
    """The names or the positions of the columns of y, unless it is a vector."""

    _title = "Regression tree"
    _shown = ("n_leaves", "alpha")

    alpha = lazy[float]()
    n_leaves = lazy[int]()
    importances = lazy[FloatArray]()
    pruning_alphas = lazy[FloatArray]()
    _nodes = lazy[Record]()

    def to_frame(self) -> "pd.DataFrame":
        """A row for each node, the root first: `column`, `threshold`, `left`, `right`, `rows` and `mean`.

        Rows with a value up to the threshold go left. A leaf has no column or threshold, and children of −1.
        """
        nodes, names = dict(self._nodes), [*self._predictor_names(), None]
        means = ["mean"] if self._responses is None else [f"mean_{name}" for name in self._responses]
        values = nodes.pop("mean").T
        nodes["column"] = np.fromiter((names[column] for column in nodes["column"]), object)
        return frame_of([*nodes, *means], [*nodes.values(), *values]).rename_axis("node")

    def _shaped(self, values: FloatArray) -> FloatArray:
        return values if self._responses is None else values.reshape(-1, len(self._responses))

    def _draw_curve(self, ax: "Axes", points: FloatArray) -> None:
        thresholds = np.sort(self._nodes["threshold"][self._nodes["column"] >= 0])
        ends = np.concatenate([points[:1], thresholds, points[-1:]])
        ax.step(ends, self.predict(ends), where="pre", color="C0", label="fit")


def regression_tree(
    x: Data,
    y: Data,
    *,
    alpha: float | None = None,
    min_size: int = 5,
    max_depth: int | None = None,
    folds: int = 10,
    seed: Seed = 0,
) -> TreeModel:
    """CART: splits the rows again and again where the squared error falls most, then prunes the tree.

    It keeps the smallest subtree that minimises RSS/n + alpha·leaves. After one sort of each column, a level of the
    tree costs O(n·columns).

    Args:
        x: One predictor, or a table. Constant columns are passed over.
        y: The response, or a table whose columns' squared errors are averaged: a row may be a whole time series.
        alpha: The price of a leaf, as scikit-learn's `ccp_alpha`. By default, the best in cross-validation.
        min_size: The fewest rows in a leaf.
        max_depth: The most splits on the way to a leaf.
        folds: The number of folds.
        seed: Shuffles the rows into folds.

    Examples:
        >>> y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 8, 9, 12]
        >>> nns.regression_tree(range(1, 13), y, alpha=0, min_size=3).predict([2, 7, 11])
        array([2.25   , 5.4    , 9.66667])
    """
    (table, labels), responses = numeric_predictors(x, y), as_table(y, "y")
    options: Options = dict(alpha=alpha, min_size=min_size, max_depth=max_depth, folds=folds, seed=as_seed(seed))
    names = None if responses.is_vector else responses.names or tuple(range(responses.values.shape[1]))
    return TreeModel(_handle=core.regression_tree(table, responses, options), _labels=labels, _responses=names)
