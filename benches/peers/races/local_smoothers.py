"""Loess, kernel regression, NPMR, Gaussian processes, trees and densities. Times include the fitted values."""

import sys
import warnings
from pathlib import Path

import celerite2
import fastlowess
import numpy as np
from KDEpy import FFTKDE
from scipy import optimize, stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.tree import DecisionTreeRegressor
from statsmodels.nonparametric.kernel_regression import KernelReg

import nns_rs as nns
from harness import Peer, Race, RPeer, close

sys.path.append(str(Path(__file__).parents[3] / "tests"))
from local_formulas import plain_npmr


def sample(n, columns=1):
    rng = np.random.default_rng(n)
    # scikit-learn's trees round x to float32.
    x = rng.uniform(0, 4, (n, columns)).astype(np.float32).astype(float)
    y = np.sin(2 * x[:, 0]) + np.cos(x[:, 1:3]).sum(axis=1) + 0.3 * rng.normal(size=n)
    return x[:, 0] if columns == 1 else x, y


def within(error):
    return close(rtol=0, atol=error)


def loess_races():
    def lowess(x, y, **options):
        smoother = fastlowess.Lowess(0.3, iterations=3, boundary_policy="noboundary", scaling_method="mar", **options)
        return smoother.fit(x, y).y

    def robust_lines():
        return nns.loess(x, y, span=0.3, degree=1, robust=True).fitted

    x, y = sample(10_000)
    peer = Peer("fastlowess, `delta=0`", lambda: lowess(x, y, delta=0), 100, within(1e-5))
    yield Race("`loess`, robust lines, 10,000 rows", robust_lines, [peer])
    x, y = sample(100_000)
    peer = Peer("fastlowess (interpolates)", lambda: lowess(x, y), 2, within(0.01))
    yield Race("`loess`, robust lines, 100,000 rows", robust_lines, [peer])
    code = "loess(y ~ x, statistics = 'none')$fitted"
    peer = RPeer("R `loess` (interpolates)", code, dict(x=x, y=y), goal=4, check=within(0.1))
    yield Race("`loess`, 100,000 rows", lambda: nns.loess(x, y).fitted, [peer])
    x, y = sample(2_000, 2)
    code = "loess(y ~ x, surface = 'direct', statistics = 'none')$fitted"
    peer = RPeer("R `loess`, direct", code, dict(x=x, y=y), goal=12, check=within(1e-9))
    yield Race("`loess`, 2,000 rows, two columns", lambda: nns.loess(x, y).fitted, [peer])


