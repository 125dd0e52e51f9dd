import nns_rs as nns
from catalogue.case import Case, call

LOSSES = ("cv_loss", "cv_losses", "trial_losses", "loss_limit")
MODEL = dict(takes_text=True, unbounded=LOSSES, growth=1.5, small=50)
STACK = dict(usual=1_000, **MODEL)
BOOST = dict(usual=300, **MODEL)
CLASSIFY = dict(task="classification")


def mean_absolute_error(actual, predicted):
    return abs(actual - predicted).mean()


def boost_with(**options):
    """The sweeps pass arguments by name, which `**options` would hide."""

    def boost(x, y, neighbors=None, folds=3, seed=0) -> nns.Boost:
        return nns.boost(x, y, neighbors=neighbors, folds=folds, seed=seed, **options)

    return boost


CASES = [
    Case(nns.stack, lambda d: call(d.table(4), d.y), **STACK),
    Case(nns.stack, lambda d: call(d.x, d.y, holdout=0.3, folds=2), "one column", **STACK),
    Case(nns.stack, lambda d: call(d.table(3), d.y, horizon=2, reduce="all"), "series", **STACK),
    Case(
        nns.stack, lambda d: call(d.table(3), d.y, members=("grid", "index"), loss=mean_absolute_error), "loss", **STACK
    ),
    Case(nns.stack, lambda d: call(d.table(3), d.labels(3), balance=True, **CLASSIFY), "classes", **STACK),
    Case(nns.stack, lambda d: call(d.table(3), d.labels(2), cutoff="auto", **CLASSIFY), "cutoff", **STACK),
    Case(nns.boost, lambda d: call(d.table(3), d.y, epochs=3), **BOOST),
    Case(boost_with(trials=12, epochs=2, **CLASSIFY), lambda d: call(d.table(5), d.labels(3)), "search", **BOOST),
]
