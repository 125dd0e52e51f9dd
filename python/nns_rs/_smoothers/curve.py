"""What the models of one predictor on a basis share."""

from typing import TYPE_CHECKING

from nns_rs._base.containers import is_scalar
from nns_rs._base.inputs import as_vector
from nns_rs._base.types import Data, FloatArray
from nns_rs._smoothers.model import BandedSmoother

if TYPE_CHECKING:
    from nns_rs._core.smoothers import CurveHandle


class Curve(BandedSmoother):
    """A smoother of one predictor whose derivatives are exact."""

    _handle: "CurveHandle"

    def derivative(self, x: Data | float, order: int = 1) -> FloatArray:
        """The derivative of this order at each x. At a knot it is that of the piece on the right."""
        return self._handle.derivative(self._rows(x), dict(order=order))


def places(cuts: Data | int | None, name: str) -> FloatArray | None:
    """The cuts or knots if they are given by place, and None if they are a count or are to be chosen."""
    return None if cuts is None or is_scalar(cuts) else as_vector(cuts, name)
