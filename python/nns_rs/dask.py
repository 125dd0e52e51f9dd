"""Work that outgrows one machine, on the active Dask scheduler. It needs the extra `dask`.

Each function returns the result type of its local namesake. Tasks are pure, so a lost worker changes no result, and
each keeps to one thread, since Dask fills the cores.
"""

import copy
import itertools
import math
import operator
import pickle
import secrets
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial, reduce
from typing import Any, Literal

import numpy as np

import nns_rs
from nns_rs._base.containers import is_instance
from nns_rs._base.extras import require
from nns_rs._base.inputs import Samples, Table, as_array, as_table
from nns_rs._base.keywords import defaults_of, with_defaults
from nns_rs._base.types import Data, FloatArray, Options, Record
from nns_rs._core import dependence, forecast, moments, settings
from nns_rs._dependence.matrices import DependenceMatrix
from nns_rs._forecast.many import Forecasts, forecast_with
from nns_rs._moments.matrix import PartialMomentMatrices
from nns_rs._moments.streaming import PartialMoments
from nns_rs._moments.targets import Target, as_targets
from nns_rs._surrogates.options import settle
from nns_rs._surrogates.statistics import Statistic
from nns_rs._surrogates.test import SurrogateTest, join_ranges, score_replicates

__all__ = ["dependence_matrix", "forecast_many", "partial_moments", "pm_matrix", "surrogate_test"]

_dask = require("dask", "dask")
_TASKS_A_THREAD = 4
_LEAST_TASKS = 8
_MERGED_AT_ONCE = 8


def partial_moments(x: Any, target: float | Data, **options: Any) -> PartialMoments:
    """The `PartialMoments` of all rows, taken block by block and merged as a tree. It is the local one, to rounding.

    Args:
        x: A Dask array, series or data frame.
        target: Fixed numbers, which broadcast as in `lpm`.
        **options: `degrees` and `nan_policy`.
    """
    empty = PartialMoments(target, **options)
    total = _over_blocks(x, partial(_updated, empty), _merged)
    return empty if total is None else empty.merge(total)


def _updated(empty: PartialMoments, block: Data) -> PartialMoments:
    return copy.copy(empty).update(block)


def _merged(first: PartialMoments, second: PartialMoments) -> PartialMoments:
    return copy.copy(first).merge(second)


def pm_matrix(degree: float, target: Target, x: Any, **options: Any) -> PartialMomentMatrices:
    """`pm_matrix` of all rows, taken block by block. It is the local one, to rounding.

    Args:
        degree: The degree of the parts.
        target: One number for all columns, one for each, or "mean", which costs one more pass.
        x: A Dask array or data frame.
        **options: The keywords of `pm_matrix`.
    """
    given = _with_defaults_of(nns_rs.pm_matrix, options) | {"degree": degree}
    if isinstance(target, str) and target == "mean" and (totals := _over_blocks(x, _totals, np.add)) is not None:
        target = totals[0] / np.maximum(totals[1], 1)
    sums = _over_blocks(x, partial(_product_sums, target, given), moments.ProductSumsHandle.merged)
    if sums is None:
        raise ValueError("x needs at least 1 row, but has 0")
    return PartialMomentMatrices(**sums.finish(given), names=tuple(x.columns) if hasattr(x, "columns") else None)


def _totals(block: Data) -> FloatArray:
    values = as_table(block, "x").values
    present = np.isfinite(values)
    return np.array([values.sum(axis=0, where=present), present.sum(axis=0)])


def _product_sums(target: Target, options: Options, block: Data) -> moments.ProductSumsHandle:
    table = as_table(block, "x")
    return moments.product_sums(as_targets(target, table).rows, table, options)


