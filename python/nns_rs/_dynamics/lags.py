"""What the signatures of the dynamics share."""

from typing import TypeAlias

from nns_rs._base.inputs import as_array
from nns_rs._base.types import Data

Lag: TypeAlias = int | None
"""A number of steps. None follows the time scale L, the first lag at which the autocorrelation is at most 1 − 1/e."""


def as_radii(radii: Data | None) -> list[float] | None:
    """Radii from any container."""
    if radii is None:
        return None
    values = as_array(radii, "radii")
    if values.ndim > 1:
        raise ValueError(f"radii must be a vector, but has shape {values.shape}")
    return [float(radius) for radius in values.flat]
