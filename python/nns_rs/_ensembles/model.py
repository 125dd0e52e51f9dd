"""The fitted stack and boost."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

from nns_rs._base.encoding import as_rows
from nns_rs._base.plots import literal, prepare_axes
from nns_rs._base.results import lazy, make_frame
from nns_rs._base.types import BoolArray, Data, FloatArray, IntArray
from nns_rs._core import ensembles as core
from nns_rs._ensembles.options import Member
from nns_rs._regression.supervised import Supervised

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_BARS = 25


class Stack(Supervised):
    """A fitted `stack`. A field that does not apply is None.

    Fitted values and scores are computed when first read. They are in-sample, and flatter: judge by `cv_loss`.

    Attributes:
        fitted: The predictions at the training rows.
        residuals: y − fitted; for classification, 1.0 for a miss and else 0.0.
        r2: 1 − RSS/TSS, in-sample; for classification, the accuracy.
        rmse: The root of the mean squared residual.
        accuracy: The share of training rows that are classified right.
        names: The names of the encoded columns.
        classes: The class labels, in the order of the columns of `predict_proba`.
        weights: Each member's share of the blend.
        neighbors: The neighbours chosen for "grid" and "index_grid", if they are members.
        keep: How many columns the index keeps.
        index_weights: The weight of each encoded column in the index.
        threshold: The least magnitude of a weight that the index keeps, or 0 if it keeps all.
        cutoff: Of two classes, the second is predicted when its probability exceeds this.
        splits: The training rows and the validation rows of each split, ascending.
        cv_rows: The validation rows of all splits, end to end.
        cv_fitted: The blend's values, or its rows of probabilities, at `cv_rows`.
        cv_loss: The loss of `cv_fitted`, before a cutoff is tuned. Squared errors past 1e308 make it infinite.
        cv_losses: Each member's own loss.
    """

    _handle: core.StackHandle
    _shown = ("weights", "neighbors", "keep", "cutoff", "cv_loss")

    weights = lazy[dict[Member, float]]("_by_member")
    neighbors = lazy[dict[Member, int]]("_by_member")
    keep = lazy[int | None]()
    index_weights = lazy[FloatArray | None]()
    threshold = lazy[float | None]()
    cutoff = lazy[float | None]()
    splits = lazy[tuple[tuple[IntArray, IntArray], ...]]()
    cv_rows = lazy[IntArray]()
    cv_fitted = lazy[FloatArray]("_shaped")
    cv_loss = lazy[float]()
    cv_losses = lazy[dict[Member, float]]("_by_member")

    def predict_members(self, x: Data | float | str) -> dict[Member, FloatArray]:
        """Each member's values, or its probabilities as (rows, classes)."""
        return {member: self._shaped(rows) for member, rows in self._handle.predict_members(as_rows(x, self._schema))}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each member: its `weight` and `cv_loss`, and the `neighbors` or the `keep` that it uses."""
        frame = make_frame({"weight": self.weights, "cv_loss": self.cv_losses}).rename_axis("member")
        frame["neighbors"] = [self.neighbors.get(member) for member in self.weights]
        frame["keep"] = [None if member == "grid" else self.keep for member in self.weights]
        return frame.astype({"neighbors": "Int64", "keep": "Int64"})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws y against its predictions at the validation rows."""
        actual = self._heights("y")[self.cv_rows]
        return self._plot_against(ax, self._heights("cv_predicted"), actual, "cross-validated", "NNS stack")

    def _by_member(self, pairs: tuple[tuple[Member, Any], ...]) -> dict[Member, Any]:
        return dict(pairs)

    def _shaped(self, rows: FloatArray) -> FloatArray:
        return rows[:, 0] if self.classes is None else rows


class Boost(Stack):
    """A fitted `boost`: the search among subsets, and the final `Stack`, whose fields and methods it has.

    `index_weights` covers the encoded columns that are left; `names` and `predict` still cover all.

    Attributes:
        features: The names of the columns of x, before encoding.
        subsets: The subsets tried, as (trials, features), by size and then by their columns.
        trial_losses: The loss of each subset.
        loss_limit: The greatest loss that survives.
        survivors: The positions in `subsets` of those that survive.
        winners: The position in `subsets` of each epoch's winner.
        frequency: How many winners hold each feature.
        importances: The frequencies, scaled to sum to 1.
    """

    features: tuple[Hashable, ...]
    subsets: BoolArray
    trial_losses: FloatArray
    loss_limit: float
    survivors: IntArray
    winners: IntArray
    frequency: IntArray
    importances: FloatArray

    _shown = ("features", "frequency", "weights", "cutoff", "cv_loss")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each feature: its `frequency` and `importance`."""
        columns = {"frequency": self.frequency, "importance": self.importances}
        return make_frame(columns, index=np.fromiter(self.features, object)).rename_axis("feature")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the importances of the features, or of the 25 most important."""
        shown = np.argsort(-self.importances, kind="stable")[:_MOST_BARS]
        label = (
            "feature" if len(shown) == len(self.features) else f"first {len(shown)} of {len(self.features)} features"
        )
        ax = prepare_axes(ax, x="importance (share of the winners' columns)", y=label, title="NNS boost")
        ax.barh(range(len(shown)), self.importances[shown])
        ax.set_yticks(range(len(shown)), [literal(self.features[column]) for column in shown])
        ax.set_ylim(len(shown) - 0.5, -0.5)
        return ax
