"""Entropies of a series' patterns."""

from typing import Literal

from nns_rs._base.inputs import as_table
from nns_rs._base.types import Data, Value
from nns_rs._core import dynamics as core
from nns_rs._dynamics.lags import Lag


def approximate_entropy(x: Data, *, dimension: int = 2, delay: int = 1, tolerance: float | None = None) -> Value:
    """Pincus's Φ(m) − Φ(m + 1), where Φ(m) is the mean over patterns of m values of ln(the share that match it).

    A pattern matches itself, which biases short series low. Memory is O(n), and time grows with the number of
    matching pairs.

    Args:
        x: A series, or a table for one result a column.
        dimension: m.
        delay: The steps between a pattern's values.
        tolerance: Patterns match if no value differs by more; by default 0.2 standard deviations.

    Examples:
        >>> nns.approximate_entropy([1, 2, 3, 2, 1, 2, 4, 2, 1, 3, 3, 2], tolerance=1)
        0.154772
    """
    table = as_table(x, "x")
    options = dict(dimension=dimension, delay=delay, tolerance=tolerance)
    return table.per_column(core.approximate_entropy(table, options))


def sample_entropy(
    x: Data, *, dimension: int = 2, delay: int = 1, tolerance: float | None = None, theiler: int = 0
) -> Value:
    """Richman and Moorman's ln(B/A), where A pairs of patterns match on m + 1 values and B on the first m.

    It is infinite if A is 0, and B = 0 raises. Memory is O(n), and time grows with B.

    Args:
        x: A series, or a table for one result a column.
        dimension: m.
        delay: The steps between a pattern's values.
        tolerance: Patterns match if no value differs by more; by default 0.2 standard deviations.
        theiler: Patterns at most this far apart in time are no pair.

    Examples:
        >>> nns.sample_entropy([1, 2, 3, 2, 1, 2, 4, 2, 1, 3, 3, 2], tolerance=1)
        0.154151
    """
    table = as_table(x, "x")
    options = dict(dimension=dimension, delay=delay, tolerance=tolerance, theiler=theiler)
    return table.per_column(core.sample_entropy(table, options))


def redundancy(
    x: Data,
    *,
    dimension: int = 2,
    delay: Lag = None,
    method: Literal["boxes", "correlation", "linear"] = "boxes",
    bins: int | None = None,
    radius: float | None = None,
    theiler: Lag = None,
) -> Value:
    """Paluš's redundancy in nats: the sum of the entropies of a state's coordinates, less their joint entropy.

    For two coordinates it is their mutual information. The cost is O(n log n), and for "correlation" it grows with
    the number of pairs within the radius.

    Args:
        x: A series, or a table for one result a column.
        dimension: The number of coordinates of a state.
        delay: The steps between them; by default the time scale L.
        method: "boxes" counts states in equally filled boxes. "correlation" takes each entropy as −ln C(radius).
            "linear" is −½·ln det of the correlation matrix: all that a Gaussian process has, and infinite if singular.
        bins: For "boxes", their number along each axis; by default the largest b with b^(dimension + 1) ≤ the states.
        radius: For "correlation"; by default half a standard deviation.
        theiler: For "correlation", states at most this far apart in time are no pair.

    Examples:
        >>> nns.redundancy([1, 2, 3, 2, 1, 2, 4, 2, 1, 3, 3, 2], bins=2)
        0.016418
    """
    table = as_table(x, "x")
    options = dict(dimension=dimension, delay=delay, method=method, bins=bins, radius=radius, theiler=theiler)
    return table.per_column(core.redundancy(table, options))