def dependence_matrix(x: Data, *, tasks: int | None = None, **options: Any) -> DependenceMatrix:
    """`dependence_matrix` of a local table, by blocks of column pairs, to the same bits.

    Args:
        x: A table that fits on this machine.
        tasks: About how many tasks to make: by default four for each thread of the scheduler, and at least 8.
        **options: The keywords of `dependence_matrix`.
    """
    given, table = _with_defaults_of(nns_rs.dependence_matrix, options), as_table(x, "x", allow_vector=False)
    count = table.values.shape[1]
    groups = _cut(count, math.isqrt(2 * _task_count(tasks)))
    columns = [_dask.delayed(batch, traverse=False) for batch in _batches(table, groups)]
    pairs = list(itertools.combinations_with_replacement(range(len(groups)), 2))
    within, between = (partial(function, options=given) for function in (_dependence_within, _dependence_between))
    blocks = [_task(within, columns[i]) if i == j else _task(between, columns[i], columns[j]) for i, j in pairs]
    fields: Record = {name: np.empty((count, count)) for name in ("correlation", "dependence")}
    fields["counts"] = np.empty((count, count), np.int64)
    for (i, j), (forward, backward) in zip(pairs, _dask.compute(*blocks), strict=True):
        for name, matrix in fields.items():
            matrix[groups[i], groups[j]], matrix[groups[j], groups[i]] = forward[name], backward[name]
    return DependenceMatrix(**fields, names=table.names)


def _dependence_within(x: Table, options: Options) -> tuple[Record, Record]:
    block = dependence.dependence_matrix(_received(x), options)
    return block, block


def _dependence_between(x: Table, y: Table, options: Options) -> tuple[Record, Record]:
    return dependence.dependence_between(_received(x), _received(y), options)


def surrogate_test(
    x: Data, statistic: Statistic | Callable[..., float] = "polynomial", *, tasks: int | None = None, **options: Any
) -> SurrogateTest:
    """`surrogate_test` of a local series, by ranges of replicates. For a seed, it gives the same bits.

    Args:
        x: A series that fits on this machine.
        statistic: A name or a function, as in `surrogate_test`.
        tasks: How many tasks to make: by default four for each thread of the scheduler, and at least 8.
        **options: The keywords of `surrogate_test`.
    """
    given = defaults_of(nns_rs.surrogate_test) | options
    alternative, keywords = given.pop("alternative"), given.pop("options")
    if given["seed"] is None:
        given["seed"] = secrets.randbits(64)
    shared = settle(given, "surrogate_test") | {"alternative": alternative}
    table = _dask.delayed(as_table(x, "x")._replace(source=None), traverse=False)
    ranges = _cut(_checked(given["count"], "count"), _task_count(tasks))
    parts = [shared | {"first": part.start, "count": part.stop - part.start} for part in ranges]
    return join_ranges(_dask.compute(*(_task(partial(_scores, statistic, keywords, part), table) for part in parts)))


def _scores(statistic: Any, keywords: Options | None, part: Options, table: Table) -> SurrogateTest:
    return score_replicates(_received(table), statistic, keywords, part)


def forecast_many(
    series: Data | Mapping[Any, Data],
    horizon: int,
    *,
    model: Literal["auto_arma", "arma"] = "auto_arma",
    tasks: int | None = None,
    **options: Any,
) -> Forecasts:
    """`forecast_many` of local series, in batches, to the same bits.

    Args:
        series: A mapping, a table or a list of series that fit on this machine.
        horizon: The number of steps.
        model: The function that forecasts each series.
        tasks: How many tasks to make: by default four for each thread of the scheduler, and at least 8.
        **options: The model's keywords.
    """

    def in_batches(samples: Table | Samples, is_auto: bool, given: Options) -> Record:
        count = samples.values.shape[1] if isinstance(samples, Table) else len(samples.samples)
        batches = _batches(samples, _cut(count, _task_count(tasks)))
        parts = _run([partial(_forecasts, batch, is_auto, given) for batch in batches])
        paths = {name: np.hstack([part[name] for part in parts]) for name in ("mean", "lower", "upper")}
        return {**parts[0], **paths, "models": _PackedModels([part["models"] for part in parts])}

    return forecast_with(in_batches, series, horizon, model, options)


def _forecasts(batch: Table | Samples, is_auto: bool, options: Options) -> Record:
    record = forecast.forecast_many(_received(batch), is_auto, options)
    return record | {"models": pickle.dumps(record["models"])}


class _PackedModels:
    """The models of all batches. Few callers read them, so they are unpacked only when one does."""

    def __init__(self, batches: list[bytes]) -> None:
        self._batches = batches

    @cached_property
    def _handle(self) -> forecast.ModelsHandle:
        return forecast.join_models([pickle.loads(batch) for batch in self._batches])

    def model(self, position: int) -> Record:
        return self._handle.model(position)

    def __reduce__(self) -> str | tuple[Any, ...]:
        # A stored result is the same as a local one, and loads without Dask.
        return self._handle.__reduce__()


