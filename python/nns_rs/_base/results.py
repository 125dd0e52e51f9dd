"""The shape of every result and fitted model: frozen, picklable with a format version, and readable."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, dataclass_transform, overload

import numpy as np

from nns_rs._base.extras import require
from nns_rs._core import settings

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

_MOST_SHOWN = 6
_FROZEN = frozenset([float, int, bool, str, type(None)])


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class Result:
    """Makes each subclass a frozen dataclass whose arrays are read-only.

    A model keeps its Rust object in a field `_handle`, and declares what it reads from there as `lazy`.
    Pickles hold the class's name in `nns_rs` and its fields by name, so both are part of the stored format.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]
    _known: ClassVar[frozenset[str]]
    _required: ClassVar[frozenset[str]]
    _shown: ClassVar[tuple[str, ...] | None] = None
    """The attributes in the repr. By default they are the public fields that are not None."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # The methods are written here once, since generating them for each class would double the time to import.
        dataclasses.dataclass(init=False, eq=False, repr=False, kw_only=True)(cls)
        cls._known = frozenset(field.name for field in dataclasses.fields(cls))
        cls._required = frozenset(
            field.name for field in dataclasses.fields(cls) if field.default is dataclasses.MISSING
        )

    def __init__(self, **fields: Any) -> None:
        if not (fields.keys() >= self._required and self._known.issuperset(fields)):
            raise TypeError(f"{type(self).__name__} needs the fields {sorted(self._required)}, not {sorted(fields)}")
        self.__dict__.update(fields)
        for value in fields.values():
            # isinstance is slow to say no, and a short call spends much of its time here.
            if (kind := type(value)) is np.ndarray:
                value.setflags(False)
            elif kind not in _FROZEN:
                freeze(value)

    def __setattr__(self, name: str, value: object) -> None:
        raise dataclasses.FrozenInstanceError(f"cannot assign to field {name!r}")

    def __delattr__(self, name: str) -> None:
        raise dataclasses.FrozenInstanceError(f"cannot delete field {name!r}")

    def __repr__(self) -> str:
        names = self._shown or [field.name for field in dataclasses.fields(self) if field.name[0] != "_"]
        shown = (f"{name}={brief(value)}" for name in names if (value := getattr(self, name)) is not None)
        return f"{type(self).__name__}({', '.join(shown)})"

    def __reduce__(self) -> tuple[Any, ...]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return restore, (settings.FORMAT_VERSION, type(self).__name__, fields)


def restore(version: int, kind: str, fields: dict[str, Any]) -> Any:
    """Loads a pickled result. Pickles name this function, so it must not move."""
    import nns_rs

    settings.check_version(version)
    return getattr(nns_rs, kind)(**fields)


class lazy(Generic[T]):  # noqa: N801
    """A field that the Rust handle computes when it is first read: `fitted = lazy[FloatArray]()`."""

    def __init__(self, convert: str | None = None) -> None:
        """`convert` names a method of the result that the value passes through."""
        self._convert = convert

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        self._field = name.removeprefix("_")

    @overload
    def __get__(self, result: None, owner: type) -> Self: ...
    @overload
    def __get__(self, result: Result, owner: type) -> T: ...
    def __get__(self, result: Any, owner: type) -> Any:
        if result is None:
            return self
        value = result._handle.field(self._field)
        if self._convert is not None:
            value = getattr(result, self._convert)(value)
        return result.__dict__.setdefault(self._name, freeze(value))


def freeze(value: T) -> T:
    """Makes an array, or a tuple of arrays, read-only."""
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
    elif isinstance(value, tuple) and value and isinstance(value[0], np.ndarray | tuple):
        for item in value:
            freeze(item)
    return value


def brief(value: object) -> str:
    """A value as a repr shows it: numbers to six digits, and anything long by its shape."""
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, tuple):
        more = ["..."] if len(value) > _MOST_SHOWN else []
        items = [brief(item) for item in value[:_MOST_SHOWN]] + more
        return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
    if hasattr(value, "__array__") and np.ndim(array := np.asarray(value)) > 0:
        if array.ndim == 1 and len(array) <= _MOST_SHOWN:
            return f"[{', '.join(brief(item) for item in array.tolist())}]"
        return f"<array {' x '.join(map(str, array.shape))}>"
    return repr(value)


def make_frame(data: Mapping[Any, Any] | Any, *, index: Any = None, columns: Any = None) -> "pd.DataFrame":
    """The pandas table behind every `to_frame`. It owns a copy of the data."""
    index, columns = (list(labels) if isinstance(labels, tuple) else labels for labels in (index, columns))
    frame: pd.DataFrame = require("pandas", "pandas").DataFrame(data, index=index, columns=columns, copy=True)
    return frame


def frame_of(names: Sequence[Any], columns: Sequence[Any], index: Any = None) -> "pd.DataFrame":
    """A table of named columns. Use it for the user's names, which may repeat or be one of ours."""
    return make_frame(dict(enumerate(columns)), index=index).set_axis(list(names), axis="columns")
