import numpy as np

import nns_rs as nns
from catalogue.case import Case, call


def running(x, target=0.0, degrees=(0, 1, 2), nan_policy="raise"):
    return nns.PartialMoments(target, degrees=degrees, nan_policy=nan_policy).update(x).lpm(2)


running.__name__ = "PartialMoments"
STREAM = dict(usual=4_000_000)
ROLLING = dict(unbounded=("result",), usual=100_000)
LEVELS = [0.01, 0.05, 0.25, 0.5, 0.9]

CASES = [
    Case(nns.lpm, lambda d: call(2, 0.0, d.x), **STREAM),
    Case(nns.lpm, lambda d: call(1, "mean", d.table(10)), "table", origin_free=("result",)),
    Case(nns.lpm, lambda d: call(1, 0.0, d.table(3), benchmark=d.y), "benchmark"),
    Case(nns.lpm, lambda d: call(1.3, 0.0, d.x), "fractional", has_units="all", usual=1_000_000),
    Case(nns.lpm, lambda d: call(2, 0.0, d.table(3), nan_policy="omit"), "omit"),
    Case(nns.upm, lambda d: call(3, 0.0, d.x), **STREAM),
    Case(nns.lpm_ratio, lambda d: call(2, d.y, d.x), "many targets", paired=False, origin_free=("result",)),
    Case(nns.upm_ratio, lambda d: call(0.5, "mean", d.x), usual=1_000_000),
    Case(nns.lpm_var, lambda d: call(0.05, 0, d.x), "quantile", usual=1_000_000),
    Case(nns.lpm_var, lambda d: call(0.05, 1, d.x), "expectile", usual=1_000_000),
    Case(nns.lpm_var, lambda d: call(LEVELS, 2, d.table(3)), "many levels"),
    Case(nns.upm_var, lambda d: call(LEVELS, 1.5, d.x)),
    Case(nns.co_lpm, lambda d: call(1, "mean", "mean", d.x, d.y), origin_free=("result",), **STREAM),
    Case(nns.co_lpm, lambda d: call(0, d.sample(5), d.sample(6), d.x, d.y), "many targets", paired=False),
    Case(nns.co_upm, lambda d: call(2, 0.0, 0.0, d.x, d.y), **STREAM),
    Case(nns.d_lpm, lambda d: call(1, 0.0, 0.0, d.x, d.y, degree_y=2), **STREAM),
    Case(nns.d_upm, lambda d: call(0, 0.0, 0.0, d.x, d.y), **STREAM),
    Case(nns.co_lpm_nd, lambda d: call(1, "mean", d.table(3)), origin_free=("result",)),
    Case(nns.co_upm_nd, lambda d: call(0, 0.0, d.table(4))),
    Case(nns.dpm_nd, lambda d: call(2, 0.0, d.table(5), normalize=True)),
    Case(nns.pm_matrix, lambda d: call(1, "mean", d.table(12)), origin_free=("covariance",)),
    Case(nns.pm_matrix, lambda d: call(0, 0.0, d.table(12), normalize=True), "degree 0"),
    Case(nns.moments, lambda d: call(d.x), unbounded=("skewness", "kurtosis"), origin_free=("kurtosis",), **STREAM),
    Case(nns.gravity, lambda d: call(d.x), usual=1_000_000),
    Case(nns.mode, lambda d: call(d.table(3))),
    Case(nns.mode, lambda d: call(d.x, discrete=True), "discrete", has_units="all"),
    Case(nns.modes, lambda d: call(d.x), usual=500_000),
    Case(nns.cdf, lambda d: call(d.x, degree=1), origin_free=("values",)),
    Case(nns.cdf, lambda d: call(d.x, kind="cumulative_hazard"), "cumulative hazard", unbounded=("values",)),
    Case(nns.cdf, lambda d: call(d.table(2)), "two columns", origin_free=("values",)),
    Case(nns.cdf, lambda d: call(d.table(4), kind="survival"), "four columns", usual=10_000, growth=2),
    Case(nns.cdf, lambda d: call(d.table(2), degree=1), "joint degree 1", usual=2_000, growth=2),
    Case(nns.rescale, lambda d: call(d.table(4)), origin_free=("result",)),
    Case(nns.rescale_risk_neutral, lambda d: call(d.positive, spot=100), usual=1_000_000),
    Case(nns.rolling_lpm, lambda d: call(2, 0.0, d.table(3), window=20), **ROLLING),
    Case(nns.rolling_upm, lambda d: call(1, 0.0, d.x, window=20, min_periods=1), **ROLLING),
    Case(nns.rolling_lpm_var, lambda d: call(0.05, 0, d.x, window=50), **ROLLING),
    Case(nns.rolling_upm_var, lambda d: call(0.05, 1, d.x, window=50, min_periods=1), **ROLLING),
    Case(running, lambda d: call(d.table(3), target=np.zeros(3))),
]
