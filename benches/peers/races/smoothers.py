"""Smoothers on a basis: polynomials, steps, splines and additive models. Our times include `fitted`."""

import gamrs
import mgcv_rust
import numpy as np
import ruptures
from scipy.interpolate import BSpline, make_lsq_spline
from scipy.special import expit

import nns_rs as nns
from harness import Peer, Race, RPeer, close


def noisy_sine(n):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 1, n)
    return x, np.sin(8 * x) + rng.normal(0, 0.3, n)


def smoothing_spline(name, n, goal, in_r="", **options):
    x, y = noisy_sine(n)
    # R's penalty is right to three digits.
    peer = RPeer(
        "R `smooth.spline`",
        f"predict(smooth.spline(x, y{in_r}, keep.data = FALSE), x)$y",
        dict(x=x, y=y),
        goal=goal,
        check=close(0, 5e-3),
    )
    return Race(f"`smoothing_spline` {name}, {n:,} rows", lambda: nns.smoothing_spline(x, y, **options).fitted, [peer])


def least_squares():
    x, y = noisy_sine(100_000)
    knots = np.arange(1, 11) / 11
    padded = np.r_[[x.min()] * 4, knots, [x.max()] * 4]

    def scipy_spline():
        order = np.argsort(x)
        return make_lsq_spline(x[order], y[order], padded, method="norm-eq")(x)

    yield Race(
        "`polynomial_regression` of degree 8, 100,000 rows",
        lambda: nns.polynomial_regression(x, y, degree=8).fitted,
        [Peer("NumPy", lambda: np.polynomial.Polynomial.fit(x, y, 8)(x), 4, close(0, 1e-9))],
    )
    yield Race(
        "`regression_spline` on 10 given knots, 100,000 rows",
        lambda: nns.regression_spline(x, y, knots=knots).fitted,
        [Peer("SciPy", scipy_spline, 5, close(0, 1e-9))],
    )
    yield Race(
        "`bspline_basis` on 10 knots, 100,000 rows",
        lambda: nns.bspline_basis(x, knots),
        [Peer("SciPy", lambda: BSpline.design_matrix(x, padded, 3).toarray())],
    )


def steps():
    x, y = noisy_sine(4000)

    def kernel_cpd():
        order = np.argsort(x)
        starts = ruptures.KernelCPD("linear", min_size=5).fit(y[order]).predict(n_bkps=9)[:-1]
        cuts = (x[order[starts]] + x[order[np.subtract(starts, 1)]]) / 2
        step = np.searchsorted(cuts, x)
        return (np.bincount(step, y) / np.bincount(step))[step]

    return Race(
        "`step_regression`, ten optimal steps, 4,000 rows",
        lambda: nns.step_regression(x, y, cuts=9).fitted,
        [Peer("ruptures `KernelCPD`", kernel_cpd, 20)],
    )


def additive_model(n, family, goal):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 1, (n, 4))
    eta = np.sin(2 * np.pi * x[:, 0]) + np.exp(x[:, 1] ** 2) + 4 * (x[:, 2] - 0.5) ** 2 + np.cos(9 * x[:, 3]) / 2 - 2
    y = eta + rng.normal(0, 0.5, n) if family == "gaussian" else rng.binomial(1, expit(eta)).astype(float)
    same = close(0, 2e-3)

    def peer(name, library):
        def run():
            return library.Gam(k_default=20, family=family, method="REML").fit(x, y).predict(x)

        return Peer(name, run, goal, same)

    smooths = " + ".join(f"s(X{j}, bs = 'cr', k = 20)" for j in range(1, 5))
    code = f"fitted(bam(y ~ {smooths}, {family}, data.frame(x, y), discrete = TRUE))"
    peers = [peer("gamrs", gamrs), peer("mgcv-rust", mgcv_rust)]
    peers.append(RPeer("mgcv `bam` (bins)", code, dict(x=x, y=y), "mgcv", goal, close(0, 2e-2)))
    return Race(f"`gam`, four smooths, {n:,} {family} rows", lambda: nns.gam(x, y, family=family).fitted, peers)


def races():
    yield smoothing_spline("by GCV", 1000, 3)
    yield smoothing_spline("by GCV", 100_000, 25)
    given = ", spar = 1, all.knots = TRUE"
    yield smoothing_spline("at a given `spar`, all knots", 100_000, 10, given, spar=1, knots="all")
    yield from least_squares()
    yield steps()
    yield additive_model(2000, "gaussian", 2)
    yield additive_model(50_000, "gaussian", 10)
    yield additive_model(50_000, "binomial", 4)
