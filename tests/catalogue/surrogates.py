import nns_rs as nns
from catalogue.case import Case, call

FEW = dict(count=8, seed=1)


def of_series(method, usual, **options):
    return Case(nns.surrogates, lambda d: call(d.series, method=method, **FEW, **options), method, usual=usual)


def asymmetries(series):
    return [nns.time_asymmetry(series, delay=delay) for delay in (1, 2)]


CASES = [
    of_series("shuffle", 200_000),
    of_series("block", 200_000),
    of_series("cycle", 200_000),
    of_series("shift", 200_000),
    of_series("pseudoperiodic", 2_000),
    of_series("ar", 100_000),
    of_series("fourier", 100_000, keep=0.05, detrend=2),
    of_series("aaft", 30_000),
    of_series("iaaft", 2_000),
    Case(nns.surrogates, lambda d: call(d.table(2), **FEW), "joint", usual=2_000),
    Case(nns.surrogates, lambda d: call(d.table(2), method="ar", joint=False, **FEW), "apart", usual=30_000),
    Case(nns.surrogate_test, lambda d: call(d.series, **FEW), usual=2_000, origin_free=("statistic",)),
    Case(
        nns.surrogate_test,
        lambda d: call(d.series, "prediction_error", method="fourier", detrend=1, **FEW),
        "neighbors",
        usual=4_000,
    ),
    Case(
        nns.surrogate_test, lambda d: call(d.series, nns.time_asymmetry, method="aaft", **FEW), "function", usual=20_000
    ),
    Case(nns.surrogate_band, lambda d: call(d.series, asymmetries, **FEW), usual=2_000, origin_free=("observed",)),
    Case(nns.match_endpoints, lambda d: call(d.table(2)), usual=200_000, growth=1.3, origin_free=("start", "mismatch")),
    Case(nns.despike, lambda d: call(d.x), usual=1_000_000),
    Case(nns.despike, lambda d: call(d.x, window=len(d.x) // 1000 * 2 + 3, threshold=2), "wide", growth=2),
]
