import nns_rs as nns
from catalogue.case import Case, call


def free(*fields):
    return dict(origin_free=fields or ("result",))


PAIRS = dict(usual=4_000, growth=2)
MATCHES = dict(usual=30_000, growth=2)
SEARCH = dict(usual=20_000)

CASES = [
    Case(nns.embed, lambda d: call(d.table(2), dimension=3, delay=2), usual=500_000),
    Case(nns.embedding_delay, lambda d: call(d.series), usual=500_000, **free("curve")),
    Case(nns.embedding_delay, lambda d: call(d.x, max_lag=20), "long", usual=200_000),
    Case(nns.embedding_delay, lambda d: call(d.series, method="autocorrelation"), "autocorrelation", usual=1_000_000),
    Case(nns.embedding_dimension, lambda d: call(d.series, max_dimension=4), usual=5_000, **free("false_fraction")),
    Case(nns.local_flow, lambda d: call(d.series), usual=200_000, **free("determinism")),
    Case(nns.translation_error, lambda d: call(d.series), unbounded=("result",), **SEARCH, **free()),
    Case(nns.prediction_error, lambda d: call(d.series), **SEARCH, **free()),
    Case(nns.prediction_error, lambda d: call(d.table(3), dimension=2), "table", usual=10_000),
    Case(nns.delta_epsilon, lambda d: call(d.series), **PAIRS, **free("closest")),
    Case(nns.smoothness, lambda d: call(d.series), usual=500_000, **free()),
    Case(nns.time_asymmetry, lambda d: call(d.table(3)), usual=500_000, **free()),
    Case(nns.volterra_test, lambda d: call(d.series), usual=50_000, **free("gain")),
    Case(nns.dvs, lambda d: call(d.series), usual=3_000, growth=2, **free("error")),
    Case(nns.dvs, lambda d: call(d.series, dimension=4, holdout=0), "no holdout", usual=1_000, growth=2),
    Case(nns.approximate_entropy, lambda d: call(d.series), **MATCHES, **free()),
    Case(nns.sample_entropy, lambda d: call(d.series), unbounded=("result",), **MATCHES, **free()),
    Case(
        nns.sample_entropy,
        lambda d: call(d.table(2), dimension=1, theiler=3),
        "window",
        unbounded=("result",),
        **MATCHES,
    ),
    Case(nns.redundancy, lambda d: call(d.series), **free()),
    Case(nns.redundancy, lambda d: call(d.series, method="correlation"), "correlation", **MATCHES, **free()),
    Case(nns.redundancy, lambda d: call(d.series, method="linear"), "linear", unbounded=("result",), usual=1_000_000),
    Case(nns.correlation_sum, lambda d: call(d.series, dimension=3), **PAIRS, **free("sums")),
    Case(nns.correlation_dimension, lambda d: call(d.series), **PAIRS, **free("dimension")),
    Case(nns.correlation_dimension, lambda d: call(d.table(2)), "table", **PAIRS),
    Case(nns.lyapunov_exponent, lambda d: call(d.series, dimension=3), has_units=("divergence",), **SEARCH),
    Case(nns.lyapunov_exponent, lambda d: call(d.table(2), steps=9), "table", has_units=("divergence",), **SEARCH),
    Case(nns.henon, lambda d: call(d.n), usual=1_000_000),
    Case(nns.lorenz, lambda d: call(d.n)),
    Case(nns.rossler, lambda d: call(d.n), usual=50_000),
    Case(nns.mackey_glass, lambda d: call(d.n), usual=20_000),
]
