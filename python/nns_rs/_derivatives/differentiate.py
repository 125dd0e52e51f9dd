"""The derivative of a function that can be called."""

from collections.abc import Callable

import numpy as np

from nns_rs._base.inputs import as_array
from nns_rs._base.results import Result
from nns_rs._core import derivatives as core


class Differentiation(Result):
    """The result of `differentiate`.

    Attributes:
        derivative: f′(x); at a kink, the mean of the two sides.
        error: An estimate of its absolute error, or +∞ if there were too few usable steps for one.
        left: The derivative from the left, which is rougher.
        right: The derivative from the right.
        value: f(x).
        step: The step that gave `derivative`.
        evaluations: The number of calls of f.
        converged: Whether the error is small and the two sides agree. It can be False at a true slope of 0 where
            f is very flat; `error` is then still tiny.
    """

    derivative: float
    error: float
    left: float
    right: float
    value: float
    step: float
    evaluations: int
    converged: bool
    _shown = ("derivative", "error", "converged")


def differentiate(
    f: Callable[[float], float], x: float, *, step: float | None = None, tolerance: float = 1e-10, max_steps: int = 40
) -> Differentiation:
    """The derivative of f at x: (f(x + t) − f(x − t))/2t at shrinking steps t, extrapolated to t = 0.

    A smooth f takes 7 to 30 calls, and gives about 12 digits.

    Args:
        f: Takes one float and returns a real number. Its exceptions pass through. Where it returns NaN or ±∞, as
            outside its domain, smaller steps are tried.
        x: The point.
        step: The first and largest step. By default it is |x|/10, or 0.01 at and very near 0.
        tolerance: The relative error that is good enough.
        max_steps: The most steps to try, at two calls each. At least 3.

    Examples:
        >>> round(nns.differentiate(np.log, 0.005).derivative, 8)
        200.0
        >>> kink = nns.differentiate(abs, 0)
        >>> kink.left, kink.right, kink.converged
        (-1.0, 1.0, False)
    """
    if not callable(f):
        raise TypeError(f"f must be a function, not a {type(f).__name__}: for data, use derivative")
    return Differentiation(
        **core.differentiate(f, _as_float, dict(x=x, step=step, tolerance=tolerance, max_steps=max_steps))
    )


def _as_float(value: object) -> float:
    if value is None or np.ndim(value) > 0:  # type: ignore[arg-type]
        raise TypeError(f"f must return one real number, not a {type(value).__name__}")
    return float(as_array(value, "the result of f"))
