import numpy as np

import nns_rs as nns
from catalogue.case import Case, call

LONG = dict(usual=1_000_000)
CORRELOGRAM = dict(origin_free=("values",))
FILTERED = dict(unbounded=("result",))
MODEL = dict(
    unbounded=("scores",),
    has_units=("scores",),
    origin_free=("coefficients", "variance"),
    usual=300_000,
    predicts_rows=False,
)
CRITERIA = ("log_likelihood", "aic", "aicc", "bic")
SAMPLES = dict(kind="continuous")
LOGARITHM = dict(has_units=("result",), paired=False)
LABELS = dict(takes_text=True, paired=False, unbounded=("result",), usual=300_000)

CASES = [
    Case(nns.acf, lambda d: call(d.series), **CORRELOGRAM, **LONG),
    Case(nns.acf, lambda d: call(d.series, max_lag=d.n // 2, kind="covariance"), "many lags", **CORRELOGRAM),
    Case(nns.acf, lambda d: call(d.table(3), kind="partial"), "partial table", **CORRELOGRAM),
    Case(nns.ccf, lambda d: call(d.x, d.y), **CORRELOGRAM, **LONG),
    Case(nns.moving_average, lambda d: call(d.x, 7), **FILTERED, **LONG),
    Case(nns.moving_average, lambda d: call(d.table(2), [1, -2, 1], circular=True), "weights"),
    Case(nns.moving_average, lambda d: call(d.x, np.ones(d.n // 2), circular=True), "long weights", small=400),
    Case(nns.periodogram, lambda d: call(d.series), origin_free=("power",), usual=500_000),
    Case(nns.periodogram, lambda d: call(d.table(2), detrend=1, taper=0.2, spans=[3, 5]), "smoothed"),
    Case(nns.autoregression, lambda d: call(d.series), **MODEL),
    Case(nns.autoregression, lambda d: call(d.series, method="yule_walker"), "yule walker", **MODEL),
    Case(nns.autoregression, lambda d: call(d.series, method="ols", max_order=3), "least squares", **MODEL),
    Case(nns.information_criteria, lambda d: call(d.x, 2), unbounded=CRITERIA, has_units=CRITERIA, **LONG),
    Case(nns.entropy, lambda d: call(d.positive), **LONG),
    Case(nns.entropy, lambda d: call(d.x, kind="labels"), "labels", **LABELS),
    Case(nns.entropy, lambda d: call(d.x, **SAMPLES), "sample", **LOGARITHM),
    Case(nns.entropy, lambda d: call(d.table(3), **SAMPLES), "joint sample", usual=10_000, **LOGARITHM),
    Case(nns.kl_divergence, lambda d: call(d.positive, d.series), unbounded=("result",), **LONG),
    Case(nns.kl_divergence, lambda d: call(d.x, d.x[::-1].copy(), kind="labels"), "labels", **LABELS),
    Case(nns.kl_divergence, lambda d: call(d.x, d.y, **SAMPLES), "samples", paired=False),
    Case(nns.cross_entropy, lambda d: call(d.positive, d.series), unbounded=("result",), **LONG),
    Case(
        nns.cross_entropy, lambda d: call(d.table(2), d.table(4)[:, 2:], **SAMPLES), "joint", usual=10_000, **LOGARITHM
    ),
]
