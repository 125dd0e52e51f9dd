import nns_rs as nns
from catalogue.case import Case, call

MODEL = dict(takes_text=True)
GRID = dict(usual=4_000, growth=1.5, **MODEL)
SCANNED = dict(usual=1_500, growth=2, **MODEL)
CLASSIFY = dict(task="classification")
HAZARD = dict(unbounded=("values",))

CASES = [
    Case(nns.partition, lambda d: call(d.x, d.y)),
    Case(nns.partition, lambda d: call(d.x, d.y, split="x", stop_early=False, center="median"), "halves"),
    Case(nns.partition, lambda d: call(d.x, d.y, center="mode"), "mode"),
    Case(nns.partition, lambda d: call(d.x, d.y, order="max", split="x"), "every value"),
    Case(nns.regression, lambda d: call(d.x, d.y), "curve", **MODEL),
    Case(nns.regression, lambda d: call(d.x, d.y, center="mean"), "mean", origin_free=("order",), **MODEL),
    Case(nns.regression, lambda d: call(d.x, d.y, center="mode"), "mode", **MODEL),
    Case(nns.regression, lambda d: call(d.x, d.y, order="max"), "every value", **MODEL),
    Case(nns.regression, lambda d: call(d.x, d.y, smooth=True), "smooth", **MODEL),
    Case(nns.regression, lambda d: call(d.x, d.labels(3), **CLASSIFY), "class curve", **MODEL),
    Case(nns.regression, lambda d: call(d.table(5), d.y, reduce="correlation"), "index", usual=30_000, **MODEL),
    Case(nns.regression, lambda d: call(d.table(3), d.y, reduce="all", lag=2), "every weight", usual=20_000, **MODEL),
    Case(nns.regression, lambda d: call(d.table(3), d.y), "grid", **GRID),
    Case(nns.regression, lambda d: call(d.table(3), d.labels(3), **CLASSIFY), "class grid", **GRID),
    Case(nns.regression, lambda d: call(d.table(3), d.y, order="max", metric="euclidean"), "nearest row", **GRID),
    Case(nns.regression, lambda d: call(d.table(12), d.y, metric="manhattan"), "wide grid", **SCANNED),
    Case(nns.regression, lambda d: call(d.table(3), d.y, metric="hamming"), "hamming", **SCANNED),
    Case(nns.cdf, lambda d: call(d.x, kind="hazard"), "hazard", **HAZARD),
    Case(nns.cdf, lambda d: call(d.table(2), kind="hazard"), "joint hazard", usual=5_000, growth=2, **HAZARD),
]
