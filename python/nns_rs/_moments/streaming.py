"""Partial moments of data that arrive in chunks."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from nns_rs._base.containers import is_pandas, is_scalar, label_columns
from nns_rs._base.extras import require
from nns_rs._base.inputs import Table, as_array, as_table, bare_table
from nns_rs._base.labels import column_labels_of, in_column_order
from nns_rs._base.results import brief
from nns_rs._base.types import Data, Names, NanPolicy, Options, Value
from nns_rs._core import moments as core
from nns_rs._core import settings
from nns_rs._moments.targets import as_targets


class _Columns(NamedTuple):
    """What the first chunk fixed."""

    names: Names
    is_vector: bool
    is_pandas: bool
    target_shape: tuple[int, ...]


class PartialMoments:
    """Running partial moments about fixed targets, for streams and for work split over machines.

    Its size does not grow with the data. Its results equal `lpm` of all the data to a relative 1e-12, however
    they were cut and merged. A call that raises changes nothing, and several threads may update one object.

    Args:
        target: Numbers, which broadcast as in `lpm`. The mean is not known in advance, so it cannot be one.
        degrees: The degrees to track.
        nan_policy: "omit" leaves out missing and infinite values, column by column.

    Examples:
        >>> early, late = nns.PartialMoments(5).update([1, 2]), nns.PartialMoments(5).update([4, 8, 16])
        >>> early.merge(late).lpm(2)
        5.2
    """

    def __init__(
        self, target: float | Data, *, degrees: Sequence[float] = (0, 1, 2), nan_policy: NanPolicy = "raise"
    ) -> None:
        if isinstance(target, str):
            raise ValueError(f"target must be fixed numbers, not {target!r}: a mean is not known before the data")
        self._target = as_array(target, "target").copy()
        self._target.setflags(write=False)
        self._labels = column_labels_of(target)
        self._options: Options = dict(
            degrees=tuple(as_array(degrees, "degrees").ravel().tolist()), nan_policy=nan_policy
        )
        # The targets' layout depends on the first chunk. Until then this handle has only checked the arguments.
        self._handle = core.empty_partial_moments(bare_table(self._target.reshape(-1, 1)), self._options)
        self._columns: _Columns | None = None
        self._lock = threading.Lock()

    @property
    def target(self) -> Value:
        """The targets, as they were given."""
        return self._target if self._target.ndim else self._target.item()

    @property
    def degrees(self) -> tuple[float, ...]:
        """The degrees that are tracked."""
        return tuple(self._options["degrees"])

    @property
    def count(self) -> Value:
        """The number of values taken in: one number for a sample, and one a column for a table."""
        return 0 if self._columns is None else self._labelled(self._handle.field("counts"), self._columns)

    def update(self, x: float | Data) -> Self:
        """Takes in a number, a sample or a table, in O(n) for each target and degree.

        The first chunk that is not empty fixes the columns. Later frames are matched to them by name.
        """
        table = as_table([x] if is_scalar(x) else x, "x")
        if len(table.values) == 0:
            return self
        with self._lock:
            handle, columns = (self._handle, self._columns) if self._columns else self._start(table)
            self._handle, self._columns = handle.updated(table), columns
        return self

    def _start(self, table: Table) -> tuple[core.PartialMomentsHandle, _Columns]:
        rows, shape = as_targets(in_column_order(self._target, self._labels, table.names, "target"), table)
        assert rows is not None
        columns = _Columns(table.names, table.is_vector, is_pandas(table.source), shape)
        return core.empty_partial_moments(rows, self._options), columns

    def merge(self, other: "PartialMoments") -> Self:
        """Takes in the data of another accumulator, which must have the same targets, degrees and columns."""
        if not isinstance(other, PartialMoments):
            raise TypeError(f"other must be a PartialMoments, not a {type(other).__name__}")
        if not np.array_equal(self._target, other._target):
            raise ValueError("only partial moments about the same targets can be merged")
        if self.degrees != other.degrees:
            raise ValueError("only partial moments of the same degrees can be merged")
        with other._lock:
            handle, columns = other._handle, other._columns
        with self._lock:
            if self._columns is None:
                self._handle, self._columns = handle, columns
            elif columns is not None:
                self._handle = self._handle.merged(handle)
        return self

    def lpm(self, degree: float) -> Value:
        """The `lpm` of all the data so far, at a tracked degree."""
        return self._statistic("lpm", degree)

    def upm(self, degree: float) -> Value:
        """The `upm` of all the data so far, at a tracked degree."""
        return self._statistic("upm", degree)

    def lpm_ratio(self, degree: float) -> Value:
        """The `lpm_ratio` of all the data so far, at a tracked degree."""
        return self._statistic("lpm_ratio", degree)

    def upm_ratio(self, degree: float) -> Value:
        """The `upm_ratio` of all the data so far, at a tracked degree."""
        return self._statistic("upm_ratio", degree)

    def _statistic(self, statistic: str, degree: float) -> Value:
        with self._lock:
            handle, columns = self._handle, self._columns
        results = handle.statistic(dict(statistic=statistic, degree=degree))
        assert columns is not None
        return self._labelled(results.reshape(columns.target_shape + results.shape[1:]), columns)

    @staticmethod
    def _labelled(results: Any, columns: _Columns) -> Value:
        if columns.is_pandas and columns.names is not None:
            return label_columns(results, require("pandas", "pandas").Index(list(columns.names)))
        return Table(results, None, columns.is_vector, None).per_column(results)

    def __repr__(self) -> str:
        return f"PartialMoments(target={brief(self.target)}, degrees={brief(self.degrees)}, count={brief(self.count)})"

    def __getstate__(self) -> tuple[Any, ...]:
        with self._lock:
            columns = self._columns and tuple(self._columns)
            return settings.FORMAT_VERSION, self._target, self._labels, self._options, self._handle, columns

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        settings.check_version(state[0])
        _, self._target, self._labels, self._options, self._handle, columns = state
        self._target.setflags(write=False)
        self._columns = columns and _Columns(*columns)
        self._lock = threading.Lock()


# Pickles name the class by where it is, and only the public name is sure to stay.
PartialMoments.__module__ = "nns_rs"
