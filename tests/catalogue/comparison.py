import functools
import inspect

import nns_rs as nns
from catalogue.case import Case, call


@functools.wraps(nns.anova)
def anova(groups, **options):
    return nns.anova(groups, **options)


# The sweeps pass every argument by name, which *groups does not allow.
GROUPS, *OPTIONS = inspect.signature(nns.anova).parameters.values()
anova.__signature__ = inspect.Signature([GROUPS.replace(kind=GROUPS.POSITIONAL_OR_KEYWORD), *OPTIONS])

ANOVA = dict(paired=False, origin_free=("certainty", "pairwise", "cdf"))
PAIR = dict(paired=False, usual=200_000)
SET = dict(paired=False, usual=5_000, origin_free=("mask",))
FORMS = {"degree 1": {}, "continuous": dict(cdf="continuous"), "degree 2": dict(degree=2), "degree 3": dict(degree=3)}

CASES = [
    Case(anova, lambda d: call(d.table(2), seed=1), usual=10_000, **ANOVA),
    Case(anova, lambda d: call(d.table(2), center="median", compare="centers", seed=1), "medians", **ANOVA),
    Case(anova, lambda d: call(d.table(5), robust=True, resamples=30, seed=1), "robust", usual=10_000, **ANOVA),
    Case(anova, lambda d: call(d.table(3), permutations=49, seed=1), "permutations", usual=10_000, **ANOVA),
    Case(nns.superiority, lambda d: call(d.x, d.y), origin_free=("statistic", "pvalue"), **PAIR),
    Case(nns.dominates, lambda d: call(d.x + 1, d.x), origin_free=("result",), **PAIR),
    Case(nns.dominates, lambda d: call(d.positive, d.x, degree=3), "degree 3", origin_free=("result",), **PAIR),
    Case(nns.dominance, lambda d: call(d.x, d.positive, cdf="continuous"), origin_free=("direction",), **PAIR),
    *(
        Case(nns.efficient_set, lambda d, form=form: call(d.table(150), **form), name, **SET)
        for name, form in FORMS.items()
    ),
    Case(
        nns.dominance_clusters,
        lambda d: call(d.table(150), degree=2, min_size=3),
        paired=False,
        usual=5_000,
        origin_free=("labels",),
    ),
]