def kernel_races():
    def statsmodels_fit(bandwidth):
        with warnings.catch_warnings(action="ignore"):
            return KernelReg(y, x, "c" * (x.size // len(y)), "ll", bandwidth).fit()[0]

    x, y = sample(500)
    peer = Peer("statsmodels", lambda: statsmodels_fit("cv_ls"), 150, within(1e-3))
    yield Race("`kernel_regression` with its search, 500 rows", lambda: nns.kernel_regression(x, y).fitted, [peer])
    x, y = sample(3_000, 3)
    yield Race(
        "`kernel_regression`, given bandwidth, 3,000 rows, three columns",
        lambda: nns.kernel_regression(x, y, bandwidth=0.4).fitted,
        [Peer("statsmodels", lambda: statsmodels_fit([0.4] * 3), 25, within(1e-8))],
    )
    x, y = sample(100_000)
    code = "fit <- locpoly(x, y, degree = 1, bandwidth = 0.1); approx(fit$x, fit$y, x)$y"
    yield Race(
        "`kernel_regression`, given bandwidth, 100,000 rows",
        lambda: nns.kernel_regression(x, y, bandwidth=0.1).fitted,
        [RPeer("R `locpoly` (bins)", code, dict(x=x, y=y), "KernSmooth", 2, within(0.01))],
    )
    x, y = sample(300, 4)
    peer = Peer("NumPy", lambda: plain_npmr(x, y)[2], 5)
    yield Race("`npmr` with its search, 300 rows, four columns", lambda: nns.npmr(x, y).cv_r2, [peer])


def process_races():
    def scikit_learn():
        table = x.reshape(len(y), -1)
        covariance = ConstantKernel() * Matern(np.ones(table.shape[1]), nu=2.5) + WhiteKernel(0.1)
        return GaussianProcessRegressor(covariance).fit(table, y - y.mean()).predict(table) + y.mean()

    def celerite():
        order = np.argsort(x)
        times, values = x[order], y[order] - y.mean()

        def process(logs):
            signal, length_scale, noise = np.exp(logs)
            term = celerite2.terms.Matern32Term(sigma=signal, rho=length_scale, eps=1e-3)
            return celerite2.GaussianProcess(term, times, diag=noise**2)

        start = np.log([y.std(), x.std(), 0.3 * y.std()])
        best = optimize.minimize(
            lambda logs: -process(logs).log_likelihood(values), start, method="L-BFGS-B", bounds=[(-4, 4)] * 3
        )
        fitted = np.empty(len(y))
        fitted[order] = process(best.x).predict(values) + y.mean()
        return fitted

    for name, n, columns, goal in [("500 rows", 500, 1, 100), ("800 rows, three columns", 800, 3, 6)]:
        x, y = sample(n, columns)
        peer = Peer("scikit-learn", scikit_learn, goal, within(1e-3))
        yield Race(
            f"`gaussian_process` with its search, {name}", lambda x=x, y=y: nns.gaussian_process(x, y).fitted, [peer]
        )
    x, y = sample(50_000)
    yield Race(
        "`gaussian_process`, Matérn 3/2, with its search, 50,000 rows",
        lambda: nns.gaussian_process(x, y, kernel="matern32").fitted,
        [Peer("celerite2 with L-BFGS-B", celerite, 10, within(0.02))],
    )


def tree_races():
    x, y = sample(50_000, 4)
    tree = DecisionTreeRegressor(min_samples_leaf=5, ccp_alpha=1e-4)
    yield Race(
        "`regression_tree`, given alpha, 50,000 rows, four columns",
        lambda: nns.regression_tree(x, y, alpha=1e-4).fitted,
        [Peer("scikit-learn", lambda: tree.fit(x, y).predict(x), 15, within(1e-9))],
    )
    x, y = sample(10_000, 4)
    code = """fit <- rpart(y ~ x, control = rpart.control(10, 5, cp = 0, maxcompete = 0, maxsurrogate = 0, xval = 10))
        predict(prune(fit, fit$cptable[which.min(fit$cptable[, 'xerror']), 'CP']))"""

    def fits_as_well(ours, theirs):
        """The folds differ, and so may the size of the tree."""
        np.testing.assert_allclose(np.std(y - ours), np.std(y - theirs), rtol=0.1)

    yield Race(
        "`regression_tree`, ten folds, 10,000 rows, four columns",
        lambda: nns.regression_tree(x, y).fitted,
        [RPeer("R `rpart`", code, dict(x=x, y=y), "rpart", 12, fits_as_well)],
    )


def density_races():
    x = np.random.default_rng(1).normal(size=1_000_000)
    points = np.linspace(x.min() - 0.3, x.max() + 0.3, 512)
    yield Race(
        "`kernel_density` on a grid, given bandwidth, 10⁶ values",
        lambda: nns.kernel_density(x, bandwidth=0.1).grid()[1],
        [Peer("KDEpy (bins)", lambda: FFTKDE(bw=0.1).fit(x).evaluate(points), 2.5, within(1e-3))],
    )
    x = x[:100_000]
    yield Race(
        "`kernel_density` on a grid, Sheather–Jones, 100,000 values",
        lambda: nns.kernel_density(x).grid()[1],
        [RPeer("R `density` (bins)", "density(x, bw = 'SJ')$y", dict(x=x), goal=3, check=within(2e-3))],
    )
    x = x[:10_000]
    yield Race(
        "`kernel_density`, `pdf` of 10,000 values at themselves",
        lambda: nns.kernel_density(x, bandwidth="scott").pdf(x),
        [Peer("SciPy", lambda: stats.gaussian_kde(x)(x), 200)],
    )


def races():
    for group in (loess_races, kernel_races, process_races, tree_races, density_races):
        yield from group()
