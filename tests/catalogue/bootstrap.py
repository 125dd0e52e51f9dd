import nns_rs as nns
from catalogue.case import Case, call

FEW = dict(count=20, seed=1)
FREE = dict(origin_free=("achieved", "slope"))

CASES = [
    Case(nns.meboot, lambda d: call(d.series, **FEW), usual=20_000, **FREE),
    Case(nns.meboot, lambda d: call(d.table(3), rho=0.3, metric="pearson", **FEW), "pearson", usual=10_000, **FREE),
    Case(nns.meboot, lambda d: call(d.x, rho=-0.4, spread="exact", **FEW), "spearman", usual=5_000, **FREE),
    Case(nns.meboot, lambda d: call(d.x, rho=0.0, detrend=0, symmetric=True, **FEW), "levels", usual=5_000),
    Case(nns.meboot, lambda d: call(d.x, rho=0.5, metric="nns_correlation", **FEW), "correlation", usual=2_000),
    Case(nns.meboot, lambda d: call(d.x, rho=0.7, metric="nns_dependence", **FEW), "dependence", usual=2_000),
    Case(
        nns.meboot,
        lambda d: call(d.series, rho=0.9, drift_scale=2.0, bounds=(0, None), centered_tails=True, spread="draw", **FEW),
        "reshaped",
        usual=5_000,
    ),
    Case(nns.monte_carlo, lambda d: call(d.series, count=2, step=0.25, seed=1), usual=5_000, **FREE),
]
