import numpy as np

import nns_rs as nns
from catalogue.case import Case, call

# An exact fit has an infinite likelihood, and AICc is infinite on too few rows.
CRITERIA = ("log_likelihood", "aic", "aicc", "bic")
# Powers of extreme units overflow.
POWERS = ("coefficients", "gcv", "loocv", "deviance")


def model(function, arguments, variant="", **options):
    shared = dict(unbounded=CRITERIA + POWERS, has_units=CRITERIA, origin_free=("r2", "edf"))
    return Case(function, arguments, variant, **shared | options)


def weights(data):
    return 1 + np.arange(data.n) % 3


CASES = [
    model(nns.polynomial_regression, lambda d: call(d.x, d.y)),
    model(nns.polynomial_regression, lambda d: call(d.x, d.y, degree=4, weights=weights(d)), "weights"),
    model(nns.step_regression, lambda d: call(d.x, d.y), usual=3_000, growth=2),
    model(nns.step_regression, lambda d: call(d.x, d.y, placement="quantile"), "quantiles"),
    model(nns.step_regression, lambda d: call(d.x, d.y, cuts=1, placement="uniform"), "uniform"),
    Case(nns.bspline_basis, lambda d: call(d.x, degree=5), origin_free=("result",)),
    model(nns.regression_spline, lambda d: call(d.x, d.y)),
    model(nns.regression_spline, lambda d: call(d.x, d.y, knots=4, natural=True, weights=weights(d)), "natural"),
    model(nns.regression_spline, lambda d: call(d.x, d.y, knots=1, degree=4, continuity=-1), "pieces"),
    model(nns.smoothing_spline, lambda d: call(d.x, d.y)),
    model(nns.smoothing_spline, lambda d: call(d.x, d.y, criterion="loocv", weights=weights(d)), "loocv", usual=20_000),
    model(nns.smoothing_spline, lambda d: call(d.x, d.y, spar=0.8, knots="all"), "all knots"),
    model(nns.smoothing_spline, lambda d: call(d.x, d.y, df=5.0), "df"),
    model(nns.gam, lambda d: call(d.table(3), d.y), takes_text=True),
    model(
        nns.gam,
        lambda d: call(d.table(2), d.y, linear=[1], weights=weights(d), offset=d.sample(7)),
        "offset",
        unbounded=(*CRITERIA, *POWERS, "r2"),  # An offset of 1e200 leaves an r2 of -1e400.
        takes_text=True,
    ),
    model(
        nns.gam, lambda d: call(d.table(2), d.labels(2), family="binomial"), "binomial", usual=20_000, takes_text=True
    ),
    model(nns.gam, lambda d: call(d.table(2), d.labels(9), family="poisson"), "poisson", usual=20_000, takes_text=True),
]