class _Work:
    """A function that runs on one thread. Dask can neither search its arguments for tasks, nor hash them for a name."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, "nns-rs-" + secrets.token_hex(8)

    def __call__(self, *inputs: Any) -> Any:
        before = settings.set_alone(True)
        try:
            return self.function(*inputs)
        finally:
            settings.set_alone(before)

    def __dask_tokenize__(self) -> str:
        return self.name


def _task(function: Callable[..., Any], *inputs: Any) -> Any:
    work = _Work(function)
    return _dask.delayed(work, name=work.name)(*inputs)


def _run(functions: Sequence[Callable[[], Any]]) -> Any:
    """The results of independent tasks. A plain graph skips Dask's optimiser, which has nothing to gain here."""
    graph = {work.name: (work,) for work in map(_Work, functions)}
    return (_dask.base.get_scheduler() or require("dask.threaded", "dask").get)(graph, list(graph))


def _received(samples: Table | Samples) -> Any:
    """Arrays that crossed the network may lie at any address, and Rust borrows only aligned ones."""
    if isinstance(samples, Table):
        return samples._replace(values=as_array(samples.values, "x"))
    return samples._replace(samples=[as_array(sample, "x") for sample in samples.samples])


def _over_blocks(x: Any, summarize: Callable[[Any], Any], merge: Callable[[Any, Any], Any]) -> Any:
    """The merged summaries of the blocks of rows, or None if there are no rows."""
    if not (_dask.is_dask_collection(x) and hasattr(x, "to_delayed")):
        raise TypeError(f"x must be a Dask array, series or data frame, not a {type(x).__name__}")
    if hasattr(x, "numblocks"):
        is_split = math.prod(x.numblocks[1:]) > 1
        blocks = (x.rechunk({0: "auto", 1: -1}) if is_split else x).to_delayed().ravel()
    else:
        blocks = x.to_delayed()
    layer = [_task(partial(_summary, summarize, number), block) for number, block in enumerate(blocks)]
    while len(layer) > 1:
        starts = range(0, len(layer), _MERGED_AT_ONCE)
        layer = [_task(partial(_total, merge), *layer[start : start + _MERGED_AT_ONCE]) for start in starts]
    return layer[0].compute()


def _summary(summarize: Callable[[Any], Any], number: int, block: Any) -> Any:
    try:
        return summarize(block) if len(block) else None
    except ValueError as error:
        raise ValueError(f"in block {number} of x: {error}") from error


def _total(merge: Callable[[Any, Any], Any], *summaries: Any) -> Any:
    present = [summary for summary in summaries if summary is not None]
    return reduce(merge, present) if present else None


def _cut(count: int, parts: int) -> Sequence[slice]:
    parts = max(1, min(parts, count))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def _batches(samples: Table | Samples, groups: Sequence[slice]) -> list[Table | Samples]:
    """Each group of columns, named so that an error still points to the right one."""
    names = tuple(samples.names or range(groups[-1].stop))
    if isinstance(samples, Samples):
        return [Samples(samples.samples[group], names[group]) for group in groups]
    blocks = [samples.values[:, group] for group in groups]
    if not samples.values.flags.f_contiguous:
        # One large allocation gets huge pages, where one for each block would spend its time in page faults.
        rows, store = len(samples.values), np.empty(samples.values.size)
        for place, (block, group) in enumerate(zip(blocks, groups, strict=True)):
            blocks[place] = store[rows * group.start : rows * group.stop].reshape(block.shape)
            blocks[place][:] = block
    return [Table(block, names[group], False, None) for block, group in zip(blocks, groups, strict=True)]


def _task_count(tasks: int | None) -> int:
    """Enough that all threads finish together, and no more, since each costs the scheduler milliseconds."""
    if tasks is not None:
        return _checked(tasks, "tasks")
    client: Any = getattr(_dask.base.get_scheduler(), "__self__", None)
    is_cluster = is_instance(client, "distributed", "Client")
    threads: int = sum(client.nthreads().values()) if is_cluster else require("dask.system", "dask").CPU_COUNT
    return max(_LEAST_TASKS, _TASKS_A_THREAD * threads)


def _checked(count: Any, name: str) -> int:
    if not isinstance(count, int | np.integer) or count < 1:
        raise ValueError(f"{name} must be a whole number of at least 1, not {count!r}")
    return operator.index(count)


def _with_defaults_of(function: Callable[..., Any], options: Options) -> Options:
    return with_defaults(options, defaults_of(function), function.__name__)
