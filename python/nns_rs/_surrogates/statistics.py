"""The built-in statistics of a surrogate test, and the keywords of each."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from nns_rs._base.keywords import defaults_of, with_defaults
from nns_rs._base.types import Options
from nns_rs._dynamics import determinism, entropy, invariants, models
from nns_rs._dynamics.lags import as_radii

Statistic: TypeAlias = Literal[
    "polynomial",
    "volterra",
    "time_asymmetry",
    "prediction_error",
    "translation_error",
    "local_flow",
    "delta_epsilon",
    "smoothness",
    "redundancy",
    "approximate_entropy",
    "sample_entropy",
    "dvs",
    "correlation_dimension",
    "autocorrelation",
]

_FUNCTIONS = (
    determinism.time_asymmetry,
    determinism.prediction_error,
    determinism.translation_error,
    determinism.local_flow,
    determinism.delta_epsilon,
    determinism.smoothness,
    entropy.redundancy,
    entropy.approximate_entropy,
    entropy.sample_entropy,
    models.dvs,
    invariants.correlation_dimension,
)
_DEFAULTS: dict[str, Any] = {
    "polynomial": {"memory": 3, "degree": 3, "delay": 1},
    "volterra": defaults_of(models.volterra_test),
    "autocorrelation": {"delay": 1},
    **{function.__name__: defaults_of(function) for function in _FUNCTIONS},
}


def keywords_of(statistic: object, given: Mapping[str, Any]) -> Options:
    """Every keyword of a built-in statistic. There are none for an unknown one, which Rust refuses."""
    if not isinstance(statistic, str) or statistic not in _DEFAULTS:
        return {}
    keywords = with_defaults(given, _DEFAULTS[statistic], f"the statistic {statistic!r}")
    return keywords | {"radii": as_radii(given.get("radii"))}
