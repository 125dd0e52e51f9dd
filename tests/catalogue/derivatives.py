import math

import nns_rs as nns
from catalogue.case import Case, call

SLOPES = dict(origin_free=("first",))
LOCAL = dict(takes_text=True, usual=1_000, growth=2)

CASES = [
    Case(nns.derivative, lambda d: call(d.x, d.y), **SLOPES),
    Case(nns.derivative, lambda d: call(d.x, d.y, method="nns"), "nns"),
    Case(nns.partial_derivative, lambda d: call(d.table(3), d.y), **SLOPES, **LOCAL),
    Case(nns.partial_derivative, lambda d: call(d.x, d.y, degree=1), "one column", **SLOPES, **LOCAL),
    Case(nns.partial_derivative, lambda d: call(d.table(6), d.y, at="median"), "median", **LOCAL),
    Case(
        nns.partial_derivative,
        lambda d: call(d.table(2), d.y, neighbors=30),
        "few neighbours",
        takes_text=True,
        usual=5_000,
    ),
    Case(nns.partial_derivative, lambda d: call(d.table(2), d.y, vary=0, at=[0, 1]), "vary", has_units="all", **LOCAL),
    Case(nns.differentiate, lambda _: call(math.sin, 1.0), unbounded=("error",)),
]
