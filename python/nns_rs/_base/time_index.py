"""Checks the row labels of a series, and continues them into the future."""

import sys
from typing import Any

import numpy as np


def continue_index(index: Any, length: int, horizon: int, name: str = "x") -> Any:
    """The labels of the `horizon` rows that follow `length` rows, whose pandas index may be None.

    Regular dates, periods, durations and evenly rising integers go on. Anything else gives length, length + 1, ….
    Times that fall, repeat or have a gap are refused.
    """
    if index is None or len(index) < 2:
        return np.arange(length, length + horizon)
    pandas, index = sys.modules["pandas"], plain_index(index)
    ahead = np.arange(1, horizon + 1)
    if isinstance(index, pandas.PeriodIndex):
        ordinals = index.asi8[-1] + _even_step(index, name) * ahead
        return pandas.PeriodIndex.from_ordinals(ordinals, freq=index.freq, name=index.name)
    if isinstance(index, pandas.TimedeltaIndex):
        return pandas.TimedeltaIndex(
            index[-1] + np.timedelta64(_even_step(index, name), index.unit) * ahead, name=index.name
        )
    if is_temporal(index):
        dates = _continue_dates(pandas.DatetimeIndex(index), horizon, name)
        return pandas.Index(dates.date, name=index.name) if index.inferred_type == "date" else dates
    if index.dtype.kind in "iu" and not index.hasnans:
        steps = np.diff(index.to_numpy(dtype=np.int64))
        if (step := int(steps[0])) > 0 and (steps == step).all():
            return pandas.RangeIndex(
                int(index[-1]) + step, int(index[-1]) + step * (horizon + 1), step, name=index.name
            )
    return np.arange(length, length + horizon)


def is_temporal(index: Any) -> bool:
    """Whether a `plain_index` holds dates, periods or durations."""
    return index.dtype.kind in "mM" or index.inferred_type in ("date", "datetime", "period")


def plain_index(index: Any) -> Any:
    """Labels in their own kind of pandas index, if they came as categories, objects or Arrow durations."""
    pandas = sys.modules["pandas"]
    if isinstance(index, pandas.DatetimeIndex | pandas.RangeIndex | pandas.PeriodIndex | pandas.TimedeltaIndex):
        return index
    if isinstance(index, pandas.CategoricalIndex):
        index = pandas.Index(np.asarray(index), name=index.name)
    if index.dtype.kind == "m" or index.inferred_type == "timedelta":
        return pandas.TimedeltaIndex(index)
    return pandas.PeriodIndex(index) if index.inferred_type == "period" else index


def _refusal(index: Any, at: Any, fault: str, name: str) -> ValueError:
    return ValueError(
        f"the index of {name} {fault} at position {at} ({index[at]}): times must rise in regular steps. "
        "Sort or resample it, or pass plain values, which count as evenly spaced"
    )


def _rising_steps(index: Any, name: str) -> Any:
    if index.hasnans:
        raise _refusal(index, index.isna().argmax(), "is missing", name)
    steps = np.diff(index.asi8)
    if (steps <= 0).any():
        at = (steps <= 0).argmax()
        raise _refusal(index, at + 1, "falls" if steps[at] < 0 else "repeats", name)
    return steps


def _even_step(index: Any, name: str) -> int:
    steps = _rising_steps(index, name)
    if (gaps := steps != steps.min()).any():
        raise _refusal(index, gaps.argmax() + 1, "has a gap", name)
    return int(steps[0])


def _continue_dates(dates: Any, horizon: int, name: str) -> Any:
    pandas = sys.modules["pandas"]
    steps = _rising_steps(dates, name)

    def following(times: Any, step: Any) -> Any:
        return pandas.date_range(times[-1], periods=horizon + 1, freq=step, name=dates.name, unit=dates.unit)[1:]

    if dates.freq is not None:
        return following(dates, dates.freq)
    # Calendar steps are regular on the wall clock, whatever a clock change does.
    wall = dates.tz_localize(None)
    misses = []
    for step in _calendar_steps(wall):
        # pandas adds this one step only date by date, and warns of it.
        is_slow = isinstance(step, pandas.offsets.WeekOfMonth)
        misses.append((pandas.Index([date + step for date in wall[:-1]]) if is_slow else wall[:-1] + step) != wall[1:])
        if not misses[-1].any():
            future = following(wall, step)
            summer = np.ones(horizon, dtype=bool)
            return future.tz_localize(dates.tz, ambiguous=summer, nonexistent="shift_forward")
    misses.append(steps != steps.min())
    if not misses[-1].any():
        return following(dates, dates[1] - dates[0])
    raise _refusal(dates, min(misses, key=np.sum).argmax() + 1, "has a gap", name)


def _calendar_steps(wall: Any) -> list[Any]:
    """The calendar steps that could lead from each date to the next, the likeliest first."""
    offsets = sys.modules["pandas"].offsets
    days = int(np.diff(wall.to_numpy().astype("datetime64[D]")).min().astype(int))
    months = int(np.diff(wall.year * 12 + wall.month).min())
    steps = []
    if months > 0 and days >= 26:
        kinds = (offsets.MonthBegin, offsets.MonthEnd, offsets.BusinessMonthBegin, offsets.BusinessMonthEnd)
        anchored = [kind(months) for kind in kinds if kind().is_on_offset(wall[0])]
        steps += [*anchored[:1], offsets.DateOffset(months=months), *anchored[1:]]
    if days > 0:
        steps.append(offsets.Day(days))
    if months > 0 and wall[0].day <= 28:
        steps.append(offsets.WeekOfMonth(months, week=(wall[0].day - 1) // 7, weekday=wall[0].weekday()))
    if days == 1:
        steps.append(offsets.BusinessDay())
    return steps
