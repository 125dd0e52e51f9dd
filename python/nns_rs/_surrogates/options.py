"""The keywords that tests pass on to the making of their surrogates."""

from collections.abc import Mapping
from typing import Any, TypedDict

from nns_rs._base.inputs import as_seed
from nns_rs._base.keywords import defaults_of, with_defaults
from nns_rs._base.types import Options, Seed
from nns_rs._surrogates.replicates import Method, surrogates


class MethodOptions(TypedDict, total=False):
    """Keywords of `surrogates`."""

    joint: bool
    keep: float
    max_iterations: int
    order: int | None
    length: int | None
    dimension: int
    delay: int | None
    radius: float | None


class TestOptions(MethodOptions, total=False):
    """Keywords of `surrogate_test`."""

    method: Method
    count: int
    seed: Seed
    detrend: int
    gaussianize: bool
    trim: float


def settle(given: Mapping[str, Any], owner: str, first: int = 0) -> Options:
    """All that Rust reads to prepare a series and make its replicates from `first` on."""
    defaults = {**defaults_of(surrogates, without=("first",)), "gaussianize": True, "trim": 0.1}
    settings = with_defaults(given, defaults, owner)
    return settings | {"seed": as_seed(given.get("seed")), "first": first, "alternative": None}
