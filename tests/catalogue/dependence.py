import numpy as np

import nns_rs as nns
from catalogue.case import Case, call

FREE = dict(origin_free=("correlation", "dependence"))
SHUFFLES = dict(permutations=49, seed=1)


def with_gaps(table):
    table[::7, ::2] = np.nan
    return table


CASES = [
    Case(nns.dependence, lambda d: call(d.x, d.y), **FREE),
    Case(nns.dependence, lambda d: call(d.x, d.y, asymmetric=True), "asymmetric", **FREE),
    Case(nns.dependence_matrix, lambda d: call(d.table(12)), usual=10_000, unbounded=FREE["origin_free"], **FREE),
    Case(
        nns.dependence_matrix,
        lambda d: call(with_gaps(d.table(6)), nan_policy="omit"),
        "omit",
        usual=10_000,
        unbounded=("correlation", "dependence"),
    ),
    Case(nns.copula, lambda d: call(d.table(10)), origin_free=("result",)),
    Case(nns.copula, lambda d: call(d.table(3), target=0.0, continuous=False), "target"),
    Case(nns.causation, lambda d: call(d.x, d.y)),
    Case(nns.causation, lambda d: call(d.series, d.y, lag=10), "long lag", usual=30_000),
    Case(nns.causation, lambda d: call(d.series, d.y, lag="auto"), "auto", usual=3_000, growth=1.5),
    Case(nns.causation_matrix, lambda d: call(d.table(8), lag=2), usual=10_000),
    Case(nns.dependence_test, lambda d: call(d.x, d.y, **SHUFFLES), usual=20_000, origin_free=("pvalue",)),
    Case(nns.causation_test, lambda d: call(d.x, d.y, **SHUFFLES), usual=20_000),
    Case(nns.causation_test, lambda d: call(d.x, d.y, lag=2, **SHUFFLES), "lag", usual=10_000),
    Case(nns.normalize, lambda d: call(d.table(4) + 5)),
    Case(nns.normalize, lambda d: call(d.table(10) + 5), "by dependence", usual=10_000),
    Case(nns.normalize, lambda d: call(d.table(4) + 5, linear=True), "linear"),
]
