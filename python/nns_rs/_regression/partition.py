"""Cuts paired data into cells at their centres."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Literal

from nns_rs._base.containers import name_of
from nns_rs._base.inputs import as_pair
from nns_rs._base.plots import called, prepare_axes
from nns_rs._base.results import Result, lazy, make_frame
from nns_rs._base.types import Data, FloatArray, IntArray
from nns_rs._core import regression as core
from nns_rs._regression.drawing import draw_points, draw_rows
from nns_rs._regression.options import Center

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Partition(Result):
    """The cells of a `partition`, and the groups of sibling cells, which have a point each.

    Attributes:
        order: The rounds done; with `order="max"`, the number of cells.
        paths: A string for each final cell, in order, with a digit for each round that cut it.
        cell: Each row's position in `paths`.
        group_paths: The paths less their last digit, in order.
        group: Each row's position in `group_paths`.
        points: The centre (x, y) of each group.
    """

    _handle: core.PartitionHandle
    _names: tuple[Hashable | None, Hashable | None]
    _shown = ("order", "points")

    order = lazy[int]()
    paths = lazy[tuple[str, ...]]()
    cell = lazy[IntArray]()
    group_paths = lazy[tuple[str, ...]]()
    group = lazy[IntArray]()
    points = lazy[FloatArray]()

    def to_frame(self) -> "pd.DataFrame":
        """A row for each group: its `path`, `x` and `y`."""
        return make_frame({"path": list(self.group_paths), "x": self.points[:, 0], "y": self.points[:, 1]})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the rows, coloured by their groups, and the groups' points."""
        x, y = map(called, self._names, "xy")
        ax = prepare_axes(ax, x=x, y=y, title=f"Partition of order {self.order}")
        draw_rows(ax, self._handle.field("x"), self._handle.field("y"), groups=self.group)
        draw_points(ax, self.points[:, 0], self.points[:, 1], label="centres of the groups")
        ax.legend(loc="best")
        return ax


def partition(
    x: Data,
    y: Data,
    *,
    order: int | Literal["max"] | None = None,
    split: Literal["xy", "x"] = "xy",
    min_size: int = 8,
    stop_early: bool = True,
    center: Center | tuple[Center, Center] = "gravity",
) -> Partition:
    """Cuts the rows into cells at their centres, round after round.

    Each round adds a digit to the path of every cell that it cuts. The points lie one level above the final
    cells, so order 1 gives one point. If every x is an integer, the points' x are rounded too. The cost is
    O(n log n).

    Args:
        x: A sample.
        y: A sample with a value for each x.
        order: The most rounds; there are never more than log2(n). "max" makes a cell of every row, or with
            `split="x"` of every distinct x.
        split: "xy" cuts into quadrants: 1 is above the centre in both, 2 in y alone, 3 in x alone and 4 in
            neither. "x" cuts into halves: 1 is up to the centre and 2 above it.
        min_size: Only cells of more rows than this are cut.
        stop_early: Stop after a round that leaves any cell with `min_size` rows or fewer.
        center: The centre of a cell, or one for x and one for y.

    Examples:
        >>> cells = nns.partition(np.arange(10) + 0.5, [1, 3, 2, 5, 4, 7, 9, 8, 12, 11], min_size=2)
        >>> cells.paths
        ('1', '3', '4')
        >>> cells.points.round(4)
        array([[4.4487, 5.4384]])
    """
    options = dict(order=order, split=split, min_size=min_size, stop_early=stop_early, center=center)
    return Partition(_handle=core.partition(*as_pair(x, y), options), _names=(name_of(x), name_of(y)))
