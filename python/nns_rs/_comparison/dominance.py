"""Stochastic dominance between two samples."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Literal, TypeAlias

from nns_rs._base.containers import name_of
from nns_rs._base.inputs import as_vector
from nns_rs._base.plots import literal, prepare_axes
from nns_rs._base.results import Result, lazy, make_frame
from nns_rs._base.types import Data, NanPolicy
from nns_rs._core import comparison as core

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Degree: TypeAlias = Literal[1, 2, 3]
Cdf: TypeAlias = Literal["discrete", "continuous"]


class Dominance(Result):
    """Which of two samples dominates the other.

    Attributes:
        direction: 1 if x dominates, −1 if y does, and otherwise 0.
        degree: The degree that was tested.
        cdf: The distribution function that was used.
        names: The names of the two series, or ("x", "y").
    """

    _handle: core.DominanceHandle
    degree: Degree
    cdf: Cdf
    names: tuple[Hashable, Hashable]
    direction = lazy[int]()

    _shown = ("direction", "degree", "cdf")

    def to_frame(self) -> "pd.DataFrame":
        """The curves of x and y at each distinct pooled value. The lower curve is the better."""
        curves = self._handle.field("curves")
        return make_frame(dict(target=curves["targets"], x=curves["x"], y=curves["y"]))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws both curves. The lower one is the better."""
        verdict = "Neither dominates" if self.direction == 0 else f"{self.names[self.direction < 0]} dominates"
        measure = f"{self.cdf} CDF" if self.degree == 1 else f"LPM of degree {self.degree - 1}"
        ax = prepare_axes(ax, x="target", y=f"{measure} (lower is better)", title=f"{verdict} at degree {self.degree}")
        curves = self._handle.field("fine_curves")
        style = "steps-post" if (self.degree, self.cdf) == (1, "discrete") else "default"
        for key, name in zip("xy", self.names, strict=True):
            ax.plot(curves["targets"], curves[key], drawstyle=style, label=literal(name))
        ax.legend(loc="upper left")
        return ax


def dominates(x: Data, y: Data, *, degree: Degree = 1, cdf: Cdf = "discrete", nan_policy: NanPolicy = "raise") -> bool:
    """Whether x stochastically dominates y.

    x is at least as good as y if its curve is no higher at any real target, between the observed values too. It
    dominates if the reverse does not also hold. Differences of the size of rounding errors count for nothing.
    The verdict describes the two samples, and is no test about their populations. The cost is O(n log n).

    Args:
        x: One sample.
        y: Another, of any length.
        degree: 1 compares the distribution functions, and speaks for all who prefer more. 2 compares `lpm` of
            degree 1, and speaks for those who also dislike risk. 3 compares `lpm` of degree 2 and the means, and
            speaks for those who also prefer positive skew.
        cdf: At degree 1, "continuous" compares `lpm_ratio` of degree 1 in place of the shares of values.
        nan_policy: "omit" leaves out missing and infinite values, sample by sample.

    Examples:
        >>> nns.dominates([1, 2, 3], [0, 2, 4])
        False
        >>> nns.dominates([1, 2, 3], [0, 2, 4], degree=2)
        True
    """
    return core.dominates(as_vector(x, "x"), as_vector(y, "y"), dict(degree=degree, cdf=cdf, nan_policy=nan_policy))


def dominance(
    x: Data, y: Data, *, degree: Degree = 1, cdf: Cdf = "discrete", nan_policy: NanPolicy = "raise"
) -> Dominance:
    """Which of two samples dominates the other, with the curves behind the verdict. The cost is O(n log n).

    Args:
        x: One sample.
        y: Another, of any length.
        degree: 1, 2 or 3, as in `dominates`.
        cdf: The distribution function of degree 1, as in `dominates`.
        nan_policy: "omit" leaves out missing and infinite values, sample by sample.

    Examples:
        >>> nns.dominance([0, 2, 4], [1, 2, 3], degree=2)
        Dominance(direction=-1, degree=2, cdf='discrete')
    """
    handle = core.dominance(as_vector(x, "x"), as_vector(y, "y"), dict(degree=degree, cdf=cdf, nan_policy=nan_policy))
    first, second = name_of(x), name_of(y)
    names = ("x", "y") if first is None or second is None or first == second else (first, second)
    return Dominance(_handle=handle, degree=degree, cdf=cdf, names=names)
