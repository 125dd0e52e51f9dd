"""Four standard chaotic systems. Sample i is the state after `discard` + i steps, the same on every machine."""

from collections.abc import Sequence

from nns_rs._base.types import FloatArray
from nns_rs._core import dynamics as core


def henon(
    n: int, *, a: float = 1.4, b: float = 0.3, initial: Sequence[float] = (0.0, 0.0), discard: int = 1000
) -> FloatArray:
    """n rows (x, y) of the Hénon map (x, y) → (1 − ax² + y, bx). The cost is O(n + discard).

    Args:
        n: The number of samples.
        a: The strength of the fold.
        b: The contraction.
        initial: The first (x, y).
        discard: The samples dropped at the start.

    Examples:
        >>> nns.henon(3, discard=0)
        array([[ 0. ,  0. ],
               [ 1. ,  0. ],
               [-0.4,  0.3]])
    """
    return core.henon(dict(n=n, a=a, b=b, initial=initial, discard=discard))


def lorenz(
    n: int,
    *,
    dt: float = 0.01,
    sigma: float = 10.0,
    rho: float = 28.0,
    beta: float = 8 / 3,
    initial: Sequence[float] = (1.0, 1.0, 1.0),
    discard: int = 5000,
) -> FloatArray:
    """n rows (x, y, z) of the Lorenz flow x′ = σ(y − x), y′ = x(ρ − z) − y, z′ = xy − βz.

    It takes Runge–Kutta steps of at most 0.005, so the cost is O((n + discard)·dt).

    Args:
        n: The number of samples.
        dt: The time between them.
        sigma: σ.
        rho: ρ.
        beta: β.
        initial: The first (x, y, z).
        discard: The samples dropped at the start.

    Examples:
        >>> nns.lorenz(1, discard=100)
        array([[-9.3786, -8.3570, 29.3623]])
    """
    return core.lorenz(dict(n=n, dt=dt, sigma=sigma, rho=rho, beta=beta, initial=initial, discard=discard))


def rossler(
    n: int,
    *,
    dt: float = 0.1,
    a: float = 0.2,
    b: float = 0.2,
    c: float = 5.7,
    initial: Sequence[float] = (1.0, 1.0, 0.0),
    discard: int = 2000,
) -> FloatArray:
    """n rows (x, y, z) of the Rössler flow x′ = −y − z, y′ = x + ay, z′ = b + z(x − c).

    It takes Runge–Kutta steps of at most 0.02, so the cost is O((n + discard)·dt).

    Args:
        n: The number of samples.
        dt: The time between them.
        a: The growth of the spiral.
        b: The inflow of z.
        c: The x beyond which z grows.
        initial: The first (x, y, z).
        discard: The samples dropped at the start.

    Examples:
        >>> nns.rossler(1000).shape
        (1000, 3)
    """
    return core.rossler(dict(n=n, dt=dt, a=a, b=b, c=c, initial=initial, discard=discard))


def mackey_glass(
    n: int,
    *,
    dt: float = 1.0,
    tau: float = 17.0,
    beta: float = 0.2,
    gamma: float = 0.1,
    power: float = 10.0,
    initial: float = 1.2,
    discard: int = 1000,
) -> FloatArray:
    """n values of the Mackey–Glass equation x′ = βu/(1 + |u|^power) − γx, where u = x(t − tau).

    It takes Runge–Kutta steps of at most 0.1 that divide tau, so the cost is O((n + discard)·dt).

    Args:
        n: The number of samples.
        dt: The time between them.
        tau: The delay.
        beta: The rate of production.
        gamma: The rate of decay.
        power: The exponent of the feedback.
        initial: The value up to time 0.
        discard: The samples dropped at the start.

    Examples:
        >>> nns.mackey_glass(1, discard=100)
        array([1.013724])
    """
    options = dict(n=n, dt=dt, tau=tau, beta=beta, gamma=gamma, power=power, initial=initial, discard=discard)
    return core.mackey_glass(options)
