"""Stochastic dominance among many samples."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from nns_rs._base.extras import require
from nns_rs._base.inputs import as_samples
from nns_rs._base.plots import column_labels, label_positions, prepare_axes
from nns_rs._base.results import Result, make_frame
from nns_rs._base.types import BoolArray, Data, FloatArray, IntArray, Names, NanPolicy, Options
from nns_rs._comparison.dominance import Cdf, Degree
from nns_rs._core import comparison as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class EfficientSet(Result):
    """The columns that no other dominates.

    Attributes:
        indices: Their positions, best first: by increasing `lpm` of the same degree about the table's largest value.
        names: Their names in the same order, or None.
        mask: For each column of the table, whether it is efficient.
    """

    indices: IntArray
    names: Names
    mask: BoolArray

    _shown = ("indices", "names")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each efficient column, best first, with its position in the table."""
        return make_frame(dict(column=self.indices), index=self.names)


class DominanceClusters(Result):
    """Tiers of k columns.

    Attributes:
        clusters: The positions of each cluster's columns. Clusters, and the columns in them, come best first.
        labels: Each column's cluster; 0 is the best.
        names: The names of all columns, or None.
        linkage: A dendrogram in SciPy's form, as (k − 1, 4). Cutting it at height k/2 gives the clusters.
    """

    clusters: tuple[IntArray, ...]
    labels: IntArray
    names: Names
    linkage: FloatArray

    _shown = ("clusters", "names")

    def to_frame(self) -> "pd.DataFrame":
        """A row for each column, with its cluster."""
        return make_frame(dict(cluster=self.labels), index=self.names)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the dendrogram, with the best columns on the left and a colour for each cluster."""
        ax = prepare_axes(ax, x="column, best first", y="linkage height", title="Dominance clusters")
        order, count = np.concatenate(self.clusters), len(self.labels)
        nodes = [(float(position), 0.0) for position in np.argsort(order)]
        brackets = []
        for left, right, height, _ in self.linkage:
            (x_left, y_left), (x_right, y_right) = nodes[int(left)], nodes[int(right)]
            brackets.append([(x_left, y_left), (x_left, height), (x_right, height), (x_right, y_right)])
            nodes.append(((x_left + x_right) / 2, height))
        ax.add_collection(require("matplotlib.collections", "plot").LineCollection(brackets, color="0.4", linewidth=1))
        ax.scatter(range(count), np.zeros(count), c=[f"C{label % 10}" for label in self.labels[order]], zorder=3)
        labels = column_labels(self.names, count)
        label_positions(ax, [labels[column] for column in order])
        return ax


def efficient_set(
    table: Data | Mapping[Any, Data], *, degree: Degree = 1, cdf: Cdf = "discrete", nan_policy: NanPolicy = "raise"
) -> EfficientSet:
    """The columns that no other column stochastically dominates. Duplicates stay or go together.

    For k columns of n values it takes O(kn) memory, and O(kn log n) time plus about a nanosecond for each pair of a
    column and an efficient one.

    Args:
        table: A table with a sample in each column, or a mapping from names to samples of any lengths.
        degree: 1, 2 or 3, as in `dominates`. The set shrinks as the degree grows.
        cdf: The distribution function of degree 1, as in `dominates`.
        nan_policy: "omit" leaves out missing and infinite values, column by column.

    Examples:
        >>> nns.efficient_set({"steady": [1, 2, 3], "erratic": [0, 2, 4], "bold": [-1, 3, 7]}, degree=2).names
        ('steady', 'bold')
    """
    samples = as_samples(table, "table")
    fields = core.efficient_set(samples, dict(degree=degree, cdf=cdf, nan_policy=nan_policy))
    names = samples.names
    return EfficientSet(**fields, names=names and tuple(names[column] for column in fields["indices"].tolist()))


def dominance_clusters(
    table: Data | Mapping[Any, Data],
    *,
    degree: Degree = 1,
    cdf: Cdf = "discrete",
    min_size: int = 1,
    nan_policy: NanPolicy = "raise",
) -> DominanceClusters:
    """Sorts columns into tiers: the efficient set, then the efficient set of the rest, and so on.

    It costs little more than one `efficient_set`.

    Args:
        table: A table with a sample in each column, or a mapping from names to samples of any lengths.
        degree: 1, 2 or 3, as in `dominates`.
        cdf: The distribution function of degree 1, as in `dominates`.
        min_size: Tiers are joined in order until a cluster holds this many columns. A short remainder joins the last.
        nan_policy: "omit" leaves out missing and infinite values, column by column.

    Examples:
        >>> nns.dominance_clusters({"steady": [1, 2, 3], "erratic": [0, 2, 4], "bold": [-1, 3, 7]}, degree=2).labels
        array([0, 1, 0])
    """
    samples = as_samples(table, "table")
    options: Options = dict(degree=degree, cdf=cdf, min_size=min_size, nan_policy=nan_policy)
    return DominanceClusters(**core.dominance_clusters(samples, options), names=samples.names)
