"""Entropy, Kullback–Leibler divergence and cross-entropy."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from nns_rs._base.categories import LARGEST_EXACT_INTEGER, as_categories, is_categorical
from nns_rs._base.containers import column_names
from nns_rs._base.encoding import as_columns
from nns_rs._base.inputs import Table, as_array, as_table, is_bare_sample
from nns_rs._base.labels import check_aligned, describe_column
from nns_rs._base.types import Data, FloatArray, Options, Value
from nns_rs._core import series as core

Reading: TypeAlias = Literal["probabilities", "labels", "continuous"]


def entropy(p: Data, *, kind: Reading = "probabilities", base: float | None = None, neighbors: int = 3) -> Value:
    """H = −Σ p·ln p, or the differential entropy of a sample. The cost is O(n), or O(n log n) for a sample.

    Args:
        p: A vector, or a table for one result a column. For "continuous", a table is **one joint sample**.
        kind: "probabilities" takes probabilities or counts. "labels" takes observed categories: numbers, text or
            booleans. "continuous" takes draws from a density, and uses the Euclidean distances to their neighbours
            (Kozachenko and Leonenko), so put the columns in like units. Rounded data need no jitter.
        base: The base of the logarithm: 2 for bits. The default gives nats.
        neighbors: Which nearest neighbour "continuous" measures to. More means less variance and more bias.

    Examples:
        >>> nns.entropy([1, 1, 2], base=2)
        1.5
        >>> nns.entropy(["up", "down", "flat", "flat"], kind="labels", base=2)
        1.5
    """
    options = dict(kind=kind, base=base, neighbors=neighbors)
    if is_bare_sample(p) and kind != "labels":
        return core.entropy(as_array(p, "p"), options).item()
    table = _coded({"p": p})[0] if kind == "labels" else as_table(p, "p")
    return _shaped(core.entropy(table, options), kind, table)


def kl_divergence(
    p: Data, q: Data, *, kind: Reading = "probabilities", base: float | None = None, neighbors: int = 3
) -> Value:
    """D(P‖Q) = Σ p·ln(p/q): what is lost when Q stands in for the true P. It is **∞** if Q rules out what P allows.

    The continuous estimate (Wang, Kulkarni and Verdú) can be slightly negative, and needs q drawn independently
    of p. The cost is O(n), or O(n log n) for samples.

    Args:
        p: The true distribution, or a sample of it.
        q: Its stand-in. Probabilities have the shape of p; samples may differ in length.
        kind: How the values are read, as in `entropy`. Labels are matched by value.
        base: The base of the logarithm: 2 for bits. The default gives nats.
        neighbors: Which nearest neighbour "continuous" measures to.

    Examples:
        >>> nns.kl_divergence([1, 1, 2], [2, 1, 1], base=2)
        0.25
    """
    return _compare(core.kl_divergence, dict(kind=kind, base=base, neighbors=neighbors), p, q)


def cross_entropy(
    p: Data, q: Data, *, kind: Reading = "probabilities", base: float | None = None, neighbors: int = 3
) -> Value:
    """`entropy(p)` + `kl_divergence(p, q)`, or −Σ p·ln q, at their cost. It is **∞** if Q rules out what P allows.

    The arguments are those of `kl_divergence`.

    Examples:
        >>> nns.cross_entropy([1, 1, 2], [2, 1, 1], base=2)
        1.75
    """
    return _compare(core.cross_entropy, dict(kind=kind, base=base, neighbors=neighbors), p, q)


def _compare(compute: Callable[..., FloatArray], options: Options, p: Data, q: Data) -> Value:
    kind = str(options["kind"])
    if kind == "probabilities":
        check_aligned(p=p, q=q)
    first, second = _coded({"p": p, "q": q}) if kind == "labels" else (as_table(p, "p"), as_table(q, "q"))
    if first.names is not None and second.names is not None and first.names != second.names:
        raise ValueError("p and q have different columns: give them the same names in the same order, or pass arrays")
    return _shaped(compute(first, second, options), kind, first)


def _shaped(results: FloatArray, kind: str, table: Table) -> Value:
    return float(results[0]) if kind == "continuous" else table.per_column(results)


def _coded(data: dict[str, Data]) -> list[Table]:
    """Tables of numbers in which equal labels, in any of the samples, have equal codes."""
    codes: list[dict[Any, None]] = []
    split = {name: as_columns(values, name) for name, values in data.items()}
    if not any(_needs_codes(column) for columns, _ in split.values() for column in columns):
        return [as_table(values, name) for name, values in data.items()]
    tables = []
    for name, (columns, is_vector) in split.items():
        names, coded = column_names(data[name]), []
        codes += [{} for _ in columns[len(codes) :]]
        for j, (column, known) in enumerate(zip(columns, codes, strict=False)):
            described = describe_column(names[j], name) if names else name
            if not is_categorical(column) and np.asarray(column).dtype.kind in "cmM":
                raise TypeError(f"{described} must hold numbers, text or booleans as labels")
            categories = as_categories(column, described)
            known.update(dict.fromkeys(categories.levels(described)))
            coded.append(categories.codes(tuple(known), described))
            if infinite := [code for code, level in enumerate(known) if level in (np.inf, -np.inf)]:
                coded[-1][np.isin(coded[-1], infinite)] = np.inf
        tables.append(Table(np.array(coded).T, names, is_vector, data[name]))
    return tables


def _needs_codes(column: Any) -> bool:
    """Whether a column holds text or categories, or whole numbers so long that float64 would merge them."""
    if is_categorical(column):
        return True
    values = np.asarray(column)
    if values.dtype.kind in "iu" and values.size:
        return bool(values.min() < -LARGEST_EXACT_INTEGER or values.max() > LARGEST_EXACT_INTEGER)
    return values.dtype.kind not in "fbiu"
