"""Keywords that one function passes on to another."""

from collections.abc import Callable, Mapping
from typing import Any

from nns_rs._base.types import Options


def defaults_of(function: Callable[..., Any], *, without: tuple[str, ...] = ()) -> Options:
    """A function's keyword-only arguments, with their defaults."""
    return {name: value for name, value in (function.__kwdefaults__ or {}).items() if name not in without}


def with_defaults(given: Mapping[str, Any], defaults: Mapping[str, Any], owner: str) -> Options:
    """The defaults, overridden by what was given. An unknown keyword is refused."""
    for name in given:
        if name not in defaults:
            raise TypeError(f"{owner} has no option {name!r}; it has {', '.join(defaults)}")
    return {**defaults, **given}
