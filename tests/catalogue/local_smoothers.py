import numpy as np

import nns_rs as nns
from catalogue.case import Case, call

# An exact fit has an infinite likelihood, and AICc is infinite when there are few rows.
CRITERIA = ("log_likelihood", "aic", "aicc", "bic")
FITS = ("residuals", "edf", "r2")
MODEL = dict(unbounded=CRITERIA, has_units=CRITERIA, origin_free=FITS)
GIVEN = MODEL | dict(has_units="all")
# Squares of y pass the range of floats before y does.
KERNEL = dict(unbounded=(*CRITERIA, "loocv"))
NPMR = MODEL | dict(unbounded=(*CRITERIA, "tolerances"), small=50)
PROCESS = MODEL | dict.fromkeys(["unbounded", "has_units"], (*CRITERIA, "log_marginal_likelihood"))
TREE = MODEL | dict(unbounded=(*CRITERIA, "alpha", "pruning_alphas"))
PAIRS = dict(usual=800, growth=2)


def weights(d):
    """A list, since weights have no unit or origin in common with the data."""
    return (np.arange(d.n) % 4).tolist()


def density_values(x, bandwidth=None, kernel="gaussian", weights=None):
    density = nns.kernel_density(x, bandwidth=bandwidth, kernel=kernel, weights=weights)
    return [density.pdf(x), *([density.cdf(x), density.grid()] if len(density.bandwidth) == 1 else [])]


density_values.__name__ = "Density"

CASES = [
    Case(nns.loess, lambda d: call(d.x, d.y), usual=30_000, **MODEL),
    Case(
        nns.loess, lambda d: call(d.x, d.y, degree=1, robust=True, weights=weights(d)), "robust", usual=10_000, **MODEL
    ),
    Case(nns.loess, lambda d: call(d.x, d.y, span="aicc"), "aicc", usual=5_000, **MODEL),
    Case(nns.loess, lambda d: call(d.table(2), d.y), "table", **MODEL, **PAIRS),
    Case(nns.kernel_regression, lambda d: call(d.x, d.y), usual=2_000, **MODEL | KERNEL),
    Case(nns.kernel_regression, lambda d: call(d.x, d.y, bandwidth=0.2), "given", usual=50_000, **GIVEN | KERNEL),
    Case(
        nns.kernel_regression,
        lambda d: call(d.x, d.y, bandwidth=0.2, kernel="epanechnikov"),
        "epanechnikov",
        usual=30_000,
        **GIVEN | KERNEL,
    ),
    Case(
        nns.kernel_regression, lambda d: call(d.table(2), d.y), "table", small=50, usual=300, growth=2, **MODEL | KERNEL
    ),
    Case(
        nns.kernel_regression,
        lambda d: call(d.table(3), d.y, bandwidth=1.0, degree=0, kernel="uniform"),
        "uniform table",
        **GIVEN | KERNEL,
        **PAIRS,
    ),
    Case(nns.npmr, lambda d: call(d.table(3), d.y), usual=200, growth=2, **NPMR),
    Case(
        nns.npmr,
        lambda d: call(d.x, d.labels(2), model="logistic"),
        "logistic",
        usual=150,
        growth=2,
        **NPMR | dict(origin_free=FITS),
    ),
    Case(nns.gaussian_process, lambda d: call(d.x, d.y), usual=10_000, **PROCESS),
    Case(
        nns.gaussian_process,
        lambda d: call(d.table(2), d.y, kernel="rbf"),
        "table",
        small=40,
        usual=150,
        growth=3,
        **PROCESS,
    ),
    Case(nns.regression_tree, lambda d: call(d.table(3), d.y), usual=5_000, **TREE),
    Case(nns.regression_tree, lambda d: call(d.table(3), d.table(2), alpha=0), "responses", usual=20_000, **TREE),
    Case(nns.kernel_density, lambda d: call(d.x), usual=500_000, origin_free=("bandwidth",)),
    Case(nns.kernel_density, lambda d: call(d.table(2), weights=weights(d)), "table", origin_free=("bandwidth",)),
    Case(nns.kernel_density, lambda d: call(d.table(3)), "three columns"),
    Case(density_values, lambda d: call(d.x), usual=50_000),
    Case(density_values, lambda d: call(d.x, "silverman", "epanechnikov"), "epanechnikov", usual=30_000),
    Case(density_values, lambda d: call(d.table(3)), "table", usual=1_500, growth=2, unbounded=("result",)),
]
