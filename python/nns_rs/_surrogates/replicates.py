"""The nine kinds of surrogate."""

from typing import Literal, TypeAlias

from nns_rs._base.inputs import as_seed, as_table
from nns_rs._base.types import Data, FloatArray, Seed
from nns_rs._core import surrogates as core

Method: TypeAlias = Literal["shuffle", "block", "cycle", "shift", "pseudoperiodic", "ar", "fourier", "aaft", "iaaft"]


def surrogates(
    x: Data,
    *,
    method: Method = "iaaft",
    count: int = 199,
    seed: Seed = None,
    first: int = 0,
    joint: bool = True,
    detrend: int = 0,
    keep: float = 0.0,
    max_iterations: int = 1000,
    order: int | None = None,
    length: int | None = None,
    dimension: int = 3,
    delay: int | None = None,
    radius: float | None = None,
) -> FloatArray:
    """Random series that keep what a null hypothesis can explain and destroy the rest.

    The result has the shape (count, n), or (count, n, variables) for a table. A replicate costs O(n), or O(n log n)
    for the Fourier kinds, and that for each round of "iaaft".

    Args:
        x: A series, or a table.
        method: The kind, by its null. "shuffle": independent values. "block": no dependence beyond `length` steps.
            "cycle": none from cycle to cycle. "shift": unrelated columns, with `joint=False`. "pseudoperiodic": a
            periodic orbit with uncorrelated noise. "ar": one fitted linear Gaussian process. "fourier": some linear
            Gaussian process. "aaft" and the more exact "iaaft": such a process seen through a monotone function.
        count: The number of replicates.
        seed: Replicate i depends on the seed and i alone.
        first: The number of the first replicate, so that ranges made apart join up.
        joint: Whether the columns share their random choices, which keeps their relations. "ar" and
            "pseudoperiodic" need False for several columns.
        detrend: The degree of a polynomial in time that is removed first and added back.
        keep: For the Fourier kinds, frequencies up to this many cycles a sample keep their phases.
        max_iterations: For "iaaft", the most rounds.
        order: For "ar"; by default chosen by AIC.
        length: For "block", by default √n. For "cycle", by default from peak to peak. At most n/2.
        dimension: For "pseudoperiodic", that of the embedding.
        delay: For "pseudoperiodic"; by default the time scale.
        radius: For "pseudoperiodic", the reach of a jump; by default the walk follows the data a third of the time.

    Examples:
        >>> x = nns.henon(500)[:, 0]
        >>> replicates = nns.surrogates(x, count=3, seed=1)
        >>> replicates.shape, sorted(replicates[0]) == sorted(x)
        ((3, 500), True)
    """
    table = as_table(x, "x")
    options = dict(method=method, count=count, seed=as_seed(seed), first=first, joint=joint, detrend=detrend)
    of_method = dict(keep=keep, max_iterations=max_iterations, order=order, length=length)
    replicates = core.replicates(table, dict(**options, **of_method, dimension=dimension, delay=delay, radius=radius))
    return table.shaped(replicates)
