"""Puts series on a common scale."""

from collections.abc import Mapping
from typing import Any

from nns_rs._base.inputs import Table, as_samples
from nns_rs._base.labels import check_aligned, describe_column
from nns_rs._base.types import Data, Value
from nns_rs._core import dependence as core


def normalize(x: Data | Mapping[Any, Data], *, linear: bool = False) -> Value:
    """Puts p series on a common scale, by multiplying series j by Σᵢ Wᵢⱼmᵢ/(p·mⱼ), where m are their means.

    W is 1 on the diagonal. Elsewhere it is the absolute Pearson correlation for p < 10 and the `dependence` from there
    on, so related series are drawn together. A series whose mean is about 0 is refused. The cost is O(p²n).

    Args:
        x: A table, which comes back in its own kind of container, or a mapping of series, which gives a dict.
        linear: Set every W to 1, so that each series gets the mean of all the means, in O(pn). The series of a
            mapping may then differ in length.

    Examples:
        >>> nns.normalize({"a": [1, 2, 3], "b": [4, 8]}, linear=True)
        {'a': array([2., 4., 6.]), 'b': array([2.66666667, 5.33333333])}
    """
    samples = as_samples(x, "x")
    if isinstance(x, Mapping) and not linear:
        check_aligned(**{describe_column(key, "x"): series for key, series in x.items()})
    scaled = core.normalize(samples, dict(linear=linear))
    return samples.like(scaled) if isinstance(samples, Table) else dict(zip(samples.names or (), scaled, strict=True))
