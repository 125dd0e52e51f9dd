import nns_rs as nns
from catalogue.case import Case, call

TEST = dict(unbounded=("statistic", "f", "path", "process"), origin_free=("statistic", "pvalue"))
PATHS = ("bic_path", "lwz_path")
MODEL = dict(
    unbounded=("standard_errors", "f_path", *PATHS), has_units=PATHS, origin_free=("breaks", "intervals", "rss")
)
MEAN = dict(predicts_rows=False, **MODEL)
QUADRATIC = dict(usual=3_000, growth=2)
PENALTY = dict(has_units="all")

CASES = [
    Case(nns.chow_test, lambda d: call(d.y, d.table(2), at=d.n // 2), **TEST),
    Case(nns.sup_f_test, lambda d: call(d.y), "mean", **TEST),
    Case(nns.sup_f_test, lambda d: call(d.y, d.table(2)), "regression", **TEST),
    Case(nns.sup_f_test, lambda d: call(d.y, d.table(2), hac=True), "hac", usual=20_000, **TEST),
    Case(nns.sup_f_test, lambda d: call(d.y, kind="ave", min_size=0.45), "ave", small=40, **TEST),
    Case(nns.sup_f_test, lambda d: call(d.y, d.x, kind="exp", min_size=0.45), "exp", small=40, **TEST),
    Case(nns.cusum_test, lambda d: call(d.y, d.table(2)), "ols", **TEST),
    Case(nns.cusum_test, lambda d: call(d.y, d.table(2), kind="recursive"), "recursive", **TEST),
    Case(nns.bai_perron, lambda d: call(d.y), "mean", usual=30_000, **MEAN),
    Case(nns.bai_perron, lambda d: call(d.y, breaks="sequential", hac=True), "sequential", usual=30_000, **MEAN),
    Case(nns.bai_perron, lambda d: call(d.y, penalty=30, min_size=1), "mean penalty", **MEAN | PENALTY),
    Case(nns.bai_perron, lambda d: call(d.y, d.table(2), breaks=3, hac=True), "regression", **QUADRATIC, **MODEL),
    Case(nns.bai_perron, lambda d: call(d.y, d.x, penalty=30, min_size=5), "penalty", **QUADRATIC, **MODEL | PENALTY),
]
